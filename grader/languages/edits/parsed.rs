//! A student's file with its syntax tree, and with what `edits.scm` says of each node.

use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use tree_sitter::{Node, Tree};

use super::edit::Edit;
use crate::languages::language::Language;
use crate::languages::manifest::Editing;
use crate::languages::source::Source;
pub(super) use crate::languages::syntax::captures::Edit as Capture;
use crate::languages::syntax::{self, Match, ancestors, children, nodes_in};
use crate::support::text::{Edits, edited, unmarked};

/// Larger files are not edited, so that no source can make a search slow.
const MAX_NODES: usize = 20_000;

pub struct Parsed {
    /// The index of the file in its source.
    pub index: usize,
    pub bytes: Vec<u8>,
    pub editing: &'static Editing,
    pub(super) language: &'static Language,
    pub(super) tree: Tree,
    /// The captures of each node, by its id. Each capture is one bit.
    captures: FxHashMap<usize, u128>,
    /// The edits that the query spells out, by the id of the named node that they are at or in.
    pub(super) rewrites: FxHashMap<usize, Vec<Edit>>,
    /// The edits that the query spells out for wrong programs only.
    pub(super) mendings: Vec<Edit>,
    /// The insertions that the query asks for in every edited source.
    pub(super) insertions: Edits,
    /// `switch.rs` keeps here all that it inserts into every edited source.
    pub(super) steps: OnceLock<Edits>,
}

impl Parsed {
    /// Parses the student's files among `paths`, as far as they can be edited.
    pub fn all(source: &Source, paths: &[String]) -> Vec<Self> {
        let mut parsed = Vec::new();
        for (index, file) in source.files.iter().enumerate() {
            if source.is_own(file) && paths.contains(&file.path) {
                let bytes = unmarked(&file.bytes).into_owned();
                parsed.extend(Self::new(source.language, index, bytes));
            }
        }
        parsed
    }

    fn new(language: &'static Language, index: usize, bytes: Vec<u8>) -> Option<Self> {
        let editing = language.editing()?;
        let syntax = language.syntax()?;
        let tree = syntax.parse(&bytes)?;
        if tree.root_node().descendant_count() >= MAX_NODES {
            return None;
        }

        let mut captures = FxHashMap::<usize, u128>::default();
        let mut rewrites = FxHashMap::<usize, Vec<Edit>>::default();
        let mut mendings = Vec::new();
        let mut insertions = Edits::new();
        let matches = syntax.edits().run(tree.root_node(), &bytes);
        for found in matches.all() {
            *captures.entry(found.node.id()).or_default() |= bit(found.capture);
            insertions.extend(insertion(found));
            if found.capture == Capture::Rewritten {
                let edits = rewrites.entry(nearest_named(found.node).id()).or_default();
                edits.extend(spelled_out(found, index));
            } else if found.capture == Capture::Mended {
                mendings.extend(spelled_out(found, index));
            }
        }
        drop(matches);
        Some(Self {
            index,
            bytes,
            editing,
            language,
            tree,
            captures,
            rewrites,
            mendings,
            insertions,
            steps: OnceLock::new(),
        })
    }

    pub fn bytes_after(&self, edit: &Edit) -> Vec<u8> {
        edited(
            &self.bytes,
            vec![(edit.span.clone(), edit.text.clone().into())],
        )
    }

    /// Parses the file again, with `edit` made.
    pub(super) fn after(&self, edit: &Edit) -> Option<Self> {
        Self::new(self.language, self.index, self.bytes_after(edit))
    }

    /// Returns the lines that `edit` touches, as they would be. Unchanged lines before the edit's own are left out.
    pub fn lines_after(&self, edit: &Edit) -> String {
        let is_line_break = |byte: &u8| *byte == b'\n';
        let last_break = self.bytes[..edit.span.start]
            .iter()
            .rposition(is_line_break);
        let start = last_break.map_or(0, |at| at + 1);
        let next_break = self.bytes[edit.span.end..].iter().position(is_line_break);
        let end = next_break.map_or(self.bytes.len(), |length| edit.span.end + length);

        let old = self.between(start..edit.span.end);
        let new =
            self.between(start..edit.span.start) + &edit.text + &self.between(edit.span.end..end);
        if !edit.parts.is_empty() {
            return changed_lines(&old, &new);
        }
        let pairs = old.lines().zip(new.lines());
        let unchanged = pairs.take_while(|(old, new)| old == new).count();
        let first_line = self.bytes[..start].split(is_line_break).count();
        let skipped = unchanged.min(edit.line.saturating_sub(first_line));
        let shown: Vec<_> = new.trim_end().lines().skip(skipped).collect();
        shown.join("\n")
    }

