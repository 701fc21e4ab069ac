//! Preparing one part: how its cases start a program, who makes them, and who checks them.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::authored::AuthoredCases;
use super::cases::GroupCases;
use super::model_solution;
use super::plug_in::{BuiltIn, CaseMaker};
use super::prepared::{PreparedGroup, PreparedPart, Reference};
use super::supplies::Supplies;
use crate::assignment::cases::{self as written, WrittenCase};
use crate::assignment::{author_code, ensure_calls_are_possible};
use crate::engine::author_program::AuthorPrograms;
use crate::engine::checks::{self, Checker};
use crate::engine::execute::{BuildSets, Conditions, language_of_code};
use crate::engine::shell;
use crate::model::{Group, MarksPer, Part, Policy, Start};
use crate::support::paths::file_name;

/// What the author wrote for one group.
struct WrittenGroup<'a> {
    group: &'a Group,
    start: Start,
    cases: Vec<WrittenCase>,
}

pub fn prepare_part<'a>(
    programs: &AuthorPrograms<'a>,
    part: &'a Part,
    built_in: Option<&dyn BuiltIn>,
    seed: u64,
) -> Result<PreparedPart<'a>> {
    let assignment = programs.assignment;
    let policy = &assignment.config.policy;
    let in_part = || format!("part `{}`", part.id());
    let in_group = |group: &Group| format!("{}, group `{}`", in_part(), group.id());

    let plug_in = match built_in {
        Some(built_in) => Some(built_in.part(part, policy).with_context(in_part)?),
        None => None,
    };
    let supplies = Supplies::of(assignment, part).with_context(in_part)?;
    shell::ensure_tools(part, &supplies.known).with_context(in_part)?;
    let mut written_groups = Vec::new();
    for group in &part.groups {
        let written = read_group(programs, part, &supplies, group);
        written_groups.push(written.with_context(|| in_group(group))?);
    }
    let build_sets = build_sets(&written_groups);
    ensure!(
        part.build.is_none() || part.run.is_some() || !build_sets.has_set_for(&Start::Main),
        "{}: it has a `build`, so its cases need a `run` that starts the program",
        in_part()
    );

    let maker: Arc<dyn CaseMaker>;
    let reference;
    if let (Some(built_in), Some(plug_in)) = (built_in, &plug_in) {
        reference = Reference::BuiltIn(built_in.reference_argument(part));
        maker = plug_in.clone();
    } else {
        let authored =
            AuthoredCases::new(programs, part, &supplies, &build_sets).with_context(in_part)?;
        reference = authored.reference();
        maker = Arc::new(authored);
    }

    let mut groups = Vec::new();
    for WrittenGroup {
        group,
        start,
        cases,
    } in written_groups
    {
        let plug_in = plug_in.clone().map(|plug_in| plug_in as Arc<dyn Checker>);
        let checker =
            checks::for_group(programs, policy, part, group, plug_in).with_context(in_part)?;
        let cases = GroupCases::new(assignment, &*maker, part, group, &start).make(cases, seed);
        groups.push(PreparedGroup {
            group,
            checker,
            cases: cases.with_context(|| in_group(group))?,
            marks: marks_per(group, policy),
            start,
            tests: None,
            versions: None,
            is_a_ban: maker.is_a_ban(group),
        });
    }
    Ok(PreparedPart {
        part,
        policy,
        conditions: Conditions {
            time_limit: assignment.seconds(part).duration(),
            limits: &assignment.config.limits,
            exit_rule: policy.exit_status,
            seed,
            // The risk is shared out once the cases of all the parts are known.
            risk: 0.0,
        },
        maker,
        written_names: written_names(&groups),
        groups,
        reference,
        build_sets,
        supplies,
        is_graded: true,
        is_typed: false,
    })
}

fn read_group<'a>(
    programs: &AuthorPrograms<'_>,
    part: &Part,
    supplies: &Supplies,
    group: &'a Group,
) -> Result<WrittenGroup<'a>> {
    let start = author_code::start(programs.assignment, part, group)?;
    if let Start::Tests(suite, _) = &start
        && let Some(language) = language_of_code(&start)
    {
        let toolchain = programs.loader.toolchains.of(language)?;
        toolchain.ensure_framework(suite, &supplies.code)?;
    }
    let start = model_solution::without_model(programs, part, supplies, start)?;
    let cases = written::read(programs.assignment, part, group, &start)?;
    let is_call = |written: &WrittenCase| matches!(written.case.invocation.start, Start::Call(_));
    if cases.iter().any(is_call) {
        ensure_calls_are_possible(&programs.assignment.config, part)?;
    }
    Ok(WrittenGroup {
        group,
        start,
        cases,
    })
}

impl WrittenGroup<'_> {
    /// The start of each written case, and that of the cases which are yet to be made.
    fn starts(&self) -> Vec<&Start> {
        let mut starts: Vec<_> = self
            .cases
            .iter()
            .map(|written| &written.case.invocation.start)
            .collect();
        let group = self.group;
        if group.generate > 0 || group.estimate.is_some() || group.driver.is_some() {
            starts.push(&self.start);
        }
        starts
    }
}

/// Starts that are built together.
struct BuildSet {
    is_hidden: bool,
    starts: Vec<Start>,
}

/// Sorts the groups' starts into sets. Calls are built together, and any other start by itself.
/// A hidden group's calls never share a program with those that students see.
fn build_sets(groups: &[WrittenGroup<'_>]) -> BuildSets {
    let is_call = |start: &Start| matches!(start, Start::Call(_));
    let mut sets: Vec<BuildSet> = Vec::new();
    let mut seen = HashSet::new();
    for written in groups {
        let is_hidden = written.group.hidden;
        for start in written.starts() {
            if *start == Start::Nothing || !seen.insert(start) {
                continue;
            }
            let takes_it = |set: &&mut BuildSet| {
                is_call(start) && is_call(&set.starts[0]) && set.is_hidden == is_hidden
            };
            match sets.iter_mut().find(takes_it) {
                Some(set) => set.starts.push(start.clone()),
                None => sets.push(BuildSet {
                    is_hidden,
                    starts: vec![start.clone()],
                }),
            }
        }
    }
    BuildSets::new(sets.into_iter().map(|set| set.starts).collect())
}

/// A rule or a check is kept or broken as a whole, unless its group says otherwise.
fn marks_per(group: &Group, policy: &Policy) -> MarksPer {
    match group.marks {
        Some(stated) => stated,
        None if group.rules.is_some() || group.check.is_some() => MarksPer::Group,
        None if group.check50.is_some() || group.score.is_some() => MarksPer::Case,
        None if group.student_tests.is_some() => MarksPer::Case,
        None => policy.marks,
    }
}

/// The names of the files that some case expects, and does not itself give to the program.
fn written_names(groups: &[PreparedGroup<'_>]) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for case in groups.iter().flat_map(|group| &group.cases) {
        for path in case.expected.files.keys() {
            if !case.invocation.files.contains_key(path) {
                names.insert(file_name(path).to_owned());
            }
        }
    }
    names
}
