//! Blamed lines that take more than one changed token, and those in calls, suites and conversations.

mod conversations;
mod mistakes;
mod other_evidence;
mod suites;
mod trials;

use serde_json::Value;

use crate::support::*;

/// A desk whose assignment shows fixes, and has one group. `part` and `group` are the keys of those tables.
fn lab(language: &str, part: &str, group: &str) -> Desk {
    Desk::with_part(
        &format!("language = '{language}'\n[policy]\nhints = 'fix'"),
        &format!("{part}\n{}", groups_of(&[group])),
    )
}

/// A `lab` with a case for each pair, whose two texts are the values of `keys`.
fn with_cases(language: &str, keys: [&str; 2], pairs: &[(&str, &str)]) -> Desk {
    let [given_key, wanted_key] = keys;
    let mut cases = Vec::new();
    for (given, wanted) in pairs {
        cases.push(format!(
            "{{ {given_key} = {given:?}, {wanted_key} = {wanted:?} }}"
        ));
    }
    lab(language, "", &format!("case = [{}]", cases.join(", ")))
}

fn printing(language: &str, cases: &[(&str, &str)]) -> Desk {
    with_cases(language, ["stdin", "stdout"], cases)
}

fn returning(language: &str, cases: &[(&str, &str)]) -> Desk {
    with_cases(language, ["call", "returns"], cases)
}

/// Checks one source, and gives the `summary` of its report.
fn told(desk: &Desk, name: &str, source: &str) -> String {
    desk.write(name, source);
    summary(&desk.check(&format!("lab {name}")))
}

/// The first failure's blamed line, its kind of evidence and its fix, with single blanks between all words.
fn summary(report: &Value) -> String {
    let failure = failure(report);
    let Some(location) = failure.get("location") else {
        return "no line".into();
    };
    let evidence = location["evidence"].as_str().unwrap_or("");
    let fix = failure["fix"].as_str().unwrap_or("");
    let text = format!("{} {evidence} {fix}", location["line"]);
    Vec::from_iter(text.split_whitespace()).join(" ")
}
