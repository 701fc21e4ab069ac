//! The scoring of the legacy format: what its default grader makes of the tree of cases.

use anyhow::{Context, Result, bail, ensure};

use super::data::{CaseSet, Data, Folder, Item, SECRET};
use super::problem::Problem;
use super::shares::{self, Share};
use super::yaml::Table;
use crate::support::text::one_line;

/// The score and the verdict of a case or a folder.
pub struct Outcome {
    /// The shares of the score, each worth more than 0.
    pub shares: Vec<Share>,
    /// The verdict is "accepted" exactly when these cases are passed. This is `None` if there is no such set.
    pub accepted_by: Option<CaseSet>,
}

/// A folder's settings, each from the nearest folder that states it.
#[derive(Clone)]
struct Rules {
    accept_score: f64,
    stops_at_rejection: bool,
    /// `on_reject` and its place, for a message.
    stop_rule: String,
    grader_flags: Vec<String>,
    /// `grader_flags` and its place, for a message.
    flags_rule: String,
}

/// Works out the score and the verdict of the whole of `data/`.
pub fn outcome(problem: &Problem, data: &Data) -> Result<Outcome> {
    let usual = Rules {
        accept_score: 1.0,
        stops_at_rejection: true,
        stop_rule: "`on_reject: break`, which is the default,".into(),
        grader_flags: Vec::new(),
        flags_rule: String::new(),
    };
    Walk { problem, data }.folder(&data.root, &usual)
}

impl Rules {
    /// Returns these rules, with what `keys` state in their place.
    fn with(mut self, keys: &Table) -> Result<Self> {
        ensure!(
            keys.choice("grading", &["default", "custom"])? != Some("custom"),
            "{} hands the score to a grader program, which cannot be run here",
            keys.quoting("grading")
        );
        ensure!(
            keys.number("reject_score")?
                .is_none_or(|score| score == 0.0),
            "{} gives points for a failed case, and here that earns none",
            keys.quoting("reject_score")
        );
        self.accept_score = keys.number("accept_score")?.unwrap_or(self.accept_score);
        // The last three are how `problem.yaml` once said it.
        let policies = ["break", "continue", "first_error", "worst_error", "grade"];
        if let Some(policy) = keys.choice("on_reject", &policies)? {
            self.stops_at_rejection = ["break", "first_error"].contains(&policy);
            self.stop_rule = keys.quoting("on_reject");
        }
        if keys.has("grader_flags") {
            self.grader_flags = keys.words("grader_flags");
            self.flags_rule = keys.quoting("grader_flags");
        }
        for flag in &self.grader_flags {
            ensure!(
                is_known_flag(flag),
                "{}: `{}` is not a flag of the default grader",
                self.flags_rule,
                one_line(flag)
            );
        }
        Ok(self)
    }

    fn has_flag(&self, flag: &str) -> bool {
        self.grader_flags.iter().any(|given| given == flag)
    }

    /// Returns the last of the flags that is one of `modes`. The first of `modes` is the default.
    fn mode<'a>(&'a self, modes: &[&'a str]) -> &'a str {
        let mut flags = self.grader_flags.iter().map(String::as_str);
        flags.rfind(|flag| modes.contains(flag)).unwrap_or(modes[0])
    }
}

const SCORE_MODES: [&str; 4] = ["sum", "avg", "min", "max"];
const VERDICT_MODES: [&str; 4] = ["worst_error", "no_errors", "first_error", "always_accept"];

fn is_known_flag(flag: &str) -> bool {
    SCORE_MODES.contains(&flag)
        || VERDICT_MODES.contains(&flag)
        || ["ignore_sample", "accept_if_any_accepted"].contains(&flag)
}

/// Works out the outcome of each folder from those of its items.
struct Walk<'a> {
    problem: &'a Problem,
    data: &'a Data,
}

impl Walk<'_> {
    fn folder(&self, folder: &Folder, inherited: &Rules) -> Result<Outcome> {
        let rules = inherited
            .clone()
            .with(&folder.keys)?
            .with(&self.problem.grading)?;
        let mut items = Vec::new();
        for item in &folder.items {
            items.push(match item {
                Item::Case(index) => self.case(*index, &rules),
                Item::Folder(inner) => self.folder(inner, &rules)?,
            });
        }
        let is_root = folder.path == self.data.root.path;
        if is_root && rules.has_flag("ignore_sample") && self.data.folder(SECRET).is_some() {
            return without_sample(items, &rules);
        }
        let accepted_by = verdict(&items, &rules);
        let shares = if self.problem.is_scored {
            score(folder, items, &rules)?
        } else {
            Vec::new()
        };
        ensure_in_range(folder, &shares)?;
        Ok(Outcome {
            shares,
            accepted_by,
        })
    }

    fn case(&self, index: usize, rules: &Rules) -> Outcome {
        let mut shares = Vec::new();
        if rules.accept_score > 0.0 {
            let owner = self.data.cases[index].path.clone();
            shares.push(Share {
                owner,
                cases: [index].into(),
                points: rules.accept_score,
            });
        }
        Outcome {
            shares,
            accepted_by: Some([index].into()),
        }
    }
}

