//! One group's cases: the written ones, then the generated ones, each with what is expected of it.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result, bail, ensure};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::plug_in::CaseMaker;
use crate::assignment::cases::{self, WrittenCase};
use crate::engine::checks::value;
use crate::model::values::bytes;
use crate::model::{
    Assignment, Case, Check, Expected, Group, Invocation, Likeness, MAX_CASE_BYTES, Part, Start,
    literal,
};
use crate::support::picture::{Picture, is_picture};
use crate::support::random::seeded;
use crate::support::text::{quote, thousands};

/// A generator may repeat itself this often before its group is taken to have no more inputs.
const MAX_REPEATS: usize = 200;

/// Makes the cases of one group.
pub struct GroupCases<'a> {
    assignment: &'a Assignment,
    maker: &'a dyn CaseMaker,
    part: &'a Part,
    group: &'a Group,
    start: &'a Start,
    /// The size of the inputs and the answers that have been made so far.
    made_bytes: AtomicU64,
}

impl<'a> GroupCases<'a> {
    pub fn new(
        assignment: &'a Assignment,
        maker: &'a dyn CaseMaker,
        part: &'a Part,
        group: &'a Group,
        start: &'a Start,
    ) -> Self {
        Self {
            assignment,
            maker,
            part,
            group,
            start,
            made_bytes: AtomicU64::new(0),
        }
    }

    /// Adds the generated cases to those that the author wrote, and completes them all.
    pub fn make(&self, mut all: Vec<WrittenCase>, seed: u64) -> Result<Vec<Case>> {
        let group = self.group;
        let folder = cases::folder(self.part, group);
        if group.manual {
            ensure!(
                all.is_empty(),
                "it is `manual`, so the cases in {folder} would never run"
            );
            return Ok(Vec::new());
        }
        if group.student_tests.is_some() {
            ensure!(
                all.is_empty(),
                "it has `student_tests`, so the cases in {folder} would never run"
            );
            return Ok(Vec::new());
        }
        for name in &group.timeout_is_note {
            ensure!(
                all.iter().any(|written| written.case.name == *name),
                "`timeout_is_note` names `{name}`, but there is no {folder}{name}.in"
            );
        }
        let generated = self.generate(&all, seeded(seed, &folder))?;
        all.extend(generated);
        if all.is_empty() && (group.estimate.is_some() || group.driver.is_some()) {
            all.push(self.unanswered_case("no-input".into(), Vec::new()));
        }
        if group.rules.is_some() || group.check == Some(Check::Warnings) {
            all.insert(0, cases::without_output("source", Start::Nothing, group));
        }
        ensure!(
            !all.is_empty() || group.check.is_some(),
            "it has no cases: add a [[part.group.case]] or {folder}NAME.in, or set `generate`"
        );
        ensure!(
            all.is_empty() || all.iter().any(|written| written.case.weight() > 0.0),
            "each of its cases has `weight = 0`, so none could earn its points"
        );
        let unanswered = all.iter().filter(|written| written.needs_answer);
        let invocations: Vec<_> = unanswered.map(|written| &written.case.invocation).collect();
        self.maker.announce(group, &invocations);
        // All are completed before any error is looked at, so the error is always the first case's.
        let completed: Vec<_> = all
            .into_par_iter()
            .map(|written| self.complete(written))
            .collect();
        completed.into_iter().collect()
    }

    /// As many cases as the group asks for, each with an input that no other case has.
    fn generate(
        &self,
        written: &[WrittenCase],
        mut generator: ChaCha8Rng,
    ) -> Result<Vec<WrittenCase>> {
        let mut seen: HashSet<_> = written
            .iter()
            .map(|written| blake3::hash(&written.case.invocation.stdin))
            .collect();
        let mut generated = Vec::new();
        let mut made = 0;
        let mut repeats = 0;
        while made < self.group.generate && repeats < MAX_REPEATS {
            let input = self.generate_input(&mut generator)?;
            self.ensure_room()?;
            self.count_bytes(&input);
            if seen.insert(blake3::hash(&input)) {
                made += 1;
                generated.push(self.unanswered_case(format!("generated-{made:03}"), input));
            } else {
                repeats += 1;
            }
        }
        Ok(generated)
    }

    /// The group's own generator comes before any description of the input.
    fn generate_input(&self, generator: &mut ChaCha8Rng) -> Result<Vec<u8>> {
        match self.group.input.as_ref().or(self.part.input.as_ref()) {
            Some(shape) if self.group.generator.is_none() => {
                Ok(shape.generate(generator).into_bytes())
            }
            _ => self.maker.generate(self.group, generator),
        }
    }

    fn unanswered_case(&self, name: String, stdin: Vec<u8>) -> WrittenCase {
        let case = Case {
            name,
            invocation: Invocation {
                stdin,
                start: self.start.clone(),
                ..Invocation::default()
            },
            expected: Expected::default(),
            is_hidden: self.group.hidden,
            weight: None,
            hint: None,
        };
        WrittenCase {
            case,
            needs_answer: true,
        }
    }

