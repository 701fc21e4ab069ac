//! `tug-of-war`: only the result lines are read, and they must fit the valid values that were typed.

mod bands;
#[cfg(test)]
mod calibration;
mod known;
mod reading;
mod script;

use std::sync::Arc;

use anyhow::Result;
use rand::Rng;
use rand_chacha::ChaCha8Rng;

use self::bands::{Bands, Results};
use self::reading::results;
use self::script::Script;
use crate::engine::checks::Checker;
use crate::engine::execute::CaseRun;
use crate::engine::prepare::{BuiltIn, BuiltInPart, CaseMaker};
use crate::engine::stats;
use crate::engine::stats::figures::{Figure, table};
use crate::model::{
    Case, CaseError, CheckResult, Expected, FailedCase, Group, Invocation, Mistake, Part, Policy,
    Reason, Verdict,
};
use crate::reference::tug::{self, Method, Scenario};
use crate::support::sync::Memo;
use crate::support::text::count;

const GENERATED_TUGS: u64 = 20_000;

/// The checker and case maker of the assignment's one part.
#[derive(Default)]
struct TugOfWar {
    /// The bands so far, by the text of their scenario and risk. They are kept because every student gets the same scenarios.
    bands: Memo<String, Bands>,
}

pub struct PlugIn;

impl BuiltIn for PlugIn {
    fn name(&self) -> &'static str {
        "tug-of-war"
    }

    fn part<'a>(&self, _: &'a Part, _: &'a Policy) -> Result<Arc<dyn BuiltInPart + 'a>> {
        Ok(Arc::new(TugOfWar::default()))
    }
}

impl Checker for TugOfWar {
    fn check(&self, run: &CaseRun<'_>, _: &Group, case: &Case) -> CheckResult {
        let script = Script::parse(&case.invocation.input());
        script.ensure_small()?;
        let risk = stats::share(run.runner.conditions.risk, script.scenarios.len());
        let mut failed_case = match run.observe(&case.invocation, 0) {
            Ok(observed) => {
                let output = String::from_utf8_lossy(&observed.stdout);
                let Some(misfit) = self.misfit(&script.scenarios, &output, risk) else {
                    return Ok(());
                };
                FailedCase {
                    stdout: observed.stdout,
                    ..misfit
                }
            }
            Err(CaseError::Student(failed_case)) => *failed_case,
            Err(error) => return Err(error),
        };
        if let Some(mistake) = self.blame_typed_lines(run, &script, &failed_case, risk) {
            failed_case.mistake = mistake;
        }
        // If the program prints results for an ordinary input, then missing ones are no matter of wording.
        // This decides a verdict, so it takes a full run and not a probe.
        if failed_case.verdict == Verdict::WrongFormat
            && scenarios_in(&run.output(script::ORDINARY, 0)?) > 0
        {
            failed_case.verdict = Verdict::WrongAnswer;
        }
        Err(failed_case.into())
    }
}

impl CaseMaker for TugOfWar {
    fn generate(&self, group: &Group, generator: &mut ChaCha8Rng) -> Result<Vec<u8>> {
        let mut pick = |values: std::ops::RangeInclusive<i32>| generator.random_range(values);
        let side = if pick(0..=1) == 1 { 1.0 } else { -1.0 };
        let mut initial = 0.5;
        let mut increment = 0.0;
        match group.id() {
            "fair" => {}
            "drift" => {
                initial = f64::from(pick(40..=60)) / 100.0;
                increment = side * f64::from(pick(2..=8)) / 1000.0;
            }
            _ => initial = (50.0 + side * f64::from(pick(3..=25))) / 100.0,
        }
        let distance = pick(2..=6);
        Ok(format!("{GENERATED_TUGS}\n{initial}\n{increment}\n{distance}\nn\n").into_bytes())
    }

    fn answer(&self, _: &Group, invocation: &Invocation) -> Result<Expected> {
        let input = &*invocation.input();
        Script::parse(input).ensure_small()?;
        super::dialogue::printed(|output| tug::run(Method::Exact, input.as_bytes(), output))
            .map(Expected::of_output)
    }

    fn is_random(&self) -> bool {
        true
    }

