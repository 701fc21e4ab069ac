//! Which version of each slot stands, given everyone's saves and the files that are edited by hand.
//!
//! A change names the saves that it replaces, and a version stands until one names it. So the outcome does not depend
//! on clocks, or on the order in which copies are merged, and two changes made in ignorance of each other both stand.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use jiff::Timestamp;

use crate::model::Comment;
use crate::model::journal::{Save, Signature, Slot, SlotChange, Value, Version, digest};

/// Where a change is: the index of its save, and its index within that save.
#[derive(Clone, Copy)]
struct Position {
    save: usize,
    change: usize,
}

#[derive(Default)]
pub struct Ledger {
    /// These are every marker's saves, with the oldest first.
    saves: Vec<Save>,
    /// This is what the adjustments table and `comments.json` hold.
    in_files: HashMap<Slot, Value>,
    by_slot: BTreeMap<Slot, Vec<Position>>,
    by_student: HashMap<String, Vec<Position>>,
    /// The saves with these ids have been taken back.
    undone: HashSet<String>,
}

/// The effect of taking back a save.
pub struct Undo {
    pub changes: Vec<SlotChange>,
    /// Someone else has changed these slots since, so they stay as they are.
    pub overtaken: Vec<Slot>,
}

impl Ledger {
    pub fn new(saves: Vec<Save>, in_files: HashMap<Slot, Value>) -> Self {
        let mut ledger = Self {
            in_files,
            ..Self::default()
        };
        for (save_index, save) in saves.iter().enumerate() {
            ledger.undone.extend(save.undoes.clone());
            for (change_index, change) in save.changes.iter().enumerate() {
                let position = Position {
                    save: save_index,
                    change: change_index,
                };
                ledger
                    .by_slot
                    .entry(change.slot.clone())
                    .or_default()
                    .push(position);
                if let Some(student) = change.slot.student() {
                    ledger
                        .by_student
                        .entry(student.to_owned())
                        .or_default()
                        .push(position);
                }
            }
        }
        Self { saves, ..ledger }
    }

    pub fn has_save(&self, id: &str) -> bool {
        self.saves.iter().any(|save| save.id == id)
    }

