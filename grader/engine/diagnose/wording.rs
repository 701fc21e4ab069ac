//! Where wrong wording or layout comes from.

use super::coverage::{self, Coverage};
use super::kinds::Texts;
use crate::engine::prepare::PreparedPart;
use crate::engine::trials::Trials;
use crate::languages::edits::probes::{Probe, Site};
use crate::model::{BlamedLine, Case, Comparison, Evidence, FailedCase, Place, Verdict};

/// A place in the expected output, and the place in the actual output that answers to it.
#[derive(Clone, Copy)]
struct Offsets {
    expected: usize,
    actual: usize,
}

/// The first wrong character of an output, and the statement that printed it.
pub struct WrongOutput<'s> {
    case: &'s Case,
    failed_case: &'s FailedCase,
    at: Offsets,
    printer: &'s Probe,
    /// Whether the printer's own output is right, and something that should follow it is missing.
    stops_short: bool,
}

impl<'s> WrongOutput<'s> {
    /// Returns `None` if the failure is not about the output, or if the traced run printed something else.
    pub fn of(
        comparison: Comparison,
        case: &'s Case,
        failed_case: &'s FailedCase,
        coverage: &'s Coverage,
    ) -> Option<Self> {
        let expected = &case.expected.stdout;
        let actual = &failed_case.stdout;
        let is_about_output = !case.expected.ignores_stdout
            && matches!(
                failed_case.verdict,
                Verdict::WrongAnswer | Verdict::WrongFormat
            )
            && failed_case.compared.is_none()
            && failed_case.heard.is_none();
        if !is_about_output || coverage.trace.output != *actual {
            return None;
        }
        let at = first_difference(comparison, expected, actual)?;
        // A blank that is left out is owed by the statement that printed last.
        let lacks_blank = at.actual > 0
            && has_blank_at(expected, at.expected)
            && !has_blank_at(actual, at.actual);
        let stops_short = lacks_blank || at.actual == actual.len();
        let blamed_offset = if stops_short {
            at.actual.checked_sub(1)?
        } else {
            at.actual
        };
        Some(Self {
            case,
            failed_case,
            at,
            printer: printer_of(coverage, blamed_offset)?,
            stops_short,
        })
    }

    /// Blames the printer for a wrong layout or a wrong word of its own, or else the one text in the source that has
    /// the first wrong word.
    pub fn by_wording(&self, trials: &Trials<'_>, part: &PreparedPart<'_>) -> Option<BlamedLine> {
        let printer_code = &trials.file_at(self.printer.file)?.bytes[self.printer.span.clone()];
        let word = word_at(&self.failed_case.stdout, self.at.actual);
        // A word that some case expects was printed at the wrong time, and that is decided elsewhere.
        let is_unexpected_word = !part
            .visible_cases()
            .any(|case| has_word(&case.expected.stdout, word));
        let is_about_layout = self.failed_case.verdict == Verdict::WrongFormat
            || self.texts_show(|texts| texts.differ_in_layout_only());
        if is_about_layout || (is_unexpected_word && has_word(printer_code, word)) {
            return self.blame_printer(trials);
        }
        if is_unexpected_word && !has_word(&self.case.invocation.stdin, word) {
            return blame_only_text_with(trials, word);
        }
        None
    }

    /// Blames the printer if the output is not even of the right pattern. This is for a program that passes no case.
    pub fn by_form(&self, trials: &Trials<'_>) -> Option<BlamedLine> {
        if !self.texts_show(|texts| texts.differ_in_form()) {
            return None;
        }
        self.blame_printer(trials)
    }

    pub fn is_printed_at(&self, trials: &Trials<'_>, place: &Place) -> bool {
        coverage::is_at(trials, self.printer, place)
    }

    fn blame_printer(&self, trials: &Trials<'_>) -> Option<BlamedLine> {
        let what = if self.stops_short {
            "the last right character is printed"
        } else {
            "the first wrong character is printed"
        };
        blame(trials, self.printer.file, self.printer.line, what)
    }