    fn is_statistical(&self, _: &Group) -> bool {
        true
    }
}

impl TugOfWar {
    fn bands(&self, scenario: &Scenario, risk: f64) -> Bands {
        self.bands
            .get(format!("{scenario:?} {risk}"), || Bands::of(scenario, risk))
    }

    /// Blames the failure on an invalid line, on the end of the input or on a value at the end of its range, if the
    /// program works without that.
    fn blame_typed_lines(
        &self,
        run: &CaseRun<'_>,
        script: &Script,
        failed_case: &FailedCase,
        risk: f64,
    ) -> Option<Mistake> {
        if let Some(mistake) = script.blame(failed_case.verdict)
            && self.works_on(run, &script.plain(), risk)
        {
            return Some(mistake);
        }
        let mistake = script.boundary_refused()?;
        if scenarios_in(&failed_case.stdout) >= script.scenarios.len() {
            return None;
        }
        let ordinary_output = run.probe(script::ORDINARY)?;
        if results(&ordinary_output).len() != 1 {
            return None;
        }
        Some(mistake)
    }

    fn works_on(&self, run: &CaseRun<'_>, input: &str, risk: f64) -> bool {
        let Some(output) = run.probe(input) else {
            return false;
        };
        let scenarios = Script::parse(input).scenarios;
        self.misfit(&scenarios, &output, risk).is_none()
    }

    /// Says how `output` fails to fit `scenarios`, if it does. The caller fills in the failed case's output.
    fn misfit(&self, scenarios: &[Scenario], output: &str, risk: f64) -> Option<FailedCase> {
        let printed = results(output);
        if printed.is_empty() && !scenarios.is_empty() {
            let hint = "No results were found. The grader looked for the handout's two lines, \"Team A's chance of winning: 50.08%\" and \"Expected length: 99.87 seconds\", in any letter case and spacing.";
            let mistake = Mistake::new("results-not-found", hint).because(Reason::Unreadable);
            return Some(FailedCase::new(Verdict::WrongFormat, mistake, Vec::new()));
        }
        for (index, (scenario, results)) in scenarios.iter().zip(&printed).enumerate() {
            let figures = self.bands(scenario, risk).figures(results);
            let Some(off) = figures.iter().find(|figure| !figure.holds()) else {
                continue;
            };
            let mistake = if index == 0 {
                self.first_scenario_mistake(scenario, results, off, risk)
            } else {
                let hint = format!(
                    "The first scenario is right, but scenario {} is not. Each must start afresh, with nothing left from the last.",
                    index + 1
                );
                Mistake::new("later-scenario-wrong", hint)
            };
            let mut details = vec![heading(scenario)];
            details.extend(table(&figures));
            return Some(
                FailedCase::new(Verdict::WrongAnswer, mistake, Vec::new()).with_details(details),
            );
        }
        if printed.len() == scenarios.len() {
            return None;
        }
        let typed = count(scenarios.len(), "whole scenario");
        let printed = printed.len();
        let hint = format!(
            "The input has {typed}, and your program prints results for {printed}. It must go on after y, and stop after n."
        );
        let mistake = Mistake::new("wrong-number-of-scenarios", hint);
        Some(FailedCase::new(Verdict::WrongAnswer, mistake, Vec::new()))
    }

    /// Names a known mistake that fits `results`, or else says that the figure `off` is wrong.
    fn first_scenario_mistake(
        &self,
        scenario: &Scenario,
        results: &Results,
        off: &Figure,
        risk: f64,
    ) -> Mistake {
        if let Some(mistake) = known::mistake(scenario, results, |other| self.bands(other, risk)) {
            return mistake;
        }
        let hint = format!(
            "Your {} is further from the true value than chance allows.",
            off.name
        );
        Mistake::new("wrong-results", hint)
    }
}

/// Counts the scenarios that `output` has results for.
fn scenarios_in(output: &[u8]) -> usize {
    results(&String::from_utf8_lossy(output)).len()
}

fn heading(scenario: &Scenario) -> String {
    let Scenario {
        tugs,
        initial,
        increment,
        distance,
    } = scenario;
    format!(
        "{tugs} tugs, initial probability {initial}, increment {increment}, distance {distance}:"
    )
}
