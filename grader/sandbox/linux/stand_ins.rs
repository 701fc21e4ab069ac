//! Calls that would reach outside a program's folder, and that the spawner makes in a harmless way instead.
//!
//! A path is read from the program's memory once, and the spawner acts on its own copy.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};

/// Where the C library keeps named semaphores and shared memory.
const SHARED: &str = "/dev/shm";
const MAX_SHARED_FILES: usize = 128;
const MAX_PATH_BYTES: usize = 512;
const OWNER_EXECUTES: u64 = 0o100;
const EXECUTABLE_MODE: u32 = 0o755;

/// The number of the error that the program's call is to fail with.
type Errno = i32;

/// Reads the path at `address` in the memory of `task`. The path is empty if that memory cannot be read.
pub fn path_at(task: u32, address: u64) -> PathBuf {
    let mut text = [0; MAX_PATH_BYTES];
    if let Ok(memory) = File::open(format!("/proc/{task}/mem")) {
        let _ = memory.read_at(&mut text, address);
    }
    let before_nul = text.split(|&byte| byte == 0).next().unwrap_or_default();
    OsStr::from_bytes(before_nul).into()
}

/// One run's own `/dev/shm`. Its files have no names on disk, so no other run can find them.
#[derive(Default)]
pub struct SharedFiles(HashMap<PathBuf, File>);

impl SharedFiles {
    /// Whether `path` names a file directly in `/dev/shm`.
    pub fn would_hold(path: &Path) -> bool {
        path.parent() == Some(Path::new(SHARED))
    }

    /// Opens or creates the file as `flags` ask. A new file's data is stored in `folder`.
    pub fn open(&mut self, path: PathBuf, flags: i32, folder: &Path) -> Result<File, Errno> {
        let exists = self.0.contains_key(&path);
        if exists && flags & libc::O_EXCL != 0 {
            return Err(libc::EEXIST);
        }
        if !exists && flags & libc::O_CREAT == 0 {
            return Err(libc::ENOENT);
        }
        if !exists {
            let file = tempfile::tempfile_in(folder).map_err(|_| libc::ENOSPC)?;
            self.add(path.clone(), file)?;
        }
        self.0[&path].try_clone().map_err(|_| libc::EMFILE)
    }

    pub fn link(&mut self, old: &Path, new: PathBuf) -> Result<(), Errno> {
        let original = self.0.get(old).ok_or(libc::ENOENT)?;
        let file = original.try_clone().map_err(|_| libc::EMFILE)?;
        if self.0.contains_key(&new) {
            Err(libc::EEXIST)
        } else {
            self.add(new, file)
        }
    }

    pub fn remove(&mut self, path: &Path) -> Result<(), Errno> {
        self.0.remove(path).map(drop).ok_or(libc::ENOENT)
    }

    /// Adds up the files' sizes. They count against the limit on files, whether or not the program has them open.
    pub fn bytes(&self) -> u64 {
        self.0
            .values()
            .filter_map(|file| file.metadata().ok())
            .map(|file| file.len())
            .sum()
    }

    fn add(&mut self, path: PathBuf, file: File) -> Result<(), Errno> {
        if self.0.len() >= MAX_SHARED_FILES {
            return Err(libc::ENOSPC);
        }
        self.0.insert(path, file);
        Ok(())
    }
}

/// Does the one part of a `chmod` that a program can need: it makes a file in `folder` executable.
/// `path` may lead through `/proc`. A program can make no links, so the real path cannot be led elsewhere afterwards.
pub fn allow_execution(path: &Path, mode: u64, folder: &Path) {
    if mode & OWNER_EXECUTES != 0
        && let Ok(real) = path.canonicalize()
        && let Ok(real_folder) = folder.canonicalize()
        && real.starts_with(real_folder)
        && real.is_file()
    {
        let _ = fs::set_permissions(real, fs::Permissions::from_mode(EXECUTABLE_MODE));
    }
}

/// Opens `path` for `task`, if it is one of the harmless files in `/proc/self`.
/// Landlock can grant these only to a run's first process, and sanitizers and runtimes need them in any.
pub fn own_description(task: u32, path: &Path) -> Option<File> {
    const HARMLESS: [&str; 7] = [
        "maps", "stat", "statm", "status", "cmdline", "environ", "exe",
    ];
    let name = path.strip_prefix("/proc/self").ok()?.to_str()?;
    if !HARMLESS.contains(&name) {
        return None;
    }
    File::open(format!("/proc/{task}/{name}")).ok()
}

/// Stands in for `/etc/hosts` with a file in which only `localhost` has an address. Its data is stored in `folder`.
pub fn list_of_hosts(path: &Path, folder: &Path) -> Option<File> {
    if path != Path::new("/etc/hosts") {
        return None;
    }
    let file = tempfile::tempfile_in(folder).ok()?;
    file.write_all_at(b"127.0.0.1 localhost\n", 0).ok()?;
    Some(file)
}
