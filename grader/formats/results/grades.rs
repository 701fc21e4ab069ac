//! Writing `grades.csv`, which has a row for each student.

use std::io::Write;

use anyhow::Result;

use crate::formats::formula_guard::as_text;
use crate::model::{Assignment, Marks, StudentResult};

pub const GRADES: &str = "grades.csv";

pub fn write_grades(
    file: &mut dyn Write,
    assignment: &Assignment,
    class: &[StudentResult],
) -> Result<()> {
    let mut header = vec!["student", "name"];
    header.extend(assignment.config.part_ids());
    header.extend(["total", "late", "adjustment", "reason"]);

    let mut table = csv::Writer::from_writer(file);
    table.write_record(header)?;
    for result in class {
        table.write_record(row_of_grades(result))?;
    }
    Ok(table.flush()?)
}

fn row_of_grades(result: &StudentResult) -> Vec<String> {
    let reasons: Vec<_> = result
        .changes()
        .map(|change| change.reason.as_str())
        .filter(|reason| !reason.is_empty())
        .collect();
    let late = if result.late { "yes" } else { "" };

    let mut row = vec![as_text(&result.student), as_text(&result.name)];
    row.extend(result.report.parts.iter().map(|part| mark_cell(part.score)));
    row.push(mark_cell(result.report.score));
    row.push(late.to_owned());
    row.push(mark_cell(net_adjustment(result)));
    row.push(as_text(&reasons.join("; ")));
    row
}

/// Says how far the adjustments moved the total, for a student who has any.
fn net_adjustment(result: &StudentResult) -> Option<Marks> {
    if result.changes().count() == 0 {
        return None;
    }
    Some(Marks(result.report.score?.0 - result.graded_score?.0))
}

fn mark_cell(marks: Option<Marks>) -> String {
    marks.map(|marks| marks.to_string()).unwrap_or_default()
}
