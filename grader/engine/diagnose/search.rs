//! Which edits are built and tried for a repair: one edit, or a few that each get further.

use std::ops::Range;

use super::attempts::{Attempts, Lead, RankedLead};
use super::coverage::Coverage;
use super::judged_cases::JudgedCase;
use crate::engine::costs::Work;
use crate::engine::trials::{SharedBuild, Trials};
use crate::languages::edits::Edit;
use crate::model::{BlamedLine, Case};

/// All of a part's searches together may cost this much, in the units of `Costs`.
pub const MAX_WORK: usize = 5000;
/// One search may spend this much on edits that each need a build of their own.
const MAX_SINGLE_BUILDS_WORK: usize = MAX_WORK / 5;
const MAX_EDITS: usize = 1500;
/// Each edit makes a shared build dearer, so their number times the build's cost is bounded.
const MAX_BUILD_SIZE: usize = 400_000;
/// The weight of the least likely kind of edit. Each likelier kind weighs one more.
const LEAST_KIND_WEIGHT: u8 = 3;

/// A search for a repair of one version of the source.
pub struct Search<'s, 'a> {
    pub trials: &'s Trials<'s>,
    pub demands: &'s [JudgedCase<'a>],
    /// The index of the demand that this version fails. It passes all those before.
    pub failing: usize,
    /// The indices of the varied cases. The failing cases of other groups follow them.
    pub varied: Range<usize>,
}

/// The outcome of a search for one edit.
pub enum Found {
    Repair(Edit),
    Leads(Leads),
}

/// The edits that got further without being repairs, and the build that holds them.
#[derive(Default)]
pub struct Leads {
    shared: Box<SharedBuild>,
    leads: Vec<Lead>,
    mending: Vec<Edit>,
}

impl Leads {
    /// Every edit that mends the failing case, whatever it does to the others.
    pub fn mending(&self) -> &[Edit] {
        &self.mending
    }

    /// Whether some edit of the `blamed` line mends the failing case.
    pub fn mend_the_line(&self, trials: &Trials<'_>, blamed: &BlamedLine) -> bool {
        let place = &blamed.place;
        self.mending.iter().any(|edit| {
            edit.line == place.line && trials.source.files[edit.file].path == place.file
        })
    }
}

