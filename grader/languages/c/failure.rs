//! What a failed run of the compiler means.

use anyhow::{Result, bail, ensure};

use super::compiler::{Arguments, MAX_QUOTED_BYTES};
use super::diagnostics;
use super::findings::Findings;
use super::products::Command;
use super::workspace::{MAX_PROGRAM_MIB, Workspace};
use crate::model::{Ending, Observation};
use crate::support::text::{decode, excerpt};

/// How an attempt to build a source came out.
pub enum Outcome {
    Built(Findings),
    /// The source has an error, which other linking would not mend.
    Rejected {
        /// The first error, as the student is told of it.
        error: String,
        /// The file's name and the line of each error.
        lines: Vec<(String, usize)>,
    },
    /// No error is in the source, and these are the compiler's messages.
    NotLinked(String),
    /// The compiler went past a limit, and this tells the student which.
    OverLimit(String),
}

pub struct FailedRun<'a, 't> {
    pub workspace: Workspace<'a, 't>,
    pub command: &'a Command,
    pub run: &'a Observation,
}

impl FailedRun<'_, '_> {
    /// Tells the student's mistakes, which are outcomes, from the machine's faults, which are errors.
    pub fn outcome(&self) -> Result<Outcome> {
        let run = self.run;
        if let Some(fault) = &run.host_fault {
            bail!("the compiler failed, and {fault}");
        }
        let messages = String::from_utf8_lossy(&run.stderr);
        if let Some(need) = self.need_beyond_limit(run.ending, &messages) {
            return Ok(Outcome::OverLimit(format!(
                "the compiler needed {need}. \
                 Look for a huge initialised array, or a template or macro that keeps expanding."
            )));
        }
        let is_machines_fault = match diagnostics::machine_fault(&messages) {
            Some(sign) => !self.comes_from_source(sign)?,
            None => false,
        };
        ensure!(
            !is_machines_fault && !matches!(run.ending, Ending::Signalled(_)),
            "the compiler failed: {}",
            excerpt(&run.stderr, MAX_QUOTED_BYTES).trim()
        );
        let unit = &self.workspace.unit;
        let Some(error) = diagnostics::first_error(&messages, unit) else {
            return Ok(Outcome::NotLinked(messages.into()));
        };
        let lines = diagnostics::error_lines(&messages, unit);
        Ok(Outcome::Rejected { error, lines })
    }

    /// Whether it was the source that made the compiler say `sign`, the words of a machine's fault.
    /// A source can make the compiler say anything, but then it says the same when it writes no file.
    fn comes_from_source(&self, sign: &str) -> Result<bool> {
        let unit = &self.workspace.unit;
        if unit
            .files
            .iter()
            .any(|file| decode(&file.bytes).contains(sign))
        {
            return Ok(true);
        }
        let mut args = self.command.args.clone();
        args.add(["-fsyntax-only"]);
        let run = self.workspace.run_compiler(&args, &self.command.readable)?;
        let messages = String::from_utf8_lossy(&run.stderr);
        let error = diagnostics::first_error(&messages, unit).unwrap_or_default();
        Ok(messages.contains(sign) && error.contains(sign))
    }

    /// What the compiler needed more of, if it was stopped by a limit.
    fn need_beyond_limit(&self, ending: Ending, messages: &str) -> Option<String> {
        let limits = self.workspace.tools.environment.limits;
        let is_out_of_memory = ending == Ending::MemoryLimit
            || messages.contains("out of memory allocating")
            || messages.contains("virtual memory exhausted");
        if matches!(ending, Ending::CpuLimit | Ending::WallLimit) {
            let seconds = limits.compile_seconds.0;
            Some(format!("more than {seconds} s, its time limit"))
        } else if is_out_of_memory {
            let mib = limits.compile_memory_mib.0;
            Some(format!("more than {mib} MiB, its memory limit"))
        } else if ending == Ending::FileLimit || messages.contains("File size limit exceeded") {
            Some(format!(
                "more than {MAX_PROGRAM_MIB} MiB for the program's file"
            ))
        } else {
            None
        }
    }
}
