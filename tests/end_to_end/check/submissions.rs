//! What `grader check` takes as a submission, and what it refuses.

use assert_cmd::assert::OutputAssertExt;
use predicates::str::contains;
use serde_json::json;

use crate::support::*;

fn right_parts() -> [String; 2] {
    ["part1/accepted/convolution", "part2/accepted/selection"].map(example)
}

#[test]
fn files_folders_and_zips_find_their_parts() {
    let desk = Desk::new();
    let [one, two] = right_parts();
    desk.write("a/Part 1.CPP", &one)
        .write("a/-l'été \"q2\".cpp", &two)
        .write("a.zip", zip(&[("w/p1.cpp", &one), ("w/p2.cpp", &two)]));
    for paths in ["a", "a.zip", "'a/Part 1.CPP' a.zip"] {
        desk.grader(&format!("check dice {paths}"))
            .assert()
            .success()
            .stdout(contains("100/100"));
    }
    let alone = desk.check("dice 'a/Part 1.CPP'");
    assert_eq!(alone["parts"].as_array().unwrap().len(), 2);
    assert_eq!(alone["parts"][0]["score"], 50);
    assert_eq!(alone["parts"][1]["score"], 0);
    assert_eq!(alone["parts"][1]["verdict"], "missing");
}

#[test]
#[ignore = "is slow: it compiles much C++"]
fn names_that_do_not_tell_are_matched_by_the_samples() {
    let desk = Desk::new();
    let [one, _] = right_parts();
    desk.write("a/Source.cpp", example("part2/wrong_answer/not-reduced"))
        .write("b/Source.cpp", one);
    let report = desk.check("dice a b");
    assert_eq!(report["parts"][0]["files"], json!(["b/Source.cpp"]));
    assert_has(&report["parts"][1]["notes"], "matched by the samples");
}

#[test]
fn commands_and_executables_are_graded() {
    let desk = Desk::new();
    for (assignment, part, command) in [
        ("dice", "part2", "part2"),
        ("rolling-dice", "main", "rolling-dice"),
        ("tug-of-war", "main", "tug-of-war"),
    ] {
        desk.grader(&format!(
            "check {assignment} --seed 9 --part {part} -- '{REFERENCE}' {command}"
        ))
        .assert()
        .success();
    }
    desk.write("a.cpp", &right_parts()[0]);
    desk.process("g++", "-o part1 a.cpp").assert().success();
    assert_eq!(desk.check("dice part1 --part part1")["score"], 50);
}

#[test]
fn an_executable_seeded_from_the_real_clock_keeps_its_marks() {
    let desk = Desk::new();
    let source = repository("cases/rolling-dice/solutions/accepted/plain.c");
    desk.process("gcc", &format!("-o rolls '{}'", source.display()))
        .assert()
        .success();
    let report = desk.check("rolling-dice rolls");
    assert_eq!(report["score"], 100);
    assert_has(&report["parts"][0]["flags"], "could not be decided");
}

#[test]
fn wrong_calls_name_their_cause() {
    let desk = Desk::new();
    desk.write("a.cpp", "").write("a.zip", "not a zip");
    for (line, cause) in [
        ("check dise a.cpp", "did you mean `dice`?"),
        ("check dice b.cpp", "cannot read b.cpp"),
        ("check dice a.zip", "it is not a zip"),
        ("check dice a.cpp --part 3", "it has part1, part2"),
        ("check dice -- true", "--part part1"),
        (
            "check dice a.cpp --part part1 --input 13",
            "the reference refuses this input",
        ),
    ] {
        desk.grader(line).assert().code(2).stderr(contains(cause));
    }
}
