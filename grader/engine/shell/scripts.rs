//! Whether the author's own scripts had what they need. If they had not, the failure says nothing of the student's work.

use std::sync::LazyLock;

use anyhow::{Error, Result, anyhow, bail};
use regex::Regex;

use super::tools::ensure_named_tools_ran;
use crate::assignment::author_code::{is_makefile, is_shell_script, paths_in, quotes};
use crate::languages::{self, Language, Source};
use crate::model::{File, Observation, Part};
use crate::support::paths::{file_name, stem};
use crate::support::text::{decode, one_line, pattern};

/// A larger file is data, and is not worth copying.
const MAX_SCRIPT_BYTES: usize = 1 << 20;

/// Matches what the shell, `make` or `timeout` says of a script whose interpreter it cannot start. The group is the
/// script's path.
static UNSTARTED_SCRIPT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?m)^(?:\S*sh: (?:(?:line )?\d+: )?(?:exec: )?|make(?:\[\d+\])?: |timeout: failed to run command ['‘])",
        r"([^\s:'’]*/[^\s:'’]+)['’]?: ",
        r"(?:not found|No such file or directory|cannot execute: required file not found|\S+: bad interpreter)",
    ))
});

/// One of the author's commands, with the files that it works on.
pub struct Scripts<'a> {
    pub line: &'a str,
    /// The author's files that come with this command alone.
    pub beside: &'a [File],
    pub part: &'a Part,
    pub source: &'a Source,
}

impl Scripts<'_> {
    /// Fails if `run` shows that a script of the author's lacked its interpreter or a library.
    pub fn ensure_they_ran(&self, run: &Observation) -> Result<()> {
        for stream in [&run.stderr, &run.stdout] {
            let printed = String::from_utf8_lossy(stream);
            self.ensure_interpreters(&printed)?;
            self.ensure_libraries(&printed)?;
        }
        Ok(())
    }

    /// Fails if `run` lacked a tool that one of the author's shell scripts or makefiles names.
    /// A script may do without a tool, so this is asked only of a run that has failed.
    pub fn ensure_their_tools(&self, run: &Observation) -> Result<()> {
        let mut code = String::new();
        for file in self.authors_files() {
            if is_shell_script(&file.path, &file.bytes) || is_makefile(&file.path) {
                code += &decode(&file.bytes);
                code.push('\n');
            }
        }
        ensure_named_tools_ran(&code, run)
    }

    fn authors_files(&self) -> impl Iterator<Item = File> {
        let supplied = self.source.layout.supplied.iter();
        let supplied = supplied.filter(|(_, bytes)| bytes.len() <= MAX_SCRIPT_BYTES);
        let supplied = supplied.map(|(path, bytes)| File {
            path: path.clone(),
            bytes: bytes.clone(),
        });
        self.beside.iter().cloned().chain(supplied)
    }

    fn ensure_interpreters(&self, printed: &str) -> Result<()> {
        for found in UNSTARTED_SCRIPT.captures_iter(printed) {
            let name = file_name(&found[1]);
            let is_the_script =
                |file: &File| file_name(&file.path) == name && file.bytes.starts_with(b"#!");
            let Some(script) = self.authors_files().find(is_the_script) else {
                continue;
            };
            let text = decode(&script.bytes);
            let first_line = text.split('\n').next().unwrap_or_default();
            if first_line.ends_with('\r') {
                bail!("{name} cannot be started, because it has Windows line endings");
            }
            bail!(
                "{name} cannot be started as `{}`. Its first line is `{}`: is that installed?",
                one_line(&found[1]),
                one_line(first_line)
            );
        }
        Ok(())
    }

    fn ensure_libraries(&self, printed: &str) -> Result<()> {
        for language in languages::all() {
            for library in language.lacked_libraries(printed) {
                if self.asks_for(language, library) && !self.may_be_the_work(language, library) {
                    return Err(self.lack_of(library));
                }
            }
        }
        Ok(())
    }

    fn lack_of(&self, library: &str) -> Error {
        let advice = if self.part.files.is_empty() {
            "Install it, supply it, or list it in `files` if students write it"
        } else {
            "Install it, or put it in the part's `supplied` folder"
        };
        anyhow!("the assignment's code imports `{library}`, which is not installed. {advice}")
    }

    /// Whether the command, or the author's code in `language`, names the module or file `name`.
    fn asks_for(&self, language: &Language, name: &str) -> bool {
        if paths_in(self.line).iter().any(|word| word == name) {
            return true;
        }
        let mut files = self.authors_files();
        files.any(|file| {
            // A script often has no extension.
            let may_import = language.has_extension_of(&file.path) || file.bytes.starts_with(b"#!");
            may_import && names(language, &file, name)
        })
    }

    /// Whether the student should have handed in the module `name`.
    fn may_be_the_work(&self, language: &Language, name: &str) -> bool {
        if !self.part.files.is_empty() {
            let paths = self.part.student_files();
            let mut steps = paths.flat_map(|path| path.split('/'));
            return steps.any(|step| stem(step) == name);
        }
        // Where the part lists no files, work that the author's code never names was handed in under a wrong name.
        language == self.source.language && !self.is_any_work_named(language)
    }

    fn is_any_work_named(&self, language: &Language) -> bool {
        self.source.own_files().any(|file| {
            let name = file_name(&file.path);
            self.asks_for(language, name) || self.asks_for(language, stem(name))
        })
    }
}

/// Whether `file` imports `name`, or has it in a string.
fn names(language: &Language, file: &File, name: &str) -> bool {
    let imports = language.wanted_beside(file);
    imports.iter().any(|import| stem(import) == name) || quotes(&decode(&file.bytes), name)
}
