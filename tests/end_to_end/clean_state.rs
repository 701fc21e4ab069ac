//! Each case starts afresh, however it is started: whole reports are as with `--no-fast-paths`.

use crate::support::*;

/// Grades `class` into `out`, and asserts that grading it with no shortcuts gives the same results.
#[track_caller]
fn assert_same_without_shortcuts(desk: &Desk) {
    for flags in ["--out out --jobs 1", "--out plain --no-fast-paths"] {
        desk.grader_alone(&format!("class lab class --marks-only {flags}"))
            .assert()
            .success();
    }
    assert_eq!(
        desk.read("out/results.json"),
        desk.read("plain/results.json")
    );
}

/// Grades each program on four cases, in which it must print its input, and asserts the marks beside it.
///
/// Most of the programs add whatever an earlier case has left to the number that they print.
fn assert_as_plain(language: &str, extension: &str, programs: &[(String, u32)]) {
    let cases: String = (1..=4)
        .map(|n| format!("[[part.group.case]]\nstdin = '{n}'\nstdout = '{n}'\n"))
        .collect();
    let desk = Desk::with_part(
        &format!("language = '{language}'\n[policy]\nmarks = 'case'"),
        &format!("[[part.group]]\nid = 'g'\npoints = 4\n{cases}"),
    );
    for (index, (source, _)) in programs.iter().enumerate() {
        desk.write(&format!("class/{index:02}/Main.{extension}"), source);
    }
    assert_same_without_shortcuts(&desk);
    let mut wanted = Vec::new();
    for (index, (_, marks)) in programs.iter().enumerate() {
        wanted.push(format!("{index:02}={marks}"));
    }
    assert_eq!(desk.totals(), wanted);
}

#[test]
fn each_case_starts_afresh_in_c_and_cxx() {
    let program = |top: &str, body: &str| {
        format!(
            "#include <stdio.h>\n#include <stdlib.h>\n{top}\nint main(void) {{ int n; scanf(\"%d\", &n); {body} printf(\"%d\", n); }}\n"
        )
    };
    let programs = [
        (
            program("int seen;", "static int runs; n += seen++ + runs++;"),
            4,
        ),
        (
            program(
                "int early; __attribute__((constructor)) static void start(void) { early = getchar(); ungetc(early, stdin); }",
                "n = early - '0';",
            ),
            4,
        ),
        (
            program(
                "",
                "n += fopen(\"left\", \"r\") != 0; fclose(fopen(\"left\", \"w\"));",
            ),
            4,
        ),
        (
            program(
                "",
                "n += getenv(\"LEFT\") || getenv(\"FAIRDICE_SERVE\"); setenv(\"LEFT\", \"1\", 1);",
            ),
            4,
        ),
        (
            program(
                "",
                "int first = rand(); srand(1); n += first != rand(); srand(n + 1);",
            ),
            4,
        ),
        (
            program(
                "int read(void) { return 0; } int fork;",
                "n += read() + fork;",
            ),
            4,
        ),
        (program("", "if (n == 2) abort(); if (n == 3) return 7;"), 2),
    ];
    assert_as_plain("c", "c", &programs);
    assert_as_plain("c++", "cpp", &programs[..2]);
}

#[test]
fn each_case_starts_afresh_in_python() {
    let program = |body: &str, marks| (format!("n = int(input())\n{body}\nprint(n)\n"), marks);
    assert_as_plain(
        "python",
        "py",
        &[
            program(
                "import builtins, math\nn += hasattr(builtins, 'left') + (math.pi == 3)\nbuiltins.left = math.pi = 3",
                4,
            ),
            program(
                "import os\nn += os.path.exists('left') + ('LEFT' in os.environ)\nopen('left', 'w')\nos.environ['LEFT'] = '1'",
                4,
            ),
            program(
                "import random\nn += random.random() == random.Random(1).random()\nrandom.seed(1)",
                4,
            ),
            program(
                "import sys, threading, time\nn += threading.active_count() - 1\nthreading.Thread(target=time.sleep, args=[3], daemon=True).start()",
                4,
            ),
            program(
                "import atexit\natexit.register(print, n)\nn = ''\nprint = lambda text: None",
                4,
            ),
            program(
                "class Last:\n    def __del__(self, n=n, print=print):\n        print(n)\nlast = Last()\nprint = str",
                4,
            ),
            program("assert n != 2\nif n == 3:\n    exit(7)", 2),
        ],
    );
}

