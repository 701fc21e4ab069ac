//! What earlier runs saw of each student, so that a download adds to the class and removes nobody.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::attempt::Attempt;
use super::choice::stored_time;
use crate::classroom::enrolment::Enrolment;
use crate::classroom::identity::is_anonymous;
use crate::classroom::record::{Graded, Record};
use crate::classroom::roster::Roster;
use crate::classroom::seen::{Seen, read_seen};
use crate::classroom::team::merged::Merged;
use crate::formats::gradebook::name_key;
use crate::formats::lms::moodle::Moodle;
use crate::formats::lms::{IdScope, Lms};
use crate::formats::student::{Student, matching_student, unknown_student};
use crate::support::text::{letters, quote};

/// Whose attempts from earlier downloads a run forgets.
#[derive(Clone, Copy)]
pub enum Forget<'a> {
    /// These are ids or names, as the instructor typed them. The list is usually empty.
    Students(&'a [String]),
    Everyone,
}

#[derive(Default)]
pub struct Remembered<'a> {
    lms: Option<&'static dyn Lms>,
    pub enrolment: Option<&'a Enrolment>,
    students: HashMap<&'a str, &'a Graded>,
    seen: BTreeMap<String, Seen>,
    /// The instructor's marking has these times of handing in now, by student.
    given_times: HashMap<String, String>,
    forgotten: HashSet<String>,
}

impl<'a> Remembered<'a> {
    /// Takes over from `record`, which is the last one in the marks folder `folder`.
    pub fn new(folder: &Path, record: Option<&'a Record>, forget: Forget<'_>) -> Result<Self> {
        let mut remembered = Self {
            seen: read_seen(folder),
            ..Self::default()
        };
        let mut known = Vec::new();
        if let Some(record) = record {
            remembered.lms = record.platform();
            remembered.enrolment = record.enrolment.as_ref();
            for graded in &record.students {
                remembered.students.insert(&graded.student.id, graded);
                known.push(graded.student.clone());
            }
        }
        match forget {
            Forget::Everyone => {
                remembered.lms = None;
                remembered.enrolment = None;
                remembered.forgotten = known.into_iter().map(|student| student.id).collect();
            }
            Forget::Students(typed) => {
                // The same command can be run again, although its student has gone by then.
                known.extend(record.iter().flat_map(|record| record.departed.clone()));
                for text in typed {
                    let id = student_meant(text.trim(), &known).context("--forget")?;
                    remembered.forgotten.insert(id);
                }
            }
        }
        Ok(remembered)
    }

    pub fn forgets(&self, id: &str) -> bool {
        self.forgotten.contains(id)
    }

    /// Notes the times of handing in that stand in the marking before this run's attempts are taken in.
    pub fn note_given_times(&mut self, marking: &Merged) {
        for id in self.students.keys() {
            if let Some(time) = marking.rulings.get(*id).and_then(|given| given.submitted) {
                self.given_times.insert((*id).to_owned(), stored_time(time));
            }
        }
    }

    /// Gives a student's known attempts. A time that the instructor has given is tied to the latest of
    /// them, unless it is an earlier one's, so that it does not pass to an attempt that comes now.
    pub fn attempts_of(&self, id: &str) -> Vec<Attempt> {
        let Some(graded) = self.students.get(id) else {
            return Vec::new();
        };
        let mut attempts = graded.attempts.clone();
        let Some(time) = self.given_times.get(id) else {
            for attempt in &mut attempts {
                attempt.given_time = None;
            }
            return attempts;
        };
        if let Some((latest, earlier)) = attempts.split_last_mut() {
            let has_the_time = |attempt: &Attempt| attempt.given_time.as_ref() == Some(time);
            if earlier.iter().any(has_the_time) {
                latest.given_time = None;
            } else {
                let seen_time = self.seen.get(id).and_then(|seen| seen.given_time.as_ref());
                latest.given_time = Some(time.clone());
                latest.is_given_time_unsure =
                    seen_time != Some(time) && latest.is_timed_by_platform();
            }
        }
        attempts
    }

