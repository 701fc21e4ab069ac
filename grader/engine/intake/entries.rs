//! Finding the files in which a submission's programs start.

use super::file_names::{is_student_tests, project_files};
use super::picked_up;
use crate::engine::prepare::PreparedAssignment;
use crate::engine::program::Program;
use crate::languages::{FileTypes, Source};
use crate::model::File;
use crate::model::names::{first_name, is_spare_copy, named_part, signs_of_a_copy};
use crate::submission::Submission;
use crate::support::paths::{file_name, stem};
use crate::support::text::letters;

/// No more programs are looked at, since each may have to be built and tried on every part.
pub const MAX_PROGRAMS: usize = 12;
/// Any program may be called this, so in a part's folder the name does not stand for another part.
pub const USUAL_NAME: &str = "main";

/// The submission's programs in source, with those that are named for a part first.
pub fn sources(assignment: &PreparedAssignment<'_>, submission: &Submission) -> Vec<Source> {
    let types = &assignment.types;
    let ids = assignment.assignment.config.part_ids();
    let mut candidates: Vec<_> = submission
        .sources
        .iter()
        .filter(|file| is_candidate(assignment, submission, file))
        .collect();
    drop_those_picked_up(assignment, &mut candidates);
    let (mut entries, without_main): (Vec<_>, Vec<_>) = candidates
        .into_iter()
        .partition(|file| has_main(types, file));
    for file in without_main {
        if stands_for_a_part(assignment, file, &entries) {
            entries.push(file);
        }
    }
    entries.sort_by_key(|file| {
        let names_a_part = named_part(&file.path, &ids).is_some();
        let has_a_parts_name = ids.iter().any(|id| has_name(&file.path, id));
        let has_usual_name = has_name(&file.path, USUAL_NAME);
        (!names_a_part, !has_a_parts_name, !has_usual_name)
    });
    entries.truncate(MAX_PROGRAMS);
    let mut sources = Vec::new();
    for entry in entries {
        if let Some(language) = types.language_of(entry) {
            let mut others = submission.sources.clone();
            others.extend(project_files(language, submission));
            sources.push(language.gather(entry, &others));
        }
    }
    sources
}

/// Whether a program can start in `file`, in a language that the assignment takes.
pub fn has_main(types: &FileTypes, file: &File) -> bool {
    let language = types.language_of(file);
    language.is_some_and(|language| language.is_entry(file))
}

/// Drops the candidates that a command's test tools would pick up, such as a student's own tests or build script,
/// unless there is nothing else. A file that stands for a program could not be left out of the command's folder.
fn drop_those_picked_up(assignment: &PreparedAssignment<'_>, candidates: &mut Vec<&File>) {
    let mut parts = assignment.parts.iter();
    if !parts.any(|part| picked_up::has_command(part.part)) {
        return;
    }
    let is_work = |file: &&File| {
        let language = assignment.types.language_of(file);
        !language.is_some_and(|language| picked_up::is_likely(language, &file.path))
    };
    if candidates.iter().any(is_work) {
        candidates.retain(is_work);
    }
}

/// The executables that may be graded: those that the user chose, or any if there are no `sources`.
pub fn executables(submission: &Submission, sources: &[Source]) -> Vec<Program> {
    let mut programs = Vec::new();
    for ready in &submission.executables {
        if ready.chosen || sources.is_empty() {
            programs.push(Program::ready(&ready.path, &ready.executable));
        }
    }
    programs
}

/// Whether `file` is the student's own work, in a language that the assignment takes.
fn is_candidate(assignment: &PreparedAssignment<'_>, submission: &Submission, file: &File) -> bool {
    let path = &file.path;
    if assignment
        .parts
        .iter()
        .any(|part| is_student_tests(part, path))
    {
        return false;
    }
    let is_supplied = assignment
        .parts
        .iter()
        .any(|part| part.supplies.replaces(path));
    if assignment.types.language_of(file).is_none()
        || assignment.types.known.is_boilerplate(path)
        || is_supplied
    {
        return false;
    }
    // What looks like the mark of a copy may be part of a part's name.
    let ids = assignment.assignment.config.part_ids();
    let names_one_of_several_parts = ids.len() > 1 && named_part(path, &ids).is_some();
    names_one_of_several_parts || !has_a_better_copy(file, &submission.sources)
}

fn has_a_better_copy(file: &File, all: &[File]) -> bool {
    signs_of_a_copy(&file.path) > 0
        && all
            .iter()
            .any(|other| is_spare_copy(&file.path, &other.path))
}

/// Whether `file`, which has no `main`, is taken as a program beside the `entries` so far. It is
/// where it holds a part's functions, or where nothing better stands for its part. In the second
/// case the student is then told that the `main` is missing.
fn stands_for_a_part(assignment: &PreparedAssignment<'_>, file: &File, entries: &[&File]) -> bool {
    if entries.is_empty() {
        return true;
    }
    let holds_functions = assignment
        .parts
        .iter()
        .any(|part| part.build_sets.need_no_main() && has_name(&file.path, part.part.id()));
    if holds_functions {
        return true;
    }
    let ids = assignment.assignment.config.part_ids();
    if ids == [USUAL_NAME] {
        let has_usual_name = |file: &File| has_name(&file.path, USUAL_NAME);
        return has_usual_name(file) && !entries.iter().any(|entry| has_usual_name(entry));
    }
    let part = named_part(file_name(&file.path), &ids);
    ids.len() > 1
        && part.is_some()
        && entries
            .iter()
            .all(|entry| named_part(&entry.path, &ids) != part)
}

/// Whether the file has this `name` in any letter case, leaving aside its extension and any number
/// that a platform added.
pub fn has_name(path: &str, name: &str) -> bool {
    let wanted = letters(name);
    letters(stem(path)) == wanted || letters(stem(&first_name(path))) == wanted
}
