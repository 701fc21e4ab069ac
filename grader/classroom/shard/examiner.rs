//! Where a merge gets each attempt's report: from a shard, from the last merge, or by grading it here.
//!
//! A marks folder may hold attempts that no shard has seen, from an earlier download or from `--add`.
//! A single run grades those again, so a merge must too, unless their stored reports still hold.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, bail};
use rayon::prelude::*;

use super::contents::ShardReport;
use super::folder::digest_of;
use super::set::Located;
use crate::classroom::attempts::attempt::Kept;
use crate::classroom::attempts::examiner::{
    Candidate, Examination, Examined, Examiner, Given, LocalExaminer, files_of,
};
use crate::classroom::attempts::store::StoredSubmission;
use crate::classroom::grading::{CachedGrader, GradedSubmission, Progress};
use crate::classroom::record::{Graded, Record, Work};
use crate::classroom::setup::{Setup, UsedToolchains};
use crate::engine::prepare::PreparedAssignment;
use crate::engine::{Feedback, ProgramLoader};
use crate::formats::archive::Tree;
use crate::sandbox::ensure_not_interrupted;
use crate::submission::Intake;
use crate::support::text::{count, quote};

/// The assignment that a merge grades with, if it has to.
pub struct LocalAssignment<'a> {
    /// This is a built-in name or a path.
    pub place: &'a Path,
    pub seed: u64,
    pub feedback: Feedback,
}

/// Starts the sandbox and prepares the assignment. Most merges need neither.
pub trait Machine: Sync {
    fn with_assignment<T: Send>(
        &self,
        assignment: &LocalAssignment<'_>,
        work: impl FnOnce(&PreparedAssignment<'_>, ProgramLoader<'_>) -> Result<T> + Send,
    ) -> Result<T>;
}

pub struct ShardExaminer<'a, M> {
    /// These are the download's attempts, in the order of the roster.
    pub downloaded: Vec<Located<'a>>,
    /// This is the added work that the shards have graded, by the digest of its files.
    pub added: HashMap<&'a str, Located<'a>>,
    pub setup: &'a Setup,
    pub assignment_name: &'a str,
    pub assignment_place: &'a Path,
    pub intake: Intake<'a>,
    /// This is the marks folder.
    pub folder: &'a Path,
    pub machine: &'a M,
    pub progress: &'a dyn Progress,
}

impl<M: Machine> Examiner for ShardExaminer<'_, M> {
    fn files(&self, given: Given<'_>) -> Result<Option<StoredSubmission>> {
        if given.handed_in.is_added {
            // Added work lies on disk, in the marks folder, so it needs no open download.
            return Ok(files_of(given.handed_in, &Tree::default(), self.intake));
        }
        files_in_shard(self.downloaded[given.index])
    }

    fn examine(
        &self,
        candidates: &[Candidate<'_>],
        earlier: Option<&Record>,
    ) -> Result<Examination> {
        let look_in_shards = candidates
            .par_iter()
            .map(|candidate| self.take_from_shard(candidate));
        let mut found: Vec<Option<Examined>> = look_in_shards.collect::<Result<_>>()?;
        let mut setup = self.setup.clone();

        if let Some(record) = earlier
            && let Some(earlier_setup) = &record.setup
            && setup.difference_from(earlier_setup).is_none()
        {
            setup.join(earlier_setup);
            self.fill_from_record(&mut found, candidates, record);
        }

        let unseen: Vec<usize> = (0..found.len())
            .filter(|&index| found[index].is_none())
            .collect();
        if !unseen.is_empty() {
            let to_grade: Vec<_> = unseen.iter().map(|&index| candidates[index]).collect();
            let graded = self
                .grade_here(&to_grade, &mut setup)
                .with_context(|| self.why_here(&to_grade))?;
            for (index, examined) in unseen.into_iter().zip(graded) {
                found[index] = Some(examined);
            }
        }
        let each = found.into_iter().collect::<Option<_>>();
        Ok(Examination {
            each: each.context("it has a bug: an attempt has no report")?,
            setup: Some(setup),
        })
    }
}

