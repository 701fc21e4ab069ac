//! Changing one value in the table, and keeping the rest as its owner wrote it.

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};

use super::columns::{DEADLINE, GROUP, MARK, PART, REASON, STUDENT, SUBMITTED, VALUES};
use super::{Table, parse_sheet};
use crate::formats::results::{as_text, unguarded};
use crate::formats::sheet::Row;
use crate::model::{Group, Part};
use crate::support::paths::replace_file;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Column {
    Mark,
    Deadline,
    Submitted,
}

/// One value. An empty one is not in the table.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub student: String,
    pub column: Column,
    #[serde(default)]
    pub part: String,
    #[serde(default)]
    pub group: String,
    pub value: String,
    #[serde(default)]
    pub reason: String,
}

impl Table<'_> {
    /// Returns the entry that it replaces. Nothing is written yet.
    pub fn set(&mut self, entry: &Entry) -> Result<Entry> {
        let names: &[&str] = match entry.column {
            Column::Mark => &MARK,
            Column::Deadline => &DEADLINE,
            Column::Submitted => &SUBMITTED,
        };
        let (header, value) = (&self.sheet.header, entry.value.trim());
        let texts =
            |row: &Row| Vec::from_iter((0..header.cells.len()).map(|column| row.get(column).to_owned()));
        let (mut rows, mut old) =
            (vec![texts(header)], Entry { value: String::new(), reason: String::new(), ..entry.clone() });
        // A row that held only this value is reused, for the sake of any columns of the owner's own.
        let mut emptied = None;
        for row in &self.sheet.rows {
            let mut cells = texts(row);
            if let Some(column) = header.column(names).filter(|&column| !row.get(column).is_empty())
                && self.is_about(row, entry)?
            {
                (old.value, old.reason) =
                    (std::mem::take(&mut cells[column]), unguarded(self.cell(row, &REASON)));
                if VALUES
                    .iter()
                    .filter_map(|names| header.column(names))
                    .all(|column| cells[column].is_empty())
                {
                    emptied = Some((rows.len(), cells));
                    continue;
                }
            }
            rows.push(cells);
        }
        if !value.is_empty() {
            let (student, reason) = (as_text(&entry.student), as_text(entry.reason.trim()));
            let new = [
                (&STUDENT[..], &*student),
                (&PART, &entry.part),
                (&GROUP, &entry.group),
                (names, value),
                (&REASON, &reason),
            ];
            let (place, mut cells) = emptied.unwrap_or((rows.len(), vec![String::new(); header.cells.len()]));
            header.column(&REASON).into_iter().for_each(|column| cells[column].clear());
            for (names, text) in new.into_iter().filter(|(_, text)| !text.is_empty()) {
                match header.column(names) {
                    Some(column) => cells[column] = text.to_owned(),
                    None => {
                        rows.iter_mut().enumerate().for_each(|(index, row)| {
                            row.push(if index == 0 { names[0] } else { "" }.to_owned())
                        });
                        cells.push(text.to_owned());
                    }
                }
            }
            rows.insert(place, cells);
        }
        self.sheet = parse_sheet(self.path, &self.sheet.with_rows(&rows)?)?;
        // The row is ours, so its line number would mean nothing to the user.
        self.rulings().map_err(|error| anyhow!("{}", error.root_cause()))?;
        Ok(old)
    }

    fn is_about(&self, row: &Row, entry: &Entry) -> Result<bool> {
        if self.is_summary(row) {
            return Ok(false);
        }
        let (part, group) = self.target(row)?;
        let is_same_target =
            (part.map_or("", Part::id), group.map_or("", Group::id)) == (&*entry.part, &*entry.group);
        Ok(self.student(row)? == entry.student && (is_same_target || entry.column != Column::Mark))
    }

    pub fn save(&self) -> Result<()> {
        replace_file(self.path, &self.sheet.with_cells(Vec::new()))
    }
}
