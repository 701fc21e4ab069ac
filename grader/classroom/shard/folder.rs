//! A shard's folder: a label, and pieces that are each named by the digest of their contents.
//!
//! The label is finished last and names the index, which names every other piece. So a file that is
//! missing, cut short or changed is always noticed, however the folder was copied.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::label::{Found, Label};
use super::share::Share;
use crate::classroom::by_digest::{encoded, name_of};
use crate::classroom::output_folder::OWN_FOLDER;
use crate::classroom::setup::GRADER;
use crate::support::paths::file_name;
use crate::support::sync::lock;

/// No name in a shard starts with a dot, because CI services leave such files out of an upload.
const PIECES: &str = "fairdice-pieces";
const LOCK: &str = "fairdice-lock";

/// Gives the name that `value` has as a piece, which serves as its digest.
pub fn digest_of(value: &impl Serialize) -> Result<String> {
    Ok(name_of(&encoded(value)?))
}

/// A shard's folder while it is written.
pub struct ShardWriter<'a> {
    folder: &'a Path,
    label: Label,
    written: Mutex<HashSet<String>>,
    _lock: File,
}

impl<'a> ShardWriter<'a> {
    /// Locks the folder, marks it as unfinished and clears what an earlier run left.
    /// `waiting` is called if another run holds the lock.
    pub fn start(folder: &'a Path, share: Share, waiting: impl Fn()) -> Result<Self> {
        ensure!(
            !folder.join(OWN_FOLDER).exists(),
            "{} is a marks folder. Give each shard an --out of its own, and give this folder to `grader merge`",
            folder.display()
        );
        let cannot_write = || format!("cannot write to {}", folder.display());
        let lock = locked_file(folder, waiting).with_context(cannot_write)?;
        // A class that is split in another way makes all its old shards useless, so those are replaced.
        if let Found::Whole(earlier) = Label::read(folder)?
            && earlier.share.total == share.total
            && earlier.share.number != share.number
        {
            bail!(
                "{} holds shard {}. Give each shard an --out of its own, or remove that folder",
                folder.display(),
                earlier.share
            );
        }
        let label = Label::unfinished(GRADER, share);
        label.write(folder)?;
        let pieces = folder.join(PIECES);
        if pieces.exists() {
            fs::remove_dir_all(&pieces).with_context(cannot_write)?;
        }
        fs::create_dir(&pieces).with_context(cannot_write)?;
        Ok(Self {
            folder,
            label,
            written: Mutex::default(),
            _lock: lock,
        })
    }

    /// Stores a piece, and gives its name.
    pub fn put(&self, value: &impl Serialize) -> Result<String> {
        let bytes = encoded(value)?;
        let name = name_of(&bytes);
        let is_new = lock(&self.written).insert(name.clone());
        if is_new {
            let path = self.folder.join(PIECES).join(&name);
            fs::write(&path, bytes).with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(name)
    }

    pub fn finish(mut self, index: &impl Serialize) -> Result<()> {
        self.label.index = Some(self.put(index)?);
        self.label.write(self.folder)
    }
}

fn locked_file(folder: &Path, waiting: impl Fn()) -> std::io::Result<File> {
    fs::create_dir_all(folder)?;
    let file = File::create(folder.join(LOCK))?;
    // Some clusters' file systems have no locks. A clash there can only give a shard that a merge refuses.
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        waiting();
        file.lock()?;
    }
    Ok(file)
}

/// A finished shard's folder.
pub struct ShardFolder {
    pub path: PathBuf,
    pub share: Share,
    index: String,
}

impl ShardFolder {
    /// Fails unless `path` holds a shard that this very grader has finished.
    pub fn open(path: &Path) -> Result<Self> {
        let shown = path.display();
        let label = match Label::read(path)? {
            Found::Whole(label) => label,
            Found::Nothing if !path.exists() => {
                bail!("{shown} does not exist; if it is a shard's folder, run that shard again")
            }
            Found::Nothing => bail!(
                "{shown} holds no shard; give each folder that `grader class --shard` wrote, as in shards/*"
            ),
            Found::Damaged => bail!("{shown} is a damaged shard; run that shard again"),
            Found::OtherFormat => bail!(
                "{shown} is a shard from another version of the grader; run the shards and the merge with one version"
            ),
        };
        let share = label.share;
        ensure!(
            label.grader == GRADER,
            "{shown} is from version {} of the grader, and this is {GRADER}; run shard {share} again with this \
             grader, or merge with that one",
            label.grader
        );
        let Some(index) = label.index else {
            bail!(
                "{shown} is not finished; wait for shard {share} if it is running, or else run it again"
            );
        };
        Ok(Self {
            path: path.to_owned(),
            share,
            index,
        })
    }

    pub fn index<T: DeserializeOwned>(&self) -> Result<T> {
        self.get(&self.index)
    }

    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        let bytes = self.checked_bytes(name)?;
        ciborium::from_reader(&bytes[..]).with_context(|| self.damage())
    }

    /// Reads a piece, and fails if it is not as it was written.
    pub fn checked_bytes(&self, name: &str) -> Result<Vec<u8>> {
        let path = self.path.join(PIECES).join(file_name(name));
        let bytes = fs::read(path).with_context(|| self.damage())?;
        ensure!(name_of(&bytes) == name, self.damage());
        Ok(bytes)
    }

    pub fn damage(&self) -> String {
        format!(
            "{} is damaged or only partly copied; copy it again, or run shard {} again",
            self.path.display(),
            self.share
        )
    }
}
