//! Finding the person whom each `[[student]]` of `course.toml` is about.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, bail, ensure};

use super::cards::PlacedRow;
use super::person::Person;
use crate::classroom::marks_list::{MarksList, Row};
use crate::course::settings::{Settings, StudentRules};
use crate::formats::gradebook::{id_key, name_key};
use crate::support::text::{nearest, one_line, quote};

/// The rows that `known_as` names. Each `[[student]]` has a list here, in their order.
pub struct Claims<'a>(Vec<Vec<Claim<'a>>>);

struct Claim<'a> {
    placed: PlacedRow<'a>,
    /// The row is also that of the person whom it describes, as that of a team's known member is.
    stays_with_its_person: bool,
}

pub fn claims<'a>(settings: &Settings, lists: &'a [MarksList]) -> Result<Claims<'a>> {
    let mut all = Vec::new();
    for rules in &settings.students {
        let mut claims = Vec::new();
        for (assignment, id) in &rules.known_as {
            let place = settings.place_of(assignment)?;
            let id = id.to_string();
            let rows: Vec<&Row> = lists[place]
                .rows
                .iter()
                .filter(|row| row.id == id)
                .collect();
            let Some(&row) = rows.first() else {
                bail!(
                    "{}: the grades.csv of {} has no student {}",
                    subject(rules),
                    one_line(assignment),
                    quote(&id)
                );
            };
            claims.push(Claim {
                placed: PlacedRow { place, row },
                stays_with_its_person: rows.len() > 1 || row.who.user.is_some(),
            });
        }
        all.push(claims);
    }
    Ok(Claims(all))
}

impl<'a> Claims<'a> {
    /// Lists the rows that go only to those who claim them.
    pub fn set_aside(&self) -> Vec<&'a Row> {
        let claims = self.0.iter().flatten();
        let taken = claims.filter(|claim| !claim.stays_with_its_person);
        taken.map(|claim| claim.placed.row).collect()
    }

    /// Lists the name keys that a claimed row shares with another row of its list. Such a name is two
    /// people's, although it may look like one person's once the claimed row is set aside.
    pub fn shared_names(&self, lists: &[MarksList]) -> HashSet<String> {
        let mut names = HashSet::new();
        for claim in self.0.iter().flatten() {
            let PlacedRow { place, row } = claim.placed;
            let rows = lists[place].rows.iter();
            if rows.filter(|other| other.who.name == row.who.name).count() > 1 {
                names.insert(name_key(&row.who.name));
            }
        }
        names
    }
}

fn subject(rules: &StudentRules) -> String {
    format!("the [[student]] {}", quote(&rules.id.to_string()))
}

/// The people by each text that may mean them, from the most exact kind of text to the least.
struct Directory {
    by_shown_id: HashMap<String, Vec<usize>>,
    by_any_id: HashMap<String, Vec<usize>>,
    by_name: HashMap<String, Vec<usize>>,
}

impl Directory {
    fn of(people: &[Person<'_>]) -> Self {
        let mut directory = Self {
            by_shown_id: HashMap::new(),
            by_any_id: HashMap::new(),
            by_name: HashMap::new(),
        };
        for (index, person) in people.iter().enumerate() {
            directory.by_shown_id.insert(person.id.clone(), vec![index]);
            let ids: HashSet<String> = person.lasting_ids().into_iter().map(id_key).collect();
            for id in ids {
                directory.by_any_id.entry(id).or_default().push(index);
            }
            let name = name_key(&person.name);
            directory.by_name.entry(name).or_default().push(index);
        }
        directory.by_any_id.remove("");
        directory.by_name.remove("");
        directory
    }

    fn find(&self, text: &str) -> Result<Option<usize>> {
        let found = self
            .by_shown_id
            .get(text)
            .or_else(|| self.by_any_id.get(&id_key(text)))
            .or_else(|| self.by_name.get(&name_key(text)));
        match found.map(Vec::as_slice) {
            None => Ok(None),
            Some(&[index]) => Ok(Some(index)),
            Some(_) => {
                bail!("it could be several students; use the `student` column of grades.csv")
            }
        }
    }
}

/// Gives each `[[student]]` to its person, with the rows that it claims.
pub fn apply<'a>(
    settings: &'a Settings,
    claims: &Claims<'a>,
    list_count: usize,
    people: &mut Vec<Person<'a>>,
) -> Result<()> {
    if settings.students.is_empty() {
        return Ok(());
    }
    let mut directory = Directory::of(people);
    for (rules, claims) in settings.students.iter().zip(&claims.0) {
        let id = rules.id.to_string();
        let index = match directory.find(&id).with_context(|| subject(rules))? {
            Some(index) => index,
            None => {
                let ids = people.iter().map(|person| person.id.as_str());
                let Some(first_claim) = claims.first() else {
                    let nearest_id = nearest(&id, ids).unwrap_or_default();
                    bail!(
                        "{} is in no assignment; the nearest student is {}",
                        subject(rules),
                        quote(nearest_id)
                    );
                };
                directory.by_shown_id.insert(id.clone(), vec![people.len()]);
                people.push(Person {
                    id: one_line(&id),
                    name: first_claim.placed.row.who.name.clone(),
                    rows: vec![None; list_count],
                    ..Person::default()
                });
                people.len() - 1
            }
        };
        give(&mut people[index], rules, claims, settings).with_context(|| subject(rules))?;
    }
    Ok(())
}

fn give<'a>(
    person: &mut Person<'a>,
    rules: &'a StudentRules,
    claims: &[Claim<'a>],
    settings: &Settings,
) -> Result<()> {
    ensure!(
        person.rules.is_none(),
        "an earlier [[student]] is about the same person; put all of their keys in one"
    );
    person.rules = Some(rules);
    for claim in claims {
        let PlacedRow { place, row } = claim.placed;
        if let Some(present) = person.rows[place]
            && present.has_work()
        {
            ensure!(
                present.id == row.id,
                "they have other work in {}, under the id {}",
                one_line(&settings.assignments[place].id),
                quote(&present.id)
            );
            continue;
        }
        person.rows[place] = Some(row);
    }
    Ok(())
}
