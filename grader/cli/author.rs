//! The commands for those who write assignments: `init`, `verify` and `gradescope`.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::arguments::{AssignmentChoice, Options};
use super::services::{load_assignment, with_assignment};
use super::{Status, init, say};
use crate::engine;
use crate::formats::autograder;
use crate::render::{self, github};
use crate::support::paths::write_file;
use crate::support::text::count;

pub fn init(folder: &Path, from: Option<&str>, language: Option<&str>) -> Result<()> {
    let files = init::init(folder, from, language)?;
    // With `./`, a folder is never taken for a built-in assignment.
    let folder = Path::new(".").join(folder);
    say(&format!(
        "Wrote {} to {folder}.\nEdit its assignment.toml and handout.md, then run: grader verify {folder}\n",
        count(files.len(), "file"),
        folder = folder.display()
    ))
}

pub fn verify(assignment: AssignmentChoice, accept: bool, options: &Options) -> Result<Status> {
    with_assignment(&assignment, options, |prepared, loader, _| {
        let (proof, name) = (engine::verify::verify(prepared, loader, accept)?, prepared.assignment.name());
        let closing = match proof.failures() {
            0 if proof.programs == 0 => {
                "nothing was proved, since there is no reference and no example solution".to_owned()
            }
            0 => "verified".to_owned(),
            failures => format!("{} failed", count(failures, "check")),
        };
        let text = render::proof::text(&proof, &prepared.warnings, &format!("{name}: {closing}"));
        say(&github::without_commands(text.clone()))?;
        github::summarise(&format!("## grader verify: {name}\n"), &text)?;
        Ok(if proof.failures() == 0 { Status::Passed } else { Status::Failed })
    })
}

pub fn gradescope(assignment: &AssignmentChoice, out: &Path, grader: Option<PathBuf>) -> Result<()> {
    let grader = grader.map_or_else(std::env::current_exe, Ok)?;
    write_file(out, &autograder::zip(&load_assignment(&assignment.name)?, assignment.seed, &grader)?)?;
    say(&format!("Wrote {}. Upload it under Configure Autograder.\n", out.display()))
}
