//! What Python does beyond its manifest.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::imports::imported_words;
use super::toolchain::PythonToolchain;
use super::{harness, interpreter, notebook, notebook_tests, traceback};
use crate::languages::exception::{self, Thrown};
use crate::languages::gathering::is_outdated;
use crate::languages::manifest::Pattern;
use crate::languages::plug_in::PlugIn;
use crate::languages::test_style::TestStyle;
use crate::languages::{BuildEnvironment, Crash, Language, Source, Toolchain};
use crate::model::cells::is_notebook;
use crate::model::names::first_name;
use crate::model::{Ending, File, Observation, Suite};
use crate::sandbox::{Executable, Streams};
use crate::support::paths::{below, folder_of, stem};
use crate::support::text::{decode, pattern};

/// A doctest's examples import too, and a string may name a module for `importlib` or `patch`.
static MODULE_IN_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?:>>>\s*(?:from|import)\s+|(?:import_module|patch|pytest_plugins)[\s=(\[]+["'])(\w+)"#,
    )
});

pub struct Python;

impl PlugIn for Python {
    fn wanted_beside(&self, _: &Language, file: &File) -> Vec<String> {
        let mut modules = imported_words(file);
        for found in MODULE_IN_TEXT.captures_iter(&decode(&file.bytes)) {
            modules.insert(found[1].to_owned());
        }
        modules.into_iter().map(|module| module + ".py").collect()
    }

    /// Python imports only from the entry's folder and below.
    fn gather(&self, language: &'static Language, entry: &File, others: &[File]) -> Source {
        let entry = &as_script(entry);
        // A notebook that the entry does not import is scratch work, and no helper.
        let may_be_module = |file: &File| {
            !is_notebook(&file.path)
                || imported_words(entry).contains(stem(&first_name(&file.path)))
        };
        let is_candidate = |file: &&File| {
            language.has_extension_of(&file.path)
                && may_be_module(file)
                && below(folder_of(&entry.path), &file.path).is_some()
                && !is_outdated(file, entry, others)
        };
        let candidates = others.iter().filter(is_candidate).map(as_script).collect();
        let needs = |file: &File, others: &[File]| {
            let words = imported_words(file);
            let is_imported = |other: &File| {
                let module = other.path.trim_end_matches("/__init__.py");
                words.contains(stem(&first_name(module)))
            };
            others.iter().map(is_imported).collect()
        };
        Source::reached(language, entry, candidates, needs)
    }

    fn crash(&self, source: Option<&Source>, observed: &Observation) -> Option<Crash> {
        let source = source?;
        let mut thrown = Thrown::in_trailer(&observed.trailer);
        if thrown.is_none() && observed.ending == Ending::Exited(1) {
            thrown = traceback::uncaught(&String::from_utf8_lossy(&observed.stderr));
        }
        let file_of = |path: &str| source.index_named(path);
        Some(exception::crash(source, &thrown?, file_of))
    }

    fn own_words(&self, _: &Language, stderr: &str) -> String {
        traceback::without_uncaught(stderr).to_owned()
    }

    fn holds_tests(&self, language: &Language, file: &File) -> bool {
        let is_named_as_test = Pattern::finds(language.tests().path.as_ref(), &file.path);
        !is_notebook(&file.path) && (is_named_as_test || notebook_tests::holds_otter_tests(file))
    }

    fn test_style(&self, _: &Language, file: &File) -> TestStyle {
        let has_test_cases = decode(&file.bytes).contains("TestCase");
        if (has_test_cases || harness::has_bare_tests(file)) && !runs_its_own_tests(file) {
            TestStyle::Framework
        } else {
            TestStyle::Driver
        }
    }

    fn framework_packages(&self, suites: &[&File]) -> Vec<&'static str> {
        let is_for_pytest =
            |file: &&File| harness::names_pytest(file) || harness::has_bare_tests(file);
        if suites.iter().any(is_for_pytest) {
            vec!["python3-pytest"]
        } else {
            Vec::new()
        }
    }

    fn has_slow_framework(&self, suite: &Suite) -> bool {
        harness::needs_pytest(&suite.code) || notebook_tests::mode_of(suite).is_some()
    }

    /// A script may import the modules and packages beside it, so those become readable too.
    fn adapt_command(&self, command: &mut Executable) {
        let mut words: Vec<_> = command.args.iter().map(PathBuf::from).collect();
        words.push(command.path.clone());
        for script in words
            .iter()
            .filter(|path| is_module(path) && path.is_file())
        {
            let Some(folder) = script.parent() else {
                continue;
            };
            command.readable.extend(importable_in(folder));
            command.listable.push(folder.to_owned());
            command.terminal = Streams::Keyboard;
            command.terminal_env = vec![interpreter::unbuffered()];
            command
                .env
                .push(("PYTHONDONTWRITEBYTECODE".into(), "1".into()));
        }
    }

    fn toolchain<'a>(
        &self,
        _: &'static Language,
        environment: BuildEnvironment<'a>,
    ) -> Result<Box<dyn Toolchain + 'a>> {
        Ok(Box::new(PythonToolchain::find(environment)?))
    }
}

/// Returns an author's notebook as its script. A student's is one already, and the build refuses a damaged one.
fn as_script(file: &File) -> File {
    if is_notebook(&file.path)
        && !notebook::is_script(&file.bytes)
        && let Ok(script) = notebook::script_of(&file.bytes)
    {
        return File {
            path: file.path.clone(),
            bytes: script.into(),
        };
    }
    file.clone()
}

fn is_module(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "py")
}

/// Returns the modules and the packages in a folder.
fn importable_in(folder: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(folder) else {
        return Vec::new();
    };
    let paths = entries.flatten().map(|entry| entry.path());
    paths
        .filter(|path| is_module(path) || path.join("__init__.py").exists())
        .collect()
}

/// Whether a file of tests is written to be run as a script, so that a framework could not run it.
/// It then starts unittest with no guard, or calls all its test functions and gives some of them arguments.
fn runs_its_own_tests(file: &File) -> bool {
    static UNGUARDED_MAIN: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)^(?:(?:sys\.)?exit\()?(?:\w+\.)?main\((.*)"));
    static TEST_FUNCTION: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)^def +(test\w*) *\(\s*(\))?"));
    let text = decode(&file.bytes);
    if text.contains("TestCase") {
        // With `exit=False`, a script's status does not tell whether its tests passed.
        let main = UNGUARDED_MAIN.captures(&text);
        return main.is_some_and(|groups| !groups[1].replace(' ', "").contains("exit=False"));
    }
    let mut takes_arguments = false;
    for groups in TEST_FUNCTION.captures_iter(&text) {
        let call = pattern(&format!(r"(?m)^[^#\n]*\b{} *\(", &groups[1]));
        // The definition itself is one of the matches.
        if call.find_iter(&text).count() < 2 {
            return false;
        }
        takes_arguments |= groups.get(2).is_none();
    }
    takes_arguments
}
