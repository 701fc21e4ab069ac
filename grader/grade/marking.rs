//! Running one program through a part's cases, and what that earns under the assignment's policy.

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::assignment::config::{FormatRule, MarksPer};
use crate::exam::{Case, Section};
use crate::judge::{Contestant, Fault, Halt, Patience};
use crate::report::{Marks, Verdict};

/// What happened in one group.
pub struct Outcome<'a> {
    pub section: &'a Section<'a>,
    /// The failure to report.
    pub failed: Option<(&'a Case, Fault)>,
    pub error: Option<anyhow::Error>,
    pub notes: BTreeSet<String>,
    pub flags: BTreeSet<String>,
    failures: usize,
}

impl Outcome<'_> {
    pub fn verdict(&self) -> Verdict {
        match (&self.error, &self.failed) {
            (Some(_), _) => Verdict::GraderError,
            (None, Some((_, fault))) => fault.verdict,
            (None, None) => Verdict::Accepted,
        }
    }

    pub fn score(&self, contestant: &Contestant<'_>) -> Option<Marks> {
        let share = match contestant.exam.assignment.config.policy.marks {
            MarksPer::Group => f64::from(self.failures == 0),
            MarksPer::Case => 1.0 - self.failures as f64 / self.section.cases.len() as f64,
        };
        self.error.is_none().then(|| Marks(share * contestant.paper.part.points_of(self.section.group)))
    }
}

/// Whether a wrong format in this group costs the whole part.
fn format_zeroes(contestant: &Contestant<'_>, section: &Section<'_>) -> bool {
    match contestant.exam.assignment.config.policy.wrong_format_zeroes {
        // One group graded alone is not the part.
        _ if contestant.paper.sections.len() < contestant.paper.part.groups.len() => false,
        FormatRule::Samples => section.group.samples,
        FormatRule::Anywhere => true,
        FormatRule::Never => false,
    }
}

/// Runs a group's cases up to its first failure, or all of them where each counts.
pub fn mark_section<'a>(
    contestant: &Contestant<'_>,
    section: &'a Section<'a>,
    forgive_format: bool,
) -> Outcome<'a> {
    let group = section.group;
    let per_case = contestant.exam.assignment.config.policy.marks == MarksPer::Case;
    let mut outcome = Outcome {
        section,
        failed: None,
        error: None,
        notes: BTreeSet::new(),
        flags: BTreeSet::new(),
        failures: 0,
    };
    let mut exit_status = 0;
    for case in &section.cases {
        let lenient = group.timeout_is_note.contains(&case.name);
        let trial = contestant.trial(if lenient { Patience::Lenient } else { Patience::Full });
        let judgement = contestant.paper.subject.judge(&trial, group, case);
        outcome.notes.extend(trial.notes.take());
        outcome.flags.extend(trial.flags.take());
        match judgement {
            Ok(()) if exit_status == 0 => exit_status = trial.exit_status.get(),
            Ok(()) => {}
            Err(Halt::Error(error)) => return Outcome { error: Some(error), ..outcome },
            Err(Halt::Fault(fault)) if forgive_format && fault.verdict == Verdict::WrongFormat => {}
            Err(Halt::Fault(fault)) if lenient && fault.verdict == Verdict::TimeLimit => {
                outcome
                    .notes
                    .insert(format!("The large case `{}` ran out of time. That costs no marks.", case.name));
            }
            Err(Halt::Fault(fault)) => {
                outcome.failures += 1;
                let zeroes = format_zeroes(contestant, section);
                // Whether the part is zeroed must not depend on the order of the samples.
                let go_on = per_case || zeroes && group.samples && fault.verdict == Verdict::WrongAnswer;
                if outcome.failed.is_none()
                    || zeroes
                        && fault.verdict == Verdict::WrongFormat
                        && outcome.verdict() != Verdict::WrongFormat
                {
                    outcome.failed = Some((case, *fault));
                }
                if !go_on {
                    break;
                }
            }
        }
    }
    if exit_status != 0 {
        outcome.notes.insert("Your program's output was right, but its exit status was not 0. That costs no marks; end `main` with `return 0`.".into());
    }
    outcome
}

/// A whole part, marked.
pub struct Marking<'a> {
    pub contestant: Contestant<'a>,
    pub outcomes: Vec<Outcome<'a>>,
}

impl<'a> Marking<'a> {
    pub fn run(contestant: Contestant<'a>) -> Self {
        let sections = contestant.paper.sections.par_iter().with_max_len(1);
        let outcomes = sections.map(|section| mark_section(&contestant, section, false)).collect();
        Self { contestant, outcomes }
    }

    pub fn is_zeroed(&self) -> bool {
        self.outcomes.iter().any(|outcome| {
            outcome.verdict() == Verdict::WrongFormat && format_zeroes(&self.contestant, outcome.section)
        })
    }

    /// The sum of the groups' marks.
    pub fn earned(&self) -> Option<Marks> {
        self.outcomes.iter().map(|outcome| outcome.score(&self.contestant)).sum()
    }

    pub fn score(&self) -> Option<Marks> {
        self.earned().map(|earned| if self.is_zeroed() { Marks(0.0) } else { earned })
    }

    pub fn score_with_right_format(&self) -> Option<Marks> {
        let score = |outcome: &Outcome<'_>| match outcome.verdict() {
            Verdict::WrongFormat => {
                mark_section(&self.contestant, outcome.section, true).score(&self.contestant)
            }
            _ => outcome.score(&self.contestant),
        };
        self.outcomes.iter().map(score).sum()
    }
}
