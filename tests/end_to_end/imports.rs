//! Other systems' assignments: GitHub Classroom's, pairs of files, and the helpers for Kattis packages.

use predicates::str::contains;
use serde_json::{Value, json};

use crate::support::*;

pub const SUM: &str = "print(sum(map(int, input().split())))\n";

/// A package in `p` with these files. Each of `cases` reads its own number, from 1, and must print it.
pub fn package(files: &[(&str, &str)], cases: &[&str]) -> Desk {
    let desk = Desk::new();
    desk.write("p/problem.yaml", "");
    for (index, case) in cases.iter().enumerate() {
        let number = format!("{}\n", index + 1);
        desk.write(&format!("p/data/{case}.in"), &number)
            .write(&format!("p/data/{case}.ans"), &number);
    }
    for (path, text) in files {
        desk.write(&format!("p/{path}"), text);
    }
    desk
}

/// A program for `package` that is wrong on the cases with these numbers.
pub fn failing(numbers: &[u32]) -> String {
    format!("n = int(input())\nprint(0 if n in {numbers:?} else n)\n")
}

#[track_caller]
pub fn assert_refused(desk: &Desk, source: &str, cause: &str) {
    desk.grader(&format!("import {source} --out lab"))
        .assert()
        .code(2)
        .stderr(contains(cause));
    assert!(!desk.path("lab").exists());
}

/// Imports into `lab`, verifies that, and returns what the import said, as one line.
#[track_caller]
pub fn imported(desk: &Desk, source: &str) -> String {
    let import = desk
        .grader(&format!("import {source} --out lab"))
        .assert()
        .success();
    desk.grader("verify lab").assert().success();
    let said = String::from_utf8_lossy(&import.get_output().stdout);
    let words: Vec<_> = said.split_whitespace().collect();
    words.join(" ")
}

