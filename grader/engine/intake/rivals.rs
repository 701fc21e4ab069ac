//! Choosing among several programs that could be for one part, by their names or by the samples.

use anyhow::Result;

use super::choice::Choice;
use super::entries::has_name;
use crate::engine::execute::{CaseRun, Purpose};
use crate::engine::prepare::PreparedPart;
use crate::engine::program::{Program, ProgramLoader};
use crate::languages::Source;
use crate::model::names::supersedes;
use crate::model::{CaseError, Verdict};
use crate::support::text::{excerpt, one_line};

/// At most this many cases are run to see how well a program fits a part.
const TRIED_CASES: usize = 5;
const FIT_OF_PASS: f64 = 3.0;
const FIT_OF_WRONG_FORMAT: f64 = 2.0;
const FIT_OF_COMPILE_ERROR: f64 = -1.0;
/// A wrong output fits by its likeness to the expected one, from 0 to 1, in this many bytes.
const COMPARED_BYTES: usize = 2000;
/// Each byte of a path costs this much fit, so that `part1` wins a tie with `part1_old`.
const FIT_PER_PATH_BYTE: f64 = 1e-9;

/// Picks among the programs that are named for one part. Returns `None` if there are none.
pub fn choose(
    loader: ProgramLoader<'_>,
    part: &PreparedPart<'_>,
    rivals: &[Program],
) -> Result<Option<Choice>> {
    let rivals: Vec<_> = rivals
        .iter()
        .filter(|rival| !serves_usual_entry(rival, rivals))
        .collect();
    let Some(&first) = rivals.first() else {
        return Ok(None);
    };
    // A shell command builds the same folder, whichever file stands for it.
    if rivals.len() == 1 || part.part.is_built_by_shell() {
        return Ok(Some(Choice::new(Ok(first.clone()))));
    }
    let is_superseded = |rival: &Program| {
        rivals
            .iter()
            .any(|later| supersedes(later.path(), rival.path()))
    };
    let mut left: Vec<_> = rivals
        .iter()
        .copied()
        .filter(|rival| !is_superseded(rival))
        .collect();
    let mut why = "its name marks it as the latest";
    if left.len() > 1 {
        keep_those_with_parts_name(&mut left, part);
        why = "it has the part's own name";
    }
    let mut best = left.first().copied().unwrap_or(first);
    if left.len() > 1 {
        best = best_on_samples(loader, part, &left)?;
        why = "it does best on the samples";
    }
    let mut choice = Choice::new(Ok(best.clone()));
    choice.tell_both(format!(
        "{} files could be this part. {} was graded, because {why}.",
        rivals.len(),
        one_line(best.path())
    ));
    Ok(Some(choice))
}

/// Whether `rival` is only a helper with a leftover entry point: the program in the language's usual file uses it.
fn serves_usual_entry(rival: &Program, all: &[Program]) -> bool {
    let Program::Source(helper) = rival else {
        return false;
    };
    let starts_as_usual = |source: &Source| source.language.is_usual_entry(&source.main().path);
    let uses_helper = |other: &Program| match other {
        Program::Source(source) => {
            starts_as_usual(source) && source.index_of(helper.main()).is_some()
        }
        _ => false,
    };
    !starts_as_usual(helper) && all.iter().any(uses_helper)
}

/// If any of the `rivals` has the part's very name, keeps only those that do, nearest the top.
fn keep_those_with_parts_name(rivals: &mut Vec<&Program>, part: &PreparedPart<'_>) {
    let has_parts_name = |rival: &Program| has_name(rival.path(), part.part.id());
    let depth = |rival: &Program| rival.path().matches('/').count();
    let named = rivals.iter().copied().filter(|rival| has_parts_name(rival));
    if let Some(least_depth) = named.map(depth).min() {
        rivals.retain(|rival| has_parts_name(rival) && depth(rival) == least_depth);
    }
}

/// The first of the `rivals` that fits best. There must be at least one.
fn best_on_samples<'p>(
    loader: ProgramLoader<'_>,
    part: &PreparedPart<'_>,
    rivals: &[&'p Program],
) -> Result<&'p Program> {
    let mut best = rivals[0];
    let mut best_fit = f64::MIN;
    for &rival in rivals {
        let fit = fit(loader, part, rival)? - rival.path().len() as f64 * FIT_PER_PATH_BYTE;
        if fit > best_fit {
            best = rival;
            best_fit = fit;
        }
    }
    Ok(best)
}

/// How well a program does on a part's samples, or else on its first cases: the mean of their fits.
pub fn fit(loader: ProgramLoader<'_>, part: &PreparedPart<'_>, program: &Program) -> Result<f64> {
    let (Some(runner), _) = loader.load(program, part, None)? else {
        return Ok(FIT_OF_COMPILE_ERROR);
    };
    let with_cases: Vec<_> = part
        .groups
        .iter()
        .filter(|group| !group.cases.is_empty())
        .collect();
    let samples = with_cases.iter().find(|group| group.group.samples);
    let Some(group) = samples.or(with_cases.first()) else {
        return Ok(0.0);
    };
    let cases = &group.cases[..group.cases.len().min(TRIED_CASES)];
    let mut sum = 0.0;
    for case in cases {
        sum += match group.check(&CaseRun::new(&runner, Purpose::Marks), case) {
            Ok(()) => FIT_OF_PASS,
            Err(CaseError::Grader(error)) => return Err(error),
            Err(CaseError::Student(failed_case)) => match failed_case.verdict {
                Verdict::WrongFormat => FIT_OF_WRONG_FORMAT,
                // Each timeout takes long, so the remaining cases are not run, and add nothing to the fit.
                Verdict::TimeLimit => break,
                _ => likeness(&case.expected.stdout, &failed_case.stdout),
            },
        };
    }
    Ok(sum / cases.len() as f64)
}

fn likeness(expected: &[u8], actual: &[u8]) -> f64 {
    let expected = excerpt(expected, COMPARED_BYTES);
    let actual = excerpt(actual, COMPARED_BYTES);
    f64::from(similar::TextDiff::from_words(&expected, &actual).ratio())
}