/// Each of the wrong programs here would be right if it could share an interpreter with an earlier case.
#[test]
#[ignore = "is slow: it starts Python about 200 times"]
fn each_case_starts_afresh_in_a_batch_of_python() {
    let program = |body: &str, marks| (format!("n = int(input())\n{body}\nprint(n)\n"), marks);
    let leaving_a_mark_on = |setup: &str, holder: &str| {
        let body = format!("{setup}\nn += not hasattr({holder}, 'left')\n{holder}.left = 1");
        program(&body, 0)
    };
    assert_as_plain(
        "python",
        "py",
        &[
            leaving_a_mark_on("import math", "math"),
            leaving_a_mark_on("import math\nother = math", "other"),
            leaving_a_mark_on("from collections import Counter", "Counter"),
            leaving_a_mark_on("", "exit"),
            leaving_a_mark_on("", "print.__self__"),
            leaving_a_mark_on("class Box:\n    import math", "Box.math"),
            program("try:\n    left\nexcept NameError:\n    n += 1\nleft = 1", 0),
            program(
                "import sys\ndef deep(k): return k and deep(k - 1)\nif n > 1: deep(1500)\nsys.setrecursionlimit(3000)",
                1,
            ),
            program("import sys\nsys.stdin.seek(0)", 0),
            program(
                "def late(print=print):\n    try:\n        yield\n    finally:\n        print('more')\n\
                waiting = late()\nnext(waiting)",
                0,
            ),
            program("if n == 3:\n    print(n)\n    exit()", 4),
            program("if n == 2:\n    n //= 0", 3),
            // This is right only without a limit on files, which the server lacks and its children must have.
            program(
                "import resource\nn += resource.getrlimit(resource.RLIMIT_FSIZE)[1] > 0",
                0,
            ),
        ],
    );
}

/// One fork server runs the suite for all of these students.
#[test]
#[ignore = "is slow: it starts unittest about 15 times"]
fn each_students_suite_starts_afresh() {
    let desk = Desk::with_part(
        "language = 'python'",
        "files = ['work.py']\n[[part.group]]\nid = 'g'\npoints = 4\nsuite = 'test_work.py'",
    );
    desk.write(
        "lab/test_work.py",
        "import unittest\nimport fractions\nimport work\nclass Work(unittest.TestCase):\n    \
        def test_one(self):\n        self.assertEqual(work.one(), fractions.Fraction(1))\n",
    );
    let leaves_a_mark = "import json, os\nfound = hasattr(json, 'left') + os.path.exists('left')\n\
        json.left = open('left', 'w')\n";
    desk.write(
        "class/a/work.py",
        format!("{leaves_a_mark}def one(): return 1 + found\n"),
    );
    desk.write(
        "class/b/work.py",
        format!("{leaves_a_mark}def one(): return min(1, found)\n"),
    );
    // `fractions` imports `numbers`, and cannot use this student's file of that name.
    desk.write("class/c/work.py", "def one(): return 1\n");
    desk.write("class/c/numbers.py", "scratch = 1\n");
    assert_same_without_shortcuts(&desk);
    assert_eq!(desk.totals(), ["a=4", "b=0", "c=0"]);
}

#[test]
#[ignore = "needs a JDK"]
fn each_case_starts_afresh_in_java() {
    let program = |body: &str, marks| {
        (
            format!(
                "import java.util.*;\npublic class Main {{ static int runs; public static void main(String[] a) throws Exception {{\nScanner in = new Scanner(System.in); int n = in.nextInt();\n{body}\nSystem.out.println(n); }} }}\n"
            ),
            marks,
        )
    };
    assert_as_plain(
        "java",
        "java",
        &[
            program("n += runs++; in.close();", 4),
            program(
                "if (System.getProperty(\"left\") != null) n++; System.setProperty(\"left\", \"1\");",
                4,
            ),
            program(
                "if (Locale.getDefault() == Locale.GERMANY) n++; Locale.setDefault(Locale.GERMANY);",
                4,
            ),
            program(
                "if (new java.io.File(\"left\").exists()) n++; new java.io.PrintWriter(\"left\").close();",
                4,
            ),
            // In a shared machine only the first case would be the first to intern it.
            program(
                "String s = \"le\" + (n > 0 ? \"ft-over\" : \"\"); if (s.intern() == s) n++;",
                0,
            ),
            program("if (n == 2) n /= runs; if (n == 3) n++;", 2),
            // The byte is never flushed, so a plain run does not print it.
            program("if (n > 0) { System.out.write('0' + n); return; }", 0),
            program("int oops", 0),
        ],
    );
}
