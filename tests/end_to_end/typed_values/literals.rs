//! A returned value is compared with a literal by the rules of its language.

use super::assert_calls;

#[test]
fn python_values_keep_their_types() {
    let source = "import enum\ndef same(x): return x\nclass Color(enum.Enum):\n    RED = 1\n\
        class Node:\n    def __init__(self, n): self.n, self.__next = n, self\n\
        class Ratio:\n    def __repr__(self): return '1/3'\n";
    let rows = [
        ("same(1)", "returns = 'True'", "returns 1"),
        ("same([False])", "returns = '[0]'", "returns [False]"),
        ("same(0)", "returns = '6.626e-34'", "returns 0"),
        (
            "same(1.5511210043330986e25)",
            "returns = '15511210043330985984000000'",
            "should return",
        ),
        ("same(b'a')", "returns = 'b\"a\"'", "ok"),
        ("same('a')", "returns = 'b\"a\"'", "returns 'a'"),
        ("same(1e999)", "returns = 'math.inf'", "ok"),
        ("same(1 / 3)", "returns = '1/3'", "ok"),
        ("Ratio()", "returns = '1/3'", "ok"),
        ("same('hello')", "returns = 'hello'", "ok"),
        ("Color(1)", "returns = 'Color.RED'", "ok"),
        ("Node(1)", "returns = 'Node(n=1, next=cycle(up=1))'", "ok"),
        ("Node(2)", "returns = 'Node(n=1, next=cycle(up=1))'", "n=2"),
    ];
    assert_calls("python", "main.py", source, &rows);
}

#[test]
fn c_values_keep_their_types() {
    let source = "int same(int n) { return n; }\nfloat single(float x) { return x; }\ndouble real(double x) { return x; }\n\
        const char *text(const char *s) { return s; }\ntypedef struct { int x, y; } Point;\nPoint at(int x) { return (Point){x, 2}; }\n";
    let rows = [
        ("same(256)", "returns = 'true'", "ok"),
        ("same(256)", "returns = 'false'", "returns 256"),
        ("same(65)", "returns = \"'A'\"", "ok"),
        ("single(1234567.5f)", "returns = '1234567.5'", "ok"),
        ("single(4 / 3.0f)", "returns = '1.3333333333333333'", "ok"),
        ("single(1.3333f)", "returns = '4/3.0'", "returns 1.3333f"),
        ("real(0)", "returns = '6.626e-34'", "returns 0.0"),
        ("real(1 / 0.0)", "returns = 'INFINITY'", "ok"),
        (r#"text("\xfe")"#, r#"returns = '"\xfe"'"#, "ok"),
        (r#"text("\xfe")"#, r#"returns = '"\xff"'"#, "should return"),
        ("at(1)", "returns = '(Point){1, 2}'", "ok"),
        (
            "at(3)",
            "returns = '{.x = 1, .y = 2}'",
            "returns {.x = 3, .y = 2}",
        ),
    ];
    assert_calls("c", "main.c", source, &rows);
}

#[test]
#[ignore = "is slow: it compiles much C++"]
fn cxx_values_keep_their_types() {
    let source = "#include <vector>\ntemplate <class T> T same(T x) { return x; }\nenum class Color { red, green };\n\
        struct Point { int x, y; };\n";
    let rows = [
        ("same(1.f / 3)", "returns = '0.333333333333'", "ok"),
        ("same(1234567.5f)", "returns = '1234567.5'", "ok"),
        ("same(1024)", "returns = 'true'", "ok"),
        ("same(std::vector<bool>{true})", "returns = '{true}'", "ok"),
        (
            "same(18446744073709551615ull)",
            "returns = '18446744073709551615'",
            "ok",
        ),
        ("same(2.0L / 3)", "returns = '2/3'", "ok"),
        (
            "same(std::make_tuple(1, 'a', 2.5))",
            "returns = \"{1, 'a', 2.5}\"",
            "ok",
        ),
        ("same(Color::green)", "returns = '1'", "ok"),
        ("same(\"a\")", "returns = '\"a\"'", "ok"),
        ("same(Point{1, 2})", "returns = 'Point{1, 2}'", "ok"),
        (
            "same(Point{1, 3})",
            "returns = '{1, 2}'",
            "returns Point(x=1, y=3)",
        ),
    ];
    assert_calls("c++", "main.cpp", source, &rows);
}

#[test]
#[ignore = "needs a JDK"]
fn java_values_keep_their_types() {
    let source = "class Lab { static <T> T same(T x) { return x; } }\nclass Value { int n = 1; }\nenum Color { RED }";
    let rows = [
        ("Lab.same(1)", "returns = 'true'", "returns 1"),
        ("Lab.same(65)", "returns = \"'A'\"", "returns 65"),
        ("Lab.same(1f / 3)", "returns = '0.333333333333'", "ok"),
        ("Lab.same(0.0)", "returns = '6.626e-34'", "returns 0.0"),
        (
            "Lab.same(1 / 0.0)",
            "returns = 'Double.POSITIVE_INFINITY'",
            "ok",
        ),
        (
            "Lab.same(Optional.of(1))",
            "returns = 'Optional.of(1)'",
            "ok",
        ),
        ("Lab.same(Optional.of(1))", "returns = 'Optional[1]'", "ok"),
        ("Color.RED", "returns = 'RED'", "ok"),
        ("new Value()", "returns = 'new Value(1)'", "ok"),
        ("new Value()", "returns = 'Value(n=2)'", "n=1"),
    ];
    assert_calls("java", "Lab.java", source, &rows);
}

#[test]
fn an_array_keeps_its_length() {
    let source = "void swap_ends(int *a) { int first = a[0]; a[0] = a[1]; a[1] = first; }";
    let rows = [
        (
            "a",
            "setup = 'int a[] = {2, 1}; swap_ends(a);'\nreturns = '{1, 2}'",
            "ok",
        ),
        (
            "a",
            "setup = 'int a[] = {2, 1, 3}; swap_ends(a);'\nreturns = '{1, 2}'",
            "[1, 2, 3]",
        ),
        (
            "a",
            "setup = 'int a[2][2] = {{2, 1}, {3, 4}}; swap_ends(a[0]);'\nreturns = '{{1, 2}, {3, 4}}'",
            "ok",
        ),
        (
            "a[1]",
            "setup = 'int a[] = {2, 1}; swap_ends(a);'\nreturns = '2'",
            "ok",
        ),
    ];
    assert_calls("c", "main.c", source, &rows);
    assert_calls("c++", "main.cpp", source, &rows);
}
