//! The files that students get from the assignment's own folder, where they lie among the author's secrets.
//!
//! Only a part with `files` gets any, since nothing else tells the author's solution from what is given.

use super::makefile::{MakeCall, Makefile, is_makefile};
use super::needs::{has_any, is_within, paths_in, places_in, with_needs};
use super::products::{base_name, is_compiled, is_left_by_a_build, is_named_for_work};
use super::reach::Reach;
use super::secrecy::{open_to_all, starter_files};
use crate::languages::{self, KnownLanguages, is_companion};
use crate::model::{Assignment, File, Files, Group, Part, STARTER_FOLDER};
use crate::support::paths::{bare, extension, file_name, folder_of, stem};

/// The value of `supplied` that stands for the assignment's own folder.
pub const OWN_FOLDER: &str = ".";
/// A file with one of these in its path is taken for a secret, unless a command names it.
const SECRET_WORDS: [&str; 5] = ["solution", "soln", "answer", "secret", "hidden"];
const LIBRARY_EXTENSIONS: [&str; 3] = ["a", "o", "so"];

pub fn supplies_own_folder(part: &Part) -> bool {
    let folder = part.supplied.as_ref();
    folder.is_some_and(|folder| folder.get_ref() == OWN_FOLDER)
}

/// Returns what `supplied = "."` stands for, and what is needed by the part's `build` and `run`, and by the
/// commands that run students' own tests.
pub fn loose_supplies(assignment: &Assignment, part: &Part) -> Vec<File> {
    let mut lines: Vec<_> = part.build.iter().chain(&part.run).collect();
    lines.extend(commands_for_student_tests(part));
    if part.files.is_empty() || (lines.is_empty() && !supplies_own_folder(part)) {
        return Vec::new();
    }
    let mut open = open_to_all(assignment, part);
    open.retain(|file| !is_work(assignment, file) && !is_output(assignment, part, file));
    if let Some(folder) = &part.supplied {
        let supplied: Vec<_> = assignment.files_in(folder.get_ref()).collect();
        open.retain(|file| supplied.iter().all(|other| other.path != file.path));
    }

    let mut files = Vec::new();
    for line in lines {
        files.extend(needed_by_line(assignment, line, &open));
    }
    if supplies_own_folder(part) {
        let secrets = needed_only_in_secret(assignment, &open);
        open.retain(|file| !secrets.contains(file) && may_come_unnamed(assignment, part, file));
        files.extend(open);
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
    files.dedup();
    files
}

/// Students get the supplied files, so a hidden group's command is not among these.
fn commands_for_student_tests(part: &Part) -> impl Iterator<Item = &String> {
    let is_wanted = |group: &&Group| group.student_tests.is_some() && !group.hidden;
    let of_groups = part
        .groups
        .iter()
        .filter(is_wanted)
        .flat_map(|group| &group.command);
    of_groups.chain(part.withheld.iter().flat_map(|group| &group.command))
}

/// Picks from `open` what a group's command `line` needs for `make`, unless a makefile is supplied.
pub fn for_make_in_command(
    assignment: &Assignment,
    part: &Part,
    line: &str,
    open: &[File],
) -> Vec<File> {
    let folders = part.supplied.iter();
    let supplied = folders.flat_map(|folder| assignment.files_in(folder.get_ref()));
    let supplied: Vec<_> = supplied.collect();
    let has_makefile = |call: &MakeCall| call.makefile_among(&supplied).is_some();
    if part.files.is_empty() || MakeCall::all_in(line).iter().any(has_makefile) {
        return Vec::new();
    }
    let mut files = needed_by_make(assignment, line, open);
    files.retain(|file| !is_work(assignment, file));
    files
}

/// Returns the assignment's own files, without those that a supplied file stands in for.
pub fn not_replaced(assignment: &Assignment, part: &Part) -> Files {
    let folders = part.supplied.iter();
    let supplied = folders.flat_map(|folder| assignment.files_in(folder.get_ref()));
    let mut files = assignment.files.clone();
    for file in supplied {
        let is_rival = |path: &str| {
            is_makefile(path) && is_makefile(&file.path) && folder_of(path) == folder_of(&file.path)
        };
        files.retain(|path, _| *path != file.path && !is_rival(path));
    }
    files
}

/// Drops from `open` each file that could be a solution, and each that a supplied file stands in for.
pub fn keep_those_that_may_be_given(assignment: &Assignment, part: &Part, open: &mut Vec<File>) {
    let folders = part.supplied.iter().filter(|_| !supplies_own_folder(part));
    let supplied = folders.flat_map(|folder| assignment.files_in(folder.get_ref()));
    let supplied_paths: Vec<_> = supplied.map(|file| file.path).collect();
    open.retain(|file| {
        let may_be_a_solution = part.files.is_empty()
            || is_work(assignment, file)
            || has_secret_name(file)
            || is_beside_program(assignment, file);
        !may_be_a_solution && !supplied_paths.contains(&file.path)
    });
}

/// Whether `file` is one that students write for any part, or a copy of a reference.
fn is_work(assignment: &Assignment, file: &File) -> bool {
    let is_reference = |path: &str| assignment.files.get(bare(path)) == Some(&file.bytes);
    assignment.config.parts.iter().any(|part| {
        let has_name = |name: &String| file_name(name) == file_name(&file.path);
        part.files.iter().any(has_name)
            || part.student_test_names().any(has_name)
            || part.reference.iter().any(|words| is_reference(&words.0[0]))
    })
}

/// Whether the part's commands may have made `file` in the author's folder.
fn is_output(assignment: &Assignment, part: &Part, file: &File) -> bool {
    let commands = part.groups.iter().flat_map(|group| &group.command);
    let lines = part.build.iter().chain(&part.run).chain(commands);
    let lines: Vec<_> = lines.map(String::as_str).collect();
    let is_library = LIBRARY_EXTENSIONS.contains(&extension(&file.path).as_str());
    let is_program = is_compiled(file) && !is_library;
    if is_program || is_left_by_a_build(assignment, part, &lines, file) {
        return true;
    }
    let is_written_by = |line: &&str| {
        let words = paths_in(&line.replace('>', " -o "));
        let is_after_option = |pair: &[String]| ["-o", "-jar"].contains(&pair[0].as_str());
        words
            .windows(2)
            .any(|pair| is_after_option(pair) && pair[1] == file.path)
    };
    // The work may be translated into another language, or packed into a jar.
    let is_code = KnownLanguages::of(&assignment.config).is_source(&file.path)
        || extension(&file.path) == "jar";
    let is_translated = is_code && !is_companion(&file.path) && is_named_for_work(part, &file.path);
    is_translated || lines.iter().any(is_written_by)
}

/// Whether `supplied = "."` covers `file`. A group's code comes with that group alone.
fn may_come_unnamed(assignment: &Assignment, part: &Part, file: &File) -> bool {
    let has_other_job = |group: &Group| {
        let Some(code) = group.code_path() else {
            return false;
        };
        let is_beside_hidden = group.hidden && is_within_subfolder(folder_of(code), file);
        is_within(code, &file.path) || is_beside_hidden
    };
    let is_for_authors = ["programs", STARTER_FOLDER]
        .iter()
        .any(|folder| is_within(folder, &file.path));
    // A file such as `stack.c.old` or `stack_done.c` is likely to be a copy of the work.
    let is_variant = |name: &String| {
        let rest = file_name(&file.path).strip_prefix(base_name(name));
        let is_marked = rest.is_some_and(|rest| rest.starts_with(['.', '_', '-', ' ']));
        let has_extension = file.path.contains(&format!(".{}", extension(name)));
        is_marked && has_extension && !file.path.to_lowercase().contains("test")
    };
    !is_for_authors
        && !is_beside_program(assignment, file)
        && !has_secret_name(file)
        && !part.files.iter().any(is_variant)
        && !assignment.config.groups().any(has_other_job)
}

/// Whether `file` shares a subfolder with the reference or another of the author's programs.
fn is_beside_program(assignment: &Assignment, file: &File) -> bool {
    let mut programs = assignment.config.programs();
    programs.any(|words| is_within_subfolder(folder_of(bare(&words.0[0])), file))
}

fn is_within_subfolder(folder: &str, file: &File) -> bool {
    !folder.is_empty() && is_within(folder, &file.path)
}

fn has_secret_name(file: &File) -> bool {
    let path = file.path.to_lowercase();
    // Data is often called the reference too, and is no secret.
    let is_a_reference = stem(&path) == "reference" && languages::of_path(&path).is_some();
    is_a_reference || has_any(&path, &SECRET_WORDS)
}

/// Picks from `open` what the hidden groups and the author's programs need, and nothing visible does.
fn needed_only_in_secret(assignment: &Assignment, open: &[File]) -> Vec<File> {
    let known = KnownLanguages::of(&assignment.config);
    let all: Vec<_> = assignment.files_in("").collect();
    let files_at = |path: &str| {
        let mut files = all.clone();
        files.retain(|file| is_within(bare(path), &file.path));
        files
    };
    let mut secret = Vec::new();
    let mut visible = Vec::new();
    for word in assignment.config.programs().flat_map(|words| &words.0) {
        secret.extend(files_at(word));
    }
    for part in &assignment.config.parts {
        visible.extend(starter_files(assignment, part));
        // A reference needs the same headers and data as the students' work does. Its other sources are its own.
        if let Some(words) = &part.reference {
            let needed = with_needs(assignment, files_at(&words.0[0]), open);
            let is_shared = |file: &File| is_companion(&file.path) || !known.is_source(&file.path);
            visible.extend(needed.into_iter().filter(is_shared));
        }
        for group in &part.groups {
            let readers = if group.hidden {
                &mut secret
            } else {
                &mut visible
            };
            if let Some(path) = group.code() {
                readers.extend(files_at(path.get_ref()));
            }
            if let Some(line) = &group.command {
                readers.extend(places_in(line).iter().flat_map(|path| files_at(path)));
                readers.extend(needed_by_make(assignment, line, &all));
                let reach = Reach::of(&known, &assignment.files, [line]);
                readers.extend(
                    all.iter()
                        .filter(|file| reach.is_meant(&file.path))
                        .cloned(),
                );
            }
        }
    }
    let visible = with_needs(assignment, visible, open);
    let mut secret = with_needs(assignment, secret, open);
    secret.retain(|file| !visible.contains(file));
    secret
}

/// Picks from `open` the files that `line` names, with what these and its runs of `make` need.
fn needed_by_line(assignment: &Assignment, line: &str, open: &[File]) -> Vec<File> {
    let paths = places_in(line);
    let named = open.iter().filter(|file| paths.contains(&file.path));
    let mut unnamed = open.to_vec();
    unnamed.retain(|file| !has_secret_name(file));
    let mut files = with_needs(assignment, named.cloned().collect(), &unnamed);
    files.extend(needed_by_make(assignment, line, open));
    files
}

/// Picks from `open` the makefile of each run of `make` in `line`, and what the rules of its goals name.
/// The sources of other goals stay behind, since they may be the solutions of other exercises.
fn needed_by_make(assignment: &Assignment, line: &str, open: &[File]) -> Vec<File> {
    let known = KnownLanguages::of(&assignment.config);
    let mut files = Vec::new();
    for call in MakeCall::all_in(line) {
        let Some(makefile) = call.makefile_among(open) else {
            continue;
        };
        let wanted = Makefile::read(makefile).wanted_for(&call.goals);
        let is_goal = |file: &File| call.goals.iter().any(|goal| goal == base_name(&file.path));
        let is_wanted = |file: &&File| {
            let is_built = known.is_source(&file.path) && wanted.has_product_of(&file.path);
            let is_named = wanted.targets.contains(&file.path) || wanted.words.contains(&file.path);
            let is_secret =
                has_secret_name(file) && !is_goal(file) && !is_for_hidden_goal(&call, file);
            (is_built || is_named) && !is_secret
        };
        files.push(makefile.clone());
        files.extend(open.iter().filter(is_wanted).cloned());
        files.extend(headers_of_work(assignment, open));
    }
    let mut includable = open.to_vec();
    includable.retain(|file| {
        let is_other_source = known.is_source(&file.path) && !is_companion(&file.path);
        !is_other_source && !has_secret_name(file)
    });
    with_needs(assignment, files, &includable)
}

/// Picks from `open` the headers that the students' work includes, as the author's copies of that work show.
/// A makefile's rules often name no header at all.
pub fn headers_of_work(assignment: &Assignment, open: &[File]) -> Vec<File> {
    let mut headers = open.to_vec();
    headers.retain(|file| {
        is_companion(&file.path) && !has_secret_name(file) && !is_beside_program(assignment, file)
    });
    let mut work: Vec<_> = assignment.files_in("").collect();
    let parts = &assignment.config.parts;
    let is_listed = |file: &File| {
        parts
            .iter()
            .any(|part| part.needed_by_work.contains(&file.path))
    };
    work.retain(|file| is_work(assignment, file) || (is_listed(file) && headers.contains(file)));
    let mut needed = with_needs(assignment, work, &headers);
    needed.retain(|file| !is_work(assignment, file));
    needed
}

/// Whether `file` is called hidden or secret, and so is one of the goals, as in `make run_hidden`.
fn is_for_hidden_goal(call: &MakeCall, file: &File) -> bool {
    let is_called_so = |name: &str| name.contains("hidden") || name.contains("secret");
    is_called_so(&file.path) && call.goals.iter().any(|goal| is_called_so(goal))
}
