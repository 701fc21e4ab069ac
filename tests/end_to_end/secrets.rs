//! Seeds, references, the cache and temporary files stay out of students' and other users' reach.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use predicates::str::contains;

use crate::support::*;

const SEED: &str = "918273645546";

/// Its one group has a case that `--input` cannot repeat.
fn with_arguments() -> Desk {
    Desk::with_part(
        "language = 'python'",
        &groups_of(&["case = [{ args = ['a'], stdout = '5' }]"]),
    )
}

#[test]
fn the_seed_is_shown_only_to_the_person_who_typed_it() {
    let desk = with_arguments();
    desk.write("class/student-a.py", "print(4)");
    desk.grader(&format!("class lab class --out out --seed {SEED}"))
        .assert()
        .success();
    let check = format!("check lab class/student-a.py --seed {SEED}");
    let page = desk.read("out/feedback/student-a.html");
    assert_has(&page, "--group g0");
    assert!(!page.contains(SEED), "{page}");
    let for_gradescope = desk.stdout(&format!("{check} --format gradescope"));
    assert_has(&for_gradescope, "score");
    assert!(!for_gradescope.contains(SEED), "{for_gradescope}");
    assert_has(desk.stdout(&check), &format!("--group g0 --seed {SEED}"));
}

#[test]
fn the_seed_is_taken_off_the_command_line() {
    let desk = with_arguments();
    desk.without_lines("lab");
    // The program's parent is the spawner, and that one's parent is the grader.
    let reads_our_command_line = "import os\ngrader = open(f'/proc/{os.getppid()}/stat').read().split()[3]\n\
                                  print(open(f'/proc/{grader}/cmdline').read().split('\\0')[-2])";
    desk.write("main.py", reads_our_command_line);
    for (typed, seen) in [
        ("--seed ", "000000000000\n"),
        ("--seed=", "--seed=000000000000\n"),
    ] {
        let report = desk.check(&format!(
            "lab main.py --no-sandbox --no-fast-paths {typed}{SEED}"
        ));
        assert_eq!(failure(&report)["actual"], seen);
        assert_eq!(report["seed"].to_string(), SEED);
    }
}

#[test]
fn a_bundle_needs_a_seed_of_its_own_for_hidden_generated_cases() {
    let groups = groups_of(&[
        "case = [{ stdin = '1' }]",
        "hidden = true\ngenerate = 2\ngenerator = 'make.py'",
    ]);
    let desk = Desk::with_part(
        "language = 'python'",
        &format!("reference = 'right.py'\n{groups}"),
    );
    desk.write("lab/right.py", "print(input())")
        .write("lab/make.py", "import sys\nprint(sys.argv[1])");
    desk.grader("bundle lab --out lab.zip")
        .assert()
        .code(2)
        .stderr(contains("default seed"));
    assert!(!desk.path("lab.zip").exists());
    desk.edit(
        "lab/assignment.toml",
        "format = 1",
        &format!("format = 1\nseed = {SEED}"),
    );
    desk.grader("bundle lab --out lab.zip").assert().success();
}

#[test]
fn a_cache_that_was_left_open_is_closed() {
    let desk = Desk::with_sum("");
    let entries = desk.path("cache/fairdice-entries");
    fs::create_dir_all(&entries).unwrap();
    fs::set_permissions(&entries, fs::Permissions::from_mode(0o755)).unwrap();
    desk.write("main.c", RIGHT)
        .grader_alone("check lab main.c")
        .assert()
        .success();
    for entry in walkdir::WalkDir::new(&entries) {
        let path = entry.unwrap().into_path();
        assert_eq!(
            path.metadata().unwrap().permissions().mode() & 0o077,
            0,
            "{}",
            path.display()
        );
    }
}

/// Prints how many files under the folder that it is given hold the secret, and then tries what an honest program needs.
const SEARCHER: &str = "\
import os, sys
found = 0
for folder, _, names in os.walk(sys.argv[1]):
    for name in names:
        path = os.path.join(folder, name)
        try:
            found += os.path.isfile(path) and b'TOP' + b'SECRET'.lower() in open(path, 'rb').read()
        except OSError:
            pass
open('mine.txt', 'w').write(open('/dev/stdin').read())
print(found)
";

#[test]
fn without_landlock_a_program_finds_no_reference_answer_or_copy_of_the_assignment() {
    for (reference, source) in [
        ("right.py", "# TOPsecret\nprint(0)"),
        ("right.sh", "#!/bin/sh\n# TOPsecret\necho 0"),
        (
            "right.c",
            "#include <stdio.h>\nconst char *s = \"TOPsecret\";\nint main(void) { puts(\"0\"); }",
        ),
    ] {
        let desk = Desk::new();
        let searched = desk.path("machine");
        fs::create_dir_all(searched.join("tmp")).unwrap();
        let groups = groups_of(&[&format!(
            "case = [{{ args = [{searched:?}], stdin = 'x' }}]"
        )]);
        let settings = format!(
            "format = 1\nname = 'lab'\n[build]\nlanguage = 'python'\n[[part]]\nid = 'main'\nreference = '{reference}'\n{groups}"
        );
        desk.write("lab/assignment.toml", settings)
            .write(&format!("lab/{reference}"), source)
            .write("main.py", SEARCHER);
        without_landlock(|| {
            let mut check = desk.grader("check lab main.py --format json");
            check
                .env("TMPDIR", searched.join("tmp"))
                .env("GRADER_CACHE_DIR", searched.join("cache"));
            let report = report(&mut check);
            // Only root can start a program as another user. Anybody else is told that files are not protected.
            if rustix::process::geteuid().is_root() {
                assert_eq!(report["score"], 1, "{report:#}");
            }
            assert_has(&report["warnings"], "reading and changing your files");
        });
        assert_eq!(fs::read_dir(searched.join("tmp")).unwrap().count(), 0);
    }
}

#[test]
#[ignore = "needs a JDK"]
fn without_landlock_every_kind_of_assignment_gives_its_usual_marks() {
    let desk = Desk::new();
    without_landlock(|| {
        for name in ["account", "functions", "guess", "stack", "tip"] {
            let folder = repository(&format!("cases/{name}"));
            desk.grader(&format!("verify '{}'", folder.display()))
                .assert()
                .success();
        }
    });
}
