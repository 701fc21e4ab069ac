//! A call's value keeps its type, and comes from the student's own code.

mod authoring;
mod exceptions;
mod libraries;
mod literals;
mod objects;
mod text;

use crate::support::*;

/// A call, its other keys, and the hint that it must get.
type Row<'a> = (&'a str, &'a str, &'a str);

/// A desk whose assignment has a group for each row.
fn desk_with(language: &str, part_keys: &str, rows: &[Row<'_>]) -> Desk {
    let case = |(call, keys, _): &Row<'_>| format!("[[part.group.case]]\ncall = {call:?}\n{keys}");
    let cases: Vec<_> = rows.iter().map(case).collect();
    let groups = groups_of(&Vec::from_iter(cases.iter().map(String::as_str)));
    Desk::with_part(
        &format!("language = '{language}'"),
        &format!("{part_keys}\n{groups}"),
    )
}

#[track_caller]
fn assert_calls(language: &str, file: &str, source: &str, rows: &[Row<'_>]) {
    let part = desk_with(language, "", rows).part(file, source);
    assert_hints(&part, &Vec::from_iter(rows.iter().map(|row| row.2)));
}
