//! An output as a person at a terminal sees it: which of it asks for input, and which answers.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::model::Turn;
use crate::support::text::{excerpt, pattern, without_crlf};

/// A text that ends with one of these asks for something.
const ASKING: [char; 5] = [':', '?', '>', '=', '$'];

/// A clause that tells the user to do something. It starts a text, or follows the sign that ends another clause.
static REQUEST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)(?:^|[,;.!:] | - )\s*((?:please|enter|type|input|pick|choose|select|give|try|guess again)\b)",
    )
});

/// An output, with the places of its prompts.
pub struct Screen {
    pub text: String,
    prompts: Vec<Range<usize>>,
}

/// The two ways in which an author may have seen an output.
pub struct Screens {
    pub as_printed: Screen,
    /// This has the line break that the user types after each prompt.
    pub with_typed_breaks: Screen,
}

/// Where a phrase stands among those that a case expects.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rank {
    Earlier,
    /// The case expects nothing after this phrase, so it is most likely the answer.
    Last,
}

impl Screens {
    pub fn of(stdout: &[u8], turns: &[Turn]) -> Self {
        let mut pieces = Vec::new();
        let mut start = 0;
        for end in turns.iter().map(|turn| turn.printed).chain([stdout.len()]) {
            pieces.push(String::from_utf8_lossy(&without_crlf(&stdout[start..end])).into_owned());
            start = end;
        }
        Self {
            as_printed: Screen::of(&pieces, ""),
            with_typed_breaks: Screen::of(&pieces, "\n"),
        }
    }
}

impl Screen {
    /// Joins the `pieces` of an output, between each two of which a line was typed. `typed` is put after each prompt
    /// that leaves its line unfinished.
    fn of(pieces: &[String], typed: &str) -> Self {
        let mut screen = Self {
            text: String::new(),
            prompts: Vec::new(),
        };
        for (number, piece) in pieces.iter().enumerate() {
            screen.text += piece;
            if number + 1 == pieces.len() {
                break;
            }
            // Nothing that comes before the first input can be an answer to it.
            let prompt_length = if number == 0 {
                piece.len()
            } else {
                prompt_length(piece, &pieces[0])
            };
            let end = screen.text.len();
            screen.prompts.push(end - prompt_length..end);
            if !piece.is_empty() && !piece.ends_with('\n') {
                screen.text += typed;
            }
        }
        screen
    }

    /// Returns the text of all prompts, each on a line of its own.
    pub fn prompts(&self) -> String {
        let texts: Vec<_> = self
            .prompts
            .iter()
            .map(|span| self.text_at(span.clone()))
            .collect();
        texts.join("\n")
    }

    fn text_at(&self, span: Range<usize>) -> &str {
        self.text.get(span).unwrap_or_default()
    }

    /// Whether the text at `span` may stand for a phrase that a case expects. Inside a prompt it may only if it is a
    /// statement, or if the phrase is plainly meant to be that prompt.
    pub fn counts(&self, span: Range<usize>, rank: Rank) -> bool {
        let found = self.text_at(span.clone());
        let Some(prompt) = self
            .prompts
            .iter()
            .find(|prompt| prompt.contains(&span.start))
        else {
            return true;
        };
        let reaches_past_prompt = span.start + found.trim_end().len() > prompt.end;
        if reaches_past_prompt {
            return found.contains(char::is_whitespace) || found.contains(ASKING);
        }
        if found.trim_end().ends_with(ASKING) {
            return true;
        }
        if !found.contains(char::is_alphabetic) {
            return false;
        }

        let prompt_before = self.text_at(prompt.start..span.start);
        let prompt_after = self.text_at(span.end..prompt.end);
        let before = prompt_before.rsplit('\n').next().unwrap_or_default();
        let after = prompt_after.lines().next().unwrap_or_default();
        let line = format!("{before}{found}{after}");
        let starts_the_line = !before.contains(char::is_alphabetic);
        let is_statement = prompt_after.contains('\n')
            && !line.trim_end().ends_with(ASKING)
            && !REQUEST.is_match(&line);
        // A greeting may mention an answer in passing, as in "This tells if a number is prime".
        let stands_out = starts_the_line
            || found.starts_with(char::is_uppercase)
            || found.contains(char::is_numeric);
        if is_statement && stands_out {
            return true;
        }

        // The more words a phrase has, the less likely it is to be in a prompt by chance.
        let ends_the_line = !after.contains(char::is_alphanumeric);
        match found.split_whitespace().count() {
            3.. => true,
            2 => starts_the_line,
            _ => starts_the_line && (ends_the_line || rank == Rank::Earlier),
        }
    }
}

/// Counts the bytes at the end of `piece` that ask for the next line. `opening` is what was printed before the first
/// line was typed.
fn prompt_length(piece: &str, opening: &str) -> usize {
    let mut lines = piece.split_inclusive('\n').rev();
    let Some(last) = lines.next() else { return 0 };
    // A bare sign such as `> ` may have its question on the line above.
    if !last.contains(char::is_alphanumeric) {
        let above = piece.strip_suffix(last).unwrap_or_default();
        let question_length = prompt_length(above, opening);
        if question_length > 0 {
            return last.len() + question_length;
        }
    }
    if !is_repeated(last, opening) {
        if !asks_for_input(last, opening) {
            return 0;
        }
        if let Some(end) = end_of_answer(last) {
            return last.len() - end - 1;
        }
    }
    // A menu that is shown again is part of the prompt.
    let menu = lines.take_while(|line| is_repeated(line, opening));
    last.len() + menu.map(str::len).sum::<usize>()
}

