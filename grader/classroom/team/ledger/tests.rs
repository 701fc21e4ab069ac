use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tempfile::TempDir;

use super::*;
use crate::formats::journal::{self, Writer};

fn slot(student: usize) -> Slot {
    Slot::Mark {
        student: format!("student-{student}"),
        part: "main".into(),
        group: "style".into(),
    }
}

fn mark(text: &str) -> Value {
    Value::Typed {
        text: text.into(),
        reason: String::new(),
    }
}

fn signature(marker: &str, second: i64) -> Signature {
    Signature {
        marker: marker.into(),
        at: Timestamp::from_second(second).unwrap(),
        tab: marker.into(),
    }
}

/// Makes a save whose id is the mark that it gives.
fn set(ledger: &Ledger, slot: &Slot, text: &str, by: Signature) -> Save {
    let version = Version {
        value: Some(mark(text)),
        by: Some(by.clone()),
    };
    Save {
        id: text.into(),
        by,
        undoes: None,
        to_many: false,
        changes: vec![ledger.change(slot, vec![version])],
    }
}

fn undo(ledger: &Ledger, save: &Save, id: &str, by: Signature) -> Save {
    Save {
        id: id.into(),
        by,
        undoes: Some(save.id.clone()),
        to_many: false,
        changes: ledger.undo(save).changes,
    }
}

fn marks(ledger: &Ledger, slot: &Slot) -> BTreeSet<String> {
    let text = |version: Version| match version.value? {
        Value::Typed { text, .. } => Some(text),
        _ => None,
    };
    ledger.versions(slot).into_iter().filter_map(text).collect()
}

fn ledger_of(saves: &[&Save], in_table: Option<&str>) -> Ledger {
    let in_files = in_table
        .map(|text| (slot(0), mark(text)))
        .into_iter()
        .collect();
    Ledger::new(saves.iter().copied().cloned().collect(), in_files)
}

#[test]
fn an_edit_of_the_table_after_a_markers_change_is_a_conflict() {
    let marked = set(&ledger_of(&[], Some("5")), &slot(0), "7", signature("a", 1));
    for (in_table, standing) in [
        (Some("5"), vec!["7"]),
        (None, vec!["7"]),
        (Some("9"), vec!["7", "9"]),
    ] {
        assert_eq!(
            Vec::from_iter(marks(&ledger_of(&[&marked], in_table), &slot(0))),
            standing
        );
    }
    let chosen = set(
        &ledger_of(&[&marked], Some("9")),
        &slot(0),
        "8",
        signature("a", 2),
    );
    assert_eq!(
        ledger_of(&[&marked, &chosen], Some("9")).value(&slot(0)),
        Some(mark("8"))
    );
    // Typing an old value again is an edit too.
    assert_eq!(
        marks(&ledger_of(&[&marked, &chosen], Some("5")), &slot(0)).len(),
        2
    );
}

#[test]
fn undo_leaves_what_another_marker_gave() {
    let first = set(&Ledger::default(), &slot(0), "5", signature("a", 1));
    let second = set(
        &ledger_of(&[&first], None),
        &slot(0),
        "7",
        signature("b", 2),
    );
    let both = ledger_of(&[&first, &second], None);
    assert_eq!(both.undo(&first).overtaken, [slot(0)]);
    let second_undone = undo(&both, &second, "undo", signature("b", 3));
    assert_eq!(
        ledger_of(&[&first, &second, &second_undone], None)
            .undo(&first)
            .changes
            .len(),
        1
    );

    let unaware = set(&Ledger::default(), &slot(0), "6", signature("b", 2));
    let withdrawn = undo(
        &ledger_of(&[&first, &unaware], None),
        &first,
        "undo",
        signature("a", 3),
    );
    assert_eq!(
        ledger_of(&[&first, &unaware, &withdrawn], None).value(&slot(0)),
        Some(mark("6"))
    );
}

/// One marker's copy of the folder.
struct FolderCopy {
    marker: &'static str,
    folder: TempDir,
    writer: Writer,
}

