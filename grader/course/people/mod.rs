//! Recognising one person across assignments, without ever merging two.

mod cards;
mod groups;
mod person;
mod rules;
mod strays;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use anyhow::Result;

pub use self::person::Person;
use super::settings::Settings;
use crate::classroom::marks_list::MarksList;
use crate::model::Attention;

pub struct People<'a> {
    /// These are sorted by id.
    pub all: Vec<Person<'a>>,
    pub attention: Vec<Attention>,
}

/// Sorts the rows of `lists` by person. The lists are those of the assignments, in their order, and
/// then perhaps that of the course's gradebook.
pub fn recognise<'a>(settings: &'a Settings, lists: &'a [MarksList]) -> Result<People<'a>> {
    let claims = rules::claims(settings, lists)?;
    let cards = cards::of(lists, &claims.set_aside());
    let mut all = groups::people(&cards, lists.len(), &claims.shared_names(lists));
    for person in &mut all {
        person.choose_id_and_name(settings);
    }
    make_ids_unique(&mut all);
    rules::apply(settings, &claims, lists.len(), &mut all)?;
    all.sort_by(|a, b| a.id.cmp(&b.id));

    let mut attention = strays::isolated_assignments(settings, &all);
    attention.extend(strays::hold_totals_for_nameless_work(settings, &mut all));
    strays::hold_totals(settings, &lists[..settings.assignments.len()], &mut all);
    for person in &mut all {
        if person.is_anonymous() {
            person.may_own_work_in.extend(0..lists.len());
        }
        for flag in std::mem::take(&mut person.flags) {
            attention.push(Attention::about(&person.id, flag));
        }
    }
    Ok(People { all, attention })
}

/// Numbers the people who would otherwise share an id.
fn make_ids_unique(people: &mut [Person<'_>]) {
    let mut taken = HashSet::new();
    for person in people {
        let plain_id = person.id.clone();
        let mut number = 1;
        while !taken.insert(person.id.clone()) {
            number += 1;
            person.id = format!("{plain_id} ({number})");
        }
    }
}
