//! A regular expression that an author writes.

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::values::Word;

/// The most memory that a compiled regular expression may take.
const MAX_PATTERN_BYTES: usize = 4 << 20;

/// A regular expression. It has no look-around and no back-references, so it runs in linear time.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Pattern(pub Regex);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        // A pattern is held to the same length as any other text of a case.
        let Word(text) = Word::try_from(toml::Value::String(text))?;
        let built = regex::RegexBuilder::new(&text)
            .multi_line(true)
            .size_limit(MAX_PATTERN_BYTES)
            .build();
        built.map(Self).map_err(|error| {
            // The library draws the pattern over several lines, and gives the cause on the last.
            let message = error.to_string();
            let last_line = message.lines().last().unwrap_or_default();
            let cause = last_line.trim_start_matches("error: ");
            format!("this regular expression cannot be used: {cause}")
        })
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.0.as_str().to_owned()
    }
}

impl std::hash::Hash for Pattern {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.as_str().hash(state);
    }
}
