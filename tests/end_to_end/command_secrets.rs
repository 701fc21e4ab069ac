//! A command gets the author's files however it names them, and a bundle gets none that only a hidden one reaches.

use crate::support::*;

const RIGHT_CALC: &str = "def add(a, b): return a + b";
/// Each way to give `supplied`, with the folder that the author's files then lie in.
const LAYOUTS: [(&str, &str); 3] = [
    ("", "lab"),
    ("supplied = '.'", "lab"),
    ("supplied = 'given'", "lab/given"),
];

/// A desk whose part has a visible and a hidden command. `supplied` is that key's line, or nothing.
fn with_commands(supplied: &str, open: &str, hidden: &str) -> Desk {
    let groups = groups_of(&[
        &format!("command = '{open}'"),
        &format!("hidden = true\ncommand = '{hidden}'"),
    ]);
    let rest = format!("files = ['calc.py']\n{supplied}\n{groups}");
    Desk::with_part("language = 'python'", &rest)
}

fn test_of(expression: &str) -> String {
    "from calc import add\n".to_owned() + &unittest_of(&[("add", expression)])
}

/// Asserts that both groups tell right work from wrong, and that the bundle has the visible one and no `secret`.
#[track_caller]
fn assert_marks_and_keeps(desk: &Desk, secret: &str) {
    desk.grader("bundle lab --out lab.zip").assert().success();
    let names = desk.names_in_zip("lab.zip").join(" ");
    assert!(!names.contains(secret), "{names}");
    for (source, scores) in [(RIGHT_CALC, [2, 1]), ("def add(a, b): return 3", [1, 1])] {
        desk.write("calc.py", source);
        for (assignment, score) in ["lab", "lab.zip"].into_iter().zip(scores) {
            let report = desk.check(&format!("{assignment} calc.py"));
            assert_eq!(report["score"], score, "{report:#}");
        }
    }
}

#[test]
fn a_hidden_test_is_kept_when_it_is_named_as_a_module_or_by_a_pattern() {
    for (supplied, folder) in LAYOUTS {
        for hidden in ["test_final", "test_final.Tests.test_add", "test_f*.py"] {
            let hidden = format!("python3 -m unittest {hidden}");
            let desk = with_commands(supplied, "python3 -m unittest test_open", &hidden);
            desk.write(&format!("{folder}/test_open.py"), test_of("add(1, 2) == 3"))
                .write(
                    &format!("{folder}/test_final.py"),
                    test_of("add(4, 5) == 9"),
                );
            assert_marks_and_keeps(&desk, "final");
        }
    }
}

#[test]
fn data_that_only_a_hidden_shell_script_reads_is_kept() {
    for supplied in ["", "supplied = '.'"] {
        let desk = with_commands(supplied, "cd checks && sh a.sh", "cd checks && sh z.sh");
        let driver = "from calc import add\nprint(add(*map(int, input().split())))";
        desk.write("lab/drive.py", driver)
            .write(
                "lab/checks/a.sh",
                "python3 ../drive.py < open.in | grep -x 3",
            )
            .write("lab/checks/open.in", "1 2")
            .write(
                "lab/checks/z.sh",
                "python3 ../drive.py < final.in | diff - ../final.out",
            )
            .write("lab/checks/final.in", "4 5")
            .write("lab/final.out", "9\n");
        assert_marks_and_keeps(&desk, "final");
    }
}

#[test]
fn a_module_that_visible_tests_import_is_no_secret_of_a_hidden_script() {
    let desk = with_commands(
        "supplied = '.'",
        "python3 -m unittest test_open",
        "sh final.sh",
    );
    desk.write("lab/three.py", "THREE = 3")
        .write(
            "lab/test_open.py",
            "import three\n".to_owned() + &test_of("add(1, 2) == three.THREE"),
        )
        .write("lab/test_final.py", test_of("add(4, 5) == 9"))
        .write(
            "lab/final.sh",
            "python3 three.py && python3 -m unittest test_final",
        );
    assert_marks_and_keeps(&desk, "final");
}

#[test]
fn a_folder_that_only_a_hidden_script_lies_in_is_kept_whole() {
    let desk = with_commands("supplied = '.'", "sh open/run.sh", "sh final/run.sh");
    let driver = "from calc import add\nprint(add(*map(int, input().split())))";
    desk.write("lab/drive.py", driver);
    for (folder, input, sum) in [("open", "1 2", 3), ("final", "4 5", 9)] {
        let script = format!("n=1; python3 drive.py < {folder}/case$n.in | grep -x {sum}");
        desk.write(&format!("lab/{folder}/run.sh"), script)
            .write(&format!("lab/{folder}/case1.in"), input);
    }
    assert_marks_and_keeps(&desk, "final");
}

