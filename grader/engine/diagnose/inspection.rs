//! Asking a build that checks itself where a program goes wrong.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::time::Duration;

use crate::engine::execute::{Builds, Manner, ProgramRunner, Purpose};
use crate::engine::prepare::PreparedGroup;
use crate::languages::{Source, rerun_time};
use crate::model::{Case, Invocation, Mistake, Reason};

/// No run of an inspection may take longer than this.
const MAX_RUN_TIME: Duration = Duration::from_secs(2);
/// This many cases are examined where no failure points to one.
const SURVEYED_CASES: usize = 8;
/// A survey stops after this long, which only a slow program reaches.
const MAX_SURVEY_TIME: Duration = Duration::from_secs(2);

/// The first finding in a few of the visible cases of `groups`.
pub fn survey(runner: &ProgramRunner<'_>, groups: &[&PreparedGroup<'_>]) -> Option<Mistake> {
    let deadline = runner.explaining.inspection_time() + MAX_SURVEY_TIME;
    for case in cases_to_survey(groups) {
        if runner.explaining.inspection_time() >= deadline {
            break;
        }
        if let Some(found) = examine(runner, &case.invocation, 0)
            && found.reason != Reason::Symptom
        {
            return Some(found);
        }
    }
    None
}

/// Each visible group's first case, then each one's longest, then its next longest, and so on.
fn cases_to_survey<'g>(groups: &[&'g PreparedGroup<'_>]) -> Vec<&'g Case> {
    let mut ranked = Vec::new();
    for group in groups.iter().filter(|group| !group.group.hidden) {
        let is_timed = |case: &&Case| !group.group.timeout_is_note.contains(&case.name);
        let visible_cases = group.cases.iter().filter(|case| !case.is_hidden);
        let mut cases: Vec<_> = visible_cases.filter(is_timed).collect();
        if let [_first, rest @ ..] = &mut cases[..] {
            rest.sort_by_key(|case| Reverse(case.invocation.stdin.len()));
        }
        ranked.extend(cases.into_iter().enumerate());
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.truncate(SURVEYED_CASES);
    ranked.into_iter().map(|(_, case)| case).collect()
}

/// What the language's inspector finds in one invocation, if it can name a line.
pub fn examine(
    runner: &ProgramRunner<'_>,
    invocation: &Invocation,
    sample: u32,
) -> Option<Mistake> {
    examine_version(runner, &runner.builds, runner.source?, invocation, sample)
}

/// Like `examine`, for any version of the runner's source. `builds` must be for that version alone.
pub fn examine_version(
    runner: &ProgramRunner<'_>,
    builds: &Builds<'_>,
    source: &Source,
    invocation: &Invocation,
    sample: u32,
) -> Option<Mistake> {
    if invocation.start.is_command() {
        return None;
    }
    // A failure to build the inspector costs only the finding.
    let Ok(Some(inspector)) = builds.inspector(source, &invocation.start) else {
        return None;
    };
    let first_run_time = OnceCell::<Duration>::new();
    let found = inspector.examine(&|executable| {
        // The job has the memory and the output of a run for marks, but times of its own.
        let mut job = runner.job(
            executable,
            invocation,
            sample,
            Purpose::Marks,
            Manner::Plain,
        );
        job.limits.wall = MAX_RUN_TIME;
        job.limits.cpu = match first_run_time.get() {
            Some(&first) => MAX_RUN_TIME.min(rerun_time(first)),
            None => MAX_RUN_TIME,
        };
        let observed = runner.explaining.inspect(&job).ok()?;
        first_run_time.get_or_init(|| observed.cpu);
        Some(observed)
    });
    found.filter(|found| found.blamed_line.is_some())
}
