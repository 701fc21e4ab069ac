//! The instructor's gradebook for a course: its rows say who is enrolled, and take the totals.

use std::path::Path;

use anyhow::Result;

use super::people::Person;
use super::settings::Settings;
use super::term::Term;
use crate::classroom::mark_change;
use crate::classroom::marks_list::{MarksList, Row};
use crate::formats::gradebook::{self, Gradebook, GradebookFile};
use crate::model::{Attention, Marks};
use crate::support::text::quote;

const FULL_MARKS: Marks = Marks(100.0);
/// Without `--column`, the totals go into a column of one of these titles, or of the course's.
const USUAL_TITLES: [&str; 3] = ["Total", "Course total", "Final grade"];

pub fn read(path: &Path, column: Option<&str>, settings: &Settings) -> Result<Gradebook> {
    let mut titles = vec![settings.name.as_str(), settings.title()];
    titles.extend(USUAL_TITLES);
    Gradebook::parse_for_titles(&GradebookFile::read(path, column)?, &titles)
}

/// Lists the people of the rows that `as_list` makes, in the same order.
pub fn students_of(book: &Gradebook) -> impl Iterator<Item = gradebook::Person<'_>> {
    book.people().filter(|person| !person.is_test_account())
}

/// Lists the gradebook's students like those of an assignment, so that they are recognised in the same way.
pub fn as_list(book: &Gradebook) -> MarksList {
    MarksList {
        title: String::new(),
        column_titles: Vec::new(),
        max_score: FULL_MARKS,
        lists_everyone: false,
        rows: students_of(book).filter_map(Row::of_person).collect(),
    }
}

/// Gives the bytes of the filled-in file. The last row of each of `people` is theirs in `list`, which
/// `as_list` made.
pub fn filled(
    book: &Gradebook,
    list: &MarksList,
    people: &[Person<'_>],
    term: &mut Term<'_>,
) -> Vec<u8> {
    if let Some(why) = book.why_no_points() {
        let title = quote(book.column_title());
        term.attention.push(Attention::general(format!(
            "No total was filled in, because the gradebook's column {title} cannot take one: {why}"
        )));
        return book.with_cells(Vec::new());
    }
    let in_book: Vec<_> = students_of(book).collect();
    let mut changes = Vec::new();
    for (person, student) in people.iter().zip(&term.students) {
        let mut flag = |text: String| term.attention.push(Attention::about(&person.id, text));
        let Some(index) = person.index_in_gradebook(list) else {
            if !student.grade.has_withdrawn {
                flag(
                    "No one row of the gradebook matches this student; enter the total by hand."
                        .into(),
                );
            }
            continue;
        };
        // A row that was not matched with its owner's work would get a false zero.
        let has_work = (0..term.lists.len()).any(|place| person.has_work_in(place));
        if !has_work && has_unmatched(people) {
            flag(
                "No work was found for this row of the gradebook, so its cell is unchanged.".into(),
            );
            continue;
        }
        changes.extend(mark_change(
            book,
            in_book[index],
            student.grade.total,
            FULL_MARKS,
            flag,
        ));
    }
    book.with_cells(changes)
}

/// Says whether anyone has no row in the gradebook.
fn has_unmatched(people: &[Person<'_>]) -> bool {
    let mut last_rows = people.iter().map(|person| person.rows.last());
    last_rows.any(|row| matches!(row, Some(None)))
}
