//! The line and the kind of a mistake.

mod holes;

use predicates::str::contains;
use serde_json::Value;

use crate::support::*;

const C: &str = r#"#include <stdio.h>
#define FIRST 0
int main(void) {
    int count, number, sum = 0, above = 0;
    scanf("%d", &count);
    for (int i = FIRST; i < count; i++) {
        scanf("%d", &number);
        sum += number;
        if (number > 10) above++;
    }
    printf("Mean: %.1f\n", (double)sum / count);
    printf("Above: %d\n", above);
}
"#;

const PYTHON: &str = r#"count = int(input())
numbers = [int(word) for word in input().split()]
total = above = i = 0
while i < count:
    total += numbers[i]
    if numbers[i] > 10:
        above += 1
    i += 1
print(f"Mean: {total / count:.1f}")
print("Above:", above)
"#;

const JAVA: &str = r#"public class Main {
    public static void main(String[] args) {
        java.util.Scanner in = new java.util.Scanner(System.in);
        int count = in.nextInt(), sum = 0, above = 0;
        for (int i = 0; i < count; i++) {
            int number = in.nextInt();
            sum += number;
            if (number > 10) above++;
        }
        System.out.printf("Mean: %.1f%n", (double) sum / count);
        System.out.println("Above: " + above);
    }
}
"#;

/// An assignment whose reference is `C`, with this policy for hints.
fn lab(hints: &str, more_groups: &str) -> Desk {
    let input = "input = [{ count = [1, 5], of = { int = [0, 30] }, separator = ' ' }]";
    let groups = groups_of(&[
        r#"case = [{ stdin = "2\n1 2\n" }, { stdin = "2\n10 11\n" }, { stdin = "1\n20\n" }]"#,
    ]);
    let desk = Desk::with_part(
        &format!(
            "language = ['c', 'c++', 'python', 'java']\n[limits]\nseconds = 0.3\n[policy]\nhints = '{hints}'"
        ),
        &format!("reference = 'right.c'\n{input}\n{groups}{more_groups}"),
    );
    desk.write("lab/right.c", C);
    desk
}

fn first_failure(desk: &Desk, name: &str, source: &str, edits: &[(&str, &str)]) -> Value {
    desk.write(name, source);
    for (old, new) in edits {
        desk.edit(name, old, new);
    }
    failure(&desk.check(&format!("lab {name}"))).clone()
}

/// A file's name, its right source, the edits that break it, and then the line, the evidence and the mistake that
/// must be told. An empty mistake stands for any.
type Row<'a> = (
    &'a str,
    &'a str,
    &'a [(&'a str, &'a str)],
    u32,
    &'a str,
    &'a str,
);

