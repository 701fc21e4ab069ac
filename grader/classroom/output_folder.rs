//! The output folder. Every file is written in full beside the old ones before any is replaced.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};

use super::shard::label::ensure_is_no_shard;
use crate::formats::results::{GRADES, RESULTS};
use crate::support::paths::file_name;
use crate::support::sync::lock;

pub const INDEX: &str = "index.html";
pub const FEEDBACK_ZIP: &str = "feedback.zip";
/// Every class has these outputs, whatever its platform and its options.
pub const USUAL_OUTPUTS: [&str; 3] = [GRADES, RESULTS, INDEX];
/// This folder holds work that was added by hand, with a folder for each student.
pub const ADDED: &str = "added";
/// This folder holds the lock, the staged files, and the list of the files that are ours to replace.
pub const OWN_FOLDER: &str = ".fairdice";
const REMEMBERED: &str = ".fairdice/adjustments-file";
const FEEDBACK: &str = "feedback/";
const STAFF: &str = "staff/";
const LIST: &str = "written";
/// A list that does not end with this line was cut short.
const END_OF_LIST: &str = "# end\n";

pub struct OutputFolder {
    folder: PathBuf,
    /// Earlier runs wrote these files.
    earlier: BTreeSet<String>,
    is_list_whole: bool,
    staged: Mutex<BTreeSet<String>>,
    /// These files of `earlier` are still right, and stay as they are.
    kept: Mutex<BTreeSet<String>>,
    _lock: File,
}

pub fn feedback_path(page: &str) -> String {
    format!("{FEEDBACK}{page}.html")
}

/// Gives the path of the staff's copy of a student's page, which shows hidden failures too.
pub fn staff_path(feedback_path: &str) -> String {
    format!("{STAFF}{}", file_name(feedback_path))
}

fn is_page(path: &str) -> bool {
    path.starts_with(FEEDBACK) || path.starts_with(STAFF)
}

/// Says whether a file is named like a table of adjustments.
pub fn is_adjustments(path: &str) -> bool {
    file_name(&path.replace('\\', "/"))
        .to_lowercase()
        .starts_with("adjust")
}

/// Says whether a path stays within the output folder. A stored list must not lead us out of it.
fn is_inside(path: &str) -> bool {
    !path.contains("..") && Path::new(path).is_relative()
}

fn lock_file(folder: &Path) -> std::io::Result<File> {
    fs::create_dir_all(folder.join(OWN_FOLDER))?;
    File::create(folder.join(OWN_FOLDER).join("lock"))
}

/// Reads the paths in the stored list of our files.
fn paths_in_list(list: &str) -> BTreeSet<String> {
    let lines = list
        .split_inclusive('\n')
        .filter(|line| *line != END_OF_LIST);
    // A last line without its line break is only the start of a name.
    let paths = lines.filter_map(|line| line.strip_suffix('\n'));
    paths
        .filter(|path| is_inside(path))
        .map(str::to_owned)
        .collect()
}

impl OutputFolder {
    /// Locks the folder. If another run is writing to it, this calls `waiting` and then waits.
    pub fn open(folder: &Path, waiting: impl Fn()) -> Result<Self> {
        ensure_is_no_shard(folder)?;
        let open = || {
            let lock = lock_file(folder)?;
            if lock.try_lock().is_err() {
                waiting();
                lock.lock()?;
            }
            Self::locked(folder, lock)
        };
        open().with_context(|| format!("cannot write to {}", folder.display()))
    }

    /// Locks the folder, or gives `None` while another run writes to the same folder.
    pub fn open_if_free(folder: &Path) -> Result<Option<Self>> {
        let open = || {
            let lock = lock_file(folder)?;
            if lock.try_lock().is_err() {
                return Ok(None);
            }
            Self::locked(folder, lock).map(Some)
        };
        open().with_context(|| format!("cannot write to {}", folder.display()))
    }

    fn locked(folder: &Path, lock: File) -> std::io::Result<Self> {
        let list = fs::read(folder.join(OWN_FOLDER).join(LIST)).unwrap_or_default();
        let list = String::from_utf8_lossy(&list);
        let outputs = Self {
            folder: folder.to_owned(),
            earlier: paths_in_list(&list),
            is_list_whole: list.ends_with(END_OF_LIST),
            staged: Mutex::default(),
            kept: Mutex::default(),
            _lock: lock,
        };
        // A run that was killed may have left staged files.
        let _ = fs::remove_dir_all(outputs.staging(""));
        for inner in [FEEDBACK, STAFF, OWN_FOLDER] {
            fs::create_dir_all(outputs.staging(inner))?;
        }
        Ok(outputs)
    }

    /// Treats the list of our files as incomplete.
    /// In a team's folder, a synced drive may have brought the list of a copy that is behind.
    pub fn distrust_list(&mut self) {
        self.is_list_whole = false;
    }

    /// If the list of our files is lost or cut short, adds those that are `known` to be ours in another way.
    pub fn recover_list(&mut self, known: impl FnOnce() -> Vec<String>) {
        if !self.is_list_whole {
            self.earlier
                .extend(known().into_iter().filter(|path| is_inside(path)));
        }
    }

