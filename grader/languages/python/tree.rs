//! The syntax tree of a text in Python.

use tree_sitter::Tree;

use crate::languages::syntax;

pub fn parse(source: &[u8]) -> Option<Tree> {
    syntax::parse(tree_sitter_python::LANGUAGE.into(), source)
}

/// Returns `None` if any of `code` is not Python, as far as our grammar knows.
pub fn parse_strictly(code: &str) -> Option<Tree> {
    parse(code.as_bytes()).filter(|tree| !tree.root_node().has_error())
}
