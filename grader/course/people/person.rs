//! One person in a course, with their row in each assignment.

use std::collections::BTreeSet;

use crate::classroom::identity::Identity;
use crate::classroom::marks_list::{MarksList, Row};
use crate::course::settings::{Settings, StudentRules};
use crate::support::text::one_line;

#[derive(Default)]
pub struct Person<'a> {
    pub id: String,
    pub name: String,
    /// Each list of marks has a place here.
    pub rows: Vec<Option<&'a Row>>,
    /// These are the different ways in which the rows describe the person.
    pub identities: Vec<&'a Identity>,
    pub rules: Option<&'a StudentRules>,
    /// In the assignments at these places, work that could not be placed may be this person's.
    pub may_own_work_in: BTreeSet<usize>,
    /// In the assignments at these places, a gradebook has an excusal or a mark that the rows do not.
    pub disputed: BTreeSet<usize>,
    /// Someone else has the same name, so the name cannot serve as an id.
    pub shares_a_name: bool,
    pub flags: Vec<String>,
}

impl Person<'_> {
    pub fn has_work_in(&self, place: usize) -> bool {
        self.rows[place].is_some_and(Row::has_work)
    }

    /// Finds the index of the person's row in `list`, which is that of the course's gradebook.
    pub fn index_in_gradebook(&self, list: &MarksList) -> Option<usize> {
        let row = self.rows.last().copied().flatten()?;
        list.rows.element_offset(row)
    }

    /// Says whether only one assignment, or only the course's gradebook, knows the person.
    pub fn is_in_one_list(&self) -> bool {
        self.rows.iter().flatten().count() == 1
    }

    /// Says whether the person has left the course. Without the instructor's word, only a pull can show
    /// that. `lists` has the marks of each assignment.
    pub fn has_withdrawn(&self, lists: &[MarksList]) -> bool {
        if let Some(decided) = self.rules.and_then(|rules| rules.withdrawn) {
            return decided;
        }
        let mut was_listed = false;
        let mut is_gone = false;
        for (list, row) in lists.iter().zip(&self.rows) {
            match row {
                Some(row) if row.has_withdrawn => is_gone = true,
                // Work in a later assignment shows that the student has come back.
                Some(row) if row.has_work() => is_gone = false,
                None if list.lists_everyone && was_listed => is_gone = true,
                _ => {}
            }
            was_listed |= list.lists_everyone && row.is_some();
        }
        is_gone
    }

    pub fn is_excused(&self, place: usize, settings: &Settings) -> bool {
        if self.rows[place].is_some_and(|row| row.is_excused) {
            return true;
        }
        let Some(rules) = self.rules else {
            return false;
        };
        let first_place = rules
            .joined
            .as_ref()
            .and_then(|id| settings.place_of(id).ok());
        let is_before_joining = first_place.is_some_and(|first| place < first);
        rules.excused.contains(&settings.assignments[place].id)
            || (is_before_joining && !self.has_work_in(place))
    }

    /// Says whether there is nothing at all to know the person by, as under blind marking.
    pub fn is_anonymous(&self) -> bool {
        let is_blank = |who: &&Identity| **who == Identity::default();
        self.rules.is_none() && self.identities.iter().all(is_blank)
    }

    /// Lists every id that the person has outside single assignments, the most telling first.
    pub fn lasting_ids(&self) -> Vec<&str> {
        let mut ids = Vec::new();
        for who in &self.identities {
            ids.extend(who.user.as_ref().map(|user| user.id.as_str()));
        }
        for who in &self.identities {
            ids.extend(who.folder.as_deref());
        }
        for who in &self.identities {
            ids.extend(who.ids.iter().map(String::as_str));
        }
        ids
    }

    pub fn choose_id_and_name(&mut self, settings: &Settings) {
        // A name with a space is better, since Canvas's downloads run the words together.
        let names = self.identities.iter().map(|who| who.name.as_str());
        let best_name = names.max_by_key(|name| (name.contains(' '), !name.is_empty()));
        self.name = best_name.unwrap_or_default().to_owned();

        self.id = match self.lasting_ids().first() {
            Some(id) => one_line(id),
            None if self.name.is_empty() || self.shares_a_name => self.first_row_in_words(settings),
            None => self.name.clone(),
        };
    }

    /// Names the person's first row by its assignment and its id there, as in `lab1:2001`.
    fn first_row_in_words(&self, settings: &Settings) -> String {
        for (place, row) in self.rows.iter().enumerate() {
            if let Some(row) = row {
                let assignment = settings.assignments.get(place);
                let list = assignment.map_or("gradebook", |assignment| &assignment.id);
                return one_line(&format!("{list}:{}", row.id));
            }
        }
        String::new()
    }
}
