//! Every question that one traced run can answer, each with how much it would tell of a student's understanding.

use crate::languages::Source;
use crate::languages::manifest::Pattern;
use crate::languages::trace::{Completion, Probe, Recording, Step, StepKind};
use crate::model::{Given, Place, Question, Subject};
use crate::support::text::{has_word, one_line, spelled};

/// Nobody follows a program further than this in their head, in the time of an oral check.
const MAX_STEPS_FOLLOWED: usize = 40;
/// A line is not asked about once it has run more than this many times.
const MAX_ROUND: usize = 4;
/// Nobody is asked how often a line runs if it runs more often than this.
const MAX_COUNT: usize = 12;
/// A longer number takes a calculator, or is what happened to be in the memory.
const MAX_NUMBER_LENGTH: usize = 6;
const MAX_ANSWER_LENGTH: usize = 40;

/// How much a right answer tells. A later variant tells more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Worth {
    /// The answer can be read off the line or the input.
    Trivial,
    /// The answer can be guessed, or is known from the assignment.
    Slight,
    /// The student must work the line out.
    Fair,
    /// The student must follow a loop or a recursion.
    High,
}

#[derive(Clone, Debug)]
pub struct Candidate {
    pub question: Question,
    pub worth: Worth,
}

/// One traced run, with all that is needed to ask about it.
pub struct AskedRun<'a> {
    pub source: &'a Source,
    pub probes: &'a [Probe],
    pub recording: &'a Recording,
    pub given: &'a Given,
}

impl AskedRun<'_> {
    pub fn candidates(&self) -> Vec<Candidate> {
        let steps = &self.recording.steps;
        let predictable = self.predictable_steps();
        let mut candidates = Vec::new();
        for step in &steps[..predictable.min(MAX_STEPS_FOLLOWED)] {
            if self.can_be_named(step) && step.round <= MAX_ROUND {
                candidates.extend(self.about_step(step));
            }
        }
        // Nobody can say whether a line that stops halfway has run.
        let all_ended = steps
            .iter()
            .all(|step| step.completion != Completion::Unfinished);
        let is_all_known = all_ended && predictable == steps.len() && !self.recording.is_cut;
        if is_all_known && steps.len() <= 2 * MAX_STEPS_FOLLOWED {
            let first_rounds = steps.iter().filter(|step| step.round == 1);
            candidates.extend(first_rounds.filter_map(|step| self.about_count(step)));
        }
        candidates
    }

    /// How many steps at the start can be worked out from the source and the input alone.
    fn predictable_steps(&self) -> usize {
        let tracing = self.source.language.tracing();
        let chance = tracing.and_then(|tracing| tracing.chance.as_ref());
        let steps = &self.recording.steps;
        let before_unset = self.recording.steps_before_unset_read;
        let mut count = before_unset.unwrap_or(usize::MAX).min(steps.len());
        for step in steps {
            if self.has_text(step, chance) {
                count = count.min(step.steps_before);
            }
        }
        count
    }

    /// Whether any line of the step's statement has this pattern in it.
    fn has_text(&self, step: &Step, pattern: Option<&Pattern>) -> bool {
        let probe = &self.probes[step.probe];
        let lines = probe.line..=probe.last_line;
        let mut places = lines.filter_map(|line| self.source.place(probe.file, line));
        places.any(|place| Pattern::finds(pattern, &place.text))
    }

    /// Whether "line 12, the second time" can mean only this step.
    fn can_be_named(&self, step: &Step) -> bool {
        let probe = &self.probes[step.probe];
        let mut on_its_line = self.probes.iter().filter(|other| {
            other.file == probe.file && (other.line..=other.last_line).contains(&probe.line)
        });
        // A question about a condition says so, which sets it apart from the statement beside it.
        let is_alone = if matches!(step.completion, Completion::Test(_)) {
            let is_condition =
                |other: &&Probe| matches!(other.kind, StepKind::Test | StepKind::Loop);
            on_its_line.filter(is_condition).count() == 1
        } else {
            on_its_line.nth(1).is_none()
        };
        // A line that runs inside itself begins and ends in different orders, so it has no one second time.
        is_alone && !self.recording.reentered.contains(&step.probe)
    }

    fn about_step(&self, step: &Step) -> Vec<Candidate> {
        let Some(place) = self.place(step) else {
            return Vec::new();
        };
        let rounds = self.recording.rounds[&step.probe];
        let round = if rounds > 1 || self.recording.is_cut {
            Some(step.round)
        } else {
            None
        };
        let mut candidates = Vec::new();
        let mut add = |subject, answer: &str, worth| {
            if is_short_and_whole(answer) {
                let question = self.question(place.clone(), subject, round, answer);
                candidates.push(Candidate { question, worth });
            }
        };
        match step.completion {
            Completion::Unfinished => {}
            Completion::Test(holds) => add(Subject::Condition, &holds.to_string(), Worth::Slight),
            Completion::Done => {
                let changed = step.changed.iter();
                for name in changed.filter(|name| has_word(&place.text, name)) {
                    let value = &step.values[name];
                    if let Some(subject) = self.subject_of_variable(step, name) {
                        add(subject, value, self.worth_of_value(step, &place, value));
                    }
                }
                let printed = self.recording.printed_by(step);
                let printed = one_line(spelled(&printed).trim());
                let worth = if place.text.contains(&printed) {
                    Worth::Trivial
                } else {
                    Worth::Slight
                };
                add(Subject::Printed, &printed, worth);
            }
        }
        candidates
    }

    fn subject_of_variable(&self, step: &Step, name: &str) -> Option<Subject> {
        let variable = name.to_owned();
        match self.probes[step.probe].kind {
            StepKind::Call => Some(Subject::Parameter { variable }),
            StepKind::Statement => Some(Subject::Value { variable }),
            StepKind::Jump | StepKind::Test | StepKind::Loop => None,
        }
    }

    fn worth_of_value(&self, step: &Step, place: &Place, value: &str) -> Worth {
        let tracing = self.source.language.tracing();
        let reading = tracing.and_then(|tracing| tracing.input.as_ref());
        let is_first_call = self.probes[step.probe].kind == StepKind::Call && step.round == 1;
        let is_in_the_call = is_first_call && !self.given.call.is_empty();
        let bare_value = value.trim_matches(['"', '\'']).trim_end_matches(".0");
        let is_empty_or_zeros = bare_value
            .trim_matches(['[', ']', '0', ',', ' '])
            .is_empty();
        let is_fresh = is_empty_or_zeros && step.round == 1;
        let is_in_the_line = is_fresh || has_word(&place.text, bare_value);
        if is_in_the_call || is_in_the_line || self.has_text(step, reading) {
            Worth::Trivial
        } else if step.round > 1 {
            Worth::High
        } else {
            Worth::Fair
        }
    }

    fn about_count(&self, step: &Step) -> Option<Candidate> {
        let is_statement = self.probes[step.probe].kind == StepKind::Statement;
        let count = self.recording.rounds[&step.probe];
        if !is_statement || !self.can_be_named(step) || count > MAX_COUNT {
            return None;
        }
        let question = self.question(self.place(step)?, Subject::Count, None, &count.to_string());
        let worth = if count > 1 {
            Worth::Fair
        } else {
            Worth::Trivial
        };
        Some(Candidate { question, worth })
    }

    fn place(&self, step: &Step) -> Option<Place> {
        let probe = &self.probes[step.probe];
        self.source.place(probe.file, probe.line)
    }

    fn question(
        &self,
        place: Place,
        subject: Subject,
        round: Option<usize>,
        answer: &str,
    ) -> Question {
        Question {
            given: self.given.clone(),
            place,
            subject,
            round,
            answer: answer.to_owned(),
        }
    }
}

