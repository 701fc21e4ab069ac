//! From a fault to what the student reads. A diagnoser may run more programs, and has no way to reach a mark.

mod diff;
mod inspection;
mod kinds;
mod locate;
mod repair;
mod shrink;

use std::borrow::Cow;

use self::inspection::Inspection;
use self::shrink::Shrinker;
use super::checks::compare;
use super::execute::ProgramRunner;
use super::prepare::{PreparedGroup, PreparedPart};
use crate::engine::ProgramLoader;
use crate::engine::diagnose::locate::Locator;
use crate::engine::execute::{CaseRun, Purpose};
use crate::languages::edits::EditKind;
use crate::model::{
    Call, Case, CaseError, Clue, Failure, Fault, Group, GroupReport, Hints, Invocation, Mistake, Reason,
    Start, Verdict,
};
use crate::support::text::{excerpt, one_line, printable, shorten};

/// The most of an input or an output that a report holds.
const MAX_TEXT_BYTES: usize = 16 << 10;
/// How much of an output is kept beyond the expected length.
const SURPLUS_BYTES: usize = 2 << 10;
const MAX_STDERR_BYTES: usize = 2 << 10;
/// How many more cases are run to tell the kind of a mistake.
const KIND_CASES: usize = 5;
const MAX_TYPED_INPUT_BYTES: usize = 200;

/// How much is done to explain a mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feedback {
    /// Each failure is told as it happened.
    MarksOnly,
    Full,
}

pub struct Diagnoser<'a> {
    part: &'a PreparedPart<'a>,
    shrinker: Shrinker<'a>,
    inspection: Inspection<'a>,
    runner: &'a ProgramRunner<'a>,
    feedback: Feedback,
    locator: Option<Locator<'a>>,
    /// Worth a look whatever the feedback.
    is_suspect: bool,
    has_clue: bool,
}

impl<'a> Diagnoser<'a> {
    pub fn new(
        loader: ProgramLoader<'a>,
        part: &'a PreparedPart<'a>,
        runner: &'a ProgramRunner<'a>,
        groups: &[GroupReport],
        is_suspect: bool,
    ) -> Self {
        let mut passed = Vec::new();
        for (group, report) in part.groups.iter().zip(groups) {
            let failed = report.failure.as_ref().map(|failure| &failure.case);
            let before = group.cases.iter().take_while(|case| {
                report.verdict == Verdict::Accepted || failed.is_some_and(|name| *name != case.name)
            });
            // Another group's mistake that this one pays for has no case here.
            let is_own = failed.is_none_or(|name| group.cases.iter().any(|case| case.name == *name));
            passed.extend(
                before
                    .filter(|case| is_own && repair::can_run(group, case))
                    .map(|case| (group, Cow::Borrowed(case))),
            );
        }
        let locates = loader.feedback == Feedback::Full
            && part.policy.hints != Hints::None
            && groups.iter().any(|group| group.failure.is_some());
        let locator = locates.then(|| Locator::new(loader, part, runner, passed)).flatten();
        let (shrinker, inspection) = (Shrinker::new(runner, &*part.maker), Inspection::new(runner));
        Self {
            part,
            shrinker,
            inspection,
            runner,
            feedback: loader.feedback,
            locator,
            is_suspect,
            has_clue: false,
        }
    }

