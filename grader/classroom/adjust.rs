//! A student's result: their report, with the instructor's adjustments.

use super::grading::GradedSubmission;
use crate::formats::roster::Student;
use crate::model::{Adjustment, Change, Marks, Report, StudentResult};
use crate::support::paths::file_name;

pub fn result(
    student: &Student<'_>,
    page: &str,
    assignment: &str,
    graded: &GradedSubmission,
    adjustments: Option<&Vec<Adjustment>>,
) -> StudentResult {
    let (mut report, adjustments) = (graded.report.clone(), adjustments.cloned().unwrap_or_default());
    report
        .add_commands(assignment, |part| part.files.iter().map(|path| file_name(path).to_owned()).collect());
    let held_down = apply(&adjustments, &mut report);
    StudentResult {
        student: student.id.clone(),
        name: student.name.clone(),
        late: student.late,
        feedback: page.to_owned(),
        graded_score: graded.report.score,
        adjustments,
        held_down,
        fingerprints: graded.fingerprints.clone(),
        from_cache: graded.from_cache,
        report,
    }
}

/// Returns a sentence for each mark that is set below what was earned.
fn apply(adjustments: &[Adjustment], report: &mut Report) -> Vec<String> {
    let changed = |score: Option<Marks>, change| match change {
        Change::Mark(mark) => Some(Marks(mark)),
        Change::Penalty(marks) => Some(Marks((score?.0 - marks).max(0.0))),
        Change::Bonus(marks) => Some(Marks(score?.0 + marks)),
        Change::PenaltyPercent(percent) => Some(Marks(score?.0 * (1.0 - percent / 100.0).max(0.0))),
    };
    let mut held_down = Vec::new();
    for adjustment in adjustments {
        let part = report.parts.iter().find(|part| Some(&part.id) == adjustment.part.as_ref());
        if let (Change::Mark(mark), Some(earned)) =
            (adjustment.change, part.map_or(report.score, |part| part.score))
            && Marks(mark).rounded() < earned.rounded()
        {
            held_down.push(format!(
                "The grader gives {earned}, but an adjustment holds the mark lower. {}",
                adjustment.words()
            ));
        }
        match report.parts.iter_mut().find(|part| Some(&part.id) == adjustment.part.as_ref()) {
            Some(part) => {
                part.notes.push(format!(
                    "Your instructor changed this part's mark from {}.",
                    Marks::shown(part.score)
                ));
                part.score = changed(part.score, adjustment.change);
                report.score = report.parts.iter().map(|part| part.score).sum();
            }
            None => report.score = changed(report.score, adjustment.change),
        }
    }
    held_down
}
