//! The kind of thing that a student did wrong, with its hint.

use serde::{Deserialize, Serialize};

use crate::model::BlamedLine;

/// What the grader itself needs to know of a mistake. No decision reads a mistake's id or words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// The mistake is known, and its hint names it.
    #[default]
    Named,
    /// Only a symptom is known, such as a crash or a different output.
    Symptom,
    /// The time ran out, perhaps in an endless loop.
    OutOfTime,
    /// The program ends, but too slowly.
    TooSlow,
    /// The program's results were not found in its output, so they may still be right.
    Unreadable,
}

/// A kind of mistake, and the hint for this instance of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// Names the kind of mistake. Failures with one id are told as one cause, and an input is
    /// only shrunk for as long as the id stays the same.
    pub id: &'static str,
    pub hint: String,
    pub reason: Reason,
    pub blamed_line: Option<Box<BlamedLine>>,
    /// Whether all that is known is that the output has too few or too many lines. The diagnosis
    /// may then replace this mistake with a more exact one.
    pub is_only_line_count: bool,
    /// Whether the program asked for more input than the case has.
    pub is_end_of_input: bool,
}

impl Mistake {
    pub fn new(id: &'static str, hint: impl Into<String>) -> Self {
        Self {
            id,
            hint: hint.into(),
            reason: Reason::Named,
            blamed_line: None,
            is_only_line_count: false,
            is_end_of_input: false,
        }
    }

    /// Sets the line that the mistake is traced to.
    pub fn at(self, blamed_line: Option<BlamedLine>) -> Self {
        Self {
            blamed_line: blamed_line.map(Box::new),
            ..self
        }
    }

    /// Returns the hint, followed by a sentence that quotes the blamed line if there is one.
    pub fn told(&self) -> String {
        match &self.blamed_line {
            Some(blamed_line) => self.hint_and(&blamed_line.sentence()),
            None => self.hint.clone(),
        }
    }

    /// Returns the hint with `sentence` after it. That gets a line of its own if the hint ends in a quotation.
    pub fn hint_and(&self, sentence: &str) -> String {
        let last_line = self.hint.lines().last().unwrap_or_default();
        let gap = if last_line.starts_with(' ') {
            '\n'
        } else {
            ' '
        };
        format!("{}{gap}{sentence}", self.hint)
    }

    pub fn because(self, reason: Reason) -> Self {
        Self { reason, ..self }
    }
}
