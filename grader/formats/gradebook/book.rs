//! A gradebook export as a list of people, each with a cell for this assignment's mark.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::columns::{self, Column};
use super::keys::{id_key, name_key};
use super::{export, feedback, scale};
use crate::formats::lms::moodle::status;
use crate::formats::lms::{Export, Lms};
use crate::formats::locales::means_no;
use crate::formats::number::Number;
use crate::formats::sheet::{CellChange, Row, Sheet};
use crate::formats::student::Times;
use crate::model::{Assignment, StudentResult};
use crate::support::text::{letters, quote};

/// Each platform knows a row by one of these columns.
const MAIN_IDS: [&str; 4] = ["ID", "Identifier", "Username", "OrgDefinedId"];
/// These columns hold ids that also mean something outside the platform.
const OTHER_IDS: [&str; 8] = [
    "Username",
    "OrgDefinedId",
    "SIS User ID",
    "SIS Login ID",
    "Student ID",
    "ID number",
    "Email address",
    "Email",
];
const EXCUSED: [&str; 5] = ["ex", "excused", "exempt", "exempted", "na"];
const SUBMITTED: &str = "Last modified (submission)";
const STATUS: &str = "Status";

pub struct Gradebook {
    sheet: Sheet,
    pub lms: &'static dyn Lms,
    pub export: &'static Export,
    /// One of these columns may name the teams, in a table whose headings do not say which.
    pub possible_team_columns: Range<usize>,
    decimal_mark: char,
    /// The marks go into this column.
    column: Column,
    other_columns: Vec<Column>,
    /// The filled-in copy gets this name.
    pub file_name: String,
}

/// One person's row of a gradebook.
#[derive(Clone, Copy)]
pub struct Person<'a> {
    gradebook: &'a Gradebook,
    row: &'a Row,
}

/// An export as it was given, with the title of the column that was asked for.
#[derive(Clone, Serialize, Deserialize)]
pub struct GradebookFile {
    path: PathBuf,
    pub bytes: Vec<u8>,
    pub column: Option<String>,
}

impl GradebookFile {
    pub fn read(path: &Path, column: Option<&str>) -> Result<Self> {
        let bytes = Sheet::bytes_of(path)
            .with_context(|| format!("cannot use the gradebook {}", path.display()))?;
        Ok(Self {
            path: path.to_string_lossy().into_owned().into(),
            bytes,
            column: column.map(str::to_owned),
        })
    }

    /// Gives the name of the filled-in copy.
    pub fn name_of_copy(&self) -> String {
        let extension = self
            .path
            .extension()
            .map_or("csv".into(), |extension| extension.to_string_lossy());
        format!("gradebook.{extension}")
    }
}

impl Gradebook {
    pub fn parse(file: &GradebookFile, assignment: &Assignment) -> Result<Self> {
        Self::parse_for_titles(file, &[assignment.name(), assignment.title()])
    }

    /// Reads an export. If it has several columns and none was asked for, the marks go into the one
    /// that has one of these `titles`.
    pub fn parse_for_titles(file: &GradebookFile, titles: &[&str]) -> Result<Self> {
        Self::parse_table(file, titles)
            .with_context(|| format!("cannot use the gradebook {}", file.path.display()))
    }

    fn parse_table(file: &GradebookFile, titles: &[&str]) -> Result<Self> {
        let table = export::read(&file.bytes)?;
        let column = columns::choose(&table, file.column.as_deref(), titles)?;
        let mut other_columns = columns::candidates(&table);
        other_columns.retain(|other| other.index != column.index);
        let mut gradebook = Self {
            sheet: table.sheet,
            lms: table.lms,
            export: table.export,
            possible_team_columns: table.possible_team_columns,
            decimal_mark: '.',
            column,
            other_columns,
            file_name: file.name_of_copy(),
        };
        gradebook.check_maxima()?;
        gradebook.decimal_mark = gradebook.find_decimal_mark()?;
        Ok(gradebook)
    }

    fn check_maxima(&self) -> Result<()> {
        for person in self.people() {
            let Some(maximum) = person.written_maximum() else {
                continue;
            };
            let is_points = Number::parse(maximum).is_some_and(|number| number.value('.') >= 0.0);
            ensure!(
                is_points,
                "line {}: the maximum {} is not a number of points",
                person.line(),
                quote(maximum)
            );
        }
        Ok(())
    }

