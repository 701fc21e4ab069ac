//! Running a suite from a fork server, which has already imported the framework.
//!
//! Like any shortcut, this only confirms passes. If any test fails here, the whole suite is run plainly.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::results::{Extent, Results};
use super::runs::{run_whole, sign_of_meddling};
use crate::engine::execute::{Manner, ProgramRunner, Purpose};
use crate::model::cells::is_notebook;
use crate::model::{Ending, Invocation, Selection, Start, Suite, SuiteKind};
use crate::sandbox::{Executable, Graphics};

/// Runs as much of `suite` as `extent` says. The results are empty if the suite has no shortcut.
pub fn run_by_shortcut(
    runner: &ProgramRunner<'_>,
    executable: &Executable,
    suite: &Arc<Suite>,
    extent: &Extent,
) -> Result<Results> {
    if !has_shortcut(runner, executable, suite) {
        return Ok(Results::default());
    }
    let invocation = Invocation {
        start: Start::Tests(suite.clone(), Selection::AllBut(extent.left_out.clone())),
        ..Invocation::default()
    };
    let mut job = runner.job(executable, &invocation, 0, Purpose::Marks, Manner::Shortcut);
    // A slow suite gains little and would be paid for twice, so it gets only part of the time for a framework's start.
    job.limits.cpu = Duration::ZERO;
    job.limits.wall = Duration::ZERO;
    job.extras.runtime_cpu /= 2;
    let mut observed = runner.sandbox.run(&job)?;
    runner.charge_for_head_start(executable, &mut observed);

    let mut results = Results::read(suite, observed);
    if let Some(meddling) = runner.source.and_then(sign_of_meddling) {
        results.meddling = Some(meddling);
    }
    Ok(results)
}

fn has_shortcut(runner: &ProgramRunner<'_>, executable: &Executable, suite: &Suite) -> bool {
    let is_run_by_us = matches!(suite.kind, SuiteKind::Framework | SuiteKind::Examples);
    let has_slow_start = !executable.extras.runtime_cpu.is_zero();
    // A notebook's cells mostly take longer than a shortcut may.
    let has_notebook = runner.files.iter().any(|path| is_notebook(path));
    is_run_by_us
        && has_slow_start
        && executable.can_fork()
        && !has_notebook
        && runner.graphics != Graphics::Windows
}

/// Whether the results of a `shortcut` show that the selected tests pass, and that nothing else is amiss.
pub fn confirms_pass(shortcut: &Results, selection: &Selection) -> bool {
    let has_ended_well = shortcut.whole.ending == Ending::Exited(0)
        && shortcut.cut_short.is_none()
        && !shortcut.whole.trailer.ends_while_loading();
    let is_trusted = shortcut.has_failed_canary && shortcut.meddling.is_none();
    let is_whole = shortcut.broken.is_empty() && shortcut.needs.is_none();
    let has_selected = match selection {
        Selection::Only(name) => shortcut.has_passed(name),
        _ => !shortcut.found.is_empty(),
    };
    has_ended_well
        && is_trusted
        && is_whole
        && has_selected
        && shortcut.of_tests.values().all(|result| result.is_pass())
        && shortcut.of_tests.len() == shortcut.found.len()
}

/// Runs the suite plainly. Code that passes at random would gain from the second try, so a test that the `shortcut`
/// has failed must now pass twice.
pub fn run_after_shortcut(
    runner: &ProgramRunner<'_>,
    executable: &Executable,
    suite: &Arc<Suite>,
    extent: &Extent,
    shortcut: &Results,
) -> Result<Results> {
    let mut first = run_whole(runner, executable, suite, extent)?;
    let mut mended_tests = Vec::new();
    for (name, result) in &shortcut.of_tests {
        let was_cut_short = shortcut
            .cut_short
            .as_ref()
            .is_some_and(|test| test.name == *name);
        if !result.is_pass() && !was_cut_short && first.has_passed(name) {
            mended_tests.push(name);
        }
    }
    if mended_tests.is_empty() {
        return Ok(first);
    }
    let second = run_whole(runner, executable, suite, extent)?;
    for name in mended_tests {
        // The second run may have stopped early, at another test's failure.
        if let Some(result) = second.of_tests.get(name) {
            first.of_tests.insert(name.clone(), result.clone());
        }
    }
    Ok(first)
}
