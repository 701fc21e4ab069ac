//! What is done around a run, in the same way on every system.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use walkdir::WalkDir;

use crate::model::{Ending, Files, Trailer};
use crate::sandbox::{Job, Observation, make_executable};
use crate::support::paths::{empty_folder, write_file};

#[derive(Clone, Debug, Default)]
pub struct Extras {
    /// Placed in its folder.
    pub files: Files,
    /// The files that it leaves are read.
    pub keeps_files: bool,
    pub has_trailer: bool,
    /// CPU time for an interpreter, on top of the limit.
    pub runtime_cpu: Duration,
}

const BLOCK_BYTES: u64 = 4096;

/// `spare` is a folder for a job that needs one, and is emptied first.
pub fn around(
    mut job: Job,
    spare: &Path,
    run: impl FnOnce(&Job) -> Result<Observation>,
) -> Result<Observation> {
    let Extras { files, keeps_files, has_trailer, runtime_cpu } = std::mem::take(&mut job.extras);
    let needs_folder = job.folder.is_none() && (keeps_files || !files.is_empty());
    let folder = needs_folder.then_some(spare);
    if let Some(folder) = folder {
        empty_folder(folder)?;
        job.folder = Some(folder.to_owned());
        for (path, bytes) in &files {
            write_file(&folder.join(path), bytes)?;
            job.limits.file_bytes += bytes.len() as u64 + BLOCK_BYTES * path.split('/').count() as u64;
        }
    }
    job.limits.cpu += runtime_cpu;
    job.limits.wall += runtime_cpu * 2;
    let mut observed = run(&job)?;
    observed.runtime_cpu = observed.cpu.min(runtime_cpu);
    observed.cpu -= observed.runtime_cpu;
    if has_trailer {
        observed.trailer = Trailer::take(&mut observed.stdout);
    }
    if let Some(folder) = folder.filter(|_| keeps_files && matches!(observed.ending, Ending::Exited(_))) {
        for entry in WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
            let name = entry.path().strip_prefix(folder)?.to_string_lossy().replace('\\', "/");
            // `open` with no mode can make a file that even its owner may not read.
            make_executable(entry.path())?;
            observed.files.insert(name, fs::read(entry.path())?);
        }
    }
    Ok(observed)
}
