//! One edit of a student's file.

use std::ops::Range;

/// The kinds are in order, from the least likely repair to the most likely.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum EditKind {
    /// Another variable in the place of one.
    Variable,
    /// A statement dropped, or moved past the next.
    Deletion,
    /// A value turned into one of another type.
    Conversion,
    /// One more or one less, or one side of an operation alone.
    Neighbour,
    /// A statement added, or moved into or out of a block.
    Structure,
    Operator,
    Constant,
    Type,
    /// One more or one less at the end of a range.
    Range,
    /// `<` for `<=`, and the like.
    Boundary,
    /// A change inside a string.
    Text,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// The index of the file in its source.
    pub file: usize,
    /// The bytes that `text` takes the place of.
    pub span: Range<usize>,
    pub text: String,
    /// The line to point the student to.
    pub line: usize,
    pub kind: EditKind,
    /// The places of an edit that makes one change several times, and otherwise nothing.
    /// `span` and `text` take in all of those places.
    pub repeated_at: Vec<Spot>,
}

/// A place in a file that an edit changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spot {
    pub offset: usize,
    pub line: usize,
}

impl Edit {
    /// Lists the places that the edit changes, in the order of the source.
    pub fn places(&self) -> Vec<Spot> {
        if !self.repeated_at.is_empty() {
            return self.repeated_at.clone();
        }
        vec![Spot {
            offset: self.span.start,
            line: self.line,
        }]
    }
}
