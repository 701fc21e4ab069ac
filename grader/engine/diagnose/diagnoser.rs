//! Explaining a part's failures: each is shrunk, traced to a line, named, and then described.

use super::describe;
use super::findings::{self, Finding};
use super::inspection;
use super::judged_cases::passed_cases;
use super::locate::{Located, Locator, Repair, Sought, replay};
use super::naming::{self, Instance};
use super::shrink::Shrinker;
use crate::engine::checks::screen;
use crate::engine::costs;
use crate::engine::execute::{Manner, ProgramRunner, Purpose};
use crate::engine::prepare::{PreparedGroup, PreparedPart, Reference};
use crate::engine::program::{Feedback, ProgramLoader};
use crate::engine::trace::Tracer;
use crate::languages::Build;
use crate::model::{
    BlamedLine, Case, FailedCase, Failure, GroupReport, Hints, Location, Mistake, Start, Verdict,
};
use crate::support::text::{excerpt, printable, shorten};

const MAX_STDERR_BYTES: usize = 2 << 10;
const MAX_REPAIR_LENGTH: usize = 2 << 10;

/// Explains the failures of one program on one part.
pub struct Diagnoser<'a> {
    part: &'a PreparedPart<'a>,
    runner: &'a ProgramRunner<'a>,
    feedback: Feedback,
    shrinker: Shrinker<'a>,
    /// This is `None` where no line is looked for.
    locator: Option<Locator<'a>>,
    /// Whether the program is also run in a build that checks itself, which is called an inspection.
    inspects: bool,
    /// Whether a visible failure has had a finding, by its crash or by an inspection.
    has_had_a_finding: bool,
    /// What was found in visible failures that may not be why they fail.
    loose_findings: Vec<BlamedLine>,
    pub tracer: Tracer<'a>,
}

impl<'a> Diagnoser<'a> {
    /// `groups` has the marks of the part's groups. A program whose `build` is suspect is inspected
    /// however little feedback is asked for.
    pub fn new(
        loader: ProgramLoader<'a>,
        part: &'a PreparedPart<'a>,
        runner: &'a ProgramRunner<'a>,
        groups: &[GroupReport],
        build: Option<&Build>,
    ) -> Self {
        let is_suspect = build.is_some_and(|build| build.is_suspect);
        let is_full = loader.feedback == Feedback::Full;
        let gives_hints = part.policy.hints != Hints::None;
        let has_failure = groups.iter().any(|group| group.failure.is_some());
        let locator = if is_full && gives_hints && has_failure {
            Locator::new(loader, part, runner, passed_cases(part, groups))
        } else {
            None
        };
        // For a program that passes all, a second slow build would cost more than all the rest.
        let passes_all = groups.iter().all(|group| !group.verdict.is_failure());
        let is_spared = passes_all && !loader.is_thorough && is_slow_to_build(runner);
        Self {
            part,
            runner,
            feedback: loader.feedback,
            shrinker: Shrinker::new(runner, part),
            locator,
            inspects: gives_hints && (is_suspect || (is_full && !is_spared)),
            has_had_a_finding: false,
            loose_findings: Vec::new(),
            tracer: Tracer::new(loader, part, runner),
        }
    }

    /// The failure that a report shows for `group`, whose mark rests on the given failed case.
    pub fn failure(
        &mut self,
        group: &'a PreparedGroup<'a>,
        marked_case: &Case,
        marked_failed_case: &FailedCase,
    ) -> Failure {
        let marked = Instance {
            case: marked_case,
            failed_case: marked_failed_case,
        };
        let (case, mut failed_case) = self.smallest(group, marked);
        let repair = self.blame(group, &case, &mut failed_case);
        if self.feedback == Feedback::Full {
            self.name_mistake(group, &case, &mut failed_case, marked, repair.as_ref());
            failed_case.typed = self.typed_lines(&case, &failed_case);
        }
        if self.part.policy.hints == Hints::None {
            remove_hints(&case, &mut failed_case);
        }
        self.tracer.remember(group, &case, &failed_case);
        self.describe(group, &case, failed_case, repair)
    }

    /// The smallest case that is found to fail as `marked` does, which may be that case itself.
    fn smallest(&mut self, group: &PreparedGroup<'_>, marked: Instance<'_>) -> (Case, FailedCase) {
        let Instance { case, failed_case } = marked;
        // An author's hint speaks of the case's own input.
        let may_shrink =
            self.feedback == Feedback::Full && case.hint.is_none() && !self.part.is_typed;
        if may_shrink && let Some(smaller) = self.shrinker.shrink(group, case, failed_case) {
            return smaller;
        }
        (case.clone(), failed_case.clone())
    }

    /// The line that the run ended at, or else what a build that checks itself finds.
    fn finding(&self, case: &Case, failed_case: &mut FailedCase) -> Option<Finding> {
        if let Some(finding) = Finding::take_from(failed_case) {
            return Some(finding);
        }
        // An interactor that broke off leaves the program reading past the end of its input.
        let was_broken_off =
            failed_case.heard.is_some() && failed_case.verdict != Verdict::RuntimeError;
        if !self.inspects || was_broken_off {
            return None;
        }
        let invocation = replay(self.part, case, failed_case)?;
        Finding::by_inspection(self.runner, invocation, failed_case)
    }

