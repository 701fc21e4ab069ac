//! Finding the smallest input that fails in the same way.

use std::time::Duration;

use crate::engine::execute::{CaseRun, ProgramRunner, Purpose};
use crate::engine::prepare::{CaseMaker, PreparedGroup};
use crate::model::{Case, CaseError, Fault, Invocation, Verdict};

/// For one failure.
const MAX_TRIES: usize = 1500;
const MAX_SLOW_TRIES: usize = 4;
/// For all of a part's failures. Only a slow or hanging program reaches it.
const MAX_TIME: Duration = Duration::from_secs(5);
/// How many timeouts of full length a part's failures may spend on proving their smallest inputs.
const MAX_PROVEN_TIMEOUTS: usize = 2;

pub struct Shrinker<'a> {
    runner: &'a ProgramRunner<'a>,
    maker: &'a dyn CaseMaker,
    proven_timeouts: Vec<Invocation>,
    deadline: Duration,
}

impl<'a> Shrinker<'a> {
    pub fn new(runner: &'a ProgramRunner<'a>, maker: &'a dyn CaseMaker) -> Self {
        Self { runner, maker, proven_timeouts: Vec::new(), deadline: runner.brief_time_spent() + MAX_TIME }
    }

    /// Takes the first simpler input that still fails, again and again, so the result is repeatable.
    pub fn shrink(&mut self, group: &PreparedGroup<'_>, case: &Case, fault: &Fault) -> Option<(Case, Fault)> {
        let mut smallest: Option<(Case, Fault)> = None;
        // Filling the memory takes about as long as a brief run may, so there the outcome would be luck.
        let (purpose, most_tries) = match fault.verdict {
            Verdict::MemoryLimit => (Purpose::Untimed, MAX_SLOW_TRIES),
            _ => (Purpose::Feedback, MAX_TRIES),
        };
        let mut tries = 0;
        loop {
            let input = smallest.as_ref().map_or(case, |(case, _)| case).invocation.input().into_owned();
            let affordable =
                self.maker.simpler(group.group, &input, &fault.mistake).into_iter().take_while(|_| {
                    tries += 1;
                    tries <= most_tries && self.runner.brief_time_spent() < self.deadline
                });
            let smaller = affordable.filter_map(|input| {
                let invocation = Invocation { stdin: input.into_bytes(), ..case.invocation.clone() };
                let expected = self.maker.answer(group.group, &invocation).ok()?;
                let case = Case { name: case.name.clone(), invocation, expected };
                let again = self.same_fault(group, &case, fault, purpose)?;
                Some((case, again))
            });
            match { smaller }.next() {
                Some(smaller) => smallest = Some(smaller),
                None => break,
            }
        }
        let (case, again) = smallest?;
        // Under brief limits a program can be stopped that the real ones would let finish.
        if fault.verdict == Verdict::TimeLimit && !self.proven_timeouts.contains(&case.invocation) {
            (self.proven_timeouts.len() < MAX_PROVEN_TIMEOUTS)
                .then(|| self.proven_timeouts.push(case.invocation.clone()))?;
        }
        let was_stopped = matches!(fault.verdict, Verdict::TimeLimit | Verdict::OutputLimit);
        let proven = if was_stopped { self.same_fault(group, &case, fault, Purpose::Marks)? } else { again };
        Some((case, proven))
    }

    fn same_fault(
        &self,
        group: &PreparedGroup<'_>,
        case: &Case,
        original: &Fault,
        purpose: Purpose,
    ) -> Option<Fault> {
        match group.checker.check(&CaseRun::new(self.runner, purpose), group.group, case) {
            Err(CaseError::Student(fault))
                if fault.verdict == original.verdict && fault.mistake.id == original.mistake.id =>
            {
                Some(*fault)
            }
            _ => None,
        }
    }
}
