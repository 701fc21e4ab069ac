//! `solutions/expected.toml`: what an example must get, where the name of a folder cannot say it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::model::{GroupReport, PartReport, Verdict};
use crate::support::text::decode;

pub const FILE: &str = "expected.toml";
/// Marks are rounded, so a score may miss its range by this much.
const SCORE_TOLERANCE: f64 = 0.005;

/// A verdict in Kattis's terms, which are coarser than ours.
#[derive(
    Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::EnumString, strum::IntoStaticStr,
)]
pub enum Code {
    #[serde(rename = "AC")]
    #[strum(serialize = "AC")]
    Accepted,
    #[serde(rename = "WA")]
    #[strum(serialize = "WA")]
    WrongAnswer,
    #[serde(rename = "TLE")]
    #[strum(serialize = "TLE")]
    TimeLimit,
    #[serde(rename = "RTE")]
    #[strum(serialize = "RTE")]
    RunTimeError,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rule {
    /// The ids of the groups that the rule is about. An empty list means all of them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<String>,
    /// Every group must get one of these verdicts. An empty list permits all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub permitted: Vec<Code>,
    /// At least one group must get one of these verdicts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub required: Vec<Code>,
    /// The least and the most that the groups earn together.
    pub score: Option<[f64; 2]>,
}

/// Reads each example's rules, by the example's path below `folder`.
pub fn read(folder: &Path) -> Result<BTreeMap<String, Vec<Rule>>> {
    let path = folder.join(FILE);
    if !path.exists() {
        return Ok(BTreeMap::new());
    }
    let cannot_read = || format!("cannot read {}", path.display());
    let bytes = fs::read(&path).with_context(cannot_read)?;
    toml::from_str(&decode(&bytes)).with_context(cannot_read)
}

impl Code {
    fn of(verdict: Verdict) -> Option<Self> {
        match verdict {
            Verdict::Accepted => Some(Self::Accepted),
            Verdict::WrongAnswer | Verdict::WrongFormat => Some(Self::WrongAnswer),
            Verdict::TimeLimit => Some(Self::TimeLimit),
            Verdict::RuntimeError | Verdict::MemoryLimit | Verdict::OutputLimit => {
                Some(Self::RunTimeError)
            }
            _ => None,
        }
    }
}

impl Rule {
    pub fn is_kept_by(&self, report: &PartReport) -> bool {
        let is_meant = |group: &&GroupReport| {
            !group.manual && (self.groups.is_empty() || self.groups.contains(&group.id))
        };
        let groups: Vec<_> = report.groups.iter().filter(is_meant).collect();
        let codes: Option<Vec<_>> = groups.iter().map(|group| Code::of(group.verdict)).collect();
        let Some(codes) = codes else { return false };
        let score: f64 = groups
            .iter()
            .filter_map(|group| group.score)
            .map(|marks| marks.0)
            .sum();
        let is_in_range = |[least, most]: [f64; 2]| {
            (least - SCORE_TOLERANCE..=most + SCORE_TOLERANCE).contains(&score)
        };
        self.allows(&codes) && self.score.is_none_or(is_in_range)
    }

    /// Whether the groups' verdicts, `codes`, meet `permitted` and `required`.
    fn allows(&self, codes: &[Code]) -> bool {
        let are_permitted =
            self.permitted.is_empty() || codes.iter().all(|code| self.permitted.contains(code));
        // A group tells only of its first failure, so the required verdict may lie behind another that is permitted
        // by name.
        let may_hide_required =
            |code: &Code| *code != Code::Accepted && self.permitted.contains(code);
        let has_required = self.required.is_empty()
            || codes
                .iter()
                .any(|code| self.required.contains(code) || may_hide_required(code));
        are_permitted && has_required
    }

    /// Says what the rule demands, for a message.
    pub fn words(&self) -> String {
        let either = |codes: &[Code]| {
            codes
                .iter()
                .map(<&str>::from)
                .collect::<Vec<_>>()
                .join(" or ")
        };
        let mut demands = Vec::new();
        if !self.permitted.is_empty() {
            demands.push(format!("only {}", either(&self.permitted)));
        }
        if !self.required.is_empty() {
            demands.push(format!("some {}", either(&self.required)));
        }
        if let Some([least, most]) = self.score {
            demands.push(format!("a score from {least} to {most}"));
        }
        let demands = demands.join(" and ");
        if self.groups.is_empty() {
            demands
        } else {
            format!("{demands} in {}", self.groups.join(", "))
        }
    }
}
