//! The parts of a path that has `/` between its folders, and writing a file.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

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

pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let write =
        || path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(path, bytes));
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Empty for a file at the top.
pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The path of `name` beside `path`.
pub fn in_folder_of(path: &str, name: &str) -> String {
    path.rsplit_once('/').map_or(name.to_owned(), |(folder, _)| format!("{folder}/{name}"))
}

pub fn empty_folder(folder: &Path) -> Result<()> {
    if std::fs::read_dir(folder)?.next().is_some() {
        for entry in std::fs::read_dir(folder)? {
            let entry = entry?;
            let remove =
                if entry.file_type()?.is_dir() { std::fs::remove_dir_all } else { std::fs::remove_file };
            remove(entry.path()).context("cannot empty the working folder")?;
        }
    }
    Ok(())
}

/// After a kill or a power cut the file is whole, old or new.
pub fn replace_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let path = path.canonicalize().unwrap_or(path.to_owned());
    let draft = path.with_file_name(format!(".{}.new", path.file_name().unwrap_or_default().display()));
    let write = || {
        let mut file = std::fs::File::create(&draft)?;
        file.write_all(bytes).and_then(|()| file.sync_all())?;
        std::fs::rename(&draft, &path)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