    /// Traces the mistake to a line, and returns the repair if one is found.
    fn blame(
        &mut self,
        group: &'a PreparedGroup<'a>,
        case: &Case,
        failed_case: &mut FailedCase,
    ) -> Option<Repair> {
        let finding = self.finding(case, failed_case);
        let sought = Sought {
            group,
            case,
            failed_case,
            finding: finding.as_ref(),
        };
        let located = self
            .locator
            .as_mut()
            .and_then(|locator| locator.locate(sought));
        let located = located.unwrap_or_else(|| Located {
            finding_explains: findings::shows_in(case, failed_case),
            ..Located::default()
        });

        let is_hidden = case.is_hidden || group.group.hidden;
        self.has_had_a_finding |= finding.is_some() && !is_hidden;
        let mut loose_finding = located.loose_warning;
        // A finding that is not the cause is still worth a note, and comes before any warning.
        match finding {
            Some(finding) if located.finding_explains || finding.is_the_failure() => {
                finding.become_cause(&mut failed_case.mistake, located.blamed_line);
            }
            finding => {
                failed_case.mistake.blamed_line = located.blamed_line.map(Box::new);
                loose_finding = finding.map(|finding| finding.blamed_line).or(loose_finding);
            }
        }
        if let Some(advice) = located.advice {
            failed_case.mistake.hint += &format!(" {advice}");
        }
        match loose_finding {
            // A note would tell the student of a hidden case, so this stays with its failure.
            Some(loose) if is_hidden => failed_case.details.push(loose_note(&loose)),
            Some(loose) => self.loose_findings.push(loose),
            None => {}
        }
        located.repair
    }

    /// The notes on what was found in the failures, and may not be why they fail.
    pub fn notes(&self) -> Vec<String> {
        self.loose_findings.iter().map(loose_note).collect()
    }

    /// Gives the mistake its kind, such as an overflow, if several failed cases show the same one.
    fn name_mistake(
        &self,
        group: &PreparedGroup<'_>,
        case: &Case,
        failed_case: &mut FailedCase,
        marked: Instance<'_>,
        repair: Option<&Repair>,
    ) {
        // A built-in assignment has its own names for mistakes.
        if matches!(self.part.reference, Reference::BuiltIn(_)) {
            return;
        }
        let shown = Instance { case, failed_case };
        let repair_kind = repair.map(|repair| repair.kind);
        let Some(kind) = naming::kind(self.runner, self.part, group, shown, marked, repair_kind)
        else {
            return;
        };
        let hint = failed_case.mistake.hint_and(kind.sentence);
        failed_case.mistake = Mistake {
            blamed_line: failed_case.mistake.blamed_line.take(),
            ..Mistake::new(kind.id, hint)
        };
    }

    /// What was typed after each prompt, as a run at a terminal shows.
    fn typed_lines(&self, case: &Case, failed_case: &FailedCase) -> Vec<[String; 2]> {
        let invocation = &case.invocation;
        // A built-in assignment and an interactor each show the dialogue in their own way.
        let has_dialogue = matches!(self.part.reference, Reference::BuiltIn(_))
            || self.part.part.interactor.is_some();
        if has_dialogue || failed_case.stdout.is_empty() || !self.runner.can_type(invocation) {
            return Vec::new();
        }
        let sample = failed_case.sample;
        match self
            .runner
            .run(invocation, sample, Purpose::Feedback, Manner::Terminal)
        {
            Ok(run) => screen::typed_lines(&invocation.stdin, &run.stdout, &run.turns),
            Err(_) => Vec::new(),
        }
    }

    /// The failure as `describe` has it, with the standard error, the place and the repair.
    fn describe(
        &self,
        group: &PreparedGroup<'_>,
        case: &Case,
        failed_case: FailedCase,
        repair: Option<Repair>,
    ) -> Failure {
        let mut stderr = excerpt(&failed_case.stderr, MAX_STDERR_BYTES);
        if let Some(source) = self.runner.source {
            stderr = source.language.own_words(&stderr);
        }
        let location = self.location(&failed_case.mistake);
        let repair = repair.map(|repair| printable(&shorten(&repair.lines, MAX_REPAIR_LENGTH)));
        // The instructor always sees the repair, and the student only if the policy says so.
        let fix = if self.part.policy.hints == Hints::Fix {
            repair.clone()
        } else {
            None
        };
        Failure {
            stderr,
            location,
            fix,
            repair,
            ..describe::failure(self.part, group, case, failed_case)
        }
    }

    fn location(&self, mistake: &Mistake) -> Option<Location> {
        if self.part.policy.hints == Hints::None {
            return None;
        }
        let blamed_line = mistake.blamed_line.as_ref()?;
        let mut files = self.runner.source?.files.iter();
        let file = files.find(|file| file.path == blamed_line.place.file)?;
        Some(blamed_line.location(file))
    }

    /// Looks for undefined behaviour in the groups that were `passed`, unless a failure has shown
    /// some already.
    pub fn luck(&self, passed: &[&PreparedGroup<'_>]) -> Option<BlamedLine> {
        if !self.inspects || self.has_had_a_finding || self.part.part.interactor.is_some() {
            return None;
        }
        let mistake = inspection::survey(self.runner, passed)?;
        Some(*mistake.blamed_line?)
    }
}

fn loose_note(finding: &BlamedLine) -> String {
    format!(
        "This is worth mending too, though it may not be why a case fails. {}",
        finding.sentence()
    )
}

fn is_slow_to_build(runner: &ProgramRunner<'_>) -> bool {
    let editing = runner.source.and_then(|source| source.language.editing());
    editing.is_some_and(costs::is_slow_to_build)
}

/// Takes out all that points to a line, for a policy that gives no hints.
fn remove_hints(case: &Case, failed_case: &mut FailedCase) {
    // A broken rule or a warning, which needs no run, says nothing without its line.
    if case.invocation.start != Start::Nothing {
        failed_case.mistake.blamed_line = None;
    }
    if failed_case.verdict == Verdict::RuntimeError {
        failed_case.stderr.clear();
    }
}
