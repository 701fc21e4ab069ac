//! Reading the counts from a table in any layout.
//!
//! Every way in which the output's numbers could form a table is a candidate. The best is the one whose
//! counts come nearest to the number of rolls and are not just the expected counts.

use std::sync::LazyLock;

use regex::Regex;
use unicode_width::UnicodeWidthStr;

use super::fairness::{Counts, is_close};
use crate::judge::Mistake;
use crate::report::Verdict;
use crate::text::pattern;

/// The table is looked for this near the end, since a log of every roll may come first.
const LAST_NUMBERS: usize = 400;
const MAX_NUMBERS_IN_A_ROW: usize = 9;

static NUMBER: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    // A comma may group thousands or part two columns, so both readings are tried.
    ["", r"[0-9]{1,2}(?:,[0-9]{3})+|"]
        .map(|grouped| pattern(&format!(r"(?:{grouped}[0-9]+)(?:\.[0-9]+)?(?:e[-+][0-9]+)?(?: *%)?|nan%?")))
});

#[derive(Clone, Copy, Debug)]
struct Number {
    /// `None` for a percentage or a fraction.
    whole: Option<u64>,
    /// Counted from the last line.
    line: usize,
    /// Columns on a terminal.
    start: usize,
    end: usize,
    /// On a terminal, the typed number's line break would come before it.
    on_first_line: bool,
}

/// Where a count stands from its total.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// All rows have `stride` numbers, however they are spread over lines.
    Regular { stride: usize, offset: isize },
    /// A line of totals, and the counts this many lines below.
    Across { below: usize },
    /// A line each with the total first, in any order and perhaps without the rows that are zero.
    Loose { offset: usize },
}

/// A total and its count.
type Row = (Number, Number);

pub struct Table {
    pub counts: Counts,
    pub layout: Layout,
    rows: Vec<Row>,
}

pub fn read(output: &str, rolls: u64, known: Option<Layout>) -> Result<Table, (Verdict, Mistake)> {
    let readings: Vec<_> = NUMBER
        .iter()
        .take(1 + usize::from(output.contains(',')))
        .map(|pattern| numbers(output, pattern))
        .collect();
    let candidates: Vec<_> = readings
        .iter()
        .flat_map(|numbers| [regular(numbers), across(numbers), loose(numbers)].concat())
        .collect();
    let tables = candidates.iter().filter_map(|(layout, rows)| Table::new(*layout, rows));
    let rank = |table: &Table| {
        let error = table.counts.iter().sum::<u64>().abs_diff(rolls);
        let plausible = error <= rolls / 2 + 1;
        let is_expectation = rolls > 1000 && is_close(&table.counts, 1);
        let complete = table.rows.len() == 11;
        let as_known = known == Some(table.layout);
        // In a small run with the zero rows left out, only a right sum shows which lines are the table.
        (
            !(as_known && complete),
            !plausible,
            is_expectation && plausible,
            error,
            !complete,
            table.rows.iter().map(|row| row.0.line).min(),
        )
    };
    let best = tables.filter(|table| known.is_some() || table.rows.len() >= 5).min_by_key(rank);
    let sums_to_a_hundred =
        |table: &Table| rolls > 1000 && (85..=111).contains(&table.counts.iter().sum::<u64>());
    let has_percentages = candidates.iter().any(|(_, rows)| {
        rows.len() == 11
            && rows.iter().all(|row| row.1.whole.is_none_or(|whole| whole == 0))
            && rows.iter().any(|row| row.1.whole.is_none())
    });
    let percentages = Mistake::new(
        "percentages-without-counts",
        "Your table has percentages but no counts. Print how many times each total came up.",
    );
    match best {
        // Such counts are often stray memory, which differs from run to run; no test should depend on them.
        Some(table) if rolls > 1000 && table.counts.iter().sum::<u64>() > 2 * rolls + 2 => {
            let hint = "Your counts add up to far more than the number of rolls. Each count must start at zero, and each roll adds one to one of them.";
            Err((Verdict::WrongAnswer, Mistake::new("far-too-many-counted", hint)))
        }
        Some(table) if sums_to_a_hundred(&table) || has_percentages && rank(&table).1 => {
            Err((Verdict::WrongAnswer, percentages))
        }
        Some(table) => Ok(table),
        None if has_percentages => Err((Verdict::WrongAnswer, percentages)),
        None => Err(unreadable(&readings[0])),
    }
}

