//! The report for a terminal. It fits 80 columns, and loses no meaning without its colours.

use unicode_width::UnicodeWidthStr;

use super::position::Position;
use super::steps;
use super::terminal::{BAD, CAUTION, FAINT, GOOD, STRONG, paint, paragraph};
use crate::languages;
use crate::model::{
    Cause, DiffLine, Failure, Marks, PartReport, Side, StudentReport, Verdict, shell_word,
};
use crate::support::paths::{extension, file_name};
use crate::support::text::{one_line, shorten};

/// This many causes of a part are shown in full. Further causes are shown without the output.
const CAUSES_IN_FULL: usize = 3;
const QUOTED_LINES: usize = 14;
const MAX_IGNORED_FILES: usize = 10;
const MAX_FILE_NAME_LENGTH: usize = 40;
/// A failure with more details than this shows them in place of the program's output.
const MAX_DETAILS_BESIDE_OUTPUT: usize = 5;
/// The columns before quoted text: an indent of four, a label of eight, and a space.
const MARGIN: usize = 13;
/// Quoted text is cut after this many characters.
const QUOTED_WIDTH: usize = 64;
/// The most columns for a line of source, or for an input that is shown on one line.
const LINE_WIDTH: usize = 66;

/// Whether the heading of a cause says what it cost.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Costs {
    Shown,
    /// A mark was set by hand, so what a cause cost no longer holds.
    Hidden,
}

pub fn report(report: &StudentReport) -> String {
    report_with(report, |_| Costs::Shown)
}

/// Writes the report, asking `costs_of` for each part whether to say what its causes cost.
pub fn report_with(report: &StudentReport, costs_of: impl Fn(&PartReport) -> Costs) -> String {
    let id_lengths = report.parts.iter().map(|part| part.id.len());
    let id_width = id_lengths.fold("Total".len(), usize::max);
    let mut text = String::new();
    for part in &report.parts {
        text += &part_heading(part, id_width);
        text += &part_body(part, costs_of(part));
    }
    text += &ignored_programs(report);
    for warning in &report.warnings {
        text += &paint(CAUTION, paragraph("", warning));
    }
    if let Some(line) = fingerprint(report) {
        text += &(paint(FAINT, line) + "\n");
    }
    let marks = out_of(report.score.or(report.score_so_far), report.max_score);
    text += &paint(STRONG, format!("{:id_width$}  {marks:>7}", "Total"));
    if report.score_so_far.is_some() {
        text += "  so far";
    }
    text + "\n"
}

/// Says which version of the assignment the report was made with.
pub fn fingerprint(report: &StudentReport) -> Option<String> {
    let fingerprint = report.fingerprint.as_ref()?;
    Some(format!("Assignment fingerprint: {fingerprint}"))
}

fn out_of(score: Option<Marks>, max_score: Marks) -> String {
    format!("{}/{max_score}", Marks::shown(score))
}

fn part_heading(part: &PartReport, id_width: usize) -> String {
    let id = paint(STRONG, format!("{:id_width$}", part.id));
    let marks = out_of(part.score.or(part.score_so_far), part.max_score);
    let style = if part.verdict.is_failure() { BAD } else { GOOD };
    let verdict = paint(style, part.verdict.words());
    let files = graded_files(&part.files);
    let heading = format!("{id}  {marks:>7}  {verdict}  {files}");
    format!("{}\n", heading.trim_end())
}

/// Names the first file, and counts the others of its kind, so that the verdict does not seem to blame the first.
fn graded_files(paths: &[String]) -> String {
    let Some((first, others)) = paths.split_first() else {
        return String::new();
    };
    let name = shorten(&one_line(file_name(first)), MAX_FILE_NAME_LENGTH);
    let is_alike = |path: &&String| extension(path) == extension(first);
    match others.iter().filter(is_alike).count() {
        0 => name,
        count => format!("{name} and {count} more"),
    }
}

