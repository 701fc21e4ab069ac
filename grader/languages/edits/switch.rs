//! Many edits in one build. Each stands beside the code that it replaces, and `FAIRDICE_EDIT` picks one.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use super::edit::{Edit, EditKind};
use super::parsed::{Capture, Parsed};
use super::probes::{self, inserted};
use crate::languages::source::Source;
use crate::languages::syntax::ancestors;
use crate::support::text::{Edits, edited, pattern};

/// An edit that needs a copy of more than this is left out of a shared build.
const MAX_COPY_BYTES: usize = 4000;

/// This comment stands before and after each edit's copy, so that a compiler's error can be traced to its edit.
static MARK: LazyLock<Regex> = LazyLock::new(|| pattern(r"/\*fairdice (\d+)\*/"));

/// An edit that can share a build, with the code that stands for it there.
pub struct Switchable {
    pub edit: Edit,
    /// Each piece that the edit changes, with its edited copy.
    copies: Vec<(Piece, String)>,
}

pub struct Switched {
    pub source: Source,
    /// Where each edit's copies are in that source.
    pub copies: Vec<Vec<CopyLines>>,
}

#[derive(Clone)]
pub struct CopyLines {
    pub own: RangeInclusive<usize>,
    /// The line in which the copy's switch opens. A value of the wrong type is often reported there.
    pub opening: usize,
}

/// A piece of a source that a switch can choose between copies of. Pieces sort outermost first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Piece {
    start: usize,
    end: Reverse<usize>,
    form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Statement,
    Expression,
}

impl Piece {
    fn span(self) -> Range<usize> {
        self.start..self.end.0
    }

    fn holds(self, span: &Range<usize>) -> bool {
        self.start <= span.start && span.end <= self.end.0
    }

    /// Returns the code that runs `copy` in the place of the piece if `test` holds.
    fn choice(self, test: &str, copy: &str) -> String {
        match self.form {
            Form::Statement => format!("if ({test}) {{ {copy} }} else"),
            Form::Expression => format!("{test} ? ({copy}) :"),
        }
    }

    fn brackets(self) -> (char, char) {
        match self.form {
            Form::Statement => ('{', '}'),
            Form::Expression => ('(', ')'),
        }
    }
}

/// Finds the smallest piece around `span` that a switch can replace.
fn piece_around(file: &Parsed, span: &Range<usize>) -> Option<Piece> {
    let inner = file.node_at(span)?;
    // Outside a function, a value must be a constant.
    file.around(inner, Capture::Function)?;
    let mut outwards = std::iter::once(inner).chain(ancestors(inner));
    let (node, form) = outwards.find_map(|node| Some((node, form_of(file, node, span)?)))?;
    if node.byte_range().len() > MAX_COPY_BYTES {
        return None;
    }
    Some(Piece {
        start: node.start_byte(),
        end: Reverse(node.end_byte()),
        form,
    })
}

/// Says how a switch can replace `node` for an edit of `span`, if it can.
fn form_of(file: &Parsed, node: Node<'_>, span: &Range<usize>) -> Option<Form> {
    let is_first_value = file.is(node, Capture::GivenValue)
        && !file.parent_is(node, Capture::Return)
        && !file.is(node, Capture::Aggregate);
    // A compiler knows that `while (true)` never ends, and would not know it of a switch.
    let is_test = ancestors(node)
        .take(2)
        .any(|above| file.condition(above) == Some(node))
        && !file.is(node, Capture::Declaration)
        && file.text(node) != "true";
    if is_first_value || is_test {
        return Some(Form::Expression);
    }

    let is_whole = if file.is(node, Capture::Block) {
        // What moves out of a block must leave the statement that has the block, too.
        let keeps_its_end = span.end < node.end_byte() || *span == node.byte_range();
        keeps_its_end && !file.parent_is(node, Capture::Switch)
    } else {
        // In the braces of a switch, a declared name would be unknown to the statements after it.
        file.is_statement(node) && !file.is(node, Capture::Declaration)
    };
    if is_whole {
        Some(Form::Statement)
    } else {
        None
    }
}

impl Switchable {
    /// Returns `None` for an edit that needs a build of its own.
    pub fn of(file: &Parsed, edit: &Edit) -> Option<Self> {
        if !file.editing.shares_builds {
            return None;
        }
        let whole = piece_around(file, &edit.span)?;
        // Copying only what is around each change keeps the build far smaller than copying all between them too.
        let pieces = pieces_of_changes(file, edit).unwrap_or_else(|| vec![whole]);
        let with_copy = |piece| (piece, edited_copy(file, edit, piece));
        Some(Self {
            edit: edit.clone(),
            copies: pieces.into_iter().map(with_copy).collect(),
        })
    }
}

