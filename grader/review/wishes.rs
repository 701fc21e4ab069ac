//! Reads the actions that a page sends, and turns each into a wish for one slot.

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use super::blind::{Names, Veil};
use super::mask::{HIDDEN_NAME, could_be_masked_from};
use super::views::place_of;
use crate::classroom::Class;
use crate::classroom::record::{Graded, Work};
use crate::classroom::team::look_again::basis_of;
use crate::classroom::team::saving::Wish;
use crate::model::journal::{Basis, Slot, Value};
use crate::model::{Comment, CommentUse, Marks};
use crate::support::text::one_line;

/// One thing that a marker has done on the page.
#[derive(Deserialize)]
pub struct Action {
    #[serde(flatten)]
    view: MarkersView,
    #[serde(flatten)]
    deed: Deed,
}

/// What the marker was looking at when they acted.
#[derive(Deserialize)]
struct MarkersView {
    /// This is the student's key. It is empty for a comment in the shared list, which belongs to nobody.
    #[serde(default)]
    student: String,
    /// The slot had this token on the screen.
    seen: Option<String>,
    basis: Option<Basis>,
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
enum Deed {
    /// Sets a mark or a time.
    Set(Typed),
    /// Picks a level of a rubric, or with no level clears the pick.
    Pick {
        part: String,
        group: String,
        criterion: String,
        level: Option<String>,
    },
    /// Adds or changes a comment in the shared list, or with no comment deletes it.
    Define {
        id: String,
        comment: Option<Comment>,
    },
    /// Gives the student a comment. `at` is the index of a file and the number of a line, and
    /// without it the comment is on the whole submission.
    Place {
        comment: String,
        at: Option<(usize, usize)>,
    },
    /// Ticks the student off, or takes the tick back.
    Tick { done: bool },
    /// Empties the student's slot that has this key.
    Clear { slot: String },
    /// Settles a conflict in favour of one of its versions.
    Choose { slot: String, version: usize },
}

/// What was typed into the form for a mark or a time.
#[derive(Deserialize)]
struct Typed {
    column: Column,
    #[serde(default)]
    part: String,
    #[serde(default)]
    group: String,
    /// An empty value clears the slot.
    value: String,
    #[serde(default)]
    reason: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Column {
    Mark,
    Deadline,
    Submitted,
}

pub fn of_actions(class: &Class, names: Names, actions: Vec<Action>) -> Result<Vec<Wish>> {
    let veil = Veil::new(class, names);
    let mut wishes = Vec::new();
    for Action { view, deed } in actions {
        let reader = DeedReader {
            class,
            veil: &veil,
            view,
        };
        wishes.push(reader.wish(deed)?);
    }
    Ok(wishes)
}

/// Works out which slot one deed is about, and what that slot is to hold.
struct DeedReader<'a> {
    class: &'a Class,
    veil: &'a Veil<'a>,
    view: MarkersView,
}

impl DeedReader<'_> {
    fn wish(&self, deed: Deed) -> Result<Wish> {
        match deed {
            Deed::Set(typed) => self.set(&typed),
            Deed::Pick {
                part,
                group,
                criterion,
                level,
            } => {
                let slot = Slot::level(self.student()?, &part, &group, &criterion);
                Ok(self.wish_for(slot, level.map(Value::Level)))
            }
            Deed::Define { id, comment } => self.define(id, comment),
            Deed::Place { comment, at } => self.place(comment, at),
            Deed::Tick { done } => {
                let student = self.student()?.to_owned();
                Ok(self.wish_for(Slot::Tick { student }, done.then_some(Value::Present)))
            }
            Deed::Clear { slot } => Ok(self.wish_for(self.slot_with_key(&slot)?, None)),
            Deed::Choose { slot, version } => self.choose(&slot, version),
        }
    }

    fn wish_for(&self, slot: Slot, value: Option<Value>) -> Wish {
        let current_basis = || self.graded().ok().map(basis_of);
        Wish {
            slot,
            value,
            seen: self.view.seen.clone(),
            basis: self.view.basis.clone().or_else(current_basis),
        }
    }

    fn graded(&self) -> Result<&Graded> {
        let place = place_of(self.class, &self.view.student)?;
        Ok(&self.class.record.students[place])
    }

    fn student(&self) -> Result<&str> {
        Ok(&self.graded()?.student.id)
    }

    fn set(&self, typed: &Typed) -> Result<Wish> {
        let student = self.student()?.to_owned();
        let slot = match typed.column {
            Column::Mark => Slot::mark(&student, &typed.part, &typed.group),
            Column::Deadline => Slot::Deadline { student },
            Column::Submitted => Slot::Submitted { student },
        };
        let text = tidied(&typed.value);
        let reason = self.with_names(&slot, tidied(&typed.reason))?;
        let value = if text.is_empty() {
            None
        } else {
            Some(Value::Typed { text, reason })
        };
        Ok(self.wish_for(slot, value))
    }

