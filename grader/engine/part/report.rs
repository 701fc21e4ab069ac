//! Writing a part's verdicts, marks, notes and flags into its report.

use anyhow::anyhow;

use crate::engine::prepare::{PreparedGroup, PreparedPart};
use crate::engine::score::{GroupOutcome, MarkedPart};
use crate::languages::Build;
use crate::model::{Failure, GroupReport, Marks, PartReport, Verdict};
use crate::support::text::{printable, quote};

const HOW_TO_SEE_MORE: &str = "The teacher can see more with `grader check --show-hidden`.";

/// Makes the report of a part whose every automatic group has `verdict`, for the reason in `note`.
pub fn not_run(prepared: &PreparedPart<'_>, verdict: Verdict, note: Option<String>) -> PartReport {
    // A fault of ours is never a student's zero.
    let score = if verdict == Verdict::GraderError {
        None
    } else {
        Some(Marks(0.0))
    };
    let mut groups = Vec::new();
    for &PreparedGroup { group, .. } in &prepared.groups {
        groups.push(GroupReport {
            id: group.id().to_owned(),
            title: group.title().to_owned(),
            verdict: if group.manual {
                Verdict::Pending
            } else {
                verdict
            },
            score: if group.manual { None } else { score },
            manual: group.manual,
            undecided: false,
            max_score: Marks(prepared.part.points_of(group)),
            hidden: group.hidden,
            extra_credit: group.extra_credit,
            failure: None,
        });
    }
    PartReport {
        id: prepared.part.id().to_owned(),
        title: prepared.part.title().to_owned(),
        verdict,
        score,
        max_score: groups
            .iter()
            .filter(|group| !group.extra_credit)
            .map(|group| group.max_score)
            .sum(),
        score_so_far: None,
        score_with_right_format: None,
        zeroed_note: None,
        files: Vec::new(),
        notes: Vec::from_iter(note.clone()),
        problem: note,
        hidden_problem: None,
        flags: Vec::new(),
        groups,
    }
}

/// Words the note on a fault of ours.
pub fn error_note(error: &anyhow::Error) -> String {
    format!(
        "The grader failed, so no mark is given: {}",
        printable(&format!("{error:#}"))
    )
}

/// Makes a report with every verdict and mark. Each failure has only the name of its case so far.
pub fn report_of_marks(part: &PreparedPart<'_>, marked: &MarkedPart<'_>) -> PartReport {
    let mut report = not_run(part, Verdict::Accepted, None);
    for (group, outcome) in report.groups.iter_mut().zip(&marked.outcomes) {
        group.verdict = outcome.verdict();
        if group.verdict == Verdict::Pending && !group.manual {
            group.undecided = true;
            group.manual = true;
        }
        group.score = if group.manual {
            None
        } else {
            marked.scorer.score(outcome)
        };
        group.failure = outcome.failure().map(|(case, _)| Failure {
            case: case.name.clone(),
            ..Failure::default()
        });
    }
    report.score = marked.score();
    report.verdict = match report.score {
        Some(_) => first_failing_verdict(marked).unwrap_or(Verdict::Accepted),
        None => Verdict::GraderError,
    };
    report
}

/// Finds the verdict of the first group that failed in its own right, and not for how others went.
fn first_failing_verdict(marked: &MarkedPart<'_>) -> Option<Verdict> {
    let by_own_cases = marked
        .outcomes
        .iter()
        .filter(|outcome| !outcome.is_lost_by_others());
    by_own_cases
        .map(|outcome| outcome.verdict())
        .find(|verdict| verdict.is_failure())
}

/// Tells a student of the groups that their copy of the assignment leaves out, if there are any.
pub fn withheld_note(prepared: &PreparedPart<'_>) -> Option<String> {
    let withheld = &prepared.part.withheld;
    if withheld.is_empty() {
        return None;
    }
    let groups: Vec<_> = withheld
        .iter()
        .map(|group| format!("{} ({})", group.title, Marks(group.points.0)))
        .collect();
    let marks: Marks = withheld.iter().map(|group| Marks(group.points.0)).sum();
    Some(format!(
        "Another {marks} marks cannot be checked at home: {}.",
        groups.join(", ")
    ))
}

/// Tells the student if wrong format has cost the whole part.
pub fn add_zeroed_note(report: &mut PartReport, marked: &MarkedPart<'_>) {
    if !marked.is_zeroed() {
        return;
    }
    let Some(with_right_format) = marked.score_with_right_format() else {
        return;
    };
    let note = format!(
        "Output in the wrong format scores zero for the whole part. Without that rule it would have {}, \
         and with the format right {with_right_format} of {}.",
        Marks::shown(marked.earned()),
        report.max_score
    );
    report.score_with_right_format = Some(with_right_format);
    report.zeroed_note = Some(note.clone());
    report.notes.push(note);
}

/// Adds the notes and flags that came up while each group was marked.
pub fn add_messages_of_groups(report: &mut PartReport, outcomes: &[GroupOutcome<'_>]) {
    for outcome in outcomes {
        let group = outcome.group.group;
        add_new(&mut report.flags, &outcome.flags);
        if !group.hidden {
            add_new(&mut report.notes, &outcome.notes);
        }
        if let Some(why) = outcome.undecided() {
            let title = quote(group.title());
            let note = format!("{title} has no mark until a person has looked at your code.");
            let flag = format!("{title} waits for a mark by hand: {why}.");
            add_new(&mut report.notes, [&note]);
            add_new(&mut report.flags, [&flag]);
        }
        if let Some(error) = &outcome.error {
            // The causes of an error may quote a case, so a hidden group shows only its first message.
            let note = if group.hidden {
                if report.problem.is_none() {
                    report.hidden_problem = Some(error_note(error));
                }
                error_note(&anyhow!("{error}. {HOW_TO_SEE_MORE}"))
            } else {
                error_note(error)
            };
            add_new(&mut report.notes, [&note]);
            if report.problem.is_none() {
                report.problem = Some(note);
            }
        }
    }
}

/// Adds what the build had to say. Its guesses about the program matter only if something failed.
pub fn add_messages_of_build(report: &mut PartReport, build: &Build) {
    if report.verdict != Verdict::Accepted {
        add_new(&mut report.notes, &build.notes_on_failure);
        add_new(&mut report.flags, &build.notes_on_failure);
    }
    add_new(&mut report.notes, &build.notes);
}

/// Adds those of `messages` that `list` does not have yet.
pub fn add_new<'a>(list: &mut Vec<String>, messages: impl IntoIterator<Item = &'a String>) {
    for message in messages {
        if !list.contains(message) {
            list.push(message.clone());
        }
    }
}
