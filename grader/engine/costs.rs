//! What trying an edit costs, in units of about a millisecond on two cores.
//!
//! Searches are bounded by these costs and not by a clock, so they find the same on any machine.

use crate::engine::prepare::PreparedPart;
use crate::languages::{self, Language, edits::Editing};
use crate::model::values::Words;
use crate::model::{Case, Invocation, Start};

/// The cost of running a checker or an interactor that is a command.
const COMMAND_COST: usize = 30;
/// The cost of writing a judging program's files, and of starting it without a fork server.
const JUDGE_COST: usize = 8;
/// A batch should cost about this much, since a repair among its first edits waits for all of it.
const BATCH_COST: usize = 300;
/// Starting a batch costs this much more than a plain run.
const BATCH_START_COST: usize = 30;
/// The runs of a batch should cost at least this many times as much as one plain run.
const MIN_BATCH_WORTH: usize = 4;
/// A build that costs more than this is a slow one.
const QUICK_BUILD_COST: usize = 200;

/// The costs for one language and one part.
#[derive(Clone, Copy)]
pub struct Costs {
    language: &'static Language,
    editing: &'static Editing,
    /// The cost of having the author's checker or interactor judge one run.
    pub judging: usize,
    has_harness: bool,
}

impl Costs {
    pub fn of(
        language: &'static Language,
        editing: &'static Editing,
        part: &PreparedPart<'_>,
    ) -> Self {
        let judging = if let Some(interactor) = &part.part.interactor {
            2 * judge_cost(interactor)
        } else if let Some(checker) = &part.part.checker {
            judge_cost(checker)
        } else {
            0
        };
        Self {
            language,
            editing,
            judging,
            has_harness: part.build_sets.need_no_main(),
        }
    }

    /// The cost of one run with a start of its own.
    pub fn run(self, invocation: &Invocation) -> usize {
        let framework = match &invocation.start {
            Start::Tests(suite, _) => self.language.suite_cost(suite),
            _ => 0,
        };
        self.editing.run_cost + framework
    }

    /// The cost of so many attempts at a build, and of the harness for the last.
    pub fn builds(self, attempts: usize) -> usize {
        let builds = if self.has_harness && attempts > 0 {
            attempts + 1
        } else {
            attempts
        };
        builds * self.editing.build_cost
    }

    /// The cost of `runs` on cases like this one, in batches that took so many `starts`.
    pub fn batches(self, like: &Case, starts: usize, runs: usize) -> usize {
        let run = self.run(&like.invocation);
        let gain = self.editing.batch_gain.unwrap_or(1);
        starts * (BATCH_START_COST + run) + runs * run / gain
    }

    /// How many runs a batch needs for its start to be a small part of its cost.
    pub fn batch_length(self, like: &Case) -> usize {
        let Some(gain) = self.editing.batch_gain else {
            return 0;
        };
        let affordable_runs = BATCH_COST * gain / self.run(&like.invocation);
        affordable_runs.max(MIN_BATCH_WORTH * gain)
    }
}

pub fn is_slow_to_build(editing: &Editing) -> bool {
    editing.build_cost > QUICK_BUILD_COST
}

fn judge_cost(Words(words): &Words) -> usize {
    let editing = languages::of_path(&words[0]).and_then(|language| language.editing());
    JUDGE_COST + editing.map_or(COMMAND_COST, |editing| editing.run_cost)
}

/// What a search has cost, and what it may cost.
pub struct Work {
    pub done: usize,
    pub most: usize,
    /// This much is left for runs after the next build, however dear that is.
    pub reserve: usize,
}

impl Work {
    pub fn affords(&self, cost: usize) -> bool {
        self.done.saturating_add(cost) < self.most
    }

    pub fn is_spent(&self) -> bool {
        !self.affords(0)
    }
}
