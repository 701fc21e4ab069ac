//! Marking a graded class by hand. The files in its folder are the only state, so any number of programs can share it.

use std::collections::HashSet;
use std::path::Path;
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{Class, PageWriter, earlier_run, overview};
use crate::formats::adjustments::{Entry, Table};
use crate::formats::comments::{self, COMMENTS};
use crate::formats::output_folder::OutputFolder;
use crate::formats::record::{RECORD, Record, SEEN, Work};
use crate::formats::results::Previous;
use crate::model::{Assignment, Comment, CommentUse, Comments};

/// One thing that an instructor does. Each has a list of others that undo it.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Action {
    Set(Entry),
    /// Adds or changes a comment in the list, or with `None` removes it.
    Define {
        id: String,
        comment: Option<Comment>,
    },
    Place(CommentUse),
    Unplace(CommentUse),
    /// For everyone with this cause, at their own line.
    PlaceOnCause {
        comment: String,
        cause: String,
    },
    Tick {
        student: String,
        done: bool,
    },
}

pub struct Session<P> {
    class: Class,
    pub pages: P,
    /// The size and date of each file that `class` was made from.
    stamps: Vec<Option<(u64, SystemTime)>>,
}

fn stamps(class: &Class) -> Vec<Option<(u64, SystemTime)>> {
    let paths =
        [RECORD, SEEN, COMMENTS].map(|name| class.folder.join(name)).into_iter().chain([class.table_path()]);
    paths.map(|path| path.metadata().and_then(|file| Ok((file.len(), file.modified()?))).ok()).collect()
}

impl<P: PageWriter> Session<P> {
    pub fn open(folder: &Path, pages: impl FnOnce(&Assignment) -> Result<P>) -> Result<Self> {
        let before = folder.join(RECORD).metadata().and_then(|file| file.modified()).ok();
        let class = Class::new(folder, Record::read(folder)?)?;
        let mut stamps = stamps(&class);
        if class.is_stale() || stamps[0].map(|(_, date)| date) != before {
            stamps.clear();
        }
        let mut session = Self { pages: pages(&class.assignment)?, class, stamps };
        session.class()?;
        Ok(session)
    }

    /// As the folder has it now, after any regrade or edit by hand.
    pub fn class(&mut self) -> Result<(&Class, &P)> {
        if stamps(&self.class) != self.stamps {
            self.change(Vec::new())?;
        }
        Ok((&self.class, &self.pages))
    }

    /// All or none of `actions` are on disk when this returns, and the outputs with them. Returns what undoes them.
    pub fn change(&mut self, actions: Vec<Action>) -> Result<Vec<Action>> {
        let mut outputs = OutputFolder::open(&self.class.folder, || ())?;
        let now = stamps(&self.class);
        if now.get(..2) != self.stamps.get(..2) {
            self.class = Class::new(&self.class.folder, Record::read(&self.class.folder)?)?;
        }
        let Class { folder, record, .. } = &self.class;
        outputs.recover_list(|| earlier_run::files(folder, Some(record), Previous::read(folder).as_ref()));
        let looked_at: Vec<_> = actions
            .iter()
            .filter_map(|action| match action {
                Action::Tick { student, done: true } => Some(student.clone()),
                _ => None,
            })
            .collect();
        let undo = save(&self.class, actions)?;
        for student in looked_at {
            self.class.published.entry(student).and_modify(|seen| seen.look_again = None);
        }
        self.class.settle()?;
        self.class
            .publish(outputs, &self.pages)
            .context("the change is saved, but the outputs could not be written")?;
        self.stamps = stamps(&self.class);
        Ok(undo)
    }
}

fn save(class: &Class, actions: Vec<Action>) -> Result<Vec<Action>> {
    let path = class.table_path();
    let mut table = Table::read(
        &path,
        class.record.adjustments_file.is_some(),
        &class.assignment,
        &class.roster.students,
    )?;
    table.rulings()?;
    let (mut comments, mut undo) = (comments::read(&class.folder)?, Vec::new());
    let (sets, is_empty) =
        (actions.iter().filter(|action| matches!(action, Action::Set(_))).count(), actions.is_empty());
    let touches_comments = !is_empty && sets < actions.len();
    for action in actions {
        match action {
            Action::Set(entry) => undo.push(Action::Set(table.set(&entry)?)),
            Action::Define { id, comment } => {
                // Another tab may have given it to someone meanwhile.
                let old = match comment {
                    Some(comment) => comments.comments.insert(id.clone(), comment),
                    None if comments.uses.iter().any(|one| one.comment == id) => continue,
                    None => comments.comments.remove(&id),
                };
                undo.push(Action::Define { id, comment: old });
            }
            Action::Place(place) => undo.extend(put(class, &mut comments, place)?),
            Action::Unplace(place) => {
                undo.extend(comments.uses.extract_if(.., |one| is_same(one, &place)).map(Action::Place))
            }
            Action::PlaceOnCause { comment, cause } => {
                let has_it: HashSet<_> = comments
                    .uses
                    .iter()
                    .filter(|one| one.comment == comment)
                    .map(|one| one.student.clone())
                    .collect();
                for result in class.results.iter().filter(|result| !has_it.contains(&result.student)) {
                    let Some(own) = overview::causes(result).into_iter().find(|own| own.key == cause) else {
                        continue;
                    };
                    let (file, line) = own.location.map(|at| (at.file.clone(), at.line)).unwrap_or_default();
                    undo.extend(put(
                        class,
                        &mut comments,
                        CommentUse {
                            student: result.student.clone(),
                            comment: comment.clone(),
                            file,
                            line,
                            quote: String::new(),
                        },
                    )?);
                }
            }
            Action::Tick { student, done } => {
                let was = if done {
                    !comments.reviewed.insert(student.clone())
                } else {
                    comments.reviewed.remove(&student)
                };
                undo.push(Action::Tick { student, done: was });
            }
        }
    }
    comments::check(&comments)?;
    if sets > 0 {
        table.save()?;
    }
    if touches_comments {
        comments::write(&class.folder, comments)?;
    }
    undo.reverse();
    Ok(undo)
}

fn is_same(a: &CommentUse, b: &CommentUse) -> bool {
    (&a.student, &a.comment, &a.file, a.line) == (&b.student, &b.comment, &b.file, b.line)
}

fn put(class: &Class, comments: &mut Comments, mut place: CommentUse) -> Result<Option<Action>> {
    let graded = class
        .record
        .students
        .iter()
        .find(|graded| graded.student.id == place.student)
        .context("there is no such student")?;
    if comments.uses.iter().any(|one| is_same(one, &place)) {
        return Ok(None);
    }
    if place.quote.is_empty() && !place.file.is_empty() {
        let files = Work::read(&class.folder, &graded.work)?.files;
        let file =
            files.iter().find(|file| file.path == place.file).or(files.first().filter(|_| files.len() == 1));
        place.quote = file.and_then(|file| file.place(place.line)).map(|line| line.text).unwrap_or_default();
    }
    comments.uses.push(place.clone());
    Ok(Some(Action::Unplace(place)))
}
