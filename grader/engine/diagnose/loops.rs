//! The loop that a program which never ends is stuck in.

use std::collections::BTreeSet;

use crate::engine::trials::{Traces, Trials};
use crate::languages::edits::probes::{Probe, Site};
use crate::model::{BlamedLine, Evidence, Invocation};

/// This many steps at the end of an endless run are looked at.
const TAIL_STEPS: u64 = 5000;

/// The outermost loop that is still going round at the end of a long run.
pub fn stuck_loop(trials: &Trials<'_>, invocation: &Invocation) -> Option<BlamedLine> {
    let steps = trials.editing.many_steps;
    let Traces { probes, runs } = trials.traces(&[invocation], steps, steps - TAIL_STEPS)?;
    let tail: Vec<_> = runs[0].steps.iter().map(|(probe, _)| *probe).collect();
    let last_half: BTreeSet<_> = tail[tail.len() / 2..].iter().copied().collect();
    // A loop that is entered anew in the tail does end, so it is not the one that is stuck.
    let is_stuck =
        |probe: &&Probe| matches!(probe.site, Site::Pass(entry) if !tail.contains(&entry));
    let stuck_loops = last_half
        .iter()
        .map(|&index| &probes[index])
        .filter(is_stuck);
    let outermost = stuck_loops.max_by_key(|probe| probe.span.len())?;
    Some(BlamedLine {
        place: trials.source.place(outermost.file, outermost.line)?,
        evidence: Evidence::Loop,
        what: "it was still in this loop when it was stopped".into(),
    })
}
