//! Storing the attempts that a run was given, and having those graded that could count.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Context, Result};
use jiff::Timestamp;
use rayon::prelude::*;

use super::attempt::{Attempt, Kept, Route};
use super::examiner::{Candidate, Examined, Examiner, Given};
use super::history::{History, HistoryEntry};
use super::remembered::Remembered;
use super::store::StoredSubmission;
use crate::classroom::record::{Graded, Record, Work};
use crate::classroom::roster::Roster;
use crate::classroom::setup::Setup;
use crate::formats::student::{Student, Times};
use crate::model::{Assignment, Attention, CountingAttempt};
use crate::sandbox::ensure_not_interrupted;
use crate::support::text::{count, letters, quote};

/// All that a run's attempts come from.
pub struct Attempts<'a> {
    pub folder: &'a Path,
    pub assignment: &'a Assignment,
    pub roster: &'a Roster<'a>,
    /// The download's attempts came by this route.
    pub route: &'a Route,
    pub remembered: &'a Remembered<'a>,
    /// The gradebook has these times, by place in the roster.
    pub times: HashMap<usize, Times>,
    pub examiner: &'a dyn Examiner,
}

pub struct GradedClass {
    /// These are in the order of the roster. Each student's latest attempt counts for now.
    pub students: Vec<Graded>,
    /// No attempt of this many students had to be run.
    pub from_cache: usize,
    pub attention: Vec<Attention>,
    pub setup: Option<Setup>,
}

/// One student with all of their attempts, before grading.
struct Ungraded {
    student: Student<'static>,
    entries: Vec<HistoryEntry>,
    flags: Vec<String>,
}

/// One attempt to grade, by its student's place in the roster and its own among their attempts.
struct Job {
    place: usize,
    attempt: usize,
}

