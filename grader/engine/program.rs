//! A submission's program, from its source or executable to a runner.

use anyhow::Result;

use super::execute::ProgramRunner;
use super::prepare::PreparedPart;
use crate::engine::Feedback;
use crate::languages::{Build, Source, ToolchainFinder, Variant};
use crate::sandbox::{Executable, Sandbox};

#[derive(Clone)]
pub enum Program {
    Source(Source),
    /// With the path or the command that it was given as.
    Ready(String, Executable),
}

impl Program {
    pub fn path(&self) -> &str {
        match self {
            Self::Source(source) => &source.main().path,
            Self::Ready(path, _) => path,
        }
    }

    pub fn source(&self) -> Option<&Source> {
        if let Self::Source(source) = self { Some(source) } else { None }
    }
}

/// Builds programs, and gives each a runner.
#[derive(Clone, Copy)]
pub struct ProgramLoader<'a> {
    pub sandbox: &'a dyn Sandbox,
    pub toolchains: &'a dyn ToolchainFinder,
    pub fast_paths: bool,
    pub feedback: Feedback,
}

impl<'a> ProgramLoader<'a> {
    /// There is no runner for a source that does not compile.
    pub(super) fn load(
        self,
        program: &'a Program,
        part: &PreparedPart<'a>,
        retry: Option<&'static str>,
    ) -> Result<(Option<ProgramRunner<'a>>, Build)> {
        let build = match program {
            Program::Ready(path, executable) => Build::new(Ok(executable.clone()), vec![path.clone()]),
            Program::Source(source) => {
                self.toolchains.of(source.language)?.build(source, variant(part, retry))?
            }
        };
        let runner = |executable| {
            ProgramRunner::new(self.sandbox, executable, program.source(), part.conditions, self.fast_paths)
        };
        Ok((build.executable.clone().ok().map(runner), build))
    }
}

pub fn variant(part: &PreparedPart<'_>, retry: Option<&'static str>) -> Variant {
    Variant { fake_clock: part.maker.is_random(), retry }
}
