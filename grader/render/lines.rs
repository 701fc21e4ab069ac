//! The report for an editor: one line for each cause, in the form that compilers use.

use super::position::Position;
use crate::model::{Cause, Failure, Marks, PartReport, StudentReport, shell_word};
use crate::support::text::{one_line, shorten};

/// The grader names lines and not columns, but editors expect both.
const COLUMN: usize = 1;
const MAX_INPUT_LENGTH: usize = 80;

pub fn report(report: &StudentReport) -> String {
    let mut text = String::new();
    for part in &report.parts {
        let label = if report.parts.len() > 1 {
            format!("{}: ", part.id)
        } else {
            String::new()
        };
        let file_start = start_of_a_file(report, part);
        let mut add = |position: Option<Position<'_>>, message: String| {
            let place = match position.as_ref().or(file_start.as_ref()) {
                Some(position) => format!("{position}:{COLUMN}"),
                None => "grader".to_owned(),
            };
            text += &format!("{place}: error: {label}{}\n", on_one_line(&message));
        };

        let causes = part.causes();
        if let Some(problem) = &part.problem {
            add(
                Position::named_in(problem, &part.files),
                without_quoted_source(problem),
            );
        } else if causes.is_empty() && part.verdict.is_failure() {
            let message = format!("{}. {}", part.verdict.words(), part.notes.join(" "));
            add(None, message);
        }
        for cause in &causes {
            add(position_of(cause, part), message_of(cause));
        }
    }
    text
}

/// Says what the submission has earned, which no line of the report does.
pub fn total(report: &StudentReport) -> String {
    let score = Marks::shown(report.score.or(report.score_so_far));
    format!("Total {score}/{}\n", report.max_score)
}

/// An editor lists only what has a place, so a message with no line goes to the top of a file.
fn start_of_a_file<'a>(report: &'a StudentReport, part: &'a PartReport) -> Option<Position<'a>> {
    let graded = report.parts.iter().flat_map(|other| &other.files);
    let ignored = report.ignored.iter().map(|ignored| &ignored.file);
    let path = part.files.iter().chain(graded).chain(ignored).next()?;
    Some(Position { path, line: 1 })
}

fn position_of<'a>(cause: &Cause<'a>, part: &'a PartReport) -> Option<Position<'a>> {
    match &cause.failure.location {
        Some(location) => Position::of(location),
        None => Position::named_in(&cause.words, &part.files),
    }
}

fn message_of(cause: &Cause<'_>) -> String {
    let failure = cause.failure;
    let mut message = format!("{}: {}", cause.title, cause.words);
    if let Some(fix) = &failure.fix {
        message += &format!(" Try: {}", fix.trim());
    }
    let given = given_to_program(failure);
    if !given.is_empty() {
        message += &format!(" [{}]", given.join("; "));
    }
    message
}

fn given_to_program(failure: &Failure) -> Vec<String> {
    let args: Vec<_> = failure.args.iter().map(|word| shell_word(word)).collect();
    let input: Vec<_> = failure.input.lines().collect();
    let mut given = Vec::new();
    for (label, text) in [
        ("run", failure.call.clone()),
        ("args", args.join(" ")),
        ("input", input.join(" ↵ ")),
    ] {
        if !text.is_empty() {
            given.push(format!("{label}: {}", shorten(&text, MAX_INPUT_LENGTH)));
        }
    }
    given
}

/// Drops the source that a note quotes, since the editor shows the line itself.
fn without_quoted_source(note: &str) -> String {
    note.lines().next().unwrap_or_default().to_owned()
}

/// Joins the lines of a message, so that nothing a student prints can pass for another error.
fn on_one_line(message: &str) -> String {
    let lines: Vec<_> = message.lines().map(str::trim).collect();
    one_line(&lines.join(" "))
}