/// Returns the outcome of the secret cases alone. The samples earn nothing, but a rejected one may still keep the
/// secret cases from being run.
fn without_sample(mut items: Vec<Outcome>, rules: &Rules) -> Result<Outcome> {
    let mut secret = items.pop().context("it has no secret cases")?;
    if rules.stops_at_rejection
        && let Some(sample) = items.first()
    {
        let required = passed_to_go_on(sample, rules)?;
        shares::require(&mut secret.shares, required, &rules.stop_rule)?;
        secret.accepted_by = secret.accepted_by.map(|cases| &cases | required);
    }
    Ok(secret)
}

/// Returns the cases that must be passed for a folder of these `items` to be accepted, if there is such a set.
fn verdict(items: &[Outcome], rules: &Rules) -> Option<CaseSet> {
    if rules.mode(&VERDICT_MODES) == "always_accept" {
        return Some(CaseSet::new());
    }
    if rules.has_flag("accept_if_any_accepted") {
        // Where judging stops at a rejection, some item is accepted exactly when the first one is.
        let first_decides = rules.stops_at_rejection || items.len() == 1;
        return if first_decides {
            items.first()?.accepted_by.clone()
        } else {
            None
        };
    }
    let mut needed = CaseSet::new();
    for item in items {
        needed.extend(item.accepted_by.as_ref()?);
    }
    Some(needed)
}

/// Combines the scores of a folder's `items` as its `grader_flags` say.
fn score(folder: &Folder, mut items: Vec<Outcome>, rules: &Rules) -> Result<Vec<Share>> {
    if items.len() == 1 || items.iter().all(|item| item.shares.is_empty()) {
        return Ok(items.pop().map(|item| item.shares).unwrap_or_default());
    }
    match rules.mode(&SCORE_MODES) {
        "sum" => sum(items, rules),
        "avg" => average(items, rules),
        "min" => minimum(folder, items, rules),
        _ => bail!(
            "{} takes the highest score of several, and here they are added up",
            rules.flags_rule
        ),
    }
}

/// Returns the items after which judging may stop before the end.
fn possible_stops<'a>(items: &'a [Outcome], rules: &Rules) -> &'a [Outcome] {
    match items.split_last() {
        Some((_, earlier)) if rules.stops_at_rejection => earlier,
        _ => &[],
    }
}

fn average(items: Vec<Outcome>, rules: &Rules) -> Result<Vec<Share>> {
    for item in possible_stops(&items, rules) {
        ensure!(
            passed_to_go_on(item, rules)?.is_empty(),
            "{} with {} takes the average of only the cases that were run; set `on_reject: continue`",
            rules.stop_rule,
            rules.flags_rule
        );
    }
    let count = items.len() as f64;
    let mut shares = sum(items, rules)?;
    for share in &mut shares {
        share.points /= count;
    }
    Ok(shares)
}

fn minimum(folder: &Folder, items: Vec<Outcome>, rules: &Rules) -> Result<Vec<Share>> {
    for item in possible_stops(&items, rules) {
        let required = passed_to_go_on(item, rules)?;
        let earns_nothing_if_rejected = item
            .shares
            .iter()
            .all(|share| share.cases.is_superset(required));
        ensure!(
            earns_nothing_if_rejected,
            "{} with {} takes the lowest of only the groups that were run, and here groups are added up",
            rules.stop_rule,
            rules.flags_rule
        );
    }
    let scores: Vec<_> = items.into_iter().map(|item| item.shares).collect();
    shares::minimum(&folder.path, &scores, &rules.flags_rule)
}

/// Where judging stops at a rejection, an item earns its points only if all before it are accepted.
fn sum(items: Vec<Outcome>, rules: &Rules) -> Result<Vec<Share>> {
    let mut shares = Vec::new();
    let mut required = CaseSet::new();
    for (position, item) in items.iter().enumerate() {
        if rules.stops_at_rejection && position > 0 {
            required.extend(passed_to_go_on(&items[position - 1], rules)?);
        }
        let mut item_shares = item.shares.clone();
        shares::require(&mut item_shares, &required, &rules.stop_rule)?;
        shares.extend(item_shares);
        if !required.is_empty() {
            shares::ensure_few(&shares, &rules.stop_rule)?;
        }
    }
    Ok(shares)
}

/// The cases that must be passed for judging to go on after `item`.
fn passed_to_go_on<'a>(item: &'a Outcome, rules: &Rules) -> Result<&'a CaseSet> {
    item.accepted_by.as_ref().with_context(|| {
        format!(
            "{} goes on after a group with `accept_if_any_accepted` if any one of its cases is passed, and here a \
             group needs all of its cases; set `on_reject: continue`",
            rules.stop_rule
        )
    })
}

fn ensure_in_range(folder: &Folder, shares: &[Share]) -> Result<()> {
    let range = folder.keys.words("range");
    let most = range
        .get(1)
        .and_then(|word| word.parse().ok())
        .unwrap_or(f64::INFINITY);
    let total = shares::total(shares);
    ensure!(
        total <= most + shares::ROUNDING,
        "a right program would score {total:.2}, which is above {}",
        folder.keys.quoting("range")
    );
    Ok(())
}
