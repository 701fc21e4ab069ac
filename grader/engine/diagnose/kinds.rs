//! The kind of a mistake, read from what was expected and what came.

use std::sync::LazyLock;

use regex::Regex;

use crate::support::text::{NUMBER_PATTERN, pattern};

/// Matches a word, which here is a number or a run of letters.
static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"{NUMBER_PATTERN}|\p{{L}}+")));

/// A kind of mistake: its id in a report, and the sentence that is added to the hint.
#[derive(Clone, Copy)]
pub struct Kind {
    pub id: &'static str,
    pub sentence: &'static str,
}

/// How a program gave its answer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Printed,
    Returned,
}

/// The first kind that every one of `instances` shows.
pub fn shared_by(instances: &[Texts<'_>], answer: Answer) -> Option<Kind> {
    if instances.is_empty() {
        return None;
    }
    let all = |shows: fn(&Texts<'_>) -> bool| instances.iter().all(shows);
    let kind = |id, sentence| Some(Kind { id, sentence });
    // With two results in all, ignoring the rest is the same as missing the last.
    let some_lack_several_lines = instances.iter().any(Texts::lacks_several_lines);

    if all(|texts| texts.has_overflowed()) {
        kind(
            "overflow",
            "The right number is too large for a 32-bit `int`, so this looks like an overflow.",
        )
    } else if all(|texts| texts.all_wrong_numbers(is_truncated)) {
        kind(
            "integer-division",
            "The fraction is lost, as when two whole numbers are divided.",
        )
    } else if all(|texts| texts.all_wrong_numbers(is_near)) {
        kind(
            "rounding-or-precision",
            "The number is nearly right: it is rounded in another way, \
             or to another number of decimals.",
        )
    } else if all(|texts| texts.differ_in_order_only()) {
        kind(
            "wrong-order",
            "All the right items are there, in another order.",
        )
    } else if all(|texts| texts.repeats_the_first()) {
        kind(
            "first-result-repeated",
            "Your first result is repeated in place of the later ones.",
        )
    } else if all(|texts| texts.is_off_by(1.0) || texts.is_off_by(-1.0)) {
        kind("off-by-one", "Each wrong number is off by one.")
    } else if some_lack_several_lines && all(|texts| texts.stops_after_the_first()) {
        kind(
            "rest-of-input-ignored",
            "Your output stops after its first result, as if the rest of the input were not read.",
        )
    } else if all(|texts| texts.lacks_item_at(End::Last)) {
        kind("last-item-missing", "The last item is missing.")
    } else if all(|texts| texts.lacks_item_at(End::First)) {
        kind("first-item-missing", "The first item is missing.")
    } else if all(|texts| texts.has_extra_item_at(End::Last)) {
        kind("extra-last-item", "There is one item too many at the end.")
    } else if all(|texts| texts.has_extra_item_at(End::First)) {
        kind(
            "extra-first-item",
            "There is one item too many at the start.",
        )
    } else if answer == Answer::Printed && all(|texts| texts.has_right_results()) {
        kind(
            "wording",
            "The numbers are right, and only the wording differs.",
        )
    } else {
        None
    }
}

#[derive(Clone, Copy)]
enum End {
    First,
    Last,
}

/// One text, taken apart into its words.
struct Text<'a> {
    words: Vec<&'a str>,
    /// The same words line by line, without the lines that have none.
    lines: Vec<Vec<&'a str>>,
    /// Those of the words that are numbers.
    numbers: Vec<&'a str>,
}

impl<'a> Text<'a> {
    fn new(text: &'a str) -> Self {
        let words_of = |line| WORD.find_iter(line).map(|word| word.as_str()).collect();
        let mut lines: Vec<Vec<_>> = text.lines().map(words_of).collect();
        lines.retain(|line| !line.is_empty());
        let words = lines.concat();
        let numbers = words
            .iter()
            .copied()
            .filter(|word| is_number(word))
            .collect();
        Self {
            words,
            lines,
            numbers,
        }
    }

    fn sorted_words(&self) -> Vec<&'a str> {
        let mut words = self.words.clone();
        words.sort_unstable();
        words
    }

    /// Whether this text is `shorter` with one more line or one more word at that `end`.
    fn is_one_longer_than(&self, shorter: &Self, end: End) -> bool {
        without_item(&self.lines, end) == Some(&shorter.lines)
            || without_item(&self.words, end) == Some(&shorter.words)
    }
}

