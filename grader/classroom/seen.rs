//! What the outputs on disk were made from, by which a later run tells what has changed.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::model::Marks;

pub const SEEN: &str = ".fairdice/seen.json";

/// How things stood for a student when the outputs were last written.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Seen {
    /// This is a digest of all that the student's page shows.
    pub page: String,
    /// This is a digest of the instructor's marks and comments, if there are any.
    pub marking: Option<String>,
    pub work: String,
    pub score: Option<Marks>,
    pub look_again: Option<String>,
    /// The instructor had given this time of handing in.
    pub given_time: Option<String>,
}

/// Reads what the outputs were made from, by student. Without the file, every page is made again.
pub fn read_seen(folder: &Path) -> BTreeMap<String, Seen> {
    fs::read(folder.join(SEEN))
        .ok()
        .and_then(|bytes| serde_json::from_slice(&bytes).ok())
        .unwrap_or_default()
}
