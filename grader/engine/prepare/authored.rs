//! The cases of an instructor's own assignment, made by the programs that `assignment.toml` names.

use std::collections::HashMap;

use anyhow::{Context, Result};
use rand::Rng;
use rand_chacha::ChaCha8Rng;

use super::plug_in::CaseMaker;
use crate::engine::author_program::{AuthorProgram, AuthorPrograms};
use crate::model::input::Steps;
use crate::model::{Expected, Group, Invocation, Mistake, Part, Reason};
use crate::sandbox::Executable;
use crate::support::sync::TryMemo;

pub struct AuthoredCases<'a> {
    part: &'a Part,
    reference: Option<AuthorProgram<'a>>,
    /// By group id.
    generators: HashMap<&'a str, AuthorProgram<'a>>,
    /// Shrinking asks for the same small inputs for every student.
    answers: TryMemo<Invocation, Expected>,
}

impl<'a> AuthoredCases<'a> {
    pub fn new(programs: &AuthorPrograms<'a>, part: &'a Part) -> Result<Self> {
        let prepare =
            |job, words: &Option<_>| words.as_ref().map(|words| programs.prepare(job, words)).transpose();
        let mut generators = HashMap::new();
        for group in &part.groups {
            generators
                .extend(prepare("generator", &group.generator)?.map(|generator| (group.id(), generator)));
        }
        Ok(Self {
            part,
            reference: prepare("reference", &part.reference)?,
            generators,
            answers: TryMemo::default(),
        })
    }

    pub fn reference(&self) -> Option<Executable> {
        self.reference.as_ref().map(|reference| reference.executable.clone())
    }
}

impl CaseMaker for AuthoredCases<'_> {
    fn generate(&self, group: &Group, generator: &mut ChaCha8Rng) -> Result<Vec<u8>> {
        let invocation = Invocation {
            args: vec![generator.random_range(0..i32::MAX).to_string()],
            ..Invocation::default()
        };
        self.generators.get(group.id()).context("there is no generator")?.output(&invocation)
    }

    fn answer(&self, group: &Group, invocation: &Invocation) -> Result<Expected> {
        // A random reference has no one answer, and a checker may need none.
        if group.estimate.is_some() || self.part.checker.is_some() && self.reference.is_none() {
            return Ok(Expected::default());
        }
        let reference = self
            .reference
            .as_ref()
            .context("it has no .ans file, and the part has no `reference` to make one")?;
        let answer = || reference.output(invocation).map(Expected::of_output);
        if invocation.is_small() { self.answers.get(invocation.clone(), answer) } else { answer() }
    }

    fn simpler<'s>(&'s self, group: &'s Group, input: &str, mistake: &Mistake) -> Steps<'s, String> {
        let shape = group.input.as_ref().or(self.part.input.as_ref());
        // A statistic needs its sample size, and near a time limit a smaller input would fail by luck.
        let shape = shape.filter(|_| group.estimate.is_none() && self.reference.is_some());
        let steps = shape.map(|shape| shape.simpler(input)).into_iter().flatten();
        Box::new(steps.take(if mistake.reason == Reason::OutOfTime { 1 } else { usize::MAX }))
    }

    fn is_random(&self) -> bool {
        self.part.groups.iter().any(|group| self.is_statistical(group))
    }

    fn is_statistical(&self, group: &Group) -> bool {
        group.estimate.is_some()
    }
}
