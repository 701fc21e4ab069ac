//! Keeping a model solution that lies beside a driver or a suite away from students' programs.
//!
//! A part's `files` and `reference` say what the solution is. Without `files`, the author's code is
//! run with nothing handed in. If nothing is missing then, a file beside that code is a solution.

use std::hash::Hash;
use std::sync::{Arc, LazyLock};

use anyhow::{Result, bail};
use regex::Regex;

use super::supplies::Supplies;
use crate::engine::author_program::AuthorPrograms;
use crate::engine::execute::{for_invocation, language_of_code};
use crate::engine::intake::layout::{HandedIn, lay_out};
use crate::engine::suite::Results;
use crate::languages::{Language, OWN_LIMITS, Source, Variant, is_companion};
use crate::model::{File, Invocation, Observation, Part, Selection, Start, SuiteKind};
use crate::sandbox::Limits;
use crate::support::paths::file_name;
use crate::support::text::{decode, pattern};

/// Matches the name of a file that is likely to help the tests, and so to be no solution.
static HELPER_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)help|util|common|fixture|support|^base|mock|check"));
/// Matches the text of a file that uses a test framework.
static HELPER_TEXT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)unittest|pytest|junit|gtest|doctest|catch_"));

/// A program of one empty file. It has a name that students hand in, or one that no test imports.
pub fn empty_program(language: &'static Language, part: &Part, supplies: &Supplies) -> Source {
    let required_name = part
        .files
        .iter()
        .find(|name| language.has_extension_of(name));
    let path = match required_name {
        Some(name) => name.clone(),
        None => format!("nothing_handed_in.{}", language.extensions()[0]),
    };
    let file = File {
        path,
        bytes: Vec::new(),
    };
    let source = supplies.program(language, &file, &[]);
    lay_out(source, &HandedIn::default(), None, supplies)
}

/// Takes the model solution out of the files that `start` brings along, if one is among them.
pub fn without_model(
    programs: &AuthorPrograms<'_>,
    part: &Part,
    supplies: &Supplies,
    start: Start,
) -> Result<Start> {
    let (Some(code), Some(language)) = (start.code(), language_of_code(&start)) else {
        return Ok(start);
    };
    let candidates: Vec<_> = code
        .beside
        .iter()
        .filter(|file| supplies.known.is_source(&file.path) && may_be_model(file, language))
        .collect();
    let has_no_framework =
        matches!(&start, Start::Tests(suite, _) if suite.kind != SuiteKind::Framework);
    if !part.files.is_empty() || has_no_framework || candidates.is_empty() {
        return Ok(start);
    }
    if !needs_no_student(programs, &empty_program(language, part, supplies), &start)? {
        return Ok(start);
    }
    let model = likeliest_model(candidates)?;
    let mut code = code.clone();
    code.beside.retain(|file| file != model);
    match &start {
        Start::Tests(suite, _) => {
            let suite = suite.with_code(code);
            Ok(Start::Tests(Arc::new(suite), Selection::ALL))
        }
        _ => Ok(Start::Driver(Arc::new(code))),
    }
}

fn may_be_model(file: &File, language: &Language) -> bool {
    let is_setting =
        language.is_test_setting(file_name(&file.path)) || language.is_boilerplate(&file.path);
    !is_setting && !language.holds_tests(file)
}

/// Whether, with an `empty` program, a driver builds and loads, or most of a suite's tests pass.
fn needs_no_student(programs: &AuthorPrograms<'_>, empty: &Source, start: &Start) -> Result<bool> {
    let mut key = programs.key(empty)?.and("needs no student");
    start.hash(&mut key);
    programs.loader.cache.get_or_make(&key, || {
        let Some(observed) = run_with(programs, empty, start)? else {
            return Ok(false);
        };
        let Start::Tests(suite, _) = start else {
            return Ok(!observed.trailer.ends_while_loading());
        };
        let results = Results::read(suite, observed);
        Ok(2 * results.passes() > results.found.len())
    })
}

/// Runs the driver or the suite of `start` on `source`. Returns `None` if they do not build.
fn run_with(
    programs: &AuthorPrograms<'_>,
    source: &Source,
    start: &Start,
) -> Result<Option<Observation>> {
    let variant = Variant {
        as_library: true,
        is_settled: true,
        ..Variant::default()
    };
    let toolchain = programs.loader.toolchains.of(source.language)?;
    let mut executables = toolchain.harness(source, std::slice::from_ref(start), variant)?;
    let Ok(executable) = executables.remove(0) else {
        return Ok(None);
    };
    let time = programs.assignment.config.limits.compile_seconds.duration();
    let limits = Limits {
        cpu: time,
        wall: time,
        ..OWN_LIMITS
    };
    let invocation = Invocation {
        start: start.clone(),
        ..Invocation::default()
    };
    let job = for_invocation(executable.job(b"", limits), &invocation, &Arc::default());
    Ok(Some(programs.loader.sandbox.run(&job)?))
}

/// The one file that is neither written like a helper of tests nor a header beside a source.
fn likeliest_model(mut candidates: Vec<&File>) -> Result<&File> {
    rule_out(&mut candidates, |file| {
        HELPER_TEXT.is_match(&decode(&file.bytes))
    });
    rule_out(&mut candidates, |file| {
        HELPER_NAME.is_match(file_name(&file.path))
    });
    rule_out(&mut candidates, |file| is_companion(&file.path));
    if let [model] = candidates[..] {
        return Ok(model);
    }
    let paths: Vec<_> = candidates.iter().map(|file| file.path.as_str()).collect();
    bail!(
        "it needs no work of a student's, so one of {} is a solution. \
         Name what students hand in under the part's `files`",
        paths.join(", ")
    )
}

/// Drops the candidates that look like helpers, unless that would leave none.
fn rule_out(candidates: &mut Vec<&File>, is_helper: impl Fn(&File) -> bool) {
    if !candidates.iter().all(|file| is_helper(file)) {
        candidates.retain(|file| !is_helper(file));
    }
}
