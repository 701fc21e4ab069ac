//! Looking for a small edit after which a group's cases pass, and no passed case fails.

use std::borrow::Cow;
use std::sync::atomic::Ordering;

use rayon::prelude::*;

use crate::engine::prepare::{PreparedGroup, PreparedPart};
use crate::engine::trials::{Edited, Trials};
use crate::languages::edits::Edit;
use crate::model::input::Shape;
use crate::model::{Case, Start};
use crate::support::random::seeded;

/// For all of a part's searches, in the units of `Editing::run_cost`.
const MAX_WORK: usize = 4000;
const MAX_EDITS: usize = 1500;
/// Tried side by side. The outcome does not depend on how many cores there are.
const BATCH: usize = 8;
/// An edit that passes one case and fails another has often been stopped on that.
const FAILED_CHECK_COST: usize = 10;
const MAX_CHECKED_CASES: usize = 120;
/// New inputs that a repair must also pass, where the reference can answer them.
const FRESH_CASES: usize = 12;

/// A case, and the group that judges it.
pub type Judged<'a> = (&'a PreparedGroup<'a>, Cow<'a, Case>);

pub struct Repairer<'a> {
    pub trials: Trials<'a>,
    part: &'a PreparedPart<'a>,
    /// The visible cases that the program is known to pass.
    pub passed: Vec<Judged<'a>>,
    found: Vec<Edit>,
    work: usize,
}

impl<'a> Repairer<'a> {
    pub fn new(trials: Trials<'a>, part: &'a PreparedPart<'a>, passed: Vec<Judged<'a>>) -> Self {
        Self { trials, part, passed, found: Vec::new(), work: 0 }
    }

    pub fn is_spent(&self) -> bool {
        self.work >= MAX_WORK
    }

    /// What `case` and its group ask, then new inputs, then what was passed before.
    fn demands(&self, group: &'a PreparedGroup<'a>, case: &Case) -> Vec<Judged<'a>> {
        let mut generator = seeded(self.part.conditions.seed, "repair");
        let shape = group
            .group
            .input
            .as_ref()
            .or(self.part.part.input.as_ref())
            .filter(|shape| shape.mean_bytes() < 1e4 && case.expected.is_whole_output());
        let mut fresh = |shape: &Shape| {
            let new = self.part.maker.with_input(group.group, case, shape.generate(&mut generator))?;
            Some((group, Cow::Owned(new)))
        };
        let own =
            group.cases.iter().filter(|case| can_run(group, case)).map(|case| (group, Cow::Borrowed(case)));
        // The part's description may reach another group's mistake, so only a group that generates gets new inputs.
        let fresh: Vec<_> = shape
            .filter(|_| group.group.generate > 0 || self.part.groups.len() == 1)
            .into_iter()
            .cycle()
            .take(FRESH_CASES)
            .filter_map(&mut fresh)
            .collect();
        let others = self.passed.iter().filter(|(other, _)| other.group.id() != group.group.id()).cloned();
        own.take(MAX_CHECKED_CASES / 2).chain(fresh).chain(others).take(MAX_CHECKED_CASES).collect()
    }

    /// A repair that was found for another group, if it mends this one too.
    pub fn known(&mut self, group: &'a PreparedGroup<'a>, case: &Case) -> Option<Edit> {
        let found = self.found.clone();
        (!found.is_empty())
            .then(|| self.first_repair(&found, group, case, self.trials.editing.many_steps, usize::MAX))?
    }

    /// `suspicion` says how likely the code at an edit is to be at fault. At zero, the case never reached it.
    pub fn search(
        &mut self,
        group: &'a PreparedGroup<'a>,
        case: &Case,
        actual: &[u8],
        steps: u64,
        suspicion: impl Fn(&Edit) -> f64,
    ) -> Option<Edit> {
        let outputs = [&case.expected.stdout[..], actual].map(String::from_utf8_lossy);
        let outputs = (!case.expected.ignores_stdout).then_some([&*outputs[0], &*outputs[1]]);
        let edits = self.trials.files.iter().flat_map(|file| file.edits(outputs));
        let mut scored: Vec<_> = edits
            .map(|edit| (suspicion(&edit) * f64::from(edit.kind as u8 + 3), edit))
            .filter(|(score, _)| *score > 0.0)
            .collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        // A shared build costs more for each edit in it.
        let most = MAX_EDITS
            .min(MAX_WORK / self.trials.editing.run_cost)
            .min(200_000 / self.trials.editing.build_cost.max(1));
        let edits: Vec<_> = scored.into_iter().take(most).map(|(_, edit)| edit).collect();
        let repair = self.first_repair(&edits, group, case, steps, MAX_WORK)?;
        self.found.push(repair.clone());
        Some(repair)
    }

    fn first_repair(
        &mut self,
        edits: &[Edit],
        group: &'a PreparedGroup<'a>,
        case: &Case,
        steps: u64,
        most_work: usize,
    ) -> Option<Edit> {
        let (trials, editing) = (&self.trials, self.trials.editing);
        trials.overrun.store(0, Ordering::Relaxed);
        let (shared, demands) = (trials.share(edits), self.demands(group, case));
        let runner = shared.runner(trials);
        let mut own_builds = MAX_WORK / 5;
        let can_afford = |edit: &&Edit| {
            shared.has(edit)
                || own_builds.checked_sub(editing.build_cost).map(|left| own_builds = left).is_some()
        };
        let edits: Vec<_> =
            edits.iter().filter(|edit| !shared.dropped.contains(edit)).filter(can_afford).collect();
        self.work += shared.builds * editing.build_cost / 2;
        // The case that stopped the last edit is the likeliest to stop the next.
        let mut order: Vec<_> = (0..demands.len()).collect();
        for batch in edits.chunks(BATCH) {
            if self.work >= most_work {
                break;
            }
            let passes = |edit: &&Edit| {
                trials.with_edit(&shared, runner.as_ref(), edit, |edited| {
                    edited.check(group, case, steps).is_ok()
                }) == Some(true)
            };
            let hopeful: Vec<_> = batch.par_iter().copied().filter(passes).collect();
            self.work += batch.len() * editing.run_cost + trials.overrun.swap(0, Ordering::Relaxed);
            for edit in hopeful {
                let first_failure = |edited: Edited<'_>| {
                    let fails = |&index: &usize| {
                        edited.check(demands[index].0, &demands[index].1, editing.many_steps).is_err()
                    };
                    order
                        .iter()
                        .take(2)
                        .position(fails)
                        .or_else(|| Some(order.get(2..)?.par_iter().position_first(fails)? + 2))
                };
                let Some(at) = trials.with_edit(&shared, runner.as_ref(), edit, first_failure)? else {
                    return Some(edit.clone());
                };
                // How many later cases ran beside the failing one is a matter of scheduling.
                trials.overrun.store(0, Ordering::Relaxed);
                self.work += (at + 1) * editing.run_cost + FAILED_CHECK_COST;
                order[..=at].rotate_right(1);
                if self.work >= most_work {
                    break;
                }
            }
        }
        None
    }
}

/// Whether an edited program can be tried on it, with nothing hidden coming to light.
pub fn can_run(group: &PreparedGroup<'_>, case: &Case) -> bool {
    let is_plain = !group.group.hidden
        && group.group.check.is_none()
        && !group.group.timeout_is_note.contains(&case.name);
    is_plain && case.invocation.start != Start::Nothing
}
