//! An instructor's own assignment, made of nothing but `assignment.toml` and the programs that it names.

mod checker;
mod estimate;
mod helper;
mod shape;

use std::collections::HashMap;

use anyhow::{Context, Result};
use rand::Rng;
use rand_chacha::ChaCha8Rng;

pub use self::estimate::Estimate;
pub use self::helper::Helper;
pub use self::shape::Shape;
use super::Subject;
use crate::assignment::Assignment;
use crate::assignment::config::{Comparison, Group, Part, Policy};
use crate::exam::Case;
use crate::host::Host;
use crate::judge::{Fault, Judgement, Mistake, Trial, compare, difference};
use crate::report::Verdict;
use crate::sync::TryMemo;
use crate::text::quote;

pub struct Custom<'a> {
    part: &'a Part,
    reference: Option<Helper<'a>>,
    checker: Option<Helper<'a>>,
    /// By group id.
    generators: HashMap<&'a str, Helper<'a>>,
    /// Shrinking asks for the same small inputs for every student.
    answers: TryMemo<String, String>,
}

impl<'a> Custom<'a> {
    pub fn new(host: &'a Host, assignment: &'a Assignment, part: &'a Part) -> Result<Self> {
        let helper = |job, words: &Option<_>| {
            words.as_ref().map(|words| Helper::prepare(host, assignment, job, words)).transpose()
        };
        let mut generators = HashMap::new();
        for group in &part.groups {
            generators
                .extend(helper("generator", &group.generator)?.map(|generator| (group.id(), generator)));
        }
        Ok(Self {
            part,
            reference: helper("reference", &part.reference)?,
            checker: helper("checker", &part.checker)?,
            generators,
            answers: TryMemo::default(),
        })
    }
}

impl Subject for Custom<'_> {
    fn generate(&self, group: &Group, generator: &mut ChaCha8Rng) -> Result<String> {
        let seed = generator.random_range(0..i32::MAX);
        self.generators.get(group.id()).context("there is no generator")?.text(&[seed.to_string().into()], "")
    }

    fn answer(&self, group: &Group, input: &str) -> Result<String> {
        // A random reference has no one answer, and a checker may need none.
        if group.estimate.is_some() || self.checker.is_some() && self.reference.is_none() {
            return Ok(String::new());
        }
        let reference = self
            .reference
            .as_ref()
            .context("it has no .ans file, and the part has no `reference` to make one")?;
        self.answers.get(input.to_owned(), || reference.text(&[], input))
    }

    fn judge(&self, trial: &Trial<'_>, group: &Group, case: &Case) -> Judgement {
        let stdout = trial.output(&case.input)?;
        let text = String::from_utf8_lossy(&stdout);
        let fault = match (&group.estimate, &self.checker) {
            (Some(estimate), _) => estimate.misfit(&text, trial.contestant.exam.risk),
            (None, Some(checker)) => checker::rejection(checker, case, &stdout)?,
            (None, None) => mismatch(&trial.contestant.exam.assignment.config.policy, &case.expected, &text),
        };
        fault.map_or(Ok(()), |fault| Err(Fault { stdout, ..fault }.into()))
    }

    fn simpler(&self, group: &Group, input: &str, mistake: &Mistake) -> Vec<String> {
        let shape = group.input.as_ref().or(self.part.input.as_ref());
        // A statistic needs its sample size, and near a time limit a smaller input would fail by luck.
        let shape = shape.filter(|_| group.estimate.is_none() && self.reference.is_some());
        let mut simpler = shape.map(|shape| shape.simpler(input)).unwrap_or_default();
        simpler.truncate(if mistake.id == "out-of-time" { 1 } else { usize::MAX });
        simpler
    }

    fn transcript(&self, group: &Group, _: &str, output: &str) -> Option<String> {
        (group.estimate.is_none() && self.checker.is_none()).then(|| output.to_owned())
    }

    fn is_random(&self) -> bool {
        self.part.groups.iter().any(|group| self.is_statistical(group))
    }

    fn is_statistical(&self, group: &Group) -> bool {
        group.estimate.is_some()
    }
}

fn mismatch(policy: &Policy, expected: &str, actual: &str) -> Option<Fault> {
    if compare::matches(policy, expected, actual) {
        return None;
    }
    let form_only = compare::differs_in_form_only(expected, actual);
    let by_words = matches!(policy.comparison, Comparison::Tokens | Comparison::Numbers)
        && !form_only
        && !actual.trim().is_empty();
    let mistake = match compare::first_other_token(policy, expected, actual).filter(|_| by_words) {
        Some(pair) => {
            let [wanted, printed] = pair.map(|word| word.map_or_else(|| "nothing more".to_owned(), quote));
            let numeric = policy.comparison == Comparison::Numbers
                && pair
                    .iter()
                    .all(|word| word.is_some_and(|word| word.contains(|c: char| c.is_ascii_digit())));
            let within =
                if numeric { format!(", to within {}", compare::tolerance(policy)) } else { String::new() };
            Mistake::new(
                difference::UNEXPLAINED,
                format!(
                    "The first difference: your program prints {printed} where it should print {wanted}{within}."
                ),
            )
        }
        None => {
            difference::describe(&compare::seen(policy, expected), &compare::seen(policy, actual), form_only)
        }
    };
    Some(Fault::new(if form_only { Verdict::WrongFormat } else { Verdict::WrongAnswer }, mistake, Vec::new()))
}
