//! What an author's command needs from the machine, and whose fault it is if that is missing.

use predicates::str::contains;

use crate::support::*;

#[test]
fn a_tool_that_is_missing_is_never_a_zero() {
    let desk = Desk::with_part("", &groups_of(&["command = 'no-such-tool test'"]));
    let refusal = desk
        .write("main.c", RIGHT)
        .grader("check lab main.c")
        .assert()
        .code(2);
    refusal.stderr(contains("`no-such-tool`, which is not installed"));

    for keys in [
        "command = 'cd . && no-such-tool test'",
        "command = 'cd . && no-such-tool; echo passed 0'\nscore = 'passed (.*)'",
        "command = 'timeout 5 no-such-tool'",
        // With these two flags, Python finds no installed package.
        "command = 'python3 -I -S -m pytest 2>&1 | tail -3'",
        "command = \"python3 -I -S -c 'import pytest'\"",
        "command = 'python3 -I -S -m pytest; echo passed 0'\nscore = 'passed (.*)'",
    ] {
        let part =
            Desk::with_part("language = 'python'", &groups_of(&[keys])).part("main.py", "print(1)");
        assert_eq!(part["verdict"], "grader_error", "{keys}");
        assert!(part["score"].is_null());
    }
}

#[test]
fn what_only_the_students_program_lacks_is_not_the_machines_fault() {
    for keys in [
        "command = 'python3 -m absent_package'",
        "command = 'sh ./main.py'",
        "command = 'python3 main.py; echo passed 0'\nscore = 'passed (.*)'",
    ] {
        let desk = Desk::with_part("", &groups_of(&[keys]));
        let part = desk.part("main.py", "import os\nos.system('pause')");
        assert_eq!(part["score"], 0, "{keys}");
    }
}

const CALC: &str = "def double(n): return 2 * n";

fn with_script(part_keys: &str, name: &str, script: &str) -> Desk {
    let desk = Desk::with_part("language = 'python'", part_keys);
    desk.write(&format!("lab/{name}"), script);
    desk
}

fn assert_no_mark(part: &serde_json::Value, cause: &str) {
    assert_eq!(part["verdict"], "grader_error", "{part:#}");
    assert!(part["score"].is_null());
    assert!(part.to_string().contains(cause), "{part:#}");
}

#[test]
fn a_library_that_the_authors_script_lacks_is_never_a_zero() {
    for files in ["", "files = ['calc.py']\n"] {
        for (keys, script) in [
            ("command = 'python3 mark.py'", "import absent_lib, calc"),
            (
                "command = 'python3 mark.py 2>&1; echo got 0'\nscore = 'got (.*)'",
                "from absent_lib.parts import x\nPROGRAM = 'calc.py'",
            ),
            ("command = 'python3 -m absent_lib calc.py mark.py'", ""),
        ] {
            let desk = with_script(&format!("{files}{}", groups_of(&[keys])), "mark.py", script);
            assert_no_mark(&desk.part("calc.py", CALC), "`absent_lib`");
        }
    }
}

#[test]
fn a_module_that_the_student_should_have_written_is_the_students_fault() {
    let group = groups_of(&["command = 'python3 mark.py'"]);
    let desk = with_script(&group, "mark.py", "import calc");
    assert_eq!(desk.part("calc.py", CALC)["score"], 1);
    assert_eq!(desk.part("calculator.py", CALC)["score"], 0);
    assert_eq!(desk.part("calc.py", "import my_helpers")["score"], 0);

    let files = format!("files = ['calc.py']\noptional_files = ['extra.py']\n{group}");
    let desk = with_script(&files, "mark.py", "import calc, extra");
    assert_eq!(desk.part("calc.py", CALC)["score"], 0);
}

#[test]
fn a_script_that_cannot_be_started_is_never_a_zero() {
    for (script, cause) in [
        ("#!/no/such/shell\ntrue\n", "#!/no/such/shell"),
        ("#!/bin/sh\r\ntrue\r\n", "Windows line endings"),
    ] {
        for keys in [
            "command = './mark'",
            "command = 'timeout 5 ./mark'",
            "command = 'bash -c ./mark 2>&1 | tail -1'",
        ] {
            let desk = with_script(&groups_of(&[keys]), "mark", script);
            assert_no_mark(&desk.part("calc.py", CALC), cause);
        }
    }
}

#[test]
fn a_build_or_a_run_that_lacks_a_library_is_never_a_zero() {
    let group = groups_of(&["case = [{ stdout = 'x' }]"]);
    for keys in [
        "build = 'python3 drive.py'\nrun = 'python3 calc.py'",
        "run = 'python3 drive.py'",
    ] {
        let part_keys = format!("files = ['calc.py']\n{keys}\n{group}");
        let desk = with_script(&part_keys, "drive.py", "import absent_lib");
        assert_no_mark(&desk.part("calc.py", CALC), "`absent_lib`");
    }
}

