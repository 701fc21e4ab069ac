//! One marker at work on a graded class. The files in its folder are the only state, so many programs can share it.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use jiff::Timestamp;

use super::saving::{self, Audience, Conflict, Wish};
use crate::classroom::output_folder::OutputFolder;
use crate::classroom::record::RECORD;
use crate::classroom::seen::{SEEN, read_seen};
use crate::classroom::{Class, PageWriter};
use crate::formats::comments::COMMENTS;
use crate::formats::journal::{self, Writer};
use crate::formats::shares::SHARES;
use crate::model::journal::{Save, Signature, Slot};
use crate::model::{Assignment, check_marker_name};

/// Who is marking.
pub enum Person {
    Marker(String),
    /// This person gave no name, and is known by their login.
    Unnamed(String),
}

/// Where a request comes from.
pub struct Sender {
    /// The id of the request becomes the id of the save.
    pub request: String,
    pub tab: String,
}

/// What came of a request to save or to undo.
pub enum Outcome {
    Saved,
    /// The change is in the marker's file, but the outputs could not be written.
    Unpublished(anyhow::Error),
    Conflict(Box<Conflict>),
    NothingToUndo,
    /// A save was taken back, except in the slots that had been changed again since.
    Undone {
        restored: Vec<Slot>,
        overtaken: Vec<Slot>,
    },
}

/// A file's size and date, if it is there.
type Stamp = Option<(u64, SystemTime)>;

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

/// The sizes and dates of the class's files just before they were read, by which a later change is
/// noticed.
#[derive(Default, PartialEq)]
struct Stamps {
    record: Stamp,
    seen: Stamp,
    marking: Vec<(PathBuf, Stamp)>,
}

impl Stamps {
    fn of(class: &Class) -> Result<Self> {
        let mut paths = journal::paths(&class.folder)?;
        paths.extend([
            class.folder.join(COMMENTS),
            class.folder.join(SHARES),
            class.table_path(),
        ]);
        Ok(Self {
            record: stamp(&class.folder.join(RECORD)),
            seen: stamp(&class.folder.join(SEEN)),
            marking: paths
                .into_iter()
                .map(|path| (path.clone(), stamp(&path)))
                .collect(),
        })
    }
}

pub struct Session<P> {
    pub class: Class,
    pub pages: P,
    pub name: String,
    /// The marker gave their name. Otherwise they are known by their login.
    is_named: bool,
    pub journal: Writer,
    stamps: Stamps,
    /// This rises whenever `class` changes, so that a page can tell when to load it again.
    pub revision: u64,
}

impl<P: PageWriter> Session<P> {
    pub fn open(
        folder: &Path,
        person: Person,
        pages: impl FnOnce(&Assignment) -> Result<P>,
    ) -> Result<Self> {
        let record_stamp = stamp(&folder.join(RECORD));
        let class = Class::read(folder)?;
        let is_named = matches!(person, Person::Marker(_));
        let name = match person {
            Person::Marker(name) if class.shares.is_team() => {
                class.shares.marker_named(&name)?.to_owned()
            }
            Person::Marker(name) | Person::Unnamed(name) => name,
        };
        check_marker_name(&name)?;
        let mut session = Self {
            pages: pages(&class.assignment)?,
            journal: Writer::new(folder, &name),
            class,
            name,
            is_named,
            stamps: Stamps {
                record: record_stamp,
                ..Stamps::default()
            },
            revision: 0,
        };
        // The outputs may be those of another copy, or not there at all.
        if let Some(outputs) = OutputFolder::open_if_free(folder)? {
            session.read_changed_files()?;
            session.publish(outputs)?;
        }
        Ok(session)
    }

    /// Returns the marker's name if they have a share, which the review then opens on.
    pub fn sharer(&self) -> Option<&str> {
        let has_share = self.is_named && self.class.shares.markers.contains(&self.name);
        has_share.then_some(&self.name)
    }

    /// Takes in any regrade, edit by hand or other marker's save. While a regrade runs, the class stays as it was.
    pub fn refresh(&mut self) -> Result<()> {
        if Stamps::of(&self.class)? != self.stamps
            && let Some(outputs) = OutputFolder::open_if_free(&self.class.folder)?
        {
            self.read_changed_files()?;
            if self.class.is_stale() {
                self.publish(outputs)?;
            }
        }
        Ok(())
    }

