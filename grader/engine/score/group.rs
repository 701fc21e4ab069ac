//! Running one group's cases in order, and tallying what becomes of each.

use std::ops::ControlFlow;

use super::outcome::{GroupOutcome, PassedCase, Referral};
use crate::engine::conduct::Demand;
use crate::engine::execute::{ProgramRunner, Purpose, check_fairly};
use crate::engine::prepare::{PreparedGroup, PreparedPart};
use crate::model::{
    Case, CaseError, CheckResult, FailedCase, FormatRule, MarksPer, Start, Verdict,
};
use crate::support::text::{one_line, printable, quote, shorten};

/// Where each case counts, a note lists this many failed cases besides the one that is shown.
const MAX_LISTED_CASES: usize = 5;
const MAX_LISTED_NAME_LENGTH: usize = 60;
const MAX_LISTED_HINT_LENGTH: usize = 200;
const EXIT_STATUS_NOTE: &str = "Your program's output was right, but its exit status was not 0. \
    That costs no marks; end `main` with `return 0`.";

/// Whether a right answer in the wrong format fails its case.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WrongFormat {
    Fails,
    /// This tells a student what the mark would be with the format right.
    IsForgiven,
}

/// What happened in one case.
pub struct CaseOutcome {
    result: CheckResult,
    notes: Vec<String>,
    flags: Vec<String>,
    exit_status: i32,
}

/// Checks one case for marks. A timeout is only a note where the group says so.
pub fn check_case(
    runner: &ProgramRunner<'_>,
    group: &PreparedGroup<'_>,
    case: &Case,
) -> CaseOutcome {
    let is_untimed = group.group.timeout_is_note.contains(&case.name);
    let purpose = if is_untimed {
        Purpose::Untimed
    } else {
        Purpose::Marks
    };
    let checked = check_fairly(runner, case, purpose, |run| group.check(run, case));
    let mut outcome = CaseOutcome {
        result: checked.result,
        notes: checked.run.notes.take(),
        flags: checked.run.flags.take(),
        exit_status: checked.run.exit_status.get(),
    };
    if is_untimed
        && let Err(CaseError::Student(failed_case)) = &outcome.result
        && failed_case.verdict == Verdict::TimeLimit
    {
        let name = &case.name;
        let note = format!("The large case `{name}` ran out of time. That costs no marks.");
        outcome.notes.push(note);
        outcome.result = Ok(());
    }
    outcome
}

/// Whether a wrong format in `group` costs the whole part.
pub fn format_zeroes_part(part: &PreparedPart<'_>, group: &PreparedGroup<'_>) -> bool {
    let is_graded_alone = part.groups.len() < part.part.groups.len();
    if is_graded_alone {
        return false;
    }
    match part.policy.wrong_format_zeroes {
        FormatRule::Samples => group.group.samples,
        FormatRule::Anywhere => true,
        FormatRule::Never => false,
    }
}

/// Runs a group's cases up to its first failure, or all of them where each counts.
/// `first` is the outcome of the first case, if that has been run already.
pub fn mark<'a>(
    runner: &ProgramRunner<'_>,
    part: &'a PreparedPart<'a>,
    group: &'a PreparedGroup<'a>,
    mut first: Option<CaseOutcome>,
    wrong_format: WrongFormat,
) -> GroupOutcome<'a> {
    let mut tally = Tally {
        part,
        wrong_format,
        outcome: GroupOutcome::new(group),
        listed_cases: Vec::new(),
    };
    for case in &group.cases {
        let case_outcome = first
            .take()
            .unwrap_or_else(|| check_case(runner, group, case));
        if tally.add(case, case_outcome).is_break() {
            break;
        }
    }
    tally.finish()
}

/// A group's outcome while its cases are being run.
struct Tally<'a> {
    part: &'a PreparedPart<'a>,
    wrong_format: WrongFormat,
    outcome: GroupOutcome<'a>,
    /// A line for each failed case that is named besides the one that is shown.
    listed_cases: Vec<String>,
}

impl<'a> Tally<'a> {
    /// Counts one case, and says whether the group's later cases still matter.
    fn add(&mut self, case: &'a Case, case_outcome: CaseOutcome) -> ControlFlow<()> {
        if !case.is_hidden {
            self.outcome.notes.extend(case_outcome.notes);
        }
        self.outcome.flags.extend(case_outcome.flags);
        match case_outcome.result {
            Ok(()) => {
                self.add_pass(case);
                if case_outcome.exit_status != 0 {
                    self.outcome.notes.insert(EXIT_STATUS_NOTE.into());
                }
                ControlFlow::Continue(())
            }
            Err(CaseError::Student(failed_case)) => self.add_failed_case(case, *failed_case),
            Err(CaseError::Grader(error)) => {
                self.outcome.error = Some(error);
                ControlFlow::Break(())
            }
        }
    }

