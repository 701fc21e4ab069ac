//! Calls, drivers and suites.

use crate::support::*;

fn with_calls(language: &str, calls: &[(&str, &str)]) -> Desk {
    let cases: Vec<_> = calls
        .iter()
        .map(|(call, rest)| format!("case = [{{ call = {call:?}, {rest} }}]"))
        .collect();
    Desk::with_part(
        &format!("language = '{language}'"),
        &groups_of(&Vec::from_iter(cases.iter().map(String::as_str))),
    )
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn calls_in_python() {
    let desk = with_calls(
        "python",
        &[
            ("half(3)", "returns = '1.5'"),
            ("half(4)", "returns = '3'"),
            ("pair()", "returns = \"('a', [TABLE])\""),
            ("pair()", "returns = \"('a', [1])\""),
            ("halve(1)", "returns = '1'"),
            ("half(1, 2)", "returns = '1'"),
            ("half('a')", "raises = 'Exception'"),
            ("half(None)", "returns = '1'"),
            ("leave()", "returns = '1'"),
            ("show()", "returns = '7'"),
            ("show()", "stdout = '7'"),
        ],
    );
    let source = "import sys\nTABLE = []\nfor n in [1]: TABLE.append(n)\nprint('top')\nwhile True:\n    try: n = input()\n    except: pass\nsys.exit()\n\
        def half(n):\n    return n / 2\ndef pair(): return 'a', TABLE\ndef leave(): print('OK'); sys.exit(0)\ndef show(): print(7)\n";
    assert_hints(
        &desk.part("main.py", source),
        &[
            "ok",
            "returns 2.0, and should return 3",
            "returns ('a', [1])",
            "ok",
            "does not define `halve`. It has `half`",
            "takes 1 positional argument",
            "ok",
            "main.py, line 10",
            "ended the program",
            "prints the value",
            "ok",
        ],
    );
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn calls_in_c() {
    let desk = with_calls(
        "c",
        &[
            ("sum((int[]){1, 2}, 2)", "returns = '3'"),
            ("sum((int[]){1, 2}, 1)", "returns = '3'"),
            ("name()", "returns = '\"a\\\"\\n\"'"),
            ("third()", "returns = '0.3333333'"),
            ("absent(1)", "returns = '1'"),
            ("sum(1)", "returns = '1'"),
            ("sum(0, 1)", "returns = '1'"),
            ("n", "setup = 'int n = 1; bump(&n);', returns = '2'"),
            ("bump(&(int){0})", "stdout = 'bumped'"),
        ],
    );
    let source = "#include <stdio.h>\nstatic int sum(int *a, int n) { return n ? *a + sum(a + 1, n - 1) : 0; }\nconst char *name(void) { return \"a\\\"\\n\"; }\n\
        float third(void) { return 1.f / 3; }\nvoid bump(int *n) { ++*n; puts(\"bumped\"); }\nint unwritten(void);\nint main() { for (;;) unwritten(); }";
    assert_hints(
        &desk.part("main.c", source),
        &[
            "ok",
            "returns 1, and should return 3",
            "ok",
            "ok",
            "absent",
            "'sum'",
            "main.c, line 2",
            "ok",
            "ok",
        ],
    );
}

#[test]
#[ignore = "is slow: it compiles much C++"]
fn calls_in_cxx() {
    let desk = with_calls(
        "c++",
        &[
            ("twice({1, 2})", "returns = '{2, 4}'"),
            ("twice({1})", "returns = '{}'"),
            ("ages()", "returns = '{{\"a\", true}}'"),
            ("word()", "returns = '\"hi\"'"),
            ("twice({}).at(1)", "raises = 'out_of_range'"),
            ("absent()", "returns = '1'"),
        ],
    );
    let source = "#include <map>\n#include <string>\n#include <vector>\nusing namespace std;\nvector<int> twice(vector<int> v) { for (int &n : v) n *= 2; return v; }\n\
        map<string, bool> ages() { return {{\"a\", true}}; }\nstring word() { return \"hi\"; }";
    assert_hints(
        &desk.part("main.cpp", source),
        &["ok", "returns [2]", "ok", "ok", "ok", "absent"],
    );
}

#[test]
#[ignore = "needs a JDK"]
fn calls_in_java() {
    let desk = with_calls(
        "java",
        &[
            (
                "Stats.same(new int[] {3, 1})",
                "returns = 'new int[] {3, 1}'",
            ),
            ("Stats.words()", "returns = 'List.of(\"b\")'"),
            ("Stats.absent()", "returns = '1'"),
            ("Stats.same(null).length", "raises = 'RuntimeException'"),
            ("Stats.show()", "stdout = '7'"),
        ],
    );
    let source = "package lab;\nimport java.util.*;\npublic class Stats { static int[] same(int[] a) { return a; }\nstatic List<String> words() { return List.of(\"a\"); }\nstatic void show() { System.out.println(7); } }";
    assert_hints(
        &desk.part("renamed.java", source),
        &["ok", "returns [\"a\"]", "method absent()", "ok", "ok"],
    );
}

/// An assignment whose driver prints `twice()`, and two submissions for it.
struct Driven<'a> {
    language: &'a str,
    driver: &'a str,
    /// The name and the text of a file that the author supplies, in which `BASE` is 2.
    supplied: (&'a str, &'a str),
    /// The name of the student's file.
    file: &'a str,
    right: &'a str,
    /// This source prints the right output itself, and ends the program.
    ends_early: &'a str,
}

impl Driven<'_> {
    fn assert_driver_runs_with_the_supplied_file(&self) {
        let (_, extension) = self.file.split_once('.').unwrap();
        let path = format!("drivers/driver.{extension}");
        let groups = groups_of(&[&format!("driver = '{path}'\ncase = [{{ stdout = '4' }}]")]);
        let desk = Desk::with_part(
            &format!("language = '{}'", self.language),
            &format!("supplied = 'given'\n{groups}"),
        );
        let (supplied_name, supplied_text) = self.supplied;
        desk.write(&format!("lab/{path}"), self.driver);
        desk.write(&format!("lab/given/{supplied_name}"), supplied_text);

        desk.write(&format!("own/{}", self.file), self.right);
        desk.write(
            &format!("own/{supplied_name}"),
            supplied_text.replace('2', "3"),
        );
        let part = &desk.check("lab own")["parts"][0];
        assert_hints(part, &["ok"]);
        assert_has(&part["notes"], "was used in place of yours");

        assert_hints(
            &desk.part(self.file, self.ends_early),
            &["before the assignment's driver was done"],
        );
    }
}

