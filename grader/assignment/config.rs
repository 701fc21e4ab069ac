//! The keys of `assignment.toml`. `docs/assignment-toml.md` describes each.

use serde::Deserialize;
use toml::Spanned;

use super::values::{Id, Mebibytes, MemoryMebibytes, Points, Seconds, Within, Words};
use crate::subject::custom::{Estimate, Shape};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    /// Checked before the rest is read.
    #[serde(rename = "format")]
    _format: u32,
    pub name: Id,
    pub title: Option<String>,
    #[serde(default = "default_seed")]
    pub seed: u64,
    pub builtin: Option<Builtin>,
    #[serde(default)]
    pub build: Build,
    #[serde(default)]
    pub limits: Limits,
    #[serde(default)]
    pub policy: Policy,
    #[serde(rename = "part")]
    pub parts: Vec<Part>,
}

impl Config {
    pub fn part_ids(&self) -> Vec<&str> {
        self.parts.iter().map(Part::id).collect()
    }
}

fn default_seed() -> u64 {
    1
}

/// Whose reference, generator and hints to use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Builtin {
    Dice,
    RollingDice,
    TugOfWar,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Build {
    language: Languages,
    extensions: Option<Vec<String>>,
    pub cxx_flags: Vec<String>,
    pub c_flags: Vec<String>,
    pub visual_studio: bool,
}

#[derive(Clone, Copy, Debug, Deserialize)]
enum Languages {
    #[serde(rename = "c++", alias = "C++", alias = "cpp")]
    Cxx,
    #[serde(rename = "c", alias = "C")]
    C,
    #[serde(rename = "c or c++")]
    Either,
}

impl Default for Build {
    fn default() -> Self {
        Self {
            language: Languages::Either,
            extensions: None,
            cxx_flags: vec!["-std=c++17".into()],
            c_flags: vec!["-std=gnu11".into()],
            visual_studio: false,
        }
    }
}

impl Build {
    /// The accepted file types, in lower case and without the dot.
    pub fn extensions(&self) -> Vec<String> {
        let usual: &[&str] = match self.language {
            Languages::Cxx => &["cpp", "cc", "cxx"],
            Languages::C => &["c"],
            Languages::Either => &["cpp", "cc", "cxx", "c"],
        };
        match &self.extensions {
            Some(listed) => {
                listed.iter().map(|text| text.trim_start_matches(['*', '.']).to_lowercase()).collect()
            }
            None => usual.iter().map(|&text| text.to_owned()).collect(),
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Limits {
    pub seconds: Seconds,
    pub memory_mib: MemoryMebibytes,
    pub output_mib: Mebibytes,
    pub files_mib: Mebibytes,
    pub compile_seconds: Seconds,
    pub compile_memory_mib: MemoryMebibytes,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            seconds: Within(2.0),
            memory_mib: Within(256.0),
            output_mib: Within(8.0),
            files_mib: Within(16.0),
            compile_seconds: Within(30.0),
            compile_memory_mib: Within(1024.0),
        }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Policy {
    pub comparison: Comparison,
    pub tolerance: Option<Spanned<Within<0, 1_000_000>>>,
    pub marks: MarksPer,
    pub wrong_format_zeroes: FormatRule,
    pub exit_status: ExitRule,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Comparison {
    Exact,
    #[default]
    Visible,
    Tokens,
    Numbers,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MarksPer {
    #[default]
    Group,
    Case,
}

/// Where a `wrong_format` costs the whole part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FormatRule {
    Samples,
    Anywhere,
    #[default]
    Never,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ExitRule {
    #[default]
    Note,
    Fail,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Part {
    pub(super) id: Spanned<Id>,
    title: Option<String>,
    points: Option<Points>,
    pub seconds: Option<Seconds>,
    pub reference: Option<Words>,
    pub checker: Option<Words>,
    pub input: Option<Shape>,
    #[serde(rename = "group")]
    pub groups: Vec<Group>,
}

impl Part {
    pub fn id(&self) -> &str {
        &self.id.get_ref().0
    }

    pub fn title(&self) -> &str {
        self.title.as_deref().unwrap_or(self.id())
    }

    pub(super) fn weight(&self) -> f64 {
        self.groups.iter().map(|group| group.points.0).sum()
    }

    pub fn points(&self) -> f64 {
        self.points.map_or_else(|| self.weight(), |points| points.0)
    }

    /// The groups share the part's points in proportion to their own.
    pub fn points_of(&self, group: &Group) -> f64 {
        group.points.0 * self.points() / self.weight()
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Group {
    pub(super) id: Spanned<Id>,
    title: Option<String>,
    points: Points,
    #[serde(default)]
    pub samples: bool,
    #[serde(default)]
    pub hidden: bool,
    #[serde(default)]
    pub generate: u32,
    pub input: Option<Shape>,
    pub generator: Option<Words>,
    #[serde(default)]
    pub timeout_is_note: Vec<String>,
    pub estimate: Option<Estimate>,
}

impl Group {
    pub fn id(&self) -> &str {
        &self.id.get_ref().0
    }

    pub fn title(&self) -> &str {
        self.title.as_deref().unwrap_or(self.id())
    }
}
