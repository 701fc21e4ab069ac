//! The instructor's changes to marks: a table of student, mark or penalty, and reason.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::roster::Student;
use super::sheet::{Row, Sheet, letters, number};
use crate::model::{Adjustment, Assignment, Change, Part};
use crate::support::text::{nearest, one_line, quote};

const STUDENT: [&str; 4] = ["student", "student id", "id", "username"];
const MARK: [&str; 7] = ["mark", "marks", "new mark", "changed mark", "score", "grade", "total"];
const PENALTY: [&str; 2] = ["penalty", "deduction"];
const REASON: [&str; 3] = ["reason", "comment", "note"];

/// By student id.
pub fn read(
    path: &Path,
    assignment: &Assignment,
    students: &[Student<'_>],
) -> Result<HashMap<String, Vec<Adjustment>>> {
    let is_header =
        |row: &Row| row.column(&STUDENT).is_some() && row.column(&MARK).or(row.column(&PENALTY)).is_some();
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
            let most =
                part.map_or_else(|| assignment.config.parts.iter().map(Part::points).sum(), Part::points);
            let part = part.map(|part| part.id().to_owned());
            for change in changes(cell(&MARK), cell(&PENALTY), most)? {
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

fn changes(mark: &str, penalty: &str, most: f64) -> Result<Vec<Change>> {
    let amount = |text: &str| {
        let percent = text.strip_suffix('%');
        number(percent.unwrap_or(text))
            .map(|amount| (amount, percent.is_some()))
            .ok_or_else(|| anyhow!("{} is not a number", quote(text)))
    };
    let mut changes = Vec::new();
    if !mark.is_empty() {
        let (amount, in_percent) = amount(mark)?;
        let mark = if in_percent { amount * most / 100.0 } else { amount };
        ensure!((0.0..=most).contains(&mark), "the mark {mark} is not from 0 to {most}");
        changes.push(Change::Mark(mark));
    }
    if !penalty.is_empty() {
        // People write a penalty both as 5 and as -5.
        let (amount, in_percent) = amount(penalty)?;
        changes.push(if in_percent {
            Change::PenaltyPercent(amount.abs())
        } else {
            Change::Penalty(amount.abs())
        });
    }
    ensure!(!changes.is_empty(), "it has neither a mark nor a penalty");
    Ok(changes)
}

/// By id as `grades.csv` has it, by id as a spreadsheet may have changed it, or by name.
fn find_student(text: &str, students: &[Student<'_>]) -> Result<String> {
    let loosely = |id: &str| letters(id.strip_suffix(".0").unwrap_or(id)).trim_start_matches('0').to_owned();
    let tests: [&dyn Fn(&Student<'_>) -> bool; 3] = [
        &|student| student.id == text || Some(student.id.as_str()) == text.strip_prefix('\''),
        &|student| {
            std::iter::once(&student.id).chain(&student.aliases).any(|id| loosely(id) == loosely(text))
        },
        &|student| letters(&student.name) == letters(text),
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
