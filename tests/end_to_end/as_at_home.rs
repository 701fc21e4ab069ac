//! C and C++ are built as at home, with the kindnesses. `.ci/run` repeats these tests with other compilers.
//!
//! `tests/differential` holds the rest of what a plain run decides.

use crate::support::*;

#[test]
fn a_variable_that_is_set_on_some_paths_is_zero_and_is_named() {
    let desk = Desk::with_part(
        "",
        &groups_of(&["case = [{ stdin = '5 5 5', stdout = '0' }]"]),
    );
    let source = "#include <stdio.h>\nint main(void) {\nint a, b, c;\nint top;\nscanf(\"%d %d %d\", &a, &b, &c);\n\
                  if (a > b) top = a;\nelse if (c > b) top = c;\nprintf(\"%d\\n\", top);\n}\n";
    for name in ["main.c", "main.cpp"] {
        let part = desk.part(name, source);
        assert_eq!(part["score"], 1, "{part:#}");
        assert_has(&part["notes"], "`top` is declared with no value");
    }
}

#[test]
fn a_file_that_is_included_by_way_of_a_macro_is_there() {
    let desk = Desk::with_part("language = 'c'", &groups_of(&["case = [{ stdout = '7' }]"]));
    let source = "#include <stdio.h>\n#define TABLE \"table.dat\"\nint seven =\n#include TABLE\n;\n\
                  int main(void) { printf(\"%d\\n\", seven); }\n";
    desk.write("work/main.c", source)
        .write("work/table.dat", "7\n");
    assert_eq!(desk.check("lab work")["score"], 1);
}

#[test]
fn a_missing_return_gets_a_note_even_when_it_works() {
    let source = "#include <stdio.h>\nint show(int n) {\nif (n == 5) return printf(\"5\\n\");\nshow(n + 1);\n}\n\
                  int main(void) { show(0); }\n";
    let part = Desk::with_sum("").part("main.c", source);
    assert_eq!(part["score"], 10);
    assert_has(&part["notes"], "can end without a `return`");
}

#[test]
#[ignore = "is slow: its programs use up their time"]
fn a_program_is_optimised_only_if_the_author_says_so_or_it_runs_out_of_time() {
    let tells = "#include <stdio.h>\nint main(void) {\n#ifdef __OPTIMIZE__\nputs(\"fast\");\n#else\nputs(\"5\");\n#endif\n}\n";
    assert_eq!(Desk::with_sum("").part("main.c", tells)["score"], 10);
    assert_eq!(
        Desk::with_sum("[build]\nc_flags = ['-O2']").part("main.c", tells)["score"],
        0
    );

    let idles = "#include <stdio.h>\nint main(void) { for (long i = 0; i < 20000000000; i++) {} puts(\"5\"); }\n";
    let part = Desk::with_sum("[limits]\nseconds = 0.2").part("main.c", idles);
    assert_eq!(part["score"], 10);
    assert_has(&part["notes"], "-O2");
    let told_not_to = Desk::with_sum("[limits]\nseconds = 0.2\n[build]\nc_flags = ['-O0']");
    assert_eq!(told_not_to.part("main.c", idles)["verdict"], "time_limit");
}

#[test]
#[ignore = "is slow: it compiles much C++"]
fn a_driver_may_take_its_main_from_a_header() {
    let group = groups_of(&["driver = 'drivers/run.cpp'\ncase = [{ stdout = '4' }]"]);
    let desk = Desk::with_part("", &format!("files = ['twice.cpp']\n{group}"));
    desk.write(
        "lab/drivers/frame.h",
        "#include <iostream>\n#define RUN(what) int main() { std::cout << (what); }\n",
    );
    desk.write(
        "lab/drivers/run.cpp",
        "#include \"frame.h\"\nint twice(int);\nRUN(twice(2))\n",
    );
    assert_eq!(
        desk.part("twice.cpp", "int twice(int n) { return 2 * n; }")["score"],
        1
    );
    assert_eq!(
        desk.part("twice.cpp", "int twice(int n) { return n; }")["score"],
        0
    );
}

#[test]
fn c_of_any_age_builds_if_the_compiler_knows_it() {
    let desk = Desk::with_sum("");
    let old = "#include <stdio.h>\ntypedef int bool;\nint f();\nint main(void) { long n = 5; int *p = &n; bool b = f(*p); }\n\
               int f(n) int n; { return printf(\"%d\\n\", n); }\n";
    assert_eq!(desk.part("main.c", old)["score"], 10);

    let new =
        "#include <stdio.h>\nint main(void) { bool is_five = true; if (is_five) puts(\"5\"); }\n";
    desk.write("main.c", new);
    let compiler = std::env::var("TEST_CC").unwrap_or("cc".into());
    let builds_plainly = desk
        .process(compiler, "main.c")
        .output()
        .unwrap()
        .status
        .success();
    assert_eq!(desk.part("main.c", new)["score"] == 10, builds_plainly);
}

#[test]
fn a_delete_that_does_not_match_its_new_loses_the_memory_group() {
    let desk = Desk::with_part(
        "",
        &groups_of(&["case = [{ stdout = '5' }]", "check = 'memory'"]),
    );
    let right = "#include <cstdio>\nint main() { int *a = new int[2]{5, 0}; printf(\"%d\", a[0]); delete[] a; }";
    assert_hints(&desk.part("main.cpp", right), &["ok", "ok"]);
    assert_eq!(
        desk.part("main.cpp", right.replace("delete[]", "delete"))["score"],
        1
    );
}
