//! The `[policy]` table, which says how outputs are compared, how marks are given and how much a student is told.

use serde::Deserialize;
use toml::Spanned;

use super::pictures::PictureTolerance;
use super::values::Within;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Policy {
    pub comparison: Comparison,
    pub tolerance: Option<Tolerance>,
    pub picture_tolerance: PictureTolerance,
    pub marks: MarksPer,
    pub wrong_format_zeroes: FormatRule,
    pub exit_status: ExitRule,
    pub hints: Hints,
    /// Whether a program that talks to an interactor must flush its own output.
    pub must_flush: bool,
}

pub type Tolerance = Spanned<Within<0, 1_000_000>>;

/// How much a student is told of where a mistake is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Hints {
    None,
    #[default]
    Line,
    Fix,
}

/// How an output is compared with the expected one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Comparison {
    Exact,
    #[default]
    Visible,
    Tokens,
    Numbers,
    /// Compares as the default validator of a Kattis package does, with a group's
    /// `validator_flags`.
    Kattis,
}

/// Whether a group's points are earned all at once or case by case.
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

/// What an unexpected exit status leads to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ExitRule {
    #[default]
    Note,
    Fail,
}
