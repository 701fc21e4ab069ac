//! The keys that say what a case means: dialogues, hints, failures, forbidden texts and optional files.

use crate::support::*;

const PYTHON: &str = "language = 'python'";

#[test]
fn a_dialogue_sees_a_rejection_whatever_the_prompt_also_in_a_bundle() {
    let desk = Desk::with_part(
        PYTHON,
        &groups_of(&[
            "case = [{ dialogue = [{ send = -1, rejected = true }], hint = 'Heights are positive' }]",
            r#"case = [{ dialogue = [{ send = 0, rejected = true }, { send = 2 }, { stdout = "@@\n" }] }]"#,
            "requires = ['g0']\ncase = [{ dialogue = [{ send = 3 }, { expect = '@@@' }] }]",
        ]),
    );
    let right = "while (n := int(input('So? '))) < 1: pass\nprint('@' * n)";
    let gullible = "print('@' * int(input('Height: ')))";
    desk.write("right/main.py", right)
        .write("wrong/main.py", gullible);
    desk.grader("bundle lab --out lab.zip").assert().success();
    for assignment in ["lab", "lab.zip"] {
        let report = desk.check(&format!("{assignment} right"));
        assert_hints(&report["parts"][0], &["ok", "ok", "ok"]);
        let report = desk.check(&format!("{assignment} wrong"));
        assert_hints(
            &report["parts"][0],
            &[
                "Heights are positive. After \"-1\", your program should ask again",
                "After \"0\"",
                "once you pass \"g0\"",
            ],
        );
    }
}

#[test]
fn a_failure_is_any_status_but_zero_and_lacks_reads_standard_error_too() {
    let with_code = |code: &str| {
        format!("case = [{{ args = ['{code}'], exit_status = 'failure', lacks = 'Traceback' }}]")
    };
    let keys = [
        "exit(7)",
        "os.abort()",
        "0",
        "1 / 0",
        "os.kill(os.getpid(), 11)",
    ]
    .map(with_code);
    let desk = Desk::with_part(PYTHON, &groups_of(&keys.each_ref().map(String::as_str)));
    assert_hints(
        &desk.part("main.py", "import os, sys\neval(sys.argv[1])"),
        &["ok", "ok", "another status", "\"Traceback\"", "crashed"],
    );
}

#[test]
fn a_student_may_replace_an_optional_supplied_file_and_no_other() {
    let keys = "files = ['main.py']\noptional_files = ['size.py', 'unit.txt']\nsupplied = 'given'";
    let group = groups_of(&["case = [{ stdout = \"fixed 1 cm\\n\" }]"]);
    let desk = Desk::with_part(PYTHON, &format!("{keys}\n{group}"));
    let main = "import name, size\nprint(name.X, size.X, open('unit.txt').read())";
    desk.write("lab/given/name.py", "X = 'fixed'")
        .write("lab/given/size.py", "X = 1")
        .write("lab/given/unit.txt", "cm")
        .write("work/main.py", main);
    assert_hints(&desk.check("lab work")["parts"][0], &["ok"]);
    desk.write("work/name.py", "X = 'mine'")
        .write("work/size.py", "X = 2")
        .write("work/unit.txt", "mm");
    assert_eq!(failure(&desk.check("lab work"))["actual"], "fixed 2 mm\n");
}

#[test]
fn a_last_wait_is_no_rejection_whatever_it_says() {
    let group = groups_of(&["case = [{ dialogue = [{ send = -1, rejected = true }] }]"]);
    let desk = Desk::with_part(PYTHON, &group);
    for (rest, wanted) in [
        ("print(n * n)\ninput('Done')", "ends whatever is typed"),
        ("input()", "ends whatever is typed"),
        ("while n < 0: n = int(input())", "ok"),
        ("if n < 0: n = int(input('Oops: '))", "ok"),
    ] {
        let source = format!("n = int(input('N: '))\n{rest}");
        assert_hints(&desk.part("main.py", source), &[wanted]);
    }
}

#[test]
fn the_authors_optional_file_breaks_no_rule_until_the_student_changes_it() {
    let keys = "files = ['main.py']\noptional_files = ['size.py']\nsupplied = 'given'";
    let groups = groups_of(&["case = [{ stdout = '1' }]", "rules = { forbid = ['for'] }"]);
    let desk = Desk::with_part(PYTHON, &format!("{keys}\n{groups}"));
    desk.write("lab/given/size.py", "for X in [1]:\n    pass\n")
        .write("work/main.py", "import size\nprint(size.X)");
    assert_hints(&desk.check("lab work")["parts"][0], &["ok", "ok"]);
    desk.write("work/size.py", "for X in [1]:\r\n    pass");
    assert_hints(&desk.check("lab work")["parts"][0], &["ok", "ok"]);
    desk.write("work/size.py", "for X in [0, 1]:\n    pass\n");
    assert_hints(&desk.check("lab work")["parts"][0], &["ok", "forbids"]);
}

#[test]
fn a_slip_in_one_reply_of_a_dialogue_does_not_hide_that_a_later_one_is_wrong() {
    let steps =
        "{ send = 1 }, { stdout = \"Sum: 1\\n\" }, { send = 2 }, { stdout = \"Sum: 3\\n\" }";
    let group = groups_of(&[&format!("case = [{{ dialogue = [{steps}] }}]")]);
    let desk = Desk::with_part(PYTHON, &group);
    for (total, verdict) in [("a + b", "wrong_format"), ("a * b", "wrong_answer")] {
        let source = format!(
            "a = int(input())\nprint(f'Sum:{{a}}')\nb = int(input())\nprint('Sum:', {total})"
        );
        assert_eq!(desk.part("main.py", source)["verdict"], verdict, "{total}");
    }
}

#[test]
fn forbidden_text_far_down_the_output_is_quoted_in_its_line() {
    let group = groups_of(&["case = [{ contains = 'PASSED', lacks = 'FAILED' }]"]);
    let desk = Desk::with_part("language = 'python'", &group);
    let part = desk.part("main.py", "print('PASSED\\n' * 30 + 'FAILED: odd(3)')");
    assert_hints(&part, &["It is in the line \"FAILED: odd(3)\"."]);
}
