//! What one student handed in.

mod intake;
pub mod kind;
mod names;
pub mod tree;
mod typed;

use tempfile::TempPath;

pub use self::intake::Intake;
pub use self::names::{first_name, named_part, resubmission};
use crate::cache::Key;
use crate::files::stem;
use crate::program::Program;
use crate::report::Ignored;

#[derive(Clone, Debug)]
pub struct File {
    pub path: String,
    pub bytes: Vec<u8>,
}

impl File {
    /// One of the files that Visual Studio adds to every project.
    pub fn is_visual_studio_stub(&self) -> bool {
        ["stdafx", "pch", "targetver"].contains(&stem(&self.path).to_lowercase().as_str())
    }
}

/// An executable or a command.
pub struct Ready {
    pub path: String,
    pub program: Program,
    /// It was named on the command line, so it is graded even beside sources.
    pub chosen: bool,
    /// Our copy, and a hash of it.
    copy: Option<(TempPath, String)>,
}

#[derive(Default)]
pub struct Submission {
    pub sources: Vec<File>,
    pub executables: Vec<Ready>,
    /// Executables that are not wanted, or that this system cannot run.
    pub refused_executables: Vec<Ignored>,
    /// Other files that were not taken.
    pub ignored: Vec<Ignored>,
    pub project_files: usize,
    /// The part that the one program is for, whatever its name.
    pub for_part: Option<String>,
    unpacked_bytes: u64,
    entries: usize,
}

impl Submission {
    /// Adds all that can change this submission's report to `key`.
    pub fn identify(&self, key: Key) -> Key {
        let sources = self.sources.iter().flat_map(|file| [file.path.as_bytes(), &file.bytes]);
        let executables = self
            .executables
            .iter()
            .flat_map(|ready| [Some(&ready.path), ready.copy.as_ref().map(|copy| &copy.1)]);
        key.and_all(sources)
            .and_all(executables.flatten())
            .and(format!("{:?} {:?} {}", self.refused_executables, self.ignored, self.project_files))
    }
}
