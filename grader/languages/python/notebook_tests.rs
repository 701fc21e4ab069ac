//! Suites that test a notebook as it runs: Otter's files of tests, and notebooks with nbgrader's test cells.

use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow, ensure};
use regex::Regex;

use super::launcher::Mode;
use super::notebook::{Cell, CellKind, Notebook, python_lines};
use crate::model::cells::is_notebook;
use crate::model::{File, Suite, SuiteKind};
use crate::support::text::{decode, pattern};

/// Since its version 4, Otter requires every file of tests to set `OK_FORMAT`. An older file has only its `test`.
static OTTER_SIGN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?ms)^OK_FORMAT\s*=|^test\s*=\s*\{.*["']suites["']\s*:"#));

pub fn holds_otter_tests(file: &File) -> bool {
    OTTER_SIGN.is_match(&decode(&file.bytes))
}

/// Returns the mode that runs `suite`, if it is Otter's or nbgrader's.
pub fn mode_of(suite: &Suite) -> Option<Mode> {
    let files = &suite.code.files;
    if suite.kind != SuiteKind::Framework {
        None
    } else if files.iter().any(holds_otter_tests) {
        Some(Mode::Otter)
    } else if files.first().is_some_and(|file| is_notebook(&file.path)) {
        Some(Mode::Nbgrader)
    } else {
        None
    }
}

/// Returns the items of the preamble for that mode. They hold the tests, so that no file of them is laid out.
pub fn items(suite: &Suite, mode: Mode) -> Result<Vec<String>> {
    let mut items = vec![suite.canary()];
    if mode == Mode::Nbgrader {
        items.extend(nbgrader_items(suite)?);
        return Ok(items);
    }
    for file in suite
        .code
        .files
        .iter()
        .filter(|file| holds_otter_tests(file))
    {
        items.push(file.path.clone());
        items.push(decode(&file.bytes).replace("\r\n", "\n"));
    }
    Ok(items)
}

/// Returns the role, the id, the points and the code of each cell that nbgrader has a name for.
fn nbgrader_items(suite: &Suite) -> Result<Vec<String>> {
    let file = &suite.code.files[0];
    let path = &file.path;
    let notebook =
        Notebook::read(&file.bytes).map_err(|why| anyhow!("cannot read {path}: {why}"))?;
    let mut items = Vec::new();
    for cell in &notebook.cells {
        ensure!(
            !holds_secret(cell, suite),
            "{path} holds solutions or hidden tests, which students would get. \
             Make an assignment of it with `grader import {path}`"
        );
        let metadata = &cell.metadata.nbgrader;
        let Some(id) = &metadata.grade_id else {
            continue;
        };
        let is_code = cell.kind == CellKind::Code;
        let mut points = 0.0;
        let role = if is_code && metadata.is_test() {
            points = metadata.points().with_context(|| {
                format!("the cell `{id}` of {path} has no number for its points")
            })?;
            "test"
        } else if is_code && metadata.locked && !metadata.solution {
            "locked"
        } else {
            "students"
        };
        let code = python_lines(&cell.source()).join("\n");
        items.extend([role.to_owned(), id.clone(), points.to_string(), code]);
    }
    Ok(items)
}

/// Whether the cell has something that must not go into a bundle, as a visible group's suite does.
fn holds_secret(cell: &Cell, suite: &Suite) -> bool {
    let source = cell.source();
    let is_answer = cell.metadata.nbgrader.solution && !source.trim().is_empty();
    let is_marked = source.contains("BEGIN SOLUTION") || source.contains("BEGIN HIDDEN TESTS");
    !suite.is_hidden && (is_answer || is_marked)
}
