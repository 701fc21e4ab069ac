//! The `Toolchain` that a recipe makes.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::tools::{Operands, Tools};
use super::{building, harness, shared_cache};
use crate::languages::language::Language;
use crate::languages::manifest::{SecondBuild, Sources, Trouble};
use crate::languages::source::Source;
use crate::languages::toolchain::{
    Build, BuildEnvironment, OPTIMISED, OWN_LIMITS, Retry, Toolchain, Variant,
    WITHOUT_MAIN_PROGRAM, may_be_the_main_program,
};
use crate::model::{BlamedLine, Ending, FailedCase, File, Files, Start, Verdict};
use crate::sandbox::{Executable, Limits, Role};
use crate::support::cache::Key;
use crate::support::text::excerpt;

const MAX_CAUSE_BYTES: usize = 600;
const EMPTY_PROGRAM_TIME: Duration = Duration::from_secs(10);

pub struct CommandToolchain<'a> {
    language: &'static Language,
    environment: BuildEnvironment<'a>,
    tools: Tools,
    version: String,
}

impl<'a> CommandToolchain<'a> {
    /// Takes the first of the language's recipes that works here.
    pub fn find(language: &'static Language, environment: BuildEnvironment<'a>) -> Result<Self> {
        Self::first(language, environment, Self::prove)
    }

    /// Describes the first of the language's recipes whose tools can say their version. Nothing is built.
    pub fn survey(
        language: &'static Language,
        environment: BuildEnvironment<'a>,
    ) -> Result<[String; 2]> {
        Ok(Self::first(language, environment, Self::ask_version)?.describe())
    }

    /// Takes the first recipe whose tools are installed, and fails unless they pass `check`, which gives their version.
    /// Installed tools that do not work are never passed over, since the next recipe could give other marks.
    fn first(
        language: &'static Language,
        environment: BuildEnvironment<'a>,
        check: fn(&Self) -> Result<String>,
    ) -> Result<Self> {
        let mut last_error = anyhow!("{} has no toolchain", language.name());
        for recipe in &language.manifest.toolchain {
            match Tools::find(recipe, language.runtime_files(), environment) {
                Ok(tools) => {
                    let mut toolchain = Self {
                        language,
                        environment,
                        tools,
                        version: String::new(),
                    };
                    toolchain.version = check(&toolchain)?;
                    return Ok(toolchain);
                }
                Err(error) => last_error = error,
            }
        }
        Err(last_error)
    }

    /// Tools that do not work in the sandbox must be our fault now, and not every student's zero.
    fn prove(&self) -> Result<String> {
        if let (Some(cache), Some(folder)) = (&self.tools.recipe.cache, &self.tools.cache_folder) {
            shared_cache::prepare(&self.tools, cache, folder, self.environment.sandbox)?;
        }
        self.environment.cache.get_or_make(&self.key("proof"), || {
            match self.language.idle_program("main") {
                Some(text) => self.run_idle_program(&text)?,
                None => self.start_empty_program()?,
            }
            self.ask_version()
        })
    }

    fn key(&self, kind: &str) -> Key {
        Key::new(kind)
            .and(self.language.name())
            .and(&self.tools.identity)
            .and(self.environment.sandbox.identity())
    }

    /// Builds a program of one file of ours.
    fn program_of(&self, text: &str) -> Result<Result<Executable, String>> {
        let file = File {
            path: format!("main.{}", self.language.extensions()[0]),
            bytes: text.into(),
        };
        let source = Source::new(self.language, vec![file]);
        // The machine may be mended after a failed proof, so no later grader may find this build in the cache.
        let this_run = self.environment.sandbox.scratch().as_os_str();
        let key = self.key("proof's build").and(this_run.as_encoded_bytes());
        self.built_under(key, &source, &[])
    }

    fn run_idle_program(&self, text: &str) -> Result<()> {
        let tool = self.tools.first_tool.display();
        let program = self
            .program_of(text)?
            .map_err(|error| anyhow!("{tool} cannot build a right program: {error}"))?;
        self.output_of(&program)?;
        Ok(())
    }

    /// No right program is known in a declared language. An empty one still shows whether the tools can start.
    fn start_empty_program(&self) -> Result<()> {
        let Ok(program) = self.program_of("")? else {
            return Ok(());
        };
        // A build may leave nothing of an empty file, and then there is no tool to blame.
        if self.tools.starts_built_program() {
            return Ok(());
        }
        let sandbox = self.environment.sandbox;
        let limits = Limits {
            cpu: EMPTY_PROGRAM_TIME,
            wall: EMPTY_PROGRAM_TIME,
            ..OWN_LIMITS
        };
        let run = sandbox.run(&program.job(b"", limits))?;
        ensure!(
            run.ending != Ending::Exited(building::NOT_STARTED_STATUS),
            "`{}` cannot start in the sandbox: {}",
            self.tools.recipe.run,
            excerpt(&run.stderr, MAX_CAUSE_BYTES).trim()
        );
        Ok(())
    }

    fn ask_version(&self) -> Result<String> {
        let Some(line) = &self.tools.recipe.version else {
            return Ok(format!("run by `{}`", self.tools.recipe.run));
        };
        let command = self
            .tools
            .command(line, &Operands::default(), Role::Tools)?;
        let output = self.output_of(&command)?;
        let version = output.lines().next().unwrap_or_default();
        Ok(format!("{}{version}", self.tools.recipe.version_prefix))
    }

