//! The cases that an edit must pass to count as a repair.

use std::borrow::Cow;

use super::{simpler_starts, varied};
use crate::engine::costs::Costs;
use crate::engine::execute::{CaseRun, ProgramRunner, Purpose};
use crate::engine::prepare::{PreparedGroup, PreparedPart};
use crate::languages::edits::Editing;
use crate::model::{Case, GroupReport, Invocation, Start, Verdict};
use crate::support::random::seeded;

const MAX_DEMANDS: usize = 120;
/// A repair must also pass this many new inputs, where the reference can answer them.
const FRESH_CASES: usize = 12;
/// No new inputs are made from a description whose inputs are this long on average.
const MAX_FRESH_MEAN_BYTES: f64 = 1e4;

/// Where no description gives new inputs, a repair is tried on at most this many varied ones.
const VARIED_CASES: usize = 16;
/// The varied cases may cost this much together, in the units of `Costs`.
const VARIED_COST: usize = 300;
/// The unedited program is run on at most this many cases that follow the failing one, and for at most this cost.
const SORTED_CASES: usize = 12;
const SORTING_COST: usize = 300;
/// At most this many cases of other groups are tried.
const FOREIGN_CASES: usize = 8;
/// A group with this many cases is hard to pass by luck, so the search need not look beyond it.
const TELLING_GROUP_CASES: usize = 12;

/// A case, with the group that judges it.
#[derive(Clone)]
pub struct JudgedCase<'a> {
    pub group: &'a PreparedGroup<'a>,
    pub case: Cow<'a, Case>,
}

impl<'a> JudgedCase<'a> {
    fn of(group: &'a PreparedGroup<'a>, case: &'a Case) -> Self {
        Self {
            group,
            case: Cow::Borrowed(case),
        }
    }

    /// Whether the two are the very same case of the assignment, and not merely equal.
    fn is(&self, other: &Self) -> bool {
        std::ptr::eq(&*self.case, &*other.case)
    }
}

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

        let is_passed = |demand: &JudgedCase<'a>| passed.iter().any(|known| known.is(demand));
        let (mut cases, untried): (Vec<_>, Vec<_>) = chosen.into_iter().partition(is_passed);
        let failing = cases.len();
        cases.push(JudgedCase {
            group,
            case: Cow::Owned(failing_case.clone()),
        });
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
            if is_usable && !passed.iter().any(|known| known.is(&judged)) {
                untried.push(judged);
            }
        }
    }
    let stride = untried.len().div_ceil(FOREIGN_CASES).max(1);
    untried.into_iter().step_by(stride).collect()
}

/// Cases that are made by changing the values of the group's own, where the author's reference can answer them.
fn varied_cases<'a>(
    part: &PreparedPart<'_>,
    group: &'a PreparedGroup<'a>,
    editing: &Editing,
) -> Vec<JudgedCase<'a>> {
    let is_variable = |case: &&Case| {
        can_try_edits_on(group, case)
            && case.invocation.is_small()
            && simpler_starts::can_be_answered(part, case)
    };
    let authored: Vec<_> = group.cases.iter().filter(is_variable).collect();
    if part.part.interactor.is_some() {
        return Vec::new();
    }
    let Some(&like) = authored.first() else {
        return Vec::new();
    };
    let wanted = VARIED_CASES.min(VARIED_COST / editing.run_cost.max(1));
    let mut invocations = Vec::new();
    let Invocation { start, args, .. } = &like.invocation;
    if *start == Start::Main && args.is_empty() {
        let inputs: Vec<_> = authored
            .iter()
            .map(|case| case.invocation.input())
            .collect();
        let inputs: Vec<_> = inputs.iter().map(|input| &**input).collect();
        let mut generator = seeded(part.conditions.seed, "varied");
        let varied = varied::inputs(&inputs, wanted, &mut generator);
        for input in varied {
            invocations.push(Invocation {
                stdin: input.into(),
                ..like.invocation.clone()
            });
        }
    } else if editing.build_cost == 0 {
        // In a language that is built, new calls would need a second build of all the edits.
        invocations = simpler_starts::invocations(part, like);
    }
    let mut cases = Vec::new();
    for invocation in invocations.into_iter().rev().take(wanted) {
        if let Some(case) = simpler_starts::case(part, group, like, invocation) {
            let case = Cow::Owned(case);
            cases.push(JudgedCase { group, case });
        }
    }
    cases
}

/// Cases that are `like` the given one, on new inputs from the group's or the part's description.
fn fresh_cases<'a>(
    part: &PreparedPart<'_>,
    group: &'a PreparedGroup<'a>,
    like: &Case,
) -> Vec<JudgedCase<'a>> {
    let Some(shape) = group.group.input.as_ref().or(part.part.input.as_ref()) else {
        return Vec::new();
    };
    let is_small = shape.mean_bytes() < MAX_FRESH_MEAN_BYTES;
    if !is_small || !like.expected.is_whole_output() {
        return Vec::new();
    }
    let mut generator = seeded(part.conditions.seed, "repair");
    let mut cases = Vec::new();
    for _ in 0..FRESH_CASES {
        let input = shape.generate(&mut generator);
        if let Some(case) = part.maker.with_input(group.group, like, input) {
            cases.push(JudgedCase {
                group,
                case: Cow::Owned(case),
            });
        }
    }
    cases
}

/// The cases that the `reports` show the program to pass, and that edits can be tried on.
pub fn passed_cases<'a>(
    part: &'a PreparedPart<'a>,
    reports: &[GroupReport],
) -> Vec<JudgedCase<'a>> {
    let mut passed = Vec::new();
    for (group, report) in part.groups.iter().zip(reports) {
        for case in &group.cases[..passed_count(group, report)] {
            if can_try_edits_on(group, case) {
                passed.push(JudgedCase::of(group, case));
            }
        }
    }
    passed
}

/// How many of the group's first cases are known to be passed.
fn passed_count(group: &PreparedGroup<'_>, report: &GroupReport) -> usize {
    match &report.failure {
        // The failure may be of another group's case that this one pays for. Nothing is known then.
        Some(failure) => {
            let failed_index = group
                .cases
                .iter()
                .position(|case| case.name == failure.case);
            failed_index.unwrap_or(0)
        }
        None if report.verdict == Verdict::Accepted => group.cases.len(),
        None => 0,
    }
}

/// Whether an edited program can be run on `case`, with nothing hidden coming to light.
pub fn can_try_edits_on(group: &PreparedGroup<'_>, case: &Case) -> bool {
    let start = &case.invocation.start;
    let is_hidden = group.group.hidden || case.is_hidden;
    let is_ordinary =
        group.group.check.is_none() && !group.group.timeout_is_note.contains(&case.name);
    let runs_our_build = *start != Start::Nothing && !start.is_command();
    // Any edit that breaks the program would seem to repair a case that must fail.
    !is_hidden && is_ordinary && runs_our_build && !case.expected.must_fail
}
