//! The results of a group's `command`: from the report that it leaves, the score that it prints, or its exit status.

use std::sync::LazyLock;

use anyhow::{Context, Error, Result};
use regex::Regex;

use super::printed_score;
use super::results::{Breakage, Outcome, Results, TestResult};
use crate::engine::shell::{self, Scripts};
use crate::formats::test_reports::{self, ReportedResult, ReportedTest};
use crate::model::{Ending, ListedTest, Observation, Pattern, Telling};
use crate::support::paths::{bare, stem};
use crate::support::text::{decode, pattern, printable};

/// A command that leaves no report counts as one test with this name.
const WHOLE_COMMAND: &str = "the command";
/// As the pattern of a command's reports, this stands for its standard output.
const STANDARD_OUTPUT: &str = "-";
const SUMMARY_LINES: usize = 20;
/// A hidden group shows only an error's first message, so that must quote nothing that the run printed.
const CANNOT_WORK: &str = "a test command could not do its work";

/// Matches all that `make test` says where something named `test` is there already.
static NOTHING_MADE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^make: (?:\S+ is up to date|Nothing to be done for \S+)\.$"));

/// Matches a line that says only that some test passes.
static PASSES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)[:.] *(?:pass|passed|ok)\W*$|^\W*(?:pass|passed|ok) *[:\]] *[^\d\s]")
});

/// What a command has to say of its tests.
enum Reported {
    Tests(Vec<ReportedTest>),
    /// The command prints a score, which is this share of the most that it can give.
    Score(f64),
    /// The command ended by itself without results. The text says how, starting with a verb.
    Nothing(String),
    /// The command was stopped or crashed, so its ending tells why there are no results.
    Stopped,
}

/// Reads what became of the command of `scripts`.
pub fn results(
    scripts: &Scripts<'_>,
    telling: &Telling,
    mut observed: Observation,
) -> Result<Results> {
    let line = scripts.line;
    shell::ensure_named_tools_ran(line, &observed)?;
    shell::ensure_nothing_lacked(&observed, Some(scripts.source)).context(CANNOT_WORK)?;
    scripts.ensure_they_ran(&observed).context(CANNOT_WORK)?;
    let message = |how: &str| {
        let refusals = shell::refusals(&observed);
        format!(
            "`{line}` {how}.{refusals}\n{}",
            shell::last_words(&observed)
        )
    };
    let mut results = Results::default();
    let reported = match telling {
        Telling::Reports(report_pattern) => by_reports(report_pattern, &observed),
        Telling::Score { pattern, out_of } => by_score(pattern, *out_of, &observed)?,
        Telling::ExitStatus => by_exit_status(observed.ending),
    };
    match reported {
        Reported::Tests(tests) => {
            for test in tests {
                add(&mut results, test);
            }
        }
        Reported::Score(share) => add_score(&mut results, share, &observed),
        Reported::Nothing(how) => results.broken.push(Breakage::of_all_tests(message(&how))),
        Reported::Stopped => {}
    }
    if results.found.is_empty() || results.passes() < results.found.len() {
        scripts.ensure_their_tools(&observed).context(CANNOT_WORK)?;
    }
    if matches!(observed.ending, Ending::Exited(_)) {
        results.absence = Some(message("reports nothing of this test"));
    }
    if matches!(telling, Telling::ExitStatus)
        && NOTHING_MADE.is_match(decode(&observed.stdout).trim())
    {
        let meddling = "comes with a file or folder that keeps make from running the tests";
        results.meddling = Some(meddling.into());
    }
    observed.stdout.clear();
    observed.files.clear();
    results.whole = observed;
    Ok(results)
}

fn by_exit_status(ending: Ending) -> Reported {
    match ending {
        Ending::Exited(0) => Reported::Tests(vec![ReportedTest {
            name: WHOLE_COMMAND.into(),
            result: ReportedResult::Passed,
        }]),
        Ending::Exited(status) => Reported::Nothing(format!("ends with exit status {status}")),
        _ => Reported::Stopped,
    }
}

