//! Giving a part's failures their traces: one build for the program, and one run for each cause.

use std::collections::BTreeMap;

use super::build::{TracedProgram, TracedRun, can_trace};
use super::window;
use crate::engine::execute::ProgramRunner;
use crate::engine::prepare::{PreparedGroup, PreparedPart};
use crate::engine::program::{Feedback, ProgramLoader};
use crate::languages::Source;
use crate::languages::trace::{Completion, Probe, Recording};
use crate::model::{Case, Comparison, Ending, FailedCase, Hints, PartReport, TraceStep, Verdict};
use crate::support::text::{printable, shorten, spelled};

/// Only the costliest causes get a trace, as only those are shown in full in a terminal.
const MAX_TRACED_CAUSES: usize = 3;
const MAX_PRINTED_LENGTH: usize = 100;

pub struct Tracer<'a> {
    loader: ProgramLoader<'a>,
    part: &'a PreparedPart<'a>,
    runner: &'a ProgramRunner<'a>,
    /// By the id of the group.
    shown_cases: BTreeMap<String, ShownCase>,
}

/// The case that a group's failure shows.
struct ShownCase {
    case: Case,
    failed_case: FailedCase,
    comparison: Comparison,
}

impl<'a> Tracer<'a> {
    pub fn new(
        loader: ProgramLoader<'a>,
        part: &'a PreparedPart<'a>,
        runner: &'a ProgramRunner<'a>,
    ) -> Self {
        Self {
            loader,
            part,
            runner,
            shown_cases: BTreeMap::new(),
        }
    }

    /// Keeps the case that the failure of `group` shows, if it may be traced.
    pub fn remember(&mut self, group: &PreparedGroup<'_>, case: &Case, failed_case: &FailedCase) {
        let gives_hints =
            self.loader.feedback == Feedback::Full && self.part.policy.hints != Hints::None;
        let is_hidden = case.is_hidden || group.group.hidden;
        // One run of a random program shows nothing, and a group with a `check` is not about values.
        let is_about_one_run = !self.part.maker.is_random() && group.group.check.is_none();
        let can_be_traced =
            can_trace(self.part, &case.invocation) && failed_case.went_wrong_in_a_run();
        if gives_hints && !is_hidden && is_about_one_run && can_be_traced {
            let shown = ShownCase {
                case: case.clone(),
                failed_case: failed_case.clone(),
                comparison: self.part.policy.for_group(group.group).comparison,
            };
            self.shown_cases.insert(group.group.id().to_owned(), shown);
        }
    }

    /// Adds a trace to the failure that is shown for each cause, where a true one can be made.
    pub fn add_traces(&self, report: &mut PartReport) -> Option<()> {
        let mut group_ids = groups_shown_for_causes(report);
        group_ids.retain(|id| self.shown_cases.contains_key(id));
        if group_ids.is_empty() {
            return None;
        }
        let source = self.runner.source?;
        let program = TracedProgram::of(self.runner)?;
        let traced_runner = program.load(self.loader, self.part)?;
        for group in &mut report.groups {
            if !group_ids.contains(&group.id) {
                continue;
            }
            let shown = &self.shown_cases[&group.id];
            let sample = shown.failed_case.sample;
            if let Some(failure) = &mut group.failure
                && let Some(run) = program.run(&traced_runner, &shown.case.invocation, sample)
                && shown.is_repeated_by(&run)
            {
                let steps = RunSteps {
                    source,
                    probes: &program.probes,
                    recording: &run.recording,
                };
                failure.trace = steps.near_mistake(shown);
                failure.trace_note = steps.note_on_unset(&failure.trace);
            }
        }
        Some(())
    }
}

/// The ids of the groups whose failures a student is shown for the costliest causes.
fn groups_shown_for_causes(report: &PartReport) -> Vec<String> {
    let mut visible = report.clone();
    for group in &mut visible.groups {
        group.failure.take_if(|failure| failure.hidden);
    }
    let mut ids = Vec::new();
    for cause in visible.causes().iter().take(MAX_TRACED_CAUSES) {
        for group in &visible.groups {
            let failure = group.failure.as_ref();
            if failure.is_some_and(|failure| std::ptr::eq(failure, cause.failure)) {
                ids.push(group.id.clone());
            }
        }
    }
    ids
}

