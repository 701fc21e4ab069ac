//! Marking a whole part: the order in which its groups run, and the sum of their marks.

use rayon::prelude::*;

use super::group::{self, CaseOutcome, WrongFormat, format_zeroes_part};
use super::outcome::{GroupOutcome, hold_conduct_to_work};
use super::requirements::hold_to_requirements;
use crate::engine::execute::ProgramRunner;
use crate::engine::prepare::{PreparedGroup, PreparedPart};
use crate::model::{Case, FailedCase, Marks, Verdict};

/// Marks one program on one part.
pub struct Scorer<'a> {
    pub part: &'a PreparedPart<'a>,
    pub runner: ProgramRunner<'a>,
}

impl<'a> Scorer<'a> {
    /// Runs the part's first case before all others, and then the groups side by side.
    pub fn mark_part(self) -> MarkedPart<'a> {
        let part = self.part;
        if part.part.interactor.is_none() && !part.maker.is_random() {
            let cases = part.groups.iter().flat_map(|group| &group.cases);
            self.runner.run_batch(cases.map(|case| &case.invocation));
        }
        let first_outcomes = self.run_opening_case();
        let groups = part.groups.par_iter().zip(first_outcomes).with_max_len(1);
        let mut outcomes: Vec<_> = groups
            .map(|(group, first)| group::mark(&self.runner, part, group, first, WrongFormat::Fails))
            .collect();
        settle_referrals(&mut outcomes);
        hold_conduct_to_work(&mut outcomes);
        hold_to_requirements(part.part, &mut outcomes);
        MarkedPart {
            scorer: self,
            outcomes,
        }
    }

    /// Returns an entry for each group. Only the group with the part's first case has an outcome.
    fn run_opening_case(&self) -> Vec<Option<CaseOutcome>> {
        let groups = &self.part.groups;
        let mut first_outcomes: Vec<_> = groups.iter().map(|_| None).collect();
        if let Some(index) = groups.iter().position(|group| !group.cases.is_empty()) {
            let group = &groups[index];
            first_outcomes[index] = Some(group::check_case(&self.runner, group, &group.cases[0]));
        }
        self.runner.marking.end_opening();
        first_outcomes
    }

    /// Marks one group without regard to the others.
    pub fn mark_group(&self, group: &'a PreparedGroup<'a>) -> GroupOutcome<'a> {
        group::mark(&self.runner, self.part, group, None, WrongFormat::Fails)
    }

    fn mark_forgiving_format(&self, group: &'a PreparedGroup<'a>) -> GroupOutcome<'a> {
        group::mark(
            &self.runner,
            self.part,
            group,
            None,
            WrongFormat::IsForgiven,
        )
    }

    /// The group's marks. After a fault of ours there are none.
    pub fn score(&self, outcome: &GroupOutcome<'_>) -> Option<Marks> {
        outcome.score(self.part.part)
    }
}

/// Hands each failed case that another group pays for to that group.
fn settle_referrals(outcomes: &mut [GroupOutcome<'_>]) {
    let mut referrals = Vec::new();
    for outcome in outcomes.iter_mut() {
        referrals.append(&mut outcome.referrals);
    }
    for referral in referrals {
        outcomes[referral.payer].pay_for(referral);
    }
}

/// The outcome of each of a part's groups.
pub struct MarkedPart<'a> {
    pub scorer: Scorer<'a>,
    pub outcomes: Vec<GroupOutcome<'a>>,
}

impl<'a> MarkedPart<'a> {
    /// Puts in the outcomes of the groups that grade the student's own tests. Having no cases,
    /// those groups have counted as won so far.
    pub fn add_student_tests(&mut self, of_tests: Vec<GroupOutcome<'a>>) {
        for outcome in of_tests {
            let id = outcome.group.group.id();
            if let Some(index) = self
                .outcomes
                .iter()
                .position(|known| known.group.group.id() == id)
            {
                self.outcomes[index] = outcome;
            }
        }
        hold_to_requirements(self.scorer.part.part, &mut self.outcomes);
    }

    pub fn failures(&self) -> impl Iterator<Item = &(&'a Case, FailedCase)> {
        self.outcomes.iter().filter_map(GroupOutcome::failure)
    }

    /// Whether a wrong format has cost the whole part.
    pub fn is_zeroed(&self) -> bool {
        self.outcomes.iter().any(|outcome| {
            outcome.verdict() == Verdict::WrongFormat
                && format_zeroes_part(self.scorer.part, outcome.group)
        })
    }

    /// The sum of the groups' marks.
    pub fn earned(&self) -> Option<Marks> {
        self.outcomes
            .iter()
            .map(|outcome| self.scorer.score(outcome))
            .sum()
    }

    /// The part's mark, which is what the groups earned unless the part is zeroed.
    pub fn score(&self) -> Option<Marks> {
        let earned = self.earned()?;
        Some(if self.is_zeroed() { Marks(0.0) } else { earned })
    }

    /// What the part would earn with the format right. The groups that this bears on run again.
    pub fn score_with_right_format(&self) -> Option<Marks> {
        let part = self.scorer.part.part;
        let has_requirements = part.groups.iter().any(|group| !group.requires.is_empty());
        let mut marked_again = Vec::new();
        let mut unchanged = Vec::new();
        for outcome in &self.outcomes {
            let grades_student_tests = outcome.group.versions.is_some();
            let may_change = has_requirements
                || outcome.verdict() == Verdict::WrongFormat
                || outcome.is_lost_by_others();
            if may_change && !grades_student_tests {
                marked_again.push(self.scorer.mark_forgiving_format(outcome.group));
            } else {
                unchanged.push(outcome);
            }
        }
        if self.outcomes.iter().any(GroupOutcome::is_lost_by_others) {
            hold_conduct_to_work(&mut marked_again);
        }
        hold_to_requirements(part, &mut marked_again);
        let outcomes = marked_again.iter().chain(unchanged);
        outcomes.map(|outcome| self.scorer.score(outcome)).sum()
    }
}
