//! Deciding what a student's tests earn, from their runs on each version.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;

use super::disguise::disguised;
use super::feedback;
use super::running::{FailedRun, Ran, TestRuns};
use crate::engine::intake::student_tests::{HandedInTests, StudentTests, words_in};
use crate::engine::prepare::{PreparedGroup, PreparedPart, Versions};
use crate::engine::program::ProgramLoader;
use crate::engine::score::GroupOutcome;
use crate::languages::Source;
use crate::model::{CheckResult, FailedCase, Verdict};
use crate::support::text::{decode, printable, quote};

/// After their first pass, the tests must pass this many times more on the reference.
const FURTHER_PASSES: usize = 2;

/// Marks each of the part's groups whose file of tests is among those found or missing.
pub fn mark<'a>(
    loader: ProgramLoader<'_>,
    part: &'a PreparedPart<'a>,
    tests: &StudentTests,
) -> Vec<GroupOutcome<'a>> {
    let mut outcomes = Vec::new();
    for group in &part.groups {
        let (Some(name), Some(versions)) = (&group.group.student_tests, &group.versions) else {
            continue;
        };
        if let Some(handed_in) = tests.found.iter().find(|found| found.name == *name) {
            let result = check(loader, part, group, versions, handed_in);
            outcomes.push(GroupOutcome::of_student_tests(group, result));
        } else if let Some((_, note)) = tests.missing.iter().find(|(missing, _)| missing == name) {
            let result = Err(feedback::missing(note).into());
            outcomes.push(GroupOutcome::of_student_tests(group, result));
        }
    }
    outcomes
}

fn check(
    loader: ProgramLoader<'_>,
    part: &PreparedPart<'_>,
    group: &PreparedGroup<'_>,
    versions: &Versions,
    handed_in: &HandedInTests,
) -> CheckResult {
    let reference = &versions.reference;
    let tests = &handed_in.code.files[0];
    let command = group.group.command.as_deref();
    let mut runs = TestRuns::new(loader, part, handed_in, command, reference);
    match on_reference(&mut runs, reference)? {
        Ran::Passed => {}
        Ran::NoTests => return Err(feedback::no_tests(tests).into()),
        Ran::Failed(failed) => {
            // This run only explains, so a fault in it costs nothing.
            let on_blank = if is_timeout(&failed) {
                None
            } else {
                runs.on(&blank(reference)).ok()
            };
            let mut failed_case = feedback::fail_on_reference(tests, &failed, on_blank.as_ref());
            if handed_in.is_authors {
                failed_case
                    .details
                    .push(printable(&failed.failed_case.mistake.told()));
            }
            return Err(failed_case.into());
        }
    }
    let faulty_sources: Vec<_> = versions
        .faulty
        .iter()
        .map(|version| &version.source)
        .collect();
    let disguised_reference = disguised(reference, &faulty_sources);
    for _ in 0..FURTHER_PASSES {
        if !matches!(runs.on(&disguised_reference)?, Ran::Passed) {
            return Err(feedback::unsteady().into());
        }
    }

    let are_caught: Vec<_> = versions
        .faulty
        .par_iter()
        .with_max_len(1)
        .map(|version| catches(&runs, &disguised(&version.source, &[reference])))
        .collect::<Result<_>>()?;
    let mut missed = Vec::new();
    for (version, is_caught) in versions.faulty.iter().zip(are_caught) {
        if !is_caught {
            missed.push(&version.flaw);
        }
    }
    let has_caught_some = missed.len() < versions.faulty.len();
    if has_caught_some && let Some(sign) = sign_of_reading_code(&runs, reference) {
        let why = format!("the tests may catch versions by how their code is written, with {sign}");
        return Err(FailedCase::undecided(why).into());
    }
    if missed.is_empty() {
        return Ok(());
    }
    let known_words = known_words(part, handed_in);
    Err(feedback::slipped_through(&missed, versions.faulty.len(), &known_words).into())
}

/// Finds where the tests or their helpers look into the tested code, which no disguise can prevent.
fn sign_of_reading_code(runs: &TestRuns<'_>, reference: &Source) -> Option<String> {
    let language = reference.language;
    let reads_code = language.tests().reads_code.as_ref()?;
    // An assignment about graphs may well ask for a function named `get_source`.
    let is_in_reference = |word: &str| {
        let mut files = reference.files.iter();
        files.any(|file| decode(&file.bytes).contains(word))
    };
    for file in runs.code.all() {
        if !language.has_extension_of(&file.path) {
            continue;
        }
        for (index, line) in decode(&file.bytes).lines().enumerate() {
            let mut signs = reads_code.find_iter(line).map(|found| found.as_str());
            if let Some(sign) = signs.find(|sign| !is_in_reference(sign)) {
                return Some(format!("{} in {}", quote(sign), file.place(index + 1)?));
            }
        }
    }
    None
}

/// Runs the tests on the reference. It gets the same kindnesses as a student's program would, and
/// the one that it needs is kept in `runs` for the faulty versions.
pub(super) fn on_reference(runs: &mut TestRuns<'_>, reference: &Source) -> Result<Ran> {
    let mut furthest = runs.on(reference)?;
    let mut furthest_retry = None;
    for retry in runs.retries(reference)? {
        if !fails_before_any_test(&furthest) {
            break;
        }
        runs.retry = Some(retry);
        let ran = runs.on(reference)?;
        if !fails_before_any_test(&ran) {
            furthest = ran;
            furthest_retry = Some(retry);
        }
    }
    runs.retry = furthest_retry;
    Ok(furthest)
}

/// Whether a run failed before any of the tests could find something wrong, so that a kinder build may help.
fn fails_before_any_test(ran: &Ran) -> bool {
    match ran {
        Ran::Failed(failed) => failed.is_before_any_test,
        Ran::Passed | Ran::NoTests => false,
    }
}

/// Whether the tests fail on `version`. They must do so twice, so that chance catches little.
fn catches(runs: &TestRuns<'_>, version: &Source) -> Result<bool> {
    let Ran::Failed(failed) = runs.on(version)? else {
        return Ok(false);
    };
    // Tests that do not even compile with a version have shown nothing of what it does.
    if failed.failed_case.verdict == Verdict::CompileError {
        return Ok(false);
    }
    Ok(is_timeout(&failed) || matches!(runs.on(version)?, Ran::Failed(_)))
}

fn is_timeout(failed: &FailedRun) -> bool {
    failed.failed_case.verdict == Verdict::TimeLimit
}

/// The reference's files with nothing in them.
fn blank(reference: &Source) -> Source {
    let mut source = reference.clone();
    for file in &mut source.files {
        if reference.is_own(file) {
            file.bytes.clear();
        }
    }
    for bytes in Arc::make_mut(&mut source.layout.handed_in).values_mut() {
        bytes.clear();
    }
    source
}

/// The words that the student has written or was given.
fn known_words(part: &PreparedPart<'_>, handed_in: &HandedInTests) -> BTreeSet<String> {
    let mut words = handed_in.known_words.clone();
    for file in &part.supplies.code {
        words.extend(words_in(&decode(&file.bytes)).map(str::to_owned));
    }
    words
}
