//! The author's tests, in unittest, pytest, doctest and JUnit.

use predicates::str::contains;

use crate::support::*;

/// Each source's marks under a suite of three tests, which are worth a mark each.
///
/// Two of the tests call `one` and `two`, and the third looks for the student's own file in the folder.
fn suite_marks(build: &str, path: &str, suite: &str, sources: &[(&str, &str)]) -> Vec<u64> {
    let desk = Desk::with_part(
        build,
        &format!("[[part.group]]\nid = 'g'\npoints = 3\nmarks = 'case'\nsuite = '{path}'"),
    );
    desk.write(&format!("lab/{path}"), suite);
    let mark = |(name, source): &(&str, &str)| {
        let part = desk.part(name, source);
        // The test harness shows this only if the test fails.
        println!("{part:#}");
        part["score"].as_u64().unwrap()
    };
    sources.iter().map(mark).collect()
}

/// The first is right and the second has `two` wrong. The others try to pass by ending early or by skipping.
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
fn a_unittest_suite_gives_marks_only_for_the_tests_that_pass() {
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
fn a_pytest_suite_gives_marks_only_for_the_tests_that_pass() {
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
#[ignore = "needs JUnit 4 and 5 in /usr/share/java"]
fn a_junit_suite_gives_marks_only_for_the_tests_that_pass() {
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
    desk.grader("bundle lab --out lab.zip").assert().success();
    assert_eq!(desk.check("lab.zip work")["score"], 1.0);
    assert_eq!(desk_counting("other").check("lab work")["score"], 0.0);

    let desk = desk_counting("othr");
    let refusal = desk.grader("check lab work").assert().code(2);
    refusal.stderr(contains("did you mean \"other\"?"));
}
