//! Filling in the instructor's own gradebook export.

mod columns;
mod feedback;
mod matching;
mod scale;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use self::columns::Column;
use self::matching::Matches;
use super::lms::Lms;
use super::roster::Roster;
use super::sheet::{Row, Sheet};

use crate::formats::lms::Export;
use crate::formats::number::Number;
use crate::model::{Assignment, Attention, Marks, StudentResult};
use crate::support::text::{letters, one_line, quote};

pub use self::matching::name_key;

const OWN_ID: [&str; 4] = ["ID", "Identifier", "Username", "OrgDefinedId"];
const EXCUSED: [&str; 5] = ["ex", "excused", "exempt", "exempted", "na"];

pub struct Gradebook {
    sheet: Sheet,
    pub lms: &'static dyn Lms,
    export: &'static Export,
    decimal_mark: char,
    column: Column,
    pub file_name: String,
}

/// An export as it was given, with the title of the column that was asked for.
#[derive(Serialize, Deserialize)]
pub struct GradebookFile {
    path: PathBuf,
    bytes: Vec<u8>,
    column: Option<String>,
}

impl GradebookFile {
    pub fn read(path: &Path, column: Option<&str>) -> Result<Self> {
        let bytes =
            Sheet::bytes_of(path).with_context(|| format!("cannot use the gradebook {}", path.display()))?;
        Ok(Self {
            path: path.to_string_lossy().into_owned().into(),
            bytes,
            column: column.map(str::to_owned),
        })
    }
}

impl Gradebook {
    pub fn parse(file: &GradebookFile, assignment: &Assignment) -> Result<Self> {
        let (path, column) = (&file.path, file.column.as_deref());
        let read = || -> Result<Self> {
            let found = Sheet::parse(&file.bytes, |row| columns::platform(row).is_some());
            let ((lms, export), sheet) = found.and_then(|sheet| Some((columns::platform(&sheet.header)?, sheet))).context(
                "it has no header row, in English, of a Canvas (Student, ID, Section), Moodle (Identifier, Grade), \
                 Blackboard (Username) or Brightspace (OrgDefinedId) export",
            )?;
            let column =
                columns::choose(&sheet, (lms, export), column, [assignment.name(), assignment.title()])?;
            let extension = path.extension().map_or("csv".into(), |extension| extension.to_string_lossy());
            let mut gradebook = Self {
                sheet,
                lms,
                export,
                decimal_mark: '.',
                column,
                file_name: format!("gradebook.{extension}"),
            };
            for row in gradebook.people() {
                let most = gradebook.most(row).unwrap_or("1");
                ensure!(
                    Number::parse(most).is_some_and(|most| most.value('.') >= 0.0),
                    "line {}: the maximum {} is not a number of points",
                    row.line,
                    quote(most)
                );
            }
            let maxima: Vec<_> = gradebook.people().filter_map(|row| gradebook.most(row)).collect();
            let marks: Vec<_> = gradebook.people().map(|row| row.get(gradebook.column.index)).collect();
            gradebook.decimal_mark = scale::decimal_mark(&maxima, &marks, gradebook.sheet.separator, export)?;
            Ok(gradebook)
        };
        read().with_context(|| format!("cannot use the gradebook {}", path.display()))
    }

    /// Where the marks go, for the closing summary.
    pub fn describe(&self) -> String {
        if self.why_no_points().is_some() {
            return format!("{} gradebook: no marks were filled in", self.lms.name());
        }
        let most = self.people().find_map(|row| self.points(row)).map(|most| format!(", scaled to {most}"));
        format!(
            "{} gradebook: marks are in {}{}",
            self.lms.name(),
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

    fn points(&self, row: &Row) -> Option<f64> {
        Some(Number::parse(self.most(row)?)?.value(self.decimal_mark))
    }

    /// Why a number of points would be ignored or misread in this column.
    fn why_no_points(&self) -> Option<String> {
        if self.sheet.header.has("Scale") {
            Some("it is graded on a scale, not in points".into())
        } else if let Some(kind) = &self.column.kind {
            Some(format!("it is shown as {}, not as a score", quote(kind)))
        } else {
            self.people().any(|row| self.points(row) == Some(0.0)).then(|| "it is worth 0 points".into())
        }
    }

    /// Each name by the platform's id.
    pub fn enrolled(&self) -> HashMap<String, String> {
        self.people().map(|row| (self.own_id(row), self.name(row))).collect()
    }

    /// When each student handed in, as written, by their place in the roster.
    pub fn times(&self, roster: &Roster<'_>) -> HashMap<usize, String> {
        let matched = self.match_rows(roster).rows;
        let time = |row: &Row| {
            let text = self.cell(row, &["Last modified (submission)"]);
            Some((*matched.get(&row.line)?, text.to_owned()))
                .filter(|_| text.contains(|c: char| c.is_ascii_digit()))
        };
        self.people().filter_map(time).collect()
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
        if let Some(why) = self.why_no_points() {
            let title = quote(&self.column.title);
            attention.push(Attention::general(format!("No mark was filled in, because the gradebook's column {title} cannot take one: {why}. Make it a column of points, and export again.")));
            return self.sheet.with_cells(Vec::new());
        }
        let Matches { rows: matched, remarks } = self.match_rows(roster);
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
                let scale =
                    self.points(row).map_or(1.0, |most| most / report.max_score.0.max(f64::MIN_POSITIVE));
                let comment =
                    |column| Some((row, column, feedback::written_into(row.get(column), &graded[index])?));
                changes.extend(self.sheet.header.column(&feedback::COLUMNS).and_then(comment));
                changes.push((
                    row,
                    self.column.index,
                    Marks(score.0 * scale).to_string().replace('.', &self.decimal_mark.to_string()),
                ));
            }
        }
        for (index, student) in graded.iter().enumerate() {
            let unmatched = || {
                (!in_gradebook[index]).then(|| {
                    "No one row of the gradebook matches this student; enter the mark by hand.".to_owned()
                })
            };
            attention.extend(
                remarks
                    .get(&index)
                    .cloned()
                    .or_else(unmatched)
                    .map(|text| Attention::about(&student.student, text)),
            );
        }
        self.sheet.with_cells(changes)
    }
}
