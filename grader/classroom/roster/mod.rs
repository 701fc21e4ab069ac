//! Who handed in what: the files of a download, sorted by student.

mod attempts;
mod plain_names;
mod wrappers;

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use self::attempts::ClaimedItem;
pub use self::attempts::HandedIn;
use crate::formats::archive::Tree;
use crate::formats::gradebook::Gradebook;
use crate::formats::lms::{self, Claim, Download, Item, ItemFile, Lms, items};
use crate::formats::student::Student;
use crate::languages::KnownLanguages;
use crate::model::Attention;
use crate::submission::{Intake, Submission};
use crate::support::paths::stem;
use crate::support::text::{one_line, quote};

/// A roster that has been stored and read back has none of the students' files.
#[derive(Clone, Serialize, Deserialize)]
pub struct Roster<'a> {
    /// This platform named the download's files, if any did.
    #[serde(serialize_with = "write_platform", deserialize_with = "read_platform")]
    pub lms: Option<&'static dyn Lms>,
    /// Each student has the files of their latest attempt in the download.
    pub students: Vec<Student<'a>>,
    /// These are all the attempts that the run was given. A student's oldest comes first.
    pub attempts: Vec<HandedIn<'a>>,
    pub attention: Vec<Attention>,
}

fn write_platform<S: Serializer>(
    platform: &Option<&'static dyn Lms>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    platform.map(Lms::name).serialize(serializer)
}

fn read_platform<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<&'static dyn Lms>, D::Error> {
    let name = Option::<String>::deserialize(deserializer)?;
    Ok(name.as_deref().and_then(platform_named))
}

pub fn platform_named(name: &str) -> Option<&'static dyn Lms> {
    lms::ALL.into_iter().find(|lms| lms.name() == name)
}

/// Sorts a download by student. A gradebook helps to read names that could mean two people.
pub fn read<'a>(
    tree: &'a Tree,
    part_ids: &[&str],
    known: &KnownLanguages,
    gradebook: Option<&Gradebook>,
) -> Roster<'a> {
    let mut attention = Vec::new();
    let items = unwrapped_items(tree, part_ids, known, &mut attention);
    let lms = lms::recognise(tree, &items);
    let mut claims = match lms {
        Some(lms) => {
            let enrolled = &enrolled_on(Some(lms), gradebook);
            lms.claims(
                &Download {
                    tree,
                    items: &items,
                    enrolled,
                },
                &mut attention,
            )
        }
        None => items
            .iter()
            .map(|item| Vec::from_iter(plain_names::claim(item, part_ids, known)))
            .collect(),
    };
    separate_shared_ids(&mut claims, &mut attention);

    let platforms_file = lms.and_then(Lms::own_file);
    let mut by_student: BTreeMap<String, Vec<ClaimedItem<'_, 'a>>> = BTreeMap::new();
    for (item, claims) in items.iter().zip(claims) {
        if claims.is_empty() && platforms_file != Some(item.name) {
            attention.push(unplaced(item, lms));
        }
        for claim in claims {
            by_student
                .entry(claim.id.clone())
                .or_default()
                .push(ClaimedItem { claim, item });
        }
    }
    let mut students = Vec::new();
    let mut all_attempts = Vec::new();
    for (id, claimed) in by_student {
        let attempts = attempts::of_student(&id, claimed, lms, &mut attention);
        students.extend(attempts.last().map(|latest| latest.student.clone()));
        all_attempts.extend(attempts);
    }
    Roster {
        lms,
        students,
        attempts: all_attempts,
        attention,
    }
}

/// Gives the gradebook's names by id, if its ids are those of the download's platform.
pub fn enrolled_on(
    lms: Option<&dyn Lms>,
    gradebook: Option<&Gradebook>,
) -> HashMap<String, String> {
    match gradebook {
        Some(gradebook) if gradebook.is_from(lms) => gradebook.enrolled(),
        _ => HashMap::new(),
    }
}

/// Reads the files that `student` handed in.
pub fn submission(student: &Student<'_>, tree: &Tree, intake: Intake<'_>) -> Result<Submission> {
    let mut submission = Submission::default();
    for (path, entry) in &student.files {
        submission.add(intake, tree, entry, path)?;
    }
    submission.is_renamed = matches!(&student.files[..], [(path, _)] if stem(path) == student.id);
    Ok(submission)
}

/// Lists the students' files and folders, from inside any folders that only wrap the whole class.
fn unwrapped_items<'a>(
    tree: &'a Tree,
    part_ids: &[&str],
    known: &KnownLanguages,
    attention: &mut Vec<Attention>,
) -> Vec<Item<'a>> {
    let files: Vec<_> = tree
        .entries
        .iter()
        .map(|entry| ItemFile {
            path: &entry.path,
            entry,
        })
        .collect();
    let mut top = items(&files);
    while let Some(wrapper) = wrappers::find(tree, &top, part_ids, known) {
        for item in &top {
            if item.name != wrapper.name {
                attention.push(unplaced(item, None));
            }
        }
        top = items(&wrapper.files);
    }
    top
}

/// Gives each name its own id where several share one, so that two people are never merged.
fn separate_shared_ids(claims: &mut [Vec<Claim>], attention: &mut Vec<Attention>) {
    let names_by_id = lms::names_by_id(claims.iter().flatten());
    let mut flagged = HashSet::new();
    for claim in claims.iter_mut().flatten() {
        let is_shared = names_by_id
            .get(&claim.id)
            .is_some_and(|names| names.len() > 1);
        if !is_shared {
            continue;
        }
        let text = format!(
            "The download has the id {} under several names, so each was graded apart.",
            quote(&claim.id)
        );
        claim.id = format!("{} {}", claim.id, claim.name);
        claim.aliases.clear();
        if flagged.insert(claim.id.clone()) {
            attention.push(Attention::about(&claim.id, text));
        }
    }
}

/// Tells the instructor of an item that is nobody's.
fn unplaced(item: &Item<'_>, lms: Option<&dyn Lms>) -> Attention {
    let entry = item.first_entry();
    let why = match (entry.refusal(), lms) {
        (Some(refusal), _) => refusal.to_owned(),
        (None, Some(lms)) => format!("its name is not one that {} gives", lms.name()),
        (None, None) => "it is not a folder, a zip or a file that a student would hand in".into(),
    };
    let path = if item.files.len() == 1 {
        &entry.path
    } else {
        item.name
    };
    Attention::general(format!("{} belongs to no student: {why}.", one_line(path)))
}
