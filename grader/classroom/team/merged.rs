//! All the marking of a class: the adjustments table and `comments.json`, with the markers' changes over them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result};

use super::ledger::{Ledger, disagree};
use super::rubric::{levels_of, met_level};
use crate::classroom::table_file::UNUSABLE_TABLE;
use crate::formats::adjustments::{Entry, Rulings, Table};
use crate::formats::{comments, journal};
use crate::model::journal::{Slot, Value, Version};
use crate::model::{
    Adjustment, Assignment, Change, Comments, Group, Marks, MetLevel, Origin, Part,
};

#[derive(Default)]
pub struct Merged {
    pub ledger: Ledger,
    /// These are each student's adjustments and times.
    pub rulings: HashMap<String, Rulings>,
    pub comments: Comments,
    /// Each student has met these levels of rubrics.
    pub levels: HashMap<String, Vec<MetLevel>>,
    /// This marking of each student waits for a person.
    unsettled: HashMap<String, Vec<Unsettled>>,
}

/// Marking that cannot be applied until a person has looked at it. Either two changes conflict, or
/// a value does not fit the assignment.
pub struct Unsettled {
    pub slot: Slot,
    /// This says why the slot's value cannot be applied. It is `None` if the slot has several values.
    pub misfit: Option<String>,
    /// Two people's changes clash.
    pub is_conflict: bool,
    /// The total could depend on the slot, and is therefore withheld.
    pub holds_total: bool,
}

impl Unsettled {
    fn conflict(slot: &Slot) -> Self {
        Self {
            slot: slot.clone(),
            misfit: None,
            is_conflict: true,
            holds_total: !matches!(slot, Slot::Tick { .. }),
        }
    }

    fn misfit(slot: &Slot, why: String) -> Self {
        Self {
            slot: slot.clone(),
            misfit: Some(why),
            is_conflict: false,
            holds_total: true,
        }
    }
}

impl Merged {
    pub fn read(folder: &Path, table: &Table<'_>, assignment: &Assignment) -> Result<Self> {
        let rulings = table.rulings().context(UNUSABLE_TABLE)?;
        let comments = comments::read(folder)?;
        let mut in_files = table.values()?;
        in_files.extend(values_of(&comments));
        let ledger = Ledger::new(journal::read(folder)?, in_files);

        let mut merged = Self {
            rulings,
            comments,
            ..Self::default()
        };
        merged.apply_changes(&ledger, assignment);
        merged.restore_used_comments(&ledger);
        merged.add_comment_conflicts(&ledger);
        merged.add_rubric_marks(&ledger, assignment);
        Ok(Self { ledger, ..merged })
    }

    /// Lays the value that stands in each slot over what the files hold.
    fn apply_changes(&mut self, ledger: &Ledger, assignment: &Assignment) {
        // Uses are removed together at the end, since each removal goes through all of them.
        let mut removed_uses = HashSet::new();
        for slot in ledger.slots() {
            let versions = ledger.versions(slot);
            let value = standing_value(slot, &versions);
            if let (Slot::Use(place), None) = (slot, value) {
                removed_uses.insert(place);
            } else if value != ledger.in_file(slot)
                && let Err(error) = self.apply(slot, value, assignment)
            {
                self.add_unsettled(Unsettled::misfit(slot, format!("{error:#}")));
            }
            if disagree(&versions) {
                self.add_unsettled(Unsettled::conflict(slot));
            }
        }
        self.comments
            .uses
            .retain(|place| !removed_uses.contains(place));
    }

    /// Records a conflict over a comment in the shared list for every student who has the comment.
    fn add_comment_conflicts(&mut self, ledger: &Ledger) {
        for slot in ledger.slots() {
            let Slot::Comment { id } = slot else { continue };
            let versions = ledger.versions(slot);
            if !disagree(&versions) {
                continue;
            }
            for student in self.holders(id) {
                let conflict = Unsettled {
                    holds_total: deductions_differ(&versions),
                    ..Unsettled::conflict(slot)
                };
                self.unsettled.entry(student).or_default().push(conflict);
            }
        }
    }

    /// Lists the students who have this comment.
    pub fn holders(&self, id: &str) -> BTreeSet<String> {
        let uses = self
            .comments
            .uses
            .iter()
            .filter(|place| place.comment == id);
        uses.map(|place| place.student.clone()).collect()
    }

    /// Returns this student's marking that waits for a person.
    pub fn unsettled_of(&self, student: &str) -> &[Unsettled] {
        self.unsettled.get(student).map_or(&[], Vec::as_slice)
    }

    /// Records `unsettled` for the student whose slot it is. A comment in the shared list belongs to
    /// no student, and is left to `add_comment_conflicts`.
    fn add_unsettled(&mut self, unsettled: Unsettled) {
        if let Some(student) = unsettled.slot.student() {
            let list = self.unsettled.entry(student.to_owned()).or_default();
            list.push(unsettled);
        }
    }

    /// Puts one slot's value in force. Fails if the value does not fit the assignment.
    fn apply(&mut self, slot: &Slot, value: Option<&Value>, assignment: &Assignment) -> Result<()> {
        if let Some(entry) = Entry::of(slot, value) {
            return self
                .rulings
                .entry(entry.student.to_owned())
                .or_default()
                .overrule(entry, assignment);
        }
        if let (Slot::Level { student, .. }, Some(value)) = (slot, value) {
            let level = met_level(slot, value, assignment)?;
            self.levels.entry(student.clone()).or_default().push(level);
        }
        set_in_comments(&mut self.comments, slot, value);
        Ok(())
    }

