//! What a class run keeps in its folder, so that the outputs can be made again without grading.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::mem::swap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use super::attempts::attempt::{Attempt, Kept, Outcome};
use super::enrolment::Enrolment;
use super::gradebook::MatchedGradebook;
use super::roster::{Roster, platform_named};
use super::setup::Setup;
use super::shard::label::ensure_is_no_shard;
use crate::assignment;
use crate::formats::gradebook::{Gradebook, GradebookFile};
use crate::formats::lms::Lms;
use crate::formats::student::Student;
use crate::model::{Assignment, Attention, File, Marks, Report, SimilarPair};
use crate::support::paths::{file_name, read_if_present, write_file};

pub const RECORD: &str = ".fairdice/record";
pub const SEEN: &str = ".fairdice/seen.json";
const WORK: &str = ".fairdice/work";
/// Raise this number when an older grader would misread a record, and add a step to `Record::migrate`.
pub const FORMAT: u32 = 3;

/// The first format did not state its number.
fn first_format() -> u32 {
    1
}

/// What a folder has for a record.
pub enum Stored {
    Nothing,
    Damaged,
    Whole(Box<Record>),
}

#[derive(Serialize, Deserialize)]
pub struct Record {
    #[serde(default = "first_format")]
    pub format: u32,
    /// This is the text of `assignment.toml`.
    pub settings: String,
    pub lms: Option<String>,
    pub students: Vec<Graded>,
    /// These flags came up while the download was sorted by student.
    pub attention: Vec<Attention>,
    pub gradebook: Option<GradebookFile>,
    /// Each of these exports has someone whom no later one has. The newest comes first.
    #[serde(default)]
    pub earlier_gradebooks: Vec<GradebookFile>,
    pub adjustments_file: Option<PathBuf>,
    pub similar: Vec<SimilarPair>,
    /// These students were in the class once, and their attempts have been forgotten.
    #[serde(default)]
    pub departed: Vec<Student<'static>>,
    /// For each student, this names each `Work` that another has replaced or could replace, the oldest
    /// first. A comment on such a work follows its line into the one that counts.
    #[serde(default)]
    pub earlier_works: BTreeMap<String, Vec<String>>,
    /// The students' own pages show the hidden groups.
    #[serde(default)]
    pub reveals_hidden: bool,
    /// Only a class that was pulled says who is in the course.
    #[serde(default)]
    pub enrolment: Option<Enrolment>,
    /// A merge notes what the reports were made with, so that the next merge can keep those that still hold.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub setup: Option<Setup>,
    /// The assignment was here when the class was graded. Questions about the programs need its cases.
    #[serde(default)]
    pub assignment_place: Option<String>,
}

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

/// A student's graded files.
#[derive(Default, Serialize, Deserialize)]
pub struct Work {
    pub files: Vec<File>,
    pub project_files: usize,
    /// For each notebook whose script is among `files`, this has the file that was handed in, with its outputs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notebooks: Vec<File>,
}

/// How things stood for a student when the outputs were last written.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Seen {
    /// This is a digest of all that the student's page shows.
    pub page: String,
    /// This is a digest of the instructor's marks and comments, if there are any.
    pub marking: Option<String>,
    pub work: String,
    pub score: Option<Marks>,
    pub look_again: Option<String>,
    /// The instructor had given this time of handing in.
    pub given_time: Option<String>,
}

impl Stored {
    /// Reads a folder's record. One from a newer grader is an error, so that nothing replaces it.
    pub fn read(folder: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            #[serde(default = "first_format")]
            format: u32,
        }
        let Some(bytes) = read_if_present(&folder.join(RECORD))? else {
            return Ok(Self::Nothing);
        };
        let Ok(Version { format }) = ciborium::from_reader(&bytes[..]) else {
            return Ok(Self::Damaged);
        };
        if format > FORMAT {
            bail!(
                "{} was written by a newer grader; upgrade this one",
                folder.display()
            );
        }
        let Ok(mut record) = ciborium::from_reader::<Record, _>(&bytes[..]) else {
            return Ok(Self::Damaged);
        };
        record.migrate();
        Ok(Self::Whole(Box::new(record)))
    }

    pub fn record(&self) -> Option<&Record> {
        match self {
            Self::Whole(record) => Some(record),
            Self::Nothing | Self::Damaged => None,
        }
    }
}

impl Record {
    pub fn read(folder: &Path) -> Result<Self> {
        ensure_is_no_shard(folder)?;
        let cure = format!("run `grader class` with --out {} first", folder.display());
        match Stored::read(folder)? {
            Stored::Whole(record) => Ok(*record),
            Stored::Damaged => bail!("{} is damaged; {cure}", folder.join(RECORD).display()),
            Stored::Nothing => bail!(
                "{} holds no class that this grader can open; {cure}",
                folder.display()
            ),
        }
    }

    pub fn write(&self, file: &mut dyn Write) -> Result<()> {
        Ok(ciborium::into_writer(self, file)?)
    }

    /// Adds what a record from an older grader lacks.
    fn migrate(&mut self) {
        if self.format < 2 {
            self.add_extensions();
        }
        if self.format < 3 {
            self.add_first_attempts();
        }
        self.find_zeroed_notes();
        self.format = FORMAT;
    }