/// Says which sources and zips were not graded. Other ignored files are not worth a line.
fn ignored_programs(report: &StudentReport) -> String {
    // A report does not name its assignment's languages, but its graded files show them.
    let graded_files = report.parts.iter().flat_map(|part| &part.files);
    let graded_extensions: Vec<_> = graded_files.map(|path| extension(path)).collect();
    let known = languages::KnownLanguages::default();
    let is_program = |path: &str| {
        let is_like_graded = !known.is_source(path)
            && !extension(path).is_empty()
            && graded_extensions.contains(&extension(path));
        known.of_path(path).is_some() || is_like_graded || extension(path) == "zip"
    };
    let programs = report
        .ignored
        .iter()
        .filter(|ignored| is_program(&ignored.file));
    let mut text = String::new();
    for ignored in programs.take(MAX_IGNORED_FILES) {
        let file = one_line(&ignored.file);
        text += &paragraph("", &format!("Not graded: {file}: {}.", ignored.reason));
    }
    text
}

/// Writes a part's causes, its notes and flags, and the groups that are still to be marked.
fn part_body(part: &PartReport, costs: Costs) -> String {
    let mut text = String::new();
    for (index, cause) in part.causes().iter().enumerate() {
        text += "\n";
        text += &cause_heading(cause, costs);
        text += &if index < CAUSES_IN_FULL {
            failure(cause.failure)
        } else {
            brief_failure(cause)
        };
        text += &cause_ending(cause);
    }
    let flags = part.flags.iter().filter(|flag| !part.notes.contains(flag));
    // For a program that was not run, the notes are the whole explanation and need no label.
    let label = if part.was_run() { "Note: " } else { "" };
    for note in part.notes.iter().chain(flags) {
        if !text.is_empty() {
            text += "\n";
        }
        text += &paragraph("  ", &format!("{label}{note}"));
        if let Some(position) = Position::named_in(note, &part.files) {
            text += &format!("  {}\n", link(&position));
        }
    }
    for group in &part.groups {
        if group.verdict == Verdict::Pending {
            let sentence = format!(
                "Still to be marked by hand: {} (up to {}).",
                group.title, group.max_score
            );
            text += &paragraph("  ", &sentence);
        }
    }
    if part.verdict.is_failure() {
        text += "\n";
    }
    text
}

fn cause_heading(cause: &Cause<'_>, costs: Costs) -> String {
    let title = &cause.title;
    let heading = if costs == Costs::Hidden {
        title.clone()
    } else if cause.costs_the_part {
        format!("{title}: costs the whole part")
    } else if cause.cost == Marks(1.0) {
        format!("{title}: costs 1 mark")
    } else {
        format!("{title}: costs {} marks", cause.cost)
    };
    format!("  {}\n", paint(BAD.bold(), heading))
}

/// Writes a cause's hint, blamed line and input, without the output.
fn brief_failure(cause: &Cause<'_>) -> String {
    paragraph("  ", &cause.words) + &location(cause.failure) + &input(cause.failure)
}

/// Writes what the cause's other failures add, which groups it fails, and how to try it again.
fn cause_ending(cause: &Cause<'_>) -> String {
    let mut text = String::new();
    for sentence in &cause.also {
        text += &paragraph("  ", &format!("Also: {sentence}"));
    }
    let groups = cause.groups.join("; ");
    text += &paint(FAINT, paragraph("  ", &format!("Fails: {groups}")));
    let command = &cause.failure.reproduce;
    if !command.is_empty() {
        text += &format!("  {}\n    {command}\n", paint(FAINT, "To try it again:"));
    }
    text
}

/// Writes a failure in full: its hint, and then each block of evidence with a blank line after it.
pub fn failure(failure: &Failure) -> String {
    let mut blocks = vec![
        location(failure),
        input(failure),
        output(failure),
        quoted("stderr", &failure.stderr),
        details(failure),
        steps::for_terminal(failure),
    ];
    blocks.retain(|block| !block.is_empty());
    let mut text = paragraph("  ", &failure.words());
    if !blocks.is_empty() {
        text += "\n";
    }
    for block in blocks {
        text += &block;
        text += "\n";
    }
    text
}

fn details(failure: &Failure) -> String {
    let mut text = String::new();
    for line in &failure.details {
        // A row of a table of figures would be spoilt by wrapping.
        let is_table_row = line.contains("  ");
        if is_table_row {
            text += &format!("    {}\n", one_line(line));
        } else {
            text += &paragraph("    ", line);
        }
    }
    text
}