fn by_score(pattern: &str, out_of: f64, observed: &Observation) -> Result<Reported> {
    if !matches!(observed.ending, Ending::Exited(_)) {
        return Ok(Reported::Stopped);
    }
    let Pattern(pattern) = Pattern::try_from(pattern.to_owned()).map_err(Error::msg)?;
    let share = printed_score::share(&pattern, &decode(&observed.stdout), out_of)
        .context("a test command's score cannot be used")?;
    Ok(share.map_or_else(
        || Reported::Nothing("prints no score".into()),
        Reported::Score,
    ))
}

/// Adds the whole command to `results` as one test, which earns `share`.
fn add_score(results: &mut Results, share: f64, observed: &Observation) {
    let outcome = if share == 1.0 {
        Outcome::Passed
    } else {
        Outcome::Failed {
            message: summary_of(observed),
            earned: share,
            place: String::new(),
        }
    };
    add_outcome(results, WHOLE_COMMAND.into(), outcome, false);
}

/// What a script said of the marks that it took off. A compiler's error or a crash is on its standard error.
fn summary_of(observed: &Observation) -> String {
    let errors = shell::last_errors(observed);
    let output = decode(&observed.stdout);
    let is_telling = |line: &&str| !line.trim().is_empty() && !PASSES.is_match(line);
    let lines: Vec<_> = output.lines().filter(is_telling).collect();
    let start = lines.len().saturating_sub(SUMMARY_LINES);
    let last_lines = printable(&lines[start..].join("\n"));
    let refusals = shell::refusals(observed);
    let mut pieces = vec![errors.as_str(), &last_lines, refusals.trim()];
    pieces.retain(|piece| !piece.is_empty());
    pieces.join("\n")
}

fn by_reports(report_pattern: &str, observed: &Observation) -> Reported {
    match read_reports(report_pattern, observed) {
        Ok(tests) if !tests.is_empty() => Reported::Tests(tests),
        _ if !matches!(observed.ending, Ending::Exited(_)) => Reported::Stopped,
        Ok(_) => Reported::Nothing("reports no tests".into()),
        Err(error) => Reported::Nothing(format!("leaves a report that cannot be read ({error})")),
    }
}

/// Reads only files that the command itself wrote, so a report that was handed in does not count.
fn read_reports(report_pattern: &str, observed: &Observation) -> Result<Vec<ReportedTest>> {
    if report_pattern == STANDARD_OUTPUT {
        return test_reports::read(&decode(&observed.stdout));
    }
    let may_be_several = report_pattern.contains(['*', '?', '[']);
    let report_pattern = glob::Pattern::new(bare(report_pattern))?;
    let mut tests = Vec::new();
    for (path, bytes) in &observed.files {
        if !report_pattern.matches(path) {
            continue;
        }
        let text = decode(bytes);
        let is_tap = !text.contains("<testsuite");
        for mut test in test_reports::read(&text)? {
            // TAP numbers its tests from 1 in each file, so the file's name tells them apart.
            if is_tap && may_be_several {
                test.name = format!("{} {}", stem(path), test.name);
            }
            tests.push(test);
        }
    }
    Ok(tests)
}

fn add(results: &mut Results, ReportedTest { name, result }: ReportedTest) {
    let should_fail = result == ReportedResult::Pending;
    let outcome = match result {
        ReportedResult::Passed | ReportedResult::Pending => Outcome::Passed,
        ReportedResult::Skipped => Outcome::Skipped,
        ReportedResult::Failed(message) => Outcome::failed(message),
    };
    add_outcome(results, name, outcome, should_fail);
}

/// A test that is reported twice must pass both times.
fn add_outcome(results: &mut Results, name: String, outcome: Outcome, should_fail: bool) {
    let earlier = results.of_tests.get(&name).map(|result| &result.outcome);
    if earlier.is_none() {
        results.found.push(ListedTest {
            name: name.clone(),
            weight: None,
            is_hidden: false,
            should_fail,
        });
    }
    if matches!(earlier, None | Some(Outcome::Passed)) {
        results.of_tests.insert(name, TestResult::bare(outcome));
    }
}
