//! What `problem.yaml` says of the kind of problem.

use anyhow::{Result, bail, ensure};

use super::yaml::Table;
use crate::import::draft::Draft;
use crate::import::original::KATTIS_SETTINGS;
use crate::import::yaml::scalar;
use crate::languages::{self, Language};

/// The keys beside `CREDITS` that are carried over, or that say nothing about grading.
const KNOWN: [&str; 13] = [
    "problem_format_version",
    "type",
    "name",
    "uuid",
    "version",
    "limits",
    "validation",
    "validator_flags",
    "grading",
    "scoring",
    "constants",
    "languages",
    "keywords",
];
/// The keys that name the package's authors, origin and licence.
pub const CREDITS: [&str; 6] = [
    "author",
    "credits",
    "source",
    "source_url",
    "license",
    "rights_owner",
];

const VERSIONS: [&str; 6] = [
    "legacy",
    "legacy-icpc",
    "2023-07-draft",
    "2023-07",
    "2025-09-draft",
    "2025-09",
];

pub struct Problem {
    pub keys: Table,
    /// The legacy format's map `grading`, which some packages call `scoring`.
    pub grading: Table,
    pub is_legacy: bool,
    pub is_scored: bool,
    pub is_interactive: bool,
    pub has_validator: bool,
    pub languages: Vec<&'static Language>,
}

impl Problem {
    pub fn take(draft: &mut Draft) -> Result<Self> {
        let keys = Table::take(draft, KATTIS_SETTINGS)?;
        keys.list_other_keys(draft, &[&KNOWN[..], &CREDITS].concat());
        let version = keys.choice("problem_format_version", &VERSIONS)?;
        let is_legacy = version.is_none_or(|version| version.starts_with("legacy"));

        let kinds = kinds(&keys)?;
        let is = |kind: &str| kinds.iter().any(|stated| stated == kind);

        let grading_key = if keys.has("scoring") {
            "scoring"
        } else {
            "grading"
        };
        let grading = keys.table(grading_key)?;
        ensure!(
            grading.choice("objective", &["max", "min"])? != Some("min"),
            "{}: here a higher mark is the better one",
            grading.quoting("objective")
        );
        ensure!(
            draft.below("static_validator").is_empty(),
            "its static_validator judges the source code, and cannot be run here"
        );
        let has_validator_folder = !draft.below("output_validator").is_empty();
        Ok(Self {
            is_legacy,
            is_scored: is("scoring"),
            is_interactive: is("interactive"),
            has_validator: is("custom")
                || is("interactive")
                || (has_validator_folder && !is_legacy),
            languages: allowed_languages(&keys)?,
            grading,
            keys,
        })
    }

    pub fn title(&self) -> Option<String> {
        let name = self.keys.get("name");
        scalar(name).or_else(|| scalar(&name["en"]))
    }
}

fn allowed_languages(keys: &Table) -> Result<Vec<&'static Language>> {
    let names = keys.words("languages");
    if names.is_empty() || names == ["all"] {
        return Ok(languages::all().collect());
    }
    let named: Vec<_> = names
        .iter()
        .filter_map(|name| languages::named(name))
        .collect();
    let mut allowed: Vec<_> = languages::all().collect();
    allowed.retain(|language| named.iter().any(|stated| stated.name() == language.name()));
    ensure!(
        !allowed.is_empty(),
        "{} names no language that the grader builds",
        keys.quoting("languages")
    );
    Ok(allowed)
}

/// Returns the words under `type` and `validation`, and fails on a kind of problem that cannot be graded here.
fn kinds(keys: &Table) -> Result<Vec<String>> {
    let mut kinds = Vec::new();
    for key in ["type", "validation"] {
        for kind in keys.words(key) {
            match kind.as_str() {
                "pass-fail" | "scoring" | "interactive" | "default" | "custom" => kinds.push(kind),
                "score" => bail!(
                    "{}: the validator gives partial credit in score.txt, and here a case is passed or failed",
                    keys.quoting(key)
                ),
                _ => bail!(
                    "{}: such a problem cannot be graded here",
                    keys.quoting(key)
                ),
            }
        }
    }
    Ok(kinds)
}