fn is_repeated(line: &str, opening: &str) -> bool {
    opening.lines().any(|earlier| earlier.trim() == line.trim())
}

/// Whether `line`, the last before an input, reads as a prompt.
fn asks_for_input(line: &str, opening: &str) -> bool {
    let first_prompt = opening.lines().next_back().unwrap_or_default();
    let starts_like_first_prompt =
        first_word(line).is_some() && first_word(line) == first_word(first_prompt);
    let words = line
        .split_whitespace()
        .filter(|token| is_word(token))
        .count();
    let is_statement = line.trim_end().ends_with(['.', '!']) || is_labelled_value(line);
    let waits_on_its_line =
        !line.ends_with('\n') && words > 1 && (!is_statement || REQUEST.is_match(line));
    line.trim_end().ends_with(ASKING) || starts_like_first_prompt || waits_on_its_line
}

fn is_word(token: &str) -> bool {
    token.contains(char::is_alphabetic)
}

fn first_word(line: &str) -> Option<&str> {
    line.split_whitespace()
        .next()
        .filter(|token| is_word(token))
}

/// Finds the last byte of an answer that stands before the question in `line`, as in "It is 5. Again? ".
fn end_of_answer(line: &str) -> Option<usize> {
    let text = line.trim_end();
    if let Some(sentence_end) = text.rfind(". ").max(text.rfind("! ")) {
        return Some(sentence_end);
    }
    let request = REQUEST.captures(line)?.get(1)?;
    request.start().checked_sub(1)
}

/// Whether `line` is like `Result: even`, and not like `Move: (r/p/s)`.
fn is_labelled_value(line: &str) -> bool {
    let Some((_, value)) = line.rsplit_once(": ") else {
        return false;
    };
    !value.is_empty()
        && value
            .chars()
            .all(|character| character.is_alphanumeric() || "-.".contains(character))
}

/// Returns each prompt that leaves its line unfinished, with the line of `stdin` that was typed after it.
pub fn typed_lines(stdin: &[u8], stdout: &[u8], turns: &[Turn]) -> Vec<[String; 2]> {
    const MAX_LINES: usize = 100;
    const MAX_LINE_BYTES: usize = 80;
    let mut typed = Vec::new();
    let mut opening = None;
    let mut last = Turn {
        printed: 0,
        typed: 0,
    };
    for &turn in turns.iter().take(MAX_LINES) {
        let printed =
            String::from_utf8_lossy(stdout.get(last.printed..turn.printed).unwrap_or_default());
        let prompt = printed.rsplit('\n').next().unwrap_or_default();
        let line = excerpt(
            stdin[last.typed..turn.typed].trim_ascii_end(),
            MAX_LINE_BYTES,
        );
        let opening = opening.get_or_insert_with(|| printed.to_string());
        // An answer that lacks its line break is no prompt, and the next input would seem to be part of it.
        let is_prompt = last.typed == 0 || prompt_length(&printed, opening) > 0;
        if !prompt.is_empty() && is_prompt {
            typed.push([prompt.to_owned(), line]);
        }
        last = turn;
    }
    typed
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In `dialogue`, each `|` is where a line is typed.
    fn is_answered(dialogue: &str, phrase: &str) -> bool {
        let pieces: Vec<_> = dialogue.split('|').map(str::to_owned).collect();
        let screen = Screen::of(&pieces, "\n");
        let mut places = screen.text.match_indices(phrase);
        places.any(|(start, _)| screen.counts(start..start + phrase.len(), Rank::Last))
    }

    #[test]
    fn input_is_shown_after_a_prompt_and_not_after_an_answer() {
        let turn = |printed, typed| Turn { printed, typed };
        let after_prompts = typed_lines(b"1\n2\n", b"A: B: ", &[turn(3, 2), turn(6, 4)]);
        assert_eq!(after_prompts, [["A: ", "1"], ["B: ", "2"]]);
        assert!(typed_lines(b"1\n2\n", b"78", &[turn(0, 2), turn(1, 4)]).is_empty());
    }

    #[test]
    fn statements_answer_and_questions_do_not() {
        for (dialogue, phrase) in [
            ("Welcome to the shop\nName: |Hello\n", "Welcome"),
            (
                "Amount Due: 50\nInsert Coin: |Amount Due: 25\nInsert Coin: |",
                "Due: 50",
            ),
            ("|That is even. |", "even"),
            ("|Result: even|", "even"),
            (
                "Guess: |Your guess is Too low - enter another: |",
                "Too low",
            ),
        ] {
            assert!(is_answered(dialogue, phrase), "{dialogue}");
        }
        for (dialogue, phrase) in [
            ("Pick 1 to 10\n|7\n", "10"),
            ("This tells if a number is prime\nNumber: |no\n", "is prime"),
            ("1. Add\n2. Quit\nChoice: |5\n", "2"),
            ("Enter Yes or No\n|Maybe\n", "Yes"),
            ("A: |Now enter even or odd|no\n", "even"),
            ("A: |Wrong, enter a number below 10: |7\n", "10"),
        ] {
            assert!(!is_answered(dialogue, phrase), "{dialogue}");
        }
    }
}