/// Writes a position so that a click on it opens the file, in the terminals of most editors.
fn link(position: &Position<'_>) -> String {
    format!("{} {position}", paint(FAINT, "at"))
}

/// Quotes the blamed line among its neighbours. The repaired line, if it is shown, goes right below it.
fn location(failure: &Failure) -> String {
    let Some(location) = &failure.location else {
        return String::new();
    };
    let mut text = String::new();
    if let Some(position) = Position::of(location) {
        text += &format!("    {}\n", link(&position));
    }
    for (number, source) in &location.context {
        let (pointer, style) = if *number == location.line {
            ('>', STRONG)
        } else {
            (' ', FAINT)
        };
        let line = format!("{pointer} {number:4} | {}", shorten(source, LINE_WIDTH));
        text += &format!("    {}\n", paint(style, line.trim_end()));
        if *number == location.line
            && let Some(fix) = &failure.fix
        {
            text += &quoted("   try |", &indented_as(fix, source));
        }
    }
    text
}

/// Gives the repaired lines in `fix` the indentation of the `blamed` line, so that the two can be compared.
pub fn indented_as(fix: &str, blamed: &str) -> String {
    let indent = " ".repeat(blamed.len() - blamed.trim_start_matches(' ').len());
    textwrap::indent(&textwrap::dedent(fix), &indent)
}

/// Quotes all that the program was given: the call, the arguments, the files and the standard
/// input.
fn input(failure: &Failure) -> String {
    let args: Vec<_> = failure.args.iter().map(|word| shell_word(word)).collect();
    [
        quoted("run", &textwrap::fill(&failure.call, QUOTED_WIDTH)),
        quoted("args", &args.join(" ")),
        quoted("files", &failure.files.join(", ")),
        typed(failure),
    ]
    .concat()
}

/// Quotes the standard input, on one line if it fits.
fn typed(failure: &Failure) -> String {
    if failure.input.is_empty() {
        return String::new();
    }
    let lines: Vec<_> = failure.input.lines().collect();
    let joined = one_line(&lines.join(" ↵ "));
    if joined.width() <= LINE_WIDTH {
        labelled("input", &joined)
    } else {
        quoted("input", &failure.input)
    }
}

/// Shows how the output differs from the expected one, or else quotes the output.
fn output(failure: &Failure) -> String {
    if !failure.diff.is_empty() {
        failure.diff.iter().map(diff_line).collect()
    } else if failure.details.len() <= MAX_DETAILS_BESIDE_OUTPUT {
        quoted("yours", &failure.actual)
    } else {
        String::new()
    }
}

/// Quotes the first lines of `text`, with `label` beside the first. An empty text gives nothing.
fn quoted(label: &str, text: &str) -> String {
    let mut shown = String::new();
    for (index, line) in text.lines().enumerate() {
        if index == QUOTED_LINES {
            shown += &labelled("", "…");
            break;
        }
        let label = if index == 0 { label } else { "" };
        let line = one_line(&line.replace('\t', "    "));
        shown += &labelled(label, &shorten(&line, QUOTED_WIDTH));
    }
    shown
}

fn labelled(label: &str, line: &str) -> String {
    format!("    {} {line}\n", paint(FAINT, format!("{label:8}")))
}

/// Writes one line of a difference, with carets below the characters that differ.
fn diff_line(line: &DiffLine) -> String {
    let DiffLine {
        side,
        before,
        marked,
        after,
    } = line;
    let (label, style) = match side {
        Side::Both => return format!("{:MARGIN$}{before}\n", ""),
        Side::Folded => return format!("{:MARGIN$}{}\n", "", paint(FAINT, format!("[{before}]"))),
        Side::Expected => ("expected", GOOD),
        Side::Actual => ("yours   ", BAD),
    };
    let text = format!(
        "    {}{}{}\n",
        paint(style, format!("{label} {before}")),
        paint(style.invert(), marked),
        paint(style, after)
    );
    if marked.is_empty() {
        return text;
    }
    let indent = " ".repeat(MARGIN + before.width());
    let carets = paint(style, "^".repeat(marked.width()));
    format!("{text}{indent}{carets}\n")
}
