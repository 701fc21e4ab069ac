//! The variables that an edit may put in the place of an expression.

use std::ops::Range;

use tree_sitter::Node;

use super::parsed::{Capture, Parsed};
use crate::languages::syntax::{ancestors, nodes_in};

/// At most this many variables are tried in one place.
pub const MAX_VARIABLES: usize = 10;

pub struct Variable {
    pub name: String,
    /// It is indexed or has members, so it cannot stand for a number.
    pub is_compound: bool,
    /// The bytes in which each of its declarations holds. With no declaration, it is known everywhere.
    scopes: Vec<Range<usize>>,
}

impl Variable {
    pub fn is_known_at(&self, node: Node<'_>) -> bool {
        let holds_there = |scope: &Range<usize>| scope.contains(&node.start_byte());
        self.scopes.is_empty() || self.scopes.iter().any(holds_there)
    }
}

impl Parsed {
    pub(super) fn is_variable(&self, node: Node<'_>) -> bool {
        self.is(node, Capture::Name)
            && (self.is_declared(node) || !self.is(node, Capture::NotVariable))
    }

    /// Whether this is the place where a name is brought in.
    pub(super) fn is_declared(&self, name: Node<'_>) -> bool {
        self.is_any(name, &[Capture::Declared, Capture::Parameter])
    }

    /// Returns the variables that are named anywhere in a function or a file, in the order of their first use.
    pub(super) fn variables_in(&self, root: Node<'_>) -> Vec<Variable> {
        let mut variables: Vec<Variable> = Vec::new();
        for node in nodes_in(root) {
            if !self.is_variable(node) {
                continue;
            }
            let name = self.text(node);
            if self.editing.not_variables.contains(&name) {
                continue;
            }
            let known = variables.iter().position(|variable| variable.name == name);
            let index = known.unwrap_or(variables.len());
            if known.is_none() {
                variables.push(Variable {
                    name,
                    is_compound: false,
                    scopes: Vec::new(),
                });
            }
            variables[index].is_compound |= self.is(node, Capture::Compound);
            variables[index].scopes.extend(self.scope_of(node));
        }
        variables
    }

    /// Returns the text of each variable that is set, stepped or added to inside `root`.
    pub(super) fn changed_in(&self, root: Node<'_>) -> Vec<String> {
        let changed = self.all_in(root, Capture::Changed);
        changed.into_iter().map(|name| self.text(name)).collect()
    }

    /// Returns the bytes in which a declaration of this name holds.
    fn scope_of(&self, name: Node<'_>) -> Option<Range<usize>> {
        if !self.is(name, Capture::Declared) {
            return None;
        }
        let holders = [Capture::Block, Capture::Loop, Capture::Function];
        let holder = ancestors(name).find(|above| self.is_any(*above, &holders))?;
        Some(name.parent()?.end_byte()..holder.end_byte())
    }

    /// Returns what a function may have been meant to return, in a language whose manifest lists such forms.
    pub(super) fn values_to_return(&self, variables: &[Variable]) -> Vec<String> {
        let mut values = Vec::new();
        for variable in variables.iter().take(MAX_VARIABLES) {
            let forms = self.editing.return_forms.iter();
            values.extend(forms.map(|form| form.replace('$', &variable.name)));
        }
        values.extend_from_slice(&self.editing.return_constants);
        values
    }
}