impl FolderCopy {
    fn new(marker: &'static str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self {
            marker,
            writer: Writer::new(folder.path(), marker),
            folder,
        }
    }

    fn ledger(&self) -> Ledger {
        Ledger::new(journal::read(self.folder.path()).unwrap(), HashMap::new())
    }
}

/// Copies the markers' files as a synced drive does: only some of them arrive, and each replaces a
/// shorter file of the same name.
fn sync(from: &Path, to: &Path, mut arrives: impl FnMut() -> bool) {
    for path in journal::paths(from).unwrap() {
        let target = to.join(path.strip_prefix(from).unwrap());
        let bytes = fs::read(&path).unwrap();
        if bytes.len() > fs::read(&target).map_or(0, |old| old.len()) && arrives() {
            crate::support::paths::write_file(&target, &bytes).unwrap();
        }
    }
}

#[test]
fn three_markers_changes_merge_in_any_interleaving_and_none_is_lost() {
    const STUDENTS: usize = 4;
    let mut conflicts = 0;
    for seed in 0..60 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut copies = ["a", "b", "c"].map(FolderCopy::new);
        // Each mark is given once. It may go only if someone who could see it replaced it or took it back.
        let mut given = vec![BTreeSet::new(); STUDENTS];
        let mut knowingly_dropped = BTreeSet::new();
        let mut brought_back = BTreeSet::new();
        let mut ids = BTreeSet::new();
        for step in 0..40 {
            let active = random.random_range(0..copies.len());
            let other = random.random_range(0..copies.len());
            let ledger = copies[active].ledger();
            let marker = copies[active].marker;
            // The machines' clocks disagree.
            let by = signature(marker, step + 1000 * active as i64);
            let id = step.to_string();
            let save = match random.random_range(0..10) {
                0..=2 => {
                    sync(
                        copies[other].folder.path(),
                        copies[active].folder.path(),
                        || random.random_bool(0.7),
                    );
                    continue;
                }
                3 => {
                    copies[active].writer = Writer::new(copies[active].folder.path(), marker);
                    continue;
                }
                4 => {
                    let Some(last) = ledger.next_to_undo(marker, marker, Timestamp::MIN) else {
                        continue;
                    };
                    assert_eq!(last.by.marker, marker);
                    let save = undo(&ledger, last, &id, by);
                    let slot = &last.changes[0].slot;
                    let mut others = marks(&ledger, slot);
                    others.remove(&last.id);
                    copies[active].writer.append(&save).unwrap();
                    let after = marks(&copies[active].ledger(), slot);
                    assert!(
                        after.is_superset(&others) && !after.contains(&last.id),
                        "seed {seed}"
                    );
                    knowingly_dropped.insert(last.id.clone());
                    brought_back.extend(after);
                    ids.insert(id);
                    continue;
                }
                _ => {
                    let student = random.random_range(0..STUDENTS);
                    knowingly_dropped.extend(marks(&ledger, &slot(student)));
                    given[student].insert(id.clone());
                    set(&ledger, &slot(student), &id, by)
                }
            };
            copies[active].writer.append(&save).unwrap();
            ids.insert(id);
        }
        for from in &copies {
            for to in &copies {
                sync(from.folder.path(), to.folder.path(), || true);
            }
        }
        let merged = copies.each_ref().map(FolderCopy::ledger);
        for ledger in &merged {
            assert!(ids.iter().all(|id| ledger.has_save(id)), "seed {seed}");
            for (student, given) in given.iter().enumerate() {
                let standing = marks(ledger, &slot(student));
                assert_eq!(
                    ledger.versions(&slot(student)),
                    merged[0].versions(&slot(student)),
                    "seed {seed}"
                );
                let never_dropped = given - &knowingly_dropped;
                assert!(
                    standing.is_superset(&never_dropped),
                    "seed {seed}: a mark is lost"
                );
                assert!(
                    standing.is_subset(&(&never_dropped | &brought_back)),
                    "seed {seed}: a mark came back"
                );
                if standing.len() > 1 {
                    assert_eq!(
                        ledger.value(&slot(student)),
                        None,
                        "seed {seed}: a conflict was settled"
                    );
                    conflicts += 1;
                }
            }
        }
    }
    assert!(conflicts > 0);
}
