//! Edits that make one change in every place where it fits, since a mistake is often made more than once.

use std::collections::BTreeMap;
use std::ops::Range;

use tree_sitter::Node;

use super::edit::{Edit, EditKind};
use super::parsed::{Capture, Parsed};
use crate::languages::syntax::ancestors;

/// What edits have in common if they make the same change in different places.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Change {
    kind: EditKind,
    old: String,
    new: String,
    /// Only a change inside a string has this, unless it is at the string's end.
    byte_before: Option<u8>,
}

impl Parsed {
    /// Joins those of `edits` that make the same change, within each statement, each function and the whole file.
    pub(super) fn everywhere(&self, edits: &[Edit]) -> Vec<Edit> {
        let mut alike = BTreeMap::<Change, Vec<&Edit>>::new();
        for edit in edits {
            if let Some(change) = self.change_of(edit) {
                alike.entry(change).or_default().push(edit);
            }
        }
        let mut joined = Vec::new();
        for (change, mut places) in alike {
            places.sort_by_key(|edit| edit.span.start);
            for scope in self.scopes_for(change.kind, &places) {
                let mut inside = places.clone();
                inside.retain(|edit| scope.contains(&edit.span.start));
                joined.extend(self.joined(&inside));
            }
        }
        joined
    }

    /// Returns `None` for an edit that is too particular to its place to be made elsewhere.
    fn change_of(&self, edit: &Edit) -> Option<Change> {
        let node = self.node_at(&edit.span)?;
        let mut change = Change {
            kind: edit.kind,
            old: self.between(edit.span.clone()).trim().to_owned(),
            new: edit.text.trim().to_owned(),
            byte_before: None,
        };
        match edit.kind {
            EditKind::Deletion | EditKind::Structure | EditKind::Conversion => return None,
            EditKind::Text => {
                let statement = self.around(node, Capture::Statement)?;
                let node = self.around(node, Capture::Text).unwrap_or(node);
                if !self.prints(statement) {
                    return None;
                }
                change.old = self.between(edit.span.clone());
                change.new = edit.text.clone();
                let rest = self.between(edit.span.end..node.end_byte());
                let rest = rest.trim_start_matches(r"\n").trim_matches(['"', '\'']);
                if !rest.is_empty() {
                    change.byte_before = Some(self.bytes[edit.span.start.checked_sub(1)?]);
                }
            }
            // Whoever forgets equal values forgets them in both directions.
            EditKind::Boundary => {
                change.old = change.old.replace('>', "<");
                change.new = change.new.replace('>', "<");
            }
            _ => {}
        }
        Some(change)
    }

    /// Returns the stretches of the file in which a change of this kind is made throughout.
    fn scopes_for(&self, kind: EditKind, places: &[&Edit]) -> Vec<Range<usize>> {
        // Another variable or another number in a whole function would be another program.
        let is_local = matches!(
            kind,
            EditKind::Variable | EditKind::Neighbour | EditKind::Constant
        );
        let mut scopes = Vec::new();
        for edit in places {
            let Some(node) = self.node_at(&edit.span) else {
                continue;
            };
            let is_unit =
                |above: &Node<'_>| self.is_any(*above, &[Capture::Statement, Capture::Condition]);
            let mut around = std::iter::once(node).chain(ancestors(node));
            scopes.extend(around.find(is_unit).map(|unit| unit.byte_range()));
            // A figure that was copied from an example is often copied again, but 0 and 1 are everywhere.
            let is_a_figure = self.text(node).parse().is_ok_and(|number: i64| number > 2);
            if !is_local || is_a_figure {
                let function = self.around(node, Capture::Function);
                scopes.extend(function.map(|function| function.byte_range()));
            }
        }
        if !is_local {
            scopes.push(0..self.bytes.len());
        }
        scopes.sort_by_key(|scope| (scope.start, scope.end));
        scopes.dedup();
        scopes
    }

    /// Makes one edit of several that are in the order of the source. It needs at least two that do not overlap.
    fn joined(&self, edits: &[&Edit]) -> Option<Edit> {
        let (&first, others) = edits.split_first()?;
        let mut joined = Edit {
            parts: vec![first.clone()],
            ..first.clone()
        };
        for &edit in others {
            if edit.span.start > joined.span.end {
                joined.text += &self.between(joined.span.end..edit.span.start);
                joined.text += &edit.text;
                joined.span.end = edit.span.end;
                joined.parts.push(edit.clone());
            }
        }
        if joined.parts.len() < 2 {
            return None;
        }
        Some(joined)
    }
}