fn without_item<T>(items: &[T], end: End) -> Option<&[T]> {
    let (_, rest) = match end {
        End::First => items.split_first()?,
        End::Last => items.split_last()?,
    };
    Some(rest)
}

/// What was expected of one case, and what came.
pub struct Texts<'a> {
    expected: Text<'a>,
    actual: Text<'a>,
    input: Text<'a>,
}

impl<'a> Texts<'a> {
    pub fn new(input: &'a str, expected: &'a str, actual: &'a str) -> Self {
        Self {
            expected: Text::new(expected),
            actual: Text::new(actual),
            input: Text::new(input),
        }
    }

    /// Whether both have the same words, and numbers of the same values.
    pub fn differ_in_layout_only(&self) -> bool {
        !self.expected.words.is_empty()
            && self.all_wrong_words(|expected, actual| {
                is_number(expected) && value(expected) == value(actual)
            })
    }

    /// Whether the two are not even of one pattern, whatever their numbers are.
    pub fn differ_in_form(&self) -> bool {
        !self.all_wrong_words(|expected, actual| is_number(expected) && is_number(actual))
    }

    /// Whether each wrong number is what is left of the right one in 32 bits.
    pub fn has_overflowed(&self) -> bool {
        self.all_wrong_numbers(is_overflow)
    }

    /// Whether both have as many words, and `fits` holds of each expected and actual that differ.
    fn all_wrong_words(&self, fits: impl Fn(&str, &str) -> bool) -> bool {
        let mut pairs = self.expected.words.iter().zip(&self.actual.words);
        self.expected.words.len() == self.actual.words.len()
            && pairs.all(|(expected, actual)| expected == actual || fits(expected, actual))
    }

    /// Whether some numbers differ and nothing else does, and `fits` holds of each such pair.
    fn all_wrong_numbers(&self, fits: impl Fn(&str, &str) -> bool) -> bool {
        self.expected.words != self.actual.words
            && self.all_wrong_words(|expected, actual| {
                is_number(expected) && is_number(actual) && fits(expected, actual)
            })
    }

    fn is_off_by(&self, step: f64) -> bool {
        self.all_wrong_numbers(|expected, actual| {
            is_whole(expected) && is_whole(actual) && value(expected) + step == value(actual)
        })
    }

    fn differ_in_order_only(&self) -> bool {
        self.expected.words != self.actual.words
            && self.expected.sorted_words() == self.actual.sorted_words()
    }

    fn has_right_numbers(&self) -> bool {
        !self.expected.numbers.is_empty() && self.expected.numbers == self.actual.numbers
    }

    /// Numbers that only repeat the input are no results. In `41 is prime`, the answer is in the words.
    fn has_right_results(&self) -> bool {
        let is_worked_out = |number: &&str| !self.input.numbers.contains(number);
        self.has_right_numbers() && self.expected.numbers.iter().any(is_worked_out)
    }

    /// Whether every line is the first expected line, or every number the first expected number.
    fn repeats_the_first(&self) -> bool {
        let Self {
            expected, actual, ..
        } = self;
        let repeats_line = actual.lines.len() > 1
            && actual.lines.len() == expected.lines.len()
            && actual.lines.iter().all(|line| *line == expected.lines[0]);
        let repeats_number = actual.numbers.len() > 2
            && actual.numbers.len() == expected.numbers.len()
            && actual
                .numbers
                .iter()
                .all(|number| *number == expected.numbers[0]);
        repeats_line || repeats_number
    }

    fn stops_after_the_first(&self) -> bool {
        self.input.words.len() > 1
            && self.actual.lines.len() == 1
            && self.expected.lines.len() > 1
            && self.expected.lines.starts_with(&self.actual.lines)
    }

    fn lacks_several_lines(&self) -> bool {
        self.expected.lines.len() > self.actual.lines.len() + 1
    }

