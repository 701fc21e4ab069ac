//! The cases that edits can be tried on, and which of them a program has passed.

use std::borrow::Cow;

use crate::engine::prepare::{PreparedGroup, PreparedPart};
use crate::model::{Case, GroupReport, Start, Verdict};

/// A case, with the group that judges it.
#[derive(Clone)]
pub struct JudgedCase<'a> {
    pub group: &'a PreparedGroup<'a>,
    pub case: Cow<'a, Case>,
}

impl<'a> JudgedCase<'a> {
    pub fn of(group: &'a PreparedGroup<'a>, case: &'a Case) -> Self {
        Self {
            group,
            case: Cow::Borrowed(case),
        }
    }

    /// Holds a case that is not borrowed from the assignment, such as one that was made for a search.
    pub fn of_new(group: &'a PreparedGroup<'a>, case: Case) -> Self {
        Self {
            group,
            case: Cow::Owned(case),
        }
    }

    /// Whether one of `others` is the very same case of the assignment, and not merely an equal one.
    pub fn is_among(&self, others: &[Self]) -> bool {
        others
            .iter()
            .any(|other| std::ptr::eq(&*self.case, &*other.case))
    }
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
