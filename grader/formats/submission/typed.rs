//! A submission from the paths or the command on a command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::intake::MAX_ENTRIES;
use super::kind::{self, Kind, MAGIC_BYTES};
use super::{Intake, Runnable, Submission};
use crate::formats::archive::{Entry, Tree};
use crate::sandbox::Executable;

impl Runnable {
    fn named(path: String, executable: Executable) -> Self {
        Self { path, executable, chosen: true, copy: None }
    }
}

impl Submission {
    pub fn of_command(words: &[OsString], part: &str) -> Result<Self> {
        let path = words.iter().map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
        let executables = vec![Runnable::named(path, crate::languages::command(words, Path::new("."))?)];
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
            match start.map(|start| kind::kind(&entry.path, &start, &intake.types.extensions)) {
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
                    let executable =
                        Executable::command(&[std::path::absolute(path)?.into()], Path::new("."))?;
                    submission.executables.push(Runnable::named(entry.path, executable));
                }
                Some(_) if submission.sources.iter().any(|file| file.path == entry.path) => {}
                Some(_) => submission.add(intake, &disk, &entry, &entry.path)?,
            }
            files += 1;
        }
        submission.for_part = part.filter(|_| files == paths.len()).map(str::to_owned);
        submission.add_files_beside(intake)?;
        Ok(submission)
    }

    /// Takes in what named sources want from their own folder, and from nowhere else.
    fn add_files_beside(&mut self, intake: Intake<'_>) -> Result<()> {
        let (mut next, language) = (0, self.sources.iter().find_map(|file| intake.types.language_of(file)));
        while let Some(file) = self.sources.get(next).cloned() {
            next += 1;
            let wanted =
                intake.types.language_of(&file).or(language).map(|language| language.wanted_beside(&file));
            for name in wanted.unwrap_or_default() {
                if name.contains(['/', '\\']) {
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
