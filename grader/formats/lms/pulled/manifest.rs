//! The file in which `grader pull` says who is in the course, and whose each attempt is.

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::formats::stated_format::stated_format;

/// This folder of a pulled folder holds the manifest, the lock and unfinished downloads.
pub const OWN_FOLDER: &str = ".fairdice-pull";
pub const MANIFEST: &str = "manifest.json";
/// Raise this number when an older grader would misread a manifest.
pub const FORMAT: u32 = 1;

/// The fields are a contract: see `docs/sync.md`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    /// This is "Canvas" or "Moodle".
    pub platform: String,
    /// This is the address of the assignment's page.
    pub url: String,
    pub title: String,
    /// This is the platform's due date for students who have none of their own.
    pub due: Option<Timestamp>,
    /// Everyone who was in the course at any pull is listed, with or without work.
    pub students: Vec<Person>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Person {
    /// This is the platform's user id, which is the same in every assignment.
    pub id: String,
    pub name: String,
    pub login: Option<String>,
    pub email: Option<String>,
    /// This is the number that the institution gave the student.
    pub number: Option<String>,
    /// The student was in the course at an earlier pull, and is not any more.
    #[serde(default)]
    pub withdrawn: bool,
    /// The platform expects no work of the student for this assignment.
    #[serde(default)]
    pub excused: bool,
    /// This is the platform's id of the team whose work the student handed in.
    pub team: Option<String>,
    /// The student's extension ends at this time.
    pub deadline: Option<Timestamp>,
    /// The oldest attempt comes first.
    #[serde(default)]
    pub attempts: Vec<Attempt>,
    /// These are sentences for the instructor.
    #[serde(default)]
    pub flags: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    pub submitted: Timestamp,
    /// The files are in the folder of this name. The members of a team share it.
    pub folder: String,
}

impl Manifest {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let damaged = || {
            format!("{OWN_FOLDER}/{MANIFEST} is damaged; delete it, and run `grader pull` again")
        };
        // An editor may have saved the file with a byte-order mark, or in UTF-16.
        let text = crate::support::text::decode(bytes);
        ensure!(
            stated_format(&text).with_context(damaged)? <= FORMAT,
            "the submissions were pulled by a newer grader; upgrade this one"
        );
        serde_json::from_str(&text).with_context(damaged)
    }
}

impl Person {
    /// Lists the ids by which a gradebook or an instructor may know the student.
    pub fn aliases(&self) -> Vec<String> {
        let known = [&self.login, &self.email, &self.number];
        known.into_iter().flatten().cloned().collect()
    }
}

impl Attempt {
    /// Names the folder of an attempt. `owner` is a user's id, or `team-` and a team's id.
    pub fn new(owner: &str, submitted: Timestamp) -> Self {
        let time = submitted.strftime("%Y-%m-%dT%H-%M-%SZ");
        Self {
            submitted,
            folder: format!("{owner}_{time}"),
        }
    }
}
