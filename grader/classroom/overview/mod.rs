//! The figures of the class report.

mod common_mistakes;
mod row;
mod similar_work;

use serde::Serialize;

use self::common_mistakes::CommonMistake;
use self::row::Row;
use self::similar_work::{Identical, Linked, Pair};
use super::class::Class;
use super::mistakes;
use super::spread::{Bin, Spread, histogram};
use super::team::fairness::{self, Fairness};
use crate::model::{Part, StudentResult, Verdict};

const PAIRS_SHOWN: usize = 100;
const MISTAKES_SHOWN: usize = 20;

/// What the template of the class report reads. It unpacks the tuples in here by position.
///
/// A student is given by their place in the class, which is also their index in `rows`.
#[derive(Serialize)]
pub struct Overview<'a> {
    spread: Spread,
    histogram: Vec<Bin>,
    /// Each flag follows its student, if it has one.
    attention: Vec<(Option<usize>, &'a str)>,
    parts: Vec<PartRates<'a>>,
    mistakes: Vec<CommonMistake<'a>>,
    identical: Vec<Identical<'a>>,
    more_mistakes: usize,
    fairness: Fairness,
    similar: Vec<Pair<'a>>,
    more_similar: usize,
    clusters: Vec<Vec<Linked<'a>>>,
    pending: usize,
    rows: Vec<Row<'a>>,
    seed: u64,
    fingerprint: Option<&'a str>,
    warnings: &'a [String],
}

#[derive(Serialize)]
struct PartRates<'a> {
    id: &'a str,
    title: &'a str,
    /// This many students' programs ran.
    ran: usize,
    /// Each group's title comes with the number of students who passed it.
    groups: Vec<(&'a str, usize)>,
}

pub fn of(class: &Class) -> Overview<'_> {
    let results = &class.results[..];
    let similar = &class.record.similar;
    let first_report = &results[0].report;
    let spread = Spread::of(results);

    let mut attention = Vec::new();
    for item in &class.attention {
        let place = item.student.as_ref().and_then(|id| class.place_of(id));
        attention.push((place, item.text.as_str()));
    }
    let mut parts = Vec::new();
    for index in 0..first_report.parts.len() {
        let settings = &class.assignment.config.parts[index];
        parts.push(part_rates(results, index, settings));
    }
    let causes: Vec<_> = results.iter().map(mistakes::causes).collect();
    let mut mistakes = common_mistakes::of(&causes);
    let more_mistakes = mistakes.len().saturating_sub(MISTAKES_SHOWN);
    mistakes.truncate(MISTAKES_SHOWN);
    let mut rows = Vec::new();
    for (result, causes) in results.iter().zip(&causes) {
        rows.push(Row::of(result, causes));
    }
    let mut pairs = Vec::new();
    for pair in similar.iter().take(PAIRS_SHOWN) {
        pairs.push(similar_work::pair(class, pair));
    }
    let pending = results.iter().filter(|result| result.awaits_a_mark());

    Overview {
        histogram: histogram(results, spread.most),
        spread,
        attention,
        parts,
        mistakes,
        more_mistakes,
        fairness: fairness::of(class),
        identical: similar_work::identical(results),
        similar: pairs,
        more_similar: similar.len().saturating_sub(PAIRS_SHOWN),
        clusters: similar_work::clusters(class),
        pending: pending.count(),
        rows,
        seed: first_report.seed,
        fingerprint: first_report.fingerprint.as_deref(),
        warnings: &first_report.warnings,
    }
}

/// Counts who passed each automatic group of the part at `index`, whose settings are `part`.
fn part_rates<'a>(results: &'a [StudentResult], index: usize, part: &Part) -> PartRates<'a> {
    let reports: Vec<_> = results
        .iter()
        .map(|result| &result.report.parts[index])
        .collect();
    let first = reports[0];
    let mut groups = Vec::new();
    for (group_index, group) in first.groups.iter().enumerate() {
        if part.groups[group_index].manual {
            continue;
        }
        let passed = reports
            .iter()
            .filter(|report| report.groups[group_index].verdict == Verdict::Accepted);
        groups.push((group.title.as_str(), passed.count()));
    }
    PartRates {
        id: &first.id,
        title: &first.title,
        ran: reports.iter().filter(|report| report.was_run()).count(),
        groups,
    }
}
