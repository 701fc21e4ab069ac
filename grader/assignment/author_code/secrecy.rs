//! Which of an assignment's files must be kept away from a group's runs, where a student's program could read them.

use super::needs::{is_within, places_in, quotes};
use crate::languages::{KnownLanguages, is_companion};
use crate::model::{Assignment, Config, File, Group, Part, SETTINGS_FILE, STARTER_FOLDER};
use crate::support::paths::{bare, file_name, folder_of, stem};
use crate::support::text::decode;

/// The code of the hidden groups, which one visible group must not see.
pub struct HiddenCode<'a> {
    paths: Vec<&'a str>,
    /// The text of all the files at `paths`.
    text: String,
    known: KnownLanguages,
}

impl<'a> HiddenCode<'a> {
    pub fn of(assignment: &'a Assignment, group: &Group) -> Self {
        let paths = hidden_paths(assignment, Some(group));
        let mut text = String::new();
        for (path, bytes) in &assignment.files {
            if paths.iter().any(|hidden| is_within(hidden, path)) {
                text += &decode(bytes);
            }
        }
        let known = KnownLanguages::of(&assignment.config);
        Self { paths, text, known }
    }

    /// Whether some of the hidden code is directly in `folder`.
    pub fn lies_in(&self, folder: &str) -> bool {
        self.paths.iter().any(|path| folder_of(path) == folder)
    }

    /// Whether `file` is secret data: the hidden code names it, and the code with the text `reader` does not.
    /// Code may also name a file by its stem alone, and leave the rest of the path to a helper.
    pub fn keeps_from(&self, file: &File, reader: &str) -> bool {
        let name = file_name(&file.path);
        let is_named_in = |text: &str| text.contains(name) || quotes(text, stem(name));
        !self.known.is_source(&file.path) && is_named_in(&self.text) && !is_named_in(reader)
    }
}

/// Returns the supplied files that only hidden groups' commands name, by their paths in the supplied folder.
pub fn hidden_supplies(assignment: &Assignment, part: &Part) -> Vec<File> {
    let Some(folder) = &part.supplied else {
        return Vec::new();
    };
    let mut hidden_paths = Vec::new();
    let mut open_paths = Vec::new();
    for group in &part.groups {
        if group.hidden {
            hidden_paths.extend(places_in_command(group));
        } else {
            open_paths.extend(places_in_command(group));
        }
    }
    for line in part.build.iter().chain(&part.run) {
        open_paths.extend(places_in(line));
    }
    // A command names the course's library as well as its tests, and everyone needs the library.
    let is_hidden_test = |file: &File| {
        let path = file.path.to_lowercase();
        let is_named_as_test = ["test", "hidden", "secret"]
            .iter()
            .any(|word| path.contains(word));
        is_named_as_test && hidden_paths.contains(&file.path) && !open_paths.contains(&file.path)
    };
    assignment
        .files_in(folder.get_ref())
        .filter(is_hidden_test)
        .collect()
}

/// Returns the files that may lie beside a student's while `group` runs.
pub fn open_files(assignment: &Assignment, part: &Part, group: &Group) -> Vec<File> {
    open_to(assignment, part, Some(group))
}

/// Returns the files that may lie beside a student's in every run.
pub fn open_to_all(assignment: &Assignment, part: &Part) -> Vec<File> {
    open_to(assignment, part, None)
}

/// Returns the author's copies of the files that students write, but for those that are known to be solutions.
pub fn starter_files(assignment: &Assignment, part: &Part) -> Vec<File> {
    let closed = closed_paths(&assignment.config);
    let is_starter = |file: &File| {
        let is_in_place = ["", STARTER_FOLDER].contains(&folder_of(&file.path));
        let is_closed = closed.iter().any(|place| is_within(place, &file.path));
        is_in_place && is_written_by_students(part, file) && !is_closed
    };
    assignment.files_in("").filter(is_starter).collect()
}

/// Whether `file` has the name of one that students hand in, in whatever folder.
fn is_written_by_students(part: &Part, file: &File) -> bool {
    part.student_files()
        .any(|name| file_name(name) == file_name(&file.path))
}

