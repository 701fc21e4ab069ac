//! The line that a mistake is traced to, as the engine finds it and as a report shows it.

use serde::{Deserialize, Serialize};

use super::cells::{self, CellLine};
use super::file::{File, Place, quotable};
use crate::support::text::decode;

/// How many lines are shown above a blamed line, and how many below.
const CONTEXT_LINES: usize = 2;

/// How a mistake was traced to its line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    Crash,
    Exception,
    Warning,
    Rule,
    Sanitizer,
    Unset,
    Repair,
    /// The line holds the first of a few edits that together repair the program.
    PartialRepair,
    Output,
    Loop,
    Return,
    /// The opposite of the line's condition would give the right answer.
    Condition,
}

/// The line that a mistake is traced to, and what goes wrong there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlamedLine {
    pub place: Place,
    pub evidence: Evidence,
    /// A clause, such as `an index is out of bounds`.
    pub what: String,
}

/// A blamed line in the form that a report shows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    pub file: String,
    /// In a notebook, `line` and `context` count from the start of this cell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cell: Option<usize>,
    pub line: usize,
    pub evidence: Evidence,
    pub certainty: Certainty,
    /// The line and its neighbours, each with its number.
    pub context: Vec<(usize, String)>,
}

impl Location {
    /// Returns the line's number in the whole of `file`, which must be the file that holds it.
    pub fn line_in(&self, file: &File) -> usize {
        let line = self.line;
        let in_script = self
            .cell
            .and_then(|cell| CellLine { cell, line }.in_script(&decode(&file.bytes)));
        in_script.unwrap_or(line)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Certainty {
    /// The program was seen to go wrong at the line.
    Certain,
    /// The line is only inferred to be the wrong one.
    Likely,
}

impl Evidence {
    fn certainty(self) -> Certainty {
        match self {
            Self::Repair
            | Self::PartialRepair
            | Self::Warning
            | Self::Loop
            | Self::Return
            | Self::Condition => Certainty::Likely,
            Self::Crash
            | Self::Exception
            | Self::Rule
            | Self::Sanitizer
            | Self::Unset
            | Self::Output => Certainty::Certain,
        }
    }
}

impl BlamedLine {
    /// Adds the neighbouring lines from `file`, which must be the file that holds the blamed line.
    pub fn location(&self, file: &File) -> Location {
        let mut source = decode(&file.bytes);
        let mut line = self.place.line;
        if let Some(in_cell) = self.place.in_cell {
            source = cells::text_of_cell(&source, in_cell.cell).into();
            line = in_cell.line;
        }
        Location {
            file: self.place.file.clone(),
            cell: self.place.in_cell.map(|in_cell| in_cell.cell),
            line,
            evidence: self.evidence,
            certainty: self.evidence.certainty(),
            context: lines_around(&source, line),
        }
    }

    pub fn sentence(&self) -> String {
        self.place.sentence(&self.what)
    }
}

/// Returns `line` and its neighbours with their numbers, less the indentation that they share.
fn lines_around(source: &str, line: usize) -> Vec<(usize, String)> {
    let first = line.saturating_sub(CONTEXT_LINES).max(1);
    let last = line + CONTEXT_LINES;
    let nearby: Vec<(usize, String)> = (first..=last)
        .zip(source.lines().skip(first - 1))
        .map(|(number, text)| (number, text.replace('\t', "    ")))
        .collect();
    let shared_indent = nearby
        .iter()
        .filter(|(_, text)| !text.trim().is_empty())
        .map(|(_, text)| text.len() - text.trim_start_matches(' ').len())
        .min()
        .unwrap_or(0);

    let mut context = Vec::new();
    for (number, text) in nearby {
        let unindented = text.get(shared_indent..).unwrap_or_default();
        context.push((number, quotable(unindented.trim_end())));
    }
    context
}
