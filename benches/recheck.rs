//! How long a student waits for marks after a small edit, beside a plain build of the same source.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::time::Instant;

use regex::bytes::Regex;
use rustix::pty::{self, OpenptFlags};

use crate::support::{command, median, repository, rounds, seconds, write};

/// A recheck is short, so it is timed this many times for each round that the table's other rows get.
const EDITS_PER_ROUND: usize = 3;
/// The part of `dice` and the name of each right program.
const PROGRAMS: [(&str, &str); 3] = [
    ("part1", "convolution"),
    ("part2", "selection"),
    ("part2", "containers"),
];

/// The seconds from the start of one check.
struct Wait {
    until_marks: f64,
    until_end: f64,
}

/// Edits each program again and again, and times a check and two plain builds after each edit.
pub fn until_marks(folder: &Path) {
    for (part, name) in PROGRAMS {
        let path = repository(&format!("cases/dice/solutions/{part}/accepted/{name}.cpp"));
        let source = fs::read_to_string(path).unwrap();
        // This first check only fills the cache.
        write(folder.join("edited.cpp"), &source);
        check_at_terminal(folder, part);

        let mut waits = Vec::new();
        let mut optimised_builds = Vec::new();
        let mut plain_builds = Vec::new();
        for edit in 0..rounds() * EDITS_PER_ROUND {
            let edited = format!("{source}\nint edit_{edit};\n");
            write(folder.join("edited.cpp"), &edited);
            waits.push(check_at_terminal(folder, part));
            optimised_builds.push(seconds(folder, &["g++", "-O2", "edited.cpp"]));
            plain_builds.push(seconds(folder, &["g++", "-O0", "edited.cpp"]));
        }

        let marks = median(waits.iter().map(|wait| wait.until_marks).collect());
        let end = median(waits.iter().map(|wait| wait.until_end).collect());
        println!("grader check, {name}: marks after {marks:.2} s; done after {end:.2} s");
        for (level, times) in [("-O2", optimised_builds), ("-O0", plain_builds)] {
            let build = median(times);
            let ratio = build / marks;
            println!("  g++ {level} alone: {build:.2} s, {ratio:.1} times that");
        }
    }
}

/// Checks the edited program as a student does. Only at a terminal are marks shown before the report is whole.
fn check_at_terminal(folder: &Path, part: &str) -> Wait {
    let marks_pattern = Regex::new(r"(?<earned>\d+)/(?<most>\d+)[^\n]*\n").unwrap();
    let Terminal { mut screen, device } = Terminal::open();
    let started = Instant::now();
    let mut grader = command(folder, &["grader", "check", "dice", "edited.cpp"])
        .args(["--part", part])
        .stdout(device.try_clone().unwrap())
        .stderr(device)
        .spawn()
        .unwrap();

    let mut shown = Vec::new();
    let mut until_marks = None;
    let mut piece = [0; 4096];
    // Reading fails once no process has the terminal open any more.
    while let Ok(length @ 1..) = screen.read(&mut piece) {
        shown.extend_from_slice(&piece[..length]);
        if until_marks.is_none() && marks_pattern.is_match(&shown) {
            until_marks = Some(started.elapsed().as_secs_f64());
        }
    }
    let status = grader.wait().unwrap();
    let until_end = started.elapsed().as_secs_f64();

    let text = String::from_utf8_lossy(&shown);
    assert!(status.success(), "{text}");
    let first_marks = marks_pattern.captures(&shown).unwrap();
    assert_eq!(first_marks["earned"], first_marks["most"], "{text}");
    Wait {
        until_marks: until_marks.unwrap(),
        until_end,
    }
}

/// A pseudo-terminal. What a program writes to `device` is read from `screen`.
struct Terminal {
    screen: File,
    device: File,
}

impl Terminal {
    fn open() -> Self {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let screen = pty::openpt(flags).unwrap();
        pty::unlockpt(&screen).unwrap();
        let device = pty::ioctl_tiocgptpeer(&screen, flags).unwrap();
        Self {
            screen: screen.into(),
            device: device.into(),
        }
    }
}
