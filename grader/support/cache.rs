//! Builds and results, stored by content.
//!
//! Entries appear whole and never change, so several graders can share the folder. Each grader
//! holds a shared lock while it runs, and removes entries only if it can take the lock alone.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::TempPath;

use crate::support::paths::make_private;

const DEFAULT_LIMIT_MIB: u64 = 2048;
/// `GRADER_CACHE_DIR` may name a folder that holds other things, so we keep to a folder of our own.
const ENTRIES: &str = "fairdice-entries";

/// The extension of entries that hold a serialised value, as opposed to a built file.
const VALUE: &str = "value";

/// How many hexadecimal digits of a hash go into an entry's name.
const NAME_DIGITS: usize = 32;

/// A file that is stored under its checksum.
#[derive(Clone, Debug, Serialize, serde::Deserialize)]
pub struct Checked(String);

/// A hash of everything that an entry depends on.
#[derive(Clone)]
pub struct Key(blake3::Hasher);

impl Key {
    /// Starts the key of something that the grader's own code has a say in. Any change to the code
    /// that builds, runs or marks changes it.
    pub fn new(kind: &str) -> Self {
        Self(blake3::Hasher::new())
            .and(env!("FAIRDICE_GRADING_FINGERPRINT"))
            .and(kind)
    }

    /// Starts the key of something that also depends on the code that presents marks.
    pub fn of_presentation(kind: &str) -> Self {
        Self::new(kind).and(env!("FAIRDICE_PRESENTING_FINGERPRINT"))
    }

    /// Starts the key of what a tool alone makes, which outlasts an upgrade of the grader.
    /// The rest of the key must be taken from the tool's real command and its real inputs.
    pub fn of_tool(identity: &str) -> Self {
        Self(blake3::Hasher::new()).and("tool").and(identity)
    }

    /// Adds `bytes` to the key. Their length goes in too, so that `ab, c` and `a, bc` differ.
    pub fn and(mut self, bytes: impl AsRef<[u8]>) -> Self {
        let bytes = bytes.as_ref();
        self.0.update(&(bytes.len() as u64).to_le_bytes());
        self.0.update(bytes);
        self
    }

    /// Adds each of `items` to the key, and then an empty item that marks the end of the list.
    pub fn and_all(self, items: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        items.into_iter().fold(self, Self::and).and("")
    }

    pub fn hex(&self) -> String {
        name_of(self.0.finalize())
    }
}

impl std::hash::Hasher for Key {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        let hash = self.0.finalize();
        let first_bytes = std::array::from_fn(|index| hash.as_bytes()[index]);
        u64::from_be_bytes(first_bytes)
    }
}

pub struct Cache {
    entries: PathBuf,
    lock: File,
    limit_bytes: u64,
    added_bytes: AtomicU64,
}

pub fn default_folder() -> Option<PathBuf> {
    match std::env::var_os("GRADER_CACHE_DIR") {
        Some(folder) if !folder.is_empty() => Some(folder.into()),
        _ => Some(dirs::cache_dir()?.join("fairdice")),
    }
}

pub fn limit_bytes() -> Result<u64> {
    let mebibytes: u64 = match std::env::var("GRADER_CACHE_MIB") {
        Ok(text) => text
            .trim()
            .parse()
            .context("GRADER_CACHE_MIB must be a whole number of MiB")?,
        Err(_) => DEFAULT_LIMIT_MIB,
    };
    Ok(mebibytes.saturating_mul(1 << 20))
}

/// One file in the cache. Entries sort by their last use, with the oldest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    last_used: SystemTime,
    bytes: u64,
    path: PathBuf,
}

impl Entry {
    fn read(listed: &fs::DirEntry) -> io::Result<Self> {
        let metadata = listed.metadata()?;
        Ok(Self {
            last_used: metadata.modified()?,
            bytes: metadata.len(),
            path: listed.path(),
        })
    }

    fn is_value(&self) -> bool {
        self.path
            .extension()
            .is_some_and(|extension| extension == VALUE)
    }
}