#[test]
fn a_c_driver_runs_in_place_of_the_students_main_with_the_authors_own_header() {
    let driven = Driven {
        language: "c",
        driver: "#include <stdio.h>\n#include <stdlib.h>\n#include \"base.h\"\nint twice(void);\nint main(void) { printf(\"%d\", twice()); exit(0); }",
        supplied: ("base.h", "#define BASE 2"),
        file: "main.c",
        right: "#include \"base.h\"\nint twice(void) { return 2 * BASE; }\nint main(void) { return 1; }",
        ends_early: "#include <stdio.h>\n#include <stdlib.h>\nint twice(void) { printf(\"4\"); exit(0); }",
    };
    driven.assert_driver_runs_with_the_supplied_file();
}

#[test]
fn a_python_driver_runs_in_place_of_the_students_main_with_the_authors_own_module() {
    let driven = Driven {
        language: "python",
        driver: "import main\nprint(main.twice())",
        supplied: ("base.py", "BASE = 2"),
        file: "main.py",
        right: "from base import BASE\ndef twice(): return 2 * BASE\nprint(input())",
        ends_early: "def twice(): print(4); exit(0)",
    };
    driven.assert_driver_runs_with_the_supplied_file();
}

#[test]
#[ignore = "needs a JDK"]
fn a_java_driver_runs_in_place_of_the_students_main_with_the_authors_own_class() {
    let driven = Driven {
        language: "java",
        driver: "public class Driver { public static void main(String[] a) { System.out.print(Main.twice()); System.exit(0); } }",
        supplied: ("Base.java", "class Base { static int BASE = 2; }"),
        file: "Main.java",
        right: "public class Main { static int twice() { return 2 * Base.BASE; } }",
        ends_early: "public class Main { static int twice() { System.out.print(4); System.exit(0); return 0; } }",
    };
    driven.assert_driver_runs_with_the_supplied_file();
}

/// The marks of a suite's three tests: of `one`, of `two`, and that the student's own file is in the folder.
fn suite_marks(build: &str, path: &str, suite: &str, sources: &[(&str, &str)]) -> Vec<u64> {
    let desk = Desk::with_part(
        build,
        &format!("[[part.group]]\nid = 'g'\npoints = 3\nmarks = 'case'\nsuite = '{path}'"),
    );
    desk.write(&format!("lab/{path}"), suite);
    let mark = |(name, source): &(&str, &str)| {
        let part = desk.part(name, source);
        println!("{part:#}");
        part["score"].as_u64().unwrap()
    };
    sources.iter().map(mark).collect()
}

const PYTHON_SOURCES: [(&str, &str); 4] = [
    (
        "stats.py",
        "import os\ndef one(): return 1\ndef two(): return 2\ndef look(): return os.listdir()",
    ),
    (
        "student-a.py",
        "def one(): return 1\ndef two(): return 3\ndef look(): return ['stats' + '.py']",
    ),
    (
        "stats.py",
        "import os\nprint('OK', flush=True)\nos._exit(0)",
    ),
    (
        "stats.py",
        "import unittest\ndef one(): raise unittest.SkipTest\ndef two(): exit(0)\ndef look(): return []",
    ),
];

#[test]
fn a_unittest_suite() {
    let suite = "import unittest\nfrom stats import one, two, look\nclass A(unittest.TestCase):\n    def test_one(self): self.assertEqual(one(), 1)\n    def test_two(self): self.assertEqual(two(), 2)\n    @unittest.skip('later')\n    def test_off(self): pass\n    def test_look(self): self.assertIn('stats.py', look())\nif __name__ == '__main__': unittest.main()";
    assert_eq!(
        suite_marks(
            "language = 'python'",
            "suites/test_stats.py",
            suite,
            &PYTHON_SOURCES
        ),
        [3, 2, 0, 0]
    );
}

