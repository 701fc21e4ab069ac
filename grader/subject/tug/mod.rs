//! `tug-of-war`: only the result lines are read, and they must fit the valid values that were typed.

mod bands;
#[cfg(test)]
mod calibration;
mod known;
mod reading;
mod script;

use anyhow::Result;
use rand::Rng;
use rand_chacha::ChaCha8Rng;

use self::bands::Bands;
use self::reading::results;
use self::script::Script;
use super::Subject;
use super::figures::table;
use crate::assignment::config::Group;
use crate::exam::Case;
use crate::judge::{Fault, Halt, Judgement, Mistake, Trial};
use crate::reference::tug::{self, Method, Scenario};
use crate::report::Verdict;
use crate::stats;
use crate::sync::Memo;
use crate::text::count;

#[derive(Default)]
pub struct TugOfWar {
    /// By the scenario's debug text: every student gets the same ones.
    bands: Memo<String, Bands>,
}

impl Subject for TugOfWar {
    fn generate(&self, group: &Group, generator: &mut ChaCha8Rng) -> Result<String> {
        let mut pick = |values: std::ops::RangeInclusive<i32>| generator.random_range(values);
        let side = f64::from(pick(0..=1) * 2 - 1);
        let (initial, increment) = match group.id() {
            "fair" => (0.5, 0.0),
            "drift" => (f64::from(pick(40..=60)) / 100.0, side * f64::from(pick(2..=8)) / 1000.0),
            _ => ((50.0 + side * f64::from(pick(3..=25))) / 100.0, 0.0),
        };
        Ok(format!("20000\n{initial}\n{increment}\n{}\nn\n", pick(2..=6)))
    }

    fn answer(&self, _: &Group, input: &str) -> Result<String> {
        Script::parse(input).ensure_small()?;
        super::printed(|output| tug::run(Method::Exact, input.as_bytes(), output))
    }

    fn judge(&self, trial: &Trial<'_>, _: &Group, case: &Case) -> Judgement {
        let script = Script::parse(&case.input);
        script.ensure_small()?;
        let risk = stats::share(trial.contestant.exam.risk, script.scenarios.len());
        // What the typed lines are to blame for shows in a run without them.
        let works_plainly = || {
            let plain = script.plain();
            trial
                .probe(&plain)
                .is_some_and(|output| self.misfit(&Script::parse(&plain).scenarios, &output, risk).is_none())
        };
        let mut fault = match trial.output(&case.input) {
            Ok(stdout) => match self.misfit(&script.scenarios, &String::from_utf8_lossy(&stdout), risk) {
                Some(fault) => Fault { stdout, ..fault },
                None => return Ok(()),
            },
            Err(Halt::Fault(fault)) => *fault,
            Err(error) => return Err(error),
        };
        let scenarios_in = |output: &[u8]| results(&String::from_utf8_lossy(output)).len();
        let stops_at_a_boundary = |_: &Mistake| {
            scenarios_in(&fault.stdout) < script.scenarios.len()
                && trial.probe(script::ORDINARY).is_some_and(|output| results(&output).len() == 1)
        };
        let blamed = script.blame(fault.verdict).filter(|_| works_plainly());
        if let Some(mistake) = blamed.or_else(|| script.boundary_refused().filter(stops_at_a_boundary)) {
            fault.mistake = mistake;
        }
        // Results that are missing after such a line are no matter of wording. A verdict needs a full run.
        if fault.verdict == Verdict::WrongFormat && scenarios_in(&trial.output(script::ORDINARY)?) > 0 {
            fault.verdict = Verdict::WrongAnswer;
        }
        Err(fault.into())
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
        self.bands.get(format!("{scenario:?} {risk}"), || Bands::of(scenario, risk))
    }

    fn misfit(&self, scenarios: &[Scenario], output: &str, risk: f64) -> Option<Fault> {
        let printed = results(output);
        let fault = |verdict, mistake| Fault::new(verdict, mistake, Vec::new());
        if printed.is_empty() && !scenarios.is_empty() {
            let hint = "No results were found. The grader looked for the handout's two lines, \"Team A's chance of winning: 50.08%\" and \"Expected length: 99.87 seconds\", in any letter case and spacing.";
            return Some(fault(Verdict::WrongFormat, Mistake::new("results-not-found", hint)));
        }
        for (index, (scenario, results)) in scenarios.iter().zip(&printed).enumerate() {
            let figures = self.bands(scenario, risk).figures(results);
            let Some(off) = figures.iter().find(|figure| !figure.holds()) else { continue };
            let Scenario { tugs, initial, increment, distance } = *scenario;
            let heading = format!(
                "{tugs} tugs, initial probability {initial}, increment {increment}, distance {distance}:"
            );
            let unexplained = || match index {
                0 => Mistake::new(
                    "wrong-results",
                    format!("Your {} is further from the true value than chance allows.", off.name),
                ),
                _ => Mistake::new(
                    "later-scenario-wrong",
                    format!(
                        "The first scenario is right, but scenario {} is not. Each must start afresh, with nothing left from the last.",
                        index + 1
                    ),
                ),
            };
            let mistake = known::mistake(scenario, results, |scenario| self.bands(scenario, risk))
                .filter(|_| index == 0)
                .unwrap_or_else(unexplained);
            return Some(
                fault(Verdict::WrongAnswer, mistake)
                    .with_details(std::iter::once(heading).chain(table(&figures)).collect()),
            );
        }
        (printed.len() != scenarios.len()).then(|| {
            let (typed, printed) = (count(scenarios.len(), "whole scenario"), printed.len());
            let hint = format!(
                "The input has {typed}, and your program prints results for {printed}. It must go on after y, and stop after n."
            );
            fault(Verdict::WrongAnswer, Mistake::new("wrong-number-of-scenarios", hint))
        })
    }
}
