//! Which of an assignment's files go with a group's driver, suite or command.
//!
//! They are built up from what that code needs, so that no model solution and no other group's secret comes along.

pub mod check50;
mod hidden_commands;
mod loose;
mod makefile;
mod needs;
mod npm;
mod products;
mod reach;
mod secrecy;

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use self::hidden_commands::kept_among;
use self::makefile::MakeCall;
use self::needs::{is_needed, with_needs};
use self::products::is_left_by_a_build;
use self::secrecy::{HiddenCode, open_files, open_to_all, starter_files};
use crate::languages::{KnownLanguages, Language};
use crate::model::{Assignment, AuthorCode, File, Group, Part, Selection, Start, Suite, SuiteKind};
use crate::support::paths::{below, file_name, folder_of};
use crate::support::text::decode;

pub use self::hidden_commands::hidden_supplies;
pub use self::loose::{OWN_FOLDER, loose_supplies, supplies_own_folder};
pub use self::makefile::{is_makefile, rivals_of_makefile};
pub use self::needs::{is_within, paths_in, places_in, quotes};
pub use self::reach::{Reach, is_named_as_test, is_shell_script};

/// A line of code that holds one of these opens a file to write it.
const WRITING_SIGNS: [&str; 6] = ["\"w\"", "\"wb\"", "'w'", "'wb'", "ofstream", "Writer"];

/// Returns how the group's cases are started. A case that is a call replaces this with its own start.
pub fn start(assignment: &Assignment, part: &Part, group: &Group) -> Result<Start> {
    let of_tests = |kind, code| {
        let suite = Suite::new(kind, code);
        let suite = if group.hidden { suite.hidden() } else { suite };
        Start::Tests(Arc::new(suite), Selection::ALL)
    };
    if group.student_tests.is_some() {
        return Ok(Start::Nothing);
    }
    if let Some(line) = &group.command {
        let kind = SuiteKind::Command {
            line: line.clone(),
            telling: group.telling(),
        };
        return Ok(of_tests(kind, of_command(assignment, part, group, line)));
    }
    if let Some(folder) = group.check50_folder() {
        let code = check50::code(assignment, part, group, &folder)?;
        return Ok(of_tests(SuiteKind::Check50 { folder }, code));
    }
    let Some(path) = group.code_path() else {
        return Ok(Start::Main);
    };
    let code = of_path(assignment, part, group, path)?;
    Ok(if group.driver.is_some() {
        Start::Driver(Arc::new(code))
    } else if group.doctests.is_some() {
        of_tests(SuiteKind::Examples, code)
    } else {
        of_tests(SuiteKind::Framework, code)
    })
}

/// Gathers the files and folders that a command `line` reaches. A file in a folder brings that whole folder along, and
/// a source brings what it imports or names.
fn of_command(assignment: &Assignment, part: &Part, group: &Group, line: &str) -> AuthorCode {
    let known = KnownLanguages::of(&assignment.config);
    let reach = Reach::of(
        &known,
        &loose::not_replaced(assignment, part),
        &group.command,
    );
    let paths = places_in(line);
    let brings_along = |path: &str, file: &File| {
        let is_file = assignment.files.contains_key(path);
        let folder = if is_file { folder_of(path) } else { path };
        file.path == path || is_in_folder(folder, file)
    };
    let mut lines = vec![line];
    lines.extend(part.build.as_deref());
    let mut open = open_files(assignment, part, group);
    open.retain(|file| !is_left_by_a_build(assignment, part, &lines, file));
    drop_hidden_data(assignment, group, &reach, &mut open);

    let for_make = loose::for_make_in_command(assignment, part, line, &open);
    let is_named = |file: &mut File| {
        for_make.contains(file) || paths.iter().any(|path| brings_along(path, file))
    };
    let mut beside: Vec<_> = open.extract_if(.., is_named).collect();
    // What is kept from every other group for a hidden command's sake comes whatever it is called.
    if group.hidden && !part.files.is_empty() {
        let kept = kept_among(assignment, &assignment.files);
        let is_its_secret = |file: &mut File| {
            let may_be_needed = reach.may_use(&known, file) || !known.is_source(&file.path);
            may_be_needed && kept.contains(&file.path.as_str())
        };
        beside.extend(open.extract_if(.., is_its_secret));
    }
    loose::keep_those_that_may_be_given(assignment, part, &mut open);
    // A script that loops over a folder's inputs works out the names of the answers beside them.
    let is_reached = |file: &mut File| {
        let mut matched = reach.matched.iter();
        let is_beside_input = matched.any(|path| is_in_folder(folder_of(path), file));
        let is_found = is_named_as_test(&file.path) && reach.may_find(&known, file);
        reach.is_meant(&file.path) || is_found || (is_beside_input && !known.is_source(&file.path))
    };
    beside.extend(open.extract_if(.., is_reached));

    let mut scripts = beside.clone();
    scripts.retain(|file| reach.may_use(&known, file));
    beside.extend(needed_by_scripts(assignment, group, &scripts, open));
    if group.hidden {
        beside.extend(hidden_supplies(assignment, part));
    }
    AuthorCode {
        files: Vec::new(),
        beside,
    }
}

