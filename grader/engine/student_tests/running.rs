//! Running a student's tests once, on one version of the code that they test.
//!
//! The roles are those of a suite or a driver, turned round: the version stands where a student's
//! program would, and the student's file where the author's would.

use std::sync::Arc;

use anyhow::{Result, anyhow, bail};

use super::files;
use crate::engine::checks::course_tests;
use crate::engine::execute::{BuildSets, Builds, CaseRun, ProgramRunner, Purpose, RunnerSetup};
use crate::engine::intake::student_tests::HandedInTests;
use crate::engine::prepare::PreparedPart;
use crate::engine::program::ProgramLoader;
use crate::engine::shell;
use crate::engine::suite::{Extent, Outcome, Results, TestResult, run_whole};
use crate::languages::{Source, TestStyle, Variant, as_argument};
use crate::model::{
    AuthorCode, CaseError, Ending, ExitRule, FailedCase, Files, Invocation, Mistake, Selection,
    Start, Suite, SuiteKind, Telling, Verdict, shell_word,
};
use crate::sandbox::Executable;

/// How one run of the tests went.
pub enum Ran {
    Passed,
    /// The framework found no test to run.
    NoTests,
    Failed(Box<FailedRun>),
}

/// A run in which a test failed. Any of its text may quote the version, so none is fit to show as it is.
pub struct FailedRun {
    pub failed_case: FailedCase,
    /// The name of the first test that failed, if a framework gave one.
    pub test: Option<String>,
    /// What the run said, in which the place of a failed assertion may be found.
    pub said: String,
    /// Whether the run failed as the code was built or loaded.
    pub is_before_any_test: bool,
}

impl Ran {
    fn failed(failed_case: FailedCase, test: Option<String>, place: &str) -> Self {
        let stderr = String::from_utf8_lossy(&failed_case.stderr);
        let said = format!("{place}\n{}\n{stderr}", failed_case.mistake.hint);
        let is_before_any_test = failed_case.verdict == Verdict::CompileError
            || failed_case.trailer.ends_while_loading();
        Self::Failed(Box::new(FailedRun {
            is_before_any_test,
            failed_case,
            test,
            said,
        }))
    }

    fn does_not_compile(error: String) -> Self {
        let mistake = Mistake::new("tests-do-not-compile", error);
        Self::failed(
            FailedCase::new(Verdict::CompileError, mistake, Vec::new()),
            None,
            "",
        )
    }
}

/// One student's tests, ready to be run on any version.
pub struct TestRuns<'r> {
    pub loader: ProgramLoader<'r>,
    pub part: &'r PreparedPart<'r>,
    pub code: AuthorCode,
    pub style: TestStyle,
    /// The kinder way in which the versions are built, if the reference needs one.
    pub retry: Option<&'static str>,
}

impl<'r> TestRuns<'r> {
    /// `command` is the author's way to run the tests, and `solution` is the first version that they will be run on.
    pub fn new(
        loader: ProgramLoader<'r>,
        part: &'r PreparedPart<'r>,
        handed_in: &HandedInTests,
        command: Option<&str>,
        solution: &Source,
    ) -> Self {
        let tests = &handed_in.code.files[0];
        let style = match command {
            _ if tests.bytes.trim_ascii().is_empty() => TestStyle::Nothing,
            Some(line) => TestStyle::Command(line.to_owned()),
            None => solution.language.test_style(tests),
        };
        Self {
            loader,
            part,
            code: files::without_solution(&handed_in.code, part, solution),
            style,
            retry: None,
        }
    }

    pub fn on(&self, version: &Source) -> Result<Ran> {
        match &self.style {
            TestStyle::Framework => self.by_framework(version),
            TestStyle::Driver => self.as_driver(version),
            TestStyle::Program => self.as_program(version),
            TestStyle::Command(line) => self.by_command(version, line),
            TestStyle::Nothing => Ok(Ran::NoTests),
        }
    }

