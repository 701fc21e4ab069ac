//! Grading one part: its marks first, and then its feedback.

use anyhow::Result;

use super::feedback::explain;
use super::report::{
    add_messages_of_build, add_messages_of_groups, add_new, add_zeroed_note, error_note, not_run,
    report_of_marks, withheld_note,
};
use crate::engine::diagnose::{Diagnoser, describe};
use crate::engine::intake::Choice;
use crate::engine::intake::student_tests::StudentTests;
use crate::engine::kinder::{self, Marked};
use crate::engine::prepare::PreparedPart;
use crate::engine::program::{Program, ProgramLoader};
use crate::engine::score::{GroupOutcome, Scorer, hold_to_requirements};
use crate::engine::student_tests;
use crate::model::{Hints, PartReport, Verdict};

/// Grades the program that was chosen for a part, and the student's own `tests`.
/// A fault of ours leaves the part without a mark.
pub fn grade(
    part: &PreparedPart<'_>,
    loader: ProgramLoader<'_>,
    choice: &Choice,
    tests: &StudentTests,
) -> PartReport {
    let mut report = match &choice.program {
        Err(_) if !part.part.takes_a_program() => grade_tests_alone(part, loader, tests),
        Err(why) => {
            let report = not_run(part, Verdict::Missing, Some(why.clone()));
            with_student_tests(report, part, student_tests::mark(loader, part, tests))
        }
        Ok(program) => {
            grade_program(part, loader, program, tests).unwrap_or_else(|error| PartReport {
                files: vec![program.path().to_owned()],
                ..not_run(part, Verdict::GraderError, Some(error_note(&error)))
            })
        }
    };
    report
        .files
        .extend(tests.found.iter().map(|found| found.path.clone()));
    // A bundle's part that takes only tests has had nothing checked, so it must not be called accepted.
    if report.groups.is_empty() && !part.part.takes_a_program() {
        report.verdict = Verdict::Pending;
    }
    if let Some(source) = &tests.students_program {
        add_new(&mut report.files, [&source.graded().path]);
    }
    report
        .notes
        .extend(student_tests::at_home::notes(loader, part, tests));
    report.notes.extend(choice.notes.iter().cloned());
    report.notes.extend(withheld_note(part));
    report.flags.extend(choice.flags.iter().cloned());
    report
}

/// Grades the student's `tests` with no program. Only the groups for those tests can be lost.
pub fn grade_tests_alone(
    part: &PreparedPart<'_>,
    loader: ProgramLoader<'_>,
    tests: &StudentTests,
) -> PartReport {
    let report = not_run(part, Verdict::Accepted, None);
    with_student_tests(report, part, student_tests::mark(loader, part, tests))
}

/// Adds what a student's own tests earn to the `report` of a part in which no program was run.
fn with_student_tests<'a>(
    mut report: PartReport,
    part: &'a PreparedPart<'a>,
    mut outcomes: Vec<GroupOutcome<'a>>,
) -> PartReport {
    let test_group_count = outcomes.len();
    if report.verdict.is_failure() {
        for group in part.groups.iter().filter(|group| group.versions.is_none()) {
            outcomes.push(GroupOutcome::without_program(group, report.verdict));
        }
    }
    hold_to_requirements(part.part, &mut outcomes);
    outcomes.truncate(test_group_count);

    for outcome in &outcomes {
        let id = outcome.group.group.id();
        let Some(group) = report.groups.iter_mut().find(|group| group.id == id) else {
            continue;
        };
        group.verdict = outcome.verdict();
        if group.verdict == Verdict::Pending {
            group.undecided = true;
            group.manual = true;
            group.score = None;
            continue;
        }
        group.score = outcome.score(part.part);
        if let Some((case, failed_case)) = outcome.failure() {
            group.failure = Some(describe::failure(
                part,
                outcome.group,
                case,
                failed_case.clone(),
            ));
        }
        report.score = [report.score, group.score].into_iter().sum();
        if report.score.is_none() {
            report.verdict = Verdict::GraderError;
        } else if !report.verdict.is_failure() {
            report.verdict = group.verdict;
        }
    }
    add_messages_of_groups(&mut report, &outcomes);
    report
}

/// Builds a program, marks it and the student's own `tests`, and explains the failures.
/// An error is a fault of ours.
pub fn grade_program(
    part: &PreparedPart<'_>,
    loader: ProgramLoader<'_>,
    program: &Program,
    tests: &StudentTests,
) -> Result<PartReport> {
    let of_tests = student_tests::mark(loader, part, tests);
    let other_folders = kinder::other_folders(part, program);
    let (runner, build) = loader.load(program, part, None)?;
    let Some(runner) = runner else {
        let note = build
            .executable
            .err()
            .map(|error| format!("It does not compile: {error}"));
        let report = PartReport {
            files: build.files,
            ..not_run(part, Verdict::CompileError, note)
        };
        return Ok(with_student_tests(report, part, of_tests));
    };
    let plain = Marked {
        part: Scorer { part, runner }.mark_part(),
        build,
    };
    let Marked {
        part: mut marked,
        build,
    } = kinder::best(loader, program, &other_folders, plain)?;
    marked.add_student_tests(of_tests);
    let mut report = report_of_marks(part, &marked);
    report.files = build.files.clone();
    add_zeroed_note(&mut report, &marked);
    add_messages_of_groups(&mut report, &marked.outcomes);
    add_messages_of_build(&mut report, &build);
    if has_work_after_marks(part, program, &report) {
        (loader.on_marked)(&report);
    }

    let failed_cases = marked
        .outcomes
        .iter()
        .map(|outcome| outcome.failure().cloned())
        .collect();
    let runner = &marked.scorer.runner;
    let diagnoser = Diagnoser::new(loader, part, runner, &report.groups, Some(&build));
    explain(&mut report, part, diagnoser, failed_cases);
    Ok(report)
}

/// Whether failures are still to be explained, or a program that has none is still to be built with memory checks.
fn has_work_after_marks(part: &PreparedPart<'_>, program: &Program, report: &PartReport) -> bool {
    if report.verdict != Verdict::Accepted {
        return true;
    }
    let has_memory_checks = program
        .source()
        .is_some_and(|source| source.language.has_memory_checks());
    has_memory_checks && part.policy.hints != Hints::None
}
