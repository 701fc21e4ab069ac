//! Finding the smallest input that fails in the same way.

use std::time::{Duration, Instant};

use super::simpler_starts;
use crate::engine::execute::{CaseRun, ProgramRunner, Purpose};
use crate::engine::prepare::{PreparedGroup, PreparedPart};
use crate::model::{Case, CaseError, FailedCase, Invocation, Reason, Start, Verdict};

/// At most this many inputs are tried for one failure.
const MAX_TRIES: usize = 1500;
/// At most this many inputs are tried for a failure whose runs need the full limits.
const MAX_SLOW_TRIES: usize = 4;
/// This much of the time for each of the reference's answers is not counted, so that a busy
/// machine changes nothing.
const QUICK_ANSWER: Duration = Duration::from_millis(30);
/// The inputs that are tried for all of a part's failures may take this much together.
const MAX_BYTES: usize = 16 << 20;
/// The program gets this long for all of a part's failures, and so does the reference.
/// Only a slow or hanging program reaches the bound.
const MAX_TIME: Duration = Duration::from_secs(3);
/// A part's failures may spend this many timeouts of full length on proving their smallest inputs.
const MAX_PROVEN_TIMEOUTS: usize = 2;

/// Each step that shrinks a call takes a build. Those builds may cost this much, in the units of `Costs`.
const MAX_BUILDS_COST: usize = 600;

/// Shrinks the failures of one program on one part, which share its bounds.
pub struct Shrinker<'a> {
    runner: &'a ProgramRunner<'a>,
    part: &'a PreparedPart<'a>,
    builds_cost: usize,
    proven_timeouts: Vec<Invocation>,
    /// Shrinking stops once the runner's brief runs have taken this long in all.
    deadline: Duration,
    bytes_tried: usize,
    reference_time: Duration,
}

/// The shrinking of one failure.
struct Shrinking<'s> {
    group: &'s PreparedGroup<'s>,
    /// A smaller case must fail in the same way as this.
    original: &'s FailedCase,
    purpose: Purpose,
    tries_left: usize,
}

impl<'a> Shrinker<'a> {
    pub fn new(runner: &'a ProgramRunner<'a>, part: &'a PreparedPart<'a>) -> Self {
        Self {
            runner,
            part,
            builds_cost: 0,
            proven_timeouts: Vec::new(),
            deadline: runner.explaining.brief_time() + MAX_TIME,
            bytes_tried: 0,
            reference_time: Duration::ZERO,
        }
    }

    /// Takes the first simpler input that still fails, again and again, so the result is
    /// repeatable. Returns `None` if no smaller case is found, or if it passes at the full limits.
    pub fn shrink(
        &mut self,
        group: &PreparedGroup<'_>,
        case: &Case,
        failed_case: &FailedCase,
    ) -> Option<(Case, FailedCase)> {
        let mut shrinking = Shrinking {
            group,
            original: failed_case,
            purpose: Purpose::Feedback,
            tries_left: MAX_TRIES,
        };
        // Filling the memory takes about as long as a brief run may, so the outcome would be luck.
        if failed_case.verdict == Verdict::MemoryLimit {
            shrinking.purpose = Purpose::Untimed;
            shrinking.tries_left = MAX_SLOW_TRIES;
        }
        let mut smallest = self.one_step(&mut shrinking, case)?;
        while let Some(smaller) = self.one_step(&mut shrinking, &smallest.0) {
            smallest = smaller;
        }
        if !matches!(
            failed_case.verdict,
            Verdict::TimeLimit | Verdict::OutputLimit
        ) {
            return Some(smallest);
        }

        // Brief limits can stop a program that the real ones would let finish.
        let (case, _) = smallest;
        if failed_case.verdict == Verdict::TimeLimit && !self.claim_full_timeout(&case.invocation) {
            return None;
        }
        shrinking.purpose = Purpose::Marks;
        let proven = self.same_failure(&shrinking, &case)?;
        Some((case, proven))
    }

    /// The first case that is one step simpler than `case` and still fails, within the bounds.
    fn one_step(
        &mut self,
        shrinking: &mut Shrinking<'_>,
        case: &Case,
    ) -> Option<(Case, FailedCase)> {
        self.with_simpler_input(shrinking, case)
            .or_else(|| self.with_simpler_start(shrinking, case))
    }

