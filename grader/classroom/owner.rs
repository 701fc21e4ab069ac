//! A marks folder belongs to one assignment: its adjustments, comments and added work fit no other.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::earlier_run::EarlierRun;
use crate::model::{Assignment, shell_word};
use crate::support::paths::replace_file;
use crate::support::text::quote;

const OWNER: &str = ".fairdice/assignment.json";

/// What an assignment is known by.
#[derive(Clone, Serialize, Deserialize)]
pub struct Owner {
    name: String,
    title: Option<String>,
    /// This is the name of the assignment's folder, without the path, so that a course can be moved.
    folder: Option<String>,
}

/// Gives a folder's real name, even if `path` is `.` or a link.
fn name_of_folder(path: &Path) -> Option<String> {
    let real_path = path.canonicalize().ok()?;
    Some(real_path.file_name()?.to_string_lossy().into_owned())
}

impl Owner {
    pub fn of(assignment: &Assignment) -> Self {
        let folder = assignment.folder.as_deref().and_then(name_of_folder);
        Self {
            name: assignment.name().to_owned(),
            title: Some(assignment.title().to_owned()),
            folder,
        }
    }

    /// Finds the owner of a marks folder. A folder that no run has used has none.
    fn of_marks(marks: &Path, earlier: &EarlierRun) -> Option<Self> {
        if let Ok(bytes) = fs::read(marks.join(OWNER))
            && let Ok(stored) = serde_json::from_slice(&bytes)
        {
            return Some(stored);
        }
        // Without that file, the reports still give the assignment's name.
        let in_record = earlier.record().and_then(|record| record.students.first());
        let name = match in_record {
            Some(graded) => graded.report.assignment.as_str(),
            None => earlier.results.as_ref()?.assignment()?,
        };
        Some(Self {
            name: name.to_owned(),
            title: None,
            folder: None,
        })
    }

    fn is_same_as(&self, other: &Self) -> bool {
        // Next week's assignment is often a copy of this one in which `name` was forgotten.
        let is_a_retitled_copy =
            other.title.is_some() && self.title != other.title && self.folder != other.folder;
        self.name == other.name && !is_a_retitled_copy
    }

    fn words(&self) -> String {
        match &self.title {
            Some(title) if *title != self.name => {
                format!("{} ({})", quote(&self.name), quote(title))
            }
            _ => quote(&self.name),
        }
    }

    /// Fails if the folder `marks` belongs to another assignment.
    pub fn ensure_may_use(
        &self,
        marks: &Path,
        earlier: &EarlierRun,
        renamed_from: Option<&str>,
    ) -> Result<()> {
        let Some(owner) = Self::of_marks(marks, earlier) else {
            return Ok(());
        };
        ensure!(
            self.is_same_as(&owner) || renamed_from == Some(&owner.name),
            "{} holds the marks of {}, whose adjustments, comments and added work do not belong to {}. Choose \
             another --out. If this is the same assignment under a new name, add --renamed-from {}",
            marks.display(),
            owner.words(),
            self.words(),
            shell_word(&owner.name)
        );
        Ok(())
    }

    /// Records that the folder `marks` belongs to this assignment.
    pub fn claim(&self, marks: &Path) -> Result<()> {
        replace_file(&marks.join(OWNER), &serde_json::to_vec(self)?)
    }
}
