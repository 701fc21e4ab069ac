//! Finding the members of a C++ class that are unset if one of its constructors leaves them out.

use std::collections::HashSet;

use tree_sitter::Node;

use crate::languages::c::{tokens, tree};
use crate::languages::syntax::{self, children, field};

const CLASSES: [&str; 2] = ["class_specifier", "struct_specifier"];
const NUMBER_TYPES: [&str; 2] = ["primitive_type", "sized_type_specifier"];
/// A declaration with one of these words is not of a plain member, or the member cannot be given a value.
const NOT_PLAIN: [&str; 4] = ["static", "const", "constexpr", "volatile"];

/// The ways in which a program may give a member its value without naming it in a constructor's list.
#[derive(Default)]
pub struct OtherSetters {
    /// The words in the classes that have no constructors of their own. Such a class may be set to zeros as a whole,
    /// as by `Outer()`, and every object inside it with it.
    in_zeroed_classes: HashSet<String>,
    /// The words in the values that members are given. Working out one value may set another member, as in
    /// `items(new int[size = n])`, and so may any method that is called meanwhile.
    in_first_values: HashSet<String>,
}

impl OtherSetters {
    /// Takes in one file, which has this `text` and these `nodes`.
    pub fn read(&mut self, nodes: &[Node<'_>], text: &[u8]) {
        let words_of = |node: Node<'_>| tokens::words(&text[node.byte_range()]);
        for &node in nodes {
            let is_class = CLASSES.contains(&node.kind()) && field(node, "body").is_some();
            if is_class && !has_only_written_constructors(node, text) {
                self.in_zeroed_classes.extend(words_of(node));
            }
            let value = match node.kind() {
                "field_initializer" => children(node).pop(),
                _ => field(node, "default_value"),
            };
            self.in_first_values
                .extend(value.into_iter().flat_map(words_of));
        }
    }

    fn may_set_any_member_of(&self, class: Node<'_>, text: &[u8]) -> bool {
        let class_name = syntax::field_text(class, "name", text);
        let is_called_early = |member: &Node<'_>| {
            let method = field(*member, "declarator").filter(|&it| tree::declares_function(it));
            let name = method.map(|method| tree::declared_name(method, text));
            name.is_some_and(|name| name != class_name && self.in_first_values.contains(&name))
        };
        self.in_zeroed_classes.contains(&class_name)
            || self.in_first_values.contains("this")
            || members(class).iter().any(is_called_early)
    }
}

/// The declarators of the numbers and pointers that `class` declares with no value, and that nothing else can set
/// before the body of a constructor runs.
pub fn without_values<'t>(class: Node<'t>, text: &[u8], others: &OtherSetters) -> Vec<Node<'t>> {
    if !CLASSES.contains(&class.kind())
        || !has_only_written_constructors(class, text)
        || others.may_set_any_member_of(class, text)
    {
        return Vec::new();
    }
    let mut declarators = Vec::new();
    for member in members(class) {
        let is_plain = member.kind() == "field_declaration"
            && field(member, "default_value").is_none()
            && children(member)
                .iter()
                .all(|part| part.kind() != "bitfield_clause")
            && !tokens::mentions(&text[member.byte_range()], &NOT_PLAIN);
        if is_plain {
            let mut found = tree::declarators(member);
            found.retain(|&declarator| is_number_or_pointer(member, declarator));
            declarators.extend(found);
        }
    }
    declarators.retain(|&declarator| {
        let name = tree::declared_name(declarator, text);
        !others.in_first_values.contains(&name)
    });
    declarators
}

fn members<'t>(class: Node<'t>) -> Vec<Node<'t>> {
    let declared = field(class, "body").map(children).unwrap_or_default();
    let without_template = |member: Node<'t>| match children(member).pop() {
        Some(inner) if member.kind() == "template_declaration" => inner,
        _ => member,
    };
    declared.into_iter().map(without_template).collect()
}

fn is_number_or_pointer(member: Node<'_>, declarator: Node<'_>) -> bool {
    let kinds: Vec<_> = tree::layers(declarator).map(|layer| layer.kind()).collect();
    match kinds[..] {
        ["field_identifier"] => {
            field(member, "type").is_some_and(|kind| NUMBER_TYPES.contains(&kind.kind()))
        }
        [ref stars @ .., "field_identifier"] => {
            stars.iter().all(|&kind| kind == "pointer_declarator")
        }
        _ => false,
    }
}

/// Whether `class` has constructors, none of which is `= default` or can run while the program is compiled.
fn has_only_written_constructors(class: Node<'_>, text: &[u8]) -> bool {
    let name = syntax::field_text(class, "name", text);
    let is_constructor = |member: &Node<'_>| {
        field(*member, "declarator").is_some_and(|declarator| {
            tree::declares_function(declarator) && tree::declared_name(declarator, text) == name
        })
    };
    let is_written = |constructor: &Node<'_>| {
        let is_defaulted = |part: &Node<'_>| part.kind() == "default_method_clause";
        !children(*constructor).iter().any(is_defaulted)
            && !tokens::mentions(&text[constructor.byte_range()], &["constexpr", "consteval"])
    };
    let mut constructors = members(class);
    constructors.retain(is_constructor);
    !constructors.is_empty() && constructors.iter().all(is_written)
}