    fn read_changed_files(&mut self) -> Result<()> {
        let now = Stamps::of(&self.class)?;
        if now == self.stamps {
            return Ok(());
        }
        if now.record != self.stamps.record {
            self.class = Class::read(&self.class.folder)?;
        } else {
            if now.seen != self.stamps.seen {
                self.class.published = read_seen(&self.class.folder);
            }
            self.class.settle()?;
        }
        self.stamps = now;
        self.revision += 1;
        Ok(())
    }

    fn publish(&mut self, outputs: OutputFolder) -> Result<()> {
        self.class.publish_again(outputs, &self.pages)?;
        self.stamps.seen = stamp(&self.class.folder.join(SEEN));
        Ok(())
    }

    fn signature(&self, sender: &Sender) -> Signature {
        Signature {
            marker: self.name.clone(),
            at: Timestamp::now(),
            tab: sender.tab.clone(),
        }
    }

    /// Saves the wishes and writes the outputs. Either all of the wishes are saved or none is.
    /// `wishes` is called once the class is up to date, and not at all for a request that has
    /// already been saved.
    pub fn save(
        &mut self,
        outputs: OutputFolder,
        sender: &Sender,
        audience: Audience,
        wishes: impl FnOnce(&Class) -> Result<Vec<Wish>>,
    ) -> Result<Outcome> {
        self.read_changed_files()?;
        if !self.class.merged.ledger.has_save(&sender.request) {
            let wishes = wishes(&self.class)?;
            let by = self.signature(sender);
            if let Some(conflict) = saving::first_conflict(&self.class, &wishes, &by) {
                self.publish(outputs)?;
                return Ok(Outcome::Conflict(Box::new(conflict)));
            }
            let changes = saving::changes(&self.class, &wishes, &by, audience)?;
            if !changes.is_empty() {
                self.store(Save {
                    id: sender.request.clone(),
                    by,
                    undoes: None,
                    to_many: audience == Audience::Many,
                    changes,
                })?;
            }
        }
        Ok(self.finish(outputs, Outcome::Saved))
    }

    /// Writes the outputs after a change. The change is saved by now, so a failure here is an outcome
    /// and not an error.
    fn finish(&mut self, outputs: OutputFolder, outcome: Outcome) -> Outcome {
        match self.publish(outputs) {
            Ok(()) => outcome,
            Err(error) => Outcome::Unpublished(error),
        }
    }

    /// Takes back this marker's latest save. `opened` is the time at which the sender's tab was
    /// opened.
    pub fn undo(
        &mut self,
        outputs: OutputFolder,
        sender: &Sender,
        opened: Timestamp,
    ) -> Result<Outcome> {
        self.read_changed_files()?;
        let ledger = &self.class.merged.ledger;
        let outcome = if ledger.has_save(&sender.request) {
            Outcome::Undone {
                restored: Vec::new(),
                overtaken: Vec::new(),
            }
        } else if let Some(last) = ledger.next_to_undo(&self.name, &sender.tab, opened) {
            let mut undo = ledger.undo(last);
            saving::keep_used_comments(&self.class, &mut undo.changes);
            let restored = undo
                .changes
                .iter()
                .map(|change| change.slot.clone())
                .collect();
            // It is stored even if it changes nothing, so that the next undo goes further back.
            self.store(Save {
                id: sender.request.clone(),
                by: self.signature(sender),
                undoes: Some(last.id.clone()),
                to_many: last.to_many,
                changes: undo.changes,
            })?;
            Outcome::Undone {
                restored,
                overtaken: undo.overtaken,
            }
        } else {
            Outcome::NothingToUndo
        };
        Ok(self.finish(outputs, outcome))
    }

    fn store(&mut self, mut save: Save) -> Result<()> {
        // Only someone who marks alone writes the adjustments table and `comments.json`. In a team,
        // two copies of the folder would both change those files, and could not be merged.
        if !self.is_named && !self.class.shares.is_team() {
            saving::write_into_files(&self.class, &mut save.changes)?;
        }
        self.journal.append(&save)?;
        self.read_changed_files()
    }
}
