//! Undefined behaviour gets the same mark on every run, and is named with its line.

use crate::support::*;

fn with_body(body: &str) -> String {
    format!("#include <stdio.h>\n#include <stdlib.h>\nint main(void) {{\n{body}\n}}\n")
}

#[test]
fn an_unset_variable_is_zero_and_is_named_whether_the_program_passes_or_fails() {
    let source = |operator| {
        with_body(&format!(
            "int x;\nint s;\nwhile (scanf(\"%d\", &x) == 1) s {operator}= x;\nprintf(\"%d\\n\", s);"
        ))
    };
    let desk = Desk::with_sum("");
    let named = "line 5, `s` is declared with no value, and is read before it is set (its first use is in line 6)";
    for name in ["main.c", "main.cpp"] {
        let passed = desk.part(name, source('+'));
        assert_eq!(passed["score"], 10);
        assert_has(&passed["notes"], named);
        // The value that is missing is not why this one fails, so it is only a note.
        let failed = desk.part(name, source('*'));
        let failure = &failed["groups"][0]["failure"];
        assert_eq!(failure["actual"], "0\n");
        assert_eq!(failure["location"]["line"], 6);
        assert_has(&failed["notes"], named);
    }
    desk.write("class/student-a/main.c", source('+'))
        .grader("class lab class --out out --marks-only")
        .assert()
        .success();
    assert_has(desk.attention(), named);
}

#[test]
fn luck_keeps_its_marks_and_gets_a_note() {
    let desk = Desk::with_sum("");
    for (body, note) in [
        (
            "int *a = malloc(4);\nscanf(\"%d %d\", a, a + 1);\nprintf(\"%d\\n\", a[0] + a[1]);",
            "an index is out of bounds",
        ),
        (
            "int *a = malloc(4);\nprintf(\"%d\\n\", *a ? 4 : 5);",
            "line 4, memory from `malloc`",
        ),
        (
            "char s[9];\ns[0] = '5';\nputs(s);",
            "line 4, `s` is declared with no value",
        ),
        (
            "for (int i; i < 1; i++)\nputs(\"5\");",
            "line 4, `i` is declared with no value",
        ),
    ] {
        let part = desk.part("main.c", with_body(body));
        assert_eq!(part["score"], 10, "{part:#}");
        assert_has(&part["notes"], note);
    }
    assert_eq!(desk.part("main.c", RIGHT)["notes"], serde_json::json!([]));
}

#[test]
#[ignore = "is slow: its programs use up their time"]
fn what_works_unoptimised_works() {
    let desk = Desk::with_sum("");
    let no_return = "#include <cstdio>\nint show() { for (int i = 0; i < 1; i++) puts(\"5\"); }\nint main() { show(); }";
    assert_eq!(desk.part("main.cpp", no_return)["score"], 10);
    let large_frame = "#include <stdio.h>\nint f(int n) { volatile int a[1000000]; a[n] = n; return a[n]; }\nint main(void) { int s = 0; for (int i = 0; i < 300000; i++) s += f(0); printf(\"%d\\n\", s + 5); }";
    assert_eq!(
        Desk::with_sum("[limits]\nseconds = 0.3").part("main.c", large_frame)["score"],
        10
    );
}
