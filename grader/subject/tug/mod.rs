//! `tug-of-war`: only the result lines are read, and they must fit the valid values that were typed.

mod bands;
#[cfg(test)]
mod calibration;
mod script;

use std::sync::LazyLock;

use anyhow::Result;
use rand::Rng;
use rand_chacha::ChaCha8Rng;
use regex::Regex;

use self::bands::{Bands, Results};
use self::script::Script;
use super::Subject;
use super::figures::table;
use crate::assignment::config::Group;
use crate::exam::Case;
use crate::judge::{Fault, Halt, Judgement, Mistake, Trial};
use crate::reference::tug::{self, Method, Scenario};
use crate::report::Verdict;
use crate::stats::{self, Printed};
use crate::sync::Memo;
use crate::text::count;

static RESULT_LINES: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    ["team a's chance of winning", "expected length"].map(|words| {
        let letters: Vec<_> = words
            .chars()
            .filter(|&c| c != ' ')
            .map(|c| if c == '\'' { "['’\u{fffd}]".into() } else { c.to_string() })
            .collect();
        Regex::new(&format!(r"(?i){}\s*:\s*({}|-?nan|-?inf)", letters.join(r"\s*"), Printed::PATTERN))
            .expect("a valid pattern")
    })
});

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
        let text = String::from_utf8_lossy(&fault.stdout).into_owned();
        let handles_ordinary_values =
            || trial.probe(script::ORDINARY).is_some_and(|output| results(&output).len() == 1);
        if let Some(mistake) = script.blame(fault.verdict).filter(|_| works_plainly()) {
            fault.mistake = mistake;
        } else if let Some(mistake) = script
            .boundary_refused()
            .filter(|_| results(&text).len() < script.scenarios.len() && handles_ordinary_values())
        {
            fault.mistake = mistake;
        }
        // Results that are missing after such a line are no matter of wording.
        if fault.verdict == Verdict::WrongFormat && handles_ordinary_values_for_marks(trial)? {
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

fn handles_ordinary_values_for_marks(trial: &Trial<'_>) -> Result<bool, Halt> {
    Ok(!results(&String::from_utf8_lossy(&trial.output(script::ORDINARY)?)).is_empty())
}

fn results(output: &str) -> Vec<Results> {
    let [chances, lengths] = RESULT_LINES.each_ref().map(|line| {
        line.captures_iter(output).take(100).filter_map(|found| Printed::parse(&found[1].to_lowercase()))
    });
    chances.zip(lengths).map(|(chance, length)| Results { chance, length }).collect()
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
            let mistake =
                self.explain(scenario, results, risk).filter(|_| index == 0).unwrap_or_else(unexplained);
            return Some(
                fault(Verdict::WrongAnswer, mistake)
                    .with_details(std::iter::once(heading).chain(table(&figures)).collect()),
            );
        }
        (printed.len() != scenarios.len()).then(|| {
            let hint = format!("The input has {}, and your program prints results for {}. It must go on after y, and stop after n.", count(scenarios.len(), "whole scenario"), printed.len());
            fault(Verdict::WrongAnswer, Mistake::new("wrong-number-of-scenarios", hint))
        })
    }

    /// Names a known mistake, if the results fit it.
    fn explain(&self, scenario: &Scenario, results: &Results, risk: f64) -> Option<Mistake> {
        let Scenario { initial, increment, distance, .. } = *scenario;
        let fits = |scenario: Scenario, results: Results| {
            scenario.distance > 0 && self.bands(&scenario, risk).hold(&results)
        };
        let Results { chance, length } = *results;
        let chance_of = |value| Results { chance: Printed { value, ..chance }, length };
        let right = self.bands(scenario, risk);
        let whole = |printed: Printed, expected: f64| {
            printed.value.fract() == 0.0 && (printed.value - expected).abs() <= 1.1
        };
        let [chance_holds, length_holds] = right.figures(results).map(|figure| figure.holds());
        let known = [
            (
                chance_holds && whole(length, right.length.expected),
                "integer-mean",
                "Your expected length is a whole number, and the true one is not. The mean has lost its decimals, as in an integer division.",
            ),
            (
                length_holds && whole(chance, right.chance.expected) || length_holds && chance.value == 0.0,
                "integer-chance",
                "Your chance is a whole number, and the true one is not. It has lost its decimals, as in an integer division.",
            ),
            (
                fits(Scenario { distance: distance + 1, ..*scenario }, *results),
                "distance-off-by-one",
                "Your results fit a distance that is one too long. A team wins as soon as the marker is exactly that many units on its side.",
            ),
            (
                fits(Scenario { distance: distance - 1, ..*scenario }, *results),
                "distance-off-by-one",
                "Your results fit a distance that is one too short. A team wins when the marker is that many units on its side.",
            ),
            (
                fits(Scenario { increment: 0.0, ..*scenario }, *results),
                "drift-missing",
                "Your results fit a tug with no drift. The probability must change by the increment every second.",
            ),
            (
                fits(Scenario { initial: initial + increment, ..*scenario }, *results),
                "clock-starts-at-1",
                "Your results fit a clock that starts at 1. In the first second no time has gone, so the probability is exactly the initial one.",
            ),
            (
                fits(*scenario, chance_of(100.0 - chance.value)),
                "teams-swapped",
                "Your chance is team B's. The probability is that of a step toward team A.",
            ),
            (
                fits(
                    *scenario,
                    Results {
                        chance: Printed { value: chance.value * 100.0, unit: chance.unit * 100.0 },
                        length,
                    },
                ) || length_holds && (chance.value * 100.0 - right.chance.expected).abs() < 1.0,
                "chance-not-in-percent",
                "Your chance is a number from 0 to 1. It should be a percentage.",
            ),
            (
                chance_holds
                    && [1.0, -1.0].iter().any(|off| {
                        fits(
                            *scenario,
                            Results { chance, length: Printed { value: length.value + off, ..length } },
                        )
                    }),
                "length-off-by-one",
                "Your expected length is off by one second. A tug lasts one second for each step.",
            ),
        ];
        known.into_iter().find(|(fits, ..)| *fits).map(|(_, id, hint)| Mistake::new(id, hint))
    }
}
