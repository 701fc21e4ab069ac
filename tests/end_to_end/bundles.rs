//! What students are given, and checking on every save.

use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use predicates::str::contains;

use crate::support::*;

const SETTINGS: &str = r#"# SECRET-comment
format = 1
name = "lab"
seed = 918273645
[build]
language = "python"
[[part]]
id = "main"
points = 50
files = ["double.py"]
supplied = "given"
reference = "answer.py"
[[part.group]]
id = "open"
points = 1
generate = 3
generator = "make.py"
[[part.group.case]]
call = "double(4)"
[[part.group]]
id = "unit"
points = 1
suite = "suites/test_open.py"
[[part.group]]
id = "closed"
points = 2
hidden = true
[[part.group.case]]
stdin = "7654321"
[[part.group]]
id = "more"
points = 1
hidden = true
suite = "suites/test_closed.py"
"#;
const SOLUTION: &str =
    "from factor import TWO\ndef double(n):\n    return n * TWO\nprint(double(int(input())))\n";

/// A zip's own bytes, which hold its files' names, and then the contents of each file.
fn packed_and_unpacked_text(desk: &Desk, name: &str) -> String {
    let mut bytes = std::fs::read(desk.path(name)).unwrap();
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(bytes.clone())).unwrap();
    for index in 0..archive.len() {
        let mut file = archive.by_index(index).unwrap();
        file.read_to_end(&mut bytes).unwrap();
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn a_bundle_checks_the_visible_marks_and_holds_no_secret() {
    let desk = Desk::new();
    let suite = |name: &str| {
        format!(
            "from double import double\n{}",
            unittest_of(&[(name, "double(1) == 2")])
        )
    };
    desk.write("lab/assignment.toml", SETTINGS)
        .write("lab/handout.md", "Double it.")
        .write("lab/given/factor.py", "TWO = 2\n");
    desk.write("lab/answer.py", format!("# SECRET-reference\n{SOLUTION}"))
        .write(
            "lab/solutions/accepted/double.py",
            format!("# SECRET-example\n{SOLUTION}"),
        );
    desk.write(
        "lab/make.py",
        "import sys # SECRET-generator\nprint(int(sys.argv[1]) % 100)\n",
    )
    .write("lab/notes.txt", "SECRET-notes");
    desk.write("lab/suites/test_open.py", suite("one"))
        .write("lab/suites/test_closed.py", suite("SECRET"));
    desk.write("lab/data/main/closed/SECRET.in", "7654322\n");
    desk.grader("verify lab --accept").assert().success();
    desk.grader("bundle lab --out lab.zip")
        .assert()
        .success()
        .stdout(contains("20 marks can be checked at home, and 30 cannot"));

    let everything = packed_and_unpacked_text(&desk, "lab.zip");
    // The numbers are the seed, how the hidden inputs begin, and how their doubles begin.
    for secret in ["SECRET", "918273645", "765432", "1530864", "n * TWO"] {
        assert!(!everything.contains(secret), "{secret}");
    }
    assert_has(everything, "Double it.");

    std::fs::remove_dir_all(desk.path("lab")).unwrap();
    let mut check = desk
        .write("double.py", SOLUTION)
        .grader("check lab.zip double.py");
    check
        .assert()
        .success()
        .stdout(contains("20/20"))
        .stdout(contains("Another 30 marks cannot be checked at home"));
    assert_eq!(
        desk.write("double.py", SOLUTION.replace('*', "+"))
            .check("lab.zip double.py")["score"],
        0
    );
}

#[test]
fn a_checker_that_would_give_the_reference_away_is_refused() {
    let desk = Desk::with_part(
        "language = 'python'",
        &format!(
            "reference = 'answer.py'\nchecker = 'judge.py'\n{}",
            groups_of(&["[[part.group.case]]\nstdin = '1'"])
        ),
    );
    desk.write("lab/answer.py", "print(1)\n")
        .write("lab/judge.py", "import answer\nexit(42)\n");
    desk.grader("bundle lab --out lab.zip")
        .assert()
        .code(2)
        .stderr(contains("judge.py needs answer.py"));
}

#[test]
fn a_watched_file_is_checked_again_when_it_is_saved() {
    let desk = Desk::with_sum("");
    let mut grader = desk
        .write("main.c", WRONG)
        .process(GRADER, "check lab main.c --watch")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let printed = BufReader::new(grader.stdout.take().unwrap());
    // A thread does the reading, so that a check which never comes fails the test and does not hang it.
    let (sender, totals) = mpsc::channel();
    std::thread::spawn(move || {
        for line in printed.lines().map(Result::unwrap) {
            if line.starts_with("Total") && sender.send(line).is_err() {
                break;
            }
        }
    });
    let next_total = || totals.recv_timeout(Duration::from_secs(60));
    let first = next_total();
    desk.write("main.c", format!("{RIGHT}\n"));
    let second = next_total();
    grader.kill().unwrap();
    grader.wait().unwrap();
    assert_eq!(
        [first.unwrap(), second.unwrap()],
        ["Total     0/10", "Total    10/10"]
    );
}
