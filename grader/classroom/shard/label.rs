//! The file that marks a folder as a shard, and says whether the shard is finished.

use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::share::Share;
use crate::support::paths::{read_if_present, replace_file};

const LABEL: &str = "fairdice-shard.json";
/// This number covers the label and every other file of a shard.
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Label {
    format: u32,
    /// Only this very grader can read the shard's other files.
    pub grader: String,
    pub share: Share,
    /// This names the piece that lists all the others. A shard has none until it is finished.
    pub index: Option<String>,
}

/// What a folder has for a label.
pub enum Found {
    Nothing,
    Damaged,
    OtherFormat,
    Whole(Label),
}

impl Label {
    pub fn unfinished(grader: &str, share: Share) -> Self {
        Self {
            format: FORMAT,
            grader: grader.to_owned(),
            share,
            index: None,
        }
    }

    pub fn read(folder: &Path) -> Result<Found> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let Some(bytes) = read_if_present(&folder.join(LABEL))? else {
            return Ok(Found::Nothing);
        };
        let version = serde_json::from_slice::<Version>(&bytes);
        if version.is_ok_and(|version| version.format != FORMAT) {
            return Ok(Found::OtherFormat);
        }
        Ok(match serde_json::from_slice::<Self>(&bytes) {
            Ok(label) if label.share.is_valid() => Found::Whole(label),
            _ => Found::Damaged,
        })
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        let text = serde_json::to_string_pretty(self)? + "\n";
        replace_file(&folder.join(LABEL), text.as_bytes())
    }
}

/// Fails if a folder that is to hold a whole class is a shard.
pub fn ensure_is_no_shard(folder: &Path) -> Result<()> {
    ensure!(
        !folder.join(LABEL).exists(),
        "{} is one shard of a class, and not a marks folder. Join all the shards in another folder with \
         `grader merge DIR... --out DIR`, and use that",
        folder.display()
    );
    Ok(())
}
