//! Filling in the instructor's own gradebook export.

mod columns;
mod matching;

use std::path::Path;

use anyhow::{Context, Result, ensure};

use self::columns::Column;
use self::matching::name_key;
use super::lms::Lms;
use super::roster::Roster;
use super::sheet::{Row, Sheet, letters, number};
use crate::model::{Assignment, Attention, Marks, StudentResult};
use crate::support::text::{one_line, quote};

const OWN_ID: [&str; 4] = ["ID", "Identifier", "Username", "OrgDefinedId"];
const EXCUSED: [&str; 5] = ["ex", "excused", "exempt", "exempted", "na"];

pub struct Gradebook {
    sheet: Sheet,
    lms: Lms,
    column: Column,
    pub file_name: String,
}

impl Gradebook {
    pub fn read(path: &Path, column: Option<&str>, assignment: &Assignment) -> Result<Self> {
        let read = || -> Result<Self> {
            let found = Sheet::read(path, |row| columns::platform(row).is_some())?;
            let (lms, sheet) = found.and_then(|sheet| Some((columns::platform(&sheet.header)?, sheet))).context(
                "it has no header row, in English, of a Canvas (Student, ID, Section), Moodle (Identifier, Grade), \
                 Blackboard (Username) or Brightspace (OrgDefinedId) export",
            )?;
            let column = columns::choose(&sheet, lms, column, [assignment.name(), assignment.title()])?;
            let extension = path.extension().map_or("csv".into(), |extension| extension.to_string_lossy());
            let gradebook = Self { sheet, lms, column, file_name: format!("gradebook.{extension}") };
            for row in gradebook.people() {
                let most = gradebook.most(row).unwrap_or("1");
                ensure!(
                    number(most).is_some_and(|most| most >= 0.0),
                    "line {}: the maximum {} is not a number of points",
                    row.line,
                    quote(most)
                );
            }
            Ok(gradebook)
        };
        read().with_context(|| format!("cannot use the gradebook {}", path.display()))
    }

    /// Where the marks go, for the closing summary.
    pub fn describe(&self) -> String {
        let most = self.people().find_map(|row| self.most(row)).map(|most| format!(", scaled to {most}"));
        format!(
            "{:?} gradebook: marks are in {}{}",
            self.lms,
            quote(&self.column.title),
            most.unwrap_or_default()
        )
    }

    fn cell<'a>(&self, row: &'a Row, names: &[&str]) -> &'a str {
        self.sheet.header.column(names).map_or("", |column| row.get(column))
    }

    fn most<'a>(&'a self, row: &'a Row) -> Option<&'a str> {
        self.column
            .most
            .as_deref()
            .or(Some(self.cell(row, &["Maximum Grade"])).filter(|most| !most.is_empty()))
    }

    fn people(&self) -> impl Iterator<Item = &Row> {
        let has_id = |row: &Row| OWN_ID.iter().any(|name| !self.cell(row, &[name]).is_empty());
        self.sheet.rows.iter().filter(move |row| has_id(row) && !columns::is_points_row(row))
    }

    fn name(&self, row: &Row) -> String {
        let whole = self.cell(row, &["Student", "Full name"]);
        if whole.is_empty() {
            format!("{} {}", self.cell(row, &["First Name"]), self.cell(row, &["Last Name"]))
                .trim()
                .to_owned()
        } else {
            whole.to_owned()
        }
    }

    /// The filled-in file. `graded` is in the roster's order.
    pub fn filled(
        &self,
        roster: &Roster<'_>,
        graded: &[StudentResult],
        attention: &mut Vec<Attention>,
    ) -> Vec<u8> {
        let matched = self.match_rows(roster);
        let numbers = self
            .sheet
            .rows
            .iter()
            .flat_map(|row| [self.most(row).unwrap_or_default(), row.get(self.column.index)]);
        let decimal_comma = numbers.filter(|text| number(text).is_some()).any(|text| text.contains(','));
        if self.people().any(|row| self.most(row).is_none()) {
            attention.push(Attention::general(format!(
                "The gradebook gives no maximum for {}, so the marks are not scaled.",
                quote(&self.column.title)
            )));
        }
        let (mut changes, mut in_gradebook) = (Vec::new(), vec![false; graded.len()]);
        for row in self.people() {
            let is_excused = EXCUSED.contains(&letters(row.get(self.column.index)).as_str());
            let Some(&index) = matched.get(&row.line) else {
                if !is_excused && name_key(&self.name(row)) != name_key("Test Student") {
                    let who = one_line(format!("{} ({})", self.name(row), self.cell(row, &OWN_ID)).trim());
                    attention.push(Attention::general(format!(
                        "{who} is in the gradebook but has no submission; that cell is unchanged."
                    )));
                }
                continue;
            };
            in_gradebook[index] = true;
            let (id, report) = (&graded[index].student, &graded[index].report);
            if is_excused || letters(self.cell(row, &["Grade can be changed"])) == "no" {
                let why = if is_excused { "excused" } else { "locked" };
                attention.push(Attention::about(
                    id,
                    format!("The gradebook has this mark as {why}, so that cell is unchanged."),
                ));
            } else if let Some(score) = report.score {
                let scale = self
                    .most(row)
                    .and_then(number)
                    .map_or(1.0, |most| most / report.max_score.0.max(f64::MIN_POSITIVE));
                changes.push((
                    row,
                    Marks(score.0 * scale).to_string().replace('.', if decimal_comma { "," } else { "." }),
                ));
            }
        }
        for (student, _) in graded.iter().zip(in_gradebook).filter(|(_, found)| !found) {
            attention.push(Attention::about(
                &student.student,
                "No one row of the gradebook matches this student; enter the mark by hand.".into(),
            ));
        }
        self.sheet.with_cells(self.column.index, changes.into_iter())
    }
}
