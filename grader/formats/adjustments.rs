//! The instructor's changes to marks: a table of student, mark or penalty, and reason.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::roster::Student;
use super::sheet::{Row, Sheet};
use crate::formats::number::Number;
use crate::model::{Adjustment, Assignment, Change, Part};
use crate::support::text::{letters, nearest, one_line, quote};

const STUDENT: [&str; 4] = ["student", "student id", "id", "username"];
const MARK: [&str; 7] = ["mark", "marks", "new mark", "changed mark", "score", "grade", "total"];
const PENALTY: [&str; 2] = ["penalty", "deduction"];
const BONUS: [&str; 1] = ["bonus"];
const REASON: [&str; 3] = ["reason", "comment", "note"];

/// By student id.
pub fn read(
    path: &Path,
    assignment: &Assignment,
    students: &[Student<'_>],
) -> Result<HashMap<String, Vec<Adjustment>>> {
    let is_header = |row: &Row| {
        row.column(&STUDENT).is_some() && row.column(&[&MARK[..], &PENALTY, &BONUS].concat()).is_some()
    };
    let sheet = Sheet::read(path, is_header)?;
    let sheet = sheet.with_context(|| {
        format!("{} needs a header row with `student`, `mark` or `penalty`, and `reason`", path.display())
    })?;
    let mut all: HashMap<String, Vec<Adjustment>> = HashMap::new();
    for row in &sheet.rows {
        let cell = |names: &[&str]| sheet.header.column(names).map_or("", |column| row.get(column));
        let mut add = || -> Result<()> {
            // A spreadsheet may drop empty cells at the end, but more cells than headings is a stray separator.
            ensure!(
                row.cells.iter().skip(sheet.header.cells.len()).all(|cell| cell.text.is_empty()),
                "it has more cells than the header; put quotes around a cell that holds the separator"
            );
            let own = all.entry(find_student(cell(&STUDENT), students)?).or_default();
            let part = Some(cell(&["part"]))
                .filter(|part| !part.is_empty())
                .map(|part| assignment.part(&part.replace(' ', "")))
                .transpose()?;
            let parts = part.map_or(&assignment.config.parts[..], std::slice::from_ref);
            let [full, most] = [Part::points, Part::most_points].map(|points| parts.iter().map(points).sum());
            let part = part.map(|part| part.id().to_owned());
            for change in changes(cell(&MARK), cell(&PENALTY), cell(&BONUS), full, most)? {
                let sets_again = |earlier: &Adjustment| {
                    matches!((earlier.change, change), (Change::Mark(_), Change::Mark(_)))
                        && earlier.part == part
                };
                ensure!(!own.iter().any(sets_again), "an earlier row already sets this mark");
                own.push(Adjustment {
                    part: part.clone(),
                    change,
                    reason: one_line(&cell(&REASON).split_whitespace().collect::<Vec<_>>().join(" ")),
                });
            }
            Ok(())
        };
        add().with_context(|| format!("{}, line {}", path.display(), row.line))?;
    }
    // Parts before the total, and a new mark before the penalties on it.
    all.values_mut()
        .for_each(|own| own.sort_by_key(|one| (one.part.is_none(), !matches!(one.change, Change::Mark(_)))));
    Ok(all)
}

fn changes(mark: &str, penalty: &str, bonus: &str, full: f64, most: f64) -> Result<Vec<Change>> {
    let of_most = |(amount, in_percent): (f64, bool)| if in_percent { amount * full / 100.0 } else { amount };
    let mark = amount("mark", mark, most)?.map(of_most);
    if let Some(mark) = mark {
        ensure!(mark <= most, "the mark {mark} is not from 0 to {most}");
    }
    let as_penalty = |(amount, in_percent)| {
        if in_percent { Change::PenaltyPercent(amount) } else { Change::Penalty(amount) }
    };
    let changes = [
        mark.map(Change::Mark),
        amount("penalty", penalty, most)?.map(as_penalty),
        amount("bonus", bonus.trim_start_matches('+'), most)?.map(of_most).map(Change::Bonus),
    ];
    ensure!(changes.iter().any(Option::is_some), "it has neither a mark nor a penalty");
    Ok(changes.into_iter().flatten().collect())
}

/// The number in a cell, and whether it is a percentage.
fn amount(column: &str, text: &str, most: f64) -> Result<Option<(f64, bool)>> {
    if text.is_empty() {
        return Ok(None);
    }
    let percent = text.strip_suffix(['%', '％']);
    let value = match Number::parse(percent.unwrap_or(text))
        .with_context(|| format!("{} is not a number", quote(text)))?
    {
        Number::Ambiguous(_, value) if value * 1000.0 <= most => {
            bail!(
                "{} could be {value} or {}; write it without the separator",
                quote(text),
                (value * 1000.0).round()
            )
        }
        Number::Clear(value, _) | Number::Ambiguous(_, value) => value,
    };
    ensure!(
        value.is_sign_positive() && !text.starts_with(['+', '＋']),
        "the {column} {} has a sign, so it could mean two things. Write the new mark under `mark`, marks to take off under `penalty` and marks to add under `bonus`, each without a sign",
        quote(text)
    );
    Ok(Some((value, percent.is_some())))
}

/// By id as `grades.csv` has it, by id as a spreadsheet may have changed it, or by name.
fn find_student(text: &str, students: &[Student<'_>]) -> Result<String> {
    let loosely = |id: &str| letters(id.strip_suffix(".0").unwrap_or(id)).trim_start_matches('0').to_owned();
    let tests: [&dyn Fn(&Student<'_>) -> bool; 3] = [
        &|student| student.id == text || Some(student.id.as_str()) == text.strip_prefix('\''),
        &|student| {
            std::iter::once(&student.id)
                .chain(&student.aliases)
                .any(|id| loosely(id) == loosely(text) && !loosely(id).is_empty())
        },
        &|student| letters(&student.name) == letters(text) && !letters(text).is_empty(),
    ];
    ensure!(!text.is_empty(), "it names no student");
    for test in tests {
        match students.iter().filter(|student| test(student)).collect::<Vec<_>>()[..] {
            [] => {}
            [student] => return Ok(student.id.clone()),
            _ => bail!("{} could be several students; use the `student` column of grades.csv", quote(text)),
        }
    }
    let nearest = nearest(text, students.iter().map(|student| student.id.as_str())).unwrap_or_default();
    bail!("{} has no submission; the nearest student is {}", quote(text), quote(nearest))
}
