//! From a source to something that runs.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};

use super::language::Language;
use super::source::Source;
use crate::model::values::bytes;
use crate::model::{
    BlamedLine, BuildSettings, FailedCase, File, Leaks, Mistake, Observation, Place, Start,
    StatedLimits, Suite,
};
use crate::sandbox::{Executable, Limits, Sandbox};
use crate::support::cache::Cache;
use crate::support::sync::TryMemo;

/// The limits on building our own code. A student's source gets the assignment's limits.
pub const OWN_LIMITS: Limits = Limits {
    cpu: Duration::from_secs(120),
    wall: Duration::from_secs(240),
    memory_bytes: 4 << 30,
    output_bytes: 8 << 20,
    file_bytes: 512 << 20,
};

/// One language's tools on this machine, set up for one assignment.
pub trait Toolchain: Send + Sync {
    /// Returns a text for cache keys, which changes whenever the tools do.
    fn identity(&self) -> &str;

    /// Returns the tools' version and their place, for `doctor`.
    fn describe(&self) -> [String; 2];

    /// Tells of a source that a class will build, so that work is shared only where that pays.
    fn announce(&self, _source: &Source) {}

    /// Builds a program. An error is our fault; a source that does not compile is told of in the `Build`.
    fn build(&self, source: &Source, variant: Variant) -> Result<Build>;

    /// Returns an executable for each of `starts`, or why the source does not fit it. The starts are of one kind,
    /// and of one driver or suite. `source` is known to compile by itself.
    fn harness(
        &self,
        _source: &Source,
        _starts: &[Start],
        _variant: Variant,
    ) -> Result<Vec<Result<Executable, String>>> {
        bail!("this language has no function tests")
    }

    /// Does as `harness` does, with builds that check their own use of memory, in a language that has such builds.
    fn inspectors(
        &self,
        _source: &Source,
        starts: &[Start],
        _variant: Variant,
    ) -> Result<Vec<Option<Arc<dyn Inspector>>>> {
        Ok(vec![None; starts.len()])
    }

    /// Returns what the compiler warns of in the student's files, with `flags` or else its usual ones.
    fn warnings(&self, _source: &Source, _flags: Option<&[String]>) -> Result<Vec<BlamedLine>> {
        Ok(Vec::new())
    }

    /// Returns the flags for those of its warnings that nearly always show a mistake, if `source` could get one.
    fn telling_warnings(&self, _source: &Source) -> &'static [&'static str] {
        &[]
    }

    /// Returns the start of some code that runs, and that is missing from the source's syntax tree.
    fn unparsed_code(&self, _source: &Source) -> Result<Option<Place>> {
        Ok(None)
    }

    /// Fails if the framework that `suite` is written for is not installed.
    fn ensure_framework(&self, _suite: &Suite, _supplied: &[File]) -> Result<()> {
        Ok(())
    }

    /// Lets a shell command use these tools. Returns the folder that they are found in.
    fn lend_to(&self, _command: &mut Executable) -> Option<&Path> {
        None
    }
}

