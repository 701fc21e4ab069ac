//! An autograder zip for Gradescope: two scripts, the grader itself and the assignment.

use std::io::{Cursor, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::model::Assignment;

const SETUP: &str = include_str!("setup.sh");
const RUN: &str = include_str!("run_autograder");
/// An ELF file, and at byte 18 its machine.
const X86_64: ([u8; 4], [u8; 2]) = (*b"\x7fELF", [0x3e, 0]);

pub fn zip(assignment: &Assignment, seed: Option<u64>, grader: &Path) -> Result<Vec<u8>> {
    let binary = std::fs::read(grader).with_context(|| format!("cannot read {}", grader.display()))?;
    ensure!(
        binary.starts_with(&X86_64.0) && binary.get(18..20) == Some(&X86_64.1),
        "Gradescope runs x86-64 Linux, and {} is not built for it; name one that is with --grader",
        grader.display()
    );
    if let Some(path) = assignment.outside_files.keys().find(|path| Path::new(path).is_relative()) {
        bail!(
            "{path} is outside the assignment's folder, so it cannot go into the zip; move it to programs/"
        );
    }
    let run = RUN.replace("@SEED@", &seed.unwrap_or(assignment.config.seed).to_string());
    let own = [("setup.sh", SETUP.as_bytes()), ("run_autograder", run.as_bytes()), ("grader", &binary)]
        .map(|(name, bytes)| (name.to_owned(), bytes));
    let files = assignment.files.iter().map(|(path, bytes)| (format!("assignment/{path}"), bytes.as_slice()));

    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in own.into_iter().chain(files) {
        // Everything is executable, since an assignment's reference or checker may be a script.
        zip.start_file(name, SimpleFileOptions::default().unix_permissions(0o755))?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}
