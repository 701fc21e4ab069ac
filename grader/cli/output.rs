//! What a command gives back: its result, its errors and warnings, and its exit status.

use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};

use crate::render::github;
use crate::render::terminal::{BAD, CAUTION, paint};
use crate::support::text::printable;

#[derive(Clone, Copy)]
pub enum Status {
    Passed = 0,
    Failed = 1,
    /// The call was wrong, an input could not be read, or the grader itself failed.
    Error = 2,
    Interrupted = 130,
}

/// Writes a result to standard output, in colour if that is wanted. It is no error if the reader
/// has gone, as `head` does.
pub fn say(text: &str) -> Result<()> {
    crate::sandbox::ensure_not_interrupted()?;
    let mut stdout = anstream::stdout().lock();
    let written = stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush());
    match written {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other.context("cannot write the result"),
    }
}

/// Writes `text` to standard error. A failure is ignored, since there is nowhere left to report it.
pub fn tell(text: &str) {
    let _ = write!(anstream::stderr(), "{text}");
}

pub fn complain(message: &str) {
    let line = format!("{} {}\n", paint(BAD.bold(), "error:"), printable(message));
    tell(&github::without_commands(line));
}

pub fn warn(message: &str) {
    let label = paint(CAUTION.bold(), "warning:");
    tell(&format!("{label} {}\n", printable(message)));
}

/// Says why nothing happens while another run holds the lock on `folder`.
pub fn warn_of_waiting(folder: &Path) {
    warn(&format!(
        "waiting for another run that writes to {}",
        folder.display()
    ));
}
