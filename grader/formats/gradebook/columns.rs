//! Which platform exported a gradebook, and which of its columns can take a mark.

use std::sync::LazyLock;

use anyhow::{Result, bail};
use regex::Regex;

use crate::formats::lms::Lms;
use crate::formats::sheet::{Row, Sheet, letters};
use crate::support::text::{pattern, quote};

/// Each gives a heading's title and, where it has them, its maximum and its id.
static HEADINGS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        r"(?s)^(?<title>.*?)\s*\((?<id>[0-9]+)\)$",
        r"(?is)^(?<title>.*?)\s*(?:\[Total Pts:\s*(?<most>[0-9.,]+)[^\]]*\])?\s*\|\s*(?<id>[0-9]+)$",
        r"(?is)^(?<title>.*?)\s*Points Grade\s*(?:<.*?MaxPoints:\s*(?<most>[0-9.,]+).*)?$",
    ]
    .map(pattern)
});

pub fn platform(header: &Row) -> Option<Lms> {
    let has = |name| header.column(&[name]).is_some();
    let has_heading = |pattern: &Regex| header.cells.iter().any(|cell| pattern.is_match(&cell.text));
    if has("Identifier") && has("Grade") {
        Some(Lms::Moodle)
    } else if has("ID") && (has("Student") || has("LastName")) && has("Section") {
        Some(Lms::Canvas)
    } else if has("OrgDefinedId")
        || has("Username") && (has("End-of-Line Indicator") || has_heading(&HEADINGS[2]))
    {
        Some(Lms::Brightspace)
    } else {
        has("Username").then_some(Lms::Blackboard)
    }
}

pub struct Column {
    pub index: usize,
    pub title: String,
    id: String,
    /// Its maximum as written, unless each row has its own.
    pub most: Option<String>,
}

pub fn is_points_row(row: &Row) -> bool {
    row.cells.iter().any(|cell| letters(&cell.text) == "pointspossible")
}

fn candidates(sheet: &Sheet, lms: Lms) -> Vec<Column> {
    let points = sheet.rows.iter().find(|row| is_points_row(row));
    let column = |index: usize| {
        let heading = sheet.header.get(index);
        let pattern = match lms {
            Lms::Canvas => &HEADINGS[0],
            Lms::Blackboard => &HEADINGS[1],
            Lms::Brightspace => &HEADINGS[2],
            _ => {
                return (letters(heading) == "grade").then(|| Column {
                    index,
                    title: heading.into(),
                    id: String::new(),
                    most: None,
                });
            }
        };
        // Computed columns say so in place of a maximum.
        let found = pattern.captures(heading).filter(|_| !heading.contains("Pts: up to"))?;
        let text = |name| found.name(name).map(|text| text.as_str().to_owned());
        let most =
            text("most").or(points.map(|row| row.get(index).to_owned())).filter(|most| !most.is_empty());
        most.as_ref().is_none_or(|most| !most.contains("read only")).then_some(Column {
            index,
            title: text("title")?,
            id: text("id").unwrap_or_default(),
            most,
        })
    };
    (0..sheet.header.cells.len()).filter_map(column).collect()
}

/// The column that `wanted` names; or the only one; or the one whose title is one of `titles`.
pub fn choose(sheet: &Sheet, lms: Lms, wanted: Option<&str>, titles: [&str; 2]) -> Result<Column> {
    let mut columns = candidates(sheet, lms);
    let heading = |column: &Column| letters(sheet.header.get(column.index));
    let listed =
        columns.iter().map(|column| quote(sheet.header.get(column.index))).collect::<Vec<_>>().join(", ");
    if let Some(wanted) = wanted.map(letters) {
        let is_exact =
            |column: &Column| [letters(&column.title), column.id.clone(), heading(column)].contains(&wanted);
        let any_exact = columns.iter().any(is_exact);
        columns.retain(|column| if any_exact { is_exact(column) } else { heading(column).contains(&wanted) });
    } else if columns.len() > 1 {
        columns.retain(|column| titles.map(letters).contains(&letters(&column.title)));
    }
    match (columns.pop(), columns.is_empty(), wanted) {
        (Some(column), true, _) => Ok(column),
        _ if listed.is_empty() => {
            bail!("it has no column for marks; make the assignment in {lms:?} and export again")
        }
        (.., Some(wanted)) => bail!("--column {} does not pick one of its columns: {listed}", quote(wanted)),
        _ => bail!("it has several columns for marks; pick one with --column: {listed}"),
    }
}
