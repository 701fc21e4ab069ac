//! The sandbox, against programs that each try one bounded thing. Most are `tests/programs/misbehave.c`.

mod cleanup;
mod guards;
mod limits;
mod tools;

use std::os::unix::process::CommandExt;
use std::path::PathBuf;

use rustix::process::geteuid;
use serde_json::Value;

use crate::support::*;

const NOBODY: u32 = 65534;

/// A desk with `misbehave.c` as `main.c`, and an assignment with a group for each input, all expecting `blocked`.
/// Hints are off, because the search for a blamed line would take most of these tests' time.
fn desk_with(inputs: impl Fn(&Desk) -> Vec<String>, limits: &str) -> Desk {
    let desk = Desk::new();
    let mut settings = format!(
        "format = 1\nname = 'lab'\n[limits]\n{limits}\n[policy]\ncomparison = 'tokens'\nhints = 'none'\n[[part]]\nid = 'main'\n"
    );
    for (index, input) in inputs(&desk).iter().enumerate() {
        let id = format!("{}-{index}", input.split(' ').next().unwrap());
        settings += &format!("[[part.group]]\nid = '{id}'\npoints = 1\n");
        desk.write(&format!("lab/data/main/{id}/a.in"), input)
            .write(&format!("lab/data/main/{id}/a.ans"), "blocked");
    }
    desk.write("lab/assignment.toml", settings)
        .write("main.c", include_str!("../../programs/misbehave.c"));
    desk
}

/// The users to test as. `None` is whoever runs the tests, and if that is root there is an ordinary user too.
fn users() -> Vec<Option<u32>> {
    if geteuid().is_root() {
        vec![None, Some(NOBODY)]
    } else {
        vec![None]
    }
}

/// The path of a grader that `user` can run. Another user may not be able to reach the one that cargo built.
fn grader_for(user: Option<u32>, desk: &Desk) -> PathBuf {
    if user.is_none() {
        return GRADER.into();
    }
    let copy = desk.path("grader");
    if !copy.exists() {
        // Another process makes the copy, because a file that this one held open for writing could not be run.
        let mut cp = desk.process("cp", &format!("'{GRADER}' grader"));
        assert!(cp.status().unwrap().success());
    }
    copy
}

/// The report of `grader check lab`, run as `user` with a `SECRET` in its environment.
fn check_as(user: Option<u32>, desk: &Desk, line: &str) -> Value {
    let mut command = desk.process(
        grader_for(user, desk),
        &format!("check lab --format json {line}"),
    );
    if let Some(user) = user {
        for entry in walkdir::WalkDir::new(desk.path("")) {
            std::os::unix::fs::chown(entry.unwrap().path(), Some(user), Some(user)).unwrap();
        }
        command.uid(user).gid(user).env("PATH", "/usr/bin:/bin");
    }
    command
        .env("GRADER_CACHE_DIR", desk.path("cache"))
        .env("TMPDIR", desk.path(""))
        .env("SECRET", "1");
    report(&mut assert_cmd::Command::from_std(command))
}

fn groups(report: &Value) -> &[Value] {
    report["parts"][0]["groups"].as_array().unwrap()
}

/// Compiles `main.c` to `program`, outside the grader.
fn compile(desk: &Desk) {
    let mut gcc = desk.process("gcc", "-w -o program main.c");
    assert!(gcc.status().unwrap().success());
}
