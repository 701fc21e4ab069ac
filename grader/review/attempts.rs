//! A student's attempts in the review, and what changed from each to the next.

use std::time::Duration;

use serde::Serialize;
use similar::{Algorithm, ChangeTag, TextDiff};

use super::blind::{Code, Common, Disguise, Veil};
use crate::classroom::Class;
use crate::classroom::attempts::attempt::{Attempt, Kept};
use crate::classroom::attempts::store::StoredSubmission;
use crate::languages::tokens;
use crate::model::{AttemptResult, File, Side};
use crate::support::paths::{extension, file_name};
use crate::support::text::{count, one_line};

/// Only this many of the latest attempts are compared, so that a pane stays quick to open.
const ATTEMPTS_COMPARED: usize = 11;
const CONTEXT_LINES: usize = 2;
const MAX_LINES_OF_A_FILE: usize = 400;
/// After this long, the comparison of two files settles for a longer list of changes.
const TIME_FOR_A_FILE: Duration = Duration::from_millis(200);

#[derive(Serialize)]
pub struct AttemptsView<'a> {
    rows: Vec<RowView<'a>>,
    /// The latest step comes first.
    steps: Vec<Step>,
}

#[derive(Serialize)]
struct RowView<'a> {
    #[serde(flatten)]
    result: &'a AttemptResult,
    /// These words stand in for the time of handing in where that is not known.
    first_seen: Option<String>,
}

/// What changed in the attempt with this number.
#[derive(Serialize)]
struct Step {
    number: usize,
    /// The files of both attempts could be read.
    is_known: bool,
    files: Vec<FileChange>,
}

#[derive(Serialize)]
struct FileChange {
    path: String,
    summary: String,
    lines: Vec<Line>,
}

/// One line of a comparison. `Side::Actual` is a removed line, and `Side::Expected` an added one.
#[derive(Serialize)]
struct Line {
    side: Side,
    label: String,
    text: String,
}

/// A file of an attempt, as the marker may see it.
struct ShownFile {
    file: File,
    shown_path: String,
    /// Only a source has its text shown.
    text: Option<String>,
}

/// Describes the attempts of the student at `place`, if there are several.
pub fn view<'a>(class: &'a Class, place: usize, veil: &Veil<'_>) -> Option<AttemptsView<'a>> {
    let results = &class.results[place].attempts;
    if results.is_empty() {
        return None;
    }
    let attempts = &class.record.students[place].attempts;
    let mut rows = Vec::new();
    for (result, attempt) in results.iter().zip(attempts) {
        let first_seen = attempt
            .first_seen
            .map(|time| time.strftime("first seen %F %R UTC").to_string());
        rows.push(RowView { result, first_seen });
    }

    let common = if veil.is_on {
        Some(Common::beside(class, place))
    } else {
        None
    };
    let files_of = |attempt| shown_files(class, place, attempt, common.as_ref());
    let first = attempts.len().saturating_sub(ATTEMPTS_COMPARED);
    let mut steps = Vec::new();
    let mut before = files_of(&attempts[first]);
    for index in first + 1..attempts.len() {
        let after = files_of(&attempts[index]);
        let mut step = Step {
            number: index + 1,
            is_known: false,
            files: Vec::new(),
        };
        if let (Some(before), Some(after)) = (&before, &after) {
            step.is_known = true;
            step.files = changes(before, after);
        }
        // An older grader kept no data files, so all of those would look new.
        if matches!(attempts[index - 1].files, Kept::GradedSources { .. }) {
            step.files.retain(|change| !change.lines.is_empty());
        }
        steps.insert(0, step);
        before = after;
    }
    Some(AttemptsView { rows, steps })
}

/// Reads an attempt's files. With what is `common` in the class, the student is hidden in them.
fn shown_files(
    class: &Class,
    place: usize,
    attempt: &Attempt,
    common: Option<&Common>,
) -> Option<Vec<ShownFile>> {
    let stored = StoredSubmission::read(&class.folder, &attempt.files).ok()?;
    let (mut files, data) = stored.into_sources_and_data();
    let mut code: Vec<Code> = files.iter().map(tokens::coloured).collect();
    files.extend(data);
    let mut disguise = None;
    if let Some(common) = common {
        let hiding = Disguise::new(class, place, &files, &code, common);
        for lines in &mut code {
            hiding.hide_in_code(lines);
        }
        disguise = Some(hiding);
    }
    let mut shown = Vec::new();
    for (index, file) in files.into_iter().enumerate() {
        shown.push(ShownFile {
            shown_path: match &disguise {
                Some(disguise) => disguise.path(&file.path),
                None => file.path.clone(),
            },
            text: code.get(index).map(text_of),
            file,
        });
    }
    Some(shown)
}