impl<'a> Search<'_, 'a> {
    fn attempts<'s>(&'s self, shared: &'s SharedBuild) -> Attempts<'s, 'a> {
        let varied = self.varied.clone();
        Attempts::new(self.trials, self.demands, self.failing, varied, shared)
    }

    fn failing_case(&self) -> &Case {
        &self.demands[self.failing].case
    }

    /// The edits worth trying for a program that printed `actual`, the likeliest first.
    pub fn likely_edits(&self, coverage: &Coverage, actual: &[u8]) -> Vec<Edit> {
        let expected = &self.failing_case().expected;
        let expected_text = String::from_utf8_lossy(&expected.stdout);
        let actual_text = String::from_utf8_lossy(actual);
        // An interactor's answer file is its secret, so no edit may take words from it.
        let outputs = if expected.ignores_stdout || self.trials.is_interactive() {
            None
        } else {
            Some([&*expected_text, &*actual_text])
        };
        let files = self.trials.files.iter();
        let mut scored = Vec::new();
        for edit in files.flat_map(|file| file.possible_repairs(outputs)) {
            let kind_weight = f64::from(edit.kind as u8 + LEAST_KIND_WEIGHT);
            let score = coverage.suspicion(&edit) * kind_weight;
            if score > 0.0 {
                scored.push((score, edit));
            }
        }
        scored.sort_by(|(one, _), (other, _)| other.total_cmp(one));
        let most_in_a_build = MAX_BUILD_SIZE / self.trials.editing.build_cost.max(1);
        scored.truncate(MAX_EDITS.min(most_in_a_build));
        scored.into_iter().map(|(_, edit)| edit).collect()
    }

    /// Looks for the first of `edits` that meets every demand, given `steps` for the failing one.
    pub fn one_edit(&self, edits: &[Edit], steps: u64, work: &mut Work) -> Found {
        self.trials.overrun.forget();
        let shared = self.trials.share(edits);
        work.done += self.trials.costs.builds(shared.attempts);
        work.most = work.most.max(work.done + work.reserve);
        work.reserve = 0;
        let edits = self.affordable_edits(edits, &shared);
        let tried = self.attempts(&shared).try_edits(&edits, steps, work);
        match tried.repair {
            Some(best) => Found::Repair(best.edit),
            None => Found::Leads(Leads {
                shared: Box::new(shared),
                leads: tried.leads,
                mending: tried.mending,
            }),
        }
    }

    /// The edits that `shared` holds, and the first few of those that need a build of their own.
    fn affordable_edits<'e>(&self, edits: &'e [Edit], shared: &SharedBuild) -> Vec<&'e Edit> {
        let build_cost = self.trials.costs.builds(1);
        let mut work_left = MAX_SINGLE_BUILDS_WORK;
        let mut affordable = Vec::new();
        for edit in edits.iter().filter(|edit| !shared.dropped.contains(edit)) {
            if shared.has(edit) {
                affordable.push(edit);
            } else if build_cost <= work_left {
                work_left -= build_cost;
                affordable.push(edit);
            }
        }
        affordable
    }

    /// The few leads that break nothing and leave the fewest failures, the best first.
    pub fn best_leads(&self, leads: &Leads, work: &mut Work) -> Vec<RankedLead> {
        if leads.leads.is_empty() || self.trials.is_interactive() {
            return Vec::new();
        }
        self.attempts(&leads.shared).best_leads(&leads.leads, work)
    }

    /// The first of at most `most_edits` edits that together meet every demand.
    pub fn several_edits(
        &self,
        best_leads: Vec<RankedLead>,
        most_edits: usize,
        work: &mut Work,
    ) -> Option<Edit> {
        // Following a lead takes one build with probes, and about two attempts at a shared one.
        let costs = self.trials.costs;
        let lead_cost = costs.builds(1) + costs.builds(2);
        for RankedLead { lead, .. } in best_leads {
            let Lead {
                edit,
                still_failing,
            } = lead;
            if !work.affords(lead_cost) {
                break;
            }
            let source = self.trials.source_after(&edit);
            let next_search = Search {
                trials: &self.trials.for_version(&source),
                demands: self.demands,
                failing: still_failing,
                varied: self.varied.clone(),
            };
            if next_search.next_edit(&edit, most_edits - 1, work).is_some() {
                return Some(edit);
            }
        }
        None
    }

    /// The next edit of a source that has had the `earlier` one, if `most_edits` more repair it.
    fn next_edit(&self, earlier: &Edit, most_edits: usize, work: &mut Work) -> Option<Edit> {
        let passed = &self.demands[..self.failing];
        work.done += self.trials.costs.builds(1);
        let coverage = Coverage::of(self.trials, &self.failing_case().invocation, passed)?;
        work.done += coverage.cost;
        let steps = if coverage.is_cut() {
            coverage.steps_after_endless_run()
        } else {
            coverage.steps_after_ended_run(self.trials.editing)
        };
        let mut edits = self.likely_edits(&coverage, &coverage.trace.output);
        // A mistake is often made twice, so edits like the earlier one go first.
        edits.sort_by_key(|edit| edit.kind != earlier.kind || edit.text != earlier.text);
        match self.one_edit(&edits, steps, work) {
            Found::Repair(edit) => Some(edit),
            Found::Leads(_) if most_edits < 2 => None,
            Found::Leads(leads) => {
                let best_leads = self.best_leads(&leads, work);
                self.several_edits(best_leads, most_edits, work)
            }
        }
    }
}
