//! Reading and writing `comments.json` in a class's folder.

use std::path::Path;

use anyhow::{Result, ensure};

use super::optional_file::read_or_default;
use super::slips::with_likely_key;
use super::stated_format::stated_format;
use crate::model::{Comment, Comments};
use crate::support::paths::replace_file;
use crate::support::text::quote;

pub const COMMENTS: &str = "comments.json";
const FORMAT: u32 = 1;
const MAX_DEDUCTION: f64 = 1e6;

pub fn read(folder: &Path) -> Result<Comments> {
    read_or_default(&folder.join(COMMENTS), parse)
}

fn parse(text: &str) -> Result<Comments> {
    ensure!(stated_format(text)? <= FORMAT, "it is from a newer grader");
    let comments = serde_json::from_str(text).map_err(with_likely_key)?;
    check(&comments)?;
    Ok(comments)
}

/// Checks that each comment has text and a sane deduction, and that each use names a comment.
pub fn check(all: &Comments) -> Result<()> {
    for Comment { text, deduction } in all.comments.values() {
        ensure!(!text.trim().is_empty(), "a comment needs some text");
        ensure!(
            (0.0..=MAX_DEDUCTION).contains(&deduction.0),
            "a deduction is the number of marks to take off, without a sign"
        );
    }
    for comment_use in &all.uses {
        ensure!(
            all.comments.contains_key(&comment_use.comment),
            "{} has the comment {}, which is not in the list",
            quote(&comment_use.student),
            quote(&comment_use.comment)
        );
    }
    Ok(())
}

pub fn write(folder: &Path, comments: Comments) -> Result<()> {
    let versioned = Comments {
        format: FORMAT,
        ..comments
    };
    let bytes = serde_json::to_vec_pretty(&versioned)?;
    replace_file(&folder.join(COMMENTS), &bytes)
}
