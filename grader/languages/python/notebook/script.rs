//! Writing a notebook's script, which `model/cells.rs` describes and `runtime/fairdice_notebook.py` runs.

use serde::Serialize;

use super::document::{Cell, CellKind, Notebook};
use super::magics::{inert, lines_with_written_code, python_lines};
use crate::languages::python::tree::parse_strictly;
use crate::model::cells::HEADING;
use crate::support::text::shorten;

const MAX_CODE_BYTES: usize = 1 << 20;
/// A line of a text cell may hold a whole picture.
const MAX_TEXT_LINE_CHARACTERS: usize = 4000;
const MAX_SCRIPT_BYTES: usize = 4 << 20;
/// Jupyter's own tools, and Otter, do not run a cell with one of these tags.
const SKIPPING_TAGS: [&str; 2] = ["skip-execution", "otter_ignore"];

/// How a cell stands in the script. Its heading has this word.
#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Form {
    Code,
    Text,
    /// Code that the cell's magic writes to a file. It stands as code, so that the rules see it.
    Written,
    /// Code that is not run.
    Skipped,
    /// Code that our grammar cannot parse. It stands in comments, so that it cannot spoil the parsing of other
    /// cells. Python is still asked to run it.
    Unparsed,
}

/// What the runtime must know of a cell. It ends the heading, as JSON.
#[derive(Serialize)]
struct Details<'a> {
    /// The name that nbgrader knows the cell by.
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a str>,
    /// Otter's questions that are checked after the cell.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    checks: &'a [String],
    /// Whether the cell is there to show an error.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    should_fail: bool,
}

/// Whether these are the bytes of a script, and no longer those of a notebook's file.
pub fn is_script(bytes: &[u8]) -> bool {
    bytes.is_empty() || bytes.starts_with(HEADING.as_bytes())
}

/// Returns the script of a notebook's file. The error is as that of `Notebook::read`.
pub fn script_of(bytes: &[u8]) -> Result<String, String> {
    let cells = Notebook::read(bytes)?.cells;
    let code_cells = cells.iter().filter(|cell| cell.kind == CellKind::Code);
    if code_cells.map(|cell| cell.source().len()).sum::<usize>() > MAX_CODE_BYTES {
        return Err(too_much("code", MAX_CODE_BYTES));
    }
    let mut script = String::new();
    for (index, cell) in cells.iter().enumerate() {
        let (form, lines) = form_and_lines(cell);
        script += &format!("{HEADING}{}] {form} {}\n", index + 1, details_of(cell));
        for line in lines {
            script += &line;
            script.push('\n');
        }
        if script.len() > MAX_SCRIPT_BYTES {
            return Err(too_much("code and text", MAX_SCRIPT_BYTES));
        }
    }
    Ok(script)
}

fn too_much(what: &str, limit: usize) -> String {
    format!(
        "its cells hold more than {} MiB of {what}, the limit",
        limit >> 20
    )
}

fn details_of(cell: &Cell) -> String {
    let details = Details {
        id: cell.metadata.nbgrader.grade_id.as_deref(),
        checks: &cell.metadata.otter.tests,
        should_fail: cell.has_tag("raises-exception"),
    };
    serde_json::to_string(&details).unwrap_or_default()
}

fn form_and_lines(cell: &Cell) -> (Form, Vec<String>) {
    let source = cell.source();
    if cell.kind != CellKind::Code {
        let as_text = |line| inert(&shorten(line, MAX_TEXT_LINE_CHARACTERS));
        return (Form::Text, source.lines().map(as_text).collect());
    }
    if cell.metadata.otter.ignore || SKIPPING_TAGS.iter().any(|tag| cell.has_tag(tag)) {
        return (Form::Skipped, source.lines().map(inert).collect());
    }
    let (form, mut lines) = match lines_with_written_code(&source) {
        Some(lines) => (Form::Written, lines),
        None => (Form::Code, python_lines(&source)),
    };
    if !can_be_parsed(&lines) {
        let to_run = python_lines(&source);
        return (
            Form::Unparsed,
            to_run.iter().map(|line| inert(line)).collect(),
        );
    }
    for line in &mut lines {
        // A student's comment must not be taken for the start of a cell.
        if line.starts_with(HEADING) {
            *line = inert(line);
        }
    }
    (form, lines)
}

fn can_be_parsed(lines: &[String]) -> bool {
    let code = lines.join("\n") + "\n";
    parse_strictly(&code).is_some()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_code_that_parses_and_is_run_stands_outside_comments() {
        let notebook = json!({ "cells": [
            { "cell_type": "markdown", "source": "while True" },
            { "cell_type": "code", "source": "print(1" },
            { "cell_type": "code", "source": "x = 1\n# %% [cell 9] code {}", "metadata": { "nbgrader": { "grade_id": "a\nb" } } },
            { "cell_type": "code", "source": "y = 2", "metadata": { "tags": ["otter_ignore"] } },
        ]});
        let script = script_of(notebook.to_string().as_bytes()).unwrap();
        let wanted = [
            "# %% [cell 1] text {}",
            "#¦ while True",
            "# %% [cell 2] unparsed {}",
            "#¦ print(1",
            r#"# %% [cell 3] code {"id":"a\nb"}"#,
            "x = 1",
            "#¦ # %% [cell 9] code {}",
            "# %% [cell 4] skipped {}",
            "#¦ y = 2",
        ];
        assert_eq!(script.lines().collect::<Vec<_>>(), wanted);
        assert!(is_script(script.as_bytes()));
    }
}
