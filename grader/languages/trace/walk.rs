//! The walk through one file's syntax tree that puts its probes in.

use tree_sitter::Node;

use super::probe::{Probe, StepKind};
use super::scopes::{Scopes, Variable};
use crate::languages::manifest::Tracing;
use crate::languages::syntax::captures::Trace as Capture;
use crate::languages::syntax::{self, Match, Matches, ancestors, children, nodes_in};
use crate::support::text::Edits;

/// The variable in which a manifest's `enter` keeps the number of the call.
const CALL_VARIABLE: &str = "fairdice_call";
/// The number of the call for the statements outside all functions.
const TOP_LEVEL_CALL: &str = "0";

pub struct Walk<'a> {
    file: usize,
    bytes: &'a [u8],
    tracing: &'a Tracing,
    matches: &'a Matches<'a, Capture>,
    probes: &'a mut Vec<Probe>,
    traces_top_level: bool,
    scopes: Scopes,
    /// Insertions at one place keep the order in which they are added, so they nest as the nodes do.
    edits: Edits,
}

impl<'a> Walk<'a> {
    /// `file` is the index of the file in its source. Its probes are added to `probes`.
    pub fn new(
        file: usize,
        bytes: &'a [u8],
        tracing: &'a Tracing,
        matches: &'a Matches<'a, Capture>,
        probes: &'a mut Vec<Probe>,
    ) -> Self {
        Self {
            file,
            bytes,
            tracing,
            matches,
            probes,
            traces_top_level: true,
            scopes: Scopes::default(),
            edits: Edits::new(),
        }
    }

    pub fn leave_top_level_alone(&mut self) {
        self.traces_top_level = false;
    }

    /// Walks through the whole file, and returns the insertions.
    pub fn through(mut self, root: Node<'_>) -> Edits {
        // Only some languages have statements outside their functions.
        self.traces_top_level &= self.matches.is(root, Capture::Block);
        self.scopes.open();
        self.visit_children(root);
        self.edits
    }

    fn visit(&mut self, node: Node<'_>) {
        let matches = self.matches;
        if matches.is(node, Capture::Skipped) {
            return;
        }
        if let Some(function) = matches.find(node, Capture::Function) {
            self.scopes.open_function();
            self.visit_with_body(function, StepKind::Call);
            self.scopes.close();
        } else if !self.traces_top_level && !self.scopes.is_in_function() {
            self.visit_scope(node);
        } else if let Some(each) = matches.find(node, Capture::Each) {
            self.scopes.open();
            self.visit_with_body(each, StepKind::Loop);
            self.scopes.close();
        } else if matches.is(node, Capture::Test) {
            self.visit_test(node, StepKind::Test);
        } else if matches.is(node, Capture::LoopTest) {
            self.visit_test(node, StepKind::Loop);
        } else if matches.is(node, Capture::Jump) {
            self.visit_statement(node, StepKind::Jump);
        } else if matches.is(node, Capture::Statement) {
            self.visit_statement(node, StepKind::Statement);
        } else if matches.is(node, Capture::Declaration) && self.is_in_block(node) {
            self.visit_declaration(node);
        } else {
            self.visit_expression(node);
        }
    }

    /// Visits a node that is no step, within the code that the query puts around it.
    fn visit_expression(&mut self, node: Node<'_>) {
        let mut wrappings = Vec::new();
        for found in self.matches.at(node) {
            if found.capture == Capture::Wrapped {
                let text = |name| found.text(name).unwrap_or_default();
                wrappings.push([text("before"), text("after")]);
            }
        }
        if self.may_read_unset(node)
            && let Some((before, after)) = self.tracing.read.split_once("{name}")
        {
            wrappings.push([before.to_owned(), after.to_owned()]);
        }
        for [before, _] in &wrappings {
            self.insert(node.start_byte(), before);
        }
        self.visit_scope(node);
        for [_, after] in wrappings.iter().rev() {
            self.insert(node.end_byte(), after);
        }
    }

    fn may_read_unset(&mut self, node: Node<'_>) -> bool {
        if self.matches.is(node, Capture::NotRead) {
            return false;
        }
        let named = self.variable_named_by(node);
        self.matches.is(node, Capture::Item) || named.is_some_and(|variable| variable.is_unset)
    }

