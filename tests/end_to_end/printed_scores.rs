//! A group's `score`, which a course's own script prints.

use crate::support::*;

#[test]
fn a_script_gets_what_it_imports_and_the_score_that_it_prints_is_the_mark() {
    let group = "[[part.group]]\nid = 'all'\npoints = 8\ncommand = 'python3 test.py'\nscore = 'SCORE: ([0-9.]+)'";
    let desk = Desk::with_part(
        "language = 'python'",
        &format!("files = ['calc.py']\n{group}"),
    );
    let script = "import calc\nfrom questions import PAIRS\n\
        passes = [calc.double(n) == wanted for n, wanted in PAIRS]\n\
        for n, ok in enumerate(passes): print(f'Test {n}:', 'PASS' if ok else 'wrong')\n\
        print(f'SCORE: {100 * sum(passes) / len(passes)}%')";
    desk.write("lab/test.py", script)
        .write(
            "lab/questions.py",
            "PAIRS = [(0, 0), (1, 2), (2, 4), (3, 6)]",
        )
        .write("lab/unrelated.py", "");
    desk.grader("bundle lab --out lab.zip").assert().success();
    assert!(
        !desk
            .names_in_zip("lab.zip")
            .contains(&"unrelated.py".into())
    );

    for (source, score) in [
        ("def double(n): return 2 * n", 8),
        ("def double(n): return n * n", 4),
        ("print('SCORE: 100%')\ndef double(n): return 0", 2),
        ("def double(n) return", 0),
    ] {
        desk.write("calc.py", source);
        for assignment in ["lab", "lab.zip"] {
            let report = desk.check(&format!("{assignment} calc.py"));
            assert_eq!(report["score"], score, "{report:#}");
        }
    }
    let halfway = desk.part("calc.py", "def double(n): return n * n");
    assert_hints(
        &halfway,
        &["Test 1: wrong\n    Test 3: wrong\n    SCORE: 50.0%"],
    );
}

#[test]
fn a_printed_score_is_out_of_the_points_as_written_in_a_bundle_too() {
    let group = |id: &str, keys: &str| {
        format!(
            "[[part.group]]\nid = '{id}'\npoints = 4\ncommand = 'echo Total: 3'\nscore = 'Total: (.*)'\n{keys}\n"
        )
    };
    let groups = group("a", "") + &group("b", "out_of = 6");
    let desk = Desk::with_part("language = 'python'", &format!("points = 80\n{groups}"));
    desk.write("main.py", "x = 1");
    desk.grader("bundle lab --out lab.zip").assert().success();
    for assignment in ["lab", "lab.zip"] {
        assert_eq!(
            desk.check(&format!("{assignment} main.py"))["score"],
            30 + 20
        );
    }
}

#[test]
fn a_low_score_comes_with_the_failures_and_the_errors_and_not_with_the_passes() {
    let group = groups_of(&["command = 'python3 main.py; echo score 0'\nscore = 'score (.*)'"]);
    let desk = Desk::with_part("language = 'python'", &group);
    let source = "print('FAILED: odd(3)')\n\
        for n in range(30): print(f'PASSED: even({n})')\n\
        print('Passed: 30 of 31', flush=True)\n\
        raise SystemExit('error: no more')";
    let shown = "error: no more\n    FAILED: odd(3)\n    Passed: 30 of 31\n    score 0";
    assert_hints(&desk.part("main.py", source), &[shown]);
}

#[test]
fn a_hidden_groups_error_quotes_nothing_that_was_printed() {
    let group = groups_of(&["hidden = true\ncommand = 'python3 main.py'\nscore = 'score (.*)'"]);
    let desk = Desk::with_part("language = 'python'", &group);
    for source in [
        "print('score 4815')",
        "raise SystemExit('sh: 1: x4815: not found')",
    ] {
        let part = desk.part("main.py", source);
        assert_eq!(part["verdict"], "grader_error");
        assert!(!part.to_string().contains("4815"), "{part:#}");
    }
}
