//! Which files a command or a piece of the author's code asks for, judged by its text.

use crate::languages::{KnownLanguages, is_companion};
use crate::model::File;
use crate::support::paths::{bare, below, extension, file_name, folder_of, followed, joined, stem};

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
