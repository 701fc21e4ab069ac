//! A temporary folder, and the commands that a person would type in it.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use assert_cmd::Command;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::search_path::search_path;

/// The text of each of some files, by its relative path.
pub type Files = BTreeMap<String, String>;

/// The bytes of each of some files, by its relative path.
pub type Contents = BTreeMap<String, Vec<u8>>;

/// An example's files below this path are the author's, and go beside the student's.
pub const SUPPLIED: &str = "supplied/";

/// A command that takes longer than this has hung, even on a busy machine.
const LONGEST_COMMAND: Duration = Duration::from_secs(300);

/// A short run of a Java tool spends much of its time on a second compiler and a collector that it does not need.
pub const QUICK_JVM: [&str; 2] = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder as a student has it at home, with the supplied files among the others.
    pub fn at_home(files: &Files) -> Self {
        let folder = Self::new();
        for (name, text) in files {
            folder.write(name.strip_prefix(SUPPLIED).unwrap_or(name), text);
        }
        folder
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    /// The text of a file. It is empty if there is no such file, as after a run that ended early.
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap_or_default()
    }

    /// The relative path of every file, in order.
    pub fn names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for entry in WalkDir::new(self.path()).sort_by_file_name() {
            let entry = entry.unwrap();
            if entry.file_type().is_file() {
                let name = entry.path().strip_prefix(self.path()).unwrap();
                names.push(name.to_str().unwrap().to_owned());
            }
        }
        names
    }

    pub fn names_ending(&self, ending: &str) -> Vec<String> {
        self.names()
            .into_iter()
            .filter(|name| name.ends_with(ending))
            .collect()
    }

    pub fn contents(&self) -> Contents {
        let mut contents = Contents::new();
        for name in self.names() {
            let bytes = fs::read(self.path().join(&name)).unwrap();
            contents.insert(name, bytes);
        }
        contents
    }

    /// A command that runs here. It gets a small environment, so that a developer's own settings, such as
    /// `PYTHONUNBUFFERED`, cannot change what is expected.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path());
        command.env_clear();
        command.env("PATH", search_path());
        command.env("LC_ALL", "C.UTF-8");
        command.timeout(LONGEST_COMMAND);
        command
    }

    pub fn javac(&self) -> Command {
        let mut command = self.command("javac");
        command.args(QUICK_JVM.map(|option| format!("-J{option}")));
        command
    }
}

/// A path whose file is kept from one run of the tests to the next.
pub fn cache_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}
