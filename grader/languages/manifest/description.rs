//! The part of a manifest that describes a language's files, values, tests and errors.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::editing::Editing;
use super::pattern::Pattern;
use super::tools::ToolchainRecipe;
use super::tracing::Tracing;
use crate::model::SettingKind;
use crate::model::literal::Braces;

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Manifest {
    pub name: String,
    /// Other spellings that `assignment.toml` may use.
    pub other_names: Vec<String>,
    /// Languages are listed by this number, and those without one come last.
    pub rank: Option<u32>,
    /// An assignment that names no language takes this one.
    pub is_default: bool,
    /// Its files are sources to every assignment. Another language's are data, unless the assignment takes it.
    pub is_known_everywhere: bool,
    /// The extensions of files that can be a program, in lower case and the usual one first.
    pub extensions: Vec<String>,
    /// The extensions of files that only serve others, such as headers.
    pub companion_extensions: Vec<String>,
    /// The languages whose drivers and suites can be linked with a program in this one.
    pub links_with: Vec<String>,
    /// Its toolchain can build a program that reports its own misuse of memory.
    pub has_memory_checks: bool,
    /// Debian's packages for its tools.
    pub packages: Vec<String>,
    /// The tools that an author's shell command gets from its toolchain, so that they need not be on the `PATH`.
    pub lent_tools: Option<Pattern>,
    /// Its keys in `[build]`.
    pub settings: BTreeMap<String, SettingKind>,
    pub program: Program,
    pub values: Values,
    pub tests: Tests,
    pub errors: Errors,
    pub outline: Outlining,
    pub drawing: Drawing,
    /// Without this table, no repair is searched for.
    pub edits: Option<Editing>,
    /// Without this table, its programs have no trace.
    pub trace: Option<Tracing>,
    /// The ways to build and run a program. The first whose tools are installed is used.
    pub toolchain: Vec<ToolchainRecipe>,
}

/// How a program's files are found among those that were handed in.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Program {
    /// A program can start in a file that has this text. Without it `queries/entry.scm` decides, or else the extension.
    pub entry: Option<Pattern>,
    pub sources: Sources,
    /// Its group `name` is the path, or the stem, of a file that this file imports. Without it, any word may be one.
    pub import: Option<Pattern>,
    /// The stems of the files that stand for their folder in an import.
    pub folder_files: Vec<String>,
    /// The names of the files that a development tool adds to every project.
    pub boilerplate: Option<Pattern>,
    /// The names of the files that stand at the top of a project. A program's sources are those below the nearest.
    pub project_file: Option<Pattern>,
    /// Its tools start a program at the top of its project, and not in the folder of its sources.
    pub starts_at_top: bool,
    /// The name of the file in which a new project starts.
    pub usual_entry: Option<String>,
    /// It splits a file into the pieces that `declarations.rs` reads. With it, a file that has an entry point of its
    /// own may still serve another program.
    pub pieces: Option<Pattern>,
    /// A program that starts and does nothing. `{name}` is its file's stem.
    pub idle: Option<String>,
}

/// Which files make up a program, beside the one that it starts in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sources {
    /// Those that it imports.
    #[default]
    Imported,
    /// All in its folder.
    Folder,
    /// All in its folder and below.
    Tree,
}

/// The signs of a program that draws.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Drawing {
    /// A source with this text may need the machine's fonts.
    pub pictures: Option<Pattern>,
    /// A source with this text may open a window.
    pub windows: Option<Pattern>,
    /// A program writes this to standard error if the machine cannot give it a window.
    pub no_window: Option<Pattern>,
    /// Debian's packages that windows need, beside the screen itself.
    pub packages: Vec<String>,
}

/// How the values that calls return are compared.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Values {
    pub braces: Braces,
    /// A whole number may stand for a truth value or a character.
    pub has_numeric_truths: bool,
}

/// What its test frameworks do.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Tests {
    /// They look for tests in a file whose path has this.
    pub path: Option<Pattern>,
    /// They look for tests in a file that has this text.
    pub text: Option<Pattern>,
    /// The names of the files from which they take settings and hooks. Only the author's count.
    pub settings: Vec<String>,
    /// They pick up by themselves each file whose path, from the folder that a command starts in, has this.
    /// A student's such file is left out of a part with a `command`, unless the part names it.
    pub picked_up: Option<Pattern>,
    /// Like `picked_up`, for the programs that they build on the side. These stay if the part names no files.
    pub picked_up_programs: Option<Pattern>,
    /// They can list a suite's tests without a program to test.
    pub are_found_alone: bool,
    pub meddling: Vec<Meddling>,
    /// A student's tests that have this text look at how the tested code is written, and not at what it does.
    pub reads_code: Option<Pattern>,
    /// A comment on a line of its own, with `{text}` for its words.
    pub comment: Option<String>,
    /// The shell command that runs a student's own tests, in a language that has no suites. `{tests}` is their file.
    pub command: Option<String>,
    /// Debian's packages for the frameworks that a student's own tests may use.
    pub packages: Vec<String>,
}

/// Source that only makes sense as a way to work against a suite.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Meddling {
    pub sign: Pattern,
    /// What such source does, as a verb and its object.
    pub does: String,
}

/// How its runtime tells of an exception that ends a program.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Errors {
    /// Each finds such a report in standard error, with the groups `kind` and `message`.
    pub uncaught: Vec<Pattern>,
    /// What an exception is called if its report names no `kind`.
    pub unnamed_kind: String,
    /// It finds each `file` and `line` of the report's stack, the innermost first.
    pub frame: Option<Pattern>,
    /// It matches `KIND: MESSAGE` where the program ran out of memory.
    pub out_of_memory: Option<Pattern>,
    /// Each finds the `name` of a tool that the interpreter was asked to run, where that is not installed.
    pub lacked_tool: Vec<Pattern>,
    /// Each finds the `name` of a library or top-level module that an import did not find.
    pub lacked_library: Vec<Pattern>,
    pub known: Vec<KnownException>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownException {
    /// It matches `KIND: MESSAGE`.
    pub when: Pattern,
    /// The id of the mistake, as docs/json.md lists them.
    pub mistake: String,
    /// A sentence that explains it to a beginner.
    pub meaning: Option<String>,
    /// It means that the program asked for more input than there is.
    #[serde(default)]
    pub is_end_of_input: bool,
}

/// What the rules must know beside `queries/outline.scm`.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Outlining {
    /// A method reaches its class's members by their bare names.
    pub has_implicit_receiver: bool,
    /// Two functions may share a name, and differ in their parameters.
    pub has_overloads: bool,
    /// A function's name may hold `<...>`, which is no part of it for a rule.
    pub has_type_arguments: bool,
    /// The keyword for a method's own object, if there is one.
    pub own_object: Option<String>,
    /// What is cut out of a type before it is compared with another.
    pub type_noise: Option<Pattern>,
    /// What is cut out of an imported name.
    pub import_noise: Option<Pattern>,
    /// Methods of its library, beside those that most libraries have.
    pub library_methods: Vec<String>,
}
