//! Grading one submission: match programs to parts, build, mark, explain.

mod entrant;
mod marking;
mod matching;
mod part;

use rayon::prelude::*;

pub use self::entrant::Entrant;
pub use self::marking::mark_section;
pub use self::matching::sources;
pub use self::part::grade_entrant;
use crate::exam::Exam;
use crate::report::{FORMAT, PartReport, Report, Verdict};
use crate::submission::Submission;

pub fn grade(exam: &Exam<'_>, submission: &Submission) -> Report {
    let matched = match matching::assign(exam, submission) {
        Ok(matched) => matched,
        Err(error) => return ungraded(exam, &error),
    };
    let papers = exam.papers.par_iter().zip(&matched.choices).filter(|(paper, _)| paper.graded);
    let parts: Vec<_> = papers.map(|(paper, choice)| part::grade(exam, paper, choice)).collect();
    let mut ignored = matched.ignored;
    ignored.retain(|ignored| parts.iter().all(|part| !part.files.contains(&ignored.file)));
    Report { ignored, ..report(exam, parts) }
}

/// The report for a submission that a fault of ours kept from being graded.
pub fn ungraded(exam: &Exam<'_>, error: &anyhow::Error) -> Report {
    let papers = exam.papers.iter().filter(|paper| paper.graded);
    report(
        exam,
        papers
            .map(|paper| part::not_run(paper, Verdict::GraderError, Some(part::error_note(error))))
            .collect(),
    )
}

fn report(exam: &Exam<'_>, parts: Vec<PartReport>) -> Report {
    Report {
        format: FORMAT,
        assignment: exam.assignment.name().to_owned(),
        seed: exam.seed,
        score: parts.iter().map(|part| part.score).sum(),
        max_score: parts.iter().map(|part| part.max_score).sum(),
        parts,
        warnings: exam.host.warnings(),
        ignored: Vec::new(),
    }
}