/// Drops from `open` the data that hidden code names, unless the group's command or its sources name it too.
fn drop_hidden_data(assignment: &Assignment, group: &Group, reach: &Reach, open: &mut Vec<File>) {
    let hidden = HiddenCode::of(assignment, group);
    let mut readers = open.clone();
    readers.retain(|file| reach.is_meant(&file.path));
    let mut text = String::new();
    for reader in with_needs(assignment, readers, open) {
        text += &decode(&reader.bytes);
    }
    open.retain(|file| reach.is_meant(&file.path) || !hidden.keeps_from(file, &text));
}

/// Picks from `open` what the sources among `scripts` import or name, as for a suite.
fn needed_by_scripts(
    assignment: &Assignment,
    group: &Group,
    scripts: &[File],
    mut open: Vec<File>,
) -> Vec<File> {
    let known = KnownLanguages::of(&assignment.config);
    let mut needed = Vec::new();
    for script in scripts {
        let Some(language) = known.of_path(&script.path) else {
            continue;
        };
        let surroundings = Surroundings {
            group,
            folder: folder_of(&script.path),
            language,
            known: known.clone(),
            hidden: HiddenCode::of(assignment, group),
        };
        needed.extend(surroundings.needed_by(std::slice::from_ref(script), open.clone()));
        open.retain(|file| !needed.contains(file));
    }
    needed
}

/// Whether `file` is below `folder`. The top of the assignment does not count as a folder.
fn is_in_folder(folder: &str, file: &File) -> bool {
    !folder.is_empty() && below(folder, &file.path).is_some()
}

/// Gathers the driver, the file of tests or the folder of tests at `path`, and the files that it needs.
fn of_path(assignment: &Assignment, part: &Part, group: &Group, path: &str) -> Result<AuthorCode> {
    let mut open = open_files(assignment, part, group);
    let mut files = Vec::new();
    let mut folder = path;
    let known = KnownLanguages::of(&assignment.config);
    if let Some(bytes) = assignment.files.get(path) {
        files.push(File {
            path: path.into(),
            bytes: bytes.clone(),
        });
        folder = folder_of(path);
    } else {
        ensure!(
            group.suite.is_some(),
            "{path} is not a file in the assignment's folder"
        );
        let is_test_file =
            |file: &&File| below(path, &file.path).is_some() && known.holds_tests(file);
        files.extend(open.iter().filter(is_test_file).cloned());
    }
    let first = files
        .first()
        .with_context(|| format!("{path} holds no file of tests"))?;
    let language = language_of(&known, group, first)
        .with_context(|| format!("{path} is not a source file in the assignment's folder"))?;
    open.retain(|file| !files.contains(file));

    let surroundings = Surroundings {
        group,
        folder,
        language,
        known,
        hidden: HiddenCode::of(assignment, group),
    };
    let mut starters_data = open.clone();
    starters_data.retain(|file| folder.is_empty() && is_read_by_starter(assignment, part, file));
    open.retain(|file| !starters_data.contains(file));
    let mut beside = surroundings.needed_by(&files, open);
    beside.extend(starters_data);
    // A copy that examples come from stands for the student's folder, and so do the files beside it.
    if group.doctests.is_some() {
        for file in &mut beside {
            file.path = below(folder, &file.path).unwrap_or(&file.path).to_owned();
        }
    }
    beside.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(AuthorCode { files, beside })
}

/// Returns the paths of the files that come along only because the author's copies of the students' files need them.
/// A bundle lacks those copies, so its settings list these paths.
pub fn needed_by_work(assignment: &Assignment, part: &Part) -> Vec<String> {
    let mut open = open_to_all(assignment, part);
    let commands = part.groups.iter().flat_map(|group| &group.command);
    let mut lines = commands.chain(&part.build).chain(&part.run);
    let mut files = Vec::new();
    if lines.any(|line| !MakeCall::all_in(line).is_empty()) && !part.files.is_empty() {
        files = loose::headers_of_work(assignment, &open);
    }
    let mut code_paths = part.groups.iter().filter_map(Group::code_path);
    if code_paths.any(|path| folder_of(path).is_empty() && assignment.files.contains_key(path)) {
        open.retain(|file| is_read_by_starter(assignment, part, file));
        files.extend(open);
    }
    let paths: BTreeSet<_> = files.into_iter().map(|file| file.path).collect();
    Vec::from_iter(paths)
}

