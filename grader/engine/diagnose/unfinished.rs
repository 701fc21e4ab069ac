//! Telling work that is not written yet from work that has a mistake in some line.

use super::coverage::Coverage;
use super::demands::Demands;
use crate::engine::trials::Trials;
use crate::model::{Case, FailedCase, Start, Verdict};

const PRINTS_NOTHING: &str = "Your program looks unfinished: it has no statement that prints. \
    No one line is to blame.";
const READS_NOTHING: &str = "Your program looks unfinished: it has no statement that reads its input, \
    and it works nothing out. No one line is to blame.";

/// Says so if a whole program lacks a step that it cannot do without.
pub fn advice(
    trials: &Trials<'_>,
    case: &Case,
    failed_case: &FailedCase,
    demands: &Demands<'_>,
    coverage: &Coverage,
) -> Option<&'static str> {
    let is_whole_program = case.invocation.start == Start::Main && !trials.is_interactive();
    let has_wrong_output = failed_case.verdict == Verdict::WrongAnswer
        && !case.expected.ignores_stdout
        && failed_case.compared.is_none();
    if !is_whole_program || !has_wrong_output || !demands.passed().is_empty() {
        return None;
    }
    let files = &trials.files;
    if failed_case.stdout.is_empty() && !files.iter().any(|file| file.has_printing()) {
        return Some(PRINTS_NOTHING);
    }
    let needs_its_input = demands.cases.iter().any(|other| {
        other.case.invocation.stdin != case.invocation.stdin
            && other.case.expected.stdout != case.expected.stdout
    });
    let names_no_variable = !files.iter().any(|file| file.has_variables());
    if needs_its_input && names_no_variable && !coverage.has_repetition() {
        return Some(READS_NOTHING);
    }
    None
}
