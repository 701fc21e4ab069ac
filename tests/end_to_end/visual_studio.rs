//! What works in Visual Studio works here, and what fails there fails here.

use serde_json::Value;

use crate::support::*;

const MAIN: &str = "{ int n; std::cin >> n; std::cout << n << '\\n'; }";

/// The report on this source's part, with `visual_studio` on and a `Helper.h` beside the source.
fn graded(name: &str, source: impl AsRef<[u8]>) -> Value {
    let desk = Desk::with_echo();
    desk.edit(
        "lab/assignment.toml",
        "[[part]]",
        "[build]\nvisual_studio = true\n[[part]]",
    );
    desk.write("Helper.h", "inline int same(int n) { return n; }");
    desk.part(name, source)
}

#[test]
#[ignore = "is slow: it compiles much C++"]
fn its_dialect_is_bridged_and_noted() {
    let iostream = |body: &str| format!("#include <iostream>\n{body}").into_bytes();
    let sized = "#include <stdio.h>\nint main(void) { char c, rest[9] = \"\"; scanf_s(\"%c%[0-9]\", &c, 1, rest, 9); printf_s(\"%c%s\\n\", c, rest); }";
    for (name, source, note) in [
        (
            "a.cpp",
            iostream(&format!("void main() {MAIN}")),
            "void main",
        ),
        (
            "a.cpp",
            iostream(&format!(
                "#include \"pch.h\"\n#include <Windows.h>\nint _tmain(int, _TCHAR *[]) {MAIN}"
            )),
            "_tmain, pch.h, windows.h",
        ),
        (
            "a.cpp",
            iostream(&format!("#include \"Helper.h\"\nvoid main() {MAIN}")),
            "void main",
        ),
        (
            "a.cpp",
            iostream(&format!(
                "int index = INT_MAX + strlen(\"\") * sqrt(1);\nint main() {MAIN}"
            )),
            "<climits>",
        ),
        (
            "a.cpp",
            iostream(
                "#include <conio.h>\nint main() { int n; _getch(); std::cin >> n; std::cout << n; system(\"PAUSE\"); }",
            ),
            "system(\"pause\")",
        ),
        (
            "a.cpp",
            utf16(&format!(
                "#include <iostream>\r\n// 骰子\r\nint main() {MAIN}"
            )),
            "UTF-16",
        ),
        (
            "a.cpp",
            format!("\u{feff}#include <iostream>\nint main() {MAIN}").into(),
            "byte-order mark",
        ),
        (
            "a.cpp",
            [
                &b"#include <iostream>\n// \xa5\x5c\r\n"[..],
                b"int main() ",
                MAIN.as_bytes(),
            ]
            .concat(),
            "legacy code page",
        ),
        ("a.c", sized.into(), "scanf_s"),
        ("a.cpp", sized.into(), "scanf_s"),
    ] {
        let part = graded(name, &source);
        assert_eq!(part["verdict"], "accepted", "{part:#}");
        assert_has(part["notes"][0].as_str().unwrap(), note);
    }
}

#[test]
fn a_program_that_compiles_as_it_is_is_left_alone() {
    let own = "#include <iostream>\n#include \"Helper.h\"\nint scanf_s = same(0), pow = 1;\n#ifdef _MSC_VER\nvoid main()\n#else\nint main()\n#endif\n";
    let part = graded("a.cpp", format!("{own}{MAIN}"));
    assert_eq!(part["verdict"], "accepted", "{part:#}");
    assert_eq!(part["notes"], serde_json::json!([]));
}

#[test]
fn a_real_error_is_not_mended_and_keeps_its_line() {
    for (last_line, error) in [("  return 0;", "void"), ("  m = 1;", "'m'")] {
        let part = graded(
            "a.cpp",
            format!(
                "#include \"stdafx.h\"\nvoid main() {{\n  int n;\n  scanf_s(\"%d\", &n);\n{last_line}\n}}\n"
            ),
        );
        assert_eq!(part["verdict"], "compile_error");
        assert_has(&part["notes"][0], "line 5: ");
        assert_has(&part["notes"][0], error);
    }
}

#[test]
fn without_the_setting_nothing_is_bridged() {
    let source = format!("#include <iostream>\nvoid main() {MAIN}");
    let part = Desk::with_echo().part("a.cpp", source);
    assert_eq!(part["verdict"], "compile_error");
}

#[test]
fn a_missing_return_is_pointed_out_to_the_student_and_the_instructor() {
    let part = graded(
        "a.cpp",
        "#include <stdio.h>\nint show(int n) {\n  printf(\"%d\\n\", -n);\n}\nint main() { show(1); }",
    );
    assert_has(&part["notes"], "without a `return` (a.cpp, line 4)");
    assert_has(&part["flags"], "without a `return`");
}
