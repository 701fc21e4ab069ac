//! From the words that name one of the author's programs to something that can be run.

use std::ffi::OsString;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::running::{AuthorProgram, StoredAnswers};
use super::source;
use crate::engine::prepare::Supplies;
use crate::engine::program::ProgramLoader;
use crate::engine::shell;
use crate::languages::{self, Build, FileTypes, Language, OPTIMISED, Source, Variant};
use crate::model::values::Words;
use crate::model::{Assignment, File, Part};
use crate::sandbox::{Role, make_executable};
use crate::support::cache::Key;
use crate::support::paths::{extension, write_file};
use crate::support::sync::TryMemo;

/// No interpreter takes a file with one of these extensions for its script.
const DATA_EXTENSIONS: [&str; 8] = ["txt", "csv", "json", "dat", "in", "ans", "toml", "yaml"];

/// Prepares the programs of one assignment.
pub struct AuthorPrograms<'a> {
    pub assignment: &'a Assignment,
    pub loader: ProgramLoader<'a>,
    /// The folder with a copy of the declared files, which are all that the programs may see.
    copy: TryMemo<(), PathBuf>,
    files_key: OnceLock<Key>,
}

/// The part that a reference solves. It is built as a student's work for that part would be.
#[derive(Clone, Copy)]
pub struct Solving<'s> {
    pub part: &'s Part,
    pub supplies: &'s Supplies,
    /// Whether some cases run the code without its `main`.
    pub as_library: bool,
}

/// How the author's programs are built: optimised, since they run for every student.
pub fn authors_variant() -> Variant {
    Variant {
        as_library: false,
        is_settled: true,
        retry: Some(OPTIMISED),
        ..Variant::default()
    }
}

/// Starts a key of this `kind` for what depends on the assignment's files, inside its folder and outside.
pub fn key_of_files(kind: &str, assignment: &Assignment) -> Key {
    let files = assignment.files.iter().chain(&assignment.outside_files);
    Key::new(kind).and_all(files.flat_map(|(path, bytes)| [path.as_bytes(), bytes]))
}

impl<'a> AuthorPrograms<'a> {
    pub fn new(assignment: &'a Assignment, loader: ProgramLoader<'a>) -> Self {
        Self {
            assignment,
            loader,
            copy: TryMemo::default(),
            files_key: OnceLock::new(),
        }
    }

    /// A key for what depends on the assignment's files, and on how `source` is built and run.
    pub fn key(&self, source: &Source) -> Result<Key> {
        let files_key = self
            .files_key
            .get_or_init(|| key_of_files("answer", self.assignment));
        let mut key = files_key.clone();
        (&source.files, &source.layout.handed_in).hash(&mut key);
        let toolchain = self.loader.toolchains.of(source.language)?;
        Ok(key
            .and(toolchain.identity())
            .and(self.loader.sandbox.identity()))
    }

    /// Prepares a program that is no solution. Errors call it by its `name`, such as "checker".
    pub fn prepare(&self, name: &'static str, Words(words): &Words) -> Result<AuthorProgram<'a>> {
        self.prepare_any(name, words, None)
    }

    pub fn prepare_reference(
        &self,
        Words(words): &Words,
        solving: Solving<'_>,
    ) -> Result<AuthorProgram<'a>> {
        self.prepare_any("reference", words, Some(solving))
    }

    /// The part's reference as a source, laid out as a student's work would be, and not yet built.
    pub fn reference_source(&self, part: &Part, supplies: &Supplies) -> Result<Source> {
        let Words(words) = part
            .reference
            .as_ref()
            .context("the part has no `reference`")?;
        let (Some(language), Some(entry)) =
            (self.language_of(&words[0]), self.declared_file(&words[0]))
        else {
            bail!(
                "the reference {} is not a source file in the assignment's folder",
                words[0]
            );
        };
        Ok(source::gather(
            self.assignment,
            language,
            entry,
            supplies,
            Some(part),
        ))
    }

