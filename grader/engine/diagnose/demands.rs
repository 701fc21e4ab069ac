//! The cases that an edit must pass to count as a repair. Each of them is a *demand*.
//!
//! They stand in this order: those that the program passes, the failing one, the later ones, the varied ones, and the
//! *foreign* ones, which are failing cases that another group is about.

use super::judged_cases::{JudgedCase, can_try_edits_on};
use super::new_cases::{fresh_cases, varied_cases};
use crate::engine::costs::Costs;
use crate::engine::execute::{CaseRun, ProgramRunner, Purpose};
use crate::engine::prepare::{PreparedGroup, PreparedPart};
use crate::languages::edits::Editing;
use crate::model::Case;

const MAX_DEMANDS: usize = 120;
/// The unedited program is run on at most this many cases that follow the failing one.
const SORTED_CASES: usize = 12;
/// One sorting's runs may cost this much together, in the units of `Costs`.
const SORTING_COST: usize = 300;
/// At most this many cases of other groups are tried.
const FOREIGN_CASES: usize = 8;
/// A group with this many cases is hard to pass by luck, so the search need not look beyond it.
const TELLING_GROUP_CASES: usize = 12;

/// The cases that a repair must pass. A search names each by its index in `cases`.
pub struct Demands<'a> {
    pub cases: Vec<JudgedCase<'a>>,
    /// The index of the case that the program fails. It passes all those before.
    pub failing: usize,
    /// The program is known to fail this many cases from `failing` on.
    pub known_failures: usize,
    /// The index of the first varied case. A repair need only pass most of those.
    pub first_varied: usize,
    /// The index of the first failing case that another group is about. Those come last.
    /// They may show another mistake, so they only tell a better repair from a worse one.
    pub first_foreign: usize,
    /// The cases of other groups, and new inputs for the whole part, that the program has not been run on.
    unsorted_foreign: Vec<JudgedCase<'a>>,
}

