//! Walking syntax trees, in any language.

use std::borrow::Cow;

use tree_sitter::{Node, Parser, Tree};

/// Deeper or larger trees are not read to the end, so that no source can make this slow.
const MAX_DEPTH: usize = 200;
const MAX_NODES: usize = 200_000;

pub fn parse(grammar: tree_sitter::Language, text: &[u8]) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&grammar).ok()?;
    parser.parse(text, None)
}

/// `root` and the named nodes below it, and whether that is all of them.
pub fn descendants(root: Node<'_>) -> (Vec<Node<'_>>, bool) {
    let (mut nodes, mut stack, mut complete) = (Vec::new(), vec![(root, 0)], true);
    while let Some((node, depth)) = stack.pop() {
        nodes.push(node);
        complete &= depth < MAX_DEPTH && nodes.len() < MAX_NODES;
        let children: Vec<_> = node
            .named_children(&mut node.walk())
            .filter(|_| complete)
            .map(|child| (child, depth + 1))
            .collect();
        stack.extend(children.into_iter().rev());
    }
    (nodes, complete)
}

pub fn field<'t>(node: Node<'t>, name: &str) -> Option<Node<'t>> {
    node.child_by_field_name(name)
}

pub fn text<'a>(node: Node<'_>, source: &'a [u8]) -> Cow<'a, str> {
    String::from_utf8_lossy(&source[node.start_byte().min(source.len())..node.end_byte().min(source.len())])
}

/// From 1.
pub fn line(node: Node<'_>) -> usize {
    node.start_position().row + 1
}
