//! What the rules must know of a C or C++ declaration. Declarators nest to any depth, which no query can follow.

use tree_sitter::Node;

use super::tree::{declared_name, layers};
use crate::languages::outline::facts::{
    Declaration, Definition, Facts, Signature, class_name, scope_of, without_type_arguments,
};
use crate::languages::syntax::{self, ancestors, children, field, field_text};
use crate::model::Construct;

const CLASSES: [&str; 3] = ["class_specifier", "struct_specifier", "union_specifier"];
/// Each of these has a `type`, and a `declarator` for each name that it brings in.
const DECLARATIONS: [&str; 6] = [
    "declaration",
    "field_declaration",
    "parameter_declaration",
    "optional_parameter_declaration",
    "for_range_loop",
    "type_definition",
];

pub fn add_facts(node: Node<'_>, source: &[u8], facts: &mut Facts) {
    if node.kind() == "function_definition" {
        facts.definition = field(node, "declarator").map(|declarator| Definition {
            name: declared_name(declarator, source),
            signature: signature(node, source),
        });
    }
    if is_given_a_lambda(node) {
        facts.definition = Some(Definition {
            name: declared_name(node, source),
            // A lambda has no overloads, so any arguments will do.
            signature: Signature {
                is_variadic: true,
                ..Signature::default()
            },
        });
    }
    if node.kind() == "declaration" && is_global_variable(node, source) {
        facts.constructs.push(Construct::GlobalVariable);
    }
    if DECLARATIONS.contains(&node.kind()) {
        for declarator in declarators(node) {
            facts
                .declarations
                .extend(declared(node, declarator, source));
        }
    }
}

fn declarators(declaration: Node<'_>) -> Vec<Node<'_>> {
    let mut cursor = declaration.walk();
    declaration
        .children_by_field_name("declarator", &mut cursor)
        .collect()
}

/// A name that is given a lambda is a function, through which the lambda can call itself.
fn is_given_a_lambda(declarator: Node<'_>) -> bool {
    declarator.kind() == "init_declarator"
        && field(declarator, "value").is_some_and(|value| value.kind() == "lambda_expression")
}

fn has_layer(declarator: Node<'_>, kind: &str) -> bool {
    layers(declarator).any(|layer| layer.kind() == kind)
}

fn is_global_variable(declaration: Node<'_>, source: &[u8]) -> bool {
    let is_exempt =
        |child: Node<'_>| ["const", "constexpr", "extern"].contains(&&*syntax::text(child, source));
    // A qualified name is that of a class's static member.
    let is_variable = |declarator| {
        !has_layer(declarator, "function_declarator")
            && !has_layer(declarator, "qualified_identifier")
    };
    let is_top_level = |above: Node<'_>| {
        [
            "translation_unit",
            "declaration_list",
            "namespace_definition",
        ]
        .contains(&above.kind())
            || above.kind().starts_with("preproc")
    };
    !children(declaration).into_iter().any(is_exempt)
        && declarators(declaration).into_iter().any(is_variable)
        && ancestors(declaration).all(is_top_level)
}

/// Returns a type without what does not tell two overloads apart.
fn plain_type(written: &str) -> String {
    let without_marks = written.replace("std::", "").replace('&', " ");
    without_marks
        .split_whitespace()
        .filter(|word| !["const", "struct"].contains(word))
        .collect()
}

/// Returns the declaration's type, with a star for each pointer or array in the declarator.
fn declared_type(declaration: Node<'_>, declarator: Option<Node<'_>>, source: &[u8]) -> String {
    let mut type_name = plain_type(&field_text(declaration, "type", source));
    for layer in declarator.into_iter().flat_map(layers) {
        let kind = layer.kind();
        if kind.ends_with("pointer_declarator") || kind.ends_with("array_declarator") {
            type_name.push('*');
        }
    }
    type_name
}

/// `function` is a definition, or the declarator of a prototype.
fn signature(function: Node<'_>, source: &[u8]) -> Signature {
    let mut signature = Signature::default();
    let name = without_type_arguments(&declared_name(function, source));
    signature.classes.extend(scope_of(&name));
    let is_friend = function
        .parent()
        .is_some_and(|parent| parent.kind() == "friend_declaration");
    if !is_friend {
        for class in ancestors(function).filter(|above| CLASSES.contains(&above.kind())) {
            let name = field_text(class, "name", source);
            signature.classes.push(class_name(&name).to_owned());
        }
    }

    let Some(list) = layers(function).find_map(|layer| field(layer, "parameters")) else {
        return signature;
    };
    signature.is_variadic = syntax::text(list, source).contains("...");
    for parameter in children(list) {
        let type_name = declared_type(parameter, field(parameter, "declarator"), source);
        if type_name == "void" {
            continue;
        }
        signature.parameters.push(type_name);
        // One with a default value is a node of another kind.
        if parameter.kind() == "parameter_declaration" {
            signature.required += 1;
        }
    }
    signature
}

/// Returns what one declarator of a declaration brings in: a type's other name, a prototype or a variable.
fn declared(declaration: Node<'_>, declarator: Node<'_>, source: &[u8]) -> Option<Declaration> {
    if is_given_a_lambda(declarator) {
        return None;
    }
    let name = declared_name(declarator, source);
    let type_name = declared_type(declaration, Some(declarator), source);
    if declaration.kind() == "type_definition" {
        // `typedef struct { ... } Node` names its own type.
        let has_body =
            field(declaration, "type").is_some_and(|meant| field(meant, "body").is_some());
        if has_body {
            return None;
        }
        return Some(Declaration::Alias {
            name,
            full: type_name,
        });
    }

    // Inside a function, `Stack s(n);` looks like a prototype and is a variable.
    let is_local = declaration
        .parent()
        .is_some_and(|parent| parent.kind() == "compound_statement");
    let is_pointer_to_function = has_layer(declarator, "parenthesized_declarator");
    if has_layer(declarator, "function_declarator") && !is_pointer_to_function && !is_local {
        let signature = signature(declarator, source);
        return Some(Declaration::Prototype { name, signature });
    }
    let is_inferred = type_name.trim_end_matches('*') == "auto";
    Some(Declaration::Variable {
        name,
        type_name: if is_inferred { None } else { Some(type_name) },
        is_member: declaration.kind() == "field_declaration",
    })
}
