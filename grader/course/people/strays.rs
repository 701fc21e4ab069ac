//! Finding work that was matched with nobody, and holding the totals of those whose work it may be.

use std::collections::{BTreeSet, HashMap};

use super::person::Person;
use crate::classroom::marks_list::MarksList;
use crate::course::settings::Settings;
use crate::formats::gradebook::id_key;
use crate::model::Attention;
use crate::support::text::{count, one_line};

/// Flags each assignment whose students are found nowhere else, since they may all be listed twice.
pub fn isolated_assignments(settings: &Settings, people: &[Person<'_>]) -> Vec<Attention> {
    let has_work_outside = |person: &Person<'_>, place: usize| {
        let mut places = 0..settings.assignments.len();
        places.any(|other| other != place && person.has_work_in(other))
    };
    let mut attention = Vec::new();
    for (place, assignment) in settings.assignments.iter().enumerate() {
        // Work with no name has a flag of its own, with another cure.
        let authors: Vec<_> = people
            .iter()
            .filter(|person| person.has_work_in(place) && !person.is_anonymous())
            .collect();
        let is_nobody_known = authors.iter().all(|author| author.is_in_one_list());
        let has_others_to_match = people
            .iter()
            .any(|person| !person.is_anonymous() && has_work_outside(person, place));
        if !authors.is_empty() && is_nobody_known && has_others_to_match {
            attention.push(Attention::general(format!(
                "Nobody in {} matches anyone in another assignment, so it adds {} to the course. Check that \
                 it is this course's marks folder. If it is, grade it again with its --gradebook, or say \
                 whose work is whose with `known_as` in course.toml.",
                one_line(&assignment.id),
                count(authors.len(), "separate student")
            )));
        }
    }
    attention
}

/// Flags each assignment that has work with no name, and notes that such work may be anyone's.
pub fn hold_totals_for_nameless_work(
    settings: &Settings,
    people: &mut [Person<'_>],
) -> Vec<Attention> {
    let mut attention = Vec::new();
    for (place, assignment) in settings.assignments.iter().enumerate() {
        let is_nameless_author =
            |person: &Person<'_>| person.is_anonymous() && person.has_work_in(place);
        if !people.iter().any(is_nameless_author) {
            continue;
        }
        attention.push(Attention::general(format!(
            "{} has work with no name, so the totals of all who seem to have missed it wait. Once the \
             platform shows the names, download it again and grade it with --forget-all.",
            one_line(&assignment.id)
        )));
        for person in people.iter_mut() {
            person.may_own_work_in.insert(place);
        }
    }
    attention
}

/// Holds the totals of all who may be one person with somebody else. `marks` has a list for each assignment.
pub fn hold_totals(settings: &Settings, marks: &[MarksList], people: &mut [Person<'_>]) {
    let mut search = Search {
        settings,
        marks,
        people,
        may_own: vec![BTreeSet::new(); people.len()],
    };
    search.across_unconnected_assignments();
    search.by_names_of_folders();
    search.outside_the_gradebook();

    let may_own = search.may_own;
    for (person, places) in people.iter_mut().zip(may_own) {
        let mut ids = Vec::new();
        for place in places {
            if !person.is_excused(place, settings) && person.may_own_work_in.insert(place) {
                ids.push(one_line(&settings.assignments[place].id));
            }
        }
        if !ids.is_empty() {
            person.flags.push(format!(
                "Work in {} that could not be matched may be this student's, so the total waits. Say whose \
                 work is whose with `known_as` in course.toml, or give `withdrawn = true` to one who has left.",
                ids.join(", ")
            ));
        }
    }
}

/// A person is given by their index in `people`.
struct Search<'a> {
    settings: &'a Settings,
    marks: &'a [MarksList],
    people: &'a [Person<'a>],
    /// For each person, this has the places of the assignments where someone else's work may be theirs.
    may_own: Vec<BTreeSet<usize>>,
}

