//! The top level of `assignment.toml`. `docs/assignment-toml.md` describes each key.

use serde::Deserialize;
use toml::Spanned;

use super::declarations::Declarations;
use super::faulty::Faulty;
use super::group::Group;
use super::late::LatePolicy;
use super::part::Part;
use super::policy::Policy;
use super::settings::BuildSettings;
use super::values::{Id, Mebibytes, MemoryMebibytes, Seconds, Within, Words};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    /// The format is checked before the rest of the file is read, so nothing reads this field.
    #[serde(rename = "format")]
    _format: u32,
    pub name: Id,
    pub title: Option<String>,
    #[serde(default = "default_seed")]
    pub seed: u64,
    /// The built-in assignment whose reference, generator and hints are used.
    pub builtin: Option<Spanned<String>>,
    /// More files and folders for the assignment's own programs to read.
    #[serde(default)]
    pub include: Vec<String>,
    #[serde(default)]
    pub build: BuildSettings,
    #[serde(default, rename = "language")]
    pub languages: Declarations,
    #[serde(default)]
    pub limits: StatedLimits,
    #[serde(default)]
    pub policy: Policy,
    pub late: Option<LatePolicy>,
    #[serde(rename = "part")]
    pub parts: Vec<Part>,
}

impl Config {
    pub fn part_ids(&self) -> Vec<&str> {
        self.parts.iter().map(Part::id).collect()
    }

    /// Returns the groups of all the parts.
    pub fn groups(&self) -> impl Iterator<Item = &Group> {
        self.parts.iter().flat_map(|part| &part.groups)
    }

    /// Returns the path of each faulty version, or of the folder that holds them.
    pub fn faulty_paths(&self) -> impl Iterator<Item = &Spanned<String>> {
        self.groups()
            .flat_map(|group| &group.faulty)
            .flat_map(Faulty::paths)
    }

    /// Returns the path of each driver, suite, supplied folder and faulty version.
    pub fn paths(&self) -> impl Iterator<Item = &Spanned<String>> {
        let mut paths = Vec::new();
        for part in &self.parts {
            paths.extend(part.groups.iter().filter_map(Group::code));
            paths.extend(&part.supplied);
        }
        paths.extend(self.faulty_paths());
        paths.into_iter()
    }

    /// Returns each reference, checker, interactor and generator.
    pub fn programs(&self) -> impl Iterator<Item = &Words> {
        let mut programs = Vec::new();
        for part in &self.parts {
            programs.extend(&part.reference);
            programs.extend(&part.checker);
            programs.extend(&part.interactor);
            for group in &part.groups {
                programs.extend(&group.generator);
            }
        }
        programs.into_iter()
    }
}

/// The seed of an assignment that sets none. It is public, so the cases that it gives are no
/// secret.
pub const DEFAULT_SEED: u64 = 1;

fn default_seed() -> u64 {
    DEFAULT_SEED
}

/// The `[limits]` table.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct StatedLimits {
    pub seconds: Seconds,
    pub memory_mib: MemoryMebibytes,
    pub output_mib: Mebibytes,
    pub files_mib: Mebibytes,
    pub compile_seconds: Seconds,
    pub compile_memory_mib: MemoryMebibytes,
    /// Every program may open windows, even if its source shows no sign of that.
    pub screen: bool,
}

impl Default for StatedLimits {
    fn default() -> Self {
        Self {
            seconds: Within(2.0),
            memory_mib: Within(256.0),
            output_mib: Within(8.0),
            files_mib: Within(16.0),
            compile_seconds: Within(30.0),
            compile_memory_mib: Within(1024.0),
            screen: false,
        }
    }
}
