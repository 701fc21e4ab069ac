//! The cases of an instructor's own assignment, made by the programs that `assignment.toml` names.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, anyhow};
use rand::Rng;
use rand_chacha::ChaCha8Rng;

use super::plug_in::CaseMaker;
use super::prepared::Reference;
use super::supplies::Supplies;
use crate::engine::author_program::{AuthorProgram, AuthorPrograms, Solving, authors_variant};
use crate::engine::execute::{BatchResults, BuildSets, Builds};
use crate::engine::program::Program;
use crate::languages::Variant;
use crate::model::input::Steps;
use crate::model::{Expected, Files, Group, Invocation, Mistake, Part, Reason, Start};
use crate::support::sync::{TryMemo, lock};

pub struct AuthoredCases<'a> {
    part: &'a Part,
    reference: Option<AuthorProgram<'a>>,
    /// The reference's builds for calls, drivers and suites.
    builds: Builds<'a>,
    /// The same builds without the main program, where importing the reference would run that.
    builds_without_main: Option<Builds<'a>>,
    data: Arc<Files>,
    /// The generator of each group that has one, by the group's id.
    generators: HashMap<&'a str, AuthorProgram<'a>>,
    /// The answers to small inputs, since shrinking asks for the same ones for every student.
    answers: TryMemo<Invocation, Expected>,
    /// What the reference did for the announced invocations that it could run together.
    batch_results: Mutex<BatchResults>,
}

impl<'a> AuthoredCases<'a> {
    pub fn new(
        programs: &AuthorPrograms<'a>,
        part: &'a Part,
        supplies: &Supplies,
        build_sets: &BuildSets,
    ) -> Result<Self> {
        let mut generators = HashMap::new();
        for group in &part.groups {
            if let Some(words) = &group.generator {
                generators.insert(group.id(), programs.prepare("generator", words)?);
            }
        }
        let as_library = build_sets.need_no_main();
        let solving = Solving {
            part,
            supplies,
            as_library,
        };
        let reference = match &part.reference {
            Some(words) if part.takes_a_program() => {
                Some(programs.prepare_reference(words, solving)?)
            }
            _ => None,
        };
        let builds_with = |retry| {
            let variant = Variant {
                as_library,
                retry,
                ..authors_variant()
            };
            Builds::new(programs.loader.toolchains, variant, build_sets.clone())
        };
        let without_main = reference.as_ref().and_then(retry_without_main);
        Ok(Self {
            part,
            reference,
            builds: builds_with(authors_variant().retry),
            builds_without_main: without_main.map(|retry| builds_with(Some(retry))),
            data: supplies.data.clone(),
            generators,
            answers: TryMemo::default(),
            batch_results: Mutex::default(),
        })
    }

    /// The reference as a program that can be graded like a student's.
    pub fn reference(&self) -> Reference<'a> {
        let Some(reference) = &self.reference else {
            return Reference::None;
        };
        // A source that is built anew would lose the arguments that the author gave it.
        let has_arguments = reference.has_own_arguments();
        let program = match &reference.source {
            Some(source) if !has_arguments || self.builds.variant.as_library => {
                Program::Source(source.clone())
            }
            _ => Program::ready("the reference", &reference.executable),
        };
        Reference::Authored(Box::new(program))
    }

    /// A random reference has no one answer, and nor has a dialogue with an interactor.
    fn has_one_answer(&self, group: &Group) -> bool {
        group.estimate.is_none() && self.part.interactor.is_none()
    }

    fn run_reference(
        &self,
        reference: &AuthorProgram<'_>,
        invocation: &Invocation,
    ) -> Result<Expected> {
        if let Some(observed) = lock(&self.batch_results).get(invocation) {
            return reference.answer_from(observed, invocation, &self.data);
        }
        let start = &invocation.start;
        let is_started_by_run = *start == Start::Main && self.part.run.is_some();
        let source = match &reference.source {
            Some(source) if self.builds.variant.as_library && !is_started_by_run => source,
            _ => return reference.run(&reference.executable, invocation, &self.data),
        };
        let run = |builds: &Builds<'_>| {
            let built = builds.executable(source, start)?;
            let executable =
                built.map_err(|error| anyhow!("the reference does not fit this case: {error}"))?;
            reference.run(&executable, invocation, &self.data)
        };
        let plain = run(&self.builds);
        let was_silent = plain.as_ref().is_ok_and(|answer| answer.stdout.is_empty());
        if *start == Start::Main || was_silent {
            return plain;
        }
        // The main program may have run on import, and printed something or failed.
        let Some(Ok(without_main)) = self.builds_without_main.as_ref().map(run) else {
            return plain;
        };
        match plain {
            Ok(plain) if !only_adds_output_of_main(&plain, &without_main, start) => Ok(plain),
            _ => Ok(without_main),
        }
    }
}

