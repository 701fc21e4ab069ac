//! Whole programs in Python and Java.

use assert_cmd::assert::OutputAssertExt;
use predicates::str::contains;

use crate::support::*;

const SETTINGS: &str =
    "[build]\nlanguage = ['c', 'python', 'java']\n[limits]\nseconds = 0.5\nmemory_mib = 64";

fn java(body: &str) -> String {
    format!(
        "import java.util.*;\npublic class Main {{\n  public static void main(String[] args) throws Exception {{\n{body}\n  }}\n}}\n"
    )
}

/// Each row has a file's name, its source, its verdict, and words that its report must hold.
fn assert_endings(rows: &[(&str, String, &str, &str)]) {
    let desk = Desk::with_sum(SETTINGS);
    for (name, source, verdict, told) in rows {
        let part = desk.part(name, source);
        assert_eq!(part["verdict"], *verdict, "{source}\n{part:#}");
        assert_has(part, told);
    }
}

#[test]
fn each_way_to_end_in_python_has_its_verdict_and_its_line() {
    assert_endings(&[
        (
            "main.py",
            "print(sum(map(int, input().split())))".into(),
            "accepted",
            "",
        ),
        (
            "main.py",
            "import sys, threading\nthreading.Thread(target=print, args=[5]).start()\nsys.exit()"
                .into(),
            "accepted",
            "",
        ),
        (
            "main.py",
            "x = bytearray(55 << 20)\nprint(5)".into(),
            "accepted",
            "",
        ),
        (
            "main.py",
            "x = 1\nprint(x".into(),
            "compile_error",
            "main.py, line 2: SyntaxError",
        ),
        (
            "main.py",
            "def f():\n    return [][0]\nf()".into(),
            "runtime_error",
            "IndexError: list index out of range. In main.py, line 2",
        ),
        (
            "main.py",
            "input()\ninput()".into(),
            "runtime_error",
            "more input than there is",
        ),
        (
            "main.py",
            "x = [b'x' * (1 << 20) for _ in range(200)]".into(),
            "memory_limit",
            "",
        ),
        (
            "main.py",
            "for _ in range(10**9): pass".into(),
            "time_limit",
            "",
        ),
    ]);
}

#[test]
#[ignore = "needs a JDK"]
fn each_way_to_end_in_java_has_its_verdict_and_its_line() {
    assert_endings(&[
        (
            "main.java",
            java(
                "Scanner in = new Scanner(System.in); System.out.println(in.nextInt() + in.nextInt()); System.out.close();",
            ),
            "accepted",
            "",
        ),
        (
            "main.java",
            java("byte[] all = new byte[60 << 20]; System.out.println(5);"),
            "accepted",
            "",
        ),
        (
            "main.java",
            java("int x = 1"),
            "compile_error",
            "main.java, line 4: ';' expected",
        ),
        (
            "main.java",
            java("new ArrayList<>().get(0);"),
            "runtime_error",
            "IndexOutOfBoundsException: Index 0 out of bounds for length 0. In main.java, line 4",
        ),
        (
            "main.java",
            java("main(args);"),
            "runtime_error",
            "StackOverflowError",
        ),
        (
            "main.java",
            java("byte[] all = new byte[200 << 20];"),
            "memory_limit",
            "",
        ),
        ("main.java", java("Thread.sleep(9000);"), "time_limit", ""),
    ]);
}

/// Each layout is the files of a submission that prints 5.
fn assert_layouts_are_found(layouts: &[&[(&str, &str)]]) {
    for &files in layouts {
        let desk = Desk::with_sum(SETTINGS);
        for (name, source) in files {
            desk.write(&format!("own/{name}"), source);
        }
        let report = desk.check("lab own");
        assert_eq!(report["score"], 10, "{report:#}");
    }
}

#[test]
fn python_programs_of_several_files_are_found_in_any_layout() {
    assert_layouts_are_found(&[
        &[
            ("main.py", "from tools.adder import five\nprint(five())"),
            ("tools/adder.py", "def five(): return 5"),
            ("scratch.py", "def ("),
        ],
        &[
            ("main-1.py", "import adder\nprint(adder.five)"),
            ("adder.py", "five = 4"),
            ("adder-1.py", "five = 5"),
        ],
    ]);
}

#[test]
#[ignore = "needs a JDK"]
fn java_programs_of_several_files_are_found_in_any_layout() {
    let main = "package lab.one;\nimport lab.util.Adder;\npublic class App { public static void main(String[] a) { System.out.println(Adder.five()); } }";
    let adder = "package lab.util;\npublic class Adder { public static int five() { return 5; } }";
    assert_layouts_are_found(&[
        &[
            ("p/src/main/java/lab/one/App.java", main),
            ("p/src/main/java/lab/util/Adder.java", adder),
            ("p/src/Broken.java", "class Broken {"),
            ("p/out/App.class", ""),
        ],
        &[
            ("App-2.java", main),
            ("Adder (1).java", adder),
            ("Adder.java", &adder.replace('5', "4")),
        ],
    ]);
}

