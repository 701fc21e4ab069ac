//! Turning the recording of a failing run into the steps that a report shows.

use super::shown_case::ShownCase;
use super::window::Landmarks;
use crate::languages::Source;
use crate::languages::trace::{Completion, Probe, Recording};
use crate::model::{FailedCase, TraceStep};
use crate::support::text::{printable, shorten, spelled};

const MAX_PRINTED_LENGTH: usize = 100;

/// The steps of one run, with all that is needed to show them.
pub struct RunSteps<'a> {
    pub source: &'a Source,
    pub probes: &'a [Probe],
    pub recording: &'a Recording,
}

impl RunSteps<'_> {
    /// The steps that a report shows for the failure of the `shown` case.
    pub fn near_mistake(&self, shown: &ShownCase) -> Vec<TraceStep> {
        let steps = &self.recording.steps;
        let wrong_byte = shown.first_wrong_byte(&self.recording.output);
        let wrong_step = steps.iter().position(|step| {
            let mut spans = step.printed.iter();
            wrong_byte.is_some_and(|offset| spans.any(|span| span.contains(&offset)))
        });
        let landmarks = Landmarks {
            step_count: steps.len(),
            blamed_steps: self.steps_of_blamed_line(&shown.failed_case),
            wrong_step,
            is_endless: shown.failed_case.was_endless(),
        };
        let Some(window) = landmarks.window() else {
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
    pub fn note_on_unset(&self, trace: &[TraceStep]) -> Option<String> {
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
