//! What a class run keeps in its folder, so that the outputs can be made again without grading.

mod graded;
mod migration;
mod stored;
mod work;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use self::graded::Graded;
pub use self::stored::{RECORD, Stored};
pub use self::work::Work;
use super::enrolment::Enrolment;
use super::roster::{Roster, platform_named};
use super::setup::Setup;
use crate::assignment;
use crate::formats::gradebook::GradebookFile;
use crate::formats::lms::Lms;
use crate::formats::student::Student;
use crate::model::{Assignment, Attention, SimilarPair};

/// Raise this number when an older grader would misread a record, and add a step to `migration.rs`.
pub const FORMAT: u32 = 3;

/// The first format did not state its number.
fn first_format() -> u32 {
    1
}

#[derive(Serialize, Deserialize)]
pub struct Record {
    #[serde(default = "first_format")]
    pub format: u32,
    /// This is the text of `assignment.toml`.
    pub settings: String,
    pub lms: Option<String>,
    pub students: Vec<Graded>,
    /// These flags came up while the download was sorted by student.
    pub attention: Vec<Attention>,
    pub gradebook: Option<GradebookFile>,
    /// Each of these exports has someone whom no later one has. The newest comes first.
    #[serde(default)]
    pub earlier_gradebooks: Vec<GradebookFile>,
    pub adjustments_file: Option<PathBuf>,
    pub similar: Vec<SimilarPair>,
    /// These students were in the class once, and their attempts have been forgotten.
    #[serde(default)]
    pub departed: Vec<Student<'static>>,
    /// For each student, this names each `Work` that another has replaced or could replace, the oldest
    /// first. A comment on such a work follows its line into the one that counts.
    #[serde(default)]
    pub earlier_works: BTreeMap<String, Vec<String>>,
    /// The students' own pages show the hidden groups.
    #[serde(default)]
    pub reveals_hidden: bool,
    /// Only a class that was pulled says who is in the course.
    #[serde(default)]
    pub enrolment: Option<Enrolment>,
    /// A merge notes what the reports were made with, so that the next merge can keep those that still hold.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub setup: Option<Setup>,
    /// The assignment was here when the class was graded. Questions about the programs need its cases.
    #[serde(default)]
    pub assignment_place: Option<String>,
}

impl Record {
    pub fn assignment(&self) -> Result<Assignment> {
        assignment::of_settings(&self.settings)
    }

    /// Gives the platform that named the downloads' files, if any did.
    pub fn platform(&self) -> Option<&'static dyn Lms> {
        platform_named(self.lms.as_deref()?)
    }

    /// Makes the class's roster again, without the students' files.
    pub fn roster(&self) -> Roster<'static> {
        Roster {
            lms: self.platform(),
            attempts: Vec::new(),
            students: self
                .students
                .iter()
                .map(|graded| graded.student.clone())
                .collect(),
            attention: Vec::new(),
        }
    }
}
