//! Right programs that the sandbox, the limits and the compiler must let through.

use crate::support::*;

/// A C program that runs `body`, and then prints 5 if `ok` is still true.
fn doing(body: &str) -> String {
    let headers = [
        "stdio",
        "stdlib",
        "string",
        "fcntl",
        "unistd",
        "pthread",
        "sys/file",
        "sys/mman",
        "sys/socket",
        "sys/stat",
        "sys/wait",
    ];
    let includes = headers
        .map(|name| format!("#include <{name}.h>\n"))
        .concat();
    let functions = "int deep(int n) { volatile char frame[100]; frame[0] = 1; return n ? deep(n - 1) + frame[0] : 0; }\n\
        void *idle(void *unused) { usleep(50000); return 0; }\n";
    format!(
        "{includes}{functions}int main(void) {{ int ok = 1; {body} puts(ok ? \"5\" : \"no\"); }}\n"
    )
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn harmless_calls_work() {
    let desk = Desk::with_sum("");
    for body in [
        "FILE *f = tmpfile(); ok = f && fputs(\"x\", f) >= 0 && !fseek(f, 0, 0) && getc(f) == 'x';",
        "int *n = mmap(0, 4096, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0); if (!fork()) { *n = 7; _exit(0); } wait(0); ok = *n == 7;",
        "int s[2]; char c; ok = !socketpair(AF_UNIX, SOCK_STREAM, 0, s) && send(s[0], \"x\", 1, 0) == 1 && recv(s[1], &c, 1, 0) == 1;",
        "ok = !mkfifo(\"p\", 0600) && open(\"p\", O_RDWR) >= 0;",
        "int f = creat(\"f\", 0600); ok = !flock(f, LOCK_EX) && !lockf(f, F_LOCK, 0) && !chmod(\"f\", 0644);",
        "char *volatile p = malloc(80 << 20); for (int i = 0; i < 80 << 20; i += 4096) ((volatile char *)p)[i] = 1; for (int i = 0; i < 4; i++) if (!fork()) { usleep(200000); _exit(0); } while (wait(0) > 0) {}",
        "ok = deep(600000) == 600000;",
        "pthread_t t[20]; for (int i = 0; i < 20; i++) ok &= !pthread_create(t + i, 0, idle, 0);",
    ] {
        let part = desk.part("main.c", doing(body));
        assert_eq!(part["score"], 10, "{body}: {part:#}");
        assert_eq!(part["flags"], serde_json::json!([]), "{body}");
    }
    let copy = "#include <filesystem>\n#include <fstream>\n#include <cstdio>\nint main() { std::ofstream(\"a\") << 5; std::filesystem::copy_file(\"a\", \"b\"); int n; std::ifstream(\"b\") >> n; printf(\"%d\", n); }";
    assert_eq!(desk.part("main.cpp", copy)["score"], 10);
}

#[test]
fn a_refused_call_is_named() {
    let desk = Desk::with_sum("");
    let outside = format!("ok = fopen({:?}, \"w\") != 0;", desk.path("out.txt"));
    for (body, name) in [
        ("ok = socket(AF_INET, SOCK_STREAM, 0) >= 0;", "`socket`"),
        ("ok = !symlink(\"a\", \"b\");", "`symlink`"),
        (&outside, "`open` for writing outside"),
    ] {
        assert_has(
            &desk.part("main.c", doing(body))["notes"],
            &format!("The sandbox refused the program {name}"),
        );
    }
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn recursion_that_is_too_deep_is_named() {
    let part = Desk::with_sum("").part("main.c", doing("ok = deep(20000000);"));
    assert_eq!(part["verdict"], "runtime_error");
    assert_eq!(part["groups"][0]["failure"]["mistake"], "stack-overflow");
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn a_program_that_checks_a_refused_allocation_can_still_be_right() {
    let desk = Desk::with_sum("");
    // The program never touches the memory that it asks for.
    let checked = |output: &str| {
        let body = format!(
            "char *volatile p = malloc(100000000000); if (!p) {{ puts(\"{output}\"); return 1; }}"
        );
        desk.part("main.c", doing(&body))
    };
    let right = checked("5");
    assert_eq!(right["score"], 10);
    assert_has(&right["notes"], "more memory than the limit");
    assert_eq!(checked("no memory")["verdict"], "memory_limit");
}

#[test]
fn c_that_older_compilers_only_warn_about_builds() {
    for tables in ["", "[build]\nc_flags = ['-Wall']"] {
        let old = "twice(n) { return 2 * n; }\nvoid later();\nmain() { char *p = 0; int n = p; long *q = &n; printf(\"%d\\n\", twice(2) + one() + n); later(1); return; }\nint one() { return 1; }\nvoid later(int n) {}";
        let part = Desk::with_sum(tables).part("main.c", old);
        assert_eq!(part["score"], 10, "{part:#}");
    }
}

#[test]
fn a_warning_that_only_optimising_brings_up_is_no_error() {
    let desk = Desk::with_sum("[build]\nc_flags = ['-Wall', '-Werror']");
    let source = "#include <stdio.h>\nint main(void) { int n = 0, last, x; while (n++ < 2 && scanf(\"%d\", &x) == 1) last = x; printf(\"%d\\n\", last + 2); }";
    assert_eq!(desk.part("main.c", source)["score"], 10);
    assert_eq!(
        desk.part("main.c", RIGHT.replace("int a, b", "int a, b, unused"))["verdict"],
        "compile_error"
    );
}

#[test]
#[ignore = "is slow: it compiles much C++"]
fn what_visual_studios_library_offers_is_there() {
    let desk = Desk::with_sum("[build]\nvisual_studio = true");
    for (globals, body) in [
        (
            "",
            "string s = \"15\"; reverse(s.begin(), s.end()); cout << *find(s.begin(), s.end(), '5');",
        ),
        (
            "",
            "try { throw exception(\"5\"); } catch (exception &e) { cout << e.what(); }",
        ),
        ("", "int64_t n = 5; cout << max(n, 1LL);"),
        ("", "cout << std::sqrtf(std::powf(5, 2));"),
        ("", "cout << 5 + SHRT_MIN + 32768;"),
        (
            "string a, index = \"5\"; unsigned random;",
            "cout << index; random = 1;",
        ),
    ] {
        let opening = "#include <iostream>\n#include <string>\nusing namespace std;";
        let source = format!("{opening}\n{globals}\nint main() {{ {body} }}");
        let part = desk.part("main.cpp", source);
        assert_eq!(part["score"], 10, "{body}: {part:#}");
    }
}