/// Other tests prefer the system's Python. This one takes the developer's, which may be a version manager's.
#[test]
fn the_users_own_python_finds_what_it_needs_for_a_source_and_for_a_command() {
    let desk = Desk::with_sum(SETTINGS);
    desk.write(
        "work/main.py",
        "import fractions\nfrom adder import five\nprint(five)",
    );
    desk.write("work/adder.py", "five = 5");
    for submission in ["work", "-- python3 work/main.py"] {
        let mut check = desk.grader(&format!("check lab --format json {submission}"));
        let report = report(check.env("PATH", std::env::var_os("PATH").unwrap()));
        assert_eq!(report["score"], 10, "{report:#}");
    }
}

#[test]
fn a_python_command_finds_the_modules_beside_it() {
    let desk = Desk::with_sum("");
    desk.write("main.py", "from adder import five\nprint(five)");
    desk.write("adder.py", "five = 5");
    let report = desk.check("lab -- python3 main.py");
    assert_eq!(report["score"], 10, "{report:#}");
}

#[test]
#[ignore = "needs a JDK"]
fn a_java_command_finds_what_its_machine_needs() {
    let desk = Desk::with_sum("");
    desk.write("Main.java", java("System.out.println(5);"));
    let report = desk.check("lab -- java Main.java");
    assert_eq!(report["score"], 10, "{report:#}");
}

#[test]
fn prompts_are_shown_with_what_was_typed() {
    let desk = Desk::with_part(
        "language = 'python'",
        &groups_of(&["case = [{ stdin = \"2\\n3\\n\", stdout = \"A? B? 5\\n\" }]"]),
    );
    let shown = desk
        .write("main.py", "print(int(input('A? ')) * int(input('B? ')))")
        .stdout("check lab main.py");
    assert_has(shown, "A? 2\n             B? 3\n    expected 5");
}

fn assert_starter_verifies(language: &str) {
    let desk = Desk::new();
    desk.grader(&format!("init lab --language {language}"))
        .assert()
        .success();
    desk.grader("verify lab")
        .assert()
        .success()
        .stdout(contains("lab: verified"));
}

#[test]
fn the_starters_in_c_and_python_verify() {
    assert_starter_verifies("c");
    assert_starter_verifies("python");
}

#[test]
#[ignore = "needs a JDK"]
fn the_starters_in_cxx_and_java_verify() {
    assert_starter_verifies("c++");
    assert_starter_verifies("java");
}

#[test]
#[ignore = "needs a JDK"]
fn an_authors_programs_may_be_in_any_language() {
    let desk = Desk::with_part(
        "",
        "reference = 'Right.java'\nchecker = 'check.py'\n[[part.group]]\nid = 'g'\npoints = 10\ngenerate = 2\ngenerator = 'make.py'",
    );
    desk.write(
        "lab/make.py",
        "import sys\nprint(int(sys.argv[1]) % 90 + 3, 3)",
    );
    desk.write(
        "lab/check.py",
        "import sys\nsys.exit(42 if input() == open(sys.argv[2]).read().strip() else 43)",
    );
    desk.write(
        "lab/Right.java",
        java(
            "Scanner in = new Scanner(System.in); System.out.println(in.nextInt() + in.nextInt());",
        ),
    );
    assert_eq!(
        [RIGHT, WRONG].map(|source| desk.part("main.c", source)["score"].clone()),
        [10, 0]
    );
}

#[test]
fn a_virtual_environment_is_used_and_a_missing_one_stops_the_class() {
    let desk = Desk::with_sum("[build]\nlanguage = 'python'\npython = 'venv'");
    desk.write("class/student-a.py", "import course\nprint(course.five)")
        .write("class/student-b.py", "print(6)");
    desk.grader("class lab class --out out")
        .assert()
        .code(2)
        .stderr(contains("neither a command nor a virtual environment"));
    assert!(!desk.path("out/grades.csv").exists());
    desk.process("python3", "-m venv --without-pip lab/venv")
        .assert()
        .success();
    let mut versions = std::fs::read_dir(desk.path("lab/venv/lib")).unwrap();
    let library = versions.next().unwrap().unwrap().path();
    std::fs::write(library.join("site-packages/course.py"), "five = 5").unwrap();
    desk.grader("class lab class --out out").assert().success();
    assert_eq!(desk.totals(), ["student-a=10", "student-b=0"]);
}

#[test]
fn a_chosen_compiler_that_is_missing_is_named() {
    Desk::with_sum("[build]\nc_compiler = 'no-such-cc'")
        .write("main.c", RIGHT)
        .grader("check lab main.c")
        .assert()
        .code(2)
        .stderr(contains("no-such-cc"));
}
