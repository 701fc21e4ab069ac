//! A line is named only if something shows it to be the cause, and the failing case is made small first.

use serde_json::Value;

use crate::support::*;

/// A lab whose `reference` answers each of the `inputs`, and which does not describe its input.
fn lab(reference_name: &str, reference: &str, inputs: &[&str]) -> Desk {
    let cases = inputs
        .iter()
        .map(|input| format!("{{ stdin = {input:?} }}"));
    let cases = format!("case = [{}]", Vec::from_iter(cases).join(", "));
    lab_with_cases(reference_name, reference, &cases)
}

fn lab_with_cases(reference_name: &str, reference: &str, cases: &str) -> Desk {
    let desk = Desk::with_part(
        "language = ['c', 'python', 'java']\n[policy]\nhints = 'fix'",
        &format!("reference = '{reference_name}'\n{}", groups_of(&[cases])),
    );
    desk.write(&format!("lab/{reference_name}"), reference);
    desk
}

/// The report on `source`, once each of the `slips` has been made in it.
fn check(desk: &Desk, name: &str, source: &str, slips: &[(&str, &str)]) -> Value {
    desk.write(name, source);
    for (right, wrong) in slips {
        desk.edit(name, right, wrong);
    }
    desk.check(&format!("lab {name}"))
}

fn assert_blamed(report: &Value, line: u32, evidence: &str) {
    let location = &failure(report)["location"];
    assert_eq!(location["line"], line, "{report:#}");
    assert_eq!(location["evidence"], evidence, "{report:#}");
}

fn hint(report: &Value) -> &str {
    failure(report)["hint"].as_str().unwrap()
}

const VOWELS: &str = r#"#include <stdio.h>
int main(void) {
    int n, count = 0;
    scanf("%d", &n);
    char word[n + 1];
    scanf("%s", word);
    for (int i = 0; i < n; i++) {
        if (word[i] != 'a' && word[i] != 'e' && word[i] != 'o') count++;
    }
    printf("%d\n", count);
}
"#;

fn vowel_lab() -> Desk {
    lab("right.c", VOWELS, &["3 oak", "5 table", "4 tree", "2 ae"])
}

#[test]
fn a_harmless_overflow_is_a_note_beside_the_loop_that_is_wrong() {
    let slips = [("word[n + 1]", "word[n]"), ("i = 0", "i = 1")];
    let report = check(&vowel_lab(), "a.c", VOWELS, &slips);
    assert_blamed(&report, 7, "repair");
    let notes = report["parts"][0]["notes"].to_string();
    assert!(notes.contains("line 6"), "{report:#}");
    assert!(!hint(&report).contains("line 6"), "{report:#}");
}

