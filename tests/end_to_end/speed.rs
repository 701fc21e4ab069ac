//! The fast paths are taken, and none of them changes a report.

use std::path::{Path, PathBuf};

use crate::support::*;

/// The entries of this type in the desk's own cache.
fn cached(desk: &Desk, extension: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(desk.path("cache/fairdice-entries")).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths
        .filter(|path| path.extension().is_some_and(|own| own == extension))
        .collect()
}

/// How many prelinked libraries the cache holds. No other object is nearly as large.
fn prelinked_libraries(desk: &Desk) -> usize {
    let mut objects = cached(desk, "o");
    objects.retain(|path| path.metadata().unwrap().len() > 1_500_000);
    objects.len()
}

/// How many of the cached programs are from a fast build, which only their size gives away, and how many there are.
fn static_programs(desk: &Desk) -> (usize, usize) {
    let mut programs = cached(desk, "exe");
    programs.retain(|path| !has_sanitizers(path));
    let is_static = |path: &&PathBuf| path.metadata().unwrap().len() > 500_000;
    (programs.iter().filter(is_static).count(), programs.len())
}

fn has_sanitizers(program: &Path) -> bool {
    let bytes = std::fs::read(program).unwrap();
    String::from_utf8_lossy(&bytes).contains("__asan_init")
}

fn assert_no_build_is_redone(compiler: &str) {
    let desk = Desk::new();
    for (assignment, part, name) in [
        ("dice", "part2", "part2/accepted/containers"),
        ("tug-of-war", "main", "accepted/coarse"),
    ] {
        let path = repository(&format!("cases/{assignment}/solutions/{name}.cpp"));
        let mut check = desk.grader_alone(&format!(
            "check {assignment} '{}' --part {part}",
            path.display()
        ));
        check.env("CXX", compiler).assert().success();
    }
    assert_eq!(static_programs(&desk), (2, 2));
    // The builds with sanitizers have headers of their own.
    assert_eq!(
        [cached(&desk, "gch").len(), prelinked_libraries(&desk)],
        [4, 2]
    );
}

#[test]
#[ignore = "is slow: it compiles much C++"]
fn the_fast_build_works_with_gcc() {
    assert_no_build_is_redone("g++");
}

#[test]
#[ignore = "needs clang++ on PATH"]
fn the_fast_build_works_with_clang() {
    assert_no_build_is_redone("clang++");
}

#[test]
#[ignore = "is slow: it compiles much C++"]
fn a_class_shares_precompiled_headers_and_nobody_gains_or_loses_by_them() {
    let desk = Desk::with_echo();
    let in_a_vector = "std::vector<int> n(1); std::cin >> n[0]; std::cout << n[0];";
    let both = "#include <iostream>\n#include <vector>";
    for (student, start, body) in [
        ("a", both, in_a_vector),
        (
            "b",
            "#include <vector>\n#include <stdio.h>\n#include <iostream>",
            in_a_vector,
        ),
        (
            "c",
            "#include <map>\n#include <vector>\n#include <iostream>",
            in_a_vector,
        ),
        (
            "d",
            &format!("#define _CRT_SECURE_NO_WARNINGS\n{both}"),
            in_a_vector,
        ),
        ("e", &format!("{both}\n#include <set>"), in_a_vector),
        ("f", &format!("{both}\n#include <list>"), in_a_vector),
        ("g", &format!("{both}\n#include <deque>"), in_a_vector),
        ("h", &format!("{both}\n#include <array>"), in_a_vector),
        ("i", &format!("{both}\n#include <cmath>"), in_a_vector),
        ("forgets", "#include <iostream>", in_a_vector),
        // The macro makes `<vector>` check its indices, but only if it comes first.
        (
            "macro",
            &format!("#define _GLIBCXX_ASSERTIONS\n{both}"),
            &format!("{in_a_vector} (void)n[1];"),
        ),
    ] {
        desk.write(
            &format!("class/{student}.cpp"),
            format!("{start}\nint main() {{ {body} }}\n"),
        );
    }
    desk.grader_alone("class lab class --out plain --no-fast-paths --marks-only")
        .assert()
        .success();
    assert_eq!(
        [cached(&desk, "gch").len(), prelinked_libraries(&desk)],
        [0, 0]
    );
    desk.grader_alone("class lab class --out out --marks-only")
        .assert()
        .success();
    assert_eq!(
        [cached(&desk, "gch").len(), prelinked_libraries(&desk)],
        [1, 1]
    );
    assert_eq!(
        desk.totals(),
        [
            "a=10",
            "b=10",
            "c=10",
            "d=10",
            "e=10",
            "f=10",
            "forgets=0",
            "g=10",
            "h=10",
            "i=10",
            "macro=0"
        ]
    );
    assert_eq!(
        desk.read("out/results.json"),
        desk.read("plain/results.json")
    );
}

