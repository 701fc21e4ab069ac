//! How a part's failures share the work of looking for repairs.

use super::attempts::RankedLead;
use super::coverage::Coverage;
use super::demands::Demands;
use super::judged_cases::can_try_edits_on;
use super::search::{Found, Leads, MAX_WORK, Search};
use super::soundness;
use crate::engine::costs::Work;
use crate::engine::prepare::{PreparedGroup, PreparedPart};
use crate::engine::trials::Trials;
use crate::languages::edits::Edit;

const MAX_EDITS_IN_A_REPAIR: usize = 3;
/// A search for several edits that finds none uses all that it is given, so it is given less.
const SEVERAL_EDITS_WORK: usize = MAX_WORK * 3 / 4;
/// Ranking the leads takes only runs, and gets this much whatever the search has cost.
const RANKING_WORK: usize = 500;
/// Trying a known repair is cheap and often succeeds, so that goes on past the usual bound.
const KNOWN_REPAIRS_WORK: usize = 2 * MAX_WORK;
/// A part's first search gets this much for its runs, even if its builds have taken all the work.
const FIRST_RUNS_WORK: usize = 1500;

/// Looks for repairs of one program, within one bound on the work for all its failures.
pub struct Repairer<'a> {
    pub trials: Trials<'a>,
    part: &'a PreparedPart<'a>,
    known_repairs: Vec<Edit>,
    work_done: usize,
}

impl<'a> Repairer<'a> {
    pub fn new(trials: Trials<'a>, part: &'a PreparedPart<'a>) -> Self {
        Self {
            trials,
            part,
            known_repairs: Vec::new(),
            work_done: 0,
        }
    }

    fn search<'s>(&'s self, demands: &'s Demands<'a>) -> Search<'s, 'a> {
        Search {
            trials: &self.trials,
            demands: &demands.cases,
            failing: demands.failing,
            varied: demands.first_varied..demands.first_foreign,
        }
    }

    /// An allowance that lasts until the part's work comes to `most`.
    fn work_up_to(&self, most: usize) -> Work {
        Work {
            done: self.work_done,
            most,
            reserve: 0,
        }
    }

    /// A repair that was found for another group, if it meets these demands too.
    pub fn known_repair(&mut self, demands: &Demands<'a>) -> Option<Edit> {
        if self.known_repairs.is_empty() || self.work_done >= KNOWN_REPAIRS_WORK {
            return None;
        }
        let steps = self.trials.editing.many_steps;
        let mut work = self.work_up_to(usize::MAX);
        let found = self
            .search(demands)
            .one_edit(&self.known_repairs, steps, &mut work);
        self.work_done = work.done;
        match found {
            Found::Repair(edit) => Some(edit),
            Found::Leads(_) => None,
        }
    }

    /// Looks for one edit that repairs a program which printed `actual`, within this many `steps` on
    /// the failing case. Returns `None` if the part's work is spent.
    pub fn one_edit(
        &mut self,
        demands: &Demands<'a>,
        coverage: &Coverage,
        actual: &[u8],
        steps: u64,
    ) -> Option<Found> {
        let costs = self.trials.costs;
        let is_first_search = self.work_done == 0;
        self.work_done += coverage.cost;
        let mut work = self.work_up_to(MAX_WORK);
        if is_first_search {
            // The source with probes is built only once, so the first search pays for that.
            work.done += costs.builds(1);
            work.reserve = FIRST_RUNS_WORK;
        } else if !work.affords(costs.builds(2)) {
            return None;
        }
        let search = self.search(demands);
        let edits = search.likely_edits(coverage, actual);
        let mut found = search.one_edit(&edits, steps, &mut work);
        self.work_done = work.done;
        if let Found::Repair(edit) = &mut found {
            edit.line = coverage.likeliest_line(edit);
            self.known_repairs.push(edit.clone());
        }
        Some(found)
    }

    /// An edit that mends most of the failures, or else the first edit of a longer repair.
    pub fn first_of_several(&mut self, demands: &Demands<'a>, leads: &Leads) -> Option<Edit> {
        let mut work = self.work_up_to(self.work_done + RANKING_WORK);
        let mut best_leads = self.search(demands).best_leads(leads, &mut work);
        let mut edit = None;
        if let Some(best) = best_leads.first()
            && mends_most(best, demands)
        {
            if soundness::is_sound(&self.trials, &best.lead.edit, &mut work) {
                edit = Some(best.lead.edit.clone());
            } else {
                best_leads.remove(0);
            }
        }
        self.work_done = work.done;
        edit.or_else(|| self.several_edits(demands, best_leads))
    }

    /// The first edit of a longer repair. Later groups keep their share of the work.
    fn several_edits(&mut self, demands: &Demands<'a>, leads: Vec<RankedLead>) -> Option<Edit> {
        let failing_group = demands.cases[demands.failing].group;
        let sharers = 1 + self.searchable_groups_after(failing_group);
        let share = SEVERAL_EDITS_WORK.saturating_sub(self.work_done) / sharers;
        let mut work = self.work_up_to(self.work_done + share);
        let first_edit =
            self.search(demands)
                .several_edits(leads, MAX_EDITS_IN_A_REPAIR, &mut work);
        self.work_done = work.done;
        first_edit
    }

    fn searchable_groups_after(&self, group: &PreparedGroup<'_>) -> usize {
        let from_the_last = self.part.groups.iter().rev();
        let later_groups = from_the_last.take_while(|later| later.group.id() != group.group.id());
        later_groups
            .filter(|later| later.cases.iter().any(|case| can_try_edits_on(later, case)))
            .count()
    }
}

/// Whether a lead mends more cases that are known to fail than it leaves failing. One alone could be luck.
fn mends_most(ranked: &RankedLead, demands: &Demands<'_>) -> bool {
    let known_failures = demands.failing..demands.failing + demands.known_failures;
    let mended = known_failures.filter(|demand| !ranked.failures.contains(demand));
    // A lead fails at least one demand, even if that was not among those that it was ranked by.
    mended.count() > ranked.failures.len().max(1)
}
