//! A `[[part.group]]` table, which describes a set of cases that carries points.

use serde::Deserialize;
use toml::Spanned;

use super::case_keys::CaseKeys;
use super::estimate::Estimate;
use super::faulty::Faulty;
use super::input::Shape;
use super::pattern::Pattern;
use super::pictures::PictureTolerance;
use super::policy::{Comparison, MarksPer, Policy, Tolerance};
use super::rubric::{Criterion, rubric_problem};
use super::rules::Rules;
use super::suite::Telling;
use super::values::{Id, Points, Word, Words};
use crate::support::paths::{bare, followed};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Group {
    pub id: Spanned<Id>,
    title: Option<String>,
    /// These points are relative to the other groups'. `Part::points_of` gives what the group is worth.
    pub(super) points: Points,
    #[serde(default)]
    pub samples: bool,
    #[serde(default)]
    pub hidden: bool,
    #[serde(default)]
    pub generate: u32,
    pub input: Option<Shape>,
    pub generator: Option<Words>,
    #[serde(default)]
    pub timeout_is_note: Vec<String>,
    pub estimate: Option<Estimate>,
    #[serde(default, rename = "case")]
    pub cases: Vec<Spanned<CaseKeys>>,
    pub driver: Option<Spanned<String>>,
    pub suite: Option<Spanned<String>>,
    pub doctests: Option<Spanned<String>>,
    /// The names of the tests that count. Without any, all of the group's tests do.
    #[serde(default)]
    pub only: Vec<String>,
    pub command: Option<String>,
    /// A folder of checks that check50 runs.
    pub check50: Option<Spanned<String>>,
    /// The path at which `command` leaves its report.
    pub results: Option<String>,
    /// Finds the score in what `command` prints.
    pub score: Option<Pattern>,
    /// The most that `score` can be, if that is not the group's points.
    pub out_of: Option<Points>,
    /// The name of the file of tests that students write. `command`, if it is given, runs those.
    pub student_tests: Option<String>,
    pub faulty: Option<Faulty>,
    pub rules: Option<Rules>,
    pub check: Option<Check>,
    /// Which blocks count as leaks under `Check::Memory`.
    pub leaks: Option<Leaks>,
    /// The compiler's flags for `Check::Warnings`.
    pub warnings: Option<Vec<String>>,
    pub marks: Option<MarksPer>,
    pub comparison: Option<Comparison>,
    pub tolerance: Option<Tolerance>,
    pub picture_tolerance: Option<PictureTolerance>,
    /// The ids of the part's groups that must be won before this one earns anything.
    #[serde(default)]
    pub requires: Vec<String>,
    /// What a student is told on failing a case that has no hint of its own.
    pub hint: Option<Word>,
    /// These are passed to the Kattis comparison, the checker or the interactor.
    #[serde(default)]
    pub validator_flags: Vec<String>,
    #[serde(default)]
    pub extra_credit: bool,
    /// Whether a person marks the group.
    #[serde(default)]
    pub manual: bool,
    /// The rubric of a manual group.
    #[serde(default, rename = "criterion")]
    pub criteria: Vec<Criterion>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Check {
    Memory,
    Warnings,
}

/// Which of the blocks that a program has not released at its end count as leaks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Leaks {
    /// Those that nothing points to.
    #[default]
    Lost,
    All,
}

impl Group {
    /// Returns the path of the group's driver or of its tests.
    pub fn code(&self) -> Option<&Spanned<String>> {
        self.driver
            .as_ref()
            .or(self.suite.as_ref())
            .or(self.doctests.as_ref())
            .or(self.check50.as_ref())
    }

    /// Returns the path that `code` gives, without a `./` before it or a `/` after it.
    pub fn code_path(&self) -> Option<&str> {
        self.code().map(|path| bare(path.get_ref()))
    }

    /// Returns the folder of the group's checks for check50. It is empty for the assignment's own folder.
    pub fn check50_folder(&self) -> Option<String> {
        followed(self.check50.as_ref()?.get_ref())
    }

    /// Returns how the group's `command` says what it found.
    pub fn telling(&self) -> Telling {
        match (&self.results, &self.score) {
            (Some(pattern), _) => Telling::Reports(pattern.clone()),
            (None, Some(pattern)) => Telling::Score {
                pattern: pattern.clone().into(),
                out_of: self.out_of.unwrap_or(self.points).0,
            },
            (None, None) => Telling::ExitStatus,
        }
    }

    /// Whether the group's tests build the student's program themselves.
    pub fn builds_for_itself(&self) -> bool {
        // A `command` beside `student_tests` runs those on the reference, and not on the student's program.
        let has_command = self.command.is_some() && self.student_tests.is_none();
        has_command || self.check50.is_some()
    }

    /// Whether the group runs a program that the language's own build has to make.
    pub(super) fn needs_program(&self) -> bool {
        let is_only_rules = self.rules.is_some() && self.cases.is_empty() && self.code().is_none();
        !self.builds_for_itself()
            && self.student_tests.is_none()
            && !self.manual
            && self.check.is_none()
            && !is_only_rules
    }

    /// Says what is wrong with the group's rubric, if anything is.
    pub fn rubric_problem(&self) -> Option<String> {
        if self.criteria.is_empty() {
            return None;
        }
        if !self.manual {
            return Some("a `criterion` needs `manual = true`".into());
        }
        rubric_problem(&self.criteria, self.points.0)
    }

    /// Whether the group states how its outputs are compared.
    pub fn states_comparison(&self) -> bool {
        self.comparison.is_some() || self.tolerance.is_some()
    }

    /// Whether the group's cases are the course's own tests.
    pub fn has_tests(&self) -> bool {
        self.suite.is_some() || self.doctests.is_some() || self.builds_for_itself()
    }

    pub fn id(&self) -> &str {
        &self.id.get_ref().0
    }

    pub fn title(&self) -> &str {
        self.title.as_deref().unwrap_or(self.id())
    }
}

impl Policy {
    /// Returns the policy with the comparison and the tolerance that `group` states.
    pub fn for_group(&self, group: &Group) -> Self {
        Self {
            comparison: group.comparison.unwrap_or(self.comparison),
            tolerance: group.tolerance.clone().or(self.tolerance.clone()),
            picture_tolerance: group.picture_tolerance.unwrap_or(self.picture_tolerance),
            ..*self
        }
    }
}