    fn with_simpler_input(
        &mut self,
        shrinking: &mut Shrinking<'_>,
        case: &Case,
    ) -> Option<(Case, FailedCase)> {
        if !case.expected.is_whole_output() {
            return None;
        }
        let maker = &*self.part.maker;
        let group = shrinking.group.group;
        let input = case.invocation.input();
        for simpler_input in maker.simpler(group, &input, &shrinking.original.mistake) {
            self.bytes_tried += simpler_input.len();
            if shrinking.tries_left == 0 || self.is_spent() {
                return None;
            }
            let answer = || maker.with_input(group, case, simpler_input);
            if let Some(smaller) = self.try_case(shrinking, answer) {
                return Some(smaller);
            }
        }
        None
    }

    /// Makes the call or the command line smaller.
    fn with_simpler_start(
        &mut self,
        shrinking: &mut Shrinking<'_>,
        case: &Case,
    ) -> Option<(Case, FailedCase)> {
        let part = self.part;
        // Near the time limit, a smaller start would fail by luck.
        let is_timeout = shrinking.original.mistake.reason == Reason::OutOfTime;
        let are_builds_spent = self.builds_cost >= MAX_BUILDS_COST;
        if is_timeout || are_builds_spent || !simpler_starts::can_be_answered(part, case) {
            return None;
        }
        if let Start::Call(_) = case.invocation.start
            && let Some(editing) = self.runner.source?.language.editing()
        {
            self.builds_cost += editing.build_cost;
        }
        let group = shrinking.group;
        for invocation in simpler_starts::invocations(part, case) {
            if shrinking.tries_left == 0 || self.is_spent() {
                return None;
            }
            let answer = || simpler_starts::case(part, group, case, invocation);
            if let Some(smaller) = self.try_case(shrinking, answer) {
                return Some(smaller);
            }
        }
        None
    }

    /// Has the reference `answer` a smaller case, and returns that case if the program fails it in the same way.
    fn try_case(
        &mut self,
        shrinking: &mut Shrinking<'_>,
        answer: impl FnOnce() -> Option<Case>,
    ) -> Option<(Case, FailedCase)> {
        shrinking.tries_left -= 1;
        let started = Instant::now();
        let simpler = answer();
        self.reference_time += started.elapsed().saturating_sub(QUICK_ANSWER);
        let simpler = simpler?;
        let failed_case = self.same_failure(shrinking, &simpler)?;
        Some((simpler, failed_case))
    }

    fn is_spent(&self) -> bool {
        self.bytes_tried > MAX_BYTES
            || self.runner.explaining.brief_time() > self.deadline
            || self.reference_time > MAX_TIME
    }

    /// Takes one of the part's full timeouts for `invocation`, and says whether one was left.
    /// The runner remembers a timeout, so the same invocation needs no second one.
    fn claim_full_timeout(&mut self, invocation: &Invocation) -> bool {
        if self.proven_timeouts.contains(invocation) {
            return true;
        }
        if self.proven_timeouts.len() >= MAX_PROVEN_TIMEOUTS {
            return false;
        }
        self.proven_timeouts.push(invocation.clone());
        true
    }

    /// How `case` fails, if it does so with the original's verdict and kind of mistake.
    fn same_failure(&self, shrinking: &Shrinking<'_>, case: &Case) -> Option<FailedCase> {
        let run = CaseRun::new(self.runner, shrinking.purpose);
        let Err(CaseError::Student(failed_case)) = shrinking.group.check(&run, case) else {
            return None;
        };
        let original = shrinking.original;
        if failed_case.verdict != original.verdict || failed_case.mistake.id != original.mistake.id
        {
            return None;
        }
        Some(*failed_case)
    }
}

#[cfg(test)]
mod tests {
    use super::MAX_BYTES;
    use crate::engine::testing::Bench;
    use crate::support::sync::lock;

    #[test]
    fn a_large_input_is_shrunk_within_a_bound_on_bytes() {
        let shape =
            "reference = 'cat'\ninput = [{ count = [300000, 400000], of = { int = [100, 999] } }]";
        let bench = Bench::new("", shape, &[("generate = 1", &[])]);
        assert!(bench.grade("*=wrong").groups[0].failure.is_some());
        let fed: usize = lock(&bench.sandbox.jobs)
            .iter()
            .map(|(job, _)| job.stdin.len())
            .sum();
        assert!(fed < 3 * MAX_BYTES, "{fed}");
    }
}