impl<M: Machine> ShardExaminer<'_, M> {
    /// Gives the outcome that a shard has for a candidate, if one has.
    fn take_from_shard(&self, candidate: &Candidate<'_>) -> Result<Option<Examined>> {
        ensure_not_interrupted()?;
        let Some(located) = self.locate(candidate)? else {
            return Ok(None);
        };
        let Some(name) = &located.attempt.report else {
            return Ok(None);
        };
        let stored: ShardReport = located.folder.get(name)?;
        let files = files_in_shard(located)?;
        let graded = GradedSubmission {
            report: stored.report,
            submission: files
                .map(|files| files.into_submission(self.intake))
                .transpose()?,
            fingerprints: stored.fingerprints,
            digest: stored.digest,
            from_cache: false,
        };
        Examined::of(graded, self.assignment_name, self.folder).map(Some)
    }

    fn locate(&self, candidate: &Candidate<'_>) -> Result<Option<Located<'_>>> {
        let Some(given) = candidate.given else {
            return Ok(None);
        };
        if !given.handed_in.is_added {
            return Ok(Some(self.downloaded[given.index]));
        }
        let Some(files) = self.files(given)? else {
            return Ok(None);
        };
        Ok(self.added.get(digest_of(&files)?.as_str()).copied())
    }

    /// Fills the gaps in `found` with the outcomes that `record` has for the same students and files.
    fn fill_from_record(
        &self,
        found: &mut [Option<Examined>],
        candidates: &[Candidate<'_>],
        record: &Record,
    ) {
        let students = record.students.iter();
        let by_id: HashMap<_, _> = students
            .map(|graded| (graded.student.id.as_str(), graded))
            .collect();
        for (examined, candidate) in found.iter_mut().zip(candidates) {
            if examined.is_none()
                && let Some(graded) = by_id.get(candidate.student)
            {
                *examined = self.take_from_record(graded, candidate.files);
            }
        }
    }

    fn take_from_record(&self, graded: &Graded, files: &Kept) -> Option<Examined> {
        let outcome = graded.outcome_of(files)?;
        // A report with no score shows a fault of ours, so that attempt is tried again.
        let still_holds = matches!(files, Kept::Whole(_))
            && outcome.report.score.is_some()
            && Work::read(self.folder, &outcome.work).is_ok();
        if !still_holds {
            return None;
        }
        Some(Examined {
            outcome,
            is_from_cache: false,
        })
    }

    /// Grades attempts from their files in the marks folder. This machine's toolchains must agree with
    /// `setup`, and are added to it.
    fn grade_here(&self, candidates: &[Candidate<'_>], setup: &mut Setup) -> Result<Vec<Examined>> {
        // The download is not at hand, but by now the marks folder has the files of every attempt.
        let mut stored_candidates = candidates.to_vec();
        for candidate in &mut stored_candidates {
            candidate.given = candidate.given.filter(|given| given.handed_in.is_added);
        }
        let assignment = LocalAssignment {
            place: self.assignment_place,
            seed: setup.seed,
            feedback: if setup.is_marks_only {
                Feedback::MarksOnly
            } else {
                Feedback::Full
            },
        };
        self.machine
            .with_assignment(&assignment, |prepared, loader| {
                let intake = Intake {
                    scratch: loader.sandbox.scratch(),
                    ..self.intake
                };
                let mut local_setup = Setup::of(prepared, loader, intake);
                ensure_agreement(setup, &local_setup)?;

                let toolchains = UsedToolchains::new(loader.toolchains);
                let watched_loader = ProgramLoader {
                    toolchains: &toolchains,
                    ..loader
                };
                let examiner = LocalExaminer {
                    grader: &CachedGrader::new(prepared, watched_loader),
                    download: &Tree::default(),
                    intake,
                    folder: self.folder,
                    progress: self.progress,
                };
                let examination = examiner.examine(&stored_candidates, None)?;
                // Which toolchains these attempts need is known only now.
                local_setup.note_toolchains(&toolchains)?;
                ensure_agreement(setup, &local_setup)?;
                setup.join(&local_setup);
                Ok(examination.each)
            })
    }

    fn why_here(&self, candidates: &[Candidate<'_>]) -> String {
        let first_student = candidates.first().map_or("", |candidate| candidate.student);
        format!(
            "{} has {} that no shard has graded, such as that of {}. The merge must grade such work itself, \
             with the shards' tools and their assignment (--assignment says where that is)",
            self.folder.display(),
            count(candidates.len(), "attempt"),
            quote(first_student)
        )
    }
}

fn files_in_shard(located: Located<'_>) -> Result<Option<StoredSubmission>> {
    match &located.attempt.files {
        Some(name) => located.folder.get(name).map(Some),
        None => Ok(None),
    }
}

fn ensure_agreement(of_shards: &Setup, local: &Setup) -> Result<()> {
    if let Some(difference) = of_shards.difference_from(local) {
        bail!("the shards and this merge {}", difference.words());
    }
    Ok(())
}
