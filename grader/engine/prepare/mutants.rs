//! Making faulty versions of a reference by small edits, where the author gives none.
//!
//! An edit counts only if one of the author's own cases shows it to be wrong. So no student is
//! asked to catch a version that behaves as the reference does.

use std::cmp::Reverse;
use std::collections::HashMap;

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::prepared::{PreparedGroup, PreparedPart};
use super::versions::{Flaw, Mutant, parsed_files, words_for};
use crate::engine::execute::{Manner, ProgramRunner, Purpose, check_fairly};
use crate::engine::intake::USUAL_NAME;
use crate::engine::program::{Program, ProgramLoader};
use crate::languages::Source;
use crate::languages::edits::{Edit, EditKind, Parsed};
use crate::model::{Case, CaseError, FailedCase, File, Start, Verdict};

/// Each mutant is built and run for every student, so there are only this many.
const MAX_MUTANTS: usize = 12;
const MAX_EDITS_TRIED: usize = 120;
/// A mutant is tried on this many of each group's cases.
const MAX_CASES_PER_GROUP: usize = 100;

/// Returns the mutants of `reference` that the part's cases can tell from it, spread over its functions.
pub fn find(
    loader: ProgramLoader<'_>,
    part: &PreparedPart<'_>,
    reference: &Source,
) -> Result<Vec<Mutant>> {
    let judge = Judge::new(loader, part, reference)?;
    let files = parsed_files(reference);
    let candidates = candidates(reference, &files);
    let mut untried = &candidates[..];
    let mut mutants = Vec::new();
    while mutants.len() < MAX_MUTANTS && !untried.is_empty() {
        let still_wanted = MAX_MUTANTS - mutants.len();
        let (next, later) = untried.split_at(still_wanted.min(untried.len()));
        untried = later;
        let are_told_apart: Vec<_> = next
            .par_iter()
            .map(|mutant| judge.tells_apart(mutant.version_of(reference).source))
            .collect::<Result<_>>()?;
        for (mutant, is_told_apart) in next.iter().zip(are_told_apart) {
            if is_told_apart {
                mutants.push(mutant.clone());
            }
        }
    }
    Ok(mutants)
}

/// An edit of the reference, and where it is.
struct PlacedEdit<'f> {
    file: &'f Parsed,
    edit: Edit,
    function: Option<String>,
}

/// The mutants to try, in an order that takes turns among the functions, their lines, and the kinds of edit.
fn candidates(reference: &Source, files: &[Parsed]) -> Vec<Mutant> {
    let mut edits = edits_that_tests_can_reach(files);
    edits.sort_by_key(|placed| Reverse(placed.edit.kind));
    let edits = taking_turns(edits, |placed| {
        (placed.edit.line, words_for(placed.edit.kind))
    });
    let edits = taking_turns(edits, |placed| (placed.edit.file, placed.edit.line));
    let edits = taking_turns(edits, |placed| placed.function.clone());

    let mut mutants: Vec<Mutant> = Vec::new();
    for placed in edits.into_iter().take(MAX_EDITS_TRIED) {
        let file = File {
            path: reference.files[placed.edit.file].path.clone(),
            bytes: placed.file.bytes_after(&placed.edit),
        };
        if mutants.iter().all(|known| known.file != file) {
            let flaw = Flaw {
                description: None,
                kind: Some(words_for(placed.edit.kind).to_owned()),
                function: placed.function,
            };
            mutants.push(Mutant { file, flaw });
        }
    }
    mutants
}

/// Tests call functions, so the main program is edited only in a reference that has no others.
fn edits_that_tests_can_reach(files: &[Parsed]) -> Vec<PlacedEdit<'_>> {
    let mut edits = Vec::new();
    for file in files {
        for edit in file.edits() {
            if !matches!(edit.kind, EditKind::Type | EditKind::Text) {
                let function = file.function_at(edit.span.start);
                edits.push(PlacedEdit {
                    file,
                    edit,
                    function,
                });
            }
        }
    }
    let is_in_function = |placed: &PlacedEdit<'_>| {
        placed
            .function
            .as_ref()
            .is_some_and(|name| name != USUAL_NAME)
    };
    if edits.iter().any(is_in_function) {
        edits.retain(is_in_function);
    }
    edits
}

