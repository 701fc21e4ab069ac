//! `--format lines`, read with the very settings that the manual gives for editors.

use regex::Regex;
use serde_json::Value;

use crate::support::*;

const SETTINGS: &str = "format = 1\nname = 'lab1'\n[build]\nlanguage = 'python'\n[[part]]\nid = 'main'\n\
    [[part.group]]\nid = 'shown'\npoints = 5\n[[part.group.case]]\nstdin = '3'\nstdout = '6'\n";
/// What it raises looks like an error in another file.
const CRASHING: &str = "n = int(input())\nraise OSError('first\\nother.py:9:1: error: second')\n";

/// Returns the manual's first block of code in this language.
fn from_manual(language: &str) -> String {
    let manual = std::fs::read_to_string(repository("docs/editors.md")).unwrap();
    let (_, rest) = manual.split_once(&format!("```{language}\n")).unwrap();
    rest.split_once("```").unwrap().0.to_owned()
}

fn lab() -> Desk {
    let desk = Desk::new();
    desk.write("lab1/assignment.toml", SETTINGS);
    desk
}

#[test]
fn the_manuals_problem_matcher_finds_one_problem_for_each_cause() {
    let tasks: Value = serde_json::from_str(&from_manual("json")).unwrap();
    let pattern = &tasks["tasks"][0]["problemMatcher"]["pattern"];
    let matcher = Regex::new(pattern["regexp"].as_str().unwrap()).unwrap();
    let desk = lab();
    for (source, line) in [(CRASHING, "2"), ("\n\nif x\n", "3")] {
        desk.write("work/my lab/main.py", source);
        let output = desk
            .grader("check lab1 work --format lines")
            .output()
            .unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        assert_eq!(printed.lines().count(), 1, "{printed}");
        let found = matcher.captures(printed.trim_end()).unwrap();
        let field = |name: &str| &found[pattern[name].as_u64().unwrap() as usize];
        assert_eq!(
            [field("file"), field("line")],
            ["work/my lab/main.py", line]
        );
    }
    desk.write("work/my lab/main.py", "print(2 * int(input()))\n");
    desk.grader("check lab1 work --format lines")
        .assert()
        .success()
        .stdout("");
}