/// Grades a class in which all name the same containers, and one gives them another meaning.
fn assert_instances_are_shared(compiler: &str) {
    let desk = Desk::with_echo();
    let start = "#include <algorithm>\n#include <iostream>\n#include <map>\n#include <queue>\n\
        #include <set>\n#include <vector>\nusing namespace std;";
    let body = "vector<int> v(1); cin >> v[0]; sort(v.begin(), v.end()); \
        map<string, int> m; m[\"a\"] = v.at(0); queue<int> q; q.push(m[\"a\"]); \
        set<int> s{q.front(), q.front() + 1}; cout << *s.begin();";
    for student in 'a'..='i' {
        let source = format!("{start}\nint student_{student};\nint main() {{ {body} }}\n");
        desk.write(&format!("class/{student}.cpp"), source);
    }
    let backwards = "template <> struct std::less<int> \
        { bool operator()(int a, int b) const { return a > b; } };";
    desk.write(
        "class/specialises.cpp",
        format!("{start}\n{backwards}\nint main() {{ {body} }}\n"),
    );
    let mut class = desk.grader_alone("class lab class --out out --marks-only --jobs 1");
    class.env("CXX", compiler).assert().success();

    let mut wanted: Vec<_> = ('a'..='i').map(|student| format!("{student}=10")).collect();
    wanted.push("specialises=0".into());
    assert_eq!(desk.totals(), wanted);
    let declarations = std::fs::read_to_string(&cached(&desk, "hpp")[0]).unwrap();
    assert_eq!(declarations.matches("extern template").count(), 5);
    // A program that could not be linked with the shared code would have been built again, plainly.
    let (fast, all) = static_programs(&desk);
    assert_eq!(fast, all);
}

#[test]
#[ignore = "is slow: it compiles much C++"]
fn a_class_shares_the_instances_of_templates_with_gcc() {
    assert_instances_are_shared("g++");
}

#[test]
#[ignore = "needs clang++ on PATH"]
fn a_class_shares_the_instances_of_templates_with_clang() {
    assert_instances_are_shared("clang++");
}

