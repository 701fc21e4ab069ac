//! Files that are named by a digest of their contents, as graded work, attempts and a shard's pieces are.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

/// Gives the bytes that `value` is stored as.
pub fn encoded(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes)?;
    Ok(bytes)
}

pub fn name_of(bytes: &[u8]) -> String {
    format!("{:.32}", blake3::hash(bytes).to_hex())
}

/// Removes each file of `folder` whose name is not `used`. One that cannot be removed does no harm.
pub fn remove_all_but<'a>(folder: &Path, used: impl IntoIterator<Item = &'a String>) {
    let used: HashSet<&OsStr> = used.into_iter().map(OsStr::new).collect();
    let Ok(entries) = fs::read_dir(folder) else {
        return;
    };
    for entry in entries.flatten() {
        if !used.contains(entry.file_name().as_os_str()) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