    fn define(&self, id: String, comment: Option<Comment>) -> Result<Wish> {
        let slot = Slot::Comment { id };
        let Some(comment) = comment else {
            return Ok(self.wish_for(slot, None));
        };
        let comment = Comment {
            text: self.with_names(&slot, comment.text)?,
            deduction: Marks(comment.deduction.rounded()),
        };
        Ok(self.wish_for(slot, Some(Value::Comment(comment))))
    }

    fn place(&self, comment: String, at: Option<(usize, usize)>) -> Result<Wish> {
        let mut place = CommentUse {
            student: self.student()?.to_owned(),
            comment,
            ..CommentUse::default()
        };
        self.ensure_no_hidden_name_travels(&place)?;
        if let Some((file_index, line)) = at {
            // The line is in the work that was on the screen, which a regrade may have replaced since.
            let work = match &self.view.basis {
                Some(basis) => &basis.work,
                None => &self.graded()?.work,
            };
            let files = Work::read(&self.class.folder, work)?.files;
            let quoted = files
                .get(file_index)
                .and_then(|file| file.place(line))
                .context("there is no such line")?;
            place.file = quoted.file;
            place.line = line;
            place.quote = quoted.text;
            place.work = work.clone();
        }
        let place = self.already_there(&place).unwrap_or(place);
        Ok(self.wish_for(Slot::Use(place), Some(Value::Present)))
    }

    fn choose(&self, slot_key: &str, version_index: usize) -> Result<Wish> {
        const CHANGED: &str = "this conflict has changed; look at it again";
        let ledger = &self.class.merged.ledger;
        let slot = self.slot_with_key(slot_key)?;
        ensure!(self.view.seen == Some(ledger.token(&slot)), CHANGED);
        let versions = ledger.versions(&slot);
        let chosen = versions.get(version_index).context(CHANGED)?;
        Ok(self.wish_for(slot, chosen.value.clone()))
    }

    /// Fails if a marker who cannot see a name in a comment would put it on another student's page.
    fn ensure_no_hidden_name_travels(&self, place: &CommentUse) -> Result<()> {
        let merged = &self.class.merged;
        let Some(comment) = merged.comments.comments.get(&place.comment) else {
            return Ok(());
        };
        let has_hidden_name = self.veil.text(&comment.text) != comment.text;
        ensure!(
            !has_hidden_name || merged.holders(&place.comment).contains(&place.student),
            "this comment has a hidden name in it, which may be another student's; type a new one, or show the names"
        );
        Ok(())
    }

    /// Finds the same comment if it was made on earlier work, and has followed its line to `place`.
    fn already_there(&self, place: &CommentUse) -> Option<CommentUse> {
        let comments = &self.class.result_of(&place.student)?.comments;
        let same = comments.iter().find(|placed| {
            let current = &placed.place;
            current.comment == place.comment
                && current.file == place.file
                && current.line == place.line
        })?;
        Some(same.original.clone())
    }

    /// Finds the student's slot that the page knows by `key`.
    fn slot_with_key(&self, key: &str) -> Result<Slot> {
        let student = self.student()?;
        let merged = &self.class.merged;
        let mut slots = merged.ledger.slots_in_files(student);
        for (_, change) in merged.ledger.history_of_student(student) {
            slots.push(&change.slot);
        }
        for unsettled in merged.unsettled_of(student) {
            slots.push(&unsettled.slot);
        }
        let found = slots.into_iter().find(|slot| slot.key() == key);
        found.cloned().context("it is not there any more")
    }

    /// Puts the names back into a text that the page was sent with names hidden, and has sent back
    /// unchanged. Saving the text as it came would lose them.
    fn with_names(&self, slot: &Slot, text: String) -> Result<String> {
        if !text.contains(HIDDEN_NAME) {
            return Ok(text);
        }
        let stored = match self.class.merged.ledger.value(slot) {
            Some(Value::Typed { reason, .. }) => reason,
            Some(Value::Comment(comment)) => comment.text,
            _ => bail!(
                "write the text without {HIDDEN_NAME}, which stands for a name that is hidden"
            ),
        };
        ensure!(
            could_be_masked_from(&text, &stored),
            "this text has a hidden name in it; show the names to change it"
        );
        Ok(stored)
    }
}

/// Trims what was typed, composes its accents, and makes it one safe line.
fn tidied(typed: &str) -> String {
    let composed: String = typed.trim().nfc().collect();
    one_line(&composed)
}