#[test]
#[ignore = "is slow: it compiles much C++"]
fn a_header_of_one_file_does_not_mend_another() {
    let desk = Desk::with_echo();
    let main =
        "#include <iostream>\nvoid echo(int);\nint main() { int n; std::cin >> n; echo(n); }\n";
    let echo = "void echo(int n) { std::cout << n; }\n";
    desk.write("work/main.cpp", main);
    for (start, verdict) in [("#include <iostream>\n", "accepted"), ("", "compile_error")] {
        desk.write("work/echo.cpp", format!("{start}{echo}"));
        let report = report(&mut desk.grader_alone("check lab work --format json"));
        assert_eq!(report["parts"][0]["verdict"], verdict);
    }
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn a_damaged_header_is_no_compile_error() {
    let desk = Desk::with_echo();
    let source = "#include <iostream>\nint main() { int n; std::cin >> n; std::cout << n; }\n";
    // Enough of them to repay the making of a header.
    for student in 'a'..='j' {
        desk.write(&format!("class/{student}/main.cpp"), source);
    }
    desk.grader_alone("class lab class --out out --marks-only")
        .assert()
        .success();
    let damage = format!(
        "-O0 -Wvla -fwrapv -ftrivial-auto-var-init=zero -std=gnu++17 -x c++-header damage.h -o '{}'",
        cached(&desk, "gch")[0].display()
    );
    desk.write("damage.h", "#include <iostream>\n#define cin damaged\n");
    assert!(desk.process("g++", &damage).status().unwrap().success());
    desk.write("main.cpp", format!("{source}int edited;"))
        .grader_alone("check lab main.cpp")
        .assert()
        .success();
    // The header was used, so the edited program had to be built again, plainly.
    assert_eq!(static_programs(&desk), (1, 2));
}

#[test]
#[ignore = "is slow: it compiles much C++"]
fn prelinked_libraries_leave_a_program_its_own_names_and_the_rest_of_the_library() {
    let desk = Desk::with_echo();
    let start = "#include <cmath>\n#include <cstdio>\n#include <fstream>\n#include <iostream>\n";
    for (own, body, verdict) in [
        (
            "",
            "std::ofstream(\"f\") << n; std::ifstream(\"f\") >> n; n = std::lround(std::cbrt(1.0 * n * n * n));",
            "accepted",
        ),
        (
            "",
            "try { n = std::stoi(\"x\"); } catch (const std::invalid_argument &) {}",
            "accepted",
        ),
        (
            "struct Early { Early() { std::cout << \"\"; } ~Early() { std::cout << '\\n'; } } early;",
            "",
            "accepted",
        ),
        (
            "int uses; void *operator new(size_t size) { return uses++, malloc(size); }",
            "n *= std::string(99, 'x').size() && uses;",
            "accepted",
        ),
        // The C library has both names too.
        ("int getpid, brk;", "n += getpid + brk;", "accepted"),
        // The C++ library calls functions of these names, and a static link would not mind.
        (
            "bool write = true;",
            "std::ofstream(\"f\") << n * write;",
            "accepted",
        ),
        (
            "int read;",
            "std::ofstream(\"f\") << 0; std::ifstream(\"f\") >> read;",
            "accepted",
        ),
        ("int promised();", "n += promised();", "compile_error"),
    ] {
        desk.write(
            "main.cpp",
            format!(
                "{start}{own}\nint main() {{ int n; std::cin >> n; {body} std::cout << n; }}\n"
            ),
        );
        let report = report(&mut desk.grader_alone("check lab main.cpp --format json"));
        assert_eq!(report["parts"][0]["verdict"], verdict, "{own} {body}");
        assert_eq!(desk.check("lab main.cpp --no-fast-paths"), report);
    }
    // The own `new` fails the static link, and the three that have names of the libraries' are linked in both ways.
    assert_eq!(static_programs(&desk), (6, 10));
    assert_eq!(prelinked_libraries(&desk), 1);
}

#[test]
fn the_c_library_never_calls_a_students_function() {
    let source = "#include <stdio.h>
        void *memcpy(void *to, const void *from, unsigned long count) { return to; }
        int main(void) { char text[9] = \"\"; sprintf(text, \"%d%s\", 5, \"\"); printf(\"%s \", text); }";
    let part = Desk::with_sum("").part("main.c", source);
    assert_eq!(part["verdict"], "accepted", "{part:#}");
    assert_eq!(part["notes"], serde_json::json!([]));
}

#[test]
fn a_crash_of_the_static_build_counts_only_if_the_plain_one_crashes_too() {
    // Only a program that is linked dynamically has a loader.
    let source = "#include <stdio.h>\n#include <stdlib.h>\n#include <sys/auxv.h>
        int main(void) { if (!getauxval(AT_BASE)) abort(); puts(\"5\"); }";
    let part = Desk::with_sum("").part("main.c", source);
    assert_eq!(part["verdict"], "accepted", "{part:#}");
}

#[test]
#[ignore = "is slow: its programs use up their time"]
fn a_hang_on_some_inputs_costs_nothing_on_the_others() {
    let desk = Desk::with_echo();
    desk.edit(
        "lab/assignment.toml",
        "id = 'main'",
        "id = 'main'\nseconds = 0.6",
    )
    .edit(
        "lab/assignment.toml",
        "[[part.group]]\nid = 'one'",
        "[[part.group]]\nid = 'sample'\npoints = 1\nsamples = true\n[[part.group]]\nid = 'one'",
    )
    .write("lab/data/main/sample/a.in", "22")
    .write("lab/data/main/sample/a.ans", "22");
    desk.without_lines("lab");
    // Each is slow where it does not hang, and gives up by itself after 3 s.
    for (hangs_if, score) in [("n == 22", 10), ("n < 100", 6), ("n > 0", 0)] {
        let burn =
            format!("scanf(\"%d\", &n); while (clock() < ({hangs_if} ? 3000000 : 300000)) {{}}");
        desk.write(
            "main.c",
            format!(
                "#include <time.h>\n{}",
                echo(10).replace("scanf(\"%d\", &n);", &burn)
            ),
        );
        for flags in ["--jobs 1", "--no-fast-paths"] {
            assert_eq!(
                desk.check(&format!("lab main.c {flags}"))["score"],
                score,
                "{hangs_if} {flags}"
            );
        }
    }
}

#[test]
fn a_hang_before_any_input_is_paid_for_once() {
    let desk = Desk::with_echo();
    // With no sandbox it can count its runs. It gives up by itself after 3 s.
    let runs = desk
        .edit(
            "lab/assignment.toml",
            "id = 'main'",
            "id = 'main'\nseconds = 0.2",
        )
        .path("runs");
    let hang =
        format!("fputs(\"x\", fopen({runs:?}, \"a\")); fflush(0); while (clock() < 3000000) {{}}");
    desk.write(
        "main.c",
        format!("#include <stdio.h>\n#include <time.h>\nint main(void) {{ {hang} }}"),
    );
    // Looking for the line would run it again.
    desk.without_lines("lab");
    let report = desk.check("lab main.c --no-sandbox --jobs 1");
    // The plain build and the optimised one each get a shortcut and one plain run, for both groups.
    assert_eq!(desk.read("runs"), "xxxx");
    assert_eq!(report["score"], 0);
}

#[test]
#[ignore = "is slow: it compiles much C++"]
fn a_reference_that_is_built_first_does_not_spoil_the_plan_for_headers() {
    let desk = Desk::with_part(
        "",
        &format!(
            "reference = 'right.cpp'\n{}",
            groups_of(&["[[part.group.case]]\nstdin = '1'"])
        ),
    );
    let source = |header: &str| {
        format!("#include <iostream>\n#include <{header}>\nint main() {{ std::cout << 1; }}\n")
    };
    for header in ["map", "set", "list"] {
        desk.write(&format!("class/{header}.cpp"), source(header));
    }
    desk.write("lab/right.cpp", source("deque"))
        .grader_alone("class lab class --out out")
        .assert()
        .success();
    assert_eq!(desk.totals().len(), 3);
    assert_eq!(cached(&desk, "gch").len(), 0);
}
