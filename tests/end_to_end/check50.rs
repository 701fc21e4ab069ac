//! check50's checks and Classroom's workflows: importing them, and running checks under the real check50.

use predicates::str::contains;

use crate::support::*;

const SETTINGS: &str = "check50:\n  files:\n    - !exclude \"*\"\n    - !require hello.py\n";
const GREETER: &str =
    "import sys\nif sys.argv[1:]: sys.exit(1)\nprint('hello,', input('Name: '))\n";

const PYTHON_CHECKS: &str = r#"import check50

@check50.check()
def exists():
    """hello.py exists"""
    check50.exists("hello.py")
    check50.include("name.txt")

@check50.check(exists)
def greets():
    """greets by name"""
    check50.run("python3 hello.py").stdin(open("name.txt").read()).stdout("hello, you", timeout=30).exit(0)

@check50.check(greets)
def refuses():
    """refuses an argument"""
    check50.run("python3 hello.py x").exit(1, timeout=30)

@check50.check(exists)
def is_short():
    assert len(open("hello.py").read()) < 1000
"#;

const WORKFLOW: &str = "on: [push]
jobs:
  tests:
    steps:
    - uses: actions/checkout@v4
    - id: greets
      uses: classroom-resources/autograding-io-grader@v1
      with:
        test-name: Greets
        command: python3 hello.py
        input: you
        expected-output: 'Name: hello, you'
        comparison-method: exact
        max-score: 3
    - id: script
      uses: classroom-resources/autograding-command-grader@v1
      with: { test-name: Script, command: sh tests/run.sh, setup-command: pip install x, max-score: '2' }
    - id: forgotten
      uses: classroom-resources/autograding-command-grader@v1
      with: { test-name: Forgotten, command: 'true', max-score: 9 }
    - uses: classroom-resources/autograding-grading-reporter@v1
      with: { runners: 'greets, script' }
";

#[test]
fn checks_in_yaml_become_cases_that_need_no_check50() {
    let desk = Desk::new();
    let checks = "  checks:\n    greets by name:\n      - run: python3 hello.py\n        stdin: you\n        \
        stdout: hello, you\n    refuses:\n      - run: python3 hello.py x\n        exit: 1\n";
    desk.write("checks/.cs50.yml", format!("{SETTINGS}{checks}"));
    desk.grader("import checks --out lab").assert().success();
    assert!(!desk.read("lab/assignment.toml").contains("check50"));
    assert_eq!(desk.part("hello.py", GREETER)["score"], 2);
    let no_greeting = GREETER.replace("'hello,', ", "");
    assert_eq!(desk.part("hello.py", no_greeting)["score"], 1);
    assert_eq!(desk.part("hello.py", "")["score"], 0);
}

#[test]
fn a_workflow_keeps_the_points_of_the_steps_that_it_reports() {
    let desk = Desk::new();
    let path = "repository/.github/workflows/classroom.yml";
    desk.write(path, WORKFLOW).write(
        "repository/tests/run.sh",
        "echo all | python3 hello.py | grep all",
    );
    desk.grader(&format!("import {path} --out lab"))
        .assert()
        .success()
        .stdout(contains("Forgotten"))
        .stdout(contains("pip install x"));
    assert_eq!(desk.part("hello.py", GREETER)["score"], 5);
    let other_greeting = GREETER.replace("hello", "hi");
    assert_eq!(desk.part("hello.py", other_greeting)["score"], 2);

    desk.edit(path, "input: you", "input: ${{ secrets.NAME }}");
    desk.grader("import repository --out other")
        .assert()
        .code(2)
        .stderr(contains("only GitHub can work out"));
}

#[test]
#[ignore = "needs check50"]
fn python_checks_run_unchanged_in_a_folder_and_in_its_bundle() {
    let desk = Desk::new();
    desk.write("checks/.cs50.yml", SETTINGS)
        .write("checks/__init__.py", PYTHON_CHECKS)
        .write("checks/name.txt", "you");
    desk.grader("import checks --out lab")
        .assert()
        .success()
        .stdout(contains("4 cases"));
    desk.grader("bundle lab --out lab.zip").assert().success();
    desk.write("hello.py", GREETER);
    assert_eq!(desk.check("lab.zip hello.py")["score"], 100);

    // `refuses` depends on `greets`, so it is lost too.
    let wrong = desk.part("hello.py", GREETER.replace("hello", "hi"));
    assert_eq!(wrong["score"], 50);
    let failure = &wrong["groups"][0]["failure"];
    assert_eq!(failure["case"], "greets");
    assert_has(&failure["hint"], "hi, you");

    desk.edit(
        "lab/checks/__init__.py",
        "python3 hello.py x",
        "no-such-tool x",
    );
    desk.grader("check lab hello.py")
        .assert()
        .code(2)
        .stderr(contains("need `no-such-tool`"));
}

#[test]
#[ignore = "needs check50"]
fn a_limit_that_a_program_breaks_costs_only_the_checks_in_which_it_does() {
    let settings = "files = ['hello.py']\n[[part.group]]\nid = 'checks'\npoints = 4\ncheck50 = '.'";
    let desk = Desk::with_part("language = 'python'", settings);
    desk.write("lab/.cs50.yml", SETTINGS)
        .write("lab/__init__.py", PYTHON_CHECKS)
        .write("lab/name.txt", "you");
    // Only the check `refuses` gives the program an argument.
    let fills_a_file = "open('big', 'wb').write(bytes(40 << 20))";
    let prints_much = "print('x' * (10 << 20))";
    let checks_output = PYTHON_CHECKS.replace(".exit(1,", ".stdout('no', regex=False,");
    for (deed, checks) in [(fills_a_file, PYTHON_CHECKS), (prints_much, &checks_output)] {
        desk.write("lab/__init__.py", checks);
        let source = GREETER.replace("sys.exit(1)", &format!("{deed}; sys.exit()"));
        let part = desk.part("hello.py", source);
        assert_eq!(part["score"], 3, "{part:#}");
    }

    desk.write(
        "lab/__init__.py",
        format!("{PYTHON_CHECKS}\nMODEL = 'model.pyc'"),
    )
    .write("lab/model.pyc", "from another version");
    desk.grader("check lab hello.py")
        .assert()
        .code(2)
        .stderr(contains("model.pyc is for another version of Python"));
}

#[test]
#[ignore = "needs check50"]
fn a_library_that_the_machine_lacks_is_no_zero() {
    let settings = "files = ['hello.py']\n[[part.group]]\nid = 'checks'\npoints = 4\ncheck50 = '.'";
    let desk = Desk::with_part("language = 'python'", settings);
    desk.write("lab/.cs50.yml", SETTINGS)
        .write("lab/__init__.py", PYTHON_CHECKS)
        .write("lab/name.txt", "you")
        .write(
            "hello.py",
            format!("from pyfiglet import Figlet\n{GREETER}"),
        );
    desk.grader("check lab hello.py")
        .assert()
        .code(2)
        .stdout(contains("`pyfiglet`"));

    let misspelt = desk.part("hello.py", format!("import pyfigglet\n{GREETER}"));
    assert_eq!(misspelt["verdict"], "wrong_answer", "{misspelt:#}");
}