#[test]
#[ignore = "needs make"]
fn a_hidden_goal_keeps_its_test_and_its_data_but_not_what_both_goals_need() {
    for (supplied, folder) in LAYOUTS {
        let desk = with_commands(supplied, "make check", "make grade");
        let makefile = "export PYTHONPATH = .\n\
            check: tests/open.py tests/testlib.py\n\tpython3 $<\n\
            grade: tests/final.py tests/testlib.py\n\tpython3 $<\n";
        let test = |data: &str| format!("import testlib\ntestlib.run('tests/{data}')");
        let library = "from calc import add\ndef run(path):\n    \
            a, b, total = map(int, open(path).read().split())\n    assert add(a, b) == total";
        for (name, text) in [
            ("Makefile", makefile),
            ("tests/testlib.py", library),
            ("tests/open.py", &test("open.txt")),
            ("tests/open.txt", "1 2 3"),
            ("tests/final.py", &test("final.txt")),
            ("tests/final.txt", "4 5 9"),
        ] {
            desk.write(&format!("{folder}/{name}"), text);
        }
        assert_marks_and_keeps(&desk, "final");
    }
}

#[test]
fn a_supplied_folder_that_only_a_hidden_command_names_is_kept() {
    let desk = with_commands("supplied = 'given'", "sh run.sh open", "sh run.sh final");
    let script = "PYTHONPATH=. python3 -m unittest discover -s tests/$1";
    desk.write("lab/given/run.sh", script)
        .write("lab/given/tests/open/test_a.py", test_of("add(1, 2) == 3"))
        .write("lab/given/tests/final/test_a.py", test_of("add(4, 5) == 9"));
    assert_marks_and_keeps(&desk, "final");
}

#[test]
fn a_hidden_suites_data_does_not_come_with_a_visible_command() {
    let groups = groups_of(&[
        "command = 'python3 -m unittest tests/test_open.py'",
        "hidden = true\nsuite = 'tests/test_final.py'",
    ]);
    let desk = Desk::with_part(
        "language = 'python'",
        &format!("files = ['calc.py']\n{groups}"),
    );
    let hidden_test = test_of("add(4, 5) == int(open('tests/final.txt').read())");
    desk.write("lab/tests/test_open.py", test_of("add(1, 2) == 3"))
        .write("lab/tests/test_final.py", hidden_test)
        .write("lab/tests/final.txt", "9");
    assert_marks_and_keeps(&desk, "final");
}

#[test]
fn a_test_that_only_a_hidden_command_finds_for_itself_is_kept() {
    for (supplied, folder) in LAYOUTS {
        for (open, hidden, place) in [
            ("test_open", "discover", ""),
            ("discover -s tests/open", "discover -s tests", "tests/"),
        ] {
            let [open, hidden] = [open, hidden].map(|rest| format!("python3 -m unittest {rest}"));
            let desk = with_commands(supplied, &open, &hidden);
            let open_path = match place {
                "" => format!("{folder}/test_open.py"),
                _ => format!("{folder}/tests/open/test_open.py"),
            };
            desk.write(&open_path, test_of("add(1, 2) == 3")).write(
                &format!("{folder}/{place}test_final.py"),
                test_of("add(4, 5) == 9"),
            );
            assert_marks_and_keeps(&desk, "final");
        }
    }
}

#[test]
fn a_folder_that_only_a_hidden_script_names_is_kept() {
    let run = "for case in $1/*; do python3 -c \"from calc import *; assert $(cat $case)\" || exit 1; done";
    for (supplied, folder) in LAYOUTS {
        let desk = with_commands(supplied, "sh a.sh", "sh z.sh");
        desk.write(&format!("{folder}/a.sh"), "sh run.sh tests/open")
            .write(&format!("{folder}/z.sh"), "sh run.sh tests/final")
            .write(&format!("{folder}/run.sh"), run)
            .write(&format!("{folder}/tests/open/1"), "add(1, 2) == 3")
            .write(&format!("{folder}/tests/final/1"), "add(4, 5) == 9");
        assert_marks_and_keeps(&desk, "final");
    }
}

