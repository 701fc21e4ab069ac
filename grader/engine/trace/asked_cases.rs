//! Choosing the cases whose runs a student is asked about.

use std::collections::HashSet;

use super::build::can_trace;
use crate::engine::prepare::{PreparedGroup, PreparedPart};
use crate::model::{Case, Invocation, Report, Verdict};

/// A part's program is traced on at most this many inputs.
const MAX_INPUTS: usize = 4;
/// A longer input or call could not be read in the time of an oral check.
pub const MAX_GIVEN_BYTES: usize = 200;

/// Chooses a few short visible cases of different lengths, from the groups that the student won if there are any.
pub fn cases_to_ask_about<'a>(part: &'a PreparedPart<'_>, report: &Report) -> Vec<&'a Case> {
    let mut of_won_groups = Vec::new();
    let mut of_lost_groups = Vec::new();
    let mut seen = HashSet::new();
    for group in part.groups.iter().filter(|group| !group.group.hidden) {
        let is_won = has_won(report, part, group);
        for case in &group.cases {
            if case.is_hidden
                || !fits_a_sheet(part, &case.invocation)
                || !seen.insert(&case.invocation)
            {
                continue;
            }
            if is_won {
                of_won_groups.push(case);
            } else {
                of_lost_groups.push(case);
            }
        }
    }
    let mut cases = spread(of_won_groups);
    cases.extend(spread(of_lost_groups));
    cases.truncate(MAX_INPUTS);
    cases
}

fn has_won(report: &Report, part: &PreparedPart<'_>, group: &PreparedGroup<'_>) -> bool {
    let mut part_reports = report.parts.iter();
    let Some(part_report) = part_reports.find(|other| other.id == part.part.id()) else {
        return false;
    };
    let mut group_reports = part_report.groups.iter();
    let group_report = group_reports.find(|other| other.id == group.group.id());
    group_report.is_some_and(|found| found.verdict == Verdict::Accepted)
}

/// Whether all that the program is given can be printed above a question.
fn fits_a_sheet(part: &PreparedPart<'_>, invocation: &Invocation) -> bool {
    can_trace(part, invocation)
        && invocation.files.is_empty()
        && length_of(invocation) <= MAX_GIVEN_BYTES
}

fn length_of(invocation: &Invocation) -> usize {
    invocation.stdin.len() + invocation.args.concat().len() + invocation.start.call_text().len()
}

/// Takes cases from the shortest upwards in even strides, since the very shortest seldom make a loop go round.
fn spread(mut cases: Vec<&Case>) -> Vec<&Case> {
    cases.sort_by_key(|case| length_of(&case.invocation));
    let stride = cases.len().div_ceil(MAX_INPUTS).max(1);
    cases.into_iter().step_by(stride).collect()
}
