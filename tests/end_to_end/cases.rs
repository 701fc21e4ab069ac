//! Cases with arguments, files, exit statuses and free wording.

use predicates::str::contains;

use crate::support::*;

const PYTHON: &str = "language = 'python'";

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn each_expectation_is_held_to() {
    let desk = Desk::with_part(
        PYTHON,
        &groups_of(&[
            "case = [{ args = ['a b', 3], stdout = \"['a b', '3']\\n\", exit_status = 2 }]",
            "case = [{ args = ['x'], exit_status = 0 }]",
            "case = [{ args = ['Sum: 50'], contains = 'Sum: 5' }]",
            "case = [{ args = ['one', 'two'], contains = ['two', 'one'] }]",
            r"case = [{ args = ['2.50'], contains = ['['], matches = '2\.50?\b' }]",
            "case = [{ args = ['2.51'], matches = '^2' }]",
            "case = [{ files = { 'in/a' = \"x\\n\" }, writes = { out = \"x\\n\" } }]",
            "case = [{ files = { 'in/a' = \"x\\n\" }, writes = { out = \"y\\n\" } }]",
            "case = [{ writes = { out = 'x' } }]",
        ]),
    );
    let source = "import os, shutil, sys\nprint(sys.argv[1:])\nif os.path.exists('in/a'): shutil.copy('in/a', 'out')\nsys.exit(len(sys.argv) - 1)";
    assert_hints(
        &desk.part("main.py", source),
        &[
            "ok",
            "must end with 0",
            "should contain \"Sum: 5\"",
            "has it only before",
            "ok",
            "a line that starts with text of the form \"2\"",
            "ok",
            "The file out is not as",
            "should write the file out",
        ],
    );
}

#[test]
fn the_reference_answers_for_arguments_and_files_and_bytes_stay_as_they_are() {
    let desk = Desk::with_part(
        PYTHON,
        &format!("reference = 'right.py'\n{}", groups_of(&[""])),
    );
    let copy = "import sys\nopen(sys.argv[1], 'wb').write(open('in.bin', 'rb').read()[::-1])";
    desk.write("lab/right.py", copy)
        .write("lab/data/main/g0/a.toml", "args = ['out.bin']")
        .write("lab/data/main/g0/a.files/in.bin", b"\0\r\n\xff");
    assert_hints(&desk.part("main.py", copy), &["ok"]);
    assert_hints(
        &desk.part("main.py", copy.replace("[::-1]", "")),
        &["out.bin first differs at byte 0 (0x0), which is 0x00 and should be 0xff"],
    );
    assert_has(
        desk.stdout("check lab main.py"),
        "expected 000000: ff 0a 0d 00",
    );
    desk.grader("cases lab --out written").assert().success();
    assert_eq!(
        std::fs::read(desk.path("written/main/g0/a.expected/out.bin")).unwrap(),
        b"\xff\n\r\0"
    );
    desk.grader("verify lab --accept").assert().success();
    desk.write("lab/data/main/g0/a.files/in.bin", b"\0")
        .grader("verify lab")
        .assert()
        .code(1);
}

#[test]
fn a_hidden_group_shows_nothing_of_its_cases() {
    let desk = Desk::with_part(
        PYTHON,
        &groups_of(&[
            "hidden = true\ncase = [{ name = 'SECRET', args = ['SECRET'], files = { SECRET = 'SECRET' }, contains = 'SECRET' }]",
            "hidden = true\ncase = [{ call = \"f('SECRET')\", returns = '1' }]",
            "hidden = true\nsuite = 'suites/test_a.py'",
            "case = [{ call = 'look()', returns = \"['main.py']\" }]",
        ]),
    );
    desk.write(
        "lab/suites/test_a.py",
        format!(
            "from main import f\n{}",
            unittest_of(&[("SECRET", "f('SECRET')")])
        ),
    );
    desk.write("class/student-a/main.py", "import os, sys\ndef f(x):\n    print(x, file=sys.stderr)\n    raise ValueError(x)\ndef look():\n    return os.listdir()\nf(sys.argv)");
    desk.grader("class lab class --out out").assert().success();
    assert_eq!(desk.totals(), ["student-a=1"]);
    assert_has(desk.read("out/results.json"), "ValueError: SECRET");
    for format in ["text", "json", "junit", "gradescope"] {
        let shown = desk.stdout(&format!("check lab class/student-a --format {format}"));
        assert!(!shown.is_empty() && !shown.contains("SECRET"), "{shown}");
    }
    assert!(!desk.read("out/feedback/student-a.html").contains("SECRET"));
}