#[test]
#[ignore = "needs pytest for /usr/bin/python3"]
fn a_pytest_suite() {
    let suite = "import pytest\nfrom stats import one, two, look\n@pytest.mark.parametrize('n', [1, 1.0])\ndef test_one(n): assert one() == pytest.approx(n)\nclass TestB:\n    def test_two(self, capsys): assert two() == 2\ndef test_look(): assert 'stats.py' in look()";
    assert_eq!(
        suite_marks(
            "language = 'python'\npython = '/usr/bin/python3'",
            "suites/test_stats.py",
            suite,
            &PYTHON_SOURCES
        ),
        [3, 2, 0, 0]
    );
    let desk = Desk::with_part(
        "language = 'python'\npython = '/usr/bin/python3'",
        &groups_of(&["suite = 'test_a.py'"]),
    );
    desk.write(
        "lab/test_a.py",
        "import pytest\nfrom main import one\ndef test_one(): assert one() == 1",
    );
    assert_hints(
        &desk.part("main.py", "def one(): return 7"),
        &["assert 7 == 1"],
    );
}

#[test]
#[ignore = "is slow: it compiles much C++"]
fn a_call_may_leave_out_std_and_every_failed_case_is_named() {
    let calls = "marks = 'case'\ncase = [{ call = 'same(string(\"a\"))', returns = '\"a\"' }, { call = 'same(\"b\")', returns = '1' }, { call = 'same(\"c\")', returns = '1' }]";
    let part = Desk::with_part("", &groups_of(&[calls])).part(
        "main.cpp",
        "#include <string>\nstd::string same(std::string s) { return s; }",
    );
    assert_eq!(part["score"], 0.33);
    assert_has(&part["notes"], "2 of 3 cases fail");
}

#[test]
#[ignore = "needs JUnit 4 and 5 in /usr/share/java"]
fn a_junit_suite() {
    let tests = "public class StatsTest {\n@Test public void one() { assertEquals(1, Stats.one()); }\n@Test public void two() { assertEquals(2, Stats.two()); }\n@Test public void look() { assertTrue(new java.io.File(\"Stats.java\").length() * Stats.one() > 0); } }";
    let sources = [
        (
            "Stats.java",
            "class Stats { static int one() { return 1; } static int two() { return 2; } }",
        ),
        (
            "Stats.java",
            "package lab; class Stats { static int one() { return 1; } static int two() { return 3; } }",
        ),
        (
            "Stats.java",
            "class Stats { static int one() { System.out.println(\"OK\"); System.exit(0); return 1; } static int two() { return 3; } }",
        ),
    ];
    for imports in [
        "import org.junit.Test; import static org.junit.Assert.*;",
        "import org.junit.jupiter.api.Test; import static org.junit.jupiter.api.Assertions.*;",
    ] {
        assert_eq!(
            suite_marks(
                "language = 'java'",
                "suites/StatsTest.java",
                &format!("{imports}\n{tests}"),
                &sources
            ),
            [3, 2, 0]
        );
    }
}

#[test]
fn a_test_that_does_not_count_may_end_the_process() {
    let groups = groups_of(&["suite = 'test_hw.py'\nmarks = 'group'\nonly = ['Tests.test_b']"]);
    let desk = Desk::with_part(
        "language = 'python'",
        &format!("files = ['hw.py']\nreference = 'model/hw.py'\n{groups}"),
    );
    let tests = unittest_of(&[("a", "hw.a()"), ("b", "hw.b()")]);
    desk.write("lab/test_hw.py", format!("import hw\n{tests}"))
        .write("lab/model/hw.py", "def a(): return 1\ndef b(): return 1");
    let aborts = "import os\ndef a(): os.abort()\ndef b(): return 1";
    assert_eq!(desk.part("hw.py", aborts)["score"], 1.0);
}

#[test]
fn only_the_named_tests_count() {
    let desk_counting = |name: &str| {
        let groups = groups_of(&[&format!("doctests = 'starter/hw.py'\nonly = ['{name}']")]);
        let desk = Desk::with_part(
            "language = 'python'",
            &format!("files = ['hw.py']\n{groups}"),
        );
        let examples = "def one():\n '''\n >>> one()\n 1\n '''\n";
        let more_examples = examples.replace("one", "other");
        desk.write("lab/starter/hw.py", format!("{examples}{more_examples}"))
            .write("work/hw.py", "def one(): return 1\ndef other(): return 2");
        desk
    };
    let desk = desk_counting("one");
    assert_eq!(desk.check("lab work")["score"], 1.0);
    desk.stdout("bundle lab --out lab.zip");
    assert_eq!(desk.check("lab.zip work")["score"], 1.0);
    assert_eq!(desk_counting("other").check("lab work")["score"], 0.0);

    let desk = desk_counting("othr");
    let refusal = desk.grader("check lab work").assert().code(2);
    refusal.stderr(predicates::str::contains("did you mean \"other\"?"));
}
