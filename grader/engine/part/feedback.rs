//! Adding to a part's marks the feedback that explains them.

use super::report::add_new;
use crate::engine::diagnose::{Diagnoser, describe};
use crate::engine::execute::{CaseRun, ProgramRunner, Purpose};
use crate::engine::intake::Choice;
use crate::engine::prepare::{PreparedGroup, PreparedPart};
use crate::engine::program::ProgramLoader;
use crate::engine::{conduct, without_panic};
use crate::model::{Case, CaseError, Evidence, FailedCase, GroupReport, PartReport, Verdict};

/// A case that a group did not pass, with the record of how it failed.
type CaseThatFailed<'a> = (&'a Case, FailedCase);

/// Adds the feedback to a report that has only marks. Only the cases that failed are run again.
pub fn add_feedback(
    part: &PreparedPart<'_>,
    loader: ProgramLoader<'_>,
    choice: &Choice,
    mut report: PartReport,
) -> PartReport {
    let Ok(program) = &choice.program else {
        return report;
    };
    if !report.was_run() {
        return report;
    }
    let Ok((Some(runner), _)) = loader.load(program, part, None) else {
        return report;
    };
    let mut failed_cases = Vec::new();
    for (group, marked) in part.groups.iter().zip(&report.groups) {
        failed_cases.push(fail_again(&runner, group, marked));
    }
    let diagnoser = Diagnoser::new(loader, part, &runner, &report.groups, None);
    explain(&mut report, part, diagnoser, failed_cases);
    report
}

/// Runs the case that a `marked` group failed. It counts only if it fails with the same verdict.
fn fail_again<'a>(
    runner: &ProgramRunner<'_>,
    group: &'a PreparedGroup<'_>,
    marked: &GroupReport,
) -> Option<CaseThatFailed<'a>> {
    let case_name = &marked.failure.as_ref()?.case;
    let case = group.cases.iter().find(|case| case.name == *case_name)?;
    match group.check(&CaseRun::new(runner, Purpose::Untimed), case) {
        Err(CaseError::Student(failed_case)) if failed_case.verdict == marked.verdict => {
            Some((case, *failed_case))
        }
        _ => None,
    }
}

/// Writes each group's failure, and tells of any case that was passed by luck. No mark changes here.
pub fn explain<'a>(
    report: &mut PartReport,
    part: &'a PreparedPart<'a>,
    mut diagnoser: Diagnoser<'a>,
    failed_cases: Vec<Option<CaseThatFailed<'_>>>,
) {
    let mut passed = Vec::new();
    for ((group, marked), failed) in part.groups.iter().zip(&mut report.groups).zip(failed_cases) {
        if marked.verdict == Verdict::Accepted && group.group.check.is_none() {
            passed.push(group);
        }
        let Some((case, failed_case)) = failed else {
            continue;
        };
        let mut diagnosed = None;
        if !conduct::is_other_groups(&case.name) && group.versions.is_none() {
            // A bug in the feedback must not cost the marks, so a panic only makes the failure plainer.
            diagnosed = without_panic(|| Ok(diagnoser.failure(group, case, &failed_case))).ok();
        }
        marked.failure =
            Some(diagnosed.unwrap_or_else(|| describe::failure(part, group, case, failed_case)));
    }
    add_new(&mut report.notes, &diagnoser.notes());
    // A bug in a trace must not cost the marks either.
    let _ = without_panic(|| Ok(diagnoser.tracer.add_traces(report)));
    if let Some(blamed_line) = diagnoser.luck(&passed) {
        let note = format!(
            "A case was passed by luck, since the program's behaviour is undefined. That costs no marks. {}",
            blamed_line.sentence()
        );
        if report.notes.contains(&note) {
            return;
        }
        // Another compiler could give this program another mark, so the instructor is told too.
        if blamed_line.evidence == Evidence::Unset {
            report.flags.push(note.clone());
        }
        report.notes.push(note);
    }
}
