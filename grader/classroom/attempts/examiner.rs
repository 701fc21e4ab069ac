//! Where the files and the reports of a run's attempts come from, and the examiner that grades on this machine.

use std::path::Path;

use anyhow::Result;

use super::attempt::{Kept, Outcome};
use super::store::StoredSubmission;
use crate::classroom::grading::{CachedGrader, GradedSubmission, Progress};
use crate::classroom::record::{Record, Work};
use crate::classroom::roster::{self, HandedIn};
use crate::classroom::setup::Setup;
use crate::engine::without_panic;
use crate::formats::archive::Tree;
use crate::model::cells::is_notebook;
use crate::model::{PartReport, Report};
use crate::submission::{Intake, Submission};
use crate::support::paths::file_name;

/// An attempt that this run was given, in the download or as added work.
#[derive(Clone, Copy)]
pub struct Given<'a> {
    /// The attempt has this index in the roster's list of attempts.
    pub index: usize,
    pub handed_in: &'a HandedIn<'a>,
}

/// An attempt that could count, and so needs a report.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub student: &'a str,
    /// The marks folder has these files of the attempt.
    pub files: &'a Kept,
    pub given: Option<Given<'a>>,
}

pub struct Examined {
    pub outcome: Outcome,
    pub is_from_cache: bool,
}

pub struct Examination {
    /// These are in the order of the candidates.
    pub each: Vec<Examined>,
    /// This says what the reports were made with, if the examiner has checked that.
    pub setup: Option<Setup>,
}

/// A single run grades each attempt itself, and a merge finds it graded in a shard.
pub trait Examiner: Sync {
    /// Takes in an attempt's files. The result is `None` if they cannot be read, which its report will say.
    fn files(&self, given: Given<'_>) -> Result<Option<StoredSubmission>>;

    /// Gives each candidate's outcome. The marks folder had the record `earlier` before this run.
    fn examine(
        &self,
        candidates: &[Candidate<'_>],
        earlier: Option<&Record>,
    ) -> Result<Examination>;
}

pub struct LocalExaminer<'a> {
    pub grader: &'a CachedGrader<'a>,
    pub download: &'a Tree,
    pub intake: Intake<'a>,
    /// This is the marks folder.
    pub folder: &'a Path,
    pub progress: &'a dyn Progress,
}

impl Examiner for LocalExaminer<'_> {
    fn files(&self, given: Given<'_>) -> Result<Option<StoredSubmission>> {
        Ok(files_of(given.handed_in, self.download, self.intake))
    }

    fn examine(&self, candidates: &[Candidate<'_>], _: Option<&Record>) -> Result<Examination> {
        let read = |candidate: &Candidate<'_>| match candidate.given {
            Some(given) => roster::submission(&given.handed_in.student, self.download, self.intake),
            None => {
                StoredSubmission::read(self.folder, candidate.files)?.into_submission(self.intake)
            }
        };
        let finish = |_, graded| Examined::of(graded, self.grader.assignment_name(), self.folder);
        Ok(Examination {
            each: self
                .grader
                .grade_all(candidates, read, finish, self.progress)?,
            setup: None,
        })
    }
}

/// Takes in an attempt's files. A fault gives `None`, since grading reads the files again and reports it.
pub fn files_of(
    handed_in: &HandedIn<'_>,
    tree: &Tree,
    intake: Intake<'_>,
) -> Option<StoredSubmission> {
    let read = || StoredSubmission::of(roster::submission(&handed_in.student, tree, intake)?);
    without_panic(read).ok()
}

impl Examined {
    /// Stores the graded files in the marks folder at once, so that they need not stay in memory.
    pub fn of(graded: GradedSubmission, assignment_name: &str, folder: &Path) -> Result<Self> {
        let mut report = graded.report;
        report.add_commands(assignment_name, bare_file_names);
        let work = graded_work(graded.submission.unwrap_or_default(), &report);
        let outcome = Outcome {
            work: work.store(folder)?,
            report,
            fingerprints: graded.fingerprints,
            digest: graded.digest,
        };
        Ok(Self {
            outcome,
            is_from_cache: graded.from_cache,
        })
    }
}

fn bare_file_names(part: &PartReport) -> Vec<String> {
    part.files
        .iter()
        .map(|path| file_name(path).to_owned())
        .collect()
}

/// Keeps the files that some part was built from. A lone file that was renamed is always kept, since
/// the report may know it by another name.
fn graded_work(submission: Submission, report: &Report) -> Work {
    let mut files = submission.sources;
    if !submission.is_renamed {
        files.retain(|file| {
            report
                .parts
                .iter()
                .any(|part| part.files.contains(&file.path))
        });
    }
    let mut notebooks = submission.data;
    notebooks
        .retain(|data| is_notebook(&data.path) && files.iter().any(|file| file.path == data.path));
    Work {
        files,
        notebooks,
        project_files: submission.project_files,
    }
}
