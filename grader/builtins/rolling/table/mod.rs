//! Reading the counts from a table in any layout.
//!
//! Every way in which the output's numbers could form a table is a candidate. The best is the one whose
//! counts come nearest to the number of rolls and are not just the expected counts.

mod alignment;
mod layouts;
mod numbers;

use std::ops::RangeInclusive;

use self::layouts::{Candidate, Layout, Row};
use self::numbers::{Number, by_line};
use super::fairness::{Counts, LEAST_TOTAL, MANY_ROLLS, TOTALS, fair, is_close};
use crate::model::{Mistake, Reason, Verdict};
use crate::support::text::count;

/// Fewer rows are taken for a table only where the program's layout is already known.
const FEWEST_ROWS: usize = 5;
/// Eleven percentages add up to this, if each is cut or rounded to a whole number.
const SUM_OF_PERCENTAGES: RangeInclusive<u64> = 85..=111;

/// Where a program prints its table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Position {
    layout: Layout,
    lines_after: usize,
}

pub struct Table {
    pub counts: Counts,
    pub position: Position,
    rows: Vec<Row>,
}

/// Why an output gives no counts that can be judged.
#[derive(Debug)]
pub struct Unusable {
    pub verdict: Verdict,
    pub mistake: Mistake,
}

impl Unusable {
    fn wrong_answer(mistake: Mistake) -> Self {
        Self {
            verdict: Verdict::WrongAnswer,
            mistake,
        }
    }
}

/// How unlikely a candidate is to be the real table. The fields are compared in order, and the least rank wins.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_not_in_known_position: bool,
    does_not_look_rolled: bool,
    is_not_in_known_layout: bool,
    is_implausible: bool,
    is_the_expected_counts: bool,
    /// In a small run with the zero rows left out, only a right sum shows which lines are the table.
    error_of_sum: u64,
    is_incomplete: bool,
    lines_after: usize,
}

/// Reads the table of a run of so many `rolls`. `known` is where the same program put its table in a large run.
pub fn read(output: &str, rolls: u64, known: Option<Position>) -> Result<Table, Unusable> {
    let readings = numbers::readings(output);
    let candidates: Vec<_> = readings
        .iter()
        .flat_map(|numbers| layouts::candidates(numbers))
        .collect();
    let has_percentages = candidates.iter().any(is_of_percentages);
    let best = candidates
        .iter()
        .filter_map(Table::new)
        .filter(|table| known.is_some() || table.rows.len() >= FEWEST_ROWS)
        .min_by_key(|table| table.rank(rolls, known));
    let Some(table) = best else {
        if has_percentages {
            return Err(only_percentages());
        }
        return Err(unreadable(&readings[0]));
    };

    let is_large_run = rolls > MANY_ROLLS;
    // Such counts are often stray memory, which differs from run to run; no test should depend on them.
    if is_large_run && table.sum() > 2 * rolls + 2 && !table.looks_rolled() {
        let hint = "Your counts add up to far more than the number of rolls. Each count must start at zero, and each roll adds one to one of them.";
        let mistake = Mistake::new("far-too-many-counted", hint);
        return Err(Unusable::wrong_answer(mistake));
    }
    let has_whole_percentages = is_large_run && SUM_OF_PERCENTAGES.contains(&table.sum());
    if has_whole_percentages || (has_percentages && !table.is_plausible(rolls)) {
        return Err(only_percentages());
    }
    Ok(table)
}

/// Whether the candidate has a row for each total, and percentages or decimals in all but those of zero.
fn is_of_percentages(candidate: &Candidate) -> bool {
    let rows = &candidate.rows;
    rows.len() == TOTALS
        && rows
            .iter()
            .all(|row| matches!(row.count.whole, None | Some(0)))
        && rows.iter().any(|row| row.count.whole.is_none())
}

fn only_percentages() -> Unusable {
    let hint = "Your table has percentages but no counts. Print how many times each total came up.";
    Unusable::wrong_answer(Mistake::new("percentages-without-counts", hint))
}

/// Says why no table was found among `numbers`.
fn unreadable(numbers: &[Number]) -> Unusable {
    if let Some(total) = repeated_label(numbers) {
        let hint = format!(
            "Every row of your table is labelled {total}. Each row must show its own total, from 2 to 12."
        );
        return Unusable::wrong_answer(Mistake::new("rows-mislabelled", hint));
    }
    let hint = "No table of counts was found. The grader looked for the totals 2 to 12, each with a whole number for its count: one row for each total, or a line of totals above a line of counts. The wording is free.";
    Unusable {
        verdict: Verdict::WrongFormat,
        mistake: Mistake::new("table-not-found", hint).because(Reason::Unreadable),
    }
}

