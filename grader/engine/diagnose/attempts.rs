//! Running a search's edits on its demands, and counting the work.

use std::ops::Range;

use rayon::prelude::*;

use super::judged_cases::JudgedCase;
use super::soundness;
use crate::engine::costs::Work;
use crate::engine::execute::{PendingTrial, ProgramRunner};
use crate::engine::trials::{Edited, SharedBuild, Trials};
use crate::languages::edits::Edit;
use crate::model::Case;

/// This many edits are tried side by side. The outcome does not depend on the number of cores.
const SIDE_BY_SIDE: usize = 8;
/// This many demands are tried one by one before the rest, since most edits fail one of them.
const FIRST_DEMANDS: usize = 2;
/// An edit that fails a later demand costs this much more, since it has often had to be stopped.
const FAILED_DEMAND_COST: usize = 10;
/// Only this many of the best leads are followed with further edits.
const FOLLOWED_LEADS: usize = 3;
/// Leads are ranked by how many of this many later demands they fail.
const RANKING_DEMANDS: usize = 12;

/// A repair may fail one varied case in this many, since a varied input can break a rule of the assignment.
const VARIED_CASES_PER_FAILURE: usize = 4;

/// What the edits of one shared build have come to.
#[derive(Default)]
pub struct Tried {
    pub repair: Option<BestRepair>,
    pub leads: Vec<Lead>,
    /// Every edit that mends the failing case, whatever it does to the others.
    pub mending: Vec<Edit>,
}

impl Tried {
    fn has_flawless_repair(&self) -> bool {
        matches!(self.repair, Some(BestRepair { flaws: 0, .. }))
    }
}

/// Of the edits that meet every demand, the one with the fewest flaws.
pub struct BestRepair {
    pub edit: Edit,
    /// How many varied or foreign cases the edited program fails.
    flaws: usize,
}

/// An edit that mends the failing case, but not all the later ones.
pub struct Lead {
    pub edit: Edit,
    /// The index of a later demand that the edited program fails.
    pub still_failing: usize,
}

/// A lead that breaks nothing, with the later demands that it still fails.
pub struct RankedLead {
    pub lead: Lead,
    pub failures: Vec<usize>,
}

/// How an edit did on the one case that the unedited program fails.
struct FirstTry {
    passes: bool,
    cost: usize,
}

/// Tries the edits of one shared build.
pub struct Attempts<'s, 'a> {
    trials: &'s Trials<'s>,
    demands: &'s [JudgedCase<'a>],
    /// The index of the demand that the unedited program fails.
    failing: usize,
    /// The indices of the varied cases. The failing cases of other groups follow them.
    varied: Range<usize>,
    shared: &'s SharedBuild,
    shared_runner: Option<ProgramRunner<'s>>,
}

