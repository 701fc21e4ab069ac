//! The programs that students' own tests are run on: the reference, and faulty versions of it.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::assignment::student_tests::WrittenVersion;
use crate::languages::Source;
use crate::languages::edits::{EditKind, Parsed};
use crate::model::File;
use crate::support::paths::{extension, file_name, in_folder_of};

/// The file in a group's folder that holds its mutants, in a copy of the assignment for Gradescope.
pub const MUTANT_LIST: &str = "mutants.json";

pub struct Versions {
    pub reference: Source,
    pub faulty: Vec<FaultyVersion>,
    /// What the faulty versions were made from, if the author gave none.
    pub mutants: Option<Vec<Mutant>>,
}

pub struct FaultyVersion {
    pub source: Source,
    pub flaw: Flaw,
}

/// What is wrong with a faulty version, in words that quote none of its code.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Flaw {
    /// The author's words for it.
    pub description: Option<String>,
    /// The kind of edit that turns the reference into this version, if one edit does.
    pub kind: Option<String>,
    /// The name of the function that it is in.
    pub function: Option<String>,
}

/// The reference with one edit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mutant {
    /// The file that is edited, as it then is.
    pub file: File,
    pub flaw: Flaw,
}

impl Mutant {
    pub fn version_of(&self, reference: &Source) -> FaultyVersion {
        let mut source = reference.clone();
        for file in &mut source.files {
            if file.path == self.file.path {
                file.bytes.clone_from(&self.file.bytes);
            }
        }
        FaultyVersion {
            source,
            flaw: self.flaw.clone(),
        }
    }
}

/// Says what a program has wrong if it is one edit of this kind away from being right.
pub fn words_for(kind: EditKind) -> &'static str {
    match kind {
        EditKind::Variable => "a wrong variable",
        EditKind::Deletion => "a step that is missing or out of order",
        EditKind::Conversion | EditKind::Type => "a value of the wrong type",
        EditKind::Neighbour => "a value that is off by one, or lacks a term",
        EditKind::Structure => "a step in the wrong place",
        EditKind::Operator => "a wrong operator or condition",
        EditKind::Constant => "a wrong constant",
        EditKind::Range => "a range that is one too long or too short",
        EditKind::Boundary => "a comparison that goes wrong when both sides are equal",
        EditKind::Text => "a wrong text",
    }
}

/// Parses those of the reference's own files that can be edited.
pub fn parsed_files(reference: &Source) -> Vec<Parsed> {
    let paths: Vec<_> = reference
        .own_files()
        .map(|file| file.path.clone())
        .collect();
    Parsed::all(reference, &paths)
}

/// The reference with the files of `written` in place of its own.
pub fn given_version(reference: &Source, written: &WrittenVersion) -> Result<FaultyVersion> {
    let mut source = reference.clone();
    if let [only] = &written.files[..] {
        if !replace_namesake(&mut source, only) && !replace_like_file(&mut source, only) {
            bail!(
                "{} can stand for none of the reference's files",
                written.path
            );
        }
    } else {
        for file in &written.files {
            if !replace_namesake(&mut source, file) {
                add_helper(&mut source, file);
            }
        }
    }
    let changes_a_source = source
        .files
        .iter()
        .zip(&reference.files)
        .any(|(new, old)| new != old);
    ensure!(
        changes_a_source || source.layout.handed_in != reference.layout.handed_in,
        "{} changes none of the reference's files, so no test could catch it",
        written.path
    );
    let flaw = Flaw {
        description: Some(written.description.clone()),
        ..flaw_of(&source, reference)
    };
    Ok(FaultyVersion { source, flaw })
}

/// Puts `file` in place of the reference's file of the same name, and says whether there is one.
fn replace_namesake(source: &mut Source, file: &File) -> bool {
    replace_first(source, file, |path| {
        file_name(path) == file_name(&file.path)
    })
}

/// Puts `file` in place of the reference's first file with the same extension, if there is one.
fn replace_like_file(source: &mut Source, file: &File) -> bool {
    replace_first(source, file, |path| {
        extension(path) == extension(&file.path)
    })
}

fn replace_first(source: &mut Source, file: &File, fits: impl Fn(&str) -> bool) -> bool {
    let is_replaced = |known: &File| source.is_own(known) && fits(&known.path);
    if let Some(index) = source.files.iter().position(is_replaced) {
        source.files[index].bytes.clone_from(&file.bytes);
        return true;
    }
    let mut data = Arc::make_mut(&mut source.layout.handed_in).iter_mut();
    let Some((_, bytes)) = data.find(|(path, _)| fits(path)) else {
        return false;
    };
    bytes.clone_from(&file.bytes);
    true
}

/// Adds a source that only the faulty version has. A copy of a supplied file is left out.
fn add_helper(source: &mut Source, file: &File) {
    let name = file_name(&file.path);
    let is_source = source.language.has_extension_of(name) || source.language.is_companion(name);
    let mut supplied_paths = source.layout.supplied.keys();
    if !is_source || supplied_paths.any(|path| file_name(path) == name) {
        return;
    }
    source.helpers.push(source.files.len());
    source.files.push(File {
        path: in_folder_of(&source.graded().path, &file.path),
        bytes: file.bytes.clone(),
    });
}

/// Finds where `faulty` first differs from the reference, and the one edit that explains that.
fn flaw_of(faulty: &Source, reference: &Source) -> Flaw {
    for right in parsed_files(reference) {
        let wrong = without_blanks(&faulty.files[right.index].bytes);
        let Some(offset) = first_difference(&right.bytes, &wrong) else {
            continue;
        };
        let function = right.function_at(offset);
        let mut edits = right.edits();
        edits.retain(|edit| right.function_at(edit.span.start) == function);
        edits.retain(|edit| without_blanks(&right.bytes_after(edit)) == wrong);
        let likeliest_kind = edits.iter().map(|edit| edit.kind).max();
        return Flaw {
            description: None,
            kind: likeliest_kind.map(|kind| words_for(kind).to_owned()),
            function,
        };
    }
    Flaw::default()
}

fn without_blanks(bytes: &[u8]) -> Vec<u8> {
    let mut kept = bytes.to_vec();
    kept.retain(|byte| !byte.is_ascii_whitespace());
    kept
}

/// Returns the offset in `text` at which it stops being `squeezed`, which has no blanks.
fn first_difference(text: &[u8], squeezed: &[u8]) -> Option<usize> {
    let mut others = squeezed.iter();
    let mut last_offset = 0;
    for (offset, byte) in text.iter().enumerate() {
        if byte.is_ascii_whitespace() {
            continue;
        }
        if others.next() != Some(byte) {
            return Some(offset);
        }
        last_offset = offset;
    }
    let has_more = others.next().is_some();
    if has_more { Some(last_offset) } else { None }
}
