//! Holding a run at a terminal to the steps of a case's dialogue.

use std::sync::LazyLock;

use regex::Regex;

use super::screen::{Rank, Screens};
use super::{output, whole_words};
use crate::engine::execute::ends_with_closing_prompt;
use crate::model::{
    FailedCase, Mistake, Observation, Policy, Reason, Step, Turn, Verdict, as_typed,
};
use crate::support::text::{excerpt, pattern, quote, without_crlf};

/// Matches words that ask for a value, such as "type a number", "try again" or "and press Enter".
static REQUEST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)\b(?:type|enter|input|give|choose|pick|write) (?:in )?(?:an?|the|your|another|one|it)\b",
        r"|\b(?:again|retry|re-?enter)\b|\b(?:and|then|or)\W+(?:press|hit|tap|push)\b",
    ))
});
/// Matches the words that say that a key ends the program.
static FAREWELL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\bto (?:exit|quit|close|end|finish|continue)\b|\bany key\b"));
/// Matches the words that offer a key as the other choice to typing a value.
static OTHER_CHOICE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\bor\W+(?:just )?(?:press|hit|tap|push|enter|return)\b"));

/// Finds one of the `steps` that the run did not follow.
pub fn mismatch(policy: &Policy, steps: &[Step], observed: &Observation) -> Option<FailedCase> {
    let mut reading = Reading::of(observed);
    let numbered_steps = steps.iter().enumerate();
    let mismatches = numbered_steps.filter_map(|(index, step)| match step {
        Step::Send(line) => reading.send(line),
        Step::Rejected(line) => reading
            .send(line)
            .or_else(|| reading.lack_of_rejection(line)),
        Step::Expect(text) => reading.absence_of(text, place_of(index, steps)),
        Step::Stdout(text) => reading.other_output(policy, text),
    });
    output::first_of_the_worst(mismatches)
}

/// The failed case of a program that took `line`, where it should have asked for another.
pub fn not_rejected(line: &str) -> FailedCase {
    let hint = format!(
        "After {}, your program should ask again, and it does not.",
        shown_line(line)
    );
    wrong_answer(Mistake::new("input-not-rejected", hint))
}

/// Whether the prompt of the run's last wait plainly asks for a value, by its words or by repeating the prompt before.
pub fn ends_with_request(observed: &Observation) -> bool {
    let reading = Reading::of(observed);
    let Some(last_turn) = observed.turns.len().checked_sub(1) else {
        return false;
    };
    let reply = reading.reply_to(last_turn);
    let prompt = last_line_of(reply);
    let is_repeated = last_turn > 0 && prompt == last_line_of(reading.reply_to(last_turn - 1));
    asks_for_a_value(reply) || (is_repeated && !prompt.is_empty())
}

fn last_line_of(reply: &[u8]) -> String {
    let text = String::from_utf8_lossy(reply);
    text.trim_end()
        .lines()
        .last()
        .unwrap_or_default()
        .to_owned()
}

/// Where an expected text may stand.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// The program is meant to ask for a line next, so the text may be part of its prompt.
    Anywhere,
    /// The text is the answer to the last line, which a further prompt cannot stand for.
    InAnswer,
}

fn place_of(index: usize, steps: &[Step]) -> Place {
    let is_typed = |step: &Step| step.typed_line().is_some();
    match steps.iter().rposition(is_typed) {
        Some(last) if last < index && matches!(steps[last], Step::Send(_)) => Place::InAnswer,
        _ => Place::Anywhere,
    }
}

/// A run that is being read, step by step.
struct Reading<'r> {
    observed: &'r Observation,
    /// The lines that the steps so far have typed.
    typed_lines: Vec<&'r str>,
    /// How much of the latest reply the expected texts so far have used up.
    searched_bytes: usize,
}

impl<'r> Reading<'r> {
    fn of(observed: &'r Observation) -> Self {
        Self {
            observed,
            typed_lines: Vec::new(),
            searched_bytes: 0,
        }
    }