/// Whether a person could say this answer, and the trace has all of it.
fn is_short_and_whole(answer: &str) -> bool {
    let is_digit_or_point = |character: char| character.is_ascii_digit() || character == '.';
    let mut numbers = answer.split(|character| !is_digit_or_point(character));
    let is_cut_or_unknown = answer.contains(['…', '?', '\\']);
    (1..=MAX_ANSWER_LENGTH).contains(&answer.chars().count())
        && !is_cut_or_unknown
        && numbers.all(|number| number.len() <= MAX_NUMBER_LENGTH)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::languages::of_path;
    use crate::languages::trace::{Reach, Traced};
    use crate::model::File;

    /// Tells the candidates of a run of `text`. Each of `steps` is a probe, with its variables and their values.
    fn asked(text: &str, steps: &[(usize, &str)]) -> Vec<String> {
        let file = File {
            path: "a.py".into(),
            bytes: text.into(),
        };
        let source = Source::new(of_path("a.py").unwrap(), vec![file]);
        let traced = Traced::of(&source, &["a.py".into()], Reach::Everything).unwrap();
        let mut events = String::new();
        for (probe, values) in steps {
            events += &format!("\x01begin {probe} 0\x02\x01end {probe} 0  {values}\x02")
                .replace(' ', "\x03");
        }
        let run = AskedRun {
            source: &source,
            probes: &traced.probes,
            recording: &Recording::read(events.as_bytes(), &traced.probes),
            given: &Given::default(),
        };
        let mut told = Vec::new();
        for Candidate { question, worth } in run.candidates() {
            if matches!(question.subject, Subject::Value { .. }) {
                told.push(format!(
                    "{}: {} {worth:?}",
                    question.place.line, question.answer
                ));
            }
        }
        told
    }

    #[test]
    fn a_value_is_worth_more_the_more_it_takes_to_work_out() {
        let text = "n = int(input())\nwhile True:\n    n *= 3\n";
        let steps = [(0, "n 2"), (2, "n 6"), (2, "n 18"), (2, "n 1234567")];
        assert_eq!(
            asked(text, &steps),
            ["1: 2 Trivial", "3: 6 Fair", "3: 18 High"]
        );
    }

    #[test]
    fn nothing_is_asked_after_a_random_number_or_of_a_line_with_two_statements() {
        let text = "a = 1; a += 1\nb = a * 4\nc = random.randint(1, 6)\nd = c + 1\n";
        let steps = [(0, "a 1"), (1, "a 2"), (2, "b 8"), (3, "c 4"), (4, "d 5")];
        assert_eq!(asked(text, &steps), ["2: 8 Fair"]);
    }
}
