//! Turns what a marker asks for into a save, after checking it against the assignment and against
//! what others have saved.

use anyhow::{Result, ensure};

use super::ledger::disagree;
use super::merged::set_in_comments;
use super::rubric::met_level;
use crate::classroom::Class;
use crate::formats::adjustments::{Entry, Rulings};
use crate::formats::comments;
use crate::model::Comments;
use crate::model::journal::{Basis, Signature, Slot, SlotChange, Value, Version};

/// One value that a marker wants a slot to have.
pub struct Wish {
    pub slot: Slot,
    pub value: Option<Value>,
    /// The slot had this token on the marker's screen. It is `None` where nothing could be overwritten,
    /// as with a tick.
    pub seen: Option<String>,
    pub basis: Option<Basis>,
}

impl Wish {
    fn version(&self, by: &Signature) -> Version {
        Version {
            value: self.value.clone(),
            by: Some(by.clone()),
        }
    }
}

/// Whom a save is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    /// The save is about the work on the marker's screen, so it shows that they have looked at it.
    OnScreen,
    /// The save goes to many students at once, whose work the marker need not have seen.
    Many,
}

/// A wish that was made against a value that has changed since.
pub struct Conflict {
    /// The wish has this index among those that were sent together.
    pub index: usize,
    pub slot: Slot,
    pub wanted: Version,
    pub standing: Vec<Version>,
    /// This is the slot's current token. A wish that has this as `seen` would be granted.
    pub token: String,
}

/// Finds the first wish that would overwrite a value that its marker has not seen.
pub fn first_conflict(class: &Class, wishes: &[Wish], by: &Signature) -> Option<Conflict> {
    let ledger = &class.merged.ledger;
    for (index, wish) in wishes.iter().enumerate() {
        let mut standing = ledger.versions(&wish.slot);
        if standing.is_empty() {
            standing.push(Version::EMPTY);
        }
        let token = ledger.token(&wish.slot);
        let is_stale = wish.seen.as_ref().is_some_and(|seen| *seen != token);
        // A quick typist is ahead of the screen, but knows what they have just typed in this tab.
        let is_known = |version: &Version| {
            version.value == wish.value
                || version.by.as_ref().is_some_and(|other| other.tab == by.tab)
        };
        if is_stale && !standing.iter().all(is_known) {
            return Some(Conflict {
                index,
                slot: wish.slot.clone(),
                wanted: wish.version(by),
                standing,
                token,
            });
        }
    }
    None
}

/// Checks the wishes and turns them into changes. Wishes that would change nothing are left out.
pub fn changes(
    class: &Class,
    wishes: &[Wish],
    by: &Signature,
    audience: Audience,
) -> Result<Vec<SlotChange>> {
    let ledger = &class.merged.ledger;
    let mut changes: Vec<SlotChange> = Vec::new();
    for wish in wishes {
        check(class, wish, wishes)?;
        let is_repeated = changes.iter().any(|change| change.slot == wish.slot);
        if is_repeated {
            continue;
        }
        let is_as_wished =
            !disagree(&ledger.versions(&wish.slot)) && ledger.value(&wish.slot) == wish.value;
        // Giving a flagged student the same mark again says that the new work was looked at.
        let confirms = audience == Audience::OnScreen && awaits_a_look(class, &wish.slot);
        if is_as_wished && !confirms {
            continue;
        }
        let mut change = ledger.change(&wish.slot, vec![wish.version(by)]);
        change.basis = wish.basis.clone();
        changes.push(change);
    }
    Ok(changes)
}

/// Says whether the slot is unsettled, or its student's work has changed since it was marked.
fn awaits_a_look(class: &Class, slot: &Slot) -> bool {
    let Some(student) = slot.student() else {
        return false;
    };
    let is_flagged = class
        .result_of(student)
        .is_some_and(|result| result.look_again.is_some());
    let unsettled = class.merged.unsettled_of(student);
    is_flagged || unsettled.iter().any(|marking| marking.slot == *slot)
}

