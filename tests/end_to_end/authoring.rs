//! An instructor's own assignment: `init`, its programs and `verify`.

use predicates::str::contains;
use serde_json::Value;

use crate::support::*;

fn starter() -> Desk {
    let desk = Desk::new();
    desk.grader("init lab").assert().success();
    desk
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn the_starter_verifies_and_shrinks_its_failures() {
    let desk = starter();
    desk.fix_seed("lab")
        .grader("verify lab --accept")
        .assert()
        .success();
    let varying = [
        (r"takes \d\.\d+ s", "takes [time]"),
        (r"fingerprint: \w+", "fingerprint: [hash]"),
    ];
    insta::with_settings!({ filters => varying }, { insta::assert_snapshot!(desk.stdout("verify lab")) });
    let report = desk.check("lab lab/solutions/wrong_answer/largest-from-zero.c");
    assert_eq!(report["assignment"], "lab");
    assert_eq!(failure(&report)["input"], "1\n-1\n");
    let overflow = desk.check("lab lab/solutions/wrong_answer/narrow-sum.c");
    assert_eq!(overflow["score"], 50);
    desk.grader("init lab")
        .assert()
        .code(2)
        .stderr(contains("exists already"));
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn a_copy_of_a_built_in_verifies_and_has_no_solutions() {
    let desk = Desk::new();
    desk.grader("init ours --from dice").assert().success();
    desk.grader("verify ours")
        .assert()
        .success()
        .stdout(contains("there are none"));
    assert!(desk.path("ours/handout.md").exists() && !desk.path("ours/solutions").exists());
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn verify_shows_a_changed_case_until_it_is_accepted() {
    let desk = starter();
    desk.write("lab/data/main/edges/one.in", "1\n8\n")
        .grader("verify lab")
        .assert()
        .code(1)
        .stdout(contains("main/edges/one has changed"))
        .stdout(contains("+ > Sum: 8|"));
    desk.grader("verify lab --accept").assert().success();
    desk.edit("lab/snapshot.txt", "\n", "\r\n")
        .grader("verify lab")
        .assert()
        .success();
}

#[test]
#[ignore = "is slow: its programs use up their time"]
fn verify_fails_a_wrong_reference_a_misfiled_example_and_a_narrow_margin() {
    let busy_for = |milliseconds: u32| {
        format!("#include <time.h>\nint main(void) {{ while (clock() < {milliseconds}000) {{}} }}")
    };
    let desk = starter();
    desk.edit("lab/assignment.toml", "seconds = 2 ", "seconds = 0.3 ")
        .write("lab/data/main/samples/three.ans", "Sum: 16\nLargest: 9\n")
        .write("lab/solutions/time_limit/barely.c", busy_for(480))
        .write(
            "lab/solutions/time_limit_exceeded/clearly.c",
            busy_for(3000),
        );
    desk.grader("verify lab")
        .assert()
        .code(1)
        .stdout(contains("FAIL main/samples/three: wrong answer"))
        .stdout(contains("It gets wrong_answer, not accepted"))
        .stdout(contains("FAIL time_limit/barely.c"))
        .stdout(contains("ok   time_limit_exceeded/clearly.c"));

    let slow = Desk::with_echo();
    slow.edit(
        "lab/assignment.toml",
        "id = 'main'",
        "id = 'main'\nseconds = 0.5\nreference = 'slow.c'",
    );
    slow.write(
        "lab/slow.c",
        format!(
            "#include <time.h>\n{}",
            echo(10).replace("int n;", "int n; while (clock() < 300000) {}")
        ),
    );
    slow.write("lab/solutions/wrong_answer/a.c", echo(4));
    slow.grader("verify lab")
        .assert()
        .code(1)
        .stdout(contains("more than half of the limit"))
        .stdout(contains("main/one catches no wrong solution"));
}

#[test]
fn files_saved_on_windows_work_and_misplaced_ones_are_named() {
    let desk = Desk::with_echo();
    desk.write("main.c", echo(10))
        .write("lab/data/main/one/B.IN", utf16("22\r\n"))
        .write("lab/data/main/one/B.ANS", "\u{feff}22\r\n");
    desk.write(
        "lab/assignment.toml",
        utf16(&desk.read("lab/assignment.toml").replace('\n', "\r\n")),
    );
    desk.grader("check lab main.c").assert().success();
    desk.write("lab/data/main/secrets/c.in", "3")
        .grader("check lab main.c")
        .assert()
        .code(2)
        .stderr(contains("did you mean data/main/secret/?"));
}

#[test]
fn a_command_can_be_the_reference_and_a_program_the_generator() {
    let desk = Desk::with_echo();
    desk.edit("lab/assignment.toml", "id = 'main'", "id = 'main'\nreference = 'sh echo.sh'")
        .edit("lab/assignment.toml", "points = 4", "points = 4\ngenerate = 5\ngenerator = 'programs/make.c 1000'")
        .write("lab/echo.sh", "cat")
        .write("lab/programs/make.c", "#include <stdio.h>\n#include <stdlib.h>\nint main(int n, char **v) { printf(\"%d\\n\", 2 + atoi(v[2]) % atoi(v[1])); }");
    assert_eq!(
        desk.write("right.c", echo(10)).check("lab right.c")["score"],
        10
    );
    assert_eq!(
        failure(&desk.write("wrong.c", echo(4)).check("lab wrong.c"))["case"],
        "generated-001"
    );
    desk.write("lab/echo.sh", "echo oops >&2; exit 3")
        .grader("check lab right.c")
        .assert()
        .code(2)
        .stderr(contains("the reference ended with exit status 3: oops"));
}

#[test]
fn a_checker_follows_the_kattis_convention_and_its_crash_is_no_pass() {
    let desk = Desk::with_echo();
    desk.edit(
        "lab/assignment.toml",
        "id = 'main'",
        "id = 'main'\nchecker = 'sh check.sh flag'",
    )
    .write("main.c", echo(0));
    let checked = |script: &str| desk.write("lab/check.sh", script).check("lab main.c");
    assert_eq!(
        checked("[ \"$(cat $1)\" = \"$(cat $2)\" ] && [ \"$(cat)$4\" = -1flag ] && exit 42")["score"],
        10
    );
    assert_eq!(
        failure(&checked("echo Too small. >${3}teammessage.txt; exit 43"))["hint"],
        "Too small."
    );
    for script in ["exit 0", "cat $1 >&2; kill -SEGV $$"] {
        let report = checked(script);
        assert_eq!(report["score"], Value::Null);
        assert_eq!(report["parts"][0]["verdict"], "grader_error");
        assert!(!report.to_string().contains("987654"));
    }
    desk.grader("check lab main.c").assert().code(2);
}

#[test]
fn an_estimate_is_judged_by_statistics() {
    let desk = Desk::new();
    let groups = [
        ("mean", "after = 'Mean', mean = 3.5, range = [1, 6]"),
        (
            "sixes",
            "after = 'sixes', probability = 0.16667, scale = 100",
        ),
    ];
    let groups = groups.map(|(id, keys)| {
        format!(
            "[[part.group]]\nid = '{id}'\npoints = 1\nestimate = {{ trials = 100000, {keys} }}\n"
        )
    });
    desk.write(
        "lab/assignment.toml",
        format!(
            "format = 1\nname = 'lab'\n[[part]]\nid = 'main'\n{}",
            groups.concat()
        ),
    );
    let graded = |faces: u32| {
        let rolling = format!(
            "srand(time(0)); for (int i = 0; i < 100000; i++) {{ int d = rand() % {faces} + 1; sum += d; sixes += d == 6; }}"
        );
        let main = format!(
            "int main(void) {{ int sum = 0, sixes = 0; {rolling} printf(\"mean = %f\\nSixes: %.1f%%\\n\", sum / 1e5, sixes / 1e3); }}"
        );
        desk.write(
            "main.c",
            format!("#include <stdio.h>\n#include <stdlib.h>\n#include <time.h>\n{main}"),
        )
        .check("lab main.c")
    };
    assert_eq!(graded(6)["score"], 2);
    let seven_faces = graded(7);
    assert_eq!(seven_faces["score"], 0);
    assert_has(&failure(&seven_faces)["details"], "too high");
    // The program seeds itself from the clock, and yet its report is the same each time.
    assert_eq!(graded(7), seven_faces);
}

#[test]
fn a_wrong_expected_output_is_our_fault_even_when_a_program_prints_it() {
    let desk = Desk::new();
    desk.grader("init own --from dice").assert().success();
    let wrong = "Probability of 1 = 1/2\n";
    desk.write("own/data/part1/samples/0.in", "1\n1\n")
        .write("own/data/part1/samples/0.ans", wrong)
        .write("wrong.txt", wrong);
    let report = desk.check("own --part part1 --group samples -- cat wrong.txt");
    assert_eq!(report["parts"][0]["verdict"], "grader_error");
    assert_has(
        &report["parts"][0]["notes"],
        "is itself wrong: As printed, your fractions add up to 1/2",
    );
}
