//! What a failing case runs, set against what passing cases run.

use std::collections::HashSet;

use super::judged_cases::JudgedCase;
use crate::engine::trials::{Traces, Trials};
use crate::languages::edits::probes::{Probe, Site, Trace};
use crate::languages::edits::{Edit, EditKind, Editing};
use crate::model::{Invocation, Place};

/// At most this many passed cases are traced.
const TRACED_PASSES: usize = 6;
/// The traced passes may cost this much together, in the units of `Costs`.
const PASSES_COST: usize = 220;
/// A traced run is cut after this many steps.
const TRACED_STEPS: u64 = 50_000;
/// An edit of a program that never ends gets this many steps on its smallest input.
const ENDLESS_STEPS: u64 = 20_000;
/// An edited program may take this many times the steps of the unedited one, and `SPARE_STEPS`.
const STEPS_FACTOR: u64 = 20;
const SPARE_STEPS: u64 = 5000;
/// The suspicion of code of which the trace says nothing.
const UNKNOWN_SUSPICION: f64 = 0.5;
/// The suspicion of code that was not reached, where that may itself be the mistake.
const UNREACHED_SUSPICION: f64 = 0.2;

/// The statements that the failing case runs, and those that a few passed cases run.
pub struct Coverage {
    pub probes: Vec<Probe>,
    /// The trace of the failing case.
    pub trace: Trace,
    /// The indices of the probes that each traced case reaches. The failing case comes first.
    reached: Vec<HashSet<usize>>,
    /// What the traced runs cost.
    pub cost: usize,
}

impl Coverage {
    /// Traces the `failing` run and a few of the `passed` cases.
    pub fn of(
        trials: &Trials<'_>,
        failing: &Invocation,
        passed: &[JudgedCase<'_>],
    ) -> Option<Self> {
        let mut invocations = vec![failing];
        // A passed case of an interactive part cannot be run again without its interactor.
        if !trials.is_interactive() {
            invocations.extend(passes_to_trace(trials, passed));
        }
        let Traces { probes, runs } = trials.traces(&invocations, TRACED_STEPS, 0)?;
        Some(Self {
            probes,
            reached: runs.iter().map(reached_probes).collect(),
            trace: runs.into_iter().next()?,
            cost: invocations.iter().map(|run| trials.costs.run(run)).sum(),
        })
    }

    /// Whether the failing case ran for longer than was traced.
    pub fn is_cut(&self) -> bool {
        self.trace.steps.len() as u64 >= TRACED_STEPS
    }

    /// Whether the failing case runs any statement more than once.
    pub fn has_repetition(&self) -> bool {
        self.trace.steps.len() > self.reached[0].len()
    }

    /// Of the lines that `edit` changes, the one that is likeliest to be wrong for the failing case.
    pub fn likeliest_line(&self, edit: &Edit) -> usize {
        let mut line = edit.line;
        let mut highest = 0.0;
        for change in edit.changes() {
            let suspicion = self.suspicion_at(change);
            if suspicion > highest {
                highest = suspicion;
                line = change.line;
            }
        }
        line
    }

    /// The probes that the failing case reaches.
    fn reached(&self) -> impl Iterator<Item = &Probe> {
        self.reached[0].iter().map(|&probe| &self.probes[probe])
    }

    /// Whether the failing case runs a statement in the line of `place`.
    pub fn reaches(&self, trials: &Trials<'_>, place: &Place) -> bool {
        self.reached().any(|probe| is_at(trials, probe, place))
    }

    /// Whether the failing case runs a statement that prints, in the line of `place`.
    pub fn prints_at(&self, trials: &Trials<'_>, place: &Place) -> bool {
        self.reached()
            .any(|probe| probe.site == Site::Printing && is_at(trials, probe, place))
    }

    /// How likely the code at `edit` is to hold the mistake, from 0 to 1, by Ochiai's measure.
    pub fn suspicion(&self, edit: &Edit) -> f64 {
        let changes = edit.changes().iter();
        let suspicions = changes.map(|change| self.suspicion_at(change));
        suspicions.fold(0.0, f64::max)
    }

    fn suspicion_at(&self, edit: &Edit) -> f64 {
        // A suite may capture the output, and with it all that the probes print.
        if self.trace.steps.is_empty() {
            return UNKNOWN_SUSPICION;
        }
        let Some(probe) = self.innermost_probe(edit) else {
            return UNKNOWN_SUSPICION;
        };
        let is_loop = self.probes[probe].site == Site::Loop;
        // An indented loop has only the probe of its passes, which is the next one.
        let runs_it = |reached: &HashSet<usize>| {
            reached.contains(&probe) || (is_loop && reached.contains(&(probe + 1)))
        };
        if runs_it(&self.reached[0]) {
            let cases = self.reached.iter().filter(|reached| runs_it(reached));
            1.0 / (cases.count() as f64).sqrt()
        } else if edit.kind == EditKind::Structure || is_loop || self.is_cut() {
            UNREACHED_SUSPICION
        } else {
            0.0
        }
    }

    /// The index of the probe of the innermost statement that `edit` starts in.
    fn innermost_probe(&self, edit: &Edit) -> Option<usize> {
        self.probes.iter().rposition(|probe| {
            probe.file == edit.file
                && probe.span.contains(&edit.span.start)
                && !matches!(probe.site, Site::Pass(_))
        })
    }

    /// The steps that an edit gets on the failing case, where the unedited program came to an end.
    pub fn steps_after_ended_run(&self, editing: &Editing) -> u64 {
        if self.is_cut() {
            editing.many_steps
        } else {
            self.steps_by_trace()
        }
    }

    /// The steps that an edit gets on the failing case, where the unedited program was stopped.
    pub fn steps_after_endless_run(&self) -> u64 {
        self.steps_by_trace().min(ENDLESS_STEPS)
    }

    fn steps_by_trace(&self) -> u64 {
        if self.trace.steps.is_empty() {
            return ENDLESS_STEPS;
        }
        SPARE_STEPS + STEPS_FACTOR * self.trace.steps.len() as u64
    }
}

/// Whether `probe` is in the file and the line of `place`.
pub fn is_at(trials: &Trials<'_>, probe: &Probe, place: &Place) -> bool {
    trials.source.files[probe.file].path == place.file && probe.line == place.line
}

/// A few of the `passed` cases, evenly spread, as far as `PASSES_COST` goes.
fn passes_to_trace<'c>(trials: &Trials<'_>, passed: &'c [JudgedCase<'_>]) -> Vec<&'c Invocation> {
    let stride = passed.len().div_ceil(TRACED_PASSES).max(1);
    let mut cost_left = PASSES_COST;
    let mut chosen = Vec::new();
    for judged in passed.iter().step_by(stride) {
        let invocation = &judged.case.invocation;
        let cost = trials.costs.run(invocation);
        if cost <= cost_left {
            cost_left -= cost;
            chosen.push(invocation);
        }
    }
    chosen
}

fn reached_probes(trace: &Trace) -> HashSet<usize> {
    trace.steps.iter().map(|(probe, _)| *probe).collect()
}
