//! Every way in which an output's numbers could form a table.

use super::numbers::{Number, by_line};
use crate::builtins::rolling::fairness::TOTALS;

const MAX_NUMBERS_IN_A_ROW: usize = 9;
/// In a table across, the counts are at most this many lines of numbers below the totals.
const MAX_LINES_BELOW: usize = 4;
/// In a loose table, a count is at most this many numbers after its total.
const MAX_LOOSE_OFFSET: usize = 3;
/// A loose table ends within this many lines of numbers from the end.
const LAST_LINES: usize = 30;
const MAX_NUMBERS_IN_A_PROMPT: usize = 4;
/// A program may also print rows for impossible totals, from 0 up to this one.
const LARGEST_LABEL: u64 = 13;

/// Where a count stands from its total.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// All rows have `stride` numbers, however they are spread over lines.
    Regular { stride: usize, offset: isize },
    /// The totals are on one line, and the counts this many lines below.
    Across { below: usize },
    /// Each row is a line that starts with its total. They are in any order, and rows of zero may be left out.
    Loose { offset: usize },
}

#[derive(Clone, Copy)]
pub struct Row {
    pub total: Number,
    pub count: Number,
}

/// Numbers that may be the table.
pub struct Candidate {
    pub layout: Layout,
    pub rows: Vec<Row>,
}

pub fn candidates(numbers: &[Number]) -> Vec<Candidate> {
    let mut candidates = regular(numbers);
    candidates.extend(across(numbers));
    candidates.extend(loose(numbers));
    candidates
}

/// Lists the indexes from which the totals 2 to 12 stand `stride` numbers apart, upward or downward.
fn label_runs(numbers: &[Number], stride: usize) -> Vec<usize> {
    let mut firsts = Vec::new();
    for first in 0..numbers.len().saturating_sub((TOTALS - 1) * stride) {
        let labels = (0..TOTALS).map(|row| numbers[first + row * stride].whole);
        let totals = (2..=12).map(Some);
        if labels.clone().eq(totals.clone()) || labels.eq(totals.rev()) {
            firsts.push(first);
        }
    }
    firsts
}

fn regular(numbers: &[Number]) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for stride in 2..=MAX_NUMBERS_IN_A_ROW {
        let farthest = stride as isize - 1;
        for first in label_runs(numbers, stride) {
            for offset in (-farthest..=farthest).filter(|&offset| offset != 0) {
                if let Some(rows) = regular_rows(numbers, first, stride, offset) {
                    let layout = Layout::Regular { stride, offset };
                    candidates.push(Candidate { layout, rows });
                }
            }
        }
    }
    candidates
}

/// Pairs each total from `first` on with the number at `offset` from it, if the pairs lie on their lines as rows do.
fn regular_rows(
    numbers: &[Number],
    first: usize,
    stride: usize,
    offset: isize,
) -> Option<Vec<Row>> {
    let mut rows = Vec::new();
    for index in (first..).step_by(stride).take(TOTALS) {
        let count = *numbers.get(index.checked_add_signed(offset)?)?;
        rows.push(Row {
            total: numbers[index],
            count,
        });
    }
    let lines_apart = |row: &Row| row.total.lines_after.abs_diff(row.count.lines_after);
    // A count before its total must be on the same line, or it would be the previous row's.
    let expected = if offset > 0 { lines_apart(&rows[0]) } else { 0 };
    if rows.iter().any(|row| lines_apart(row) != expected) {
        return None;
    }
    Some(rows)
}

fn across(numbers: &[Number]) -> Vec<Candidate> {
    let lines = by_line(numbers);
    let mut candidates = Vec::new();
    for (index, labels) in lines.iter().enumerate() {
        for first in label_runs(labels, 1) {
            for (below, counts) in (1..=MAX_LINES_BELOW).zip(&lines[index + 1..]) {
                let layout = Layout::Across { below };
                for rows in pairings(labels, first, counts) {
                    candidates.push(Candidate { layout, rows });
                }
            }
        }
    }
    candidates
}

/// Lists the ways to pair the totals from `labels[first]` on with a line of `counts`. Either line may have more
/// numbers at one end: a prompt before, or a sum after.
fn pairings(labels: &[Number], first: usize, counts: &[Number]) -> Vec<Vec<Row>> {
    let if_starts_agree = Some(first);
    let if_ends_agree = (counts.len() + first).checked_sub(labels.len());
    let mut pairings = Vec::new();
    for start in [if_starts_agree, if_ends_agree, Some(0)]
        .into_iter()
        .flatten()
    {
        if let Some(counts) = counts.get(start..start + TOTALS) {
            let pairs = labels[first..].iter().zip(counts);
            pairings.push(pairs.map(|(&total, &count)| Row { total, count }).collect());
        }
    }
    pairings
}

fn loose(numbers: &[Number]) -> Vec<Candidate> {
    let lines = by_line(numbers);
    // The prompt's own numbers may come before the first row's.
    let most_skipped = match lines.first() {
        Some(line) if line[0].on_first_line => MAX_NUMBERS_IN_A_PROMPT.min(line.len() - 1),
        _ => 0,
    };
    let mut candidates = Vec::new();
    for offset in 1..=MAX_LOOSE_OFFSET {
        for last in lines.len().saturating_sub(LAST_LINES)..lines.len() {
            for skipped in 0..=most_skipped {
                let rows = loose_rows(&lines[..=last], offset, skipped);
                if !rows.is_empty() {
                    let layout = Layout::Loose { offset };
                    candidates.push(Candidate { layout, rows });
                }
            }
        }
    }
    candidates
}

/// Takes rows from the last of `lines` upward, as long as each line starts with a new total and has a number at
/// `offset`. So many numbers are `skipped` at the start of the output's first line.
fn loose_rows(lines: &[&[Number]], offset: usize, skipped: usize) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    for &line in lines.iter().rev() {
        let line = if line[0].on_first_line {
            &line[skipped..]
        } else {
            line
        };
        let total = line[0];
        let is_label = total.whole.is_some_and(|label| label <= LARGEST_LABEL);
        let is_new = rows.iter().all(|row| row.total.whole != total.whole);
        match line.get(offset) {
            Some(&count) if is_label && is_new => rows.insert(0, Row { total, count }),
            _ => break,
        }
    }
    rows.retain(|row| matches!(row.total.whole, Some(2..=12)));
    rows
}
