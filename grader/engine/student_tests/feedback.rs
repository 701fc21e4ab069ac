//! Telling a student how their tests did, with nothing of the reference in it.
//!
//! Tests can read the code that they run on, and put it into any message or name. So a text from a
//! run is shown only if the student wrote it, or if a run on blank files gives the very same text.

use std::collections::BTreeSet;

use regex::Regex;

use super::running::{FailedRun, Ran};
use crate::engine::intake::student_tests::words_in;
use crate::engine::prepare::Flaw;
use crate::model::{FailedCase, File, Mistake, Place, Verdict};
use crate::support::paths::file_name;
use crate::support::text::{count, decode, one_line, printable, quote};

pub fn missing(note: &str) -> FailedCase {
    FailedCase::new(
        Verdict::Missing,
        Mistake::new("tests-missing", note),
        Vec::new(),
    )
}

pub fn no_tests(tests: &File) -> FailedCase {
    let hint = format!(
        "No test was run, since none was found in {}.",
        file_name(&tests.path)
    );
    FailedCase::new(
        Verdict::WrongAnswer,
        Mistake::new("no-tests", hint),
        Vec::new(),
    )
}

/// The failed case of tests that pass on the reference in one run and not in another.
pub fn unsteady() -> FailedCase {
    let hint = "Your tests pass on a right solution in one run and fail in another, so they earn nothing. \
        They must depend only on what the code does, and not on chance or on the code's text.";
    FailedCase::new(
        Verdict::WrongAnswer,
        Mistake::new("unsteady-tests", hint),
        Vec::new(),
    )
}

/// The failed case of tests that fail on the reference. `on_blank` is how they ran on blank files.
pub fn fail_on_reference(tests: &File, failed: &FailedRun, on_blank: Option<&Ran>) -> FailedCase {
    let verdict = failed.failed_case.verdict;
    let (id, what) = match verdict {
        Verdict::CompileError => ("tests-do-not-compile", "do not compile with"),
        Verdict::TimeLimit => ("tests-too-slow", "do not finish within the time limit on"),
        Verdict::MemoryLimit | Verdict::OutputLimit => (
            "tests-past-a-limit",
            "go past a limit on memory or output on",
        ),
        _ => ("tests-reject-a-right-solution", "fail on"),
    };
    let mut hint = format!("Your tests {what} a right solution, so they earn nothing.");
    if let Some(test) = &failed.test
        && let Some(name) = name_as_written(test, tests)
    {
        hint += &format!(" The first to fail is {}.", quote(&name));
    }
    let told = failed.failed_case.mistake.told();
    let is_same_on_blank =
        matches!(on_blank, Some(Ran::Failed(blank)) if blank.failed_case.mistake.told() == told);
    if is_same_on_blank {
        hint += &format!(" {}", printable(&told));
    } else if let Some(place) = place_named_in(&failed.said, tests) {
        hint += &format!(" {}", place.sentence("they go wrong"));
    } else if verdict == Verdict::CompileError {
        hint += " They may use only what the assignment says that a solution has.";
    }
    let verdict = match verdict {
        Verdict::RuntimeError | Verdict::WrongFormat => Verdict::WrongAnswer,
        other => other,
    };
    FailedCase::new(verdict, Mistake::new(id, hint), Vec::new())
}

/// Tells all of how a run failed. This is fit only for a run on the student's own code.
pub fn whole_failure(tests: &File, failed: &FailedRun) -> String {
    let told = failed.failed_case.mistake.told();
    match place_named_in(&failed.said, tests) {
        Some(place) => format!("{told}\n{}", place.sentence("the tests go wrong")),
        None => told,
    }
}

/// Returns the part of a framework's `name` for a test that stands in the student's file.
fn name_as_written(name: &str, tests: &File) -> Option<String> {
    let text = decode(&tests.bytes);
    let without_parameters = name.split(['[', '(']).next().unwrap_or(name);
    let last_step = without_parameters
        .rsplit([':', '.', '/', '#'])
        .next()?
        .trim();
    let candidates = [name, last_step];
    let written = candidates
        .into_iter()
        .find(|name| !name.is_empty() && text.contains(name))?;
    Some(written.to_owned())
}

/// Finds the first line of the student's file that `said` names, as in `a.c:12` or `a.c, line 12`.
fn place_named_in(said: &str, tests: &File) -> Option<Place> {
    let name = regex::escape(file_name(&tests.path));
    let mention = Regex::new(&format!(r#"{name}"?(?::|, line )(\d+)"#)).ok()?;
    let line = mention.captures(said)?[1].parse().ok()?;
    let is_in_file = line <= decode(&tests.bytes).lines().count();
    if is_in_file { tests.place(line) } else { None }
}

/// The failed case of tests that catch all but the `missed` of so many faulty versions.
/// A function is named only if it is among the `known_words`.
pub fn slipped_through(
    missed: &[&Flaw],
    total: usize,
    known_words: &BTreeSet<String>,
) -> FailedCase {
    let caught = total - missed.len();
    let hint = format!(
        "Your tests pass on a right solution, and catch {caught} of {}. They also pass on code with:",
        count(total, "faulty version")
    );
    let lines: Vec<_> = missed
        .iter()
        .map(|flaw| line_for(flaw, known_words))
        .collect();
    let mut details = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        if lines[..index].contains(line) {
            continue;
        }
        details.push(match lines.iter().filter(|other| *other == line).count() {
            1 => format!("- {line}"),
            times => format!("- {line} ({times} versions)"),
        });
    }
    let mistake = Mistake::new("faults-not-caught", hint);
    let mut failed_case = FailedCase::new(Verdict::WrongAnswer, mistake, Vec::new());
    failed_case.earned = caught as f64 / total as f64;
    failed_case.with_details(details)
}

fn line_for(flaw: &Flaw, known_words: &BTreeSet<String>) -> String {
    let mut line = match (&flaw.description, &flaw.kind) {
        (Some(description), Some(kind)) => format!("{}: {kind}", quote(description)),
        (Some(description), None) => format!("the fault \"{description}\""),
        (None, Some(kind)) => kind.clone(),
        (None, None) => "a fault".into(),
    };
    if let Some(function) = &flaw.function
        && words_in(function).all(|word| known_words.contains(word))
    {
        line += &format!(", in `{function}`");
    }
    one_line(&line)
}