    /// Brings back deleted comments that a student still has. One marker may have deleted a comment
    /// that nobody had, while another gave it to a student.
    fn restore_used_comments(&mut self, ledger: &Ledger) {
        for place in std::mem::take(&mut self.comments.uses) {
            let shared_list = &mut self.comments.comments;
            if !shared_list.contains_key(&place.comment) {
                let Some(comment) = ledger.last_wording(&place.comment) else {
                    let why = "its text is in no file here; its marker's file may be yet to arrive";
                    self.add_unsettled(Unsettled::misfit(&Slot::Use(place), why.into()));
                    continue;
                };
                shared_list.insert(place.comment.clone(), comment);
            }
            self.comments.uses.push(place);
        }
    }

    /// Gives each group the sum of its levels once every criterion has one. Also puts each student's
    /// levels in the order of the assignment.
    fn add_rubric_marks(&mut self, ledger: &Ledger, assignment: &Assignment) {
        for (student, levels) in std::mem::take(&mut self.levels) {
            // Every student who has a level is expected to have rulings too, even if they are empty.
            self.rulings.entry(student.clone()).or_default();
            let mut in_order = Vec::new();
            for part in &assignment.config.parts {
                for group in &part.groups {
                    let met = levels_of(&levels, part, group);
                    let is_complete = !met.is_empty() && met.len() == group.criteria.len();
                    if is_complete {
                        let sum = met.iter().map(|level| level.score).sum();
                        self.add_rubric_mark(ledger, &student, part, group, sum);
                    }
                    in_order.extend(met);
                }
            }
            self.levels.insert(student, in_order);
        }
    }

    /// Gives `group` the mark `sum`, unless a mark was typed for it. A typed mark that differs is a
    /// conflict if its marker had not seen the levels.
    fn add_rubric_mark(
        &mut self,
        ledger: &Ledger,
        student: &str,
        part: &Part,
        group: &Group,
        sum: Marks,
    ) {
        let rulings = self.rulings.entry(student.to_owned()).or_default();
        let typed = rulings.adjustments.iter().find(|adjustment| {
            adjustment.origin == Origin::Manual && adjustment.is_about(part.id(), group.id())
        });
        let Some(typed) = typed else {
            rulings.adjustments.push(Adjustment {
                part: Some(part.id().to_owned()),
                group: Some(group.id().to_owned()),
                origin: Origin::Manual,
                change: Change::Mark(sum.0),
                reason: String::new(),
            });
            return;
        };
        let differs = matches!(typed.change, Change::Mark(mark) if Marks(mark) != sum);
        let slot = Slot::mark(student, part.id(), group.id());
        if differs && let Some(picker) = ledger.unseen_picker(&slot) {
            let why = format!(
                "{picker} picked levels that add up to {sum}, so type the mark again if it is to stand"
            );
            self.add_unsettled(Unsettled {
                misfit: Some(why),
                ..Unsettled::conflict(&slot)
            });
        }
    }
}

/// Returns the value to apply for `slot`. In a conflict, no mark or time is applied, but a comment
/// stays in view in its latest wording.
fn standing_value<'a>(slot: &Slot, versions: &'a [Version]) -> Option<&'a Value> {
    let stays_in_view = matches!(slot, Slot::Comment { .. } | Slot::Use(_));
    if disagree(versions) && !stays_in_view {
        return None;
    }
    versions
        .iter()
        .rev()
        .find_map(|version| version.value.as_ref())
}

fn deductions_differ(versions: &[Version]) -> bool {
    let deduction = |version: &Version| match &version.value {
        Some(Value::Comment(comment)) => Some(comment.deduction),
        _ => None,
    };
    let deductions: Vec<Marks> = versions.iter().filter_map(deduction).collect();
    deductions.iter().any(|other| *other != deductions[0])
}

/// Returns what `comments.json` holds, slot by slot.
fn values_of(comments: &Comments) -> Vec<(Slot, Value)> {
    let mut values = Vec::new();
    for (id, comment) in &comments.comments {
        let slot = Slot::Comment { id: id.clone() };
        values.push((slot, Value::Comment(comment.clone())));
    }
    for place in &comments.uses {
        values.push((Slot::Use(place.clone()), Value::Present));
    }
    for student in comments.reviewed.iter().cloned() {
        values.push((Slot::Tick { student }, Value::Present));
    }
    values
}

/// Sets one slot in `comments`. `value` must differ from what is there, or a use would be listed
/// twice. Slots that `comments.json` has no place for are passed over.
pub fn set_in_comments(comments: &mut Comments, slot: &Slot, value: Option<&Value>) {
    match (slot, value) {
        (Slot::Comment { id }, Some(Value::Comment(comment))) => {
            comments.comments.insert(id.clone(), comment.clone());
        }
        (Slot::Comment { id }, _) => {
            comments.comments.remove(id);
        }
        (Slot::Use(place), Some(_)) => comments.uses.push(place.clone()),
        (Slot::Use(place), None) => comments.uses.retain(|other| other != place),
        (Slot::Tick { student }, Some(_)) => {
            comments.reviewed.insert(student.clone());
        }
        (Slot::Tick { student }, None) => {
            comments.reviewed.remove(student);
        }
        _ => {}
    }
}
