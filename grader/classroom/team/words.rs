//! Slots and their values in words, for conflicts and for a student's history.

use super::ledger::Ledger;
use super::merged::Unsettled;
use crate::model::journal::{Slot, SlotChange, Value, Version};
use crate::model::{Comments, Report, title_of};
use crate::support::text::quote;

pub struct Wording<'a> {
    /// The report of any one student supplies the titles of the parts and groups.
    pub report: &'a Report,
    pub ledger: &'a Ledger,
    pub comments: &'a Comments,
}

impl Wording<'_> {
    /// Names what `slot` holds.
    pub fn slot(&self, slot: &Slot) -> String {
        match slot {
            Slot::Mark { part, group, .. } => title_of(self.report, part, group),
            Slot::Deadline { .. } => "The deadline".into(),
            Slot::Submitted { .. } => "The time of handing in".into(),
            Slot::Level { criterion, .. } => criterion.clone(),
            Slot::Comment { .. } => "A comment's wording".into(),
            Slot::Use(place) => {
                let comment = self.comments.comments.get(&place.comment).cloned();
                let comment = comment.or_else(|| self.ledger.last_wording(&place.comment));
                let text =
                    comment.map_or_else(|| "A comment".into(), |comment| quote(&comment.text));
                if place.file.is_empty() {
                    text
                } else {
                    format!("{text} on line {}", place.line)
                }
            }
            Slot::Tick { .. } => "Ticked off".into(),
        }
    }

    /// Writes the flag for a change that the review wrote into a file, and that the file no longer
    /// has.
    pub fn loss(&self, change: &SlotChange) -> String {
        let given: Vec<_> = change
            .now
            .iter()
            .map(|version| value(&change.slot, version))
            .collect();
        format!(
            "The review's change is gone from the file: {}, {}. If an editor saved an older copy over it, make it again.",
            self.slot(&change.slot),
            given.join("; ")
        )
    }

    /// Writes the flag that lists unsettled marking among the things that need attention.
    pub fn unsettled(&self, unsettled: &Unsettled) -> String {
        let subject = self.slot(&unsettled.slot);
        let wait = if unsettled.holds_total {
            " The total waits until then."
        } else {
            ""
        };
        if let Some(why) = &unsettled.misfit {
            return format!(
                "{subject} cannot be applied: {why}. Change or clear it in the review.{wait}"
            );
        }
        let versions = self.ledger.versions(&unsettled.slot);
        let told = |version| {
            format!(
                "{} from {}",
                value(&unsettled.slot, version),
                author(version)
            )
        };
        let sides: Vec<_> = versions.iter().map(told).collect();
        format!(
            "{subject} is in conflict: {}. Choose one in the review.{wait}",
            sides.join("; ")
        )
    }
}

/// Writes the value of `version` for a person to read.
pub fn value(slot: &Slot, version: &Version) -> String {
    match (&version.value, slot) {
        (Some(Value::Typed { text, reason }), _) if reason.is_empty() => text.clone(),
        (Some(Value::Typed { text, reason }), _) => format!("{text} ({reason})"),
        (Some(Value::Level(level)), _) => level.clone(),
        (Some(Value::Comment(comment)), _) if comment.deduction.0 == 0.0 => {
            format!("\"{}\"", comment.text)
        }
        (Some(Value::Comment(comment)), _) => {
            format!("\"{}\" −{}", comment.text, comment.deduction)
        }
        (Some(Value::Present), Slot::Use(_)) => "given".into(),
        (Some(Value::Present), _) => "yes".into(),
        (None, Slot::Use(_)) => "removed".into(),
        (None, Slot::Comment { .. }) => "deleted".into(),
        (None, Slot::Tick { .. }) => "no".into(),
        (None, _) => "empty".into(),
    }
}

/// Names who set `version`.
pub fn author(version: &Version) -> &str {
    version
        .by
        .as_ref()
        .map_or("a file edited by hand", |by| &by.marker)
}
