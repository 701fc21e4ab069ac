//! An import in progress: the original's files are taken away one by one as the new assignment is written.

use std::collections::{BTreeMap, BTreeSet};

use super::imported::ProvingRuns;
use super::original::Original;
use super::settings::SUPPLIED;
use crate::model::Files;
use crate::support::paths::{below, folder_of};
use crate::support::text::one_line;

/// How many of the files left behind in one folder are named.
const MAX_NAMED: usize = 6;

#[derive(Default)]
pub struct Draft {
    /// The original's files that have not been dealt with yet.
    pub original: Files,
    /// The paths in `original` that have been copied, and so are not left behind.
    copied: BTreeSet<String>,
    /// The original's paths that could not be read, each with the reason.
    pub unreadable: BTreeMap<String, String>,
    /// The time limit that the user asked for.
    pub chosen_seconds: Option<f64>,
    /// The assignment's files.
    pub files: Files,
    /// The tables of `assignment.toml`.
    pub settings: String,
    pub title: Option<String>,
    /// What is not carried over, and why.
    pub left_behind: Vec<String>,
    pub proving_runs: ProvingRuns,
}

impl Draft {
    pub fn new(original: Original, chosen_seconds: Option<f64>) -> Self {
        Self {
            original: original.files,
            unreadable: original.unreadable,
            chosen_seconds,
            ..Self::default()
        }
    }

    /// Adds a sentence to the list of what is not carried over, unless the list has it already.
    pub fn tell_left_behind(&mut self, text: String) {
        if !self.left_behind.contains(&text) {
            self.left_behind.push(text);
        }
    }

    /// Moves a file from the original to the assignment, if there is such a file.
    pub fn carry(&mut self, from: &str, to: &str) {
        if let Some(bytes) = self.original.remove(from) {
            self.files.insert(to.to_owned(), bytes);
        }
    }

    /// Copies a file to the assignment, and leaves it in the original for another test that needs it too.
    pub fn copy(&mut self, from: &str, to: &str) {
        if let Some(bytes) = self.original.get(from) {
            self.files.insert(to.to_owned(), bytes.clone());
            self.copied.insert(from.to_owned());
        }
    }

    /// Carries the first of `candidates` that exists, unless the assignment has `to` already.
    pub fn carry_first(&mut self, candidates: &[impl AsRef<str>], to: &str) {
        for candidate in candidates {
            if !self.files.contains_key(to) {
                self.carry(candidate.as_ref(), to);
            }
        }
    }

    pub fn has_supplied_files(&self) -> bool {
        self.files
            .keys()
            .any(|path| below(SUPPLIED, path).is_some())
    }

    /// The original's paths that begin with `start`.
    pub fn below(&self, start: &str) -> Vec<String> {
        let paths = self
            .original
            .range(start.to_owned()..)
            .map(|(path, _)| path);
        paths
            .take_while(|path| path.starts_with(start))
            .cloned()
            .collect()
    }

    /// Returns `path` if the original has such a file, and otherwise the original's files in that folder.
    pub fn paths_at(&self, path: &str) -> Vec<String> {
        if self.original.contains_key(path) {
            vec![path.to_owned()]
        } else {
            self.below(&format!("{path}/"))
        }
    }

    /// Leaves a file or a folder behind, and says why.
    pub fn leave(&mut self, path: &str, why: &str) {
        for inner in self.paths_at(path) {
            self.original.remove(&inner);
            self.tell_left_behind(format!("{}: {why}.", one_line(path)));
        }
    }

    /// Lists the files that could not be read, and those that nothing has taken, as left behind.
    pub fn list_the_rest(&mut self) {
        for (path, why) in &self.unreadable {
            self.left_behind.push(format!("{}: {why}.", one_line(path)));
        }
        let mut by_folder = BTreeMap::<_, Vec<_>>::new();
        self.original.retain(|path, _| !self.copied.contains(path));
        for path in self.original.keys() {
            by_folder
                .entry(folder_of(path))
                .or_default()
                .push(one_line(path));
        }
        for paths in by_folder.into_values() {
            let mut named = paths[..paths.len().min(MAX_NAMED)].join(", ");
            if paths.len() > MAX_NAMED {
                named += &format!(" and {} more beside them", paths.len() - MAX_NAMED);
            }
            self.left_behind.push(format!("{named}: not used."));
        }
    }
}