    fn lacks_item_at(&self, end: End) -> bool {
        self.has_wrong_items() && self.expected.is_one_longer_than(&self.actual, end)
    }

    fn has_extra_item_at(&self, end: End) -> bool {
        self.has_wrong_items() && self.actual.is_one_longer_than(&self.expected, end)
    }

    /// With the numbers right, a word more or less is a matter of wording, and not of items.
    fn has_wrong_items(&self) -> bool {
        !self.actual.words.is_empty() && !self.has_right_numbers()
    }
}

fn is_number(word: &str) -> bool {
    !word.starts_with(char::is_alphabetic)
}

fn value(number: &str) -> f64 {
    number.parse().unwrap_or(f64::NAN)
}

fn is_whole(number: &str) -> bool {
    number.parse::<i64>().is_ok()
}

/// Whether the right number needs more than 32 bits, and the actual one has wrapped round.
fn is_overflow(expected: &str, actual: &str) -> bool {
    let (Ok(expected), Ok(actual)) = (expected.parse::<i128>(), actual.parse::<i128>()) else {
        return false;
    };
    let has_same_low_bits = expected.wrapping_sub(actual) % (1 << 32) == 0;
    let has_turned_negative = actual < 0 && expected > 0;
    i32::try_from(expected).is_err() && (has_same_low_bits || has_turned_negative)
}

fn is_truncated(expected: &str, actual: &str) -> bool {
    let expected = value(expected);
    expected.fract() != 0.0 && value(actual) == expected.trunc()
}

/// Whether two numbers, not both whole, differ by no more than rounding explains.
fn is_near(expected: &str, actual: &str) -> bool {
    /// This allows for the error of computing the gap in binary.
    const SLACK: f64 = 1.001;
    /// A number in single precision is only right to about this share of its size.
    const RELATIVE_ERROR: f64 = 1e-6;
    if decimals(expected) == 0 && decimals(actual) == 0 {
        return false;
    }
    let rounding_error = match decimals(expected).min(decimals(actual)) {
        0 => 0.5,
        fewest => 0.1_f64.powi(fewest) * SLACK,
    };
    let gap = (value(expected) - value(actual)).abs();
    gap <= rounding_error || gap <= RELATIVE_ERROR * value(expected).abs()
}

fn decimals(number: &str) -> i32 {
    match number.split_once('.') {
        Some((_, digits)) => digits.len() as i32,
        None => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The id of the kind that these pairs of an expected and an actual text share.
    fn kind_of(pairs: &[(&str, &str)]) -> Option<&'static str> {
        let texts: Vec<_> = pairs
            .iter()
            .map(|(expected, actual)| Texts::new("1 2", expected, actual))
            .collect();
        shared_by(&texts, Answer::Printed).map(|kind| kind.id)
    }

    #[test]
    fn each_kind_is_told() {
        for (expected, actual, id) in [
            ("Sum: 4000000000", "Sum: -294967296", "overflow"),
            ("2.50", "2.00", "integer-division"),
            ("2.67", "2.66", "rounding-or-precision"),
            ("2.50", "2.500000", "rounding-or-precision"),
            ("[1, 2, 3]", "[3, 2, 1]", "wrong-order"),
            ("yes\nno\n", "yes\nyes\n", "first-result-repeated"),
            ("n = 10", "n = 9", "off-by-one"),
            ("4\n9\n16\n", "4\n", "rest-of-input-ignored"),
            ("1 2 3", "1 2", "last-item-missing"),
            ("a 1\nb 2\n", "b 2\n", "first-item-missing"),
            ("1 2", "1 2 3", "extra-last-item"),
            ("1 2", "0 1 2", "extra-first-item"),
            ("Sum: 5", "The total is 5", "wording"),
        ] {
            assert_eq!(kind_of(&[(expected, actual)]), Some(id), "{actual}");
        }
    }

    #[test]
    fn no_kind_is_told_unless_every_instance_shows_it() {
        assert_eq!(kind_of(&[("5", "6"), ("9", "20")]), None);
        assert_eq!(kind_of(&[("yes", "no")]), None);
        assert_eq!(kind_of(&[("2 is prime", "2 is not prime")]), None);
    }
}