#[test]
fn a_bad_case_is_refused_with_its_line() {
    for (keys, cause) in [
        (
            "[[part.group.case]]\nmatches = '(a'",
            "line 11: this regular expression cannot be used: unclosed group",
        ),
        (
            "[[part.group.case]]\nmatches = '(a{999}){999}'",
            "line 11: this regular expression cannot be used",
        ),
        (
            "[[part.group.case]]\nreturns = '1'",
            "line 10: this case: `returns`, `raises` and `setup` need a `call`",
        ),
        (
            "[[part.group.case]]\nfiles = { '../a' = '' }",
            "line 10: this case: \"../a\" is not a path inside",
        ),
        ("[[part.group.case]]\nexit_status = 300", "line 11"),
        ("[[part.group.case]]\ninput = '1'", "did you mean `stdin`?"),
        (
            "suite = '../test_a.py'",
            "line 10: ../test_a.py is not inside",
        ),
        (
            "rules = { forbid = ['lambda'] }",
            "line 10: \"lambda\" is not a rule",
        ),
        ("check = 'memory'", "is for C and C++"),
    ] {
        Desk::with_part(PYTHON, &groups_of(&[keys]))
            .grader("list lab")
            .assert()
            .code(2)
            .stderr(contains(cause));
    }
}

fn requiring_stats_py() -> Desk {
    let group = groups_of(&["case = [{ stdout = '5' }]"]);
    Desk::with_part(PYTHON, &format!("files = ['stats.py']\n{group}"))
}

#[test]
fn a_required_name_is_checked_and_a_near_miss_is_explained() {
    let numbered = requiring_stats_py().part("stats-1.py", "print(5)");
    assert_eq!(numbered["verdict"], "accepted");
    for (name, told) in [
        ("Stats.py", "capital and small letters"),
        ("stats.py.txt", "a second extension"),
        ("stat.py", "stat.py, which is another name"),
    ] {
        let part = requiring_stats_py().part(name, "print(5)");
        assert_eq!(part["verdict"], "missing");
        assert_has(&part["notes"], told);
    }
}

#[test]
fn a_file_that_is_named_for_its_student_stands_for_the_required_file() {
    let desk = requiring_stats_py();
    desk.write("class/student-a.py", "print(5)")
        .write("class/student-b.py", "");
    desk.grader("class lab class --out out").assert().success();
    assert_eq!(desk.totals(), ["student-a=1", "student-b=0"]);
    assert_eq!(
        desk.attention(),
        "student-b: main: zero. Your program printed nothing. Your program looks unfinished: \
        it has no statement that prints. No one line is to blame.\n"
    );
}

#[test]
fn extra_credit_adds_to_the_score_and_not_to_the_maximum() {
    let desk = Desk::with_part(
        PYTHON,
        &groups_of(&[
            "case = [{ stdout = '5' }]",
            "extra_credit = true\ncase = [{ stdout = '5' }]",
        ]),
    );
    let report = desk.write("main.py", "print(5)").check("lab main.py");
    assert_eq!([&report["score"], &report["max_score"]], [2, 1]);
}

#[test]
fn a_refusal_on_standard_error_can_be_expected() {
    let groups = groups_of(&[
        "case = [{ stderr_contains = 'Too few' }]",
        "case = [{ contains = 'Too few' }]",
        "case = [{ args = [] }]",
    ]);
    let desk = Desk::with_part(PYTHON, &format!("reference = 'right.py'\n{groups}"));
    let right = "import sys\nsys.exit('Too few arguments')";
    assert_hints(
        &desk.write("lab/right.py", right).part("main.py", right),
        &["ok", "goes to standard error", "ok"],
    );
    assert_hints(
        &desk.part("main.py", "pass"),
        &[
            "to standard error, and does not",
            "and does not",
            "must end with 1",
        ],
    );
}
