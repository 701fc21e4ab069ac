//! What the app is sent as data: the class's list, the students with one cause, and a conflict.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Serialize;

use super::blind::{Common, Disguise, Names, Veil};
use crate::classroom::record::Work;
use crate::classroom::team::look_again::basis_of;
use crate::classroom::team::saving::Conflict;
use crate::classroom::team::session::Session;
use crate::classroom::team::words;
use crate::classroom::{Class, mistakes};
use crate::languages::tokens;
use crate::model::journal::{Basis, Slot, Version};
use crate::model::{Location, Marks, StudentResult};
use crate::render::pages::Pages;
use crate::support::text::{one_line, shorten};

const MAX_QUOTED_LENGTH: usize = 120;

/// Returns the key that stands for a student in addresses and requests, so that those show no name.
/// A student has a different key in each assignment.
pub fn key_of(class: &Class, student: &str) -> String {
    let hash = blake3::Hasher::new()
        .update(class.assignment.name().as_bytes())
        .update(student.as_bytes())
        .finalize();
    format!("{:.12}", hash.to_hex())
}

/// Returns the index in the class of the student with this key.
pub fn place_of(class: &Class, key: &str) -> Result<usize> {
    let place = class
        .results
        .iter()
        .position(|result| key_of(class, &result.student) == key);
    place.context("this student is no longer in the class")
}

/// Returns what the page calls a student, which is made from their key while names are hidden.
pub fn label(class: &Class, result: &StudentResult, veil: &Veil<'_>) -> String {
    if veil.is_on {
        let key = key_of(class, &result.student).to_uppercase();
        format!("Student {key:.6}")
    } else if result.shown_name.is_empty() {
        one_line(&result.student)
    } else {
        one_line(&result.shown_name)
    }
}

#[derive(Serialize)]
pub struct ClassView {
    title: String,
    revision: u64,
    now: Timestamp,
    marker: String,
    has_share: bool,
    is_blind: bool,
    most_marks: Marks,
    students: Vec<StudentView>,
    comments: Vec<CommentView>,
}

#[derive(Serialize)]
struct StudentView {
    key: String,
    /// The student's id is empty while names are hidden.
    id: String,
    name: String,
    score: Option<Marks>,
    is_mine: bool,
    done: bool,
    /// The student's work has changed since it was marked.
    again: bool,
    conflict: bool,
    late: bool,
    causes: Vec<CauseView>,
}

#[derive(Serialize)]
struct CauseView {
    key: String,
    title: String,
}

#[derive(Serialize)]
struct CommentView {
    id: String,
    text: String,
    deduction: Marks,
    /// This many students have the comment.
    students: usize,
    /// The page sends this token of the comment's slot back with an edit.
    seen: String,
}

pub fn class(session: &Session<Pages>) -> ClassView {
    let class = &session.class;
    let veil = Veil::of(session);
    let mut students: Vec<_> = class
        .results
        .iter()
        .map(|result| student(session, result, &veil))
        .collect();
    if veil.is_on {
        // The order of the list must not give anyone away either.
        students.sort_by(|a, b| a.key.cmp(&b.key));
    }
    ClassView {
        title: class.assignment.title().to_owned(),
        revision: session.revision,
        now: Timestamp::now(),
        marker: session.name.clone(),
        has_share: session.sharer().is_some(),
        is_blind: veil.is_on,
        most_marks: class.most_marks(),
        students,
        comments: comments(class, &veil),
    }
}

fn student(session: &Session<Pages>, result: &StudentResult, veil: &Veil<'_>) -> StudentView {
    let class = &session.class;
    // A student outside the marker's share is shown as done only once every marker is.
    let their_marker = session
        .sharer()
        .filter(|marker| class.is_in_share(result, marker));
    let id = if veil.is_on {
        String::new()
    } else {
        result.student.clone()
    };
    let causes = mistakes::causes(result)
        .into_iter()
        .map(|cause| CauseView {
            key: cause.key,
            title: cause.title,
        })
        .collect();
    StudentView {
        key: key_of(class, &result.student),
        id,
        name: label(class, result, veil),
        score: result.report.score.or(result.report.score_so_far),
        is_mine: their_marker.is_some(),
        done: class.is_done(result, their_marker),
        again: result.look_again.is_some(),
        conflict: result.conflict,
        late: result.late,
        causes,
    }
}

