//! What a file or an edit of it amounts to, for a diagnosis that needs no run to know it.

use super::edit::{Edit, EditKind};
use super::parsed::{Capture, Parsed};

impl Parsed {
    /// Whether any statement has a word with which the language prints.
    pub fn has_printing(&self) -> bool {
        self.nodes()
            .any(|node| self.is(node, Capture::Mention) && self.prints(node))
    }

    /// Whether the file declares or sets any variable, or reads any input.
    pub fn has_variables(&self) -> bool {
        let signs = [Capture::Declaration, Capture::Setting, Capture::Changed];
        let mut readers = self.editing.readers.iter();
        let reads = readers.any(|reader| self.has_text(reader));
        reads || self.nodes().any(|node| self.is_any(node, &signs))
    }

    /// Whether `edit` leaves a statement as it is, and puts a new one after it.
    pub fn adds_a_statement(&self, edit: &Edit) -> bool {
        let old = self.between(edit.span.clone());
        let unwrapped = edit.text.strip_prefix("{ ").unwrap_or(&edit.text);
        let keeps_the_old = edit.text.starts_with(&old) || unwrapped.starts_with(&old);
        edit.kind == EditKind::Structure && keeps_the_old && edit.text.len() > old.len()
    }

    /// Whether `edit` does nothing but give the opposite of an `if`'s condition.
    pub fn turns_a_branch_round(&self, edit: &Edit) -> bool {
        let old = self.between(edit.span.clone());
        if edit.text != self.editing.negation.replace('$', &old) {
            return false;
        }
        let test = self.node_at(&edit.span);
        let statement = test.and_then(|test| self.around(test, Capture::Statement));
        statement.is_some_and(|statement| !self.is(statement, Capture::Loop))
    }
}
