//! An author's expected values: those that are refused, and those in an older `snapshot.txt`.

use predicates::str::contains;

use super::desk_with;

#[test]
fn an_expectation_that_tells_nothing_is_refused() {
    for (keys, why) in [
        ("returns = '2**10'", "not a literal"),
        ("raises = 'E(\"no\")'", "name of one class"),
    ] {
        desk_with("python", "", &[("f()", keys, "")])
            .grader("list lab")
            .assert()
            .code(2)
            .stderr(contains(why));
    }
    for (language, file, reference, keys, why) in [
        (
            "c",
            "own.c",
            "int *f(void) { static int n; return &n; }",
            "",
            "holds <a pointer>",
        ),
        (
            "c",
            "own.c",
            "struct p { int x; } *f(void) { static struct p two[2]; return two; }",
            "",
            "<a pointer>",
        ),
        (
            "c",
            "own.c",
            "enum { RED } f(void) { return RED; }",
            "returns = 'RED'",
            "the reference returns \"0\"",
        ),
        (
            "c++",
            "own.cpp",
            "class S { int n; };\nS f() { return {}; }",
            "",
            "hidden fields",
        ),
        ("python", "own.py", "def f(): yield 1", "", "<a generator>"),
        (
            "python",
            "own.py",
            "def f(n=300): return [f(n - 1)] if n else 0",
            "",
            "200 levels deep",
        ),
    ] {
        let desk = desk_with(
            language,
            &format!("reference = '{file}'"),
            &[("f()", keys, "")],
        );
        desk.write(&format!("lab/{file}"), reference);
        desk.grader("list lab")
            .assert()
            .code(2)
            .stderr(contains(why));
    }
}

#[test]
fn a_snapshot_with_fewer_digits_verifies_until_a_value_changes() {
    let desk = desk_with(
        "c",
        "reference = 'own.c'",
        &[("single()", "", ""), ("whole()", "", "")],
    );
    desk.write(
        "lab/own.c",
        "float single(void) { return 1234567.5f; }\ndouble whole(void) { return 2; }",
    );
    desk.grader("verify lab --accept").assert().success();
    desk.edit("lab/snapshot.txt", "1234567.5f", "1234568").edit(
        "lab/snapshot.txt",
        "\"2.0\"",
        "\"2\"",
    );
    desk.grader("verify lab").assert().success();
    desk.edit("lab/own.c", "return 2;", "return 2.000001;")
        .grader("verify lab")
        .assert()
        .code(1);
}

#[test]
fn a_snapshot_that_holds_only_a_print_or_a_class_verifies() {
    let rows = [("Shown()", "", ""), ("[Plain()]", "", "")];
    let desk = desk_with("python", "reference = 'own.py'", &rows);
    let reference = "class Plain:\n    def __init__(self): self.n = 1\n\
        class Shown(Plain):\n    def __repr__(self): return f'<{self.n}>\\n!'\n";
    let snapshot = "# fairdice snapshot, format 2\n\n\
        = main/g0/case-1\n+ call = \"Shown()\"|\n+ returns = \"\"\"|\n+ <1>|\n+ !\"\"\"|\n\n\
        = main/g1/case-1\n+ call = \"[Plain()]\"|\n+ returns = \"[<a Plain>]\"|\n";
    desk.write("lab/own.py", reference)
        .write("lab/snapshot.txt", snapshot);
    desk.grader("verify lab").assert().success();
    desk.edit("lab/own.py", "n = 1", "n = 2")
        .grader("verify lab")
        .assert()
        .code(1);
}
