//! Asking the compiler what it warns of in a student's files.

use std::fs;

use anyhow::{Result, ensure};

use super::attempt::Pace;
use super::compiler::{Arguments, MAX_QUOTED_BYTES};
use super::diagnostics;
use super::flavour::Flavour;
use super::header_maker::Header;
use super::input::CompilerInput;
use super::linking::Linking;
use super::precompiling::Precompiling;
use super::products::Command;
use super::workspace::{PRELUDE, SUPPLIED, Workspace};
use crate::model::{BlamedLine, Ending, Observation};
use crate::support::text::excerpt;

pub struct WarningSearch<'a, 't> {
    pub workspace: Workspace<'a, 't>,
    pub input: &'a CompilerInput,
    /// The flags that ask for warnings.
    pub wanted: &'a [String],
    pub pace: Pace,
}

impl WarningSearch<'_, '_> {
    pub fn run(&self) -> Result<Vec<BlamedLine>> {
        let Self { workspace, .. } = self;
        workspace.lay_out(self.input)?;
        let prelude = self.input.prelude.as_deref().unwrap_or_default();
        fs::write(workspace.working().join(PRELUDE), prelude)?;

        let unit = workspace.unit;
        let mut warnings = Vec::new();
        for index in unit.compiled_indices() {
            if unit.is_own(&unit.files[index]) {
                warnings.extend(self.warnings_in(index)?);
            }
        }
        Ok(warnings)
    }

    fn warnings_in(&self, index: usize) -> Result<Vec<BlamedLine>> {
        let header = self.header_for(index);
        let mut run = self.compile(index, header.as_ref())?;
        // A damaged header can put errors on any line.
        if header.is_some() && run.ending != Ending::Exited(0) {
            run = self.compile(index, None)?;
        }
        let unit = &self.workspace.unit;
        let messages = String::from_utf8_lossy(&run.stderr);
        let has_error_in_source = diagnostics::first_error(&messages, unit).is_some();
        ensure!(
            run.ending == Ending::Exited(0) || has_error_in_source,
            "the compiler failed: {}",
            excerpt(&run.stderr, MAX_QUOTED_BYTES).trim()
        );
        Ok(diagnostics::warnings(&messages, unit))
    }

    /// The precompiled header that file `index` was first built with.
    fn header_for(&self, index: usize) -> Option<Header> {
        let Workspace { tools, unit, .. } = self.workspace;
        // clang refuses a header that was precompiled with other flags, while gcc reads its text if it must.
        if self.pace == Pace::Plain || tools.compiler.is_clang() {
            return None;
        }
        let precompiling = Precompiling {
            tools,
            unit,
            input: self.input,
            flavour: Flavour::default(),
            runner: None,
            flags: &tools.flags.of(Flavour::default()),
            linking: &Linking::default(),
        };
        precompiling.header_for(index)
    }

    fn compile(&self, index: usize, header: Option<&Header>) -> Result<Observation> {
        let Self { workspace, .. } = self;
        let flags = workspace.tools.flags.for_warnings(self.wanted);
        let mut command = Command::default();
        command.args.add(flags);
        if let Some(header) = header {
            header.add_to(&mut command);
        }
        command.args.add(["-isystem", SUPPLIED]);
        command.args.add(["-include", PRELUDE]);
        // Some warnings come only as code is generated.
        command.args.add(["-S", "-o", ".fairdice.s"]);
        command.args.add(workspace.file_arguments(index));
        workspace.run_compiler(&command.args, &command.readable)
    }
}
