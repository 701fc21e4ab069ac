//! What check50's output means for each check: a pass, a student's failure, or a fault.

use std::sync::LazyLock;

use anyhow::{Result, bail};
use regex::Regex;
use serde_json::Value;

use crate::engine::suite::results::{Breakage, Outcome, Results, TestResult};
use crate::formats::check50::checks;
use crate::formats::check50::results::{Cause, CheckResult, Exception, Output, text_of};
use crate::model::{File, ListedTest};
use crate::support::text::{one_line, pattern, quote};

/// check50 raises this before any check if a file that `.cs50.yml` requires is not there.
const MISSING_FILES: &str = "MissingFilesError";
/// A check that raises one of these is wrong itself or lacks something, whatever the student wrote.
const FAULTS: [&str; 9] = [
    "ImportError",
    "ModuleNotFoundError",
    "NameError",
    "SyntaxError",
    "OSError",
    "BlockingIOError",
    "PermissionError",
    "ExceptionPexpect",
    "Error",
];
/// check50 has no field for a timeout, and says one of these.
const WORDS_OF_TIMEOUTS: [&str; 2] = ["timed out", "expected prompt for input"];

/// Matches what a compiler or a linker says where the CS50 library is not installed.
static LIBRARY_MISSING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"fatal error: (?:'cs50\.h' file not found|cs50\.h: No such file)|ld: cannot find -lcs50",
    )
});

/// Matches the path of a temporary file of check50's, which differs from run to run.
static TEMPORARY_FILE: LazyLock<Regex> = LazyLock::new(|| pattern(r"/[^\s=]*/tmp\w{8}\b"));

pub fn listed(output: &Output) -> Result<Vec<ListedTest>> {
    if let Some(exception) = &output.error {
        bail!("check50 cannot load the checks: {}", told(exception));
    }
    Ok(output.results.iter().map(listed_test).collect())
}

fn listed_test(check: &CheckResult) -> ListedTest {
    ListedTest {
        name: check.name.clone(),
        weight: None,
        is_hidden: false,
        should_fail: false,
    }
}

/// Whether a check failed because check50 stopped waiting.
pub fn has_timeout(output: &Output) -> bool {
    let is_timeout = |cause: &Cause| {
        let rationale = text_of(&cause.rationale).unwrap_or_default();
        !cause.missing_item.is_null()
            || WORDS_OF_TIMEOUTS
                .iter()
                .any(|words| rationale.contains(words))
    };
    let mut causes = output.results.iter().flat_map(|check| &check.cause);
    causes.any(is_timeout)
}

/// Reads what became of each check. `files` are the author's. An error is a fault, and never the student's.
pub fn results(output: &Output, files: &[File]) -> Result<Results> {
    let mut results = Results::default();
    if let Some(exception) = &output.error {
        if exception.class != MISSING_FILES {
            bail!("check50 failed: {}", told(exception));
        }
        let breakage = Breakage::of_all_tests(exception.message.clone());
        results.broken.push(breakage);
    }
    for check in &output.results {
        ensure_no_fault(check, files)?;
        let outcome = if check.passed == Some(true) {
            Outcome::Passed
        } else {
            Outcome::failed(message(check))
        };
        results.found.push(listed_test(check));
        results
            .of_tests
            .insert(check.name.clone(), TestResult::bare(outcome));
    }
    Ok(results)
}

fn ensure_no_fault(check: &CheckResult, files: &[File]) -> Result<()> {
    let Some(cause) = &check.cause else {
        return Ok(());
    };
    if let Some(exception) = &cause.error {
        // The author's files are named by their full paths, and the student's from the working folder.
        let lacks_authors_file =
            exception.class == "FileNotFoundError" && exception.message.contains("/assignment/");
        if lacks_authors_file || FAULTS.contains(&exception.class.as_str()) {
            bail!(
                "the check {} raised {}",
                quote(&check.name),
                told(exception)
            );
        }
    }
    let lacks_library = check.log.iter().any(|line| LIBRARY_MISSING.is_match(line));
    if lacks_library && checks::link_with_library(files) {
        bail!(
            "the checks need the CS50 library; install it, or put cs50.c and cs50.h beside assignment.toml"
        );
    }
    Ok(())
}

