//! Lines that take more than one changed token, and lines in calls, suites and conversations.

use serde_json::Value;

use crate::support::*;

fn lab(language: &str, part: &str, group: &str) -> Desk {
    Desk::with_part(
        &format!("language = '{language}'\n[policy]\nhints = 'fix'"),
        &format!("{part}\n{}", groups_of(&[group])),
    )
}

fn printing(language: &str, cases: &[(&str, &str)]) -> Desk {
    let case =
        |(input, output): &(&str, &str)| format!("{{ stdin = {input:?}, stdout = {output:?} }}");
    lab(
        language,
        "",
        &format!(
            "case = [{}]",
            Vec::from_iter(cases.iter().map(case)).join(", ")
        ),
    )
}

fn returning(language: &str, cases: &[(&str, &str)]) -> Desk {
    let case = |(call, value): &(&str, &str)| format!("{{ call = {call:?}, returns = {value:?} }}");
    lab(
        language,
        "",
        &format!(
            "case = [{}]",
            Vec::from_iter(cases.iter().map(case)).join(", ")
        ),
    )
}

/// The line, the evidence and the fix, with single blanks.
fn told(desk: &Desk, name: &str, source: &str) -> String {
    desk.write(name, source);
    summary(&desk.check(&format!("lab {name}")))
}

