//! Each limit on time, memory and output gives its own verdict, and only to a program that exceeds it.

use super::{check_as, desk_with, groups, users};
use crate::support::*;

#[test]
#[ignore = "is slow: its programs use up their time"]
fn each_limit_has_its_verdict_and_its_sentence() {
    let limits = [
        ("memory", "memory_limit", "more than 32 MiB of memory"),
        ("output", "output_limit", "printed more than 1 MiB"),
        ("files", "output_limit", "more than 1 MiB of files"),
        ("spin", "time_limit", "time limit of 0.2 s"),
        ("sleep", "time_limit", "asleep or waiting"),
    ];
    let inputs = |_: &Desk| limits.iter().map(|(deed, ..)| deed.to_string()).collect();
    let tight = "seconds = 0.2\nmemory_mib = 32\noutput_mib = 1\nfiles_mib = 1";
    for user in users() {
        let report = check_as(user, &desk_with(inputs, tight), "main.c");
        for (group, (_, verdict, sentence)) in groups(&report).iter().zip(limits) {
            assert_eq!(group["verdict"], verdict, "{}", group["id"]);
            assert_has(&group["failure"]["hint"], sentence);
        }
    }
    let roomy = desk_with(inputs, "seconds = 5");
    assert_eq!(check_as(None, &roomy, "main.c")["score"], 5);
}

#[test]
fn a_large_array_that_is_barely_used_costs_nothing() {
    let desk = Desk::with_echo();
    let source = "#include <stdio.h>\nint a[200000000];\nint main(void) { scanf(\"%d\", a + 9); printf(\"%d\\n\", a[9]); }";
    assert_eq!(
        desk.write("main.c", source).check("lab main.c")["score"],
        10
    );
}

#[test]
fn a_crash_after_a_refused_allocation_is_a_lack_of_memory() {
    let desk = Desk::with_echo();
    // The program touches only one byte of the memory that it asks for.
    for (bytes, verdict) in [
        ("3ul << 30", "memory_limit"),
        ("8ul << 30", "memory_limit"),
        ("-1ul", "runtime_error"),
    ] {
        let body = format!("volatile size_t bytes = {bytes}; *(volatile char *)malloc(bytes) = 1;");
        desk.write(
            "main.c",
            format!("#include <stdlib.h>\nint main(void) {{ {body} }}"),
        );
        assert_eq!(
            desk.check("lab main.c")["parts"][0]["verdict"],
            verdict,
            "{bytes}"
        );
    }
}

#[test]
#[ignore = "is slow: it compiles much C++"]
fn the_compiler_has_limits_of_memory_and_time() {
    // This source takes about 300 MiB and a second or two to compile.
    let hungry = "#include <utility>\ntemplate <int> struct A { int a; };\ntemplate <int... N> int f(std::integer_sequence<int, N...>) { int a[] = {A<N>().a...}; return a[0]; }\nint main() { return f(std::make_integer_sequence<int, 60000>()); }";
    for (limit, sentence) in [
        ("compile_memory_mib = 100", "100 MiB, its memory limit"),
        ("compile_seconds = 0.3", "0.3 s, its time limit"),
    ] {
        let desk = Desk::with_echo();
        let limited = format!("[limits]\n{limit}\n[[part]]");
        desk.edit("lab/assignment.toml", "[[part]]", &limited);
        let part = desk.part("a.cpp", hungry);
        assert_eq!(part["verdict"], "compile_error");
        assert_has(&part["notes"], sentence);
    }
}

#[test]
#[ignore = "is slow: its programs use up their time"]
fn a_near_miss_is_repeated_alone_and_a_clear_one_is_not() {
    for (milliseconds, score) in [(1200, 4), (2500, 0)] {
        let desk = Desk::with_echo();
        desk.edit(
            "lab/assignment.toml",
            "id = 'main'",
            "id = 'main'\nseconds = 1",
        );
        // With no sandbox the program can leave a file behind, so that only its first run is slow.
        let marker = desk.path("ran");
        let slow_once = format!(
            "if (fopen(\"{}\", \"wx\")) while (clock() < {milliseconds}000) {{}}",
            marker.display()
        );
        desk.write(
            "main.c",
            format!("#include <stdio.h>\n#include <time.h>\nint main(void) {{ {slow_once} puts(\"1\"); }}"),
        );
        // A shortcut or an optimised build would be one more run.
        desk.edit(
            "lab/assignment.toml",
            "[[part]]",
            "[build]\nc_flags = ['-O0']\n[[part]]",
        );
        assert_eq!(
            desk.check("lab main.c --group one --no-sandbox --no-fast-paths")["score"],
            score
        );
    }
}
