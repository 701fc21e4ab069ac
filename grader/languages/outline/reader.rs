//! Reading a program's files into one outline.

use super::calls::Target;
use super::facts::{Callee, Certainty, Declaration, last_name};
use super::file_facts::{FileFacts, Legibility, NodeFacts};
use super::found::{Found, Outline};
use super::graph::{Edge, Graph};
use super::macros::{MAX_EXPANSIONS, Macros};
use super::names::{Function, Names, Site};
use super::spelling;
use crate::languages::language::Language;
use crate::languages::source::Source;
use crate::model::{Construct, File, Place, Rules};
use crate::support::paths::stem;
use crate::support::text::{decode, unmarked};

/// Outlines the student's files among `paths`, as far as `rules` need.
/// If they are about one function, it keeps only that function and those that it calls.
pub fn of(source: &Source, paths: &[String], rules: &Rules) -> Outline {
    if source.language.syntax().is_none() {
        return Outline {
            obscurity: Some(format!(
                "rules cannot be checked in {}",
                source.language.name()
            )),
            ..Outline::default()
        };
    }
    let mut reader = Reader {
        language: source.language,
        rules,
        outline: Outline::default(),
        names: Names::new(&source.language.manifest.outline),
        calls: Vec::new(),
        macros: Macros::default(),
    };
    for file in &source.files {
        if !source.is_own(file) {
            reader.read_supplied(file);
        } else if paths.contains(&file.path) {
            reader.read(file);
        }
    }
    reader.expand_macros();
    let graph = reader.trace_calls();
    let mut outline = reader.outline;
    let functions = reader.names.functions;
    if outline.obscurity.is_some() {
        let own_files: Vec<_> = source.own_files().collect();
        let is_lacked = |construct: &&Construct| spelling::rules_out(construct, &own_files);
        outline.ruled_out = rules.constructs().filter(is_lacked).cloned().collect();
    }

    let mut starts = Vec::from_iter(0..functions.len());
    if let Some(name) = &rules.within {
        let wanted = Construct::Function(name.to_owned());
        starts.retain(|&number| wanted.covers(&construct_of(&functions[number])));
        outline.lacks_function = starts.is_empty();
        outline.limit_to(&graph.reached_from(&starts));
    }
    for certainty in [Certainty::Certain, Certainty::Likely, Certainty::Possible] {
        if let Some(call) = graph.cycle(&starts, certainty) {
            outline.found.push(Found {
                certainty,
                offence: Some(certainty),
                ..Found::certain(Construct::Recursion, call.place.clone(), None)
            });
            break;
        }
    }
    outline
}

/// Returns what a `function:NAME` rule is compared with. A method goes by its class's name too.
fn construct_of(function: &Function) -> Construct {
    Construct::Function(match function.signature.classes.first() {
        Some(class) => format!("{class}.{}", function.name),
        None => function.name.clone(),
    })
}

struct Reader<'a> {
    language: &'a Language,
    rules: &'a Rules,
    outline: Outline,
    names: Names<'a>,
    /// These are traced last, since a call may come before its function.
    calls: Vec<(Callee, Site, Place)>,
    macros: Macros,
}

