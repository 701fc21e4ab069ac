//! The figures that close a class run.

use super::class::Class;
use super::spread::Spread;
use crate::formats::results::Previous;
use crate::model::{Attention, StudentResult};

/// These counts of students are known only while the class is graded.
#[derive(Clone, Copy)]
pub struct Tally {
    pub from_cache: usize,
    /// This many students are not in this download, and keep the work of an earlier one.
    pub from_earlier_downloads: usize,
}

pub struct Summary {
    pub students: usize,
    pub tally: Tally,
    /// For this many students, an attempt before their latest counts.
    pub with_earlier_attempt: usize,
    pub reveals_hidden: bool,
    /// A fault of ours left this many students without a mark.
    pub ungraded: usize,
    pub adjusted: usize,
    /// This many students wait for a mark by hand.
    pub pending: usize,
    /// This many totals wait until it is known how late the work was.
    pub awaiting_a_time: usize,
    pub similar: usize,
    /// This says where the marks went in the gradebook that the run was given.
    pub gradebook: Option<String>,
    pub marks: Spread,
    pub attention: Vec<Attention>,
    /// Each total that changed has a line. A first run has `None`.
    pub changes: Option<Vec<String>>,
    /// These files were written beside the students' pages.
    pub written: Vec<String>,
}

impl Summary {
    pub(super) fn of(
        class: Class,
        previous: Option<Previous>,
        tally: Tally,
        gradebook: Option<String>,
        written: Vec<String>,
    ) -> Self {
        let results = &class.results;
        let count = |applies: fn(&StudentResult) -> bool| {
            results.iter().filter(|result| applies(result)).count()
        };
        Self {
            students: results.len(),
            tally,
            with_earlier_attempt: count(|result| {
                result.attempts.last().is_some_and(|latest| !latest.counts)
            }),
            reveals_hidden: class.record.reveals_hidden,
            ungraded: count(|result| {
                result.report.score.is_none() && result.report.score_so_far.is_none()
            }),
            adjusted: count(|result| result.changes().next().is_some()),
            pending: count(StudentResult::awaits_a_mark),
            awaiting_a_time: count(|result| result.timing.is_awaited),
            similar: class.record.similar.len(),
            gradebook,
            marks: Spread::of(results),
            changes: previous.map(|previous| previous.changes(results)),
            attention: class.attention,
            written,
        }
    }
}
