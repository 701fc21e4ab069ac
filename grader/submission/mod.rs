//! What one student handed in, read within limits.

pub mod kind;
mod names;
pub mod tree;
mod typed;

use std::io::{self, Seek};
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::TempPath;

use self::kind::{FOREIGN_EXECUTABLE, Kind, MAGIC_BYTES};
pub use self::names::{first_name, named_part, resubmission};
use self::tree::{Entry, Tree};
use crate::cache::Key;
use crate::os::Role;
use crate::program::Program;
use crate::report::Ignored;

pub const MAX_ENTRIES: usize = 20_000;
const MAX_SOURCE_BYTES: u64 = 1 << 20;
const MAX_SOURCES: usize = 200;
const MAX_ALL_SOURCES_BYTES: usize = 8 << 20;
/// For all the zips and executables of one student.
const MAX_UNPACKED_BYTES: u64 = 256 << 20;
const MAX_NESTED_ZIPS: usize = 3;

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

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn stem(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or(file_name(path), |(stem, _)| stem)
}

/// In lower case, without the dot.
pub fn extension(path: &str) -> String {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension).to_lowercase()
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
    pub ignored: Vec<Ignored>,
    pub project_files: usize,
    /// The part that the one program is for, whatever its name.
    pub for_part: Option<String>,
    unpacked_bytes: u64,
    entries: usize,
}

/// How files are taken in.
#[derive(Clone, Copy)]
pub struct Intake<'a> {
    pub scratch: &'a Path,
    pub extensions: &'a [String],
    pub executables: bool,
}

impl Submission {
    /// Takes in `entry` under the name `path`. An error is the machine's; the student's are in `ignored`.
    pub fn add(&mut self, intake: Intake<'_>, tree: &Tree, entry: &Entry, path: &str) -> Result<()> {
        self.add_nested(intake, tree, entry, path, 0)
    }

    fn add_nested(
        &mut self,
        intake: Intake<'_>,
        tree: &Tree,
        entry: &Entry,
        path: &str,
        depth: usize,
    ) -> Result<()> {
        self.entries += 1;
        let refusal = match self.entries {
            ..=MAX_ENTRIES => match self.take(intake, tree, entry, path, depth) {
                Err(error) if !entry.is_on_disk() && error.downcast_ref().is_some_and(is_damage) => {
                    Some(format!("it cannot be unpacked ({error})"))
                }
                other => other.with_context(|| format!("cannot read {path}"))?,
            },
            over => (over == MAX_ENTRIES + 1)
                .then(|| format!("it and all later files are past the limit of {MAX_ENTRIES}")),
        };
        self.ignored.extend(refusal.map(|reason| Ignored { file: path.to_owned(), reason }));
        Ok(())
    }

    /// Returns why the file was not taken, if it was not.
    fn take(
        &mut self,
        intake: Intake<'_>,
        tree: &Tree,
        entry: &Entry,
        path: &str,
        depth: usize,
    ) -> Result<Option<String>> {
        if entry.is_empty_folder() || entry.refusal().is_some() {
            return Ok(entry.refusal().map(str::to_owned));
        }
        let start = if kind::is_project_file(path) { Vec::new() } else { tree.read(entry, MAGIC_BYTES)? };
        match kind::kind(path, &start, intake.extensions) {
            Kind::ProjectFile => self.project_files += 1,
            Kind::Other(what) => return Ok(Some(format!("it is {what}"))),
            Kind::Source => return self.take_source(tree, entry, path),
            Kind::Executable if !intake.executables => return Ok(Some(AN_EXECUTABLE.into())),
            Kind::Zip if depth >= MAX_NESTED_ZIPS => {
                return Ok(Some(format!("it is inside {depth} other zips, the limit")));
            }
            whole @ (Kind::Executable | Kind::Zip) => {
                let mut copy = tempfile::Builder::new().suffix(".exe").tempfile_in(intake.scratch)?;
                let room = MAX_UNPACKED_BYTES.saturating_sub(self.unpacked_bytes);
                let copied = if entry.bytes > room { 0 } else { tree.copy(entry, room + 1, &mut copy)? };
                self.unpacked_bytes += copied;
                if entry.bytes.max(copied) > room {
                    return Ok(Some(format!(
                        "it is past the limit of {} MiB for one submission",
                        MAX_UNPACKED_BYTES >> 20
                    )));
                }
                copy.rewind()?;
                if whole == Kind::Executable {
                    let hash = blake3::Hasher::new().update_reader(&mut copy)?.finalize().to_string();
                    let copy = copy.into_temp_path();
                    crate::os::make_executable(&copy)?;
                    let program = Program::at(copy.to_path_buf(), Role::Command);
                    self.executables.push(Ready {
                        path: path.to_owned(),
                        program,
                        chosen: false,
                        copy: Some((copy, hash)),
                    });
                    return Ok(None);
                }
                let inner = match Tree::of_zip(copy.into_file(), MAX_ENTRIES) {
                    Ok(inner) => inner,
                    Err(error) => return Ok(Some(error.to_string())),
                };
                for entry in &inner.entries {
                    self.add_nested(intake, &inner, entry, &format!("{path}/{}", entry.path), depth + 1)?;
                }
            }
        }
        Ok(None)
    }

    fn take_source(&mut self, tree: &Tree, entry: &Entry, path: &str) -> Result<Option<String>> {
        let held: usize = self.sources.iter().map(|file| file.bytes.len()).sum();
        if self.sources.len() >= MAX_SOURCES || held >= MAX_ALL_SOURCES_BYTES {
            return Ok(Some(format!(
                "it is past the limit of {MAX_SOURCES} source files or {} MiB",
                MAX_ALL_SOURCES_BYTES >> 20
            )));
        }
        let bytes = tree.read(entry, MAX_SOURCE_BYTES + 1)?;
        if bytes.len() as u64 > MAX_SOURCE_BYTES {
            return Ok(Some(format!(
                "it is larger than {} MiB, the limit for a source file",
                MAX_SOURCE_BYTES >> 20
            )));
        }
        self.sources.push(File { path: path.to_owned(), bytes });
        Ok(None)
    }

    /// Adds all that can change this submission's report to `key`.
    pub fn identify(&self, key: Key) -> Key {
        let sources = self.sources.iter().flat_map(|file| [file.path.as_bytes(), &file.bytes]);
        let executables = self
            .executables
            .iter()
            .flat_map(|ready| [Some(&ready.path), ready.copy.as_ref().map(|copy| &copy.1)]);
        key.and_all(sources)
            .and_all(executables.flatten())
            .and(format!("{:?} {}", self.ignored, self.project_files))
    }
}

const AN_EXECUTABLE: &str = "it is an executable, not source code";

/// Whether a file was passed over for being an executable, as every built project has.
pub fn is_build_output(ignored: &Ignored) -> bool {
    ignored.reason == AN_EXECUTABLE
        || matches!(FOREIGN_EXECUTABLE, Kind::Other(what) if ignored.reason.ends_with(what))
}

/// The zip library's own errors carry no code from the system.
fn is_damage(error: &io::Error) -> bool {
    error.raw_os_error().is_none()
}
