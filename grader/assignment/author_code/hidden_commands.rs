//! The files that only hidden groups' commands reach, which no other group and no bundle may have.

use super::needs::{is_within, places_in};
use super::reach::{Reach, is_named_as_test};
use super::secrecy::is_written_by_students;
use crate::languages::KnownLanguages;
use crate::model::{Assignment, Config, File, Files, Group, Part};
use crate::support::paths::{bare, file_name, folder_of, stem};
use crate::support::text::decode;

/// Returns the supplied files that only hidden groups' commands reach, by their paths in the supplied folder.
pub fn hidden_supplies(assignment: &Assignment, part: &Part) -> Vec<File> {
    let Some(folder) = &part.supplied else {
        return Vec::new();
    };
    let hidden_lines = part
        .groups
        .iter()
        .filter(|group| group.hidden)
        .flat_map(|group| &group.command);
    if hidden_lines.clone().next().is_none() {
        return Vec::new();
    }
    let known = KnownLanguages::of(&assignment.config);
    let mut supplied: Vec<_> = assignment.files_in(folder.get_ref()).collect();
    let entries = supplied
        .iter()
        .map(|file| (file.path.clone(), file.bytes.clone()));
    let by_path: Files = entries.collect();
    let hidden = Reach::of(&known, &by_path, hidden_lines);
    let open = Reach::of(&known, &by_path, open_lines(part));
    // A command names the course's library as well as its tests, and everyone needs the library.
    supplied.retain(|file| is_named_as_test(&file.path) && hidden.keeps_from(&open, &file.path));
    supplied
}

/// Returns the paths that the `hidden_lines` keep from `group`, or from all visible work if there is none.
pub fn kept_by_commands<'a>(
    assignment: &'a Assignment,
    hidden_lines: Vec<&String>,
    group: Option<&Group>,
) -> Vec<&'a str> {
    let config = &assignment.config;
    let known = KnownLanguages::of(config);
    let files = &assignment.files;
    let hidden = Reach::of(&known, files, hidden_lines);
    let of_all = Reach::of(&known, files, config.parts.iter().flat_map(open_lines));
    let of_group = group.map(|group| Reach::of(&known, files, &group.command));
    let open_text = open_text(assignment, &of_all);
    let own_folders = folders_of_hidden_scripts(assignment, &hidden, &of_all);
    let is_kept = |path: &&String| {
        if hidden.named.contains(*path) {
            return hidden.keeps_from(of_group.as_ref().unwrap_or(&of_all), path);
        }
        let is_in_own_folder = own_folders.iter().any(|folder| is_within(folder, path));
        if is_in_own_folder && !known.is_source(path) {
            return true;
        }
        // A hidden script also uses the course's headers, libraries and data, which visible code then mentions.
        let is_hiddens = is_in_own_folder || hidden.keeps_from(&of_all, path);
        is_hiddens && !is_mentioned(&known, path, &open_text)
    };
    files.keys().filter(is_kept).map(String::as_str).collect()
}

/// Returns the subfolders in which a hidden command names a file, and with which visible work has nothing to do.
fn folders_of_hidden_scripts<'r>(
    assignment: &Assignment,
    hidden: &'r Reach,
    open: &Reach,
) -> Vec<&'r str> {
    let config = &assignment.config;
    let mut open_places = Vec::new();
    for part in &config.parts {
        open_places.extend(part.student_files().cloned());
        open_places.extend(open_lines(part).flat_map(|line| places_in(line)));
    }
    open_places.extend(
        open.named
            .iter()
            .chain(&open.used)
            .chain(&open.matched)
            .cloned(),
    );
    open_places.extend(open_code_paths(config).map(str::to_owned));
    let is_unused = |folder: &&str| !open_places.iter().any(|place| is_within(folder, place));
    let folders = hidden.named.iter().map(|path| folder_of(path));
    folders
        .filter(|folder| !folder.is_empty() && is_unused(folder))
        .collect()
}

fn open_code_paths(config: &Config) -> impl Iterator<Item = &str> {
    let visible = config.groups().filter(|group| !group.hidden);
    visible.filter_map(Group::code_path)
}

/// Returns the text of the visible groups' sources, and of the author's copies of the students' work.
fn open_text(assignment: &Assignment, open: &Reach) -> String {
    let config = &assignment.config;
    let known = KnownLanguages::of(config);
    let mut places: Vec<_> = open_code_paths(config).collect();
    let references = config.parts.iter().flat_map(|part| &part.reference);
    places.extend(references.map(|words| bare(&words.0[0])));
    let mut text = String::new();
    for (path, bytes) in &assignment.files {
        let is_work = config
            .parts
            .iter()
            .any(|part| is_written_by_students(part, path));
        let is_code = places.iter().any(|place| is_within(place, path));
        if known.is_source(path) && (is_work || is_code || open.spells_out(path)) {
            text += &decode(bytes);
        }
    }
    text
}

/// Whether `text` has the name of the file at `path`. A source is imported without its extension.
fn is_mentioned(known: &KnownLanguages, path: &str, text: &str) -> bool {
    let is_part_of_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut words = text.split(|letter| !is_part_of_name(letter));
    text.contains(file_name(path))
        || (known.is_source(path) && words.any(|word| word == stem(path)))
}

/// Returns a part's `build` and `run`, and the commands of its visible groups.
fn open_lines(part: &Part) -> impl Iterator<Item = &String> {
    let visible = part.groups.iter().filter(|group| !group.hidden);
    let commands = visible.flat_map(|group| &group.command);
    part.build.iter().chain(&part.run).chain(commands)
}
