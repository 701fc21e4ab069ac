//! A `[[part]]` table, which describes one program of an assignment.

use serde::Deserialize;
use toml::Spanned;

use super::group::Group;
use super::input::Shape;
use super::values::{Id, Points, Seconds, Words};
use crate::support::paths::file_name;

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
    /// The files that the author's copies of the students' files need. Only a bundle's settings list any.
    #[serde(default)]
    pub needed_by_work: Vec<String>,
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

/// All that a bundle says of a group that it leaves out.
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

    /// Whether `path` has the name of a file that students hand in, in whatever folder.
    pub fn is_written_by_students(&self, path: &str) -> bool {
        self.student_files()
            .any(|name| file_name(name) == file_name(path))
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
