//! The files that only hidden groups' commands reach, which no other group and no bundle may have.

use super::needs::{has_any, is_within, places_in, quotes, with_needs};
use super::reach::{Reach, is_named_as_test};
use crate::languages::KnownLanguages;
use crate::model::{Assignment, Config, File, Files, Group, Part};
use crate::support::paths::{bare, below, extension, file_name, folder_of, stem};
use crate::support::text::decode;

/// A file with one of these stems marks the work. A longer name, such as `grades.h`, may be the course's library.
const GRADING_SCRIPTS: [&str; 5] = ["grade", "grader", "grading", "autograde", "autograder"];
/// A command names such a file to run it, and never as a library.
const SCRIPT_EXTENSIONS: [&str; 7] = ["py", "sh", "bash", "js", "mjs", "pl", "rb"];
const SOLUTION_WORDS: [&str; 3] = ["solution", "soln", "reference"];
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
    let known = KnownLanguages::of(&assignment.config);
    let named = Reach::of(&known, &by_path, hidden_lines(&assignment.config)).named;
    // Where a visible group runs the whole program, a supplied script may be its start.
    let mut visible_groups = part.groups.iter().filter(|group| !group.hidden);
    let needs_no_start = visible_groups.all(Group::has_tests);
    supplied.retain(|file| {
        let is_script = SCRIPT_EXTENSIONS.contains(&extension(&file.path).as_str());
        let is_run = is_script && needs_no_start && named.contains(&file.path);
        // A command names the course's library as well as its tests, and everyone needs the library.
        (is_run || may_be_secret(&file.path)) && kept.contains(&file.path.as_str())
    });
    supplied
}

fn may_be_secret(path: &str) -> bool {
    let is_grading_script = GRADING_SCRIPTS.contains(&stem(path).to_lowercase().as_str());
    is_named_as_test(path) || is_grading_script || is_named_as_solution(path)
}

fn is_named_as_solution(path: &str) -> bool {
    has_any(file_name(path), &SOLUTION_WORDS) || stem(path) == "model"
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
    let visible = visible_files(assignment, files, &open, &open_sources);
    let unnamed = unnamed_secrets(assignment, files, &hidden, &visible);
    let is_unnamed_secret = |path: &str| unnamed.iter().any(|file| file.path == path);
    let is_hidden_source =
        |path: &str| known.is_source(path) && (hidden.is_meant(path) || is_unnamed_secret(path));
    let hidden_text = text_of(&chosen(files, is_hidden_source));
    let mut own_folders = own_folders(config, files, &hidden, &open);
    // A visible script may list a folder that no visible command names.
    own_folders.retain(|folder| !mentions(&open_text, folder));

    let is_kept = |path: &&str| {
        if is_unnamed_secret(path) {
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

/// Returns the files that no hidden command names, but that one finds by looking through folders, and those whose
/// names call them secret. Those that anything visible may use are not among them.
fn unnamed_secrets(
    assignment: &Assignment,
    files: &Files,
    hidden: &Reach,
    visible: &[File],
) -> Vec<File> {
    let known = KnownLanguages::of(&assignment.config);
    let mut visible_sources = visible.to_vec();
    visible_sources.retain(|file| known.is_source(&file.path));
    let visible_text = text_of(&visible_sources);
    // Visible code may put together the path of any data in a folder that it has to do with.
    let is_unshared = |folder: &str| {
        let holds_visible = visible.iter().any(|file| is_within(folder, &file.path));
        !holds_visible && !mentions(&visible_text, folder)
    };
    let is_secret = |file: &File| {
        let path = file.path.as_str();
        let is_secret_test = has_any(path, &["test"]) && has_any(path, &SECRET_WORDS);
        if known.is_source(path) {
            let is_found = is_named_as_test(path) && hidden.may_find(&known, file);
            return (is_found || is_secret_test) && !visible.contains(file);
        }
        let is_found = is_named_as_test(path) && hidden.folders_around(path).any(is_unshared);
        let is_named_so = is_secret_test || has_any(path, &["hidden"]);
        (is_found || is_named_so) && !visible.contains(file) && !mentions(&visible_text, path)
    };
    let mut secrets = chosen(files, |_| true);
    secrets.retain(is_secret);

    let mut tests = chosen(files, |path| hidden.is_meant(path));
    tests.extend_from_slice(&secrets);
    let mut solutions = chosen(files, |path| {
        known.is_source(path) && is_named_as_solution(path)
    });
    solutions.retain(|file| !visible.contains(file));
    let imported = with_needs(assignment, tests, &solutions);
    secrets.extend(solutions.into_iter().filter(|file| imported.contains(file)));
    secrets
}

/// Returns the files that visible commands reach or may find, and all the sources that anything visible may import.
fn visible_files(
    assignment: &Assignment,
    files: &Files,
    open: &Reach,
    open_sources: &[File],
) -> Vec<File> {
    let known = KnownLanguages::of(&assignment.config);
    let mut others = chosen(files, |_| true);
    let is_open = |file: &mut File| open.may_use(&known, file);
    let mut visible: Vec<_> = others.extract_if(.., is_open).collect();
    visible.extend_from_slice(open_sources);

    let serves_visible = |file: &mut File| {
        let folder = folder_of(&file.path);
        let is_above = |user: &File| below(folder, &user.path).is_some();
        known.is_used_unasked(&file.path) && (folder.is_empty() || visible.iter().any(is_above))
    };
    let settings: Vec<_> = others.extract_if(.., serves_visible).collect();
    visible.extend(settings);
    others.retain(|file| known.is_source(&file.path));
    with_needs(assignment, visible, &others)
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
