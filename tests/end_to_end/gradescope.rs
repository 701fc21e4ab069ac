//! The Gradescope zip grades as the author's machine does.

use assert_cmd::Command;
use assert_cmd::assert::OutputAssertExt;
use predicates::str::contains;
use serde_json::Value;

use crate::search_path::search_path;
use crate::support::*;

/// The command that writes `lab` as the autograder `a.zip`.
///
/// Compressing a debug build takes seconds, so the zip gets only the first bytes of an x86-64 program as its grader.
/// Only the last test in this file zips and runs the real one.
pub fn zip_command(desk: &Desk) -> Command {
    desk.write("stand-in", elf_header());
    desk.grader("gradescope lab --out a.zip --grader stand-in")
}

/// Makes Gradescope's layout, with `a.zip` in `source` and the real grader in place of the stand-in.
pub fn unpack(desk: &Desk) {
    let archive = std::fs::File::open(desk.path("a.zip")).unwrap();
    let mut archive = zip::ZipArchive::new(archive).unwrap();
    archive.extract(desk.path("source")).unwrap();
    std::fs::remove_file(desk.path("source/grader")).unwrap();
    std::os::unix::fs::symlink(GRADER, desk.path("source/grader")).unwrap();
}

/// The `PATH` of an image whose own tools are the scripts in `image/bin`.
fn image_path(desk: &Desk) -> String {
    format!("{}:{}", desk.path("image/bin").display(), search_path())
}

/// Gives the image an `apt-get` that always fails, so that `setup.sh` installs nothing on the testing machine.
pub fn refuse_installs(desk: &Desk) {
    write_script(desk, "image/bin/apt-get", "exit 100");
}

/// The command that runs the zip's `setup.sh` on the image.
pub fn setup_command(desk: &Desk) -> Command {
    let mut command = Command::from_std(desk.process("bash", "source/setup.sh"));
    command.env("PATH", image_path(desk));
    command
}

/// Runs the autograder on `submission`, and gives the results that it writes.
fn results(desk: &Desk) -> Value {
    Command::from_std(desk.process("bash", "source/run_autograder"))
        .assert()
        .success();
    serde_json::from_str(&desk.read("results/results.json")).unwrap()
}

fn write_script(desk: &Desk, path: &str, body: &str) {
    desk.write(path, format!("#!/bin/sh\n{body}\n"));
    desk.process("chmod", &format!("+x {path}"))
        .assert()
        .success();
}

#[test]
fn a_script_or_an_executable_earns_nothing_as_in_class() {
    let desk = Desk::with_sum("");
    zip_command(&desk).assert().success();
    unpack(&desk);
    write_script(&desk, "submission/main", "echo 5");
    assert_eq!(desk.check("lab submission")["score"], 10);
    assert_eq!(desk.check("lab submission/main --sources-only")["score"], 0);
    let of_script = results(&desk);
    assert_eq!(of_script["score"], 0);
    assert_has(of_script, "not source code");

    desk.write("right.c", RIGHT);
    desk.process("cc", "right.c -o submission/main")
        .assert()
        .success();
    assert_eq!(results(&desk)["score"], 0);
    desk.write("submission/main.c", RIGHT);
    assert_eq!(results(&desk)["score"], 10);
}

#[test]
fn setup_installs_the_authors_compiler_or_fails() {
    let desk = Desk::with_sum("[build]\nlanguage = 'c'");
    // The author's compiler calls itself gcc 99, and only it defines NEW.
    let newer = "[ \"$1\" != --version ] || { echo 'gcc (Test) 99.1.0'; exit; }\nexec /usr/bin/gcc -DNEW \"$@\"";
    write_script(&desk, "author/bin/gcc-99", newer);
    zip_command(&desk)
        .env("CC", desk.path("author/bin/gcc-99"))
        .assert()
        .success();
    unpack(&desk);

    refuse_installs(&desk);
    setup_command(&desk)
        .assert()
        .code(2)
        .stderr(contains("written with gcc 99 for C"));

    write_script(
        &desk,
        "image/bin/apt-get",
        "[ \"$3\" != gcc-99 ] || cp author/bin/gcc-99 image/bin",
    );
    setup_command(&desk).assert().success();
    desk.write("submission/main.c", format!("#ifdef NEW\n{RIGHT}#endif\n"));
    assert_eq!(results(&desk)["score"], 10);
}

/// `family` is what `setup.sh` calls the language's tools, and `package` is how their packages' names begin.
fn assert_setup_fails_without_the_authors_version(language: &str, family: &str, package: &str) {
    let desk = Desk::with_sum(&format!("[build]\nlanguage = '{language}'"));
    zip_command(&desk).assert().success();
    unpack(&desk);
    write_script(&desk, "image/bin/apt-get", "echo \"$@\" >>asked");
    setup_command(&desk).assert().success();

    // A 9 before the author's version makes one that no image has.
    desk.edit(
        "source/setup.sh",
        &format!("' {family} "),
        &format!("' {family} 9"),
    );
    setup_command(&desk)
        .assert()
        .code(2)
        .stderr(contains(format!("written with {family} 9")));
    assert_has(desk.read("asked"), &format!("install -y {package}9"));
}

#[test]
fn setup_fails_where_the_authors_python_cannot_be_had() {
    assert_setup_fails_without_the_authors_version("python", "python", "python");
}

#[test]
#[ignore = "needs a JDK"]
fn setup_fails_where_the_authors_java_cannot_be_had() {
    assert_setup_fails_without_the_authors_version("java", "jdk", "openjdk-");
}

#[test]
fn setup_asks_for_the_tools_of_commands_and_the_courses_requirements() {
    let desk = Desk::with_part(
        "",
        &format!(
            "build = 'cd . && cmake . && make'\nrun = './sum'\n{}",
            groups_of(&["case = [{ stdout = '5' }]"])
        ),
    );
    desk.write("lab/requirements.txt", "numpy\n");
    zip_command(&desk).assert().success();
    unpack(&desk);
    assert_has(desk.read("source/setup.sh"), "packages=(cmake g++ make)");
    assert_has(
        desk.read("source/setup.sh"),
        "python_packages=(-r \"$assignment/requirements.txt\")",
    );
}

#[test]
#[cfg(target_arch = "x86_64")]
#[ignore = "is slow: it zips the whole grader"]
fn the_gradescope_zip_runs_in_gradescopes_layout() {
    let desk = Desk::new();
    desk.grader("init lab").assert().success();
    desk.grader("gradescope lab --out autograder.zip")
        .assert()
        .success();
    let archive = std::fs::File::open(desk.path("autograder.zip")).unwrap();
    let mut archive = zip::ZipArchive::new(archive).unwrap();
    archive.extract(desk.path("source")).unwrap();
    assert!(!desk.path("source/assignment/solutions").exists());

    desk.write(
        "submission/sum.c",
        desk.read("lab/solutions/wrong_answer/narrow-sum.c"),
    );
    refuse_installs(&desk);
    let as_gradescope_does =
        "-c 'source/setup.sh && cp source/run_autograder . && ./run_autograder'";
    desk.process("sh", as_gradescope_does)
        .env("PATH", image_path(&desk))
        .assert()
        .success();
    let results: Value = serde_json::from_str(&desk.read("results/results.json")).unwrap();
    assert_eq!(results["score"], 50);
    assert_eq!(results["tests"].as_array().unwrap().len(), 3);

    std::fs::remove_file(desk.path("results/results.json")).unwrap();
    desk.process("sh", "run_autograder")
        .env("CC", "no-such-compiler")
        .assert()
        .failure();
    assert!(!desk.path("results/results.json").exists());
}
