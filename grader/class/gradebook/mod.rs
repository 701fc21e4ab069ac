//! Filling in the instructor's own gradebook export.

mod columns;

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use self::columns::Column;
use super::lms::Lms;
use super::roster::{Roster, Student};
use super::sheet::{Row, Sheet, letters, number};
use super::{Attention, Graded};
use crate::assignment::Assignment;
use crate::report::Marks;
use crate::text::{one_line, quote};

const OWN_ID: [&str; 4] = ["ID", "Identifier", "Username", "OrgDefinedId"];
const OTHER_IDS: [&str; 7] =
    ["Username", "OrgDefinedId", "SIS User ID", "SIS Login ID", "Student ID", "ID number", "Email address"];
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

    fn own_id(&self, row: &Row) -> String {
        let id = self.cell(row, &OWN_ID);
        // Moodle writes `Participant 2001`.
        id_key(if self.lms == Lms::Moodle {
            id.trim_start_matches(|c: char| !c.is_ascii_digit())
        } else {
            id
        })
    }

    /// The row of each student, by the strongest evidence that points to one row and one student only.
    fn match_rows<'a>(&'a self, roster: &Roster<'_>) -> HashMap<&'a usize, (&'a Row, usize)> {
        let same_platform = roster.lms == Some(self.lms) && self.lms != Lms::Brightspace;
        let by_own_id = |row: &Row| vec![self.own_id(row)];
        let by_other_ids = |row: &Row| {
            OTHER_IDS.iter().chain(&["Email"]).map(|name| id_key(self.cell(row, &[name]))).collect()
        };
        let by_name = |row: &Row| vec![name_key(&self.name(row)), letters(&self.name(row))];
        let ids = |student: &Student<'_>| vec![id_key(&student.id)];
        let aliases = |student: &Student<'_>| student.aliases.iter().map(|alias| id_key(alias)).collect();
        let names = |student: &Student<'_>| {
            let name = if student.name.is_empty() { &student.id } else { &student.name };
            vec![name_key(name), letters(name)]
        };
        type Evidence<'e> = (&'e dyn Fn(&Row) -> Vec<String>, &'e dyn Fn(&Student<'_>) -> Vec<String>);
        let has_names = self.people().any(|row| !self.name(row).is_empty());
        let evidence: &[Evidence<'_>] = match roster.lms {
            // Where both sides have the platform's id, a like name with another id is another person.
            _ if same_platform => &[(&by_own_id, &ids)],
            // The number in Brightspace's download is internal, and may equal someone else's in the export.
            Some(Lms::Brightspace) if has_names => &[(&by_other_ids, &aliases), (&by_name, &names)],
            Some(Lms::Gradescope) => &[(&by_other_ids, &ids), (&by_other_ids, &aliases), (&by_name, &names)],
            _ => &[(&by_own_id, &ids), (&by_other_ids, &ids), (&by_other_ids, &aliases), (&by_name, &names)],
        };

        let mut matched: HashMap<&usize, (&Row, usize)> = HashMap::new();
        let mut placed = vec![false; roster.students.len()];
        for (of_row, of_student) in evidence {
            let mut holders: HashMap<String, (Vec<&Row>, Vec<usize>)> = HashMap::new();
            for row in self.people().filter(|row| !matched.contains_key(&row.line)) {
                distinct(of_row(row)).for_each(|key| holders.entry(key).or_default().0.push(row));
            }
            for (index, student) in roster.students.iter().enumerate().filter(|(index, _)| !placed[*index]) {
                distinct(of_student(student)).for_each(|key| holders.entry(key).or_default().1.push(index));
            }
            for (_, (rows, students)) in holders.into_iter().collect::<std::collections::BTreeMap<_, _>>() {
                if let ([row], [student]) = (&rows[..], &students[..])
                    && !placed[*student]
                    && !matched.contains_key(&row.line)
                {
                    placed[*student] = true;
                    matched.insert(&row.line, (row, *student));
                }
            }
        }
        matched
    }

    /// The filled-in file. `graded` is in the roster's order.
    pub fn filled(&self, roster: &Roster<'_>, graded: &[Graded], attention: &mut Vec<Attention>) -> Vec<u8> {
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
            let Some(&(_, index)) = matched.get(&row.line) else {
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

fn distinct(keys: Vec<String>) -> impl Iterator<Item = String> {
    keys.into_iter().filter(|key| !key.is_empty()).collect::<std::collections::BTreeSet<_>>().into_iter()
}

/// Brightspace puts `#` before an id, and a spreadsheet drops zeros there.
fn id_key(id: &str) -> String {
    id.strip_suffix(".0").unwrap_or(id).trim_start_matches(['#', '0']).to_lowercase()
}

/// The same for `Student, A` and `A Student`.
fn name_key(name: &str) -> String {
    let mut words: Vec<_> =
        name.split([' ', ',', '_', '-', '.']).map(letters).filter(|word| !word.is_empty()).collect();
    words.sort();
    words.join(" ")
}
