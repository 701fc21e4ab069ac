//! Which constructs a program surely lacks, even where it cannot be parsed, because it never spells their words.

use std::sync::LazyLock;

use regex::Regex;

use super::facts::last_name;
use crate::model::{Construct, File};
use crate::support::text::{decode, pattern};

/// Matches the ways to write a word without its letters in a row: a line break or an escape inside it, or pasting.
static DISGUISE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\w\\\r?\n|\\u+00[4-7]|##"));

pub fn rules_out(construct: &Construct, files: &[&File]) -> bool {
    let words = match construct {
        Construct::Loop => vec!["for", "while"],
        Construct::For => vec!["for"],
        Construct::While => vec!["while"],
        Construct::Goto => vec!["goto"],
        Construct::Keyword(word) => vec![word.as_str()],
        Construct::Call(name) | Construct::Function(name) => vec![last_name(name)],
        _ => return false,
    };
    let is_in_word = |character: char| character.is_ascii_alphanumeric() || character == '_';
    // A name such as `operator+` is not one word.
    if !words.iter().all(|word| word.chars().all(is_in_word)) {
        return false;
    }
    files.iter().all(|file| {
        let text = decode(&file.bytes);
        let mut spelled = text.split(|character| !is_in_word(character));
        !DISGUISE.is_match(&text) && !spelled.any(|word| words.contains(&word))
    })
}
