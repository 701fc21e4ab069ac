//! The syntax tree of a C or C++ file.

use tree_sitter::Node;

use crate::languages::c::tokens::{self, Kind};
use crate::languages::c::{Dialect, grammar_gaps};
use crate::languages::syntax::{self, field};

/// The tree of `source`, in which every byte has the same place as in `source`.
pub fn parse(dialect: Dialect, source: &[u8]) -> Option<tree_sitter::Tree> {
    let mut code = without_comments_and_includes(source);
    replace_trailing_blanks(&mut code);
    code.push(b'\n');
    if dialect == Dialect::C {
        return syntax::parse(tree_sitter_c::LANGUAGE.into(), &code);
    }
    let tree = syntax::parse(tree_sitter_cpp::LANGUAGE.into(), &code)?;
    if !tree.root_node().has_error() {
        return Some(tree);
    }
    syntax::parse(
        tree_sitter_cpp::LANGUAGE.into(),
        &grammar_gaps::respelled(&code),
    )
}

/// Comments and includes are blanked, since the grammar is stricter about them than a compiler is.
fn without_comments_and_includes(source: &[u8]) -> Vec<u8> {
    let mut code = source.to_vec();
    for token in tokens::tokens(source) {
        if matches!(token.kind, Kind::Comment | Kind::Include) {
            for byte in &mut code[token.span] {
                if *byte != b'\n' {
                    *byte = b' ';
                }
            }
        }
    }
    code
}

/// Turns the blanks at the end of each line into carriage returns.
/// After a blank at the end of a directive, the grammar would miss the line break.
fn replace_trailing_blanks(code: &mut [u8]) {
    for line in code.split_mut(|&byte| byte == b'\n') {
        let blanks = line
            .iter_mut()
            .rev()
            .take_while(|byte| b" \t\r".contains(byte));
        for byte in blanks {
            *byte = b'\r';
        }
    }
}

/// A declarator and those nested in it, down to the name.
pub fn layers(declarator: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(declarator), |&node| match node.kind() {
        "reference_declarator" | "parenthesized_declarator" => {
            field(node, "declarator").or_else(|| node.named_child(0))
        }
        _ => field(node, "declarator"),
    })
}

/// The declarators of a declaration, such as `a` and `*b` in `int a, *b;`.
pub fn declarators(declaration: Node<'_>) -> Vec<Node<'_>> {
    declaration
        .children_by_field_name("declarator", &mut declaration.walk())
        .collect()
}

/// Whether a declarator declares a function, as opposed to a variable such as a pointer to one.
pub fn declares_function(declarator: Node<'_>) -> bool {
    let layers: Vec<_> = layers(declarator).collect();
    matches!(layers[..], [.., around_name, _] if around_name.kind() == "function_declarator")
}

pub fn declared_name(declarator: Node<'_>, source: &[u8]) -> String {
    layers(declarator)
        .last()
        .map(|name| syntax::text(name, source).into_owned())
        .unwrap_or_default()
}
