//! Preparing a whole assignment: each part, and then what needs all the parts to be known.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::part::prepare_part;
use super::plug_in::BuiltIn;
use super::prepared::{PreparedAssignment, PreparedGroup, PreparedPart};
use super::{command_proof, student_tests, test_list};
use crate::assignment::cases::check_data_files;
use crate::engine::author_program::AuthorPrograms;
use crate::engine::checks::DoubtedChecker;
use crate::engine::intake::USUAL_NAME;
use crate::engine::program::ProgramLoader;
use crate::engine::stats;
use crate::languages::FileTypes;
use crate::model::{Assignment, Case, Check, Part, Start};
use crate::packaging::fingerprint;
use crate::sandbox::guards::sandbox_warning;
use crate::support::paths::stem;
use crate::support::text::letters;

impl<'a> PreparedAssignment<'a> {
    /// Makes every case. Without a `seed`, the assignment's own is used.
    pub fn new(
        assignment: &'a Assignment,
        built_in: Option<&dyn BuiltIn>,
        loader: ProgramLoader<'a>,
        seed: Option<u64>,
    ) -> Result<Self> {
        check_data_files(assignment)?;
        let programs = AuthorPrograms::new(assignment, loader);
        let seed = seed.unwrap_or(assignment.config.seed);
        let mut parts = Vec::new();
        for part in &assignment.config.parts {
            parts.push(prepare_part(&programs, part, built_in, seed)?);
        }
        share_out_risk(&mut parts);
        let mut prepared = Self {
            assignment,
            types: file_types(assignment)?,
            seed,
            fingerprint: None,
            parts,
            warnings: Vec::from_iter(sandbox_warning(loader.sandbox.protections())),
        };
        for index in 0..prepared.parts.len() {
            prepared.list_tests(&programs, index)?;
            prepared.prove_commands(&programs, index)?;
            let part = &mut prepared.parts[index];
            add_versions(&programs, part)?;
            share_with_memory_groups(&mut part.groups)
                .with_context(|| format!("part `{}`", part.part.id()))?;
        }
        prepared.fingerprint =
            fingerprint::of(assignment, &prepared.cases(), &prepared.test_lists()?);
        Ok(prepared)
    }

    /// Fixes the tests of each of a part's suites, where they can be known.
    fn list_tests(&mut self, programs: &AuthorPrograms<'a>, part_index: usize) -> Result<()> {
        for index in 0..self.parts[part_index].groups.len() {
            let part = &self.parts[part_index];
            let group = &part.groups[index];
            let in_group = || format!("part `{}`, group `{}`", part.part.id(), group.group.id());
            let tests =
                test_list::find(self, programs, part_index, group).with_context(in_group)?;
            if let Some(tests) = tests {
                test_list::make_cases(&mut self.parts[part_index].groups[index], tests);
            }
        }
        Ok(())
    }

    /// Makes sure that no student loses marks by a command that the part's solution fails too.
    fn prove_commands(&mut self, programs: &AuthorPrograms<'a>, part_index: usize) -> Result<()> {
        for index in 0..self.parts[part_index].groups.len() {
            let group = &self.parts[part_index].groups[index];
            if command_proof::fails_the_solution(self, programs, part_index, group)? {
                let group = &mut self.parts[part_index].groups[index];
                group.checker = Arc::new(DoubtedChecker(group.checker.clone()));
            }
        }
        Ok(())
    }
}

/// Gives each group that grades students' own tests the programs that those are run on.
fn add_versions(programs: &AuthorPrograms<'_>, part: &mut PreparedPart<'_>) -> Result<()> {
    for index in 0..part.groups.len() {
        let group = part.groups[index].group;
        if group.student_tests.is_some() {
            let in_group = || format!("part `{}`, group `{}`", part.part.id(), group.id());
            let versions = student_tests::versions(programs, part, group).with_context(in_group)?;
            part.groups[index].versions = Some(versions);
        }
    }
    Ok(())
}

/// Divides the chance of a false alarm evenly among all the statistical cases.
fn share_out_risk(parts: &mut [PreparedPart<'_>]) {
    let mut statistical_cases = 0;
    for part in parts.iter() {
        for group in &part.groups {
            if part.maker.is_statistical(group.group) {
                statistical_cases += group.cases.len();
            }
        }
    }
    for part in parts {
        part.conditions.risk = stats::share(stats::BUDGET, statistical_cases);
    }
}

/// The kinds of file that the assignment takes, and the names that it expects them to have.
fn file_types(assignment: &Assignment) -> Result<FileTypes> {
    let config = &assignment.config;
    let required_files = config.parts.iter().flat_map(|part| &part.files);
    let mut names: Vec<_> = required_files.map(|name| stem(name)).collect();
    let student_tests = config.parts.iter().flat_map(Part::student_test_names);
    names.extend(student_tests.map(|name| stem(name)));
    names.extend(config.part_ids());
    names.push(USUAL_NAME);
    Ok(FileTypes {
        expected_names: names.into_iter().map(letters).collect(),
        ..FileTypes::of(config)?
    })
}

/// Gives each memory group the cases of all the groups, with the visible ones first.
fn share_with_memory_groups(groups: &mut [PreparedGroup<'_>]) -> Result<()> {
    let checks_memory = |group: &PreparedGroup<'_>| group.group.check == Some(Check::Memory);
    if !groups.iter().any(checks_memory) {
        return Ok(());
    }
    let mut cases: Vec<_> = groups.iter().flat_map(cases_for_memory_check).collect();
    ensure!(
        !cases.is_empty(),
        "`check = \"memory\"` needs other groups with cases to run"
    );
    cases.sort_by_key(|case| case.is_hidden);
    for group in groups {
        if checks_memory(group) {
            group.cases.extend_from_slice(&cases);
        }
    }
    Ok(())
}

/// Copies of the group's cases that can run in a build of ours, each named after the group.
fn cases_for_memory_check(group: &PreparedGroup<'_>) -> Vec<Case> {
    let mut cases = Vec::new();
    for case in &group.cases {
        let start = &case.invocation.start;
        let runs_our_build = *start != Start::Nothing && !start.is_command();
        if runs_our_build && !group.group.timeout_is_note.contains(&case.name) {
            cases.push(Case {
                name: format!("{}/{}", group.group.id(), case.name),
                weight: None,
                hint: None,
                ..case.clone()
            });
        }
    }
    cases
}