    fn find_decimal_mark(&self) -> Result<char> {
        let maxima: Vec<_> = self.people().filter_map(Person::written_maximum).collect();
        let marks: Vec<_> = self.people().map(Person::written_mark).collect();
        scale::decimal_mark(&maxima, &marks, self.sheet.separator, self.export)
    }

    /// Says where the marks go, for the closing summary.
    pub fn describe(&self) -> String {
        let platform = self.lms.name();
        if self.why_no_points().is_some() {
            return format!("{platform} gradebook: no marks were filled in");
        }
        let scaling = match self.people().find_map(Person::maximum) {
            Some(maximum) => format!(", scaled to {maximum}"),
            None => String::new(),
        };
        format!(
            "{platform} gradebook: marks are in {}{scaling}",
            quote(self.column_title())
        )
    }

    pub fn column_title(&self) -> &str {
        &self.column.title
    }

    /// Lists the columns for marks, apart from the one that is filled in.
    pub fn other_columns(&self) -> &[Column] {
        &self.other_columns
    }

    /// Says why a number of points would be ignored or misread in the column, and what to do.
    pub fn why_no_points(&self) -> Option<String> {
        const CURE: &str = "Make it a column of points, and export again.";
        if self.sheet.header.has("Scale") {
            return Some(format!("it is graded on a scale, not in points. {CURE}"));
        }
        if let Some(kind) = &self.column.kind {
            return Some(format!(
                "it is shown as {}, not as a score. {CURE}",
                quote(kind)
            ));
        }
        let maxima: Vec<_> = self.people().map(Person::maximum).collect();
        if maxima.contains(&Some(0.0)) {
            return Some(format!("it is worth 0 points. {CURE}"));
        }
        if !maxima.is_empty() && maxima.iter().all(Option::is_none) {
            let advice = self.export.maximum_advice;
            return Some(format!("it has no maximum to scale the marks to. {advice}"));
        }
        None
    }

    /// Says whether the gradebook is from `lms`, so that both use the same ids.
    pub fn is_from(&self, lms: Option<&dyn Lms>) -> bool {
        lms.is_some_and(|lms| lms.name() == self.lms.name())
    }

    /// Gives each person's name by the platform's id.
    pub fn enrolled(&self) -> HashMap<String, String> {
        self.people()
            .map(|person| (person.platform_id(), person.name()))
            .collect()
    }

    /// Lists the rows that are people's, and not the maxima or a total.
    pub fn people(&self) -> impl Iterator<Item = Person<'_>> {
        let rows = self.sheet.rows.iter();
        rows.map(|row| Person {
            gradebook: self,
            row,
        })
        .filter(|person| person.is_real())
    }

    /// Says whether the export tells when work was handed in, as Moodle's worksheet does.
    pub fn has_times(&self) -> bool {
        self.sheet.header.column(&[SUBMITTED, STATUS]).is_some()
    }

    /// Finds the column whose heading says that it names the teams.
    pub fn headed_team_column(&self) -> Option<usize> {
        self.sheet.header.column(&[self.export.team_column?])
    }

    /// Gives the file with these cells changed, and every other byte as it was.
    pub fn with_cells(&self, changes: Vec<CellChange<'_>>) -> Vec<u8> {
        self.sheet.with_cells(changes)
    }
}

impl<'a> Person<'a> {
    pub fn line(self) -> usize {
        self.row.line
    }

