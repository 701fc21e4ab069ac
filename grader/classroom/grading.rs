//! Grading each student of a roster, from the cache where nothing has changed.

use anyhow::Result;
use rayon::prelude::*;

use super::Progress;
use crate::engine::prepare::PreparedAssignment;
use crate::engine::{self, Feedback, ProgramLoader, sources, ungraded, without_panic};
use crate::formats::submission::Submission;
use crate::languages::Source;
use crate::model::{PartReport, Report};
use crate::sandbox::ensure_not_interrupted;
use crate::support::cache::{Cache, Key};

pub struct CachedGrader<'a> {
    assignment: &'a PreparedAssignment<'a>,
    loader: ProgramLoader<'a>,
    cache: &'a Cache,
    key: Key,
}

pub struct GradedSubmission {
    pub report: Report,
    /// `None` if it could not be read.
    pub submission: Option<Submission>,
    /// For each part.
    pub fingerprints: Vec<Option<String>>,
    pub from_cache: bool,
}

struct Loaded {
    submission: Submission,
    sources: Vec<Source>,
}

impl<'a> CachedGrader<'a> {
    pub fn new(assignment: &'a PreparedAssignment<'a>, loader: ProgramLoader<'a>, cache: &'a Cache) -> Self {
        let key = assignment.key().and(loader.sandbox.identity()).and([u8::from(loader.fast_paths)]);
        Self { assignment, loader, cache, key }
    }

    /// Submissions are read twice and held only while they are worked on, so memory does not grow with the class.
    pub fn grade_all<S: Sync, T: Send>(
        &self,
        students: &[S],
        read: impl Fn(&S) -> Result<Submission> + Sync,
        finish: impl Fn(usize, GradedSubmission) -> Result<T> + Sync,
        progress: &dyn Progress,
    ) -> Result<Vec<T>> {
        let load = |student: &S| {
            without_panic(|| {
                read(student)
                    .map(|submission| Loaded { sources: sources(self.assignment, &submission), submission })
            })
        };
        let look_up = |(index, student): (usize, &S)| {
            ensure_not_interrupted()?;
            let Ok(loaded) = load(student) else { return Ok(None) };
            let key = self.key_of(&loaded)?;
            let stored = |feedback| self.cache.get(&with_feedback(&key, feedback));
            if let Some(report) = stored(Feedback::Full).or_else(|| stored(self.loader.feedback)) {
                return finish(index, loaded.with_report(report, true)).map(Some);
            }
            for source in &loaded.sources {
                let toolchain = self.loader.toolchains.of(source.language)?;
                // Grading it will meet the same fault, and tell of it.
                let _ = without_panic(|| {
                    toolchain.announce(source);
                    Ok(())
                });
            }
            Ok(None)
        };
        let cached: Vec<Option<T>> = students.par_iter().enumerate().map(look_up).collect::<Result<_>>()?;
        progress.start(cached.iter().filter(|done| done.is_none()).count());

        let complete = |(index, (done, student)): (usize, (Option<T>, &S))| {
            if let Some(done) = done {
                return Ok(done);
            }
            let graded = match load(student) {
                Ok(loaded) => self.grade(loaded)?,
                Err(error) => {
                    let (report, fingerprints) =
                        (ungraded(self.assignment, &error), vec![None; self.assignment.parts.len()]);
                    GradedSubmission { report, submission: None, fingerprints, from_cache: false }
                }
            };
            progress.advance();
            finish(index, graded)
        };
        cached.into_par_iter().zip(students).enumerate().with_max_len(1).map(complete).collect()
    }

    fn grade(&self, loaded: Loaded) -> Result<GradedSubmission> {
        let marked = self.cache.get(&with_feedback(&self.key_of(&loaded)?, Feedback::MarksOnly));
        let from_cache = marked.is_some();
        let report = match marked {
            Some(marked) => engine::add_feedback(self.assignment, self.loader, &loaded.submission, marked),
            None => engine::grade(self.assignment, self.loader, &loaded.submission),
        };
        ensure_not_interrupted()?;
        if report.score.is_some() {
            self.cache.put(&with_feedback(&self.key_of(&loaded)?, self.loader.feedback), &report)?;
        }
        Ok(loaded.with_report(report, from_cache))
    }

    /// A missing tool stops the class here, before anyone is graded or any earlier result is replaced.
    fn key_of(&self, loaded: &Loaded) -> Result<Key> {
        let with_tools =
            |key: Key, source: &Source| Ok(key.and(self.loader.toolchains.of(source.language)?.identity()));
        loaded.sources.iter().try_fold(loaded.submission.identify(self.key.clone()), with_tools)
    }
}

fn with_feedback(key: &Key, feedback: Feedback) -> Key {
    key.clone().and(format!("{feedback:?}"))
}

impl Loaded {
    fn with_report(self, report: Report, from_cache: bool) -> GradedSubmission {
        let fingerprint = |part: &PartReport| {
            let source = self
                .sources
                .iter()
                .find(|source| part.files.first() == Some(&source.main().path) && part.was_run())?;
            Some(source.language.fingerprint(source))
        };
        let fingerprints = report.parts.iter().map(fingerprint).collect();
        GradedSubmission { report, submission: Some(self.submission), fingerprints, from_cache }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    use crate::engine::testing::{Bench, submission};
    use crate::model::Marks;

    struct Silent;

    impl Progress for Silent {
        fn waiting_for(&self, _: &std::path::Path) {}

        fn start(&self, _: usize) {}

        fn advance(&self) {}
    }

    /// Each student's mark, and whether it came from the cache.
    fn grade(bench: &Bench, programs: &[&str]) -> Vec<(Option<Marks>, bool)> {
        let read = |program: &&str| {
            assert_ne!(*program, "unreadable");
            Ok(submission(&[("main.fake", program)]))
        };
        let finish = |_, graded: GradedSubmission| Ok((graded.report.score, graded.from_cache));
        bench
            .with(|prepared, loader| {
                CachedGrader::new(prepared, loader, &bench.cache).grade_all(programs, read, finish, &Silent)
            })
            .unwrap()
    }

    #[test]
    fn marks_are_cached_and_our_faults_are_not_and_stop_nobody_else() {
        let mut bench = Bench::new("", "", &[("", &["1"])]);
        let (class, full, zero) =
            (["", "1=wrong", "1=panic", "1=fail", "unreadable"], Some(Marks(6.0)), Some(Marks(0.0)));
        for cached in [false, true] {
            assert_eq!(
                grade(&bench, &class),
                [(full, cached), (zero, cached), (None, false), (None, false), (None, false)]
            );
        }
        assert_eq!(bench.runs(), ["1", "1"]);
        bench.assignment.files.insert("tools/check.py".into(), Vec::new());
        assert_eq!(grade(&bench, &[""]), [(full, false)]);
    }
}
