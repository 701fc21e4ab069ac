//! A repair is found, and is true, however its trials were run.

use super::{printing, returning, summary, told};

#[test]
fn each_trial_of_a_python_program_starts_afresh() {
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
fn edits_of_the_wrong_type_do_not_cost_the_right_one_in_cxx() {
    let cases = [("2 5 7", "12\n"), ("3 4 9 6", "19\n"), ("1 8", "8\n")];
    let source = r#"#include <iostream>
#include <string>
using namespace std;
int ask(const string &prompt) {
    double value = 0;
    cerr << prompt;
    cin >> value;
    return int(value);
}
int main() {
    string first = "Count: ", second = "Item: ", third = "Done";
    int count = ask(first);
    int sum = 0;
    for (int index = 0; index < count; index++) {
        int item = ask(second);
        sum += count;
    }
    cerr << third;
    cout << sum << endl;
}
"#;
    assert_eq!(
        told(&printing("cpp", &cases), "main.cpp", source),
        "16 repair sum += item;"
    );
}