    /// What the program printed after so many lines, until it asked for the next or ended.
    fn reply_to(&self, line_count: usize) -> &'r [u8] {
        let Observation { stdout, turns, .. } = self.observed;
        let printed_before = |turn: usize| match turns.get(turn) {
            Some(turn) => turn.printed.min(stdout.len()),
            None => stdout.len(),
        };
        let start = line_count.checked_sub(1).map_or(0, printed_before);
        &stdout[start..printed_before(line_count)]
    }

    fn latest_reply(&self) -> &'r [u8] {
        self.reply_to(self.typed_lines.len())
    }

    /// Says when the latest reply came, as the opening of a sentence.
    fn when(&self) -> String {
        match self.typed_lines.last() {
            None => "Before any input".into(),
            Some(line) => format!("After {}", shown_line(line)),
        }
    }

    fn asks_for_another_line(&self) -> bool {
        self.observed.turns.len() > self.typed_lines.len()
    }

    /// Goes on to the reply to `line`, or fails if the program never asked for that line.
    fn send(&mut self, line: &'r str) -> Option<FailedCase> {
        if !self.asks_for_another_line() {
            let hint = format!(
                "Your program ended without reading {}, which is line {} of the input.",
                shown_line(line),
                self.typed_lines.len() + 1
            );
            return Some(wrong_answer(Mistake::new("input-not-read", hint)));
        }
        self.typed_lines.push(line);
        self.searched_bytes = 0;
        None
    }

    /// Fails unless the program asks for another line in place of `line`, which is the latest.
    fn lack_of_rejection(&self, line: &str) -> Option<FailedCase> {
        if self.asks_for_another_line() && !self.only_waits_to_close() {
            return None;
        }
        Some(not_rejected(line))
    }

    /// Whether the program's wait is one such as "Press Enter to exit". A program whose ordinary
    /// prompt mentions the Enter key is asking again.
    fn only_waits_to_close(&self) -> bool {
        let line_count = self.typed_lines.len();
        // The kindness for a closing prompt types an Enter that is no part of the dialogue, and
        // cuts that prompt off the output.
        let prompt_was_cut_off =
            self.observed.turns[line_count].printed > self.observed.stdout.len();
        let is_new_closing_prompt = ends_with_closing_prompt(self.latest_reply())
            && !asks_for_a_value(self.latest_reply())
            && !ends_with_closing_prompt(self.reply_to(line_count - 1));
        prompt_was_cut_off || is_new_closing_prompt
    }

    /// Fails unless `text` comes next in the latest reply.
    fn absence_of(&mut self, text: &str, place: Place) -> Option<FailedCase> {
        let reply = self.latest_reply();
        let phrase = String::from_utf8_lossy(&as_typed(text.as_bytes(), reply)).into_owned();
        let reply_text = String::from_utf8_lossy(&without_crlf(reply)).into_owned();
        let mut only_in_prompt = false;
        while let Some(span) = whole_words::span_of(&reply_text, self.searched_bytes, &phrase) {
            self.searched_bytes = span.end;
            if place == Place::Anywhere || self.is_answer(span) {
                return None;
            }
            only_in_prompt = true;
        }
        let mut hint = format!("{}, your program should print {}", self.when(), quote(text));
        hint += if only_in_prompt {
            ". Yours has it only in a prompt, which is not an answer."
        } else {
            ", and it does not."
        };
        let mistake = Mistake::new("text-missing", hint).because(Reason::Symptom);
        Some(wrong_answer(mistake))
    }

    /// Whether the text at `span` of the latest reply is more than a part of the next prompt.
    fn is_answer(&self, span: std::ops::Range<usize>) -> bool {
        if !self.asks_for_another_line() {
            return true;
        }
        // The opening shows what this program's prompts look like.
        let opening = self.reply_to(0);
        let output = [opening, self.latest_reply()].concat();
        let turns = [opening.len(), output.len()].map(|printed| Turn { printed, typed: 0 });
        let offset = String::from_utf8_lossy(&without_crlf(opening)).len();
        let screen = Screens::of(&output, &turns).as_printed;
        screen.counts(offset + span.start..offset + span.end, Rank::Earlier)
    }

    /// Fails unless the latest reply is `text`, by the policy's comparison.
    fn other_output(&self, policy: &Policy, text: &str) -> Option<FailedCase> {
        let reply = self.latest_reply();
        let expected = as_typed(text.as_bytes(), reply);
        let mut failed_case = output::mismatch(policy, &expected, reply)?;
        failed_case.mistake.hint = format!(
            "{}, the output is not as it should be. {}",
            self.when(),
            failed_case.mistake.hint
        );
        failed_case.compared = Some([text.to_owned(), excerpt(reply, usize::MAX)]);
        Some(failed_case)
    }
}

