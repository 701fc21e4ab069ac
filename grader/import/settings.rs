//! Values and ids for the `assignment.toml` that an import writes.

use std::collections::HashSet;

use crate::languages::KnownLanguages;

/// The time limit for an original that neither states nor implies one.
pub const USUAL_SECONDS: f64 = 2.0;
/// The folder of the files that the assignment supplies to each program, in the place of a student's copies.
pub const SUPPLIED: &str = "supplied";

const MAX_ID_CHARS: usize = 56;

/// Writes `value` in TOML.
pub fn value(value: impl Into<toml::Value>) -> String {
    value.into().to_string()
}

/// Drops the error that dividing points and adding them up again leaves, so that ten tenths are written as 1.
pub fn rounded(points: f64) -> f64 {
    const STEPS: f64 = 1e9;
    (points * STEPS).round() / STEPS
}

/// Writes the value of `language` that allows each language that every assignment knows.
pub fn all_languages() -> String {
    let known = KnownLanguages::default();
    let names = known.all().map(|language| language.name().to_lowercase());
    value(names.collect::<Vec<_>>())
}

/// Makes a valid id for an assignment, a part or a group out of `text`.
pub fn id(text: &str) -> String {
    let is_separator = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    let words: Vec<_> = text
        .split(is_separator)
        .filter(|word| !word.is_empty())
        .collect();
    let id: String = words
        .join("-")
        .trim_start_matches(['_', '-'])
        .chars()
        .take(MAX_ID_CHARS)
        .collect();
    if id.is_empty() { "imported".into() } else { id }
}

/// Returns `name`, with a number added if `taken` has it in any letter case, and adds the result to `taken`.
pub fn unique(name: String, taken: &mut HashSet<String>) -> String {
    let mut spelling = name.clone();
    let mut number = 1;
    while !taken.insert(spelling.to_lowercase()) {
        number += 1;
        spelling = format!("{name}-{number}");
    }
    spelling
}