/// Whether `file` is data at the top that the students' starter code names, and does not write.
fn is_read_by_starter(assignment: &Assignment, part: &Part, file: &File) -> bool {
    let known = KnownLanguages::of(&assignment.config);
    if file.path.contains('/') || known.is_source(&file.path) || products::is_compiled(file) {
        return false;
    }
    let mut is_read = part.needed_by_work.contains(&file.path);
    for starter in starter_files(assignment, part) {
        let text = decode(&starter.bytes);
        for line in text.lines() {
            if is_needed(&known, file, "", line, &[]) {
                if WRITING_SIGNS.iter().any(|sign| line.contains(sign)) {
                    return false;
                }
                is_read = true;
            }
        }
    }
    is_read
}

/// Returns the language of a group's code. Examples may stand in a text file, whose name tells of no language.
fn language_of(known: &KnownLanguages, group: &Group, file: &File) -> Option<&'static Language> {
    if group.doctests.is_some() {
        for language in known.all() {
            if language.tests().are_found_alone {
                return Some(language);
            }
        }
    }
    known.of_path(&file.path)
}

/// What decides which files lie beside a group's code.
struct Surroundings<'a> {
    group: &'a Group,
    /// The folder that holds the code.
    folder: &'a str,
    language: &'static Language,
    known: KnownLanguages,
    hidden: HiddenCode<'a>,
}

impl Surroundings<'_> {
    /// Picks from `open` the files that come with `code`, then those that any of these need, and so on.
    fn needed_by(&self, code: &[File], mut open: Vec<File>) -> Vec<File> {
        // No code asks for these first files, so there is no text that could name a secret among them.
        let comes_unasked =
            |file: &mut File| self.belongs_to_folder(file) && !self.hidden.keeps_from(file, "");
        let mut beside: Vec<_> = open.extract_if(.., comes_unasked).collect();

        let mut unread = code.to_vec();
        unread.extend(
            beside
                .iter()
                .filter(|file| self.known.is_source(&file.path))
                .cloned(),
        );
        let mut read_so_far = String::new();
        while let Some(reader) = unread.pop() {
            let text = decode(&reader.bytes);
            read_so_far += &text;
            let imports = self.language.wanted_beside(&reader);
            let is_asked_for = |file: &mut File| {
                is_needed(&self.known, file, self.folder, &text, &imports)
                    && !self.hidden.keeps_from(file, &read_so_far)
            };
            for needed in open.extract_if(.., is_asked_for) {
                if self.known.is_source(&needed.path) {
                    unread.push(needed.clone());
                }
                beside.push(needed);
            }
        }
        beside
    }

    /// Whether `file` comes along unnamed: a setting of the suite's framework, or data in the code's own folder.
    /// At the top of the assignment, or beside hidden tests, data comes along only if the code names it.
    fn belongs_to_folder(&self, file: &File) -> bool {
        let is_inside = is_in_folder(self.folder, file);
        let is_above = below(folder_of(&file.path), &format!("{}/", self.folder)).is_some();
        let is_setting = self.language.is_test_setting(file_name(&file.path))
            || self.language.is_boilerplate(&file.path);
        if self.group.suite.is_some() && is_setting && (is_above || is_inside) {
            return true;
        }
        is_inside && !self.known.is_source(&file.path) && !self.hidden.lies_in(self.folder)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Files, SETTINGS_FILE};

    const SETTINGS: &str = "format = 1\nname = 'a'\n[[part]]\nid = 'main'\n\
        [[part.group]]\nid = 'open'\npoints = 1\nsuite = 'open/test_a.py'\n\
        [[part.group]]\nid = 'secret'\npoints = 1\nhidden = true\nsuite = 'secret/test_b.py'\n";

    #[test]
    fn data_that_only_hidden_code_names_stays_behind() {
        let texts = [
            (SETTINGS_FILE, SETTINGS),
            ("open/test_a.py", "open('both.txt'); glob('*.txt')"),
            (
                "secret/test_b.py",
                "open('both.txt'); open('answers.txt')  # See conftest.py.",
            ),
            ("open/conftest.py", ""),
            ("open/answers.txt", "1"),
            ("open/both.txt", "2"),
            ("open/plain.txt", "3"),
        ];
        let files = Files::from(texts.map(|(path, text)| (path.into(), text.into())));
        let assignment = crate::assignment::of_files(files).unwrap();
        let part = &assignment.config.parts[0];
        let code = of_path(&assignment, part, &part.groups[0], "open/test_a.py").unwrap();
        let paths: Vec<_> = code.beside.iter().map(|file| file.path.as_str()).collect();
        assert_eq!(
            paths,
            ["open/both.txt", "open/conftest.py", "open/plain.txt"]
        );
    }
}
