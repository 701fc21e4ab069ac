//! Reading the results of one run from the events that our listener left in its trailer.

use std::collections::HashMap;

use super::orders::TOKEN;
use super::results::{Breakage, CutShort, Outcome, Results, TestResult};
use crate::model::{Ending, ListedTest, Observation, Suite, Trailer, Weight};

/// One record of a trailer: its kind, and then its fields.
type Record = Vec<String>;

impl Results {
    pub fn read(suite: &Suite, mut observed: Observation) -> Self {
        let Trailer(records) = std::mem::take(&mut observed.trailer);
        observed.stdout.clear();
        // A framework tries to link to its newest temporary folder, and does as well without.
        observed.refused.retain(|call| !call.contains("symlink"));
        let loading = records.iter().filter(|record| is_about_loading(record));
        let mut reader = Reader {
            canary: suite.canary(),
            loading: loading.cloned().collect(),
            ..Reader::default()
        };
        for record in records {
            match &record[..] {
                [kind, token, event, name, fields @ ..] if kind == "test" && *token == *TOKEN => {
                    reader.read_event(event, name, fields, &observed);
                }
                [kind, ..] if kind == "test" => {
                    reader.results.meddling = Some("forges a test's result".into());
                }
                _ => reader.since_last_event.push(record),
            }
        }
        reader.finish(observed)
    }
}

fn is_about_loading(record: &Record) -> bool {
    record[0].starts_with("load")
}

#[derive(Default)]
struct Reader {
    results: Results,
    /// The name of each of our canaries holds this.
    canary: String,
    /// For each test's name, how many of its sets of parameters are yet to pass.
    unpassed: HashMap<String, usize>,
    running_test: Option<String>,
    started_count: usize,
    /// The records about loading the student's code, which belong to every test's trailer.
    loading: Vec<Record>,
    /// The records that tell of an exception come before the event that it caused.
    since_last_event: Vec<Record>,
}

impl Reader {
    /// The trailer for the event that comes now: the loading, and all since the last event.
    fn take_trailer(&mut self) -> Trailer {
        self.since_last_event
            .retain(|record| !is_about_loading(record));
        let mut records = self.loading.clone();
        records.append(&mut self.since_last_event);
        Trailer(records)
    }

    fn read_event(&mut self, event: &str, name: &str, fields: &[String], whole: &Observation) {
        let observed = observation_of_test(self.take_trailer(), whole);
        let result = |outcome| TestResult { outcome, observed };
        match event {
            "found" => self.found(name, fields),
            "disabled" => self.results.found.retain(|test| test.name != name),
            "started" => {
                self.running_test = Some(name.to_owned());
                self.started_count += 1;
            }
            "passed" => self.ended(name, result(Outcome::Passed)),
            "failed" => self.ended(name, result(failure_of(fields))),
            "threw" => self.ended(name, result(Outcome::Ended)),
            "skipped" => self.ended(name, result(Outcome::Skipped)),
            "broken" => self.results.broken.push(Breakage {
                name_prefix: name.to_owned(),
                result: result(failure_of(fields)),
            }),
            "needs" => self.results.needs = Some(name.to_owned()),
            // Any other event reports meddling, and says what was done in place of a name.
            _ => self.results.meddling = Some(name.to_owned()),
        }
    }

    /// Lists a test. One with several sets of parameters is found once for each, and listed once.
    fn found(&mut self, name: &str, fields: &[String]) {
        let has_field = |word: &str| fields.iter().any(|field| field == word);
        let sets = self.unpassed.entry(name.to_owned()).or_default();
        *sets += 1;
        if name.contains(&self.canary) {
            return;
        }
        let found = &mut self.results.found;
        if *sets == 1 {
            found.push(ListedTest {
                name: name.to_owned(),
                weight: fields.first().and_then(|field| parse_weight(field)),
                is_hidden: has_field("hidden"),
                should_fail: has_field("should-fail"),
            });
        } else if let Some(test) = found.iter_mut().rfind(|test| test.name == name) {
            test.should_fail &= has_field("should-fail");
        }
    }

    /// Records a test's result. The test passes only once all its sets of parameters have.
    fn ended(&mut self, name: &str, result: TestResult) {
        self.running_test = None;
        let has_passed = result.is_pass();
        if name.contains(&self.canary) {
            if has_passed {
                self.results.meddling = Some("makes a false assertion hold".into());
            } else {
                self.results.has_failed_canary = true;
            }
            return;
        }
        let unpassed = self.unpassed.entry(name.to_owned()).or_default();
        if has_passed {
            *unpassed = unpassed.saturating_sub(1);
        }
        // A test can still fail after its end, through work that it left running. Its first failure is kept.
        let earlier = self.results.of_tests.get(name);
        let has_failed_before = earlier.is_some_and(|earlier| !earlier.is_pass());
        if !has_failed_before && (!has_passed || *unpassed == 0) {
            self.results.of_tests.insert(name.to_owned(), result);
        }
    }

    /// Ends the reading. A test that is still running is the one during which the process ended.
    fn finish(mut self, mut whole: Observation) -> Results {
        whole.trailer = self.take_trailer();
        let mut results = self.results;
        if let Some(name) = self.running_test
            && !name.contains(&self.canary)
        {
            let ended = TestResult {
                outcome: Outcome::Ended,
                observed: whole.clone(),
            };
            results.of_tests.entry(name.clone()).or_insert(ended);
            results.cut_short = Some(CutShort {
                name,
                was_first: self.started_count == 1,
            });
        }
        results.whole = whole;
        results
    }
}

/// What a run would have shown if one test of the `whole` run had been a program of its own.
fn observation_of_test(trailer: Trailer, whole: &Observation) -> Observation {
    let mut observed = Observation {
        trailer,
        host_fault: whole.host_fault.clone(),
        ..Observation::default()
    };
    if observed.trailer.get("thrown").is_some() {
        observed.ending = Ending::Exited(1);
        observed.refused = whole.refused.clone();
    }
    observed
}

/// The fields of a failure are its message, the share that it earns, and its place.
fn failure_of(fields: &[String]) -> Outcome {
    let field = |index: usize| fields.get(index).cloned().unwrap_or_default();
    let earned = match field(1).parse() {
        Ok(share) if (0.0..=1.0).contains(&share) => share,
        _ => 0.0,
    };
    Outcome::Failed {
        message: field(0),
        earned,
        place: field(2),
    }
}

fn parse_weight(field: &str) -> Option<Weight> {
    match field.parse::<f64>() {
        Ok(weight) if weight.is_finite() && weight >= 0.0 => Some(Weight(weight)),
        _ => None,
    }
}
