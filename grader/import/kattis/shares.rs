//! A score as a sum of shares, each of which is won by passing all of its cases.
//!
//! That is all the scoring that the grader has. A dependency is kept by adding the cases that are depended on to a
//! share. A rule that cannot be put in this form is refused.

use anyhow::{Result, bail, ensure};

use super::data::CaseSet;

pub const FULL_MARKS: f64 = 100.0;
/// Each share with a dependency becomes a group, and a report with more groups than this is of no use.
const MAX_DEPENDENT_SHARES: usize = 100;
/// A total may exceed its stated maximum by this much, since points are divided and added up again.
pub const ROUNDING: f64 = 1e-6;

pub struct Scoring {
    pub shares: Vec<Share>,
    /// Whether Kattis would count a score that the validator gives to a case.
    pub takes_validator_scores: bool,
}

#[derive(Clone)]
pub struct Share {
    /// The path of the folder or the case that earns the share.
    pub owner: String,
    pub cases: CaseSet,
    pub points: f64,
}

pub fn total(shares: &[Share]) -> f64 {
    shares.iter().map(|share| share.points).sum()
}

/// Makes `shares` depend on `required` too. `rule` names the cause, for an error.
pub fn require(shares: &mut [Share], required: &CaseSet, rule: &str) -> Result<()> {
    if required.is_empty() {
        return Ok(());
    }
    ensure_few(shares, rule)?;
    for share in shares {
        share.cases.extend(required);
    }
    Ok(())
}

/// Fails if there are too many shares to make a group of each. `rule` names the cause, for the error.
pub fn ensure_few(shares: &[Share], rule: &str) -> Result<()> {
    ensure!(
        shares.len() <= MAX_DEPENDENT_SHARES,
        "{rule} would take a group for each case, and there are more than {MAX_DEPENDENT_SHARES}"
    );
    Ok(())
}

/// Returns the lowest of several scores as one share. That is possible only if each score is a single share.
pub fn minimum(owner: &str, scores: &[Vec<Share>], rule: &str) -> Result<Vec<Share>> {
    if scores.is_empty() || scores.iter().any(Vec::is_empty) {
        return Ok(Vec::new());
    }
    let mut lowest = Share {
        owner: owner.to_owned(),
        cases: CaseSet::new(),
        points: f64::INFINITY,
    };
    for score in scores {
        let [share] = &score[..] else {
            bail!(
                "{rule} takes the lowest of groups that give partial credit, and here groups are added up"
            );
        };
        lowest.cases.extend(&share.cases);
        lowest.points = lowest.points.min(share.points);
    }
    Ok(vec![lowest])
}
