//! Grading each student of a roster, from the cache where nothing has changed.

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

use crate::engine::prepare::PreparedAssignment;
use crate::engine::{self, Feedback, ProgramLoader, sources, ungraded, without_panic};
use crate::languages::Source;
use crate::model::{PartReport, Report};
use crate::sandbox::ensure_not_interrupted;
use crate::submission::Submission;
use crate::support::cache::Key;

/// Hears how a run is going.
pub trait Progress: Sync {
    /// The run waits for another one that writes to `folder`.
    fn waiting_for(&self, folder: &Path);

    /// This many students are not in the cache, and will be graded.
    fn start(&self, students: usize);

    /// One more student has been graded.
    fn advance(&self);
}

pub struct CachedGrader<'a> {
    assignment: &'a PreparedAssignment<'a>,
    loader: ProgramLoader<'a>,
    /// This part of each cache key is the same for the whole class.
    key: Key,
}

pub struct GradedSubmission {
    pub report: Report,
    /// This is `None` if the submission could not be read.
    pub submission: Option<Submission>,
    /// Each part has one, if its program ran.
    pub fingerprints: Vec<Option<String>>,
    /// This changes whenever the report can.
    pub digest: String,
    pub from_cache: bool,
}

/// What the cache holds for one submission.
#[derive(serde::Serialize, serde::Deserialize)]
struct Cached {
    report: Report,
    fingerprints: Vec<Option<String>>,
}

impl<'a> CachedGrader<'a> {
    pub fn new(assignment: &'a PreparedAssignment<'a>, loader: ProgramLoader<'a>) -> Self {
        let key = assignment
            .key()
            .and(loader.sandbox.identity())
            .and([u8::from(loader.fast_paths)]);
        Self {
            assignment,
            loader,
            key,
        }
    }

    pub fn assignment_name(&self) -> &str {
        self.assignment.assignment.name()
    }

    /// Grades every student, and hands each outcome with its index to `finish`.
    ///
    /// Submissions are read twice and held only while they are worked on, so memory does not grow with the class.
    pub fn grade_all<S: Sync, T: Send>(
        &self,
        students: &[S],
        read: impl Fn(&S) -> Result<Submission> + Sync,
        finish: impl Fn(usize, GradedSubmission) -> Result<T> + Sync,
        progress: &dyn Progress,
    ) -> Result<Vec<T>> {
        let load = |index: usize| without_panic(|| read(&students[index]));
        let from_cache = |index: usize| {
            ensure_not_interrupted()?;
            let Ok(submission) = load(index) else {
                return Ok(None);
            };
            match self.look_up(submission)? {
                Some(graded) => finish(index, graded).map(Some),
                None => Ok(None),
            }
        };
        let indices = (0..students.len()).into_par_iter();
        let cached: Vec<Option<T>> = indices.map(from_cache).collect::<Result<_>>()?;
        progress.start(cached.iter().filter(|done| done.is_none()).count());

        let complete = |(index, done): (usize, Option<T>)| {
            if let Some(done) = done {
                return Ok(done);
            }
            let graded = match load(index) {
                Ok(submission) => self.grade(submission)?,
                Err(error) => self.unreadable(&error),
            };
            progress.advance();
            finish(index, graded)
        };
        // Each student is a task of their own, so that a slow one holds up nobody else.
        cached
            .into_par_iter()
            .enumerate()
            .with_max_len(1)
            .map(complete)
            .collect()
    }

    /// Takes a submission's result from the cache. If there is none, its toolchains are told that it
    /// is coming.
    fn look_up(&self, submission: Submission) -> Result<Option<GradedSubmission>> {
        let submission_key = self.key_of(&submission);
        // A result with full feedback also serves a run that asks for marks only.
        for feedback in [Feedback::Full, self.loader.feedback] {
            let key = with_feedback(&submission_key, feedback);
            if let Some(cached) = self.loader.cache.get(&key) {
                let mut graded = GradedSubmission::new(cached, submission, &key);
                graded.from_cache = true;
                return Ok(Some(graded));
            }
        }
        self.announce(&submission)?;
        Ok(None)
    }

    /// Tells each toolchain of the sources that it will build. A missing tool stops the class here,
    /// before anyone is graded or any earlier result is replaced.
    fn announce(&self, submission: &Submission) -> Result<()> {
        for source in self.sources_of(submission) {
            let toolchain = self.loader.toolchains.of(source.language)?;
            let _ = without_panic(|| {
                toolchain.announce(&source);
                Ok(())
            });
        }
        Ok(())
    }

    /// Lists a submission's programs. A panic gives none, because grading meets the same bug and reports it.
    fn sources_of(&self, submission: &Submission) -> Vec<Source> {
        without_panic(|| Ok(sources(self.assignment, submission))).unwrap_or_default()
    }