fn unreadable(numbers: &[Number]) -> (Verdict, Mistake) {
    let lines = by_line(numbers);
    let label = |line: &[Number]| line[0].whole.filter(|_| line.len() > 1);
    let same_label = lines
        .windows(10)
        .find(|ten| label(ten[0]).is_some() && ten.iter().all(|line| label(line) == label(ten[0])));
    if let Some(total) = same_label.and_then(|ten| label(ten[0])) {
        return (
            Verdict::WrongAnswer,
            Mistake::new(
                "rows-mislabelled",
                format!(
                    "Every row of your table is labelled {total}. Each row must show its own total, from 2 to 12."
                ),
            ),
        );
    }
    let hint = "No table of counts was found. The grader looked for the totals 2 to 12, each with a whole number for its count: one row for each total, or a line of totals above a line of counts. The wording is free.";
    (Verdict::WrongFormat, Mistake::new("table-not-found", hint))
}

fn numbers(output: &str, pattern: &Regex) -> Vec<Number> {
    let mut numbers = Vec::new();
    let mut lines = output.lines().rev().enumerate().peekable();
    while let Some((line, text)) = lines.next().filter(|_| numbers.len() < LAST_NUMBERS) {
        let (mut found, mut column, mut from) = (Vec::new(), 0, 0);
        for number in pattern.find_iter(text).take(LAST_NUMBERS) {
            for (index, piece) in text.get(from..number.start()).unwrap_or_default().split('\t').enumerate() {
                column = if index == 0 { column } else { column / 8 * 8 + 8 } + piece.width();
            }
            let value = number.as_str().replace(',', "").parse::<f64>().ok();
            let whole = value.filter(|value| value.fract() == 0.0).map(|value| value.min(1e9) as u64);
            found.push(Number {
                whole,
                line,
                start: column,
                end: column + number.len(),
                on_first_line: lines.peek().is_none(),
            });
            (column, from) = (column + number.len(), number.end());
        }
        numbers.extend(found.into_iter().rev());
    }
    numbers.reverse();
    numbers
}

fn by_line(numbers: &[Number]) -> Vec<&[Number]> {
    numbers.chunk_by(|a, b| a.line == b.line).collect()
}

type Candidates = Vec<(Layout, Vec<Row>)>;

/// Where the totals 2 to 12 stand `stride` numbers apart, upward or downward.
fn label_runs(numbers: &[Number], stride: usize) -> impl Iterator<Item = usize> {
    (0..numbers.len().saturating_sub(10 * stride)).filter(move |&first| {
        let counts_from = |start: i64, step: i64| {
            (0..11).all(|k| numbers[first + k * stride].whole == Some((start + step * k as i64) as u64))
        };
        counts_from(2, 1) || counts_from(12, -1)
    })
}

fn regular(numbers: &[Number]) -> Candidates {
    let mut candidates = Vec::new();
    for stride in 2..=MAX_NUMBERS_IN_A_ROW {
        for first in label_runs(numbers, stride) {
            for offset in (1 - stride as isize..stride as isize).filter(|&offset| offset != 0) {
                let row = |at: usize| Some((numbers[at], *numbers.get(at.checked_add_signed(offset)?)?));
                let rows: Option<Vec<_>> = (0..11).map(|k| row(first + k * stride)).collect();
                // A count before its total is on the same line, or it would be the previous row's.
                let rows = rows.filter(|rows| {
                    offset > 0
                        && rows.iter().all(|row| row.0.line - row.1.line == rows[0].0.line - rows[0].1.line)
                        || rows.iter().all(|row| row.0.line == row.1.line)
                });
                candidates.extend(rows.map(|rows| (Layout::Regular { stride, offset }, rows)));
            }
        }
    }
    candidates
}

