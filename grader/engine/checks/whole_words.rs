//! Finding a phrase in a text as whole words and whole numbers, so that `5` is not found in `50`.

use std::ops::Range;

/// Looks for `phrases` in order, and returns the index of the first that is not found.
pub fn first_absent(output: &str, phrases: &[String]) -> Option<usize> {
    let mut from = 0;
    for (index, phrase) in phrases.iter().enumerate() {
        match span_of(output, from, phrase) {
            Some(span) => from = span.end,
            None => return Some(index),
        }
    }
    None
}

/// Finds where `phrase` first stands as whole words and whole numbers, at or after the byte `from`.
pub fn span_of(output: &str, mut from: usize, phrase: &str) -> Option<Range<usize>> {
    loop {
        let start = from + output.get(from..)?.find(phrase)?;
        let span = start..start + phrase.len();
        if stands_alone(output, span.clone()) {
            return Some(span);
        }
        // The search goes on after the rest of this word, so that no output can make it slow.
        let first = phrase.chars().next()?;
        let skipped = if is_of_word(first) {
            output.get(start..)?.find(|c| !is_of_word(c))?
        } else {
            first.len_utf8()
        };
        from = start + skipped;
    }
}

/// Whether the text at `span` of `output` neither starts nor ends in the middle of a word or a number.
pub fn stands_alone(output: &str, span: Range<usize>) -> bool {
    let (before, rest) = output.split_at(span.start);
    let (phrase, after) = rest.split_at(span.len());
    !joins_before(before, phrase) && !joins_after(phrase, after)
}

/// Whether `character` continues a word. Scripts without letter case put no spaces between words, so theirs do not.
fn is_of_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character.is_lowercase() || character.is_uppercase()
}

fn is_digit(character: char) -> bool {
    character.is_ascii_digit()
}

/// Whether `phrase` starts in the middle of a word or a number, as `5` does in `15`, `2.5` and `-5`.
fn joins_before(before: &str, phrase: &str) -> bool {
    if phrase.starts_with(is_of_word) && before.ends_with(is_of_word) {
        return true;
    }
    let follows_point = before
        .strip_suffix('.')
        .is_some_and(|rest| rest.ends_with(is_digit));
    let follows_minus = before
        .strip_suffix('-')
        .is_some_and(|rest| !rest.ends_with(is_of_word));
    phrase.starts_with(is_digit) && (follows_point || follows_minus)
}

/// Whether `phrase` ends in the middle of a word or a number, as `5` does in `50`, `5.5` and `5/7`.
fn joins_after(phrase: &str, after: &str) -> bool {
    if phrase.ends_with(is_of_word) && after.starts_with(is_of_word) {
        return true;
    }
    let fraction_follows = after
        .strip_prefix(['.', '/'])
        .is_some_and(|rest| rest.starts_with(is_digit));
    phrase.ends_with(is_digit) && fraction_follows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phrase_is_found_only_as_whole_words_and_numbers_and_in_order() {
        let holds = |output, phrases: &[&str]| {
            first_absent(
                output,
                &Vec::from_iter(phrases.iter().map(|&phrase| phrase.into())),
            )
            .is_none()
        };
        for (output, phrase) in [
            ("Sum: 5", "Sum: 5"),
            ("a? Sum: 5.\n", "Sum: 5"),
            ("50 5", "5"),
            ("2-5", "5"),
            ("和是5。", "5"),
            ("(a) (a)b", "(a)"),
        ] {
            assert!(holds(output, &[phrase]), "{output}");
        }
        for (output, phrase) in [
            ("Sum: 50", "Sum: 5"),
            ("Sum: 5.5", "Sum: 5"),
            ("-5", "5"),
            ("2.5", "5"),
            ("15", "5"),
            ("invalid", "valid"),
            ("5/7", "5"),
        ] {
            assert!(!holds(output, &[phrase]), "{output}");
        }
        assert!(
            holds("a b a", &["b", "a"]) && !holds("a b", &["b", "a"]) && !holds("a", &["a", "a"])
        );
    }
}
