//! Telling what a build left in the author's folder. Such a file may hold the compiled solution.

use super::makefile::{MakeCall, Makefile, default_makefile};
use super::needs::paths_in;
use crate::languages::KnownLanguages;
use crate::model::{Assignment, File, Part};
use crate::support::paths::{extension, file_name};

/// ELF, Mach-O, a Java class and an archive of objects start with these bytes.
const MAGIC_NUMBERS: [&[u8]; 4] = [
    b"\x7fELF",
    b"\xcf\xfa\xed\xfe",
    b"\xca\xfe\xba\xbe",
    b"!<arch>\n",
];
const COMPILED_EXTENSIONS: [&str; 5] = ["o", "obj", "class", "exe", "pyc"];
/// These tools skip their work, or a part of it, when they find its result.
const BUILD_TOOLS: [&str; 5] = ["cmake", "ninja", "mvn", "gradle", "javac"];

pub fn is_compiled(file: &File) -> bool {
    let has_magic = |magic: &&[u8]| file.bytes.starts_with(magic);
    // A model in Wavefront's format is text, and has the extension of an object file.
    let is_binary = file.bytes.contains(&0);
    MAGIC_NUMBERS.iter().any(has_magic)
        || (is_binary && COMPILED_EXTENSIONS.contains(&extension(&file.path).as_str()))
}

/// The name that a source shares with what is built from it: `Shelf` for `Shelf$1.class`.
pub fn base_name(path: &str) -> &str {
    file_name(path).split(['.', '$']).next().unwrap_or_default()
}

/// Whether `path` has the base name of a file that students write.
pub fn is_named_for_work(part: &Part, path: &str) -> bool {
    part.student_files()
        .any(|name| base_name(name) == base_name(path))
}

/// Whether `file` is compiled, and either holds the work or can be built anew by the shell `lines`.
/// A tool or a library that the author gives only in compiled form is neither.
pub fn is_left_by_a_build(
    assignment: &Assignment,
    part: &Part,
    lines: &[&str],
    file: &File,
) -> bool {
    if !is_compiled(file) {
        return false;
    }
    let words: Vec<_> = lines.iter().flat_map(|line| paths_in(line)).collect();
    let is_output = |pair: &[String]| pair[0] == "-o" && pair[1] == file.path;
    if is_named_for_work(part, &file.path) || words.windows(2).any(is_output) {
        return true;
    }

    let files: Vec<_> = assignment.files_in("").collect();
    let calls = lines.iter().flat_map(|line| MakeCall::all_in(line));
    let calls: Vec<_> = calls.collect();
    let is_build_tool = |word: &String| BUILD_TOOLS.contains(&word.as_str());
    let builds = !calls.is_empty() || words.iter().any(is_build_tool);
    let known = KnownLanguages::of(&assignment.config);
    let is_its_source = |other: &File| {
        known.is_source(&other.path) && base_name(&other.path) == base_name(&file.path)
    };
    if builds && (files.iter().any(is_its_source) || file_name(&file.path) == "a.out") {
        return true;
    }

    let called = calls.iter().filter_map(|call| call.makefile_among(&files));
    for makefile in called.chain(default_makefile(&files)).map(Makefile::read) {
        let wanted = makefile.wanted_for(std::slice::from_ref(&file.path));
        let is_work = |target: &String| is_named_for_work(part, target);
        if makefile.has_rule_for(&file.path) && (builds || wanted.targets.iter().any(is_work)) {
            return true;
        }
    }
    false
}
