//! Starting a student's files for a call, a driver or a suite.

use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Result, ensure};
use regex::Regex;

use crate::languages::python::imports::imported_words;
use crate::languages::python::launcher::{Launcher, Mode};
use crate::languages::python::{notebook_tests, preload};
use crate::languages::{OPTIMISED, OWN_LIMITS, Source, Variant, as_argument, preamble};
use crate::model::{AuthorCode, Ending, File, Files, Start, Suite, SuiteKind};
use crate::sandbox::Executable;
use crate::support::paths::{extension, file_name, stem};
use crate::support::text::{decode, excerpt, pattern, unmarked};

const DOCSTRINGS: &str = include_str!("runtime/docstrings.py");
const MAX_QUOTED_BYTES: usize = 600;
/// The time and the memory that a framework and its plugins take to start.
const FRAMEWORK_CPU: Duration = Duration::from_secs(2);
const FRAMEWORK_MEMORY_BYTES: u64 = 64 << 20;

pub fn needs_pytest(code: &AuthorCode) -> bool {
    if code.files.iter().any(notebook_tests::holds_otter_tests) {
        return false;
    }
    code.all().any(names_pytest) || code.files.iter().any(has_bare_tests)
}

pub fn names_pytest(file: &File) -> bool {
    let is_python = extension(&file.path) == "py";
    file_name(&file.path) == "conftest.py" || is_python && imported_words(file).contains("pytest")
}

/// Whether `file` has tests that unittest would not find: functions, or classes with no base.
pub fn has_bare_tests(file: &File) -> bool {
    static BARE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?m)^(?:(?:async +)?def +test|class +Test\w*(?:\((?:object)?\))? *:)")
    });
    static WITHOUT_PARAMETERS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)^def +test_\w*\(\)"));
    let text = decode(&file.bytes);
    // Beside unittest's classes, such a class is a mixin, and a function with parameters is a helper.
    let sign = if text.contains("TestCase") {
        &WITHOUT_PARAMETERS
    } else {
        &BARE
    };
    sign.is_match(&text)
}

/// What the runtime is to do for one start.
struct Orders<'a> {
    mode: Mode,
    /// The author's files that are laid out for it.
    files: Vec<&'a File>,
    /// The items of the preamble that the mode's module reads.
    items: Vec<String>,
}

pub fn build(
    launcher: &Launcher<'_>,
    source: &Source,
    start: &Start,
    variant: Variant,
) -> Result<Executable> {
    let no_code = AuthorCode::default();
    let orders = match start {
        Start::Main | Start::Nothing => return launcher.main(source, variant),
        Start::Call(call) => Orders {
            mode: Mode::Call,
            files: files_of(source, &no_code),
            items: vec![call.setup.clone(), call.expression.clone()],
        },
        Start::Driver(driver) => Orders {
            mode: Mode::Driver,
            files: files_of(source, driver),
            items: vec![as_argument(driver.files[0].path.clone())],
        },
        Start::Tests(suite, _) if suite.kind == SuiteKind::Examples => Orders {
            mode: Mode::Doctest,
            // The copy that examples come from may hold a solution, so it is never laid out.
            files: source.helpers_of(&suite.code),
            items: example_items(launcher, source, suite)?,
        },
        Start::Tests(suite, _) if let Some(mode) = notebook_tests::mode_of(suite) => Orders {
            mode,
            files: source.helpers_of(&suite.code),
            items: notebook_tests::items(suite, mode)?,
        },
        Start::Tests(suite, _) => Orders {
            mode: if needs_pytest(&suite.code) {
                Mode::Pytest
            } else {
                Mode::Unittest
            },
            files: files_of(source, &suite.code),
            items: test_items(suite),
        },
    };
    let first_run = match (orders.mode, start.code()) {
        (Mode::Driver | Mode::Pytest | Mode::Unittest, Some(code)) => code.files.first(),
        (Mode::Call, _) => Some(source.graded()),
        _ => None,
    };
    let is_pytest = orders.mode == Mode::Pytest;
    let mut executable = carrying_out(orders, launcher, source, variant)?;
    if is_pytest && !variant.is_trial && start.code().is_some_and(passes_alike_unrewritten) {
        let variable = ("FAIRDICE_PLAIN_ASSERTS".to_owned(), "1".into());
        executable.forking_env.push(variable);
    }
    if let Some(file) = first_run {
        preload::libraries_of(file, &mut executable);
    }
    if matches!(start, Start::Tests(..)) {
        executable.extras.runtime_cpu += FRAMEWORK_CPU;
        executable.extra_memory_bytes += FRAMEWORK_MEMORY_BYTES;
    }
    Ok(executable)
}

