//! The commands for those who write assignments: `init`, `verify` and `gradescope`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::arguments::{AssignmentChoice, Options};
use super::services::{load_assignment, with_assignment};
use super::{Status, init, say};
use crate::engine;
use crate::engine::verify::holes;
use crate::formats::assignment::cases::files_of;
use crate::formats::autograder;
use crate::model::{Assignment, Case, Proof};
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

pub fn verify(
    assignment: AssignmentChoice,
    accept: bool,
    mutants: bool,
    add_to: Option<&str>,
    options: &Options,
) -> Result<Status> {
    with_assignment(&assignment, options, |prepared, loader, _| {
        let groups = || prepared.parts.iter().flat_map(|part| &part.groups);
        ensure!(
            add_to.is_none_or(|id| groups().any(|group| group.group.id() == id)),
            "--add-to: there is no group `{}`",
            add_to.unwrap_or_default()
        );
        let (mut proof, name) =
            (engine::verify::verify(prepared, loader, accept)?, prepared.assignment.name());
        let cases = if mutants { holes::find(prepared, loader, &mut proof)? } else { Vec::new() };
        match add_to {
            Some(group) => add_cases(prepared.assignment, group, &cases, &mut proof)?,
            None if !cases.is_empty() => proof.detail("--add-to GROUP adds those cases to the assignment."),
            None => {}
        }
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

fn add_cases(assignment: &Assignment, group: &str, cases: &[(&str, Case)], proof: &mut Proof) -> Result<()> {
    for (part, case) in cases {
        let has_group = assignment.part(part)?.groups.iter().any(|own| own.id() == group);
        let Some(folder) = assignment.folder.as_ref().filter(|_| has_group) else { continue };
        // By its contents, so that no other case is overwritten.
        let name = format!("data/{part}/{group}/hole-{:.8}", blake3::hash(&case.invocation.stdin).to_hex());
        for (end, bytes) in files_of(case).into_iter().filter(|(end, _)| end != ".ans") {
            write_file(&folder.join(format!("{name}{end}")), &bytes)?;
        }
        proof.detail(&format!("Added {name}.in"));
    }
    if !cases.is_empty() {
        proof.detail("Check that the handout allows each input, and then run `grader verify` with --accept.");
    }
    Ok(())
}

pub fn gradescope(assignment: &AssignmentChoice, out: &Path, grader: Option<PathBuf>) -> Result<()> {
    let grader = grader.map_or_else(std::env::current_exe, Ok)?;
    write_file(out, &autograder::zip(&load_assignment(&assignment.name)?, assignment.seed, &grader)?)?;
    say(&format!("Wrote {}. Upload it under Configure Autograder.\n", out.display()))
}
