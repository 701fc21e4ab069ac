//! What a package's cases are worth, by whichever version of the format it is written in.

use anyhow::{Context, Result, bail, ensure};

use super::data::{CaseSet, Data, SAMPLE, SECRET};
use super::legacy_scoring;
use super::newer_scoring::{self, NEWER_KEYS};
use super::problem::Problem;
use super::shares::{FULL_MARKS, Scoring, Share};

const LEGACY_KEYS: [&str; 6] = [
    "accept_score",
    "reject_score",
    "range",
    "grader_flags",
    "on_reject",
    "grading",
];

/// Works out the shares of a package's score, by the rules of its version of the format.
pub fn of(problem: &Problem, data: &Data) -> Result<Scoring> {
    // Drafts of the newer format kept the legacy keys, so the keys say more than the version does.
    let newer_key = first_key(data, &NEWER_KEYS);
    let legacy_key = first_key(data, &LEGACY_KEYS);
    if let (Some(newer), Some(legacy)) = (&newer_key, &legacy_key) {
        bail!("{legacy} and {newer} belong to different versions of the format; keep those of one");
    }
    if !problem.is_scored {
        return pass_or_fail(problem, data);
    }
    let has_secret_cases = data.folder(SECRET).is_some();
    let mut scoring = if newer_key.is_none() && (problem.is_legacy || legacy_key.is_some()) {
        let shares = legacy_scoring::outcome(problem, data)?.shares;
        Scoring {
            shares,
            takes_validator_scores: !problem.is_legacy,
        }
    } else {
        newer_scoring::of_secret(data)?
    };
    scoring.shares.retain(|share| share.points > 0.0);
    if scoring.shares.is_empty() {
        ensure!(
            !has_secret_cases,
            "by its `accept_score` or `max_score`, no submission can earn any points"
        );
        scoring.shares.push(full_marks(data, data.root.cases()));
    }
    Ok(scoring)
}

/// Finds the first of `keys` that a folder has, and names it with its place.
fn first_key(data: &Data, keys: &[&str]) -> Option<String> {
    data.root.all_folders().into_iter().find_map(|folder| {
        let key = keys.iter().find(|key| folder.keys.has(key))?;
        Some(folder.keys.naming(key))
    })
}

/// Gives a problem without a score one share, of all the cases that decide its verdict.
fn pass_or_fail(problem: &Problem, data: &Data) -> Result<Scoring> {
    if let Some(key) = first_key(data, &NEWER_KEYS).or_else(|| first_key(data, &["accept_score"])) {
        bail!("{key} is for scoring problems, and problem.yaml does not say `type: scoring`");
    }
    let needed = legacy_scoring::outcome(problem, data)?
        .accepted_by
        .filter(|cases| !cases.is_empty());
    let needed = needed.context(
        "with `always_accept` or `accept_if_any_accepted` in its `grader_flags`, no one set of cases must be passed",
    )?;
    Ok(Scoring {
        shares: vec![full_marks(data, needed)],
        takes_validator_scores: false,
    })
}

fn full_marks(data: &Data, cases: CaseSet) -> Share {
    let owner = if data.folder(SECRET).is_some() {
        SECRET
    } else {
        SAMPLE
    };
    Share {
        owner: owner.into(),
        cases,
        points: FULL_MARKS,
    }
}
