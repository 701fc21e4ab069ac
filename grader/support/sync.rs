//! Small helpers for state that threads share.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use anyhow::{Error, Result, anyhow};

/// Locks `mutex` and ignores poisoning, because what our locks guard stays valid if a holder
/// panics.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Computes each key's value once. A second thread that asks for it waits for the first.
pub struct Memo<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    pub fn get(&self, key: K, compute: impl FnOnce() -> V) -> V {
        let cell = Arc::clone(lock(&self.0).entry(key).or_default());
        cell.get_or_init(compute).clone()
    }
}

/// Remembers what was worked out from each text, where the same texts come again and again.
pub struct TextMemo<V>(Mutex<Remembered<V>>);

struct Remembered<V> {
    by_text: BTreeMap<Vec<u8>, V>,
    text_bytes: usize,
}

impl<V: Clone> TextMemo<V> {
    /// Once this many bytes of text are remembered, all are forgotten, so that a large class does not fill the memory.
    const MAX_BYTES: usize = 4 << 20;

    pub const fn empty() -> Self {
        Self(Mutex::new(Remembered {
            by_text: BTreeMap::new(),
            text_bytes: 0,
        }))
    }

    pub fn get(&self, text: &[u8], compute: impl FnOnce() -> V) -> V {
        if let Some(value) = lock(&self.0).by_text.get(text) {
            return value.clone();
        }
        let value = compute();

        let mut remembered = lock(&self.0);
        if remembered.text_bytes > Self::MAX_BYTES {
            remembered.by_text.clear();
            remembered.text_bytes = 0;
        }
        remembered.text_bytes += text.len();
        remembered.by_text.insert(text.to_vec(), value.clone());
        value
    }
}

/// A `Memo` of work that can fail. Everyone who asks gets the first failure's message and its causes.
pub struct TryMemo<K, V>(Memo<K, Result<V, Vec<String>>>);

impl<K, V> Default for TryMemo<K, V> {
    fn default() -> Self {
        Self(Memo::default())
    }
}

impl<K: Eq + Hash, V: Clone> TryMemo<K, V> {
    pub fn get(&self, key: K, compute: impl FnOnce() -> Result<V>) -> Result<V> {
        let messages_of = |error: Error| error.chain().map(ToString::to_string).collect();
        let outcome = self.0.get(key, || compute().map_err(messages_of));
        outcome.map_err(error_of)
    }
}

/// Makes an error of `messages`, the outermost first. They stay apart, since a hidden group shows only the first.
fn error_of(mut messages: Vec<String>) -> Error {
    let root = anyhow!(messages.pop().unwrap_or_default());
    messages.into_iter().rfold(root, Error::context)
}
