//! What a student is shown of a command that failed.

use crate::model::Observation;
use crate::support::text::{excerpt, printable, shorten};

const LINES_SHOWN: usize = 12;
const MAX_LINE_LENGTH: usize = 200;
const ERROR_SIGNS: [&str; 5] = ["error:", "Error:", "ERROR", "error[E", " panicked at "];

/// A sentence, after a space, that names what the sandbox refused a command. It is empty if nothing was refused.
pub fn refusals(run: &Observation) -> String {
    if run.refused.is_empty() {
        return String::new();
    }
    let refused = Vec::from_iter(run.refused.iter().cloned()).join(" and ");
    format!(" The sandbox refused it {refused}, which may be why.")
}

/// A command's first error and the lines after it, or else the last lines that it printed.
pub fn last_words(run: &Observation) -> String {
    let stdout = excerpt(&run.stdout, usize::MAX);
    let stderr = excerpt(&run.stderr, usize::MAX);
    telling_lines(&format!("{stdout}\n{stderr}"))
}

/// Like `last_words`, for its standard error alone.
pub fn last_errors(run: &Observation) -> String {
    telling_lines(&excerpt(&run.stderr, usize::MAX))
}

fn telling_lines(said: &str) -> String {
    // A runtime says "Picked up" of the options that we gave it, which is no news to a student.
    let is_telling = |line: &&str| !line.trim().is_empty() && !line.starts_with("Picked up ");
    let lines: Vec<_> = said.lines().filter(is_telling).collect();
    let is_error = |line: &&str| ERROR_SIGNS.iter().any(|sign| line.contains(sign));
    let first_error = lines.iter().position(is_error);
    let start = first_error.unwrap_or(lines.len().saturating_sub(LINES_SHOWN));
    let shown = lines[start..].iter().take(LINES_SHOWN);
    let shown: Vec<_> = shown.map(|line| shorten(line, MAX_LINE_LENGTH)).collect();
    printable(&shown.join("\n"))
}
