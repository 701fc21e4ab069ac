//! The files that only hidden groups' commands reach, which no other group and no bundle may have.

use super::needs::{is_within, places_in, quotes, with_needs};
use super::reach::{Reach, is_named_as_test};
use crate::languages::KnownLanguages;
use crate::model::{Assignment, Config, File, Files, Group, Part};
use crate::support::paths::{bare, file_name, folder_of, stem};
use crate::support::text::decode;

/// A file with one of these stems marks the work. A longer name, such as `grades.h`, may be the course's library.
const GRADING_SCRIPTS: [&str; 5] = ["grade", "grader", "grading", "autograde", "autograder"];
const SOLUTION_WORDS: [&str; 2] = ["solution", "soln"];
const SECRET_WORDS: [&str; 3] = ["hidden", "secret", "private"];

/// Returns the supplied files that only hidden groups' commands reach, by their paths in the supplied folder.
pub fn hidden_supplies(assignment: &Assignment, part: &Part) -> Vec<File> {
    let Some(folder) = &part.supplied else {
        return Vec::new();
    };
    if hidden_lines(&assignment.config).is_empty() {
        return Vec::new();
    }
    let mut supplied: Vec<_> = assignment.files_in(folder.get_ref()).collect();
    let entries = supplied.iter().cloned().map(|file| (file.path, file.bytes));
    let by_path: Files = entries.collect();
    let kept = kept_among(assignment, &by_path);
    // A command names the course's library as well as its tests, and everyone needs the library.
    supplied.retain(|file| may_be_secret(&file.path) && kept.contains(&file.path.as_str()));
    supplied
}

fn may_be_secret(path: &str) -> bool {
    let is_grading_script = GRADING_SCRIPTS.contains(&stem(path).to_lowercase().as_str());
    is_named_as_test(path) || is_grading_script || has_any(file_name(path), &SOLUTION_WORDS)
}

fn has_any(path: &str, words: &[&str]) -> bool {
    let path = path.to_lowercase();
    words.iter().any(|word| path.contains(word))
}

/// Returns the paths of those of `files` that hidden commands need, and that nothing visible does.
pub fn kept_among<'f>(assignment: &Assignment, files: &'f Files) -> Vec<&'f str> {
    let config = &assignment.config;
    let hidden_lines = hidden_lines(config);
    if hidden_lines.is_empty() {
        return Vec::new();
    }
    let known = KnownLanguages::of(config);
    let hidden = Reach::of(&known, files, hidden_lines);
    let open = Reach::of(&known, files, open_lines(config));

    let open_sources = open_sources(assignment, files, &open);
    let open_text = text_of(&open_sources);
    let is_hidden_source = |path: &str| known.is_source(path) && hidden.is_meant(path);
    let hidden_text = text_of(&chosen(files, is_hidden_source));
    let own_folders = own_folders(config, files, &hidden, &open);

    let unnamed = unnamed_secrets(assignment, files, &hidden, &open, &open_sources);

    let is_kept = |path: &&str| {
        if unnamed.iter().any(|file| file.path == *path) {
            return true;
        }
        let is_in_own_folder = own_folders.iter().any(|folder| is_within(folder, path));
        if known.is_source(path) {
            let is_imported = open_sources.iter().any(|source| source.path == *path);
            return (is_in_own_folder || hidden.keeps_from(&open, path)) && !is_imported;
        }
        let is_opened = mentions(&hidden_text, path) && !open.is_meant(path);
        let is_needed = is_opened || hidden.keeps_from(&open, path);
        // Visible tests often have data of the same name in their own folder.
        is_in_own_folder || (is_needed && !mentions(&open_text, path))
    };
    files.keys().map(String::as_str).filter(is_kept).collect()
}

/// Returns the tests that hidden commands find by looking through folders, and the files whose names call them secret.
/// Those that anything visible may use are not among them.
fn unnamed_secrets(
    assignment: &Assignment,
    files: &Files,
    hidden: &Reach,
    open: &Reach,
    open_sources: &[File],
) -> Vec<File> {
    let known = KnownLanguages::of(&assignment.config);
    let mut others = chosen(files, |_| true);
    let is_open = |file: &mut File| open.is_meant(&file.path) || open.may_find(&known, file);
    let mut visible: Vec<_> = others.extract_if(.., is_open).collect();
    visible.extend_from_slice(open_sources);
    let needed = with_needs(assignment, visible, &others);
    let mut needed_sources = needed.clone();
    needed_sources.retain(|file| known.is_source(&file.path));
    let visible_text = text_of(&needed_sources);

    others.retain(|file| {
        let path = file.path.as_str();
        let is_found = is_named_as_test(path) && hidden.may_find(&known, file);
        let is_secret_test = has_any(path, &["test"]) && has_any(path, &SECRET_WORDS);
        let is_solution = known.is_source(path) && has_any(file_name(path), &SOLUTION_WORDS);
        // One script often reads both kinds of data, and names only their folder.
        let is_needed = if is_secret_test && !known.is_source(path) {
            mentions(&visible_text, path)
        } else {
            needed.contains(file)
        };
        let may_be_needed = is_needed || known.is_used_unasked(path);
        (is_found || is_secret_test || is_solution) && !may_be_needed
    });
    others
}

