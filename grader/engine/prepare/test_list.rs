//! Fixing which tests a suite has, so that one that is missing from a student's run has failed.
//!
//! The framework finds them, in a run against the reference or an accepted example. Without either,
//! some frameworks can find them with stand-ins for the student's files. Otherwise each student's
//! own run says which there are.

use std::hash::Hash;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};

use super::model_solution::empty_program;
use super::prepared::{PreparedAssignment, PreparedGroup, PreparedPart, Reference};
use crate::assignment::cases::{self as written, MAX_CASES, TEST_LIST};
use crate::assignment::solutions::{self, Promise};
use crate::engine::author_program::AuthorPrograms;
use crate::engine::checks::course_tests::{self, CourseTestChecker};
use crate::engine::execute::{CaseRun, Manner, ProgramRunner, Purpose, language_of_code};
use crate::engine::program::{Program, ProgramLoader};
use crate::engine::suite::check50::{self, command::Checks};
use crate::engine::suite::{Extent, Outcome, Results, TestResult, run_whole};
use crate::engine::{checks, intake};
use crate::model::{
    Case, CaseError, Ending, Invocation, ListedTest, MarksPer, Selection, Start, Suite, SuiteKind,
    Telling, Verdict,
};
use crate::support::text::{nearest, quote};

/// The tests that count for the group. Returns `None` if it has no suite, or they cannot be known yet.
pub fn find(
    assignment: &PreparedAssignment<'_>,
    programs: &AuthorPrograms<'_>,
    part_index: usize,
    group: &PreparedGroup<'_>,
) -> Result<Option<Vec<ListedTest>>> {
    let tests = all_tests(assignment, programs, part_index, group)?;
    let chosen_names = &group.group.only;
    if chosen_names.is_empty() {
        return Ok(tests);
    }
    let mut tests = tests.context("`only` needs a `reference`, to find which tests there are")?;
    for name in chosen_names {
        let names = tests.iter().map(|test| test.name.as_str());
        // A test's full name starts with that of its class, which is easily left off.
        let in_a_class = names
            .clone()
            .find(|known| known.ends_with(&format!(".{name}")));
        ensure!(
            names.clone().any(|known| known == name),
            "`only` names {}, which is none of its tests; did you mean {}?",
            quote(name),
            quote(in_a_class.or(nearest(name, names)).unwrap_or_default())
        );
    }
    tests.retain(|test| chosen_names.contains(&test.name));
    Ok(Some(tests))
}

/// Every test of the group's suite, if they can be known.
fn all_tests(
    assignment: &PreparedAssignment<'_>,
    programs: &AuthorPrograms<'_>,
    part_index: usize,
    group: &PreparedGroup<'_>,
) -> Result<Option<Vec<ListedTest>>> {
    let part = &assignment.parts[part_index];
    let Start::Tests(suite, _) = &group.start else {
        return Ok(None);
    };
    // Listing the checks also shows that check50 and its tools are installed, so a stored list is not used.
    if let SuiteKind::Check50 { folder } = &suite.kind {
        let files = &suite.code.beside;
        let tests = check50::runs::list(
            programs.loader,
            &Checks { folder, files },
            part.conditions.limits,
        )?;
        ensure!(!tests.is_empty(), "check50 finds no checks");
        return Ok(Some(tests));
    }
    let path = written::folder(part.part, group.group) + TEST_LIST;
    if let Some(stored) = assignment.assignment.files.get(&path) {
        return serde_json::from_slice(stored).with_context(|| format!("cannot read {path}"));
    }
    let solution = match suite.kind {
        SuiteKind::Command {
            telling: Telling::ExitStatus,
            ..
        } => return Ok(None),
        // A docstring's examples are the same whatever they are run on.
        SuiteKind::Examples => None,
        _ => solution(assignment, programs.loader, part_index)?,
    };
    let has_solution = solution.is_some();
    let Some(program) = solution.or_else(|| stand_in(assignment, part, &group.start)) else {
        return Ok(None);
    };

    let source = program
        .source()
        .context("the reference must be a source file")?;
    let mut key = programs.key(source)?.and("tests");
    (&group.start, has_solution).hash(&mut key);
    let listing = Listing {
        loader: programs.loader,
        part,
        suite,
        program: &program,
    };
    let tests = programs.loader.cache.get_or_make(&key, || {
        if has_solution {
            listing.by_solution().map(Some)
        } else {
            listing.by_stand_ins()
        }
    })?;
    if let Some(tests) = &tests {
        ensure!(
            !tests.is_empty(),
            "it has no tests that run. \
             Tests with a `main` of their own are a `driver` or a `command`"
        );
        ensure!(
            tests.len() <= MAX_CASES,
            "it has more than {MAX_CASES} tests, the limit"
        );
    }
    Ok(tests)
}

