//! Joining cards into people: by their keys first, and by name only where nothing speaks against it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use rustc_hash::FxHashMap;

use super::cards::{Card, Key, Kind, PlacedRow};
use super::person::Person;
use crate::classroom::identity::Identity;
use crate::formats::gradebook::name_key;
use crate::support::text::{letters, quote};

const CURE: &str = "Say whose work is whose with `known_as` in course.toml.";

/// Cards that are taken to be one person's.
#[derive(Default)]
struct Group<'a> {
    person: Person<'a>,
    keys: Vec<Key>,
}

impl<'a> Group<'a> {
    fn of(card: &Card<'a>, list_count: usize) -> Self {
        let mut rows = vec![None; list_count];
        for placed in &card.rows {
            rows[placed.place] = Some(placed.row);
        }
        let person = Person {
            rows,
            identities: vec![card.who],
            ..Person::default()
        };
        Self {
            person,
            keys: card.keys.clone(),
        }
    }

    fn absorb(&mut self, other: Self) {
        for (row, other_row) in self.person.rows.iter_mut().zip(other.person.rows) {
            *row = row.or(other_row);
        }
        self.person.identities.extend(other.person.identities);
        self.person.flags.extend(other.person.flags);
        for key in other.keys {
            if !self.keys.contains(&key) {
                self.keys.push(key);
            }
        }
    }

    fn shares_a_list_with(&self, other: &Self) -> bool {
        let mut pairs = self.person.rows.iter().zip(&other.person.rows);
        pairs.any(|(row, other_row)| row.is_some() && other_row.is_some())
    }

    fn has_work_beside(&self, other: &Self) -> bool {
        let mut places = 0..self.person.rows.len();
        places.any(|place| self.person.has_work_in(place) && other.person.has_work_in(place))
    }

    fn has_another_account_than(&self, other: &Self) -> bool {
        let differs = |key: &Key| {
            let mut others = other.keys.iter();
            others.any(|theirs| theirs.kind == key.kind && theirs.text != key.text)
        };
        let mut accounts = self
            .keys
            .iter()
            .filter(|key| matches!(key.kind, Kind::User(_)));
        accounts.any(differs)
    }

    /// Says whether both have an id of one kind. Groups that stayed apart have different ones.
    fn has_comparable_key_with(&self, other: &Self) -> bool {
        let is_comparable = |key: &Key| other.keys.iter().any(|theirs| theirs.kind == key.kind);
        self.keys.iter().any(is_comparable)
    }

    /// Gives the form in which the group's name is compared. A folder may be named after its student.
    fn name_key(&self) -> String {
        let names = self.person.identities.iter().map(|who| name_key(&who.name));
        let mut longest = names.max_by_key(String::len).unwrap_or_default();
        if longest.is_empty()
            && let Some(folder) = &self.person.identities[0].folder
        {
            longest = name_key(folder);
        }
        longest
    }

    /// Makes a group of each row, for rows that had nothing in common but a name.
    fn split(self) -> Vec<Self> {
        let list_count = self.person.rows.len();
        let mut groups = Vec::new();
        for (place, row) in self.person.rows.into_iter().enumerate() {
            if let Some(row) = row {
                groups.push(Self::of(
                    &Card::of_lone_row(PlacedRow { place, row }),
                    list_count,
                ));
            }
        }
        groups
    }
}

/// Joins the cards into people. Nobody is matched by one of the `shared_names`, which are name keys.
pub fn people<'a>(
    cards: &[Card<'a>],
    list_count: usize,
    shared_names: &HashSet<String>,
) -> Vec<Person<'a>> {
    let mut by_name: BTreeMap<String, Vec<Group<'a>>> = BTreeMap::new();
    for mut group in join_by_keys(cards, list_count) {
        let flag = flag_of_names(&group.person.identities);
        group.person.flags.extend(flag);
        by_name.entry(group.name_key()).or_default().push(group);
    }
    let mut people = Vec::new();
    for (name, namesakes) in by_name {
        let groups = if name.is_empty() {
            namesakes
        } else if could_all_be_one(&namesakes) && !shared_names.contains(&name) {
            vec![join_by_name(namesakes)]
        } else {
            keep_apart(namesakes)
        };
        people.extend(groups.into_iter().map(|group| group.person));
    }
    people
}