    /// Visits the inside of a node, in a scope of its own if it has one.
    fn visit_scope(&mut self, node: Node<'_>) {
        self.note_variable(node);
        if self.matches.is(node, Capture::Block) || self.matches.is(node, Capture::Scope) {
            self.scopes.open();
            self.visit_children(node);
            self.scopes.close();
        } else {
            self.visit_children(node);
        }
    }

    fn visit_children(&mut self, node: Node<'_>) {
        let mut inside = children(node);
        inside.sort_by_key(|child| !self.matches.is(*child, Capture::Hoisted));
        for child in inside {
            self.visit(child);
        }
    }

    /// Tells the scopes of a variable that `node` declares or names.
    fn note_variable(&mut self, node: Node<'_>) {
        let matches = self.matches;
        if let Some(declared) = self.declaration_at(node) {
            let variable = self.variable(declared);
            self.scopes.declare(variable);
        } else if let Some(member) = matches.find(node, Capture::Member) {
            if !matches.is(node, Capture::NotName) {
                let variable = self.variable(member);
                self.scopes.show_here(variable);
            }
        } else {
            self.variable_named_by(node);
        }
    }

    fn declaration_at(&self, node: Node<'_>) -> Option<&'a Match<'a, Capture>> {
        let late = self.matches.find(node, Capture::LateVariable);
        late.or_else(|| self.matches.find(node, Capture::Variable))
    }

    fn variable_named_by(&mut self, node: Node<'_>) -> Option<Variable> {
        let is_use = self.matches.is(node, Capture::Name)
            && !self.matches.is(node, Capture::NotName)
            && self.declaration_at(node).is_none();
        if !is_use {
            return None;
        }
        self.scopes.name(&syntax::text(node, self.bytes))
    }

    fn variable(&self, found: &Match<'_, Capture>) -> Variable {
        let written = syntax::text(found.node, self.bytes);
        let name: String = written.split_whitespace().collect();
        let form = found.text("value");
        let form = form.as_deref().unwrap_or(&self.tracing.value);
        Variable {
            code: form.replace("{name}", &name),
            name,
            is_late: found.capture == Capture::LateVariable,
            is_unset: self.matches.is(found.node, Capture::Unset),
        }
    }

    fn visit_statement(&mut self, statement: Node<'_>, kind: StepKind) {
        let probe = self.add_probe(statement, kind);
        // A statement that is all of a loop's or a branch's body needs braces, since it becomes three.
        let needs_braces = !self.is_in_block(statement);
        if needs_braces {
            self.insert(statement.start_byte(), "{ ");
            self.scopes.open();
        }
        let opening = self.insert(statement.start_byte(), "");
        self.visit_children(statement);

        // The variables to show are known only now that the statement has named them.
        let (begin, end) = (self.begin(probe), self.end(probe));
        if kind == StepKind::Jump {
            self.edits[opening].1 = format!("{begin}; {end}; ").into();
        } else {
            self.edits[opening].1 = format!("{begin}; ").into();
            let closing = if is_followed_by_semicolon(statement) {
                end
            } else {
                format!("{end};")
            };
            self.insert_after(statement, &closing);
        }
        if needs_braces {
            self.scopes.close();
            self.insert(statement.end_byte(), " }");
        }
    }

    /// A declaration is a step only if it gives a value, which the query says by capturing it as a statement too.
    fn visit_declaration(&mut self, declaration: Node<'_>) {
        self.visit_children(declaration);
        self.insert_after(declaration, "");
    }

    /// Inserts what the query registers for the statement's variables, and then `code`.
    fn insert_after(&mut self, statement: Node<'_>, code: &str) {
        let has_semicolon = syntax::text(statement, self.bytes).ends_with(';');
        let mut text = if has_semicolon { " " } else { "; " }.to_owned();
        for node in nodes_in(statement) {
            let Some(registered) = self.matches.find(node, Capture::Registered) else {
                continue;
            };
            let is_declaration = |above: &Node<'_>| self.matches.is(*above, Capture::Declaration);
            if ancestors(node).find(is_declaration) == Some(statement) {
                let name = syntax::text(node, self.bytes);
                let form = registered.text("after").unwrap_or_default();
                text += &form.replace("{name}", &name);
            }
        }
        self.insert(statement.end_byte(), &(text + code));
    }

    fn visit_test(&mut self, condition: Node<'_>, kind: StepKind) {
        let probe = self.add_probe(condition, kind);
        let form = self.tracing.test.replace("{file}", &self.file.to_string());
        let (before, after) = form.split_once("{test}").unwrap_or_default();
        let opening = before.replace("{begin}", &self.begin(probe));
        self.insert(condition.start_byte(), &opening);
        self.visit_expression(condition);
        let closing = after.replace("{end}", &self.end(probe));
        self.insert(condition.end_byte(), &closing);
    }

