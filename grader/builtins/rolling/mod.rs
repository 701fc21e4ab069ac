//! `rolling-dice`: each group is one concern, and its id says which.

mod again;
#[cfg(test)]
mod calibration;
mod fairness;
mod rules;
mod sample;
mod seeding;
mod sum;
mod table;

use std::sync::Arc;

use anyhow::{Result, bail};
use rand::Rng;
use rand_chacha::ChaCha8Rng;

use self::fairness::{RUNS, Unfairness};
use self::rules::{Rule, Ruling};
use self::sample::{Sample, Samples};
use crate::engine::checks::Checker;
use crate::engine::execute::CaseRun;
use crate::engine::prepare::{BuiltIn, BuiltInPart, CaseMaker};
use crate::model::input::Steps;
use crate::model::{
    Case, CheckResult, Expected, FailedCase, Group, Invocation, Mistake, Part, Policy, Verdict,
};
use crate::reference::rolling::{self, MAX_ROLLS};

/// This many runs are enough to tell honest scatter from printed expectations.
const SCATTER_RUNS: u32 = 10;

/// What one group checks.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Concern {
    Counts,
    Distribution,
    Randomness,
    Seeding,
    Columns,
    Rule(Rule),
}

/// Each group's id, and what the group checks.
const CONCERNS: [(&str, Concern); 8] = [
    ("counts", Concern::Counts),
    ("distribution", Concern::Distribution),
    ("randomness", Concern::Randomness),
    ("seeding", Concern::Seeding),
    ("columns", Concern::Columns),
    ("counts-in-array", Concern::Rule(Rule::CountsInArray)),
    ("rolls-not-stored", Concern::Rule(Rule::RollsNotStored)),
    ("array-parameter", Concern::Rule(Rule::ArrayParameter)),
];

fn concern(group: &Group) -> Result<Concern> {
    for (id, concern) in CONCERNS {
        if id == group.id() {
            return Ok(concern);
        }
    }
    let known_ids = CONCERNS.map(|(id, _)| id).join(", ");
    bail!(
        "rolling-dice has no group `{}`; it has {known_ids}",
        group.id()
    )
}

/// Reads the number of rolls from a case's input.
fn rolls(input: &str) -> Result<u64> {
    match input.trim().parse() {
        Ok(rolls @ 1..=MAX_ROLLS) => Ok(rolls),
        _ => bail!("the input must be one number from 1 to {MAX_ROLLS}"),
    }
}

/// The checker and case maker of the assignment's one part.
struct RollingDice;

pub struct PlugIn;

impl BuiltIn for PlugIn {
    fn name(&self) -> &'static str {
        "rolling-dice"
    }

    fn part<'a>(&self, part: &'a Part, _: &'a Policy) -> Result<Arc<dyn BuiltInPart + 'a>> {
        // An unknown group is reported as the assignment is loaded, and not while grading.
        for group in &part.groups {
            concern(group)?;
        }
        Ok(Arc::new(RollingDice))
    }
}

impl Checker for RollingDice {
    fn check(&self, run: &CaseRun<'_>, group: &Group, case: &Case) -> CheckResult {
        let rolls = rolls(&case.invocation.input())?;
        match concern(group)? {
            Concern::Counts => sum::judge(run, rolls),
            Concern::Distribution => dice_are_fair(run, rolls),
            Concern::Randomness => counts_scatter(run, rolls),
            Concern::Seeding => seeding::judge(run, rolls),
            Concern::Columns => columns_line_up(run, rolls),
            Concern::Rule(rule) => keeps_rule(run, rule),
        }
    }
}

impl CaseMaker for RollingDice {
    fn generate(&self, _: &Group, generator: &mut ChaCha8Rng) -> Result<Vec<u8>> {
        Ok(format!("{}\n", generator.random_range(1..=MAX_ROLLS)).into_bytes())
    }

    fn answer(&self, _: &Group, invocation: &Invocation) -> Result<Expected> {
        let input = &*invocation.input();
        rolls(input)?;
        super::dialogue::printed(|output| rolling::run(1, input.as_bytes(), output))
            .map(Expected::of_output)
    }

    fn simpler<'s>(
        &'s self,
        group: &'s Group,
        input: &str,
        mistake: &Mistake,
    ) -> Steps<'s, String> {
        // Only a wrong sum shows as well in a few rolls as in many.
        if sum::is_about_the_sum(mistake)
            && matches!(concern(group), Ok(Concern::Counts))
            && let Ok(rolls) = rolls(input)
        {
            let smaller = [1, 2, 10, 100, 1000]
                .into_iter()
                .filter(move |&fewer| fewer < rolls);
            return Box::new(smaller.map(|fewer| format!("{fewer}\n")));
        }
        Box::new(std::iter::empty())
    }

    fn is_random(&self) -> bool {
        true
    }

    fn is_a_ban(&self, group: &Group) -> bool {
        matches!(concern(group), Ok(Concern::Rule(Rule::RollsNotStored)))
    }

    fn is_statistical(&self, group: &Group) -> bool {
        matches!(
            concern(group),
            Ok(Concern::Distribution | Concern::Randomness)
        )
    }
}

fn dice_are_fair(run: &CaseRun<'_>, rolls: u64) -> CheckResult {
    let Samples { tables, shown } = sample::distinct(run, rolls, RUNS)?;
    let risk = run.runner.conditions.risk;
    let Some(Unfairness { mistake, details }) = fairness::distribution(&tables, risk) else {
        return Ok(());
    };
    let failed_case = FailedCase::new(Verdict::WrongAnswer, mistake, shown);
    Err(failed_case.with_details(details).into())
}

fn counts_scatter(run: &CaseRun<'_>, rolls: u64) -> CheckResult {
    let Samples { tables, shown } = sample::distinct(run, rolls, SCATTER_RUNS)?;
    match fairness::too_good(&tables, run.runner.conditions.risk) {
        Some(mistake) => Err(FailedCase::new(Verdict::WrongAnswer, mistake, shown).into()),
        None => Ok(()),
    }
}

fn columns_line_up(run: &CaseRun<'_>, rolls: u64) -> CheckResult {
    let Sample { table, shown } = sample::read(run, rolls, 0)?;
    match table.misalignment() {
        Some(mistake) => Err(FailedCase::new(Verdict::WrongFormat, mistake, shown).into()),
        None => Ok(()),
    }
}

fn keeps_rule(run: &CaseRun<'_>, rule: Rule) -> CheckResult {
    let Some(source) = run.runner.source else {
        // Only someone who checks their own program, or an instructor who asked for executables, gets here.
        let flag = format!(
            "The rule that {} could not be decided without the source, so it cost no marks.",
            rule.words()
        );
        run.flags.borrow_mut().push(flag);
        return Ok(());
    };
    let outline = rules::outline_of(source)?;
    if rule == Rule::ArrayParameter && outline.is_all_in_main() {
        let note = "The handout advises doing most of the work in functions, with one that prints the report. That costs no marks.";
        run.notes.borrow_mut().push(note.into());
    }
    match outline.ruling(rule) {
        Ruling::Kept => Ok(()),
        Ruling::Undecided(why) => {
            let reason = format!(
                "the rule that {} cannot be decided, since {why}",
                rule.words()
            );
            Err(FailedCase::undecided(reason).into())
        }
        Ruling::Broken(mistake) => {
            Err(FailedCase::new(Verdict::RuleBroken, mistake, Vec::new()).into())
        }
    }
}