/// The mark of a Python source under the imported assignment.
pub fn score(desk: &Desk, source: &str) -> Value {
    desk.without_lines("lab").part("a.py", source)["score"].clone()
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn a_scored_package_keeps_its_groups_flags_and_examples() {
    for (problem, name, easy, hard) in [
        (
            "type: scoring\nvalidator_flags: float_tolerance 0.1",
            "testdata.yaml",
            "accept_score: 30\ngrader_flags: min",
            "accept_score: 35",
        ),
        (
            "problem_format_version: 2025-09\ntype: [scoring]\nlimits: {time_limit: 1.5}",
            "test_group.yaml",
            "max_score: 30\noutput_validator_args: [float_tolerance, 0.1]",
            "max_score: 70\nscore_aggregation: sum",
        ),
    ] {
        let desk = Desk::new();
        desk.write("p/problem.yaml", problem)
            .write(&format!("p/data/secret/easy/{name}"), easy)
            .write(&format!("p/data/secret/hard/{name}"), hard);
        for (case, input, answer) in [
            ("easy/1", "1 1", "2.01"),
            ("hard/1", "1 -1", "0"),
            ("hard/2", "1 2 3", "6"),
        ] {
            desk.write(&format!("p/data/secret/{case}.in"), input)
                .write(&format!("p/data/secret/{case}.ans"), answer);
        }
        let two_only = SUM.replace("split()", "split()[:2]");
        desk.write("p/submissions/accepted/a.py", SUM)
            .write("p/submissions/partially_accepted/b.py", &two_only)
            .write("p/submissions/run_time_error/c.py", "exit(3)");
        desk.write("p/submissions/accepted/a.hs", "")
            .write("p/input_validators/v.py", "open('ran', 'w')");
        let said = imported(&desk, "p");
        assert_has(&said, "a.hs: not in C");
        assert_has(&said, "input_validators: inputs are not validated");
        assert!(!desk.path("ran").exists());
        assert_eq!([score(&desk, SUM), score(&desk, &two_only)], [100, 65]);
    }
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn a_custom_validator_gets_its_flags() {
    let desk = Desk::new();
    let judge = "import sys\nsys.exit(42 if int(input()) % int(sys.argv[4]) == 0 else 43)\n";
    let files = [
        ("p/problem.yaml", "validation: custom\nvalidator_flags: 3"),
        ("p/output_validators/v/v.py", judge),
        ("p/data/secret/1.in", ""),
        ("p/data/secret/1.ans", "3"),
    ];
    imported(desk.write("p.zip", zip(&files)), "p.zip");
    assert_eq!(
        [score(&desk, "print(9)"), score(&desk, "print(8)")],
        [100, 0]
    );
}

#[test]
fn a_classroom_file_keeps_its_comparisons_and_points_and_lists_the_rest() {
    let desk = Desk::new();
    let test = |name, run, output, comparison, points| {
        json!({
            "name": name, "setup": "touch ran", "run": run, "input": "2 3", "output": output,
            "comparison": comparison, "timeout": 10, "points": points
        })
    };
    let tests = [
        test("Exact", "python3 a.py", "5", "exact", 1),
        test("Within", "python3 a.py --verbose", "5", "included", 2),
        test("Shape", "echo '4 4' | python a.py", "^[0-9]$", "regex", 4),
        test("Script", "bash test.sh", "", "included", 0),
    ];
    desk.write(
        "repo/.github/classroom/autograding.json",
        json!({ "tests": tests }).to_string(),
    );
    let said = imported(&desk, "repo/.github/classroom/autograding.json");
    assert_has(&said, "\"Script\" (0 points)");
    assert_has(&said, "touch ran");
    assert!(!desk.path("ran").exists());
    assert_eq!(
        [
            score(&desk, SUM),
            score(&desk, "print(55)"),
            score(&desk, "print(5)\nprint(1)"),
            score(&desk, "print(5)\nexit(1)")
        ],
        [7, 2, 2, 0]
    );
}

#[test]
fn a_classroom_test_whose_points_cannot_be_kept_is_refused_by_name() {
    for (run, points, cause) in [
        (
            "python3 a.py",
            json!("2,5"),
            "\"Odd\": \"2,5\" is not a number of points",
        ),
        (
            "python3 a.py",
            json!("inf"),
            "\"Odd\": \"inf\" is not a number of points",
        ),
        (
            "python3 a.py",
            json!(-1),
            "\"Odd\": -1 is not a number of points",
        ),
        ("bash test.sh", json!(8), "\"Odd\" (8 points)"),
    ] {
        let tests = json!([
            { "name": "Odd", "run": run, "output": "5", "points": points },
            { "name": "Plain", "run": "python3 a.py", "output": "5", "points": "3" },
        ]);
        let desk = Desk::new();
        desk.write("autograding.json", json!({ "tests": tests }).to_string());
        assert_refused(&desk, "autograding.json", cause);
    }
}

#[test]
fn classrooms_exact_is_a_whole_output_that_is_trimmed_as_there() {
    let desk = Desk::new();
    let tests = json!([{ "name": "T", "run": "python3 a.py", "output": "  *\r\n (*)\n", "comparison": "exact", "points": 10 }]);
    desk.write("autograding.json", json!({ "tests": tests }).to_string());
    imported(&desk, "autograding.json");
    assert!(!desk.read("lab/assignment.toml").contains("matches"));
    for (printed, marks) in [
        (r"  *\n (*)", 10),
        (r"\n*\n (*) \n", 10),
        (r"  * \n (*)", 0),
        (r"  *\n(*)", 0),
    ] {
        assert_eq!(
            score(&desk, &format!("print('{printed}')")),
            marks,
            "{printed}"
        );
    }
    let report = desk.write("a.py", "print('  *')").check("lab a.py");
    assert_eq!(failure(&report)["expected"], "  *\n (*)\n");
}

#[test]
fn classroom_tests_with_no_output_or_inner_anchors_mean_what_they_do_there() {
    let desk = Desk::new();
    let tests = json!([
        { "name": "Runs", "run": "python3 a.py", "output": "", "comparison": "exact", "points": 1 },
        { "name": "Silent", "run": "python3 a.py", "input": "1", "output": "", "comparison": "exact", "points": 2 },
        { "name": "Either", "run": "python3 a.py", "output": "^yes$|^no$", "comparison": "regex", "points": 4 },
    ]);
    desk.write("autograding.json", json!({ "tests": tests }).to_string());
    desk.grader("import autograding.json --out lab")
        .assert()
        .success();
    desk.grader("verify lab")
        .assert()
        .code(1)
        .stdout(contains("an empty submission earns 3 of 7"));
    for (program, marks) in [
        ("exit(1)", 0),
        ("exit(0)", 3),
        ("print('no')", 5),
        ("print('yes\\nno')", 1),
    ] {
        assert_eq!(score(&desk, program), marks, "{program}");
    }
}

#[test]
fn pairs_become_cases_and_a_stray_file_is_listed() {
    let desk = Desk::new();
    desk.write("t/input/1.txt", "1 2\r\n")
        .write("t/expected/1.txt", utf16("3\r\n"))
        .write("t/input/2.txt", "2 2\n")
        .write("t/expected/2.txt", "4")
        .write("t/input/3.txt", "");
    assert_has(imported(&desk, "t"), "input/3.txt: it has no output");
    assert_eq!([score(&desk, SUM), score(&desk, "print(4)")], [100, 50]);
    desk.grader("import t --out lab")
        .assert()
        .code(2)
        .stderr(contains("exists already"));
    desk.write("none/notes.txt", "")
        .grader("import none --out other")
        .assert()
        .code(2)
        .stderr(contains("no pairs"));
}

#[test]
fn quoted_separators_are_arguments_and_suites_of_one_name_stay_apart() {
    let desk = Desk::new();
    let tests = json!([
        { "name": "Quoted", "run": "rm -f x;python3 a.py 'a; b&&c' ';'", "output": "a; b&&c ;", "comparison": "exact", "points": 1 },
        { "name": "One", "run": "python3 -m unittest one/test_a.py", "points": 2 },
        { "name": "Two", "run": "python3 -m unittest two/test_a.py", "points": 4 },
    ]);
    desk.write(
        "repo/autograding.json",
        json!({ "tests": tests }).to_string(),
    );
    for (folder, value) in [("one", 1), ("two", 2)] {
        desk.write(&format!("repo/{folder}/test_a.py"), format!("import unittest, a\nclass T(unittest.TestCase):\n    def test(self):\n        self.assertEqual(a.N, {value})\n"));
    }
    desk.grader("import repo --out lab").assert().success();
    assert_eq!(
        score(
            &desk,
            "import sys\nN = 1\nif __name__ == '__main__':\n    print(*sys.argv[1:])\n"
        ),
        3
    );
}

#[test]
fn a_suite_brings_the_helpers_in_its_folder_of_tests() {
    let desk = Desk::new();
    let tests = json!([{ "name": "T", "run": "python3 -m unittest tests/test_a.py", "points": 2 }]);
    let suite = "import unittest, a, wanted\nclass T(unittest.TestCase):\n    \
        def test(self):\n        self.assertEqual(a.N, wanted.N)\n";
    desk.write(
        "repo/autograding.json",
        json!({ "tests": tests }).to_string(),
    );
    desk.write("repo/tests/test_a.py", suite)
        .write("repo/tests/wanted.py", "N = 7");
    imported(&desk, "repo");
    assert_eq!([score(&desk, "N = 7"), score(&desk, "N = 1")], [2, 0]);
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn a_folders_name_hides_cases_only_if_it_sets_them_apart() {
    let desk = Desk::new();
    desk.write("t/private-course/a/1.in", "1")
        .write("t/private-course/a/1.out", "1");
    assert_has(imported(&desk, "t"), "students will see these cases");
    assert!(!desk.read("lab/assignment.toml").contains("hidden"));
    desk.write("t/open/1.in", "1")
        .write("t/open/1.out", "1")
        .grader("import t --out other")
        .assert()
        .success();
    assert_eq!(
        desk.read("other/assignment.toml")
            .matches("hidden = true")
            .count(),
        1
    );
}
