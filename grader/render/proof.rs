//! What `grader verify` prints.

use std::time::Duration;

use similar::{Change, ChangeTag, TextDiff};

use super::terminal::{BAD, CAUTION, GOOD, STRONG, heading, paint, paragraph};
use crate::model::{CaseChange, Proof, ProofLine};
use crate::support::text::{one_line, shorten};

/// Once this many lines of a changed snapshot have been shown, further cases are left out.
const MAX_DIFF_LINES: usize = 60;
const MAX_DIFF_LINES_PER_CASE: usize = 12;
const MAX_LINE_LENGTH: usize = 160;
/// How many unchanged lines are shown around a changed one.
const CONTEXT_LINES: usize = 2;
/// After this long, a rougher difference will do.
const DIFF_TIME: Duration = Duration::from_secs(1);

pub fn text(proof: &Proof, warnings: &[String], closing: &str) -> String {
    let mut text = String::new();
    let mut diff_lines = 0;
    for line in &proof.lines {
        match line {
            ProofLine::Heading(title) => {
                if !text.is_empty() {
                    text += "\n";
                }
                text += &heading(title);
            }
            ProofLine::Check(passed, what) => {
                let outcome = if *passed {
                    paint(GOOD, "ok  ")
                } else {
                    paint(BAD, "FAIL")
                };
                text += &format!("  {outcome} {}\n", one_line(what));
            }
            ProofLine::Detail(detail) => text += &paragraph("       ", detail),
            ProofLine::Warning(warning) => {
                text += &format!("  {} {warning}\n", paint(CAUTION, "warning:"));
            }
            ProofLine::Changed(_) if diff_lines >= MAX_DIFF_LINES => {}
            ProofLine::Changed(change) => {
                for diff_line in changed_case(change) {
                    text += &format!("  {diff_line}\n");
                    diff_lines += 1;
                }
            }
        }
    }
    for warning in warnings {
        text += &format!("\n{}", paint(CAUTION, paragraph("", warning)));
    }
    format!("{text}\n{}\n", paint(STRONG, closing))
}

/// Returns a heading for the case, followed by the lines of it that have changed.
fn changed_case(change: &CaseChange) -> Vec<String> {
    let what_happened = match (&change.before, &change.after) {
        (None, _) => "is new",
        (_, None) => "is gone",
        _ => "has changed",
    };
    let title = format!("{} {what_happened}", one_line(&change.name));
    let mut lines = vec![paint(STRONG, title)];
    if let Some(after) = &change.after {
        let before = change.before.as_deref().unwrap_or_default();
        lines.extend(changed_lines(before, after));
    }
    lines
}

fn changed_lines(old: &str, new: &str) -> Vec<String> {
    let diff = TextDiff::configure()
        .timeout(DIFF_TIME)
        .diff_lines(old, new);
    diff.grouped_ops(CONTEXT_LINES)
        .iter()
        .flatten()
        .flat_map(|operation| diff.iter_changes(operation))
        .take(MAX_DIFF_LINES_PER_CASE)
        .map(|change| changed_line(&change))
        .collect()
}

fn changed_line(change: &Change<&str>) -> String {
    let style = match change.tag() {
        ChangeTag::Delete => BAD,
        ChangeTag::Insert => GOOD,
        ChangeTag::Equal => anstyle::Style::new(),
    };
    let text = shorten(&one_line(change.value().trim_end()), MAX_LINE_LENGTH);
    paint(style, format!("  {} {text}", change.tag()))
}
