//! Students' own tests, run on the reference and on faulty versions of it.

use crate::support::*;

const RIGHT_CLAMP: &str =
    "def clamp(x):\n    if x > 10:  # a private thought\n        return 10\n    return x\n";
const TESTS_GROUP: &str =
    "[[part.group]]\nid = 'theirs'\npoints = 4\nstudent_tests = 'test_clamp.py'\n";

fn desk_with(groups: &str) -> Desk {
    let part = format!("files = ['clamp.py']\nreference = 'ours/clamp.py'\n{groups}");
    let desk = Desk::with_part("language = 'python'", &part);
    desk.write("lab/ours/clamp.py", RIGHT_CLAMP);
    desk
}

fn desk_with_bugs() -> Desk {
    let desk = desk_with(&format!("{TESTS_GROUP}faulty = 'bugs'"));
    desk.write("lab/bugs/no_cap.py", "def clamp(x):\n    return x\n")
        .write(
            "lab/bugs/crashes/clamp.py",
            "def clamp(x):\n    return min(x, 10) + 0 // x\n",
        );
    desk
}

#[test]
fn tests_earn_a_share_for_each_version_and_never_see_the_reference() {
    let desk = desk_with_bugs();
    let leak = "raise ValueError(open('clamp.py').read())";
    for (body, score, wanted) in [
        (
            "assert clamp(11) == 10\nassert clamp(0) == 0",
            4.0,
            "accepted",
        ),
        ("assert clamp(0) == 0", 2.0, "no cap"),
        ("", 0.0, "catch 0 of 2"),
        ("assert False", 0.0, "fail on a right solution"),
        (leak, 0.0, "fail on a right solution"),
    ] {
        let part = desk.part(
            "test_clamp.py",
            format!("from clamp import clamp\n{body}\n"),
        );
        assert_eq!(part["score"], score, "{part:#}");
        assert_has(&part, wanted);
        assert!(!part.to_string().contains("private"), "{part:#}");
    }
}

#[test]
fn a_bundle_holds_neither_the_reference_nor_a_faulty_version() {
    let desk = desk_with_bugs();
    desk.grader("bundle lab --out lab.zip").assert().success();
    let names = desk.names_in_zip("lab.zip");
    assert!(names.iter().all(|name| !name.ends_with(".py")));
    let part = desk
        .write("test_clamp.py", "")
        .check("lab.zip test_clamp.py")["parts"][0]
        .clone();
    assert_has(&part["notes"], "4 marks cannot be checked at home");
}

#[test]
fn tests_as_good_as_the_authors_cases_catch_every_mutant_whatever_the_students_program() {
    let calls = "case = [{ call = 'clamp(11)' }, { call = 'clamp(3)' }]";
    let desk = desk_with(&format!("{}{TESTS_GROUP}", groups_of(&[calls])));
    let tests = |checks| format!("from clamp import clamp\n{}", unittest_of(checks));
    desk.write("work/clamp.py", "def clamp(x:\n");
    desk.write(
        "work/test_clamp.py",
        tests(&[("a", "clamp(11) == 10"), ("b", "clamp(3) == 3")]),
    );
    let part = desk.check("lab work")["parts"][0].clone();
    assert_eq!(part["verdict"], "compile_error");
    assert_eq!(part["score"], 4.0, "{part:#}");

    desk.write("work/test_clamp.py", tests(&[("b", "clamp(3) == 3")]));
    let failure = desk.check("lab work")["parts"][0]["groups"][1]["failure"].clone();
    assert_has(&failure["details"], "a wrong constant, in `clamp`");
}

#[test]
fn tests_that_run_themselves_are_run_as_a_script() {
    let desk = desk_with_bugs();
    for body in [
        "def test(x, y):\n    assert clamp(x) == y\ntest(11, 10)\ntest(0, 0)",
        "import unittest\nclass T(unittest.TestCase):\n    def test_both(self):\n        \
         self.assertEqual([clamp(11), clamp(0)], [10, 0])\nunittest.main()",
    ] {
        let tests = format!("from clamp import clamp\n{body}\n");
        let part = desk.part("test_clamp.py", tests);
        assert_eq!(part["score"], 4.0, "{part:#}");
    }
}

#[test]
fn tests_that_read_the_code_earn_nothing_by_that() {
    let desk = desk_with_bugs();
    let group_for = |check: &str| {
        let tests =
            format!("import clamp, inspect\ntext = open('clamp.py').read()\nassert {check}\n");
        desk.part("test_clamp.py", tests)["groups"][0].clone()
    };
    for check in [
        "'x > 10' in text",
        "'min' not in text",
        "'x > 10' in inspect.getsource(clamp.clamp)",
    ] {
        assert_eq!(group_for(check)["score"], 0.0, "{check}");
    }
    let by_bytecode = group_for("10 in clamp.clamp.__code__.co_consts");
    assert_eq!(by_bytecode["verdict"], "pending");
}

#[test]
fn a_bundle_tries_the_tests_on_the_students_own_code() {
    let desk = desk_with_bugs();
    desk.grader("bundle lab --out lab.zip").assert().success();
    let notes = || desk.check("lab.zip work")["parts"][0]["notes"].clone();
    desk.write(
        "work/test_clamp.py",
        "from clamp import clamp\nassert clamp(11) == 10",
    );
    assert_has(notes(), "no code of yours to run them on");
    desk.write("work/clamp.py", "def clamp(x): return min(x, 10)");
    let on_right_code = notes();
    assert_has(&on_right_code, "The 4 marks for your tests are pending");
    assert_has(&on_right_code, "pass on your own code");
    desk.write("work/clamp.py", "def clamp(x): return x");
    let on_wrong_code = notes();
    assert_has(&on_wrong_code, "fail on your own code");
    assert_has(&on_wrong_code, "test_clamp.py, line 2");
}

#[test]
fn a_command_gets_the_files_that_it_names_also_in_a_bundle() {
    let desk = desk_with(&format!(
        "{TESTS_GROUP}faulty = 'bugs'\ncommand = 'sh run.sh'"
    ));
    desk.write("lab/run.sh", "python3 test_clamp.py")
        .write("lab/bugs/no_cap.py", "def clamp(x): return x")
        .write("work/clamp.py", "def clamp(x): return min(x, 10)")
        .write(
            "work/test_clamp.py",
            "import clamp\nassert clamp.clamp(11) == 10",
        );
    assert_eq!(desk.check("lab work")["score"], 4.0);
    desk.grader("bundle lab --out lab.zip").assert().success();
    let part = desk.check("lab.zip work")["parts"][0].clone();
    assert_eq!(part["verdict"], "pending");
    assert_has(&part["notes"], "pass on your own code");
}

#[test]
fn tests_may_call_a_function_whose_name_sounds_like_reading_code() {
    let desk = desk_with(&format!("{TESTS_GROUP}faulty = 'bugs'"));
    desk.write("lab/ours/clamp.py", "def get_source(edge): return edge[0]")
        .write("lab/bugs/target.py", "def get_source(edge): return edge[1]");
    let tests = "import clamp\nassert clamp.get_source((1, 2)) == 1";
    assert_eq!(desk.part("test_clamp.py", tests)["score"], 4.0);
}