/// Returns the subfolders that hidden commands name or reach into, and with which visible work has nothing to do.
fn own_folders(config: &Config, files: &Files, hidden: &Reach, open: &Reach) -> Vec<String> {
    let mut open_places: Vec<_> = open.all().cloned().collect();
    open_places.extend(config.parts.iter().flat_map(Part::student_files).cloned());
    open_places.extend(open_lines(config).flat_map(|line| places_in(line)));
    open_places.extend(open_code_paths(config).map(str::to_owned));

    let tests = hidden
        .all()
        .filter(|path| hidden.named.contains(*path) || is_named_as_test(path));
    let mut folders: Vec<_> = tests.map(|path| folder_of(path).to_owned()).collect();
    // A script may be given only the last step of a folder, as in `sh run.sh private`.
    let lines = hidden_lines(config).into_iter();
    let words: Vec<_> = lines.flat_map(|line| places_in(line)).collect();
    for path in files.keys() {
        let around = path
            .match_indices('/')
            .filter_map(|(end, _)| path.get(..end));
        for folder in around.filter(|folder| is_named_as_test(folder)) {
            let is_word = |word: &String| word == folder || word == file_name(folder);
            if words.iter().any(is_word) && !folders.iter().any(|known| known == folder) {
                folders.push(folder.to_owned());
            }
        }
    }
    folders.retain(|folder| {
        let is_used = |place: &String| is_within(folder, place) || place == file_name(folder);
        !folder.is_empty() && !open_places.iter().any(is_used)
    });
    folders
}

/// Returns the visible groups' sources and the author's copies of the work, with those of `files` that they import.
fn open_sources(assignment: &Assignment, files: &Files, open: &Reach) -> Vec<File> {
    let config = &assignment.config;
    let known = KnownLanguages::of(config);
    let mut places: Vec<_> = open_code_paths(config).collect();
    let references = config.parts.iter().flat_map(|part| &part.reference);
    places.extend(references.map(|words| bare(&words.0[0])));
    let is_visible_code = |path: &str| {
        let mut parts = config.parts.iter();
        let is_work = parts.any(|part| part.is_written_by_students(path));
        is_work || places.iter().any(|place| is_within(place, path))
    };
    let mut readers = chosen(&assignment.files, is_visible_code);
    readers.extend(chosen(files, |path| open.spells_out(path)));
    readers.retain(|file| known.is_source(&file.path));
    with_needs(
        assignment,
        readers,
        &chosen(files, |path| known.is_source(path)),
    )
}

fn chosen(files: &Files, is_wanted: impl Fn(&str) -> bool) -> Vec<File> {
    let mut wanted = Vec::new();
    for (path, bytes) in files.iter().filter(|(path, _)| is_wanted(path)) {
        wanted.push(File {
            path: path.clone(),
            bytes: bytes.clone(),
        });
    }
    wanted
}

fn text_of(files: &[File]) -> String {
    let texts: Vec<_> = files.iter().map(|file| decode(&file.bytes)).collect();
    texts.join("\n")
}

/// Whether `text` has the whole name of the file at `path`, in a string or at the end of a path.
fn mentions(text: &str, path: &str) -> bool {
    quotes(text, file_name(path))
}

fn hidden_lines(config: &Config) -> Vec<&String> {
    let hidden = config.groups().filter(|group| group.hidden);
    hidden.flat_map(|group| &group.command).collect()
}

/// Returns each `build` and `run`, and the commands of the visible groups.
fn open_lines(config: &Config) -> impl Iterator<Item = &String> {
    let visible = config.groups().filter(|group| !group.hidden);
    let of_parts = config
        .parts
        .iter()
        .flat_map(|part| part.build.iter().chain(&part.run));
    of_parts.chain(visible.flat_map(|group| &group.command))
}

fn open_code_paths(config: &Config) -> impl Iterator<Item = &str> {
    let visible = config.groups().filter(|group| !group.hidden);
    visible.filter_map(Group::code_path)
}