/// Returns the pieces around the edit's changes, without those that lie inside another.
fn pieces_of_changes(file: &Parsed, edit: &Edit) -> Option<Vec<Piece>> {
    let mut pieces = Vec::new();
    for change in edit.changes() {
        pieces.push(piece_around(file, &change.span)?);
    }
    pieces.sort();
    pieces.dedup_by(|later, earlier| earlier.holds(&later.span()));
    Some(pieces)
}

/// Returns the insertions that every edited source has. They count each pass of a loop, and tell of each exit.
fn steps(file: &Parsed) -> &Edits {
    file.steps.get_or_init(|| {
        let prefix = probes::prefix(file);
        let mut steps = file.insertions.clone();
        for node in file.nodes() {
            if file.is(node, Capture::Loop) {
                steps.extend(probes::each_pass(file, node, &format!("{prefix}step()")));
            } else if file.is(node, Capture::ExitArguments) {
                steps.push(inserted(node.start_byte() + 1, format!("{prefix}exit(")));
                steps.push(inserted(node.end_byte() - 1, ")"));
            }
        }
        steps
    })
}

fn steps_inside(file: &Parsed, within: &Range<usize>) -> Edits {
    let mut steps = steps(file).clone();
    steps.retain(|(at, _)| within.start < at.start && at.start < within.end);
    steps
}

/// Returns the bytes of the file at `within`, with changes whose places are counted from the file's start.
fn changed_part(file: &Parsed, within: Range<usize>, mut changes: Edits) -> Vec<u8> {
    for (span, _) in &mut changes {
        *span = span.start - within.start..span.end - within.start;
    }
    edited(&file.bytes[within], changes)
}

/// Returns the bytes at `within` after those of the edit's changes that lie there, with their steps.
fn with_edit(file: &Parsed, edit: &Edit, within: Range<usize>) -> Vec<u8> {
    // An edit of the structure may make a loop or copy one, so its steps are found anew.
    if edit.kind == EditKind::Structure
        && let Some(after) = file.after(edit)
    {
        let within = within.start..within.end + edit.text.len() - edit.span.len();
        let steps = steps_inside(&after, &within);
        return changed_part(&after, within, steps);
    }
    let mut changes = steps_inside(file, &within);
    for Edit { span, text, .. } in edit.changes() {
        if within.start <= span.start && span.end <= within.end {
            changes.retain(|(at, _)| at.start <= span.start || at.start >= span.end);
            changes.push((span.clone(), text.clone().into()));
        }
    }
    changed_part(file, within, changes)
}

/// Returns `source` with one edit made, and its loops counted.
pub fn alone(source: &Source, file: &Parsed, edit: &Edit) -> Source {
    let bytes = with_edit(file, edit, 0..file.bytes.len());
    let mut runtime = probes::runtime(file);
    for (span, _) in &mut runtime {
        let is_at_end = span.start == file.bytes.len();
        let at = if is_at_end {
            bytes.len()
        } else {
            span.start.min(edit.span.start)
        };
        *span = at..at;
    }
    let mut edited_source = source.clone();
    edited_source.files[file.index].bytes = edited(&bytes, runtime);
    edited_source
}

/// Returns `source` with all of `edits`. The edit at index `i` has the number `i + 1`.
pub fn together(source: &Source, files: &[Parsed], edits: &[Switchable]) -> Switched {
    let mut switched = Switched {
        source: source.clone(),
        copies: vec![Vec::new(); edits.len()],
    };
    for file in files {
        let placed = placed_in(file, edits);
        let bytes = with_switches(file, &placed);
        for (copy, lines) in placed.iter().zip(lines_of(&placed, &bytes)) {
            switched.copies[copy.edit_index].push(lines);
        }
        switched.source.files[file.index].bytes = bytes;
    }
    switched
}

/// One choice of a switch.
struct Placed<'e> {
    /// The index of its edit among those of the build.
    edit_index: usize,
    piece: Piece,
    copy: &'e str,
}

fn placed_in<'e>(file: &Parsed, edits: &'e [Switchable]) -> Vec<Placed<'e>> {
    let mut placed = Vec::new();
    for (edit_index, switchable) in edits.iter().enumerate() {
        if switchable.edit.file != file.index {
            continue;
        }
        for (piece, copy) in &switchable.copies {
            placed.push(Placed {
                edit_index,
                piece: *piece,
                copy,
            });
        }
    }
    placed
}

