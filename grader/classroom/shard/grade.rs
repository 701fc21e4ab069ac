//! `grader class --shard`: grading one share of a class into a shard's folder.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::contents::{
    Index, ShardAttempt, ShardReport, WholeClass, digest_of_download, digests_of_options,
};
use super::folder::ShardWriter;
use super::share::Share;
use crate::classroom::added;
use crate::classroom::attempts::examiner::files_of;
use crate::classroom::choices::Request;
use crate::classroom::grading::{CachedGrader, GradedSubmission, Progress};
use crate::classroom::plan::{Download, Submissions};
use crate::classroom::roster::{self, HandedIn};
use crate::classroom::setup::{Setup, UsedToolchains};
use crate::classroom::sources::path_within;
use crate::engine::ProgramLoader;
use crate::engine::prepare::PreparedAssignment;
use crate::model::CountingAttempt;
use crate::sandbox::ensure_not_interrupted;

/// The run of one shard. The shard's folder is the request's `out`.
pub struct ShardRun<'a> {
    pub share: Share,
    /// This is the assignment's built-in name or absolute path, by which a merge may find it again.
    pub assignment_place: &'a str,
    pub submissions: &'a Submissions<'a>,
    pub request: &'a Request<'a>,
    pub progress: &'a dyn Progress,
}

/// The counts of students that close a shard's run.
pub struct ShardSummary {
    pub share: Share,
    pub students: usize,
    pub in_whole_class: usize,
    pub from_cache: usize,
    /// A fault of ours left this many with an attempt that has no mark.
    pub ungraded: usize,
}

/// One attempt that this shard has graded.
struct Finished {
    /// This names the attempt's `ShardReport`.
    piece: String,
    is_from_cache: bool,
    has_mark: bool,
}

impl ShardRun<'_> {
    pub fn run(
        &self,
        prepared: &PreparedAssignment<'_>,
        loader: ProgramLoader<'_>,
    ) -> Result<ShardSummary> {
        let out = self.request.out;
        ensure_is_outside(self.submissions.path, out)?;
        // From here on a run that fails leaves no finished shard that a merge could take for its result.
        let writer = ShardWriter::start(out, self.share, || self.progress.waiting_for(out))?;
        let download = Download::open(self.submissions, out, prepared, loader)?;
        let plan = download.plan(prepared, self.request)?;

        // Added work is taken in through a stand-in for the marks folder, just as the merge will take it in.
        let stand_in = loader.sandbox.folder()?;
        let gradebook = plan.choices.parse_gradebook(prepared.assignment)?;
        for work in &plan.choices.added {
            work.add_to(stand_in.path(), &plan.roster, gradebook.as_ref())?;
        }
        let added_work = added::read(stand_in.path())?;
        let mut roster = plan.roster.clone();
        added::merge(&mut roster, &added_work, gradebook.as_ref())?;

        let mut index = Index {
            setup: Setup::of(prepared, loader, download.intake),
            download: digest_of_download(&plan, &download.tree)?,
            options: digests_of_options(&plan.choices)?,
            warnings: prepared.warnings.clone(),
            whole_class: None,
            downloaded: BTreeMap::new(),
            added: Vec::new(),
        };
        let toolchains = UsedToolchains::new(loader.toolchains);
        let watched_loader = ProgramLoader {
            toolchains: &toolchains,
            ..loader
        };
        let grading = ShareGrading {
            attempts: &roster.attempts,
            download: &download,
            writer: &writer,
        };
        let in_share = self.share.of_attempts(&roster.attempts);
        let to_grade = grading.that_could_count(&in_share, prepared.assignment.counting_attempt());
        let grader = CachedGrader::new(prepared, watched_loader);
        let finished = grading.grade(&to_grade, &grader, self.progress)?;
        grading.store_files(&in_share, &finished, &mut index)?;
        index.setup.note_toolchains(&toolchains)?;
        let summary = grading.summary(self.share, &finished, roster.students.len());

        if self.share.number == 1 {
            let whole_class = WholeClass {
                plan,
                assignment_place: self.assignment_place.to_owned(),
                expected_names: prepared.types.expected_names.clone(),
            };
            index.whole_class = Some(writer.put(&whole_class)?);
        }
        ensure_not_interrupted()?;
        writer.finish(&index)?;
        Ok(summary)
    }
}

