//! `dice`: judged by a diff against the reference and, apart from it, by the properties of the fractions.

mod generate;
mod input;
mod layout;
mod numbers;
mod properties;
mod reading;
mod validation;

use anyhow::{Context, Result, ensure};
use rand_chacha::ChaCha8Rng;

use self::input::Typed;
use self::reading::Reading;
use super::Subject;
use crate::assignment::config::Group;
use crate::exam::Case;
use crate::judge::{Fault, Halt, Judgement, Mistake, Trial, compare};
use crate::reference::dice::{self, Part};
use crate::report::Verdict;
use crate::sync::TryMemo;
use crate::text::thousands;

const TOO_SLOW: &str = "enumeration-too-slow";
/// Below this many combinations, walking through them all takes no time to speak of.
const MANY_COMBINATIONS: u64 = 10_000_000;

pub struct Dice {
    part: Part,
    /// By input and expected output. Every right program prints the same, so its properties are checked once.
    proven: TryMemo<(String, String), ()>,
}

impl Subject for Dice {
    fn generate(&self, group: &Group, generator: &mut ChaCha8Rng) -> Result<String> {
        Ok(generate::input(self.part, group.id(), generator).to_string())
    }

    fn answer(&self, _: &Group, input: &str) -> Result<String> {
        super::printed(|output| dice::run(self.part, input.as_bytes(), output))
    }

    fn judge(&self, trial: &Trial<'_>, _: &Group, case: &Case) -> Judgement {
        let typed = Typed::parse(&case.input)
            .with_context(|| format!("case `{}` is not a valid input", case.name))?;
        let stdout = trial.output(&case.input).map_err(|halt| self.explain_stop(trial, &typed, halt))?;
        if stdout == case.expected.as_bytes() {
            return Ok(self.prove(case, &typed)?);
        }
        let text = String::from_utf8_lossy(&stdout);
        let reading = Reading::of(&text);
        let policy = &trial.contestant.exam.assignment.config.policy;
        let broken = properties::broken(self.part, &typed.faces(), &reading.rows);
        if compare::matches(policy, &case.expected, &text) && broken.is_empty() {
            return Ok(());
        }

        let misread = validation::mistake(trial, &typed, &reading);
        // Results for other dice than were meant break the properties, but that says nothing new.
        let broken = if misread.is_some() { Vec::new() } else { broken };
        let wrong = misread.or_else(|| numbers::mistake(trial, self.part, &typed.faces(), &reading));
        let (verdict, mistake) = match wrong {
            Some(mistake) => (Verdict::WrongAnswer, self.other_part(trial).unwrap_or(mistake)),
            None => {
                let [expected, actual] = [&case.expected, &*text].map(|text| compare::seen(policy, text));
                (Verdict::WrongFormat, layout::mistake(trial, &typed.faces(), &expected, &actual))
            }
        };
        Err(Fault::new(verdict, mistake, stdout).with_details(broken).into())
    }

    fn simpler(&self, _: &Group, input: &str, mistake: &Mistake) -> Vec<String> {
        // Near the time limit, whether a smaller input still fails would be luck.
        let typed = Typed::parse(input).filter(|_| mistake.id != TOO_SLOW);
        typed.iter().flat_map(Typed::simpler).map(|typed| typed.to_string()).collect()
    }

    fn transcript(&self, _: &Group, input: &str, output: &str) -> Option<String> {
        Some(reading::transcript(input, output))
    }
}

impl Dice {
    pub fn new(part: Part) -> Self {
        Self { part, proven: TryMemo::default() }
    }

    fn prove(&self, case: &Case, typed: &Typed) -> Result<()> {
        self.proven.get((case.input.clone(), case.expected.clone()), || {
            let broken =
                properties::broken(self.part, &typed.faces(), &Reading::of(&case.expected).rows).join(" ");
            ensure!(broken.is_empty(), "the expected output of `{}` is itself wrong: {broken}", case.name);
            Ok(())
        })
    }

    fn explain_stop(&self, trial: &Trial<'_>, typed: &Typed, halt: Halt) -> Halt {
        let Halt::Fault(mut fault) = halt else { return halt };
        let faces = typed.faces();
        let combinations = dice::combinations(&faces);
        let finishes_with_few_faces = || trial.probe(&Typed::of(&vec![2; faces.len()]).to_string()).is_some();
        let mistake = if fault.mistake.id == "out-of-time"
            && combinations > MANY_COMBINATIONS
            && finishes_with_few_faces()
        {
            let hint = format!(
                "Your program finishes for small dice, but not within {} s for these, which have {} combinations. \
                 There is no time to visit each: the work must grow with the number of totals, not of combinations.",
                trial.contestant.time_limit().as_secs_f64(),
                thousands(combinations)
            );
            Some(Mistake::new(TOO_SLOW, hint))
        } else {
            validation::after_stop(trial, typed, &fault)
                .map(|mistake| self.other_part(trial).unwrap_or(mistake))
        };
        fault.mistake = mistake.unwrap_or(fault.mistake);
        Halt::Fault(fault)
    }

    /// Whether the program is in every respect the other part's.
    fn other_part(&self, trial: &Trial<'_>) -> Option<Mistake> {
        let (other, hint) = match self.part {
            Part::One => (
                Part::Two,
                "This looks like your program for part 2: it sorts by probability and reduces the fractions. Part 1 lists the totals in ascending order, unreduced.",
            ),
            Part::Two => (
                Part::One,
                "This looks like your program for part 1: it lists the totals in ascending order, unreduced, and refuses no value. Part 2 validates, sorts by probability and reduces.",
            ),
        };
        let output = trial.probe("2\n2\n2\n")?;
        let validates =
            || trial.probe("1\n13\n2\n").is_some_and(|output| Reading::of(&output).complaints() > 0);
        let is_other =
            Reading::of(&output).equals(&dice::rows(other, &[2, 2])) && (other == Part::Two || !validates());
        is_other.then(|| Mistake::new("other-part", hint))
    }
}
