//! Marking the memory that a source leaves unset, so that a run can choose what it holds.

use tree_sitter::Node;

use crate::languages::Source;
use crate::languages::c::members::{self, OtherSetters};
use crate::languages::c::{Dialect, tokens, tree};
use crate::languages::syntax::{self, descendants, field};
use crate::model::{BlamedLine, Evidence};
use crate::support::text::{Edits, edited, unmarked};

/// Marking and searching stop at about this many spots, so that no source makes them slow.
const MAX_SPOTS: usize = 500;

/// The functions that return unset memory. `runtime/fill.h` has a stand-in for each.
const ALLOCATORS: [&str; 2] = ["malloc", "realloc"];

/// What leaves a spot's memory unset.
#[derive(Clone)]
enum Origin {
    /// The declaration of the variable with this name.
    Variable(String),
    /// A constructor that leaves out the member with this name.
    Member(String),
    /// `new`, or one of `ALLOCATORS`.
    Heap(&'static str),
}

/// A variable or a member with no value, or an allocation.
#[derive(Clone)]
pub struct Spot {
    file: usize,
    line: usize,
    origin: Origin,
    /// The line in which the variable is next named.
    next_mention: Option<usize>,
}

impl Spot {
    pub fn blamed_line(&self, source: &Source) -> Option<BlamedLine> {
        let mut what = match &self.origin {
            Origin::Variable(name) => {
                format!("`{name}` is declared with no value, and is read before it is set")
            }
            Origin::Member(name) => {
                format!("`{name}` gets no value from a constructor, and is read before it is set")
            }
            Origin::Heap(allocator) => {
                format!(
                    "memory from `{allocator}` starts with no value, and is read before it is set"
                )
            }
        };
        if let Some(line) = self.next_mention
            && line != self.line
        {
            what += &format!(" (its first use is in line {line})");
        }
        Some(BlamedLine {
            place: source.place(self.file, self.line)?,
            evidence: Evidence::Unset,
            what,
        })
    }
}

/// `source` with a call from `runtime/fill.h` at each spot. No line moves.
pub fn marked(source: &Source, dialect: Dialect) -> (Source, Vec<Spot>) {
    let mut parsed_files = Vec::new();
    let mut setters = OtherSetters::default();
    for (index, file) in source.files.iter().enumerate() {
        if !source.is_own(file) {
            continue;
        }
        let text = unmarked(&file.bytes);
        if let Some(tree) = tree::parse(dialect, &text) {
            setters.read(&syntax::nodes_in(tree.root_node()), &text);
            parsed_files.push((index, text, tree));
        }
    }

    // A member of one file's class may be set in another file, so all are read before any is marked.
    let mut marked = source.clone();
    let mut spots = Vec::new();
    for (index, text, tree) in parsed_files {
        let edits = marks_in(tree.root_node(), &text, index, &setters, &mut spots);
        marked.files[index].bytes = edited(&text, edits);
    }
    (marked, spots)
}

/// The edits that mark the spots of the file with the index `file`. Those are added to `spots`, whose indices number them.
fn marks_in(
    root: Node<'_>,
    text: &[u8],
    file: usize,
    setters: &OtherSetters,
    spots: &mut Vec<Spot>,
) -> Edits {
    let mut edits = Edits::new();
    let (nodes, _) = descendants(root);
    for node in nodes.into_iter().filter(|node| !node.has_error()) {
        if let Some(allocator) = mark_allocation(&mut edits, node, text, spots.len()) {
            spots.push(Spot {
                file,
                line: syntax::line(node),
                origin: Origin::Heap(allocator),
                next_mention: None,
            });
        }
        for name_node in unset_names(node, text) {
            let name = syntax::text(name_node, text).into_owned();
            add_fill(&mut edits, node, &name, spots.len());
            spots.push(Spot {
                file,
                line: syntax::line(name_node),
                next_mention: line_of_mention(text, &name, node.end_byte()),
                origin: Origin::Variable(name),
            });
        }
        for declarator in members::without_values(node, text, setters) {
            let name = tree::declared_name(declarator, text);
            // This value is used only by a constructor that gives the member none.
            let value = format!(" = FAIRDICE_MEMBER({}, {name})", spots.len());
            let end = declarator.end_byte();
            edits.push((end..end, value.into()));
            spots.push(Spot {
                file,
                line: syntax::line(declarator),
                origin: Origin::Member(name),
                next_mention: None,
            });
        }
        if spots.len() > MAX_SPOTS {
            break;
        }
    }
    edits
}

/// Adds the edit that fills the variable `name` as soon as `declaration` has made it.
fn add_fill(edits: &mut Edits, declaration: Node<'_>, name: &str, number: usize) {
    let fill = format!("FAIRDICE_FILL({number}, {name})");
    let end = declaration.end_byte();
    if has_parent(declaration, &["for_statement"]) {
        // The head of a `for` has room for another variable, but not for a statement.
        let variable = format!(", *fairdice_{number} = ({fill}, (__typeof__(fairdice_{number}))0)");
        let semicolon = end - 1;
        edits.push((semicolon..semicolon, variable.into()));
    } else {
        edits.push((end..end, format!(" {fill};").into()));
    }
}

/// The line in which `name` first stands after the offset `start`.
fn line_of_mention(text: &[u8], name: &str, start: usize) -> Option<usize> {
    let mention = tokens::tokens(text).find(|token| token.span.start >= start && token.is(name))?;
    Some(tokens::line_at(text, mention.span.start))
}

/// Whether a variable with no value is first given one inside a branch or a loop, and is used after that.
pub fn is_set_in_a_branch(source: &Source, dialect: Dialect) -> bool {
    source
        .own_files()
        .any(|file| has_variable_set_in_a_branch(&unmarked(&file.bytes), dialect))
}

fn has_variable_set_in_a_branch(text: &[u8], dialect: Dialect) -> bool {
    let Some(tree) = tree::parse(dialect, text) else {
        return false;
    };
    let (nodes, _) = descendants(tree.root_node());
    let mut variables = 0;
    for &declaration in &nodes {
        for name in unset_names(declaration, text) {
            variables += 1;
            if variables > MAX_SPOTS {
                return false;
            }
            let mentions = mentions_in_scope(&nodes, text, declaration, name);
            if is_used_after_its_branch(declaration, &mentions) {
                return true;
            }
        }
    }
    false
}

/// Those of `nodes` that repeat `name`, between its `declaration` and the end of its scope.
fn mentions_in_scope<'t>(
    nodes: &[Node<'t>],
    text: &[u8],
    declaration: Node<'_>,
    name: Node<'_>,
) -> Vec<Node<'t>> {
    let scope_end = declaration.parent().map_or(0, |scope| scope.end_byte());
    let scope = declaration.end_byte()..scope_end;
    let is_mention = |node: &Node<'_>| {
        scope.contains(&node.start_byte())
            && node.kind() == "identifier"
            && text[node.byte_range()] == text[name.byte_range()]
    };
    nodes.iter().copied().filter(is_mention).collect()
}

