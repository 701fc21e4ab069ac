//! What a person most likely meant by a name that a file does not have.

use anyhow::anyhow;

use crate::support::text::{nearest, one_line};

/// Below this likeness, a suggestion would mislead more than help.
const LEAST_LIKENESS: f64 = 0.75;

/// Finds the one of `known` that `word` is probably a slip for.
pub fn likely_meant<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    nearest(word, known)
        .filter(|meant| strsim::jaro_winkler(&word.to_lowercase(), meant) > LEAST_LIKENESS)
}

/// Returns the unknown word that serde's `message` is about, and the words that could stand in its place.
///
/// serde gives such an error no type of its own, so its message is all there is to read. That lists the unknown word
/// and then the known ones, each in backticks.
pub fn unknown_and_known(message: &str) -> Option<(&str, Vec<&str>)> {
    let mut words = message.split('`').skip(1).step_by(2);
    let unknown = words.next()?;
    Some((unknown, words.collect()))
}

/// Rewords an error about an unknown JSON key so that it suggests a known one.
pub fn with_likely_key(error: serde_json::Error) -> anyhow::Error {
    let message = error.to_string();
    if !message.starts_with("unknown field") {
        return error.into();
    }
    let Some((unknown, known)) = unknown_and_known(&message) else {
        return error.into();
    };
    let cure = match likely_meant(unknown, known.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("the keys here are `{}`", known.join("`, `")),
    };
    anyhow!(
        "line {}: there is no key `{}`; {cure}",
        error.line(),
        one_line(unknown)
    )
}