/// Fails if `wish` does not fit the assignment or the shared list. `all` are the wishes that were
/// sent with it, one of which may add the comment that this one uses.
fn check(class: &Class, wish: &Wish, all: &[Wish]) -> Result<()> {
    if let Some(entry) = Entry::of(&wish.slot, wish.value.as_ref()) {
        return Rulings::default().overrule(entry, &class.assignment);
    }
    match (&wish.slot, &wish.value) {
        (Slot::Level { .. }, Some(value)) => {
            met_level(&wish.slot, value, &class.assignment)?;
        }
        (Slot::Comment { .. }, Some(Value::Comment(comment))) => {
            let most = class.most_marks();
            ensure!(!comment.text.trim().is_empty(), "a comment needs some text");
            ensure!(
                (0.0..=most.rounded()).contains(&comment.deduction.0),
                "a comment can take off from 0 to {most} marks, and not {}",
                comment.deduction
            );
        }
        (Slot::Comment { id }, None) => {
            ensure!(
                class.merged.holders(id).is_empty(),
                "a student has this comment, so it cannot be deleted"
            );
        }
        (Slot::Use(place), Some(_)) => {
            let comment_slot = Slot::Comment {
                id: place.comment.clone(),
            };
            let is_new = all
                .iter()
                .any(|other| other.slot == comment_slot && other.value.is_some());
            let is_listed = class.merged.comments.comments.contains_key(&place.comment);
            ensure!(
                is_new || is_listed,
                "this comment is not in the list any more"
            );
        }
        _ => {}
    }
    Ok(())
}

/// Drops from an undo's changes the deletion of any comment that has since been given to another
/// student.
pub fn keep_used_comments(class: &Class, changes: &mut Vec<SlotChange>) {
    let slots: Vec<Slot> = changes.iter().map(|change| change.slot.clone()).collect();
    let stays_in_use = |id: &String| {
        let mut uses = class
            .merged
            .comments
            .uses
            .iter()
            .filter(|place| place.comment == *id);
        uses.any(|place| !slots.contains(&Slot::Use(place.clone())))
    };
    changes.retain(|change| match &change.slot {
        Slot::Comment { id } => {
            change.now.iter().any(|version| version.value.is_some()) || !stays_in_use(id)
        }
        _ => true,
    });
}

/// Writes the changes into the adjustments table and `comments.json`. This is how the changes of
/// someone who marks alone are kept.
pub fn write_into_files(class: &Class, changes: &mut [SlotChange]) -> Result<()> {
    let path = class.table_path();
    let mut table = class.table(&path)?;
    let mut comments = comments::read(&class.folder)?;
    let mut table_has_changed = false;
    let mut comments_have_changed = false;
    for change in changes {
        // Neither file can hold a level of a rubric, or a conflict.
        let [version] = &change.now[..] else { continue };
        change.in_file = !matches!(change.slot, Slot::Level { .. });
        if !change.in_file || version.value == change.file_had {
            continue;
        }
        if let Some(entry) = Entry::of(&change.slot, version.value.as_ref()) {
            table.set(entry)?;
            table_has_changed = true;
        } else {
            set_in_comments(&mut comments, &change.slot, version.value.as_ref());
            comments_have_changed = true;
        }
    }
    if comments_have_changed {
        add_missing_wordings(class, &mut comments);
        comments::check(&comments)?;
        comments::write(&class.folder, comments)?;
    }
    if table_has_changed {
        table.save()?;
    }
    Ok(())
}

/// Adds the text of each used comment that is so far only in a marker's file, because
/// `comments.json` must make sense by itself.
fn add_missing_wordings(class: &Class, comments: &mut Comments) {
    for place in &comments.uses {
        let id = &place.comment;
        if comments.comments.contains_key(id) {
            continue;
        }
        let listed = class.merged.comments.comments.get(id).cloned();
        if let Some(wording) = listed.or_else(|| class.merged.ledger.last_wording(id)) {
            comments.comments.insert(id.clone(), wording);
        }
    }
}