    /// Older formats hold only the latest attempt of each student, and only its graded sources.
    fn add_first_attempts(&mut self) {
        for graded in &mut self.students {
            let report = &graded.report;
            let ignored = report.ignored.iter().map(|ignored| ignored.file.clone());
            let mut files = Kept::GradedSources {
                work: graded.work.clone(),
                ignored: ignored.collect(),
            };
            let graded_score = report.score.or(report.score_so_far);
            // After a fault the stored sources may be incomplete, and grading those could give a false zero.
            if graded_score.is_none() && report.parts.iter().any(|part| part.files.is_empty()) {
                files = Kept::Nothing;
            }
            graded.attempts = vec![Attempt {
                graded_score,
                ..Attempt::of(&graded.student, files)
            }];
        }
    }

    /// Older graders stored the note on a zeroed part only among the other notes, where its first
    /// words are all that shows which it is.
    fn find_zeroed_notes(&mut self) {
        const STORED_WORDS: &str = "Output in the wrong format scores zero for the whole part.";
        let parts = self
            .students
            .iter_mut()
            .flat_map(|graded| &mut graded.report.parts);
        for part in parts.filter(|part| part.zeroed_note.is_none()) {
            part.zeroed_note = part
                .notes
                .iter()
                .find(|note| note.starts_with(STORED_WORDS))
                .cloned();
        }
    }

    /// Format 1 has no extensions, but it has the gradebook that states them. If that cannot be read any more,
    /// then the review says why, and a new run needs a new gradebook anyway.
    fn add_extensions(&mut self) {
        let (Some(file), Ok(assignment)) = (&self.gradebook, self.assignment()) else {
            return;
        };
        let Ok(gradebook) = Gradebook::parse(file, &assignment) else {
            return;
        };
        for (place, times) in MatchedGradebook::new(gradebook, &self.roster()).times() {
            self.students[place].student.add_times(times);
        }
    }

    pub fn assignment(&self) -> Result<Assignment> {
        assignment::of_settings(&self.settings)
    }

    /// Gives the platform that named the downloads' files, if any did.
    pub fn platform(&self) -> Option<&'static dyn Lms> {
        platform_named(self.lms.as_deref()?)
    }

    /// Makes the class's roster again, without the students' files.
    pub fn roster(&self) -> Roster<'static> {
        Roster {
            lms: self.platform(),
            attempts: Vec::new(),
            students: self
                .students
                .iter()
                .map(|graded| graded.student.clone())
                .collect(),
            attention: Vec::new(),
        }
    }

    /// Removes the stored work that is nobody's any more.
    pub fn tidy(&self, folder: &Path) {
        let latest = self.students.iter().map(|graded| &graded.work);
        let used: HashSet<_> = latest
            .chain(self.earlier_works.values().flatten())
            .map(OsStr::new)
            .collect();
        let Ok(entries) = fs::read_dir(folder.join(WORK)) else {
            return;
        };
        for entry in entries.flatten() {
            if !used.contains(entry.file_name().as_os_str()) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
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

impl Work {
    /// Stores the work and returns its name, which follows from its contents.
    pub fn store(&self, folder: &Path) -> Result<String> {
        let mut bytes = Vec::new();
        ciborium::into_writer(self, &mut bytes)?;
        let name = format!("{:.32}", blake3::hash(&bytes).to_hex());
        let path = folder.join(WORK).join(&name);
        let is_stored = fs::read(&path).is_ok_and(|stored| stored == bytes);
        if !is_stored {
            write_file(&path, &bytes)?;
        }
        Ok(name)
    }

    pub fn read(folder: &Path, name: &str) -> Result<Self> {
        const GONE: &str = "a student's stored files are gone; run `grader class` again";
        let bytes = fs::read(folder.join(WORK).join(file_name(name))).context(GONE)?;
        ciborium::from_reader(&bytes[..]).context(GONE)
    }
}

/// Reads what the outputs were made from, by student. Without the file, every page is made again.
pub fn read_seen(folder: &Path) -> BTreeMap<String, Seen> {
    fs::read(folder.join(SEEN))
        .ok()
        .and_then(|bytes| serde_json::from_slice(&bytes).ok())
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_released_record_gains_an_attempt_for_each_student() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/release/marked-class/marks");
        let record = Record::read(&folder).unwrap();
        assert!(!record.students.is_empty());
        for graded in &record.students {
            assert_eq!(graded.attempts.len(), 1);
            assert_eq!(graded.works(), [&graded.work]);
            assert_eq!(graded.attempts[0].submitted, graded.student.submitted);
        }
    }

    #[test]
    fn the_zeroed_note_of_an_older_record_can_be_withdrawn() {
        const STORED_NOTE: &str = "Output in the wrong format scores zero for the whole part. \
            Without that rule it would have 0, and with the format right 8 of 12.";
        let repository = Path::new(env!("CARGO_MANIFEST_DIR"));
        let mut record =
            Record::read(&repository.join("tests/release/marked-class/marks")).unwrap();
        let part = &mut record.students[0].report.parts[0];
        part.notes = vec!["Another note.".to_owned(), STORED_NOTE.to_owned()];
        part.zeroed_note = None;

        record.migrate();
        let part = &mut record.students[0].report.parts[0];
        part.withdraw_zeroed_note();
        assert_eq!(part.notes, ["Another note."]);
    }
}
