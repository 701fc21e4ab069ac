//! The keys of `assignment.toml`. `docs/assignment-toml.md` describes each.

use serde::Deserialize;
use toml::Spanned;

use super::LatePolicy;
use super::declarations::Declarations;
use super::estimate::Estimate;
use super::input::Shape;
use super::pictures::PictureTolerance;
use super::settings::BuildSettings;
use super::values::{Id, Mebibytes, MemoryMebibytes, Points, Seconds, Within, Word, Words};
use crate::model::{CaseKeys, Criterion, Faulty, Rules, rubric_problem};
use crate::support::paths::followed;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    /// The format is checked before the rest of the file is read, so nothing reads this field.
    #[serde(rename = "format")]
    _format: u32,
    pub name: Id,
    pub title: Option<String>,
    #[serde(default = "default_seed")]
    pub seed: u64,
    /// The built-in assignment whose reference, generator and hints are used.
    pub builtin: Option<Spanned<String>>,
    /// More files and folders for the assignment's own programs to read.
    #[serde(default)]
    pub include: Vec<String>,
    #[serde(default)]
    pub build: BuildSettings,
    #[serde(default, rename = "language")]
    pub languages: Declarations,
    #[serde(default)]
    pub limits: StatedLimits,
    #[serde(default)]
    pub policy: Policy,
    pub late: Option<LatePolicy>,
    #[serde(rename = "part")]
    pub parts: Vec<Part>,
}

impl Config {
    pub fn part_ids(&self) -> Vec<&str> {
        self.parts.iter().map(Part::id).collect()
    }

    /// Returns the path of each faulty version, or of the folder that holds them.
    pub fn faulty_paths(&self) -> impl Iterator<Item = &Spanned<String>> {
        let groups = self.parts.iter().flat_map(|part| &part.groups);
        groups
            .flat_map(|group| &group.faulty)
            .flat_map(Faulty::paths)
    }

    /// Returns the path of each driver, suite, supplied folder and faulty version.
    pub fn paths(&self) -> impl Iterator<Item = &Spanned<String>> {
        let mut paths = Vec::new();
        for part in &self.parts {
            paths.extend(part.groups.iter().filter_map(Group::code));
            paths.extend(&part.supplied);
        }
        paths.extend(self.faulty_paths());
        paths.into_iter()
    }

    /// Returns each reference, checker, interactor and generator.
    pub fn programs(&self) -> impl Iterator<Item = &Words> {
        let mut programs = Vec::new();
        for part in &self.parts {
            programs.extend(&part.reference);
            programs.extend(&part.checker);
            programs.extend(&part.interactor);
            for group in &part.groups {
                programs.extend(&group.generator);
            }
        }
        programs.into_iter()
    }
}

/// The seed of an assignment that sets none. It is public, so the cases that it gives are no
/// secret.
pub const DEFAULT_SEED: u64 = 1;

fn default_seed() -> u64 {
    DEFAULT_SEED
}

/// The `[limits]` table.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct StatedLimits {
    pub seconds: Seconds,
    pub memory_mib: MemoryMebibytes,
    pub output_mib: Mebibytes,
    pub files_mib: Mebibytes,
    pub compile_seconds: Seconds,
    pub compile_memory_mib: MemoryMebibytes,
    /// Every program may open windows, even if its source shows no sign of that.
    pub screen: bool,
}

impl Default for StatedLimits {
    fn default() -> Self {
        Self {
            seconds: Within(2.0),
            memory_mib: Within(256.0),
            output_mib: Within(8.0),
            files_mib: Within(16.0),
            compile_seconds: Within(30.0),
            compile_memory_mib: Within(1024.0),
            screen: false,
        }
    }
}

/// The `[policy]` table.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Policy {
    pub comparison: Comparison,
    pub tolerance: Option<Tolerance>,
    pub picture_tolerance: PictureTolerance,
    pub marks: MarksPer,
    pub wrong_format_zeroes: FormatRule,
    pub exit_status: ExitRule,
    pub hints: Hints,
    /// Whether a program that talks to an interactor must flush its own output.
    pub must_flush: bool,
}

pub type Tolerance = Spanned<Within<0, 1_000_000>>;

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

/// How much a student is told of where a mistake is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Hints {
    None,
    #[default]
    Line,
    Fix,
}

/// How an output is compared with the expected one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Comparison {
    Exact,
    #[default]
    Visible,
    Tokens,
    Numbers,
    /// Compares as the default validator of a Kattis package does, with a group's
    /// `validator_flags`.
    Kattis,
}

