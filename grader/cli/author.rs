//! The commands for those who write assignments: `init`, `verify` and `gradescope`.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::arguments::Subject;
use super::{Status, say, with_exam};
use crate::assignment::Assignment;
use crate::author;
use crate::files::write_file;
use crate::host::Options;
use crate::render::github;
use crate::text::count;

pub fn init(folder: &Path, from: Option<&str>) -> Result<()> {
    let files = author::init::init(folder, from)?;
    // With `./`, a folder is never taken for a built-in assignment.
    let folder = Path::new(".").join(folder);
    say(&format!(
        "Wrote {} to {folder}.\nEdit its assignment.toml and handout.md, then run: grader verify {folder}\n",
        count(files.len(), "file"),
        folder = folder.display()
    ))
}

pub fn verify(subject: Subject, accept: bool, options: &Options) -> Result<Status> {
    with_exam(&subject, options, |exam| {
        let proof = author::verify::verify(exam, accept)?;
        say(&github::without_commands(proof.text.clone()))?;
        github::summarise(&format!("## grader verify: {}\n", exam.assignment.name()), &proof.text)?;
        Ok(if proof.failures == 0 { Status::Passed } else { Status::Failed })
    })
}

pub fn gradescope(subject: &Subject, out: &Path, grader: Option<PathBuf>) -> Result<()> {
    let grader = grader.map_or_else(std::env::current_exe, Ok)?;
    write_file(
        out,
        &author::gradescope::zip(&Assignment::load(&subject.assignment)?, subject.seed, &grader)?,
    )?;
    say(&format!("Wrote {}. Upload it under Configure Autograder.\n", out.display()))
}
