//! A submission from the paths or the command on a command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::intake::MAX_ENTRIES;
use super::kind::{self, HEADER_EXTENSIONS, Kind, MAGIC_BYTES};
use super::tree::{Entry, Tree};
use super::{Intake, Ready, Submission};
use crate::build::lexer;
use crate::files::extension;
use crate::program::Program;
use crate::text::unmarked;

impl Ready {
    fn named(path: String, program: Program) -> Self {
        Self { path, program, chosen: true, copy: None }
    }
}

impl Submission {
    pub fn of_command(words: &[OsString], part: &str) -> Result<Self> {
        let path = words.iter().map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
        let executables = vec![Ready::named(path, Program::command(words, Path::new("."))?)];
        Ok(Self { executables, for_part: Some(part.to_owned()), ..Self::default() })
    }

    /// With `part`, a single file is for that part whatever its name says.
    pub fn of_paths(intake: Intake<'_>, paths: &[PathBuf], part: Option<&str>) -> Result<Self> {
        let mut submission = Self::default();
        let mut files = 0;
        for path in paths {
            let cannot_read = || format!("cannot read {}", path.display());
            let entry = Entry::on_disk(path).with_context(cannot_read)?;
            ensure!(path.is_dir() || path.is_file(), "{} is neither a file nor a folder", path.display());
            let disk = Tree::default();
            let start = if path.is_dir() {
                None
            } else {
                Some(disk.read(&entry, MAGIC_BYTES).with_context(cannot_read)?)
            };
            match start.map(|start| kind::kind(&entry.path, &start, intake.extensions)) {
                None | Some(Kind::Zip) => {
                    let tree = Tree::open(path, MAX_ENTRIES)?;
                    for inner in &tree.entries {
                        let name = format!("{}/{}", entry.path.trim_end_matches('/'), inner.path);
                        submission.add(intake, &tree, inner, name.trim_start_matches("./"))?;
                    }
                    continue;
                }
                // It runs where it is, if it can: it may need what is installed beside it.
                Some(Kind::Executable) if which::which(std::path::absolute(path)?).is_ok() => {
                    let program = Program::command(&[std::path::absolute(path)?.into()], Path::new("."))?;
                    submission.executables.push(Ready::named(entry.path, program));
                }
                Some(_) if submission.sources.iter().any(|file| file.path == entry.path) => {}
                Some(_) => submission.add(intake, &disk, &entry, &entry.path)?,
            }
            files += 1;
        }
        submission.for_part = part.filter(|_| files == paths.len()).map(str::to_owned);
        submission.add_headers_beside(intake)?;
        Ok(submission)
    }

    /// Takes in the headers that named sources include from their own folder, and from nowhere else.
    fn add_headers_beside(&mut self, intake: Intake<'_>) -> Result<()> {
        let mut next = 0;
        while let Some(file) = self.sources.get(next).cloned() {
            next += 1;
            for (name, _) in lexer::tokens(&unmarked(&file.bytes)).filter_map(|token| token.header()) {
                if name.contains('/') || !HEADER_EXTENSIONS.contains(&extension(&name).as_str()) {
                    continue;
                }
                let path = Path::new(&file.path).with_file_name(&name);
                if path.symlink_metadata().is_ok_and(|file| file.is_file()) {
                    let entry = Entry::on_disk(&path)?;
                    if self.sources.iter().all(|known| known.path != entry.path) {
                        self.add(intake, &Tree::default(), &entry, &entry.path)?;
                    }
                }
            }
        }
        Ok(())
    }
}