    /// Grades a submission. If the cache has its marks, only the feedback is added.
    fn grade(&self, submission: Submission) -> Result<GradedSubmission> {
        let submission_key = self.key_of(&submission);
        let marks_key = with_feedback(&submission_key, Feedback::MarksOnly);
        let marked: Option<Cached> = self.loader.cache.get(&marks_key);
        let has_cached_marks = marked.is_some();
        let report = match marked {
            Some(marked) => {
                engine::add_feedback(self.assignment, self.loader, &submission, marked.report)
            }
            None => engine::grade(self.assignment, self.loader, &submission),
        };
        ensure_not_interrupted()?;

        let fingerprints = self.fingerprints(&submission, &report);
        let cached = Cached {
            report,
            fingerprints,
        };
        let key = with_feedback(&submission_key, self.loader.feedback);
        // A report with no score shows a fault of ours, which is never cached.
        if cached.report.score.is_some() {
            self.loader.cache.put(&key, &cached)?;
        }
        let mut graded = GradedSubmission::new(cached, submission, &key);
        graded.from_cache = has_cached_marks;
        Ok(graded)
    }

    /// Gives a fingerprint for each part whose program ran.
    fn fingerprints(&self, submission: &Submission, report: &Report) -> Vec<Option<String>> {
        let sources = self.sources_of(submission);
        let fingerprint = |part: &PartReport| {
            if !part.was_run() {
                return None;
            }
            let graded_file = part.files.first()?;
            let source = sources
                .iter()
                .find(|source| source.main().path == *graded_file)?;
            Some(source.language.fingerprint(source))
        };
        report.parts.iter().map(fingerprint).collect()
    }

    /// Makes the outcome, with no mark, for a submission that could not be read.
    fn unreadable(&self, error: &anyhow::Error) -> GradedSubmission {
        GradedSubmission {
            report: ungraded(self.assignment, error),
            submission: None,
            fingerprints: vec![None; self.assignment.parts.len()],
            digest: format!("{error:#}"),
            from_cache: false,
        }
    }

    /// Makes a submission's cache key. This parses no source, so a regrade with no change is quick.
    fn key_of(&self, submission: &Submission) -> Key {
        let mut key = submission.identify(self.key.clone());
        for file in &submission.sources {
            if let Some(language) = self.assignment.types.language_of(file)
                && let Ok(toolchain) = self.loader.toolchains.of(language)
            {
                key = key.and(toolchain.identity());
            }
        }
        key
    }
}

fn with_feedback(key: &Key, feedback: Feedback) -> Key {
    key.clone().and(format!("{feedback:?}"))
}

impl GradedSubmission {
    fn new(cached: Cached, submission: Submission, key: &Key) -> Self {
        let report_bytes = serde_json::to_vec(&cached.report).unwrap_or_default();
        Self {
            report: cached.report,
            submission: Some(submission),
            fingerprints: cached.fingerprints,
            digest: key.clone().and(report_bytes).hex(),
            from_cache: false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    use crate::engine::testing::{Bench, submission};
    use crate::model::Marks;

    struct Silent;

    impl Progress for Silent {
        fn waiting_for(&self, _: &Path) {}

        fn start(&self, _: usize) {}

        fn advance(&self) {}
    }

    /// Gives each student's mark, and whether it came from the cache.
    fn grade(bench: &Bench, programs: &[&str]) -> Vec<(Option<Marks>, bool)> {
        let read = |program: &&str| {
            assert_ne!(*program, "unreadable");
            Ok(submission(&[("main.fake", program)]))
        };
        let finish = |_, graded: GradedSubmission| Ok((graded.report.score, graded.from_cache));
        bench
            .with(|prepared, loader| {
                CachedGrader::new(prepared, loader).grade_all(programs, read, finish, &Silent)
            })
            .unwrap()
    }

    #[test]
    fn marks_are_cached_and_our_faults_are_not_and_stop_nobody_else() {
        let mut bench = Bench::new("", "", &[("", &["1"])]);
        let class = ["", "1=wrong", "1=panic", "1=fail", "unreadable"];
        let full = Some(Marks(6.0));
        let zero = Some(Marks(0.0));
        for cached in [false, true] {
            assert_eq!(
                grade(&bench, &class),
                [
                    (full, cached),
                    (zero, cached),
                    (None, false),
                    (None, false),
                    (None, false)
                ]
            );
        }
        assert_eq!(bench.runs(), ["1", "1"]);
        bench
            .assignment
            .files
            .insert("tools/check.py".into(), Vec::new());
        assert_eq!(grade(&bench, &[""]), [(full, false)]);
    }
}
