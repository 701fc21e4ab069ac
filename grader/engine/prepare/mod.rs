//! An assignment made ready for one seed: every case with its expected output, made once.

mod authored;
mod cases;
mod plug_in;

use std::hash::Hash;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use self::authored::AuthoredCases;
use super::author_program::AuthorPrograms;
use super::checks::{self, Checker};
use super::execute::Conditions;
use super::program::ProgramLoader;
use super::stats;
use crate::engine::execute::CaseRun;
use crate::languages::FileTypes;
use crate::model::{Assignment, Case, CheckResult, Group, Invocation, Part, Policy};
use crate::sandbox::Executable;
use crate::sandbox::guards::sandbox_warning;
use crate::support::cache::Key;

pub use self::plug_in::*;

pub struct PreparedAssignment<'a> {
    pub assignment: &'a Assignment,
    pub types: FileTypes,
    pub seed: u64,
    pub parts: Vec<PreparedPart<'a>>,
    /// For every report.
    pub warnings: Vec<String>,
}

pub struct PreparedPart<'a> {
    pub part: &'a Part,
    pub policy: &'a Policy,
    pub conditions: Conditions<'a>,
    pub maker: Arc<dyn CaseMaker + 'a>,
    pub groups: Vec<PreparedGroup<'a>>,
    pub reference: Reference<'a>,
    /// False for a part that is prepared only to tell the files apart.
    pub is_graded: bool,
    /// Its one case was asked for, so it is not shrunk.
    pub is_typed: bool,
}

pub enum Reference<'a> {
    None,
    Own(Executable),
    /// The `reference` binary, with this argument.
    BuiltIn(&'a str),
}

pub struct PreparedGroup<'a> {
    pub group: &'a Group,
    pub cases: Vec<Case>,
    pub checker: Arc<dyn Checker + 'a>,
}

impl<'a> PreparedAssignment<'a> {
    pub fn new(
        assignment: &'a Assignment,
        built_in: Option<&dyn BuiltIn>,
        loader: ProgramLoader<'a>,
        seed: Option<u64>,
    ) -> Result<Self> {
        cases::check_data_files(assignment)?;
        let (config, programs) = (&assignment.config, AuthorPrograms::new(assignment, loader));
        let seed = seed.unwrap_or(config.seed);
        let prepare = |part| PreparedPart::new(assignment, part, built_in, &programs, seed);
        let mut parts: Vec<_> = config.parts.iter().map(prepare).collect::<Result<_>>()?;
        let statistical = parts
            .iter()
            .flat_map(|part| part.groups.iter().filter(|group| part.maker.is_statistical(group.group)));
        let risk = stats::share(stats::BUDGET, statistical.map(|group| group.cases.len()).sum());
        parts.iter_mut().for_each(|part| part.conditions.risk = risk);
        let warnings = sandbox_warning(loader.sandbox.protections()).into_iter().collect();
        Ok(Self { assignment, types: FileTypes::of(&config.build)?, seed, parts, warnings })
    }

    /// Grades one part alone; with `group`, one of its groups; with `input`, that input in place of the cases.
    pub fn narrow(&mut self, part: &Part, group: Option<&str>, input: Option<&str>) -> Result<()> {
        for prepared in &mut self.parts {
            prepared.is_graded = prepared.part.id() == part.id();
            if !prepared.is_graded || group.is_none() && input.is_none() {
                continue;
            }
            let wanted = group.unwrap_or(part.groups[0].id());
            prepared.groups.retain(|group| group.group.id() == wanted);
            let Some(group) = prepared.groups.first_mut() else {
                let ids: Vec<_> = part.groups.iter().map(Group::id).collect();
                bail!("part `{}` has no group `{wanted}`; it has {}", part.id(), ids.join(", "));
            };
            if let Some(input) = input {
                // As at a keyboard, the last line ends too.
                let end = if input.is_empty() || input.ends_with('\n') { "" } else { "\n" };
                let invocation = Invocation::of_input(format!("{input}{end}"));
                let expected = prepared
                    .maker
                    .answer(group.group, &invocation)
                    .context("the reference refuses this input")?;
                prepared.is_typed = true;
                group.cases = vec![Case { name: "typed".into(), invocation, expected }];
            }
        }
        Ok(())
    }

    /// Each case, with its path `PART/GROUP/NAME`.
    pub fn cases(&self) -> Vec<(String, &Case)> {
        let mut cases = Vec::new();
        for part in &self.parts {
            for group in &part.groups {
                let path = |case: &Case| format!("{}/{}/{}", part.part.id(), group.group.id(), case.name);
                cases.extend(group.cases.iter().map(|case| (path(case), case)));
            }
        }
        cases
    }

    /// All that a mark depends on, but for the submission, its toolchain and the sandbox.
    pub fn key(&self) -> Key {
        let files = self.assignment.files.iter().chain(&self.assignment.outside_files);
        let mut key = Key::new("result").and_all(files.flat_map(|(path, bytes)| [path.as_bytes(), bytes]));
        self.cases().iter().for_each(|(_, case)| case.hash(&mut key));
        key.and(self.seed.to_le_bytes())
    }
}

impl<'a> PreparedPart<'a> {
    fn new(
        assignment: &'a Assignment,
        part: &'a Part,
        built_in: Option<&dyn BuiltIn>,
        programs: &AuthorPrograms<'a>,
        seed: u64,
    ) -> Result<Self> {
        let (policy, in_part) = (&assignment.config.policy, || format!("part `{}`", part.id()));
        let plug_in =
            built_in.map(|built_in| built_in.part(part, policy)).transpose().with_context(in_part)?;
        let (maker, reference): (Arc<dyn CaseMaker>, _) = match plug_in.clone().zip(built_in) {
            Some((plug_in, built_in)) => (plug_in, Reference::BuiltIn(built_in.reference_argument(part))),
            None => {
                let authored = AuthoredCases::new(programs, part).with_context(in_part)?;
                let reference = authored.reference().map_or(Reference::None, Reference::Own);
                (Arc::new(authored), reference)
            }
        };
        let prepare = |group: &'a Group| -> Result<_> {
            let checker: Arc<dyn Checker> = match &plug_in {
                Some(plug_in) => plug_in.clone(),
                None => checks::for_group(programs, policy, part, group).with_context(in_part)?,
            };
            let cases = cases::of_group(&assignment.files, &*maker, part, group, seed).and_then(|cases| {
                let is_compared = part.checker.is_none() && group.estimate.is_none();
                cases
                    .iter()
                    .filter(|_| is_compared)
                    .try_for_each(|case| cases::ensure_printable(case, &assignment.config.limits))?;
                Ok(cases)
            });
            Ok(PreparedGroup {
                group,
                checker,
                cases: cases.with_context(|| format!("{}, group `{}`", in_part(), group.id()))?,
            })
        };
        let groups = part.groups.iter().map(prepare).collect::<Result<_>>()?;
        let conditions = Conditions {
            time_limit: assignment.seconds(part).duration(),
            limits: &assignment.config.limits,
            exit_rule: policy.exit_status,
            seed,
            is_own_seed: seed == assignment.config.seed,
            risk: 0.0,
        };
        Ok(Self { part, policy, conditions, maker, groups, reference, is_graded: true, is_typed: false })
    }
}

impl PreparedGroup<'_> {
    pub fn check(&self, run: &CaseRun<'_>, case: &Case) -> CheckResult {
        run.conclude(self.checker.check(run, self.group, case))
    }
}
