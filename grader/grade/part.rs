//! One part's report.

use anyhow::Result;

use super::entrant::Entrant;
use super::marking::{Marking, Outcome};
use super::matching::Choice;
use crate::build::{Findings, Variant};
use crate::exam::{Exam, Paper};
use crate::explain::{self, Sanitizer, Shrinker};
use crate::report::{Failure, GRADER_FAILED, GroupReport, Marks, PartReport, Verdict};
use crate::text::printable;

pub fn grade(exam: &Exam<'_>, paper: &Paper<'_>, choice: &Choice) -> PartReport {
    let mut report = match &choice.entrant {
        None => not_run(paper, Verdict::Missing, None),
        Some(entrant) => grade_entrant(exam, paper, entrant).unwrap_or_else(|error| PartReport {
            files: vec![entrant.path().to_owned()],
            ..not_run(paper, Verdict::GraderError, Some(error_note(&error)))
        }),
    };
    report.notes.extend(choice.notes.iter().cloned());
    report.flags.extend(choice.flags.iter().cloned());
    report
}

pub fn error_note(error: &anyhow::Error) -> String {
    format!("{GRADER_FAILED}: {}", printable(&format!("{error:#}")))
}

/// A part whose every group has the same verdict, for the reason in `note`.
pub fn not_run(paper: &Paper<'_>, verdict: Verdict, note: Option<String>) -> PartReport {
    let score = (verdict != Verdict::GraderError).then_some(Marks(0.0));
    let groups: Vec<_> = (paper.sections.iter().map(|section| section.group))
        .map(|group| GroupReport {
            id: group.id().to_owned(),
            title: group.title().to_owned(),
            verdict,
            score,
            max_score: Marks(paper.part.points_of(group)),
            hidden: group.hidden,
            failure: None,
        })
        .collect();
    PartReport {
        id: paper.part.id().to_owned(),
        title: paper.part.title().to_owned(),
        verdict,
        score,
        max_score: groups.iter().map(|group| group.max_score).sum(),
        score_with_right_format: None,
        files: Vec::new(),
        notes: Vec::from_iter(note),
        flags: Vec::new(),
        groups,
    }
}

pub fn grade_entrant(exam: &Exam<'_>, paper: &Paper<'_>, entrant: &Entrant) -> Result<PartReport> {
    let mut variant = Variant::for_paper(paper);
    let (contestant, findings) = entrant.enter(exam, paper, variant)?;
    let files = entrant.files(&findings);
    let Some(contestant) = contestant else {
        let note = format!("It does not compile: {}", findings.error.unwrap_or_default());
        return Ok(PartReport { files, ..not_run(paper, Verdict::CompileError, Some(note)) });
    };

    let mut marking = Marking::run(contestant);
    if may_expect_narrow_rand(&marking) {
        let narrow = Variant { narrow_rand: true, ..variant };
        let second = entrant.enter(exam, paper, narrow)?.0.map(Marking::run);
        if let Some(second) =
            second.filter(|second| second.score().zip(marking.score()).is_some_and(|(a, b)| a.0 > b.0))
        {
            (marking, variant) = (second, narrow);
        }
    }

    let mut report = PartReport { files, score: marking.score(), ..not_run(paper, Verdict::Accepted, None) };
    let (mut shrinker, sanitizer) =
        (Shrinker::new(&marking.contestant), Sanitizer::new(&marking.contestant, variant));
    for (group, outcome) in report.groups.iter_mut().zip(&marking.outcomes) {
        group.verdict = outcome.verdict();
        group.score = outcome.score(&marking.contestant);
        group.failure = failure(&marking, outcome, &mut shrinker, &sanitizer);
    }
    let mut failed =
        report.groups.iter().map(|group| group.verdict).filter(|&verdict| verdict != Verdict::Accepted);
    report.verdict = if report.score.is_none() {
        Verdict::GraderError
    } else {
        failed.next().unwrap_or(Verdict::Accepted)
    };
    add_remarks(&mut report, &marking, &findings, variant);
    Ok(report)
}

/// Visual Studio's `RAND_MAX` is 32767, and right programs rely on it.
fn may_expect_narrow_rand(marking: &Marking<'_>) -> bool {
    let failed_by_running = |outcome: &Outcome<'_>| {
        ![Verdict::Accepted, Verdict::RuleBroken, Verdict::GraderError].contains(&outcome.verdict())
    };
    marking.contestant.exam.assignment.config.build.visual_studio
        && marking.outcomes.iter().any(failed_by_running)
        && marking.contestant.source.is_some_and(|source| source.mentions(&["rand"]))
}

fn failure(
    marking: &Marking<'_>,
    outcome: &Outcome<'_>,
    shrinker: &mut Shrinker<'_>,
    sanitizer: &Sanitizer<'_>,
) -> Option<Failure> {
    let ((case, fault), group) =
        (outcome.failed.as_ref().filter(|_| outcome.error.is_none())?, outcome.section.group);
    let (case, mut fault) =
        shrinker.shrink(group, case, fault).unwrap_or_else(|| ((*case).clone(), fault.clone()));
    sanitizer.examine(&case.input, &mut fault);
    Some(explain::failure(&marking.contestant, group, &case, fault))
}

fn add_remarks(report: &mut PartReport, marking: &Marking<'_>, findings: &Findings, variant: Variant) {
    let (mut notes, mut flags) = (Vec::new(), Vec::new());
    if marking.is_zeroed()
        && let Some(otherwise) = marking.score_with_right_format()
    {
        report.score_with_right_format = Some(otherwise);
        notes.push(format!(
            "Output in the wrong format scores zero for the whole part. Without that rule it would have {}, and with the format right {otherwise} of {}.",
            Marks::shown(marking.earned()),
            report.max_score
        ));
    }
    for outcome in &marking.outcomes {
        flags.extend(outcome.flags.iter().cloned());
        if outcome.section.group.hidden {
            // A checker's last words may quote a case.
            notes.extend(outcome.error.as_ref().map(|error| error_note(&anyhow::anyhow!("{error}"))));
        } else {
            notes.extend(outcome.notes.iter().cloned().chain(outcome.error.as_ref().map(error_note)));
        }
    }
    if let Some(place) = findings.missing_return.as_ref().filter(|_| report.verdict != Verdict::Accepted) {
        let remark = format!(
            "A function can end without a `return` ({place}). That often works in a debug build and goes wrong in an optimised one like ours, so it may be why this part fails."
        );
        notes.push(remark.clone());
        flags.push(remark);
    }
    let narrow = variant.narrow_rand.then(|| "its 15-bit rand() with RAND_MAX 32767".to_owned());
    let bridged: Vec<_> = findings.bridged.iter().cloned().chain(narrow).collect();
    if !bridged.is_empty() {
        notes.push(format!("Bridged from Visual Studio: {}.", bridged.join(", ")));
    }
    for (remarks, kept) in [(notes, &mut report.notes), (flags, &mut report.flags)] {
        for remark in remarks {
            if !kept.contains(&remark) {
                kept.push(remark);
            }
        }
    }
}
