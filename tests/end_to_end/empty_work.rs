//! Nothing is won by doing nothing.

use predicates::str::contains;

use crate::support::*;

const SUM: &str = "case = [{ stdin = '2 3', stdout = '5' }]";
const NO_LOOP: &str = "rules = { forbid = ['loop'] }";
const NOTHING_ELSE: &str = "passes something else";
/// Every hint contains this, so it says nothing of its group.
const ANY_HINT: &str = "";

const ANY_LANGUAGE: &str = "language = ['c', 'c++', 'python', 'java']";

/// An assignment with two groups for conduct, and one for a sum.
fn with_conduct() -> Desk {
    Desk::with_part(
        ANY_LANGUAGE,
        &groups_of(&["check = 'warnings'", NO_LOOP, SUM]),
    )
}

#[track_caller]
fn assert_wins_nothing(desk: &Desk, name: &str, source: &str) {
    let part = desk.part(name, source);
    assert_eq!(part["score"], 0, "{part:#}");
    assert_eq!(part["verdict"], "wrong_answer");
    assert_hints(&part, &[NOTHING_ELSE, NOTHING_ELSE, ANY_HINT]);
}

#[test]
#[ignore = "needs a JDK"]
fn an_empty_java_program_wins_no_marks_for_conduct() {
    let empty = "class Main { public static void main(String[] a) {} }";
    assert_wins_nothing(&with_conduct(), "Main.java", empty);
}

#[test]
fn an_empty_program_wins_no_marks_for_conduct() {
    let desk = with_conduct();
    assert_wins_nothing(&desk, "main.c", "int main(void) { return 0; }");
    assert_wins_nothing(&desk, "main.cpp", "int main() {}");
    assert_wins_nothing(&desk, "main.py", "pass");
    assert_eq!(desk.check("lab main.py --group g1")["score"], 1);
    assert_eq!(desk.part("main.c", RIGHT)["score"], 3);
}

#[test]
fn a_memory_group_needs_one_other_group_to_be_passed() {
    let other = "case = [{ stdin = '2 2', stdout = '4' }]";
    let desk = Desk::with_part("", &groups_of(&[SUM, other, "check = 'memory'"]));
    assert_hints(
        &desk.part("main.c", "int main(void) {}"),
        &[ANY_HINT, ANY_HINT, NOTHING_ELSE],
    );
    // Multiplying is right only for `2 2`.
    let multiplies = desk.part("main.c", WRONG);
    assert_eq!(multiplies["score"], 2);
    assert_hints(&multiplies, &[ANY_HINT, "ok", "ok"]);
}

#[test]
fn a_ban_beside_cases_or_requirements_is_no_free_share() {
    let desk = Desk::with_part(
        "language = 'python'",
        &groups_of(&[&format!("marks = 'case'\n{NO_LOOP}\n{SUM}")]),
    );
    assert_eq!(desk.part("main.py", "pass")["score"], 0);
    let desk = Desk::with_part(
        "language = 'python'",
        &groups_of(&[NO_LOOP, "rules = { require = ['recursion'] }"]),
    );
    assert_eq!(desk.part("main.py", "pass")["score"], 0);
    assert_eq!(desk.part("main.py", "def f(n): return f(n)")["score"], 2);
}

#[test]
fn a_class_tells_the_student_why_conduct_did_not_count() {
    let desk = Desk::with_part("language = 'python'", &groups_of(&[SUM, NO_LOOP]));
    desk.write("class/student-a.py", "pass")
        .write("class/student-b.py", "print(5)");
    desk.grader_alone("class lab class --out out --marks-only")
        .assert()
        .success();
    desk.grader_alone("class lab class --out out")
        .assert()
        .success();
    assert_eq!(desk.totals(), ["student-a=0", "student-b=2"]);
    assert_has(desk.read("out/feedback/student-a.html"), NOTHING_ELSE);
}

