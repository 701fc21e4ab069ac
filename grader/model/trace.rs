//! The steps that a student's program took near its mistake.

use std::collections::BTreeMap;
use std::ops::Not;

use serde::{Deserialize, Serialize};

use crate::support::text::has_word;

/// One line that ran.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TraceStep {
    /// The steps of the whole run are counted from 1.
    pub step: usize,
    pub file: String,
    /// In a notebook, `line` counts from the start of this cell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell: Option<usize>,
    pub line: usize,
    /// This is the line as the student wrote it.
    pub text: String,
    /// Each variable that has a value after the line, with that value as text.
    pub values: BTreeMap<String, String>,
    /// These names in `values` have a new value.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changed: Vec<String>,
    /// The step worked out a condition, which came out as this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub condition: Option<bool>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub printed: String,
    /// An exception, a crash or an exit ended the line, so `values` are those from before it.
    #[serde(skip_serializing_if = "Not::not")]
    pub unfinished: bool,
    /// The steps were chosen around this one. A trace has exactly one such step.
    #[serde(skip_serializing_if = "Not::not")]
    pub focus: bool,
}

impl TraceStep {
    pub fn is_on_line_of(&self, other: &Self) -> bool {
        self.file == other.file && self.cell == other.cell && self.line == other.line
    }

    /// Whether the step's line has the name of this variable in it.
    pub fn names(&self, variable: &str) -> bool {
        has_word(&self.text, variable)
    }
}
