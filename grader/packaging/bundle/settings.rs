//! A bundle's `assignment.toml`. It is written anew, so that not even a comment of the author's comes along.

use std::collections::BTreeSet;

use anyhow::Result;
use toml::{Table, Value};

use super::secrets::is_shown;
use crate::assignment::author_code;
use crate::assignment::snapshot::Cases;
use crate::languages::{self, Language};
use crate::model::{Assignment, Group, Part, SETTINGS_FILE, Telling};
use crate::support::text::decode;

/// The keys of a group that make cases. In a bundle, the cases are written out as files.
const CASE_MAKING_KEYS: [&str; 4] = ["case", "generate", "generator", "input"];

pub fn for_students(assignment: &Assignment, cases: &Cases<'_>) -> Result<String> {
    let mut table: Table = decode(&assignment.files[SETTINGS_FILE]).parse()?;
    table.retain(|key, _| !["seed", "include"].contains(&key));
    if let Some(build) = table.get_mut("build").and_then(Value::as_table_mut) {
        let local_keys = local_settings(assignment);
        build.retain(|key, _| !local_keys.contains(&key));
    }
    let mut parts = take_tables(&mut table, "part");
    for (keys, part) in parts.iter_mut().zip(&assignment.config.parts) {
        rewrite_part(assignment, part, cases, keys);
    }
    table.insert("part".into(), parts.into());
    Ok(table.to_string())
}

/// Returns the keys of `[build]` that name a path on the author's machine. A bundle leaves them out.
pub fn local_settings(assignment: &Assignment) -> Vec<&'static str> {
    let is_local = |key: &&str| {
        let tool = assignment.config.build.text(key);
        tool.is_some_and(|tool| is_a_path(assignment, tool))
    };
    let keys = languages::all().flat_map(Language::tool_settings);
    keys.filter(is_local).collect()
}

/// Whether a setting's `text` is a path, as opposed to a command that a student's machine may have too.
fn is_a_path(assignment: &Assignment, text: &str) -> bool {
    let is_in_folder = assignment
        .folder
        .as_ref()
        .is_some_and(|folder| folder.join(text).exists());
    text.contains(['/', '\\']) || is_in_folder
}

/// Gives each group its final points, and replaces each that students cannot run by its title and points.
fn rewrite_part(assignment: &Assignment, part: &Part, cases: &Cases<'_>, keys: &mut Table) {
    let mut shown = Vec::new();
    let mut withheld = take_tables(keys, "withheld");
    for (mut group_keys, group) in take_tables(keys, "group").into_iter().zip(&part.groups) {
        let points = Value::from(part.points_of(group));
        if is_shown(part, group, cases) {
            // The script's score is still out of the points that the author wrote.
            if let Telling::Score { out_of, .. } = group.telling() {
                group_keys.insert("out_of".into(), out_of.into());
            }
            group_keys.insert("points".into(), points);
            if assignment.config.builtin.is_none() {
                group_keys.retain(|key, _| !CASE_MAKING_KEYS.contains(&key));
            }
            keep_shown_requirements(part, group, cases, &mut group_keys);
            shown.push(group_keys);
        } else {
            withheld.push(summary_of(group, points));
        }
    }
    keys.retain(|key, _| !["reference", "points"].contains(&key));
    let needed_by_work = author_code::needed_by_work(assignment, part);
    if !needed_by_work.is_empty() {
        keys.insert("needed_by_work".into(), needed_by_work.into());
    }
    if !shown.is_empty() {
        keys.insert("group".into(), shown.into());
    }
    if !withheld.is_empty() {
        keys.insert("withheld".into(), withheld.into());
    }
}

/// Returns all that a bundle holds of a group that it leaves out.
fn summary_of(group: &Group, points: Value) -> Table {
    let mut summary = Table::new();
    summary.insert("title".into(), group.title().into());
    summary.insert("points".into(), points);
    let Some(name) = &group.student_tests else {
        return summary;
    };
    summary.insert("student_tests".into(), name.as_str().into());
    // A hidden group's command stays behind, and the tests may not run without it.
    if group.hidden && group.command.is_some() {
        return summary;
    }
    summary.insert("is_tried_at_home".into(), true.into());
    if let Some(line) = &group.command {
        summary.insert("command".into(), line.as_str().into());
    }
    summary
}

/// Makes `group` require only groups that are in the bundle. One that is left out passes on what it requires itself.
fn keep_shown_requirements(part: &Part, group: &Group, cases: &Cases<'_>, keys: &mut Table) {
    let mut required_ids: BTreeSet<_> = group.requires.iter().map(String::as_str).collect();
    let ordered = part.groups_in_required_order().unwrap_or_default();
    for other in ordered.into_iter().rev() {
        if !is_shown(part, other, cases) && required_ids.remove(other.id()) {
            required_ids.extend(other.requires.iter().map(String::as_str));
        }
    }
    keys.remove("requires");
    if !required_ids.is_empty() {
        keys.insert("requires".into(), Vec::from_iter(required_ids).into());
    }
}

/// Removes the list of tables under `key`, and returns it. The list is empty if there is no such key.
fn take_tables(table: &mut Table, key: &str) -> Vec<Table> {
    match table.remove(key) {
        Some(list) => list.try_into().unwrap_or_default(),
        None => Vec::new(),
    }
}
