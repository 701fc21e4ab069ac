//! Marks for rules, for having no warnings and for sound memory.

use crate::support::*;

/// This text would break several rules if it were code.
const WORDS: &str = "for while goto abs(1) import math helper() {}";

/// Each row has a file's name, its source, and the positions of the rules below that it breaks.
fn assert_broken_rules(rows: &[(&str, String, &[usize])]) {
    let rules = [
        "loop",
        "recursion",
        "goto",
        "global-variable",
        "call:abs",
        "import:math",
        "import:math.h",
        "import:java.util.List",
        "function:helper",
    ];
    let keys = rules.map(|rule| format!("rules = {{ forbid = ['{rule}'] }}"));
    let desk = Desk::with_part(
        "language = ['c', 'c++', 'python', 'java']",
        &groups_of(&keys.each_ref().map(String::as_str)),
    );
    for (name, source, broken) in rows {
        let part = desk.part(name, source);
        let mut found = Vec::new();
        for (position, hint) in hints(&part).into_iter().enumerate() {
            if hint != "ok" {
                found.push(position);
            }
        }
        assert_eq!(found, *broken, "{source}");
    }
}

#[test]
fn a_rule_is_broken_by_code_and_never_by_a_comment_or_a_string() {
    assert_broken_rules(&[
        ("main.c", format!("// {WORDS}\nconst int N = 1;\nint f(int);\n#if 0\nint g;\n#endif\nint main(void) {{ return sizeof \"{WORDS}\" == 0; }}"), &[]),
        ("main.c", "#include <math.h>\n#include <stdlib.h>\n#define EVER for (;;)\nint n;\nint b(void);\nint helper(void) { return b(); }\nint b(void) { goto end; end: return helper() + abs(n); }\nint main(void) {}".into(), &[0, 1, 2, 3, 4, 5, 6, 8]),
        ("main.cpp", "#include <cmath>\n#include <vector>\nstd::vector<int> const v;\nint size() { return v.size(); }\nint main() { for (int n : v) std::abs(n); }".into(), &[0, 4, 5, 6]),
        ("main.py", format!("# {WORDS}\nLIMIT = '{WORDS}'\ndef size(x): return x.size()"), &[]),
        ("main.py", "from math import fabs as f\ncount = [abs(n) for n in []]\ndef helper(n): return helper(n)".into(), &[0, 1, 3, 4, 5, 8]),
    ]);
}

#[test]
#[ignore = "needs a JDK"]
fn a_rule_is_broken_by_java_code_and_never_by_a_comment_or_a_string() {
    assert_broken_rules(&[
        ("Main.java", format!("import java.util.*; // {WORDS}\nclass Main {{ static final String S = \"{WORDS}\"; static void f() {{ f(1); }} static void f(int n) {{}} public static void main(String[] a) {{}} }}"), &[]),
        ("Main.java", "import java.util.*;\nclass Main { static List<String> all; static void helper() { Main.helper(); } public static void main(String[] a) { do Math.abs(1); while (false); } }".into(), &[0, 1, 3, 4, 7, 8]),
    ]);
}

#[test]
fn a_rule_that_requires_something_is_broken_without_it() {
    let desk = Desk::with_part(
        "language = 'python'",
        &groups_of(&[
            "rules = { require = ['recursion'] }",
            "rules = { require = ['loop'] }",
        ]),
    );
    let part = desk.part(
        "main.py",
        "class Tree:\n    def height(self): return self.left.height()",
    );
    assert_hints(&part, &["ok", "requires a loop"]);
    assert_eq!(part["verdict"], "rule_broken");
}

#[test]
fn a_warnings_group_counts_only_the_warnings_that_it_asks_for() {
    let desk = Desk::with_part(
        "",
        &groups_of(&[
            "check = 'warnings'",
            "check = 'warnings'\nwarnings = ['-Wshadow']",
        ]),
    );
    assert_hints(&desk.part("main.c", RIGHT), &["ok", "ok"]);
    assert_hints(
        &desk.part("main.c", RIGHT.replace("int a, b", "int unused, a, b")),
        &["main.c, line 2, the compiler warns: unused variable", "ok"],
    );
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn a_memory_group_finds_errors_and_leaks_at_their_lines() {
    let desk = Desk::with_part(
        "",
        &groups_of(&["case = [{ stdout = '5' }]", "check = 'memory'"]),
    );
    for (name, body, told) in [
        ("main.c", "free(malloc(4));", "ok"),
        (
            "main.c",
            "static char **kept; kept = malloc(8); *kept = malloc(1);",
            "ok",
        ),
        (
            "main.c",
            "char *volatile p = malloc(4); puts(\"5\"); exit(0);",
            "ok",
        ),
        ("main.c", "volatile int n = 2147483647; n += 1;", "ok"),
        (
            "main.cpp",
            "std::string s(99, 'x'); std::cout << \"\"; try { throw s; } catch (...) {}",
            "ok",
        ),
        (
            "main.c",
            "char *p = malloc(4);\np = 0;",
            "line 4, memory is allocated that is never released",
        ),
        (
            "main.cpp",
            "int *p = new int[3];",
            "line 4, memory is allocated that is never released",
        ),
        (
            "main.c",
            "char *p = malloc(4);\np[4] = 0; free(p);",
            "line 5, an index is out of bounds",
        ),
        (
            "main.c",
            "char *p = malloc(4); free(p);\n*p = 0;",
            "line 5, memory is used after",
        ),
    ] {
        let header = if name == "main.c" {
            "stdlib.h"
        } else {
            "iostream"
        };
        let part = desk.part(
            name,
            format!("#include <stdio.h>\n#include <{header}>\nint main(void) {{\n{body}\nputs(\"5\"); }}"),
        );
        assert_hints(&part, &["ok", told]);
    }
}

#[test]
fn a_memory_group_keeps_a_hidden_case_hidden() {
    let desk = Desk::with_part(
        "",
        &groups_of(&[
            "hidden = true\ncase = [{ stdin = 'SECRET', stdout = '' }]",
            "check = 'memory'",
        ]),
    );
    let report = desk
        .write(
            "main.c",
            "#include <stdlib.h>\nint main(void) { malloc(1); }",
        )
        .check("lab main.c");
    assert_eq!(report["score"], 1);
    assert!(!report.to_string().contains("SECRET"), "{report:#}");
}

#[test]
fn a_rule_may_hold_for_one_function_and_never_reads_a_file_that_was_not_asked_for() {
    let groups = groups_of(&[
        "case = [{ call = 'f(0)', returns = '0' }]",
        "rules = { in = 'f', forbid = ['loop', 'array', 'call:sort'], require = ['recursion'] }",
        "rules = { in = 'g', forbid = ['loop'] }",
        "rules = { in = 'g', require = ['recursion'] }",
        "rules = { forbid = ['import:os'] }",
    ]);
    let desk = Desk::with_part(
        "language = 'python'",
        &format!("files = ['hw.py']\n{groups}"),
    );
    desk.write("own/hw.py", "def f(n): return sort(n)\ndef sort(n): return n and sort(n - 1)\ndef g(): return h()\ndef h(): return [n for n in ()]");
    assert_hints(
        &desk.write("own/hw_tests.py", "import os").check("lab own")["parts"][0],
        &[
            "ok",
            "ok",
            "forbids a loop in `g`",
            "requires recursion in `g`",
            "ok",
        ],
    );
}
