//! The order of the attempts that make up one build: as it is, then bridged; alone, then with its helper files;
//! by the fast paths, then plainly.

use anyhow::{Result, bail};

use super::attempt::{Attempt, Helpers, Pace};
use super::diagnostics;
use super::failure::Outcome;
use super::findings::Findings;
use super::flavour::Flavour;
use super::input::CompilerInput;
use super::runner::Runner;
use super::workspace::Workspace;

pub struct Compilation<'a, 't> {
    pub workspace: Workspace<'a, 't>,
    pub flavour: Flavour,
    pub runner: Option<&'a Runner>,
}

impl Compilation<'_, '_> {
    /// Builds the source in the workspace. An error is our fault; the student's mistake is in the findings.
    pub fn run(&self) -> Result<Findings> {
        let tools = self.workspace.tools;
        let mut findings = Findings::default();
        let error = match self.final_outcome()? {
            Outcome::Built(built) => return Ok(built),
            Outcome::Rejected { error, lines } if self.flavour.trial => {
                findings.error = Some(error);
                findings.error_lines = lines;
                return Ok(findings);
            }
            Outcome::Rejected { error, .. } | Outcome::OverLimit(error) => error,
            Outcome::NotLinked(messages) => {
                self.ensure_libraries_were_found(&messages)?;
                let link_error = diagnostics::link_error(&messages);
                findings.is_unlinked = link_error.is_some();
                link_error.unwrap_or_else(|| diagnostics::summary(&messages))
            }
        };
        // Before the student is blamed, the compiler must show that it takes these flags at all.
        tools.prove(self.flavour)?;
        findings.error = Some(error);
        Ok(findings)
    }

    /// The outcome by the fast paths, or else of the plain build.
    fn final_outcome(&self) -> Result<Outcome> {
        let tools = self.workspace.tools;
        if tools.compiler.is_zig {
            // Zig builds its libraries for these flags first, which must not count against a student's time.
            tools.prove(self.flavour)?;
            return self.compile_or_bridge(Pace::Plain);
        }
        if !tools.environment.fast_paths {
            return self.compile_or_bridge(Pace::Plain);
        }
        let outcome = self.compile_or_bridge(Pace::Fast)?;
        // Only a plain build may fail a student: a damaged header can put errors on any line.
        if !self.flavour.trial && matches!(outcome, Outcome::Rejected { .. }) {
            return self.compile_or_bridge(Pace::Plain);
        }
        Ok(outcome)
    }

    /// Compiles the source as it is, and after a failure as bridged from Visual Studio.
    fn compile_or_bridge(&self, pace: Pace) -> Result<Outcome> {
        let Workspace { tools, unit, .. } = self.workspace;
        let input = tools.first_input(unit.source);
        let outcome = self.compile_input(&input, pace)?;
        let has_failed = matches!(outcome, Outcome::Rejected { .. } | Outcome::NotLinked(_));
        if !has_failed || !tools.visual_studio || input.is_bridged() {
            return Ok(outcome);
        }
        let bridged = input.clone().bridge(&unit);
        let is_unchanged = bridged.files == input.files && bridged.prelude.as_deref() == Some("");
        if is_unchanged {
            return Ok(outcome);
        }
        self.compile_input(&bridged, pace)
    }

    /// Compiles one text, with the helper files if it needs them.
    fn compile_input(&self, input: &CompilerInput, pace: Pace) -> Result<Outcome> {
        self.workspace.lay_out(input)?;
        let has_helpers = !self.workspace.unit.helpers.is_empty();
        // A harness nearly always needs the helpers, but one that does not compile must not be in its way.
        if has_helpers && (self.flavour.harness || self.flavour.all_sources) {
            let outcome = self.attempt(input, pace, Helpers::Included)?;
            if matches!(outcome, Outcome::Built(_)) {
                return Ok(outcome);
            }
        }
        let mut outcome = self.attempt(input, pace, Helpers::LeftOut)?;
        if pace == Pace::Fast && matches!(outcome, Outcome::NotLinked(_) | Outcome::OverLimit(_)) {
            outcome = self.attempt(input, Pace::Plain, Helpers::LeftOut)?;
        }
        if has_helpers && matches!(outcome, Outcome::NotLinked(_)) {
            outcome = self.attempt(input, Pace::Plain, Helpers::Included)?;
        }
        Ok(outcome)
    }

    fn attempt(&self, input: &CompilerInput, pace: Pace, helpers: Helpers) -> Result<Outcome> {
        let attempt = Attempt {
            workspace: self.workspace,
            flavour: self.flavour,
            runner: self.runner,
            input,
            pace,
            helpers,
        };
        attempt.run()
    }

    /// Fails if the linker's `messages` say that a library of the test framework is missing.
    fn ensure_libraries_were_found(&self, messages: &str) -> Result<()> {
        let Some(runner) = self.runner else {
            return Ok(());
        };
        for library in runner.libraries {
            if messages.contains(&format!("find {library}")) {
                bail!("the tests need a library that is not installed ({library})");
            }
        }
        Ok(())
    }
}
