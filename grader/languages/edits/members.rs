//! Edits for a field that is taken for a local variable.

use tree_sitter::Node;

use super::EditKind::Operator;
use super::{Catalogue, is_declaration, is_function};
use crate::languages::syntax::{ancestors, children, descendants, field, field_text};

impl Catalogue<'_> {
    pub fn member(&mut self, node: Node<'_>) {
        if is_function(node) {
            return self.self_assignments(node);
        }
        let is_name = node.kind() == "identifier";
        let Some(function) = (is_name || is_declaration(node))
            .then(|| ancestors(node).find(|above| is_function(*above)))
            .flatten()
        else {
            return;
        };
        if is_declaration(node) {
            return self.shadow(node, function);
        }
        let (name, parent) = (self.file.text(node), node.parent().unwrap_or(node));
        let is_set = parent.kind().contains("assignment") && field(parent, "left") == Some(node);
        let owner = self.owner(function);
        let is_member = if self.file.editing.has_braces {
            is_set && self.declares_outside(function, &name, &["field_declaration"])
        } else {
            let qualified = format!("{owner}{name}");
            field(parent, "attribute") != Some(node)
                && parent.kind() != "parameters"
                && field_text(function, "parameters", &self.file.bytes).contains("self")
                && self.file.between(0..self.file.bytes.len()).contains(&qualified)
        };
        self.replace(Operator, node, is_member.then(|| format!("{owner}{name}")));
    }

    fn owner(&self, function: Node<'_>) -> &'static str {
        match function.kind() {
            _ if !self.file.editing.has_braces => "self.",
            "function_definition" => "this->",
            _ => "this.",
        }
    }

    /// `width = width`, once for each parameter.
    fn self_assignments(&mut self, function: Node<'_>) {
        let target = |node: Node<'_>| {
            let [left, right] = ["left", "right"].map(|side| field_text(node, side, &self.file.bytes));
            (node.kind().starts_with("assignment") && left == right).then_some(node.start_byte())
        };
        let nodes = descendants(function).0;
        let starts: Vec<_> = nodes.iter().filter_map(|node| target(*node)).collect();
        let (Some(first), [start, .., end]) =
            (nodes.iter().find(|node| target(**node).is_some()), &starts[..])
        else {
            return;
        };
        let owner = self.owner(function);
        let text: String =
            starts.windows(2).map(|pair| format!("{owner}{}", self.file.between(pair[0]..pair[1]))).collect();
        self.add(Operator, *first, *start..*end, text + owner);
    }

    /// A declaration that hides the variable which it was meant to set.
    fn shadow(&mut self, declaration: Node<'_>, function: Node<'_>) {
        let Some(declarator) = children(declaration).pop().filter(|last| field(*last, "value").is_some())
        else {
            return;
        };
        let name =
            field(declarator, "name").or(field(declarator, "declarator")).map(|name| self.file.text(name));
        if name
            .is_some_and(|name| self.declares_outside(function, &name, &["field_declaration", "declaration"]))
        {
            self.add(Operator, declaration, declaration.start_byte()..declarator.start_byte(), "");
        }
    }

    fn declares_outside(&self, function: Node<'_>, name: &str, kinds: &[&str]) -> bool {
        let declarations =
            ancestors(function).flat_map(children).filter(|other| kinds.contains(&other.kind()));
        declarations
            .flat_map(|declaration| descendants(declaration).0)
            .any(|word| self.file.text(word) == name)
    }
}
