//! Helpers for paths that have `/` between their folders, and for writing files and folders safely.

use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn stem(path: &str) -> &str {
    file_name(path)
        .rsplit_once('.')
        .map_or(file_name(path), |(stem, _)| stem)
}

/// Returns the file's extension in lower case, without the dot.
pub fn extension(path: &str) -> String {
    file_name(path)
        .rsplit_once('.')
        .map_or("", |(_, extension)| extension)
        .to_lowercase()
}

/// Returns the folder that holds `path`, which is empty for a file at the top.
pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// Returns the path of a file called `name` in the same folder as `path`.
pub fn in_folder_of(path: &str, name: &str) -> String {
    path.rsplit_once('/')
        .map_or(name.to_owned(), |(folder, _)| format!("{folder}/{name}"))
}

/// Removes the `./` that a person may type before a path, and the `/` after it.
pub fn bare(path: &str) -> &str {
    path.trim_start_matches("./").trim_end_matches('/')
}

/// Joins `folder` and `path`, either of which may be empty.
pub fn joined(folder: &str, path: &str) -> String {
    if folder.is_empty() || path.is_empty() {
        format!("{folder}{path}")
    } else {
        format!("{folder}/{path}")
    }
}

/// Returns the rest of `path` if it is inside `folder`. Every path is inside the empty folder.
pub fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    if folder.is_empty() {
        Some(path)
    } else {
        path.strip_prefix(folder)?.strip_prefix('/')
    }
}

/// Returns the way from `folder` to `path`, with `..` where it leads up.
pub fn relative(folder: &str, path: &str) -> String {
    match below(folder, path) {
        Some(rest) => rest.to_owned(),
        None => format!("../{}", relative(folder_of(folder), path)),
    }
}

/// Resolves each `.` and `..` in `path`. Returns `None` if the path leads above its start.
pub fn followed(path: &str) -> Option<String> {
    let mut steps = Vec::new();
    for step in path.split('/') {
        match step {
            "" | "." => {}
            ".." => {
                steps.pop()?;
            }
            name => steps.push(name),
        }
    }
    Some(steps.join("/"))
}

/// Reads a file that need not exist. Any other reason why it cannot be read is an error.
pub fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    match std::fs::read(path) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// Writes a file, and first creates the folders that lead to it.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let cannot_write = || format!("cannot write {}", path.display());
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder).with_context(cannot_write)?;
    }
    std::fs::write(path, bytes).with_context(cannot_write)
}

/// Creates a temporary folder in `parent` that no other user can enter.
pub fn private_folder_in(parent: &Path) -> Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder
        .prefix("fairdice-")
        .tempdir_in(parent)
        .context("cannot create a temporary folder")
}

/// Takes every right to a file or a folder from all but its owner.
pub fn make_private(path: &Path) -> std::io::Result<()> {
    let permissions = std::fs::metadata(path)?.permissions();
    #[cfg(unix)]
    let permissions = {
        use std::os::unix::fs::PermissionsExt;
        std::fs::Permissions::from_mode(permissions.mode() & 0o700)
    };
    std::fs::set_permissions(path, permissions)
}

/// Removes everything inside `folder`, and keeps the folder itself.
pub fn empty_folder(folder: &Path) -> Result<()> {
    for entry in std::fs::read_dir(folder)? {
        let entry = entry?;
        let removed = if entry.file_type()?.is_dir() {
            std::fs::remove_dir_all(entry.path())
        } else {
            std::fs::remove_file(entry.path())
        };
        removed.context("cannot empty the working folder")?;
    }
    Ok(())
}

/// Replaces a file in one step. After a kill or a power cut, it has either all of its old contents
/// or all of the new.
pub fn replace_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let path = path.canonicalize().unwrap_or(path.to_owned());
    let draft = path.with_file_name(format!(
        ".{}.new",
        path.file_name().unwrap_or_default().display()
    ));
    let write = || {
        let mut file = std::fs::File::create(&draft)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        std::fs::rename(&draft, &path)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
