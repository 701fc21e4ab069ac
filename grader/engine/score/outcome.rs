//! What happened in one group, and the rule that conduct earns nothing without other work.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use anyhow::anyhow;

use crate::engine::conduct::{self, Demand};
use crate::engine::prepare::PreparedGroup;
use crate::model::{
    Case, CaseError, CheckResult, FailedCase, Marks, MarksPer, Mistake, Part, Verdict,
};

pub struct GroupOutcome<'a> {
    pub group: &'a PreparedGroup<'a>,
    /// The failed case to report.
    pub failed: Option<(&'a Case, FailedCase)>,
    /// The fault of ours that leaves the group without a mark.
    pub error: Option<anyhow::Error>,
    pub notes: BTreeSet<String>,
    pub flags: BTreeSet<String>,
    /// Why a person must look before the group has a mark.
    pub(super) undecided: Option<String>,
    pub(super) failed_count: usize,
    /// Whether a group that this one requires was not won.
    pub(super) has_lost_requirement: bool,
    /// The weight that the failed cases have lost.
    pub(super) lost_weight: f64,
    pub(super) passed: Vec<PassedCase>,
    pub(super) referrals: Vec<Referral<'a>>,
}

pub(super) struct PassedCase {
    pub demand: Demand,
    pub weight: f64,
}

/// A failed case that another group pays for, since its mistake is what that group is about.
pub(super) struct Referral<'a> {
    /// The index of the group that pays.
    pub payer: usize,
    pub case: &'a Case,
    pub failed_case: FailedCase,
}

impl<'a> GroupOutcome<'a> {
    /// The outcome before any case is run.
    pub(super) fn new(group: &'a PreparedGroup<'a>) -> Self {
        Self {
            group,
            failed: None,
            error: None,
            notes: BTreeSet::new(),
            flags: BTreeSet::new(),
            undecided: None,
            failed_count: 0,
            has_lost_requirement: false,
            lost_weight: 0.0,
            passed: Vec::new(),
            referrals: Vec::new(),
        }
    }

    /// The outcome of a group that grades a student's own tests, which count as one case.
    pub fn of_student_tests(group: &'a PreparedGroup<'a>, result: CheckResult) -> Self {
        static CASE: LazyLock<Case> = LazyLock::new(|| conduct::case_without_a_run("your tests"));
        let mut outcome = Self::new(group);
        match result {
            Ok(()) => {}
            Err(CaseError::Student(failed_case)) if failed_case.verdict == Verdict::Pending => {
                outcome.undecided = Some(failed_case.mistake.hint);
            }
            Err(CaseError::Student(failed_case)) => {
                outcome.failed_count = 1;
                outcome.lost_weight = 1.0 - failed_case.earned;
                outcome.failed = Some((&CASE, *failed_case));
            }
            Err(CaseError::Grader(error)) => outcome.error = Some(error),
        }
        outcome
    }

    /// The outcome of a group that has no program to run, or none that compiles.
    pub fn without_program(group: &'a PreparedGroup<'a>, verdict: Verdict) -> Self {
        let mut outcome = Self::new(group);
        let failed_case = FailedCase::new(verdict, Mistake::new("no-program", ""), Vec::new());
        outcome.failed = Some((conduct::other_groups(), failed_case));
        outcome
    }

    /// The group's marks. After a fault of ours there are none.
    pub fn score(&self, part: &Part) -> Option<Marks> {
        if self.error.is_some() {
            return None;
        }
        Some(Marks(
            self.earned_share() * part.points_of(self.group.group),
        ))
    }

    /// The failed case that the group's mark rests on. A group without a mark has none.
    pub fn failure(&self) -> Option<&(&'a Case, FailedCase)> {
        if self.error.is_some() || self.undecided().is_some() {
            return None;
        }
        self.failed.as_ref()
    }

    /// Why the group waits for a person. A group that is lost anyway does not wait.
    pub fn undecided(&self) -> Option<&str> {
        if self.is_wholly_lost() || self.error.is_some() {
            return None;
        }
        self.undecided.as_deref()
    }

    pub(super) fn is_wholly_lost(&self) -> bool {
        self.has_lost_requirement || (self.failed_count > 0 && self.group.marks == MarksPer::Group)
    }

    pub fn verdict(&self) -> Verdict {
        if self.group.group.manual || self.undecided().is_some() {
            Verdict::Pending
        } else if self.error.is_some() {
            Verdict::GraderError
        } else if let Some((_, failed_case)) = &self.failed {
            failed_case.verdict
        } else {
            Verdict::Accepted
        }
    }

    /// The share of the group's points that is earned, from 0 to 1.
    pub(super) fn earned_share(&self) -> f64 {
        if self.verdict() == Verdict::Pending || self.is_wholly_lost() {
            return 0.0;
        }
        match self.group.marks {
            MarksPer::Group => 1.0,
            MarksPer::Case if self.group.cases.is_empty() => 1.0 - self.lost_weight,
            MarksPer::Case => {
                let weight: f64 = self.group.cases.iter().map(Case::weight).sum();
                (1.0 - self.lost_weight / weight).max(0.0)
            }
        }
    }

    /// Whether the group is lost for how the other groups went.
    pub fn is_lost_by_others(&self) -> bool {
        self.failure()
            .is_some_and(|(case, _)| conduct::is_other_groups(&case.name))
    }

    /// Counts another group's failed case against this one, which then has lost at least one case.
    pub(super) fn pay_for(&mut self, referral: Referral<'a>) {
        self.failed
            .get_or_insert((referral.case, referral.failed_case));
        self.failed_count = self.failed_count.max(1);
        self.lost_weight = self.lost_weight.max(1.0);
    }

    /// Whether a case that makes this demand has earned something.
    fn meets(&self, demand: Demand) -> bool {
        let passes_count =
            self.group.marks == MarksPer::Case || self.verdict() == Verdict::Accepted;
        passes_count && self.passed.iter().any(|case| case.demand == demand)
    }

    /// The weight of each passed case that asks only for conduct.
    fn conduct_weights(&self) -> Vec<f64> {
        let for_conduct = self
            .passed
            .iter()
            .filter(|case| case.demand == Demand::Conduct);
        for_conduct.map(|case| case.weight).collect()
    }
}

/// Takes back the marks for conduct from a program that passes nothing else.
pub(super) fn hold_conduct_to_work(outcomes: &mut [GroupOutcome<'_>]) {
    let groups: Vec<_> = outcomes.iter().map(|outcome| outcome.group).collect();
    let Some(demand) = conduct::proof_of_work(&groups) else {
        return;
    };
    if outcomes.iter().any(|outcome| outcome.meets(demand)) {
        return;
    }
    let of_work: Vec<_> = outcomes
        .iter()
        .filter(|outcome| demand.is_made_by(outcome.group))
        .collect();
    let work_has_error = of_work.iter().any(|outcome| outcome.error.is_some());
    let work_is_undecided = of_work.iter().any(|outcome| outcome.undecided().is_some());
    for outcome in outcomes {
        let weights = outcome.conduct_weights();
        if weights.is_empty() || outcome.is_wholly_lost() {
            continue;
        }
        if work_has_error {
            let error = anyhow!("this group depends on another, which has no mark");
            outcome.error.get_or_insert(error);
        } else if work_is_undecided {
            let why = "it is won only if another group is, and that one waits";
            outcome.undecided.get_or_insert(why.into());
        } else {
            outcome.failed_count += weights.len();
            outcome.lost_weight += weights.iter().sum::<f64>();
            outcome.failed.get_or_insert_with(conduct::lack_of_work);
        }
    }
}
