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
    /// The single edits of one that makes a change several times, and otherwise nothing.
    /// `span` and `text` take in all of them.
    pub parts: Vec<Self>,
}

impl Edit {
    /// The single changes that the edit makes, in the order of the source.
    pub fn changes(&self) -> &[Self] {
        if self.parts.is_empty() {
            std::slice::from_ref(self)
        } else {
            &self.parts
        }
    }
}
