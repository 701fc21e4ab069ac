//! Edits to names, types, indices, arguments, tests and the values that are given or returned.

use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use super::catalogue::Catalogue;
use super::edit::EditKind;
use super::literals::QUOTES;
use super::parsed::{Capture, has_any};
use super::variables::{MAX_VARIABLES, Variable};
use crate::languages::syntax::children;
use crate::support::text::pattern;

/// Only a call's first few arguments are made one more and one less.
const MAX_ARGUMENTS: usize = 4;

/// It finds a `<` or a `>` that is no part of another operator.
static STRICT_COMPARISON: LazyLock<Regex> = LazyLock::new(|| pattern(r"([^-<>=])([<>])([^=<>])"));

impl Catalogue<'_> {
    pub fn expression(&mut self, node: Node<'_>, variables: &[Variable]) {
        let file = self.file;
        if file.is(node, Capture::Operation) {
            self.operation(node);
        } else if file.is(node, Capture::Step) {
            self.opposite_step(node);
        } else if file.is_any(node, &[Capture::Unary, Capture::Grouping]) {
            let inner = children(node).pop();
            self.replace(
                EditKind::Operator,
                node,
                inner.map(|inner| file.text(inner)),
            );
        } else if file.is(node, Capture::TypeName) {
            self.replace(EditKind::Type, node, self.confused_with(&file.text(node)));
        } else if file.is(node, Capture::Word) {
            self.replace(
                EditKind::Operator,
                node,
                self.confused_with(&file.text(node)),
            );
            self.other_variables(node, variables);
        } else if file.is(node, Capture::Arguments) {
            self.arguments(node);
        } else if file.is(node, Capture::Return) && file.text(node) == "return" {
            let likeliest = variables.iter().take(MAX_VARIABLES);
            let returns = likeliest.map(|variable| format!("return {}", variable.name));
            self.replace(EditKind::Variable, node, returns);
        }

        for child in children(node) {
            if file.is(child, Capture::Index) {
                self.neighbours(child);
            } else if file.is(child, Capture::GivenValue) {
                self.value(child, variables);
            }
        }
        if let Some(test) = file.condition(node) {
            self.test(test);
        }
    }

    fn opposite_step(&mut self, step: Node<'_>) {
        let text = self.file.text(step);
        let opposite = if text.contains("++") {
            text.replace("++", "--")
        } else {
            text.replace("--", "++")
        };
        self.replace(EditKind::Operator, step, [opposite]);
    }

    /// Puts each variable of the same shape in the place of one that is used here.
    fn other_variables(&mut self, name: Node<'_>, variables: &[Variable]) {
        if !self.file.is_variable(name) || self.file.is_declared(name) {
            return;
        }
        let text = self.file.text(name);
        let Some(used) = variables.iter().find(|variable| variable.name == text) else {
            return;
        };
        let is_alike =
            |other: &&Variable| other.is_compound == used.is_compound && other.is_known_at(name);
        let alike = variables.iter().filter(is_alike).take(MAX_VARIABLES);
        self.replace(EditKind::Variable, name, alike.map(|other| &other.name));
    }

    fn test(&mut self, test: Node<'_>) {
        let text = self.file.text(test);
        // A student who forgets equal values forgets them in every part of a test at once.
        if STRICT_COMPARISON.find_iter(&text).count() > 1 {
            let inclusive = STRICT_COMPARISON.replace_all(&text, "$1$2=$3");
            self.replace(EditKind::Boundary, test, [inclusive]);
        }
        let opposite = self.file.editing.negation.replace('$', &text);
        self.replace(EditKind::Operator, test, [opposite]);
    }

    /// Makes an expression one more, and one less.
    pub fn neighbours(&mut self, node: Node<'_>) {
        let text = self.file.text(node);
        // Misreading the input can make up for a wrong bound, and is hardly ever what was meant.
        let is_read = has_any(&text, &self.file.editing.readers);
        let starts_as_no_number = text.starts_with(QUOTES) || text.starts_with(['[', '{', '&']);
        if is_read || starts_as_no_number || self.file.is(node, Capture::NotNumber) {
            return;
        }
        let kind = if self.file.is(node, Capture::Bound) {
            EditKind::Range
        } else {
            EditKind::Neighbour
        };
        self.replace(kind, node, [format!("{text} + 1"), format!("{text} - 1")]);
    }

    /// Edits a value that is returned, or that a variable is given.
    pub fn value(&mut self, node: Node<'_>, variables: &[Variable]) {
        let file = self.file;
        let text = file.text(node);
        let is_number = text.parse::<f64>().is_ok();
        self.neighbours(node);
        if is_number {
            self.starting_number(node, variables);
        }
        if file.parent_is(node, Capture::Return) && !file.is(node, Capture::Call) {
            self.replace(EditKind::Variable, node, file.values_to_return(variables));
        }
        if !is_number && !text.starts_with(QUOTES) && !text.starts_with('{') {
            self.reshape(EditKind::Conversion, node, &file.editing.conversions);
        }
    }

    /// A search for the largest item that starts from 0 should start from a very small number, or from an item.
    fn starting_number(&mut self, number: Node<'_>, variables: &[Variable]) {
        self.replace(EditKind::Constant, number, &self.file.editing.extremes);
        let known = variables
            .iter()
            .filter(|variable| variable.is_known_at(number));
        for variable in known.take(MAX_VARIABLES) {
            let index = if variable.is_compound { "[0]" } else { "" };
            self.replace(
                EditKind::Variable,
                number,
                [format!("{}{index}", variable.name)],
            );
        }
    }

    fn arguments(&mut self, list: Node<'_>) {
        let file = self.file;
        let arguments = children(list);
        if !file.is(list, Capture::Places) {
            for &argument in arguments.iter().take(MAX_ARGUMENTS) {
                self.neighbours(argument);
            }
        }
        for &[first, second] in arguments.array_windows() {
            // A format comes first, whatever else is in the wrong order.
            if !file.is(first, Capture::Text) {
                let swapped = format!("{}, {}", file.text(second), file.text(first));
                self.add(
                    EditKind::Variable,
                    list,
                    first.start_byte()..second.end_byte(),
                    swapped,
                );
            }
        }
    }
}
