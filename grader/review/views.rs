//! What the app is sent: the class's list, and one student's pane.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::classroom::{Class, overview};
use crate::formats::record::Work;
use crate::languages::tokens;
use crate::model::{Comment, StudentResult};
use crate::render::pages::Pages;
use crate::support::text::one_line;

pub const STUDENT: &str = "review.html";

/// Stands for a student in addresses, so that none shows a name.
fn key_of(student: &str) -> String {
    format!("{:.12}", blake3::hash(student.as_bytes()).to_hex())
}

/// Where there are manual groups, having all their marks is enough.
fn is_done(class: &Class, result: &StudentResult) -> bool {
    let has_manual = result.report.parts.iter().flat_map(|part| &part.groups).any(|group| group.manual);
    result.look_again.is_none()
        && result.report.score.is_some()
        && (has_manual || class.comments.reviewed.contains(&result.student))
}

pub fn class(class: &Class) -> Value {
    let student = |result: &StudentResult| {
        let causes: Vec<_> = overview::causes(result)
            .into_iter()
            .map(|cause| json!({ "key": cause.key, "title": cause.title }))
            .collect();
        json!({
            "key": key_of(&result.student),
            "id": result.student,
            "name": one_line(if result.name.is_empty() { &result.student } else { &result.name }),
            "score": result.report.score.or(result.report.score_so_far),
            "done": is_done(class, result),
            "again": result.look_again.is_some(),
            "late": result.late,
            "causes": causes,
        })
    };
    let mut holders = HashMap::<_, HashSet<_>>::new();
    for one in &class.comments.uses {
        holders.entry(&one.comment).or_default().insert(&one.student);
    }
    let comment = |(id, comment): (&String, &Comment)| json!({ "id": id, "text": comment.text, "deduction": comment.deduction, "students": holders.get(id).map_or(0, HashSet::len) });
    json!({
        "title": class.assignment.title(),
        "students": Vec::from_iter(class.results.iter().map(student)),
        "comments": Vec::from_iter(class.comments.comments.iter().map(comment)),
    })
}

pub fn student(class: &Class, pages: &Pages, key: &str) -> Result<String> {
    let index = class
        .results
        .iter()
        .position(|result| key_of(&result.student) == key)
        .context("this student is no longer in the class")?;
    let (result, graded) = (&class.results[index], &class.record.students[index]);
    let (work, rulings) = (Work::read(&class.folder, &graded.work)?, class.rulings.get(&result.student));
    let policy = class.assignment.config.late.as_ref();
    let similar = class.record.similar.iter().filter_map(|pair| {
        let other = if pair.a == result.student {
            &pair.b
        } else {
            Some(&pair.a).filter(|_| pair.b == result.student)?
        };
        Some((key_of(other), one_line(other), pair.score))
    });
    let more = json!({
        "code": Vec::from_iter(work.files.iter().map(tokens::coloured)),
        "causes": overview::causes(result),
        "look_again": result.look_again,
        "remarks": Vec::from_iter(result.remarks.iter().chain(result.report.parts.iter().flat_map(|part| &part.flags))),
        "is_ticked": class.comments.reviewed.contains(&result.student) && result.look_again.is_none(),
        "page": result.feedback,
        "similar": Vec::from_iter(similar.take(5)),
        "deadline": rulings.and_then(|own| own.deadline.as_ref()).zip(policy).map(|((time, reason), policy)| (policy.typed(*time), reason)),
        "submitted": rulings.and_then(|own| own.submitted).zip(policy).map(|(time, policy)| policy.typed(time)),
    });
    pages.of_student(STUDENT, result, &result.report.clone().with_hidden_shown(), &work, more)
}
