//! The commands that people are given to paste into a shell, such as the one that repeats a failure.

use super::report::{PartReport, Report};
use crate::support::text::one_line;

impl Report {
    /// Fills in each failure's command. `program` gives the words that name a part's program.
    pub fn add_commands(&mut self, assignment: &str, program: impl Fn(&PartReport) -> Vec<String>) {
        for part in &mut self.parts {
            let program = program(part);
            for failure in part.failures_mut() {
                failure.reproduce = check_command(assignment, &program, &failure.rerun_arguments);
            }
        }
    }
}

/// Writes a `grader check` command that a student can paste into a shell.
fn check_command(assignment: &str, program: &[String], arguments: &[String]) -> String {
    let mut words = vec![
        "grader".to_owned(),
        "check".to_owned(),
        assignment.to_owned(),
    ];
    // A program that is given as a command after `--` must come last.
    if program.first().is_some_and(|word| word == "--") {
        words.extend_from_slice(arguments);
        words.extend_from_slice(program);
    } else {
        words.extend_from_slice(program);
        words.extend_from_slice(arguments);
    }
    let quoted: Vec<_> = words.iter().map(|word| shell_word(word)).collect();
    quoted.join(" ")
}

/// Quotes a word for a shell if it needs that. Single quotes keep `\n` as it is, in PowerShell too.
pub fn shell_word(word: &str) -> String {
    let word = one_line(word);
    let is_plain = !word.is_empty()
        && word
            .chars()
            .all(|c| c.is_alphanumeric() || "-_./=+:@".contains(c));
    if is_plain {
        word
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
