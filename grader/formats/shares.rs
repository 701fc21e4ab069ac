//! Reading and writing `markers/shares.json`, which says who marks what, and the files that let git merge a class's folder.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::journal::MARKERS;
use super::optional_file::read_or_default;
use super::slips::with_likely_key;
use super::stated_format::stated_format;
use crate::model::{Shares, check_marker_name};
use crate::support::paths::{replace_file, write_file};

pub const SHARES: &str = "markers/shares.json";
const FORMAT: u32 = 1;

const GIT_IGNORE: &str = "\
# Each copy of this folder makes these for itself, from the rest.
/grades.csv
/gradebook.*
/results.json
/index.html
/feedback.zip
/feedback/
/staff/
/.fairdice/lock
/.fairdice/marks.json
/.fairdice/seen.json
/.fairdice/staged/
/.fairdice/written
";
const GIT_ATTRIBUTES: &str =
    "# The stored work must keep its bytes, line ends included.\n* -text\n";

pub fn read(folder: &Path) -> Result<Shares> {
    read_or_default(&folder.join(SHARES), parse)
}

fn parse(text: &str) -> Result<Shares> {
    ensure!(stated_format(text)? <= FORMAT, "it is from a newer grader");
    let shares: Shares = serde_json::from_str(text).map_err(with_likely_key)?;
    for marker in &shares.markers {
        check_marker_name(marker)?;
    }
    for marker in shares.students.values().chain(shares.groups.values()) {
        ensure!(
            shares.markers.contains(marker),
            "{marker:?} has a share, but is not among the `markers`"
        );
    }
    Ok(shares)
}

pub fn write(folder: &Path, shares: Shares) -> Result<()> {
    fs::create_dir_all(folder.join(MARKERS))?;
    let mut bytes = serde_json::to_vec_pretty(&Shares {
        format: FORMAT,
        ..shares
    })?;
    bytes.push(b'\n');
    replace_file(&folder.join(SHARES), &bytes)
}

/// Writes git's two settings files, unless the folder already has files of those names.
pub fn prepare_for_git(folder: &Path) -> Result<()> {
    write_if_missing(&folder.join(".gitignore"), GIT_IGNORE)?;
    write_if_missing(&folder.join(".gitattributes"), GIT_ATTRIBUTES)
}

fn write_if_missing(path: &Path, text: &str) -> Result<()> {
    if path.exists() {
        return Ok(());
    }
    write_file(path, text.as_bytes())
}
