//! Giving a part's failures their traces: one build for the program, and one run for each cause.

use std::collections::BTreeMap;

use super::build::{TracedProgram, can_trace};
use super::run_steps::RunSteps;
use super::shown_case::ShownCase;
use crate::engine::execute::ProgramRunner;
use crate::engine::prepare::{PreparedGroup, PreparedPart};
use crate::engine::program::{Feedback, ProgramLoader};
use crate::model::{Case, FailedCase, Hints, PartReport};

/// Only the costliest causes get a trace, as only those are shown in full in a terminal.
const MAX_TRACED_CAUSES: usize = 3;

/// Remembers the cases that a part's failures show, and traces them once the causes are known.
pub struct Tracer<'a> {
    loader: ProgramLoader<'a>,
    part: &'a PreparedPart<'a>,
    runner: &'a ProgramRunner<'a>,
    /// The key is the id of the group whose failure shows the case.
    shown_cases: BTreeMap<String, ShownCase>,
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
    /// Returns `None` if no traced program is built.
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