impl<'s, 'a> Attempts<'s, 'a> {
    pub fn new(
        trials: &'s Trials<'s>,
        demands: &'s [JudgedCase<'a>],
        failing: usize,
        varied: Range<usize>,
        shared: &'s SharedBuild,
    ) -> Self {
        Self {
            trials,
            demands,
            failing,
            varied,
            shared,
            shared_runner: shared.runner(trials),
        }
    }

    /// Tries `edits` in their order, until one meets every demand and passes every varied case.
    /// An edited program gets this many `steps` on the failing case.
    pub fn try_edits(&self, edits: &[&Edit], steps: u64, work: &mut Work) -> Tried {
        let mut tried = Tried::default();
        let later_demands = self.failing + 1..self.varied.start;
        let mut order: Vec<_> = later_demands.chain(0..self.failing).collect();
        for round in edits.chunks(self.round_length()) {
            let hopeful = self.mending_edits(round, steps, work);
            self.check_hopeful(&hopeful, &mut order, &mut tried, work);
            tried.mending.extend(hopeful.into_iter().cloned());
            if tried.has_flawless_repair() || work.is_spent() {
                break;
            }
        }
        tried
    }

    /// How many edits are tried on the failing case before any is tried on the other demands.
    fn round_length(&self) -> usize {
        if !self.trials.can_batch() {
            return SIDE_BY_SIDE;
        }
        let batch_length = self.trials.costs.batch_length(self.case(self.failing));
        batch_length.max(SIDE_BY_SIDE)
    }

    /// Those of `edits` that pass the failing case, as far as the work goes.
    fn mending_edits<'e>(&self, edits: &[&'e Edit], steps: u64, work: &mut Work) -> Vec<&'e Edit> {
        self.run_batches(edits, &[self.failing], steps, work);
        let mut mending = Vec::new();
        for together in edits.chunks(SIDE_BY_SIDE) {
            let tries: Vec<_> = together
                .par_iter()
                .map(|edit| self.try_on_failing_case(edit, steps))
                .collect();
            for (&edit, first_try) in together.iter().zip(&tries) {
                if first_try.passes {
                    mending.push(edit);
                }
            }
            let cost: usize = tries.iter().map(|first_try| first_try.cost).sum();
            work.done += cost + self.trials.overrun.take();
            // Results that a batch has given are free, so they are read even with no work left.
            if work.is_spent() && cost > 0 {
                break;
            }
        }
        mending
    }

    fn try_on_failing_case(&self, edit: &Edit, steps: u64) -> FirstTry {
        let tried = self.with_edit(edit, |edited| FirstTry {
            cost: self.cost(&edited, self.failing, steps),
            passes: !self.fails(&edited, self.failing, steps),
        });
        let mut first_try = tried.unwrap_or(FirstTry {
            passes: false,
            cost: 0,
        });
        if !self.shared.has(edit) {
            // Such builds run side by side, so each counts half.
            first_try.cost += self.trials.costs.builds(1) / 2;
        }
        first_try
    }

    /// Tries edits that mend the failing case on the other demands, in the given `order`.
    /// The repairs among them, and those that only get further, are added to `tried`.
    fn check_hopeful(
        &self,
        hopeful: &[&Edit],
        order: &mut [usize],
        tried: &mut Tried,
        work: &mut Work,
    ) {
        for (index, &edit) in hopeful.iter().enumerate() {
            if tried.has_flawless_repair() || (index > 0 && work.is_spent()) {
                break;
            }
            let first_demands = &order[..order.len().min(FIRST_DEMANDS)];
            self.run_batches(&hopeful[index..], first_demands, self.many_steps(), work);
            let checked = self.with_edit(edit, |edited| {
                self.first_failure(edit, &edited, order, work)
            });
            let Some(first_failure) = checked else {
                continue;
            };
            if let Some(position) = first_failure {
                work.done += FAILED_DEMAND_COST;
                if order[position] > self.failing {
                    tried.leads.push(Lead {
                        edit: edit.clone(),
                        still_failing: order[position],
                    });
                }
                // The demand that stopped this edit is the likeliest to stop the next.
                order[..=position].rotate_right(1);
            } else {
                self.weigh_repair(edit, order, tried, work);
            }
        }
    }

    /// Keeps an edit that meets every demand as the repair, unless it does so by luck or the one before was better.
    fn weigh_repair(&self, edit: &Edit, order: &[usize], tried: &mut Tried, work: &mut Work) {
        let optional: Vec<_> = (self.varied.start..self.demands.len()).collect();
        self.run_batches(&[edit], &optional, self.many_steps(), work);
        let Some(failures) = self.failures_left(edit, &[], &optional, work) else {
            return;
        };
        let failed_varied = failures
            .iter()
            .filter(|demand| self.varied.contains(demand));
        let holds_when_varied =
            failed_varied.count() <= self.varied.len() / VARIED_CASES_PER_FAILURE;
        let flaws = failures.len();
        let is_best_so_far = tried.repair.as_ref().is_none_or(|best| flaws < best.flaws);
        if holds_when_varied
            && is_best_so_far
            && self.holds_outside_batches(edit, order, work)
            && soundness::is_sound(self.trials, edit, work)
        {
            let edit = edit.clone();
            tried.repair = Some(BestRepair { edit, flaws });
        }
    }

    /// The position in `order` of the first demand that the edited program fails.
    fn first_failure(
        &self,
        edit: &Edit,
        edited: &Edited<'_>,
        order: &[usize],
        work: &mut Work,
    ) -> Option<usize> {
        let steps = self.many_steps();
        let fails = |&demand: &usize| self.fails(edited, demand, steps);
        let (first, rest) = order.split_at(order.len().min(FIRST_DEMANDS));
        let mut position = first.iter().position(fails);
        if position.is_none() {
            self.run_batches(&[edit], rest, steps, work);
            let position_in_rest = rest.par_iter().position_first(fails);
            position = position_in_rest.map(|position| first.len() + position);
        }
        // How many later demands ran beside the failed one is a matter of scheduling.
        self.trials.overrun.forget();
        let tried = match position {
            Some(position) => &order[..=position],
            None => order,
        };
        work.done += self.total_cost(edited, tried, steps);
        position
    }

    /// Whether `edit` still passes without what the earlier runs of a batch may have left behind.
    fn holds_outside_batches(&self, edit: &Edit, order: &[usize], work: &mut Work) -> bool {
        if !self.trials.can_batch() {
            return true;
        }
        let mut demands = vec![self.failing];
        demands.extend(order.first());
        for &demand in &demands {
            work.done += self.trials.costs.run(&self.case(demand).invocation);
        }
        let steps = self.many_steps();
        let trials = self.trials.without_batches();
        let runner = self.shared.runner(&trials);
        let passes = trials.with_edit(self.shared, runner.as_ref(), edit, |edited| {
            demands
                .par_iter()
                .all(|&demand| !self.fails(&edited, demand, steps))
        });
        self.trials.overrun.forget();
        passes == Some(true)
    }

    /// The few leads that break nothing and leave the fewest failures, the best first.
    pub fn best_leads(&self, leads: &[Lead], work: &mut Work) -> Vec<RankedLead> {
        let passed: Vec<_> = (0..self.failing).rev().collect();
        let later_demands = self.failing + 1..self.varied.start;
        let later: Vec<_> = later_demands.take(RANKING_DEMANDS).collect();
        let batched = [&later[..], &passed[..passed.len().min(RANKING_DEMANDS)]].concat();
        let mut ranked = Vec::new();
        for (index, lead) in leads.iter().enumerate() {
            if work.is_spent() {
                break;
            }
            if index % SIDE_BY_SIDE == 0 {
                let next_leads = leads[index..].iter().take(SIDE_BY_SIDE);
                let edits: Vec<_> = next_leads.map(|lead| &lead.edit).collect();
                self.run_batches(&edits, &batched, self.many_steps(), work);
            }
            if let Some(failures) = self.failures_left(&lead.edit, &passed, &later, work) {
                let still_failing = failures.first().copied().unwrap_or(lead.still_failing);
                let edit = lead.edit.clone();
                let lead = Lead {
                    edit,
                    still_failing,
                };
                ranked.push(RankedLead { lead, failures });
            }
        }
        ranked.sort_by_key(|ranked| ranked.failures.len());
        ranked.truncate(FOLLOWED_LEADS);
        ranked
    }

    /// The `later` demands that `edit` fails. Returns `None` if it breaks one that was `passed`.
    fn failures_left(
        &self,
        edit: &Edit,
        passed: &[usize],
        later: &[usize],
        work: &mut Work,
    ) -> Option<Vec<usize>> {
        let steps = self.many_steps();
        self.with_edit(edit, |edited| {
            if self.first_failure(edit, &edited, passed, work).is_some() {
                return None;
            }
            work.done += self.total_cost(&edited, later, steps);
            let fails = |&demand: &usize| self.fails(&edited, demand, steps);
            let failures = later.par_iter().copied().filter(fails).collect();
            work.done += self.trials.overrun.take();
            Some(failures)
        })?
    }

    /// Runs each of `edits` on each of `demands` in batches, where the language has those.
    fn run_batches(&self, edits: &[&Edit], demands: &[usize], steps: u64, work: &mut Work) {
        if demands.is_empty() || !self.trials.can_batch() {
            return;
        }
        let pending = edits
            .par_iter()
            .flat_map_iter(|edit| self.pending_trials(edit, demands, steps))
            .collect();
        work.done += self.trials.run_batches(self.case(demands[0]), pending);
    }

    /// The trials of `edit` that a batch can run. An edit that would need a build has none.
    fn pending_trials(&self, edit: &Edit, demands: &[usize], steps: u64) -> Vec<PendingTrial> {
        if !self.shared.has(edit) && self.trials.editing.build_cost > 0 {
            return Vec::new();
        }
        let pending = self.with_edit(edit, |edited| {
            let cases = demands.iter().map(|&demand| self.case(demand));
            cases
                .filter_map(|case| edited.pending(case, steps))
                .collect()
        });
        pending.unwrap_or_default()
    }

    fn with_edit<T>(&self, edit: &Edit, attempt: impl FnOnce(Edited<'_>) -> T) -> Option<T> {
        self.trials
            .with_edit(self.shared, self.shared_runner.as_ref(), edit, attempt)
    }

    fn case(&self, demand: usize) -> &Case {
        &self.demands[demand].case
    }

    /// The bound on steps for every demand but the failing one, whose run has been traced.
    fn many_steps(&self) -> u64 {
        self.trials.editing.many_steps
    }

    fn fails(&self, edited: &Edited<'_>, demand: usize, steps: u64) -> bool {
        // Once the time for trials is up, an edit that is not yet proved never will be.
        if self.trials.overrun.is_out_of_time() {
            return true;
        }
        let JudgedCase { group, case } = &self.demands[demand];
        edited.check(group, case, steps).is_err()
    }

    /// The cost of checking one demand. A run that a batch has made is paid for already.
    fn cost(&self, edited: &Edited<'_>, demand: usize, steps: u64) -> usize {
        let case = self.case(demand);
        let costs = self.trials.costs;
        if edited.has_batch_result(case, steps) {
            costs.judging
        } else {
            costs.judging + costs.run(&case.invocation)
        }
    }

    fn total_cost(&self, edited: &Edited<'_>, demands: &[usize], steps: u64) -> usize {
        demands
            .iter()
            .map(|&demand| self.cost(edited, demand, steps))
            .sum()
    }
}
