//! Loading an assignment from its folder, or from files in memory.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{declared, parse, source_rules};
use crate::model::{Assignment, Files, SETTINGS_FILE};
use crate::support::text::decode;

/// Returns the path of `assignment.toml`, given that file or its folder.
pub fn settings_path(name: &Path) -> PathBuf {
    if name.ends_with(SETTINGS_FILE) {
        name.to_owned()
    } else {
        name.join(SETTINGS_FILE)
    }
}

/// Reads the assignment whose folder or settings file is `name`.
pub fn read(name: &Path) -> Result<Assignment> {
    let path = settings_path(name);
    ensure!(
        path.is_file(),
        "{} has no {SETTINGS_FILE}; `grader init` makes one",
        name.display()
    );
    let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let text = decode(&bytes);
    let mut config = parse::parse(&path.display().to_string(), &text)?;
    parse::ensure_paths_exist(&path, &text, &config)?;
    let folder = std::path::absolute(&path)?.with_file_name("");
    let (files, outside_files) = declared::read(&folder, &config)?;
    source_rules::complete(&mut config, &files)?;
    Ok(Assignment {
        config,
        folder: Some(folder),
        files,
        outside_files,
    })
}

/// Makes an assignment of its settings alone. It tells of points and titles, and cannot be graded with.
pub fn of_settings(text: &str) -> Result<Assignment> {
    Ok(Assignment {
        config: parse::parse(SETTINGS_FILE, text)?,
        folder: None,
        files: Files::from([(SETTINGS_FILE.to_owned(), text.into())]),
        outside_files: Files::new(),
    })
}

/// Makes an assignment that has no folder, such as a built-in one or a bundle.
pub fn of_files(files: Files) -> Result<Assignment> {
    let text = files
        .get(SETTINGS_FILE)
        .with_context(|| format!("there is no {SETTINGS_FILE}"))?;
    let mut config = parse::parse(SETTINGS_FILE, &decode(text))?;
    source_rules::complete(&mut config, &files)?;
    Ok(Assignment {
        config,
        folder: None,
        files,
        outside_files: Files::new(),
    })
}
