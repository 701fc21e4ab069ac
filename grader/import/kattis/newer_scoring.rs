//! The scoring of format 2025-09 and of its drafts: how `data/secret` and its groups share the points out.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};

use super::data::{CaseSet, Data, Folder, SAMPLE, SECRET};
use super::shares::{self, FULL_MARKS, Scoring, Share};
use crate::support::text::one_line;

pub const NEWER_KEYS: [&str; 4] = ["max_score", "score_aggregation", "require_pass", "scoring"];

/// How the results of a folder's items make its score.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Aggregation {
    PassFail,
    Sum,
    Min,
}

/// How one folder is scored.
struct Rules {
    max_score: Option<f64>,
    aggregation: Aggregation,
    /// The aggregation and its place, for a message.
    aggregation_rule: String,
    /// The names of the groups under `require_pass`.
    required: Vec<String>,
    /// `require_pass` and its place, for a message.
    requirement_rule: String,
}

impl Rules {
    fn of(folder: &Folder, usual_aggregation: Aggregation) -> Result<Self> {
        // Drafts of the format had these keys in a map of their own, under other names.
        let is_draft = folder.keys.has("scoring");
        let mut keys = folder.keys.clone();
        let mut score_key = "max_score";
        let mut aggregation_key = "score_aggregation";
        if is_draft {
            keys = folder.keys.table("scoring")?;
            score_key = "score";
            aggregation_key = "aggregation";
        }
        let is_unbounded = keys.words(score_key) == ["unbounded"];
        let max_score = if is_unbounded {
            None
        } else {
            keys.number(score_key)?
        };
        let aggregation = match keys.choice(aggregation_key, &["pass-fail", "sum", "min"])? {
            Some("sum") => Aggregation::Sum,
            Some("min") => Aggregation::Min,
            Some(_) => Aggregation::PassFail,
            None => usual_aggregation,
        };
        ensure!(
            !is_draft
                || aggregation != Aggregation::Sum
                || max_score.is_none()
                || folder.path == SECRET,
            "{} is for each case in some drafts of the format, and for all in others; write `max_score`",
            keys.naming(score_key)
        );
        let has_usual_maximum = folder.path == SECRET && !keys.has(score_key);
        Ok(Self {
            max_score: if has_usual_maximum {
                Some(FULL_MARKS)
            } else {
                max_score
            },
            aggregation,
            aggregation_rule: keys.quoting(aggregation_key),
            required: keys.arguments("require_pass"),
            requirement_rule: keys.naming("require_pass"),
        })
    }

    fn bounded_score(&self, folder: &Folder) -> Result<f64> {
        self.max_score.with_context(|| {
            format!(
                "the `max_score` of {} is unbounded, so its points come from the validator's score.txt, and here \
                 a case is passed or failed",
                one_line(&folder.path)
            )
        })
    }

    /// Returns the cases that `require_pass` comes to. `passed_by` has the cases that pass each earlier group.
    fn required_cases(&self, passed_by: &HashMap<&str, CaseSet>) -> Result<CaseSet> {
        let mut cases = CaseSet::new();
        for name in &self.required {
            let unknown = || {
                format!(
                    "{} names `{}`, which is no earlier group",
                    self.requirement_rule,
                    one_line(name)
                )
            };
            let path = format!("data/{name}");
            cases.extend(passed_by.get(path.as_str()).with_context(unknown)?);
        }
        Ok(cases)
    }

    /// Returns the shares of a folder whose cases earn its points directly, with no groups between.
    fn shares_of_cases(&self, folder: &Folder, data: &Data) -> Result<Vec<Share>> {
        let points = self.bounded_score(folder)?;
        let cases = folder.cases();
        if self.aggregation != Aggregation::Sum {
            return Ok(vec![Share {
                owner: folder.path.clone(),
                cases,
                points,
            }]);
        }
        let share = |&index: &usize| Share {
            owner: data.cases[index].path.clone(),
            cases: [index].into(),
            points: points / cases.len() as f64,
        };
        Ok(cases.iter().map(share).collect())
    }
}

/// Works out the shares of `data/secret` by the rules of format 2025-09.
pub fn of_secret(data: &Data) -> Result<Scoring> {
    let Some(secret) = data.folder(SECRET) else {
        return Ok(Scoring {
            shares: Vec::new(),
            takes_validator_scores: false,
        });
    };
    let groups = test_groups(data, secret)?;
    let rules = Rules::of(secret, Aggregation::Sum)?;
    let mut takes_validator_scores =
        groups.is_empty() && rules.aggregation != Aggregation::PassFail;
    let samples = data.folder(SAMPLE).map(Folder::cases).unwrap_or_default();
    let mut passed_by = HashMap::from([(SAMPLE, samples)]);
    let required_by_all = rules.required_cases(&passed_by)?;

    let mut scores = Vec::new();
    let mut all_needed = secret.cases();
    for group in &groups {
        let group_rules = Rules::of(group, Aggregation::PassFail)?;
        takes_validator_scores |= group_rules.aggregation != Aggregation::PassFail;
        let required = group_rules.required_cases(&passed_by)?;
        if rules.aggregation != Aggregation::PassFail {
            let mut score = group_rules.shares_of_cases(group, data)?;
            shares::require(&mut score, &required, &group_rules.requirement_rule)?;
            scores.push(score);
        }
        passed_by.insert(&group.path, &group.cases() | &required);
        all_needed.extend(required);
    }

    let mut shares = match rules.aggregation {
        _ if groups.is_empty() => rules.shares_of_cases(secret, data)?,
        Aggregation::Sum => scores.concat(),
        Aggregation::Min => shares::minimum(SECRET, &scores, &rules.aggregation_rule)?,
        Aggregation::PassFail => vec![Share {
            owner: SECRET.into(),
            cases: all_needed,
            points: rules.bounded_score(secret)?,
        }],
    };
    shares::require(&mut shares, &required_by_all, &rules.requirement_rule)?;
    if let Some(most) = rules.max_score {
        let total = shares::total(&shares);
        ensure!(
            total <= most + shares::ROUNDING,
            "its groups are worth {total:.2} together, which is above the `max_score` of {SECRET}, {most}"
        );
    }
    Ok(Scoring {
        shares,
        takes_validator_scores,
    })
}

/// The folders in `secret` that are scored by themselves. Any other folder only keeps cases tidy.
fn test_groups<'a>(data: &Data, secret: &'a Folder) -> Result<Vec<&'a Folder>> {
    let groups: Vec<_> = secret
        .subfolders()
        .filter(|folder| folder.has_settings)
        .collect();
    ensure!(
        groups.is_empty() || groups.len() == secret.items.len(),
        "{SECRET} has both groups with a test_group.yaml and cases outside them, so their points are not defined"
    );
    for folder in data.root.all_folders() {
        let is_scored =
            folder.path == SECRET || groups.iter().any(|group| group.path == folder.path);
        if !is_scored && let Some(key) = NEWER_KEYS.iter().find(|key| folder.keys.has(key)) {
            bail!(
                "{} is allowed only in {SECRET} and the groups directly in it",
                folder.keys.naming(key)
            );
        }
    }
    Ok(groups)
}
