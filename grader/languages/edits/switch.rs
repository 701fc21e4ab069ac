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

pub struct Switched {
    pub source: Source,
    /// The lines that each edit has in that source.
    pub lines: Vec<RangeInclusive<usize>>,
    /// The line in which each edit's switch opens. A value of the wrong type is often reported there.
    pub opening_lines: Vec<usize>,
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

pub fn can_share(file: &Parsed, edit: &Edit) -> bool {
    file.editing.shares_builds && piece_around(file, &edit.span).is_some()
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

/// Returns the bytes at `within` after `edit`, with their steps.
fn with_edit(file: &Parsed, edit: &Edit, within: Range<usize>) -> Vec<u8> {
    // An edit of the structure may make a loop or copy one, and an edit of many places may hold one.
    // The steps of those are found anew.
    if (edit.kind == EditKind::Structure || !edit.repeated_at.is_empty())
        && let Some(after) = file.after(edit)
    {
        let within = within.start..within.end + edit.text.len() - edit.span.len();
        let steps = steps_inside(&after, &within);
        return changed_part(&after, within, steps);
    }
    let mut changes = steps_inside(file, &within);
    changes.retain(|(at, _)| at.start <= edit.span.start || at.start >= edit.span.end);
    changes.push((edit.span.clone(), edit.text.clone().into()));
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

/// Returns `source` with all of `edits`, each of which `can_share`. The edit at index `i` has the number `i + 1`.
pub fn together(source: &Source, files: &[Parsed], edits: &[&Edit]) -> Switched {
    let mut switched = Switched {
        source: source.clone(),
        lines: vec![0..=0; edits.len()],
        opening_lines: vec![0; edits.len()],
    };
    for file in files {
        let placed = placed_in(file, edits);
        let bytes = with_switches(file, &placed);
        find_lines(&bytes, &mut switched.lines);
        find_opening_lines(&placed, &mut switched);
        switched.source.files[file.index].bytes = bytes;
    }
    switched
}

/// An edit with its index among those of the build, and the piece that it is a choice for.
struct Placed<'e> {
    index: usize,
    edit: &'e Edit,
    piece: Piece,
}

fn placed_in<'e>(file: &Parsed, edits: &[&'e Edit]) -> Vec<Placed<'e>> {
    let mut placed = Vec::new();
    for (index, &edit) in edits.iter().enumerate() {
        if edit.file == file.index
            && let Some(piece) = piece_around(file, &edit.span)
        {
            placed.push(Placed { index, edit, piece });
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
    for &Placed { index, edit, piece } in placed {
        let test = format!("{}edit() == {}", probes::prefix(file), index + 1);
        let choice = piece.choice(&test, &edited_copy(file, edit, piece));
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

/// Sets the opening line of each edit. It is the line above the first choice of the edit's piece.
fn find_opening_lines(placed: &[Placed<'_>], switched: &mut Switched) {
    let mut line_by_piece = BTreeMap::new();
    for &Placed { index, piece, .. } in placed {
        let line_above = switched.lines[index].start().saturating_sub(1);
        switched.opening_lines[index] = *line_by_piece.entry(piece).or_insert(line_above);
    }
}

/// Sets the lines of each edit that has its marks in `switched`.
fn find_lines(switched: &[u8], lines_by_edit: &mut [RangeInclusive<usize>]) {
    for (number, line) in (1..).zip(String::from_utf8_lossy(switched).lines()) {
        for mark in MARK.captures_iter(line) {
            let index = mark[1].parse::<usize>().ok();
            if let Some(lines) = index.and_then(|index| lines_by_edit.get_mut(index)) {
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
}
