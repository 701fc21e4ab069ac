//! Each top folder of `grader/` is a layer, and uses only those before it. Within a layer, files form no circle.

#[path = "layers/circles.rs"]
mod circles;
#[path = "layers/modules.rs"]
mod modules;
#[path = "layers/reading.rs"]
mod reading;

use std::fs;
use std::path::Path;

use regex::Regex;

use crate::circles::circles;

const LAYERS: [&str; 17] = [
    "support",
    "model",
    "sandbox",
    "languages",
    "formats",
    "submission",
    "assignment",
    "import",
    "packaging",
    "engine",
    "builtins",
    "classroom",
    "sync",
    "course",
    "render",
    "review",
    "cli",
];

/// Each Rust file's path below `grader/`, and its text.
fn sources() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("grader");
    let mut sources = Vec::new();
    for entry in walkdir::WalkDir::new(&root).min_depth(2) {
        let path = entry.unwrap().into_path();
        // The starters are example solutions, and no part of the grader's own code.
        let is_starter = path.starts_with(root.join("builtins/starters"));
        if path.extension() == Some("rs".as_ref()) && !is_starter {
            let name = path.strip_prefix(&root).unwrap().to_string_lossy();
            sources.push((name.replace('\\', "/"), fs::read_to_string(&path).unwrap()));
        }
    }
    sources
}

/// The later layers that a file reaches, in `use` lines or in any other path.
fn arrows_back(path: &str, text: &str) -> Vec<String> {
    let (layer, _) = path.split_once('/').unwrap();
    let position = LAYERS.iter().position(|&name| name == layer).expect(path);
    let later_layers = &LAYERS[position + 1..];

    // A path reaches the top of the crate by `crate::`, or by as many `super::` as the file is deep.
    let depth = path.trim_end_matches("/mod.rs").split('/').count();
    let pattern = format!(r"(?:crate::|(?:super::){{{depth},}})(\{{[^;]*|\w+)");
    let mut reached = Vec::new();
    for found in Regex::new(&pattern).unwrap().captures_iter(text) {
        for item in found[1].split(',') {
            let item = item.trim_matches(['{', '}', ' ', '\n']);
            let first_word = item.split("::").next().unwrap();
            if later_layers.contains(&first_word) {
                reached.push(first_word.to_owned());
            }
        }
    }
    reached
}

#[test]
fn no_arrow_points_back() {
    let sources = sources();
    for layer in LAYERS {
        let folder = format!("{layer}/");
        let has_files = sources.iter().any(|(path, _)| path.starts_with(&folder));
        assert!(has_files, "the layer {layer} has no files");
    }
    for (path, text) in sources {
        assert_eq!(arrows_back(&path, &text), [""; 0], "in {path}");
    }
}

#[test]
fn an_arrow_that_points_back_is_seen_however_it_is_written() {
    for text in [
        "use crate::cli::say;",
        "use crate::{model::Case, cli};",
        "super::super::cli::say()",
    ] {
        assert_eq!(arrows_back("engine/score.rs", text), ["cli"]);
    }
}

#[test]
fn no_files_form_a_circle() {
    let circles = Vec::from_iter(circles(&sources()));
    assert!(circles.is_empty(), "\n{}", circles.join("\n"));
}

/// The circles in a layer whose `a.rs` uses `B` from `b.rs`, given the text of its `mod.rs` and the rest of `b.rs`.
fn circles_with(parent: &str, rest_of_b: &str) -> String {
    let files = [
        ("engine/mod.rs", format!("mod a;\nmod b;\n{parent}")),
        ("engine/a.rs", "use super::b::B;\npub struct A;".into()),
        ("engine/b.rs", format!("pub struct B;\n{rest_of_b}")),
    ];
    let sources = files.map(|(path, text)| (path.to_owned(), text));
    circles(&sources).into_iter().collect()
}

#[test]
fn a_circle_is_seen_however_it_is_written() {
    for (parent, rest_of_b) in [
        ("", "use super::a::A;"),
        ("", "use crate::{\n    engine::a::{self, A as First},\n};"),
        ("", "fn f(_: super::a::A) {}"),
        ("", "use super::a;\nfn f(_: a::A) {}"),
        ("pub use self::a::A;", "use super::A;"),
        ("pub use a::*;", "use super::*;\nfn f(_: A) {}"),
    ] {
        assert_eq!(
            circles_with(parent, rest_of_b),
            "engine/a.rs uses engine/b.rs: B\nengine/b.rs uses engine/a.rs: A\n",
            "{rest_of_b}"
        );
    }
    assert_eq!(
        circles_with("pub fn run(_: a::A) {}", "use super::run;"),
        "engine/a.rs uses engine/b.rs: B\n\
         engine/b.rs uses engine/mod.rs: run\n\
         engine/mod.rs uses engine/a.rs: A\n"
    );
}

#[test]
fn a_reexport_a_comment_and_a_unit_test_make_no_circle() {
    for (parent, rest_of_b) in [
        ("pub use a::A;\npub struct Shared;", "use super::Shared;"),
        ("", "// See super::a::A."),
        (
            "",
            "#[cfg(test)]\nmod tests {\n    use crate::engine::a::A;\n}",
        ),
    ] {
        assert_eq!(circles_with(parent, rest_of_b), "", "{rest_of_b}");
    }
}

#[test]
fn the_engine_names_no_assignment_and_no_language() {
    let names = Regex::new(
        r"(?i)\b(dice|tug|rolling|python|java|cpp|cxx|gcc|clang|visual.studio)\b|c\+\+|languages::c\b",
    )
    .unwrap();
    for (path, text) in sources()
        .iter()
        .filter(|(path, _)| path.starts_with("engine/"))
    {
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        assert_eq!(
            names.find(code).map(|found| found.as_str()),
            None,
            "in {path}"
        );
    }
}

#[test]
fn the_model_touches_no_file_process_or_clock() {
    let outside = Regex::new(r"\b(fs|process|thread)::|\b(Instant|SystemTime)\b").unwrap();
    for (path, text) in sources() {
        if path.starts_with("model/") {
            assert!(!outside.is_match(&text), "in {path}");
        }
    }
}

#[test]
fn only_the_command_line_prints() {
    let printing = Regex::new(r"\be?print(ln)?!|(io|anstream)::std(out|err)\(\)").unwrap();
    for (path, text) in sources() {
        // A calibration is a test that prints its figures, and the spawner answers the grader on its standard output.
        let may_print = path.starts_with("cli/")
            || path.ends_with("calibration.rs")
            || path.ends_with("spawner.rs");
        assert!(may_print || !printing.is_match(&text), "in {path}");
    }
}