    fn count_bytes(&self, made: &[u8]) {
        self.made_bytes
            .fetch_add(made.len() as u64, Ordering::Relaxed);
    }

    fn ensure_room(&self) -> Result<()> {
        ensure!(
            self.made_bytes.load(Ordering::Relaxed) <= MAX_CASE_BYTES,
            "its cases take more than {} MiB, the limit; lower `generate`",
            MAX_CASE_BYTES >> 20
        );
        Ok(())
    }

    /// Gives a case its answer if it needs one, and fails if no program could pass it.
    fn complete(&self, written: WrittenCase) -> Result<Case> {
        let WrittenCase {
            mut case,
            needs_answer,
        } = written;
        let has_reference = self.part.reference.is_some();
        let can_answer = has_reference || self.assignment.config.builtin.is_some();
        let expects_something =
            case.expected.exit_status.is_some() || !case.expected.files.is_empty();
        // A case that expects nothing needs a reference, and asking for its answer says so.
        if needs_answer && (can_answer || !expects_something) {
            self.ensure_room()?;
            case.expected = self
                .answered(&case)
                .with_context(|| format!("case `{}`", case.name))?;
            for made in case.expected.files.values().chain([&case.expected.stdout]) {
                self.ensure_room()?;
                self.count_bytes(made);
            }
        }
        if let Some(problem) = case.expected.returns.as_deref().and_then(literal::problem) {
            bail!("case `{}`: {problem}", case.name);
        }
        if has_reference && !needs_answer {
            self.ensure_reference_agrees(&case)?;
        }
        self.ensure_within_limits(&case)?;
        for (path, contents) in &case.expected.files {
            if is_picture(path, contents)
                && let Err(error) = Picture::decode(contents)
            {
                bail!(
                    "case `{}`: the expected picture {path} cannot be used: {error}",
                    case.name
                );
            }
        }
        Ok(case.watching_files())
    }

    /// What the case says to expect, and for the rest what the reference does.
    fn answered(&self, case: &Case) -> Result<Expected> {
        let stated = &case.expected;
        let mut answer = self.maker.answer(self.group, &case.invocation)?;
        let usual_status = answer.usual_status;
        answer.exit_status = match stated.exit_status {
            Some(status) if status != usual_status => {
                bail!("its `exit_status` is {status}, but the reference ends with {usual_status}")
            }
            Some(status) => Some(status),
            // Where the reference only fails, in silence, failing is all that there is to expect.
            None if usual_status != 0 && answer.stdout.is_empty() => Some(usual_status),
            None => None,
        };
        if !stated.files.is_empty() {
            answer.files = stated.files.clone();
        }
        Ok(answer)
    }

    /// A `returns` such as `LIMIT` may be how an object prints, or a name that nothing works out.
    /// Fails if the reference shows it to be the second.
    fn ensure_reference_agrees(&self, case: &Case) -> Result<()> {
        let Some(wanted) = case.expected.returns.as_deref().map(str::trim) else {
            return Ok(());
        };
        if !literal::depends_on_the_program(wanted) {
            return Ok(());
        }
        // A reference need not answer the cases that give their own answers.
        let answer = self.maker.answer(self.group, &case.invocation).ok();
        let Some(returned) = answer.and_then(|answer| answer.returns) else {
            return Ok(());
        };
        // The author's spelling may be that of any language, so each reading of it is tried.
        let agrees = |braces| {
            let likeness = Likeness {
                tolerance: value::tolerance(&self.assignment.config.policy.for_group(self.group)),
                has_numeric_truths: true,
                braces,
            };
            literal::is_right(wanted, &returned, likeness)
        };
        ensure!(
            agrees(literal::Braces::Collections) || agrees(literal::Braces::Objects),
            "case `{}`: `returns` is {}, but the reference returns {}; \
             write that, or leave `returns` out",
            case.name,
            quote(wanted),
            quote(&literal::shown(&returned))
        );
        Ok(())
    }

    /// Fails if a right program would be stopped for printing or writing too much.
    fn ensure_within_limits(&self, case: &Case) -> Result<()> {
        let limits = &self.assignment.config.limits;
        let ensure_fits = |size: usize, key: &str, limit| {
            ensure!(
                size as u64 <= bytes(limit),
                "what `{}` expects takes {} bytes, more than `{key} = {limit}` allows",
                case.name,
                thousands(size as u64)
            );
            Ok(())
        };
        let must_print_the_answer = self.part.checker.is_none()
            && self.part.interactor.is_none()
            && self.group.estimate.is_none();
        if must_print_the_answer {
            ensure_fits(
                case.expected.stdout.len(),
                "output_mib",
                limits.output_mib.0,
            )?;
        }
        let mut written_bytes = 0;
        for (path, contents) in &case.expected.files {
            if !case.invocation.files.contains_key(path) {
                written_bytes += contents.len();
            }
        }
        ensure_fits(written_bytes, "files_mib", limits.files_mib.0)
    }
}
