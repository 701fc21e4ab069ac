//! What is known of a source's functions, calls and variables, so that a call can be traced to a function.

use crate::model::Construct;

/// How sure the outline is of something, with no compiler's types to ask.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// Only a person can tell.
    Possible,
    /// It is enough to meet a requirement, but not to break a ban.
    Likely,
    Certain,
}

/// All that one node of a syntax tree means to the rules.
#[derive(Default)]
pub struct Facts {
    /// The function that it defines.
    pub definition: Option<Definition>,
    /// What it is an instance of. Functions, calls and recursion are worked out from the other fields.
    pub constructs: Vec<Construct>,
    /// The names that it brings in, other than a function that it defines.
    pub declarations: Vec<Declaration>,
    /// The function that it calls or hands on.
    pub callee: Option<Callee>,
    /// The name of the macro that it is the body of.
    pub body_of_macro: Option<String>,
    /// Its text, if it is a name that may be a macro's.
    pub used_name: Option<String>,
}

pub struct Definition {
    pub name: String,
    pub signature: Signature,
}

/// What is evident about an expression's type.
#[derive(Clone, Debug)]
pub enum Value {
    OfType(String),
    Variable(String),
    /// A field of any object.
    Member(String),
    /// An element of a container, or what a pointer leads to.
    Inside(Box<Value>),
    Unknown,
}

/// What a function is called on.
#[derive(Debug)]
pub enum Receiver {
    None,
    /// The caller's own object.
    Own,
    /// The caller's own object, as one of its base class.
    Parent,
    /// A class or a namespace. The global namespace has an empty name.
    Scope(String),
    /// The standard library's namespace.
    Library,
    /// Another object. It may also turn out to be a class or a module.
    Object(Value),
}

/// A function that is called, or a name that may be a function which is handed on.
#[derive(Debug)]
pub struct Callee {
    /// Its name as it is written, with what it is called on.
    pub written: String,
    pub receiver: Receiver,
    /// It is `None` where arguments do not tell two functions of one name apart.
    pub arguments: Option<Vec<Value>>,
    /// If this is false, the name may as well be a variable's.
    pub is_function: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Signature {
    /// The class that it is a method of, and then the classes around that one.
    pub classes: Vec<String>,
    /// The types of its parameters.
    pub parameters: Vec<String>,
    /// How many arguments a call must have.
    pub required: usize,
    pub is_variadic: bool,
}

pub enum Declaration {
    Class {
        name: String,
        bases: Vec<String>,
    },
    Variable {
        name: String,
        type_name: Option<String>,
        is_member: bool,
    },
    /// A variable of the whole program, which a function brings in.
    Global(String),
    /// A short name for something that is imported, or for a type.
    Alias {
        name: String,
        full: String,
    },
    /// A function without its body. It may have default arguments that the definition lacks.
    Prototype {
        name: String,
        signature: Signature,
    },
}

/// Returns the last step of a name: `sort` for `std::sort`, `items.sort` or `items->sort`.
pub fn last_name(name: &str) -> &str {
    let after_scope = name.rsplit(['.', ':']).next().unwrap_or(name);
    match after_scope.rsplit_once("->") {
        Some((_, member)) if !member.is_empty() => member.trim(),
        _ => after_scope.trim(),
    }
}

/// Returns the class or the namespace that a name is in: `Stack` for `course::Stack::push`.
pub fn scope_of(name: &str) -> Option<String> {
    let (scope, _) = name.rsplit_once("::")?;
    Some(last_name(scope).to_owned())
}

/// Returns the class that a type names, without its scope, its type arguments or its stars.
pub fn class_name(type_name: &str) -> &str {
    let without_arguments = type_name.split(['<', '[', '*']).next().unwrap_or(type_name);
    last_name(without_arguments)
}

/// Returns `Stack::push` for `Stack<T>::push`.
pub fn without_type_arguments(name: &str) -> String {
    let mut kept = String::new();
    let mut depth = 0;
    for character in name.chars().filter(|character| !character.is_whitespace()) {
        match character {
            '<' => depth += 1,
            '>' if depth > 0 => depth -= 1,
            _ if depth == 0 => kept.push(character),
            _ => {}
        }
    }
    kept
}
