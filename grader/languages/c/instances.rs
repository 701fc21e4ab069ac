//! The instances of standard templates that a source names, such as `vector<int>`.
//!
//! A class names the same few again and again, so their code is compiled once and declared `extern`. Only instances
//! that are made of the library's own types count, since no student's code can bear on those. A misread
//! name costs only time: whatever is not declared `extern` is instantiated as usual.

use std::collections::BTreeSet;

use super::includes::Includes;
use super::tokens::{self, Token};

/// A standard container.
struct Container {
    name: &'static str,
    header: &'static str,
    /// How many type arguments it has when it has neither a comparison nor an allocator of its own.
    arguments: usize,
    /// Statements that use its commonest members. `c` is such a container, and `x` is one of its elements.
    uses: &'static str,
}

const VECTOR_USES: &str = "C a, b(1), d(1, x), e(c), f{x}; c.push_back(x); c.push_back(std::move(x)); \
    c.pop_back(); c[0]; c.back(); c.size(); c.empty(); c.clear(); for (auto &&y : c) {}";
const LIST_USES: &str = "C a; c.push_back(x); c.push_front(x); c.pop_back(); c.pop_front(); \
    c.front(); c.back(); c.size(); c.empty(); for (auto &&y : c) {}";
const SET_USES: &str =
    "C a; c.insert(x); c.find(x) == c.end(); c.count(x); c.size(); for (auto &&y : c) {}";
const MAP_USES: &str = "C a; c[x.first]; c[C::key_type()]; c.find(x.first) == c.end(); \
    c.count(x.first); c.size(); for (auto &&y : c) {}";
const ADAPTOR_USES: &str = "C a; c.push(x); c.push(std::move(x)); c.pop(); c.size(); c.empty();";

#[rustfmt::skip]
const CONTAINERS: [Container; 10] = [
    Container { name: "vector", header: "vector", arguments: 1, uses: VECTOR_USES },
    Container { name: "deque", header: "deque", arguments: 1, uses: LIST_USES },
    Container { name: "list", header: "list", arguments: 1, uses: LIST_USES },
    Container { name: "set", header: "set", arguments: 1, uses: SET_USES },
    Container { name: "unordered_set", header: "unordered_set", arguments: 1, uses: SET_USES },
    Container { name: "map", header: "map", arguments: 2, uses: MAP_USES },
    Container { name: "unordered_map", header: "unordered_map", arguments: 2, uses: MAP_USES },
    Container { name: "stack", header: "stack", arguments: 1, uses: ADAPTOR_USES },
    Container { name: "queue", header: "queue", arguments: 1, uses: ADAPTOR_USES },
    Container { name: "priority_queue", header: "queue", arguments: 1, uses: ADAPTOR_USES },
];
/// The ways to write a simple type, each with the one spelling that is used here.
#[rustfmt::skip]
const SIMPLE_TYPES: [(&str, &str); 15] = [
    ("int", "int"), ("char", "char"), ("bool", "bool"), ("float", "float"), ("double", "double"),
    ("long", "long"), ("long int", "long"), ("long long", "long long"), ("long long int", "long long"),
    ("ll", "long long"), ("unsigned", "unsigned"), ("unsigned int", "unsigned"),
    ("unsigned long long", "unsigned long long"), ("size_t", "std::size_t"), ("string", "std::string"),
];
/// A type that is nested deeper than this is too rare to share.
const MAX_DEPTH: usize = 3;
/// A call of `sort` that is longer than this many tokens is not read.
const MAX_CALL_TOKENS: usize = 40;

/// One instance of a class template or of a function template.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instance {
    /// What follows the word `template` in its explicit instantiation.
    declaration: String,
    /// A function that uses it, and is never called.
    user: String,
    /// The standard headers that declare it.
    headers: BTreeSet<&'static str>,
}

impl Instance {
    fn of_container(container: &Container, kind: &Type) -> Self {
        let (name, uses) = (&kind.text, container.uses);
        Self {
            declaration: format!("class {name}"),
            user: format!(
                "inline void __fairdice_use({name} &c, {name}::value_type x) {{ typedef {name} C; {uses} }}"
            ),
            headers: kind.headers.clone(),
        }
    }

    /// `std::sort` with no comparison, between two iterators of the type `iterator`.
    fn of_sort(iterator: Type) -> Self {
        let Type { text, mut headers } = iterator;
        headers.insert("algorithm");
        Self {
            declaration: format!("void std::sort({text}, {text})"),
            user: format!("inline void __fairdice_sort({text} i) {{ std::sort(i, i); }}"),
            headers,
        }
    }

    pub fn is_declared_by(&self, includes: Includes) -> bool {
        self.headers.iter().all(|name| includes.provides(name))
    }

    /// The line for a precompiled header, which then holds the instance's members ready.
    pub fn user(&self) -> String {
        format!("{}\n", self.user)
    }

    /// The line that spares a source the instance's code.
    pub fn declaration(&self) -> String {
        format!("extern {}", self.definition())
    }

    /// The line for the one source that holds the instance's code.
    pub fn definition(&self) -> String {
        format!("template {};\n", self.declaration)
    }
}

/// The instances that `text` names.
pub fn named_in(text: &[u8]) -> BTreeSet<Instance> {
    let code = tokens::code(text);
    let mut instances = BTreeSet::new();
    let mut vectors = Vec::new();
    let mut sorts = false;
    for start in 0..code.len() {
        let rest = &code[start..];
        sorts |= is_plain_sort(rest);
        if let Some(container) = CONTAINERS.iter().find(|known| rest[0].is(known.name))
            && let Some(kind) = TypeReader(&rest[1..]).container(container, MAX_DEPTH)
        {
            instances.insert(Instance::of_container(container, &kind));
            if container.name == "vector" {
                vectors.push(kind);
            }
        }
    }
    if sorts {
        instances.insert(Instance::of_sort(sorted_iterator(vectors)));
    }
    instances
}

