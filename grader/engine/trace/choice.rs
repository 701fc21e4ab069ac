//! Choosing a student's few questions from all that could be asked.

use std::mem::discriminant;

use super::candidates::{Candidate, Worth};
use crate::model::Question;

pub const QUESTIONS_PER_STUDENT: usize = 3;

// A candidate scores for its worth, and loses for what it shares with the questions that are chosen already.
const SCORE_PER_WORTH: i32 = 4;
const LOSS_FOR_SAME_LINE: i32 = 7;
const LOSS_FOR_SAME_KIND: i32 = 3;
/// Each further input is more for the student to read.
const LOSS_FOR_NEW_INPUT: i32 = 3;

/// Returns the best questions, the best first. Of two that are equally good, the later candidate is taken.
pub fn best(candidates: &[Candidate]) -> Vec<&Candidate> {
    let mut chosen: Vec<&Candidate> = Vec::new();
    while chosen.len() < QUESTIONS_PER_STUDENT {
        let is_chosen = |candidate: &Candidate| {
            let mut questions = chosen.iter().map(|other| &other.question);
            questions.any(|question| ask_the_same(question, &candidate.question))
        };
        let unchosen = candidates.iter().filter(|candidate| !is_chosen(candidate));
        let Some(next) = unchosen.max_by_key(|candidate| score(candidate, &chosen)) else {
            break;
        };
        chosen.push(next);
    }
    chosen
}

/// Whether two questions differ in nothing but their input.
fn ask_the_same(question: &Question, other: &Question) -> bool {
    let round_of = |asked: &Question| asked.round.unwrap_or(1);
    question.place == other.place
        && question.subject == other.subject
        && round_of(question) == round_of(other)
}

/// Whether these candidates give so good a set of questions that no other input need be tried.
pub fn are_enough(candidates: &[Candidate]) -> bool {
    let chosen = best(candidates);
    chosen.len() == QUESTIONS_PER_STUDENT
        && chosen
            .iter()
            .any(|candidate| candidate.worth == Worth::High)
        && chosen
            .iter()
            .all(|candidate| candidate.worth > Worth::Trivial)
}

fn score(candidate: &Candidate, chosen: &[&Candidate]) -> i32 {
    let question = &candidate.question;
    let earlier: Vec<&Question> = chosen.iter().map(|other| &other.question).collect();
    let mut score = SCORE_PER_WORTH * candidate.worth as i32;
    for other in &earlier {
        if other.place == question.place {
            score -= LOSS_FOR_SAME_LINE;
        }
        if discriminant(&other.subject) == discriminant(&question.subject) {
            score -= LOSS_FOR_SAME_KIND;
        }
    }
    if earlier.iter().all(|other| other.given != question.given) {
        score -= LOSS_FOR_NEW_INPUT;
    }
    score
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Given, Place, Subject};

    fn candidate(line: usize, subject: Subject, worth: Worth) -> Candidate {
        let question = Question {
            given: Given::default(),
            place: Place::new("a.py", line, ""),
            subject,
            round: None,
            answer: String::new(),
        };
        Candidate { question, worth }
    }

    #[test]
    fn the_questions_are_spread_over_lines_and_a_trivial_one_comes_last() {
        let total = Subject::Value {
            variable: "total".into(),
        };
        let candidates = [
            candidate(1, total.clone(), Worth::Trivial),
            candidate(5, total.clone(), Worth::High),
            candidate(5, total, Worth::High),
            candidate(6, Subject::Condition, Worth::Slight),
            candidate(7, Subject::Count, Worth::Fair),
        ];
        let lines = best(&candidates)
            .into_iter()
            .map(|chosen| chosen.question.place.line);
        assert_eq!(lines.collect::<Vec<_>>(), [5, 7, 6]);
        assert!(are_enough(&candidates));
        assert_eq!(best(&candidates[..2]).len(), 2);
        assert!(!are_enough(&candidates[..2]));
    }

    #[test]
    fn a_question_is_not_asked_again_about_another_input() {
        let first = candidate(2, Subject::Condition, Worth::Slight);
        let mut again = first.clone();
        again.question.given.input = "7".into();
        again.question.round = Some(1);
        let mut next_round = again.clone();
        next_round.question.round = Some(2);
        assert_eq!(best(&[first, again, next_round]).len(), 2);
    }
}
