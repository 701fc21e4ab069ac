//! Words for the first difference between two texts.

mod blanks;
mod cut;
mod lines;

use self::cut::Cut;
use crate::model::{Mistake, Reason};
use crate::support::text::quote;

/// Only so many words of the first line that differs are compared, which keeps the diff quick.
const MAX_WORDS_COMPARED: usize = 40;

/// Makes the mistake for a difference that no rule explains.
pub fn unexplained(hint: String) -> Mistake {
    Mistake::new("different-output", hint).because(Reason::Symptom)
}

/// What is known of the values in an output that differs from the expected one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Values {
    /// Only the wording around them can be wrong.
    KnownRight,
    MayBeWrong,
}

/// Names the first difference.
pub fn describe(expected: &str, actual: &str, values: Values) -> Mistake {
    let parting = Cut::at_first_difference(expected, actual);
    let shared = parting.before;
    let next_characters = [parting.expected, parting.actual].map(|rest| rest.chars().next());
    let blank_follows = next_characters.iter().flatten().any(|c| c.is_whitespace());
    let word_follows = next_characters.iter().flatten().any(|c| !c.is_whitespace());

    let before_blanks = Cut::new(expected, actual, shared.trim_end().len());
    let is_at_blanks = shared.ends_with(char::is_whitespace) || blank_follows;
    if is_at_blanks && let Some(mistake) = blanks::mistake_at(&before_blanks) {
        return mistake;
    }
    if let Some(mut mistake) = lines::mistake_at(&before_blanks) {
        mistake.is_only_line_count = !actual.is_empty();
        return mistake;
    }

    // A word that differs in its middle is quoted whole.
    let before_word = if word_follows {
        shared.trim_end_matches(|c: char| !c.is_whitespace())
    } else {
        shared
    };
    let at_word = Cut::new(expected, actual, before_word.len());
    let change = WordChange::first_at(&at_word);
    if let Some(mistake) = change.of_letter_case() {
        return mistake;
    }
    let what = change.words();
    if values == Values::KnownRight {
        let place = at_word.place();
        let hint = format!("The text must match the handout exactly: {place}, {what}.");
        Mistake::new("wording", hint)
    } else {
        let line = at_word.line_number();
        unexplained(format!(
            "The first difference is in line {line} of the output: {what}."
        ))
    }
}

/// A stretch of words that differs. A side is empty if the program only adds words, or only leaves them out.
#[derive(Default)]
struct WordChange {
    wanted: String,
    printed: String,
}

impl WordChange {
    /// Finds the first stretch that differs in the line after `cut`. It ends where the two lines next agree.
    fn first_at(cut: &Cut<'_>) -> Self {
        let wanted = first_words(cut.expected);
        let printed = first_words(cut.actual);
        for change in similar::capture_diff_slices(similar::Algorithm::Myers, &wanted, &printed) {
            if change.tag() != similar::DiffTag::Equal {
                return Self {
                    wanted: wanted[change.old_range()].join(" "),
                    printed: printed[change.new_range()].join(" "),
                };
            }
        }
        Self::default()
    }

    /// Returns the mistake if the words differ only in capital and small letters.
    fn of_letter_case(&self) -> Option<Mistake> {
        if self.wanted.is_empty() || self.wanted.to_lowercase() != self.printed.to_lowercase() {
            return None;
        }
        let wanted = quote(&self.wanted);
        let printed = quote(&self.printed);
        let hint = format!(
            "Your program prints {printed} where it should print {wanted}. Capital and small letters count."
        );
        Some(Mistake::new("letter-case", hint))
    }

    /// Tells of the change in a clause.
    fn words(&self) -> String {
        let wanted = quote(&self.wanted);
        let printed = quote(&self.printed);
        match (self.wanted.as_str(), self.printed.as_str()) {
            ("", "") => "the outputs differ".to_owned(),
            ("", _) => format!("your program adds {printed}"),
            (_, "") => format!("your program leaves out {wanted}"),
            _ => format!("your program prints {printed} where it should print {wanted}"),
        }
    }
}

fn first_words(text: &str) -> Vec<&str> {
    let line = text.lines().next().unwrap_or_default();
    line.split_whitespace().take(MAX_WORDS_COMPARED).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn each_kind_of_difference_is_named() {
        let expected = "Count of dice(s): Sum = 7\nMean = 3\n";
        for (actual, id, words) in [
            (
                "Count of dice(s):Sum = 7\nMean = 3\n",
                "spacing",
                "1 space after \"Count of dice(s):\", and your program prints no space",
            ),
            (
                "Count of dice(s) : Sum = 7\nMean = 3\n",
                "spacing",
                "no space after \"Count of dice(s)\"",
            ),
            (
                "Count of dice(s):\nSum = 7\nMean = 3\n",
                "extra-line-break",
                "after \"Count of dice(s):\"",
            ),
            (
                "Count of dice(s): Sum = 7Mean = 3\n",
                "missing-line-break",
                "after \"Sum = 7\"",
            ),
            (
                "Count of dice(s): Sum = 7\n\nMean = 3\n",
                "extra-line",
                "blank line",
            ),
            (
                "Welcome!\nCount of dice(s): Sum = 7\nMean = 3\n",
                "extra-line",
                "\"Welcome!\"",
            ),
            (
                "Count of dice(s): Results\nSum = 7\nMean = 3\n",
                "extra-line",
                "\"Results\"",
            ),
            (
                "Count of dice(s): Sum = 7\nMean = 3\nBye\n",
                "extra-line",
                "\"Bye\"",
            ),
            (
                "Count of dice(s): Sum = 7\n",
                "missing-line",
                "\"Mean = 3\"",
            ),
            (
                "Count of dice(s): sum = 7\nMean = 3\n",
                "letter-case",
                "\"sum\" where it should print \"Sum\"",
            ),
            (
                "Count of dices: Sum = 7\nMean = 3\n",
                "wording",
                "\"dices:\" where it should print \"dice(s):\"",
            ),
            (
                "Count dice(s): Sum = 7\nMean = 3\n",
                "wording",
                "leaves out \"of\"",
            ),
            (
                "Count of dice(s): Sum = 7.\nMean = 3\n",
                "wording",
                "\"7.\" where",
            ),
            ("", "no-output", "nothing"),
        ] {
            let mistake = describe(expected, actual, Values::KnownRight);
            assert!(
                mistake.id == id && mistake.hint.contains(words),
                "{actual:?}: {mistake:?}"
            );
        }
    }

    #[test]
    fn a_longer_number_in_an_aligned_column_is_no_fault_of_spacing() {
        for (expected, actual, is_spacing) in [
            ("Sum of  1 = 5", "Sum of 12 = 5", false),
            ("Sum of  1 = 5", "Sum of 1 = 5", true),
            ("Sum of 1 2 = 5", "Sum of12 = 5", true),
        ] {
            let mistake = describe(expected, actual, Values::MayBeWrong);
            assert_eq!(mistake.id == "spacing", is_spacing, "{mistake:?}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded_proptest())]

        #[test]
        fn any_two_texts_get_a_sentence(a in "[aéB 1\n\r\t\u{a0}]{0,12}", b in "[aèb 1\n\r\t\u{a0}]{0,12}") {
            prop_assert!(describe(&a, &b, Values::MayBeWrong).hint.ends_with('.'));
        }
    }
}
