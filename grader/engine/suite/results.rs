//! What became of each test of a suite, in one run or in several.

use std::collections::BTreeMap;

use crate::model::{ListedTest, Observation};

/// How much of a suite is run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Extent {
    pub left_out: Vec<String>,
    /// Whether one failure loses all, so that nothing need run after a test that ends the process.
    pub stops_early: bool,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    Passed,
    Failed {
        message: String,
        /// The share of its weight that the test earns all the same.
        earned: f64,
        /// The assertion's `FILE:LINE`, or an empty string.
        place: String,
    },
    Skipped,
    /// The student's code threw, or the process ended, while the test ran.
    Ended,
}

impl Outcome {
    /// A failure that earns nothing, and has no place.
    pub(super) fn failed(message: String) -> Self {
        Self::Failed {
            message,
            earned: 0.0,
            place: String::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct TestResult {
    pub outcome: Outcome,
    /// What a run would have shown if the test had been a program of its own.
    pub observed: Observation,
}

impl TestResult {
    pub fn is_pass(&self) -> bool {
        matches!(self.outcome, Outcome::Passed)
    }

    /// A result of which nothing is known but its outcome.
    pub(super) fn bare(outcome: Outcome) -> Self {
        Self {
            outcome,
            observed: Observation::default(),
        }
    }
}

/// A failure outside any test, as in the setting up of a class.
#[derive(Clone, Debug)]
pub struct Breakage {
    /// The names of the tests that the failure concerns start with this.
    pub name_prefix: String,
    pub result: TestResult,
}

impl Breakage {
    /// A failure that concerns every test, and of which only this message is known.
    pub(super) fn of_all_tests(message: String) -> Self {
        Self {
            name_prefix: String::new(),
            result: TestResult::bare(Outcome::failed(message)),
        }
    }
}

/// The test during which the process ended.
#[derive(Clone, Debug)]
pub struct CutShort {
    pub name: String,
    /// Whether it was the first test to start in that process.
    pub was_first: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Results {
    /// The tests in the framework's order, without our canaries.
    pub found: Vec<ListedTest>,
    pub of_tests: BTreeMap<String, TestResult>,
    pub broken: Vec<Breakage>,
    pub cut_short: Option<CutShort>,
    /// The run itself, which stands in for a test that it says nothing of.
    pub whole: Observation,
    /// What the student is told of a test that a command's report lacks.
    pub absence: Option<String>,
    /// What the student's code did to the suite, as a verb and its object.
    pub meddling: Option<String>,
    /// Whether a canary has failed, as it must. A command and check50 have none, and this is not read for them.
    pub has_failed_canary: bool,
    /// A library that the suite imports, and that is not installed.
    pub needs: Option<String>,
}

impl Results {
    /// Adds what a later run, of the tests that were left, has shown.
    pub fn extend(&mut self, later: Self) {
        let mut new_tests = later.found;
        new_tests.retain(|test| self.found.iter().all(|known| known.name != test.name));
        self.found.extend(new_tests);
        for (name, result) in later.of_tests {
            self.of_tests.entry(name).or_insert(result);
        }
        self.broken.extend(later.broken);
        self.cut_short = later.cut_short;
        self.whole = later.whole;
        self.meddling = self.meddling.take().or(later.meddling);
        self.has_failed_canary |= later.has_failed_canary;
        self.needs = self.needs.take().or(later.needs);
    }

    /// The result that counts for one test. A test that passed has still failed if its class could
    /// not be set up or torn down, and so has a test that was never run.
    pub fn of(&self, name: &str) -> TestResult {
        let reported = self.of_tests.get(name);
        if let Some(result) = reported
            && !matches!(result.outcome, Outcome::Passed | Outcome::Skipped)
        {
            return result.clone();
        }
        let concerns_test = |breakage: &&Breakage| name.starts_with(&breakage.name_prefix);
        if let Some(breakage) = self.broken.iter().find(concerns_test) {
            return breakage.result.clone();
        }
        reported.cloned().unwrap_or_else(|| self.unexplained())
    }

    /// The result for a test that has none of its own, which gives the likeliest reason.
    pub fn unexplained(&self) -> TestResult {
        if let Some(breakage) = self.broken.first() {
            breakage.result.clone()
        } else if let Some(message) = &self.absence {
            TestResult::bare(Outcome::failed(message.clone()))
        } else {
            TestResult {
                outcome: Outcome::Ended,
                observed: self.whole.clone(),
            }
        }
    }

    pub(super) fn has_passed(&self, name: &str) -> bool {
        self.of(name).is_pass()
    }

    /// How many tests were passed.
    pub fn passes(&self) -> usize {
        let is_passed = |test: &&ListedTest| self.has_passed(&test.name);
        self.found.iter().filter(is_passed).count()
    }
}