/// Finds a number with which nearly a whole table's worth of rows start, one after another.
fn repeated_label(numbers: &[Number]) -> Option<u64> {
    let label = |line: &[Number]| match line {
        [first, _, ..] => first.whole,
        _ => None,
    };
    for lines in by_line(numbers).windows(TOTALS - 1) {
        let first_label = label(lines[0]);
        if first_label.is_some() && lines.iter().all(|line| label(line) == first_label) {
            return first_label;
        }
    }
    None
}

impl Table {
    /// Makes a table of `candidate`, if all its counts are whole numbers.
    fn new(candidate: &Candidate) -> Option<Self> {
        let mut counts = Counts::default();
        for row in &candidate.rows {
            counts[row.total.whole? as usize - LEAST_TOTAL] = row.count.whole?;
        }
        let lines_after = candidate
            .rows
            .iter()
            .map(|row| row.total.lines_after)
            .min()?;
        let position = Position {
            layout: candidate.layout,
            lines_after,
        };
        Some(Self {
            counts,
            position,
            rows: candidate.rows.clone(),
        })
    }

    pub fn sum(&self) -> u64 {
        self.counts.iter().sum()
    }

    fn is_complete(&self) -> bool {
        self.rows.len() == TOTALS
    }

    /// Whether the counts add up to `rolls`, give or take half.
    fn is_plausible(&self, rolls: u64) -> bool {
        self.sum().abs_diff(rolls) <= rolls / 2 + 1
    }

    /// Whether the counts are the expected ones, apart from rounding.
    fn is_expected_counts(&self) -> bool {
        is_close(&self.counts, 1)
    }

    fn rank(&self, rolls: u64, known: Option<Position>) -> Rank {
        let is_large_run = rolls > MANY_ROLLS;
        let is_complete = self.is_complete();
        let is_plausible = self.is_plausible(rolls);
        let has_known_layout = known.is_some_and(|known| known.layout == self.position.layout);
        Rank {
            is_not_in_known_position: !(known == Some(self.position) && is_complete),
            does_not_look_rolled: !(is_large_run && self.looks_rolled()),
            is_not_in_known_layout: !(has_known_layout && is_complete),
            is_implausible: !is_plausible,
            is_the_expected_counts: is_large_run && is_plausible && self.is_expected_counts(),
            error_of_sum: self.sum().abs_diff(rolls),
            is_incomplete: !is_complete,
            lines_after: self.position.lines_after,
        }
    }

    /// Whether these are many real rolls, however many were asked for.
    fn looks_rolled(&self) -> bool {
        const FEWEST_ROLLS: u64 = 500;
        const DEVIATIONS: f64 = 8.0;
        let sum = self.sum();
        let is_near = |(&count, chance): (&u64, f64)| {
            let expected = sum as f64 * chance;
            (count as f64 - expected).abs() <= DEVIATIONS * expected.sqrt()
        };
        sum >= FEWEST_ROLLS
            && self.is_complete()
            && self.counts.iter().zip(fair()).all(is_near)
            && !self.is_expected_counts()
    }

    /// Returns `output` for a report. If many lines come before the table's heading, only their number is given.
    pub fn excerpt(&self, output: &[u8]) -> Vec<u8> {
        const MAX_EARLIER_LINES: usize = 5;
        let lines: Vec<_> = output.split_inclusive(|&byte| byte == b'\n').collect();
        let after_first_row = self
            .rows
            .iter()
            .map(|row| row.total.lines_after)
            .max()
            .unwrap_or(0);
        // The first row and the heading above it are kept too.
        let earlier = lines.len().saturating_sub(after_first_row + 2);
        if earlier <= MAX_EARLIER_LINES {
            return output.to_vec();
        }
        let mut excerpt = format!("[{}]\n", count(earlier, "earlier line")).into_bytes();
        excerpt.extend(lines[earlier..].concat());
        excerpt
    }

    /// Finds the first total that has no row.
    pub fn missing_row(&self) -> Option<u64> {
        (2..=12).find(|&total| self.rows.iter().all(|row| row.total.whole != Some(total)))
    }

    /// Names the mistake if the counts do not line up.
    pub fn misalignment(&self) -> Option<Mistake> {
        alignment::mistake(self.position.layout, &self.rows)
    }
}

#[cfg(test)]
mod tests;
