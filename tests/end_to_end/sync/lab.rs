//! A small assignment on a stand-in, and short ways to pull, grade and push it.

use std::process::Output;

use crate::stand_in::{Kind, StandIn, TOKEN};
use crate::support::{Desk, RIGHT, WRONG};

pub const BOTH: [Kind; 2] = [Kind::Canvas, Kind::Moodle];
pub const LATE_POLICY: &str = "[late]\ndeadline = 2026-10-05T23:59:00Z\nzone = 'UTC'\nper_day = 1";
pub const ON_TIME: &str = "2026-10-05T09:00:00Z";
pub const A_DAY_LATE: &str = "2026-10-06T09:00:00Z";

/// The assignment is worth 10 on the desk and 20 on the platform. Its students are 1001 to 1005.
pub struct Lab {
    pub desk: Desk,
    pub lms: StandIn,
}

impl Lab {
    /// Makes a lab in which nobody has handed in. `tables` go into the assignment's settings.
    pub fn new(kind: Kind, tables: &str) -> Self {
        let lms = StandIn::start(kind);
        for (id, letter) in (1001..).zip('A'..='E') {
            lms.course().enrol(id, &format!("Student {letter}"));
        }
        lms.course()
            .add_assignment(1, "Lab 1", 20.0, "2026-10-05T23:59:00Z");
        Self {
            desk: Desk::with_sum(tables),
            lms,
        }
    }

    /// Makes a lab that is pulled and graded, in which 1001 has full marks and 1002 has none.
    pub fn graded(kind: Kind) -> Self {
        let lab = Self::new(kind, "");
        lab.hand_in(1001, ON_TIME, RIGHT);
        lab.hand_in(1002, ON_TIME, WRONG);
        lab.pull_and_grade();
        lab
    }

    pub fn hand_in(&self, user: u64, time: &str, source: &str) {
        self.lms
            .course()
            .assignment(1)
            .hand_in(user, time, &[("main.c", source)]);
    }

    /// Gives a command line with the assignment's address in place of `URL`.
    pub fn line(&self, line: &str) -> String {
        line.replace("URL", &self.lms.url(1))
    }

    /// Runs the grader, checks its exit status, and gives all that it printed.
    #[track_caller]
    pub fn run(&self, line: &str, status: i32) -> String {
        let output = self
            .lms
            .grader(&self.desk, &self.line(line))
            .output()
            .unwrap();
        let text = printed(&output);
        assert_eq!(
            output.status.code(),
            Some(status),
            "{:?}: {text}",
            self.lms.kind
        );
        assert!(!text.contains(TOKEN), "{text}");
        assert_eq!(self.lms.leaks(), [""; 0]);
        text
    }

    #[track_caller]
    pub fn pull(&self) -> String {
        self.run("pull URL --out class", 0)
    }

    #[track_caller]
    pub fn grade(&self) {
        self.run("class lab class --out out --marks-only", 0);
    }

    #[track_caller]
    pub fn pull_and_grade(&self) {
        self.pull();
        self.grade();
    }

    #[track_caller]
    pub fn push(&self, flags: &str) -> String {
        self.run(&format!("push out URL {flags}"), 0)
    }

    /// Gives the grades that count, in the order of the students, with `-` for none.
    pub fn grades(&self) -> String {
        let course = self.lms.course();
        let mut grades = Vec::new();
        for &user in course.students.keys() {
            grades.push(match course.grade(1, user) {
                Some(grade) => grade.to_string(),
                None => "-".to_owned(),
            });
        }
        grades.join(" ")
    }

    /// Gives the number of each student's feedback files.
    pub fn pages(&self) -> Vec<usize> {
        let course = self.lms.course();
        let users = course.students.keys();
        users
            .map(|&user| course.assignments[&1].feedback(user).len())
            .collect()
    }

    /// Counts the requests that hold `text`, since the requests were last counted.
    pub fn count_requests(&self, text: &str) -> usize {
        self.lms
            .requests()
            .iter()
            .filter(|line| line.contains(text))
            .count()
    }
}

/// Joins what a command printed into one line, so that a test need not know where lines are wrapped.
pub fn printed(output: &Output) -> String {
    let bytes = [&output.stdout[..], &output.stderr[..]].concat();
    let text = String::from_utf8(bytes).unwrap();
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