fn summary(report: &Value) -> String {
    let failure = failure(report);
    let Some(location) = failure.get("location") else {
        return "no line".into();
    };
    let [evidence, fix] =
        [&location["evidence"], &failure["fix"]].map(|text| text.as_str().unwrap_or(""));
    Vec::from_iter(format!("{} {evidence} {fix}", location["line"]).split_whitespace()).join(" ")
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn what_a_loop_leaves_undone_is_repaired() {
    let runs = printing(
        "c",
        &[("aab", "2\n1\n"), ("abbbcc", "1\n3\n2\n"), ("x", "1\n")],
    );
    let unflushed = r#"#include <stdio.h>
int main(void) {
    int last = getchar(), length = 1, next;
    while ((next = getchar()) != EOF) {
        if (next != last) { printf("%d\n", length); length = 0; }
        last = next, length++;
    }
}
"#;
    assert_eq!(
        told(&runs, "a.c", unflushed),
        r#"7 repair } printf("%d\n", length);"#
    );

    let rows = returning(
        "python",
        &[
            ("sums([[1, 2], [3], [4, 5]])", "[3, 3, 9]"),
            ("sums([[7], []])", "[7, 0]"),
        ],
    );
    let unreset = "def sums(rows):\n    found = []\n    total = 0\n    for row in rows:\n        for item in row:\n            total += item\n        found.append(total)\n    return found\n";
    assert_eq!(
        told(&rows, "a.py", unreset),
        "7 repair found.append(total) total = 0"
    );
    rows.write("class/student-a/a.py", unreset)
        .grader("class lab class --out out")
        .assert()
        .success();
    assert_has(
        rows.read("out/feedback/student-a.html"),
        r#"<span>try</span>    found.append(total)</div><div class="expected"><span></span>    total = 0</div>"#,
    );

    let search = returning(
        "python",
        &[
            ("has([[1], [2, 3]], 3)", "True"),
            ("has([[1], [2]], 5)", "False"),
        ],
    );
    let hasty = "def has(rows, wanted):\n    for row in rows:\n        for item in row:\n            if item == wanted:\n                return True\n            return False\n";
    assert_eq!(told(&search, "a.py", hasty), "6 repair pass return False");
}

#[test]
#[ignore = "needs a JDK"]
fn a_hasty_return_from_a_loop_is_repaired_in_java() {
    let search = returning(
        "java",
        &[
            ("M.has(new int[] {1, 8}, 8)", "true"),
            ("M.has(new int[] {4}, 4)", "true"),
            ("M.has(new int[] {1}, 5)", "false"),
        ],
    );
    let hasty = "class M {\n    static boolean has(int[] all, int x) {\n        for (int v : all) {\n            if (v == x) return true;\n            else return false;\n        }\n        return false;\n    }\n}\n";
    assert_eq!(told(&search, "M.java", hasty), "5 repair else ;");
    assert_eq!(
        told(&search, "M.java", &hasty.replace("else ", "")),
        "5 repair ;"
    );
}

#[test]
fn a_statement_can_leave_its_block_in_a_shared_build() {
    let desk = printing("c", &[("3", "*\n*\n*\n6\n"), ("2", "*\n*\n3\n")]);
    let source = r#"#include <stdio.h>
int main(void) {
    int count, sum = 0;
    scanf("%d", &count);
    for (int i = 1; i <= count; i++) {
        sum += i;
        puts("*");
        printf("%d\n", sum);
    }
}
"#;
    assert_eq!(
        told(&desk, "a.c", source),
        r#"8 repair } printf("%d\n", sum);"#
    );
}

#[test]
fn the_first_of_two_mistakes_is_named_as_that() {
    let cases = [
        ("50", "pass\n"),
        ("49", "fail\n"),
        ("80", "merit\n"),
        ("79", "pass\n"),
        ("99", "merit\n"),
    ];
    let in_c = "#include <stdio.h>\nint main(void) {\n    int mark;\n    scanf(\"%d\", &mark);\n    if (mark >= 79) puts(\"merit\");\n    else if (mark > 50) puts(\"pass\");\n    else puts(\"fail\");\n}\n";
    assert_eq!(
        told(&printing("c", &cases), "a.c", in_c),
        r#"6 partial_repair else if (mark >= 50) puts("pass");"#
    );
    let python = "mark = int(input())\nif mark >= 88:\n    print('merit')\nelif mark > 50:\n    print('pass')\nelse:\n    print('fail')\n";
    let cases = [
        ("50", "pass\n"),
        ("49", "fail\n"),
        ("89", "merit\n"),
        ("88", "pass\n"),
    ];
    assert_eq!(
        told(&printing("python", &cases), "a.py", python),
        "4 partial_repair elif mark >= 50:"
    );
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn a_function_that_is_unwritten_or_returns_nothing_is_pointed_to() {
    let desk = returning("python", &[("area(3, 5)", "47"), ("area(2, 9)", "-13")]);
    for (source, line) in [
        (
            "def area(a, b):\n    \"\"\"To do.\"\"\"\n    pass\n",
            "3 return",
        ),
        (
            "def area(a, b):\n    c = a * b\n    if c > 99:\n        return c\n",
            "4 return",
        ),
        (
            "def area(a, b):\n    if a:\n        print(a)\n    else:\n        a = b\n",
            "3 return",
        ),
        (
            "def area(a, b):\n    if a:\n        return\n    return b\n",
            "3 return",
        ),
        ("def area(a, b):\n    c = a * b\n    return c\n", "no line"),
    ] {
        assert_eq!(told(&desk, "a.py", source), line, "{source}");
    }
    let may_miss = returning("python", &[("find(3)", "47"), ("find(2)", "None")]);
    assert_eq!(
        told(
            &may_miss,
            "a.py",
            "def find(a):\n    if a > 99:\n        return a\n"
        ),
        "no line"
    );
    let stub = "int area(int a, int b) {\n    return 0;\n}\n";
    assert_eq!(
        told(
            &returning("c", &[("area(3, 5)", "47"), ("area(2, 9)", "-13")]),
            "a.c",
            stub
        ),
        "2 return"
    );
}

#[test]
fn swept_edits_of_a_python_program_start_afresh() {
    let desk = printing(
        "python",
        &[("3 4 17", "17 1\n"), ("8 2", "8 1\n"), ("5 23 6", "23 1\n")],
    );
    desk.write("work/main.py", "import sys\nimport best\nprint(best.of(list(map(int, open(0).read().split()))), len(best.calls))\nsys.exit()\n");
    desk.write("work/best.py", "calls = []\ndef of(items):\n    calls.append(items)\n    found = items[0]\n    for item in items:\n        if item > found:\n            found = found\n    return found\n");
    assert_eq!(summary(&desk.check("lab work")), "7 repair found = item");
}

#[test]
#[ignore = "needs a JDK"]
fn an_unlikely_edit_is_reached_in_java_though_the_program_exits() {
    let cases = [
        ("3 4 9", "9 16\n"),
        ("8 2 1", "8 11\n"),
        ("1 7 2", "7 10\n"),
    ];
    let source = r#"public class Main {
    static int larger(int a, int b) {
        if (a > b) return a;
        return b;
    }
    public static void main(String[] args) {
        java.util.Scanner in = new java.util.Scanner(System.in);
        int best = 0, sum = 0, next;
        for (int i = 0; i < 3; i++) {
            next = in.nextInt();
            sum += next;
            best = larger(best, sum);
        }
        System.out.println(best + " " + sum);
        System.exit(0);
    }
}
"#;
    assert_eq!(
        told(&printing("java", &cases), "Main.java", source),
        "12 repair best = larger(best, next);"
    );
}

fn assert_python_suite_leads_to_a_repair(framework: &str, python: &str) {
    let build = format!("language = 'python'\npython = '{python}'\n[policy]\nhints = 'fix'");
    let desk = Desk::with_part(&build, &groups_of(&["suite = 'test_age.py'"]));
    let tests = unittest_of(&[
        ("edge", "is_adult(18) and is_adult(19)"),
        ("child", "not is_adult(17)"),
    ]);
    desk.write(
        "lab/test_age.py",
        format!("import {framework}\nfrom age import is_adult\n{tests}"),
    );
    assert_eq!(
        told(&desk, "age.py", "def is_adult(age):\n    return age > 18\n"),
        "2 repair return age >= 18"
    );
}

#[test]
fn a_unittest_suite_leads_to_a_repair() {
    assert_python_suite_leads_to_a_repair("unittest", "python3");
}

#[test]
#[ignore = "needs pytest for /usr/bin/python3"]
fn a_pytest_suite_leads_to_a_repair() {
    assert_python_suite_leads_to_a_repair("pytest", "/usr/bin/python3");
}

#[test]
#[ignore = "needs JUnit 4 in /usr/share/java"]
fn a_junit_suite_leads_to_a_repair() {
    let desk = lab("java", "", "suite = 'AgeTest.java'");
    let test = "@org.junit.Test public void edge() { org.junit.Assert.assertTrue(Age.isAdult(18) && Age.isAdult(19) && !Age.isAdult(17)); }";
    desk.write(
        "lab/AgeTest.java",
        format!("public class AgeTest {{\n{test}\n}}\n"),
    );
    let java =
        "class Age {\n    static boolean isAdult(int age) {\n        return age > 18;\n    }\n}\n";
    assert_eq!(told(&desk, "Age.java", java), "3 repair return age >= 18;");
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn a_conversation_leads_to_a_repair_or_to_a_crash() {
    let desk = lab(
        "c",
        "interactor = 'judge.py'",
        "case = [{ stdin = '4' }, { stdin = '9' }]",
    );
    let judge = "import sys\nnumber = int(open(sys.argv[1]).read())\nprint(number, flush=True)\nsys.exit(42 if sys.stdin.readline().strip() == str(number * number) else 43)\n";
    desk.write("lab/judge.py", judge);
    let with = |statement| {
        format!(
            "#include <stdio.h>\nint main(void) {{\n    int n, *volatile lost = 0;\n    scanf(\"%d\", &n);\n    {statement}\n}}\n"
        )
    };
    assert_eq!(
        told(&desk, "a.c", &with(r#"printf("%d\n", n + n);"#)),
        r#"5 repair printf("%d\n", n * n);"#
    );
    assert_eq!(
        told(&desk, "a.c", &with("if (n == 4) *lost = 1;")),
        "5 sanitizer"
    );
}

#[test]
#[ignore = "is slow: its programs use up their time"]
fn a_conversation_is_searched_though_the_program_talks_on_after_it() {
    let desk = lab(
        "c",
        "interactor = 'judge.py'\nseconds = 0.3",
        "case = [{ stdin = '4' }, { stdin = '9' }]",
    );
    let judge = "import sys\nnumber = int(open(sys.argv[1]).read())\nprint(number, flush=True)\nif sys.stdin.readline().strip() != str(number * number):\n    sys.exit(43)\nprint(0, flush=True)\nsys.exit(42)\n";
    desk.write("lab/judge.py", judge);
    let source = "#include <stdio.h>\nint main(void) {\n    int n;\n    while (scanf(\"%d\", &n), n)\n        printf(\"%900d\\n\", n + n);\n}\n";
    assert_eq!(
        told(&desk, "a.c", source),
        r#"5 repair printf("%900d\n", n * n);"#
    );
}

#[test]
#[ignore = "needs a JDK"]
fn a_java_field_taken_for_a_local_is_repaired_and_its_getter_is_not_blamed() {
    let desk = returning(
        "java",
        &[("new Box(7).size()", "7"), ("new Box(31).size()", "31")],
    );
    let java = |statement| {
        format!(
            "class Box {{\n    int size;\n    Box(int size) {{\n        {statement}\n    }}\n    int size() {{ return size; }}\n}}\n"
        )
    };
    assert_eq!(
        told(&desk, "Box.java", &java("size = size;")),
        "4 repair this.size = size;"
    );
    assert_eq!(
        told(
            &desk,
            "Box.java",
            &java("int size = n;").replace("(int size)", "(int n)")
        ),
        "4 repair size = n;"
    );
    assert_eq!(told(&desk, "Box.java", &java("// To do.")), "no line");
    let pair = "class Pair {\n    int a, b;\n    Pair(int a, int b) {\n        a = a;\n        b = b;\n    }\n    int area() { return a * b; }\n}\n";
    assert_eq!(
        told(
            &returning("java", &[("new Pair(5, 7).area()", "35")]),
            "Pair.java",
            pair
        ),
        "4 repair this.a = a; this.b = b;"
    );
}

#[test]
fn a_python_field_taken_for_a_local_is_repaired_and_its_getter_is_not_blamed() {
    let desk = returning("python", &[("Box(7).get()", "7"), ("Box(31).get()", "31")]);
    let python = |statement| {
        format!(
            "class Box:\n    size = 0\n    def __init__(self, n):\n        {statement}\n    def get(self):\n        if self.size:\n            return self.size\n"
        )
    };
    assert_eq!(
        told(&desk, "a.py", &python("size = n")),
        "4 repair self.size = n"
    );
    assert_eq!(told(&desk, "a.py", &python("pass")), "no line");
}

#[test]
fn a_wrong_bound_comes_before_an_edit_that_makes_up_for_it() {
    let source =
        "n = int(input())\nproduct = 1\nfor i in range(1, n):\n    product *= i\nprint(product)\n";
    let desk = printing("python", &[("3", "6\n"), ("5", "120\n")]);
    assert_eq!(
        told(&desk, "a.py", source),
        "3 repair for i in range(1, n + 1):"
    );
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn a_fix_owes_nothing_to_the_way_it_was_tried() {
    let late = "from decimal import Decimal, getcontext\na, b = input().split()\nshare = Decimal(a) / Decimal(b)\nprint(share)\ngetcontext().prec = 4\n";
    assert_eq!(
        told(
            &printing("python", &[("1 3", "0.3333\n"), ("2 7", "0.2857\n")]),
            "a.py",
            late
        ),
        "no line"
    );
    let logging = "total = 1\nopen('log', 'a').write(input() + ' ')\nfor word in open('log').read().split():\n    total += int(word)\nprint(total)\n";
    assert_eq!(
        told(
            &printing("python", &[("1 3", "4\n"), ("2 7", "9\n")]),
            "a.py",
            logging
        ),
        "1 repair total = 0"
    );
}

#[test]
#[ignore = "needs a JDK"]
fn a_java_fix_owes_nothing_to_the_way_it_was_tried() {
    let unset = "class M {\n    static String of(String p) {\n        String best;\n        best = p.trim();\n        return \"\" + best;\n    }\n}\n";
    assert_eq!(
        told(
            &returning("java", &[("M.of(\"a\")", "\"null\"")]),
            "M.java",
            unset
        ),
        "no line"
    );
}

#[test]
fn a_slip_that_is_made_in_each_branch_or_comparison_is_one_repair() {
    let build = "language = 'c'\n[policy]\nhints = 'fix'\ncomparison = 'exact'";
    let cases = r#"case = [{ stdin = "1", stdout = "odd\n" }, { stdin = "2", stdout = "even\n" }]"#;
    let source = "#include <stdio.h>\nint main(void) {\n    int n;\n    scanf(\"%d\", &n);\n    if (n % 2) printf(\"odd\");\n    else printf(\"even\");\n    return 0;\n}\n";
    assert_eq!(
        told(&Desk::with_part(build, &groups_of(&[cases])), "a.c", source),
        r#"5 repair if (n % 2) printf("odd\n"); else printf("even\n");"#
    );
    let cases = [
        ("within(1, 1, 5)", "True"),
        ("within(1, 5, 5)", "True"),
        ("within(1, 6, 5)", "False"),
        ("within(1, 0, 5)", "False"),
    ];
    let source = "def within(low, n, high):\n    if low < n and n < high:\n        return True\n    return False\n";
    assert_eq!(
        told(&returning("python", &cases), "a.py", source),
        "2 repair if low <= n and n <= high:"
    );
}

#[test]
fn a_wrong_word_is_traced_to_its_text_past_spacing_that_is_forgiven() {
    let cases = r#"case = [{ stdin = "3", stdout = "You have 771 apples" }, { stdin = "4", stdout = "You have 9 apples" }]"#;
    let desk = Desk::with_part(
        "language = 'python'\n[policy]\ncomparison = 'tokens'",
        &groups_of(&[cases]),
    );
    let source = "start = 'You   '\nverb = 'has'\nprint(start, verb, input(), 'apples')\n";
    assert_eq!(told(&desk, "a.py", source), "2 output");
    // Two texts have the word, so the statement that printed it is all that is sure.
    let twice = format!("{source}other = 'it has'\n");
    assert_eq!(told(&desk, "a.py", &twice), "3 output");
}