/// Whether the first of a variable's `mentions` is an assignment in a branch, and another follows that branch.
fn is_used_after_its_branch(declaration: Node<'_>, mentions: &[Node<'_>]) -> bool {
    let [first, later @ ..] = mentions else {
        return false;
    };
    if !has_parent(*first, &["assignment_expression"]) {
        return false;
    }
    let branch = syntax::ancestors(*first)
        .find(|&above| above.start_byte() >= declaration.end_byte() && is_branch(above));
    let Some(branch) = branch else {
        return false;
    };
    later
        .iter()
        .any(|mention| mention.start_byte() >= branch.end_byte())
}

fn has_parent(node: Node<'_>, kinds: &[&str]) -> bool {
    node.parent()
        .is_some_and(|parent| kinds.contains(&parent.kind()))
}

/// Whether `node` is the part of a statement that may not be run.
fn is_branch(node: Node<'_>) -> bool {
    let is_part = |parent: Node<'_>| {
        ["consequence", "alternative", "body"]
            .iter()
            .any(|part| field(parent, part) == Some(node))
    };
    node.kind() == "case_statement" || node.parent().is_some_and(is_part)
}

/// If `node` allocates unset memory, adds the edits that make it the spot `number`, and returns its allocator.
fn mark_allocation(
    edits: &mut Edits,
    node: Node<'_>,
    text: &[u8],
    number: usize,
) -> Option<&'static str> {
    let start = node.start_byte();
    if node.kind() == "new_expression" && field(node, "placement").is_none() {
        // The block is filled before its constructor runs, so a member that the constructor leaves out stays unset.
        let end = node.end_byte();
        edits.push((
            start..start,
            format!("(fairdice_fill_next({number}), ").into(),
        ));
        edits.push((end..end, ")".into()));
        return Some("new");
    }
    let function = syntax::text(field(node, "function")?, text);
    let name = function.trim_start_matches("std::");
    let allocator = ALLOCATORS.into_iter().find(|&known| known == name)?;
    let arguments = field(node, "arguments")?;
    // Rewriting a call whose parenthesis is in a later line would move that line.
    if syntax::line(arguments) != syntax::line(node) {
        return None;
    }
    let through_parenthesis = start..arguments.start_byte() + 1;
    edits.push((
        through_parenthesis,
        format!("fairdice_{allocator}({number}, ").into(),
    ));
    Some(allocator)
}

/// The names of the local variables that `node` declares with no value.
fn unset_names<'t>(node: Node<'t>, text: &[u8]) -> Vec<Node<'t>> {
    const SCOPES: [&str; 3] = ["compound_statement", "case_statement", "for_statement"];
    const PLAIN_LAYERS: [&str; 3] = ["identifier", "pointer_declarator", "array_declarator"];
    let mut names = Vec::new();
    if node.kind() != "declaration" || !has_parent(node, &SCOPES) || has_storage_class(node, text) {
        return names;
    }
    for declarator in tree::declarators(node) {
        let is_plain = tree::layers(declarator).all(|layer| PLAIN_LAYERS.contains(&layer.kind()));
        if is_plain && let Some(name) = tree::layers(declarator).last() {
            // `int a, b = (a = 1);` sets `a` before the declaration ends.
            let rest = &text[name.end_byte()..node.end_byte()];
            if !tokens::mentions(rest, &[&syntax::text(name, text)]) {
                names.push(name);
            }
        }
    }
    names
}

fn has_storage_class(declaration: Node<'_>, text: &[u8]) -> bool {
    declaration.children(&mut declaration.walk()).any(|child| {
        child.kind() == "storage_class_specifier" || syntax::text(child, text) == "constexpr"
    })
}
