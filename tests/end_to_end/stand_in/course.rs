//! What a stand-in knows: one course, its students, and what they handed in and were given.

use std::collections::BTreeMap;

use jiff::Timestamp;

pub const COURSE: u64 = 12;
pub const TEACHER: u64 = 7;

#[derive(Default)]
pub struct Course {
    pub students: BTreeMap<u64, Student>,
    pub assignments: BTreeMap<u64, Assignment>,
    /// Canvas takes this percentage of the maximum off for each day that work is late.
    pub late_deduction: Option<f64>,
    /// Canvas gives the address of a list's next page on another host.
    pub pages_lead_elsewhere: bool,
    /// Canvas ignores `include[]`, as it does for a token of a limited developer key.
    pub drops_includes: bool,
    /// These are Canvas's uploaded files and Moodle's draft areas. The id is the index plus one.
    pub uploads: Vec<Vec<File>>,
}

pub struct Student {
    pub name: String,
    pub login: String,
    pub is_withdrawn: bool,
}

pub struct Assignment {
    pub id: u64,
    pub title: String,
    pub points: f64,
    pub due: Timestamp,
    pub teams: BTreeMap<u64, Vec<u64>>,
    /// Canvas gives a grade to one member of a team, and not to all.
    pub grades_individually: bool,
    /// Canvas posts grades manually, or Moodle uses a marking workflow.
    pub withholds_grades: bool,
    /// Moodle has the feedback type "Feedback files" on.
    pub takes_feedback_files: bool,
    /// Moodle has its own penalties for late work on.
    pub has_grade_penalty: bool,
    /// Moodle opens a new attempt whenever one is graded.
    pub reopens_when_graded: bool,
    records: BTreeMap<u64, Record>,
}

/// All that an assignment holds for one student.
#[derive(Clone, Default)]
pub struct Record {
    pub attempts: Vec<Attempt>,
    /// This is an override in Canvas, and a granted extension in Moodle.
    pub extension: Option<Timestamp>,
    /// This is a user override in Moodle.
    pub override_due: Option<Timestamp>,
    /// This is the grade as it was entered. In Moodle it is that of the last attempt that was handed in.
    pub grade: Option<f64>,
    /// Canvas gave the grade itself, for missing work.
    pub is_automatic: bool,
    pub is_excused: bool,
    pub is_overridden_in_gradebook: bool,
    /// Moodle has opened a further attempt, which is still empty.
    pub is_reopened: bool,
    pub late_status: Option<String>,
    pub workflow_state: String,
    /// Canvas adds a comment each time. Moodle has at most one, which holds all feedback files.
    pub comments: Vec<Comment>,
}

#[derive(Clone)]
pub struct Attempt {
    pub time: Timestamp,
    pub files: Vec<File>,
    /// Moodle has the files, but the student has not submitted them.
    pub is_draft: bool,
}

#[derive(Clone, Default)]
pub struct Comment {
    pub text: String,
    pub files: Vec<File>,
}

#[derive(Clone)]
pub struct File {
    pub name: String,
    pub bytes: Vec<u8>,
}

impl Course {
    /// Enrols a student, whose login is their name in lower case with dashes.
    pub fn enrol(&mut self, id: u64, name: &str) {
        let student = Student {
            name: name.to_owned(),
            login: name.to_lowercase().replace(' ', "-"),
            is_withdrawn: false,
        };
        self.students.insert(id, student);
    }

    pub fn withdraw(&mut self, id: u64) {
        self.students.get_mut(&id).unwrap().is_withdrawn = true;
    }

    pub fn add_assignment(&mut self, id: u64, title: &str, points: f64, due: &str) {
        let assignment = Assignment {
            id,
            title: title.to_owned(),
            points,
            due: due.parse().unwrap(),
            teams: BTreeMap::new(),
            grades_individually: false,
            withholds_grades: false,
            takes_feedback_files: true,
            has_grade_penalty: false,
            reopens_when_graded: false,
            records: BTreeMap::new(),
        };
        self.assignments.insert(id, assignment);
    }

