//! What a statement means for the function that it is in.

use tree_sitter::Node;

use super::parsed::{Capture, Parsed};
use super::probes::Probe;
use crate::languages::syntax::{self, ancestors, children};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It is all that the function has: a `pass`, or a `return` of nothing or of a constant.
    Placeholder,
    BareReturn,
    Return,
    Other,
}

/// A statement's role, and the function that it is in.
pub struct Standing {
    pub role: Role,
    /// The function's name.
    pub function: String,
    /// The function's last line.
    pub last_line: usize,
}

impl Parsed {
    /// Describes the statement that has this probe, unless it is outside every named function.
    pub fn standing(&self, probe: &Probe) -> Option<Standing> {
        let node = self.node_at(&probe.span)?;
        let statement = std::iter::once(node)
            .chain(ancestors(node))
            .find(|node| self.is_statement(*node))?;
        let function = self.around(statement, Capture::Function)?;
        let body = self.child(function, Capture::Body)?;
        Some(Standing {
            role: self.role(statement, body),
            function: self.text(self.name_of(function, body)?),
            last_line: syntax::last_line(function),
        })
    }

    /// Returns the name of the innermost named function that holds the byte at `offset`.
    pub fn function_at(&self, offset: usize) -> Option<String> {
        let node = self
            .tree
            .root_node()
            .descendant_for_byte_range(offset, offset + 1)?;
        let around = std::iter::once(node).chain(ancestors(node));
        for function in around.filter(|node| self.is(*node, Capture::Function)) {
            if let Some(body) = self.child(function, Capture::Body)
                && let Some(name) = self.name_of(function, body)
            {
                return Some(self.text(name));
            }
        }
        None
    }

    /// A function's name stands in its first line, or just before it where a variable is given the function.
    fn name_of<'t>(&self, function: Node<'t>, body: Node<'t>) -> Option<Node<'t>> {
        let mut inside = self.all_in(function, Capture::FunctionName).into_iter();
        let in_first_line = inside.find(|name| name.start_byte() < body.start_byte());
        in_first_line.or_else(|| {
            let before = function.prev_named_sibling()?;
            self.is(before, Capture::FunctionName).then_some(before)
        })
    }

    fn role(&self, statement: Node<'_>, body_of_function: Node<'_>) -> Role {
        let is_constant = self.all_in(statement, Capture::Mention).is_empty();
        let mut statements = children(body_of_function).into_iter();
        let is_alone =
            statements.all(|other| other == statement || self.is(other, Capture::Documentation));
        if is_constant && is_alone {
            Role::Placeholder
        } else if !self.is(statement, Capture::Return) {
            Role::Other
        } else if children(statement).is_empty() {
            Role::BareReturn
        } else {
            Role::Return
        }
    }
}
