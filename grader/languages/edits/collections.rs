//! Edits for the mistakes that beginners make with lists, where a language has no braces and no declared types.

use tree_sitter::Node;

use super::Catalogue;
use super::EditKind::{Conversion, Operator, Structure};
use crate::languages::syntax::{children, descendants, field, field_text};

const MAX_PARAMETERS: usize = 3;

impl Catalogue<'_> {
    pub fn collection(&mut self, node: Node<'_>) {
        let (text, own) = (self.file.text(node), |name| field_text(node, name, &self.file.bytes));
        let (kind, texts) = match node.kind() {
            "function_definition" => return self.guards(node),
            "comparison_operator" => (Operator, self.emptiness(node)),
            // A list that changes while it is walked.
            "for_statement" => {
                let walked = field(node, "right").filter(|walked| walked.kind() == "identifier");
                return walked.into_iter().for_each(|walked| {
                    self.replace(Conversion, walked, [format!("list({})", self.file.text(walked))])
                });
            }
            "assignment" if field(node, "right").is_some_and(|value| value.kind() == "identifier") => {
                (Conversion, vec![format!("{text}[:]")])
            }
            "assignment" => (
                Structure,
                Vec::from_iter(
                    field(node, "right").and_then(|value| self.receiver(value)).map(|_| own("right")),
                ),
            ),
            "attribute" if node.parent().is_some_and(|parent| field(parent, "function") != Some(node)) => {
                (Operator, vec![format!("{text}()")])
            }
            "return_statement" => {
                let changed = node
                    .named_child(0)
                    .and_then(|value| Some((self.receiver(value)?, self.file.text(value))));
                (Structure, Vec::from_iter(changed.map(|(list, call)| format!("{call}; return {list}"))))
            }
            // A result that is thrown away.
            "call" if node.parent().is_some_and(|parent| parent.kind() == "expression_statement") => {
                let first = field(node, "arguments")
                    .and_then(|list| list.named_child(0))
                    .filter(|first| first.kind() == "identifier");
                let names = self.receiver(node).or(first.map(|name| self.file.text(name)));
                (Structure, Vec::from_iter(names.map(|name| format!("{name} = {text}"))))
            }
            "call" if field(node, "arguments").is_some_and(|list| list.named_child_count() == 1) => {
                let inside = field(node, "arguments")
                    .and_then(|list| list.named_child(0))
                    .map(|only| self.file.text(only))
                    .unwrap_or_default();
                (Conversion, vec![format!("{}[{inside}]", own("function")), inside])
            }
            "subscript" => (
                Conversion,
                vec![own("value"), own("subscript"), format!("{}({})", own("value"), own("subscript"))],
            ),
            _ => return,
        };
        self.replace(kind, node, texts);
    }

    /// `items`, in `items.sort()`.
    fn receiver(&self, call: Node<'_>) -> Option<String> {
        Some(
            self.file.text(
                field(field(call, "function")?, "object").filter(|object| object.kind() == "identifier")?,
            ),
        )
    }

    /// An empty tuple is not equal to an empty list, nor either to `None`.
    fn emptiness(&self, node: Node<'_>) -> Vec<String> {
        let [left, right] = children(node)[..] else { return Vec::new() };
        let is_empty = ["()", "[]", "None", "False", "\"\"", "''"].contains(&self.file.text(right).as_str());
        let value = self.file.text(left);
        if is_empty { vec![format!("not {value}"), value] } else { Vec::new() }
    }

    /// A way out for an empty parameter, before the first statement that takes an item of it.
    fn guards(&mut self, function: Node<'_>) {
        let statements = field(function, "body").map(children).unwrap_or_default();
        for parameter in
            field(function, "parameters").map(children).unwrap_or_default().into_iter().take(MAX_PARAMETERS)
        {
            let name = self.file.text(parameter);
            let takes_an_item = |node: &Node<'_>| {
                node.kind() == "subscript" && field_text(*node, "value", &self.file.bytes) == name
            };
            let first = statements.iter().find_map(|&statement| {
                Some((statement, descendants(statement).0.into_iter().find(takes_an_item)?))
            });
            let walks = |statement: &&Node<'_>| {
                statement.kind() == "for_statement"
                    && field_text(**statement, "right", &self.file.bytes).contains(&name)
            };
            let walk = statements.iter().find(walks).map(|&statement| (statement, statement));
            let Some((statement, item)) =
                walk.into_iter().chain(first).min_by_key(|(statement, _)| statement.start_byte())
            else {
                continue;
            };
            for value in ["0", "False", "[]", "()", "None"] {
                let (start, indent) = (statement.start_byte(), self.indent(statement));
                self.add(Structure, item, start..start, format!("if not {name}: return {value}\n{indent}"));
            }
        }
    }
}
