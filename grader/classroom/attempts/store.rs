//! Keeping each attempt's files, so that it can be graded again when it is in no download any more.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use super::attempt::Kept;
use crate::classroom::by_digest::{encoded, remove_all_but};
use crate::classroom::record::{Record, Work};
use crate::formats::archive::{Entry, Tree};
use crate::model::{File, Ignored};
use crate::submission::{Intake, Submission};
use crate::support::paths::file_name;

const ATTEMPTS: &str = ".fairdice/attempts";
const GONE: &str = "the stored files of this attempt are gone; give its download again";

/// A `Submission` in a form that can be written to a file.
#[derive(Default, Serialize, Deserialize)]
pub struct StoredSubmission {
    sources: Vec<StoredFile>,
    data: Vec<StoredFile>,
    executables: Vec<StoredFile>,
    not_sources: Vec<Ignored>,
    refused_executables: Vec<Ignored>,
    ignored: Vec<Ignored>,
    project_files: usize,
    other_names: Vec<String>,
    is_renamed: bool,
}

/// A `File` whose bytes are written as one block, since data files can be large.
#[derive(Serialize, Deserialize)]
struct StoredFile {
    path: String,
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
}

fn to_stored(files: Vec<File>) -> Vec<StoredFile> {
    let convert = |File { path, bytes }| StoredFile { path, bytes };
    files.into_iter().map(convert).collect()
}

fn from_stored(files: Vec<StoredFile>) -> Vec<File> {
    let convert = |StoredFile { path, bytes }| File { path, bytes };
    files.into_iter().map(convert).collect()
}

impl StoredSubmission {
    pub fn of(submission: Submission) -> Result<Self> {
        let mut executables = Vec::new();
        for runnable in &submission.executables {
            executables.push(StoredFile {
                path: runnable.path.clone(),
                bytes: fs::read(&runnable.executable.path)?,
            });
        }
        Ok(Self {
            sources: to_stored(submission.sources),
            data: to_stored(submission.data),
            executables,
            not_sources: submission.not_sources,
            refused_executables: submission.refused_executables,
            ignored: submission.ignored,
            project_files: submission.project_files,
            other_names: submission.other_names,
            is_renamed: submission.is_renamed,
        })
    }

    /// Names the submission by its files alone. The wording of refusals is left out, so that a newer
    /// grader does not take the same files for a new attempt.
    fn name(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        let mut add = |bytes: &[u8]| {
            hasher.update(&(bytes.len() as u64).to_le_bytes());
            hasher.update(bytes);
        };
        for file in [&self.sources, &self.data, &self.executables]
            .into_iter()
            .flatten()
        {
            add(file.path.as_bytes());
            add(&file.bytes);
        }
        for name in &self.other_names {
            add(name.as_bytes());
        }
        format!("{:.32}", hasher.finalize().to_hex())
    }

    pub fn store(&self, folder: &Path) -> Result<Kept> {
        let name = self.name();
        let bytes = encoded(self)?;
        let attempts = folder.join(ATTEMPTS);
        let path = attempts.join(&name);
        if fs::read(&path).is_ok_and(|stored| stored == bytes) {
            return Ok(Kept::Whole(name));
        }
        // The members of a team store the same file at once, so it is moved into place whole.
        let write = || -> Result<()> {
            fs::create_dir_all(&attempts)?;
            let draft = attempts.join(format!("{:032x}.draft", rand::random::<u128>()));
            fs::write(&draft, &bytes)?;
            Ok(fs::rename(&draft, &path)?)
        };
        write().with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Kept::Whole(name))
    }

    pub fn read(folder: &Path, kept: &Kept) -> Result<Self> {
        match kept {
            Kept::Whole(name) => {
                let bytes = fs::read(folder.join(ATTEMPTS).join(file_name(name))).context(GONE)?;
                let stored: Self = ciborium::from_reader(&bytes[..]).context(GONE)?;
                if stored.name() != *name {
                    bail!(GONE);
                }
                Ok(stored)
            }
            Kept::GradedSources { work, .. } => {
                let work = Work::read(folder, work).ok().context(GONE)?;
                Ok(Self {
                    sources: to_stored(work.files),
                    project_files: work.project_files,
                    ..Self::default()
                })
            }
            Kept::Nothing => bail!("this attempt could not be read; give its download again"),
        }
    }

    /// Says whether these are the files of an attempt of which an older grader kept `work`, and whose
    /// report named `ignored` as not graded.
    pub fn is_whole_of(&self, work: &Work, ignored: &[String]) -> bool {
        let mut graded_sources = 0;
        for source in &self.sources {
            let is_same = |file: &File| file.path == source.path && file.bytes == source.bytes;
            if work.files.iter().any(is_same) {
                graded_sources += 1;
            } else if !ignored.contains(&source.path) {
                return false;
            }
        }
        graded_sources == work.files.len()
    }

    /// Gives the files back as they were taken in. Executables are left out unless `intake` takes them.
    pub fn into_submission(self, intake: Intake<'_>) -> Result<Submission> {
        let mut submission = Submission::default();
        submission.sources = from_stored(self.sources);
        submission.data = from_stored(self.data);
        submission.not_sources = self.not_sources;
        submission.refused_executables = self.refused_executables;
        submission.ignored = self.ignored;
        submission.project_files = self.project_files;
        submission.is_renamed = self.is_renamed;

        let data_files = submission.data.len();
        for executable in &self.executables {
            let mut copy = tempfile::NamedTempFile::new_in(intake.scratch)?;
            copy.write_all(&executable.bytes)?;
            let entry = Entry::on_disk(copy.path())?;
            submission.add(intake, &Tree::default(), &entry, &executable.path)?;
        }
        // A script is taken in as data too, and the stored data already has it.
        submission.data.truncate(data_files);
        submission.other_names = self.other_names;
        Ok(submission)
    }

    /// Gives the sources, and the other files that go into a program's folder.
    pub fn into_sources_and_data(self) -> (Vec<File>, Vec<File>) {
        (from_stored(self.sources), from_stored(self.data))
    }
}

/// Removes the stored files that belong to no attempt of the record.
pub fn remove_unused(folder: &Path, record: &Record) {
    let mut used = Vec::new();
    for attempt in record.students.iter().flat_map(|graded| &graded.attempts) {
        if let Kept::Whole(name) = &attempt.files {
            used.push(name);
        }
    }
    remove_all_but(&folder.join(ATTEMPTS), used);
}
