//! The little that a course needs of one class: whose marks they are, and what slip days would make of them.
//!
//! Every run stores the list beside the record, because a course reads dozens of classes at once.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::class::Class;
use super::enrolment::Enrolled;
use super::gradebook::MatchedGradebook;
use super::identity::{Identity, is_anonymous};
use super::record::RECORD;
use super::table_file::TableFile;
use super::{adjust, inputs};
use crate::formats::gradebook::{Gradebook, Person};
use crate::model::{LatePolicy, Marks, StudentResult};

pub const MARKS_LIST: &str = ".fairdice/marks.json";
/// No course can give a student more slip days than this.
pub const MAX_SLIP_DAYS: usize = 100;
/// A list in any other format is worked out again from the record.
const FORMAT: u32 = 2;

#[derive(Serialize, Deserialize)]
pub struct MarksList {
    pub title: String,
    /// A gradebook's column for this assignment may have any of these titles.
    pub column_titles: Vec<String>,
    pub max_score: Marks,
    /// The rows hold everyone who was in the course, whether or not they handed anything in.
    pub lists_everyone: bool,
    pub rows: Vec<Row>,
}

/// One person's standing in one assignment.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Row {
    /// This is the id in the class's `grades.csv`. The members of a team may share it.
    pub id: String,
    pub who: Identity,
    pub mark: Mark,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_excused: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_withdrawn: bool,
    /// The person handed nothing in, and yet the gradebook has a mark for them.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_credit_without_work: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub enum Mark {
    #[default]
    Missing,
    /// Work was handed in, and its total is not final.
    Pending,
    /// The first total is the class's own. Each further one is the total with one more slip day.
    Totals(Vec<Marks>),
}

/// The list as it is stored, with what it was made from.
#[derive(Serialize, Deserialize)]
struct StoredList {
    format: u32,
    record: String,
    marking: String,
    adjustments_file: Option<PathBuf>,
    list: MarksList,
}

impl MarksList {
    /// Reads the marks in a folder that `grader class` wrote, and writes nothing there. Marking that is
    /// newer than the folder's outputs is included.
    pub fn read(folder: &Path) -> Result<Self> {
        if let Some(list) = Self::stored_in(folder) {
            return Ok(list);
        }
        Ok(Self::of(&Class::read(folder)?))
    }

    /// Gives the stored list, if it is there and up to date.
    fn stored_in(folder: &Path) -> Option<Self> {
        let text = fs::read_to_string(folder.join(MARKS_LIST)).ok()?;
        let stored: StoredList = serde_json::from_str(&text).ok()?;
        let table = TableFile::new(folder, stored.adjustments_file.as_deref()).path_at_hand(folder);
        let is_current = stored.format == FORMAT
            && stored.marking == inputs::digest_of_marking(folder, &table).ok()?
            && stored.record == inputs::digest_of_record(&fs::read(folder.join(RECORD)).ok()?);
        if is_current { Some(stored.list) } else { None }
    }

    /// Writes the list of a class whose stored record has these bytes.
    pub(super) fn write(file: &mut dyn Write, class: &Class, record: &[u8]) -> Result<()> {
        let stored = StoredList {
            format: FORMAT,
            record: inputs::digest_of_record(record),
            marking: class.marking_files.clone(),
            adjustments_file: class.record.adjustments_file.clone(),
            list: Self::of(class),
        };
        Ok(serde_json::to_writer(file, &stored)?)
    }

    fn of(class: &Class) -> Self {
        let mut people_by_place = HashMap::new();
        if let Some(gradebook) = &class.gradebook {
            people_by_place = gradebook.rows_by_student();
        }
        let earlier_gradebooks = earlier_gradebooks(class);
        for gradebook in &earlier_gradebooks {
            for (place, people) in gradebook.rows_by_student() {
                people_by_place.entry(place).or_insert(people);
            }
        }
        let is_anonymous = is_anonymous(class.roster.students.iter());
        let mut rows = Vec::new();
        for (place, result) in class.results.iter().enumerate() {
            let student = &class.roster.students[place];
            let mut who = Identity::of_student(student, class.roster.lms);
            if is_anonymous {
                who.name.clear();
            }
            let people = people_by_place.remove(&place).unwrap_or_default();
            let mark = mark_of(result, class.assignment.config.late.as_ref());
            rows.extend(rows_of_submission(&student.id, who, &people, mark));
        }

        // Those who handed nothing in are known from a pull, or else from the gradebook.
        if let Some(enrolment) = &class.record.enrolment {
            add_enrolled(&mut rows, &enrolment.platform, &enrolment.people);
        } else if let Some(gradebook) = &class.gradebook {
            rows.extend(gradebook.people_without_work().filter_map(Row::of_person));
            rows.extend(rows_decided_earlier(gradebook, &earlier_gradebooks));
        }
        let assignment = &class.assignment;
        let mut column_titles = vec![assignment.name().to_owned(), assignment.title().to_owned()];
        if let Some(gradebook) = &class.gradebook {
            column_titles.push(gradebook.book.column_title().to_owned());
        }
        Self {
            column_titles,
            title: class.assignment.title().to_owned(),
            max_score: as_stored(class.record.students[0].report.max_score),
            lists_everyone: class.record.enrolment.is_some(),
            rows,
        }
    }
}

