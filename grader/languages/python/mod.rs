//! Python 3.

mod constructs;
mod interpreter;
mod suite;
mod toolchain;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::Result;
use tree_sitter::Node;

use crate::languages::edits::Editing;
use crate::languages::syntax::{self, Syntax, children, descendants};
use crate::languages::{BuildEnvironment, Crash, Language, Source, Toolchain, exception};
use crate::model::names::{first_name, supersedes};
use crate::model::{File, Observation, SettingKind};
use crate::sandbox::Executable;
use crate::support::paths::{extension, file_name, folder_of, stem};
use crate::support::text::unmarked;

pub struct Python;

const MEANINGS: [(&str, &str); 3] = [
    ("EOFError", "It asks for more input than there is."),
    ("RecursionError", "Look for a recursion that never ends."),
    ("UnboundLocalError", "The variable is read before it is set."),
];

static EDITING: Editing = Editing {
    has_braces: false,
    confusions: &[
        &["and", "or"],
        &["/", "//"],
        &["*", "**"],
        &["in", "not in"],
        &["is", "=="],
        &["True", "False"],
        &["break", "continue"],
        &["min", "max"],
        &["int", "float", "round"],
        &["append", "extend"],
        &["remove", "pop"],
        &["sort", "reverse"],
        &["lower", "upper"],
        &["list", "tuple"],
        &["set", "dict.fromkeys"],
        &["any", "all"],
    ],
    conversions: &["list($)", "int($)", "$[::-1]", "[$]", "($,)", "tuple($)"],
    casts: &[],
    extremes: ["float(\"-inf\")", "float(\"inf\")"],
    printers: &["print", "input", "write"],
    line_break: "print()",
    probe_prefix: |_| "fairdice_".into(),
    probe_runtime: |_| Default::default(),
    exit_call: None,
    run_cost: 6,
    build_cost: 0,
    suite_cost: |suite| if suite::needs_pytest(suite) { 180 } else { 6 },
    sweep_gain: Some(4),
    many_steps: 200_000,
};

impl Language for Python {
    fn names(&self) -> &'static [&'static str] {
        &["Python", "python3", "py"]
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["py"]
    }

    fn settings(&self) -> &'static [(&'static str, SettingKind)] {
        &[("python", SettingKind::Text)]
    }

    fn is_entry(&self, file: &File) -> bool {
        let bytes = unmarked(&file.bytes);
        let acts = |statement: &Node<'_>| match statement.kind() {
            "expression_statement" => statement.named_child(0).is_some_and(|inner| inner.kind() == "call"),
            kind => !kind.contains("import") && !kind.ends_with("definition"),
        };
        self.parse(&bytes).is_some_and(|tree| children(tree.root_node()).iter().any(acts))
    }

    fn is_boilerplate(&self, path: &str) -> bool {
        ["__init__.py", "setup.py", "conftest.py"].contains(&file_name(path))
    }

    fn wanted_beside(&self, file: &File) -> Vec<String> {
        imported_words(file).into_iter().map(|word| word + ".py").collect()
    }

    fn gather(&self, entry: &File, others: &[File]) -> Source {
        let is_candidate = |file: &&File| {
            let is_current = !supersedes(&entry.path, &file.path)
                && !others.iter().any(|later| supersedes(&later.path, &file.path));
            extension(&file.path) == "py" && below(&file.path, entry).is_some() && is_current
        };
        Source::reached(
            &Python,
            entry,
            others.iter().filter(is_candidate).cloned().collect(),
            |file, others| {
                let words = imported_words(file);
                let is_imported = |other: &File| {
                    let path = placed_path(&other.path, entry);
                    words.contains(stem(path.trim_end_matches("/__init__.py")))
                };
                others.iter().map(is_imported).collect()
            },
        )
    }

    fn fingerprint(&self, source: &Source) -> String {
        syntax::fingerprint(source)
    }

    fn crash(&self, source: Option<&Source>, observed: &Observation) -> Option<Crash> {
        let source = source?;
        exception::crash(source, observed, |name| index_of(source, name), &MEANINGS)
    }

    fn syntax(&self) -> Option<&dyn Syntax> {
        Some(self)
    }

    fn editing(&self) -> Option<&'static Editing> {
        Some(&EDITING)
    }

    fn braces_make_sets(&self) -> bool {
        true
    }

    fn tests(&self, suite: &File) -> Vec<String> {
        suite::tests(suite)
    }

    fn packages(&self, suites: &[&File]) -> Vec<&'static str> {
        ["python3"]
            .into_iter()
            .chain(suites.iter().any(|suite| suite::needs_pytest(suite)).then_some("python3-pytest"))
            .collect()
    }

    fn adapt_command(&self, command: &mut Executable) {
        let scripts = command.args.iter().map(Path::new).chain([command.path.as_path()]);
        let folders: Vec<_> = scripts
            .filter(|path| path.extension() == Some("py".as_ref()) && path.is_file())
            .filter_map(Path::parent)
            .map(Path::to_owned)
            .collect();
        for folder in folders {
            let entries = fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path());
            command.readable.extend(
                entries.filter(|path| {
                    path.extension() == Some("py".as_ref()) || path.join("__init__.py").exists()
                }),
            );
            command.listable.push(folder);
            command.env.push(("PYTHONDONTWRITEBYTECODE".into(), "1".into()));
        }
    }

    fn toolchain<'a>(&self, environment: BuildEnvironment<'a>) -> Result<Box<dyn Toolchain + 'a>> {
        Ok(Box::new(toolchain::PythonToolchain::find(environment)?))
    }
}

/// `path` from the folder of `entry`.
fn below<'a>(path: &'a str, entry: &File) -> Option<&'a str> {
    match folder_of(&entry.path) {
        "" => Some(path),
        folder => path.strip_prefix(folder)?.strip_prefix('/'),
    }
}

/// Where a file is put: as beside `entry`, without a number that a platform added.
fn placed_path(path: &str, entry: &File) -> String {
    let path = below(path, entry)
        .filter(|path| !path.starts_with('/') && !path.contains("../"))
        .unwrap_or(file_name(path));
    format!("{}{}.py", path.trim_end_matches(file_name(path)), stem(&first_name(path)))
}

fn index_of(source: &Source, module: &str) -> Option<usize> {
    source.files.iter().position(|file| placed_path(&file.path, source.main()) == module)
}

/// Each part of each imported name.
fn imported_words(file: &File) -> BTreeSet<String> {
    let bytes = unmarked(&file.bytes);
    let Some(tree) = Python.parse(&bytes) else { return BTreeSet::new() };
    let imports =
        descendants(tree.root_node()).0.into_iter().filter(|node| node.kind().starts_with("import_"));
    let names = imports.flat_map(|import| descendants(import).0).filter(|node| node.kind() == "identifier");
    names.map(|name| syntax::text(name, &bytes).into_owned()).collect()
}