fn comments(class: &Class, veil: &Veil<'_>) -> Vec<CommentView> {
    let mut holders = HashMap::<_, HashSet<_>>::new();
    for place in &class.merged.comments.uses {
        holders
            .entry(&place.comment)
            .or_default()
            .insert(&place.student);
    }
    let listed = class.merged.comments.comments.iter();
    let views = listed.map(|(id, comment)| CommentView {
        id: id.clone(),
        text: veil.text(&comment.text),
        deduction: comment.deduction,
        students: holders.get(id).map_or(0, HashSet::len),
        seen: class.merged.ledger.token(&Slot::Comment { id: id.clone() }),
    });
    views.collect()
}

/// Someone to whom a comment on a cause would go.
#[derive(Serialize)]
pub struct Recipient {
    key: String,
    marker: Option<String>,
    basis: Basis,
    /// These are the index of the file and the number of the blamed line, if the mistake has one.
    at: Option<(usize, usize)>,
    /// This is the text of the blamed line.
    line: String,
    /// The student already has the comments with these ids.
    comments: Vec<String>,
}

/// Lists the students who have the cause with this key.
pub fn students_with_cause(session: &Session<Pages>, key: &str) -> Result<Vec<Recipient>> {
    let class = &session.class;
    let names = Names::in_session(session);
    let mut recipients = Vec::new();
    for (place, (graded, result)) in class.record.students.iter().zip(&class.results).enumerate() {
        let Some(cause) = mistakes::causes(result)
            .into_iter()
            .find(|cause| cause.key == key)
        else {
            continue;
        };
        let mut recipient = Recipient {
            key: key_of(class, &result.student),
            marker: result.marker.clone(),
            basis: basis_of(graded),
            at: None,
            line: String::new(),
            comments: result
                .comments
                .iter()
                .map(|placed| placed.place.comment.clone())
                .collect(),
        };
        if let Some(location) = cause.location
            && let Some(line) = blamed_line(class, place, location, names)?
        {
            recipient.at = Some((line.file_index, line.number));
            recipient.line = line.text;
        }
        recipients.push(recipient);
    }
    if names == Names::Hidden {
        recipients.sort_by(|a, b| a.key.cmp(&b.key));
    }
    Ok(recipients)
}

struct BlamedLine {
    file_index: usize,
    number: usize,
    text: String,
}

/// Finds `location` in the work of the student at index `place`.
fn blamed_line(
    class: &Class,
    place: usize,
    location: &Location,
    names: Names,
) -> Result<Option<BlamedLine>> {
    let files = Work::read(&class.folder, &class.record.students[place].work)?.files;
    let is_only_file = files.len() == 1;
    let Some(index) = files
        .iter()
        .position(|file| is_only_file || file.path == location.file)
    else {
        return Ok(None);
    };
    let mut code = tokens::coloured(&files[index]);
    if names == Names::Hidden {
        let disguise = Disguise::new(
            class,
            place,
            &files,
            std::slice::from_ref(&code),
            &Common::default(),
        );
        disguise.hide_in_code(&mut code);
    }
    let number = location.line_in(&files[index]);
    let line: String = match code.get(number.saturating_sub(1)) {
        Some(pieces) => pieces.iter().map(|(_, text)| text.as_str()).collect(),
        None => String::new(),
    };
    Ok(Some(BlamedLine {
        file_index: index,
        number,
        text: shorten(line.trim(), MAX_QUOTED_LENGTH),
    }))
}

#[derive(Serialize)]
pub struct VersionView {
    value: String,
    by: String,
    at: Option<Timestamp>,
}

pub fn version(slot: &Slot, version: &Version, hide_names: impl Fn(&str) -> String) -> VersionView {
    VersionView {
        value: hide_names(&words::value(slot, version)),
        by: words::author(version).to_owned(),
        at: version.by.as_ref().map(|by| by.at),
    }
}

#[derive(Serialize)]
pub struct ConflictView {
    /// The request's action at this index ran into the conflict.
    index: usize,
    /// This is the slot's current token. If the action is sent again with this, it is carried out.
    seen: String,
    wanted: VersionView,
    standing: Vec<VersionView>,
}

pub fn conflict(conflict: &Conflict, veil: &Veil<'_>) -> ConflictView {
    let view = |shown: &Version| version(&conflict.slot, shown, |text| veil.text(text));
    ConflictView {
        index: conflict.index,
        seen: conflict.token.clone(),
        wanted: view(&conflict.wanted),
        standing: conflict.standing.iter().map(view).collect(),
    }
}
