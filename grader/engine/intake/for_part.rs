//! Making a student's source into the program for one part, with the files that the part lets in.

use std::collections::BTreeMap;

use super::file_names::{is_student_tests, project_files, supplies_for};
use super::layout::{HandedIn, lay_out};
use super::left_over::why_kept_out;
use super::picked_up;
use crate::engine::prepare::PreparedPart;
use crate::engine::program::Program;
use crate::languages::{self, Source};
use crate::submission::Submission;

/// Adds the part's supplied files to `program`, and lays it out. An executable stays as it is.
pub fn with_supplies(
    part: &PreparedPart<'_>,
    program: &Program,
    submission: &Submission,
) -> Program {
    let Program::Source(source) = program else {
        return program.clone();
    };
    let source = if part.part.supplied.is_some() || !part.supplies.code.is_empty() {
        let mut others = submission.sources.clone();
        others.extend(project_files(source.language, submission));
        supplies_for(part, submission).program(source.language, source.main(), &others)
    } else {
        source.clone()
    };
    Program::Source(laid_out(part, source, submission, BTreeMap::new()))
}

/// Puts `source` in its folder, with all that the student handed in and the part lets in.
/// `required` is as in `HandedIn`.
pub fn laid_out(
    part: &PreparedPart<'_>,
    mut source: Source,
    submission: &Submission,
    required: BTreeMap<String, String>,
) -> Source {
    let files: Vec<_> = submission
        .files()
        .filter(|file| why_kept_out(part, &file.path).is_none())
        .filter(|file| {
            let is_used = source.index_of(file).is_some() || required.contains_key(&file.path);
            is_used || !source.language.is_clashing_copy(file, &submission.sources)
        })
        .collect();
    let supplies = supplies_for(part, submission);
    // Nobody knows which sources a shell command builds, so all count as the program's.
    if part.part.is_built_by_shell() && required.is_empty() {
        for &file in &files {
            let is_source =
                source.language.has_extension_of(&file.path) || languages::is_companion(&file.path);
            if is_source
                && !is_student_tests(part, &file.path)
                && source.index_of(file).is_none()
                && !supplies.replaces(&file.path)
            {
                source.files.push(file.clone());
            }
        }
    }
    let mut handed_in = HandedIn { files, required };
    let mut source = lay_out(source, &handed_in, Some(part.part), &supplies);
    if !picked_up::has_command(part.part) {
        return source;
    }
    // Tools pick a file up by its place, which is known only from the layout.
    let left_out = picked_up::paths(part.part, &source, &handed_in, &supplies);
    if !left_out.is_empty() {
        source.remove(&left_out);
        handed_in
            .files
            .retain(|file| !left_out.contains(&file.path));
        source = lay_out(source, &handed_in, Some(part.part), &supplies);
        source.layout.left_out = left_out;
    }
    source
}
