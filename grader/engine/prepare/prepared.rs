//! What preparing gives: an assignment, its parts and their groups, ready to grade with.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::sync::Arc;

use anyhow::Result;

use super::plug_in::CaseMaker;
use super::supplies::Supplies;
use super::versions::{MUTANT_LIST, Versions};
use crate::assignment::cases as written;
use crate::engine::author_program::key_of_files;
use crate::engine::checks::Checker;
use crate::engine::execute::{AllowedEndings, BuildSets, CaseRun, Conditions};
use crate::engine::program::Program;
use crate::languages::FileTypes;
use crate::model::{
    Assignment, Case, CheckResult, Files, Group, ListedTest, MarksPer, Part, Policy, Start,
};
use crate::sandbox::Sandbox;
use crate::submission::Intake;
use crate::support::cache::Key;

pub struct PreparedAssignment<'a> {
    pub assignment: &'a Assignment,
    pub types: FileTypes,
    pub seed: u64,
    /// The short hash of what a bundle of the whole assignment checks.
    pub fingerprint: Option<String>,
    pub parts: Vec<PreparedPart<'a>>,
    /// These go into every report.
    pub warnings: Vec<String>,
}

pub struct PreparedPart<'a> {
    pub part: &'a Part,
    pub policy: &'a Policy,
    pub conditions: Conditions<'a>,
    pub maker: Arc<dyn CaseMaker + 'a>,
    pub groups: Vec<PreparedGroup<'a>>,
    pub reference: Reference<'a>,
    pub build_sets: BuildSets,
    pub supplies: Supplies,
    /// The names of the files that the cases expect a program to write.
    pub written_names: BTreeSet<String>,
    /// This is false for a part that is prepared only to tell a submission's files apart.
    pub is_graded: bool,
    /// Whether the part's one case is an input that the user gave, which is not to be shrunk.
    pub is_typed: bool,
}

/// The program that is known to solve a part.
pub enum Reference<'a> {
    None,
    /// The author's own program.
    Authored(Box<Program>),
    /// The `reference` binary, with this argument.
    BuiltIn(&'a str),
}

pub struct PreparedGroup<'a> {
    pub group: &'a Group,
    pub cases: Vec<Case>,
    pub checker: Arc<dyn Checker + 'a>,
    pub marks: MarksPer,
    /// How the cases start the program, unless they are calls.
    pub start: Start,
    /// The tests of the group's suite, where they are known before a student's run.
    pub tests: Option<Vec<ListedTest>>,
    /// What a student's own tests are run on, if the group grades those. It then has no cases.
    pub versions: Option<Versions>,
    /// Whether a built-in assignment says that the group only forbids something.
    pub is_a_ban: bool,
}

impl PreparedAssignment<'_> {
    /// How the author's example solutions and starter code are taken in.
    pub fn intake_of_examples<'s>(&'s self, sandbox: &'s dyn Sandbox) -> Intake<'s> {
        Intake {
            scratch: sandbox.scratch(),
            types: &self.types,
            executables: false,
        }
    }

    /// The files that list the suites' tests and the mutants, for a copy of the assignment without its solutions.
    pub fn test_lists(&self) -> Result<Files> {
        let mut files = Files::new();
        for part in &self.parts {
            for group in &part.groups {
                let folder = written::folder(part.part, group.group);
                if let Some(tests) = &group.tests {
                    let path = format!("{folder}{}", written::TEST_LIST);
                    files.insert(path, serde_json::to_vec_pretty(tests)?);
                }
                if let Some(versions) = &group.versions
                    && let Some(mutants) = &versions.mutants
                {
                    let path = format!("{folder}{MUTANT_LIST}");
                    files.insert(path, serde_json::to_vec(mutants)?);
                }
            }
        }
        Ok(files)
    }

    /// Each case that runs a program, with its path `PART/GROUP/NAME`.
    /// A group with a `check` is left out, since it only repeats the cases of others.
    pub fn cases(&self) -> Vec<(String, &Case)> {
        let mut cases = Vec::new();
        for part in &self.parts {
            for group in &part.groups {
                for case in &group.cases {
                    if case.invocation.start != Start::Nothing && group.group.check.is_none() {
                        let path = format!("{}/{}/{}", part.part.id(), group.group.id(), case.name);
                        cases.push((path, case));
                    }
                }
            }
        }
        cases
    }

    /// A key for all that a mark depends on, except the submission, its toolchain and the sandbox.
    pub fn key(&self) -> Key {
        let mut key = key_of_files("result", self.assignment);
        for (_, case) in self.cases() {
            case.hash(&mut key);
        }
        key.and(self.seed.to_le_bytes())
    }
}

impl PreparedPart<'_> {
    /// The cases that feedback may draw on.
    pub fn visible_cases(&self) -> impl Iterator<Item = &Case> {
        let visible_groups = self.groups.iter().filter(|group| !group.group.hidden);
        let cases = visible_groups.flat_map(|group| &group.cases);
        cases.filter(|case| !case.is_hidden)
    }
}

impl PreparedGroup<'_> {
    /// Has the group's checker judge one case, by the runs that it makes through `run`.
    pub fn check(&self, run: &CaseRun<'_>, case: &Case) -> CheckResult {
        let expected = &case.expected;
        run.allowed_endings.set(AllowedEndings {
            status: Some(expected.exit_status.unwrap_or(expected.usual_status)),
            exception: expected.raises.is_some(),
            failure: expected.must_fail,
        });
        run.conclude(self.checker.check(run, self.group, case))
    }
}