/// Joins the cards that share an id into one group each, unless the two could not be one person.
fn join_by_keys<'a>(cards: &[Card<'a>], list_count: usize) -> Vec<Group<'a>> {
    let mut groups: Vec<Option<Group<'a>>> = Vec::new();
    let mut holder_by_key: FxHashMap<Key, usize> = FxHashMap::default();
    for card in cards {
        let mut group = Group::of(card, list_count);
        let holders: BTreeSet<usize> = card
            .keys
            .iter()
            .filter_map(|key| holder_by_key.get(key).copied())
            .collect();
        for holder in holders {
            let Some(mut earlier) = groups[holder].take() else {
                continue;
            };
            if earlier.shares_a_list_with(&group) || earlier.has_another_account_than(&group) {
                group.person.flags.push(format!(
                    "Another student has one of this student's ids, but the two cannot be one person. They \
                     were kept apart. If some work is with the wrong one: {CURE}"
                ));
                groups[holder] = Some(earlier);
            } else {
                earlier.absorb(group);
                group = earlier;
            }
        }
        for key in &group.keys {
            holder_by_key.insert(key.clone(), groups.len());
        }
        groups.push(Some(group));
    }
    groups.into_iter().flatten().collect()
}

/// Flags a person whose rows have different names. One may be a team's, whose other members have no row.
fn flag_of_names(identities: &[&Identity]) -> Option<String> {
    let mut names = BTreeMap::new();
    for who in identities.iter().filter(|who| !who.name.is_empty()) {
        // The letters are sorted, because a download may run the words together in another order.
        let mut sorted: Vec<char> = letters(&who.name).chars().collect();
        sorted.sort_unstable();
        names.insert(sorted, quote(&who.name));
    }
    if names.len() < 2 {
        return None;
    }
    let names: Vec<String> = names.into_values().collect();
    Some(format!(
        "One id has the names {}, which were taken as one person. If one is a team's, give its other \
         members that work with `known_as` in course.toml.",
        names.join(" and ")
    ))
}

fn could_all_be_one(groups: &[Group<'_>]) -> bool {
    for (index, group) in groups.iter().enumerate() {
        for other in &groups[index + 1..] {
            if group.shares_a_list_with(other) || group.has_comparable_key_with(other) {
                return false;
            }
        }
    }
    true
}

fn join_by_name(groups: Vec<Group<'_>>) -> Group<'_> {
    let with_keys = groups.iter().filter(|group| !group.keys.is_empty()).count();
    let mut groups = groups.into_iter();
    let mut joined = groups.next().unwrap_or_default();
    for group in groups {
        joined.absorb(group);
    }
    if with_keys > 1 {
        joined.person.flags.push(
            "This student's assignments have no id in common, so they were matched by name. Check that \
             they are one person's."
                .to_owned(),
        );
    }
    joined
}

/// Keeps people of one name apart, and notes for each the work that may be theirs all the same.
fn keep_apart(namesakes: Vec<Group<'_>>) -> Vec<Group<'_>> {
    let mut groups = Vec::new();
    for group in namesakes {
        if group.keys.is_empty() {
            groups.extend(group.split());
        } else {
            groups.push(group);
        }
    }
    for index in 0..groups.len() {
        let mut places = BTreeSet::new();
        let mut may_have_a_new_id = false;
        for (other_index, other) in groups.iter().enumerate() {
            let group = &groups[index];
            if other_index == index || group.has_work_beside(other) {
                continue;
            }
            if group.has_comparable_key_with(other) {
                may_have_a_new_id |= !group.shares_a_list_with(other);
            } else {
                let all_places = 0..other.person.rows.len();
                places.extend(all_places.filter(|&place| other.person.has_work_in(place)));
            }
        }
        let person = &mut groups[index].person;
        person.shares_a_name = true;
        if may_have_a_new_id {
            person.flags.push(
                "Another student has this name and another id, and no assignment has both. They were taken \
                 as two people. If they are one, say so with `known_as` in course.toml."
                    .to_owned(),
            );
        }
        if !places.is_empty() {
            person.flags.push(format!(
                "Several students have this name, and some work has no id that tells whose it is, so the \
                 total waits. Grade each assignment with its --gradebook. Or: {CURE}"
            ));
        }
        person.may_own_work_in = places;
    }
    groups
}
