//! Sorting one student's files in a download into their attempts.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::formats::archive::Entry;
use crate::formats::lms::{Claim, Item, Lms};
use crate::formats::student::Student;
use crate::model::Attention;
use crate::support::paths::joined;
use crate::support::text::one_line;

/// A file or folder of the download, with what its name says.
pub struct ClaimedItem<'i, 'a> {
    pub claim: Claim,
    pub item: &'i Item<'a>,
}

/// One attempt in a download, or in the work that was added by hand.
#[derive(Clone, Serialize, Deserialize)]
pub struct HandedIn<'a> {
    /// The student has the files and the time of this attempt.
    pub student: Student<'a>,
    /// This is the highest of the numbers that the platform gave the attempt's files.
    pub upload: u64,
    /// These name the attempt's files and folders in the download, without its receipt.
    pub items: Vec<String>,
    pub is_added: bool,
}

/// Makes the attempts from all the items that are `claimed` under one id. The oldest comes first.
pub fn of_student<'a>(
    id: &str,
    claimed: Vec<ClaimedItem<'_, 'a>>,
    lms: Option<&dyn Lms>,
    attention: &mut Vec<Attention>,
) -> Vec<HandedIn<'a>> {
    let mut by_time: BTreeMap<String, Vec<_>> = BTreeMap::new();
    for one in claimed {
        let time = one.claim.attempt.clone();
        by_time.entry(time).or_default().push(one);
    }
    let mut attempts = Vec::new();
    let mut flags_of_latest = Vec::new();
    for (time, claimed) in by_time {
        flags_of_latest.clear();
        let uploads = claimed.iter().map(|one| one.claim.upload);
        let with_files = claimed.iter().filter(|one| one.claim.file.is_some());
        attempts.push(HandedIn {
            upload: uploads.max().unwrap_or_default(),
            items: with_files.map(|one| one_line(one.item.name)).collect(),
            student: student(id.to_owned(), time, claimed, lms, &mut flags_of_latest),
            is_added: false,
        });
    }
    attention.extend(flags_of_latest);
    attempts
}

/// Makes a student from the items of the attempt that was handed in at `time`, which may be empty.
fn student<'a>(
    id: String,
    time: String,
    mut claimed: Vec<ClaimedItem<'_, 'a>>,
    lms: Option<&dyn Lms>,
    attention: &mut Vec<Attention>,
) -> Student<'a> {
    claimed.sort_by_key(|one| Reverse(one.claim.upload));

    let mut student = Student {
        files: files(&id, &claimed, attention),
        feedback_name: lms.and_then(|lms| feedback_name(lms, &claimed)),
        late: claimed.iter().any(|one| one.claim.late),
        id,
        ..Student::default()
    };
    if !time.is_empty() {
        student.submitted = Some(time);
    }
    if let Some(first_upload) = claimed.pop() {
        student.name = one_line(&first_upload.claim.name);
        student.aliases = first_upload.claim.aliases;
        student.pulled = first_upload.claim.pulled;
    }
    student
}

fn feedback_name(lms: &dyn Lms, claimed: &[ClaimedItem<'_, '_>]) -> Option<String> {
    let name = claimed
        .iter()
        .find_map(|one| lms.feedback_name(&one.claim, one.item.name))?;
    Some(name.replace('\\', "_"))
}

/// Lists the files by their paths in the submission. `claimed` has the latest upload first, so of
/// two files with one path the later is kept.
fn files<'a>(
    id: &str,
    claimed: &[ClaimedItem<'_, 'a>],
    attention: &mut Vec<Attention>,
) -> Vec<(String, &'a Entry)> {
    let mut by_path: BTreeMap<String, &Entry> = BTreeMap::new();
    for ClaimedItem { claim, item } in claimed {
        let Some(name) = &claim.file else {
            continue;
        };
        for file in &item.files {
            let path = joined(name, file.path);
            let is_taken = by_path.contains_key(&path);
            if !is_taken {
                by_path.insert(path, file.entry);
            } else if !file.entry.is_empty_folder() {
                let text = format!(
                    "{} was not graded: a later file has the same name.",
                    one_line(&file.entry.path)
                );
                attention.push(Attention::about(id, text));
            }
        }
    }
    by_path.into_iter().collect()
}