/// The kindest way to build a reference whose language runs a file when it is imported.
fn retry_without_main(reference: &AuthorProgram<'_>) -> Option<&'static str> {
    let source = reference.source.as_ref()?;
    if !source.language.tests().are_found_alone {
        return None;
    }
    Some(reference.retries.last()?.id)
}

/// Whether `plain` is the other answer with the main program's output in front, which is no part
/// of an answer. A driver that prints nothing without the main program means to run that program.
fn only_adds_output_of_main(plain: &Expected, without_main: &Expected, start: &Start) -> bool {
    let is_an_answer = matches!(start, Start::Call(_)) || !without_main.stdout.is_empty();
    is_an_answer
        && plain.returns == without_main.returns
        && plain.stdout.ends_with(&without_main.stdout)
}

impl CaseMaker for AuthoredCases<'_> {
    fn generate(&self, group: &Group, generator: &mut ChaCha8Rng) -> Result<Vec<u8>> {
        let seed = generator.random_range(0..i32::MAX);
        let invocation = Invocation {
            args: vec![seed.to_string()],
            ..Invocation::default()
        };
        let program = self.generators.get(group.id());
        program
            .context("there is no generator")?
            .output(&invocation)
    }

    fn announce(&self, group: &Group, invocations: &[&Invocation]) {
        let is_plain = self.data.is_empty() && !self.builds.variant.as_library;
        if let Some(reference) = &self.reference
            && is_plain
            && self.has_one_answer(group)
        {
            let results = reference.run_batch(invocations);
            lock(&self.batch_results).add(results);
        }
    }

    fn answer(&self, group: &Group, invocation: &Invocation) -> Result<Expected> {
        let checker_works_alone = self.part.checker.is_some() && self.reference.is_none();
        if !self.has_one_answer(group) || checker_works_alone {
            return Ok(Expected::default());
        }
        let reference = self.reference.as_ref().context(
            "it has no .ans file or other expectation, and the part has no `reference` to make one",
        )?;
        let run = || self.run_reference(reference, invocation);
        let answer = || reference.stored_answer(invocation, &self.data, run);
        if invocation.is_small() {
            self.answers.get(invocation.clone(), answer)
        } else {
            answer()
        }
    }

    fn simpler<'s>(
        &'s self,
        group: &'s Group,
        input: &str,
        mistake: &Mistake,
    ) -> Steps<'s, String> {
        let can_judge_new_inputs = self.reference.is_some() || self.part.interactor.is_some();
        let steps = match group.input.as_ref().or(self.part.input.as_ref()) {
            // An estimate needs its sample size, so it is not shrunk.
            Some(shape) if can_judge_new_inputs && group.estimate.is_none() => shape.simpler(input),
            _ => return Box::new(std::iter::empty()),
        };
        if mistake.reason == Reason::OutOfTime {
            // Only the boldest step is tried, since near the time limit an input fails by luck.
            return Box::new(steps.take(1));
        }
        Box::new(steps)
    }

    fn is_random(&self) -> bool {
        self.part
            .groups
            .iter()
            .any(|group| self.is_statistical(group))
    }

    fn is_statistical(&self, group: &Group) -> bool {
        group.estimate.is_some()
    }
}