/// Guesses what a source sorts: the first of its `vectors`, or else an array of `int`.
fn sorted_iterator(vectors: Vec<Type>) -> Type {
    match vectors.into_iter().next() {
        Some(vector) => Type {
            text: format!("{}::iterator", vector.text),
            ..vector
        },
        None => Type {
            text: "int *".into(),
            headers: BTreeSet::new(),
        },
    }
}

/// Whether `code` starts with a call of `sort` that has two arguments.
fn is_plain_sort(code: &[Token<'_>]) -> bool {
    let [name, opening, arguments @ ..] = code else {
        return false;
    };
    if !name.is("sort") || !opening.is("(") {
        return false;
    }
    let mut open_parentheses = 0;
    let mut commas = 0;
    for token in arguments.iter().take(MAX_CALL_TOKENS) {
        match token.text {
            b")" if open_parentheses == 0 => return commas == 1,
            b")" => open_parentheses -= 1,
            b"(" => open_parentheses += 1,
            b"," if open_parentheses == 0 => commas += 1,
            _ => {}
        }
    }
    false
}

/// A type that is made only of the library's types.
struct Type {
    /// Its name, with every `std::`.
    text: String,
    headers: BTreeSet<&'static str>,
}

/// Reads types from the tokens that are left.
struct TypeReader<'r, 't>(&'r [Token<'t>]);

impl TypeReader<'_, '_> {
    /// Passes over the next token if it is `text`, and says whether it was.
    fn takes(&mut self, text: &str) -> bool {
        match self.0 {
            [first, rest @ ..] if first.is(text) => {
                self.0 = rest;
                true
            }
            _ => false,
        }
    }

    /// Reads what follows the name of `container`.
    fn container(&mut self, container: &Container, depth: usize) -> Option<Type> {
        let arguments = self.arguments(container.arguments, depth)?;
        // The library has no hash for a pair or a vector.
        if container.name.starts_with("unordered") && arguments[0].text.contains('<') {
            return None;
        }
        let mut kind = instance_of(container.name, arguments);
        kind.headers.insert(container.header);
        Some(kind)
    }

    /// Reads `count` types between angle brackets.
    fn arguments(&mut self, count: usize, depth: usize) -> Option<Vec<Type>> {
        let inner_depth = depth.checked_sub(1)?;
        let mut arguments = Vec::new();
        for index in 0..count {
            let separator = if index == 0 { "<" } else { "," };
            if !self.takes(separator) {
                return None;
            }
            arguments.push(self.element(inner_depth)?);
        }
        if !self.takes(">") {
            return None;
        }
        Some(arguments)
    }

    /// Reads a simple type, a pair or a vector. Each of those has all that any container asks of an element.
    fn element(&mut self, depth: usize) -> Option<Type> {
        if self.takes("std") {
            while self.takes(":") {}
        }
        if self.takes("pair") {
            return Some(instance_of("pair", self.arguments(2, depth)?));
        }
        let [vector, ..] = &CONTAINERS;
        if self.takes(vector.name) {
            return self.container(vector, depth);
        }
        self.simple_type()
    }

    fn simple_type(&mut self) -> Option<Type> {
        let is_word = |token: &&Token<'_>| token.kind == tokens::Kind::Word;
        let words = self.0.iter().take_while(is_word);
        let words: Vec<_> = words.map(|token| token.text).collect();
        self.0 = &self.0[words.len()..];
        let written = words.join(&b' ');
        let (spelling, text) = SIMPLE_TYPES
            .into_iter()
            .find(|(spelling, _)| spelling.as_bytes() == written)?;
        let mut headers = BTreeSet::new();
        if spelling == "string" {
            headers.insert("string");
        }
        let text = text.to_owned();
        Some(Type { text, headers })
    }
}

fn instance_of(template: &str, arguments: Vec<Type>) -> Type {
    let mut names = Vec::new();
    let mut headers = BTreeSet::new();
    for argument in arguments {
        names.push(argument.text);
        headers.extend(argument.headers);
    }
    let text = format!("std::{template}<{}>", names.join(", "));
    Type { text, headers }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn declarations(text: &str) -> Vec<String> {
        let instances = named_in(text.as_bytes()).into_iter();
        instances.map(|instance| instance.declaration).collect()
    }

    #[test]
    fn each_instance_has_one_spelling() {
        assert_eq!(
            declarations("std::map<std::string, vector<long long int>> m; vector<ll> v;"),
            [
                "class std::map<std::string, std::vector<long long>>",
                "class std::vector<long long>"
            ]
        );
    }

    #[test]
    fn only_the_librarys_own_types_are_shared() {
        for text in [
            "vector<Point> a;",
            "vector<int *> a;",
            "set<int, greater<int>> a;",
            "unordered_set<pair<int, int>> a;",
            "int f() { return list < 3; }",
            "void f() { sort(a, a + n, later); }",
            "vector<",
        ] {
            assert_eq!(declarations(text), [""; 0], "{text}");
        }
    }

    #[test]
    fn a_sort_needs_its_own_header_and_its_vectors() {
        let instances = named_in(b"vector<string> v; void f() { sort(v.begin(), v.end()); }");
        let declared_by = |names| {
            let is_declared = |one: &&Instance| one.is_declared_by(Includes::named(names));
            instances.iter().filter(is_declared).count()
        };
        assert_eq!(declared_by("vector algorithm"), 0);
        assert_eq!(declared_by("vector iostream"), 1);
        assert_eq!(declared_by("vector iostream algorithm"), 2);
        assert_eq!(declared_by("bits/stdc++.h"), 2);
    }
}
