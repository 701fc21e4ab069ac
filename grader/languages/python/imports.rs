//! What a Python file imports, and what importing it does.

use std::collections::BTreeSet;

use tree_sitter::Node;

use super::tree::parse;
use crate::languages::syntax::{self, children, nodes_in};
use crate::model::File;
use crate::support::sync::TextMemo;
use crate::support::text::unmarked;

/// Whether importing the file may do more than define things.
pub fn may_act_on_import(file: &File) -> bool {
    let bytes = unmarked(&file.bytes);
    let Some(tree) = parse(&bytes) else {
        return false;
    };
    let mut statements = children(tree.root_node()).into_iter();
    statements.any(|statement| may_act(statement, &bytes))
}

fn may_act(statement: Node<'_>, source: &[u8]) -> bool {
    match statement.kind() {
        "function_definition" | "class_definition" | "decorated_definition" => false,
        "import_statement" | "import_from_statement" | "future_import_statement" => false,
        "expression_statement" => nodes_in(statement).iter().any(|node| node.kind() == "call"),
        _ => !syntax::field_text(statement, "condition", source).contains("__name__"),
    }
}

/// Returns each step of each name that the file imports.
pub fn imported_words(file: &File) -> BTreeSet<String> {
    // Each trial of an edit asks this of the same suite again.
    static WORDS: TextMemo<BTreeSet<String>> = TextMemo::empty();
    WORDS.get(&file.bytes, || find_imported_words(file))
}

fn find_imported_words(file: &File) -> BTreeSet<String> {
    let bytes = unmarked(&file.bytes);
    let mut words = BTreeSet::new();
    let Some(tree) = parse(&bytes) else {
        return words;
    };
    for statement in nodes_in(tree.root_node()) {
        if !["import_statement", "import_from_statement"].contains(&statement.kind()) {
            continue;
        }
        for node in nodes_in(statement) {
            if node.kind() == "identifier" {
                words.insert(syntax::text(node, &bytes).into_owned());
            }
        }
    }
    words
}

/// Returns the packages that the file imports before it does anything else.
pub fn leading_imports(file: &File) -> BTreeSet<String> {
    static PACKAGES: TextMemo<BTreeSet<String>> = TextMemo::empty();
    PACKAGES.get(&file.bytes, || find_leading_imports(file))
}

fn find_leading_imports(file: &File) -> BTreeSet<String> {
    let bytes = unmarked(&file.bytes);
    let mut packages = BTreeSet::new();
    let Some(tree) = parse(&bytes) else {
        return packages;
    };
    for statement in children(tree.root_node()) {
        let modules = match statement.kind() {
            "import_statement" => children(statement),
            "import_from_statement" => Vec::from_iter(syntax::field(statement, "module_name")),
            "comment" | "future_import_statement" => continue,
            "expression_statement" if is_docstring(statement) => continue,
            _ => break,
        };
        for module in modules {
            // The text may be `numpy.linalg as la`.
            let text = syntax::text(module, &bytes);
            packages.extend(text.split(['.', ' ']).next().map(str::to_owned));
        }
    }
    packages
}

fn is_docstring(statement: Node<'_>) -> bool {
    let is_text =
        |node: &Node<'_>| node.kind().starts_with("string") || node.kind() == "escape_sequence";
    nodes_in(statement).iter().skip(1).all(is_text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_imports_before_any_other_statement_are_leading() {
        let text = "'''Lab 1.\\n'''\n# A comment.\nimport sys, numpy.linalg as la\nfrom math import re\n\
            sys.path.pop()\nimport pandas\n";
        let file = File {
            path: "main.py".into(),
            bytes: text.into(),
        };
        assert_eq!(
            Vec::from_iter(leading_imports(&file)),
            ["math", "numpy", "sys"]
        );
    }
}
