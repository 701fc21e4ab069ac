//! Proving an assignment: its reference, its example solutions and its snapshot.

mod examples;
pub mod holes;
mod no_work;
mod probing_inputs;
mod reference;
mod student_tests;

use std::path::Path;

use anyhow::{Result, ensure};

use crate::assignment::{SNAPSHOT_FILE, snapshot, solutions};
use crate::engine::Feedback;
use crate::engine::prepare::PreparedAssignment;
use crate::engine::program::ProgramLoader;
use crate::model::{Proof, ProofLine};
use crate::support::text::count;

pub use self::no_work::ensure_examples_are_unsolved;

/// What becomes of a snapshot that differs from the assignment's cases.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ChangedSnapshot {
    Fails,
    IsUpdated,
}

/// Runs every proof.
pub fn verify(
    assignment: &PreparedAssignment<'_>,
    loader: ProgramLoader<'_>,
    changed_snapshot: ChangedSnapshot,
) -> Result<Proof> {
    let loader = ProgramLoader {
        feedback: Feedback::MarksOnly,
        ..loader
    };
    let mut proof = Proof::default();
    proof.heading("Reference");
    for part in &assignment.parts {
        if part.part.takes_a_program() {
            reference::prove(part, loader, &mut proof)?;
        }
        student_tests::tell_of_versions(part, &mut proof);
    }
    let Some(folder) = &assignment.assignment.folder else {
        ensure!(
            changed_snapshot == ChangedSnapshot::Fails,
            "a built-in assignment or a bundle has no snapshot to update; give the assignment's folder"
        );
        proof.detail("A built-in assignment or a bundle comes without example solutions or a snapshot. Give a folder to check those.");
        return Ok(proof);
    };

    proof.heading("Example solutions");
    let intake = assignment.intake_of_examples(loader.sandbox);
    let solutions = solutions::find(&assignment.assignment.config, folder, intake)?;
    examples::prove(assignment, loader, &solutions, &mut proof)?;

    proof.heading("No work");
    no_work::empty_submissions(assignment, loader, &mut proof)?;
    no_work::starter_code(assignment, loader, folder, &mut proof)?;

    proof.heading("Snapshot");
    let cases = assignment.cases();
    if is_as_stored(&cases, folder, &mut proof)? {
        proof.pass("every input and expected output is as stored");
    } else if changed_snapshot == ChangedSnapshot::IsUpdated {
        snapshot::store(&cases, folder)?;
        proof.pass("the snapshot is updated");
    } else {
        proof.fail("if that is intended, run `grader verify` again with --accept");
    }
    Ok(proof)
}

/// Whether `cases` match the snapshot in `folder`. Any differences are added to `proof`.
fn is_as_stored(cases: &snapshot::Cases<'_>, folder: &Path, proof: &mut Proof) -> Result<bool> {
    let Some(changes) = snapshot::changes(cases, folder)? else {
        proof.detail(&format!("There is no {SNAPSHOT_FILE} yet."));
        return Ok(false);
    };
    if changes.is_empty() {
        return Ok(true);
    }
    let summary = format!("The snapshot differs in {}.", count(changes.len(), "case"));
    proof
        .lines
        .extend(changes.into_iter().map(ProofLine::Changed));
    proof.detail(&summary);
    Ok(false)
}
