//! Splits text into the words that a name could be made of, even inside an identifier.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use crate::support::text::letters;

pub struct Word {
    /// The word stands here in its text.
    pub span: Range<usize>,
    /// This is the word in lower case and without accents.
    pub folded: String,
}

/// Splits `text` into words. `StudentALab3` has the words `Student`, `A`, `Lab` and `3`.
pub fn words_of(text: &str) -> Vec<Word> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    let mut characters = text.char_indices().peekable();
    // This is the last letter or digit of the word being read, and `None` between words.
    let mut previous = None;
    while let Some((start, character)) = characters.next() {
        let end = start + character.len_utf8();
        let next = characters.peek().map(|&(_, next)| next);
        let continues = previous.is_some_and(|previous| continues_word(previous, character, next));
        match spans.last_mut() {
            Some(last) if continues => last.end = end,
            _ if character.is_alphanumeric() => spans.push(start..end),
            _ => {}
        }
        if !is_combining_mark(character) {
            previous = character.is_alphanumeric().then_some(character);
        }
    }
    let mut words = Vec::new();
    for span in spans {
        let folded = letters(text.get(span.clone()).unwrap_or_default());
        words.push(Word { span, folded });
    }
    words
}

/// Says whether `character` belongs to the same word as the letter or digit before it.
fn continues_word(previous: char, character: char, next: Option<char>) -> bool {
    if is_combining_mark(character) {
        return true;
    }
    // In a row of capitals, the last one begins a word if lower case follows it.
    let begins_a_word = character.is_uppercase()
        && (!previous.is_uppercase() || next.is_some_and(char::is_lowercase));
    // Chinese and Japanese have no letter case, and put no spaces around a name in Latin letters.
    let is_same_script = has_case(character) == has_case(previous);
    let is_same_sort = character.is_numeric() == previous.is_numeric();
    character.is_alphanumeric() && !begins_a_word && is_same_script && is_same_sort
}

fn has_case(character: char) -> bool {
    character.is_lowercase() || character.is_uppercase()
}

/// Returns each word of `text`, as it is spelled there.
pub fn spellings(text: &str) -> impl Iterator<Item = String> {
    words_of(text)
        .into_iter()
        .filter_map(|word| text.get(word.span).map(str::to_owned))
}
