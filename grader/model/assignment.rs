//! An assignment: its settings and its files.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::config::Config;
use super::file::{File, Files};
use super::late::CountingAttempt;
use super::part::Part;
use super::values::Seconds;
use crate::support::paths::{bare, below};

pub const SETTINGS_FILE: &str = "assignment.toml";

/// The folder that holds the code that students start from.
pub const STARTER_FOLDER: &str = "starter";

pub struct Assignment {
    pub config: Config,
    /// The folder that the assignment was read from. A built-in assignment has none.
    pub folder: Option<PathBuf>,
    /// Every file that the assignment's programs may read. Cached results depend on these files,
    /// and they are what goes into a zip.
    pub files: Files,
    /// Files outside the folder that the assignment's commands name, by the word that names them.
    /// Cached results depend on them too, but they cannot go into a zip.
    pub outside_files: Files,
}

impl Assignment {
    pub fn counting_attempt(&self) -> CountingAttempt {
        let policy = self.config.late.as_ref();
        policy.map_or(CountingAttempt::Last, |policy| policy.attempts)
    }

    pub fn name(&self) -> &str {
        &self.config.name.0
    }

    pub fn title(&self) -> &str {
        self.config.title.as_deref().unwrap_or(self.name())
    }

    /// Finds a part by its id, in any letter case.
    pub fn part(&self, id: &str) -> Result<&Part> {
        let parts = &self.config.parts;
        let found = parts.iter().find(|part| part.id().eq_ignore_ascii_case(id));
        found.with_context(|| {
            let known_ids = self.config.part_ids().join(", ");
            format!("{} has no part `{id}`; it has {known_ids}", self.name())
        })
    }

    /// Whether `path` lies in a part's folder of cases. The rest of `data/` is the course's own data.
    pub fn is_among_cases(&self, path: &str) -> bool {
        let Some(in_data) = path.strip_prefix("data/") else {
            return false;
        };
        let mut parts = self.config.parts.iter();
        parts.any(|part| below(part.id(), in_data).is_some())
    }

    /// Returns the files below `folder`, with paths that start from there. The cases in `data/` are
    /// always left out.
    pub fn files_in(&self, folder: &str) -> impl Iterator<Item = File> {
        let folder = bare(folder).to_owned();
        self.files
            .iter()
            .filter(|(path, _)| !self.is_among_cases(path))
            .filter_map(move |(path, bytes)| {
                Some(File {
                    path: below(&folder, path)?.into(),
                    bytes: bytes.clone(),
                })
            })
    }

    /// Returns the time limit for one case of `part`.
    pub fn seconds(&self, part: &Part) -> Seconds {
        part.seconds.unwrap_or(self.config.limits.seconds)
    }
}