    /// Returns the ids of the kinder ways to build `version` for these tests.
    pub fn retries(&self, version: &Source) -> Result<Vec<&'static str>> {
        if !matches!(self.style, TestStyle::Framework | TestStyle::Driver) {
            return Ok(Vec::new());
        }
        let toolchain = self.loader.toolchains.of(version.language)?;
        let build = toolchain.build(version, self.variant())?;
        Ok(build.retries.iter().map(|retry| retry.id).collect())
    }

    fn variant(&self) -> Variant {
        Variant {
            as_library: true,
            is_settled: true,
            retry: self.retry,
            ..Variant::default()
        }
    }

    fn builds(&self, start: &Start) -> Builds<'_> {
        let sets = BuildSets::new(vec![vec![start.clone()]]);
        Builds::new(self.loader.toolchains, self.variant(), sets)
    }

    fn runner<'s>(
        &'s self,
        version: Option<&'s Source>,
        builds: Builds<'s>,
        executable: Executable,
    ) -> ProgramRunner<'s> {
        let mut conditions = self.part.conditions;
        // Tests without a framework may tell of a failure by their exit status alone.
        if matches!(self.style, TestStyle::Driver | TestStyle::Program) {
            conditions.exit_rule = ExitRule::Fail;
        } else {
            conditions.exit_rule = ExitRule::Note;
        }
        ProgramRunner::new(RunnerSetup {
            loader: self.loader,
            part: self.part.part,
            conditions,
            data: self.part.supplies.data.clone(),
            source: version,
            builds,
            executable,
            files: Vec::new(),
        })
    }

    fn suite(&self, kind: SuiteKind) -> Arc<Suite> {
        Arc::new(Suite::new(kind, self.code.clone()))
    }

    fn by_framework(&self, version: &Source) -> Result<Ran> {
        let suite = self.suite(SuiteKind::Framework);
        let toolchain = self.loader.toolchains.of(version.language)?;
        toolchain.ensure_framework(&suite, &self.part.supplies.code)?;
        let start = Start::Tests(suite.clone(), Selection::ALL);
        let builds = self.builds(&start);
        match builds.executable(version, &start)? {
            Ok(executable) => run_suite(&self.runner(Some(version), builds, executable), &suite),
            Err(error) => Ok(Ran::does_not_compile(error)),
        }
    }

    fn as_driver(&self, version: &Source) -> Result<Ran> {
        let start = Start::Driver(Arc::new(self.code.clone()));
        let builds = self.builds(&start);
        match builds.executable(version, &start)? {
            Ok(executable) => run_program(&self.runner(Some(version), builds, executable), start),
            Err(error) => Ok(Ran::does_not_compile(error)),
        }
    }

    fn as_program(&self, version: &Source) -> Result<Ran> {
        let tests = version.among_own(&self.code.files[0]);
        let mut others = version.files.clone();
        others.extend(self.code.beside.iter().map(|file| version.among_own(file)));
        let whole = Source {
            layout: version.layout.clone(),
            ..version.language.gather(&tests, &others)
        };
        let toolchain = self.loader.toolchains.of(version.language)?;
        match toolchain.build(&whole, Variant::default())?.executable {
            Ok(executable) => {
                // A runner without a source starts the executable that it is given, and not the part's `run`.
                let runner = self.runner(None, self.builds(&Start::Main), executable);
                run_program(&runner, Start::Main)
            }
            Err(error) => Ok(Ran::does_not_compile(error)),
        }
    }

    fn by_command(&self, version: &Source, line: &str) -> Result<Ran> {
        let tests_path = shell_word(&as_argument(self.code.files[0].path.clone()));
        let line = line.replace("{tests}", &tests_path);
        let mut folder = version.folder();
        let students_files = self
            .code
            .all()
            .map(|file| (file.path.clone(), file.bytes.clone()));
        folder.add(Files::from_iter(students_files));
        let limits = self.part.conditions.limits;
        let executable = shell::for_tests(self.loader, version, &line, folder, limits)?;
        let suite = self.suite(SuiteKind::Command {
            line: line.clone(),
            telling: Telling::ExitStatus,
        });
        let runner = self.runner(Some(version), self.builds(&Start::Main), executable);
        // The error is read from what the command printed, so its words could be the version's.
        run_suite(&runner, &suite).map_err(|_| {
            anyhow!("`{line}` cannot be run here; a tool that it needs may be missing")
        })
    }
}

fn run_program(runner: &ProgramRunner<'_>, start: Start) -> Result<Ran> {
    let invocation = Invocation {
        start,
        ..Invocation::default()
    };
    let run = CaseRun::new(runner, Purpose::Marks);
    let mut failed_case = match run.observe(&invocation, 0) {
        Ok(_) => return Ok(Ran::Passed),
        Err(CaseError::Student(failed_case)) => *failed_case,
        Err(CaseError::Grader(error)) => return Err(error),
    };
    let last = run.last_run();
    ensure_no_host_fault(last.host_fault.as_deref())?;
    failed_case.stderr = last.stderr;
    let place = last
        .trailer
        .get("driver_line")
        .unwrap_or_default()
        .to_owned();
    failed_case.trailer = last.trailer;
    Ok(Ran::failed(failed_case, None, &place))
}

fn run_suite(runner: &ProgramRunner<'_>, suite: &Arc<Suite>) -> Result<Ran> {
    let extent = Extent {
        left_out: Vec::new(),
        stops_early: true,
    };
    let results = run_whole(runner, &runner.executable, suite, &extent)?;
    let Some((test, result)) = first_failure(&results) else {
        let has_run_a_test = results.passes() > 0;
        return Ok(if has_run_a_test {
            Ran::Passed
        } else {
            Ran::NoTests
        });
    };
    ensure_no_host_fault(results.whole.host_fault.as_deref())?;
    let place = match &result.outcome {
        Outcome::Failed { place, .. } => place.clone(),
        _ => String::new(),
    };
    let trailer = result.observed.trailer.clone();
    match course_tests::judge(&CaseRun::new(runner, Purpose::Marks), suite, result) {
        Ok(()) => Ok(Ran::Passed),
        Err(CaseError::Student(mut failed_case)) => {
            failed_case.trailer = trailer;
            Ok(Ran::failed(*failed_case, test, &place))
        }
        Err(CaseError::Grader(error)) => Err(error),
    }
}

/// The first test that did not pass, or else whatever went wrong outside the tests.
fn first_failure(results: &Results) -> Option<(Option<String>, TestResult)> {
    for test in &results.found {
        let result = results.of(&test.name);
        if !matches!(result.outcome, Outcome::Passed | Outcome::Skipped) {
            return Some((Some(test.name.clone()), result));
        }
    }
    let whole = &results.whole;
    let was_cut_short =
        whole.trailer.ends_while_loading() || !matches!(whole.ending, Ending::Exited(_));
    if !results.broken.is_empty() || (results.found.is_empty() && was_cut_short) {
        return Some((None, results.unexplained()));
    }
    None
}

fn ensure_no_host_fault(fault: Option<&str>) -> Result<()> {
    match fault {
        Some(fault) => bail!("the tests failed, but {fault}"),
        None => Ok(()),
    }
}
