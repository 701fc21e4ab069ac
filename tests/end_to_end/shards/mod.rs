//! A class that is graded in shards and then merged.

mod merging;
mod refusals;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use predicates::str::contains;

use crate::support::*;

const SHARDS: usize = 3;

const MERGE: &str = "merge shards/1 shards/2 shards/3 --out out";

/// Makes an assignment whose students hand in their output beside their source, so that nothing is compiled.
fn lab(tables: &str) -> Desk {
    let desk = Desk::new();
    let groups = "[[part.group]]\nid = 'one'\npoints = 4\n[[part.group.case]]\nstdin = '1'\nstdout = '1'\n\
        [[part.group]]\nid = 'secret'\npoints = 6\nhidden = true\n[[part.group.case]]\nstdin = '7'\nstdout = '7'\n";
    let language = "[build]\nlanguage = 'c'";
    let part = "[[part]]\nid = 'main'\nbuild = 'true'\nrun = 'sed -f edit.txt'";
    let settings = format!("format = 1\nname = 'lab'\n{language}\n{tables}\n{part}\n{groups}");
    desk.write("lab/assignment.toml", settings);
    desk
}

/// Writes work that earns 0, 4 or 10. The names of its two files start with `prefix`.
fn hand_in(desk: &Desk, prefix: &str, marks: u32) {
    let edit = match marks {
        0 => "s/./0/",
        4 => "s/./1/",
        _ => "s/x/x/",
    };
    desk.write(&format!("{prefix}main.c"), echo(marks))
        .write(&format!("{prefix}edit.txt"), edit);
}

fn hand_in_six_students(desk: &Desk) {
    for (student, marks) in ('a'..='f').zip([10, 4, 0, 10, 4, 0]) {
        hand_in(desk, &format!("class/student-{student}/"), marks);
    }
}

fn shard_line(number: usize, arguments: &str) -> String {
    format!("class {arguments} --marks-only --shard {number}/{SHARDS} --out shards/{number}")
}

/// Runs all the shards at once, with one cache.
#[track_caller]
fn grade_shards(desk: &Desk, arguments: &str) {
    let mut running = Vec::new();
    for number in 1..=SHARDS {
        let mut shard = desk.process(GRADER, &shard_line(number, arguments));
        running.push(shard.stdout(Stdio::null()).spawn().unwrap());
    }
    for mut shard in running {
        assert!(shard.wait().unwrap().success());
    }
}

fn files_below(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in walkdir::WalkDir::new(folder).into_iter().flatten() {
        if entry.file_type().is_file() {
            let path = entry.path().strip_prefix(folder).unwrap();
            files.insert(path.to_owned(), fs::read(entry.path()).unwrap());
        }
    }
    files
}

/// Makes `to` an exact copy of `from`, whatever it held before.
fn copy_folder(desk: &Desk, from: &str, to: &str) {
    let _ = fs::remove_dir_all(desk.path(to));
    for (path, bytes) in files_below(&desk.path(from)) {
        desk.write(&format!("{to}/{}", path.display()), bytes);
    }
}

/// Asserts that the grader ends with status 2, and has `words` in its error.
#[track_caller]
fn assert_refused(desk: &Desk, line: &str, words: &str) {
    desk.grader(line).assert().code(2).stderr(contains(words));
}
