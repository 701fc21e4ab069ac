//! The two promises: scripts written for a release keep working, and what it stored opens whole.

use predicates::str::contains;
use serde_json::Value;

use crate::support::*;

/// These keys hold sentences and diagnoses, which may be improved. Each must keep only its type.
const FREE_TO_CHANGE: [&str; 9] = [
    "notes",
    "flags",
    "hint",
    "details",
    "output",
    "text",
    "reason",
    "attention",
    "mistake",
];

/// A desk with a copy of `tests/release`.
fn released() -> Desk {
    let desk = Desk::new();
    let root = repository("tests/release");
    for entry in walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap) {
        if entry.file_type().is_file() {
            let name = entry.path().strip_prefix(&root).unwrap().to_str().unwrap();
            desk.write(name, std::fs::read(entry.path()).unwrap());
        }
    }
    desk
}

/// Asserts that `new` has all that `old` has. It may have more keys. `path` is the keys that lead to both.
#[track_caller]
fn assert_kept(old: &Value, new: &Value, path: &str) {
    let key = path.rsplit('.').next().unwrap();
    match (old, new) {
        _ if FREE_TO_CHANGE.contains(&key) => {
            assert_eq!(
                std::mem::discriminant(old),
                std::mem::discriminant(new),
                "{path}"
            );
        }
        (Value::Object(old), Value::Object(new)) => {
            for (key, value) in old {
                let kept = new
                    .get(key)
                    .unwrap_or_else(|| panic!("{path}.{key} is gone"));
                assert_kept(value, kept, &format!("{path}.{key}"));
            }
        }
        (Value::Array(old), Value::Array(new)) => {
            assert_eq!(old.len(), new.len(), "{path}");
            for (old, new) in old.iter().zip(new) {
                assert_kept(old, new, path);
            }
        }
        _ => assert_eq!(old, new, "{path}"),
    }
}

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn its_assignment_and_snapshot_verify_untouched_and_a_change_still_shows() {
    let desk = released();
    let snapshot = desk.read("lab/snapshot.txt");
    desk.grader("verify lab")
        .assert()
        .success()
        .stdout(contains("is as stored"));
    assert_eq!(desk.read("lab/snapshot.txt"), snapshot);
    desk.write("lab/data/sum/edges/no-final-newline.in", "-4 2.5");
    desk.grader("verify lab")
        .assert()
        .code(1)
        .stdout(contains("differs in 1 case"));
    desk.grader("verify lab --accept").assert().success();
    desk.grader("verify lab").assert().success();
}

#[test]
#[ignore = "is slow: its programs use up their time"]
fn its_class_folder_is_regraded_to_the_same_marks() {
    let desk = released();
    let files = || {
        ["grades.csv", "gradebook.csv", "results.json"]
            .map(|name| desk.read(&format!("marks/{name}")))
    };
    let [grades, gradebook, results] = files();
    let mut regrade = desk.grader("class lab class --out marks --gradebook export.csv");
    regrade
        .assert()
        .success()
        .stdout(contains("No mark changed"))
        .stdout(contains("apply to 3 students"));
    let [new_grades, new_gradebook, new_results] = files();
    assert_eq!(grades, new_grades);
    assert_eq!(gradebook, new_gradebook);
    let [old, new] = [json(&results), json(&new_results)];
    assert_kept(&old, &new, "results");
    // The attention list may grow or shrink, but an item of it keeps its fields.
    assert_kept(&old["attention"][0], &new["attention"][0], "results");
}

