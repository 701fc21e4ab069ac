//! Telling an author what students' own tests are run on.

use crate::engine::prepare::PreparedPart;
use crate::model::{File, Proof};
use crate::support::text::count;

/// Adds a line for each of the part's groups that grades students' tests, and lists its mutants.
pub fn tell_of_versions(part: &PreparedPart<'_>, proof: &mut Proof) {
    for group in &part.groups {
        let Some(versions) = &group.versions else {
            continue;
        };
        let path = format!("{}/{}", part.part.id(), group.group.id());
        let Some(mutants) = &versions.mutants else {
            let given = count(versions.faulty.len(), "faulty version");
            proof.pass(&format!("{path}: students' tests are run on {given}"));
            continue;
        };
        let made = count(mutants.len(), "mutant");
        proof.pass(&format!(
            "{path}: students' tests are run on {made}, which your cases catch"
        ));
        for mutant in mutants {
            let mut right_files = versions.reference.files.iter();
            let Some(right) = right_files.find(|file| file.path == mutant.file.path) else {
                continue;
            };
            if let Some(place) = mutant.file.place(first_changed_line(right, &mutant.file)) {
                let kind = mutant.flaw.kind.as_deref().unwrap_or_default();
                proof.detail(&format!("{place}, {kind}: {}", place.text));
            }
        }
    }
}

/// Returns the number of the first line in which the files differ, counted from 1.
fn first_changed_line(old: &File, new: &File) -> usize {
    let byte_pairs = old.bytes.iter().zip(&new.bytes);
    let same_bytes = byte_pairs.take_while(|(old, new)| old == new);
    1 + same_bytes.filter(|(byte, _)| **byte == b'\n').count()
}