/// Puts the first item of each `place` first, then the second of each, and so on.
fn taking_turns<T, P: Eq + std::hash::Hash>(items: Vec<T>, place: impl Fn(&T) -> P) -> Vec<T> {
    let mut counts = HashMap::<P, usize>::new();
    let mut with_turns = Vec::new();
    for item in items {
        let count = counts.entry(place(&item)).or_default();
        with_turns.push((*count, item));
        *count += 1;
    }
    with_turns.sort_by_key(|(turn, _)| *turn);
    with_turns.into_iter().map(|(_, item)| item).collect()
}

/// Runs mutants on the author's cases.
struct Judge<'j> {
    loader: ProgramLoader<'j>,
    part: &'j PreparedPart<'j>,
    /// The kinder build with which the reference passes most, if the plain one will not do.
    retry: Option<&'static str>,
    /// The cases that the reference passes in that build.
    cases: Vec<(&'j PreparedGroup<'j>, &'j Case)>,
}

impl<'j> Judge<'j> {
    fn new(
        loader: ProgramLoader<'j>,
        part: &'j PreparedPart<'j>,
        reference: &Source,
    ) -> Result<Self> {
        let program = Program::Source(reference.clone());
        let all_cases = telling_cases(part);
        let (_, plain_build) = loader.load(&program, part, None)?;
        let kinder_builds = plain_build.retries.iter().map(|retry| Some(retry.id));
        let mut judge = Self {
            loader,
            part,
            retry: None,
            cases: Vec::new(),
        };
        for retry in [None].into_iter().chain(kinder_builds) {
            let (runner, _) = loader.load(&program, part, retry)?;
            let runner = runner.context("the reference does not compile")?;
            let mut passed = Vec::new();
            for &(group, case) in &all_cases {
                if failed_case_of(&runner, group, case)?.is_none() {
                    passed.push((group, case));
                }
            }
            if passed.len() > judge.cases.len() {
                judge.retry = retry;
                judge.cases = passed;
            }
            if judge.cases.len() == all_cases.len() {
                break;
            }
        }
        Ok(judge)
    }

    /// Whether a case shows `mutant` to be wrong, in a way that a fair test could also see.
    fn tells_apart(&self, mutant: Source) -> Result<bool> {
        let program = Program::Source(mutant);
        let (Some(runner), _) = self.loader.load(&program, self.part, self.retry)? else {
            return Ok(false);
        };
        for &(group, case) in &self.cases {
            let Some(failed_case) = failed_case_of(&runner, group, case)? else {
                continue;
            };
            // A mutant that hangs would cost every student's grading its time, and one that cannot
            // be loaded is caught without a test.
            let is_wrong = matches!(
                failed_case.verdict,
                Verdict::WrongAnswer | Verdict::WrongFormat | Verdict::RuntimeError
            );
            let is_loaded = !failed_case.trailer.ends_while_loading();
            return Ok(is_wrong && is_loaded && !has_undefined_behaviour(&runner, case));
        }
        Ok(false)
    }
}

/// The cases that run the code, and that a right program always passes.
fn telling_cases<'p>(part: &'p PreparedPart<'p>) -> Vec<(&'p PreparedGroup<'p>, &'p Case)> {
    let mut cases = Vec::new();
    for group in &part.groups {
        if group.group.check.is_some() || part.maker.is_statistical(group.group) {
            continue;
        }
        for case in group.cases.iter().take(MAX_CASES_PER_GROUP) {
            let is_untimed = group.group.timeout_is_note.contains(&case.name);
            if case.invocation.start != Start::Nothing && !is_untimed {
                cases.push((group, case));
            }
        }
    }
    cases
}

fn failed_case_of(
    runner: &ProgramRunner<'_>,
    group: &PreparedGroup<'_>,
    case: &Case,
) -> Result<Option<Box<FailedCase>>> {
    match check_fairly(runner, case, Purpose::Untimed, |run| group.check(run, case)).result {
        Ok(()) => Ok(None),
        Err(CaseError::Student(failed_case)) => Ok(Some(failed_case)),
        Err(CaseError::Grader(error)) => Err(error),
    }
}

/// A mutant that reads past an array or reads an unset value may be right by luck in a student's test.
fn has_undefined_behaviour(runner: &ProgramRunner<'_>, case: &Case) -> bool {
    let invocation = &case.invocation;
    let Some(source) = runner.source else {
        return false;
    };
    if invocation.start.is_command() {
        return false;
    }
    let Ok(Some(inspector)) = runner.builds.inspector(source, &invocation.start) else {
        return false;
    };
    let finding = inspector.examine(&|executable| {
        let job = runner.job(executable, invocation, 0, Purpose::Untimed, Manner::Plain);
        runner.sandbox.run(&job).ok()
    });
    finding.is_some()
}