impl<'a> Demands<'a> {
    /// The demands on a repair for `failing_case`: what the program has `passed`, that case, the
    /// rest of its group, and some new inputs.
    pub fn new(
        part: &'a PreparedPart<'a>,
        group: &'a PreparedGroup<'a>,
        failing_case: &Case,
        passed: &[JudgedCase<'a>],
        editing: &Editing,
    ) -> Self {
        let of_group = group
            .cases
            .iter()
            .filter(|case| can_try_edits_on(group, case));
        let mut chosen: Vec<_> = of_group
            .take(MAX_DEMANDS / 2)
            .map(|case| JudgedCase::of(group, case))
            .collect();
        let mut fresh = fresh_cases(part, group, failing_case);
        let mut unsorted_foreign = untried_of_other_groups(part, group, passed);
        // The part's description may reach a mistake that another group is about.
        let fits_the_group = group.group.generate > 0 || part.groups.len() == 1;
        if !fits_the_group {
            unsorted_foreign.append(&mut fresh);
        }
        let varied = if fresh.is_empty() {
            varied_cases(part, group, editing)
        } else {
            Vec::new()
        };
        chosen.extend(fresh);
        let is_of_other_group =
            |other: &&JudgedCase<'a>| other.group.group.id() != group.group.id();
        chosen.extend(passed.iter().filter(is_of_other_group).cloned());
        chosen.truncate(MAX_DEMANDS);

        let is_passed = |demand: &JudgedCase<'a>| demand.is_among(passed);
        let (mut cases, untried): (Vec<_>, Vec<_>) = chosen.into_iter().partition(is_passed);
        let failing = cases.len();
        cases.push(JudgedCase::of_new(group, failing_case.clone()));
        let is_another = |other: &JudgedCase<'a>| other.case.invocation != failing_case.invocation;
        cases.extend(untried.into_iter().filter(is_another));
        let first_varied = cases.len();
        cases.extend(varied);
        Self {
            first_foreign: cases.len(),
            unsorted_foreign,
            cases,
            failing,
            known_failures: 1,
            first_varied,
        }
    }

    /// Runs the unedited program on a few of the untried cases, since a group stops at its first failure.
    pub fn sort_out(&mut self, runner: &ProgramRunner<'_>, costs: Costs) {
        let mut sorter = Sorter::new(runner, costs);
        for index in (self.failing + 1..self.first_varied).take(SORTED_CASES) {
            let judged = &self.cases[index];
            if !judged.case.invocation.is_small() {
                break;
            }
            match sorter.sort(judged) {
                None => break,
                Some(Sorted::Passed) => {
                    self.cases[self.failing..=index].rotate_right(1);
                    self.failing += 1;
                }
                Some(Sorted::Failed) => self.known_failures += 1,
                Some(Sorted::CutOff) => {
                    self.known_failures += 1;
                    break;
                }
            }
        }
    }

    /// Runs the unedited program on a few cases from beyond its group. A group with one or two cases is easy to pass
    /// by luck, and such luck nearly always breaks a case that was passed.
    pub fn look_beyond_the_group(&mut self, runner: &ProgramRunner<'_>, costs: Costs) {
        if self.first_varied - self.failing >= TELLING_GROUP_CASES {
            return;
        }
        let mut sorter = Sorter::new(runner, costs);
        for judged in std::mem::take(&mut self.unsorted_foreign) {
            match sorter.sort(&judged) {
                None | Some(Sorted::CutOff) => break,
                Some(Sorted::Passed) => {
                    self.cases.insert(self.failing, judged);
                    self.failing += 1;
                    self.first_varied += 1;
                    self.first_foreign += 1;
                }
                Some(Sorted::Failed) => self.cases.push(judged),
            }
        }
    }

    /// The cases that the program is known to pass.
    pub fn passed(&self) -> &[JudgedCase<'a>] {
        &self.cases[..self.failing]
    }
}

/// Runs the unedited program on cases that it has not met, for at most `SORTING_COST`.
struct Sorter<'s, 'r> {
    runner: &'s ProgramRunner<'r>,
    costs: Costs,
    cost_left: usize,
}

enum Sorted {
    Passed,
    Failed,
    /// The program was stopped for its time, so more runs would be slow too.
    CutOff,
}

impl<'s, 'r> Sorter<'s, 'r> {
    fn new(runner: &'s ProgramRunner<'r>, costs: Costs) -> Self {
        Self {
            runner,
            costs,
            cost_left: SORTING_COST,
        }
    }

    /// Returns `None` if the run would cost more than is left.
    fn sort(&mut self, judged: &JudgedCase<'_>) -> Option<Sorted> {
        let cost = self.costs.judging + self.costs.run(&judged.case.invocation);
        self.cost_left = self.cost_left.checked_sub(cost)?;
        let run = CaseRun::new(self.runner, Purpose::Feedback);
        let result = judged.group.check(&run, &judged.case);
        Some(match result {
            _ if run.was_cut_off() => Sorted::CutOff,
            Ok(()) => Sorted::Passed,
            Err(_) => Sorted::Failed,
        })
    }
}

/// A few small cases of the other groups that are not known to be passed.
fn untried_of_other_groups<'a>(
    part: &'a PreparedPart<'a>,
    group: &PreparedGroup<'_>,
    passed: &[JudgedCase<'a>],
) -> Vec<JudgedCase<'a>> {
    let mut untried = Vec::new();
    for other in &part.groups {
        if other.group.id() == group.group.id() {
            continue;
        }
        for case in &other.cases {
            let judged = JudgedCase::of(other, case);
            let is_usable = can_try_edits_on(other, case) && case.invocation.is_small();
            if is_usable && !judged.is_among(passed) {
                untried.push(judged);
            }
        }
    }
    let stride = untried.len().div_ceil(FOREIGN_CASES).max(1);
    untried.into_iter().step_by(stride).collect()
}
