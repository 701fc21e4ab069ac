//! Grading one submission: each of its parts, side by side, into one report.

use anyhow::Result;
use rayon::prelude::*;

use super::panics::without_panic;
use super::prepare::PreparedAssignment;
use super::program::ProgramLoader;
use super::{intake, part};
use crate::model::{FORMAT, PartReport, Report, Verdict};
use crate::submission::Submission;

/// Grades `submission`. After a fault of ours the report has no mark, and says why.
pub fn grade(
    assignment: &PreparedAssignment<'_>,
    loader: ProgramLoader<'_>,
    submission: &Submission,
) -> Report {
    match without_panic(|| try_to_grade(assignment, loader, submission)) {
        Ok(report) => report,
        Err(error) => ungraded(assignment, &error),
    }
}

fn try_to_grade(
    assignment: &PreparedAssignment<'_>,
    loader: ProgramLoader<'_>,
    submission: &Submission,
) -> Result<Report> {
    let matched = intake::assign(assignment, loader, submission)?;
    let parts_with_work = (&assignment.parts, &matched.choices, &matched.tests).into_par_iter();
    let parts: Vec<_> = parts_with_work
        .filter(|(prepared, _, _)| prepared.is_graded)
        .map(|(prepared, choice, tests)| part::grade(prepared, loader, choice, tests))
        .collect();
    let was_graded = |path: &String| parts.iter().any(|part| part.files.contains(path));
    let mut ignored = matched.ignored;
    ignored.retain(|ignored| !was_graded(&ignored.file));
    Ok(Report {
        ignored,
        ..report(assignment, parts)
    })
}

/// Adds the feedback to `report`, which has only marks. If that fails, the marks still stand.
pub fn add_feedback(
    assignment: &PreparedAssignment<'_>,
    loader: ProgramLoader<'_>,
    submission: &Submission,
    mut report: Report,
) -> Report {
    let explained = without_panic(|| {
        let choices = intake::assign(assignment, loader, submission)?.choices;
        let marked_parts = (&assignment.parts, &choices, report.parts.clone()).into_par_iter();
        let parts = marked_parts
            .map(|(prepared, choice, marked)| part::add_feedback(prepared, loader, choice, marked));
        Ok(parts.collect())
    });
    if let Ok(parts) = explained {
        report.parts = parts;
    }
    report
}

/// The report for a submission that a fault of ours kept from being graded.
pub fn ungraded(assignment: &PreparedAssignment<'_>, error: &anyhow::Error) -> Report {
    let mut parts = Vec::new();
    for prepared in assignment.parts.iter().filter(|part| part.is_graded) {
        let note = part::error_note(error);
        parts.push(part::not_run(prepared, Verdict::GraderError, Some(note)));
    }
    report(assignment, parts)
}

fn report(prepared: &PreparedAssignment<'_>, parts: Vec<PartReport>) -> Report {
    Report {
        format: FORMAT,
        assignment: prepared.assignment.name().to_owned(),
        seed: prepared.seed,
        fingerprint: prepared.fingerprint.clone(),
        score: parts.iter().map(|part| part.score).sum(),
        score_so_far: None,
        max_score: parts.iter().map(|part| part.max_score).sum(),
        parts,
        warnings: prepared.warnings.clone(),
        ignored: Vec::new(),
    }
}
