//! Carrying out a plan: for each student, read, send, and read back.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail};

use super::plan::{Member, Plan};
use super::step::{Hold, Step};
use crate::model::Marks;
use crate::sync::http::is_setback;
use crate::sync::outage::OutageWatch;
use crate::sync::platform::{Feedback, Platform, Standing, Update};

const MAX_TRIES: u32 = 4;
/// A request that went unanswered may still be running on the site. The pause before the next look
/// is as long as after this many more failures, so that the look sees the result.
const EXTRA_PATIENCE: u32 = 3;

/// How it ended for a student for whom the plan had something to send.
#[derive(Clone)]
pub enum Outcome {
    /// The platform was seen to have the grade and the page.
    Confirmed,
    /// Something changed on the platform after the plan was made.
    Held(Hold),
    Failed(String),
}

impl<'a> Plan<'a> {
    /// Sends what the plan lists. The result is by the student's id in the marks folder, and lacks
    /// those who were not reached because the site went down.
    pub fn send(&mut self, platform: &dyn Platform) -> Result<HashMap<&'a str, Outcome>> {
        let mut recipients = HashSet::new();
        for entry in &self.entries {
            match (&entry.user, entry.step) {
                (Some(user), Step::Send(_)) => {
                    recipients.insert(user.clone());
                }
                // A push that was killed may have sent this grade and never seen it.
                (Some(user), Step::Keep(grade)) => self.ledger.confirm(user, grade, entry.attempt),
                _ => {}
            }
        }
        self.ledger.save()?;
        let mut units = self.units.clone();
        units.retain(|unit| unit.iter().any(|member| recipients.contains(&member.user)));

        let progress = platform.retries().progress;
        progress.start("Sending", units.len());
        let mut outcomes = HashMap::new();
        let mut watch = OutageWatch::default();
        for unit in &units {
            let settled = self.settle(platform, unit);
            for (place, member) in unit.iter().enumerate() {
                if let Some(mark) = member.mark
                    && recipients.contains(&member.user)
                {
                    let outcome = match &settled {
                        Ok(unit_outcomes) => unit_outcomes[place].clone(),
                        Err(error) => Outcome::Failed(format!("{error:#}")),
                    };
                    outcomes.insert(mark.student.as_str(), outcome);
                }
            }
            if watch.is_down_after(&settled)? {
                break;
            }
            progress.advance();
        }
        Ok(outcomes)
    }

    /// Brings one student or team up to date. Nothing is sent without a fresh look at the platform,
    /// so a request that arrived although its answer was lost is not repeated.
    fn settle(&mut self, platform: &dyn Platform, unit: &[Member<'a>]) -> Result<Vec<Outcome>> {
        let mut failures = 0;
        let mut last_setback = None;
        loop {
            let standings = read(platform, unit)?;
            let steps = self.steps(unit, &standings);
            self.record(unit, &steps, &standings)?;
            let updates = updates(unit, &steps);
            if updates.is_empty() {
                return Ok(steps.into_iter().map(outcome_of).collect());
            }
            if failures == MAX_TRIES
                && let Some(error) = last_setback
            {
                return Err(error);
            }
            match send_all(platform, &updates) {
                Ok(()) => return self.read_back(platform, unit, &steps),
                Err(error) if is_setback(&error) => {
                    failures += 1;
                    platform
                        .retries()
                        .pause_after(&error, failures + EXTRA_PATIENCE)?;
                    last_setback = Some(error);
                }
                Err(error) => return Err(error),
            }
        }
    }

    /// Checks that the platform has what it accepted. Moodle drops some grades without an error.
    fn read_back(
        &mut self,
        platform: &dyn Platform,
        unit: &[Member<'a>],
        steps: &[Step<'a>],
    ) -> Result<Vec<Outcome>> {
        let standings = read(platform, unit)?;
        let mut outcomes = Vec::new();
        for (member, &step) in unit.iter().zip(steps) {
            let Step::Send(update) = step else {
                outcomes.push(outcome_of(step));
                continue;
            };
            let standing = standings.get(&member.user).cloned().unwrap_or_default();
            if standing.grade == Some(update.grade) {
                self.ledger
                    .confirm(&member.user, update.grade, standing.attempt);
            }
            outcomes.push(match ensure_arrived(&update, &standing) {
                Ok(()) => Outcome::Confirmed,
                Err(error) => {
                    Outcome::Failed(format!("{} accepted it, but {error}", platform.name()))
                }
            });
        }
        self.ledger.save()?;
        Ok(outcomes)
    }

    /// Writes to the ledger what the platform has and what is about to be sent. This comes before
    /// the sending, so that a grade of ours is known as ours after a kill at any moment.
    fn record(
        &mut self,
        unit: &[Member<'a>],
        steps: &[Step<'a>],
        standings: &HashMap<String, Standing>,
    ) -> Result<()> {
        for (member, step) in unit.iter().zip(steps) {
            let Some(standing) = standings.get(&member.user) else {
                continue;
            };
            match step {
                Step::Keep(grade) => self.ledger.confirm(&member.user, *grade, standing.attempt),
                Step::Send(update) => self.ledger.announce(&member.user, update, standing.grade),
                Step::Hold(_) => {}
            }
        }
        self.ledger.save()
    }
}

fn read(platform: &dyn Platform, unit: &[Member<'_>]) -> Result<HashMap<String, Standing>> {
    let mut standings = HashMap::new();
    for member in unit {
        if let Some(standing) = platform.standing(&member.user)? {
            standings.insert(member.user.clone(), standing);
        }
    }
    Ok(standings)
}

fn updates<'m, 'a>(unit: &'m [Member<'a>], steps: &[Step<'a>]) -> Vec<(&'m str, Update<'a>)> {
    let mut updates = Vec::new();
    for (member, step) in unit.iter().zip(steps) {
        if let Step::Send(update) = step {
            updates.push((member.user.as_str(), *update));
        }
    }
    updates
}

fn send_all(platform: &dyn Platform, updates: &[(&str, Update<'_>)]) -> Result<()> {
    for (user, update) in updates {
        platform.send(user, update)?;
    }
    Ok(())
}

/// Gives the outcome of a step that sends nothing.
fn outcome_of(step: Step<'_>) -> Outcome {
    match step {
        Step::Hold(hold) => Outcome::Held(hold),
        Step::Keep(_) | Step::Send(_) => Outcome::Confirmed,
    }
}

fn ensure_arrived(update: &Update<'_>, standing: &Standing) -> Result<()> {
    if standing.grade != Some(update.grade) {
        let found = standing
            .grade
            .map_or("no grade".to_owned(), |grade| grade.to_string());
        bail!("it has {found} in place of {}", update.grade);
    }
    if update.waives_deduction && standing.deducted != Marks(0.0) {
        bail!("it still takes {} off for lateness", standing.deducted);
    }
    if let Some(page) = update.page
        && standing.feedback != Feedback::Unreadable
        && standing.feedback != Feedback::Page(page.name.clone())
    {
        bail!("it does not have the feedback page");
    }
    Ok(())
}
