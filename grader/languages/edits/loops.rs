//! Edits for what a loop does too early or leaves undone.

use tree_sitter::Node;

use super::catalogue::Catalogue;
use super::edit::EditKind::Structure;
use super::parsed::{Capture, Parsed, has_any};
use crate::languages::syntax::{ancestors, children, nodes_in};

/// Each kind of edit is tried in at most this many places of one loop.
const MAX_PLACES: usize = 8;
/// A longer statement is not repeated after a loop.
const MAX_REPEATED_BYTES: usize = 400;

impl Catalogue<'_> {
    pub fn repetition(&mut self, node: Node<'_>) {
        if !self.file.is(node, Capture::Loop) || !self.file.is_listed(node) {
            return;
        }
        let Some(body) = self.file.child(node, Capture::Body) else {
            return;
        };
        self.last_item(node, body);
        self.early_returns(node, body);
        self.resets(node, body);
        self.terminators(node, body);
    }

    /// Adds an edit that puts `statement` on a line of its own after `node`.
    fn append(&mut self, node: Node<'_>, statement: &str) {
        let text = self.file.text(node) + &self.file.new_line_like(node) + statement;
        self.extend(node, text);
    }

    /// A word or a run is dealt with where the next one starts, so the last one needs the same after the loop.
    fn last_item(&mut self, the_loop: Node<'_>, body: Node<'_>) {
        let file = self.file;
        let is_conditional = |inner: &Node<'_>| {
            let mut around = ancestors(*inner).take_while(|above| *above != the_loop);
            file.is_statement(*inner)
                && !file.is(*inner, Capture::Block)
                && around.any(|above| file.is(above, Capture::Branch))
        };
        let gives_out = |inner: &Node<'_>| {
            let text = file.text(*inner);
            text.len() < MAX_REPEATED_BYTES
                && (file.prints(*inner) || has_any(&text, &file.editing.collectors))
        };
        let statements = nodes_in(body)
            .into_iter()
            .filter(is_conditional)
            .filter(gives_out);
        for inner in statements.take(MAX_PLACES) {
            let repeated = file
                .text(inner)
                .replace(&file.new_line_like(inner), &file.new_line_like(the_loop));
            self.append(the_loop, &repeated);
        }
    }

    /// A search that gives up at its first miss should return after the loop.
    fn early_returns(&mut self, the_loop: Node<'_>, body: Node<'_>) {
        let file = self.file;
        let next = the_loop.next_named_sibling();
        if next.is_some_and(|next| file.is(next, Capture::Return)) {
            return;
        }
        let returns = file.all_in(body, Capture::Return);
        for early in returns.into_iter().take(MAX_PLACES) {
            let mut text = file.between(the_loop.start_byte()..early.start_byte());
            text += file.editing.blocks.empty_statement();
            text += &file.between(early.end_byte()..the_loop.end_byte());
            text += &file.new_line_like(the_loop);
            text += &file.text(early);
            self.add(Structure, early, the_loop.byte_range(), text);
        }
    }

    /// A total that is started once may have to be started again for each row or item.
    fn resets(&mut self, the_loop: Node<'_>, body: Node<'_>) {
        let file = self.file;
        let mut blocks = Vec::new();
        let has_inner_loop = !file.all_in(body, Capture::Loop).is_empty();
        if has_inner_loop && file.is(body, Capture::Block) {
            blocks.push(body);
        }
        let is_a_branch = |block: &Node<'_>| !file.parent_is(*block, Capture::Loop);
        blocks.extend(
            file.all_in(body, Capture::Block)
                .into_iter()
                .filter(is_a_branch),
        );

        let starts = file.starts_before(the_loop, body);
        for block in blocks.into_iter().take(MAX_PLACES / 2) {
            if let Some(last) = children(block).pop()
                && file.is_statement(last)
            {
                for start in &starts {
                    self.append(last, start);
                }
            }
        }
    }

    /// An array of characters that a loop fills may never be ended.
    fn terminators(&mut self, the_loop: Node<'_>, body: Node<'_>) {
        let file = self.file;
        let Some(terminator) = &file.editing.terminator else {
            return;
        };
        if !file.has_text("char") {
            return;
        }
        let items = file.all_in(body, Capture::FilledItem);
        for item in items.into_iter().take(MAX_PLACES) {
            let next_item = file.text(item).replace("++", "");
            self.append(the_loop, &terminator.replace('$', &next_item));
        }
    }
}

impl Parsed {
    /// Returns a line break, and the indent of the node's line.
    fn new_line_like(&self, node: Node<'_>) -> String {
        format!("\n{}", self.indent(node))
    }

    /// Returns a statement such as `total = 0;` for each variable that the loop changes, and that got such a
    /// starting value before the loop.
    fn starts_before(&self, the_loop: Node<'_>, body: Node<'_>) -> Vec<String> {
        let changed = self.changed_in(body);
        let scope = self
            .around(the_loop, Capture::Function)
            .unwrap_or(self.tree.root_node());

        let mut starts = Vec::new();
        for earlier in nodes_in(scope)
            .into_iter()
            .take_while(|node| *node != the_loop)
        {
            if self.is(earlier, Capture::Setting)
                && let [name, .., value] = children(earlier)[..]
            {
                let name = self.text(name);
                let value = self.text(value);
                if changed.contains(&name) && self.editing.starting_values.contains(&value) {
                    starts.push(format!(
                        "{name} = {value}{}",
                        self.editing.blocks.statement_end()
                    ));
                }
            }
        }
        starts.truncate(MAX_PLACES / 2);
        starts
    }
}
