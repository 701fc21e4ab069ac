//! Finding a program's files among those that were handed in, as a language's manifest describes them.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::declarations::Declarations;
use super::language::Language;
use super::manifest::Sources;
use super::source::Source;
use crate::model::File;
use crate::model::names::{first_name, supersedes};
use crate::support::paths::{below, extension, file_name, folder_of, stem};
use crate::support::text::{decode, pattern, unmarked};

/// In a language that does not say what an import looks like, any word may name a file.
static ANY_WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?<name>[\w-]+)"));

pub fn is_entry(language: &Language, file: &File) -> bool {
    if let Some(entry) = &language.manifest.program.entry {
        return entry.is_match(&decode(&file.bytes));
    }
    let Some(syntax) = language.syntax() else {
        // An author lists the extension of programs before that of their modules.
        return language.extensions().first() == Some(&extension(&file.path));
    };
    let bytes = unmarked(&file.bytes);
    let Some(tree) = syntax.parse(&bytes) else {
        return false;
    };
    let actions = syntax.entry().run(tree.root_node(), &bytes);
    actions.all().next().is_some()
}

pub fn wanted_beside(language: &Language, file: &File) -> Vec<String> {
    let mut names = Vec::new();
    for stem in imported_stems(language, file) {
        for extension in language.extensions() {
            names.push(format!("{stem}.{extension}"));
        }
    }
    names
}

/// Beside the sources, `others` may have project files, which tell how far the program reaches.
pub fn gather(language: &'static Language, entry: &File, others: &[File]) -> Source {
    let top = language
        .project_folder(entry, others)
        .unwrap_or(folder_of(&entry.path));
    let mut candidates: Vec<_> = others
        .iter()
        .filter(|file| may_belong_with(language, top, file) && !is_outdated(file, entry, others))
        .filter(|file| !language.is_clashing_copy(file, others))
        .cloned()
        .collect();
    if language.manifest.program.sources != Sources::Imported {
        candidates = without_other_programs(language, entry, candidates);
    }
    let needs = |file: &File, others: &[File]| {
        let stems = imported_stems(language, file);
        let is_needed = |other: &File| match language.manifest.program.sources {
            Sources::Imported => stems.contains(&name_in_imports(language, &other.path)),
            Sources::Folder => folder_of(&other.path) == folder_of(&entry.path),
            Sources::Tree => true,
        };
        others.iter().map(is_needed).collect()
    };
    Source::reached(language, entry, candidates, needs)
}

/// Takes out the files that have an entry point, which would break the build, but for those whose types are used.
fn without_other_programs(language: &Language, entry: &File, files: Vec<File>) -> Vec<File> {
    let (mut programs, mut kept): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| is_entry(language, file));
    programs.retain(|file| file.path != entry.path);
    if programs.is_empty() {
        return kept;
    }
    let mut so_far = Declarations::of(language, entry);
    for file in &kept {
        so_far.add(Declarations::of(language, file));
    }
    let mut unused: Vec<_> = programs
        .into_iter()
        .map(|file| (Declarations::of(language, &file), file))
        .collect();
    while let Some(index) = unused
        .iter()
        .position(|(declared, _)| so_far.needs(declared))
    {
        let (declared, file) = unused.remove(index);
        so_far.add(declared);
        kept.push(file);
    }
    kept
}

/// Whether `file` may be part of a program whose files lie below the folder `top`.
fn may_belong_with(language: &Language, top: &str, file: &File) -> bool {
    if !language.has_extension_of(&file.path) {
        return false;
    }
    if language.manifest.program.sources == Sources::Imported {
        return true;
    }
    // These files are all built together, so a file of tests among them would break the build.
    let is_inside = below(top, &file.path).is_some();
    let is_left_out = language.holds_tests(file) || language.is_boilerplate(&file.path);
    is_inside && !is_left_out
}

/// Whether a later copy of `file` was handed in too.
pub fn is_outdated(file: &File, entry: &File, others: &[File]) -> bool {
    let mut all = others.iter().chain([entry]);
    all.any(|later| supersedes(&later.path, &file.path))
}

/// Returns the stem of each file, and the name of each folder, that `file` imports.
fn imported_stems(language: &Language, file: &File) -> BTreeSet<String> {
    let import: &Regex = match &language.manifest.program.import {
        Some(import) => import,
        None => &ANY_WORD,
    };
    let text = decode(&file.bytes);
    let mut stems = BTreeSet::new();
    for found in import.captures_iter(&text) {
        let path = found.name("name").map_or("", |name| name.as_str());
        for step in path.split('/') {
            let has_extension = language.has_extension_of(step);
            let name = if has_extension { stem(step) } else { step };
            stems.insert(name.to_owned());
        }
    }
    stems
}

/// Returns the name by which other files import the one at `path`.
fn name_in_imports(language: &Language, path: &str) -> String {
    let name = stem(&first_name(path)).to_owned();
    let folder = file_name(folder_of(path));
    let stands_for_folder = language.manifest.program.folder_files.contains(&name);
    if stands_for_folder && !folder.is_empty() {
        folder.to_owned()
    } else {
        name
    }
}
