//! A suite resists the code that it tests, and gives away neither hidden tests nor a model solution.

use predicates::str::contains;

use crate::support::*;

const PYTHON: &str = "language = 'python'";
const UNITTEST: &str = "import unittest\nfrom stats import double\nclass Doubling(unittest.TestCase):\n    \
                        def test_two(self): self.assertEqual(double(2), 4)\n    \
                        def test_large(self): self.assertEqual(double(48151), 96302)\n";
const RIGHT_STATS: &str = "def double(n): return 2 * n\n";

fn with_suite(group_keys: &str, suite: &str) -> Desk {
    let keys = format!("suite = 'tests/test_stats.py'\nmarks = 'case'\n{group_keys}");
    let desk = Desk::with_part(PYTHON, &groups_of(&[&keys]));
    desk.write("lab/tests/test_stats.py", suite);
    desk
}

fn names_in_zip(desk: &Desk, name: &str) -> String {
    desk.names_in_zip(name).join("\n") + "\n"
}

#[test]
#[ignore = "needs pytest for the system's python3"]
fn a_skip_or_an_expected_failure_that_the_code_raises_earns_nothing() {
    let suite = "import pytest\nfrom stats import double\n@pytest.mark.parametrize('n', [0, 1, 2])\n\
                 def test_double(n): assert double(n) == 2 * n\n";
    let desk = with_suite("", suite);
    assert_eq!(desk.part("stats.py", RIGHT_STATS)["score"], 1);
    for body in [
        "pytest.xfail()",
        "pytest.skip()",
        "pytest.exit('', 0)",
        "raise unittest.SkipTest",
    ] {
        let source =
            format!("import pytest, unittest\ndef double(n):\n    if n: {body}\n    return 0\n");
        assert_eq!(desk.part("stats.py", source)["score"], 0, "{body}");
    }
}

#[test]
fn meddling_leaves_the_group_to_a_person() {
    let desk = with_suite("", UNITTEST);
    for source in [
        "import unittest\nunittest.TestCase.assertEqual = lambda *_: None\ndef double(n): pass",
        "import unittest\nunittest.TestResult.addFailure = lambda *_: None\nunittest.TestCase.failureException = print\n\
         unittest.TestCase._callTestMethod = lambda *_: None\ndef double(n): pass",
        "import fairdice_events\ndef double(n): return 2 * n",
        "class Any:\n    def __eq__(self, other): return True\ndef double(n): return Any()",
    ] {
        let part = desk.part("stats.py", source);
        assert_eq!(part["groups"][0]["verdict"], "pending", "{part:#}");
        assert!(part["score"].is_null());
        assert_has(&part["flags"], "waits for a mark by hand");
    }
}

#[test]
fn a_class_waits_for_a_mark_on_a_group_that_was_meddled_with() {
    let desk = with_suite("", UNITTEST);
    let meddles =
        "import unittest\nunittest.TestCase.assertEqual = lambda *_: None\ndef double(n): pass";
    desk.write("class/student-a/stats.py", RIGHT_STATS)
        .write("class/student-b/stats.py", meddles);
    desk.grader("class lab class --out out").assert().success();
    assert_eq!(desk.totals(), ["student-a=1", "student-b="]);
    assert_has(desk.attention(), "student-b");

    desk.write(
        "out/adjustments.csv",
        "student,part,group,mark,reason\nstudent-b,main,g0,0,It changes the tests\n",
    );
    desk.grader("class lab class --out out").assert().success();
    assert_eq!(desk.totals(), ["student-a=1", "student-b=0"]);

    let for_gradescope = report(&mut desk.grader("check lab class/student-b --format gradescope"));
    assert!(for_gradescope.get("score").is_none(), "{for_gradescope:#}");
    assert_has(&for_gradescope, "a person");
}

