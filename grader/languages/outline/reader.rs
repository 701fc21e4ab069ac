//! Reading a program's files into one outline.

use tree_sitter::Node;

use super::calls::Target;
use super::captured::Captured;
use super::facts::{Callee, Certainty, Declaration, Facts, last_name};
use super::graph::{Edge, Graph};
use super::keywords;
use super::macros::{MAX_EXPANSIONS, Macros};
use super::names::{Function, Names, Site};
use crate::languages::language::Language;
use crate::languages::source::Source;
use crate::languages::syntax::{self, Syntax, descendants};
use crate::model::{Construct, File, Place, Rules};
use crate::support::paths::stem;
use crate::support::text::{decode, unmarked};

/// One instance of a construct.
pub struct Found {
    pub construct: Construct,
    pub place: Place,
    /// How sure it is that the source has it.
    pub certainty: Certainty,
    /// How sure it is that this breaks a ban on it. A call of the student's own `sort` breaks none.
    pub offence: Option<Certainty>,
    /// Whether it stands in a macro's definition. It then meets a requirement only where that macro is used.
    pub is_in_macro: bool,
    /// The number of the innermost function that it is in.
    function: Option<usize>,
}

#[derive(Default)]
pub struct Outline {
    pub found: Vec<Found>,
    /// Why some of the source could not be read, as a clause.
    pub obscurity: Option<String>,
    /// The function that the outline was to be limited to is not defined.
    pub lacks_function: bool,
}

/// Outlines the student's files among `paths`, as far as `rules` need.
/// If they are about one function, it keeps only that function and those that it calls.
pub fn of(source: &Source, paths: &[String], rules: &Rules) -> Outline {
    let Some(syntax) = source.language.syntax() else {
        return Outline {
            obscurity: Some(format!(
                "rules cannot be checked in {}",
                source.language.name()
            )),
            ..Outline::default()
        };
    };
    let mut reader = Reader {
        language: source.language,
        syntax,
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

    let mut starts = Vec::from_iter(0..functions.len());
    if let Some(name) = &rules.within {
        let wanted = Construct::Function(name.to_owned());
        starts.retain(|&number| wanted.covers(&construct_of(&functions[number])));
        outline.lacks_function = starts.is_empty();
        outline.limit_to(&graph.reached_from(&starts));
    }
    for certainty in [Certainty::Certain, Certainty::Likely, Certainty::Possible] {
        if let Some(call) = graph.cycle(&starts, certainty) {
            outline.add(Construct::Recursion, call.place.clone(), None, certainty);
            break;
        }
    }
    outline
}

impl Outline {
    fn add(
        &mut self,
        construct: Construct,
        place: Place,
        function: Option<usize>,
        certainty: Certainty,
    ) {
        self.found.push(Found {
            construct,
            place,
            certainty,
            offence: Some(certainty),
            is_in_macro: false,
            function,
        });
    }

    fn add_from_macro(&mut self, construct: Construct, place: Place, function: Option<usize>) {
        self.found.push(Found {
            construct,
            place,
            certainty: Certainty::Certain,
            offence: Some(Certainty::Certain),
            is_in_macro: true,
            function,
        });
    }

    /// Keeps what is in a function that is reached, and is no surer of it than of reaching that function.
    fn limit_to(&mut self, reached: &[Option<Certainty>]) {
        self.found.retain_mut(|found| {
            let Some(reach) = found.function.and_then(|number| reached[number]) else {
                return false;
            };
            found.certainty = found.certainty.min(reach);
            found.offence = found.offence.min(Some(reach));
            true
        });
    }
}

/// Returns what a `function:NAME` rule is compared with. A method goes by its class's name too.
fn construct_of(function: &Function) -> Construct {
    Construct::Function(match function.signature.classes.first() {
        Some(class) => format!("{class}.{}", function.name),
        None => function.name.clone(),
    })
}

/// What one node means, and where it stands.
struct NodeFacts {
    facts: Facts,
    line: usize,
    start: usize,
    end: usize,
}

impl NodeFacts {
    fn new(node: Node<'_>, facts: Facts) -> Self {
        Self {
            facts,
            line: syntax::line(node),
            start: node.start_byte(),
            end: node.end_byte(),
        }
    }
}

/// How much of a file could be read.
enum Legibility {
    Whole,
    TooLarge,
    HasErrors,
}

struct Reader<'a> {
    language: &'a Language,
    syntax: &'a Syntax,
    rules: &'a Rules,
    outline: Outline,
    names: Names<'a>,
    /// These are traced last, since a call may come before its function.
    calls: Vec<(Callee, Site, Place)>,
    macros: Macros,
}

