//! Finding the smallest input that fails in the same way.

use std::time::Duration;

use crate::assignment::config::Group;
use crate::exam::Case;
use crate::judge::{Contestant, Fault, Halt, Patience};
use crate::report::Verdict;

/// For one failure.
const MAX_TRIES: usize = 1500;
const MAX_SLOW_TRIES: usize = 4;
/// For all of a part's failures. Only a slow or hanging program reaches it.
const MAX_TIME: Duration = Duration::from_secs(5);
/// How many timeouts of full length a part's failures may spend on proving their smallest inputs.
const MAX_PROVEN_TIMEOUTS: usize = 2;

pub struct Shrinker<'a> {
    contestant: &'a Contestant<'a>,
    proven_timeouts: Vec<String>,
    deadline: Duration,
}

impl<'a> Shrinker<'a> {
    pub fn new(contestant: &'a Contestant<'a>) -> Self {
        Self { contestant, proven_timeouts: Vec::new(), deadline: contestant.brief_time_spent() + MAX_TIME }
    }

    /// Takes the first simpler input that still fails, again and again, so the result is repeatable.
    pub fn shrink(&mut self, group: &Group, case: &Case, fault: &Fault) -> Option<(Case, Fault)> {
        let subject = &self.contestant.paper.subject;
        let mut smallest: Option<(Case, Fault)> = None;
        // Filling the memory takes about as long as a brief run may, so there the outcome would be luck.
        let (patience, most_tries) = match fault.verdict {
            Verdict::MemoryLimit => (Patience::Lenient, MAX_SLOW_TRIES),
            _ => (Patience::Brief, MAX_TRIES),
        };
        let mut tries = 0;
        loop {
            let input = smallest.as_ref().map_or(&case.input, |(case, _)| &case.input);
            let affordable = subject.simpler(group, input, &fault.mistake).into_iter().take_while(|_| {
                tries += 1;
                tries <= most_tries && self.contestant.brief_time_spent() < self.deadline
            });
            let smaller = affordable.filter_map(|input| {
                let case =
                    Case { name: case.name.clone(), expected: subject.answer(group, &input).ok()?, input };
                let again = self.same_fault(group, &case, fault, patience)?;
                Some((case, again))
            });
            match { smaller }.next() {
                Some(smaller) => smallest = Some(smaller),
                None => break,
            }
        }
        let (case, again) = smallest?;
        // Under brief limits a program can be stopped that the real ones would let finish.
        if fault.verdict == Verdict::TimeLimit && !self.proven_timeouts.contains(&case.input) {
            (self.proven_timeouts.len() < MAX_PROVEN_TIMEOUTS)
                .then(|| self.proven_timeouts.push(case.input.clone()))?;
        }
        let was_stopped = matches!(fault.verdict, Verdict::TimeLimit | Verdict::OutputLimit);
        let proven = if was_stopped { self.same_fault(group, &case, fault, Patience::Full)? } else { again };
        Some((case, proven))
    }

    fn same_fault(&self, group: &Group, case: &Case, original: &Fault, patience: Patience) -> Option<Fault> {
        match self.contestant.paper.subject.judge(&self.contestant.trial(patience), group, case) {
            Err(Halt::Fault(fault))
                if fault.verdict == original.verdict && fault.mistake.id == original.mistake.id =>
            {
                Some(*fault)
            }
            _ => None,
        }
    }
}
