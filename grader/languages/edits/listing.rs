//! Listing all the edits of a file.

use std::collections::HashSet;

use tree_sitter::Node;

use super::catalogue::Catalogue;
use super::edit::Edit;
use super::output_changes::{self, Change};
use super::parsed::{Capture, Parsed};
use super::variables::Variable;

impl Parsed {
    /// Lists the edits that each make one mistake in a right program.
    pub fn edits(&self) -> Vec<Edit> {
        let edits = self.at_each_node(|catalogue, node, variables| {
            catalogue.slips(node, variables, &[]);
        });
        self.distinct(edits)
    }

    /// Lists the edits that may mend a wrong program. Given the expected and the actual output, it adds those that
    /// would turn one into the other.
    pub fn possible_repairs(&self, outputs: Option<[&str; 2]>) -> Vec<Edit> {
        let changes = match outputs {
            Some([expected, actual]) => output_changes::between(expected, actual),
            None => Vec::new(),
        };
        let mut edits = self.at_each_node(|catalogue, node, variables| {
            catalogue.slips(node, variables, &changes);
            catalogue.omission(node, variables);
        });
        edits.extend_from_slice(&self.mendings);
        let mut edits = self.distinct(edits);
        edits.extend(self.everywhere(&edits));
        self.distinct(edits)
    }

    /// Collects the edits that `add_edits` lists for each node, given the variables of the node's function.
    fn at_each_node(
        &self,
        add_edits: impl Fn(&mut Catalogue<'_>, Node<'_>, &[Variable]),
    ) -> Vec<Edit> {
        let mut catalogue = Catalogue {
            file: self,
            edits: Vec::new(),
        };
        let of_file = self.variables_in(self.tree.root_node());
        // The variables of each function around the node, with the byte at which that function ends.
        let mut of_functions = Vec::new();
        for node in self.nodes() {
            of_functions.retain(|(_, end)| *end > node.start_byte());
            if self.is(node, Capture::Function) {
                of_functions.push((self.variables_in(node), node.end_byte()));
            }
            let variables = of_functions
                .last()
                .map_or(&of_file, |(variables, _)| variables);
            add_edits(&mut catalogue, node, variables);
        }
        catalogue.edits
    }

    /// Drops the edits that change nothing, and those that repeat an earlier one.
    fn distinct(&self, edits: Vec<Edit>) -> Vec<Edit> {
        let mut seen = HashSet::new();
        let mut distinct = Vec::new();
        for edit in edits {
            let changes_something = edit.text != self.between(edit.span.clone());
            if changes_something && seen.insert((edit.span.clone(), edit.text.clone())) {
                distinct.push(edit);
            }
        }
        distinct
    }
}

impl Catalogue<'_> {
    /// Adds the edits of `node` that can as well make a mistake as mend one.
    fn slips(&mut self, node: Node<'_>, variables: &[Variable], changes: &[Change]) {
        self.expression(node, variables);
        self.literal(node, changes);
        self.statement(node, variables);
        self.repetition(node);
        self.member(node);
        self.parameters(node);
        if let Some(rewrites) = self.file.rewrites.get(&node.id()) {
            self.edits.extend_from_slice(rewrites);
        }
    }
}
