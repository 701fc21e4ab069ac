//! Making one part's report: its marks first, and then the feedback that explains them.

use anyhow::{Result, anyhow};

use super::conduct;
use super::diagnose::Diagnoser;
use super::intake::Choice;
use super::intake::student_tests::StudentTests;
use super::prepare::PreparedPart;
use super::program::{Program, ProgramLoader};
use super::score::{GroupOutcome, MarkedPart, Scorer, hold_to_requirements};
use super::student_tests;
use crate::engine::diagnose::describe;
use crate::engine::execute::{CaseRun, ProgramRunner, Purpose};
use crate::engine::kinder::{self, Marked};
use crate::engine::prepare::PreparedGroup;
use crate::engine::without_panic;
use crate::languages::Build;
use crate::model::{
    Case, CaseError, Evidence, FailedCase, Failure, GroupReport, Hints, Marks, PartReport, Verdict,
};

use crate::support::text::{printable, quote};

/// A case that a group did not pass, with the record of how it failed.
type CaseThatFailed<'a> = (&'a Case, FailedCase);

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

/// Tells a student of the groups that their copy of the assignment leaves out, if there are any.
fn withheld_note(prepared: &PreparedPart<'_>) -> Option<String> {
    let withheld = &prepared.part.withheld;
    if withheld.is_empty() {
        return None;
    }
    let groups: Vec<_> = withheld
        .iter()
        .map(|group| format!("{} ({})", group.title, Marks(group.points.0)))
        .collect();
    let marks: Marks = withheld.iter().map(|group| Marks(group.points.0)).sum();
    Some(format!(
        "Another {marks} marks cannot be checked at home: {}.",
        groups.join(", ")
    ))
}

/// Words the note on a fault of ours.
pub fn error_note(error: &anyhow::Error) -> String {
    format!(
        "The grader failed, so no mark is given: {}",
        printable(&format!("{error:#}"))
    )
}

/// Makes the report of a part whose every automatic group has `verdict`, for the reason in `note`.
pub fn not_run(prepared: &PreparedPart<'_>, verdict: Verdict, note: Option<String>) -> PartReport {
    // A fault of ours is never a student's zero.
    let score = if verdict == Verdict::GraderError {
        None
    } else {
        Some(Marks(0.0))
    };
    let mut groups = Vec::new();
    for &PreparedGroup { group, .. } in &prepared.groups {
        groups.push(GroupReport {
            id: group.id().to_owned(),
            title: group.title().to_owned(),
            verdict: if group.manual {
                Verdict::Pending
            } else {
                verdict
            },
            score: if group.manual { None } else { score },
            manual: group.manual,
            undecided: false,
            max_score: Marks(prepared.part.points_of(group)),
            hidden: group.hidden,
            extra_credit: group.extra_credit,
            failure: None,
        });
    }
    PartReport {
        id: prepared.part.id().to_owned(),
        title: prepared.part.title().to_owned(),
        verdict,
        score,
        max_score: groups
            .iter()
            .filter(|group| !group.extra_credit)
            .map(|group| group.max_score)
            .sum(),
        score_so_far: None,
        score_with_right_format: None,
        zeroed_note: None,
        files: Vec::new(),
        notes: Vec::from_iter(note.clone()),
        problem: note,
        flags: Vec::new(),
        groups,
    }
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

/// Makes a report with every verdict and mark. Each failure has only the name of its case so far.
fn report_of_marks(part: &PreparedPart<'_>, marked: &MarkedPart<'_>) -> PartReport {
    let mut report = not_run(part, Verdict::Accepted, None);
    for (group, outcome) in report.groups.iter_mut().zip(&marked.outcomes) {
        group.verdict = outcome.verdict();
        if group.verdict == Verdict::Pending && !group.manual {
            group.undecided = true;
            group.manual = true;
        }
        group.score = if group.manual {
            None
        } else {
            marked.scorer.score(outcome)
        };
        group.failure = outcome.failure().map(|(case, _)| Failure {
            case: case.name.clone(),
            ..Failure::default()
        });
    }
    report.score = marked.score();
    report.verdict = match report.score {
        Some(_) => first_failing_verdict(marked).unwrap_or(Verdict::Accepted),
        None => Verdict::GraderError,
    };
    report
}

/// Finds the verdict of the first group that failed in its own right, and not for how others went.
fn first_failing_verdict(marked: &MarkedPart<'_>) -> Option<Verdict> {
    let by_own_cases = marked
        .outcomes
        .iter()
        .filter(|outcome| !outcome.is_lost_by_others());
    by_own_cases
        .map(|outcome| outcome.verdict())
        .find(|verdict| verdict.is_failure())
}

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
fn explain<'a>(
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

/// Tells the student if wrong format has cost the whole part.
fn add_zeroed_note(report: &mut PartReport, marked: &MarkedPart<'_>) {
    if !marked.is_zeroed() {
        return;
    }
    let Some(with_right_format) = marked.score_with_right_format() else {
        return;
    };
    let note = format!(
        "Output in the wrong format scores zero for the whole part. Without that rule it would have {}, \
         and with the format right {with_right_format} of {}.",
        Marks::shown(marked.earned()),
        report.max_score
    );
    report.score_with_right_format = Some(with_right_format);
    report.zeroed_note = Some(note.clone());
    report.notes.push(note);
}

/// Adds the notes and flags that came up while each group was marked.
fn add_messages_of_groups(report: &mut PartReport, outcomes: &[GroupOutcome<'_>]) {
    for outcome in outcomes {
        let group = outcome.group.group;
        add_new(&mut report.flags, &outcome.flags);
        if !group.hidden {
            add_new(&mut report.notes, &outcome.notes);
        }
        if let Some(why) = outcome.undecided() {
            let title = quote(group.title());
            let note = format!("{title} has no mark until a person has looked at your code.");
            let flag = format!("{title} waits for a mark by hand: {why}.");
            add_new(&mut report.notes, [&note]);
            add_new(&mut report.flags, [&flag]);
        }
        if let Some(error) = &outcome.error {
            // The causes of an error may quote a case, so a hidden group shows only its first message.
            let note = if group.hidden {
                error_note(&anyhow!("{error}"))
            } else {
                error_note(error)
            };
            add_new(&mut report.notes, [&note]);
            if report.problem.is_none() {
                report.problem = Some(note);
            }
        }
    }
}

/// Adds what the build had to say. Its guesses about the program matter only if something failed.
fn add_messages_of_build(report: &mut PartReport, build: &Build) {
    if report.verdict != Verdict::Accepted {
        add_new(&mut report.notes, &build.notes_on_failure);
        add_new(&mut report.flags, &build.notes_on_failure);
    }
    add_new(&mut report.notes, &build.notes);
}

/// Adds those of `messages` that `list` does not have yet.
fn add_new<'a>(list: &mut Vec<String>, messages: impl IntoIterator<Item = &'a String>) {
    for message in messages {
        if !list.contains(message) {
            list.push(message.clone());
        }
    }
}
