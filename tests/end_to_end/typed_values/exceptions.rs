//! `raises` names the class of what a call throws, or a base of that class.

use super::assert_calls;

#[test]
fn raises_names_a_class_or_a_base_of_what_a_python_call_itself_throws() {
    let python =
        "import sys\ndef leave(n): sys.exit(n)\ndef read(): open('absent')\ndef fine(): pass\n";
    let rows = [
        ("leave(2)", "raises = 'SystemExit'", "ok"),
        ("leave(0)", "raises = 'SystemExit'", "ok"),
        ("leave(0)", "raises = 'Exception'", "it raises SystemExit"),
        ("read()", "raises = 'IOError'", "ok"),
        (
            "fine()",
            "setup = 'read()'\nraises = 'OSError'",
            "before the call",
        ),
    ];
    assert_calls("python", "main.py", python, &rows);
}

#[test]
#[ignore = "is slow: it compiles much C++"]
fn raises_names_a_class_or_a_base_of_what_a_cxx_call_itself_throws() {
    let cxx = "#include <stdexcept>\nstruct Base {};\ntemplate <class T> struct Own : Base {};\n\
        int bad() { throw std::invalid_argument(\"no\"); }\nint own() { throw Own<int>(); }\nint say() { throw \"no\"; }\n";
    let rows = [
        ("bad()", "raises = 'std::exception'", "ok"),
        (
            "bad()",
            "raises = 'runtime_error'",
            "it raises std::invalid_argument",
        ),
        ("own()", "raises = 'Base'", "ok"),
        ("own()", "raises = 'std::exception'", "it raises Own<int>"),
        ("say()", "raises = 'const char *'", "ok"),
        (
            "own()",
            "setup = 'bad();'\nraises = 'invalid_argument'",
            "before the call",
        ),
    ];
    assert_calls("c++", "main.cpp", cxx, &rows);
}

#[test]
#[ignore = "needs a JDK"]
fn raises_names_a_class_or_a_base_of_what_a_java_call_itself_throws() {
    let java = "class Lab { static int parse(String s) { return Integer.parseInt(s); } }";
    let rows = [
        (
            "Lab.parse(\"a\")",
            "raises = 'java.lang.IllegalArgumentException'",
            "ok",
        ),
        (
            "Lab.parse(\"1\")",
            "setup = 'Lab.parse(\"a\");'\nraises = 'RuntimeException'",
            "before the call",
        ),
    ];
    assert_calls("java", "Lab.java", java, &rows);
}
