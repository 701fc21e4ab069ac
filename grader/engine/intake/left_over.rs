//! What a report says of the files that were not graded.

use super::entries::executables;
use crate::assignment::author_code::is_within;
use crate::engine::prepare::{PreparedAssignment, PreparedPart};
use crate::languages::{self, FileTypes, Source};
use crate::model::{File, Group, Ignored};
use crate::submission::Submission;
use crate::support::paths::file_name;
use crate::support::text::one_line;

/// The note on a missing program says of at most this many files why they do not count.
const MAX_EXPLAINED_FILES: usize = 3;

/// Every file that might not be graded, with the reason that would then hold.
pub fn files(
    assignment: &PreparedAssignment<'_>,
    submission: &Submission,
    sources: &[Source],
) -> Vec<Ignored> {
    let types = &assignment.types;
    let mut ignored = Vec::new();
    // Every built project has executables, so they are worth a word only in place of source.
    if sources.is_empty() {
        ignored.extend_from_slice(&submission.refused_executables);
    }
    ignored.extend_from_slice(&submission.ignored);
    ignored.extend_from_slice(&submission.not_sources);
    for file in &submission.sources {
        if !types.known.is_boilerplate(&file.path) && !is_copy_of_tests(assignment, file) {
            ignored.push(unused_source(types, file));
        }
    }
    for program in executables(submission, sources) {
        ignored.push(spare(program.path()));
    }
    ignored
}

/// Whether `file` is one of the course's own tests, which came back unchanged with the work.
fn is_copy_of_tests(prepared: &PreparedAssignment<'_>, file: &File) -> bool {
    let assignment = prepared.assignment;
    let running_groups = assignment
        .config
        .groups()
        .filter(|group| group.doctests.is_none());
    let places: Vec<_> = running_groups.filter_map(Group::code_path).collect();
    assignment.files.iter().any(|(path, bytes)| {
        *bytes == file.bytes && places.iter().any(|place| is_within(place, path))
    })
}

fn unused_source(types: &FileTypes, file: &File) -> Ignored {
    if types.language_of(file).is_some() {
        spare(&file.path)
    } else if languages::is_companion(&file.path) {
        Ignored::refused(&file.path, "no graded program includes it")
    } else {
        let extensions = types.extensions.join(", .");
        Ignored::refused(
            &file.path,
            format!("this assignment takes only .{extensions} files"),
        )
    }
}

/// A file that could have been graded, if a part had needed it.
fn spare(path: &str) -> Ignored {
    Ignored {
        is_spare: true,
        ..Ignored::refused(path, "no graded part needs it")
    }
}

/// Why a file of the student's is kept out of this part's folder, if it is.
pub fn why_kept_out(part: &PreparedPart<'_>, path: &str) -> Option<&'static str> {
    let known = &part.supplies.known;
    let part = part.part;
    let name = file_name(path);
    let has_suite = part
        .groups
        .iter()
        .any(|group| group.suite.is_some() || group.builds_for_itself());
    let is_required = part
        .student_files()
        .any(|required| file_name(required) == name);
    let is_setting = known.all().any(|language| language.is_test_setting(name));
    if has_suite && is_setting && !is_required {
        Some("only the assignment's own settings count for its tests")
    } else {
        None
    }
}

/// A note for each of the student's files that is kept out of this part's folder.
pub fn notes_on_kept_out(part: &PreparedPart<'_>, submission: &Submission) -> Vec<String> {
    let mut notes = Vec::new();
    for file in submission.files() {
        if let Some(why) = why_kept_out(part, &file.path) {
            let name = one_line(file_name(&file.path));
            notes.push(format!("Your {name} was left out: {why}."));
        }
    }
    notes
}

/// The note for a part that has no program. It explains the first few refused files, and marks
/// those in `ignored` so that the report does not explain them twice.
pub fn missing_note(types: &FileTypes, part_id: &str, ignored: &mut [Ignored]) -> String {
    let extension = types.extensions.first().cloned().unwrap_or_default();
    let mut note =
        format!("No source file was found for this part, such as {part_id}.{extension}.");
    let refused = ignored.iter_mut().filter(|file| !file.is_spare);
    for file in refused.take(MAX_EXPLAINED_FILES) {
        file.is_in_a_note = true;
        let name = one_line(file_name(&file.file));
        note += &format!(" {name} does not count: {}.", file.reason);
    }
    note
}