    /// Lists the slots that a marker has ever changed.
    pub fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.by_slot.keys()
    }

    pub fn in_file(&self, slot: &Slot) -> Option<&Value> {
        self.in_files.get(slot)
    }

    /// Lists the slots of this student that the adjustments table or `comments.json` holds.
    pub fn slots_in_files(&self, student: &str) -> Vec<&Slot> {
        let mut slots: Vec<_> = self
            .in_files
            .keys()
            .filter(|slot| slot.student() == Some(student))
            .collect();
        slots.sort();
        slots
    }

    fn changes_at(&self, positions: Option<&Vec<Position>>) -> Vec<(&Save, &SlotChange)> {
        let mut changes = Vec::new();
        for position in positions.into_iter().flatten() {
            let save = &self.saves[position.save];
            changes.push((save, &save.changes[position.change]));
        }
        changes
    }

    /// Returns every change to `slot`, each with its save, starting with the oldest.
    pub fn history(&self, slot: &Slot) -> Vec<(&Save, &SlotChange)> {
        self.changes_at(self.by_slot.get(slot))
    }

    /// Returns every change to a student's slots, each with its save, starting with the oldest.
    pub fn history_of_student(&self, student: &str) -> Vec<(&Save, &SlotChange)> {
        self.changes_at(self.by_student.get(student))
    }

    /// Says whether the save is neither an undo, nor taken back by one.
    pub fn is_in_force(&self, save: &Save) -> bool {
        save.undoes.is_none() && !self.undone.contains(&save.id)
    }

    /// Lists the changes to the slot that no other has replaced.
    fn heads(&self, slot: &Slot) -> Vec<(&Save, &SlotChange)> {
        let mut changes = self.history(slot);
        let replaced: Vec<&String> = changes
            .iter()
            .flat_map(|(_, change)| &change.replaces)
            .collect();
        changes.retain(|(save, _)| !replaced.contains(&&save.id));
        changes
    }

    /// Returns the saves whose levels stand in the rubric of the group that the slot `mark` is for.
    /// Any other kind of slot has none.
    pub fn standing_picks(&self, mark: &Slot) -> Vec<&Save> {
        let Slot::Mark {
            student,
            part,
            group,
        } = mark
        else {
            return Vec::new();
        };
        let mut level_slots = BTreeSet::new();
        for (_, change) in self.history_of_student(student) {
            if let Slot::Level {
                part: level_part,
                group: level_group,
                ..
            } = &change.slot
                && level_part == part
                && level_group == group
            {
                level_slots.insert(&change.slot);
            }
        }
        let heads = level_slots.into_iter().flat_map(|slot| self.heads(slot));
        heads.map(|(save, _)| save).collect()
    }

    /// Returns a marker who picked a level of the rubric that whoever typed `mark` had not seen.
    pub fn unseen_picker(&self, mark: &Slot) -> Option<&str> {
        let picks = self.standing_picks(mark);
        let unseen = picks
            .into_iter()
            .find(|pick| !self.typist_saw(mark, pick))?;
        Some(&unseen.by.marker)
    }

    /// Says whether whoever typed `mark` made the save `pick` themselves, or had it on their screen.
    fn typist_saw(&self, mark: &Slot, pick: &Save) -> bool {
        // The adjustments table shows no levels.
        let was_typed_in_table = self
            .versions(mark)
            .iter()
            .all(|version| version.by.is_none());
        if was_typed_in_table {
            return false;
        }
        self.heads(mark).iter().any(|(save, change)| {
            save.by.marker == pick.by.marker || change.replaces.contains(&pick.id)
        })
    }

    /// Lists the changes that were written into a file which has since gone back to what it held before them.
    pub fn lost_from_files(&self) -> Vec<&SlotChange> {
        let mut lost = Vec::new();
        for slot in self.slots() {
            let in_file = self.in_file(slot);
            for (_, change) in self.heads(slot) {
                let is_as_before = change.file_had.as_ref() == in_file;
                let file_has_change = change
                    .now
                    .iter()
                    .any(|version| version.value.as_ref() == in_file);
                if change.in_file && is_as_before && !file_has_change {
                    lost.push(change);
                }
            }
        }
        lost
    }

    /// Lists the versions that stand. There are none for a slot that nobody has set.
    pub fn versions(&self, slot: &Slot) -> Vec<Version> {
        let in_file = self.in_file(slot);
        let typed_by_hand = Version {
            value: in_file.cloned(),
            by: None,
        };
        let mut versions = Vec::new();
        // A value in a file is a version of its own, unless a change that stands knew of it.
        let mut file_is_accounted_for = in_file.is_none();
        for (_, change) in self.heads(slot) {
            file_is_accounted_for |= change.in_file || change.file_had.as_ref() == in_file;
            for version in &change.now {
                let was_edited_since = change.in_file && version.value.as_ref() != in_file;
                if was_edited_since {
                    versions.push(typed_by_hand.clone());
                } else {
                    versions.push(version.clone());
                }
            }
        }
        if !file_is_accounted_for {
            versions.push(typed_by_hand);
        }
        versions
    }

    /// Returns the value that stands in `slot`, or `None` if the slot is empty or in conflict.
    pub fn value(&self, slot: &Slot) -> Option<Value> {
        let mut versions = self.versions(slot);
        if disagree(&versions) {
            None
        } else {
            versions.pop()?.value
        }
    }

    /// Returns a digest of what the slot holds. A page sends it back with a change, to say which
    /// value the marker was looking at.
    pub fn token(&self, slot: &Slot) -> String {
        let mut values: Vec<_> = self
            .versions(slot)
            .iter()
            .map(|version| digest(&version.value))
            .collect();
        if values.is_empty() {
            values.push(digest(&None::<Value>));
        }
        values.sort();
        values.dedup();
        digest(&values)
    }

    /// Finds the last wording of a comment, though it may have been deleted since.
    pub fn last_wording(&self, id: &str) -> Option<Comment> {
        let history = self.history(&Slot::Comment { id: id.to_owned() });
        let mut versions = history
            .iter()
            .flat_map(|(_, change)| change.was.iter().chain(&change.now));
        let latest = versions.rfind(|version| version.value.is_some())?;
        match &latest.value {
            Some(Value::Comment(comment)) => Some(comment.clone()),
            _ => None,
        }
    }

    /// Makes the change that puts `now` in place of every version that stands.
    pub fn change(&self, slot: &Slot, now: Vec<Version>) -> SlotChange {
        // A typed mark stands in place of the levels that its marker saw, too.
        let replaced = self
            .heads(slot)
            .into_iter()
            .map(|(save, _)| save)
            .chain(self.standing_picks(slot));
        SlotChange {
            slot: slot.clone(),
            now,
            was: self.versions(slot),
            replaces: replaced.map(|save| save.id.clone()).collect(),
            file_had: self.in_file(slot).cloned(),
            in_file: false,
            basis: None,
        }
    }

    /// Finds the marker's latest save that is in force, and that came from this tab or from before
    /// the tab was `opened`. What they have saved in another tab since then is that tab's to undo.
    pub fn next_to_undo(&self, marker: &str, tab: &str, opened: Timestamp) -> Option<&Save> {
        let is_theirs = |by: &Signature| by.marker == marker && (by.tab == tab || by.at < opened);
        self.saves
            .iter()
            .rfind(|save| is_theirs(&save.by) && self.is_in_force(save))
    }

    /// Works out the changes that take `save` back.
    pub fn undo(&self, save: &Save) -> Undo {
        let mut undo = Undo {
            changes: Vec::new(),
            overtaken: Vec::new(),
        };
        for change in &save.changes {
            let (from_save, others): (Vec<_>, Vec<_>) = self
                .versions(&change.slot)
                .into_iter()
                .partition(|version| change.now.contains(version));
            if from_save.is_empty() {
                undo.overtaken.push(change.slot.clone());
                continue;
            }
            // Where another version stands beside this one, taking this one back leaves the other.
            let mut restored = if others.is_empty() {
                change.was.clone()
            } else {
                others
            };
            if restored.is_empty() {
                restored.push(Version::EMPTY);
            }
            undo.changes.push(self.change(&change.slot, restored));
        }
        undo
    }
}

/// Says whether the versions hold different values, which makes their slot a conflict.
pub fn disagree(versions: &[Version]) -> bool {
    versions
        .iter()
        .any(|version| version.value != versions[0].value)
}

#[cfg(test)]
mod tests;
