//! Edits to numbers, characters, strings and formats.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use super::catalogue::Catalogue;
use super::edit::EditKind;
use super::output_changes::Change;
use super::parsed::{Capture, Parsed};
use crate::languages::syntax;
use crate::support::text::pattern;

/// A longer string is not edited.
const MAX_STRING_BYTES: usize = 200;
/// One change is tried in at most this many places of a string.
const MAX_PLACES: usize = 4;
/// A string starts with one of these, after any prefix.
pub const QUOTES: [char; 3] = ['"', '\'', '`'];
const LIKELY_CHARACTERS: [&str; 9] = [
    r"'\n'", "' '", r"'\0'", "'0'", "'a'", "'A'", "'z'", "'Z'", "'9'",
];
/// Each is made throughout a string at once.
const THOROUGH_CHANGES: [(&str, &str); 4] =
    [("%d", "%02d"), ("%f", "%.2f"), ("%f", "%lf"), (" ", "")];

/// It finds a conversion such as `%5.2lf`, or a precision such as the `.2f` of `{x:.2f}`.
static FORMAT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"%[-0-9]*(?:\.[0-9]+)?l*[a-z]|\.[0-9]+f\b"));

impl Parsed {
    /// Returns each string that the program may print, with its line.
    pub fn texts(&self) -> impl Iterator<Item = (usize, &[u8])> {
        self.nodes()
            .filter(|node| self.is(*node, Capture::Text))
            .map(|node| (syntax::line(node), &self.bytes[node.byte_range()]))
    }
}

impl Catalogue<'_> {
    pub fn literal(&mut self, node: Node<'_>, changes: &[Change]) {
        if self.file.is(node, Capture::Number) {
            self.number(node);
        } else if self.file.is(node, Capture::Character) {
            self.replace(EditKind::Constant, node, LIKELY_CHARACTERS);
        } else if self.file.is(node, Capture::Text) {
            self.string(node, changes);
        }
    }

    fn number(&mut self, node: Node<'_>) {
        let Ok(number) = self.file.text(node).trim().parse::<i64>() else {
            return;
        };
        let near = [
            number.saturating_add(1),
            number.saturating_sub(1),
            0,
            1,
            number.saturating_neg(),
        ];
        for other in near {
            // Without parentheses, `a-1` would become `a--1`.
            let text = if other < 0 {
                format!("({other})")
            } else {
                other.to_string()
            };
            self.replace(EditKind::Constant, node, [text]);
        }
        if self.file.parent_is(node, Capture::Arithmetic) {
            self.replace(EditKind::Type, node, [format!("{number}.0")]);
        }
    }

    fn string(&mut self, node: Node<'_>, changes: &[Change]) {
        let text = self.file.text(node);
        let Some(opening_quote) = text.find(QUOTES) else {
            return;
        };
        let Some(inside) = text.get(opening_quote + 1..text.len() - 1) else {
            return;
        };
        if inside.len() >= MAX_STRING_BYTES || inside.contains('\n') {
            return;
        }
        // What a program should print says nothing of the format that it reads by.
        let changes = if self.file.parent_is(node, Capture::Places) {
            &[]
        } else {
            changes
        };
        let start = node.start_byte() + opening_quote + 1;
        for (span, new) in changes_inside(inside, changes) {
            self.add(
                EditKind::Text,
                node,
                start + span.start..start + span.end,
                new,
            );
        }
    }
}

/// Returns each piece of a string that may be wrong, with what could stand there.
fn changes_inside(string: &str, changes: &[Change]) -> Vec<(Range<usize>, String)> {
    let mut found = Vec::new();
    for change in changes {
        for span in places_for(change, string) {
            found.push((span, change.new.clone()));
        }
    }
    for (old, new) in THOROUGH_CHANGES {
        found.push((0..string.len(), string.replace(old, new)));
    }
    for format in FORMAT.find_iter(string) {
        for other in formats_like(format.as_str()) {
            found.push((format.range(), other.to_string()));
        }
    }
    // Emptying the string shows whether any case looks at it, where there are no outputs to go by.
    found.push((0..string.len(), String::new()));
    found
}

fn places_for(change: &Change, string: &str) -> Vec<Range<usize>> {
    if !change.old.is_empty() {
        let matches = string.match_indices(&change.old).take(MAX_PLACES);
        return matches.map(|(at, old)| at..at + old.len()).collect();
    }
    let mut places = Vec::new();
    if !change.preceded_by.is_empty() {
        let matches = string.match_indices(&change.preceded_by).take(MAX_PLACES);
        places.extend(matches.map(|(at, before)| at + before.len()));
    }
    for format in FORMAT.find_iter(string) {
        places.extend([format.start(), format.end()]);
    }
    places.extend([0, string.len()]);
    places.into_iter().map(|at| at..at).collect()
}

fn formats_like(format: &str) -> &'static [&'static str] {
    if format.starts_with('.') {
        &[".0f", ".1f", ".2f", ".3f", ".4f"]
    } else if format.ends_with(['f', 'g']) {
        &["%f", "%lf", "%.0f", "%.1f", "%.2f", "%.3f", "%d"]
    } else if format.ends_with(['d', 'i', 'u']) {
        &["%d", "%02d", "%2d", "%ld", "%c", "%f", "%.2f"]
    } else {
        &["%c", " %c", "%d", "%s"]
    }
}
