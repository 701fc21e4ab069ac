//! A fault of the machine's or the author's is never a student's zero, and is never kept.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use assert_cmd::Command;
use assert_cmd::assert::OutputAssertExt;
use predicates::str::contains;

use crate::gradescope::{refuse_installs, setup_command, unpack, zip_command};
use crate::support::*;

/// The grader with the arguments in `line`, under `ulimit` with the arguments in `limit`.
fn grader_under(desk: &Desk, limit: &str, line: &str) -> Command {
    let mut command = Command::from_std(desk.process(
        "bash",
        &format!("-c 'ulimit {limit}; exec \"$0\" {line} --jobs 1' '{GRADER}'"),
    ));
    command.env("GRADER_CACHE_DIR", desk.path("cache"));
    command
}

#[test]
fn a_low_ulimit_leaves_the_mark_empty_until_it_is_lifted() {
    let headers = "#include <stdlib.h>\n#include <string.h>\n";
    for (limit, past_the_limit) in [
        (
            "-v 600000",
            "volatile char *volatile p = malloc(700 << 20); p[0] = 1;",
        ),
        (
            "-d 600000",
            "char *volatile p = malloc(700 << 20); if (!p) return 0;",
        ),
        ("-s 1024", "volatile char big[8 << 20]; big[0] = 1;"),
        (
            "-f 8000",
            "FILE *f = fopen(\"f\", \"w\"); for (int i = 0; i < 10 << 20; i++) putc(1, f);",
        ),
    ] {
        let desk = Desk::with_sum("[limits]\nmemory_mib = 1024");
        desk.write(
            "class/student-a/main.c",
            headers.to_owned()
                + &RIGHT.replace("int a, b;", &format!("{past_the_limit} int a, b;")),
        );
        grader_under(&desk, limit, "class lab class --out out")
            .assert()
            .code(2);
        assert_eq!(desk.totals(), ["student-a="], "{limit}");
        let (option, _) = limit.split_once(' ').unwrap();
        assert_has(desk.attention(), &format!("ulimit {option}"));
        desk.grader_alone("class lab class --out out --marks-only")
            .assert()
            .success();
        assert_eq!(desk.totals(), ["student-a=10"]);
    }
}

#[test]
fn a_compiler_that_fails_for_the_machines_sake_gives_no_mark_and_a_forgery_gets_zero() {
    let desk = Desk::with_sum("");
    let full_disk = "#!/bin/sh\ncase \"$*\" in *-fsyntax-only*) ;; *main.c*) echo 'main.c:2:1: fatal error: error writing to x.s: No space left on device' >&2; exit 1;; esac\nexec gcc \"$@\"\n";
    desk.write("cc", full_disk).write("main.c", RIGHT);
    fs::set_permissions(desk.path("cc"), fs::Permissions::from_mode(0o755)).unwrap();
    let mut check = desk.grader("check lab main.c --format json");
    let on_full_disk = report(check.env("CC", desk.path("cc")));
    assert_eq!(on_full_disk["parts"][0]["verdict"], "grader_error");

    for words in [
        "\"Killed signal terminated program cc1plus\"",
        "\"No space \" \"left on device\"",
    ] {
        let forgery = format!("static_assert(false, {words});\nint main() {{}}");
        assert_eq!(desk.part("main.cpp", forgery)["verdict"], "compile_error");
    }
}

#[test]
fn a_damaged_cache_is_rebuilt() {
    let desk = Desk::with_sum("");
    desk.write("class/student-a/main.c", RIGHT);
    // Each run has a new seed, so that it cannot reuse the last run's result.
    let assert_full_marks = |seed: u32| {
        desk.grader_alone(&format!(
            "class lab class --out out --marks-only --seed {seed}"
        ))
        .assert()
        .success();
        assert_eq!(desk.totals(), ["student-a=10"]);
    };
    let entries = || {
        let listed = fs::read_dir(desk.path("cache/fairdice-entries")).unwrap();
        listed
            .map(|entry| entry.unwrap().path())
            .collect::<Vec<_>>()
    };
    assert_full_marks(0);

    // The stored values stay whole, and lead to built files that are cut short.
    for path in entries() {
        if path.extension().unwrap() != "value" {
            let bytes = fs::read(&path).unwrap();
            fs::write(path, &bytes[..bytes.len() / 2]).unwrap();
        }
    }
    assert_full_marks(1);

    for path in entries() {
        let mut bytes = fs::read(&path).unwrap();
        for byte in bytes.iter_mut().skip(40) {
            *byte ^= 1;
        }
        fs::write(path, bytes).unwrap();
    }
    assert_full_marks(2);
}

