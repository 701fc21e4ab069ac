//! Choosing the line to blame for a failure. With weak evidence there is none.
//!
//! A repair proves its line, so it comes before a finding. A finding is a place where a crash, an exception or a
//! build that checks itself saw something go wrong. That place may only be where the mistake shows.

use super::coverage::Coverage;
use super::demands::Demands;
use super::findings::{self, Finding};
use super::judged_cases::{JudgedCase, can_try_edits_on};
use super::repair::Repairer;
use super::search::{Found, Leads};
use super::warnings::Warnings;
use super::{branches, loops, returns, unfinished, wording};
use crate::engine::execute::ProgramRunner;
use crate::engine::prepare::{PreparedGroup, PreparedPart};
use crate::engine::program::ProgramLoader;
use crate::engine::trials::Trials;
use crate::languages::edits::{Edit, EditKind};
use crate::model::{BlamedLine, Case, Evidence, FailedCase, Hints, Invocation, Start, Verdict};

const WHOLE_REPAIR: &str = "makes the failing cases pass, so the mistake is probably here";
const PARTIAL_REPAIR: &str =
    "mends this case, so a mistake is probably here, and there may be more";

/// Finds the lines to blame for the failures of one program on one part.
pub struct Locator<'a> {
    repairer: Repairer<'a>,
    runner: &'a ProgramRunner<'a>,
    part: &'a PreparedPart<'a>,
    /// The visible cases that the program is known to pass.
    passed: Vec<JudgedCase<'a>>,
    warnings: Warnings,
}

/// What a search has found out about one failure.
#[derive(Default)]
pub struct Located {
    pub blamed_line: Option<BlamedLine>,
    pub repair: Option<Repair>,
    /// Whether the finding that the search was given is why the case fails.
    pub finding_explains: bool,
    /// A sentence for the hint, where no line is to blame.
    pub advice: Option<String>,
    /// A compiler's warning that is worth a note, though nothing ties it to this failure.
    pub loose_warning: Option<BlamedLine>,
}

/// The edit that was found, as a report tells of it.
pub struct Repair {
    pub kind: EditKind,
    /// The changed lines, as they read after the repair.
    pub lines: String,
}

/// One failure, and what is known of it when its line is looked for.
#[derive(Clone, Copy)]
pub struct Sought<'s, 'a> {
    pub group: &'a PreparedGroup<'a>,
    pub case: &'s Case,
    pub failed_case: &'s FailedCase,
    pub finding: Option<&'s Finding>,
}

impl<'a> Locator<'a> {
    /// Returns `None` for a source that cannot be edited, and for a random program, since one run
    /// of that shows nothing.
    pub fn new(
        loader: ProgramLoader<'a>,
        part: &'a PreparedPart<'a>,
        runner: &'a ProgramRunner<'a>,
        passed: Vec<JudgedCase<'a>>,
    ) -> Option<Self> {
        if part.maker.is_random() {
            return None;
        }
        let trials = Trials::new(loader, part, runner)?;
        Some(Self {
            repairer: Repairer::new(trials, part),
            runner,
            part,
            passed,
            warnings: Warnings::default(),
        })
    }

    /// Looks for a repair by one edit, and then for weaker evidence. Returns `None` if no search can be made.
    pub fn locate(&mut self, sought: Sought<'_, 'a>) -> Option<Located> {
        let Sought {
            group,
            case,
            failed_case,
            ..
        } = sought;
        if !failed_case.went_wrong_in_a_run() || !can_try_edits_on(group, case) {
            return None;
        }
        let trials = &self.repairer.trials;
        let mut demands = Demands::new(self.part, group, case, &self.passed, trials.editing);
        if !failed_case.was_endless() {
            demands.sort_out(self.runner, trials.costs);
            demands.look_beyond_the_group(self.runner, trials.costs);
        }
        if let Some(edit) = self.repairer.known_repair(&demands) {
            return Some(self.by_whole_repair(sought, &edit));
        }

        let trials = &self.repairer.trials;
        let invocation = replay(self.part, case, failed_case)?;
        let coverage = Coverage::of(trials, &invocation, demands.passed())?;
        if let Some(advice) = unfinished::advice(trials, case, failed_case, &demands, &coverage) {
            return Some(Located {
                advice: Some(advice.into()),
                ..Located::default()
            });
        }
        let steps = if failed_case.was_endless() {
            coverage.steps_after_endless_run()
        } else {
            coverage.steps_after_ended_run(trials.editing)
        };
        let actual = &failed_case.stdout;
        let leads = match self.repairer.one_edit(&demands, &coverage, actual, steps) {
            Some(Found::Repair(edit)) => return Some(self.by_whole_repair(sought, &edit)),
            Some(Found::Leads(leads)) => leads,
            None => Leads::default(),
        };
        Some(self.without_repair(sought, &demands, &coverage, &leads))
    }

    fn by_whole_repair(&self, sought: Sought<'_, 'a>, edit: &Edit) -> Located {
        let mut located = self.by_repair(edit, Evidence::Repair, WHOLE_REPAIR);
        if let Some(finding) = sought.finding {
            let repaired = self.repairer.trials.source_after(edit);
            located.finding_explains = finding.is_gone_from(self.runner, self.part, &repaired);
        }
        located
    }