    pub fn failure(
        &mut self,
        group: &'a PreparedGroup<'a>,
        first_case: &Case,
        first_fault: &Fault,
    ) -> Failure {
        let (is_full, hints) = (self.feedback == Feedback::Full, self.part.policy.hints);
        let shrinks = is_full && !self.part.is_typed && first_case.expected.is_whole_output();
        let smallest = shrinks.then(|| self.shrinker.shrink(group, first_case, first_fault)).flatten();
        let (case, mut fault) = smallest.unwrap_or_else(|| (first_case.clone(), first_fault.clone()));
        if self.inspects() {
            self.inspection.explain(&case.invocation, &mut fault);
        }
        self.has_clue |= fault.mistake.clue.is_some() && !case.is_hidden;
        let wants_a_line = fault.mistake.clue.is_none() || hints == Hints::Fix;
        let located = self
            .locator
            .as_mut()
            .filter(|_| wants_a_line)
            .and_then(|locator| locator.locate(group, &case, &fault));
        let repair = located.as_ref().and_then(|located| located.repair.clone());
        if let Some(located) =
            located.filter(|located| located.repair.is_some() || fault.mistake.clue.is_none())
        {
            fault.mistake.clue = Some(located.clue.into());
        }
        if is_full {
            let is_boundary = repair.as_ref().is_some_and(|(kind, _)| *kind == EditKind::Boundary);
            let kind = self.kind(group, [(&case, &fault), (first_case, first_fault)], is_boundary);
            kind.into_iter().for_each(|(id, sentence)| {
                fault.mistake = Mistake {
                    clue: fault.mistake.clue.take(),
                    ..Mistake::new(id, format!("{} {sentence}", fault.mistake.hint))
                };
            });
        }
        // A rule or a warning is nothing without its line.
        fault.mistake.clue.take_if(|_| hints == Hints::None && case.invocation.start != Start::Nothing);
        fault.stderr.retain(|_| hints != Hints::None || fault.verdict != Verdict::RuntimeError);
        let stderr = excerpt(&fault.stderr, MAX_STDERR_BYTES);
        let stderr =
            self.runner.source.map(|source| source.language.own_words(source, &stderr)).unwrap_or(stderr);
        let file = |clue: &Clue| self.runner.source?.files.iter().find(|file| file.path == clue.place.file);
        let location = fault
            .mistake
            .clue
            .as_ref()
            .filter(|_| hints != Hints::None)
            .and_then(|clue| Some(clue.location(file(clue)?)));
        let fix = repair
            .filter(|_| hints == Hints::Fix)
            .map(|(_, lines)| printable(&shorten(&lines, MAX_STDERR_BYTES)));
        Failure { stderr, location, fix, ..describe(self.part, group, &case, fault) }
    }

    /// The kind that `known` and a few more of the group's failures share. One pair of numbers can fit any.
    fn kind(
        &self,
        group: &PreparedGroup<'_>,
        known: [(&Case, &Fault); 2],
        is_boundary: bool,
    ) -> Option<(&'static str, &'static str)> {
        let fault = known[0].1;
        if fault.verdict != Verdict::WrongAnswer
            || !(fault.mistake.reason == Reason::Symptom || fault.mistake.is_of_lines)
        {
            return None;
        }
        let texts = |(case, fault): (&Case, &Fault)| {
            let outputs =
                || [&case.expected.stdout, &fault.stdout].map(|bytes| excerpt(bytes, MAX_TEXT_BYTES));
            (case.invocation.input().into_owned(), fault.compared.clone().unwrap_or_else(outputs))
        };
        let again = |case: &Case| match group.check(&CaseRun::new(self.runner, Purpose::Feedback), case) {
            Err(CaseError::Student(other)) if other.verdict == Verdict::WrongAnswer => {
                Some(texts((case, &other)))
            }
            _ => None,
        };
        let later =
            group.cases.iter().skip_while(|case| case.name != known[1].0.name).skip(1).take(KIND_CASES);
        let all: Vec<_> = known.into_iter().map(texts).chain(later.filter_map(again)).collect();
        let all: Vec<_> = all
            .iter()
            .map(|(input, [expected, actual])| kinds::Texts::new(input, expected, actual))
            .collect();
        let has_texts = fault.compared.is_some() || !known[0].0.expected.ignores_stdout;
        let boundary = ("boundary-value", "It goes wrong at a boundary, where two values are equal.");
        has_texts.then(|| kinds::of(&all)).flatten().or(is_boundary.then_some(boundary))
    }

    fn inspects(&self) -> bool {
        (self.feedback == Feedback::Full || self.is_suspect) && self.part.policy.hints != Hints::None
    }

