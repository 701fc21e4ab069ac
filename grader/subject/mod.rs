//! What is particular to an assignment. The engine sees it only through `Subject`.

pub mod custom;
mod dice;
mod figures;
mod rolling;
mod tug;

use anyhow::Result;
use rand_chacha::ChaCha8Rng;

use crate::assignment::Assignment;
use crate::assignment::config::{Builtin, Group, Part};
use crate::exam::Case;
use crate::host::Host;
use crate::judge::{Judgement, Mistake, Trial};
use crate::reference;

/// One part of an assignment.
pub trait Subject: Sync {
    /// An input for a group that has no `input` description.
    fn generate(&self, group: &Group, generator: &mut ChaCha8Rng) -> Result<String>;

    /// The reference's output.
    fn answer(&self, group: &Group, input: &str) -> Result<String>;

    /// Runs the program as often as the case needs.
    fn judge(&self, trial: &Trial<'_>, group: &Group, case: &Case) -> Judgement;

    /// Valid inputs that are one step simpler, the boldest step first.
    fn simpler(&self, _group: &Group, _input: &str, _mistake: &Mistake) -> Vec<String> {
        Vec::new()
    }

    /// `output` as it would look on a terminal, or `None` where there is no one right output to diff.
    fn transcript(&self, _group: &Group, _input: &str, _output: &str) -> Option<String> {
        None
    }

    /// Whether programs get the fake clock.
    fn is_random(&self) -> bool {
        false
    }

    /// Whether a right program can fail this group by chance.
    fn is_statistical(&self, _group: &Group) -> bool {
        false
    }
}

pub fn for_part<'a>(
    host: &'a Host,
    assignment: &'a Assignment,
    part: &'a Part,
) -> Result<Box<dyn Subject + 'a>> {
    Ok(match assignment.config.builtin {
        Some(Builtin::Dice) => Box::new(dice::Dice::new(dice_part(part))),
        Some(Builtin::RollingDice) => Box::new(rolling::RollingDice::new(part)?),
        Some(Builtin::TugOfWar) => Box::new(tug::TugOfWar::default()),
        None => Box::new(custom::Custom::new(host, assignment, part)?),
    })
}

fn dice_part(part: &Part) -> reference::dice::Part {
    if part.id() == "part1" { reference::dice::Part::One } else { reference::dice::Part::Two }
}

/// What one of the built-in dialogues prints.
fn printed(dialogue: impl FnOnce(&mut Vec<u8>) -> Result<(), reference::Error>) -> Result<String> {
    let mut output = Vec::new();
    dialogue(&mut output)?;
    Ok(String::from_utf8(output)?)
}