/// Fails if `out` is or would be among the submissions, where other shards would take it for a student's.
fn ensure_is_outside(submissions: &Path, out: &Path) -> Result<()> {
    let full_path = std::path::absolute(out)?;
    let nearest_existing = full_path.ancestors().find(|folder| folder.exists());
    let within = nearest_existing.and_then(|folder| path_within(submissions, folder));
    ensure!(
        within.is_none(),
        "{} is among the submissions, which every shard must find unchanged; choose another --out",
        out.display()
    );
    Ok(())
}

/// Grades attempts into a shard's folder. Each is known by its index in `attempts`.
struct ShareGrading<'a> {
    attempts: &'a [HandedIn<'a>],
    download: &'a Download<'a>,
    writer: &'a ShardWriter<'a>,
}

impl ShareGrading<'_> {
    /// Leaves out each attempt that the student's next one replaces. Added work replaces all the others.
    fn that_could_count(&self, indices: &[usize], counting: CountingAttempt) -> Vec<usize> {
        let mut latest_by_student = HashMap::new();
        for &index in indices {
            latest_by_student.insert(&self.attempts[index].student.id, index);
        }
        let could_count = |&index: &usize| {
            let latest = latest_by_student[&self.attempts[index].student.id];
            let all_compete = counting == CountingAttempt::Best && !self.attempts[latest].is_added;
            all_compete || index == latest
        };
        indices.iter().copied().filter(could_count).collect()
    }

    fn grade(
        &self,
        indices: &[usize],
        grader: &CachedGrader<'_>,
        progress: &dyn Progress,
    ) -> Result<HashMap<usize, Finished>> {
        let read = |&index: &usize| {
            let student = &self.attempts[index].student;
            roster::submission(student, &self.download.tree, self.download.intake)
        };
        let finish = |_, graded: GradedSubmission| {
            let has_mark = graded.report.score.is_some();
            let report = ShardReport {
                report: graded.report,
                fingerprints: graded.fingerprints,
                digest: graded.digest,
            };
            Ok(Finished {
                piece: self.writer.put(&report)?,
                is_from_cache: graded.from_cache,
                has_mark,
            })
        };
        let finished = grader.grade_all(indices, read, finish, progress)?;
        Ok(indices.iter().copied().zip(finished).collect())
    }

    /// Stores the files of every attempt, graded or not, and lists its pieces in `shard_index`.
    fn store_files(
        &self,
        indices: &[usize],
        finished: &HashMap<usize, Finished>,
        shard_index: &mut Index,
    ) -> Result<()> {
        let store = |index: &usize| {
            ensure_not_interrupted()?;
            let files = files_of(
                &self.attempts[*index],
                &self.download.tree,
                self.download.intake,
            );
            Ok(ShardAttempt {
                files: files.map(|files| self.writer.put(&files)).transpose()?,
                report: finished.get(index).map(|graded| graded.piece.clone()),
            })
        };
        let stored: Vec<_> = indices.par_iter().map(store).collect::<Result<_>>()?;
        for (&index, attempt) in indices.iter().zip(stored) {
            if self.attempts[index].is_added {
                shard_index.added.push(attempt);
            } else {
                shard_index.downloaded.insert(index, attempt);
            }
        }
        Ok(())
    }

    fn summary(
        &self,
        share: Share,
        finished: &HashMap<usize, Finished>,
        in_whole_class: usize,
    ) -> ShardSummary {
        let mut students = HashSet::new();
        let mut freshly_graded = HashSet::new();
        let mut ungraded = HashSet::new();
        for (&index, graded) in finished {
            let id = &self.attempts[index].student.id;
            students.insert(id);
            if !graded.is_from_cache {
                freshly_graded.insert(id);
            }
            if !graded.has_mark {
                ungraded.insert(id);
            }
        }
        ShardSummary {
            share,
            students: students.len(),
            in_whole_class,
            from_cache: students.len() - freshly_graded.len(),
            ungraded: ungraded.len(),
        }
    }
}
