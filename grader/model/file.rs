//! Files held in memory, and places in them.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::cells::{self, CellLine};
use crate::support::paths::file_name;
use crate::support::text::{decode, one_line, shorten};

/// A quoted line of source is cut after this many characters.
const MAX_QUOTED_LENGTH: usize = 100;
/// This stands between the words of a `Place::sentence` and the line that it quotes.
const BEFORE_QUOTED_LINE: &str = ":\n    ";

/// The contents of files by their paths, which have `/` between folders.
pub type Files = BTreeMap<String, Vec<u8>>;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct File {
    pub path: String,
    pub bytes: Vec<u8>,
}

impl File {
    /// Returns the line with this number. Lines count from 1, so there is no line 0.
    pub fn place(&self, line: usize) -> Option<Place> {
        if line == 0 {
            return None;
        }
        let source = decode(&self.bytes);
        let lines: Vec<_> = source.lines().take(line).collect();
        Some(Place::among(&self.path, &lines, line))
    }
}

/// A line of a student's file. It is displayed as `main.c, line 4`, or as `lab.ipynb, cell 3, line 2`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    /// In a notebook, this is a line of its script.
    pub line: usize,
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub in_cell: Option<CellLine>,
}

impl Place {
    pub fn new(file: &str, line: usize, text: &str) -> Self {
        let text = if cells::is_notebook(file) {
            cells::as_written(text)
        } else {
            text
        };
        Self {
            file: file.to_owned(),
            line,
            text: quotable(text.replace('\t', " ").trim()),
            in_cell: None,
        }
    }

    /// Returns the place of the line with this number, among the `lines` of `file`.
    pub fn among(file: &str, lines: &[&str], line: usize) -> Self {
        let text = lines.get(line.saturating_sub(1)).unwrap_or(&"");
        let mut place = Self::new(file, line, text);
        if cells::is_notebook(file) {
            place.in_cell = CellLine::of(lines, line);
        }
        place
    }

    /// Writes `In main.c, line 4, <what>:`, and quotes the line below that.
    pub fn sentence(&self, what: &str) -> String {
        format!("In {self}, {what}{BEFORE_QUOTED_LINE}{}", self.text)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = one_line(file_name(&self.file));
        match self.in_cell {
            Some(CellLine { cell, line }) => write!(f, "{name}, cell {cell}, line {line}"),
            None => write!(f, "{name}, line {}", self.line),
        }
    }
}

/// Puts a full stop in place of the line that `text` quotes at its end. Returns `None` unless `text` ends as a
/// `Place::sentence` does.
pub(super) fn without_quoted_line(text: &str) -> Option<String> {
    let (words, quoted_line) = text.rsplit_once(BEFORE_QUOTED_LINE)?;
    if quoted_line.contains('\n') {
        return None;
    }
    Some(format!("{words}."))
}

/// Makes a line of a student's source short and safe to show.
pub(super) fn quotable(text: &str) -> String {
    one_line(&shorten(text, MAX_QUOTED_LENGTH))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_loses_its_quoted_line_whatever_that_holds() {
        let sentence = Place::new("a.py", 2, "if x:\n    y").sentence("it stops");
        let words = without_quoted_line(&sentence);
        assert_eq!(words.as_deref(), Some("In a.py, line 2, it stops."));
        assert_eq!(without_quoted_line("It prints:\n    a\n    b"), None);
    }
}
