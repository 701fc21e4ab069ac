//! A pull brings files, times, teams, extensions and the roster, and `grader class` takes them.

use serde_json::Value;

use super::lab::*;
use crate::stand_in::Kind;
use crate::support::*;

#[test]
fn a_pulled_class_is_graded_with_its_times_teams_and_extensions() {
    for kind in BOTH {
        let lab = Lab::new(kind, LATE_POLICY);
        lab.lms.course().enrol(1006, "Student F");
        lab.lms.course().assignment(1).add_team(30, &[1004, 1005]);
        lab.lms
            .course()
            .assignment(1)
            .extend(1002, "2026-10-08T23:59:00Z");
        lab.lms.course().assignment(1).record(1005).override_due =
            "2026-10-06T23:59:00Z".parse().ok();
        for (team, user) in [(31, 1001), (32, 1002), (33, 1003)] {
            lab.lms.course().assignment(1).add_team(team, &[user]);
        }
        lab.hand_in(1001, ON_TIME, WRONG);
        lab.hand_in(1001, A_DAY_LATE, RIGHT);
        lab.hand_in(1002, A_DAY_LATE, RIGHT);
        lab.hand_in(1003, ON_TIME, WRONG);
        lab.hand_in(1004, "2026-10-08T09:00:00Z", RIGHT);

        let said = lab.pull();
        assert_has(
            &said,
            "6 students: 5 with work, 3 with an extension; 4 teams",
        );
        assert_has(&said, "5 new attempts downloaded");
        assert_eq!(
            lab.desk.read("class/team-31_2026-10-05T09-00-00Z/main.c"),
            WRONG
        );
        lab.run(
            "class lab class --out out --marks-only --similar-above 0",
            0,
        );
        assert_eq!(
            lab.desk.totals(),
            ["1001=9", "1002=10", "1003=0", "1004=8", "1005=8"]
        );
        assert_has(
            lab.desk.attention(),
            "Student F (1006) is in the course but has no submission.",
        );
        // Teammates hand in the same files, which must not count as similar work.
        let results: Value = serde_json::from_str(&lab.desk.read("out/results.json")).unwrap();
        let pairs = results["similar"].as_array().unwrap();
        let is_listed =
            |a: &str, b: &str| pairs.iter().any(|pair| pair["a"] == a && pair["b"] == b);
        assert!(is_listed("1001", "1002"), "{pairs:#?}");
        assert!(!is_listed("1004", "1005"), "{pairs:#?}");
    }
}

#[test]
fn a_later_pull_brings_only_what_is_new_and_removes_nobody() {
    for kind in BOTH {
        let lab = Lab::new(kind, LATE_POLICY);
        lab.hand_in(1001, A_DAY_LATE, RIGHT);
        lab.hand_in(1002, ON_TIME, WRONG);
        lab.hand_in(1003, ON_TIME, RIGHT);
        lab.pull_and_grade();
        assert_eq!(lab.desk.totals(), ["1001=9", "1002=0", "1003=10"]);
        assert_eq!(lab.count_requests(lab.lms.downloading()), 3);

        lab.lms
            .course()
            .assignment(1)
            .extend(1001, "2026-10-08T23:59:00Z");
        lab.hand_in(1002, A_DAY_LATE, RIGHT);
        lab.lms.course().withdraw(1003);
        assert_has(
            lab.pull(),
            "1 more left the course 1 new attempt downloaded",
        );
        assert_eq!(lab.count_requests(lab.lms.downloading()), 1);
        lab.grade();
        assert_eq!(lab.desk.totals(), ["1001=10", "1002=9", "1003=10"]);
        assert_has(
            lab.desk.attention(),
            "1003: This student has left the course.",
        );
    }
}

#[test]
fn a_name_from_the_server_cannot_leave_the_attempt_s_folder() {
    for kind in BOTH {
        let lab = Lab::new(kind, "");
        let absolute = lab.desk.path("absolute.c");
        let names = [
            "../../up.c",
            "..\\..\\up.c",
            absolute.to_str().unwrap(),
            "..",
            "a\0b",
            "src/main.c",
        ];
        let files = names.map(|name| (name, "text"));
        lab.lms
            .course()
            .assignment(1)
            .hand_in(1001, ON_TIME, &files);
        lab.pull();
        let folder = lab.desk.path("class/1001_2026-10-05T09-00-00Z");
        let entries = walkdir::WalkDir::new(lab.desk.path(""))
            .into_iter()
            .flatten();
        let written: Vec<_> = entries
            .filter(|entry| std::fs::read(entry.path()).is_ok_and(|bytes| bytes == b"text"))
            .collect();
        assert_eq!(written.len(), names.len());
        assert!(
            written
                .iter()
                .all(|entry| entry.path().starts_with(&folder))
        );
        // Only Moodle has folders within a submission.
        assert_eq!(folder.join("src/main.c").exists(), kind == Kind::Moodle);
    }
}

#[test]
fn a_moodle_draft_is_listed_and_not_graded() {
    let lab = Lab::new(Kind::Moodle, "");
    lab.hand_in(1001, ON_TIME, RIGHT);
    lab.lms.course().assignment(1).record(1001).attempts[0].is_draft = true;
    assert_has(lab.pull(), "1001 Student A: They have a draft in Moodle");
    assert_has(
        lab.run("class lab class --out out", 2),
        "holds no submissions",
    );
}

#[test]
fn a_folder_that_holds_something_else_is_refused() {
    let lab = Lab::new(Kind::Canvas, "");
    lab.hand_in(1001, ON_TIME, RIGHT);
    assert_has(
        lab.run("pull URL --out lab", 2),
        "holds files that `grader pull` did not write",
    );
    lab.pull();
    lab.lms
        .course()
        .add_assignment(2, "Lab 2", 20.0, "2026-10-12T23:59:00Z");
    let other = format!("pull {} --out class", lab.lms.url(2));
    assert_has(lab.run(&other, 2), "holds another assignment");

    // Without the manifest, the extensions would be lost.
    std::fs::remove_dir_all(lab.desk.path("class/.fairdice-pull")).unwrap();
    assert_has(
        lab.run("class lab class --out out", 2),
        "run `grader pull` again",
    );
    assert_has(lab.pull(), "0 new attempts");
}
