//! The compiler's warnings that nearly always show a mistake.

use std::cell::OnceCell;

use super::coverage::Coverage;
use crate::engine::execute::ProgramRunner;
use crate::engine::trials::Trials;
use crate::languages::Source;
use crate::model::BlamedLine;

/// The telling warnings of one source, which are asked for at the first need.
#[derive(Default)]
pub struct Warnings(OnceCell<Vec<BlamedLine>>);

impl Warnings {
    /// The warnings in lines that the failing case runs.
    pub fn in_lines_run(
        &self,
        runner: &ProgramRunner<'_>,
        trials: &Trials<'_>,
        coverage: &Coverage,
    ) -> Vec<&BlamedLine> {
        let was_run = |warning: &&BlamedLine| coverage.reaches(trials, &warning.place);
        let warnings = self.0.get_or_init(|| ask_compiler(runner, trials.source));
        warnings.iter().filter(was_run).collect()
    }
}

/// If the compiler fails there are no warnings, which costs only a hint.
fn ask_compiler(runner: &ProgramRunner<'_>, source: &Source) -> Vec<BlamedLine> {
    let Ok(toolchain) = runner.builds.toolchains.of(source.language) else {
        return Vec::new();
    };
    let flags: Vec<_> = toolchain
        .telling_warnings(source)
        .iter()
        .map(|&flag| flag.to_owned())
        .collect();
    if flags.is_empty() {
        return Vec::new();
    }
    toolchain.warnings(source, Some(&flags)).unwrap_or_default()
}
