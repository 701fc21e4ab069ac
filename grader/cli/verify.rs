//! `grader verify`.

use anyhow::{Result, ensure};

use super::arguments::{AssignmentChoice, Verify};
use super::output::{Status, say};
use super::services::with_assignment;
use crate::assignment::cases::files_of;
use crate::engine::prepare::PreparedAssignment;
use crate::engine::verify::{ChangedSnapshot, holes};
use crate::engine::{self, ProgramLoader};
use crate::model::{Assignment, Case, Proof};
use crate::render::{self, github};
use crate::support::paths::write_file;
use crate::support::text::count;

pub fn run(arguments: &Verify) -> Result<Status> {
    let choice = AssignmentChoice::named(&arguments.assignment);
    with_assignment(&choice, &arguments.options, |prepared, loader| {
        let proof = prove(prepared, loader, arguments)?;
        let name = prepared.assignment.name();
        let mut closing = format!("{name}: {}", conclusion(&proof));
        if let Some(fingerprint) = &prepared.fingerprint {
            closing = format!("Assignment fingerprint: {fingerprint}\n{closing}");
        }
        let text = render::proof::text(&proof, &prepared.warnings, &closing);
        say(&github::without_commands(text.clone()))?;
        github::summarise(&format!("## grader verify: {name}\n"), &text)?;
        if proof.failures() == 0 {
            Ok(Status::Passed)
        } else {
            Ok(Status::Failed)
        }
    })
}

fn prove(
    prepared: &mut PreparedAssignment<'_>,
    loader: ProgramLoader<'_>,
    arguments: &Verify,
) -> Result<Proof> {
    if let Some(id) = &arguments.add_to {
        let mut groups = prepared.parts.iter().flat_map(|part| &part.groups);
        let exists = groups.any(|group| group.group.id() == id);
        ensure!(exists, "--add-to: there is no group `{id}`");
    }
    let changed_snapshot = if arguments.accept {
        ChangedSnapshot::IsUpdated
    } else {
        ChangedSnapshot::Fails
    };
    let mut proof = engine::verify::verify(prepared, loader, changed_snapshot)?;
    if !arguments.mutants {
        return Ok(proof);
    }
    let cases = holes::find(prepared, loader, &mut proof)?;
    if cases.is_empty() {
        return Ok(proof);
    }
    match &arguments.add_to {
        Some(group) => add_cases(prepared.assignment, group, &cases, &mut proof)?,
        None => proof.detail("--add-to GROUP adds those cases to the assignment."),
    }
    Ok(proof)
}

fn conclusion(proof: &Proof) -> String {
    match proof.failures() {
        0 if proof.programs == 0 => {
            "nothing was proved, since there is no reference and no example solution".to_owned()
        }
        0 => "verified".to_owned(),
        failures => format!("{} failed", count(failures, "check")),
    }
}

/// Writes each of `cases` into the group `group_id` of its part, if that part has such a group.
fn add_cases(
    assignment: &Assignment,
    group_id: &str,
    cases: &[(&str, Case)],
    proof: &mut Proof,
) -> Result<()> {
    for (part_id, case) in cases {
        let groups = &assignment.part(part_id)?.groups;
        if !groups.iter().any(|group| group.id() == group_id) {
            continue;
        }
        // A built-in assignment has no folder to write to.
        let Some(folder) = &assignment.folder else {
            continue;
        };
        // The case is named after its input, so that no other case is overwritten.
        let hash = blake3::hash(&case.invocation.stdin).to_hex();
        let name = format!("data/{part_id}/{group_id}/hole-{hash:.8}");
        for (ending, bytes) in files_of(case) {
            // The expected output is left to the reference.
            if ending != ".ans" {
                write_file(&folder.join(format!("{name}{ending}")), &bytes)?;
            }
        }
        proof.detail(&format!("Added {name}.in"));
    }
    proof.detail(
        "Check that the handout allows each input, and then run `grader verify` with --accept.",
    );
    Ok(())
}
