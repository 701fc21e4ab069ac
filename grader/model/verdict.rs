//! How a group or a part came out.

use serde::{Deserialize, Serialize};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
    strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Verdict {
    Accepted,
    WrongFormat,
    WrongAnswer,
    TimeLimit,
    MemoryLimit,
    OutputLimit,
    RuntimeError,
    RuleBroken,
    CompileError,
    Missing,
    GraderError,
    /// A manual group that is not marked yet.
    Pending,
}

impl Verdict {
    /// Gives the verdict's name in JSON, such as `wrong_answer`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn words(self) -> String {
        self.name().replace('_', " ")
    }

    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Accepted | Self::Pending)
    }
}
