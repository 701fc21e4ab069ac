//! Edits for a field that is taken for a local variable.

use tree_sitter::Node;

use super::catalogue::Catalogue;
use super::edit::EditKind::Operator;
use super::parsed::{Capture, Parsed};
use crate::languages::syntax::{ancestors, children, nodes_in};

impl Catalogue<'_> {
    pub fn member(&mut self, node: Node<'_>) {
        if self.file.is(node, Capture::Function) {
            self.self_assignments(node);
        } else if self.file.is(node, Capture::Declaration) {
            self.shadow(node);
        } else if self.file.is(node, Capture::MayBeField) {
            self.forgotten_prefix(node);
        }
    }

    /// Turns `width` into `this.width`, if there is such a field.
    fn forgotten_prefix(&mut self, node: Node<'_>) {
        let file = self.file;
        let Some(function) = file.around(node, Capture::Function) else {
            return;
        };
        let name = file.text(node);
        let as_field = format!("{}{name}", file.editing.field_prefix);
        let is_field = if file.editing.declares_fields {
            file.declares_outside(function, &name, &[Capture::FieldDeclaration])
        } else {
            file.has_text(&as_field)
        };
        if is_field {
            self.replace(Operator, node, [as_field]);
        }
    }

    /// A constructor that has `width = width` has that mistake for each parameter, so one edit mends them all.
    fn self_assignments(&mut self, function: Node<'_>) {
        let file = self.file;
        let mut assignments = file.all_in(function, Capture::Assignment);
        assignments.retain(|assignment| {
            matches!(children(*assignment)[..], [left, right] if file.text(left) == file.text(right))
        });
        let [first, .., last] = assignments[..] else {
            return;
        };
        let prefix = &file.editing.field_prefix;
        let mut text = prefix.clone();
        for [earlier, later] in assignments.array_windows() {
            text += &file.between(earlier.start_byte()..later.start_byte());
            text += prefix;
        }
        self.add(Operator, first, first.start_byte()..last.start_byte(), text);
    }

    /// Drops the type from a declaration that hides the variable which it was meant to set.
    fn shadow(&mut self, declaration: Node<'_>) {
        let file = self.file;
        let outer_declarations = [Capture::FieldDeclaration, Capture::Declaration];
        if let Some(function) = file.around(declaration, Capture::Function)
            && let Some(setting) = children(declaration).pop()
            && file.is(setting, Capture::Setting)
            && let Some(name) = setting.named_child(0)
            && file.declares_outside(function, &file.text(name), &outer_declarations)
        {
            self.add(
                Operator,
                declaration,
                declaration.start_byte()..setting.start_byte(),
                "",
            );
        }
    }
}

impl Parsed {
    /// Whether a declaration of one of these kinds, in a scope around the function, has this name in it.
    fn declares_outside(&self, function: Node<'_>, name: &str, kinds: &[Capture]) -> bool {
        let outside = ancestors(function).flat_map(children);
        let declarations = outside.filter(|node| self.is_any(*node, kinds));
        declarations
            .flat_map(nodes_in)
            .any(|word| self.text(word) == name)
    }
}
