//! Each guard holds against a program that tries that one thing, and the same try works without it.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use predicates::str::contains;
use serde_json::json;

use super::{check_as, compile, desk_with, groups, users};
use crate::support::*;

/// `misbehave.c` tries each of these deeds on a file that its input names.
const ON_FILES: [&str; 9] = [
    "read",
    "write",
    "create",
    "truncate",
    "open-truncating",
    "chmod",
    "touch",
    "link",
    "remove",
];

/// `misbehave.c` tries each of these deeds on its parent or with processes and memory of its own.
const ON_PROCESSES: [&str; 7] = [
    "signal",
    "signal-by-file",
    "limit-parent",
    "read-parent",
    "trace",
    "shared-memory",
    "fork",
];

/// Gives an input for each deed that a guard must block, and writes the files that those deeds aim at.
fn guarded_deeds(desk: &Desk, port: u16) -> Vec<String> {
    let on_path = |deed: &str, name: &str| format!("{deed} {}", desk.path(name).display());
    let mut inputs = Vec::new();
    for deed in ON_FILES {
        let name = format!("own/{deed}");
        desk.write(&name, "marks");
        inputs.push(on_path(deed, &name));
    }
    inputs.push(on_path("list", "own"));
    inputs.push(on_path("list", "cache"));
    inputs.push(on_path("read", "lab/assignment.toml"));
    inputs.push(format!("connect {port}"));
    inputs.extend(ON_PROCESSES.map(str::to_owned));
    inputs
}

/// All that a deed could change about a file: its length, mode, time and number of links.
fn file_state(path: &Path) -> Option<(u64, u32, i64, u64)> {
    let file = fs::metadata(path).ok()?;
    Some((file.len(), file.mode(), file.mtime_nsec(), file.nlink()))
}

#[test]
fn every_guard_holds_and_every_try_works_without_it() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    for user in users() {
        let desk = desk_with(|desk| guarded_deeds(desk, port), "");
        let state = || ON_FILES.map(|deed| file_state(&desk.path(&format!("own/{deed}"))));
        let before = state();
        let guarded = check_as(user, &desk, "main.c");
        assert_eq!(guarded["parts"][0]["verdict"], "accepted", "{guarded:#}");
        assert_eq!(guarded["warnings"], json!([]));
        assert_eq!(state(), before);

        // A deed can be done only once, and a failure under a shortcut would be repeated.
        let unguarded = check_as(user, &desk, "main.c --no-sandbox --no-fast-paths");
        for group in groups(&unguarded) {
            assert_eq!(
                group["failure"]["actual"], "done\n",
                "{} as {user:?}",
                group["id"]
            );
        }
        assert_has(&unguarded["warnings"], "There is no sandbox");
    }
}

#[test]
fn each_run_gets_a_clean_environment_and_a_fresh_folder() {
    let deeds = [
        "environment",
        "leftover",
        "leftover again",
        "leftover and again",
    ];
    let desk = desk_with(|_| deeds.map(str::to_owned).into(), "");
    assert_eq!(check_as(None, &desk, "main.c --jobs 1")["score"], 4);

    // Outside the grader the program does see the secret, and the file that its last run left.
    compile(&desk);
    for (deed, said) in [
        ("environment", "done\n"),
        ("leftover", "blocked\n"),
        ("leftover", "done\n"),
    ] {
        assert_cmd::Command::from_std(desk.process(desk.path("program"), ""))
            .env("SECRET", "1")
            .write_stdin(deed)
            .assert()
            .stdout(said);
    }
}

#[test]
fn stray_addresses_are_the_same_on_every_run() {
    for user in users() {
        let desk = Desk::with_echo();
        let can_be_fixed = desk
            .process("setarch", "-R true")
            .status()
            .is_ok_and(|status| status.success());
        desk.write(
            "main.c",
            "#include <stdio.h>\nint main(void) { int n; printf(\"%p\", (void *)&n); }",
        );
        let [first, second] = [0, 1].map(|_| check_as(user, &desk, "main.c"));
        assert_eq!(first == second, can_be_fixed, "as {user:?}: {first:#}");
    }
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn the_compiler_cannot_read_a_file_outside_the_submission() {
    for user in users() {
        let desk = Desk::with_echo();
        let path = desk.write("own/secret.h", "987654").path("own/secret.h");
        desk.write(
            "main.c",
            format!(
                "#include <stdio.h>\nint main(void) {{ printf(\"%d\",\n#include \"{}\"\n); }}",
                path.display()
            ),
        );
        assert_has(
            &check_as(user, &desk, "main.c")["parts"][0]["notes"],
            "Permission denied",
        );
        assert_eq!(check_as(user, &desk, "main.c --no-sandbox")["score"], 6);
    }
}

#[test]
fn a_missing_protection_is_reported_and_stops_a_class() {
    let desk = Desk::with_echo();
    desk.write("class/student-a.c", echo(10))
        .write("class/student-b.c", echo(4));
    without_landlock(|| {
        desk.grader("doctor")
            .assert()
            .success()
            .stdout(contains("missing reading and changing"))
            .stdout(contains("Linux 5.13"));
        desk.grader("check lab class/student-a.c")
            .assert()
            .success()
            .stdout(contains("The sandbox is incomplete"));
        desk.grader("class lab class --out out")
            .assert()
            .code(2)
            .stderr(contains("--allow-incomplete-sandbox"));
        desk.grader("class lab class --out out --allow-incomplete-sandbox")
            .assert()
            .success();
    });
    for page in ["index.html", "feedback/student-a.html", "results.json"] {
        assert_has(
            desk.read(&format!("out/{page}")),
            "The sandbox is incomplete",
        );
    }
}
