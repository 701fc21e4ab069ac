//! What a report shows of a failed case. Its JSON is a contract: see `docs/json.md`.

use serde::{Deserialize, Serialize};

use super::blamed_line::Location;
use super::file::without_quoted_line;
use super::mistake::Reason;
use super::pictures::ShownPictures;
use super::trace::TraceStep;

/// The one failed case that a report shows for a group.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Failure {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    /// These are the names of the files that the program was given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    /// This is the function call or the test that failed, if the case is one.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub call: String,
    /// The case is a hidden group's, though this group may not be hidden.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
    pub input: String,
    pub expected: String,
    pub actual: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub stderr: String,
    pub hint: String,
    /// This is what the author wrote for a student who fails the case. `hint` starts with it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author_hint: Option<String>,
    pub mistake: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    /// This is the blamed line as it reads once it is repaired.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    /// This is the repaired line even where the `hints` setting withholds `fix`. It tells which
    /// students made the same mistake, and no `StudentReport` has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repair: Option<String>,
    pub reason: Reason,
    /// This is the name of the case that failed, before shrinking.
    pub case: String,
    pub details: Vec<String>,
    pub diff: Vec<DiffLine>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pictures: Option<ShownPictures>,
    /// These are the steps that the program took near the mistake. Only one failure of a cause has them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub trace: Vec<TraceStep>,
    /// This says how far the values in `trace` can be trusted, if some rest on a variable that was never set.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trace_note: Option<String>,
    /// After the program's paths, these arguments make `grader check` fail in this way again.
    pub rerun_arguments: Vec<String>,
    pub reproduce: String,
}

impl Failure {
    /// Gives the hint without its quoted line, if `location` shows that line in its context.
    ///
    /// A failure with a location has a hint that ends in its blamed line's sentence (see `Mistake::told`). Reports
    /// store that hint whole, so the line is taken off here.
    pub fn words(&self) -> String {
        if self.location.is_some()
            && let Some(words) = without_quoted_line(&self.hint)
        {
            return words;
        }
        self.hint.clone()
    }

    /// Makes the hint start with what the author wrote.
    pub fn with_author_hint(mut self, author_hint: Option<String>) -> Self {
        if let Some(text) = &author_hint {
            let full_stop = if text.ends_with(char::is_alphanumeric) {
                "."
            } else {
                ""
            };
            self.hint = format!("{text}{full_stop} {}", self.hint);
        }
        self.author_hint = author_hint;
        self
    }

    /// Says whether both failures are told as one cause.
    pub fn has_cause_of(&self, other: &Self) -> bool {
        if let (Some(here), Some(there)) = (&self.location, &other.location) {
            return here.file == there.file && here.cell == there.cell && here.line == there.line;
        }
        if self.mistake != other.mistake {
            return false;
        }
        if self.reason != Reason::Symptom {
            return true;
        }
        // The same symptom is no sign of the same cause, unless more than the symptom is the same.
        let is_same_case =
            self.input == other.input && self.args == other.args && self.call == other.call;
        let neither_has_a_line = self.location.is_none() && other.location.is_none();
        is_same_case || (neither_has_a_line && self.hint == other.hint)
    }
}

/// Which of the two outputs has a line of a diff.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Both,
    Expected,
    Actual,
    /// This line stands for lines that are not shown.
    Folded,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DiffLine {
    pub side: Side,
    pub before: String,
    /// These are the characters that differ, with invisible ones drawn.
    pub marked: String,
    pub after: String,
}