/// Whether a shortcut may spare pytest the rewriting of assertions, which is meant only to explain their failures.
/// Some versions of pytest change what an assertion with `:=` does.
fn passes_alike_unrewritten(code: &AuthorCode) -> bool {
    !code.all().any(|file| decode(&file.bytes).contains(":="))
}

/// The files of `code`, and the helpers that go with them.
fn files_of<'a>(source: &'a Source, code: &'a AuthorCode) -> Vec<&'a File> {
    code.files.iter().chain(source.helpers_of(code)).collect()
}

fn carrying_out(
    orders: Orders<'_>,
    launcher: &Launcher<'_>,
    source: &Source,
    variant: Variant,
) -> Result<Executable> {
    let mut authors_files = Files::new();
    for file in orders.files {
        authors_files.insert(file.path.clone(), file.bytes.clone());
    }
    let authors_paths = authors_files.keys().chain(source.layout.supplied.keys());
    let authors_paths: String = authors_paths.map(|path| format!("{path}\n")).collect();
    let kindness = match variant.retry {
        None | Some(OPTIMISED) => "",
        Some(retry) => retry,
    };
    // `runtime/fairdice_load.py` takes the first two items.
    let mut items = vec![kindness.as_bytes(), authors_paths.as_bytes()];
    items.extend(orders.items.iter().map(String::as_bytes));

    let mut executable = launcher.launched(source, orders.mode, source.graded(), variant)?;
    executable.preamble = [&*executable.preamble, &preamble(items)].concat().into();
    executable.extras.folder.add(authors_files);
    Ok(executable)
}

/// The canary's name, the files that the student's code may not read, and each file of tests.
fn test_items(suite: &Suite) -> Vec<String> {
    let mut secret_files = String::new();
    for file in &suite.code.files {
        if suite.is_hidden || imported_words(file).contains("visibility") {
            secret_files += &format!("{}\n", file.path);
        }
    }
    let mut items = vec![suite.canary(), secret_files];
    for file in &suite.code.files {
        items.push(as_argument(file.path.clone()));
    }
    items
}

/// The canary's name, the student's file that is tested, and the name and the text of each docstring.
fn example_items(launcher: &Launcher<'_>, source: &Source, suite: &Suite) -> Result<Vec<String>> {
    let copy = &suite.code.files[0];
    let name = stem(&copy.path);
    if extension(&copy.path) != "py" {
        // A text file is one docstring, which imports what it needs.
        let text = decode(&copy.bytes).replace("\r\n", "\n");
        return Ok(vec![suite.canary(), String::new(), name.into(), text]);
    }
    let namesake = source
        .own_files()
        .find(|file| stem(&source.laid_path(file)) == name);
    let tested = namesake.unwrap_or(source.graded());
    let mut items = vec![suite.canary(), source.typed_path(tested)];
    items.extend(docstrings(launcher, copy)?.into_iter().flatten());
    Ok(items)
}

/// The name and the text of each docstring in the author's `copy`.
fn docstrings(launcher: &Launcher<'_>, copy: &File) -> Result<Vec<[String; 2]>> {
    let module = stem(&copy.path);
    let key = launcher.key("docstrings").and(module).and(&copy.bytes);
    launcher.environment.cache.get_or_make(&key, || {
        let python = launcher.interpreter.executable();
        let mut job = python.job(&unmarked(&copy.bytes), OWN_LIMITS);
        job.args = vec!["-c".into(), DOCSTRINGS.into(), module.into()];
        let run = launcher.environment.sandbox.run(&job)?;
        ensure!(
            run.ending == Ending::Exited(0),
            "cannot read {}: {}",
            copy.path,
            excerpt(&run.stderr, MAX_QUOTED_BYTES)
        );
        Ok(serde_json::from_slice(&run.stdout)?)
    })
}