#[test]
#[ignore = "is slow: its programs use up their time"]
fn its_machine_formats_keep_every_field_and_mark() {
    let desk = released();
    let tags =
        regex::Regex::new(r#"</?\w+| (?:name|classname|type|value|tests|failures|errors)="[^"]*""#)
            .unwrap();
    // The outline leaves out `<system-out>` and `<system-err>`, which the pattern cuts short at the hyphen.
    let outline = |xml: &str| {
        let found = tags.find_iter(xml).map(|tag| tag.as_str().to_owned());
        found
            .filter(|tag| !tag.ends_with("system"))
            .collect::<Vec<_>>()
    };
    for student in ["student-b", "student-c", "student-d"] {
        let both = |format: &str| {
            let new = desk.stdout(&format!("check lab class/{student} --format {format}"));
            (desk.read(&format!("formats/{student}.{format}")), new)
        };
        for (old, new) in ["json", "gradescope"].map(both) {
            assert_kept(&json(&old), &json(&new), student);
        }
        let (old, new) = both("junit");
        assert_eq!(outline(&old), outline(&new));
    }
}

#[test]
fn a_bundle_and_its_snapshot_give_the_marks_that_they_gave() {
    let desk = released();
    desk.grader("verify bundled/lab").assert().success();
    let right = desk.read("bundled/lab/answer.py");
    for (source, marks) in [
        (right.clone(), 7),
        (right.replace("side / 2", "side // 2"), 3),
        (right.replace("self.side = side", "self.side = 0"), 5),
    ] {
        desk.write("shapes.py", source);
        assert_eq!(desk.check("bundled/lab.zip shapes.py")["score"], marks);
    }
}

#[test]
#[ignore = "is slow: its programs use up their time"]
fn its_flags_and_exit_statuses_stay() {
    let desk = released();
    for line in desk.read("flags.txt").lines() {
        let words: Vec<_> = line.split(' ').collect();
        let binary = if words[0] == "grader" {
            GRADER
        } else {
            REFERENCE
        };
        let help = desk
            .process(binary, &format!("{} --help", words[1]))
            .output()
            .unwrap()
            .stdout;
        let help = String::from_utf8(help).unwrap();
        let offered: Vec<_> = help.split([' ', ',', '\n']).collect();
        assert!(
            words[2..].iter().all(|flag| offered.contains(flag)),
            "{line}:\n{help}"
        );
    }
    for (line, status) in [
        ("check lab class/student-a", 0),
        ("check lab class/student-b", 1),
        ("check lab class/nobody", 2),
        ("check lab", 2),
        ("cases lab --out cases --seed 3", 0),
        ("list lab", 0),
        ("class lab nowhere --out out", 2),
    ] {
        desk.grader(line).assert().code(status);
    }
}

#[test]
fn its_marked_class_takes_a_resubmission_and_counts_in_a_course() {
    let desk = released();
    let course =
        "format = 1\nname = 'cs'\nslip_days = 1\n[[assignment]]\nid = 'lab'\nmarks = 'marks'\n";
    desk.write("marked-class/course.toml", course);
    desk.grader("course marked-class/course.toml --out final")
        .assert()
        .success();
    assert_has(desk.read("final/grades.csv"), "Student A,100,100,");
    assert_has(desk.read("final/grades.csv"), "Student D,85,85,");

    // Only one student is in the new download, with the work that the release has seen.
    let work = "Student C_2003_assignsubmission_file/main.c";
    desk.write(
        &format!("again/{work}"),
        desk.read(&format!("marked-class/class/{work}")),
    );
    desk.grader("class marked-class/lab again --out marked-class/marks --marks-only")
        .assert()
        .success();
    // The release did not read student C's extension, which its stored worksheet has.
    assert_eq!(
        desk.read("marked-class/marks/grades.csv"),
        "student,name,main,total,late,adjustment,reason\n2001,Student A,20,18,yes,-2,1 day late\n\
         2002,Student B,6,4,,-2,Check what scanf returns\n2003,Student C,20,20,,,\n2004,Student D,17,17,,,\n"
    );
    assert!(
        !desk
            .read("marked-class/marks/results.json")
            .contains("\"attempts\"")
    );
}

/// This test compiles only while each public item keeps its path and signature.
#[test]
fn its_library_stays() {
    use fairdice::reference::{Error, dice, rolling, tug};
    let _: fn() -> std::process::ExitCode = fairdice::run_grader;
    let mut output = Vec::new();
    let results: [Result<(), Error>; 5] = [
        dice::run(dice::Part::One, &b"1 1"[..], &mut output),
        dice::run(dice::Part::Two, &b"1 1"[..], &mut output),
        rolling::run(1_u64, &b"1"[..], &mut output),
        tug::run(tug::Method::Exact, &b""[..], &mut output),
        tug::run(tug::Method::Simulate(1_u64), &b""[..], &mut output),
    ];
    assert!(results.iter().all(Result::is_ok));
    assert_has(String::from_utf8(output).unwrap(), "Probability of 1 = 1/1");
}
