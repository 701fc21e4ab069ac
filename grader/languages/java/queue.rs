//! The compilations that a class will need, from which threads take several for one start of the compiler.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use crate::model::File;
use crate::support::sync::lock;

const MAX_AT_ONCE: usize = 30;

/// All that one compilation depends on, beside the assignment's settings.
#[derive(Clone)]
pub struct Compilation {
    pub files: Vec<File>,
    pub classpath: Vec<PathBuf>,
    pub flags: &'static [&'static str],
}

impl Compilation {
    fn can_share_a_start_with(&self, other: &Self) -> bool {
        self.classpath == other.classpath && self.flags == other.flags
    }
}

#[derive(Default)]
pub struct Queue(Mutex<Compilations>);

/// The compilations, by their keys in the cache.
#[derive(Default)]
struct Compilations {
    waiting: BTreeMap<String, Compilation>,
    /// The thread that has taken a compilation holds its lock until the work is done.
    taken: BTreeMap<String, Arc<Mutex<()>>>,
}

impl Queue {
    pub fn add(&self, key: String, compilation: Compilation) {
        lock(&self.0).waiting.insert(key, compilation);
    }

    /// Returns once the compilation with this key, if it was added, has been given to some thread's `compile`.
    pub fn work_until(&self, key: &str, compile: impl FnOnce(&[Compilation])) {
        let this_thread = Arc::new(Mutex::new(()));
        let busy = lock(&this_thread);
        let mut compilations = lock(&self.0);
        let other_thread = compilations.taken.get(key).cloned();
        let first_key = match &other_thread {
            // Rather than stand idle, this thread does work that others will need.
            Some(other) if other.try_lock().is_err() => compilations.waiting.keys().next().cloned(),
            _ => Some(key.to_owned()),
        };
        let share = match first_key {
            Some(first_key) => compilations.take_from(&first_key, &this_thread),
            None => Vec::new(),
        };
        drop(compilations);

        if !share.is_empty() {
            compile(&share);
        }
        // Two threads may each have taken what the other needs, so neither may wait while it is busy.
        drop(busy);
        if let Some(other) = other_thread {
            let _finished = lock(&other);
        }
    }
}

impl Compilations {
    /// Takes the compilation with `first_key`, if that is waiting, and others that can share its start.
    fn take_from(&mut self, first_key: &str, taker: &Arc<Mutex<()>>) -> Vec<Compilation> {
        let Some(first) = self.waiting.get(first_key) else {
            return Vec::new();
        };
        let mut keys = vec![first_key.to_owned()];
        for (key, other) in &self.waiting {
            if keys.len() == MAX_AT_ONCE {
                break;
            }
            if key != first_key && other.can_share_a_start_with(first) {
                keys.push(key.clone());
            }
        }
        let mut share = Vec::new();
        for key in keys {
            share.extend(self.waiting.remove(&key));
            self.taken.insert(key, Arc::clone(taker));
        }
        share
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_flags(flags: &'static [&'static str]) -> Compilation {
        Compilation {
            files: Vec::new(),
            classpath: Vec::new(),
            flags,
        }
    }

    fn size_of_share(queue: &Queue, key: &str) -> usize {
        let mut size = 0;
        queue.work_until(key, |share| size = share.len());
        size
    }

    #[test]
    fn a_share_is_bounded_and_alike_and_is_taken_once() {
        let queue = Queue::default();
        for number in 0..MAX_AT_ONCE + 2 {
            queue.add(format!("plain {number:02}"), with_flags(&[]));
        }
        queue.add("quiet".into(), with_flags(&["-nowarn"]));

        assert_eq!(size_of_share(&queue, "never added"), 0);
        assert_eq!(size_of_share(&queue, "plain 00"), MAX_AT_ONCE);
        assert_eq!(size_of_share(&queue, "plain 01"), 0);
        assert_eq!(size_of_share(&queue, "plain 31"), 2);
        assert_eq!(size_of_share(&queue, "quiet"), 1);
    }
}
