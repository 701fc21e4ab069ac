//! One zip for students: an assignment without its hidden cases, its reference, its examples or its seed.
//!
//! It is built up from what students need, and not cut down from the author's folder, so nothing is in it by oversight.

mod contents;
mod secrets;
mod settings;

use std::io::{Cursor, Write};
use std::path::Path;

use anyhow::{Context, Result};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use self::contents::read_tree;
use crate::assignment;
use crate::model::{Assignment, Files};

pub use self::contents::{checking_files, files};
pub use self::secrets::ensure_secret_seed;
pub use self::settings::local_settings;

pub fn read(path: &Path) -> Result<Assignment> {
    let files = read_tree(path)?;
    assignment::of_files(files).with_context(|| format!("cannot use the bundle {}", path.display()))
}

pub fn zip(files: &Files) -> Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        zip.start_file(path, SimpleFileOptions::default())?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}
