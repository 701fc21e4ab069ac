//! What a file is, by its first bytes and its name.

use crate::languages::KnownLanguages;
use crate::support::paths::{extension, file_name};

/// How many of a file's first bytes `kind` needs.
pub const MAGIC_BYTES: u64 = 8;
/// The names of build tools' files, in lower case.
pub const BUILD_FILES: [&str; 4] = ["makefile", "cmakelists.txt", "pom.xml", "build.gradle"];

#[rustfmt::skip]
const PROJECT_EXTENSIONS: [&str; 38] = [
    "sln", "slnx", "vcxproj", "vcproj", "filters", "user", "suo", "sdf", "opensdf", "db", "opendb", "ncb", "pdb", "ilk",
    "obj", "o", "idb", "iobj", "ipdb", "tlog", "log", "lastbuildstate", "pch", "ipch", "recipe", "manifest", "cbp",
    "dev", "layout", "depend", "pbxproj",
    "class", "iml", "classpath", "project", "prefs", "pyc", "ctxt",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A source file or a header, in any language.
    Source,
    Zip,
    /// An executable that this system can run.
    Executable,
    ForeignExecutable,
    /// What a development tool leaves in a project.
    ProjectFile,
    /// A file that a program may read. The text describes it for a note.
    Data(&'static str),
    /// A file that is of no use. The text describes it for a note.
    Other(&'static str),
}

/// Whether a development tool left this file. The name settles that, so the file need not be opened.
pub fn is_project_file(path: &str) -> bool {
    let name = file_name(path).to_lowercase();
    let is_housekeeping =
        [".gitignore", ".gitattributes", "package.bluej"].contains(&name.as_str());
    PROJECT_EXTENSIONS.contains(&extension(path).as_str())
        || BUILD_FILES.contains(&name.as_str())
        || is_housekeeping
        || name.ends_with("filelistabsolute.txt")
        || is_left_by_build(path)
}

/// Whether an earlier build made this file. Such files hold paths of the student's machine, which would stop a build
/// here.
fn is_left_by_build(path: &str) -> bool {
    const CMAKE_FILES: [&str; 3] = [
        "CMakeCache.txt",
        "cmake_install.cmake",
        "CTestTestfile.cmake",
    ];
    const EXTENSIONS: [&str; 5] = ["d", "gch", "gcda", "gcno", "ninja"];
    CMAKE_FILES.contains(&file_name(path))
        || path.split('/').any(|folder| folder == "CMakeFiles")
        || EXTENSIONS.contains(&extension(path).as_str())
}

/// Whether a build or a program may need this file of a project's. What an earlier build made is never taken.
pub fn may_be_needed(path: &str) -> bool {
    let name = file_name(path).to_lowercase();
    let may_be_data = ["log", "db", "layout"].contains(&extension(path).as_str());
    (BUILD_FILES.contains(&name.as_str()) || may_be_data) && !is_left_by_build(path)
}

/// The kind of an executable for the given system, which is named as `std::env::consts` names systems and families.
fn executable_for(system: &str) -> Kind {
    if system == std::env::consts::OS || system == std::env::consts::FAMILY {
        Kind::Executable
    } else {
        Kind::ForeignExecutable
    }
}

/// Tells a file's kind from its path and its first bytes. `also_sources` are the extensions that the assignment
/// takes as sources, beyond those of the languages that every assignment knows.
pub fn kind(path: &str, start: &[u8], also_sources: &[String]) -> Kind {
    let extension = extension(path);
    let named_as_source =
        KnownLanguages::default().is_source(path) || also_sources.contains(&extension);
    match (start, extension.as_str()) {
        _ if is_project_file(path) => Kind::ProjectFile,
        ([0x7f, b'E', b'L', b'F', ..], _) => executable_for("linux"),
        ([b'M', b'Z', ..], _) => executable_for("windows"),
        ([0xcf, 0xfa, 0xed, 0xfe, ..] | [0xca, 0xfe, 0xba, 0xbe, ..], _) => executable_for("macos"),
        (_, "zip") => Kind::Zip,
        (_, "doc" | "docx" | "odt" | "rtf" | "pages") => Kind::Other("a Word document"),
        ([b'%', b'P', b'D', b'F', ..], _) | (_, "pdf") => Kind::Other("a PDF document"),
        // These are the first bytes of a zip, of an old Word document and of rich text.
        (
            [b'P', b'K', 3, 4, ..]
            | [0xd0, 0xcf, 0x11, 0xe0, ..]
            | [b'{', b'\\', b'r', b't', b'f', ..],
            _,
        ) if named_as_source => Kind::Other("a Word document or an archive under another name"),
        // A script in a language that the assignment does not build can still be run.
        ([b'#', b'!', ..], _) if !also_sources.contains(&extension) => executable_for("unix"),
        _ if named_as_source => Kind::Source,
        (_, "exe") => Kind::ForeignExecutable,
        (_, "rar" | "7z" | "gz" | "tgz" | "tar" | "xz" | "bz2") => {
            Kind::Other("an archive that is not a zip, so it cannot be opened")
        }
        (_, "html" | "htm") => Kind::Data("a web page or a text entry"),
        (_, "png" | "jpg" | "jpeg" | "heic" | "gif") => Kind::Data("a picture"),
        _ => Kind::Data("not a source file"),
    }
}