impl Attempts<'_> {
    /// Grades the class. `pages` are the paths of the students' pages, and `earlier` is the folder's last record.
    pub fn grade(&self, pages: &[String], earlier: Option<&Record>) -> Result<GradedClass> {
        let mut class = self.gather()?;
        let mut jobs = Vec::new();
        for (place, ungraded) in class.iter().enumerate() {
            for attempt in self.first_that_could_count(&ungraded.entries)..ungraded.entries.len() {
                jobs.push(Job { place, attempt });
            }
        }
        let candidates: Vec<_> = jobs.iter().map(|job| self.candidate(&class, job)).collect();
        let examination = self.examiner.examine(&candidates, earlier)?;

        let mut is_all_cached = vec![true; class.len()];
        for (job, examined) in jobs.iter().zip(examination.each) {
            let Examined {
                outcome,
                is_from_cache,
            } = examined;
            is_all_cached[job.place] &= is_from_cache;
            let attempt = &mut class[job.place].entries[job.attempt].attempt;
            attempt.graded_score = outcome.report.score.or(outcome.report.score_so_far);
            attempt.outcome = Some(outcome);
        }
        let mut graded_class = GradedClass {
            students: Vec::new(),
            from_cache: is_all_cached.into_iter().filter(|&cached| cached).count(),
            attention: Vec::new(),
            setup: examination.setup,
        };
        for (ungraded, page) in class.into_iter().zip(pages) {
            for flag in ungraded.flags {
                let item = Attention::about(&ungraded.student.id, flag);
                graded_class.attention.push(item);
            }
            let attempts = ungraded.entries.into_iter().map(|entry| entry.attempt);
            let graded = Graded::new(ungraded.student, page, attempts.collect())
                .context("it has a bug: a student has no graded attempt")?;
            graded_class.students.push(graded);
        }
        Ok(graded_class)
    }

    fn candidate<'c>(&'c self, class: &'c [Ungraded], job: &Job) -> Candidate<'c> {
        let ungraded = &class[job.place];
        let entry = &ungraded.entries[job.attempt];
        Candidate {
            student: &ungraded.student.id,
            files: &entry.attempt.files,
            given: entry.given.map(|index| self.given(index)),
        }
    }

    fn given(&self, index: usize) -> Given<'_> {
        Given {
            index,
            handed_in: &self.roster.attempts[index],
        }
    }

    /// Gives the index from which on a student's attempts must be graded.
    fn first_that_could_count(&self, entries: &[HistoryEntry]) -> usize {
        let ends_in_added_work = entries.last().is_some_and(|last| last.attempt.is_added());
        if self.assignment.counting_attempt() == CountingAttempt::Best && !ends_in_added_work {
            0
        } else {
            entries.len().saturating_sub(1)
        }
    }

    /// Lists every student's attempts, in the order of the roster.
    fn gather(&self) -> Result<Vec<Ungraded>> {
        let mut given_by_student: HashMap<&str, Vec<usize>> = HashMap::new();
        for (index, handed_in) in self.roster.attempts.iter().enumerate() {
            let id = handed_in.student.id.as_str();
            given_by_student.entry(id).or_default().push(index);
        }

        let gather_student = |(place, student): (usize, &Student<'_>)| {
            ensure_not_interrupted()?;
            let given = given_by_student.get(student.id.as_str());
            let given = given.map_or(&[][..], Vec::as_slice);
            self.gather_student(student, given, self.times.get(&place))
        };
        let students = self.roster.students.par_iter().enumerate();
        students.map(gather_student).collect()
    }

    /// Joins a student's known attempts with those that are `given`, as indices of the roster's attempts.
    fn gather_student(
        &self,
        student: &Student<'_>,
        given: &[usize],
        times: Option<&Times>,
    ) -> Result<Ungraded> {
        let mut history = History::new(self.remembered.attempts_of(&student.id));
        if !given.is_empty() {
            history.drop_unreadable();
        }
        let is_added = |index: usize| self.roster.attempts[index].is_added;
        let last_downloaded = given.iter().copied().rfind(|&index| !is_added(index));
        for &index in given {
            let mut attempt = self.store(self.given(index), &mut history)?;
            let is_latest = is_added(index) || Some(index) == last_downloaded;
            match times {
                Some(times) if is_latest => history.add_gradebook_times(&mut attempt, times),
                _ => history.keep_gradebook_lateness(&mut attempt),
            }
            history.take(attempt, index);
        }
        if self.remembered.forgets(&student.id) {
            history.forget_the_rest();
            // The gradebook's time may have seemed to be that of an attempt which is now forgotten.
            if let Some(times) = times {
                history.add_times_to_latest(times);
            }
        }
        history.settle_added_work();

        let mut flags = self.flags(&history.entries);
        let mut student = student.without_files();
        if let Some(times) = times {
            student.deadlines = times.deadlines.clone();
            if given.is_empty() && !history.add_times_to_latest(times) {
                flags.push(
                    "The gradebook says that this student has handed in again, but that work was in no \
                     download. Download it, and grade again."
                        .to_owned(),
                );
            }
        }
        // A platform takes feedback under the name of the newest upload, whichever attempt counts.
        let mut newest_first = history.entries.iter().rev();
        student.feedback_name = newest_first.find_map(|entry| entry.attempt.feedback_name.clone());
        Ok(Ungraded {
            student,
            entries: history.entries,
            flags,
        })
    }

    /// Stores the files of an attempt that this run was given.
    fn store(&self, given: Given<'_>, history: &mut History) -> Result<Attempt> {
        let handed_in = given.handed_in;
        let files = match self.examiner.files(given)? {
            Some(stored) => {
                let files = stored.store(self.folder)?;
                self.complete_old_attempts(history, &stored, &files);
                files
            }
            None => Kept::Nothing,
        };
        Ok(Attempt {
            route: if handed_in.is_added {
                Route::Added
            } else {
                self.route.clone()
            },
            upload: handed_in.upload,
            first_seen: Some(Timestamp::now()),
            ..Attempt::of(&handed_in.student, files)
        })
    }

    /// Gives `files` to each attempt of which an older grader kept only a part of those files.
    fn complete_old_attempts(
        &self,
        history: &mut History,
        stored: &StoredSubmission,
        files: &Kept,
    ) {
        for HistoryEntry { attempt, .. } in &mut history.entries {
            if let Kept::GradedSources { work, ignored } = &attempt.files
                && let Ok(work) = Work::read(self.folder, work)
                && stored.is_whole_of(&work, ignored)
            {
                attempt.files = files.clone();
            }
        }
    }

    /// Lists what the instructor should know of one student's attempts.
    fn flags(&self, entries: &[HistoryEntry]) -> Vec<String> {
        let mut flags = Vec::new();
        let (passed_over, graded) = entries.split_at(self.first_that_could_count(entries));
        let mut items = Vec::new();
        for index in passed_over.iter().filter_map(|entry| entry.given) {
            items.extend_from_slice(&self.roster.attempts[index].items);
        }
        let has_added_work = graded.iter().any(|entry| entry.attempt.is_added());
        if !items.is_empty() && !has_added_work {
            flags.push(format!(
                "The latest of {} was graded. Not graded: {}.",
                count(entries.len(), "attempt"),
                items.join("; ")
            ));
        }
        let is_partial =
            |entry: &HistoryEntry| matches!(entry.attempt.files, Kept::GradedSources { .. });
        if graded.iter().any(is_partial) {
            flags.push(
                "An older grader kept only the graded sources of this student's earlier work, so it was \
                 graded again without any other file. If it needs one, give its download again."
                    .to_owned(),
            );
        }
        flags.extend(flag_of_names(entries));
        flags
    }
}

/// Flags attempts that came under one id but several names, since they may be two people's.
fn flag_of_names(entries: &[HistoryEntry]) -> Option<String> {
    let mut names = BTreeMap::new();
    for HistoryEntry { attempt, .. } in entries {
        if !attempt.name.is_empty() && !attempt.is_added() {
            names.insert(letters(&attempt.name), quote(&attempt.name));
        }
    }
    if names.len() < 2 {
        return None;
    }
    let names: Vec<String> = names.into_values().collect();
    Some(format!(
        "This id has attempts under the names {}. If those are different people, one download is from \
         another assignment: grade the right one with --forget-all.",
        names.join(" and ")
    ))
}