fn assert_lines(rows: &[Row<'_>]) {
    let desk = lab("line", "");
    for &(name, source, edits, line, evidence, mistake) in rows {
        let failure = first_failure(&desk, name, source, edits);
        let location = &failure["location"];
        assert_eq!(
            (&location["file"], &location["line"], &location["evidence"]),
            (&name.into(), &line.into(), &evidence.into()),
            "{edits:?}: {failure:#}"
        );
        assert!(failure.get("fix").is_none(), "{failure:#}");
        assert!(
            mistake.is_empty() || failure["mistake"] == mistake,
            "{failure:#}"
        );
    }
}

#[test]
#[ignore = "is slow: its programs use up their time"]
fn each_kind_of_evidence_gives_its_line_in_c_and_cxx() {
    assert_lines(&[
        ("a.c", C, &[("> 10", ">= 10")], 9, "repair", "off-by-one"),
        (
            "a.c",
            C,
            &[("(double)sum / count", "(double)(sum / count)")],
            11,
            "repair",
            "integer-division",
        ),
        (
            "a.c",
            C,
            &[
                ("FIRST 0", "FIRST 7"),
                ("sum = 0, above = 0", "sum = FIRST, above = FIRST"),
                ("i = FIRST", "i = 0"),
            ],
            2,
            "repair",
            "",
        ),
        ("a.c", C, &[("10) above", "10); above")], 9, "repair", ""),
        (
            "a.c",
            C,
            &[("Mean:", "The mean is"), ("Above:", "Over:")],
            11,
            "output",
            "wording",
        ),
        (
            "a.c",
            C,
            &[("count; i++", "count; i += 0"), ("Above", "Over")],
            6,
            "loop",
            "out-of-time",
        ),
        (
            "a.c",
            C,
            &[("%.1f", "%d"), ("Above", "Over")],
            11,
            "warning",
            "",
        ),
        ("a.cpp", C, &[("sum +=", "sum =")], 8, "repair", ""),
        (
            "a.cpp",
            C,
            &[("sum = 0", "sum"), ("sum +=", "sum *=")],
            8,
            "repair",
            "",
        ),
    ]);
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn each_kind_of_evidence_gives_its_line_in_python() {
    assert_lines(&[
        (
            "a.py",
            PYTHON,
            &[("total / count", "total // count")],
            9,
            "repair",
            "integer-division",
        ),
        (
            "a.py",
            PYTHON,
            &[("    i += 1", "        i += 1")],
            8,
            "repair",
            "out-of-time",
        ),
        (
            "a.py",
            PYTHON,
            &[("    i += 1", "")],
            7,
            "repair",
            "out-of-time",
        ),
        (
            "a.py",
            PYTHON,
            &[("i < count", "i <= count")],
            4,
            "repair",
            "index-out-of-bounds",
        ),
    ]);
}

#[test]
#[ignore = "needs a JDK"]
fn each_kind_of_evidence_gives_its_line_in_java() {
    assert_lines(&[
        (
            "Main.java",
            JAVA,
            &[("> 10", ">= 10")],
            8,
            "repair",
            "off-by-one",
        ),
        (
            "Main.java",
            JAVA,
            &[("Mean:", "mean:"), ("Above:", "above:")],
            10,
            "output",
            "letter-case",
        ),
    ]);
}

#[test]
fn a_recursive_program_is_repaired_though_many_of_its_edits_never_return() {
    let cases = r#"case = [{ stdin = "1", stdout = "1" }, { stdin = "5", stdout = "120" }]"#;
    let desk = Desk::with_part("language = 'c'", &groups_of(&[cases]));
    let source = r#"#include <stdio.h>
long factorial(int n) {
    if (n < 2) return 1;
    return n + factorial(n - 1);
}
int main(void) {
    int n;
    scanf("%d", &n);
    printf("%ld\n", factorial(n));
}
"#;
    let location = &first_failure(&desk, "a.c", source, &[])["location"];
    assert_eq!(location["line"], 4);
    assert_eq!(location["evidence"], "repair");
}

#[test]
fn the_author_chooses_how_much_is_told_and_weak_evidence_tells_nothing() {
    let slip = [("> 10", ">= 10")];
    assert_eq!(
        first_failure(&lab("fix", ""), "a.c", C, &slip)["fix"],
        "        if (number > 10) above++;"
    );
    for edits in [&slip, &[("i < count", "i <= count")]] {
        let silent = first_failure(&lab("none", ""), "a.py", PYTHON, edits);
        assert!(
            silent.get("location").is_none() && !silent["hint"].to_string().contains("a.py"),
            "{silent:#}"
        );
    }
    let unrelated = "print('Mean: 7.0')\nprint('Above: 9')";
    let told = first_failure(&lab("line", ""), "a.py", unrelated, &[]);
    assert_eq!(told.get("location"), None);
}

#[test]
fn a_hidden_case_leads_to_no_line() {
    let desk = lab(
        "fix",
        "[[part.group]]\nid = 'h'\npoints = 1\nhidden = true\ncase = [{ stdin = \"1\\n29\\n\" }]",
    );
    let report = desk
        .write("a.c", C.replace("> 10", "> 10 && number != 29"))
        .check("lab a.c");
    assert!(
        report["score"] == 1
            && !report.to_string().contains("location")
            && !report.to_string().contains("29"),
        "{report:#}"
    );
}

#[test]
fn the_line_is_shown_everywhere_and_feedback_is_added_to_marks_without_grading_again() {
    let desk = lab("line", "");
    desk.write("class/student-a/a.c", C.replace("> 10", ">= 10"))
        .write("class/student-b/a.py", PYTHON.replace("> 10", "> 9"));
    assert_has(
        desk.stdout("check lab class/student-a"),
        ">    9 |     if (number >= 10) above++;",
    );
    desk.grader("check lab class/student-a")
        .env("GITHUB_ACTIONS", "true")
        .assert()
        .stdout(contains(
            "\n::error file=class/student-a/a.c,line=9,title=Off by one::",
        ));
    desk.grader_alone("class lab class --out out --marks-only")
        .assert()
        .success();
    assert!(!desk.read("out/results.json").contains("location"));
    desk.grader_alone("class lab class --out out")
        .assert()
        .success()
        .stdout(contains("2 from the cache"))
        .stdout(contains("No mark changed"));
    desk.grader("class lab class --out fresh")
        .assert()
        .success();
    assert_eq!(
        desk.read("out/results.json"),
        desk.read("fresh/results.json")
    );
    assert_has(
        desk.read("out/feedback/student-a.html"),
        "<span>line 9</span>",
    );
    for line in ["if (number &gt;= 10) above++;", "if numbers[i] &gt; 9:"] {
        assert_has(desk.read("out/index.html"), line);
    }
}
