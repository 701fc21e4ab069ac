//! How a class's totals are spread, for the summary of a run and for the class report.

use serde::Serialize;

use crate::model::{Marks, StudentResult};

const BINS: usize = 10;

/// How the class's final totals are spread.
#[derive(Serialize)]
pub struct Spread {
    pub mean: Option<Marks>,
    pub median: Option<Marks>,
    pub full: usize,
    pub zero: usize,
    pub most: Marks,
}

impl Spread {
    pub fn of(results: &[StudentResult]) -> Self {
        let mut marks: Vec<_> = results
            .iter()
            .filter_map(|result| result.report.score)
            .map(Marks::rounded)
            .collect();
        marks.sort_by(f64::total_cmp);
        let most = results
            .first()
            .map(|result| result.report.max_score)
            .unwrap_or_default();
        Self {
            mean: mean(&marks),
            median: median(&marks),
            full: marks.iter().filter(|&&mark| mark >= most.rounded()).count(),
            zero: marks.iter().filter(|&&mark| mark == 0.0).count(),
            most,
        }
    }
}

/// Gives the mean, to one decimal.
fn mean(marks: &[f64]) -> Option<Marks> {
    if marks.is_empty() {
        return None;
    }
    let sum: f64 = marks.iter().sum();
    let tenths = 10.0 * sum / marks.len() as f64;
    Some(Marks(tenths.round() / 10.0))
}

fn median(sorted_marks: &[f64]) -> Option<Marks> {
    let last = sorted_marks.len().checked_sub(1)?;
    let lower = sorted_marks[last / 2];
    let upper = sorted_marks[last.div_ceil(2)];
    Some(Marks((lower + upper) / 2.0))
}

#[derive(Serialize)]
pub struct Bin {
    from: Marks,
    to: Marks,
    students: usize,
}

/// Counts the totals in bins of equal width. The last bin also takes totals of `most` and above.
pub fn histogram(results: &[StudentResult], most: Marks) -> Vec<Bin> {
    let edge = |index: usize| Marks(most.0 * index as f64 / BINS as f64);
    let mut bins: Vec<_> = (0..BINS)
        .map(|index| Bin {
            from: edge(index),
            to: edge(index + 1),
            students: 0,
        })
        .collect();
    for score in results.iter().filter_map(|result| result.report.score) {
        let index = bins
            .iter()
            .rposition(|bin| bin.from.rounded() <= score.rounded());
        bins[index.unwrap_or(0)].students += 1;
    }
    bins
}