    fn texts_show(&self, test: fn(&Texts<'_>) -> bool) -> bool {
        let expected = String::from_utf8_lossy(&self.case.expected.stdout);
        let actual = String::from_utf8_lossy(&self.failed_case.stdout);
        test(&Texts::new("", &expected, &actual))
    }
}

fn blame(trials: &Trials<'_>, file: usize, line: usize, what: &str) -> Option<BlamedLine> {
    Some(BlamedLine {
        place: trials.source.place(file, line)?,
        evidence: Evidence::Output,
        what: what.into(),
    })
}

/// Blames the text in the source that holds `word`, if exactly one does.
fn blame_only_text_with(trials: &Trials<'_>, word: &[u8]) -> Option<BlamedLine> {
    let mut places = Vec::new();
    for file in &trials.files {
        for (line, text) in file.texts() {
            if has_word(text, word) {
                places.push((file.index, line));
            }
        }
    }
    match places[..] {
        [(file, line)] => blame(trials, file, line, "the first wrong word is written"),
        _ => None,
    }
}

/// The probe of the statement that printed the byte at `offset`.
fn printer_of(coverage: &Coverage, offset: usize) -> Option<&Probe> {
    let mut printer = None;
    for &(probe, printed_before) in &coverage.trace.steps {
        if printed_before > offset {
            break;
        }
        let probe = &coverage.probes[probe];
        if probe.site == Site::Printing {
            printer = Some(probe);
        }
    }
    printer
}

fn has_blank_at(text: &[u8], offset: usize) -> bool {
    text.get(offset).is_some_and(u8::is_ascii_whitespace)
}

/// Every byte of a character outside ASCII counts as a letter.
fn is_letter(byte: &u8) -> bool {
    byte.is_ascii_alphabetic() || !byte.is_ascii()
}

/// The run of letters around `offset`, which may be empty.
fn word_at(text: &[u8], offset: usize) -> &[u8] {
    let (before, after) = text.split_at(offset);
    let letters_before = before
        .iter()
        .rev()
        .take_while(|byte| is_letter(byte))
        .count();
    let letters_after = after.iter().take_while(|byte| is_letter(byte)).count();
    &text[offset - letters_before..offset + letters_after]
}

/// Whether `text` holds `word` as a whole word. A single letter is too common to count.
fn has_word(text: &[u8], word: &[u8]) -> bool {
    word.len() > 1
        && text
            .split(|byte| !is_letter(byte))
            .any(|other| other == word)
}

/// Where the outputs first differ, past any blanks that the comparison forgives.
fn first_difference(comparison: Comparison, expected: &[u8], actual: &[u8]) -> Option<Offsets> {
    let mut at = Offsets {
        expected: 0,
        actual: 0,
    };
    loop {
        if expected.get(at.expected) != actual.get(at.actual) {
            at = past_forgiven_blanks(comparison, expected, actual, at);
        }
        if expected.get(at.expected) != actual.get(at.actual) {
            return Some(at);
        }
        if at.expected == expected.len() {
            return None;
        }
        at.expected += 1;
        at.actual += 1;
    }
}

fn past_forgiven_blanks(
    comparison: Comparison,
    expected: &[u8],
    actual: &[u8],
    at: Offsets,
) -> Offsets {
    let (shared, expected_rest) = expected.split_at(at.expected);
    let actual_rest = &actual[at.actual..];
    let is_gap = |byte: Option<&u8>| byte.is_none_or(u8::is_ascii_whitespace);
    let is_between_words =
        is_gap(shared.last()) || (is_gap(expected_rest.first()) && is_gap(actual_rest.first()));
    let forgiven = |rest: &[u8]| match comparison {
        Comparison::Exact => 0,
        Comparison::Visible => blanks_before_line_end(rest),
        _ if is_between_words => rest.len() - rest.trim_ascii_start().len(),
        _ => 0,
    };
    Offsets {
        expected: at.expected + forgiven(expected_rest),
        actual: at.actual + forgiven(actual_rest),
    }
}

/// How many blanks `text` starts with, if a line break follows them, and otherwise zero.
fn blanks_before_line_end(text: &[u8]) -> usize {
    let blanks = text
        .iter()
        .take_while(|byte| b" \t\r".contains(byte))
        .count();
    if text.get(blanks) == Some(&b'\n') {
        blanks
    } else {
        0
    }
}
