//! What the nodes of a Java tree mean to the rules.

use std::collections::BTreeMap;

use tree_sitter::Node;

use crate::languages::java::Java;
use crate::languages::syntax::{self, Syntax, ancestors, children, descendants, field, field_text};
use crate::model::Construct;

impl Syntax for Java {
    fn parse(&self, source: &[u8]) -> Option<tree_sitter::Tree> {
        syntax::parse(tree_sitter_java::LANGUAGE.into(), source)
    }

    fn constructs(&self, node: Node<'_>, source: &[u8]) -> Vec<Construct> {
        let whole = || syntax::text(node, source).split_whitespace().collect::<String>();
        let found = match node.kind() {
            "for_statement" | "enhanced_for_statement" | "while_statement" | "do_statement" => {
                Construct::Loop
            }
            "method_declaration" => Construct::Function(field_text(node, "name", source)),
            "method_invocation" => {
                let (object, name) = (field_text(node, "object", source), field_text(node, "name", source));
                let is_own = ancestors(node).any(|above| {
                    above.kind() == "class_declaration" && field_text(above, "name", source) == object
                });
                Construct::Call(if object.is_empty() || is_own { name } else { format!("{object}.{name}") })
            }
            "array_creation_expression" | "array_initializer" => Construct::Array,
            "method_reference" => Construct::Call(whole()),
            "object_creation_expression" => Construct::Call(
                field_text(node, "type", source).split('<').next().unwrap_or_default().to_owned(),
            ),
            "import_declaration" => Construct::Import(
                children(node)
                    .first()
                    .map(|name| syntax::text(*name, source).into_owned())
                    .unwrap_or_default(),
            ),
            // A full name needs no import.
            "scoped_type_identifier" | "field_access" if whole().starts_with("java.") => {
                Construct::Import(whole())
            }
            "field_declaration" if has_modifier(node, "static") && !has_modifier(node, "final") => {
                Construct::GlobalVariable
            }
            _ => return Vec::new(),
        };
        vec![found]
    }

    /// `import java.util.*` imports each class that is then named.
    fn more_constructs(&self, source: &[u8]) -> Vec<(Construct, usize)> {
        let Some(tree) = self.parse(source) else { return Vec::new() };
        let nodes = descendants(tree.root_node()).0;
        let packages = nodes
            .iter()
            .filter(|node| node.kind() == "asterisk")
            .filter_map(|star| star.prev_named_sibling());
        let classes: BTreeMap<_, _> = nodes
            .iter()
            .rev()
            .filter(|node| node.kind().ends_with("identifier"))
            .map(|node| (syntax::text(*node, source), syntax::line(*node)))
            .filter(|(name, _)| name.starts_with(char::is_uppercase))
            .collect();
        let each = |package| {
            classes.iter().map(move |(name, line)| {
                (Construct::Import(format!("{}.{name}", syntax::text(package, source))), *line)
            })
        };
        packages.take(20).flat_map(each).collect()
    }

    fn arity(&self, node: Node<'_>) -> Option<usize> {
        Some(children(field(node, "arguments").or(field(node, "parameters"))?).len())
    }
}

pub fn has_modifier(node: Node<'_>, word: &str) -> bool {
    node.child(0)
        .filter(|first| first.kind() == "modifiers")
        .is_some_and(|all| all.children(&mut all.walk()).any(|one| one.kind() == word))
}