/// Creates a folder that is closed to other users, because the cache holds marks and answers. A
/// folder that is already there must belong to us, and is then closed too.
fn create_private(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let our_user = tempfile::tempfile_in(folder)?.metadata()?.uid();
        if folder.metadata()?.uid() != our_user {
            return Err(io::Error::other("it belongs to another user"));
        }
    }
    make_private(folder)
}

impl Cache {
    pub fn open(folder: &Path, limit_bytes: u64) -> Result<Self> {
        let open = || -> io::Result<Self> {
            let entries = std::path::absolute(folder)?.join(ENTRIES);
            create_private(&entries)?;
            let lock = File::options()
                .create(true)
                .append(true)
                .read(true)
                .open(entries.with_extension("lock"))?;
            lock.lock_shared()?;
            Ok(Self {
                entries,
                lock,
                limit_bytes,
                added_bytes: AtomicU64::new(0),
            })
        };
        open().with_context(|| format!("cannot use the cache in {}", folder.display()))
    }

    /// Returns a private folder for a tool that keeps a cache of its own.
    pub fn tool_folder(&self, name: &str) -> Result<PathBuf> {
        let folder = self.entries.with_extension("tools").join(name);
        create_private(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
        Ok(folder)
    }

    pub fn path(&self, key: &Key, extension: &str) -> PathBuf {
        self.entries.join(format!("{}.{extension}", key.hex()))
    }

    /// Whether `path` is that of an entry.
    pub fn holds(&self, path: &Path) -> bool {
        path.parent() == Some(&self.entries)
    }

    /// The entry's path, if it exists. Finding it counts as a use.
    pub fn find(&self, key: &Key, extension: &str) -> Option<PathBuf> {
        let path = self.path(key, extension);
        let _ = File::open(&path).ok()?.set_modified(SystemTime::now());
        Some(path)
    }

    /// Whether this grader may add more. Nothing is removed while a grader runs, so one that has
    /// added as much as the whole limit must stop adding.
    pub fn has_room(&self) -> bool {
        self.added_bytes.load(Ordering::Relaxed) < self.limit_bytes
    }

    /// Reads the value that is stored under `key`. A damaged entry counts as absent.
    pub fn get<T: DeserializeOwned>(&self, key: &Key) -> Option<T> {
        let bytes = fs::read(self.find(key, VALUE)?).ok()?;
        let (checksum, value) = bytes.split_at_checked(blake3::OUT_LEN)?;
        if blake3::hash(value) != *checksum {
            return None;
        }
        ciborium::from_reader(value).ok()
    }

    pub fn get_or_make<T: Serialize + DeserializeOwned>(
        &self,
        key: &Key,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if let Some(stored) = self.get(key) {
            return Ok(stored);
        }
        let made = make()?;
        self.put(key, &made)?;
        Ok(made)
    }

    pub fn put(&self, key: &Key, value: &impl Serialize) -> Result<()> {
        let mut encoded = Vec::new();
        ciborium::into_writer(value, &mut encoded)?;
        let bytes = [blake3::hash(&encoded).as_bytes(), &encoded[..]].concat();
        self.added_bytes
            .fetch_add(bytes.len() as u64, Ordering::Relaxed);
        let path = self.path(key, VALUE);
        self.store(
            |file| file.write_all(&bytes),
            |draft| Ok(draft.persist(&path)?),
        )
    }

    /// Moves `source` into the cache under its checksum. This is for a file, such as an executable,
    /// whose damage would look like a student's mistake.
    pub fn put_checked(&self, source: &Path, extension: &str) -> Result<Checked> {
        let file = Checked(format!("{}.{extension}", checksum(source)?));
        self.move_in(source, &self.checked_path(&file), || self.is_whole(&file))?;
        Ok(file)
    }

    pub fn checked_path(&self, file: &Checked) -> PathBuf {
        self.entries.join(&file.0)
    }

    /// Whether the stored file still matches its checksum. Asking counts as a use of the file.
    pub fn is_whole(&self, file: &Checked) -> bool {
        let path = self.checked_path(file);
        let _ = File::open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        checksum(&path).is_ok_and(|checksum| file.0.starts_with(&checksum))
    }

    /// Moves `source` into the cache.
    pub fn put_file(&self, key: &Key, extension: &str, source: &Path) -> Result<()> {
        let path = self.path(key, extension);
        self.move_in(source, &path, || file_size(&path) == file_size(source))
    }

    /// Moves `source` to `path` in the cache. An entry that is already there is kept if `is_good`
    /// says so: another grader may have made it and be using it, and that grader's sandbox only
    /// allows that very file.
    fn move_in(&self, source: &Path, path: &Path, is_good: impl Fn() -> bool) -> Result<()> {
        make_private(source)?;
        let made = fs::metadata(source)?;
        self.added_bytes.fetch_add(made.len(), Ordering::Relaxed);
        if fs::hard_link(source, path).is_err() {
            let copy = |file: &mut File| {
                io::copy(&mut File::open(source)?, file)?;
                file.set_permissions(made.permissions())
            };
            self.store(copy, |draft| match draft.persist_noclobber(path) {
                Err(taken) if !is_good() => Ok(taken.path.persist(path)?),
                _ => Ok(()),
            })?;
        }
        Ok(fs::remove_file(source)?)
    }

    /// Writes a temporary file with `fill`, and lets `publish` give it its name, so that no reader
    /// ever sees half an entry.
    fn store(
        &self,
        fill: impl FnOnce(&mut File) -> io::Result<()>,
        publish: impl FnOnce(TempPath) -> io::Result<()>,
    ) -> Result<()> {
        let write = || {
            fs::create_dir_all(&self.entries)?;
            let mut file = tempfile::NamedTempFile::new_in(&self.entries)?;
            fill(file.as_file_mut())?;
            publish(file.into_temp_path())
        };
        write().with_context(|| format!("cannot write to the cache in {}", self.entries.display()))
    }

    /// Lists the entries that can be read, with the least recently used first.
    fn contents(&self) -> Vec<Entry> {
        let Ok(listing) = fs::read_dir(&self.entries) else {
            return Vec::new();
        };
        let mut contents: Vec<_> = listing
            .flatten()
            .filter_map(|listed| Entry::read(&listed).ok())
            .collect();
        contents.sort();
        contents
    }

    pub fn bytes(&self) -> u64 {
        self.contents().iter().map(|entry| entry.bytes).sum()
    }

    pub fn clear(&self) -> Result<()> {
        self.trim(0)?;
        let tools = self.entries.with_extension("tools");
        if tools.exists() {
            fs::remove_dir_all(tools)?;
        }
        Ok(())
    }

    /// Removes the least recently used entries. Results go last: they are small and save the most.
    fn trim(&self, most_bytes: u64) -> Result<()> {
        self.lock.unlock()?;
        ensure!(
            self.lock.try_lock().is_ok(),
            "another grader is using the cache; try again when it has finished"
        );
        let mut contents = self.contents();
        contents.sort_by_key(Entry::is_value);
        let mut bytes: u64 = contents.iter().map(|entry| entry.bytes).sum();
        for entry in contents {
            // A limit of zero removes empty files too.
            if bytes > most_bytes || most_bytes == 0 {
                fs::remove_file(&entry.path)
                    .with_context(|| format!("cannot remove {}", entry.path.display()))?;
                bytes -= entry.bytes;
            }
        }
        Ok(())
    }
}

fn checksum(path: &Path) -> io::Result<String> {
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(File::open(path)?)?;
    Ok(name_of(hasher.finalize()))
}

fn name_of(hash: blake3::Hash) -> String {
    hash.to_hex().chars().take(NAME_DIGITS).collect()
}

fn file_size(path: &Path) -> Option<u64> {
    Some(path.metadata().ok()?.len())
}

impl Drop for Cache {
    fn drop(&mut self) {
        // If another grader is running, a later run trims.
        if *self.added_bytes.get_mut() > 0 {
            let _ = self.trim(self.limit_bytes);
        }
    }
}