/// Returns the files that are open to `group`, or to every group if there is none.
fn open_to(assignment: &Assignment, part: &Part, group: Option<&Group>) -> Vec<File> {
    let closed = closed_paths(&assignment.config);
    let hidden = hidden_paths(assignment, group);
    let code = group.and_then(Group::code_path);
    let solution_folders = solution_folders(&assignment.config, group);
    let known = KnownLanguages::of(&assignment.config);

    let mut open = Vec::new();
    for file in assignment.files_in("") {
        let holds_file = |place: &&str| is_within(place, &file.path);
        let is_students = is_written_by_students(part, &file);
        // A hidden folder may lie inside this group's or around it, and the innermost one decides.
        let is_hidden = hidden.iter().any(|place| {
            let is_code_further_in =
                code.is_some_and(|code| holds_file(&code) && code.len() >= place.len());
            holds_file(place) && !is_code_further_in
        });
        // Where the part says what students hand in, any other header is one that they were given.
        let is_given = !part.files.is_empty() && is_companion(&file.path);
        let is_solution =
            known.is_source(&file.path) && !is_given && solution_folders.iter().any(holds_file);
        if !is_students && !is_hidden && !is_solution && !closed.iter().any(holds_file) {
            open.push(file);
        }
    }
    open
}

/// Returns the files and folders that never come along with a group's code.
fn closed_paths(config: &Config) -> Vec<&str> {
    let mut closed = vec![SETTINGS_FILE, "solutions", "handout.md"];
    closed.extend(config.programs().map(|words| bare(&words.0[0])));
    closed.extend(config.faulty_paths().map(|path| bare(path.get_ref())));
    for part in &config.parts {
        if let Some(folder) = &part.supplied {
            closed.push(bare(folder.get_ref()));
        }
    }
    closed
}

/// Returns, for each reference, the outermost folder that holds it and not the group's code. The sources in such a
/// folder belong to the solution.
fn solution_folders<'a>(config: &'a Config, group: Option<&Group>) -> Vec<&'a str> {
    let code = match group.map(Group::code_path) {
        Some(Some(code)) => code,
        Some(None) => return Vec::new(),
        None => "",
    };
    let mut folders = Vec::new();
    for words in config.parts.iter().flat_map(|part| &part.reference) {
        let reference = bare(&words.0[0]);
        let mut around = reference
            .match_indices('/')
            .filter_map(|(end, _)| reference.get(..end));
        folders.extend(around.find(|folder| !is_within(folder, code)));
    }
    folders
}

/// Returns the paths that hidden groups name and `group` does not. Nothing is hidden from a group that is hidden too.
fn hidden_paths<'a>(assignment: &'a Assignment, group: Option<&Group>) -> Vec<&'a str> {
    let in_open_command = match group {
        Some(group) if group.hidden => return Vec::new(),
        Some(group) => places_in_command(group),
        None => places_in_open_lines(&assignment.config),
    };
    let mut paths = Vec::new();
    for hidden_group in assignment.config.groups().filter(|other| other.hidden) {
        paths.extend(hidden_group.code_path());
        let in_hidden_command = places_in_command(hidden_group);
        for path in assignment.files.keys() {
            if in_hidden_command.contains(path) && !in_open_command.contains(path) {
                paths.push(path);
            }
        }
    }
    paths.retain(|&path| group.and_then(Group::code_path) != Some(path));
    paths
}

/// Returns the paths that any `build`, `run` or visible group's command names.
fn places_in_open_lines(config: &Config) -> Vec<String> {
    let mut paths = Vec::new();
    for part in &config.parts {
        let visible = part.groups.iter().filter(|group| !group.hidden);
        let commands = visible.flat_map(|group| &group.command);
        for line in part.build.iter().chain(&part.run).chain(commands) {
            paths.extend(places_in(line));
        }
    }
    paths
}

fn places_in_command(group: &Group) -> Vec<String> {
    group.command.as_deref().map(places_in).unwrap_or_default()
}
