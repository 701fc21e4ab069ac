//! What a language says about its functions, calls and variables, so that a call can be traced to a function.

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
    /// Another object. It may also turn out to be a class or a module.
    Object(Value),
}

/// A function that is called, or a name that may be a function which is handed on.
#[derive(Debug)]
pub struct Callee {
    /// As it is written, with what it is called on.
    pub written: String,
    pub receiver: Receiver,
    /// `None` where they do not tell two functions of one name apart.
    pub arguments: Option<Vec<Value>>,
    /// Otherwise it may as well be a variable.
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

/// `sort`, of `std::sort`, `items.sort` or `items->sort`.
pub fn last_name(name: &str) -> &str {
    let after_scope = name.rsplit(['.', ':']).next().unwrap_or(name);
    match after_scope.rsplit_once("->") {
        Some((_, member)) if !member.is_empty() => member.trim(),
        _ => after_scope.trim(),
    }
}

/// The class that a type names, without its scope, its type arguments or its stars.
pub fn class_name(type_name: &str) -> &str {
    let without_arguments = type_name.split(['<', '[', '*']).next().unwrap_or(type_name);
    last_name(without_arguments)
}
