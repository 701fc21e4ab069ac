//! The condition that sends a failing case to the wrong output, where a case or a branch is missing.

use super::coverage::Coverage;
use super::search::Leads;
use crate::engine::trials::Trials;
use crate::model::{BlamedLine, Evidence};

/// The last condition of the run whose opposite makes the failing case pass. That one is nearest to the wrong output.
pub fn deciding(trials: &Trials<'_>, coverage: &Coverage, leads: &Leads) -> Option<BlamedLine> {
    let mut opposites = Vec::new();
    for edit in leads.mending() {
        if trials.file(edit).turns_a_branch_round(edit) {
            opposites.push(edit);
        }
    }
    // One probe stands for a whole chain of conditions, so the last of those in its statement is taken.
    let mut steps = coverage.trace.steps.iter().rev();
    let last = steps.find_map(|(probe, _)| {
        let probe = &coverage.probes[*probe];
        let in_statement = opposites
            .iter()
            .filter(|edit| edit.file == probe.file && probe.span.contains(&edit.span.start));
        in_statement.max_by_key(|edit| edit.span.start)
    })?;
    Some(BlamedLine {
        place: trials.source.place(last.file, last.line)?,
        evidence: Evidence::Condition,
        what: "this condition sends the input the wrong way, so it may lack a case".into(),
    })
}

/// Tells of a deciding condition without blaming it. After a loop, what it tests may have gone wrong anywhere.
pub fn advice(branch: &BlamedLine) -> String {
    format!(
        "The condition in {} leads to this answer. Check that condition, and how the values in it are worked out.",
        branch.place
    )
}
