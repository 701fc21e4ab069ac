//! What a class run keeps in its folder, so that the outputs can be made again without grading.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::gradebook::GradebookFile;
use super::roster::{Roster, Student};
use super::{assignment, lms};
use crate::model::{Assignment, Attention, File, Files, Marks, Report, SETTINGS_FILE, SimilarPair};
use crate::support::paths::{file_name, write_file};

pub const RECORD: &str = ".fairdice/record";
pub const SEEN: &str = ".fairdice/seen.json";
const WORK: &str = ".fairdice/work";

#[derive(Serialize, Deserialize)]
pub struct Record {
    /// The text of `assignment.toml`.
    pub settings: String,
    pub lms: Option<String>,
    pub students: Vec<Graded>,
    /// What the download gave cause to remark.
    pub attention: Vec<Attention>,
    pub gradebook: Option<GradebookFile>,
    pub adjustments_file: Option<PathBuf>,
    pub similar: Vec<SimilarPair>,
}

/// One student, before anything that a person adds.
#[derive(Serialize, Deserialize)]
pub struct Graded {
    pub student: Student<'static>,
    pub page: String,
    pub report: Report,
    /// For each part.
    pub fingerprints: Vec<Option<String>>,
    /// The name of their stored `Work`.
    pub work: String,
    /// Changes whenever the report or the grader does.
    pub digest: String,
}

/// A student's graded files.
#[derive(Default, Serialize, Deserialize)]
pub struct Work {
    pub files: Vec<File>,
    pub project_files: usize,
}

/// How things stood for a student when the outputs were last written.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Seen {
    /// A digest of all that their page shows.
    pub page: String,
    /// A digest of the instructor's marks and comments, if there are any.
    pub marking: Option<String>,
    pub work: String,
    pub score: Option<Marks>,
    pub look_again: Option<String>,
}

impl Record {
    pub fn read(folder: &Path) -> Result<Self> {
        let record =
            fs::read(folder.join(RECORD)).ok().and_then(|bytes| ciborium::from_reader(&bytes[..]).ok());
        record.with_context(|| {
            format!(
                "{0} holds no class that this grader can open; run `grader class` with --out {0} first",
                folder.display()
            )
        })
    }

    pub fn assignment(&self) -> Result<Assignment> {
        assignment::of_files(Files::from([(SETTINGS_FILE.to_owned(), self.settings.clone().into())]))
    }

    /// Without the students' files.
    pub fn roster(&self) -> Roster<'static> {
        Roster {
            lms: lms::ALL.into_iter().find(|lms| self.lms.as_deref() == Some(lms.name())),
            students: self.students.iter().map(|graded| graded.student.clone()).collect(),
            attention: Vec::new(),
        }
    }

    /// Removes the stored work that is nobody's any more.
    pub fn tidy(&self, folder: &Path) {
        let used: HashSet<_> = self.students.iter().map(|graded| OsStr::new(&graded.work)).collect();
        for entry in fs::read_dir(folder.join(WORK))
            .into_iter()
            .flatten()
            .flatten()
            .filter(|entry| !used.contains(&*entry.file_name()))
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

impl Work {
    /// Returns its name, which follows from its contents.
    pub fn store(&self, folder: &Path) -> Result<String> {
        let mut bytes = Vec::new();
        ciborium::into_writer(self, &mut bytes)?;
        let name = format!("{:.32}", blake3::hash(&bytes).to_hex());
        let path = folder.join(WORK).join(&name);
        if fs::read(&path).ok().as_ref() != Some(&bytes) {
            write_file(&path, &bytes)?;
        }
        Ok(name)
    }

    pub fn read(folder: &Path, name: &str) -> Result<Self> {
        let read =
            || anyhow::Ok(ciborium::from_reader(&fs::read(folder.join(WORK).join(file_name(name)))?[..])?);
        read().context("a student's stored files are gone; run `grader class` again")
    }
}

/// By student. Without the file, every page is made again.
pub fn read_seen(folder: &Path) -> BTreeMap<String, Seen> {
    fs::read(folder.join(SEEN)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}