#[test]
fn hiding_a_warning_loses_the_group() {
    let desk = Desk::with_part(ANY_LANGUAGE, &groups_of(&["check = 'warnings'"]));
    let unused = "\nint main(void) { int unused; }";
    for (name, source, told) in [
        (
            "main.c",
            format!("#pragma GCC diagnostic ignored \"-Wunused-variable\"{unused}"),
            "hides",
        ),
        (
            "main.cpp",
            format!("_Pragma(\"GCC diagnostic ignored \\\"-Wunused-variable\\\"\"){unused}"),
            "hides",
        ),
        (
            "main.c",
            "// #pragma GCC system_header\nint main(void) { int n = 0; (void)n; }".into(),
            "ok",
        ),
        (
            "main.py",
            "import warnings\nwarnings.simplefilter('ignore')\nprint(len('') is 0)".into(),
            "warns",
        ),
    ] {
        assert_hints(&desk.part(name, source), &[told]);
    }
}

#[test]
#[ignore = "needs a JDK"]
fn hiding_a_java_warning_loses_the_group() {
    let desk = Desk::with_part(ANY_LANGUAGE, &groups_of(&["check = 'warnings'"]));
    let raw =
        "class Main { public static void main(String[] a) { new java.util.ArrayList().add(1); } }";
    for annotation in ["@SuppressWarnings", "@java.lang.\\u0053uppressWarnings"] {
        let source = format!("{annotation}({{\"rawtypes\", \"unchecked\"}}) {raw}");
        assert_hints(&desk.part("Main.java", source), &["hides"]);
    }
}

fn assert_verify_finds_a_free_mark(language: &str) {
    let silent = "case = [{ stdin = '0', stdout = '' }]";
    let desk = Desk::with_part(
        &format!("language = '{language}'"),
        &groups_of(&[SUM, silent]),
    );
    desk.grader("verify lab --accept")
        .assert()
        .code(1)
        .stdout(contains("FAIL main: an empty submission earns 1 of 2"))
        .stdout(contains("in g1"));
}

#[test]
fn verify_fails_if_an_empty_submission_earns_marks() {
    for language in ["c", "c++", "python"] {
        assert_verify_finds_a_free_mark(language);
    }
}

#[test]
#[ignore = "needs a JDK"]
fn verify_fails_if_an_empty_java_submission_earns_marks() {
    assert_verify_finds_a_free_mark("java");
}

#[test]
fn verify_says_what_the_starter_code_earns() {
    let groups = groups_of(&[
        "case = [{ call = 'f()', returns = '0' }]",
        "case = [{ call = 'g()', returns = '1' }]",
    ]);
    let desk = Desk::with_part(
        "language = 'python'",
        &format!("files = ['hw.py']\n{groups}"),
    );
    desk.write("lab/starter/hw.py", "def f(): return 0\ndef g(): return 0");
    let verified = desk.grader("verify lab --accept").assert().success();
    verified
        .stdout(contains("an empty submission earns nothing"))
        .stdout(contains("starter code earns 1 of 2, in g0"));
}

#[test]
fn a_file_that_the_reference_writes_is_expected_of_stored_and_generated_inputs() {
    let groups = groups_of(&["", "generate = 3\ngenerator = 'make.py'"]);
    let desk = Desk::with_part(
        "language = ['c', 'python']",
        &format!("reference = 'right.py'\n{groups}"),
    );
    let right = "n = input()\nopen('out.txt', 'w').write(n + '\\n')\nprint('saved')";
    desk.write("lab/right.py", right)
        .write("lab/make.py", "import sys\nprint(sys.argv[1])");
    desk.write("lab/data/main/g0/a.in", "7\n");
    assert_hints(&desk.part("main.py", right), &["ok", "ok"]);
    assert_hints(
        &desk.part("main.py", "print('saved')"),
        &["should write the file out.txt"; 2],
    );
    let wrong = "#include <stdio.h>\nint main(void) { fputs(\"x\\n\", fopen(\"out.txt\", \"w\")); puts(\"saved\"); }";
    assert_hints(
        &desk.part("main.c", wrong),
        &["out.txt is not as it should be"; 2],
    );
    assert_eq!(desk.check("lab main.py --input 3")["score"], 0);
}