#[test]
fn a_hidden_suite_is_neither_read_nor_shown() {
    let groups = groups_of(&[
        "suite = 'tests/test_open.py'",
        "hidden = true\nsuite = 'tests/test_secret.py'",
    ]);
    let desk = Desk::with_part(PYTHON, &groups);
    let open = UNITTEST.replace("48151", "3").replace("96302", "6");
    desk.write("lab/tests/test_open.py", open)
        .write("lab/tests/test_secret.py", UNITTEST);

    let shows_all = "import pathlib\ndef double(n):\n    files = [p for p in pathlib.Path().rglob('*') if p.is_file()]\n    \
                     raise ValueError([p.name for p in files] + [n])";
    let part = desk.part("stats.py", shows_all);
    assert_has(&part, "test_open.py");
    assert!(
        !part.to_string().contains("test_secret") && !part.to_string().contains("48151"),
        "{part:#}"
    );

    let copies_answers = "import re\ndef double(n):\n    if n < 9: return 2 * n\n    \
                          return int(re.search(r'\\), (\\d{5})', open('tests/test_secret.py').read())[1])";
    let part = desk.part("stats.py", copies_answers);
    assert_ne!(part["groups"][1]["verdict"], "accepted", "{part:#}");
}

#[test]
fn a_model_solution_beside_the_suite_is_neither_imported_nor_bundled() {
    let desk = with_suite("", UNITTEST);
    desk.write("lab/tests/stats.py", RIGHT_STATS);
    assert_eq!(desk.part("lab.py", "")["score"], 0);
    desk.grader("bundle lab --out lab.zip").assert().success();
    let names = names_in_zip(&desk, "lab.zip");
    assert_has(&names, "tests/test_stats.py");
    assert!(!names.contains("tests/stats.py"), "{names}");
    assert_eq!(
        desk.write("stats.py", RIGHT_STATS)
            .check("lab.zip stats.py")["score"],
        1
    );
}

