//! Words for a difference in spaces, tabs and line breaks.

use super::cut::Cut;
use crate::model::Mistake;
use crate::support::text::count;

/// So many characters after the blanks show whether both texts go on alike.
const CHARACTERS_COMPARED: usize = 3;

/// Names the mistake if the blanks at `cut` differ, and the same text follows them.
pub fn mistake_at(cut: &Cut<'_>) -> Option<Mistake> {
    let wanted = leading_blanks(cut.expected);
    let printed = leading_blanks(cut.actual);
    if wanted == printed || !go_on_alike(cut) {
        return None;
    }
    let place = cut.place();
    let wanted_breaks = wanted.matches('\n').count();
    let printed_breaks = printed.matches('\n').count();
    let mistake = if wanted_breaks == 0 && printed_breaks == 1 && !cut.before.is_empty() {
        let hint = format!("Your program starts a new line {place}. The line should go on.");
        Mistake::new("extra-line-break", hint)
    } else if printed_breaks > wanted_breaks {
        let hint = format!("Your program prints an extra blank line {place}.");
        Mistake::new("extra-line", hint)
    } else if printed_breaks == 0 && wanted_breaks > 0 {
        Mistake::new(
            "missing-line-break",
            format!("A new line should start {place}."),
        )
    } else if printed_breaks < wanted_breaks {
        Mistake::new("missing-line", format!("A blank line is missing {place}."))
    } else {
        Mistake::new("spacing", spacing_hint(cut, wanted, printed))
    };
    Some(mistake)
}

/// Tells how two runs of blanks differ that have the same number of line breaks.
fn spacing_hint(cut: &Cut<'_>, wanted: &str, printed: &str) -> String {
    let place = cut.place();
    if printed.contains('\r') {
        return format!("Your program prints a carriage return (\\r) {place}.");
    }
    let breaks = wanted.matches('\n').count();
    let starts_a_line =
        (cut.before.is_empty() || breaks > 0) && !cut.expected.trim_start().is_empty();
    let wanted_indent = in_words(after_last_break(wanted));
    let printed_indent = in_words(after_last_break(printed));
    if starts_a_line && wanted_indent != printed_indent {
        let line = cut.line_number() + breaks;
        return format!(
            "Line {line} of the output should begin with {wanted_indent}, and yours begins with {printed_indent}."
        );
    }
    format!(
        "There should be {} {place}, and your program prints {}.",
        in_words(wanted),
        in_words(printed)
    )
}

fn leading_blanks(text: &str) -> &str {
    text.split_at(text.len() - text.trim_start().len()).0
}

fn after_last_break(blanks: &str) -> &str {
    blanks.rsplit('\n').next().unwrap_or_default()
}

/// Whether the words after the blanks start alike in both texts, or both texts end there.
fn go_on_alike(cut: &Cut<'_>) -> bool {
    let wanted = start_of_next_word(cut.expected);
    let printed = start_of_next_word(cut.actual);
    wanted.is_empty() == printed.is_empty()
        && (wanted.starts_with(&printed) || printed.starts_with(&wanted))
        && !go_on_with_other_numbers(cut)
}

/// Whether a different number follows, as where a column that is aligned on the right has ` 1` and `12`.
fn go_on_with_other_numbers(cut: &Cut<'_>) -> bool {
    let first_number = |text: &str| digits(text.trim_start().chars());
    // Two numbers that were printed with no space between them look like one.
    let joined_numbers = |text: &str| digits(text.split_whitespace().flat_map(str::chars));
    first_number(cut.expected) != first_number(cut.actual)
        && joined_numbers(cut.expected) != joined_numbers(cut.actual)
}

fn digits(characters: impl Iterator<Item = char>) -> String {
    characters.take_while(char::is_ascii_digit).collect()
}

fn start_of_next_word(text: &str) -> String {
    let word = text.split_whitespace().next().unwrap_or_default();
    let start: String = word.chars().take(CHARACTERS_COMPARED).collect();
    start.to_lowercase()
}

/// Describes blanks, apart from their line breaks.
fn in_words(blanks: &str) -> String {
    let blanks = blanks.replace('\n', "");
    if blanks.is_empty() {
        "no space".to_owned()
    } else if blanks.contains('\t') {
        "a tab".to_owned()
    } else if blanks.bytes().all(|byte| byte == b' ') {
        count(blanks.len(), "space")
    } else {
        "a blank that is not a plain space".to_owned()
    }
}