    pub fn cell_at(self, column: usize) -> &'a str {
        self.row.get(column)
    }

    /// Gives the cell under the first of `headings` that the export has.
    fn cell(self, headings: &[&str]) -> &'a str {
        self.column(headings)
            .map_or("", |column| self.row.get(column))
    }

    fn column(self, headings: &[&str]) -> Option<usize> {
        self.gradebook.sheet.header.column(headings)
    }

    fn is_real(self) -> bool {
        let has_id = MAIN_IDS
            .iter()
            .any(|heading| self.cell(&[heading]).contains(char::is_alphanumeric));
        has_id && !columns::is_points_row(self.row) && !self.row.is_summary()
    }

    pub fn name(self) -> String {
        let full_name = self.cell(&["Student", "Full name"]);
        if !full_name.is_empty() {
            return full_name.to_owned();
        }
        let joined = format!(
            "{} {}",
            self.cell(&["First Name"]),
            self.cell(&["Last Name"])
        );
        joined.trim().to_owned()
    }

    /// Gives an id by which the instructor can find the row.
    pub fn shown_id(self) -> &'a str {
        self.cell(&MAIN_IDS)
    }

    /// Gives the platform's id for this person, as the export has it.
    pub fn written_platform_id(self) -> &'a str {
        self.cell(&[self.gradebook.export.id_column])
    }

    /// Gives the platform's id for this person, as an `id_key`.
    pub fn platform_id(self) -> String {
        let id = self.written_platform_id();
        if self.gradebook.export.id_column == "Identifier" {
            // Moodle writes `Participant 2001`, and in most languages leaves out the space.
            return id_key(id.trim_start_matches(|c: char| !c.is_ascii_digit()));
        }
        id_key(id)
    }

    /// Lists the logins, student numbers and addresses that the export has columns for.
    pub fn other_ids(self) -> Vec<&'a str> {
        let columns = OTHER_IDS
            .iter()
            .filter_map(|heading| self.column(&[heading]));
        columns.map(|column| self.row.get(column)).collect()
    }

    fn written_mark(self) -> &'a str {
        self.row.get(self.gradebook.column.index)
    }

    fn written_maximum(self) -> Option<&'a str> {
        if let Some(of_column) = &self.gradebook.column.maximum {
            return Some(of_column);
        }
        match self.cell(&["Maximum Grade"]) {
            "" => None,
            of_row => Some(of_row),
        }
    }

    /// Gives the points that this person's mark is out of.
    pub fn maximum(self) -> Option<f64> {
        let number = Number::parse(self.written_maximum()?)?;
        Some(number.value(self.gradebook.decimal_mark))
    }

    pub fn is_excused(self) -> bool {
        self.is_excused_at(self.gradebook.column.index)
    }

    pub fn is_excused_at(self, column: usize) -> bool {
        EXCUSED.contains(&letters(self.cell_at(column)).as_str())
    }

    /// Says whether the person's cell already has a mark other than zero.
    pub fn has_credit(self) -> bool {
        self.has_credit_at(self.gradebook.column.index)
    }

    pub fn has_credit_at(self, column: usize) -> bool {
        self.cell_at(column).contains(|c| matches!(c, '1'..='9'))
    }

    /// Says whether this is the account with which a teacher tries the course as a student.
    pub fn is_test_account(self) -> bool {
        name_key(&self.name()) == name_key("Test Student")
    }

    pub fn platform(self) -> &'static dyn Lms {
        self.gradebook.lms
    }

    pub fn is_locked(self) -> bool {
        means_no(self.cell(&["Grade can be changed"]))
    }

    pub fn times(self) -> Times {
        let status = self.cell(&[STATUS]);
        let deadline = status::extension(status).or_else(|| self.time_under("Due date"));
        Times {
            submitted: self.time_under(SUBMITTED),
            deadlines: Vec::from_iter(deadline),
            is_late: status::says_late(status),
        }
    }

    /// Gives a time as it is written. Moodle writes a dash where there is none.
    fn time_under(self, heading: &str) -> Option<String> {
        let text = self.cell(&[heading]);
        if text.contains(char::is_numeric) {
            Some(text.to_owned())
        } else {
            None
        }
    }

    /// Makes the change that writes `mark` into this person's cell.
    pub fn mark_change(self, mark: f64) -> CellChange<'a> {
        let decimal_mark = self.gradebook.decimal_mark.to_string();
        CellChange {
            row: self.row,
            column: self.gradebook.column.index,
            text: mark.to_string().replace('.', &decimal_mark),
        }
    }

    /// Makes the change that writes a summary of `result` into the column for feedback, if any.
    pub fn feedback_change(self, result: &StudentResult) -> Option<CellChange<'a>> {
        let column = self.column(&feedback::COLUMNS)?;
        let text = feedback::written_into(self.row.get(column), result)?;
        Some(CellChange {
            row: self.row,
            column,
            text,
        })
    }
}