    /// Returns every named node that was parsed without an error, in the order of the source.
    pub(super) fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        let is_sound = |node: &Node<'_>| !node.has_error() && node.end_byte() <= self.bytes.len();
        nodes_in(self.tree.root_node()).into_iter().filter(is_sound)
    }

    pub(super) fn text(&self, node: Node<'_>) -> String {
        syntax::text(node, &self.bytes).into_owned()
    }

    pub(super) fn between(&self, span: Range<usize>) -> String {
        String::from_utf8_lossy(self.bytes.get(span).unwrap_or_default()).into_owned()
    }

    /// Whether `text` stands anywhere in the file, even in a comment or a string.
    pub(super) fn has_text(&self, text: &str) -> bool {
        String::from_utf8_lossy(&self.bytes).contains(text)
    }

    /// Finds the smallest named node that holds all of `span`.
    pub(super) fn node_at(&self, span: &Range<usize>) -> Option<Node<'_>> {
        let root = self.tree.root_node();
        root.named_descendant_for_byte_range(span.start, span.end)
    }

    /// Returns the blanks that start the node's line.
    pub(super) fn indent(&self, node: Node<'_>) -> String {
        let line_start = node.start_byte() - node.start_position().column;
        let before = self.between(line_start..node.start_byte());
        before
            .chars()
            .take_while(|letter| letter.is_whitespace())
            .collect()
    }

    pub(super) fn is(&self, node: Node<'_>, capture: Capture) -> bool {
        let captures = self.captures.get(&node.id());
        captures.is_some_and(|captures| captures & bit(capture) != 0)
    }

    pub(super) fn is_any(&self, node: Node<'_>, captures: &[Capture]) -> bool {
        captures.iter().any(|&capture| self.is(node, capture))
    }

    pub(super) fn parent_is(&self, node: Node<'_>, capture: Capture) -> bool {
        node.parent().is_some_and(|parent| self.is(parent, capture))
    }

    /// Finds the first child that has this capture.
    pub(super) fn child<'t>(&self, node: Node<'t>, capture: Capture) -> Option<Node<'t>> {
        children(node)
            .into_iter()
            .find(|child| self.is(*child, capture))
    }

    /// Finds the nearest node around this one that has this capture.
    pub(super) fn around<'t>(&self, node: Node<'t>, capture: Capture) -> Option<Node<'t>> {
        ancestors(node).find(|above| self.is(*above, capture))
    }

    /// Returns `root` and the nodes below it, as far as they have this capture.
    pub(super) fn all_in<'t>(&self, root: Node<'t>, capture: Capture) -> Vec<Node<'t>> {
        let mut nodes = nodes_in(root);
        nodes.retain(|node| self.is(*node, capture));
        nodes
    }

    /// Whether the node is one of a list of statements, so that another may stand before it.
    pub(super) fn is_listed(&self, node: Node<'_>) -> bool {
        self.parent_is(node, Capture::Block) || self.parent_is(node, Capture::Case)
    }

    /// Whether the node is a statement that is run in its turn, and not a part of a loop's first line.
    pub(super) fn is_statement(&self, node: Node<'_>) -> bool {
        if !self.is(node, Capture::Statement) {
            return false;
        }
        let is_controlled = self.is_any(node, &[Capture::Body, Capture::Alternative])
            && (self.parent_is(node, Capture::Loop) || self.parent_is(node, Capture::Branch));
        self.is_listed(node) || is_controlled || self.parent_is(node, Capture::ElseClause)
    }

    /// Returns what the node tests, without the parentheses that the statement itself needs.
    pub(super) fn condition<'t>(&self, node: Node<'t>) -> Option<Node<'t>> {
        let whole = self.child(node, Capture::Condition)?;
        if self.is(whole, Capture::Brackets) {
            children(whole).pop()
        } else {
            Some(whole)
        }
    }

    /// Whether the node's text has a word with which the language prints.
    pub(super) fn prints(&self, node: Node<'_>) -> bool {
        has_any(&self.text(node), &self.editing.printers)
    }
}

/// Returns the lines of `new` that differ from those of `old`, which has as many.
fn changed_lines(old: &str, new: &str) -> String {
    let mut changed = Vec::new();
    for (old_line, new_line) in old.lines().zip(new.lines()) {
        if old_line != new_line {
            changed.push(new_line);
        }
    }
    changed.join("\n")
}

pub(super) fn has_any(text: &str, words: &[String]) -> bool {
    words.iter().any(|word| text.contains(word))
}

fn bit(capture: Capture) -> u128 {
    1 << capture as u32
}

/// An operator is no named node, so its edits are kept with the expression that it is in.
fn nearest_named(node: Node<'_>) -> Node<'_> {
    if node.is_named() {
        node
    } else {
        node.parent().unwrap_or(node)
    }
}

/// Returns the edits that a pattern's `#rewrite!` directives list for its node.
fn spelled_out(found: &Match<'_, Capture>, file: usize) -> Vec<Edit> {
    let mut edits = Vec::new();
    for arguments in found.rewrites() {
        let (kind, forms) = arguments.split_first().expect("a rewrite has arguments");
        let kind = kind.parse().expect("a rewrite starts with a kind of edit");
        for form in forms {
            edits.push(Edit {
                file,
                span: found.node.byte_range(),
                text: found.filled(form),
                line: syntax::line(found.node),
                kind,
                parts: Vec::new(),
            });
        }
    }
    edits
}

fn insertion(found: &Match<'_, Capture>) -> Option<(Range<usize>, Vec<u8>)> {
    let at = match found.capture {
        Capture::InsertBefore => found.node.start_byte(),
        Capture::InsertAfter => found.node.end_byte(),
        _ => return None,
    };
    Some((at..at, found.text("text")?.into()))
}
