//! A failing test of a suite leads to a repair.

use super::{lab, told};
use crate::support::*;

fn assert_python_suite_leads_to_a_repair(framework: &str, python: &str) {
    let build = format!("language = 'python'\npython = '{python}'\n[policy]\nhints = 'fix'");
    let desk = Desk::with_part(&build, &groups_of(&["suite = 'test_age.py'"]));
    let tests = unittest_of(&[
        ("edge", "is_adult(18) and is_adult(19)"),
        ("child", "not is_adult(17)"),
    ]);
    desk.write(
        "lab/test_age.py",
        format!("import {framework}\nfrom age import is_adult\n{tests}"),
    );
    assert_eq!(
        told(&desk, "age.py", "def is_adult(age):\n    return age > 18\n"),
        "2 repair return age >= 18"
    );
}

#[test]
fn a_unittest_suite_leads_to_a_repair() {
    assert_python_suite_leads_to_a_repair("unittest", "python3");
}

#[test]
#[ignore = "needs pytest for /usr/bin/python3"]
fn a_pytest_suite_leads_to_a_repair() {
    assert_python_suite_leads_to_a_repair("pytest", "/usr/bin/python3");
}

#[test]
#[ignore = "needs JUnit 4 in /usr/share/java"]
fn a_junit_suite_leads_to_a_repair() {
    let desk = lab("java", "", "suite = 'AgeTest.java'");
    let test = "@org.junit.Test public void edge() { org.junit.Assert.assertTrue(Age.isAdult(18) && Age.isAdult(19) && !Age.isAdult(17)); }";
    desk.write(
        "lab/AgeTest.java",
        format!("public class AgeTest {{\n{test}\n}}\n"),
    );
    let java =
        "class Age {\n    static boolean isAdult(int age) {\n        return age > 18;\n    }\n}\n";
    assert_eq!(told(&desk, "Age.java", java), "3 repair return age >= 18;");
}
