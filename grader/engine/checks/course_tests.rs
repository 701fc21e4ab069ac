//! A case that is one of the course's own tests, or all of them where no solution has shown which there are.

use std::sync::Arc;

use anyhow::{anyhow, bail};

use super::checker::Checker;
use crate::engine::execute::{CaseRun, Purpose};
use crate::engine::suite::{Extent, Outcome, Results, TestResult, shortcut};
use crate::model::{
    Case, CaseError, CheckResult, FailedCase, Group, ListedTest, MarksPer, Mistake, Reason,
    Selection, Start, Suite, SuiteKind, Telling, Verdict,
};
use crate::support::paths::file_name;
use crate::support::text::{count, one_line, quote, shorten};

const MAX_LINES_SHOWN: usize = 30;
const MAX_LINE_CHARS: usize = 200;

pub struct CourseTestChecker {
    /// The names of the hidden tests, which never share a process with a test whose failure a student sees.
    pub hidden_tests: Vec<String>,
    pub marks: MarksPer,
}

impl Checker for CourseTestChecker {
    fn check(&self, run: &CaseRun<'_>, group: &Group, case: &Case) -> CheckResult {
        let Start::Tests(suite, selection) = &case.invocation.start else {
            return Err(anyhow!("this case is not a test").into());
        };
        let results = self.results(run, group, suite, selection, case)?;
        ensure_nothing_needed(&results)?;
        let result = match selection {
            Selection::Only(name) => judge(run, suite, results.of(name)),
            _ => judge_all(run, suite, &results),
        };
        let earns_something = match &result {
            Ok(()) => true,
            Err(CaseError::Student(failed_case)) => {
                failed_case.earned > 0.0 && self.marks == MarksPer::Case
            }
            Err(CaseError::Grader(_)) => false,
        };
        if let Some(what) = &results.meddling
            && earns_something
            && run.purpose == Purpose::Marks
        {
            let why = format!(
                "the code {}, so its tests' results cannot be trusted",
                one_line(what)
            );
            return Err(FailedCase::undecided(why).into());
        }
        result
    }
}

impl CourseTestChecker {
    /// Runs the tests. For marks the whole suite is run once and remembered; to explain a failure, one test is enough.
    fn results(
        &self,
        run: &CaseRun<'_>,
        group: &Group,
        suite: &Arc<Suite>,
        selection: &Selection,
        case: &Case,
    ) -> Result<Arc<Results>, CaseError> {
        let start = &case.invocation.start;
        if !matches!(run.purpose, Purpose::Marks | Purpose::Untimed) && !start.is_command() {
            let observed = run
                .runner
                .run(&case.invocation, 0, run.purpose, run.manner)?;
            run.ending.set(observed.ending);
            return Ok(Arc::new(Results::read(suite, observed)));
        }
        let executable = run.runner.executable_for(start)?;
        let left_out = if case.is_hidden {
            Vec::new()
        } else {
            self.hidden_tests.clone()
        };
        let extent = Extent {
            left_out,
            // One lost test decides the whole group, unless it may be a test that does not count.
            stops_early: self.marks == MarksPer::Group && group.only.is_empty(),
        };
        let runner = run.runner;
        let key = (suite.clone(), extent.clone());
        let by_shortcut = runner.shortcut_test_results.get(key.clone(), || {
            shortcut::run_by_shortcut(runner, &executable, suite, &extent).map(Arc::new)
        })?;
        if shortcut::confirms_pass(&by_shortcut, selection) {
            return Ok(by_shortcut);
        }
        Ok(runner.test_results.get(key, || {
            shortcut::run_after_shortcut(runner, &executable, suite, &extent, &by_shortcut)
                .map(Arc::new)
        })?)
    }
}

/// Fails if the tests import a library that this machine lacks, which is not the student's mistake.
pub fn ensure_nothing_needed(results: &Results) -> anyhow::Result<()> {
    match &results.needs {
        Some(library) => bail!(
            "the tests or the work import `{}`, which is not installed",
            one_line(library)
        ),
        None => Ok(()),
    }
}

