//! Everyone's grade in a course, and what the instructor should look at before giving them out.

use rayon::prelude::*;

use super::grades::{Grade, Standing};
use super::people::Person;
use super::settings::Settings;
use super::trend::Trend;
use crate::classroom::marks_list::MarksList;
use crate::classroom::page_names;
use crate::model::{Attention, Marks};
use crate::support::text::{count, one_line};

pub struct Term<'a> {
    pub settings: &'a Settings,
    /// Each assignment has its marks here.
    pub lists: &'a [MarksList],
    titles: Vec<String>,
    pub students: Vec<TermStudent>,
    pub attention: Vec<Attention>,
}

pub struct TermStudent {
    pub grade: Grade,
    pub trend: Trend,
    /// This is the path of the student's page in the output folder.
    pub page: String,
}

fn titles(settings: &Settings, lists: &[MarksList]) -> Vec<String> {
    let mut titles = Vec::new();
    for (assignment, list) in settings.assignments.iter().zip(lists) {
        let with_this_title = lists.iter().filter(|other| other.title == list.title);
        let title = if with_this_title.count() > 1 {
            &assignment.id
        } else {
            &list.title
        };
        titles.push(one_line(title));
    }
    titles
}

impl<'a> Term<'a> {
    pub(super) fn of(
        settings: &'a Settings,
        lists: &'a [MarksList],
        people: &[Person<'_>],
    ) -> Self {
        let pages = page_names::of(people.iter().map(|person| person.id.as_str()));
        let work_out = |(person, page): (&Person<'_>, String)| {
            let grade = Grade::of(person, settings, lists);
            TermStudent {
                trend: Trend::of(&grade, settings),
                grade,
                page,
            }
        };
        let mut term = Self {
            settings,
            lists,
            titles: titles(settings, lists),
            students: people.par_iter().zip(pages).map(work_out).collect(),
            attention: Vec::new(),
        };
        let mut flags = term.flags_of_weights();
        flags.extend(term.flags_of_assignments());
        for (person, student) in people.iter().zip(&term.students) {
            for flag in term.flags_of_student(person, &student.grade) {
                flags.push(Attention::about(&person.id, flag));
            }
        }
        term.attention = flags;
        term
    }

    /// Gives the title of the assignment at `place`, or its id where another has the same title.
    pub fn title_of(&self, place: usize) -> &str {
        &self.titles[place]
    }

    /// Counts the students who have this `standing` in the assignment at `place`.
    pub fn count_in(&self, place: usize, standing: Standing) -> usize {
        let students = self.students.iter();
        students
            .filter(|student| student.grade.lines[place].standing == standing)
            .count()
    }

    /// Lists the final totals, the lowest first.
    pub fn totals(&self) -> Vec<f64> {
        let students = self.students.iter();
        let mut totals: Vec<f64> = students
            .filter_map(|student| Some(student.grade.total?.0))
            .collect();
        totals.sort_by(f64::total_cmp);
        totals
    }

    fn flags_of_weights(&self) -> Vec<Attention> {
        let mut flags = Vec::new();
        let categories = &self.settings.categories;
        let weights: Marks = categories
            .iter()
            .map(|category| Marks(category.weight))
            .sum();
        if weights != Marks(100.0) && categories.len() > 1 {
            flags.push(Attention::general(format!(
                "The weights add up to {weights}, and not to 100. Each counts as its share of {weights}."
            )));
        }
        for category in categories {
            let mut assignments = self.settings.assignments.iter();
            if !assignments.any(|assignment| assignment.category == category.id) {
                flags.push(Attention::general(format!(
                    "The category {} has no assignment, so the totals leave it out.",
                    one_line(&category.id)
                )));
            }
        }
        flags
    }

    fn flags_of_assignments(&self) -> Vec<Attention> {
        let mut flags = Vec::new();
        for (place, assignment) in self.settings.assignments.iter().enumerate() {
            let id = one_line(&assignment.id);
            let pending = self.count_in(place, Standing::Pending);
            if pending > 0 {
                flags.push(Attention::general(format!(
                    "{id} has no final mark for {}. The class report in {} says why.",
                    count(pending, "student"),
                    one_line(&assignment.marks.to_string_lossy())
                )));
            }
            let rows = self.lists[place].rows.iter();
            let only_named = rows.filter(|row| row.who.has_only_a_name()).count();
            if only_named > 0 && self.lists.len() > 1 {
                flags.push(Attention::general(format!(
                    "{id} has only the name of {}. A team, or a name that is spelled in another way, then gets \
                     a row of its own. To match by id, grade {id} with its --gradebook.",
                    count(only_named, "student")
                )));
            }
        }
        flags
    }

    fn flags_of_student(&self, person: &Person<'_>, grade: &Grade) -> Vec<String> {
        let mut flags = Vec::new();
        if grade.has_withdrawn {
            if person.rules.is_none_or(|rules| rules.withdrawn.is_none()) {
                flags.push(
                    "The platform no longer lists this student, so they have no total. If they are still in \
                     the course, give them `withdrawn = false` in course.toml."
                        .to_owned(),
                );
            }
            return flags;
        }
        let mut unlisted = Vec::new();
        for (place, line) in grade.lines.iter().enumerate() {
            let was_absent = self.lists[place].lists_everyone && person.rows[place].is_none();
            if was_absent && line.standing == Standing::Missing {
                unlisted.push(one_line(&self.settings.assignments[place].id));
            }
        }
        if !unlisted.is_empty() {
            flags.push(format!(
                "The platform did not list this student for {}, and missing work is zero. If they joined \
                 late, give them `joined` in course.toml.",
                unlisted.join(", ")
            ));
        }
        if grade.total.is_none() && !grade.is_waiting() {
            flags.push("No assignment counts for this student, so they have no total.".to_owned());
        }
        flags
    }
}