/// Returns the code that a switch runs in the place of `piece`, when `edit` is chosen.
fn edited_copy(file: &Parsed, edit: &Edit, piece: Piece) -> String {
    let bytes = with_edit(file, edit, piece.span());
    let copy = String::from_utf8_lossy(&bytes);
    if piece.form == Form::Statement || edit.kind != EditKind::Variable {
        return copy.into_owned();
    }
    // Of the values in one switch, a compiler refuses only the last that has a wrong type. Another variable often
    // has one, so each is first paired with the original. One build then finds all that are wrong.
    let original = String::from_utf8_lossy(&file.bytes[piece.span()]);
    // C++ would take a bare 0 for a null pointer, and make a string of it.
    let sign = if original == "0" { "+" } else { "" };
    format!("0 == 0 ? ({copy}) : ({sign}{original})")
}

fn with_switches(file: &Parsed, placed: &[Placed<'_>]) -> Vec<u8> {
    let mut choices_by_piece = BTreeMap::<Piece, String>::new();
    for (index, placed) in placed.iter().enumerate() {
        let piece = placed.piece;
        let number = placed.edit_index + 1;
        let test = format!("{}edit() == {number}", probes::prefix(file));
        let choice = piece.choice(&test, placed.copy);
        let mark = format!("/*fairdice {index}*/");
        *choices_by_piece.entry(piece).or_default() += &format!("\n{mark} {choice} {mark}\n");
    }

    let mut openings = Edits::new();
    let mut closings = Edits::new();
    for (piece, choices) in choices_by_piece {
        let (open, close) = piece.brackets();
        openings.push(inserted(piece.start, format!("{open}{choices}{open}")));
        closings.push(inserted(piece.end.0, format!("{close}{close}")));
    }
    // Outer pieces open first, so they must close last.
    closings.reverse();
    let insertions = [
        closings,
        steps(file).clone(),
        openings,
        probes::runtime(file),
    ];
    edited(&file.bytes, insertions.concat())
}

/// Returns where each of the `placed` copies is in the `switched` file.
fn lines_of(placed: &[Placed<'_>], switched: &[u8]) -> Vec<CopyLines> {
    let mut opening_by_piece = BTreeMap::new();
    let mut lines = Vec::new();
    for (copy, own) in placed.iter().zip(marked_lines(switched, placed.len())) {
        // A switch opens in the line above its first choice.
        let line_above = own.start().saturating_sub(1);
        let opening = *opening_by_piece.entry(copy.piece).or_insert(line_above);
        lines.push(CopyLines { own, opening });
    }
    lines
}

/// Returns the lines from the first mark to the last, for each of `count` copies.
fn marked_lines(switched: &[u8], count: usize) -> Vec<RangeInclusive<usize>> {
    let mut lines_by_copy = vec![0..=0; count];
    for (number, line) in (1..).zip(String::from_utf8_lossy(switched).lines()) {
        for mark in MARK.captures_iter(line) {
            let index = mark[1].parse::<usize>().ok();
            if let Some(lines) = index.and_then(|index| lines_by_copy.get_mut(index)) {
                let is_first_mark = *lines.start() == 0;
                let first = if is_first_mark {
                    number
                } else {
                    *lines.start()
                };
                *lines = first..=number;
            }
        }
    }
    lines_by_copy
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::languages;
    use crate::model::File;

    /// The copies that stand for the edit which changes every `||` in this C function's `body`.
    fn copies_for(body: &str) -> Vec<String> {
        let text = format!("int f(int a, int b) {{ {body} }}");
        let file = File {
            path: "a.c".into(),
            bytes: text.as_bytes().into(),
        };
        let source = Source::new(languages::of_path("a.c").unwrap(), vec![file]);
        let parsed = &Parsed::all(&source, &["a.c".into()])[0];
        let wanted = text.replace("||", "&&");
        let mut edits = parsed.possible_repairs(None).into_iter();
        let edit = edits.find(|edit| parsed.bytes_after(edit) == wanted.as_bytes());
        let switchable = Switchable::of(parsed, &edit.unwrap()).unwrap();
        let copies = switchable.copies.into_iter();
        copies.map(|(_, copy)| copy).collect()
    }

    #[test]
    fn a_change_in_several_places_copies_only_what_is_around_each() {
        assert_eq!(
            copies_for("if (a || b) a++; b++; return b || a;"),
            ["a && b", "return b && a;"]
        );
        assert_eq!(
            copies_for("b++; return a || b || 1;"),
            ["return a && b && 1;"]
        );
    }
}