/// A build of a program that reports its own undefined behaviour.
pub trait Inspector: Send + Sync {
    /// Runs one case, and returns the undefined behaviour that it shows. The mistake's hint is only a clause.
    fn examine(&self, run: Runner<'_>) -> Option<Mistake>;

    /// Does as `examine` does, for misuse of memory alone, leaks included.
    fn examine_memory(&self, leaks: Leaks, run: Runner<'_>) -> Option<Mistake>;
}

/// The CPU time that an inspector's further run of a case needs, if the first took `first`. A run that is stopped any
/// sooner may only have been unlucky, so it shows nothing.
pub fn rerun_time(first: Duration) -> Duration {
    const FACTOR: u32 = 5;
    const SPARE: Duration = Duration::from_millis(200);
    first * FACTOR + SPARE
}

/// Runs an executable on one case.
pub type Runner<'a> = &'a dyn Fn(&Executable) -> Option<Observation>;

/// The ways in which one source is built.
#[derive(Clone, Copy, Debug, Default)]
pub struct Variant {
    /// The time that it reads, and so its random numbers, are ours to choose.
    pub fake_clock: bool,
    /// It need not have a place to start, and the executable is not for running.
    pub as_library: bool,
    /// It is an edited source with probes, whose errors nobody is told of.
    pub is_trial: bool,
    /// What it prints leaves at once, as on a terminal.
    pub unbuffered: bool,
    /// It is the author's, and is not about to be edited, so nothing is prepared for its next build.
    pub is_settled: bool,
    /// The id of the `Retry` that it is built for.
    pub retry: Option<&'static str>,
}

/// A kindness that takes another build. The engine tries it only after a failure, and the better mark counts.
pub struct Retry {
    pub id: &'static str,
    /// Whether it could mend this failure, of a case that starts the program in this way.
    pub may_mend: fn(&Start, &FailedCase) -> bool,
    /// The student is told this if the retry mends a failure.
    pub note: String,
}

/// The `Retry` that makes the quickest program, in a language that has a choice. The author's programs are built so.
pub const OPTIMISED: &str = "optimised";

pub struct Build {
    /// The error says why the source does not compile.
    pub executable: Result<Executable, String>,
    /// The paths of the files that went into it.
    pub files: Vec<String>,
    pub notes: Vec<String>,
    /// Notes that are given only if the program fails. The instructor gets them too, as flags.
    pub notes_on_failure: Vec<String>,
    pub retries: Vec<Retry>,
    /// The compiler suspects that its results depend on an unset value.
    pub is_suspect: bool,
    /// The file and line of every error.
    pub error_lines: Vec<(String, usize)>,
}

impl Build {
    pub fn new(executable: Result<Executable, String>, files: Vec<String>) -> Self {
        Self {
            executable,
            files,
            notes: Vec::new(),
            notes_on_failure: Vec::new(),
            retries: Vec::new(),
            is_suspect: false,
            error_lines: Vec::new(),
        }
    }
}

#[derive(Clone, Copy)]
pub struct BuildEnvironment<'a> {
    pub sandbox: &'a dyn Sandbox,
    pub cache: &'a Cache,
    pub settings: &'a BuildSettings,
    /// What paths in the settings are relative to.
    pub folder: &'a Path,
    pub limits: &'a StatedLimits,
    pub fast_paths: bool,
}

impl BuildEnvironment<'_> {
    /// The limits on one run of a compiler on a student's source.
    pub fn compile_limits(&self) -> Limits {
        let cpu = self.limits.compile_seconds.duration();
        Limits {
            cpu,
            wall: cpu * 2,
            memory_bytes: bytes(self.limits.compile_memory_mib.0),
            ..OWN_LIMITS
        }
    }
}

pub trait ToolchainFinder: Sync {
    fn of(&self, language: &'static Language) -> Result<Arc<dyn Toolchain + '_>>;

    /// Whether the assignment itself names the language's compiler or interpreter.
    fn is_chosen(&self, language: &Language) -> bool;
}

/// Each language's toolchain, found at the first need.
pub struct Toolchains<'a> {
    environment: BuildEnvironment<'a>,
    found: TryMemo<&'static str, Arc<dyn Toolchain + 'a>>,
}

impl<'a> Toolchains<'a> {
    pub fn new(environment: BuildEnvironment<'a>) -> Self {
        Self {
            environment,
            found: TryMemo::default(),
        }
    }
}

impl ToolchainFinder for Toolchains<'_> {
    fn of(&self, language: &'static Language) -> Result<Arc<dyn Toolchain + '_>> {
        self.found.get(language.name(), || {
            language.toolchain(self.environment).map(Arc::from)
        })
    }

    fn is_chosen(&self, language: &Language) -> bool {
        let mut keys = language.tool_settings();
        keys.any(|key| self.environment.settings.text(key).is_some())
    }
}

/// Packs what a harness reads before the program starts. Each item follows its length, and so does the whole.
pub fn preamble<'a>(items: impl IntoIterator<Item = &'a [u8]>) -> Arc<[u8]> {
    let framed_items: Vec<u8> = items.into_iter().flat_map(framed).collect();
    framed(&framed_items).into()
}

fn framed(bytes: &[u8]) -> Vec<u8> {
    let length = bytes.len() as u32;
    [&length.to_be_bytes(), bytes].concat()
}

/// The id of the `Retry` that loads a program's functions without running its main program.
pub const WITHOUT_MAIN_PROGRAM: &str = "unguarded";

/// Whether a case may have failed because loading the student's file ran its main program.
/// A course's test may be about the main program itself, so there it counts only if it kept the test from running.
pub fn may_be_the_main_program(start: &Start, failed_case: &FailedCase) -> bool {
    match start {
        Start::Call(_) | Start::Driver(_) => true,
        Start::Tests(..) => {
            failed_case.trailer.ends_while_loading() || failed_case.mistake.is_end_of_input
        }
        Start::Main | Start::Nothing => false,
    }
}

/// The command that gets a tool on this system, from its package in Debian, its command on macOS and its id in winget.
pub fn installer(debian: &str, macos: &str, winget: &str) -> String {
    match std::env::consts::OS {
        "macos" => macos.to_owned(),
        "windows" => format!("winget install {winget}"),
        _ => format!("sudo apt install {debian}"),
    }
}