#[test]
fn an_assignment_that_nobody_could_pass_is_refused() {
    let large = "[[part.group]]\nid = 'big'\npoints = 1\ngenerate = 10000\ninput = [{ count = [900, 1000], of = { count = [900, 1000], of = { int = [1, 9] } } }]";
    for (tables, more_keys, answer_length, cause) in [
        (
            "[limits]\noutput_mib = 0.01",
            "",
            20_000,
            "more than `output_mib = 0.01`",
        ),
        (
            "[build]\nextensions = ['rb']",
            "",
            1,
            ".rb files are not in a language",
        ),
        (
            "",
            "input = [{ real = [1e17, 1e18] }]",
            1,
            "must lie within",
        ),
        ("", large, 1, "MiB, and the limit is 512 MiB"),
        (
            "",
            "timeout = 3",
            1,
            "`seconds` goes in [limits], or in a [[part]]",
        ),
    ] {
        let desk = Desk::with_sum(tables);
        desk.edit(
            "lab/assignment.toml",
            "points = 10",
            &format!("points = 10\n{more_keys}"),
        )
        .write("lab/data/main/g/a.ans", "5".repeat(answer_length));
        desk.write("main.c", RIGHT)
            .grader("check lab main.c")
            .assert()
            .code(2)
            .stderr(contains(cause));
    }
}

#[test]
fn an_authors_habits_cost_nobody_marks() {
    assert_eq!(
        Desk::with_sum("[build]\nc_flags = ['-fsanitize=address']").part("main.c", RIGHT)["score"],
        10
    );
    let desk = Desk::with_sum("");
    // Emacs leaves this broken link while a file is being edited.
    std::os::unix::fs::symlink("someone@host.1", desk.path("lab/.#assignment.toml")).unwrap();
    desk.write("lab/data/main/g/a.ans", "5\r5\r");
    assert_eq!(
        desk.part("main.c", RIGHT.replace("\"%d\\n\"", "\"5\\n%d\\n\""))["score"],
        10
    );
}

#[test]
fn a_checker_gets_its_arguments_as_the_manual_says_and_its_edits_count() {
    let desk = Desk::with_sum("");
    desk.edit(
        "lab/assignment.toml",
        "id = 'main'",
        "id = 'main'\nchecker = 'sh tools/check.sh words.txt'",
    )
    .write("class/student-a/main.c", RIGHT);
    desk.write("lab/words.txt", "42");
    for (script, total) in [
        ("[ -d \"$3\" ] && exit $(cat \"$4\")", "student-a=10"),
        ("exit 43", "student-a=0"),
    ] {
        desk.write("lab/tools/check.sh", script)
            .grader("class lab class --out out --marks-only")
            .assert()
            .success();
        assert_eq!(desk.totals(), [total]);
    }
    zip_command(&desk).assert().success();
    let names = desk.names_in_zip("a.zip");
    assert!(names.iter().any(|name| name == "assignment/tools/check.sh"));
}

/// Makes Gradescope's layout, with the zip in `source`, and opens it to every user.
fn lay_out_for_every_user(desk: &Desk) {
    zip_command(desk).assert().success();
    unpack(desk);
    desk.process("chmod", "-R a+rx .").assert().success();
}

#[test]
fn doctor_and_gradescopes_setup_fail_with_no_compiler() {
    let desk = Desk::with_sum("");
    desk.grader("doctor")
        .env("CXX", "no-such-compiler")
        .assert()
        .code(2)
        .stdout(contains("missing C++"));
    lay_out_for_every_user(&desk);
    refuse_installs(&desk);
    setup_command(&desk).assert().success();
    setup_command(&desk)
        .env("CC", "no-such-compiler")
        .assert()
        .code(2);
}

#[test]
fn without_landlock_a_program_on_gradescope_reaches_neither_results_nor_cases() {
    let desk = Desk::with_sum("");
    let [results, answer] =
        ["results/results.new", "source/assignment/data/main/g/a.ans"].map(|path| desk.path(path));
    let tries = format!(
        "#include <stdio.h>\nint main(void) {{ puts(fopen({results:?}, \"a\") || fopen({answer:?}, \"r\") ? \"reached\" : \"5\"); }}"
    );
    lay_out_for_every_user(desk.write("submission/main.c", tries));
    without_landlock(|| {
        Command::from_std(desk.process("bash", "source/run_autograder"))
            .assert()
            .success();
    });
    // Only root can become another user, and on Gradescope it is root.
    assert_eq!(
        desk.read("results/results.json").contains("reached"),
        !rustix::process::geteuid().is_root()
    );
}

#[test]
fn a_shared_library_that_cannot_be_loaded_gives_no_mark() {
    // The build leaves the library where the system does not look for it.
    let build = "cc -shared -fPIC -o libsum.so main.c && cc -o sum -L. -lsum";
    let groups = groups_of(&["case = [{ stdin = '2 3', stdout = '5' }]"]);
    let part = Desk::with_part("", &format!("build = '{build}'\nrun = './sum'\n{groups}"))
        .part("main.c", RIGHT);
    assert_eq!(part["verdict"], "grader_error", "{part:#}");
    assert_has(&part["problem"], "libsum.so");
}
