//! The program of a part that names the files to hand in.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::entries::has_main;
use super::file_names::{is_named, is_student_tests, optional_names, project_files, supplies_for};
use super::for_part::laid_out;
use crate::engine::prepare::PreparedPart;
use crate::engine::program::Program;
use crate::languages::{self, FileTypes, KnownLanguages, Language, Source};
use crate::model::names::{resubmission, signs_of_a_copy};
use crate::model::{File, Part};
use crate::submission::Submission;
use crate::support::paths::{extension, file_name, folder_of, in_folder_of, stem};
use crate::support::text::{nearest, one_line};

/// Whether a submission's only source is taken for a required file of another name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LoneSource {
    NeedsItsName,
    MayHaveAnyName,
}

/// The files of a submission that stand for a part's `files`.
struct Found {
    /// The sources that the part requires.
    required_sources: Vec<File>,
    /// All the sources that the program may be built from.
    sources: Vec<File>,
    /// The name in the part's `files` that each file was taken for, by the file's path.
    names_by_path: BTreeMap<String, String>,
}

/// The program that the required files make, or what the student is told of one that is missing.
pub fn program(
    types: &FileTypes,
    part: &PreparedPart<'_>,
    submission: &Submission,
    lone_source: LoneSource,
) -> Result<Program, String> {
    let Found {
        required_sources,
        mut sources,
        names_by_path,
    } = find(part, submission, lone_source)?;
    let entry = entry(types, &required_sources).ok_or("`files` names no source file.")?;
    // Only a header has no language of its own.
    let language = types.language_of(entry).unwrap_or(types.languages[0]);
    let is_library = part.build_sets.need_no_main();
    if is_library {
        keep_needed(&mut sources, language, &required_sources);
    }
    sources.extend(project_files(language, submission));
    let mut source = supplies_for(part, submission).program(language, entry, &sources);
    if is_library {
        add_as_helpers(&mut source, types, language, &required_sources);
    }
    Ok(Program::Source(laid_out(
        part,
        source,
        submission,
        names_by_path,
    )))
}

fn find(
    part: &PreparedPart<'_>,
    submission: &Submission,
    lone_source: LoneSource,
) -> Result<Found, String> {
    let mut found = Found {
        required_sources: Vec::new(),
        sources: submission.sources.clone(),
        names_by_path: BTreeMap::new(),
    };
    let supplies = supplies_for(part, submission);
    found
        .sources
        .retain(|file| !supplies.replaces(&file.path) && !is_student_tests(part, &file.path));
    // An optional file that was handed in is then built as a required one is.
    for name in part
        .part
        .files
        .iter()
        .chain(optional_names(part, submission))
    {
        if let Some(data) = best_named(&submission.data, name, part) {
            found.names_by_path.insert(data.path.clone(), name.clone());
        }
        let mut source = best_named(&found.sources, name, part).cloned();
        if source.is_none() && lone_source == LoneSource::MayHaveAnyName {
            source = found.rename_lone_source(name);
        }
        if let Some(source) = source {
            found
                .names_by_path
                .insert(source.path.clone(), name.clone());
            found.required_sources.push(source);
        } else if part.part.files.contains(name)
            && !has_other_file(&part.supplies.known, submission, name)
        {
            return Err(missing_note(name, part.part, submission));
        }
    }
    Ok(found)
}

impl Found {
    /// Gives the only source this `name` and returns it, if it is unused and has that extension.
    fn rename_lone_source(&mut self, name: &str) -> Option<File> {
        let [only] = &mut self.sources[..] else {
            return None;
        };
        if !self.required_sources.is_empty() || extension(&only.path) != extension(name) {
            return None;
        }
        only.path = in_folder_of(&only.path, file_name(name));
        Some(only.clone())
    }
}

/// Whether the submission has a file with this `name` that is no source. Such a file only has to be there.
fn has_other_file(known: &KnownLanguages, submission: &Submission, name: &str) -> bool {
    !known.is_source(name)
        && submission
            .other_names
            .iter()
            .any(|path| is_named(path, name))
}

/// The first of `sources` with a `main`, or else the first that can be built, or else the first.
fn entry<'f>(types: &FileTypes, sources: &'f [File]) -> Option<&'f File> {
    let can_be_built = |file: &&File| types.language_of(file).is_some();
    let with_main = sources.iter().find(|file| has_main(types, file));
    with_main
        .or(sources.iter().find(can_be_built))
        .or(sources.first())
}

