//! Tests that are left to a tool: any command that must succeed, and pytest on a whole repository.

use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::Regex;

use super::run::{Run, helpers_of_tests};
use super::test::Test;
use crate::import::draft::Draft;
use crate::import::settings::SUPPLIED;
use crate::languages;
use crate::submission::kind::BUILD_FILES;
use crate::support::paths::{extension, file_name, stem};
use crate::support::text::{pattern, quote};

/// The folder of the tests that Classroom's Python grader finds.
const PYTEST_SUITE: &str = "pytest-suite";

/// Matches a command that installs something, or that otherwise needs the network or root.
static INSTALLS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\b(?:sudo|apt|apt-get|curl|wget|git|gh|docker|(?:pip3?|npm|yarn) (?:install|ci|i))\b")
});

/// Makes a test into a group's `command`. The repository's tests and build files are supplied with it.
pub fn command(draft: &mut Draft, test: &Test) -> Result<Run> {
    ensure!(
        !INSTALLS.is_match(&test.run),
        "its command {} needs the network or the repository's history",
        quote(&test.run)
    );
    let mut line = test.run.clone();
    let setup = test.setup().trim();
    if INSTALLS.is_match(setup) || setup.contains("${{") {
        draft.tell_left_behind(format!(
            "The setup {}: install what it installs before you grade.",
            quote(setup)
        ));
    } else if !setup.is_empty() {
        line = format!("({setup}) && ({line})");
    }

    // The other sources are what students start from, or a solution.
    let mut languages = Vec::new();
    for path in draft.original.keys().cloned().collect::<Vec<_>>() {
        if is_for_testing(&path) {
            draft.copy(&path, &format!("{SUPPLIED}/{path}"));
        } else if let Some(language) = languages::of_path(&path) {
            languages.push(language.name());
        }
    }
    Ok(Run {
        command: Some(line),
        languages_of_sources: languages,
        ..Run::default()
    })
}

/// Whether the file at `path` is the course's, by its name: a test, a script or a build file.
fn is_for_testing(path: &str) -> bool {
    let lower_case = path.to_lowercase();
    let is_build_file = BUILD_FILES.contains(&file_name(&lower_case));
    let is_script = extension(path) == "sh";
    let is_workflow = path.starts_with(".github/workflows/");
    !is_workflow && (is_build_file || is_script || lower_case.contains("test"))
}

/// Carries over the tests that Classroom's Python grader runs, as one suite in which each test earns its share.
pub fn pytest(draft: &mut Draft) -> Result<Run> {
    let named = |is_test: fn(&str) -> bool| -> Vec<String> {
        let paths = draft.original.keys();
        let is_python_test = |path: &&String| extension(path) == "py" && is_test(stem(path));
        paths.filter(is_python_test).cloned().collect()
    };
    // That grader leaves it to pytest to find the tests only if no file has a name of the first kind.
    let mut test_files = named(|stem| stem.ends_with("_test"));
    if test_files.is_empty() {
        test_files = named(|stem| stem.starts_with("test_"));
    }
    let mut needed = named(|stem| stem == "conftest");
    ensure!(
        !test_files.is_empty(),
        "the source has no file of tests for pytest"
    );
    for path in &test_files {
        needed.extend(helpers_of_tests(draft, path));
    }
    for path in test_files.iter().chain(&needed) {
        draft.copy(path, &format!("{PYTEST_SUITE}/{path}"));
    }
    Ok(Run {
        languages: &["python"],
        suite: Some(PYTEST_SUITE.into()),
        ..Run::default()
    })
}