/// Decides the case of one test from that test's result.
pub fn judge(run: &CaseRun<'_>, suite: &Suite, result: TestResult) -> CheckResult {
    let ended_while_loading = result.observed.trailer.ends_while_loading();
    run.judge(result.observed, 0)?;
    // The exit status is the framework's, and says nothing of the student's program.
    run.exit_status.set(0);
    let mut share = 0.0;
    let mistake = match result.outcome {
        Outcome::Passed => return Ok(()),
        Outcome::Failed {
            message,
            earned,
            place,
        } => {
            share = earned;
            let opening = if ended_while_loading {
                "The tests cannot be loaded with your code"
            } else {
                "The test fails"
            };
            let assertion = assertion_at(suite, &place).unwrap_or_default();
            let hint = with_quotation(opening, &format!("{assertion}\n{message}"));
            Mistake::new("failed-test", hint).because(Reason::Symptom)
        }
        Outcome::Skipped => Mistake::new(
            "skipped-test",
            "The test was skipped as it ran, and that earns nothing.",
        ),
        Outcome::Ended if ended_while_loading => Mistake::new(
            "ends-the-program",
            "The tests ended while your code was being loaded.",
        ),
        Outcome::Ended => Mistake::new(
            "ends-the-program",
            "The tests ended before this one was over. Your code must not end the program: a function returns to its caller.",
        ),
    };
    let mut failed_case = FailedCase::new(Verdict::WrongAnswer, mistake, Vec::new());
    failed_case.earned = share;
    Err(failed_case.into())
}

/// Ends the sentence that `opening` begins, with the first lines of `text` indented below it if there are any.
fn with_quotation(opening: &str, text: &str) -> String {
    let mut quotation = String::new();
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    for line in lines.by_ref().take(MAX_LINES_SHOWN) {
        quotation += &format!("\n    {}", shorten(line, MAX_LINE_CHARS));
    }
    let left_out = lines.count();
    if left_out > 0 {
        quotation += &format!("\n    [{}]", count(left_out, "more line"));
    }
    if quotation.is_empty() {
        format!("{opening}.")
    } else {
        format!("{opening}:{quotation}")
    }
}

/// The line of the suite that `FILE:LINE` names.
fn assertion_at(suite: &Suite, place: &str) -> Option<String> {
    let (name, line) = place.rsplit_once(':')?;
    let file = suite
        .code
        .all()
        .find(|file| file_name(&file.path) == name)?;
    Some(file.place(line.parse().ok()?)?.text)
}

/// Decides a case that stands for all the tests that the framework found. It tells of the first test that fails,
/// and earns the share of those that pass.
fn judge_all(run: &CaseRun<'_>, suite: &Suite, results: &Results) -> CheckResult {
    if results.found.is_empty() {
        return judge(run, suite, results.unexplained());
    }
    let weights = ListedTest::weights(&results.found);
    let mut failed = Vec::new();
    let mut earned = 0.0;
    for (test, weight) in results.found.iter().zip(&weights) {
        let result = results.of(&test.name);
        match result.outcome {
            Outcome::Passed => earned += weight.0,
            Outcome::Failed { earned: share, .. } => earned += share * weight.0,
            Outcome::Skipped | Outcome::Ended => {}
        }
        if !result.is_pass() {
            failed.push((test, result));
        }
    }
    if results.whole.trailer.ends_while_loading() && earned > 0.0 {
        let why = "some of the tests cannot be loaded, and nothing says how many those are";
        return Err(FailedCase::undecided(why.into()).into());
    }
    // A visible test is told of in preference to a hidden one.
    let Some((test, result)) = failed.iter().min_by_key(|(test, _)| test.is_hidden) else {
        return Ok(());
    };
    let mut failed_case = match judge(run, suite, result.clone()) {
        Err(CaseError::Student(_)) if test.is_hidden => FailedCase::new(
            Verdict::WrongAnswer,
            Mistake::new("hidden-cases", "It is a hidden test."),
            Vec::new(),
        ),
        Err(CaseError::Student(failed_case)) => *failed_case,
        other => return other,
    };
    let name = if test.is_hidden {
        String::new()
    } else {
        format!(" The first is {}.", quote(&test.name))
    };
    let is_whole_command = matches!(
        suite.kind,
        SuiteKind::Command {
            telling: Telling::Score { .. },
            ..
        }
    );
    if !is_whole_command {
        failed_case.mistake.hint = format!(
            "{} of {} tests fail.{name} {}",
            failed.len(),
            results.found.len(),
            failed_case.mistake.hint
        );
    }
    failed_case.earned = earned / weights.iter().map(|weight| weight.0).sum::<f64>();
    Err(failed_case.into())
}
