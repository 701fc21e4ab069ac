//! What the templates about one student are given: their parts, their comments and their files.

use std::collections::HashSet;

use serde::Serialize;

use super::stepper::Stepper;
use crate::classroom::record::Work;
use crate::model::cells::as_written;
use crate::model::journal::Slot;
use crate::model::{Cause, Marks, PartReport, StudentResult};
use crate::render::notebook::{self, CellView};
use crate::support::text::{decode, printable};

#[derive(Serialize)]
pub struct PartView<'a> {
    causes: Vec<Cause<'a>>,
    /// There is one for each cause. It has no steps if the cause has no trace.
    steppers: Vec<Stepper<'a>>,
    /// The hidden failures that a cause takes in without showing them. Only staff are shown any.
    more_hidden: Vec<Cause<'a>>,
    /// Whether the part's mark or the total was set by hand, so that what a cause cost no longer holds.
    is_set: bool,
    /// Whether an adjustment changed the part's mark, or that of one of its groups.
    is_adjusted: bool,
}

#[derive(Serialize)]
pub struct CommentView<'a> {
    id: &'a str,
    /// The key of the slot for this use of the comment.
    key: String,
    text: &'a str,
    deduction: Marks,
    /// Whether the student has the same comment further up, where its deduction is taken.
    is_repeat: bool,
    /// The index of the comment's file, and the number of its line.
    position: Option<(usize, usize)>,
    quote: &'a str,
}

#[derive(Serialize)]
pub struct FileView<'a> {
    path: &'a str,
    lines: Vec<String>,
    /// This is empty unless the file is a notebook.
    cells: Vec<CellView>,
    /// The numbers of the blamed lines.
    wrong: Vec<usize>,
    /// The numbers of the lines that have a comment.
    commented: Vec<usize>,
}

/// Whether the mark of `part`, or the total, was set by hand.
pub fn is_overridden(result: &StudentResult, part: &PartReport) -> bool {
    result.is_set(Some(&part.id)) || result.is_set(None)
}

/// Tells the student which attempt counts, if several competed to be the best.
pub fn best_attempt(result: &StudentResult) -> Option<String> {
    let counting = result.attempts.iter().find(|attempt| attempt.counts)?;
    counting.score?;
    Some(format!(
        "Your best attempt counts, after any penalty for lateness. That is attempt {} of {}.",
        counting.number,
        result.attempts.len()
    ))
}

pub fn part<'a>(result: &StudentResult, part: &'a PartReport, work: &Work) -> PartView<'a> {
    let causes = part.causes();
    let stepper = |cause: &Cause<'a>| Stepper::of(cause.failure, &work.files);
    PartView {
        steppers: causes.iter().map(stepper).collect(),
        more_hidden: untold_hidden_failures(part, &causes),
        causes,
        is_set: is_overridden(result, part),
        is_adjusted: result
            .changes()
            .any(|adjustment| adjustment.part.as_ref() == Some(&part.id)),
    }
}

/// Returns a cause of its own for each hidden failure that none of `causes` shows. A report for a
/// student has none, since its hidden failures have been replaced.
fn untold_hidden_failures<'a>(part: &'a PartReport, causes: &[Cause<'a>]) -> Vec<Cause<'a>> {
    let mut untold = Vec::new();
    for group in &part.groups {
        let Some(failure) = &group.failure else {
            continue;
        };
        let is_shown = causes
            .iter()
            .any(|cause| std::ptr::eq(cause.failure, failure));
        if failure.hidden && !is_shown {
            untold.push(Cause {
                title: group.title.clone(),
                cost: Marks(0.0),
                costs_the_part: false,
                groups: vec![&group.title],
                failure,
                words: failure.words(),
                also: Vec::new(),
            });
        }
    }
    untold
}

/// Returns the comments on the whole submission, and then the others in the order of their lines.
pub fn comments<'a>(result: &'a StudentResult, work: &Work) -> Vec<CommentView<'a>> {
    let mut views = Vec::new();
    for placed in &result.comments {
        views.push(CommentView {
            id: &placed.place.comment,
            key: Slot::Use(placed.original.clone()).key(),
            text: &placed.comment.text,
            deduction: placed.comment.deduction,
            is_repeat: false,
            position: placed.place.position(&work.files),
            quote: &placed.place.quote,
        });
    }
    views.sort_by_key(|view| view.position);
    let mut seen = HashSet::new();
    for view in &mut views {
        view.is_repeat = !seen.insert(view.id);
    }
    views
}

/// Returns the student's files, each with the lines that `parts` blame and that `comments` are on.
pub fn files<'a>(
    work: &'a Work,
    parts: &[PartView<'_>],
    comments: &[CommentView<'_>],
) -> Vec<FileView<'a>> {
    let causes = parts.iter().flat_map(|part| &part.causes);
    let locations: Vec<_> = causes
        .filter_map(|cause| cause.failure.location.as_ref())
        .collect();
    let is_only_file = work.files.len() == 1;
    let mut views = Vec::new();
    for (index, file) in work.files.iter().enumerate() {
        let wrong = locations
            .iter()
            .filter(|location| is_only_file || location.file == file.path)
            .map(|location| location.line_in(file))
            .collect();
        let commented = comments
            .iter()
            .filter_map(|comment| comment.position)
            .filter(|&(file_index, _)| file_index == index)
            .map(|(_, line)| line)
            .collect();
        let cells = notebook::cells(file);
        let shown = |line| {
            printable(if cells.is_empty() {
                line
            } else {
                as_written(line)
            })
        };
        views.push(FileView {
            path: &file.path,
            lines: decode(&file.bytes).lines().map(shown).collect(),
            cells,
            wrong,
            commented,
        });
    }
    views
}