fn text_of(code: &Code) -> String {
    let mut text = String::new();
    for line in code {
        text.extend(line.iter().map(|(_, piece)| piece.as_str()));
        text.push('\n');
    }
    text
}

/// Lists the files that differ between two attempts.
fn changes(before: &[ShownFile], after: &[ShownFile]) -> Vec<FileChange> {
    // Canvas renames a file that is handed in again, and students rename their zips. So a file is
    // looked for by its path, then by its name, and then by its type.
    let keys: [fn(&str) -> String; 3] =
        [str::to_owned, |path| file_name(path).to_owned(), extension];
    let mut removed: Vec<&ShownFile> = before.iter().collect();
    let mut earlier_versions: Vec<Option<&ShownFile>> = vec![None; after.len()];
    for key in keys {
        for (new, earlier) in after.iter().zip(&mut earlier_versions) {
            if earlier.is_some() {
                continue;
            }
            let wanted = key(&new.file.path);
            if let Some(index) = removed.iter().position(|old| key(&old.file.path) == wanted) {
                *earlier = Some(removed.remove(index));
            }
        }
    }

    let mut changes = Vec::new();
    for (new, earlier) in after.iter().zip(earlier_versions) {
        match earlier {
            Some(old) if old.file == new.file => {}
            Some(old) => changes.push(change_of_file(old, new)),
            None => changes.push(FileChange {
                path: new.shown_path.clone(),
                summary: "is new".to_owned(),
                lines: changed_lines("", new.text.as_deref().unwrap_or_default()),
            }),
        }
    }
    for old in removed {
        changes.push(FileChange {
            path: old.shown_path.clone(),
            summary: "was removed".to_owned(),
            lines: Vec::new(),
        });
    }
    changes
}

fn change_of_file(old: &ShownFile, new: &ShownFile) -> FileChange {
    let mut words = Vec::new();
    if old.shown_path != new.shown_path {
        words.push(format!("was {}", old.shown_path));
    }
    if old.file.bytes == new.file.bytes {
        words.push("has the same contents".to_owned());
    } else {
        words.push("has changed".to_owned());
    }
    FileChange {
        path: new.shown_path.clone(),
        summary: one_line(&words.join(", and ")),
        lines: match (&old.text, &new.text) {
            (Some(old), Some(new)) => changed_lines(old, new),
            _ => Vec::new(),
        },
    }
}

/// Lists the lines that were removed or added, with a few around them.
fn changed_lines(old: &str, new: &str) -> Vec<Line> {
    let diff = TextDiff::configure()
        .algorithm(Algorithm::Patience)
        .timeout(TIME_FOR_A_FILE)
        .diff_lines(old, new);
    let mut lines = Vec::new();
    for passage in diff.grouped_ops(CONTEXT_LINES) {
        if !lines.is_empty() {
            lines.push(folded("…".to_owned()));
        }
        for change in passage.iter().flat_map(|step| diff.iter_changes(step)) {
            let (side, sign) = match change.tag() {
                ChangeTag::Equal => (Side::Both, ' '),
                ChangeTag::Delete => (Side::Actual, '−'),
                ChangeTag::Insert => (Side::Expected, '+'),
            };
            let index = change.new_index().or(change.old_index());
            lines.push(Line {
                side,
                label: format!("{sign} {}", index.unwrap_or_default() + 1),
                text: change.value().trim_end_matches(['\r', '\n']).to_owned(),
            });
        }
    }
    if lines.len() > MAX_LINES_OF_A_FILE {
        let more = lines.len() - MAX_LINES_OF_A_FILE;
        lines.truncate(MAX_LINES_OF_A_FILE);
        lines.push(folded(format!("and {}", count(more, "more line"))));
    }
    lines
}

fn folded(text: String) -> Line {
    Line {
        side: Side::Folded,
        label: String::new(),
        text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn source(path: &str, text: &str) -> ShownFile {
        ShownFile {
            file: File {
                path: path.to_owned(),
                bytes: text.into(),
            },
            shown_path: path.to_owned(),
            text: Some(text.to_owned()),
        }
    }

    #[test]
    fn a_renamed_file_is_compared_with_its_earlier_version() {
        let before = [
            source("list.c", "same\n"),
            source("main.c", "a\nb\n"),
            source("old.h", ""),
        ];
        let after = [source("main-1.c", "a\nc\n"), source("list.c", "same\n")];
        let changes = changes(&before, &after);
        let told: Vec<_> = changes
            .iter()
            .map(|change| format!("{} {}", change.path, change.summary))
            .collect();
        assert_eq!(
            told,
            ["main-1.c was main.c, and has changed", "old.h was removed"]
        );
        let lines: Vec<_> = changes[0]
            .lines
            .iter()
            .map(|line| format!("{} {}", line.label, line.text))
            .collect();
        assert_eq!(lines, ["  1 a", "− 2 b", "+ 2 c"]);
    }
}