impl Reader<'_> {
    /// Returns the facts about each node of a file, in the order of the source.
    fn facts_in(&self, bytes: &[u8]) -> Option<(Vec<NodeFacts>, Legibility)> {
        let tree = self.syntax.parse(bytes)?;
        let root = tree.root_node();
        let (nodes, has_all_nodes) = descendants(root);
        let matches = self.syntax.outline().run(root, bytes);
        let captured = Captured::new(matches, bytes, &self.language.manifest.outline);

        let mut all_facts = Vec::new();
        for &node in &nodes {
            let mut facts = captured.facts(node);
            self.language.plug_in().add_facts(node, bytes, &mut facts);
            if captured.is_switched_off(node) {
                facts = Facts {
                    declarations: facts.declarations,
                    ..Facts::default()
                };
            }
            all_facts.push(NodeFacts::new(node, facts));
        }
        let mut is_complete = has_all_nodes && captured.is_complete();
        for construct in self.rules.constructs() {
            let (instances, has_all_instances) = self.search_for(construct, &nodes, bytes);
            is_complete &= has_all_instances;
            let is_keyword = matches!(construct, Construct::Keyword(_));
            for node in instances {
                // The words of a macro's body are among that body's own facts.
                let is_known = is_keyword && captured.is_macro_body(node);
                if !captured.is_switched_off(node) && !is_known {
                    let facts = Facts {
                        constructs: vec![construct.clone()],
                        ..Facts::default()
                    };
                    all_facts.push(NodeFacts::new(node, facts));
                }
            }
        }
        // The sort is stable, so a function still comes before all that starts where it does.
        all_facts.sort_by_key(|node| node.start);

        let legibility = if !is_complete {
            Legibility::TooLarge
        } else if root.has_error() {
            Legibility::HasErrors
        } else {
            Legibility::Whole
        };
        Some((all_facts, legibility))
    }

    /// Keywords and an author's queries are looked for only when a rule names them. Returns their instances among
    /// `nodes`, which start with the root, and whether those are all of them.
    fn search_for<'t>(
        &self,
        construct: &Construct,
        nodes: &[Node<'t>],
        bytes: &[u8],
    ) -> (Vec<Node<'t>>, bool) {
        if let Construct::Keyword(word) = construct {
            return (keywords::find(self.syntax, nodes, bytes, word), true);
        }
        if let Construct::Query(path) = construct
            && let Some(text) = self.rules.queries.get(path)
            && let Ok(query) = self.syntax.authors_query(text)
        {
            return query.find(nodes[0], bytes);
        }
        (Vec::new(), true)
    }

    fn read(&mut self, file: &File) {
        let bytes = unmarked(&file.bytes);
        let path = &file.path;
        let Some((nodes, legibility)) = self.facts_in(&bytes) else {
            self.outline.obscurity = Some(format!("{path} could not be parsed"));
            return;
        };
        match legibility {
            Legibility::Whole => {}
            Legibility::TooLarge => {
                self.outline.obscurity =
                    Some(format!("{path} is too long or too deeply nested to read"));
            }
            Legibility::HasErrors => {
                self.outline.obscurity = Some(format!("some of {path} could not be parsed"));
            }
        }

        let text = decode(&file.bytes);
        let lines: Vec<_> = text.lines().collect();
        let place_of = |line: usize| Place::among(path, &lines, line);
        for (construct, line) in self.language.plug_in().more_constructs(&bytes) {
            self.outline
                .add(construct, place_of(line), None, Certainty::Certain);
        }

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
                    module: stem(path).to_owned(),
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
                    self.outline
                        .add_from_macro(construct, place_of(line), function);
                }
            }
            if let Some(name) = facts.used_name {
                self.macros.note_use(name, function, || place_of(line));
            }
            for construct in facts.constructs {
                self.outline
                    .add(construct, place_of(line), function, Certainty::Certain);
            }
            for declaration in facts.declarations {
                self.names.declare(declaration, function);
            }
            if let Some(callee) = facts.callee {
                let module = stem(path).to_owned();
                self.calls
                    .push((callee, Site { module, function }, place_of(line)));
            }
        }
    }

    /// The author's files are held to no rule, but they may declare the classes that the student's methods belong to.
    fn read_supplied(&mut self, file: &File) {
        let Some((nodes, _)) = self.facts_in(&unmarked(&file.bytes)) else {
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
            self.outline.add(
                expansion.construct,
                expansion.place,
                expansion.function,
                Certainty::Certain,
            );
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
