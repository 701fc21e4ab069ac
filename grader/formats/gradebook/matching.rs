//! Which row of a gradebook is which student's.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Gradebook, OWN_ID};
use crate::formats::lms::Lms;
use crate::formats::roster::{Roster, Student};
use crate::formats::sheet::{Row, letters};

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

impl Gradebook {
    fn own_id(&self, row: &Row) -> String {
        let id = self.cell(row, &OWN_ID);
        // Moodle writes `Participant 2001`.
        id_key(if self.lms == Lms::Moodle {
            id.trim_start_matches(|c: char| !c.is_ascii_digit())
        } else {
            id
        })
    }

    /// The student of each row, by its line, from the strongest evidence that points to one row and one student only.
    pub(super) fn match_rows(&self, roster: &Roster<'_>) -> HashMap<usize, usize> {
        let same_platform = roster.lms == Some(self.lms) && self.lms != Lms::Brightspace;
        let by_own_id = |row: &Row| vec![self.own_id(row)];
        let by_other_ids = |row: &Row| OTHER_IDS.iter().map(|name| id_key(self.cell(row, &[name]))).collect();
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

        let mut matched = HashMap::new();
        let mut placed = vec![false; roster.students.len()];
        for (of_row, of_student) in evidence {
            let mut holders: BTreeMap<String, (Vec<&Row>, Vec<usize>)> = BTreeMap::new();
            for row in self.people().filter(|row| !matched.contains_key(&row.line)) {
                distinct(of_row(row)).for_each(|key| holders.entry(key).or_default().0.push(row));
            }
            for (index, student) in roster.students.iter().enumerate().filter(|(index, _)| !placed[*index]) {
                distinct(of_student(student)).for_each(|key| holders.entry(key).or_default().1.push(index));
            }
            for (rows, students) in holders.into_values() {
                if let ([row], [student]) = (&rows[..], &students[..])
                    && !placed[*student]
                    && !matched.contains_key(&row.line)
                {
                    placed[*student] = true;
                    matched.insert(row.line, *student);
                }
            }
        }
        matched
    }
}

fn distinct(keys: Vec<String>) -> impl Iterator<Item = String> {
    keys.into_iter().filter(|key| !key.is_empty()).collect::<BTreeSet<_>>().into_iter()
}

/// Brightspace puts `#` before an id, and a spreadsheet drops zeros there.
fn id_key(id: &str) -> String {
    id.strip_suffix(".0").unwrap_or(id).trim_start_matches(['#', '0']).to_lowercase()
}

/// The same for `Student, A` and `A Student`.
pub fn name_key(name: &str) -> String {
    let mut words: Vec<_> =
        name.split([' ', ',', '_', '-', '.']).map(letters).filter(|word| !word.is_empty()).collect();
    words.sort();
    words.join(" ")
}
