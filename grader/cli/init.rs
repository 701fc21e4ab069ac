//! Starting a new assignment.

use std::path::Path;

use anyhow::{Result, ensure};

use super::arguments::{AssignmentChoice, Options};
use super::services::with_assignment;
use crate::builtins;
use crate::formats::assignment::SNAPSHOT_FILE;
use crate::formats::snapshot;
use crate::model::{Files, SETTINGS_FILE};
use crate::support::paths::write_file;

/// Writes the starter, or a copy of a built-in assignment, and returns the files' paths.
pub fn init(folder: &Path, from: Option<&str>, language: Option<&str>) -> Result<Vec<String>> {
    let mut files = from.map_or_else(|| builtins::starter(language), builtins::files);
    let folder_name =
        std::path::absolute(folder)?.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let name: String = folder_name
        .chars()
        .take(64)
        .map(|c| if c.is_ascii_alphanumeric() || c == '_' { c } else { '-' })
        .collect();
    let name = name.trim_matches(['-', '_']);
    if let Some(settings) = files.get_mut(SETTINGS_FILE).filter(|_| !name.is_empty()) {
        *settings = String::from_utf8_lossy(settings)
            .replace("name = \"starter\"", &format!("name = \"{name}\""))
            .into_bytes();
    }
    write_new(folder, &files)?;
    // The starter brings its snapshot, since making one would need a compiler.
    if from.is_some() {
        let copy = AssignmentChoice { name: folder.join(SETTINGS_FILE), seed: None };
        with_assignment(&copy, &Options::default(), |prepared, _, _| {
            snapshot::store(&prepared.cases(), folder)
        })?;
        files.insert(SNAPSHOT_FILE.to_owned(), Vec::new());
    }
    Ok(files.into_keys().collect())
}

pub fn write_new(folder: &Path, files: &Files) -> Result<()> {
    for path in files.keys().map(String::as_str).chain([SNAPSHOT_FILE]).map(|path| folder.join(path)) {
        ensure!(!path.exists(), "{} exists already, so nothing was written", path.display());
    }
    files.iter().try_for_each(|(path, bytes)| write_file(&folder.join(path), bytes))
}