    fn add_pass(&mut self, case: &Case) {
        let demand = Demand::of(self.outcome.group, case);
        self.outcome.passed.push(PassedCase {
            demand,
            weight: case.weight(),
        });
    }

    fn add_failed_case(&mut self, case: &'a Case, failed_case: FailedCase) -> ControlFlow<()> {
        let verdict = failed_case.verdict;
        if verdict == Verdict::WrongFormat && self.wrong_format == WrongFormat::IsForgiven {
            self.add_pass(case);
        } else if verdict == Verdict::Pending {
            self.outcome
                .undecided
                .get_or_insert(failed_case.mistake.hint);
        } else if let Some(payer) = self.other_payer(&failed_case) {
            self.outcome.referrals.push(Referral {
                payer,
                case,
                failed_case,
            });
        } else {
            self.pay_for(case, failed_case);
            if !self.goes_on_after(verdict) {
                return ControlFlow::Break(());
            }
        }
        ControlFlow::Continue(())
    }

    /// The index of another group that is about this mistake, and so pays for it. The samples pay
    /// for their own cases, and a hidden case is never shown in a visible group.
    fn other_payer(&self, failed_case: &FailedCase) -> Option<usize> {
        let group = self.outcome.group.group;
        let payer_id = failed_case.concerns?;
        if group.samples || payer_id == group.id() {
            return None;
        }
        self.part
            .groups
            .iter()
            .position(|other| other.group.id() == payer_id && (other.group.hidden || !group.hidden))
    }

    /// Takes the case's weight off the mark, and shows or lists the case if it is worth that.
    fn pay_for(&mut self, case: &'a Case, failed_case: FailedCase) {
        let group = self.outcome.group;
        self.outcome.failed_count += 1;
        self.outcome.lost_weight += case.weight() * (1.0 - failed_case.earned);
        let Some((shown_case, _)) = &self.outcome.failed else {
            self.outcome.failed = Some((case, failed_case));
            return;
        };
        // A failure that the student can see says more than a hidden one.
        let is_more_telling = shown_case.is_hidden && !case.is_hidden;
        let zeroes_the_part = format_zeroes_part(self.part, group)
            && failed_case.verdict == Verdict::WrongFormat
            && self.outcome.verdict() != Verdict::WrongFormat;
        let is_listed = group.marks == MarksPer::Case && !is_more_telling && !case.is_hidden;
        if is_listed && self.listed_cases.len() < MAX_LISTED_CASES {
            self.listed_cases.push(listed_line(case, &failed_case));
        }
        if is_more_telling || zeroes_the_part {
            self.outcome.failed = Some((case, failed_case));
        }
    }

    fn goes_on_after(&self, verdict: Verdict) -> bool {
        let group = self.outcome.group;
        // Whether the part is zeroed must not depend on the order of the samples.
        let may_yet_zero_the_part = group.group.samples
            && verdict == Verdict::WrongAnswer
            && format_zeroes_part(self.part, group);
        group.marks == MarksPer::Case || may_yet_zero_the_part
    }

    fn finish(mut self) -> GroupOutcome<'a> {
        if self.outcome.error.is_none() && !self.listed_cases.is_empty() {
            let group = self.outcome.group;
            let unlisted = self.outcome.failed_count - self.listed_cases.len() - 1;
            if unlisted > 0 {
                self.listed_cases.push(format!("and {unlisted} more"));
            }
            let note = format!(
                "In {}, {} of {} cases fail, and each costs its share. Besides the one shown:\n{}",
                quote(group.group.title()),
                self.outcome.failed_count,
                group.cases.len(),
                self.listed_cases.join("\n")
            );
            self.outcome.notes.insert(printable(&note));
        }
        self.outcome
    }
}

/// A failed case in one line: its call or its name, and its hint.
fn listed_line(case: &Case, failed_case: &FailedCase) -> String {
    let name = match &case.invocation.start {
        Start::Call(call) => &call.expression,
        _ => &case.name,
    };
    let name = one_line(&shorten(name, MAX_LISTED_NAME_LENGTH));
    // The spaces within a line stay, since it may quote an output.
    let hint_lines: Vec<_> = failed_case.mistake.hint.lines().map(str::trim).collect();
    let hint = shorten(&hint_lines.join(" "), MAX_LISTED_HINT_LENGTH);
    match &case.hint {
        Some(author_hint) => format!("{name}: {hint} {}", one_line(author_hint.trim())),
        None => format!("{name}: {hint}"),
    }
}