    /// Builds the source that `words` start with, or else takes them for a command.
    fn prepare_any(
        &self,
        name: &'static str,
        words: &[String],
        solving: Option<Solving<'_>>,
    ) -> Result<AuthorProgram<'a>> {
        let as_library = solving.is_some_and(|solving| solving.as_library);
        let file = self.declared_file(&words[0]);
        // A script that names its own interpreter gets that one.
        let is_script = !as_library
            && file
                .as_ref()
                .is_some_and(|file| file.bytes.starts_with(b"#!"));
        let mut program = if !is_script && let Some(language) = self.language_of(&words[0]) {
            let entry = file.with_context(|| {
                format!("the {name} {} is not in the assignment's folder", words[0])
            })?;
            self.of_source(name, language, entry, &words[1..], solving)?
        } else {
            ensure!(
                !as_library,
                "with calls, a driver or a suite, the {name} must be a source file and not a command"
            );
            self.of_command(name, words)
                .with_context(|| format!("the {name}"))?
        };
        let executable = &mut program.executable;
        for argument in &executable.args[program.first_own_argument..] {
            if Path::new(argument).is_absolute() {
                executable.readable.push(argument.into());
            }
        }
        if self.loader.fast_paths
            && let Some(source) = &program.source
        {
            let mut key = self.key(source)?;
            (words, as_library).hash(&mut key);
            program.stored_answers = Some(StoredAnswers {
                cache: self.loader.cache,
                key,
            });
        }
        Ok(program)
    }

    /// The assignment's file that `word` names, inside its folder or outside.
    fn declared_file(&self, word: &str) -> Option<File> {
        let inside = self
            .assignment
            .files
            .get_key_value(word.trim_start_matches("./"));
        let (path, bytes) = inside.or(self.assignment.outside_files.get_key_value(word))?;
        Some(File {
            path: path.clone(),
            bytes: bytes.clone(),
        })
    }

    /// A header has no language of its own, so it gets the first that the assignment takes.
    fn language_of(&self, path: &str) -> Option<&'static Language> {
        let types = FileTypes::of(&self.assignment.config).ok()?;
        if let Some(language) = types.known.of_authors_program(path) {
            return Some(language);
        }
        if !languages::is_companion(path) {
            return None;
        }
        Some(types.languages[0])
    }

    fn of_source(
        &self,
        name: &'static str,
        language: &'static Language,
        entry: File,
        arguments: &[String],
        solving: Option<Solving<'_>>,
    ) -> Result<AuthorProgram<'a>> {
        let no_supplies = Supplies::default();
        let supplies = solving.map_or(&no_supplies, |solving| solving.supplies);
        let part = solving.map(|solving| solving.part);
        let source = source::gather(self.assignment, language, entry, supplies, part);
        let build = self.build(&source, solving)?;
        let mut executable = build
            .executable
            .map_err(|error| anyhow!("the {name} does not compile: {error}"))?;
        let first_own_argument = executable.args.len();
        executable.args.extend(self.locate_all(arguments)?);
        Ok(AuthorProgram {
            sandbox: self.loader.sandbox,
            name,
            executable,
            first_own_argument,
            graphics: languages::graphics_of(Some(&source), &self.assignment.config.limits),
            source: Some(source),
            retries: build.retries,
            stored_answers: None,
        })
    }

    fn build(&self, source: &Source, solving: Option<Solving<'_>>) -> Result<Build> {
        let mut variant = authors_variant();
        if let Some(Solving {
            part, as_library, ..
        }) = solving
        {
            if part.is_built_by_shell() && (part.run.is_some() || as_library) {
                return shell::build(self.loader, part, source, &self.assignment.config.limits);
            }
            variant.as_library = as_library;
        }
        self.loader
            .toolchains
            .of(source.language)?
            .build(source, variant)
    }

    fn of_command(&self, name: &'static str, words: &[String]) -> Result<AuthorProgram<'a>> {
        let copy = self.copy()?;
        let mut located = self.locate_all(words)?;
        let is_declared = self
            .assignment
            .files
            .contains_key(words[0].trim_start_matches("./"));
        if is_declared {
            located[0] = copy.join(&words[0]).into();
        } else if let Some(folder) = &self.assignment.folder
            && folder.join(&words[0]).is_file()
        {
            // An interpreter may be installed in the folder, as in a virtual environment.
            located[0] = folder.join(&words[0]).into();
        }
        let mut executable = languages::command(&located, &copy)?;
        executable.readable.push(copy);
        // A command is often a shell script, which starts whatever it likes.
        executable.role = Role::Tools;
        // A command that is itself one of the assignment's files is no interpreter.
        let first_own_argument = if is_declared {
            0
        } else {
            interpreters_arguments(&words[1..], &located[1..])
        };
        Ok(AuthorProgram {
            sandbox: self.loader.sandbox,
            name,
            executable,
            first_own_argument,
            graphics: languages::graphics_of(None, &self.assignment.config.limits),
            source: None,
            retries: Vec::new(),
            stored_answers: None,
        })
    }

    fn locate_all(&self, words: &[String]) -> Result<Vec<OsString>> {
        words.iter().map(|word| self.locate(word)).collect()
    }

    /// Turns a word that names a file into that file's whole path, since a program runs in a
    /// folder of its own. Any other word stays as it is.
    fn locate(&self, word: &str) -> Result<OsString> {
        let files = &self.assignment.files;
        let inside = word.trim_start_matches("./").trim_end_matches('/');
        let as_folder = format!("{inside}/");
        let is_declared =
            files.contains_key(inside) || files.keys().any(|path| path.starts_with(&as_folder));
        // A bare word such as `part1` is no path, even if a file has that name.
        if is_declared && word.contains(['.', '/']) {
            return Ok(self.copy()?.join(inside).into());
        }
        if let Some(folder) = &self.assignment.folder
            && self.assignment.outside_files.contains_key(word)
        {
            return Ok(folder.join(word).into());
        }
        Ok(word.into())
    }

    /// The folder with the copy of the assignment's files, which is written at the first need.
    fn copy(&self) -> Result<PathBuf> {
        self.copy.get((), || {
            let folder = self.loader.sandbox.folder()?.keep();
            for (path, bytes) in &self.assignment.files {
                write_file(&folder.join(path), bytes)?;
                make_executable(&folder.join(path))?;
            }
            Ok(folder)
        })
    }
}

/// How many of a command's `arguments` are an interpreter's. They end with its script, which is
/// the first path among them unless that is of a data file.
fn interpreters_arguments(arguments: &[String], located: &[OsString]) -> usize {
    let is_path =
        |(word, located): (&String, &OsString)| *located != **word || Path::new(word).is_absolute();
    let Some(first_path) = arguments.iter().zip(located).position(is_path) else {
        return 0;
    };
    let is_data = DATA_EXTENSIONS.contains(&extension(&arguments[first_path]).as_str());
    if is_data { 0 } else { first_path + 1 }
}
