//! What one node of a syntax tree says about arrays and stored rolls.

use tree_sitter::Node;

use super::names::{Declared, Names};
use super::outline::{Holder, Outline, Store, Variable};
use crate::languages::c::tree::layers;
use crate::languages::syntax::{descendants, field};

const ALLOCATORS: [&str; 4] = ["malloc", "calloc", "realloc", "make_unique"];
const REMOVERS: [&str; 5] = ["clear", "pop", "pop_back", "pop_front", "erase"];
const APPENDERS: [&str; 3] = ["push_back", "emplace_back", "push"];

pub struct Reader<'a> {
    names: Names<'a>,
}

/// A value that is put into an array or a container.
struct Write<'tree> {
    target: Node<'tree>,
    /// This is `None` where the value is appended.
    index: Option<Node<'tree>>,
    value: Node<'tree>,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str, nodes: &[Node<'_>]) -> Self {
        Self {
            names: Names::new(text, nodes),
        }
    }

    /// Returns the text of a field of `node`, which is empty if there is no such field.
    fn field_text(&self, node: Node<'_>, name: &str) -> &'a str {
        field(node, name).map_or("", |child| self.names.text(child))
    }

    /// Adds to `outline` what `node` shows, apart from stores.
    pub fn note(&self, node: Node<'_>, outline: &mut Outline) {
        let text = self.names.text(node);
        match node.kind() {
            "function_definition" | "lambda_expression" => outline.functions += 1,
            "declaration" | "field_declaration" => outline.variables.extend(self.variables(node)),
            "parameter_declaration" | "optional_parameter_declaration" => {
                outline.parameters.push(self.parameter(node))
            }
            "update_expression" => {
                outline.counts_by_index |= is_element(self.field_text(node, "argument"))
            }
            "assignment_expression" => {
                let left = self.field_text(node, "left");
                outline.counts_by_index |= is_element(left) && adds_to(left, text);
            }
            "new_expression" => outline.allocates |= text.contains('['),
            "identifier" | "field_identifier" => {
                outline.allocates |= ALLOCATORS.contains(&text);
                outline.clears |= REMOVERS.contains(&text);
            }
            "preproc_arg" => outline.is_obscure |= text.contains('['),
            _ => {}
        }
    }

    fn variables(&self, declaration: Node<'_>) -> Vec<Variable> {
        let kind = field(declaration, "type");
        let mut variables = Vec::new();
        for declarator in declaration.children_by_field_name("declarator", &mut declaration.walk())
        {
            let Declared { holder, size } = self.names.declared(kind, Some(declarator));
            let name = self.names.name(declarator).to_owned();
            variables.push(Variable { name, holder, size });
        }
        variables
    }

    /// Says what a parameter holds. A pointer is an array if its function indexes it.
    fn parameter(&self, node: Node<'_>) -> Holder {
        let declarator = field(node, "declarator");
        let holder = self.names.declared(field(node, "type"), declarator).holder;
        if holder == Holder::Unknown
            && let Some(declarator) = declarator
            && layers(declarator).any(|layer| layer.kind() == "pointer_declarator")
            && let Some(function) =
                enclosing(node).find(|node| node.kind() == "function_definition")
            && self.indexes(function, self.names.name(declarator))
        {
            return Holder::Array;
        }
        holder
    }

    /// Whether `function` uses the pointer `name` to reach more than one element.
    fn indexes(&self, function: Node<'_>, name: &str) -> bool {
        let body = self.field_text(function, "body").replace(' ', "");
        let forms = [
            format!("{name}["),
            format!("*({name}+"),
            format!("{name}++"),
        ];
        forms.iter().any(|form| body.contains(form))
    }

    /// Recognises a random value that a loop puts into one element after another. The caller fills in the place.
    pub fn store(&self, node: Node<'_>) -> Option<Store> {
        let Write {
            target,
            index,
            value,
        } = self.write(node)?;
        if !self.names.is_random(value) {
            return None;
        }
        if let Some(index) = index
            && !self.may_count_up(index)
        {
            return None;
        }
        let mut loops = enclosing(node).filter(|node| {
            matches!(
                node.kind(),
                "for_statement" | "while_statement" | "do_statement"
            )
        });
        let condition = self.field_text(loops.next()?, "condition");
        let loop_bound = condition
            .split_once('<')
            .and_then(|(_, bound)| self.names.constant(bound));
        Some(Store {
            target: self.names.text(target).to_owned(),
            appends: index.is_none(),
            loop_bound,
            is_in_outermost_loop: loops.next().is_none(),
            place: Default::default(),
        })
    }

    /// Whether `index` is neither random nor a constant.
    fn may_count_up(&self, index: Node<'_>) -> bool {
        !self.names.is_random(index) && self.names.constant(self.names.text(index)).is_none()
    }

    /// Recognises `target[index] = value` and `target.push_back(value)`.
    fn write<'tree>(&self, node: Node<'tree>) -> Option<Write<'tree>> {
        match node.kind() {
            "assignment_expression" if self.field_text(node, "operator") == "=" => {
                let (left, _) = descendants(field(node, "left")?);
                let element = left
                    .into_iter()
                    .rfind(|node| node.kind() == "subscript_expression")?;
                Some(Write {
                    target: field(element, "argument")?,
                    index: Some(field(element, "indices")?.named_child(0)?),
                    value: field(node, "right")?,
                })
            }
            "call_expression" => {
                let method = field(node, "function")?;
                if !APPENDERS.contains(&self.field_text(method, "field")) {
                    return None;
                }
                Some(Write {
                    target: field(method, "argument")?,
                    index: None,
                    value: field(node, "arguments")?,
                })
            }
            _ => None,
        }
    }
}

/// Lists `node` and all the nodes around it, from the inside out.
fn enclosing(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(node), Node::parent)
}

/// Whether an expression names an element of an array or a container.
fn is_element(expression: &str) -> bool {
    expression.contains(['[', '*']) || expression.contains(".at(")
}

/// Whether `assignment` has the form `left += 1` or `left = left + 1`.
fn adds_to(left: &str, assignment: &str) -> bool {
    assignment.contains("+=") || assignment.matches(left).count() > 1
}
