//! Finding the members of a C++ class that are unset if one of its constructors leaves them out.

use tree_sitter::Node;

use crate::languages::c::{tokens, tree};
use crate::languages::syntax::{self, children, field};

const CLASSES: [&str; 2] = ["class_specifier", "struct_specifier"];
const NUMBER_TYPES: [&str; 2] = ["primitive_type", "sized_type_specifier"];
/// A declaration with one of these words is not of a plain member, or the member cannot be given a value.
const NOT_PLAIN: [&str; 4] = ["static", "const", "constexpr", "volatile"];

/// The texts of the classes among `nodes` that have no constructors of their own. Such a class may be set to zeros
/// as a whole, as by `Outer()`, and every object inside it with it.
pub fn classes_without_constructors(nodes: &[Node<'_>], text: &[u8]) -> Vec<Vec<u8>> {
    let mut classes = Vec::new();
    for &class in nodes {
        let is_defined = CLASSES.contains(&class.kind()) && field(class, "body").is_some();
        if is_defined && !has_only_written_constructors(class, text) {
            classes.push(text[class.byte_range()].to_vec());
        }
    }
    classes
}

/// The declarators of the numbers and pointers that `class` declares with no value. There are none unless its
/// constructors alone decide what those hold. `zeroed` is what `classes_without_constructors` gives for the program.
pub fn without_values<'t>(class: Node<'t>, text: &[u8], zeroed: &[Vec<u8>]) -> Vec<Node<'t>> {
    if !CLASSES.contains(&class.kind()) || !has_only_written_constructors(class, text) {
        return Vec::new();
    }
    let name = syntax::field_text(class, "name", text);
    if zeroed.iter().any(|outer| tokens::mentions(outer, &[&name])) {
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
    declarators
}

fn members(class: Node<'_>) -> Vec<Node<'_>> {
    field(class, "body").map(children).unwrap_or_default()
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
