//! Comparing a class's marks with the platform, to find what a push would change.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::Result;

use super::decide::{Rules, hold_team_unless_agreed};
use super::ledger::Ledger;
use super::marks::{ClassMarks, Mark};
use super::step::{Hold, Step};
use crate::formats::lms::pulled::Person;
use crate::model::Marks;
use crate::sync::platform::{LateDeduction, Platform, Standing};

pub struct Request<'a> {
    pub marks_folder: &'a Path,
    /// This is the address of the assignment's page.
    pub url: &'a str,
    /// If this list is not empty, the push is only for the students with these ids.
    pub only: Vec<String>,
    /// What others entered for the students with these ids may be replaced.
    pub overwrite: Vec<String>,
}

pub struct Plan<'a> {
    /// Each list is one student, or a team that gets one grade.
    pub(super) units: Vec<Vec<Member<'a>>>,
    pub(super) rules: Rules,
    pub(super) ledger: Ledger,
    /// The entries are in the order of the marks folder.
    pub entries: Vec<Entry<'a>>,
    /// This many students of the course have no mark in the folder.
    pub without_a_mark: usize,
}

/// A user of the platform. A member of a team may have no mark.
#[derive(Clone)]
pub(super) struct Member<'a> {
    pub user: String,
    pub mark: Option<&'a Mark>,
}

/// What a push would do about one student, and what the instructor should know of that.
pub struct Entry<'a> {
    pub student: &'a str,
    pub name: &'a str,
    pub step: Step<'a>,
    pub before: Option<Marks>,
    /// The student would not see the grade until this happens.
    pub hidden_until: Option<&'static str>,
    /// The mark is above the maximum, which the platform does not take.
    pub is_capped: bool,
    /// The platform will take its own deduction off the grade.
    pub platform_deducts: bool,
    pub(super) user: Option<String>,
    pub(super) attempt: Option<i64>,
}

impl<'a> Plan<'a> {
    /// Reads the platform, and changes nothing there.
    pub fn new(
        platform: &dyn Platform,
        class: &'a ClassMarks,
        request: Request<'_>,
    ) -> Result<Self> {
        let ledger = Ledger::open(request.marks_folder, request.url)?;
        let rules = Rules {
            terms: platform.terms()?,
            charges_for_lateness: class.charges_for_lateness,
            overwrite: request.overwrite,
        };
        let roster = platform.roster()?;
        let users = class.users(platform.name(), &roster)?;

        let members = members(&roster, &class.marks, &users);
        let mut without_a_mark = 0;
        if request.only.is_empty() {
            without_a_mark = members
                .values()
                .filter(|member| member.mark.is_none())
                .count();
        }
        let is_chosen =
            |mark: &Mark| request.only.is_empty() || request.only.contains(&mark.student);
        let mut units = units(members, &rules.terms.teams_with_one_grade);
        units.retain(|unit| unit.iter().any(|member| member.mark.is_some_and(is_chosen)));

        let wanted: Vec<_> = units
            .iter()
            .flatten()
            .map(|member| member.user.as_str())
            .collect();
        let standings = platform.standings(&wanted)?;
        let mut plan = Self {
            units,
            rules,
            ledger,
            entries: Vec::new(),
            without_a_mark,
        };
        plan.add_entries(&standings);
        for (mark, user) in class.marks.iter().zip(&users) {
            if user.is_none() && is_chosen(mark) {
                let step = Step::Hold(Hold::NotInCourse);
                let entry = plan.entry(mark, step, &Standing::default());
                plan.entries.push(entry);
            }
        }
        plan.entries.sort_by_key(|entry| entry.student);
        Ok(plan)
    }

    pub fn maximum(&self) -> Marks {
        self.rules.terms.maximum
    }

    pub fn why_no_pages(&self) -> Option<&'static str> {
        self.rules.terms.why_no_pages
    }

    /// Says whether the platform takes marks off late work, whatever a push sends.
    pub fn always_deducts(&self) -> bool {
        self.rules.terms.late_deduction == LateDeduction::Unavoidable
    }

    /// Decides the step for each member of a unit, in order.
    pub(super) fn steps(
        &self,
        unit: &[Member<'a>],
        standings: &HashMap<String, Standing>,
    ) -> Vec<Step<'a>> {
        let mut steps = Vec::new();
        for member in unit {
            steps.push(match (member.mark, standings.get(&member.user)) {
                (_, None) => Step::Hold(Hold::NotInCourse),
                (None, Some(standing)) if standing.is_excused => Step::Hold(Hold::Excused),
                (None, Some(_)) => Step::Hold(Hold::Incomplete),
                (Some(mark), Some(standing)) => {
                    self.rules
                        .step(mark, standing, self.ledger.of(&member.user))
                }
            });
        }
        hold_team_unless_agreed(&mut steps);
        steps
    }

    /// Adds an entry to the plan for each student who has a mark. `standings` says what the platform holds now.
    fn add_entries(&mut self, standings: &HashMap<String, Standing>) {
        for unit in &self.units {
            for (member, step) in unit.iter().zip(self.steps(unit, standings)) {
                let Some(mark) = member.mark else {
                    continue;
                };
                let standing = standings.get(&member.user).cloned().unwrap_or_default();
                let entry = Entry {
                    user: Some(member.user.clone()),
                    ..self.entry(mark, step, &standing)
                };
                self.entries.push(entry);
            }
        }
    }

    fn entry(&self, mark: &'a Mark, step: Step<'a>, standing: &Standing) -> Entry<'a> {
        Entry {
            student: &mark.student,
            name: &mark.name,
            step,
            before: standing.grade,
            hidden_until: standing.hidden_until,
            is_capped: mark.share.is_some_and(|share| self.rules.is_capped(share)),
            platform_deducts: !self.rules.charges_for_lateness
                && self.rules.platform_deducts(standing),
            user: None,
            attempt: standing.attempt,
        }
    }
}

/// Gives each student of the course their mark, by their user id. `users` says whose each of `marks` is.
fn members<'r, 'a>(
    roster: &'r [Person],
    marks: &'a [Mark],
    users: &[Option<String>],
) -> HashMap<&'r str, Member<'a>> {
    let mut members = HashMap::new();
    for person in roster {
        let user = person.id.clone();
        members.insert(person.id.as_str(), Member { user, mark: None });
    }
    for (mark, user) in marks.iter().zip(users) {
        if let Some(member) = user.as_deref().and_then(|user| members.get_mut(user)) {
            member.mark = Some(mark);
        }
    }
    members
}

/// Sorts the course's students into the teams that get one grade, and the rest each by themselves.
fn units<'a>(members: HashMap<&str, Member<'a>>, teams: &[Vec<String>]) -> Vec<Vec<Member<'a>>> {
    let in_a_team: HashSet<&str> = teams.iter().flatten().map(String::as_str).collect();
    let mut units: Vec<Vec<Member<'a>>> = Vec::new();
    for team in teams {
        let enrolled = team.iter().filter_map(|user| members.get(user.as_str()));
        units.push(enrolled.cloned().collect());
    }
    for (user, member) in members {
        if !in_a_team.contains(user) {
            units.push(vec![member]);
        }
    }
    units.retain(|unit| !unit.is_empty());
    units.sort_by(|a, b| a[0].user.cmp(&b[0].user));
    units
}
