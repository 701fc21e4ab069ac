//! Holding the totals that an excusal or a mark in a gradebook speaks against.

use super::gradebook::students_of;
use super::people::Person;
use super::settings::Settings;
use crate::classroom::marks_list::MarksList;
use crate::formats::gradebook::{self, Gradebook};
use crate::model::Attention;
use crate::support::text::{letters, one_line};

/// A column of the course's gradebook, with the places of the assignments that it may be for.
struct AssignmentColumn {
    index: usize,
    places: Vec<usize>,
}

/// Holds the total of each of `people` for whom a gradebook has what the marks folders do not, and
/// lists them. `lists` are those of the assignments, and then that of `book` if there is one.
pub fn hold_totals(
    settings: &Settings,
    lists: &[MarksList],
    book: Option<&Gradebook>,
    people: &mut [Person<'_>],
) -> Vec<Attention> {
    let (marks, enrolled) = lists.split_at(settings.assignments.len());
    let columns = book.map_or(Vec::new(), |book| assignment_columns(book, settings, marks));
    let in_book: Vec<_> = book.into_iter().flat_map(students_of).collect();
    let mut attention = Vec::new();
    for person in people {
        if person.has_withdrawn(marks) {
            continue;
        }
        let mut flags = Vec::new();
        if let [list] = enrolled
            && let Some(index) = person.index_in_gradebook(list)
        {
            for column in &columns {
                flags.extend(check_cell(person, in_book[index], column, settings));
            }
        }
        for place in 0..marks.len() {
            let has_credit = person.rows[place].is_some_and(|row| row.has_credit_without_work);
            if has_credit && !person.is_excused(place, settings) && person.disputed.insert(place) {
                flags.push(flag_of_credit(&named(&[place], settings)));
            }
        }
        attention.extend(
            flags
                .into_iter()
                .map(|flag| Attention::about(&person.id, flag)),
        );
    }
    attention
}

/// Finds the columns that are named after an assignment's id, or else after one of its titles.
fn assignment_columns(
    book: &Gradebook,
    settings: &Settings,
    marks: &[MarksList],
) -> Vec<AssignmentColumn> {
    let mut columns = Vec::new();
    for column in book.other_columns() {
        let wanted = letters(&column.title);
        let mut by_id = Vec::new();
        let mut by_title = Vec::new();
        for (place, list) in marks.iter().enumerate() {
            if letters(&settings.assignments[place].id) == wanted {
                by_id.push(place);
            }
            if list
                .column_titles
                .iter()
                .any(|title| letters(title) == wanted)
            {
                by_title.push(place);
            }
        }
        let places = if by_id.is_empty() { by_title } else { by_id };
        if !places.is_empty() {
            columns.push(AssignmentColumn {
                index: column.index,
                places,
            });
        }
    }
    columns
}

/// Holds the person's total if their cell in `column` disagrees with the marks, and says why.
fn check_cell(
    person: &mut Person<'_>,
    row: gradebook::Person<'_>,
    column: &AssignmentColumn,
    settings: &Settings,
) -> Option<String> {
    let places = &column.places;
    if places
        .iter()
        .any(|&place| person.is_excused(place, settings))
    {
        return None;
    }
    let has_work = places.iter().any(|&place| person.has_work_in(place));
    let flag = if row.is_excused_at(column.index) {
        format!(
            "The gradebook excuses this student from {}, and the marks do not, so the total waits. Name \
             the assignment under `excused` in their [[student]] in course.toml, or clear that cell.",
            named(places, settings)
        )
    } else if row.has_credit_at(column.index) && !has_work {
        flag_of_credit(&named(places, settings))
    } else {
        return None;
    };
    person.disputed.extend(places);
    Some(flag)
}

fn flag_of_credit(assignment: &str) -> String {
    format!(
        "The gradebook has a mark in {assignment} for this student, who has no work there, so the total \
         waits. To count it, give `grader class` a file for them with --add, and put the mark under \
         `mark` in its adjustments. Or name the assignment under `excused` in course.toml."
    )
}

fn named(places: &[usize], settings: &Settings) -> String {
    let id_at = |&place: &usize| one_line(&settings.assignments[place].id);
    places.iter().map(id_at).collect::<Vec<_>>().join(" or ")
}