#[test]
#[ignore = "needs Node.js"]
fn a_package_that_a_script_in_javascript_lacks_is_never_a_zero() {
    let group = groups_of(&["command = 'node mark.js'"]);
    let desk = Desk::with_part(
        "language = 'javascript'",
        &format!("files = ['calc.js']\n{group}"),
    );
    desk.write("lab/mark.js", "require('./calc'); require('absent-lib');");
    assert_no_mark(&desk.part("calc.js", "let x = 1;"), "`absent-lib`");
    assert_eq!(desk.part("calc.js", "require('my-own');")["score"], 0);
}

#[test]
fn a_tool_that_the_authors_script_starts_is_never_a_zero() {
    for (keys, script) in [
        (
            "command = 'python3 mark'",
            "import subprocess\nsubprocess.run(['absent-tool'])",
        ),
        (
            "command = './mark'\nscore = 'got (.*)'",
            "#!/bin/sh\nif absent-tool; then echo got 1; else echo got 0; fi",
        ),
    ] {
        let desk = with_script(&groups_of(&[keys]), "mark", script);
        assert_no_mark(&desk.part("calc.py", CALC), "`absent-tool`");
    }
}

#[test]
fn wrong_work_that_starts_a_tool_of_windows_is_still_wrong() {
    let group = groups_of(&["command = 'python3 calc.py | grep -x 4'"]);
    let desk = Desk::with_part("language = 'python'", &group);
    for (printed, score) in [(4, 1), (5, 0)] {
        let source = format!("import os\nos.system('cls')\nprint({printed})");
        assert_eq!(desk.part("calc.py", &source)["score"], score);
    }
}

#[test]
fn a_command_that_the_solution_fails_too_gives_no_zero() {
    for keys in [
        "command = 'grep -q x calc.py'",
        "command = 'echo got $(grep -c x calc.py)'\nscore = 'got (.*)'",
        "command = 'echo 1..1; grep -q x calc.py && echo ok 1 || echo not ok 1'\nresults = '-'",
    ] {
        let part_keys = format!("files = ['calc.py']\n{}", groups_of(&[keys]));
        let desk = with_script(&part_keys, "solutions/accepted/calc.py", CALC);
        assert_no_mark(&desk.part("calc.py", CALC), "model solution fails");
        assert_eq!(desk.part("calc.py", "x = 1")["score"], 1, "{keys}");

        desk.write("lab/solutions/accepted/calc.py", "x = 2");
        assert_eq!(desk.part("calc.py", CALC)["score"], 0, "{keys}");
    }
}

#[test]
fn a_command_that_asks_for_more_than_the_solution_has_still_gives_a_zero() {
    for (files, line) in [
        ("files = ['calc.py']", "test -s README.md"),
        ("files = ['calc.py']", "python3 test_mine.py"),
        // Without `files`, the reference keeps its own name.
        ("", "python3 -m calc"),
    ] {
        let group = groups_of(&[&format!("command = '{line}'")]);
        let part_keys = format!("reference = 'model.py'\n{files}\n{group}");
        let desk = with_script(&part_keys, "model.py", CALC);
        assert_eq!(desk.part("calc.py", "1 / 0")["score"], 0, "{line}");
    }
}

#[test]
fn only_the_teacher_sees_what_a_hidden_command_lacks() {
    let group = groups_of(&["hidden = true\ncommand = 'python3 mark.py'"]);
    let part_keys = format!("files = ['calc.py']\n{group}");
    let desk = with_script(&part_keys, "mark.py", "import absent_lib");
    desk.write("lab/solutions/accepted/calc.py", CALC);
    let part = desk.part("calc.py", CALC);
    assert_no_mark(&part, "--show-hidden");
    assert!(!part.to_string().contains("absent_lib"), "{part:#}");

    let shown = desk.grader("check lab calc.py --show-hidden").assert();
    shown.stdout(contains("`absent_lib`"));
    let verified = desk.grader("verify lab").assert();
    verified.failure().stderr(contains("`absent_lib`"));
}

#[test]
fn showing_hidden_groups_keeps_the_error_of_a_visible_one() {
    let groups = groups_of(&[
        "command = 'python3 -m absent_one'",
        "hidden = true\ncommand = 'python3 -m absent_two'",
    ]);
    let part_keys = format!("files = ['calc.py']\n{groups}");
    let desk = Desk::with_part("language = 'python'", &part_keys);
    desk.write("calc.py", CALC);
    let shown = desk.grader("check lab calc.py --show-hidden").assert();
    shown.stdout(contains("`absent_one`"));
}
