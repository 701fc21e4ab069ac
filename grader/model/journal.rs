//! What markers change by hand: who made each change, when, and what it replaced.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Comment, CommentUse, Marks};

/// One thing that a marker can set. Changes to different slots never conflict.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Slot {
    /// A part's mark has an empty `group`, and the total an empty `part` too.
    Mark {
        student: String,
        part: String,
        group: String,
    },
    Deadline {
        student: String,
    },
    Submitted {
        student: String,
    },
    Level {
        student: String,
        part: String,
        group: String,
        criterion: String,
    },
    /// A comment in the shared list.
    Comment {
        id: String,
    },
    Use(CommentUse),
    Tick {
        student: String,
    },
}

impl Slot {
    pub fn student(&self) -> Option<&str> {
        match self {
            Self::Mark { student, .. }
            | Self::Deadline { student }
            | Self::Submitted { student }
            | Self::Level { student, .. }
            | Self::Use(CommentUse { student, .. })
            | Self::Tick { student } => Some(student),
            Self::Comment { .. } => None,
        }
    }

    /// Stands for the slot in a page, and shows nothing of its student.
    pub fn key(&self) -> String {
        digest(self)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Value {
    /// A mark or a time, written as in the adjustments table.
    Typed {
        text: String,
        reason: String,
    },
    /// The title of a level of a rubric.
    Level(String),
    Comment(Comment),
    /// A comment is at its place, or a student is ticked off.
    Present,
}

/// What a slot holds according to one person. A slot with versions that differ is in conflict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Version {
    /// `None` for a slot that was cleared.
    pub value: Option<Value>,
    /// `None` for a value that was typed into the adjustments table or `comments.json`.
    pub by: Option<Signature>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    pub marker: String,
    pub at: Timestamp,
    /// The browser's tab, so that one person's two tabs do not overwrite each other either.
    pub tab: String,
}

/// The work that was on the marker's screen, and the grader's mark for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Basis {
    pub work: String,
    pub score: Option<Marks>,
}

/// The changes that one key or button made. They are stored, and undone, together.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Save {
    /// The page chooses it, so that a save that is sent twice is made once.
    pub id: String,
    pub by: Signature,
    /// The id of the save that it takes back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undoes: Option<String>,
    /// It is for many students at once, so it does not show that their work was looked at.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub to_many: bool,
    pub changes: Vec<SlotChange>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SlotChange {
    pub slot: Slot,
    /// One version, unless an undo brings back a conflict.
    pub now: Vec<Version>,
    pub was: Vec<Version>,
    /// The ids of the saves whose versions it replaces. This, and never a clock, decides which versions stand.
    pub replaces: Vec<String>,
    /// What the adjustments table or `comments.json` held for the slot, by which a later edit there is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file_had: Option<Value>,
    /// It was also written into that file, which from then on says what its value is.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_file: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
}

/// A short name that changes whenever `data` does.
pub fn digest(data: &impl Serialize) -> String {
    let bytes = serde_json::to_vec(data).unwrap_or_default();
    format!("{:.16}", blake3::hash(&bytes).to_hex())
}
