//! Where no edit is a repair, a missing return or a wrong word can still give the line.

use super::{returning, told};
use crate::support::*;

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
