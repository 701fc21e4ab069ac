//! The command `grader ask`: it writes questions about each student's own program, and a key.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::arguments::{Ask, AssignmentChoice};
use super::grading::Grading;
use super::output::say;
use super::progress::Bar;
use super::services::load_assignment;
use crate::classroom::record::Record;
use crate::classroom::{Class, oral};
use crate::engine::Feedback;
use crate::engine::trace::{Asker, QUESTIONS_PER_STUDENT};
use crate::render::github;
use crate::render::oral::{OralPages, SIGN, closing_summary};
use crate::support::paths::write_file;
use crate::support::text::{count, decode, quote};

pub fn run(arguments: &Ask) -> Result<()> {
    let class = Class::new(&arguments.folder, Record::read(&arguments.folder)?)?;
    let places = oral::places_of(&class, &arguments.student)?;
    let key_path = key_path(&arguments.out)?;
    ensure_replaceable(&arguments.out)?;
    ensure_replaceable(&key_path)?;

    let graded = class.record.students.first();
    let choice = AssignmentChoice {
        name: place_of_assignment(&class, arguments)?,
        seed: graded.map(|graded| graded.report.seed),
    };
    let grading = Grading {
        assignment: &choice,
        options: &arguments.options,
        allows_incomplete_sandbox: arguments.allow_incomplete_sandbox,
        feedback: Feedback::Full,
    };
    let sheets = grading.run(|assignment, loader| {
        oral::sheets(
            &class,
            &places,
            &Asker { assignment, loader },
            &Bar::labelled("Running")?,
        )
    })?;

    let pages = OralPages::new(class.assignment.title())?;
    write_file(&arguments.out, pages.sheets(&sheets)?.as_bytes())?;
    write_file(&key_path, pages.key(&sheets)?.as_bytes())?;
    let mut text = closing_summary(&sheets, QUESTIONS_PER_STUDENT);
    text += &format!(
        "Wrote the questions to {}, and the answers to {}\n",
        arguments.out.display(),
        key_path.display()
    );
    say(&github::without_commands(text))?;
    let faults = sheets.iter().filter(|sheet| sheet.has_fault).count();
    ensure!(
        faults == 0,
        "a fault left {} without questions; the key says why",
        count(faults, "student")
    );
    Ok(())
}

/// The key for `questions.html` is `questions-key.html`.
fn key_path(out: &Path) -> Result<PathBuf> {
    let stem = out
        .file_stem()
        .context("--out needs the name of a file, such as questions.html")?;
    let mut name = stem.to_owned();
    name.push("-key.html");
    Ok(out.with_file_name(name))
}

/// Fails if something is at `path` that this command did not write.
fn ensure_replaceable(path: &Path) -> Result<()> {
    if !path.exists() {
        return Ok(());
    }
    ensure!(
        path.is_file(),
        "{} is not a file; give --out a name such as questions.html",
        path.display()
    );
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(
        bytes.is_empty() || decode(&bytes).trim_end().ends_with(SIGN),
        "{} was not written by `grader ask`, so it is not replaced; give --out another name",
        path.display()
    );
    Ok(())
}

/// Finds the assignment that the class was graded with. A marks folder has only its settings, and not its cases.
fn place_of_assignment(class: &Class, arguments: &Ask) -> Result<PathBuf> {
    let name = class.assignment.name();
    let remembered = class.record.assignment_place.as_deref().map(Path::new);
    let place = match (&arguments.assignment, remembered) {
        (Some(given), _) => given,
        (None, Some(remembered)) if remembered.exists() => remembered,
        (None, _) => Path::new(name),
    };
    let found = load_assignment(place).with_context(|| {
        format!(
            "the assignment {} is needed; say where it is with --assignment",
            quote(name)
        )
    })?;
    ensure!(
        found.name() == name,
        "the class was graded with {}, and {} is {}; give the right one with --assignment",
        quote(name),
        place.display(),
        quote(found.name())
    );
    Ok(place.to_owned())
}