/// The part's reference, or else its first accepted example.
fn solution(
    assignment: &PreparedAssignment<'_>,
    loader: ProgramLoader<'_>,
    part_index: usize,
) -> Result<Option<Program>> {
    match &assignment.parts[part_index].reference {
        Reference::Authored(program) => Ok(Some(Program::clone(program))),
        _ => accepted_example(assignment, loader, part_index),
    }
}

pub fn accepted_example(
    assignment: &PreparedAssignment<'_>,
    loader: ProgramLoader<'_>,
    part_index: usize,
) -> Result<Option<Program>> {
    let part = &assignment.parts[part_index];
    let Some(folder) = &assignment.assignment.folder else {
        return Ok(None);
    };
    let intake = assignment.intake_of_examples(loader.sandbox);
    // It is for `verify` to complain of examples that cannot be read.
    let examples =
        solutions::find(&assignment.assignment.config, folder, intake).unwrap_or_default();
    let accepted = examples.iter().find(|example| {
        example.part == part_index
            && matches!(example.filed_under, Promise::Verdict(Verdict::Accepted))
    });
    let Some(accepted) = accepted else {
        return Ok(None);
    };
    let program = intake::of_example(assignment, loader, part, &accepted.submission)?;
    Ok(program.ok())
}

/// An empty program, if the suite's framework can find its tests without the student's code.
fn stand_in(
    assignment: &PreparedAssignment<'_>,
    part: &PreparedPart<'_>,
    start: &Start,
) -> Option<Program> {
    let language = language_of_code(start).or(assignment.types.languages.first().copied())?;
    if start.is_command() || !language.tests().are_found_alone {
        return None;
    }
    Some(Program::Source(empty_program(
        language,
        part.part,
        &part.supplies,
    )))
}

/// A suite, and the program that it is run on to list its tests.
struct Listing<'l> {
    loader: ProgramLoader<'l>,
    part: &'l PreparedPart<'l>,
    suite: &'l Arc<Suite>,
    program: &'l Program,
}