impl ShownCase {
    /// Whether the traced run did as the plain one did. If not, its values say nothing of the failure.
    fn is_repeated_by(&self, run: &TracedRun) -> bool {
        let plain = &self.failed_case.stdout;
        let traced = &run.recording.output;
        // A program that is stopped or crashes may lose what it had yet to flush.
        let agrees_so_far = plain.starts_with(traced) || traced.starts_with(plain);
        if self.failed_case.was_endless() {
            return run.recording.is_cut && agrees_so_far;
        }
        if run.recording.is_cut {
            return agrees_so_far && self.first_wrong_byte(traced).is_some();
        }
        if !run.has_result_of(&self.failed_case.trailer) {
            return false;
        }
        let has_crashed = matches!(run.ending, Ending::Signalled(_));
        if self.failed_case.verdict == Verdict::RuntimeError {
            let has_same_output = plain == traced || (has_crashed && traced.starts_with(plain));
            return run.ending != Ending::Exited(0) && has_same_output;
        }
        !has_crashed && plain == traced
    }

    /// The offset of the first byte of `output` that should not be there, if the whole output is compared.
    fn first_wrong_byte(&self, output: &[u8]) -> Option<usize> {
        let is_wrong_output = matches!(
            self.failed_case.verdict,
            Verdict::WrongAnswer | Verdict::WrongFormat
        );
        if !is_wrong_output || self.case.expected.ignores_stdout {
            return None;
        }
        let expected = self.case.expected.for_output(output);
        window::first_wrong_byte(&expected, output, self.comparison)
    }
}

/// The steps of one run, with all that is needed to show them.
struct RunSteps<'a> {
    source: &'a Source,
    probes: &'a [Probe],
    recording: &'a Recording,
}

impl RunSteps<'_> {
    fn near_mistake(&self, shown: &ShownCase) -> Vec<TraceStep> {
        let steps = &self.recording.steps;
        let wrong_byte = shown.first_wrong_byte(&self.recording.output);
        let printing_it = steps.iter().position(|step| {
            let mut spans = step.printed.iter();
            wrong_byte.is_some_and(|offset| spans.any(|span| span.contains(&offset)))
        });
        let course = window::Course {
            step_count: steps.len(),
            blamed_steps: self.steps_of_blamed_line(&shown.failed_case),
            wrong_step: printing_it,
            is_endless: shown.failed_case.was_endless(),
        };
        let Some(window) = course.window() else {
            return Vec::new();
        };
        let told = window.steps.filter_map(|index| {
            let mut step = self.step(index)?;
            step.focus = index == window.focus;
            Some(step)
        });
        told.collect()
    }

    fn steps_of_blamed_line(&self, failed_case: &FailedCase) -> Vec<usize> {
        let Some(blamed_line) = &failed_case.mistake.blamed_line else {
            return Vec::new();
        };
        let place = &blamed_line.place;
        let mut conditions = Vec::new();
        let mut statements = Vec::new();
        for (index, step) in self.recording.steps.iter().enumerate() {
            let probe = &self.probes[step.probe];
            let is_in_file = self.source.files[probe.file].path == place.file;
            if !is_in_file || !(probe.line..=probe.last_line).contains(&place.line) {
                continue;
            }
            match step.completion {
                Completion::Test(_) => conditions.push(index),
                Completion::Done => statements.push(index),
                Completion::Unfinished => return vec![index],
            }
        }
        // Where a line has both a condition and its statement, the condition's values tell why that ran.
        if conditions.is_empty() {
            statements
        } else {
            conditions
        }
    }

    fn step(&self, index: usize) -> Option<TraceStep> {
        let step = &self.recording.steps[index];
        let probe = &self.probes[step.probe];
        let place = self.source.place(probe.file, probe.line)?;
        let printed = self.recording.printed_by(step);
        Some(TraceStep {
            step: index + 1,
            cell: place.in_cell.map(|in_cell| in_cell.cell),
            line: place.in_cell.map_or(place.line, |in_cell| in_cell.line),
            file: place.file,
            text: place.text,
            values: step.values.clone(),
            changed: step.changed.clone(),
            condition: match step.completion {
                Completion::Test(holds) => Some(holds),
                Completion::Done | Completion::Unfinished => None,
            },
            printed: printable(&shorten(&spelled(&printed), MAX_PRINTED_LENGTH)),
            unfinished: step.completion == Completion::Unfinished,
            focus: false,
        })
    }

    /// Says so if the values of `trace` may rest on a variable that was read before it had a value.
    fn note_on_unset(&self, trace: &[TraceStep]) -> Option<String> {
        let ended_before = self.recording.steps_before_unset_read?;
        if ended_before >= trace.last()?.step {
            return None;
        }
        let mut steps = self.recording.steps.iter();
        let reading = steps.find(|step| !step.unset_reads.is_empty())?;
        let probe = &self.probes[reading.probe];
        let place = self.source.place(probe.file, probe.line)?;
        Some(format!(
            "In {place}, `{}` is read before it is given a value. \
            The values from there on are luck, and may differ on your machine.",
            reading.unset_reads[0]
        ))
    }
}
