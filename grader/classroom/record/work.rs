//! The students' graded files, which are stored beside the record.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::Record;
use crate::classroom::by_digest::{encoded, name_of, remove_all_but};
use crate::model::File;
use crate::support::paths::{file_name, write_file};

const WORK: &str = ".fairdice/work";

/// A student's graded files.
#[derive(Default, Serialize, Deserialize)]
pub struct Work {
    pub files: Vec<File>,
    pub project_files: usize,
    /// For each notebook whose script is among `files`, this has the file that was handed in, with its outputs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notebooks: Vec<File>,
}

impl Work {
    /// Stores the work and returns its name, which follows from its contents.
    pub fn store(&self, folder: &Path) -> Result<String> {
        let bytes = encoded(self)?;
        let name = name_of(&bytes);
        let path = folder.join(WORK).join(&name);
        let is_stored = fs::read(&path).is_ok_and(|stored| stored == bytes);
        if !is_stored {
            write_file(&path, &bytes)?;
        }
        Ok(name)
    }

    pub fn read(folder: &Path, name: &str) -> Result<Self> {
        const GONE: &str = "a student's stored files are gone; run `grader class` again";
        let bytes = fs::read(folder.join(WORK).join(file_name(name))).context(GONE)?;
        ciborium::from_reader(&bytes[..]).context(GONE)
    }

    /// Removes the stored work that `record` does not name.
    pub fn remove_unused(folder: &Path, record: &Record) {
        let counting = record.students.iter().map(|graded| &graded.work);
        let others = record.earlier_works.values().flatten();
        remove_all_but(&folder.join(WORK), counting.chain(others));
    }
}
