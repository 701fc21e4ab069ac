//! `grader check --watch`, which checks again whenever a source changes.

use std::collections::BTreeSet;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use walkdir::WalkDir;

use super::arguments::Check;
use super::check;
use super::output::{complain, say, tell};
use crate::languages::KnownLanguages;
use crate::render::Format;
use crate::render::terminal::{FAINT, paint};
use crate::sandbox::ensure_not_interrupted;

/// The time between two looks at the files. Unlike notifications from the system, looking also
/// works on network drives and with editors that save by renaming.
const PAUSE: Duration = Duration::from_millis(150);
const MAX_FILES: usize = 20_000;
const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";
/// Editors are set up to look for these two lines, which tell them when a check starts and when it has ended.
const CHECKING: &str = "Checking...";
const WAITING: &str = "Waiting for a change. Ctrl-C stops.";

/// A file with its size and date, one of which changes when it is saved.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Stamp {
    path: PathBuf,
    bytes: u64,
    modified: Option<SystemTime>,
}

pub fn run(arguments: &Check) -> Result<()> {
    let known = known_languages(arguments);
    loop {
        let checked = stamps(&arguments.paths, &known);
        if arguments.format == Format::Lines {
            tell(&format!("{CHECKING}\n"));
        } else if std::io::stdout().is_terminal() {
            say(CLEAR_SCREEN)?;
        }
        if let Err(error) = check::run(arguments) {
            ensure_not_interrupted()?;
            complain(&format!("{error:#}"));
        }
        tell(&(paint(FAINT, WAITING) + "\n"));
        wait_for_change(&arguments.paths, &known, &checked)?;
    }
}

/// Returns the assignment's languages, or the usual ones if it cannot be read. The check itself then says why.
fn known_languages(arguments: &Check) -> KnownLanguages {
    match super::services::load_assignment(&arguments.assignment.name) {
        Ok(assignment) => KnownLanguages::of(&assignment.config),
        Err(_) => KnownLanguages::default(),
    }
}

/// Waits until the files differ from `checked`, and have then stayed the same for one pause, so
/// that a file is not read while it is half saved.
fn wait_for_change(
    paths: &[PathBuf],
    known: &KnownLanguages,
    checked: &BTreeSet<Stamp>,
) -> Result<()> {
    let mut previous = checked.clone();
    loop {
        std::thread::sleep(PAUSE);
        ensure_not_interrupted()?;
        let now = stamps(paths, known);
        if now != *checked && now == previous {
            return Ok(());
        }
        previous = now;
    }
}

/// Stamps the named files, the sources beside them, and the sources in the named folders.
fn stamps(paths: &[PathBuf], known: &KnownLanguages) -> BTreeSet<Stamp> {
    let entries = paths.iter().flat_map(|path| surroundings(path)).flatten();
    let sources = entries
        .take(MAX_FILES)
        .map(walkdir::DirEntry::into_path)
        .filter(|path| known.is_source(&path.to_string_lossy()));
    sources
        .chain(paths.iter().cloned())
        .filter_map(stamp)
        .collect()
}

/// Walks through all of a folder, or through the files beside a file.
fn surroundings(path: &Path) -> WalkDir {
    if path.is_dir() {
        return WalkDir::new(path);
    }
    let folder = Path::new(".").join(path).with_file_name("");
    WalkDir::new(folder).max_depth(1)
}

fn stamp(path: PathBuf) -> Option<Stamp> {
    let metadata = path.metadata().ok()?;
    if !metadata.is_file() {
        return None;
    }
    Some(Stamp {
        path,
        bytes: metadata.len(),
        modified: metadata.modified().ok(),
    })
}
