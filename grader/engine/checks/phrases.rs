//! Text that must appear, or must not, in an output whose wording is otherwise free.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::pattern_words::form_of;
use super::screen::{Rank, Screen, Screens};
use crate::model::{Expected, FailedCase, Mistake, Observation, Pattern, Reason, Turn, Verdict};
use crate::support::text::{one_line, pattern, quote, shorten};

const MAX_PATTERN_SHOWN: usize = 200;
/// Matches any run of spaces, tabs and no-break spaces.
const BLANKS: &str = r"[ \t\x{a0}]+";

static ESCAPE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\\(.)"));

/// Whether the verdict could depend on when the program asked for its input. It cannot if a phrase is absent anyway.
pub fn depends_on_prompts(expected: &Expected, stdout: &[u8]) -> bool {
    let output = String::from_utf8_lossy(stdout);
    let could_be_there =
        |phrase: &String| phrase.split_whitespace().all(|word| output.contains(word));
    expected.has_phrases() && expected.contains.iter().all(could_be_there)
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
    Some(text_missing(unmatched_pattern_hint(
        pattern,
        &screens.as_printed.text,
    )))
}

/// Whether any of `phrases` could be in `stdout`, once it is known where its prompts end.
pub fn may_have_any(phrases: &[String], stdout: &[u8]) -> bool {
    let output = String::from_utf8_lossy(stdout);
    phrases
        .iter()
        .any(|phrase| phrase.split_whitespace().all(|word| output.contains(word)))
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
            format!("Your output should not contain {shown} here, and it does.")
        } else if is_in_stderr {
            format!("Your program should not write {shown} here, and it does so on standard error.")
        } else {
            continue;
        };
        return Some(symptom(Verdict::WrongAnswer, "unwanted-text", hint));
    }
    None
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
        let (before, _) = output.split_at(found.start());
        let (_, after) = output.split_at(found.end());
        let spelling = found.as_str();
        let is_expected = whole_output.contains(spelling)
            || expected.contains.iter().any(|text| text.contains(spelling));
        if !joins_before(before, spelling) && !joins_after(spelling, after) && !is_expected {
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

/// Looks for `phrases` in order, and returns the index of the first that is not found.
fn first_absent(output: &str, phrases: &[String]) -> Option<usize> {
    let mut from = 0;
    for (index, phrase) in phrases.iter().enumerate() {
        match span_of(output, from, phrase) {
            Some(span) => from = span.end,
            None => return Some(index),
        }
    }
    None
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

/// Finds where `phrase` first stands as whole words and whole numbers, at or after the byte `from`.
pub fn span_of(output: &str, mut from: usize, phrase: &str) -> Option<Range<usize>> {
    loop {
        let start = from + output.get(from..)?.find(phrase)?;
        let end = start + phrase.len();
        if !joins_before(output.get(..start)?, phrase) && !joins_after(phrase, output.get(end..)?) {
            return Some(start..end);
        }
        // The search goes on after the rest of this word, so that no output can make it slow.
        let first = phrase.chars().next()?;
        let skipped = if is_of_word(first) {
            output.get(start..)?.find(|c| !is_of_word(c))?
        } else {
            first.len_utf8()
        };
        from = start + skipped;
    }
}

/// Whether `character` continues a word. Scripts without letter case put no spaces between words, so theirs do not.
fn is_of_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character.is_lowercase() || character.is_uppercase()
}

fn is_digit(character: char) -> bool {
    character.is_ascii_digit()
}

/// Whether `phrase` starts in the middle of a word or a number, as `5` does in `15`, `2.5` and `-5`.
fn joins_before(before: &str, phrase: &str) -> bool {
    if phrase.starts_with(is_of_word) && before.ends_with(is_of_word) {
        return true;
    }
    let follows_point = before
        .strip_suffix('.')
        .is_some_and(|rest| rest.ends_with(is_digit));
    let follows_minus = before
        .strip_suffix('-')
        .is_some_and(|rest| !rest.ends_with(is_of_word));
    phrase.starts_with(is_digit) && (follows_point || follows_minus)
}

/// Whether `phrase` ends in the middle of a word or a number, as `5` does in `50`, `5.5` and `5/7`.
fn joins_after(phrase: &str, after: &str) -> bool {
    if phrase.ends_with(is_of_word) && after.starts_with(is_of_word) {
        return true;
    }
    let fraction_follows = after
        .strip_prefix(['.', '/'])
        .is_some_and(|rest| rest.starts_with(is_digit));
    phrase.ends_with(is_digit) && fraction_follows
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

    #[test]
    fn a_phrase_is_found_only_as_whole_words_and_numbers_and_in_order() {
        let holds = |output, phrases: &[&str]| {
            first_absent(
                output,
                &Vec::from_iter(phrases.iter().map(|&phrase| phrase.into())),
            )
            .is_none()
        };
        for (output, phrase) in [
            ("Sum: 5", "Sum: 5"),
            ("a? Sum: 5.\n", "Sum: 5"),
            ("50 5", "5"),
            ("2-5", "5"),
            ("和是5。", "5"),
            ("(a) (a)b", "(a)"),
        ] {
            assert!(holds(output, &[phrase]), "{output}");
        }
        for (output, phrase) in [
            ("Sum: 50", "Sum: 5"),
            ("Sum: 5.5", "Sum: 5"),
            ("-5", "5"),
            ("2.5", "5"),
            ("15", "5"),
            ("invalid", "valid"),
            ("5/7", "5"),
        ] {
            assert!(!holds(output, &[phrase]), "{output}");
        }
        assert!(
            holds("a b a", &["b", "a"]) && !holds("a b", &["b", "a"]) && !holds("a", &["a", "a"])
        );
    }
}
