//! Which files a command or a piece of the author's code asks for, judged by its text.

use crate::languages::{KnownLanguages, is_companion};
use crate::model::{Assignment, File};
use crate::support::paths::{bare, below, extension, file_name, folder_of, followed, joined, stem};
use crate::support::text::decode;

/// Returns the paths that a shell command may name: its words, and where each of those leads after a `cd`.
pub fn places_in(line: &str) -> Vec<String> {
    let words = paths_in(line);
    let mut places = words.clone();
    let mut folder = String::new();
    for [previous, word] in words.array_windows() {
        let Some(place) = followed(&joined(&folder, word)) else {
            continue;
        };
        if previous == "cd" {
            folder.clone_from(&place);
        }
        if !place.is_empty() && !places.contains(&place) {
            places.push(place);
        }
    }
    places
}

/// Returns the words of a shell command that may be paths.
pub fn paths_in(line: &str) -> Vec<String> {
    let ends_word =
        |character: char| character.is_whitespace() || ";&|<>()='\"".contains(character);
    line.split(ends_word)
        .map(bare)
        .filter(|word| !word.is_empty() && *word != ".")
        .map(str::to_owned)
        .collect()
}

/// Whether `path` is `place` itself, or lies in the folder `place`.
pub fn is_within(place: &str, path: &str) -> bool {
    path == place || below(place, path).is_some()
}

/// Adds to `files` those of `open` that their sources import or name, then those that these need, and so on.
pub fn with_needs(assignment: &Assignment, mut files: Vec<File>, open: &[File]) -> Vec<File> {
    let known = KnownLanguages::of(&assignment.config);
    let mut remaining = open.to_vec();
    remaining.retain(|file| !files.contains(file));
    let mut unread = files.clone();
    while let Some(reader) = unread.pop() {
        if !known.is_source(&reader.path) {
            continue;
        }
        let text = decode(&reader.bytes);
        let imports = match known.of_path(&reader.path) {
            Some(language) => language.wanted_beside(&reader),
            None => Vec::new(),
        };
        let folder = folder_of(&reader.path);
        let is_asked_for = |file: &mut File| is_needed(&known, file, folder, &text, &imports);
        for needed in remaining.extract_if(.., is_asked_for) {
            unread.push(needed.clone());
            files.push(needed);
        }
    }
    files
}

/// Whether `file` is needed by code that lies in `folder`, has this `text`, and imports the files in `imports`.
pub fn is_needed(
    known: &KnownLanguages,
    file: &File,
    folder: &str,
    text: &str,
    imports: &[String],
) -> bool {
    let name = file_name(&file.path);
    if quotes(text, name) {
        return true;
    }
    let from_folder = below(folder, &file.path).unwrap_or(&file.path);
    let subfolder = from_folder.split_once('/').map(|(first, _)| first);
    if !known.is_source(&file.path) {
        let is_beside = !folder.is_empty() && folder_of(&file.path) == folder;
        let fits_pattern = is_beside && quotes(text, &format!("*.{}", extension(name)));
        return fits_pattern || subfolder.is_some_and(|subfolder| quotes(text, subfolder));
    }
    if imports.iter().any(|import| file_name(import) == name) {
        return true;
    }
    match subfolder {
        // An import may name the package that the file is in.
        Some(package) => imports.contains(&format!("{package}.{}", extension(name))),
        // The file may define what an included header declares.
        None => imports
            .iter()
            .any(|header| is_companion(header) && stem(header) == stem(name)),
    }
}

/// Whether `text` has `word` as a whole string, or as a whole step of a path.
pub fn quotes(text: &str, word: &str) -> bool {
    const BOUNDS: [char; 3] = ['"', '\'', '/'];
    for before in BOUNDS {
        for after in BOUNDS {
            if text.contains(&format!("{before}{word}{after}")) {
                return true;
            }
        }
    }
    false
}

/// Whether `path` has one of the lower-case `words` in it, in any letter case.
pub fn has_any(path: &str, words: &[&str]) -> bool {
    let path = path.to_lowercase();
    words.iter().any(|word| path.contains(word))
}
