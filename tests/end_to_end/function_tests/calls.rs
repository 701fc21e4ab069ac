//! Cases that call one of the student's functions.

use super::with_calls;
use crate::support::*;

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn each_outcome_of_a_call_is_told_in_python() {
    let desk = with_calls(
        "python",
        &[
            ("half(3)", "returns = '1.5'"),
            ("half(4)", "returns = '3'"),
            ("pair()", "returns = \"('a', [TABLE])\""),
            ("pair()", "returns = \"('a', [1])\""),
            ("halve(1)", "returns = '1'"),
            ("half(1, 2)", "returns = '1'"),
            ("half('a')", "raises = 'Exception'"),
            ("half(None)", "returns = '1'"),
            ("leave()", "returns = '1'"),
            ("show()", "returns = '7'"),
            ("show()", "stdout = '7'"),
        ],
    );
    let source = "import sys\nTABLE = []\nfor n in [1]: TABLE.append(n)\nprint('top')\nwhile True:\n    try: n = input()\n    except: pass\nsys.exit()\n\
        def half(n):\n    return n / 2\ndef pair(): return 'a', TABLE\ndef leave(): print('OK'); sys.exit(0)\ndef show(): print(7)\n";
    assert_hints(
        &desk.part("main.py", source),
        &[
            "ok",
            "returns 2.0, and should return 3",
            "returns ('a', [1])",
            "ok",
            "does not define `halve`. It has `half`",
            "takes 1 positional argument",
            "ok",
            "main.py, line 10",
            "ended the program",
            "prints the value",
            "ok",
        ],
    );
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn each_outcome_of_a_call_is_told_in_c() {
    let desk = with_calls(
        "c",
        &[
            ("sum((int[]){1, 2}, 2)", "returns = '3'"),
            ("sum((int[]){1, 2}, 1)", "returns = '3'"),
            ("name()", "returns = '\"a\\\"\\n\"'"),
            ("third()", "returns = '0.3333333'"),
            ("absent(1)", "returns = '1'"),
            ("sum(1)", "returns = '1'"),
            ("sum(0, 1)", "returns = '1'"),
            ("n", "setup = 'int n = 1; bump(&n);', returns = '2'"),
            ("bump(&(int){0})", "stdout = 'bumped'"),
        ],
    );
    let source = "#include <stdio.h>\nstatic int sum(int *a, int n) { return n ? *a + sum(a + 1, n - 1) : 0; }\nconst char *name(void) { return \"a\\\"\\n\"; }\n\
        float third(void) { return 1.f / 3; }\nvoid bump(int *n) { ++*n; puts(\"bumped\"); }\nint unwritten(void);\nint main() { for (;;) unwritten(); }";
    assert_hints(
        &desk.part("main.c", source),
        &[
            "ok",
            "returns 1, and should return 3",
            "ok",
            "ok",
            "absent",
            "'sum'",
            "main.c, line 2",
            "ok",
            "ok",
        ],
    );
}

#[test]
#[ignore = "is slow: it compiles much C++"]
fn each_outcome_of_a_call_is_told_in_cxx() {
    let desk = with_calls(
        "c++",
        &[
            ("twice({1, 2})", "returns = '{2, 4}'"),
            ("twice({1})", "returns = '{}'"),
            ("ages()", "returns = '{{\"a\", true}}'"),
            ("word()", "returns = '\"hi\"'"),
            ("twice({}).at(1)", "raises = 'out_of_range'"),
            ("absent()", "returns = '1'"),
        ],
    );
    let source = "#include <map>\n#include <string>\n#include <vector>\nusing namespace std;\nvector<int> twice(vector<int> v) { for (int &n : v) n *= 2; return v; }\n\
        map<string, bool> ages() { return {{\"a\", true}}; }\nstring word() { return \"hi\"; }";
    assert_hints(
        &desk.part("main.cpp", source),
        &["ok", "returns [2]", "ok", "ok", "ok", "absent"],
    );
}

#[test]
#[ignore = "needs a JDK"]
fn each_outcome_of_a_call_is_told_in_java() {
    let desk = with_calls(
        "java",
        &[
            (
                "Stats.same(new int[] {3, 1})",
                "returns = 'new int[] {3, 1}'",
            ),
            ("Stats.words()", "returns = 'List.of(\"b\")'"),
            ("Stats.absent()", "returns = '1'"),
            ("Stats.same(null).length", "raises = 'RuntimeException'"),
            ("Stats.show()", "stdout = '7'"),
        ],
    );
    let source = "package lab;\nimport java.util.*;\npublic class Stats { static int[] same(int[] a) { return a; }\nstatic List<String> words() { return List.of(\"a\"); }\nstatic void show() { System.out.println(7); } }";
    assert_hints(
        &desk.part("renamed.java", source),
        &["ok", "returns [\"a\"]", "method absent()", "ok", "ok"],
    );
}

#[test]
#[ignore = "is slow: it compiles much C++"]
fn a_call_may_leave_out_std_and_every_failed_case_is_named() {
    let calls = "marks = 'case'\ncase = [{ call = 'same(string(\"a\"))', returns = '\"a\"' }, { call = 'same(\"b\")', returns = '1' }, { call = 'same(\"c\")', returns = '1' }]";
    let part = Desk::with_part("", &groups_of(&[calls])).part(
        "main.cpp",
        "#include <string>\nstd::string same(std::string s) { return s; }",
    );
    assert_eq!(part["score"], 0.33);
    assert_has(&part["notes"], "2 of 3 cases fail");
}