/// Whether a group's points are earned all at once or case by case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MarksPer {
    #[default]
    Group,
    Case,
}

/// Where a `wrong_format` costs the whole part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FormatRule {
    Samples,
    Anywhere,
    #[default]
    Never,
}

/// What an unexpected exit status leads to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ExitRule {
    #[default]
    Note,
    Fail,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Part {
    pub id: Spanned<Id>,
    title: Option<String>,
    points: Option<Points>,
    pub seconds: Option<Seconds>,
    pub reference: Option<Words>,
    pub checker: Option<Words>,
    pub interactor: Option<Words>,
    /// The groups that were left out of a bundle. Only a bundle's settings have any.
    #[serde(default)]
    pub withheld: Vec<Withheld>,
    /// The names that a student must hand in.
    #[serde(default)]
    pub files: Vec<String>,
    /// The names that a student may hand in. Such a file replaces a supplied one of its name.
    #[serde(default)]
    pub optional_files: Vec<String>,
    pub supplied: Option<Spanned<String>>,
    /// A shell command that takes the place of the language's own build.
    pub build: Option<String>,
    /// A shell command that starts the program.
    pub run: Option<String>,
    pub input: Option<Shape>,
    #[serde(rename = "group", default)]
    pub groups: Vec<Group>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Withheld {
    pub title: String,
    /// The student's file of tests that the group grades, which is no part of their program.
    pub student_tests: Option<String>,
    /// Whether those tests are run on the student's own code, for no marks.
    #[serde(default)]
    pub is_tried_at_home: bool,
    /// The author's command for running them.
    pub command: Option<String>,
    pub points: Points,
}

impl Part {
    pub fn id(&self) -> &str {
        &self.id.get_ref().0
    }

    pub fn title(&self) -> &str {
        self.title.as_deref().unwrap_or(self.id())
    }

    /// Returns the names of the required files, and then those of the optional ones.
    pub fn student_files(&self) -> impl Iterator<Item = &String> {
        self.files.iter().chain(&self.optional_files)
    }

    /// Returns the names of the files of tests that students write.
    pub fn student_test_names(&self) -> impl Iterator<Item = &String> {
        let of_groups = self.groups.iter().flat_map(|group| &group.student_tests);
        of_groups.chain(self.withheld.iter().flat_map(|group| &group.student_tests))
    }

    /// Whether students hand in a program, and not only tests.
    pub fn takes_a_program(&self) -> bool {
        let grades_a_program = |group: &Group| group.student_tests.is_none() && !group.manual;
        self.student_test_names().next().is_none() || self.groups.iter().any(grades_a_program)
    }

    /// Whether the author's commands take the place of the language's own.
    pub fn is_built_by_shell(&self) -> bool {
        let has_command = self.groups.iter().any(Group::builds_for_itself);
        let needs_program = self.groups.iter().any(Group::needs_program);
        self.build.is_some() || self.run.is_some() || (has_command && !needs_program)
    }

    /// Returns the sum of the points that the groups state, without extra credit.
    pub fn weight(&self) -> f64 {
        self.groups
            .iter()
            .filter(|group| !group.extra_credit)
            .map(|group| group.points.0)
            .sum()
    }

    /// Returns what the part is worth: the points that it states, or else those of its groups.
    pub fn points(&self) -> f64 {
        self.points.map_or_else(|| self.weight(), |points| points.0)
    }

    /// Returns the most that the part can earn, including extra credit.
    pub fn most_points(&self) -> f64 {
        self.groups.iter().map(|group| self.points_of(group)).sum()
    }

    /// Returns what `group` is worth. The groups share the part's points in proportion to their
    /// own.
    pub fn points_of(&self, group: &Group) -> f64 {
        if self.weight() == 0.0 {
            group.points.0
        } else {
            group.points.0 * self.points() / self.weight()
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Group {
    pub id: Spanned<Id>,
    title: Option<String>,
    points: Points,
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

    /// Returns the folder of the group's checks for check50. It is empty for the assignment's own folder.
    pub fn check50_folder(&self) -> Option<String> {
        followed(self.check50.as_ref()?.get_ref())
    }

    /// Whether the group's tests build the student's program themselves.
    pub fn builds_for_itself(&self) -> bool {
        // A `command` beside `student_tests` runs those on the reference, and not on the student's program.
        let has_command = self.command.is_some() && self.student_tests.is_none();
        has_command || self.check50.is_some()
    }

    /// Whether the group runs a program that the language's own build has to make.
    fn needs_program(&self) -> bool {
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
