//! The trailer holds what our own code inside a program reports about the run. It is written among
//! the program's output, in pieces that each stand between an opening and a closing mark.
//!
//! | Record | Fields |
//! |---|---|
//! | `thrown` | An exception's type and message |
//! | `kinds` | Its type and that type's bases |
//! | `frame` | A file and a line of its stack, innermost first |
//! | `value` | What a call gave, as a literal: see `literal` |
//! | `calling`, `returned` | None: a call's `setup` is done, and then the call itself |
//! | `missing` | Why a call could not reach a function |
//! | `loading`, `loaded` | None: the student's files began, and ceased, to be loaded |
//! | `finished` | None: a driver came to its own end |
//! | `driver_line` | The `FILE:LINE` of a driver that an exception came through |
//! | `head_start` | The microseconds of processor time that a fork server took to start, if that was long |
//! | `test` | What a framework reports: see `suite.rs` |

use std::ops::Range;

use serde::{Deserialize, Serialize};

const OPENING: &[u8] = b"\0fairdice\x1e";
const CLOSING: u8 = 0x1d;
const RECORD_SEPARATOR: char = '\x1e';
const FIELD_SEPARATOR: char = '\x1f';

/// The records of a run. Each record is its kind, followed by its fields.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Trailer(pub Vec<Vec<String>>);

impl Trailer {
    /// Finds where the trailer's pieces stand in `stdout`, including their marks.
    pub fn spans(stdout: &[u8]) -> Vec<Range<usize>> {
        let mut spans = Vec::new();
        let mut searched = 0;
        while let Some(offset) = stdout[searched..]
            .windows(OPENING.len())
            .position(|bytes| bytes == OPENING)
        {
            let start = searched + offset;
            let closing = stdout[start..].iter().position(|&byte| byte == CLOSING);
            searched = closing.map_or(stdout.len(), |length| start + length + 1);
            spans.push(start..searched);
        }
        spans
    }

    /// Reads the trailer and cuts it out of `stdout`, which leaves what the student's code printed.
    pub fn take(stdout: &mut Vec<u8>) -> Self {
        let mut records = Vec::new();
        let mut printed = Vec::with_capacity(stdout.len());
        let mut copied = 0;
        for span in Self::spans(stdout) {
            printed.extend(&stdout[copied..span.start]);
            copied = span.end;
            let after_opening = &stdout[span.start + OPENING.len()..span.end];
            // A piece with no closing mark was cut short, so it cannot be trusted.
            let Some(piece) = after_opening.strip_suffix(&[CLOSING]) else {
                continue;
            };
            for record in with_bytes_escaped(piece).split(RECORD_SEPARATOR) {
                records.push(record.split(FIELD_SEPARATOR).map(str::to_owned).collect());
            }
        }
        printed.extend(&stdout[copied..]);
        *stdout = printed;
        Self(records)
    }

    /// The fields of each record of this kind.
    pub fn records<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a [String]> {
        self.0
            .iter()
            .filter(move |record| record[0] == kind)
            .map(|record| &record[1..])
    }

    /// Returns the first two fields of each record of this kind. A missing field reads as empty.
    pub fn all<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = [&'a str; 2]> {
        self.records(kind)
            .map(|fields| [0, 1].map(|at| fields.get(at).map_or("", String::as_str)))
    }

    /// Returns the first field of the first record of this kind.
    pub fn get<'a>(&'a self, kind: &'a str) -> Option<&'a str> {
        self.all(kind).next().map(|[first, _]| first)
    }

    /// Whether the run ended while the student's files were being loaded, before anything in them was tested.
    pub fn ends_while_loading(&self) -> bool {
        self.records("loading").count() > self.records("loaded").count()
    }
}

/// Spells out the bytes that are not UTF-8. A C string may hold such bytes, and two strings that
/// differ must not read alike.
fn with_bytes_escaped(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02x}")));
    }
    text
}