#[test]
fn a_copy_with_examples_that_is_a_solution_is_not_bundled() {
    let desk = Desk::with_part(PYTHON, &groups_of(&["doctests = 'answers/stats.py'"]));
    let starter = "def double(n):\n    '''\n    >>> double(2)\n    4\n    '''\n";
    desk.write(
        "lab/answers/stats.py",
        format!("{starter}    return 2 * n\n"),
    );
    desk.grader("bundle lab --out lab.zip")
        .assert()
        .code(2)
        .stderr(predicates::str::contains("is a solution"));
    desk.write("lab/answers/stats.py", starter)
        .grader("bundle lab --out lab.zip")
        .assert()
        .success();
    assert_eq!(
        desk.write("stats.py", RIGHT_STATS)
            .check("lab.zip stats.py")["score"],
        1
    );
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn gradescope_is_given_the_list_of_tests_that_an_example_fixed() {
    let desk = with_suite("", UNITTEST);
    desk.write("lab/solutions/accepted/stats.py", RIGHT_STATS);
    crate::gradescope::zip_command(&desk).assert().success();
    assert_has(
        names_in_zip(&desk, "a.zip"),
        "assignment/data/main/g0/tests.json",
    );
}

#[test]
fn data_beside_both_suites_goes_only_with_the_one_that_names_it() {
    let groups = groups_of(&[
        "suite = 'tests/test_open.py'",
        "hidden = true\nsuite = 'tests/test_closed.py'",
    ]);
    let desk = Desk::with_part(PYTHON, &format!("files = ['stats.py']\n{groups}"));
    for name in ["open", "closed"] {
        let is_doubled =
            format!("[double(int(open(path).read())) for path in glob('tests/{name}/*')] == [4]");
        let imports = "from glob import glob\nfrom stats import double\n";
        desk.write(
            &format!("lab/tests/test_{name}.py"),
            format!("{imports}{}", unittest_of(&[("all", &is_doubled)])),
        );
        desk.write(&format!("lab/tests/{name}/1.txt"), "2");
    }
    desk.write("lab/tests/test_closed.py.bak", "old");
    assert_eq!(desk.part("stats.py", RIGHT_STATS)["score"], 2);
    desk.grader("bundle lab --out lab.zip").assert().success();
    let names = names_in_zip(&desk, "lab.zip");
    assert_has(&names, "tests/open/1.txt");
    assert!(!names.contains("closed"), "{names}");
}

#[test]
#[ignore = "needs pytest for the system's python3"]
fn a_file_that_is_named_like_the_framework_does_not_replace_it() {
    for (name, imports) in [("unittest.py", ""), ("pytest.py", "import pytest\n")] {
        let desk = with_suite("", &format!("{imports}{UNITTEST}"));
        desk.write("work/stats.py", RIGHT_STATS)
            .write(&format!("work/{name}"), "notes = 1");
        let report = desk.check("lab work");
        assert_eq!(report["score"], 1, "{report:#}");
    }
}

#[test]
#[ignore = "needs JUnit 4 in /usr/share/java"]
fn a_projects_tests_get_their_resources_and_nothing_of_the_solution() {
    let groups = groups_of(&["suite = 'src/test/java'"]);
    let desk = Desk::with_part(
        "language = 'java'",
        &format!("reference = 'solution/Shelf.java'\n{groups}"),
    );
    let test = "public class ShelfTest { @org.junit.Test public void reads() throws Exception {\n\
                int wanted = getClass().getResourceAsStream(\"/pages.txt\").read() - '0';\n\
                org.junit.Assert.assertEquals(wanted, Shelf.pages(new Book())); } }";
    desk.write("lab/src/test/java/ShelfTest.java", test)
        .write("lab/src/test/resources/pages.txt", "7");
    for folder in ["lab/solution", "work"] {
        desk.write(
            &format!("{folder}/Shelf.java"),
            "class Shelf { static int pages(Book book) { return book.pages; } }",
        );
        desk.write(
            &format!("{folder}/Book.java"),
            "class Book { int pages = 7; }",
        );
    }
    desk.grader("bundle lab --out lab.zip").assert().success();
    let names = names_in_zip(&desk, "lab.zip");
    assert!(!names.contains("solution"), "{names}");
    let report = desk.check("lab.zip work");
    assert_eq!(report["score"], 1, "{report:#}");
}

#[test]
fn make_gets_what_its_goal_needs_and_nothing_that_was_built_before() {
    let makefile = "check: check.o twice.o\nother: other.o\n";
    let check = "#include \"twice.h\"\nint main(void) { return twice(2) != 4; }\n";
    for keys in [
        groups_of(&["command = 'make -s check && ./check'"]),
        format!(
            "build = 'make check'\n{}",
            groups_of(&["command = './check'"])
        ),
    ] {
        let desk = Desk::with_part("language = 'c'", &format!("files = ['twice.c']\n{keys}"));
        desk.write("lab/Makefile", makefile)
            .write("lab/check.c", check)
            .write("lab/twice.h", "int twice(int n);\n")
            .write("lab/other.c", "int main(void) {}\n")
            .write("lab/check", std::fs::read("/bin/true").unwrap());
        for (factor, score) in [(2, 1), (3, 0)] {
            let source = format!("int twice(int n) {{ return {factor} * n; }}\n");
            let part = desk.part("twice.c", source);
            assert_eq!(part["score"], score, "{part:#}");
        }
        desk.grader("bundle lab --out lab.zip").assert().success();
        let names = names_in_zip(&desk, "lab.zip");
        assert_has(&names, "check.c");
        assert!(
            !names.contains("check\n") && !names.contains("other"),
            "{names}"
        );
    }
}

#[test]
fn a_flat_folder_is_supplied_without_its_secrets() {
    let groups = groups_of(&["suite = 'test_a.py'", "hidden = true\nsuite = 'test_b.py'"]);
    let keys = format!("files = ['stats.py']\nreference = 'ours.py'\nsupplied = '.'\n{groups}");
    let desk = Desk::with_part(PYTHON, &keys);
    let uses_factor = "def double(n): return n * int(open('factor.txt').read())\n";
    desk.write("lab/test_a.py", UNITTEST)
        .write("lab/test_b.py", format!("open('private.txt')\n{UNITTEST}"))
        .write("lab/ours.py", RIGHT_STATS)
        .write("lab/stats_old.py", "double = lambda n: n + n\n")
        .write("lab/private.txt", "1")
        .write("lab/factor.txt", "2");
    assert_eq!(desk.part("stats.py", uses_factor)["score"], 2);
    assert_eq!(desk.part("stats.py", "from ours import *")["score"], 0);
    desk.grader("bundle lab --out lab.zip").assert().success();
    let names = names_in_zip(&desk, "lab.zip");
    for secret in ["test_b", "ours", "stats_old", "private"] {
        assert!(!names.contains(secret), "{names}");
    }
    desk.write("stats.py", uses_factor);
    assert_eq!(desk.check("lab.zip stats.py")["score"], 1);
}

#[test]
fn a_flat_folder_supplies_the_data_that_the_reference_reads() {
    let groups = groups_of(&["case = [{ stdin = '' }]"]);
    let keys = format!("files = ['main.py']\nreference = 'ours.py'\nsupplied = '.'\n{groups}");
    let desk = Desk::with_part(PYTHON, &keys);
    let source = "print(open('motto.txt').read())\n";
    desk.write("lab/ours.py", source)
        .write("lab/motto.txt", "hi");
    assert_eq!(desk.part("main.py", format!("{source}# Mine."))["score"], 1);
}

#[test]
fn a_suite_at_the_top_gets_the_data_that_the_starter_code_reads() {
    let groups = groups_of(&["suite = 'test_stats.py'"]);
    let desk = Desk::with_part(PYTHON, &format!("files = ['stats.py']\n{groups}"));
    let starter = "FACTOR = int(open(\"weight.txt\").read())\n";
    desk.write("lab/test_stats.py", UNITTEST)
        .write("lab/stats.py", starter)
        .write("lab/weight.txt", "2");
    let work = format!("{starter}def double(n): return FACTOR * n\n");
    assert_eq!(desk.part("stats.py", work)["score"], 1);
    desk.grader("bundle lab --out lab.zip").assert().success();
    assert_eq!(desk.check("lab.zip stats.py")["score"], 1);
}

#[test]
fn a_suite_with_the_name_of_the_work_is_neither_graded_in_its_place_nor_bundled() {
    let solved =
        "def double(n): return 2 * n\n".to_owned() + &unittest_of(&[("two", "double(2) == 4")]);
    let group = groups_of(&["suite = 'hw.py'"]);
    let desk = Desk::with_part(
        "language = 'python'",
        &format!("files = ['hw.py']\n{group}"),
    );
    desk.write("lab/hw.py", solved).write("hw.py", "x = 1");
    for line in ["check lab hw.py", "bundle lab --out lab.zip"] {
        let refusal = desk.grader(line).assert().code(2);
        refusal.stderr(contains("graded in place of their work"));
    }
}

#[test]
fn the_courses_own_tests_need_no_attention_unless_they_come_back_changed() {
    let suite = "from calc import x\n".to_owned() + &unittest_of(&[("x", "x == 1")]);
    let group = groups_of(&["suite = 'tests/check_calc.py'"]);
    let desk = Desk::with_part(
        "language = 'python'",
        &format!("files = ['calc.py']\n{group}"),
    );
    desk.write("lab/tests/check_calc.py", &suite);
    for (student, tests) in [("student-a", suite.as_str()), ("student-b", "print('OK')")] {
        desk.write(&format!("class/{student}/calc.py"), "x = 1")
            .write(&format!("class/{student}/tests/check_calc.py"), tests);
    }
    desk.grader("class lab class --out out").assert().success();
    assert_eq!(
        desk.attention(),
        "student-b: tests/check_calc.py was not graded: no graded part needs it.\n"
    );
}
