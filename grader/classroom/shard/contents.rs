//! The pieces that a shard stores, and what must be equal among the shards of one class.

use std::collections::BTreeMap;

use anyhow::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::folder::digest_of;
use crate::classroom::choices::Choices;
use crate::classroom::plan::Plan;
use crate::classroom::setup::Setup;
use crate::formats::archive::{Entry, Tree};
use crate::model::Report;
use crate::sandbox::ensure_not_interrupted;

/// No submission's file is read beyond this size, so the rest of it cannot change a report.
const MAX_DIGESTED_BYTES: u64 = 256 << 20;

/// The piece that names all the others.
#[derive(Serialize, Deserialize)]
pub struct Index {
    pub setup: Setup,
    /// This is a digest of the download.
    pub download: String,
    /// This has a digest of each option that the shard was given, by its flag.
    pub options: BTreeMap<String, String>,
    /// These say which protections the shard's machine lacked.
    pub warnings: Vec<String>,
    /// This names the `WholeClass`. Every shard makes the same, so only the first one stores it.
    pub whole_class: Option<String>,
    /// These are the shard's attempts from the download, by their index in the plan's roster.
    pub downloaded: BTreeMap<usize, ShardAttempt>,
    pub added: Vec<ShardAttempt>,
}

/// What a merge needs to know of the class, since it has neither the assignment nor the download.
#[derive(Serialize, Deserialize)]
pub struct WholeClass<'a> {
    pub plan: Plan<'a>,
    /// The shard found the assignment under this built-in name or absolute path.
    pub assignment_place: String,
    /// These are the names that a part's program is likely to have, for taking in added work.
    pub expected_names: Vec<String>,
}

/// The names of one attempt's pieces.
#[derive(Serialize, Deserialize)]
pub struct ShardAttempt {
    /// This names a `StoredSubmission`, unless the files could not be read.
    pub files: Option<String>,
    /// This names a `ShardReport`, unless a later attempt of the student replaces this one.
    pub report: Option<String>,
}

/// What grading one attempt gave. The fields mean what they do in `GradedSubmission`.
#[derive(Serialize, Deserialize)]
pub struct ShardReport {
    pub report: Report,
    pub fingerprints: Vec<Option<String>>,
    pub digest: String,
}

impl Index {
    pub fn piece_names(&self) -> Vec<&String> {
        let mut names = Vec::from_iter(&self.whole_class);
        for attempt in self.downloaded.values().chain(&self.added) {
            names.extend(&attempt.files);
            names.extend(&attempt.report);
        }
        names
    }
}

/// Digests who handed in what, and when. The place of the download plays no part.
pub fn digest_of_download(plan: &Plan<'_>, tree: &Tree) -> Result<String> {
    let mut files = Vec::new();
    for attempt in &plan.roster.attempts {
        files.extend(&attempt.student.files);
    }
    let paths_and_digests = files.into_par_iter().map(|(path, entry)| {
        ensure_not_interrupted()?;
        Ok((path, digest_of_file(tree, entry)))
    });
    let paths_and_digests: Vec<_> = paths_and_digests.collect::<Result<_>>()?;
    digest_of(&(&plan.roster, &plan.enrolment, paths_and_digests))
}

/// A file that cannot be read has no digest. The report of its student tells of that.
fn digest_of_file(tree: &Tree, entry: &Entry) -> Option<String> {
    let mut hasher = blake3::Hasher::new();
    tree.copy(entry, MAX_DIGESTED_BYTES, &mut hasher).ok()?;
    Some(hasher.finalize().to_string())
}

/// Digests each option, without the paths that may differ from one machine to the next.
pub fn digests_of_options(choices: &Choices) -> Result<BTreeMap<String, String>> {
    // Every field is named, so that a new option cannot be forgotten here.
    let Choices {
        gradebook,
        adjustments,
        renamed_from,
        added,
        earlier_classes,
        starter,
        similar_above,
        forgotten,
        forgets_everyone,
        reveals_hidden,
    } = choices;
    let gradebook = gradebook.as_ref();
    let table_name = adjustments.as_ref().and_then(|path| path.file_name());
    let digests = [
        (
            "--gradebook",
            digest_of(&gradebook.map(|file| &file.bytes))?,
        ),
        (
            "--column",
            digest_of(&gradebook.and_then(|file| file.column.as_ref()))?,
        ),
        ("--adjustments", digest_of(&table_name)?),
        ("--renamed-from", digest_of(renamed_from)?),
        ("--add", digest_of(added)?),
        ("--compare-with", digest_of(earlier_classes)?),
        (
            "--starter, or in the assignment's starter code",
            digest_of(starter)?,
        ),
        ("--similar-above", digest_of(similar_above)?),
        ("--forget", digest_of(forgotten)?),
        ("--forget-all", digest_of(forgets_everyone)?),
        ("--reveal", digest_of(reveals_hidden)?),
    ];
    Ok(digests
        .map(|(flag, digest)| (flag.to_owned(), digest))
        .into())
}
