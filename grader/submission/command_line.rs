//! A submission from the paths or the command on a command line.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::contents::{Runnable, Submission};
use super::intake::{Intake, MAX_ENTRIES};
use super::kind::{self, Kind, MAGIC_BYTES};
use crate::formats::archive::{Entry, Tree};
use crate::languages::is_companion;
use crate::model::{File, Ignored, SETTINGS_FILE};
use crate::sandbox::Executable;
use crate::support::paths::stem;
use crate::support::text::decode;

impl Runnable {
    fn named_on_command_line(path: String, executable: Executable) -> Self {
        Self {
            path,
            executable,
            chosen: true,
            copy: None,
        }
    }
}

impl Submission {
    /// Makes a submission whose program for `part` is the command `words`.
    pub fn of_command(words: &[OsString], part: &str) -> Result<Self> {
        let shown: Vec<_> = words.iter().map(|word| word.to_string_lossy()).collect();
        let executable = crate::languages::command(words, Path::new("."))?;
        Ok(Self {
            executables: vec![Runnable::named_on_command_line(shown.join(" "), executable)],
            for_part: Some(part.to_owned()),
            ..Self::default()
        })
    }

    /// Makes a submission of files, folders and zips. If there are only files and `part` is given, they are for that
    /// part whatever their names say.
    pub fn of_paths(intake: Intake<'_>, paths: &[PathBuf], part: Option<&str>) -> Result<Self> {
        let mut submission = Self::default();
        let mut has_only_files = true;
        for path in paths {
            let cannot_read = || format!("cannot read {}", path.display());
            let entry = Entry::on_disk(path).with_context(cannot_read)?;
            ensure!(
                path.is_dir() || path.is_file(),
                "{} is neither a file nor a folder",
                path.display()
            );
            if path.is_file() {
                let start = Tree::default()
                    .read(&entry, MAGIC_BYTES)
                    .with_context(cannot_read)?;
                let kind = kind::kind(&entry.path, &start, &intake.types.extensions);
                if kind != Kind::Zip {
                    submission.add_named_file(intake, path, entry, kind)?;
                    continue;
                }
            }
            has_only_files = false;
            let tree = Tree::open(path, MAX_ENTRIES)?;
            for inner in &tree.entries {
                let name = format!("{}/{}", entry.path.trim_end_matches('/'), inner.path);
                submission.add(intake, &tree, inner, name.trim_start_matches("./"))?;
            }
        }
        if has_only_files {
            submission.for_part = part.map(str::to_owned);
        }

        let named_paths: Vec<_> = paths
            .iter()
            .map(|path| path.to_string_lossy().replace('\\', "/"))
            .collect();
        let mut named_sources = submission.sources.clone();
        named_sources.retain(|file| named_paths.contains(&file.path));
        submission.add_files_beside(intake, named_sources)?;
        Ok(submission)
    }

    fn add_named_file(
        &mut self,
        intake: Intake<'_>,
        path: &Path,
        entry: Entry,
        kind: Kind,
    ) -> Result<()> {
        if kind == Kind::Executable {
            // An executable runs where it lies if it can, since it may need what is installed beside it.
            let absolute = std::path::absolute(path)?;
            if which::which(&absolute).is_ok() {
                let executable = Executable::command(&[absolute.into()], Path::new("."))?;
                self.executables
                    .push(Runnable::named_on_command_line(entry.path, executable));
                return Ok(());
            }
        }
        if self.files().any(|file| file.path == entry.path) {
            return Ok(());
        }
        self.add(intake, &Tree::default(), &entry, &entry.path)
    }

    /// Takes in what the sources in `named` ask for from their own folders, and from nowhere else: what they
    /// import or include, and each file or subfolder whose name they have in a string.
    fn add_files_beside(&mut self, intake: Intake<'_>, mut named: Vec<File>) -> Result<()> {
        let usual_language = named.iter().find_map(|file| intake.types.language_of(file));
        while let Some(file) = named.pop() {
            let language = intake.types.language_of(&file).or(usual_language);
            let wanted = language
                .map(|language| language.wanted_beside(&file))
                .unwrap_or_default();
            let text = decode(&file.bytes);
            let folder = Path::new(&file.path).with_file_name("");
            for found in sorted_entries(&folder) {
                let name = found.file_name().to_string_lossy().into_owned();
                let is_package = found.file_type()?.is_dir()
                    && wanted
                        .iter()
                        .any(|import| stem(import) == name && !is_companion(import));
                let is_named = !name.starts_with('.') && starts_a_path_in(&text, &name);
                if wanted.contains(&name) || is_package || is_named {
                    let sources_before = self.sources.len();
                    self.add_beside(intake, &folder.join(name))?;
                    named.extend_from_slice(&self.sources[sources_before..]);
                }
            }
        }
        Ok(())
    }

    /// Takes in a file or a folder, except for what the submission has already. Links and assignments are skipped.
    fn add_beside(&mut self, intake: Intake<'_>, path: &Path) -> Result<()> {
        let file_type = path.symlink_metadata()?.file_type();
        let entry = Entry::on_disk(path)?;
        if file_type.is_file() && !self.has_seen(&entry.path) {
            self.add(intake, &Tree::default(), &entry, &entry.path)?;
        }
        if !file_type.is_dir() || path.join(SETTINGS_FILE).exists() {
            return Ok(());
        }
        let tree = match Tree::open(path, MAX_ENTRIES) {
            Ok(tree) => tree,
            Err(error) => {
                let reason = error.root_cause().to_string();
                self.ignored.push(Ignored::refused(&entry.path, reason));
                return Ok(());
            }
        };
        for inner in &tree.entries {
            let name = format!("{}/{}", entry.path, inner.path);
            if !self.has_seen(&name) {
                self.add(intake, &tree, inner, &name)?;
            }
        }
        Ok(())
    }

    fn has_seen(&self, path: &str) -> bool {
        self.sources.iter().any(|file| file.path == path)
            || self.other_names.iter().any(|name| name == path)
    }
}

/// Returns the entries of `folder` that can be read, in the order of their names.
fn sorted_entries(folder: &Path) -> Vec<fs::DirEntry> {
    // The dot makes an empty path mean the current folder.
    let Ok(entries) = fs::read_dir(folder.join(".")) else {
        return Vec::new();
    };
    let mut entries: Vec<_> = entries.flatten().collect();
    entries.sort_by_key(fs::DirEntry::file_name);
    entries
}

/// Whether source `text` has a path whose first step is `name`. A later step would lie in some other folder.
fn starts_a_path_in(text: &str, name: &str) -> bool {
    for before in ["\"", "'", "./", "\"/", "'/", "}/"] {
        for after in ['"', '\'', '/', '\\'] {
            if text.contains(&format!("{before}{name}{after}")) {
                return true;
            }
        }
    }
    false
}
