//! A language's library never answers a call that is meant for the student's code.

use super::assert_calls;

#[test]
fn the_python_library_never_answers() {
    let source = "from math import *\nfrom statistics import median as middle\na = 5\ndef evens(n): return range(0, n, 2)\n";
    let rows = [
        ("max(2, 3)", "returns = '3'", "does not define `max`"),
        ("pow(2, 3)", "returns = '8'", "does not define `pow`"),
        ("middle([1])", "returns = '1'", "does not define `middle`"),
        (
            "abs(a)",
            "setup = 'import copy; a = -1'\nreturns = '1'",
            "does not define `abs`",
        ),
        (
            "main.sqrt(4)",
            "setup = 'import main'\nreturns = '2'",
            "does not define `sqrt`",
        ),
        (
            "len(main.evens(4))",
            "setup = 'import main'\nreturns = '2'",
            "ok",
        ),
        ("len(evens(4))", "returns = '2'", "ok"),
        ("str(a)", "returns = '\"5\"'", "ok"),
    ];
    assert_calls("python", "main.py", source, &rows);
}

#[test]
fn the_c_library_never_answers() {
    let rows = [
        ("abs(-3)", "returns = '3'", "returns 7"),
        ("pow(2, 3)", "returns = '8'", "does not define `pow`"),
        (
            "strlen(p.name)",
            "setup = 'struct p p = {\"a\"};'\nreturns = '1'",
            "does not define `strlen`",
        ),
        (
            "toupper(n)",
            "setup = 'int n = 97;'\nreturns = '65'",
            "does not define `toupper`",
        ),
        ("strlen(name())", "returns = '2'", "ok"),
        ("Name()", "returns = '2'", "It has `name`"),
    ];
    let source = "#include <ctype.h>\n#include <string.h>\nint n;\nstruct p { char name[4]; };\ndouble pow(double, double);\n\
        int abs(int n) { return 7; }\nchar *name(void) { return \"ab\"; }\n";
    assert_calls("c", "main.c", source, &rows);
    let guarded = "#ifdef __cplusplus\nextern \"C\" {\n#endif\nint abs(int);\n#ifdef __cplusplus\n}\n#endif\n";
    let switched_off = "#include <stdlib.h>\n#if 0\nint abs(int n) { return n; }\n#endif\n";
    for source in ["", guarded, switched_off] {
        assert_calls(
            "c",
            "main.c",
            source,
            &[("abs(-3)", "returns = '3'", "does not define `abs`")],
        );
    }
}

#[test]
#[ignore = "is slow: it compiles much C++"]
fn the_cxx_library_never_answers() {
    let rows = [
        ("max(2, 3)", "returns = '3'", "returns 0.0"),
        ("abs(-3)", "returns = '3'", "returns 7"),
        ("labs(-3)", "returns = '3'", "returns 7"),
        ("min(2, 3)", "returns = '2'", "does not define `min`"),
        (
            "a",
            "setup = 'int a = 1, b = 2; swap(a, b);'\nreturns = '2'",
            "does not define `swap`",
        ),
        (
            "a.x",
            "setup = 'P a{1}, b{2}; swap(a, b);'\nreturns = '2'",
            "does not define `swap`",
        ),
        (
            "s.empty()",
            "setup = 'stack<int> s;'\nreturns = 'true'",
            "does not define `stack`",
        ),
        ("to_string(Box().get())", "returns = '\"1\"'", "ok"),
    ];
    let source = "#include <cstdlib>\n#include <stack>\n#include <string>\nusing namespace std;\nstruct P { int x; };\n\
        struct Box { int get() { return 1; } void swap(); };\nvoid Box::swap() {}\nnamespace own { int min(int, int) { return 0; } }\n\
        double max(double a, double b) { return 0; }\nlong abs(short n) { return 7; }\nlong labs(long n) { return 7; }\n";
    assert_calls("c++", "main.cpp", source, &rows);
    let own_abs = "int abs(int n) { return n < 0 ? -n : n; }\nint main() {}";
    assert_calls(
        "c++",
        "main.cpp",
        own_abs,
        &[("abs(-3)", "returns = '3'", "ok")],
    );
    assert_calls(
        "c++",
        "main.cpp",
        "int main() {}",
        &[("abs(-3)", "returns = '3'", "does not define `abs`")],
    );
}

#[test]
#[ignore = "needs a JDK"]
fn the_java_library_never_answers() {
    let rows = [
        (
            "new Stack<Integer>().empty()",
            "returns = 'true'",
            "class `Stack`",
        ),
        ("Math.max(2, 3)", "returns = '3'", "class `Math`"),
        ("Math.abs(new Lab().n)", "returns = '1'", "ok"),
    ];
    assert_calls("java", "Lab.java", "class Lab { int n = -1; }", &rows);
}
