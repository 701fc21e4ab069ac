//! `comments.json`, in a class's folder.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::model::{Comment, Comments};
use crate::support::paths::replace_file;
use crate::support::text::{decode, quote};

pub const COMMENTS: &str = "comments.json";
const FORMAT: u32 = 1;

pub fn read(folder: &Path) -> Result<Comments> {
    let path = folder.join(COMMENTS);
    let read = || {
        let comments: Comments = serde_json::from_str(&decode(&fs::read(&path)?))?;
        ensure!(comments.format <= FORMAT, "it is from a newer grader");
        check(&comments).map(|()| comments)
    };
    if path.exists() {
        read().with_context(|| format!("cannot use {}", path.display()))
    } else {
        Ok(Comments::default())
    }
}

pub fn check(all: &Comments) -> Result<()> {
    for Comment { text, deduction } in all.comments.values() {
        ensure!(!text.trim().is_empty(), "a comment needs some text");
        ensure!(
            (0.0..=1e6).contains(&deduction.0),
            "a deduction is the number of marks to take off, without a sign"
        );
    }
    let unknown = all.uses.iter().find(|one| !all.comments.contains_key(&one.comment));
    unknown.map_or(Ok(()), |one| {
        bail!("{} has the comment {}, which is not in the list", quote(&one.student), quote(&one.comment))
    })
}

pub fn write(folder: &Path, comments: Comments) -> Result<()> {
    replace_file(
        &folder.join(COMMENTS),
        &serde_json::to_vec_pretty(&Comments { format: FORMAT, ..comments })?,
    )
}
