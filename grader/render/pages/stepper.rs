//! What the stepper on a student's page is given: a trace's steps, and the code that they ran.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::model::cells::text_of_cell;
use crate::model::{Failure, File, TraceStep};
use crate::render::steps::{outcome, whereabouts};
use crate::support::text::{decode, one_line, shorten};

/// This many lines that did not run are still shown between two that did, since they hold the `else` and the braces.
const MAX_BRIDGED_LINES: usize = 4;
const MAX_LINE_LENGTH: usize = 120;

#[derive(Default, Serialize)]
pub struct Stepper<'a> {
    rows: Vec<Row>,
    steps: Vec<StepView<'a>>,
}

/// One row of the listing. A row with no number is a heading, or stands for lines that are left out.
#[derive(Serialize)]
struct Row {
    number: Option<usize>,
    text: String,
    #[serde(skip)]
    whereabouts: String,
}

#[derive(Serialize)]
struct StepView<'a> {
    step: &'a TraceStep,
    /// The index of the step's line among the rows.
    row: usize,
    outcome: String,
}

impl<'a> Stepper<'a> {
    pub fn of(failure: &'a Failure, files: &[File]) -> Self {
        let mut sections: Vec<Vec<&TraceStep>> = Vec::new();
        for step in &failure.trace {
            let is_beside = |section: &&mut Vec<&TraceStep>| {
                section[0].file == step.file && section[0].cell == step.cell
            };
            match sections.iter_mut().find(is_beside) {
                Some(section) => section.push(step),
                None => sections.push(vec![step]),
            }
        }
        let mut stepper = Self::default();
        for section in &sections {
            if sections.len() > 1 || section[0].cell.is_some() {
                stepper.add_row(section[0], None, whereabouts(section[0]));
            }
            stepper.add_listing(section, files);
        }
        for step in &failure.trace {
            let place = whereabouts(step);
            let is_its_row = |row: &Row| row.number == Some(step.line) && row.whereabouts == place;
            stepper.steps.push(StepView {
                step,
                row: stepper.rows.iter().position(is_its_row).unwrap_or_default(),
                outcome: outcome(step).join(" and "),
            });
        }
        stepper
    }

    /// Lists the lines of one file or cell that `steps` ran, with the few lines between them.
    fn add_listing(&mut self, steps: &[&TraceStep], files: &[File]) {
        let source = source_of(steps[0], files);
        let lines: Vec<_> = source.lines().collect();
        let numbers: BTreeSet<_> = steps.iter().map(|step| step.line).collect();
        let mut next = numbers.first().copied().unwrap_or(1);
        for number in numbers {
            if number - next > MAX_BRIDGED_LINES {
                self.add_row(steps[0], None, "⋮".to_owned());
                next = number;
            }
            for shown in next..=number {
                let as_traced = steps.iter().find(|step| step.line == shown);
                let text = match lines.get(shown.saturating_sub(1)) {
                    Some(text) => text.trim_end().replace('\t', "    "),
                    None => as_traced.map(|step| step.text.clone()).unwrap_or_default(),
                };
                self.add_row(steps[0], Some(shown), shorten(&text, MAX_LINE_LENGTH));
            }
            next = number + 1;
        }
    }

    fn add_row(&mut self, beside: &TraceStep, number: Option<usize>, text: String) {
        self.rows.push(Row {
            number,
            text: one_line(&text),
            whereabouts: whereabouts(beside),
        });
    }
}

/// The text of the file or the cell that holds `step`. It is empty if that is not among `files`.
fn source_of(step: &TraceStep, files: &[File]) -> String {
    // A report may know a lone file by another name.
    let is_only_file = files.len() == 1;
    let Some(file) = files
        .iter()
        .find(|file| is_only_file || file.path == step.file)
    else {
        return String::new();
    };
    let text = decode(&file.bytes);
    match step.cell {
        Some(cell) => text_of_cell(&text, cell),
        None => text.into_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_listing_bridges_short_gaps_and_each_step_points_at_its_line() {
        let step = |line| TraceStep {
            file: "a.py".into(),
            line,
            ..TraceStep::default()
        };
        let failure = Failure {
            trace: vec![step(20), step(2), step(4), step(20)],
            ..Failure::default()
        };
        let file = File {
            path: "a.py".into(),
            bytes: "x\n".repeat(20).into(),
        };
        let stepper = Stepper::of(&failure, &[file]);
        let numbers: Vec<_> = stepper.rows.iter().map(|row| row.number).collect();
        assert_eq!(numbers, [Some(2), Some(3), Some(4), None, Some(20)]);
        let rows: Vec<_> = stepper.steps.iter().map(|step| step.row).collect();
        assert_eq!(rows, [4, 0, 2, 4]);
    }
}
