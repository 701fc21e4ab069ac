//! From a source to something that runs.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::Language;
use super::source::Source;
use crate::model::{BuildSettings, Mistake, Observation, StatedLimits, Verdict};
use crate::sandbox::{Executable, Limits, Sandbox};
use crate::support::cache::Cache;
use crate::support::sync::TryMemo;

/// For building what is ours. A student's source gets the assignment's limits.
pub const OWN_LIMITS: Limits = Limits {
    cpu: Duration::from_secs(120),
    wall: Duration::from_secs(240),
    memory_bytes: 4 << 30,
    output_bytes: 8 << 20,
    file_bytes: 512 << 20,
};

/// One language's tools on this machine, set up for one assignment.
pub trait Toolchain: Send + Sync {
    /// Changes whenever the tools do.
    fn identity(&self) -> &str;

    /// For `doctor`: the version, and where it is.
    fn describe(&self) -> [String; 2];

    /// Tells of a source that a class will build, so that work is shared only where that pays.
    fn announce(&self, _source: &Source) {}

    /// An error is ours. The student's is in the `Build`.
    fn build(&self, source: &Source, variant: Variant) -> Result<Build>;

    /// A build that checks itself as it runs, where the language has a need of one.
    fn inspector(&self, _source: &Source, _variant: Variant) -> Option<Box<dyn Inspector>> {
        None
    }
}

/// Finds undefined behaviour.
pub trait Inspector: Send + Sync {
    /// What one case shows. The mistake has a clue and no hint.
    fn examine(&self, run: Runner<'_>) -> Option<Mistake>;
}

/// Runs an executable on one case.
pub type Runner<'a> = &'a dyn Fn(&Executable) -> Option<Observation>;

/// The ways in which one source is built.
#[derive(Clone, Copy, Debug, Default)]
pub struct Variant {
    pub fake_clock: bool,
    /// The `Retry` that it is for.
    pub retry: Option<&'static str>,
}

/// Another fair way to build a source. The better mark of the two counts.
pub struct Retry {
    pub id: &'static str,
    /// Whether it could mend a failure with this verdict.
    pub may_mend: fn(Verdict) -> bool,
}

pub struct Build {
    /// Or why the source does not compile.
    pub executable: Result<Executable, String>,
    /// The paths of the files that went into it.
    pub files: Vec<String>,
    pub notes: Vec<String>,
    /// Remarks that are worth making only if it fails.
    pub doubts: Vec<String>,
    pub retries: Vec<Retry>,
    /// The compiler suspects that its results depend on an unset value.
    pub is_suspect: bool,
}

impl Build {
    pub fn new(executable: Result<Executable, String>, files: Vec<String>) -> Self {
        Self {
            executable,
            files,
            notes: Vec::new(),
            doubts: Vec::new(),
            retries: Vec::new(),
            is_suspect: false,
        }
    }
}

#[derive(Clone, Copy)]
pub struct BuildEnvironment<'a> {
    pub sandbox: &'a dyn Sandbox,
    pub cache: &'a Cache,
    pub settings: &'a BuildSettings,
    pub limits: &'a StatedLimits,
    pub fast_paths: bool,
}

pub trait ToolchainFinder: Sync {
    fn of(&self, language: &dyn Language) -> Result<Arc<dyn Toolchain + '_>>;
}

/// Each language's toolchain, found at the first need.
pub struct Toolchains<'a> {
    environment: BuildEnvironment<'a>,
    found: TryMemo<&'static str, Arc<dyn Toolchain + 'a>>,
}

impl<'a> Toolchains<'a> {
    pub fn new(environment: BuildEnvironment<'a>) -> Self {
        Self { environment, found: TryMemo::default() }
    }
}

impl ToolchainFinder for Toolchains<'_> {
    fn of(&self, language: &dyn Language) -> Result<Arc<dyn Toolchain + '_>> {
        self.found.get(language.name(), || language.toolchain(self.environment).map(Arc::from))
    }
}
