//! What a statement means for the function that it is in.

use super::probes::Probe;
use super::{Parsed, is_function};
use crate::languages::syntax::{self, ancestors, children, field};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A docstring.
    Idle,
    BareReturn,
    Return,
    /// A choice or a loop.
    Compound,
    Other,
}

pub struct Standing {
    pub role: Role,
    pub function: String,
    /// Of the function.
    pub last_line: usize,
}

impl Parsed {
    /// `None` outside a function.
    pub fn standing(&self, probe: &Probe) -> Option<Standing> {
        let node = self.tree.root_node().named_descendant_for_byte_range(probe.span.start, probe.span.end)?;
        let statement =
            std::iter::once(node).chain(ancestors(node)).find(|node| super::is_statement(*node))?;
        let function = ancestors(statement).find(|above| is_function(*above))?;
        let declarators = std::iter::successors(Some(function), |outer| field(*outer, "declarator"));
        let name = field(function, "name").or(declarators.last())?;
        let role = match (statement.kind(), &children(statement)[..]) {
            ("return_statement", []) => Role::BareReturn,
            ("return_statement", _) => Role::Return,
            ("expression_statement", [only]) if only.kind() == "string" => Role::Idle,
            _ if field(statement, "body").or(field(statement, "consequence")).is_some() => Role::Compound,
            _ => Role::Other,
        };
        Some(Standing { role, function: self.text(name), last_line: syntax::last_line(function) })
    }
}
