//! Finding the numbers in an output, and where each stands on a terminal.

use std::sync::LazyLock;

use regex::Regex;
use unicode_width::UnicodeWidthStr;

use crate::support::text::pattern;

/// The table is looked for this near the end, since a log of every roll may come first.
const LAST_NUMBERS: usize = 400;
/// Larger numbers are read as this one, so that sums of counts cannot overflow.
const LARGEST_NUMBER: f64 = 1e9;
const TAB_COLUMNS: usize = 8;

static PLAIN_NUMBER: LazyLock<Regex> = LazyLock::new(|| number_pattern("[0-9]+"));
static GROUPED_NUMBER: LazyLock<Regex> =
    LazyLock::new(|| number_pattern("[0-9]{1,2}(?:,[0-9]{3})+|[0-9]+"));

/// Makes a pattern for `digits`, perhaps followed by decimals, an exponent and a percent sign.
fn number_pattern(digits: &str) -> Regex {
    pattern(&format!(
        r"(?:{digits})(?:\.[0-9]+)?(?:e[-+][0-9]+)?(?: *%)?|nan%?"
    ))
}

#[derive(Clone, Copy, Debug)]
pub struct Number {
    /// The value, or `None` for a percentage or a number with decimals.
    pub whole: Option<u64>,
    /// How many lines of the output come after this number's.
    pub lines_after: usize,
    /// The columns at which the number starts and ends on a terminal.
    pub start: usize,
    pub end: usize,
    /// The first line holds the prompt, so on a terminal the typed line break would move this number.
    pub on_first_line: bool,
}

/// Lists the output's numbers in each way that they can be read. A comma may group thousands or part two
/// columns, so an output with commas has two readings.
pub fn readings(output: &str) -> Vec<Vec<Number>> {
    let mut readings = vec![last_numbers(output, &PLAIN_NUMBER)];
    if output.contains(',') {
        readings.push(last_numbers(output, &GROUPED_NUMBER));
    }
    readings
}

/// Lists, in the order printed, the numbers on as many of the last lines as it takes to have `LAST_NUMBERS`.
fn last_numbers(output: &str, pattern: &Regex) -> Vec<Number> {
    let mut numbers = Vec::new();
    let mut lines = output.lines().rev().enumerate().peekable();
    while numbers.len() < LAST_NUMBERS
        && let Some((lines_after, text)) = lines.next()
    {
        let on_first_line = lines.peek().is_none();
        let mut on_this_line = Vec::new();
        let mut column = 0;
        let mut from = 0;
        for found in pattern.find_iter(text).take(LAST_NUMBERS) {
            let gap = text.get(from..found.start()).unwrap_or_default();
            let start = column_after(column, gap);
            let end = start + found.len();
            on_this_line.push(Number {
                whole: whole_value(found.as_str()),
                lines_after,
                start,
                end,
                on_first_line,
            });
            column = end;
            from = found.end();
        }
        numbers.extend(on_this_line.into_iter().rev());
    }
    numbers.reverse();
    numbers
}

/// Returns where a terminal's cursor stands after it has shown `text` from `column` on.
fn column_after(mut column: usize, text: &str) -> usize {
    for (index, piece) in text.split('\t').enumerate() {
        if index > 0 {
            column = (column + 1).next_multiple_of(TAB_COLUMNS);
        }
        column += piece.width();
    }
    column
}

fn whole_value(text: &str) -> Option<u64> {
    let value: f64 = text.replace(',', "").parse().ok()?;
    if value.fract() != 0.0 {
        return None;
    }
    Some(value.min(LARGEST_NUMBER) as u64)
}

pub fn by_line(numbers: &[Number]) -> Vec<&[Number]> {
    numbers
        .chunk_by(|a, b| a.lines_after == b.lines_after)
        .collect()
}