    /// Visits a function or a loop whose body starts with a step of its first line.
    fn visit_with_body(&mut self, found: &Match<'_, Capture>, kind: StepKind) {
        let body = found.part("body");
        for child in children(found.node) {
            if Some(child) == body {
                self.visit_body(found.node, child, kind);
            } else if kind == StepKind::Call {
                self.note_parameters(child);
            } else {
                self.visit(child);
            }
        }
    }

    /// Declares the variables of a function's first line. No code goes there, since the call has no number yet.
    fn note_parameters(&mut self, node: Node<'_>) {
        if self.matches.is(node, Capture::Skipped) || self.matches.is(node, Capture::Function) {
            return;
        }
        if self.declaration_at(node).is_some() {
            self.note_variable(node);
        }
        for child in children(node) {
            self.note_parameters(child);
        }
    }

    fn visit_body(&mut self, owner: Node<'_>, body: Node<'_>, kind: StepKind) {
        let probe = self.add_probe(owner, kind);
        self.probes[probe].last_line = self.probes[probe].line;
        let mut code = format!("{}; {};", self.begin(probe), self.end(probe));
        if kind == StepKind::Call {
            code = format!("{}; {code}", self.filled(&self.tracing.enter, probe));
        }

        if !self.matches.is(body, Capture::Block) {
            self.insert(body.start_byte(), &format!("{{ {code} "));
            self.visit(body);
            self.insert(body.end_byte(), " }");
            return;
        }
        let first = children(body).into_iter().next();
        match first {
            Some(first) if self.matches.is(first, Capture::Prologue) => {
                self.insert(first.end_byte(), &code)
            }
            // A block with no braces starts with its first statement, which may need a line of its own.
            Some(first) if !self.has_braces(body) => {
                let separator = self.line_break_before(first);
                self.insert(first.start_byte(), &(code + &separator))
            }
            _ => self.insert(body.start_byte() + 1, &code),
        };
        self.visit(body);
    }

    fn has_braces(&self, block: Node<'_>) -> bool {
        block.child(0).is_some_and(|first| !first.is_named())
    }

    /// Returns a line break and the node's indentation if the node starts its line, and otherwise a space.
    fn line_break_before(&self, node: Node<'_>) -> String {
        let line_start = node.start_byte() - node.start_position().column;
        let before = String::from_utf8_lossy(&self.bytes[line_start..node.start_byte()]);
        if before.trim().is_empty() {
            format!("\n{before}")
        } else {
            " ".to_owned()
        }
    }

    fn is_in_block(&self, node: Node<'_>) -> bool {
        let parent = node.parent();
        parent.is_some_and(|parent| self.matches.is(parent, Capture::Block))
    }

    fn add_probe(&mut self, node: Node<'_>, kind: StepKind) -> usize {
        self.probes.push(Probe {
            file: self.file,
            line: syntax::line(node),
            last_line: syntax::last_line(node),
            kind,
        });
        self.probes.len() - 1
    }

    /// Returns the index of the new edit.
    fn insert(&mut self, offset: usize, text: &str) -> usize {
        // A language may parse its source with a line break added, so a node can end past the source.
        let offset = offset.min(self.bytes.len());
        self.edits.push((offset..offset, text.into()));
        self.edits.len() - 1
    }

    fn begin(&self, probe: usize) -> String {
        self.filled(&self.tracing.begin, probe)
    }

    fn end(&self, probe: usize) -> String {
        let code = self.filled(&self.tracing.end, probe);
        code.replace("{values}", &self.scopes.shown_code())
    }

    fn filled(&self, form: &str, probe: usize) -> String {
        let call = if self.scopes.is_in_function() {
            CALL_VARIABLE
        } else {
            TOP_LEVEL_CALL
        };
        form.replace("{probe}", &probe.to_string())
            .replace("{file}", &self.file.to_string())
            .replace("{call}", call)
    }
}

/// Whether a semicolon that is no part of the statement comes next. Not every language allows a second one there.
fn is_followed_by_semicolon(statement: Node<'_>) -> bool {
    let mut later = std::iter::successors(statement.next_sibling(), Node::next_sibling);
    let next = later.find(|sibling| !sibling.is_extra());
    next.is_some_and(|next| next.kind() == ";")
}
