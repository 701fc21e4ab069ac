//! Edits to what is done: a statement dropped, added, changed into another, or moved past the next one.

use tree_sitter::Node;

use super::catalogue::Catalogue;
use super::edit::EditKind::{Deletion, Structure};
use super::parsed::{Capture, Parsed};
use super::variables::Variable;
use crate::languages::manifest::Blocks;
use crate::languages::syntax::{ancestors, children, is_comment};

impl Catalogue<'_> {
    pub fn statement(&mut self, node: Node<'_>, variables: &[Variable]) {
        let file = self.file;
        if !file.is_statement(node) || file.is(node, Capture::Declaration) {
            return;
        }
        for next in file.statements_that_may_follow(node, variables) {
            self.extend(node, file.followed_by(node, &next));
        }

        let keyword = node.child(0).unwrap_or(node);
        if file.is_any(
            node,
            &[Capture::PlainStatement, Capture::Jump, Capture::Return],
        ) {
            self.replace(Deletion, node, [file.editing.blocks.empty_statement()]);
            self.replace(Structure, keyword, self.confused_with(&file.text(keyword)));
            self.swap(node);
        } else if file.is(node, Capture::WhileLoop) {
            self.replace(Structure, keyword, ["if"]);
        } else if file.is(node, Capture::Branch) {
            self.forgotten_else(node, keyword);
            if file.child(node, Capture::Alternative).is_none() {
                self.replace(Structure, keyword, ["while"]);
            }
        }
        self.end_of_block(node);
    }

    /// Puts two plain statements in the other order.
    fn swap(&mut self, first: Node<'_>) {
        let file = self.file;
        let Some(second) = first.next_named_sibling() else {
            return;
        };
        let is_plain = |node| file.is(node, Capture::PlainStatement) && file.is_listed(node);
        if is_plain(first) && is_plain(second) {
            let gap = file.between(first.end_byte()..second.start_byte());
            let swapped = file.text(second) + &gap + &file.text(first);
            self.add(
                Deletion,
                first,
                first.start_byte()..second.end_byte(),
                swapped,
            );
        }
    }

    /// Turns an `if` that follows another into its `else if`.
    fn forgotten_else(&mut self, branch: Node<'_>, keyword: Node<'_>) {
        let file = self.file;
        let Some(before) = branch.prev_named_sibling() else {
            return;
        };
        if file.lacks_last_else(before) {
            // The edit starts inside the first `if`, so that a shared build switches the two together.
            let start = before.end_byte() - 1;
            let joined = file.between(start..branch.start_byte()) + file.editing.blocks.else_if();
            self.add(Structure, branch, start..keyword.end_byte(), joined);
        }
    }
}

impl Parsed {
    /// Returns the statements that a student may have forgotten after this one.
    fn statements_that_may_follow(&self, node: Node<'_>, variables: &[Variable]) -> Vec<String> {
        let is_last = node.next_named_sibling().is_none_or(is_comment);
        let can_break =
            ancestors(node).any(|above| self.is_any(above, &[Capture::Loop, Capture::Switch]));
        let has_block = self.is_any(node, &[Capture::Loop, Capture::Branch]);
        let is_in_function_body = node
            .parent()
            .is_some_and(|block| self.parent_is(block, Capture::Function));

        let mut statements = Vec::new();
        if is_last && can_break {
            statements.push("break".to_owned());
        }
        if self.prints(node) && (is_last || has_block) {
            statements.push(self.editing.line_break.clone());
        }
        if is_last && is_in_function_body && !self.is(node, Capture::Return) {
            let values = self.values_to_return(variables).into_iter();
            statements.extend(values.map(|value| format!("return {value}")));
        }
        statements
    }

    /// Returns the text of a statement, with `next` after it in the same block.
    pub(super) fn followed_by(&self, node: Node<'_>, next: &str) -> String {
        let text = self.text(node);
        if self.editing.blocks == Blocks::Indented {
            return format!("{text}\n{}{next}", self.indent(node));
        }
        // In some languages a statement's semicolon may be left out at the end of a line.
        let end = if text.ends_with([';', '}']) { "" } else { ";" };
        if self.is_listed(node) {
            format!("{text}{end} {next};")
        } else {
            format!("{{ {text}{end} {next}; }}")
        }
    }

    /// Whether the node is an `if` whose chain does not end in a plain `else`.
    pub(super) fn lacks_last_else(&self, node: Node<'_>) -> bool {
        let last_lacks_else = || {
            children(node)
                .pop()
                .is_some_and(|last| self.lacks_last_else(last))
        };
        if self.is(node, Capture::Branch) {
            self.child(node, Capture::Alternative).is_none() || last_lacks_else()
        } else if self.is(node, Capture::ElseClause) {
            last_lacks_else()
        } else {
            self.is(node, Capture::ElseIfClause)
        }
    }
}