impl Search<'_> {
    /// Where nobody has work in both of two assignments, the two probably name the same people differently.
    fn across_unconnected_assignments(&mut self) {
        let authors: Vec<_> = (0..self.marks.len())
            .map(|place| self.unclaimed_authors(place))
            .collect();
        for first in 0..authors.len() {
            for second in first + 1..authors.len() {
                let is_in_both = |index: &usize| authors[second].binary_search(index).is_ok();
                if authors[first].iter().any(is_in_both) {
                    continue;
                }
                for &one in &authors[first] {
                    for &other in &authors[second] {
                        let are_listed_apart = self.people[one].rows[second].is_some()
                            && self.people[other].rows[first].is_some();
                        if !are_listed_apart {
                            self.suspect(one, other);
                        }
                    }
                }
            }
        }
    }

    /// A folder whose name is an id of several people was given to none of them.
    fn by_names_of_folders(&mut self) {
        let mut holders: HashMap<String, BTreeSet<usize>> = HashMap::new();
        for (index, person) in self.people.iter().enumerate() {
            for id in person.lasting_ids() {
                holders.entry(id_key(id)).or_default().insert(index);
            }
        }
        for place in 0..self.marks.len() {
            for author in self.unclaimed_authors(place) {
                let row = self.people[author].rows[place];
                let Some(folder) = row.and_then(|row| row.who.folder.as_ref()) else {
                    continue;
                };
                for &holder in holders.get(&id_key(folder)).into_iter().flatten() {
                    self.suspect(author, holder);
                }
            }
        }
    }

    /// The work of someone who has no row in the course's gradebook may be that of anyone who has one.
    fn outside_the_gradebook(&mut self) {
        let enrolled: Vec<usize> = (0..self.people.len())
            .filter(|&index| self.is_in_gradebook(&self.people[index]))
            .collect();
        let mut outsiders = BTreeSet::new();
        for place in 0..self.marks.len() {
            outsiders.extend(self.unclaimed_authors(place));
        }
        outsiders.retain(|&index| !self.is_in_gradebook(&self.people[index]));
        for outsider in outsiders {
            for &index in &enrolled {
                self.suspect(outsider, index);
            }
        }
    }

    /// Lists, in order, those who have work at `place` that the instructor has not named with `known_as`.
    fn unclaimed_authors(&self, place: usize) -> Vec<usize> {
        let id = &self.settings.assignments[place].id;
        let mut authors = Vec::new();
        for (index, person) in self.people.iter().enumerate() {
            let is_claimed = person
                .rules
                .is_some_and(|rules| rules.known_as.contains_key(id));
            if person.has_work_in(place) && !is_claimed {
                authors.push(index);
            }
        }
        authors
    }

    fn is_in_gradebook(&self, person: &Person<'_>) -> bool {
        matches!(person.rows.get(self.marks.len()), Some(Some(_)))
    }

    /// Notes that each of two people may own the other's work, unless they are known to be two.
    fn suspect(&mut self, one: usize, other: usize) {
        if one == other || !self.could_be_one(&self.people[one], &self.people[other]) {
            return;
        }
        for place in 0..self.marks.len() {
            if self.people[one].has_work_in(place) {
                self.may_own[other].insert(place);
            } else if self.people[other].has_work_in(place) {
                self.may_own[one].insert(place);
            }
        }
    }

    fn could_be_one(&self, one: &Person<'_>, other: &Person<'_>) -> bool {
        let both_have_work = |place| one.has_work_in(place) && other.has_work_in(place);
        let are_two = (0..self.marks.len()).any(both_have_work)
            || (self.is_in_gradebook(one) && self.is_in_gradebook(other))
            || have_different_accounts(one, other);
        !are_two && !one.has_withdrawn(self.marks) && !other.has_withdrawn(self.marks)
    }
}

fn have_different_accounts(one: &Person<'_>, other: &Person<'_>) -> bool {
    for user in one.identities.iter().filter_map(|who| who.user.as_ref()) {
        let mut others = other.identities.iter().filter_map(|who| who.user.as_ref());
        if others.any(|theirs| theirs.platform == user.platform && theirs.id != user.id) {
            return true;
        }
    }
    false
}