impl Listing<'_> {
    /// The tests that run on a solution. The solution gets the same kindnesses as a student.
    fn by_solution(&self) -> Result<Vec<ListedTest>> {
        let tests = self
            .by_build(None)
            .or_else(|plain_error| self.by_kinder_build()?.ok_or(plain_error));
        tests.with_context(|| format!("the tests cannot be run on {}", self.program.path()))
    }

    fn by_kinder_build(&self) -> Result<Option<Vec<ListedTest>>> {
        let (_, plain_build) = self.loader.load(self.program, self.part, None)?;
        for retry in &plain_build.retries {
            if let Ok(tests) = self.by_build(Some(retry.id)) {
                return Ok(Some(tests));
            }
        }
        Ok(None)
    }

    /// The tests that run on one build of the solution, without those that it skips.
    fn by_build(&self, retry: Option<&'static str>) -> Result<Vec<ListedTest>> {
        let (runner, build) = self.loader.load(self.program, self.part, retry)?;
        let compile_error = build.executable.err().unwrap_or_default();
        let runner = runner.with_context(|| format!("it does not compile: {compile_error}"))?;
        let start = Start::Tests(self.suite.clone(), Selection::ALL);
        let executable = runner.executable_for(&start).map_err(in_words)?;
        let results = run_whole(&runner, &executable, self.suite, &Extent::default())?;
        course_tests::ensure_nothing_needed(&results)?;
        let went_wrong = !results.broken.is_empty() || results.whole.ending != Ending::Exited(0);
        if (results.found.is_empty() && went_wrong) || results.whole.trailer.ends_while_loading() {
            let why = match self.judge(&runner, results.unexplained()) {
                Ok(()) => anyhow!("nothing was run"),
                Err(error) => error,
            };
            let stderr = String::from_utf8_lossy(&results.whole.stderr);
            return Err(anyhow!("{why:#}\n{}", stderr.trim()));
        }
        let mut tests = results.found.clone();
        tests.retain(|test| !matches!(results.of(&test.name).outcome, Outcome::Skipped));
        Ok(tests)
    }

    /// The tests that the framework finds without running any.
    /// Returns `None` if the suite needs the student's real code even to be loaded.
    fn by_stand_ins(&self) -> Result<Option<Vec<ListedTest>>> {
        let (runner, _) = self.loader.load(self.program, self.part, None)?;
        let runner = runner.context("an empty program does not compile")?;
        let selection = Selection::None {
            stand_ins: self.part.part.files.clone(),
        };
        let invocation = Invocation {
            start: Start::Tests(self.suite.clone(), selection),
            ..Invocation::default()
        };
        let observed = runner.run(&invocation, 0, Purpose::Untimed, Manner::Plain);
        let results = Results::read(self.suite, observed.map_err(in_words)?);
        course_tests::ensure_nothing_needed(&results)?;
        // With no student's code there, a syntax error can only be the suite's own.
        let mut broken = results.broken.iter().map(|breakage| &breakage.result);
        if let Some(unreadable) = broken.find(|result| is_syntax_error(&result.outcome)) {
            self.judge(&runner, unreadable.clone())?;
        }
        if results.whole.trailer.get("loaded").is_none() || !results.broken.is_empty() {
            return Ok(None);
        }
        Ok(Some(results.found))
    }

    /// Fails with what a student would be told of `result`, unless that is a pass.
    fn judge(&self, runner: &ProgramRunner<'_>, result: TestResult) -> Result<()> {
        let run = CaseRun::new(runner, Purpose::Marks);
        course_tests::judge(&run, self.suite, result).map_err(in_words)
    }
}

fn is_syntax_error(outcome: &Outcome) -> bool {
    let Outcome::Failed { message, .. } = outcome else {
        return false;
    };
    message.contains("SyntaxError") || message.contains("IndentationError")
}

/// The program here is the author's, so even a failed case is an error in the assignment.
fn in_words(error: CaseError) -> anyhow::Error {
    match error {
        CaseError::Student(failed_case) => anyhow!(failed_case.mistake.told()),
        CaseError::Grader(error) => error,
    }
}

/// Makes a case of each of `tests`, in place of the group's last case, which stood for them all.
pub fn make_cases(group: &mut PreparedGroup<'_>, tests: Vec<ListedTest>) {
    let Some(whole_suite) = group.cases.pop() else {
        return;
    };
    let Start::Tests(suite, _) = &whole_suite.invocation.start else {
        return;
    };
    for (test, weight) in tests.iter().zip(ListedTest::weights(&tests)) {
        let start = Start::Tests(suite.clone(), Selection::Only(test.name.clone()));
        group.cases.push(Case {
            name: test.name.clone(),
            invocation: Invocation {
                start,
                ..Invocation::default()
            },
            expected: whole_suite.expected.clone(),
            is_hidden: group.group.hidden || test.is_hidden,
            weight: Some(weight),
            hint: None,
        });
    }
    if ListedTest::have_weights(&tests) {
        group.marks = group.group.marks.unwrap_or(MarksPer::Case);
    }
    let hidden_tests = tests.iter().filter(|test| test.is_hidden);
    group.checker = checks::for_tests(CourseTestChecker {
        hidden_tests: hidden_tests.map(|test| test.name.clone()).collect(),
        marks: group.marks,
    });
    group.tests = Some(tests);
}