    pub fn assignment(&mut self, id: u64) -> &mut Assignment {
        self.assignments.get_mut(&id).unwrap()
    }

    pub fn enrolled(&self) -> Vec<u64> {
        let active = self
            .students
            .iter()
            .filter(|(_, student)| !student.is_withdrawn);
        active.map(|(&id, _)| id).collect()
    }

    /// Gives the grade that counts, after Canvas's own deduction.
    pub fn grade(&self, assignment: u64, user: u64) -> Option<f64> {
        let assignment = &self.assignments[&assignment];
        Some(assignment.read(user).grade? - self.deducted(assignment, user).unwrap_or(0.0))
    }

    /// Gives what Canvas's late policy takes off a grade, if the work counts as late.
    pub fn deducted(&self, assignment: &Assignment, user: u64) -> Option<f64> {
        const SECONDS_IN_A_DAY: f64 = 86_400.0;
        let days = (assignment.seconds_late(user)? as f64 / SECONDS_IN_A_DAY).ceil();
        let share = days * self.late_deduction.unwrap_or(0.0) / 100.0;
        Some((share * assignment.points).min(assignment.read(user).grade?))
    }
}

impl Assignment {
    /// Gives a student's record, to be changed.
    pub fn record(&mut self, user: u64) -> &mut Record {
        self.records.entry(user).or_default()
    }

    /// Gives a copy of a student's record, which is empty if nothing has happened to them.
    pub fn read(&self, user: u64) -> Record {
        self.records.get(&user).cloned().unwrap_or_default()
    }

    pub fn add_team(&mut self, id: u64, members: &[u64]) {
        self.teams.insert(id, members.to_vec());
    }

    pub fn team_of(&self, user: u64) -> Option<u64> {
        let mut teams = self.teams.iter();
        teams
            .find(|(_, members)| members.contains(&user))
            .map(|(&id, _)| id)
    }

    /// Lists the student and any teammates.
    pub fn with_teammates(&self, user: u64) -> Vec<u64> {
        self.team_of(user)
            .map_or(vec![user], |team| self.teams[&team].clone())
    }

    /// Adds an attempt for the student and their team. In Moodle a name may have folders before it.
    pub fn hand_in(&mut self, user: u64, time: &str, files: &[(&str, &str)]) {
        let file = |&(name, text): &(&str, &str)| File {
            name: name.to_owned(),
            bytes: text.into(),
        };
        let attempt = Attempt {
            time: time.parse().unwrap(),
            files: files.iter().map(file).collect(),
            is_draft: false,
        };
        for member in self.with_teammates(user) {
            let record = self.record(member);
            record.attempts.push(attempt.clone());
            record.late_status = None;
            if record.is_reopened {
                record.is_reopened = false;
                record.grade = None;
                record.comments.clear();
            }
        }
    }

    pub fn extend(&mut self, user: u64, until: &str) {
        self.record(user).extension = Some(until.parse().unwrap());
    }

    /// Gives a student's due date in Canvas.
    pub fn due_for(&self, user: u64) -> Timestamp {
        let record = self.read(user);
        record.extension.or(record.override_due).unwrap_or(self.due)
    }

    /// Says how late the work is, if it counts as late in Canvas.
    pub fn seconds_late(&self, user: u64) -> Option<i64> {
        let record = self.read(user);
        let seconds = record.attempts.last()?.time.as_second() - self.due_for(user).as_second();
        if seconds <= 0 || record.late_status.is_some() {
            return None;
        }
        Some(seconds)
    }

    /// Lists the feedback files that a student has, the oldest first.
    pub fn feedback(&self, user: u64) -> Vec<File> {
        let comments = self.read(user).comments.into_iter();
        comments.flat_map(|comment| comment.files).collect()
    }
}
