//! An instructor's comments: a shared list, and where each is used.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{File, Marks, Place};
use crate::support::text::decode;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Comment {
    pub text: String,
    /// Taken once from each student who has the comment, however often they have it.
    #[serde(default)]
    pub deduction: Marks,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CommentUse {
    pub student: String,
    pub comment: String,
    /// Empty for a comment on the whole submission.
    pub file: String,
    pub line: usize,
    /// That line's text, by which it is found again after a resubmission.
    pub quote: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Comments {
    pub format: u32,
    /// By id.
    pub comments: BTreeMap<String, Comment>,
    pub uses: Vec<CommentUse>,
    /// The students who are ticked off.
    pub reviewed: BTreeSet<String>,
}

/// A comment as one student has it.
#[derive(Clone, Debug, Serialize)]
pub struct PlacedComment {
    #[serde(flatten)]
    pub place: CommentUse,
    #[serde(flatten)]
    pub comment: Comment,
}

impl CommentUse {
    /// Its file's index and its line in `files` as they are now: the nearest line that reads as it did.
    pub fn position(&self, files: &[File]) -> Option<(usize, usize)> {
        let lines = files.iter().enumerate().filter(|_| !self.file.is_empty()).flat_map(|(index, file)| {
            let text = decode(&file.bytes);
            let is_alike = |(_, text): &(usize, &str)| Place::new("", 0, text).text == self.quote;
            Vec::from_iter((1..).zip(text.lines()).filter(is_alike).map(|(line, _)| (index, line)))
        });
        lines.min_by_key(|&(index, line)| (files[index].path != self.file, line.abs_diff(self.line)))
    }
}