fn across(numbers: &[Number]) -> Candidates {
    let (lines, mut candidates) = (by_line(numbers), Vec::new());
    for (index, labels) in lines.iter().enumerate() {
        for first in label_runs(labels, 1) {
            for (below, counts) in lines.iter().skip(index).enumerate().skip(1).take(4) {
                // Either line may have more numbers at one end: a prompt before, or a sum after.
                for start in [Some(first), (counts.len() + first).checked_sub(labels.len()), Some(0)]
                    .into_iter()
                    .flatten()
                {
                    let rows = counts
                        .get(start..start + 11)
                        .map(|counts| labels[first..].iter().copied().zip(counts.iter().copied()).collect());
                    candidates.extend(rows.map(|rows| (Layout::Across { below }, rows)));
                }
            }
        }
    }
    candidates
}

fn loose(numbers: &[Number]) -> Candidates {
    let (lines, mut candidates) = (by_line(numbers), Vec::new());
    for offset in 1..=3 {
        for last in lines.len().saturating_sub(30)..lines.len() {
            // The prompt's own numbers may come before the first row's.
            for skipped in 0..if lines[0][0].on_first_line { lines[0].len().min(5) } else { 1 } {
                let mut rows: Vec<Row> = Vec::new();
                for line in lines[..=last]
                    .iter()
                    .rev()
                    .map(|line| if line[0].on_first_line { &line[skipped..] } else { line })
                {
                    let is_new = line[0].whole.is_some_and(|total| total <= 13)
                        && rows.iter().all(|row| row.0.whole != line[0].whole);
                    let Some(&count) = line.get(offset).filter(|_| is_new) else { break };
                    rows.insert(0, (line[0], count));
                }
                rows.retain(|row| row.0.whole.is_some_and(|total| (2..=12).contains(&total)));
                candidates.extend((!rows.is_empty()).then_some((Layout::Loose { offset }, rows)));
            }
        }
    }
    candidates
}

impl Table {
    fn new(layout: Layout, rows: &[Row]) -> Option<Self> {
        let mut counts = [0; 11];
        for (total, count) in rows {
            counts[total.whole? as usize - 2] = count.whole?;
        }
        Some(Self { counts, layout, rows: rows.to_vec() })
    }

    pub fn missing_row(&self) -> Option<u64> {
        (2..=12).find(|&total| self.rows.iter().all(|row| row.0.whole != Some(total)))
    }

    /// Counts line up when they all start, or all end, in one column; in a table across, under their totals.
    pub fn misalignment(&self) -> Option<Mistake> {
        let hint = |total: &Number| {
            let hint = format!(
                "Your counts do not line up in a column: the count for {} is out of line. Give each number a fixed width.",
                total.whole.unwrap_or(0)
            );
            Mistake::new("columns-not-lined-up", hint)
        };
        let rows: Vec<_> = self.rows.iter().filter(|row| !row.0.on_first_line).collect();
        if let Layout::Across { .. } = self.layout {
            return rows
                .iter()
                .find(|(total, count)| count.end <= total.start || total.end <= count.start)
                .map(|row| hint(&row.0));
        }
        let lines: Vec<_> = rows.chunk_by(|a, b| a.0.line == b.0.line).collect();
        if lines.len() < 2 {
            return Some(Mistake::new(
                "columns-not-lined-up",
                "Your counts run along one line. They must be lined up in columns.",
            ));
        }
        let first_off = |edge: fn(&Number) -> usize| {
            let pairs = lines.iter().flat_map(|line| line.iter().zip(lines[0]));
            pairs.filter(|(row, top)| edge(&row.1) != edge(&top.1)).map(|(row, _)| row.0).next()
        };
        first_off(|count| count.end).and(first_off(|count| count.start)).map(|total| hint(&total))
    }
}

#[cfg(test)]
mod tests;
