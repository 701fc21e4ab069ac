//! One student's row in the table of the class report.

use serde::Serialize;

use crate::classroom::mistakes::SharedCause;
use crate::classroom::output_folder::staff_path;
use crate::model::{Marks, PartReport, StudentResult};
use crate::support::text::shorten;

const MAX_ADJUSTMENT_CHARACTERS: usize = 60;

#[derive(Serialize)]
pub struct Row<'a> {
    student: &'a str,
    name: &'a str,
    /// This is the staff's page for a student with a hidden failure, and otherwise the student's.
    page: String,
    marker: Option<&'a str>,
    conflict: bool,
    late: bool,
    is_pending: bool,
    adjustments: Vec<String>,
    /// Each part's mark comes with whether a failure cost any of it.
    parts: Vec<(Option<Marks>, bool)>,
    total: Option<Marks>,
    mistakes: Vec<String>,
}

impl<'a> Row<'a> {
    pub fn of(result: &'a StudentResult, causes: &[SharedCause<'_>]) -> Self {
        let report = &result.report;
        let page = if result.has_hidden_failure() {
            staff_path(&result.feedback)
        } else {
            result.feedback.clone()
        };
        let mut adjustments = Vec::new();
        for change in result.changes() {
            let words = change.titled_words(report);
            adjustments.push(shorten(&words, MAX_ADJUSTMENT_CHARACTERS));
        }
        let mut parts = Vec::new();
        for part in &report.parts {
            parts.push((part.score, has_lost_marks(part)));
        }
        let mut mistakes = Vec::new();
        for cause in causes {
            if !mistakes.contains(&cause.title) {
                mistakes.push(cause.title.clone());
            }
        }
        Self {
            student: &result.student,
            name: &result.shown_name,
            page,
            marker: result.marker.as_deref(),
            conflict: result.conflict,
            late: result.late,
            is_pending: result.awaits_a_mark(),
            adjustments,
            parts,
            total: report.score,
            mistakes,
        }
    }
}

/// Says whether a failure cost the part any marks. An adjustment may have given them all back.
fn has_lost_marks(part: &PartReport) -> bool {
    let is_short = |score: Option<Marks>, most: Marks| {
        score.is_none_or(|score| score.rounded() < most.rounded())
    };
    let mut failed = part
        .groups
        .iter()
        .filter(|group| group.verdict.is_failure());
    is_short(part.score, part.max_score)
        && failed.any(|group| is_short(group.score, group.max_score))
}
