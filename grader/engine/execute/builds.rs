//! The executables of one program: one for each way in which a part's cases start it.

use std::sync::Arc;

use anyhow::Result;

use super::build_sets::{BuildSets, Position};
use crate::languages::{self, Inspector, Language, Source, Toolchain, ToolchainFinder, Variant};
use crate::model::Start;
use crate::sandbox::Executable;
use crate::support::sync::TryMemo;

/// For each set by its number, one `T` for each of its starts. A set is built at the first need.
type BySet<T> = TryMemo<usize, Arc<[T]>>;

pub struct Builds<'a> {
    pub toolchains: &'a dyn ToolchainFinder,
    pub variant: Variant,
    sets: BuildSets,
    executables: BySet<Result<Executable, String>>,
    inspectors: BySet<Option<Arc<dyn Inspector>>>,
}

impl<'a> Builds<'a> {
    pub fn new(toolchains: &'a dyn ToolchainFinder, variant: Variant, sets: BuildSets) -> Self {
        Self {
            toolchains,
            variant,
            sets,
            executables: TryMemo::default(),
            inspectors: TryMemo::default(),
        }
    }

    /// A suite is built with the tools of its own language, which can link the student's code.
    fn toolchain(&self, source: &Source, start: &Start) -> Result<Arc<dyn Toolchain + 'a>> {
        let language = match start {
            Start::Tests(..) => language_of_code(start).unwrap_or(source.language),
            _ => source.language,
        };
        self.toolchains.of(language)
    }

    /// The executable that starts `source` in this way. The inner error tells the student why
    /// there is none, and the outer one is a fault of ours.
    pub fn executable(&self, source: &Source, start: &Start) -> Result<Result<Executable, String>> {
        if let Some(language) = language_of_code(start)
            && !source.language.can_be_tested_from(language)
        {
            return Ok(Err(format!(
                "these cases are written for {}, and not for {}.",
                language.name(),
                source.language.name()
            )));
        }
        let Position { set, starts, index } = self.sets.position(start)?;
        let executables = self.executables.get(set, || {
            let toolchain = self.toolchain(source, start)?;
            Ok(toolchain.harness(source, &starts, self.variant)?.into())
        })?;
        Ok(executables[index].clone())
    }

    /// A build of `source` that checks itself as it runs, if the language has one.
    pub fn inspector(&self, source: &Source, start: &Start) -> Result<Option<Arc<dyn Inspector>>> {
        let Position { set, starts, index } = self.sets.position(start)?;
        let inspectors = self.inspectors.get(set, || {
            let toolchain = self.toolchain(source, start)?;
            Ok(toolchain.inspectors(source, &starts, self.variant)?.into())
        })?;
        Ok(inspectors[index].clone())
    }
}

/// The language of the driver or the suite that `start` runs, if it runs one.
pub fn language_of_code(start: &Start) -> Option<&'static Language> {
    let first_file = start.code()?.files.first()?;
    languages::of_path(&first_file.path)
}
