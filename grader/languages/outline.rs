//! What a student's source has in it, for the rules. Comments and strings are not part of that.

use std::collections::HashSet;

use tree_sitter::Node;

use crate::languages::Source;
use crate::languages::syntax::{self, descendants};
use crate::model::{Construct, Place};
use crate::support::text::{decode, unmarked};

pub struct Found {
    pub construct: Construct,
    pub place: Place,
    /// Otherwise it is enough to meet a requirement, but not to break a ban.
    pub is_certain: bool,
    /// Those that it is in.
    functions: Vec<String>,
}

#[derive(Default)]
pub struct Outline {
    pub found: Vec<Found>,
    /// Some of the source could not be read.
    pub is_obscure: bool,
}

/// A call inside a function.
struct Edge {
    from: (String, Option<usize>),
    to: (String, Option<usize>),
    /// It is not on some other object.
    is_direct: bool,
    place: Place,
}

fn last_name(name: &str) -> String {
    name.rsplit(['.', ':', '>']).next().unwrap_or(name).to_owned()
}

/// Of the student's files among `paths`; with `within`, only of that function and those that it calls.
pub fn of(source: &Source, paths: &[String], within: Option<&str>) -> Outline {
    let (mut outline, mut edges) = (Outline::default(), Vec::new());
    let Some(syntax) = source.language.syntax() else { return outline };
    for file in source.own_files().filter(|file| paths.contains(&file.path)) {
        let bytes = unmarked(&file.bytes);
        let Some(tree) = syntax.parse(&bytes) else { continue };
        let (nodes, is_complete) = descendants(tree.root_node());
        outline.is_obscure |= !is_complete || tree.root_node().has_error();
        let outside =
            syntax.more_constructs(&bytes).into_iter().map(|(construct, line)| (construct, line, Vec::new()));
        let (mut found, mut functions) = (Vec::from_iter(outside), Vec::<(Node<'_>, String)>::new());
        let lines = decode(&file.bytes).lines().map(str::to_owned).collect::<Vec<_>>();
        let place =
            |line: usize| Place::new(&file.path, line, lines.get(line - 1).map_or("", String::as_str));
        for node in nodes {
            functions.retain(|(function, _)| function.end_byte() > node.start_byte());
            for construct in syntax.constructs(node, &bytes) {
                match (&construct, functions.last()) {
                    (Construct::Function(name), _) => functions.push((node, last_name(name))),
                    (Construct::Call(name), Some((function, from))) => {
                        let own = ["self.", "this.", "this->"]
                            .iter()
                            .fold(name.as_str(), |name, start| name.trim_start_matches(start));
                        let (from, to) =
                            ((from.clone(), syntax.arity(*function)), (last_name(name), syntax.arity(node)));
                        edges.push(Edge {
                            is_direct: own == to.0,
                            from,
                            to,
                            place: place(syntax::line(node)),
                        });
                    }
                    _ => {}
                }
                found.push((
                    construct,
                    syntax::line(node),
                    functions.iter().map(|(_, name)| name.clone()).collect(),
                ));
            }
        }
        found.sort_by_key(|(_, line, _)| *line);
        outline.found.extend(found.into_iter().map(|(construct, line, functions)| Found {
            construct,
            place: place(line),
            is_certain: true,
            functions,
        }));
    }
    let defined: Vec<_> = outline
        .found
        .iter()
        .filter_map(|found| {
            if let Construct::Function(name) = &found.construct {
                Some(Construct::Call(name.clone()))
            } else {
                None
            }
        })
        .collect();
    // A student's own `sort` is not the library's.
    outline.found.iter_mut().for_each(|found| found.is_certain = !defined.contains(&found.construct));
    if let Some(name) = within {
        let mut reached = HashSet::from([name.to_owned()]);
        let is_inside = |found: &Found, reached: &HashSet<String>| {
            found.functions.iter().any(|function| reached.contains(function))
        };
        loop {
            let called =
                outline.found.iter().filter(|found| is_inside(found, &reached)).filter_map(|found| {
                    if let Construct::Call(name) = &found.construct { Some(last_name(name)) } else { None }
                });
            let new: Vec<_> = called.filter(|name| !reached.contains(name)).collect();
            if new.is_empty() {
                break;
            }
            reached.extend(new);
        }
        outline.found.retain(|found| is_inside(found, &reached));
        edges.retain(|edge| reached.contains(&edge.from.0));
    }
    outline.found.extend([true, false].into_iter().find_map(|is_certain| {
        Some(Found {
            construct: Construct::Recursion,
            place: cycle(&edges, is_certain)?.place.clone(),
            is_certain,
            functions: Vec::new(),
        })
    }));
    outline
}

/// A call on a cycle. With `strictly`, calls on other objects and of other overloads lead nowhere.
fn cycle(edges: &[Edge], strictly: bool) -> Option<&Edge> {
    let node = |(name, arity): &(String, Option<usize>)| (name.clone(), arity.filter(|_| strictly));
    let mut left: Vec<_> = edges.iter().filter(|edge| edge.is_direct || !strictly).collect();
    loop {
        let (callers, called): (HashSet<_>, HashSet<_>) =
            left.iter().map(|edge| (node(&edge.from), node(&edge.to))).unzip();
        let before = left.len();
        left.retain(|edge| callers.contains(&node(&edge.to)) && called.contains(&node(&edge.from)));
        if left.len() == before {
            return left.first().copied();
        }
    }
}
