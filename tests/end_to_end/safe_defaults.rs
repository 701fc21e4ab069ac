//! What holds without being asked for: a secret seed, an `init` that needs no compiler, and a warning in time.

use predicates::str::contains;

use crate::support::*;

fn seed(desk: &Desk, folder: &str) -> i64 {
    let settings: toml::Table = desk
        .read(&format!("{folder}/assignment.toml"))
        .parse()
        .unwrap();
    settings["seed"].as_integer().unwrap()
}

#[test]
fn each_new_assignment_gets_a_long_seed_of_its_own() {
    let desk = Desk::new();
    desk.write("pairs/1.in", "1").write("pairs/1.out", "1");
    for command in [
        "init a --language python",
        "init b --from tug-of-war",
        "import pairs --out c",
    ] {
        desk.grader(command).assert().success();
    }
    let seeds = ["a", "b", "c"].map(|folder| seed(&desk, folder));
    assert!(seeds.iter().all(|&seed| seed >= 1 << 48), "{seeds:?}");
    assert!(seeds[0] != seeds[1] && seeds[1] != seeds[2], "{seeds:?}");
    desk.grader("verify a").assert().success();
}

#[test]
fn init_needs_no_compiler() {
    let desk = Desk::new();
    let mut init = desk.grader("init lab --language c");
    init.env("CC", "no-such-compiler")
        .assert()
        .success()
        .stderr(contains("verify --accept"));
    desk.grader("verify lab --accept").assert().success();
}

#[test]
fn check_says_that_there_is_no_sandbox_before_it_runs_anything() {
    let desk = Desk::with_part(
        "language = 'python'",
        "reference = 'right.py'\n[[part.group]]\nid = 'g'\npoints = 1",
    );
    // The reference is the first program to run. It can answer only if the warning has been written by then.
    let said = desk.path("said.txt");
    desk.write(
        "lab/right.py",
        format!("print('no sandbox' in open({said:?}).read())"),
    );
    desk.write("lab/data/main/g/a.in", "")
        .write("a.py", "print(True)");
    let mut check = desk.process(GRADER, "check lab a.py --no-sandbox --format json");
    let output = check
        .stderr(std::fs::File::create(&said).unwrap())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", desk.read("said.txt"));
}
