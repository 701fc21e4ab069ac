//! The reports that test programs leave: JUnit XML, and the Test Anything Protocol.

mod junit;
mod reported;
mod tap;

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use crate::support::text::pattern;

pub use self::reported::{ReportedResult, ReportedTest};

/// Reads the tests in `text`. It is XML if it has a `testsuite` element, perhaps after other output, and otherwise TAP.
pub fn read(text: &str) -> Result<Vec<ReportedTest>> {
    static XML: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?s)<testsuites?[\s>].*(?:</testsuites?>|/>)"));
    match XML.find(text) {
        Some(xml) => junit::read(xml.as_str()),
        None => Ok(tap::read(text)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn results(text: &str) -> Vec<String> {
        read(text)
            .unwrap()
            .iter()
            .map(|test| format!("{} {:?}", test.name, test.result))
            .collect()
    }

    #[test]
    fn tap_is_read_with_its_plans_directives_and_diagnostics() {
        let text = "cc -o t t.c\n1..4\nok 1 - a\nnot ok 2 - b\n# got 3\nok 3 # SKIP no disk\n1..1\r\nnot ok # TODO later\n";
        let unreported = "test 4 Failed(\"The tests ended before this one was reported.\")";
        let wanted = [
            "test 1 Passed",
            "test 2 Failed(\"b\\ngot 3\")",
            "test 3 Skipped",
            unreported,
            "test 5 Pending",
        ];
        assert_eq!(results(text), wanted);
    }

    #[test]
    fn a_file_that_node_ran_without_any_test_is_no_passed_test() {
        let tests = read("ok 1 - /work/test/a.test.js\nok 2 - reads a.js\n1..2\n").unwrap();
        assert!(matches!(tests[0].result, ReportedResult::Failed(_)));
        assert_eq!(tests[1].result, ReportedResult::Passed);
    }

    #[test]
    fn namesakes_in_different_suites_of_node_stay_apart() {
        let suite = |name| {
            format!(
                "<testsuite name='{name}'><testcase name='works' classname='test'/></testsuite>"
            )
        };
        let tests = read(&format!(
            "<testsuites>{}{}</testsuites>",
            suite("a"),
            suite("b")
        ))
        .unwrap();
        assert_eq!([&tests[0].name, &tests[1].name], ["a > works", "b > works"]);
    }

    #[test]
    fn junit_xml_is_read_from_among_other_output() {
        let text = "make: entering\n<?xml version='1.0'?><testsuite><testcase classname='A' name='a'/>\
            <testcase name='b'><failure message='1 != 2'/></testcase><testcase name='c'><skipped/></testcase>\
            <testcase name='d' status='disabled'/>\
            <testcase name='e'><failure message='Failed'/><system-out>\x1b[1mgot 3</system-out></testcase></testsuite>\ndone";
        assert_eq!(
            results(text),
            [
                "A.a Passed",
                "b Failed(\"1 != 2\")",
                "c Skipped",
                "e Failed(\"[1mgot 3\")"
            ]
        );
        assert!(read("<testsuite><testcase name='a'></testsuite>").is_err());
    }
}