    fn staging(&self, path: &str) -> PathBuf {
        self.folder.join(OWN_FOLDER).join("staged").join(path)
    }

    /// Gives the adjustments table that an earlier run was given. `results.json` says so too, but users delete that.
    pub fn remembered_adjustments(&self) -> Option<PathBuf> {
        let bytes = fs::read(self.folder.join(REMEMBERED)).ok()?;
        serde_json::from_slice(&bytes).ok()
    }

    pub fn remember_adjustments(&self, path: &Path) -> Result<()> {
        self.stage(REMEMBERED, |file| Ok(serde_json::to_writer(file, path)?))
    }

    /// Lists the files in this folder that are named like tables of adjustments.
    pub fn adjustment_tables(&self) -> Vec<PathBuf> {
        let Ok(entries) = fs::read_dir(&self.folder) else {
            return Vec::new();
        };
        let mut paths: Vec<_> = entries
            .flatten()
            .map(|entry| entry.path())
            .filter(|path| is_adjustments(&path.to_string_lossy()))
            .collect();
        paths.sort();
        paths
    }

    /// Fails if writing `path` would replace a file that the grader did not write.
    pub fn ensure_ours(&self, path: &str) -> Result<()> {
        let target = self.folder.join(path);
        ensure!(
            self.earlier.contains(path) || target.symlink_metadata().is_err(),
            "{} was not written by the grader, so it will not be replaced; move it, or choose another --out",
            target.display()
        );
        Ok(())
    }

    /// Leaves a file of ours as it is. Returns false if there is no such file.
    pub fn keep(&self, path: &str) -> bool {
        let is_there = self.earlier.contains(path) && self.folder.join(path).exists();
        if is_there {
            lock(&self.kept).insert(path.to_owned());
        }
        is_there
    }

    /// Reads a file as it will be after `commit`.
    pub fn read(&self, path: &str) -> Result<Vec<u8>> {
        let is_staged = lock(&self.staged).contains(path);
        let source = if is_staged {
            self.staging(path)
        } else {
            self.folder.join(path)
        };
        Ok(fs::read(source)?)
    }

    /// Writes a file beside the outputs. It takes its place at `path` only with `commit`.
    pub fn stage(&self, path: &str, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        self.stage_seekable(path, |file| fill(file))
    }

    /// Does as `stage` does, for a writer that goes back within its file.
    pub fn stage_seekable(
        &self,
        path: &str,
        fill: impl FnOnce(&mut BufWriter<File>) -> Result<()>,
    ) -> Result<()> {
        let write = || -> Result<()> {
            let mut file = BufWriter::new(File::create(self.staging(path))?);
            fill(&mut file)?;
            let file = file.into_inner()?;
            // The marks must survive a power cut; a page can be made again.
            if !path.ends_with(".zip") && !path.ends_with(".html") {
                file.sync_all()?;
            }
            Ok(())
        };
        write().with_context(|| format!("cannot write {}", self.folder.join(path).display()))?;
        lock(&self.staged).insert(path.to_owned());
        Ok(())
    }

    /// Lists the files of ours, other than pages, that this run does not renew.
    pub fn outdated(&self) -> Vec<String> {
        let mut paths = self.not_renewed();
        paths.retain(|path| !is_page(path) && self.folder.join(path).exists());
        paths
    }

    /// Lists the files of earlier runs that are neither staged nor kept.
    fn not_renewed(&self) -> Vec<String> {
        let staged = lock(&self.staged);
        let kept = lock(&self.kept);
        let unstaged = self.earlier.difference(&staged);
        unstaged
            .filter(|path| !kept.contains(*path))
            .cloned()
            .collect()
    }

    /// Moves every staged file into place, and removes the pages that are nobody's any more.
    pub fn commit(self) -> Result<()> {
        self.replace_files()
            .with_context(|| format!("cannot write to {}", self.folder.display()))
    }

    fn replace_files(&self) -> std::io::Result<()> {
        let outdated = self.outdated();
        let staged = lock(&self.staged).clone();
        let kept = lock(&self.kept).clone();
        // The new files are listed first, so that a kill leaves none of ours that looks like someone else's.
        self.write_list(self.earlier.union(&staged))?;
        fs::create_dir_all(self.folder.join(FEEDBACK))?;
        if staged.iter().any(|path| path.starts_with(STAFF)) {
            fs::create_dir_all(self.folder.join(STAFF))?;
        }
        // In reverse order `.fairdice/` comes last, as it must: its files say that the rest is up to date.
        for path in staged.iter().rev() {
            fs::rename(self.staging(path), self.folder.join(path))?;
        }
        for path in self.not_renewed() {
            if is_page(&path) {
                let _ = fs::remove_file(self.folder.join(path));
            }
        }
        self.write_list(staged.iter().chain(&outdated).chain(&kept))
    }

    fn write_list<'a>(&self, paths: impl Iterator<Item = &'a String>) -> std::io::Result<()> {
        let mut text: String = paths.map(|path| format!("{path}\n")).collect();
        text.push_str(END_OF_LIST);
        let mut file = File::create(self.staging(LIST))?;
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
        fs::rename(self.staging(LIST), self.folder.join(OWN_FOLDER).join(LIST))
    }
}

impl Drop for OutputFolder {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.staging(""));
    }
}
