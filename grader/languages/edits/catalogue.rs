//! The list that one file's edits are collected in. Each family of edits adds its methods in a file of its own.

use std::ops::Range;

use tree_sitter::Node;

use super::edit::{Edit, EditKind};
use super::parsed::{Capture, Parsed};
use crate::languages::syntax;

pub struct Catalogue<'a> {
    pub file: &'a Parsed,
    pub edits: Vec<Edit>,
}

impl Catalogue<'_> {
    /// Adds an edit that puts `text` in the place of `span`, and points to the line of `at`.
    pub fn add(
        &mut self,
        kind: EditKind,
        at: Node<'_>,
        span: Range<usize>,
        text: impl Into<String>,
    ) {
        self.edits.push(Edit {
            file: self.file.index,
            span,
            text: text.into(),
            line: syntax::line(at),
            kind,
            parts: Vec::new(),
        });
    }

    /// Adds an edit for each text that `node` may have been meant to have.
    pub fn replace(
        &mut self,
        kind: EditKind,
        node: Node<'_>,
        texts: impl IntoIterator<Item = impl Into<String>>,
    ) {
        for text in texts {
            self.add(kind, node, node.byte_range(), text);
        }
    }

    /// Adds an edit for each form, with the node's own text in the place of the form's `$`.
    pub fn reshape(&mut self, kind: EditKind, node: Node<'_>, forms: &[String]) {
        let text = self.file.text(node);
        self.replace(
            kind,
            node,
            forms.iter().map(|form| form.replace('$', &text)),
        );
    }

    /// Adds an edit whose `text` is `node` with more after it, so the line to point to is the node's last.
    pub fn extend(&mut self, node: Node<'_>, text: String) {
        // What is added to a whole body belongs after its last statement, and not after its closing brace.
        let is_body = self.file.is(node, Capture::Block) && !self.file.is_listed(node);
        let followed = match syntax::children(node).last() {
            Some(&last_statement) if is_body => last_statement,
            _ => node,
        };
        self.edits.push(Edit {
            file: self.file.index,
            span: node.byte_range(),
            text,
            line: syntax::last_line(followed),
            kind: EditKind::Structure,
            parts: Vec::new(),
        });
    }

    /// Returns the words that beginners take for `word`.
    pub fn confused_with(&self, word: &str) -> Vec<&'static str> {
        let mut others = Vec::new();
        for alike in &self.file.editing.confusions {
            if alike.iter().any(|known| known == word) {
                others.extend(alike.iter().map(String::as_str));
            }
        }
        others
    }
}