    /// Adds to the roster everyone who was only in earlier downloads, and returns how many they are.
    pub fn join(&self, roster: &mut Roster<'_>) -> Result<usize> {
        self.ensure_same_ids(roster.lms)?;
        roster.lms = roster.lms.or(self.lms);

        let may_reuse_ids = self.may_reuse_ids(roster);
        let mut absent: BTreeSet<&str> = self.students.keys().copied().collect();
        for student in &mut roster.students {
            if let Some(graded) = self.students.get(student.id.as_str()) {
                absent.remove(student.id.as_str());
                if may_reuse_ids && may_be_two_people(student, &graded.student) {
                    self.ensure_forgotten(student, &graded.student)?;
                } else {
                    fill_gaps(student, &graded.student);
                }
            }
        }
        // Added work brings its own student along, for as long as its folder is there.
        absent.retain(|id| {
            let has_only_added_work = self.students[id].attempts.iter().all(Attempt::is_added);
            !self.forgets(id) && !has_only_added_work
        });
        for id in &absent {
            roster.students.push(self.students[id].student.clone());
        }
        roster.students.sort_by(|a, b| a.id.cmp(&b.id));
        Ok(absent.len())
    }

    /// Says whether another download may have one of these ids for another person, and the names would show it.
    fn may_reuse_ids(&self, roster: &Roster<'_>) -> bool {
        let has_passing_ids =
            |lms: &dyn Lms| lms.name() == Moodle.name() || lms.ids() == IdScope::Download;
        let earlier_students = self.students.values().map(|graded| &graded.student);
        roster.lms.is_some_and(has_passing_ids)
            && !is_anonymous(earlier_students)
            && !is_anonymous(roster.students.iter())
    }

    /// Fails if `student` would take over the attempts of `earlier`, who has their id and another name.
    fn ensure_forgotten(&self, student: &Student<'_>, earlier: &Student<'_>) -> Result<()> {
        if !self.forgets(&student.id) {
            bail!(
                "the id {} is {} in the marks folder and {} in these submissions, so one download may be \
                 from another assignment. Choose another --out, or add --forget-all to keep only these \
                 submissions. If it is one student with a new name, add --forget with that id",
                quote(&student.id),
                quote(&earlier.name),
                quote(&student.name)
            );
        }
        Ok(())
    }

    /// Fails if the download is from another platform, where the same number may be another person's.
    fn ensure_same_ids(&self, lms: Option<&dyn Lms>) -> Result<()> {
        if let (Some(earlier), Some(now)) = (self.lms, lms)
            && earlier.name() != now.name()
        {
            bail!(
                "the marks folder holds submissions from {}, and these are from {}, where the same id may be \
                 another student's. Choose another --out, or add --forget-all to keep only these submissions",
                earlier.name(),
                now.name()
            );
        }
        Ok(())
    }
}

/// Says whether two students with one id have different names. A pulled id is always one person's.
fn may_be_two_people(student: &Student<'_>, earlier: &Student<'_>) -> bool {
    if student.pulled.is_some() && earlier.pulled.is_some() {
        return false;
    }
    let is_no_name = |name: &str| matches!(letters(name).as_str(), "" | "participant");
    if is_no_name(&student.name) || is_no_name(&earlier.name) {
        return false;
    }
    letters(&student.name) != letters(&earlier.name)
        && name_key(&student.name) != name_key(&earlier.name)
}

fn student_meant(text: &str, known: &[Student<'_>]) -> Result<String> {
    if known.is_empty() {
        bail!("the marks folder holds no attempts yet");
    }
    matching_student(text, known)?.with_context(|| unknown_student(text, known))
}

/// Gives a student of this download what only an `earlier` run knew. An extension outlasts a resubmission.
fn fill_gaps(student: &mut Student<'_>, earlier: &Student<'_>) {
    student.deadlines = earlier.deadlines.clone();
    if student.name.is_empty() {
        student.name = earlier.name.clone();
    }
    if student.pulled.is_none() {
        student.pulled = earlier.pulled.clone();
    }
    if student.aliases.is_empty() {
        student.aliases = earlier.aliases.clone();
    }
}