#[test]
#[ignore = "needs npm"]
fn what_only_a_hidden_script_of_npm_reaches_is_kept() {
    let package = r#"{"scripts": {"test": "python3 test/a.py", "grade": "python3 test/final.py"}}"#;
    let start = "import sys; sys.path.append('.')\nfrom calc import add\nassert ";
    for (supplied, folder) in LAYOUTS {
        let desk = with_commands(supplied, "npm test", "npm run grade");
        desk.write(&format!("{folder}/package.json"), package)
            .write(
                &format!("{folder}/test/a.py"),
                format!("{start}add(1, 2) == 3"),
            )
            .write(
                &format!("{folder}/test/final.py"),
                format!("{start}add(4, 5) == 9"),
            );
        assert_marks_and_keeps(&desk, "final");
    }
}

#[test]
fn a_supplied_grading_script_is_kept_with_its_solution_and_its_secret_data() {
    let desk = with_commands("supplied = 'given'", "python3 try.py", "python3 grade.py");
    let reads = "import calc\ndef read(kind): return eval(open(f'tests/{kind}.txt').read())\n";
    let grade = format!(
        "{reads}import calc_solution\nassert calc.add(*read('hid' + 'den')) == calc_solution.add(4, 5)"
    );
    desk.write(
        "lab/given/try.py",
        format!("{reads}assert calc.add(*read('open')) == 3"),
    )
    .write("lab/given/grade.py", grade)
    .write("lab/given/calc_solution.py", RIGHT_CALC)
    .write("lab/given/tests/open.txt", "1, 2")
    .write("lab/given/tests/hidden.txt", "4, 5");
    for secret in ["grade", "solution", "hidden"] {
        assert_marks_and_keeps(&desk, secret);
    }
}

#[test]
fn a_solution_that_a_visible_test_imports_is_not_given_away() {
    for name in ["reference", "solution"] {
        let desk = with_commands("", "python3 try.py", "true");
        desk.write("lab/try.py", format!("import calc, {name}"))
            .write(&format!("lab/{name}.py"), RIGHT_CALC);
        desk.grader("bundle lab --out lab.zip").assert().success();
        let names = desk.names_in_zip("lab.zip").join(" ");
        assert!(names.contains("try.py") && !names.contains(name), "{names}");
    }
}

#[test]
fn data_that_a_visible_script_finds_for_itself_stays_with_it() {
    let run = "import glob\nfrom calc import add\ncases = glob.glob('tests/*.in')\n\
        assert cases and all(eval(open(case).read()) for case in cases)";
    for hidden in ["tests/test_final.py", "discover -s tests"] {
        let hidden = format!("python3 -m unittest {hidden}");
        let desk = with_commands("supplied = 'given'", "python3 run.py", &hidden);
        desk.write("lab/given/run.py", run)
            .write("lab/given/tests/1.in", "add(1, 2) == 3")
            .write("lab/given/tests/test_final.py", test_of("add(4, 5) == 9"));
        assert_marks_and_keeps(&desk, "final");
    }
}

#[test]
fn a_library_is_not_taken_for_a_solution_by_its_name_alone() {
    let desk = with_commands(
        "supplied = 'given'",
        "python3 calc.py",
        "python3 test_final.py",
    );
    desk.write("lab/given/resolution.py", "DPI = 300")
        .write("lab/given/reference_impl.py", RIGHT_CALC)
        .write("lab/given/test_final.py", "import calc, reference_impl")
        .write("calc.py", "import resolution");
    assert_eq!(desk.check("lab calc.py")["score"], 2);
    desk.grader("bundle lab --out lab.zip").assert().success();
    let names = desk.names_in_zip("lab.zip").join(" ");
    assert!(
        names.contains("resolution") && !names.contains("reference"),
        "{names}"
    );
}

#[test]
fn a_script_that_only_a_hidden_command_runs_is_kept_whatever_it_is_called() {
    let desk = with_commands("supplied = 'given'", "python3 a.py", "python3 final.py");
    desk.write("lab/given/a.py", "import calc\nassert calc.add(1, 2) == 3")
        .write("lab/given/model.py", RIGHT_CALC)
        .write(
            "lab/given/final.py",
            "import calc, model\nassert calc.add(4, 5) == model.add(4, 5)",
        );
    for secret in ["final", "model"] {
        assert_marks_and_keeps(&desk, secret);
    }
}
