//! Reading the Test Anything Protocol, or TAP.

use std::sync::LazyLock;

use regex::Regex;

use super::reported::{ReportedResult, ReportedTest};
use crate::support::text::pattern;

/// The most tests that a TAP plan may promise.
const MAX_TESTS: usize = 10_000;

/// Node reports a file that ends well without any test as one passed test, which has the file's whole path for its name.
static WHOLE_FILE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:/|[A-Z]:\\).*\.[cm]?js$"));

/// Reads TAP. Tests are named by their numbers, since a description may change with the result.
pub fn read(text: &str) -> Vec<ReportedTest> {
    static RESULT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^(?<not>not )?ok\b *(?<number>\d+)?[ -]*(?<description>.*?)(?: *# *(?i:(?<directive>skip|todo)).*)?$",
        )
    });
    static PLAN: LazyLock<Regex> = LazyLock::new(|| pattern(r"^1\.\.(\d+)"));
    let mut tests = Vec::new();
    let mut stream = TapStream::default();
    let mut is_about_next_test = false;
    for line in text.lines().map(str::trim_end) {
        if let Some(plan) = PLAN.captures(line) {
            // A second plan starts the report of another program.
            if stream.planned.is_some() {
                stream.end(&mut tests);
            }
            stream.planned = Some(plan[1].parse().unwrap_or(MAX_TESTS).min(MAX_TESTS));
        } else if let Some(found) = RESULT.captures(line) {
            let number = found
                .name("number")
                .and_then(|number| number.as_str().parse().ok());
            // A first test after a completed plan also starts the report of another program.
            if number == Some(1) && stream.planned.is_some_and(|planned| stream.last >= planned) {
                stream.end(&mut tests);
            }
            is_about_next_test = false;
            stream.last = number.unwrap_or(stream.last.saturating_add(1));
            tests.push(ReportedTest {
                name: stream.name(stream.last),
                result: tap_result(&found),
            });
        } else if line.starts_with("# Subtest") {
            // What follows is about the next test, though its result comes only afterwards.
            is_about_next_test = true;
        } else if line.starts_with(['#', ' '])
            && !is_about_next_test
            && let Some(test) = tests.last_mut()
            && let ReportedResult::Failed(message) = &mut test.result
        {
            *message += &format!("\n{}", line.trim_start_matches(['#', ' ']));
        }
    }
    stream.end(&mut tests);
    tests
}

fn tap_result(line: &regex::Captures<'_>) -> ReportedResult {
    let directive = line
        .name("directive")
        .map(|word| word.as_str().to_lowercase());
    if directive.as_deref() == Some("todo") {
        ReportedResult::Pending
    } else if line.name("not").is_some() {
        ReportedResult::Failed(line["description"].to_owned())
    } else if WHOLE_FILE.is_match(&line["description"]) {
        ReportedResult::Failed("The file of tests ended before it reported any.".into())
    } else if directive.is_some() {
        ReportedResult::Skipped
    } else {
        ReportedResult::Passed
    }
}

/// The report of one program among those in a text.
#[derive(Default)]
struct TapStream {
    /// How many tests the earlier programs had.
    before: usize,
    planned: Option<usize>,
    /// The number of the last test that this program reported.
    last: usize,
}

impl TapStream {
    fn name(&self, number: usize) -> String {
        format!("test {}", self.before.saturating_add(number))
    }

    /// Ends this program's report and starts the next. A test that was planned and never reported has failed.
    fn end(&mut self, tests: &mut Vec<ReportedTest>) {
        let planned = self.planned.unwrap_or(0);
        let unreported = self.last.saturating_add(1)..=planned;
        let room = MAX_TESTS.saturating_sub(tests.len());
        for number in unreported.take(room) {
            let result =
                ReportedResult::Failed("The tests ended before this one was reported.".into());
            tests.push(ReportedTest {
                name: self.name(number),
                result,
            });
        }
        *self = Self {
            before: self.before.saturating_add(planned.max(self.last)),
            ..Self::default()
        };
    }
}