/// Keeps only the sources that the `required` ones need. Nothing else that was handed in, such as
/// the student's own tests, is built with the functions or held to the rules.
fn keep_needed(sources: &mut Vec<File>, language: &'static Language, required: &[File]) {
    let mut needed = Vec::new();
    for file in required {
        needed.extend_from_slice(language.gather(file, sources).needed());
    }
    sources.retain(|file| {
        let is_its_header = |other: &File| {
            languages::is_companion(&other.path) && stem(&other.path) == stem(&file.path)
        };
        needed
            .iter()
            .any(|other| other.path == file.path || is_its_header(other))
    });
}

/// Adds the `required` sources that `source` lacks, since one in another folder is work too.
fn add_as_helpers(source: &mut Source, types: &FileTypes, language: &Language, required: &[File]) {
    for file in required {
        let has_same_language = types
            .language_of(file)
            .is_some_and(|other| other.name() == language.name());
        if has_same_language && source.index_of(file).is_none() {
            source.helpers.push(source.files.len());
            source.files.push(file.clone());
        }
    }
}

/// Says which copy was graded, of each required source that differs from folder to folder.
pub fn notes_on_copies(part: &PreparedPart<'_>, submission: &Submission) -> Vec<String> {
    let mut notes = Vec::new();
    for name in &part.part.files {
        let Some(graded) = best_named(&submission.sources, name, part) else {
            continue;
        };
        let is_rival = |file: &File| {
            is_named(&file.path, name)
                && folder_of(&file.path) != folder_of(&graded.path)
                && file.bytes != graded.bytes
        };
        let is_clearly_meant = name.contains('/') || is_in_folder_of_part(graded, part);
        if !is_clearly_meant && submission.sources.iter().any(is_rival) {
            let path = one_line(&graded.path);
            notes.push(format!("There is more than one {name}. {path} was graded."));
        }
    }
    notes
}

/// The likeliest of the files that have `name`. In order of weight, it is at the required path, is
/// in the part's folder, is no spare copy, is nearest the top, and was handed in last.
pub fn best_named<'f>(files: &'f [File], name: &str, part: &PreparedPart<'_>) -> Option<&'f File> {
    let named = files.iter().filter(|file| is_named(&file.path, name));
    named.min_by_key(|file| {
        let has_required_path =
            !name.contains('/') || format!("/{}", file.path).ends_with(&format!("/{name}"));
        let depth = file.path.matches('/').count();
        (
            !has_required_path,
            !is_in_folder_of_part(file, part),
            signs_of_a_copy(&file.path),
            depth,
            Reverse(resubmission(&file.path)),
        )
    })
}

fn is_in_folder_of_part(file: &File, part: &PreparedPart<'_>) -> bool {
    file.path.split('/').any(|step| step == part.part.id())
}

/// Tells the student that `name` is missing, and which of their files was probably meant for it.
pub fn missing_note(name: &str, part: &Part, submission: &Submission) -> String {
    let mut refused = submission.ignored.iter();
    if let Some(file) = refused.find(|file| is_named(&file.file, name)) {
        return format!(
            "This part needs a file named {name}. Yours does not count: {}.",
            file.reason
        );
    }
    let source_paths = submission.sources.iter().map(|file| &file.path);
    let asked_for: Vec<_> = part
        .student_files()
        .chain(part.student_test_names())
        .collect();
    let unrequired_names: Vec<_> = source_paths
        .chain(&submission.other_names)
        .filter(|path| !asked_for.iter().any(|name| is_named(path, name)))
        .map(|path| file_name(path))
        .collect();
    match nearest(name, unrequired_names.iter().copied()) {
        Some(near) => format!(
            "This part needs a file named {name}. You handed in {}, {}.",
            one_line(near),
            how_it_differs(near, name)
        ),
        None => format!("This part needs a file named {name}, and there is none."),
    }
}

fn how_it_differs(near: &str, name: &str) -> &'static str {
    let with_dot = format!("{}.", name.to_lowercase());
    if near == name {
        "but it could not be read as a source file"
    } else if near.eq_ignore_ascii_case(name) {
        "which differs in capital and small letters"
    } else if near.to_lowercase().starts_with(&with_dot) {
        "which has a second extension, perhaps one that your system hides"
    } else if stem(near).eq_ignore_ascii_case(stem(name)) {
        "which has another extension"
    } else {
        "which is another name"
    }
}