    /// Undefined behaviour in groups that were passed, unless a failure has shown some already.
    pub fn luck(&self, passed: &[&PreparedGroup<'_>]) -> Option<Clue> {
        (self.inspects() && !self.has_clue).then(|| self.inspection.survey(passed)?.clue.map(|clue| *clue))?
    }
}

pub fn describe(part: &PreparedPart<'_>, group: &PreparedGroup<'_>, case: &Case, fault: Fault) -> Failure {
    let expected = &*case.expected.for_output(&fault.stdout);
    let actual = |most: usize| excerpt(&fault.stdout, most.min(expected.len() + SURPLUS_BYTES));
    let side = |output: &str| {
        let transcript =
            fault.trailer.transcript(&group.checker.transcript(&case.invocation.input(), output)?);
        Some(compare::seen(part.policy, &transcript).into_owned())
    };
    // A program that was stopped may have lost what it had yet to flush.
    let has_output =
        !fault.stdout.is_empty() || matches!(fault.verdict, Verdict::WrongAnswer | Verdict::WrongFormat);
    let of_outputs = || {
        side(&excerpt(expected, usize::MAX))
            .zip(side(&actual(usize::MAX)))
            .filter(|_| has_output && !case.expected.ignores_stdout && group.group.check.is_none())
    };
    let sides = fault.compared.clone().map(|[expected, actual]| (expected, actual)).or_else(of_outputs);
    let [expected_text, actual_text] = match &fault.compared {
        Some(both) => both.each_ref().map(|text| excerpt(text.as_bytes(), MAX_TEXT_BYTES)),
        None if case.expected.ignores_stdout => {
            [String::new(), fault.trailer.transcript(&actual(MAX_TEXT_BYTES))]
        }
        None => [excerpt(expected, MAX_TEXT_BYTES), actual(MAX_TEXT_BYTES)],
    };
    Failure {
        args: case.invocation.args.iter().map(|word| printable(word)).collect(),
        files: case.invocation.files.keys().map(|path| one_line(path)).collect(),
        call: printable(&match &case.invocation.start {
            Start::Call(Call { setup, expression }) => {
                format!("{}\n{expression}", setup.trim()).trim().to_owned()
            }
            Start::Test(_, name) => name.clone(),
            _ => String::new(),
        }),
        hidden: case.is_hidden || group.group.hidden,
        input: excerpt(&case.invocation.stdin, MAX_TEXT_BYTES),
        expected: expected_text,
        actual: actual_text,
        hint: printable(&fault.mistake.told()),
        stderr: String::new(),
        location: None,
        fix: None,
        mistake: fault.mistake.id.to_owned(),
        reason: fault.mistake.reason,
        case: case.name.clone(),
        diff: sides.map(|(expected, actual)| diff::lines(&expected, &actual)).unwrap_or_default(),
        details: fault.details,
        rerun_arguments: rerun_arguments(part, group.group, case),
        reproduce: String::new(),
    }
}

fn rerun_arguments(part: &PreparedPart<'_>, group: &Group, case: &Case) -> Vec<String> {
    let mut rerun = vec!["--part".to_owned(), part.part.id().to_owned()];
    let can_be_typed = |input: &&str| {
        let text = input.strip_suffix('\n').unwrap_or(input);
        // `--input` ends its last line, and nothing else.
        (input.is_empty() || text != *input && !text.is_empty() && !text.ends_with('\n'))
            && input.len() <= MAX_TYPED_INPUT_BYTES
            && text.split('\n').all(|line| one_line(line) == line)
            && case.invocation == Invocation::of_input(*input)
            && case.expected.is_whole_output()
            && group.check.is_none()
            && part.groups[0].group.driver.is_none()
            && part.batches.iter().any(|batch| batch[0] == Start::Main)
            && !part.maker.is_random()
            && part.maker.answer(group, &case.invocation).is_ok()
    };
    if let Some(input) = str::from_utf8(&case.invocation.stdin).ok().filter(can_be_typed) {
        rerun.extend([
            "--input".into(),
            input.trim_end_matches('\n').replace('\\', r"\\").replace('\n', r"\n"),
        ]);
    } else {
        rerun.extend(["--group".into(), group.id().to_owned()]);
        if !part.conditions.is_own_seed {
            rerun.extend(["--seed".into(), part.conditions.seed.to_string()]);
        }
    }
    rerun
}
