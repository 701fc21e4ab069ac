//! Which of an assignment's files must be kept away from a group's runs, where a student's program could read them.

use super::hidden_commands::kept_among;
use super::needs::{is_within, quotes};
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
        is_in_place && part.is_written_by_students(&file.path) && !is_closed
    };
    assignment.files_in("").filter(is_starter).collect()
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
        let is_students = part.is_written_by_students(&file.path);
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

/// Returns the paths that only hidden groups need, and which `group`, if there is one, must not see.
/// Nothing is hidden from a group that is hidden too.
fn hidden_paths<'a>(assignment: &'a Assignment, group: Option<&Group>) -> Vec<&'a str> {
    if group.is_some_and(|group| group.hidden) {
        return Vec::new();
    }
    let hidden_groups = assignment.config.groups().filter(|other| other.hidden);
    let mut paths: Vec<_> = hidden_groups.filter_map(Group::code_path).collect();
    paths.extend(kept_among(assignment, &assignment.files));
    paths.retain(|&path| group.and_then(Group::code_path) != Some(path));
    paths
}
