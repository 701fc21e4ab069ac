//! Edits for what a student has left out, or has fixed to the figures of one example.
//!
//! These only mend programs. Made to a right program, most of them would be no mistake that a person makes.

use tree_sitter::Node;

use super::catalogue::Catalogue;
use super::edit::EditKind;
use super::parsed::Capture;
use super::variables::Variable;
use crate::languages::manifest::Blocks;
use crate::languages::syntax::children;

/// At most this many variables are tried in the place of one number.
const MAX_STAND_INS: usize = 5;

impl Catalogue<'_> {
    pub fn omission(&mut self, node: Node<'_>, variables: &[Variable]) {
        let file = self.file;
        if file.is(node, Capture::Number) {
            self.variable_for_number(node, variables);
        } else if file.is(node, Capture::Arithmetic) {
            self.swapped_sides(node);
        } else if file.is(node, Capture::WhileLoop) {
            self.missing_step(node);
        } else if file.is(node, Capture::Branch) && file.editing.blocks == Blocks::Braces {
            self.missing_else(node);
            self.missing_exit(node);
        }
    }

    /// A bound that was copied from an example should be the variable that holds it.
    fn variable_for_number(&mut self, number: Node<'_>, variables: &[Variable]) {
        if !self.file.parent_is(number, Capture::Operation) {
            return;
        }
        let known = variables
            .iter()
            .filter(|variable| !variable.is_compound && variable.is_known_at(number));
        let names = known.take(MAX_STAND_INS).map(|variable| &variable.name);
        self.replace(EditKind::Variable, number, names);
    }

    fn swapped_sides(&mut self, operation: Node<'_>) {
        let file = self.file;
        let [left, right] = children(operation)[..] else {
            return;
        };
        let operator = file.between(left.end_byte()..right.start_byte());
        if ["-", "/", "%"].contains(&operator.trim()) {
            let swapped = file.text(right) + &operator + &file.text(left);
            self.replace(EditKind::Variable, operation, [swapped]);
        }
    }

    /// A loop that never changes what it tests lacks a step at the end of its body.
    fn missing_step(&mut self, the_loop: Node<'_>) {
        let file = self.file;
        let Some(test) = file.condition(the_loop) else {
            return;
        };
        let Some(body) = file.child(the_loop, Capture::Body) else {
            return;
        };
        let mut statements = children(body);
        statements.retain(|statement| file.is_statement(*statement));
        let Some(&last) = statements.last() else {
            return;
        };
        let changed = file.changed_in(the_loop);
        for name in file.all_in(test, Capture::Name) {
            let is_counter = file.is_variable(name) && !file.is(name, Capture::Compound);
            let name = file.text(name);
            if is_counter && !changed.contains(&name) {
                for step in ["+= 1", "-= 1"] {
                    self.extend(last, file.followed_by(last, &format!("{name} {step}")));
                }
            }
        }
    }

    /// The statement after an `if` may be meant only for when that `if` does nothing.
    fn missing_else(&mut self, branch: Node<'_>) {
        let file = self.file;
        let Some(next) = branch.next_named_sibling() else {
            return;
        };
        if file.lacks_last_else(branch) && file.is(next, Capture::PlainStatement) {
            // The edit starts inside the `if`, so that a shared build switches the two together.
            let start = branch.end_byte() - 1;
            let joined = file.between(start..next.start_byte()) + "else " + &file.text(next);
            self.add(EditKind::Structure, next, start..next.end_byte(), joined);
        }
    }

    /// A branch that prints the answer may have to end its function, so that no second answer follows.
    fn missing_exit(&mut self, branch: Node<'_>) {
        let file = self.file;
        let (Some(exit), Some(body)) = (&file.editing.exit, file.child(branch, Capture::Body))
        else {
            return;
        };
        let last = if file.is(body, Capture::Block) {
            children(body).pop()
        } else {
            Some(body)
        };
        if let Some(last) = last
            && file.is(last, Capture::PlainStatement)
            && file.prints(last)
        {
            self.extend(last, file.followed_by(last, exit));
        }
    }
}
