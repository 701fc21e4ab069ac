//! Common mistakes, each with the repair that a student is shown.

use super::{printing, returning, told};
use crate::support::*;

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
fn a_repair_of_one_of_two_mistakes_is_called_partial() {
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
