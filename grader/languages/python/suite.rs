//! The tests of a unittest or pytest suite, read from its source, since it cannot be imported without a solution.

use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use crate::languages::python::{Python, imported_words};
use crate::languages::syntax::{self, Syntax, children, field, field_text};
use crate::model::File;
use crate::support::text::unmarked;

/// As pytest names them: `function` or `Class::method`. One with parameters is a single test.
pub fn tests(suite: &File) -> Vec<String> {
    found(suite).into_iter().map(|(name, _)| name).collect()
}

pub fn needs_pytest(suite: &File) -> bool {
    imported_words(suite).contains("pytest") || found(suite).iter().any(|(_, has_fixtures)| *has_fixtures)
}

/// Each with whether it takes fixtures.
fn found(suite: &File) -> Vec<(String, bool)> {
    let source = unmarked(&suite.bytes);
    let Some(tree) = Python.parse(&source) else { return Vec::new() };
    let (mut tests, mut classes) = (Vec::new(), HashMap::<String, (bool, Vec<(String, bool)>)>::new());
    let test = |node: Node<'_>, own_parameters: usize| {
        let name = field_text(node, "name", &source);
        let is_patched = node.parent().is_some_and(|parent| parent.kind() == "decorated_definition");
        let has_fixtures = !is_patched && children(field(node, "parameters")?).len() > own_parameters;
        (node.kind() == "function_definition" && name.starts_with("test")).then_some((name, has_fixtures))
    };
    for node in definitions(tree.root_node(), &source) {
        tests.extend(test(node, 0));
        let Some(body) = field(node, "body").filter(|_| node.kind() == "class_definition") else { continue };
        let name = field_text(node, "name", &source);
        let (mut is_test, mut methods) = (name.starts_with("Test"), Vec::new());
        for base in field(node, "superclasses").map(children).unwrap_or_default() {
            let base = syntax::text(base, &source);
            let (base_is_test, inherited) =
                classes.get(&*base).cloned().unwrap_or((base.contains("Test"), Vec::new()));
            is_test |= base_is_test;
            methods.extend(inherited);
        }
        methods.extend(definitions(body, &source).filter_map(|method| test(method, 1)));
        tests.extend(
            methods
                .iter()
                .filter(|_| is_test)
                .map(|(method, fixtures)| (format!("{name}::{method}"), *fixtures)),
        );
        classes.insert(name, (is_test, methods));
    }
    let mut seen = HashSet::new();
    tests.retain(|(name, _)| seen.insert(name.clone()));
    tests
}

/// The functions and classes of a block, but for fixtures and those that are always skipped.
fn definitions<'t>(block: Node<'t>, source: &[u8]) -> impl Iterator<Item = Node<'t>> {
    let is_left_out = move |part: &Node<'_>| {
        let decorator = syntax::text(*part, source);
        part.kind() == "decorator"
            && ["skip", "fixture"]
                .iter()
                .any(|word| decorator.split('(').next().unwrap_or_default().trim().ends_with(word))
    };
    let kept = children(block).into_iter().filter(move |node| !children(*node).iter().any(is_left_out));
    kept.map(|node| field(node, "definition").unwrap_or(node))
        .filter(|node| node.kind().ends_with("_definition"))
}
