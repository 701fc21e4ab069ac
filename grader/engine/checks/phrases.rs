//! Text that must appear, or must not, in an output whose wording is otherwise free.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::pattern_words::form_of;
use super::screen::{Rank, Screen, Screens};
use super::whole_words::{first_absent, span_of, stands_alone};
use crate::model::{Expected, FailedCase, Mistake, Observation, Pattern, Reason, Turn, Verdict};
use crate::support::text::{one_line, pattern, quote, shorten};

const MAX_PATTERN_SHOWN: usize = 200;
const EARLY_LINES: usize = 10;
/// Matches any run of spaces, tabs and no-break spaces.
const BLANKS: &str = r"[ \t\x{a0}]+";

static ESCAPE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\\(.)"));

/// Whether the verdict could depend on when the program asked for its input. It cannot if a phrase is absent anyway.
pub fn depends_on_prompts(expected: &Expected, stdout: &[u8]) -> bool {
    let output = String::from_utf8_lossy(stdout);
    let mut phrases = expected.contains.iter();
    expected.has_phrases() && phrases.all(|phrase| could_be_in(&output, phrase))
}

/// Whether `output` has each word of `phrase`, which it must wherever its prompts turn out to end.
fn could_be_in(output: &str, phrase: &str) -> bool {
    phrase.split_whitespace().all(|word| output.contains(word))
}

/// Finds the first phrase, prompt or pattern that the output lacks. `turns` say when the program asked for input.
pub fn mismatch(expected: &Expected, observed: &Observation, turns: &[Turn]) -> Option<FailedCase> {
    let stderr = String::from_utf8_lossy(&observed.stderr);
    if let Some(index) = first_absent(&stderr, &expected.stderr_contains) {
        let message = quote(&expected.stderr_contains[index]);
        let hint = format!("Your program should write {message} to standard error, and does not.");
        let mistake = Mistake::new("message-missing", hint);
        return Some(FailedCase::new(Verdict::WrongAnswer, mistake, Vec::new()));
    }
    if !expected.has_phrases() {
        return None;
    }
    let screens = Screens::of(&observed.stdout, turns);
    if let Some(index) = first_absent(&screens.as_printed.prompts(), &expected.prompts) {
        let prompt = quote(&expected.prompts[index]);
        let hint = format!("Your program should ask for its input with {prompt}, and does not.");
        return Some(symptom(Verdict::WrongAnswer, "prompt-missing", hint));
    }
    // The phrases may be on either screen, and the screen that gets further tells which one is missing.
    if let Some(as_printed) = first_unanswered(&screens.as_printed, &expected.contains)
        && let Some(as_typed) = first_unanswered(&screens.with_typed_breaks, &expected.contains)
    {
        let index = as_printed.max(as_typed);
        return Some(missing_phrase(&expected.contains, index, &screens, &stderr));
    }
    let Pattern(pattern) = expected.matches.as_ref()?;
    if is_matched_on(&screens.as_printed, pattern)
        || is_matched_on(&screens.with_typed_breaks, pattern)
    {
        return None;
    }
    let hint = unmatched_pattern_hint(pattern, &screens.as_printed.text);
    Some(text_missing(hint))
}

/// Whether any of `phrases` could be in `stdout`, once it is known where its prompts end.
pub fn may_have_any(phrases: &[String], stdout: &[u8]) -> bool {
    let output = String::from_utf8_lossy(stdout);
    phrases.iter().any(|phrase| could_be_in(&output, phrase))
}

/// Finds the first text of the case's `lacks` that the run printed, in its output or to standard error.
pub fn forbidden(
    expected: &Expected,
    observed: &Observation,
    turns: &[Turn],
) -> Option<FailedCase> {
    let stderr = String::from_utf8_lossy(&observed.stderr);
    let screen = Screens::of(&observed.stdout, turns).with_typed_breaks;
    for phrase in &expected.lacks {
        let shown = quote(phrase);
        let is_in_output = answer_end(&screen, 0, phrase, Rank::Earlier).is_some()
            || respaced_spans(&screen.text, phrase, expected)
                .into_iter()
                .any(|span| screen.counts(span, Rank::Earlier));
        let is_in_stderr = span_of(&stderr, 0, phrase).is_some()
            || !respaced_spans(&stderr, phrase, expected).is_empty();
        let hint = if is_in_output {
            let sample = late_line_with(&screen.text, phrase);
            format!("Your output should not contain {shown} here, and it does.{sample}")
        } else if is_in_stderr {
            format!("Your program should not write {shown} here, and it does so on standard error.")
        } else {
            continue;
        };
        return Some(symptom(Verdict::WrongAnswer, "unwanted-text", hint));
    }
    None
}

/// A sentence, after a space, that quotes the first line with `phrase`. It is empty if that line is near the start,
/// which a report shows anyway.
fn late_line_with(output: &str, phrase: &str) -> String {
    let mut lines = output.lines().enumerate();
    match lines.find(|(_, line)| span_of(line, 0, phrase).is_some()) {
        Some((EARLY_LINES.., line)) => format!(" It is in the line {}.", quote(line.trim())),
        _ => String::new(),
    }
}

