//! Other systems' assignments, converted to ours: Kattis packages, check50's checks, GitHub Classroom's tests,
//! nbgrader's and Otter's notebooks, and plain pairs of files.
//!
//! The original's scoring is kept exactly, or the import fails and names what stands in the way. Whatever else is
//! left behind is listed. This layer runs nothing and writes nothing: it returns the new assignment's files, and a
//! `ProvingRuns` that says what the caller must run to prove them.

mod check50;
mod classroom;
mod draft;
mod imported;
mod kattis;
mod notebook;
mod original;
mod pairs;
mod settings;
mod yaml;

use std::path::Path;

use anyhow::{Result, bail};

use self::draft::Draft;
use self::original::{CLASSROOM_SETTINGS, CLASSROOM_WORKFLOWS, KATTIS_SETTINGS};
use self::settings::{id, value};
use crate::formats::check50::checks::SETTINGS_NAMES;
use crate::model::SETTINGS_FILE;
use crate::support::paths::{file_name, folder_of};
use crate::support::text::one_line;

pub use self::imported::{Example, Imported, ProvingRuns, Timing};

/// Converts the folder, zip or file at `path`. `seconds` is a time limit to use in place of the original's.
pub fn import(path: &Path, name: &str, seed: u64, seconds: Option<f64>) -> Result<Imported> {
    let mut draft = Draft::new(original::read(path)?, seconds);
    let kind = convert(&mut draft)?;
    draft.carry_first(&["handout.md", "README.md", "readme.md"], "handout.md");
    draft.list_the_rest();

    let mut settings = format!("format = 1\nname = {}\n", value(id(name)));
    if let Some(title) = &draft.title {
        settings += &format!("title = {}\n", value(one_line(title)));
    }
    settings += &format!("seed = {seed}\n{}", draft.settings);
    let mut files = draft.files;
    files.insert(SETTINGS_FILE.into(), settings.into());
    Ok(Imported {
        kind,
        files,
        cases: 0,
        left_behind: draft.left_behind,
        proving_runs: draft.proving_runs,
    })
}

/// Converts the original by its kind, and returns that kind in words.
fn convert(draft: &mut Draft) -> Result<&'static str> {
    if draft.original.contains_key(KATTIS_SETTINGS) || !draft.below("data/secret/").is_empty() {
        kattis::convert(draft)?;
        return Ok("a Kattis package");
    }
    let find = |name: &str| {
        draft
            .original
            .keys()
            .find(|path| file_name(path).eq_ignore_ascii_case(name))
    };
    let has_file = |name: &&str| draft.original.contains_key(*name);
    if let Some(path) = SETTINGS_NAMES.into_iter().find(has_file) {
        check50::convert(draft, path)?;
        return Ok("a folder of check50's checks");
    }
    let mut workflows = CLASSROOM_WORKFLOWS.into_iter().filter_map(find);
    let workflow = workflows.find(|path| classroom::holds_tests(&draft.original[*path]));
    if let Some(path) = workflow.or(find(CLASSROOM_SETTINGS)).cloned() {
        classroom::convert(draft, &path)?;
        return Ok("a GitHub Classroom assignment");
    }
    if let Some(path) = CLASSROOM_WORKFLOWS.into_iter().find_map(find) {
        bail!(
            "{} uses none of Classroom's graders, and there is no {CLASSROOM_SETTINGS}",
            one_line(path)
        );
    }
    if let Some(path) = SETTINGS_NAMES.into_iter().find_map(find) {
        bail!(
            "{} is a folder of check50's checks; import each such folder by itself",
            one_line(folder_of(path))
        );
    }
    // Read as pairs, a package would lose its validator and its scoring.
    if let Some(path) = find(KATTIS_SETTINGS) {
        bail!(
            "{} is a Kattis package; import each package by itself",
            one_line(folder_of(path))
        );
    }
    if let Some(kind) = notebook::convert(draft)? {
        return Ok(kind);
    }
    pairs::convert(draft)?;
    Ok("pairs of input and output")
}
