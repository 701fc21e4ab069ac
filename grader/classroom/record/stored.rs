//! Reading and writing the record's file.

use std::io::Write;
use std::path::Path;

use anyhow::{Result, bail};
use serde::Deserialize;

use super::migration::migrate;
use super::{FORMAT, Record, first_format};
use crate::classroom::shard::label::ensure_is_no_shard;
use crate::support::paths::read_if_present;

pub const RECORD: &str = ".fairdice/record";

/// What a folder has for a record.
pub enum Stored {
    Nothing,
    Damaged,
    Whole(Box<Record>),
}

impl Stored {
    /// Reads a folder's record. One from a newer grader is an error, so that nothing replaces it.
    pub fn read(folder: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            #[serde(default = "first_format")]
            format: u32,
        }
        let Some(bytes) = read_if_present(&folder.join(RECORD))? else {
            return Ok(Self::Nothing);
        };
        let Ok(Version { format }) = ciborium::from_reader(&bytes[..]) else {
            return Ok(Self::Damaged);
        };
        if format > FORMAT {
            bail!(
                "{} was written by a newer grader; upgrade this one",
                folder.display()
            );
        }
        let Ok(mut record) = ciborium::from_reader::<Record, _>(&bytes[..]) else {
            return Ok(Self::Damaged);
        };
        migrate(&mut record);
        Ok(Self::Whole(Box::new(record)))
    }

    pub fn record(&self) -> Option<&Record> {
        match self {
            Self::Whole(record) => Some(record),
            Self::Nothing | Self::Damaged => None,
        }
    }
}

impl Record {
    pub fn read(folder: &Path) -> Result<Self> {
        ensure_is_no_shard(folder)?;
        let cure = format!("run `grader class` with --out {} first", folder.display());
        match Stored::read(folder)? {
            Stored::Whole(record) => Ok(*record),
            Stored::Damaged => bail!("{} is damaged; {cure}", folder.join(RECORD).display()),
            Stored::Nothing => bail!(
                "{} holds no class that this grader can open; {cure}",
                folder.display()
            ),
        }
    }

    pub fn write(&self, file: &mut dyn Write) -> Result<()> {
        Ok(ciborium::into_writer(self, file)?)
    }
}
