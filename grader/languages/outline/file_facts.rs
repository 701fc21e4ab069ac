//! Collecting the facts about one file: from `outline.scm`, from the plug-in, and from the searches that rules ask for.

use tree_sitter::Node;

use super::captured::Captured;
use super::facts::Facts;
use super::keywords;
use crate::languages::language::Language;
use crate::languages::syntax::{self, Syntax, descendants};
use crate::model::{Construct, Rules};

pub struct FileFacts {
    /// They are in the order of the source.
    pub nodes: Vec<NodeFacts>,
    pub legibility: Legibility,
}

/// What one node means, and where it stands.
pub struct NodeFacts {
    pub facts: Facts,
    pub line: usize,
    pub start: usize,
    pub end: usize,
}

/// How much of a file could be read.
pub enum Legibility {
    Whole,
    TooLarge,
    HasErrors { first_line: usize },
}

impl FileFacts {
    /// Returns `None` if the file cannot be parsed at all.
    pub fn of(language: &Language, rules: &Rules, bytes: &[u8]) -> Option<Self> {
        let syntax = language.syntax()?;
        let tree = syntax.parse(bytes)?;
        let root = tree.root_node();
        let (nodes, has_all_nodes) = descendants(root);
        let matches = syntax.outline().run(root, bytes);
        let captured = Captured::new(matches, bytes, &language.manifest.outline);

        let mut all_facts = Vec::new();
        for &node in &nodes {
            let mut facts = captured.facts(node);
            language.plug_in().add_facts(node, bytes, &mut facts);
            if captured.is_switched_off(node) {
                facts = Facts {
                    declarations: facts.declarations,
                    ..Facts::default()
                };
            }
            all_facts.push(NodeFacts::new(node, facts));
        }
        let mut is_complete = has_all_nodes && captured.is_complete();
        for construct in rules.constructs() {
            let (instances, has_all_instances) =
                search_for(construct, syntax, rules, &nodes, bytes);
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
            let innermost = std::iter::successors(Some(root), |node| {
                node.children(&mut node.walk()).find(Node::has_error)
            });
            let first_line = syntax::line(innermost.last().unwrap_or(root));
            Legibility::HasErrors { first_line }
        } else {
            Legibility::Whole
        };
        Some(Self {
            nodes: all_facts,
            legibility,
        })
    }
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

/// Keywords and an author's queries are looked for only when a rule names them. Returns their instances among
/// `nodes`, which start with the root, and whether those are all of them.
fn search_for<'t>(
    construct: &Construct,
    syntax: &Syntax,
    rules: &Rules,
    nodes: &[Node<'t>],
    bytes: &[u8],
) -> (Vec<Node<'t>>, bool) {
    if let Construct::Keyword(word) = construct {
        return (keywords::find(syntax, nodes, bytes, word), true);
    }
    if let Construct::Query(path) = construct
        && let Some(text) = rules.queries.get(path)
        && let Ok(query) = syntax.authors_query(text)
    {
        return query.find(nodes[0], bytes);
    }
    (Vec::new(), true)
}
