//! The packages that `setup.sh` must install for an assignment.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::assignment::author_code::{is_within, paths_in};
use crate::formats::check50::checks;
use crate::languages::FileTypes;
use crate::model::{Assignment, File, Part};
use crate::support::paths::{bare, extension};
use crate::support::text::decode;

const SCREEN_PACKAGES: [&str; 3] = ["xvfb", "fontconfig", "fonts-dejavu-core"];

/// Returns the apt packages for the students' languages, the author's programs, and the tools that commands call.
pub fn system_packages(assignment: &Assignment) -> Result<Vec<&'static str>> {
    let config = &assignment.config;
    let types = FileTypes::of(config)?;
    let mut used_languages = types.languages;
    for words in config.programs() {
        used_languages.extend(types.known.of_authors_program(&words.0[0]));
        used_languages.extend(words.0.iter().filter_map(|word| types.known.of_path(word)));
    }

    let mut packages = BTreeSet::new();
    let needs_screen = crate::languages::needs_screen(assignment);
    let suite_files = suite_files(assignment);
    for language in used_languages {
        let is_in_language = |file: &&File| language.has_extension_of(&file.path);
        let suites: Vec<_> = suite_files.iter().filter(is_in_language).collect();
        packages.extend(language.packages(&suites));
        // Nobody knows which framework a student will choose.
        let mut student_tests = config.parts.iter().flat_map(Part::student_test_names);
        if student_tests.any(|name| language.has_extension_of(name)) {
            packages.extend(language.tests().packages.iter().map(String::as_str));
        }
        if needs_screen {
            packages.extend(SCREEN_PACKAGES);
            packages.extend(language.drawing().packages.iter().map(String::as_str));
        }
    }
    for part in &config.parts {
        let of_groups = part.groups.iter().flat_map(|group| &group.command);
        for line in of_groups.chain(&part.build).chain(&part.run) {
            for word in paths_in(line) {
                packages.extend(packages_of_tool(&word));
            }
        }
    }
    if has_check50(assignment) {
        // The CS50 library is built with the system's compiler.
        packages.extend(["python3", "gcc", "libc6-dev"]);
        let files: Vec<_> = assignment.files_in("").collect();
        for tool in checks::tools(&files) {
            packages.extend(packages_of_tool(&tool));
        }
    }
    Ok(packages.into_iter().collect())
}

fn has_check50(assignment: &Assignment) -> bool {
    let mut groups = assignment.config.groups();
    groups.any(|group| group.check50.is_some())
}

fn suite_files(assignment: &Assignment) -> Vec<File> {
    let groups = assignment.config.groups();
    let suites: Vec<_> = groups
        .flat_map(|group| &group.suite)
        .map(|path| bare(path.get_ref()))
        .collect();
    let is_of_a_suite = |file: &File| suites.iter().any(|suite| is_within(suite, &file.path));
    assignment.files_in("").filter(is_of_a_suite).collect()
}

fn packages_of_tool(name: &str) -> &'static [&'static str] {
    match name {
        "make" => &["make"],
        "cmake" | "ctest" => &["cmake", "make"],
        "mvn" => &[
            "maven",
            "libsurefire-java",
            "libmaven-compiler-plugin-java",
            "libmaven-resources-plugin-java",
        ],
        "clang" => &["clang"],
        "valgrind" => &["valgrind"],
        "gradle" => &["gradle"],
        "ant" => &["ant"],
        "pytest" => &["python3-pytest"],
        _ => &[],
    }
}

/// Returns the arguments for `pip install`, quoted for `setup.sh`.
pub fn python_packages(assignment: &Assignment) -> Vec<&'static str> {
    let mut arguments = Vec::new();
    if assignment.files.contains_key("requirements.txt") {
        arguments.push(r#"-r "$assignment/requirements.txt""#);
    }
    let imports_utils = |file: File| {
        extension(&file.path) == "py" && decode(&file.bytes).contains("gradescope_utils")
    };
    if assignment.files_in("").any(imports_utils) {
        arguments.push("gradescope-utils");
    }
    if has_check50(assignment) {
        arguments.push("check50");
    }
    arguments
}
