//! The result of an import, with what still has to be run to prove it.

use std::path::Path;

use anyhow::Result;

use crate::assignment::solutions::rules;
use crate::model::{Files, SETTINGS_FILE};
use crate::support::text::{decode, one_line, pattern};

pub struct Imported {
    /// The kind of assignment that was imported, in words.
    pub kind: &'static str,
    pub files: Files,
    /// This is zero until the caller has prepared the assignment and counted its cases.
    pub cases: usize,
    /// A sentence on each thing that is not carried over, with the reason.
    pub left_behind: Vec<String>,
    pub proving_runs: ProvingRuns,
}

/// What has to be run before the assignment is known to work.
#[derive(Default)]
pub struct ProvingRuns {
    pub examples: Vec<Example>,
    /// How the time limit follows from the examples, if it does.
    pub timing: Option<Timing>,
    /// Whether the validator can be tried on a case's answer, should no example try it.
    pub validator_takes_answers: bool,
}

pub struct Example {
    /// The example's path below `solutions/`.
    pub name: String,
    pub must_be_accepted: bool,
    /// Whether the time limit must leave room for this example.
    pub is_timed: bool,
}

/// The time limit is the slowest run times `multiplier`, rounded up to a multiple of `resolution`.
#[derive(Clone, Copy)]
pub struct Timing {
    pub multiplier: f64,
    pub resolution: f64,
}

impl Imported {
    pub fn set_seconds(&mut self, seconds: f64) {
        if let Some(settings) = self.files.get_mut(SETTINGS_FILE) {
            let line = format!("seconds = {seconds}");
            let old = decode(settings).into_owned();
            let new = pattern("(?m)^seconds = .*$").replace(&old, line);
            *settings = new.into_owned().into();
        }
    }

    /// Takes an example solution out again, and says why.
    pub fn leave_example(&mut self, name: &str, why: &str) -> Result<()> {
        let example = format!("solutions/{name}");
        self.files
            .retain(|path, _| !Path::new(path).starts_with(&example));
        if let Some(bytes) = self.files.get_mut(&format!("solutions/{}", rules::FILE)) {
            let mut stated: toml::Table = decode(bytes).parse()?;
            stated.remove(name);
            *bytes = stated.to_string().into();
        }
        let first_line = why.lines().next().unwrap_or_default();
        self.left_behind
            .push(one_line(&format!("submissions/{name}: {first_line}")));
        Ok(())
    }
}
