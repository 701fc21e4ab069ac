//! Starting a new assignment.

use std::path::Path;

use anyhow::{Result, ensure};

use super::arguments::{AssignmentChoice, Options};
use super::output::warn;
use super::services::with_assignment;
use crate::assignment::SNAPSHOT_FILE;
use crate::assignment::snapshot;
use crate::builtins;
use crate::model::{Files, SETTINGS_FILE};
use crate::support::paths::write_file;
use crate::support::text::{decode, pattern};

const MAX_NAME_CHARS: usize = 64;

/// Writes the starter, or a copy of a built-in assignment, and returns the files' paths.
pub fn init(folder: &Path, from: Option<&str>, language: Option<&str>) -> Result<Vec<String>> {
    let mut files = match from {
        Some(name) => builtins::files(name),
        None => builtins::starter(language),
    };
    if let Some(settings) = files.get_mut(SETTINGS_FILE) {
        *settings = personalised(&decode(settings), &name_for(folder)?).into();
    }
    write_new(folder, &files)?;

    let mut paths: Vec<_> = files.into_keys().collect();
    // The generated cases depend on the seed, and their answers need the reference's compiler.
    match store_snapshot(folder) {
        Ok(()) => paths.push(SNAPSHOT_FILE.into()),
        Err(error) => {
            crate::sandbox::ensure_not_interrupted()?;
            warn(&format!(
                "{SNAPSHOT_FILE} is left to `grader verify --accept`: {error:#}"
            ));
        }
    }
    Ok(paths)
}

/// Gives the copied settings a new seed, and the starter the name `name` unless that is empty.
fn personalised(settings: &str, name: &str) -> String {
    let seed_line = format!("seed = {}", random_seed());
    let settings = pattern(r"(?m)^seed = \d+").replace(settings, seed_line);
    if name.is_empty() {
        return settings.into_owned();
    }
    settings.replace("name = \"starter\"", &format!("name = \"{name}\""))
}

/// Returns a seed that is too large to be found by trying. It is below 2^53, so that every reader
/// of JSON keeps it exact.
pub fn random_seed() -> u64 {
    rand::random_range(1 << 48..1 << 53)
}

/// Makes an assignment's id from the folder's name. The result is empty if the name has no letter
/// or digit that an id allows.
fn name_for(folder: &Path) -> Result<String> {
    let folder = std::path::absolute(folder)?;
    let folder_name = folder.file_name().unwrap_or_default().to_string_lossy();
    let allowed = |c: char| {
        if c.is_ascii_alphanumeric() || c == '_' {
            c
        } else {
            '-'
        }
    };
    let name: String = folder_name
        .chars()
        .take(MAX_NAME_CHARS)
        .map(allowed)
        .collect();
    Ok(name.trim_matches(['-', '_']).to_owned())
}

fn store_snapshot(folder: &Path) -> Result<()> {
    let choice = AssignmentChoice::named(folder.join(SETTINGS_FILE));
    with_assignment(&choice, &Options::default(), |prepared, _| {
        snapshot::store(&prepared.cases(), folder)
    })
}

/// Fails if `folder` already has any of `files`, or a snapshot.
pub fn ensure_new(folder: &Path, files: &Files) -> Result<()> {
    for name in files.keys().map(String::as_str).chain([SNAPSHOT_FILE]) {
        let path = folder.join(name);
        ensure!(
            !path.exists(),
            "{} exists already, so nothing was written",
            path.display()
        );
    }
    Ok(())
}

pub fn write_new(folder: &Path, files: &Files) -> Result<()> {
    ensure_new(folder, files)?;
    for (path, bytes) in files {
        write_file(&folder.join(path), bytes)?;
    }
    Ok(())
}
