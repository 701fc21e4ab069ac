//! A whole term on each stand-in, from pull to push to final grades.

use crate::stand_in::{Kind, StandIn};
use crate::support::{Desk, assert_has, echo};

const STUDENTS: std::ops::RangeInclusive<u64> = 1001..=1020;

// Each of these students has a story of their own in `Term::run`. All who come after `ABSENT` are ordinary.
const IMPROVER: u64 = 1001;
const LATE_RESUBMITTER: u64 = 1002;
const EXTENDED: u64 = 1003;
const TEAM: [u64; 2] = [1004, 1005];
const TWICE_LATE: u64 = 1006;
const WITHDRAWN: u64 = 1007;
const ABSENT: u64 = 1008;

const COURSE: &str = "format = 1\nname = 'cs101'\nslip_days = 1\n\
    letters = { A = 90, B = 80, C = 70, D = 60, F = 0 }\n\
    [[category]]\nid = 'labs'\nweight = 40\n[[category]]\nid = 'project'\nweight = 60\n\
    [[assignment]]\nid = 'lab1'\nmarks = 'marks/1'\ncategory = 'labs'\n\
    [[assignment]]\nid = 'lab2'\nmarks = 'marks/2'\ncategory = 'labs'\n\
    [[assignment]]\nid = 'project'\nmarks = 'marks/3'\ncategory = 'project'\n";

/// Each assignment is worth 10 in the grader and 20 on the platform. A day of lateness costs 20%.
struct Term {
    desk: Desk,
    lms: StandIn,
}

/// Gives the day in October on which an assignment is due.
fn due_day(assignment: u64) -> u64 {
    7 * assignment
}

/// Gives what the program of a student with no story of their own earns, of 10.
fn ordinary_marks(student: u64, assignment: u64) -> u32 {
    [10, 4, 10, 0, 10][((student + 2 * assignment) % 5) as usize]
}

impl Term {
    fn start(kind: Kind) -> Self {
        let lms = StandIn::start(kind);
        for (student, letter) in STUDENTS.zip('A'..) {
            lms.course().enrol(student, &format!("Student {letter}"));
        }
        Self {
            desk: Desk::with_echo(),
            lms,
        }
    }

    /// Opens an assignment on the platform, gives `lab` its deadline, and hands in the ordinary students' work.
    fn open(&self, assignment: u64) {
        let due = format!("2026-10-{:02}T23:59:00Z", due_day(assignment));
        self.lms
            .course()
            .add_assignment(assignment, "Lab", 20.0, &due);
        let settings = self.desk.read("lab/assignment.toml");
        let (without_policy, _) = settings.split_once("[late]").unwrap_or((&settings, ""));
        let policy =
            format!("[late]\ndeadline = {due}\nzone = 'UTC'\nper_day = '20%'\nattempts = 'best'\n");
        self.desk
            .write("lab/assignment.toml", format!("{without_policy}{policy}"));
        for student in ABSENT + 1..=*STUDENTS.end() {
            self.hand_in(student, assignment, 0, ordinary_marks(student, assignment));
        }
    }

    fn hand_in(&self, student: u64, assignment: u64, days_late: u64, marks: u32) {
        let time = format!("2026-10-{:02}T09:00:00Z", due_day(assignment) + days_late);
        let mut course = self.lms.course();
        course
            .assignment(assignment)
            .hand_in(student, &time, &[("main.c", &echo(marks))]);
    }

    fn all_right_on_time(&self, students: &[u64], assignment: u64) {
        for &student in students {
            self.hand_in(student, assignment, 0, 10);
        }
    }

    fn pull_grade_and_push(&self, assignment: u64) {
        let url = self.lms.url(assignment);
        for line in [
            format!("pull {url} --out pulled/{assignment}"),
            format!("class lab pulled/{assignment} --out marks/{assignment} --marks-only"),
            format!("push marks/{assignment} {url} --yes"),
        ] {
            self.lms.grader(&self.desk, &line).assert().success();
        }
    }

