//! The cases of an instructor's own assignment, made by the programs that `assignment.toml` names.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use rand::Rng;
use rand_chacha::ChaCha8Rng;

use super::plug_in::CaseMaker;
use crate::engine::author_program::{AuthorProgram, AuthorPrograms};
use crate::engine::execute::{Batches, Builds};
use crate::engine::prepare::Supplies;
use crate::engine::program::{Program, needs_no_main};
use crate::languages::Variant;
use crate::model::input::Steps;
use crate::model::{Expected, Files, Group, Invocation, Mistake, Part, Reason};
use crate::support::sync::TryMemo;

pub struct AuthoredCases<'a> {
    part: &'a Part,
    reference: Option<AuthorProgram<'a>>,
    builds: Builds<'a>,
    data: Arc<Files>,
    /// By group id.
    generators: HashMap<&'a str, AuthorProgram<'a>>,
    /// Shrinking asks for the same small inputs for every student.
    answers: TryMemo<Invocation, Expected>,
}

impl<'a> AuthoredCases<'a> {
    pub fn new(
        programs: &AuthorPrograms<'a>,
        part: &'a Part,
        supplies: &Supplies,
        batches: &Batches,
    ) -> Result<Self> {
        let as_library = needs_no_main(batches);
        let prepare =
            |job, words: &Option<_>| words.as_ref().map(|words| programs.prepare(job, words)).transpose();
        let mut generators = HashMap::new();
        for group in &part.groups {
            generators
                .extend(prepare("generator", &group.generator)?.map(|generator| (group.id(), generator)));
        }
        Ok(Self {
            part,
            reference: part
                .reference
                .as_ref()
                .map(|words| programs.prepare_as("reference", words, supplies, &part.files, as_library))
                .transpose()?,
            builds: Builds::new(
                programs.toolchains(),
                Variant { as_library, is_settled: true, ..Variant::default() },
                batches.clone(),
            ),
            data: supplies.data.clone(),
            generators,
            answers: TryMemo::default(),
        })
    }

    pub fn reference(&self) -> Option<Program> {
        let reference = self.reference.as_ref()?;
        let has_arguments = reference.executable.args.len() > reference.own_arguments;
        let source = reference.source.clone().filter(|_| !has_arguments || self.builds.variant.as_library);
        Some(source.map_or_else(
            || Program::Ready("the reference".into(), Box::new(reference.executable.clone())),
            Program::Source,
        ))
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
        if group.estimate.is_some()
            || self.part.interactor.is_some()
            || self.part.checker.is_some() && self.reference.is_none()
        {
            return Ok(Expected::default());
        }
        let reference = self.reference.as_ref().context(
            "it has no .ans file or other expectation, and the part has no `reference` to make one",
        )?;
        let executable = || match reference.source.as_ref().filter(|_| self.builds.variant.as_library) {
            Some(source) => self
                .builds
                .executable(source, &invocation.start)?
                .map_err(|error| anyhow!("the reference does not fit this case: {error}")),
            None => Ok(reference.executable.clone()),
        };
        let answer = || reference.answer(executable, invocation, &self.data);
        if invocation.is_small() { self.answers.get(invocation.clone(), answer) } else { answer() }
    }

    fn simpler<'s>(&'s self, group: &'s Group, input: &str, mistake: &Mistake) -> Steps<'s, String> {
        let shape = group.input.as_ref().or(self.part.input.as_ref());
        // A statistic needs its sample size, and near a time limit a smaller input would fail by luck.
        let shape = shape.filter(|_| {
            group.estimate.is_none() && (self.reference.is_some() || self.part.interactor.is_some())
        });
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