    /// `effect` says what the edit does for the program.
    fn by_repair(&self, edit: &Edit, evidence: Evidence, effect: &str) -> Located {
        let trials = &self.repairer.trials;
        let is_in_several_lines = edit.changes().iter().any(|change| change.line != edit.line);
        let change = if is_in_several_lines {
            "one small change, made here and in each line like it,"
        } else if trials.file(edit).adds_a_statement(edit) {
            "one more statement after this line"
        } else {
            "one small change"
        };
        let place = trials.source.place(edit.file, edit.line);
        Located {
            blamed_line: place.map(|place| BlamedLine {
                place,
                evidence,
                what: format!("{change} {effect}"),
            }),
            repair: Some(Repair {
                kind: edit.kind,
                lines: trials.file(edit).lines_after(edit),
            }),
            ..Located::default()
        }
    }

    /// Weighs what is left where no one edit repairs the program, the surest evidence first.
    fn without_repair(
        &mut self,
        sought: Sought<'_, 'a>,
        demands: &Demands<'a>,
        coverage: &Coverage,
        leads: &Leads,
    ) -> Located {
        let trials = &self.repairer.trials;
        let finding_explains = sought.finding.is_some_and(|finding| {
            finding.is_the_failure()
                || findings::shows_in(sought.case, sought.failed_case)
                || leads.mend_the_line(trials, &finding.blamed_line)
        });
        let sure_line = self.by_wording_or_return(sought, coverage);
        let has_line = finding_explains || sure_line.is_some();
        if (!has_line || self.part.policy.hints == Hints::Fix)
            && let Some(edit) = self.repairer.first_of_several(demands, leads)
        {
            return Located {
                finding_explains,
                ..self.by_repair(&edit, Evidence::PartialRepair, PARTIAL_REPAIR)
            };
        }
        if finding_explains {
            return Located {
                finding_explains,
                ..Located::default()
            };
        }
        if sure_line.is_some() {
            return Located {
                blamed_line: sure_line,
                ..Located::default()
            };
        }
        self.by_the_run(sought, demands, coverage, leads)
    }

    fn by_wording_or_return(
        &self,
        sought: Sought<'_, 'a>,
        coverage: &Coverage,
    ) -> Option<BlamedLine> {
        let trials = &self.repairer.trials;
        if sought.failed_case.was_endless() {
            return None;
        }
        let by_wording = self
            .wrong_output(sought, coverage)
            .and_then(|output| output.by_wording(trials, self.part));
        by_wording.or_else(|| {
            returns::blamed_line(trials, self.part, sought.case, sought.failed_case, coverage)
        })
    }

    fn wrong_output<'s>(
        &self,
        sought: Sought<'s, 'a>,
        coverage: &'s Coverage,
    ) -> Option<wording::WrongOutput<'s>> {
        let comparison = self.part.policy.for_group(sought.group.group).comparison;
        wording::WrongOutput::of(comparison, sought.case, sought.failed_case, coverage)
    }

    /// The line that the failing run points to, where no edit proves one.
    fn by_the_run(
        &self,
        sought: Sought<'_, 'a>,
        demands: &Demands<'a>,
        coverage: &Coverage,
        leads: &Leads,
    ) -> Located {
        let trials = &self.repairer.trials;
        let output = self.wrong_output(sought, coverage);
        let mut located = self.by_warning(sought, coverage, leads, output.as_ref());
        if located.blamed_line.is_some() {
            return located;
        }
        if sought.failed_case.was_endless() {
            let invocation = replay(self.part, sought.case, sought.failed_case);
            located.blamed_line = invocation.and_then(|run| loops::stuck_loop(trials, &run));
            return located;
        }
        if demands.passed().is_empty() {
            located.blamed_line = output.and_then(|output| output.by_form(trials));
        }
        if located.blamed_line.is_none()
            && let Some(branch) = branches::deciding(trials, coverage, leads)
        {
            if coverage.has_repetition() {
                located.advice = Some(branches::advice(&branch));
            } else {
                located.blamed_line = Some(branch);
            }
        }
        located
    }

    /// Blames the first warning that is tied to the failure. If none is, the first one in a line that ran is loose.
    fn by_warning(
        &self,
        sought: Sought<'_, 'a>,
        coverage: &Coverage,
        leads: &Leads,
        output: Option<&wording::WrongOutput<'_>>,
    ) -> Located {
        let trials = &self.repairer.trials;
        let prints_at_random = sought.failed_case.verdict == Verdict::WrongAnswer
            && !coverage.is_cut()
            && coverage.trace.output != sought.failed_case.stdout;
        let warnings = self.warnings.in_lines_run(self.runner, trials, coverage);
        for &warning in &warnings {
            let is_printed_there = match output {
                Some(output) => output.is_printed_at(trials, &warning.place),
                // A wrong format prints stray values, which differ from one build to the next.
                None => prints_at_random && coverage.prints_at(trials, &warning.place),
            };
            if is_printed_there || leads.mend_the_line(trials, warning) {
                return Located {
                    blamed_line: Some(warning.clone()),
                    ..Located::default()
                };
            }
        }
        Located {
            loose_warning: warnings.into_iter().next().cloned(),
            ..Located::default()
        }
    }
}

/// The invocation that makes the program do as it did in `case`, with no interactor.
pub fn replay(
    part: &PreparedPart<'_>,
    case: &Case,
    failed_case: &FailedCase,
) -> Option<Invocation> {
    let mut invocation = case.invocation.clone();
    if part.part.interactor.is_some() && invocation.start == Start::Main {
        invocation.stdin = failed_case.heard.clone()?;
    }
    Some(invocation)
}
