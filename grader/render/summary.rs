//! The closing summaries of `grader class` and `grader merge`.

use super::terminal::{heading, list_item};
use crate::classroom::Summary;
use crate::classroom::shard::grade::ShardSummary;
use crate::classroom::shard::merge::MergeSummary;
use crate::model::{Attention, Marks};
use crate::support::text::{count, one_line, thousands};

const ATTENTION_SHOWN: usize = 12;

pub fn closing_summary(summary: &Summary, seconds: f64) -> String {
    let unchanged = cache_words(summary.tally.from_cache);
    let students = count(summary.students, "student");
    heading(&format!("Graded {students} in {seconds:.1} s{unchanged}")) + &details(summary)
}

pub fn shard_summary(summary: &ShardSummary, seconds: f64) -> String {
    heading(&format!(
        "Shard {} graded {} of {} in {seconds:.1} s{}",
        summary.share,
        thousands(summary.students as u64),
        count(summary.in_whole_class, "student"),
        cache_words(summary.from_cache)
    ))
}

pub fn merge_summary(summary: &MergeSummary, seconds: f64) -> String {
    let students = count(summary.class.students, "student");
    let shards = count(summary.shards, "shard");
    heading(&format!(
        "Merged {students} from {shards} in {seconds:.1} s"
    )) + &details(&summary.class)
}

fn cache_words(from_cache: usize) -> String {
    if from_cache > 0 {
        format!(" ({from_cache} from the cache)")
    } else {
        String::new()
    }
}

/// Writes all that follows the heading of a whole class's summary.
fn details(summary: &Summary) -> String {
    let mut text = figures(summary);
    if let Some(changes) = &summary.changes {
        text += &changed_marks(changes);
    }
    text + &attention_list(&summary.attention)
}

/// Writes a line for each figure about the class that has something to say.
fn figures(summary: &Summary) -> String {
    let mut text = String::new();
    let marks = &summary.marks;
    if let Some(mean) = marks.mean {
        let median = Marks::shown(marks.median);
        text += &format!(
            "  Mean {mean}, median {median}, out of {}; {} with full marks, {} with zero\n",
            marks.most, marks.full, marks.zero
        );
    }
    if summary.tally.from_earlier_downloads > 0 {
        text += &format!(
            "  {} not in this download, and graded on their earlier work\n",
            count(summary.tally.from_earlier_downloads, "student")
        );
    }
    if summary.with_earlier_attempt > 0 {
        text += &format!(
            "  An earlier attempt is the best for {}\n",
            count(summary.with_earlier_attempt, "student")
        );
    }
    if summary.reveals_hidden {
        text += "  The students' pages show the hidden groups\n";
    }
    if summary.pending > 0 {
        text += &format!(
            "  {} still to be marked by hand, with no total until then\n",
            count(summary.pending, "student")
        );
    }
    if summary.awaiting_a_time > 0 {
        text += &format!(
            "  {} with no total until it is known how late the work was\n",
            count(summary.awaiting_a_time, "student")
        );
    }
    if summary.similar > 0 {
        text += &format!(
            "  Similar work: {}, in index.html\n",
            count(summary.similar, "pair")
        );
    }
    if summary.adjusted > 0 {
        text += &format!(
            "  Adjustments apply to {}\n",
            count(summary.adjusted, "student")
        );
    }
    text.extend(summary.gradebook.iter().map(|words| format!("  {words}\n")));
    text
}

fn changed_marks(changes: &[String]) -> String {
    if changes.is_empty() {
        return "  No mark changed since the last run\n".into();
    }
    let mut text = heading(&format!("Changed since the last run: {}", changes.len()));
    for change in changes {
        text += &format!("  {change}\n");
    }
    text
}

pub(super) fn attention_list(attention: &[Attention]) -> String {
    if attention.is_empty() {
        return String::new();
    }
    let mut text = heading(&format!("Needs attention: {}", attention.len()));
    for item in attention.iter().take(ATTENTION_SHOWN) {
        text += &match &item.student {
            Some(student) => list_item(&format!("{}: {}", one_line(student), item.text)),
            None => list_item(&item.text),
        };
    }
    if attention.len() > ATTENTION_SHOWN {
        let more = attention.len() - ATTENTION_SHOWN;
        text += &format!("  and {more} more in index.html\n");
    }
    text
}