    fn output_of(&self, command: &Executable) -> Result<String> {
        let run = self
            .environment
            .sandbox
            .run(&command.job(b"", OWN_LIMITS))?;
        ensure!(
            run.ending == Ending::Exited(0),
            "{} cannot run in the sandbox: {}",
            self.tools.first_tool.display(),
            run.host_fault
                .unwrap_or_else(|| excerpt(&run.stderr, MAX_CAUSE_BYTES))
        );
        Ok(String::from_utf8_lossy(&run.stdout).into_owned())
    }

    /// Returns the executable that starts the student's program, or why the source does not compile.
    fn checked_main(
        &self,
        source: &Source,
        variant: Variant,
    ) -> Result<Result<Executable, String>> {
        if !self.needs_harness(variant) {
            return self.plain_program(source, variant);
        }
        // A trial that does not compile fails as it runs, and nobody is told of its error.
        if !variant.is_trial
            && let Err(error) = self.plain_program(source, variant)?
        {
            return Ok(Err(error));
        }
        self.through_harness(source, &Start::Main, variant).map(Ok)
    }

    /// Returns the paths of the files that go into the program.
    fn used_paths(&self, source: &Source, variant: Variant) -> Vec<String> {
        // A compiler that is given one folder finds the packages below it by itself.
        let finds_packages = self.language.manifest.program.sources == Sources::Folder;
        let files = if variant.as_library || finds_packages {
            &source.files
        } else {
            source.needed()
        };
        let mut paths: Vec<_> = files.iter().map(|file| file.path.clone()).collect();
        for path in building::library_paths(&self.tools, source) {
            if !paths.contains(&path) {
                paths.push(path);
            }
        }
        paths
    }

    /// Returns the program as its plain command starts it, or why it does not compile.
    fn plain_program(
        &self,
        source: &Source,
        variant: Variant,
    ) -> Result<Result<Executable, String>> {
        let more_flags = match self.tools.second_build() {
            Some(second) if variant.retry == Some(OPTIMISED) => second.flags.as_slice(),
            _ => &[],
        };
        self.built_under(self.key("build"), source, more_flags)
    }

    /// Builds a source, and keeps the result in the cache under a key that starts with `key`.
    fn built_under(
        &self,
        key: Key,
        source: &Source,
        more_flags: &[String],
    ) -> Result<Result<Executable, String>> {
        let built = match &self.tools.recipe.build {
            Some(line) => {
                building::build(&self.tools, line, source, more_flags, self.environment, key)?
            }
            None => Ok(Files::new()),
        };
        match built {
            Ok(files) => building::program(&self.tools, source, files, self.environment).map(Ok),
            Err(error) => Ok(Err(error)),
        }
    }

    fn through_harness(
        &self,
        source: &Source,
        start: &Start,
        variant: Variant,
    ) -> Result<Executable> {
        let harness = self.tools.recipe.harness.as_ref().with_context(|| {
            format!(
                "{} has no calls, drivers or suites; use cases with input, or a `command`",
                self.language.name()
            )
        })?;
        harness::executable(&self.tools, harness, source, start, variant)
    }

    /// Only code of ours inside the runtime can count a trial's steps or seed the random numbers.
    fn needs_harness(&self, variant: Variant) -> bool {
        (variant.is_trial || variant.fake_clock) && self.tools.recipe.harness.is_some()
    }

    fn retries(&self, variant: Variant) -> Vec<Retry> {
        let mut retries = Vec::new();
        if variant.as_library
            && !variant.is_trial
            && let Some(harness) = &self.tools.recipe.harness
            && let Some(note) = &harness.unguarded_note
        {
            retries.push(Retry {
                id: WITHOUT_MAIN_PROGRAM,
                may_mend: may_be_the_main_program,
                note: note.clone(),
            });
        }
        retries.extend(self.tools.second_build().map(retry_of));
        retries
    }
}

fn retry_of(second_build: &SecondBuild) -> Retry {
    let may_mend: fn(&Start, &FailedCase) -> bool = match second_build.after {
        Trouble::Limit => |_, failed_case| {
            [Verdict::TimeLimit, Verdict::MemoryLimit].contains(&failed_case.verdict)
        },
        Trouble::StackOverflow => |_, failed_case| failed_case.mistake.id == "stack-overflow",
    };
    Retry {
        id: OPTIMISED,
        may_mend,
        note: second_build.note.clone(),
    }
}

impl Toolchain for CommandToolchain<'_> {
    fn identity(&self) -> &str {
        &self.tools.identity
    }

    fn describe(&self) -> [String; 2] {
        [
            self.version.clone(),
            self.tools.first_tool.display().to_string(),
        ]
    }

    fn build(&self, source: &Source, variant: Variant) -> Result<Build> {
        let executable = self.checked_main(source, variant)?;
        let mut build = Build::new(executable, self.used_paths(source, variant));
        build.retries = self.retries(variant);
        Ok(build)
    }

    fn harness(
        &self,
        source: &Source,
        starts: &[Start],
        variant: Variant,
    ) -> Result<Vec<Result<Executable, String>>> {
        let executable_for = |start: &Start| match start {
            Start::Main | Start::Nothing => Ok(self.build(source, variant)?.executable),
            _ => self.through_harness(source, start, variant).map(Ok),
        };
        starts.iter().map(executable_for).collect()
    }

    /// An empty list would give the marks for a check that was never made.
    fn warnings(&self, _: &Source, _: Option<&[String]>) -> Result<Vec<BlamedLine>> {
        bail!("warnings cannot be checked in {}", self.language.name())
    }

    fn lend_to(&self, command: &mut Executable) -> Option<&Path> {
        self.tools.equip(command);
        self.tools.first_tool.parent()
    }
}