impl Reader<'_> {
    fn add(&mut self, construct: Construct, place: Place, function: Option<usize>) {
        let found = Found::certain(construct, place, function);
        self.outline.found.push(found);
    }

    fn read(&mut self, file: &File) {
        let bytes = unmarked(&file.bytes);
        let path = &file.path;
        let Some(file_facts) = FileFacts::of(self.language, self.rules, &bytes) else {
            self.outline.obscurity = Some(format!("{path} could not be parsed"));
            return;
        };
        match file_facts.legibility {
            Legibility::Whole => {}
            Legibility::TooLarge => {
                self.outline.obscurity =
                    Some(format!("{path} is too long or too deeply nested to read"));
            }
            Legibility::HasErrors { first_line } => {
                self.outline.obscurity = Some(format!(
                    "some of {path} could not be parsed, from line {first_line}"
                ));
            }
        }

        let text = decode(&file.bytes);
        let lines: Vec<_> = text.lines().collect();
        let place_of = |line: usize| Place::among(path, &lines, line);
        for (construct, line) in self.language.plug_in().more_constructs(&bytes) {
            self.add(construct, place_of(line), None);
        }
        self.read_nodes(file_facts.nodes, stem(path), place_of);
    }

    /// Takes in the facts of the file whose stem is `module`. `place_of` makes a place of a line of that file.
    fn read_nodes(
        &mut self,
        nodes: Vec<NodeFacts>,
        module: &str,
        place_of: impl Fn(usize) -> Place,
    ) {
        // The number of each function around the node, and the byte at which that function ends.
        let mut around: Vec<(usize, usize)> = Vec::new();
        for NodeFacts {
            mut facts,
            line,
            start,
            end,
        } in nodes
        {
            around.retain(|&(_, end_of_function)| end_of_function > start);
            let mut function = around.last().map(|&(number, _)| number);
            if let Some(definition) = facts.definition {
                let defined = Function {
                    name: last_name(&definition.name).to_owned(),
                    module: module.to_owned(),
                    signature: definition.signature,
                    outer: function,
                };
                facts.constructs.push(construct_of(&defined));
                let number = self.names.define(defined);
                around.push((number, end));
                function = Some(number);
            }
            if let Some(name) = facts.body_of_macro {
                self.macros.define(name, &facts.constructs);
                for construct in facts.constructs.drain(..) {
                    self.outline.found.push(Found {
                        is_in_macro: true,
                        ..Found::certain(construct, place_of(line), function)
                    });
                }
            }
            if let Some(name) = facts.used_name {
                self.macros.note_use(name, function, || place_of(line));
            }
            for construct in facts.constructs {
                self.add(construct, place_of(line), function);
            }
            for declaration in facts.declarations {
                self.names.declare(declaration, function);
            }
            if let Some(callee) = facts.callee {
                let module = module.to_owned();
                self.calls
                    .push((callee, Site { module, function }, place_of(line)));
            }
        }
    }

    /// The author's files are held to no rule, but they may declare the classes that the student's methods belong to.
    fn read_supplied(&mut self, file: &File) {
        let bytes = unmarked(&file.bytes);
        let Some(FileFacts { nodes, .. }) = FileFacts::of(self.language, self.rules, &bytes) else {
            return;
        };
        for declaration in nodes.into_iter().flat_map(|node| node.facts.declarations) {
            let is_plain_variable = matches!(
                declaration,
                Declaration::Variable {
                    is_member: false,
                    ..
                }
            );
            if !is_plain_variable {
                self.names.declare(declaration, None);
            }
        }
    }

    /// Adds what each macro stands for at the places where it is used.
    fn expand_macros(&mut self) {
        let expansions = self.macros.expansions();
        if expansions.len() == MAX_EXPANSIONS {
            self.outline.obscurity = Some("the macros are too large to expand".into());
        }
        for expansion in expansions {
            self.add(expansion.construct, expansion.place, expansion.function);
        }
    }

    /// Adds the calls to the outline, and returns which function calls which.
    fn trace_calls(&mut self) -> Graph {
        // The body of a macro is not parsed, so its words are known only by name.
        for found in &mut self.outline.found {
            if matches!(&found.construct, Construct::Call(name) if self.names.is_defined(name)) {
                found.offence = None;
            }
        }
        let mut graph = Graph::new(self.names.functions.len());
        for (callee, site, place) in std::mem::take(&mut self.calls) {
            let Some(certainty) = self.names.is_function(&callee, &site) else {
                continue;
            };
            let target = self.names.target(&callee, &site);
            if let Some(caller) = site.function {
                for &called in &target.functions {
                    graph.calls[caller].push(Edge {
                        to: called,
                        certainty: target.certainty,
                        place: place.clone(),
                    });
                }
            }
            self.outline.found.push(Found {
                construct: Construct::Call(self.names.unaliased(&callee.written)),
                place,
                certainty,
                offence: offence_of(&target, certainty),
                is_in_macro: false,
                function: site.function,
            });
        }
        for (number, function) in self.names.functions.iter().enumerate() {
            if let Some(outer) = function.outer {
                graph.nested[outer].push(number);
            }
        }
        graph
    }
}

/// A ban on a call is about the library's function, so only a call that leaves the student's code breaks it.
fn offence_of(target: &Target, certainty_of_call: Certainty) -> Option<Certainty> {
    if target.functions.is_empty() {
        Some(certainty_of_call)
    } else if target.may_be_foreign {
        Some(Certainty::Possible)
    } else {
        None
    }
}
