//! The record of the grades that pushes have sent. Any other grade on the platform is someone else's.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::classroom::output_folder::OWN_FOLDER;
use crate::model::Marks;
use crate::support::paths::{read_if_present, replace_file};
use crate::sync::lock;
use crate::sync::platform::Update;

/// What has been sent for one student.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Sent {
    /// The platform was last seen to have this grade of ours.
    pub confirmed: Option<Marks>,
    /// This grade was about to be sent, and may have arrived.
    pub unconfirmed: Option<Marks>,
    pub attempt: Option<i64>,
    /// This is the name of the last page, for a platform that does not show it.
    pub page: Option<String>,
}

pub struct Ledger {
    path: PathBuf,
    url: String,
    /// The keys are an assignment's address, and then a user's id.
    by_url: BTreeMap<String, BTreeMap<String, Sent>>,
    _lock: File,
}

impl Ledger {
    /// Reads the ledger of a marks folder, and keeps any other push from using it.
    pub fn open(marks_folder: &Path, url: &str) -> Result<Self> {
        let own_folder = marks_folder.join(OWN_FOLDER);
        let lock = lock::take(&own_folder.join("push-lock"), "push")?;
        let path = own_folder.join("pushed.json");
        let by_url = match read_if_present(&path)? {
            Some(bytes) => serde_json::from_slice(&bytes).with_context(|| {
                format!(
                    "{} is damaged; if you delete it, grades that differ from the marks count as someone else's",
                    path.display()
                )
            })?,
            None => BTreeMap::new(),
        };
        Ok(Self {
            path,
            url: url.to_owned(),
            by_url,
            _lock: lock,
        })
    }

    pub fn of(&self, user: &str) -> Option<&Sent> {
        self.by_url.get(&self.url)?.get(user)
    }

    /// Notes that the platform has our grade for this attempt.
    pub fn confirm(&mut self, user: &str, grade: Marks, attempt: Option<i64>) {
        let sent = self.entry(user);
        sent.confirmed = Some(grade);
        sent.unconfirmed = None;
        sent.attempt = attempt;
    }

    /// Notes that an update is about to be sent, to replace the grade `found` on the platform.
    pub fn announce(&mut self, user: &str, update: &Update<'_>, found: Option<Marks>) {
        let sent = self.entry(user);
        if found.is_some() && found == sent.unconfirmed {
            sent.confirmed = found;
            sent.attempt = update.attempt;
        }
        sent.unconfirmed = Some(update.grade);
        if let Some(page) = update.page {
            sent.page = Some(page.name.clone());
        }
    }

    fn entry(&mut self, user: &str) -> &mut Sent {
        let by_user = self.by_url.entry(self.url.clone()).or_default();
        by_user.entry(user.to_owned()).or_default()
    }

    pub fn save(&self) -> Result<()> {
        replace_file(&self.path, &serde_json::to_vec(&self.by_url)?)
    }
}