    fn run(&self) {
        self.open(1);
        self.hand_in(IMPROVER, 1, 0, 4);
        self.all_right_on_time(
            &[
                LATE_RESUBMITTER,
                EXTENDED,
                TEAM[0],
                TEAM[1],
                WITHDRAWN,
                ABSENT,
            ],
            1,
        );
        self.pull_grade_and_push(1);
        self.hand_in(IMPROVER, 1, 1, 10);
        self.hand_in(LATE_RESUBMITTER, 1, 3, 10);
        self.hand_in(TWICE_LATE, 1, 1, 10);
        self.pull_grade_and_push(1);

        self.open(2);
        self.all_right_on_time(
            &[IMPROVER, LATE_RESUBMITTER, TEAM[0], TWICE_LATE, WITHDRAWN],
            2,
        );
        self.hand_in(TEAM[1], 2, 0, 4);
        self.lms
            .course()
            .assignment(2)
            .extend(EXTENDED, "2026-10-17T23:59:00Z");
        self.hand_in(EXTENDED, 2, 3, 10);
        self.pull_grade_and_push(2);

        self.lms.course().withdraw(WITHDRAWN);
        self.open(3);
        self.lms.course().assignment(3).add_team(30, &TEAM);
        // Moodle takes all who have no team for one team, so each gets a team of their own.
        for student in STUDENTS.filter(|student| !TEAM.contains(student)) {
            self.lms
                .course()
                .assignment(3)
                .add_team(student, &[student]);
        }
        self.hand_in(TEAM[0], 3, 0, 4);
        self.all_right_on_time(&[IMPROVER, LATE_RESUBMITTER, EXTENDED, ABSENT], 3);
        self.hand_in(TWICE_LATE, 3, 2, 10);
        self.pull_grade_and_push(3);
    }
}

/// Gives a student's three percentages as they are pushed, which is before any slip day.
fn pushed(student: u64) -> [Option<u32>; 3] {
    match student {
        IMPROVER => [80, 100, 100].map(Some),
        LATE_RESUBMITTER | EXTENDED => [100, 100, 100].map(Some),
        _ if student == TEAM[0] => [100, 100, 40].map(Some),
        _ if student == TEAM[1] => [100, 40, 40].map(Some),
        TWICE_LATE => [80, 100, 60].map(Some),
        WITHDRAWN => [Some(100), Some(100), None],
        ABSENT => [Some(100), None, Some(100)],
        _ => [1, 2, 3].map(|assignment| Some(10 * ordinary_marks(student, assignment))),
    }
}

/// Works out a student's row of the final grades, in whole numbers and without the grader.
fn final_row(student: u64, letter: char) -> String {
    let [mut lab1, lab2, mut project] = pushed(student).map(Option::unwrap_or_default);
    match student {
        WITHDRAWN => return format!("{student},Student {letter},100,100,,,W"),
        IMPROVER => lab1 += 20,
        // The one slip day is worth 12 points of the total on the project, and only 4 on the lab.
        TWICE_LATE => project += 20,
        _ => {}
    }
    let total = (20 * lab1 + 20 * lab2 + 60 * project) / 100;
    let grade = match total {
        90.. => 'A',
        80.. => 'B',
        70.. => 'C',
        60.. => 'D',
        _ => 'F',
    };
    format!("{student},Student {letter},{lab1},{lab2},{project},{total},{grade}")
}

fn check_a_term(kind: Kind) {
    let term = Term::start(kind);
    term.run();
    for student in STUDENTS {
        for (assignment, percentage) in (1..).zip(pushed(student)) {
            assert_eq!(
                term.lms.course().grade(assignment, student),
                percentage.map(|percentage| f64::from(percentage / 5)),
                "{student} in {assignment}"
            );
        }
    }

    let desk = &term.desk;
    desk.write("course.toml", COURSE);
    desk.grader("course course.toml --out final")
        .assert()
        .success();
    let mut wanted = vec!["student,name,lab1,lab2,project,total,letter".to_owned()];
    wanted.extend(
        STUDENTS
            .zip('A'..)
            .map(|(student, letter)| final_row(student, letter)),
    );
    assert_eq!(
        desk.read("final/grades.csv").lines().collect::<Vec<_>>(),
        wanted
    );
    assert_has(
        desk.read(&format!("final/feedback/{TWICE_LATE}.html")),
        "1 slip day raised it from 6",
    );
}

#[test]
fn a_term_on_canvas_ends_in_the_right_grades() {
    check_a_term(Kind::Canvas);
}

#[test]
fn a_term_on_moodle_ends_in_the_right_grades() {
    check_a_term(Kind::Moodle);
}
