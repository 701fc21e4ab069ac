//! One student's entry in the record, and changing which of their attempts counts.

use std::mem::swap;

use serde::{Deserialize, Serialize};

use crate::classroom::attempts::attempt::{Attempt, Kept, Outcome};
use crate::formats::student::Student;
use crate::model::Report;

/// One student with the attempt that counts, before anything that a person adds.
#[derive(Clone, Serialize, Deserialize)]
pub struct Graded {
    pub student: Student<'static>,
    pub page: String,
    pub report: Report,
    /// Each part has one, if its program ran. Programs with the same fingerprint are identical.
    pub fingerprints: Vec<Option<String>>,
    /// The student's `Work` is stored under this name.
    pub work: String,
    /// This changes whenever the report or the grader does.
    pub digest: String,
    /// These are all of the student's attempts, the oldest first.
    #[serde(default)]
    pub attempts: Vec<Attempt>,
    /// This is the index of the attempt that the fields above are about.
    #[serde(default)]
    pub counting: usize,
}

impl Graded {
    /// Makes a student whose latest attempt counts. The result is `None` unless that has been graded.
    pub fn new(
        mut student: Student<'static>,
        page: &str,
        mut attempts: Vec<Attempt>,
    ) -> Option<Self> {
        let latest = attempts.last_mut()?;
        let outcome = latest.outcome.take()?;
        latest.lend_times_to(&mut student);
        Some(Self {
            student,
            page: page.to_owned(),
            report: outcome.report,
            fingerprints: outcome.fingerprints,
            work: outcome.work,
            digest: outcome.digest,
            counting: attempts.len() - 1,
            attempts,
        })
    }

    pub fn latest_attempt_counts(&self) -> bool {
        self.counting + 1 >= self.attempts.len()
    }

    /// Says whether another attempt could count in place of the present one.
    pub fn has_rival_attempts(&self) -> bool {
        let mut attempts = self.attempts.iter();
        attempts.any(|attempt| attempt.outcome.is_some())
    }

    /// Names the `Work` of each attempt that could count, the oldest first.
    pub fn works(&self) -> Vec<&String> {
        let mut works = Vec::new();
        for (index, attempt) in self.attempts.iter().enumerate() {
            if index == self.counting {
                works.push(&self.work);
            } else if let Some(outcome) = &attempt.outcome {
                works.push(&outcome.work);
            }
        }
        works
    }

    /// Gives what grading made of the attempt that has these `files`, if it is one that could count.
    pub fn outcome_of(&self, files: &Kept) -> Option<Outcome> {
        if self.attempts.get(self.counting)?.files == *files {
            return Some(Outcome {
                report: self.report.clone(),
                fingerprints: self.fingerprints.clone(),
                work: self.work.clone(),
                digest: self.digest.clone(),
            });
        }
        let mut with_those_files = self
            .attempts
            .iter()
            .filter(|attempt| attempt.files == *files);
        with_those_files.find_map(|attempt| attempt.outcome.clone())
    }

    /// Makes the attempt at `index` the one that counts, if it is one that could.
    pub fn count_attempt(&mut self, index: usize) {
        let Some(mut outcome) = self.attempts[index].outcome.take() else {
            return;
        };
        swap(&mut self.report, &mut outcome.report);
        swap(&mut self.fingerprints, &mut outcome.fingerprints);
        swap(&mut self.work, &mut outcome.work);
        swap(&mut self.digest, &mut outcome.digest);
        self.attempts[self.counting].outcome = Some(outcome);
        self.attempts[index].lend_times_to(&mut self.student);
        self.counting = index;
    }

    /// Makes a copy in which the attempt at `index` counts, if it is one that could.
    pub fn as_if_counting(&self, index: usize) -> Option<Self> {
        let mut copy = self.clone();
        copy.count_attempt(index);
        if copy.counting == index {
            Some(copy)
        } else {
            None
        }
    }
}