#[test]
fn a_statement_with_no_effect_is_not_blamed_for_another_mistake() {
    let slips = [
        ("for (int i = 0;", "int i = 0; for (i;"),
        (r#""%d\n", count"#, r#""%d\n", 3 * count + 2 * n + 17"#),
    ];
    let report = check(&vowel_lab(), "a.c", VOWELS, &slips);
    assert_ne!(failure(&report)["location"]["line"], 7, "{report:#}");
}

#[test]
fn one_slip_that_is_made_twice_is_one_repair() {
    let report = check(&vowel_lab(), "a.c", VOWELS, &[("&&", "||")]);
    assert_blamed(&report, 8, "repair");
    let fix = failure(&report)["fix"].as_str().unwrap();
    assert_eq!(fix.matches("&&").count(), 2, "{fix}");
}

#[test]
fn a_scanf_that_is_given_no_address_is_told_so() {
    let report = check(&vowel_lab(), "a.c", VOWELS, &[("&n)", "n)")]);
    assert_eq!(failure(&report)["location"]["line"], 4, "{report:#}");
    let fix = failure(&report)["fix"].as_str().unwrap();
    assert!(fix.contains("&n"), "{fix}");
}

#[test]
fn a_static_local_that_should_start_afresh_is_found() {
    let source = r#"#include <stdio.h>
int digits(int n) {
    int count = 0;
    for (; n > 0; n /= 10) count++;
    return count;
}
int main(void) {
    int a, b;
    scanf("%d %d", &a, &b);
    printf("%d\n", digits(a));
    printf("%d\n", digits(b));
}
"#;
    let desk = lab("right.c", source, &["12 345", "7 8", "1000 10"]);
    let report = check(&desk, "a.c", source, &[("int count", "static int count")]);
    assert_blamed(&report, 3, "repair");
}

#[test]
fn an_unset_variable_is_the_cause_where_setting_it_is_the_repair() {
    let source = r#"#include <stdio.h>
int main(void) {
    int number;
    int product = 1;
    while (scanf("%d", &number) == 1) product *= number;
    printf("%d\n", product);
}
"#;
    let desk = lab("right.c", source, &["2 3", "4 5 6"]);
    let report = check(&desk, "a.c", source, &[("product = 1", "product")]);
    assert_blamed(&report, 4, "unset");
}

#[test]
fn a_format_that_is_right_only_by_luck_is_not_offered() {
    let source = r#"#include <stdio.h>
int main(void) {
    int a, b;
    scanf("%d %d", &a, &b);
    double mean = (a + b) / 2.0;
    printf("%f\n", mean);
}
"#;
    let desk = lab("right.c", source, &["1 2", "3 8", "5 5"]);
    let slips = [(r#""%f\n", mean"#, r#""%d\n", (int)mean"#)];
    let report = check(&desk, "a.c", source, &slips);
    let fix = failure(&report)["fix"].as_str().unwrap_or_default();
    assert!(!fix.contains(r#""%f\n", (int)"#), "{report:#}");
}

#[test]
fn an_edit_that_fails_on_varied_inputs_is_no_repair() {
    let source = "a, b = map(int, input().split())\nprint(a * a + b * b - a)\n";
    let desk = lab("right.py", source, &["9 9", "0 0"]);
    // With the author's two inputs alone, the edit of 18 to 17 would pass.
    let report = check(&desk, "a.py", source, &[("a * a + b * b - a", "a * 18")]);
    assert_ne!(
        failure(&report)["location"]["evidence"],
        "repair",
        "{report:#}"
    );

    let linear = "a, b = map(int, input().split())\nprint(a * 17)\n";
    let desk = lab("right.py", linear, &["9 9", "0 0"]);
    assert_blamed(&check(&desk, "a.py", linear, &[("17", "18")]), 2, "repair");
}

#[test]
fn a_group_with_one_case_is_not_repaired_by_luck() {
    let source = r#"#include <stdio.h>
int main(void) {
    int x, above = 0;
    while (scanf("%d", &x) == 1) {
        if (10 < x && x < 100) above++;
    }
    printf("%d\n", above);
}
"#;
    let sample = "case = [{ stdin = '4 12 30', stdout = '2' }]";
    let others = "case = [{ stdin = '1 2 3', stdout = '0' }, { stdin = '11', stdout = '1' }]";
    let desk = Desk::with_part("language = 'c'", &groups_of(&[sample, others]));
    // Starting the count at -1 passes the sample.
    let report = check(&desk, "a.c", source, &[("x && x", "x")]);
    assert_blamed(&report, 5, "repair");
}

#[test]
fn a_missing_break_is_found() {
    let source = r#"#include <stdio.h>
int main(void) {
    char *name = "fare";
    double price = 0;
    switch (getchar()) {
    case 'a': price = 15; break;
    case 'b': price = 40;
    }
    printf("%s %.0f\n", name, price);
}
"#;
    let desk = lab("right.c", source, &["a", "b"]);
    // The edit of 0 to `name` does not compile, and must not take other edits with it.
    let report = check(&desk, "a.c", source, &[(" break;", "")]);
    assert_blamed(&report, 6, "repair");
    assert!(hint(&report).contains("one more statement"), "{report:#}");
}

const PRIME: &str = r#"n = int(input())
if n in (2, 3, 5, 7):
    print(n, "is prime")
elif n % 2 == 0 or n % 3 == 0 or n % 5 == 0 or n % 7 == 0:
    print(n, "is not prime")
else:
    print(n, "is prime")
"#;

#[test]
fn the_other_answer_is_a_wrong_answer_at_its_condition() {
    let cases = "case = [{ stdin = '9', stdout = '9 is not prime' }, { stdin = '41', stdout = '41 is prime' }, \
        { stdin = '49', stdout = '49 is not prime' }, { stdin = '43', stdout = '43 is prime' }]";
    let desk = Desk::with_part("language = 'python'", &groups_of(&[cases]));
    let slips = [(
        "n % 2 == 0 or n % 3 == 0 or n % 5 == 0 or n % 7 == 0",
        "n not in (11, 13)",
    )];
    let report = check(&desk, "a.py", PRIME, &slips);
    assert_ne!(failure(&report)["mistake"], "wording", "{report:#}");
    assert_blamed(&report, 4, "condition");
}

#[test]
fn unfinished_work_is_called_that_and_gets_no_line() {
    let slips = [(r#"printf("%d\n", count);"#, "")];
    let report = check(&vowel_lab(), "a.c", VOWELS, &slips);
    assert!(hint(&report).contains("unfinished"), "{report:#}");
    assert!(failure(&report).get("location").is_none(), "{report:#}");
}

#[test]
fn a_failing_call_is_made_smaller() {
    let source = "def total(numbers):\n    return sum(numbers)\n";
    let cases = "case = [{ call = 'total([40, 12, 12, 7, 93])' }, { call = 'total([1])' }]";
    let desk = lab_with_cases("right.py", source, cases);
    let report = check(
        &desk,
        "a.py",
        source,
        &[("(numbers)\n", "(set(numbers))\n")],
    );
    assert!(
        failure(&report).to_string().contains("total([12, 12])"),
        "{report:#}"
    );
}

#[test]
fn a_failing_command_line_is_made_smaller() {
    let source = "import sys\nprint(max(map(int, sys.argv[1:])))\n";
    let cases = "case = [{ args = ['3', '900', '25', '1000', '41'] }, { args = ['1', '2'] }]";
    let desk = lab_with_cases("right.py", source, cases);
    let report = check(
        &desk,
        "a.py",
        source,
        &[("map(int, sys.argv[1:])", "sys.argv[1:]")],
    );
    assert_eq!(
        failure(&report)["args"].as_array().map(Vec::len),
        Some(2),
        "{report:#}"
    );
}

#[test]
#[ignore = "needs a JDK"]
fn java_gets_the_same_proofs_as_c() {
    let source = r#"public class Main {
    public static void main(String[] args) {
        String word = new java.util.Scanner(System.in).next();
        int count = 0;
        for (int i = 0; i < word.length(); i++) {
            char letter = word.charAt(i);
            if (letter != 'a' && letter != 'e' && letter != 'o') count++;
        }
        System.out.println(count);
    }
}
"#;
    let desk = lab("Main.java", source, &["oak", "table", "tree"]);
    assert_blamed(
        &check(&desk, "Main.java", source, &[("&&", "||")]),
        7,
        "repair",
    );
    // The exception is raised in the line after the bound that causes it.
    let report = check(&desk, "Main.java", source, &[("i < word", "i <= word")]);
    assert_blamed(&report, 5, "repair");
    assert!(hint(&report).contains("line 6"), "{report:#}");
}
