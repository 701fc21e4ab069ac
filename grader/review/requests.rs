//! Carries out a page's request to save or to undo, and words the reply.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::blind::{Names, Veil};
use super::views::{self, ConflictView, key_of};
use super::wishes::{self, Action};
use crate::classroom::Class;
use crate::classroom::output_folder::OutputFolder;
use crate::classroom::team::saving::Audience;
use crate::classroom::team::session::{Outcome, Sender, Session};
use crate::model::journal::Slot;
use crate::render::pages::Pages;

#[derive(Deserialize)]
pub struct Request {
    /// The page chooses the id, so that a request that is sent twice is carried out once.
    id: String,
    tab: String,
    #[serde(flatten)]
    kind: Kind,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Kind {
    Save {
        actions: Vec<Action>,
        #[serde(default)]
        to_many: bool,
    },
    Undo {
        /// The tab was opened at this time.
        opened: Timestamp,
    },
}

/// The answer to a request. A plain success has none of the fields.
#[derive(Default, Serialize)]
pub struct Reply {
    /// This conflict kept the whole request from being saved.
    conflict: Option<ConflictView>,
    /// This says why the outputs lack the change, which is saved all the same.
    unfinished: Option<String>,
    /// This says what an undo did.
    message: Option<String>,
    /// This is the key of the student that an undo was about, if it was about only one.
    student: Option<String>,
}

pub fn carry_out(
    session: &mut Session<Pages>,
    outputs: OutputFolder,
    request: Request,
) -> Result<Reply> {
    let sender = Sender {
        request: request.id,
        tab: request.tab,
    };
    let outcome = match request.kind {
        Kind::Save { actions, to_many } => {
            let audience = if to_many {
                Audience::Many
            } else {
                Audience::OnScreen
            };
            let names = Names::in_session(session);
            session.save(outputs, &sender, audience, |class| {
                wishes::of_actions(class, names, actions)
            })?
        }
        Kind::Undo { opened } => session.undo(outputs, &sender, opened)?,
    };
    Ok(reply_to(session, outcome))
}

fn reply_to(session: &Session<Pages>, outcome: Outcome) -> Reply {
    let mut reply = Reply::default();
    match outcome {
        Outcome::Saved => {}
        Outcome::Unpublished(error) => {
            reply.unfinished = Some(Veil::of(session).text(&format!("{error:#}")));
        }
        Outcome::Conflict(conflict) => {
            reply.conflict = Some(views::conflict(&conflict, &Veil::of(session)));
        }
        Outcome::NothingToUndo => reply.message = Some("Nothing of yours to undo".into()),
        Outcome::Undone {
            restored,
            overtaken,
        } => {
            reply.message = Some(undo_message(&restored, &overtaken).into());
            reply.student = only_student(&session.class, &[restored, overtaken].concat());
        }
    }
    reply
}

fn undo_message(restored: &[Slot], overtaken: &[Slot]) -> &'static str {
    if overtaken.is_empty() {
        "Undone"
    } else if restored.is_empty() {
        "Not undone: it has been changed again since"
    } else {
        "Undone, but for what has been changed again since"
    }
}

/// Returns the key of the student whose slots these are, unless they belong to several or to none.
fn only_student(class: &Class, slots: &[Slot]) -> Option<String> {
    let mut students: Vec<_> = slots.iter().filter_map(Slot::student).collect();
    students.dedup();
    match students[..] {
        [only] => Some(key_of(class, only)),
        _ => None,
    }
}
