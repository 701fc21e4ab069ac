//! Calls, drivers and suites.

mod calls;
mod drivers;
mod suites;

use crate::support::*;

/// A desk with a group for each call. Beside a call are the other keys of its case.
pub fn with_calls(language: &str, calls: &[(&str, &str)]) -> Desk {
    let cases: Vec<_> = calls
        .iter()
        .map(|(call, rest)| format!("case = [{{ call = {call:?}, {rest} }}]"))
        .collect();
    Desk::with_part(
        &format!("language = '{language}'"),
        &groups_of(&Vec::from_iter(cases.iter().map(String::as_str))),
    )
}
