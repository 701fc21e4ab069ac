//! New inputs that are made by changing the values in the author's own.
//!
//! Nothing describes such inputs, so a change keeps their layout, their counts, and the range of their values.
//! A varied input may still break a rule of the assignment, so no single one proves anything.

use std::sync::LazyLock;

use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use regex::Regex;

use crate::support::text::pattern;

/// Matches a value, which is a number or one letter.
static VALUE: LazyLock<Regex> = LazyLock::new(|| pattern(r"-?[0-9]+(?:\.[0-9]+)?|[A-Za-z]"));
/// Each value that may be changed has this chance of it.
const CHANCE_OF_CHANGE: f64 = 0.5;
/// This many tries are made for each input that is wanted, since a try may change nothing.
const TRIES_PER_INPUT: usize = 4;

/// Makes at most `wanted` inputs that are like the `authored` ones, and differ from them and from each other.
pub fn inputs(authored: &[&str], wanted: usize, generator: &mut ChaCha8Rng) -> Vec<String> {
    let values: Vec<_> = authored.iter().map(|input| values_of(input)).collect();
    let mut varied: Vec<String> = Vec::new();
    for input in authored.iter().cycle().take(wanted * TRIES_PER_INPUT) {
        let new = vary(input, &values, generator);
        if !authored.contains(&new.as_str()) && !varied.contains(&new) {
            varied.push(new);
        }
        if varied.len() == wanted {
            break;
        }
    }
    varied
}

fn values_of(input: &str) -> Vec<&str> {
    VALUE.find_iter(input).map(|value| value.as_str()).collect()
}

/// Changes some values of `input`. `authored` has the values of each of the author's inputs.
fn vary(input: &str, authored: &[Vec<&str>], generator: &mut ChaCha8Rng) -> String {
    let values = values_of(input);
    let has_fixed_layout = authored.iter().all(|other| other.len() == values.len());
    let mut varied = String::new();
    let mut copied = 0;
    for (position, found) in VALUE.find_iter(input).enumerate() {
        let choices: Vec<_> = if has_fixed_layout {
            authored.iter().map(|other| other[position]).collect()
        } else if may_be_a_count(&values, position) {
            continue;
        } else {
            // The first value often says how many follow, and so is of another kind than those.
            values.iter().skip(1).copied().collect()
        };
        if generator.random_bool(CHANCE_OF_CHANGE) {
            varied += input.get(copied..found.start()).unwrap_or_default();
            varied += &another(found.as_str(), &choices, generator);
            copied = found.end();
        }
    }
    varied + input.get(copied..).unwrap_or_default()
}

/// Whether the value at `position` could say how many values follow, or could end a list.
fn may_be_a_count(values: &[&str], position: usize) -> bool {
    const LEADING_COUNTS: usize = 2;
    let Ok(number) = values[position].parse::<i64>() else {
        return false;
    };
    let following = (values.len() - position - 1) as i64;
    let is_leading = position < LEADING_COUNTS && (0..=following).contains(&number);
    let is_end_mark = following == 0 && number <= 0;
    is_leading || is_end_mark || number == following
}

/// Picks a value of the same sort as `value`: one of the `choices`, or a whole number between it and one of them.
fn another(value: &str, choices: &[&str], generator: &mut ChaCha8Rng) -> String {
    let is_number = |text: &str| text.ends_with(|last: char| last.is_ascii_digit());
    let mut alike = choices.to_vec();
    alike.retain(|choice| is_number(choice) == is_number(value));
    let chosen = alike.choose(generator).copied().unwrap_or(value);
    match (value.parse::<i64>(), chosen.parse::<i64>()) {
        (Ok(one), Ok(other)) => generator
            .random_range(one.min(other)..=one.max(other))
            .to_string(),
        _ => chosen.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::random::seeded;

    fn varied(authored: &[&str]) -> Vec<String> {
        inputs(authored, 16, &mut seeded(1, "varied"))
    }

    fn numbers(input: &str) -> Vec<i64> {
        let words = input.split_whitespace();
        words.map(|word| word.parse().unwrap()).collect()
    }

    #[test]
    fn a_value_stays_within_the_range_that_its_place_has() {
        let varied = varied(&["1 100\n", "9 200\n"]);
        assert_eq!(varied.len(), 16);
        for input in varied {
            let values = numbers(&input);
            assert!((1..=9).contains(&values[0]), "{input}");
            assert!((100..=200).contains(&values[1]), "{input}");
        }
    }

    #[test]
    fn a_count_still_counts_its_list() {
        let varied = varied(&["3\n10 50 70\n", "4\n20 90 40 60\n"]);
        assert!(!varied.is_empty());
        for input in varied {
            let values = numbers(&input);
            assert_eq!(values[0], values.len() as i64 - 1, "{input}");
        }
    }

    #[test]
    fn the_mark_that_ends_a_list_stays() {
        let varied = varied(&["17 25 91 -1", "38 60 -1"]);
        assert!(!varied.is_empty());
        assert!(varied.iter().all(|input| input.ends_with(" -1")));
    }

    #[test]
    fn one_lone_value_gives_nothing_to_vary() {
        assert!(varied(&["7\n"]).is_empty());
    }
}