/// Finds where a forbidden `phrase` stands with other blanks between its words. A spelling that the case itself
/// expects is left out, since the case is then about the spacing.
fn respaced_spans(output: &str, phrase: &str, expected: &Expected) -> Vec<Range<usize>> {
    let words: Vec<_> = phrase.split(' ').map(regex::escape).collect();
    if words.len() == 1 {
        return Vec::new();
    }
    let Ok(respaced) = Regex::new(&words.join(BLANKS)) else {
        return Vec::new();
    };
    let whole_output = String::from_utf8_lossy(&expected.stdout);
    let mut spans = Vec::new();
    for found in respaced.find_iter(output) {
        let spelling = found.as_str();
        let is_expected = whole_output.contains(spelling)
            || expected.contains.iter().any(|text| text.contains(spelling));
        if stands_alone(output, found.range()) && !is_expected {
            spans.push(found.range());
        }
    }
    spans
}

fn symptom(verdict: Verdict, id: &'static str, hint: String) -> FailedCase {
    let mistake = Mistake::new(id, hint).because(Reason::Symptom);
    FailedCase::new(verdict, mistake, Vec::new())
}

fn text_missing(hint: String) -> FailedCase {
    symptom(Verdict::WrongAnswer, "text-missing", hint)
}

/// Explains why the phrase at `index` does not count as printed, and where it was found instead.
fn missing_phrase(phrases: &[String], index: usize, screens: &Screens, stderr: &str) -> FailedCase {
    let phrase = &phrases[index];
    let demand = format!("Your output should contain {}", quote(phrase));
    let output = &screens.with_typed_breaks.text;
    if first_absent(output, phrases).is_none() {
        return text_missing(format!(
            "{demand}. Yours has it only in a prompt, which is not an answer."
        ));
    }
    let loose_phrases: Vec<_> = phrases.iter().map(|phrase| loosely(phrase)).collect();
    if first_absent(&loosely(output), &loose_phrases).is_none() {
        let hint =
            format!("{demand}, with the same spaces and the same capital and small letters.");
        return symptom(Verdict::WrongFormat, "wording", hint);
    }
    if span_of(stderr, 0, phrase).is_some() {
        return text_missing(format!(
            "{demand}. Yours goes to standard error, which does not count."
        ));
    }
    if index > 0 && span_of(&screens.as_printed.text, 0, phrase).is_some() {
        let previous = quote(&phrases[index - 1]);
        let hint = format!("{demand} after {previous}, and has it only before.");
        return symptom(Verdict::WrongAnswer, "wrong-order", hint);
    }
    text_missing(format!("{demand}, and does not."))
}

/// Returns `text` in lower case, with one space between its words.
fn loosely(text: &str) -> String {
    let lower = text.to_lowercase();
    let words: Vec<_> = lower.split_whitespace().collect();
    words.join(" ")
}

fn is_matched_on(screen: &Screen, pattern: &Regex) -> bool {
    pattern.find_iter(&screen.text).any(|found| {
        // A match of several lines is of the whole dialogue, prompts and all.
        let is_dialogue = found.as_str().trim().contains('\n');
        is_dialogue || screen.counts(found.range(), Rank::Last)
    })
}

fn unmatched_pattern_hint(pattern: &Regex, output: &str) -> String {
    if pattern.is_match(output) {
        return "What is looked for is only in a prompt of yours, which is not an answer.".into();
    }
    let unescaped = ESCAPE.replace_all(pattern.as_str(), "$1");
    let is_plain_text = regex::escape(&unescaped) == pattern.as_str();
    if is_plain_text {
        return format!(
            "Your output should contain {}, and does not.",
            quote(&unescaped)
        );
    }
    let form = one_line(&shorten(&form_of(pattern.as_str()), MAX_PATTERN_SHOWN));
    let starts_a_line = pattern.as_str().trim_start_matches("(?i)").starts_with('^');
    let ends_a_line = pattern.as_str().ends_with('$') && !pattern.as_str().ends_with(r"\$");
    let sought = match (starts_a_line, ends_a_line) {
        (true, true) => "a line",
        (true, false) => "a line that starts with text",
        (false, true) => "a line that ends with text",
        (false, false) => "text",
    };
    format!("Your output should contain {sought} of the form \"{form}\", and does not.")
}

/// Does what `first_absent` does, but passes over text that is only part of a prompt.
fn first_unanswered(screen: &Screen, phrases: &[String]) -> Option<usize> {
    let mut from = 0;
    for (index, phrase) in phrases.iter().enumerate() {
        let rank = if index + 1 == phrases.len() {
            Rank::Last
        } else {
            Rank::Earlier
        };
        match answer_end(screen, from, phrase, rank) {
            Some(end) => from = end,
            None => return Some(index),
        }
    }
    None
}

/// Finds the end of the first place, at or after the byte `from`, where `phrase` is more than part of a prompt.
fn answer_end(screen: &Screen, mut from: usize, phrase: &str, rank: Rank) -> Option<usize> {
    loop {
        let span = span_of(&screen.text, from, phrase)?;
        from = span.end;
        if screen.counts(span, rank) {
            return Some(from);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_forbidden_text_is_found_whatever_the_blanks_between_its_words() {
        let expected = Expected {
            lacks: vec!["not prime".into(), "a b".into()],
            contains: vec!["a   b".into()],
            ..Expected::default()
        };
        for (output, is_forbidden) in [
            ("7 is not  prime", true),
            ("7 is not\tprime", true),
            ("a  b", true),
            ("a   b", false),
            ("knot  prime", false),
            ("or not\nprime", false),
        ] {
            let observed = Observation {
                stdout: output.into(),
                ..Observation::default()
            };
            let failed_case = forbidden(&expected, &observed, &[]);
            assert_eq!(failed_case.is_some(), is_forbidden, "{output}");
        }
    }
}