/// Whether the last line of `reply`, which mentions a key, asks for more than that key.
fn asks_for_a_value(reply: &[u8]) -> bool {
    let prompt = &last_line_of(reply);
    if !FAREWELL.is_match(prompt) {
        return REQUEST.is_match(prompt);
    }
    // Before a farewell, an earlier sentence such as "You must enter a number." only explains.
    let mut sentences = prompt.split(['.', '!']);
    let farewell = sentences.rfind(|sentence| FAREWELL.is_match(sentence));
    let farewell = farewell.unwrap_or_default();
    OTHER_CHOICE.is_match(farewell) || (farewell.contains("continue") && REQUEST.is_match(farewell))
}

fn shown_line(line: &str) -> String {
    if line.is_empty() {
        "an empty line".into()
    } else {
        quote(line)
    }
}

fn wrong_answer(mistake: Mistake) -> FailedCase {
    FailedCase::new(Verdict::WrongAnswer, mistake, Vec::new())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the id of the mistake, or `ok`. In `run`, each `|` is where the program reads.
    fn judged(steps: &[Step], run: &str) -> &'static str {
        let mut observed = Observation::default();
        for (index, piece) in run.split('|').enumerate() {
            if index > 0 {
                let printed = observed.stdout.len();
                observed.turns.push(Turn {
                    printed,
                    typed: index,
                });
            }
            observed.stdout.extend(piece.bytes());
        }
        mismatch(&Policy::default(), steps, &observed).map_or("ok", |failed| failed.mistake.id)
    }

    #[test]
    fn a_value_is_rejected_by_asking_again_in_any_words() {
        let steps = [Step::Rejected("-1".into())];
        for (run, wanted) in [
            ("Height: |Height: |", "ok"),
            ("||", "ok"),
            ("Type it and press Enter: |Type it and press Enter: |", "ok"),
            ("N: |Type a positive number and press Enter: |", "ok"),
            ("N: |Height (or press Enter to quit): |", "ok"),
            ("N: |Try again. Press Enter when done: |", "ok"),
            (
                "N: |Enter a number next time. Press Enter to exit|",
                "input-not-rejected",
            ),
            ("N: |Press Enter...|", "input-not-rejected"),
            ("Height: |Invalid\n", "input-not-rejected"),
            ("Height: |Press Enter to exit|", "input-not-rejected"),
            ("Height: Height: ", "input-not-read"),
        ] {
            assert_eq!(judged(&steps, run), wanted, "{run}");
        }
    }

    #[test]
    fn a_text_counts_only_in_its_own_turn() {
        let steps = [
            Step::Send("a".into()),
            Step::Expect("age".into()),
            Step::Send("5".into()),
            Step::Expect("10".into()),
        ];
        for (run, wanted) in [
            ("Name: |Enter your age: |10\n", "ok"),
            ("Name: |Enter your age: |It is 10\nName: |", "ok"),
            ("Name and age: ||10\n", "text-missing"),
            ("Name: |10 age: |100\n", "text-missing"),
            ("Name: |Enter your age: |Pick 1 to 10: |", "text-missing"),
        ] {
            assert_eq!(judged(&steps, run), wanted, "{run}");
        }
    }

    #[test]
    fn a_whole_reply_is_compared_without_the_prompt_before_it() {
        let steps = [Step::Send("2".into()), Step::Stdout(" #\n##\n".into())];
        assert_eq!(judged(&steps, "How tall? | #\n##\n"), "ok");
        assert_ne!(judged(&steps, "How tall? |#\n##\n"), "ok");
    }
}