impl Row {
    /// Makes a row with no mark from a gradebook's, unless that is the platform's test account.
    pub fn of_person(person: Person<'_>) -> Option<Self> {
        if person.is_test_account() {
            return None;
        }
        Some(Self {
            id: person.shown_id().to_owned(),
            who: Identity::of_person(person),
            is_excused: person.is_excused(),
            has_credit_without_work: person.has_credit(),
            ..Self::default()
        })
    }

    pub fn has_work(&self) -> bool {
        !matches!(self.mark, Mark::Missing)
    }
}

/// Matches the class with its earlier exports, because the newest may list only those who handed in again.
fn earlier_gradebooks(class: &Class) -> Vec<MatchedGradebook> {
    let mut matched = Vec::new();
    for file in &class.record.earlier_gradebooks {
        if let Ok(book) = Gradebook::parse(file, &class.assignment) {
            matched.push(MatchedGradebook::new(book, &class.roster));
        }
    }
    matched
}

/// Makes a row for each person without work whom only an `earlier` export has, with an excusal or a mark.
fn rows_decided_earlier(newest: &MatchedGradebook, earlier: &[MatchedGradebook]) -> Vec<Row> {
    let mut listed: HashSet<String> = newest.book.enrolled().into_keys().collect();
    let mut rows = Vec::new();
    for gradebook in earlier {
        for person in gradebook.people_without_work() {
            let is_decided = person.is_excused() || person.has_credit();
            if is_decided && !listed.contains(&person.platform_id()) {
                rows.extend(Row::of_person(person));
            }
        }
        listed.extend(gradebook.book.enrolled().into_keys());
    }
    rows
}

/// Makes a row for each of the `people` whom the gradebook matches with one submission.
fn rows_of_submission(id: &str, who: Identity, people: &[Person<'_>], mark: Mark) -> Vec<Row> {
    let row = |who: Identity, person: Option<&Person<'_>>| Row {
        id: id.to_owned(),
        who,
        mark: mark.clone(),
        is_excused: person.is_some_and(|person| person.is_excused()),
        ..Row::default()
    };
    match people {
        [] => vec![row(who, None)],
        [person] => vec![row(who.with(Identity::of_person(*person)), Some(person))],
        team => team
            .iter()
            .map(|member| row(Identity::of_person(*member), Some(member)))
            .collect(),
    }
}

/// Adds what a pull knows to the rows of those who handed in, and adds a row for everyone else.
fn add_enrolled(rows: &mut Vec<Row>, platform: &str, people: &[Enrolled]) {
    let ids = rows.iter().map(|row| row.id.clone());
    let index_by_id: HashMap<String, usize> = ids.zip(0..).collect();
    for person in people {
        let index = index_by_id.get(&person.id).copied().unwrap_or(rows.len());
        if index == rows.len() {
            rows.push(Row::default());
        }
        let row = &mut rows[index];
        row.id = person.id.clone();
        let mut who = Identity::of_enrolled(person, platform);
        who.add_ids(std::mem::take(&mut row.who.ids));
        row.who = who;
        row.is_excused |= person.is_excused;
        row.has_withdrawn = person.has_withdrawn;
    }
}

/// Rounds marks as the stored list does, so that a list that is worked out again gives the same grades.
fn as_stored(marks: Marks) -> Marks {
    Marks(marks.rounded())
}

fn mark_of(result: &StudentResult, policy: Option<&LatePolicy>) -> Mark {
    let Some(total) = result.report.score else {
        return Mark::Pending;
    };
    let mut totals = vec![as_stored(total)];
    if let Some(policy) = policy {
        let late_attempts = late_attempts(result);
        let most_days = late_attempts.iter().map(|late| late.days).max();
        for slip_days in 1..=most_days.unwrap_or(0).min(MAX_SLIP_DAYS as u64) {
            let mut best = total.0;
            for late in &late_attempts {
                let days = late.days.saturating_sub(slip_days);
                let with_slip_days = adjust::total_if_late_by(result, policy, late.earned, days);
                best = best.max(with_slip_days.unwrap_or_default().0);
            }
            totals.push(as_stored(Marks(best)));
        }
    }
    Mark::Totals(totals)
}

struct LateAttempt {
    earned: Marks,
    days: u64,
}

/// Lists the attempts whose penalty a slip day would lower. One that does not count now may then be the best.
fn late_attempts(result: &StudentResult) -> Vec<LateAttempt> {
    // A total that was set by hand has no penalty to lower.
    if result.timing.before_penalty.is_none() {
        return Vec::new();
    }
    let mut known = vec![(result.timing.before_penalty, result.timing.days_late)];
    for attempt in &result.attempts {
        known.push((attempt.before_penalty, attempt.days_late));
    }
    let mut late = Vec::new();
    for attempt in known {
        if let (Some(earned), Some(days @ 1..)) = attempt {
            late.push(LateAttempt { earned, days });
        }
    }
    late
}