fn told(exception: &Exception) -> String {
    one_line(&format!("{}: {}", exception.class, exception.message))
}

/// Says what the check is for, why it did not pass, and what it did.
fn message(check: &CheckResult) -> String {
    let mut lines = Vec::from_iter(check.description.clone());
    let no_cause = Cause::default();
    let cause = check.cause.as_ref().unwrap_or(&no_cause);
    if let Some(exception) = &cause.error {
        lines.push(format!("The check stopped at {}", told(exception)));
    } else if let (None, Some(dependency)) = (check.passed, &check.dependency) {
        lines.push(format!("It is not run until `{dependency}` passes."));
    } else if !cause.expected.is_null() {
        // check50's own sentence cuts both values short, which can hide the difference.
        lines.push(labelled("expected", &cause.expected));
        lines.push(labelled("but got ", &cause.actual));
    } else if !cause.missing_item.is_null() {
        lines.push(labelled("did not find", &cause.missing_item));
        lines.push(labelled("in", &cause.collection));
    } else {
        lines.extend(text_of(&cause.rationale));
    }
    lines.extend(text_of(&cause.help));
    for line in &check.log {
        lines.push(TEMPORARY_FILE.replace_all(line, "TEMPORARY").into_owned());
    }
    lines.join("\n")
}

/// Shows a value on one line, with its line breaks written out.
fn labelled(label: &str, value: &Value) -> String {
    let text = text_of(value).unwrap_or_default().replace("\r\n", "\n");
    format!("{label} {text:?}")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn output(checks: Value) -> Output {
        serde_json::from_value(json!({ "results": checks })).unwrap()
    }

    fn message_of(results: &Results, name: &str) -> String {
        match results.of(name).outcome {
            Outcome::Failed { message, .. } => message,
            other => panic!("{name}: {other:?}"),
        }
    }

    fn raising(class: &str, message: &str) -> Output {
        output(json!([{ "name": "a", "cause": { "error": { "type": class, "value": message } } }]))
    }

    #[test]
    fn a_failed_check_and_a_skipped_one_earn_nothing_and_say_why() {
        let output = output(json!([
            { "name": "exists", "passed": true },
            { "name": "draws", "description": "draws two rows", "passed": false, "log": ["running ./a..."],
              "cause": { "rationale": "cut", "help": "a space?", "expected": " #\n##\n", "actual": ["#", "##"] } },
            { "name": "more", "passed": null, "dependency": "draws", "cause": { "rationale": "frown" } },
        ]));
        let results = results(&output, &[]).unwrap();
        assert_eq!(results.passes(), 1);
        assert_eq!(
            message_of(&results, "draws"),
            "draws two rows\nexpected \" #\\n##\\n\"\nbut got  \"#\\n##\"\na space?\nrunning ./a..."
        );
        assert_eq!(
            message_of(&results, "more"),
            "It is not run until `draws` passes."
        );
        assert!(!has_timeout(&output));
    }

    #[test]
    fn an_exception_is_a_fault_only_where_no_student_could_have_caused_it() {
        assert!(
            results(
                &raising("ModuleNotFoundError", "No module named 'PIL'"),
                &[]
            )
            .is_err()
        );
        let included = "No such file or directory: '/t/assignment/checks/1.txt'";
        assert!(results(&raising("FileNotFoundError", included), &[]).is_err());
        for output in [
            raising("IndexError", "string index out of range"),
            raising("FileNotFoundError", "No such file or directory: 'out.txt'"),
        ] {
            assert_eq!(results(&output, &[]).unwrap().passes(), 0);
        }
    }

    #[test]
    fn a_missing_library_is_a_fault_only_if_the_checks_link_with_it() {
        let log = ["a.c:1:10: fatal error: 'cs50.h' file not found"];
        let output =
            output(json!([{ "name": "compiles", "passed": false, "log": log, "cause": {} }]));
        let linking = File {
            path: "__init__.py".into(),
            bytes: "check50.c.compile('a.c', lcs50=True)".into(),
        };
        assert!(results(&output, &[linking]).is_err());
        assert!(results(&output, &[]).is_ok());
    }
}
