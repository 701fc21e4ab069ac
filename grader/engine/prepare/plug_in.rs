//! The traits through which an assignment brings its cases and its checks to the engine.

use std::sync::Arc;

use anyhow::Result;
use rand_chacha::ChaCha8Rng;

use crate::engine::checks::Checker;
use crate::model::input::Steps;
use crate::model::{Case, Expected, Group, Invocation, Mistake, Part, Policy};

/// Where a part's generated inputs and expected outputs come from.
pub trait CaseMaker: Send + Sync {
    /// Makes an input for a group that has a generator, or no `input` description.
    fn generate(&self, group: &Group, generator: &mut ChaCha8Rng) -> Result<Vec<u8>>;

    /// What the reference does for `invocation`, which is then expected of every program.
    fn answer(&self, group: &Group, invocation: &Invocation) -> Result<Expected>;

    /// Tells of invocations whose answers are about to be asked for, since many can be cheaper together.
    fn announce(&self, _group: &Group, _invocations: &[&Invocation]) {}

    /// A case that is `like` the given one with another input, if the reference can answer that.
    fn with_input(&self, group: &Group, like: &Case, input: String) -> Option<Case> {
        let invocation = Invocation {
            stdin: input.into(),
            ..like.invocation.clone()
        };
        self.with_invocation(group, like, invocation)
    }

    /// A case that is `like` the given one but starts as `invocation` says, if the reference can answer that.
    fn with_invocation(&self, group: &Group, like: &Case, invocation: Invocation) -> Option<Case> {
        let expected = self.answer(group, &invocation).ok()?;
        let case = Case {
            name: like.name.clone(),
            invocation,
            expected,
            is_hidden: like.is_hidden,
            weight: like.weight,
            hint: None,
        };
        Some(case.watching_files())
    }

    /// Valid inputs that are one step simpler, the boldest step first.
    fn simpler<'s>(
        &'s self,
        _group: &'s Group,
        _input: &str,
        _mistake: &Mistake,
    ) -> Steps<'s, String> {
        Box::new(std::iter::empty())
    }

    /// Whether right programs answer at random. They are then run with the fake clock.
    fn is_random(&self) -> bool {
        false
    }

    /// Whether the group only forbids something, so that a program which does nothing would win it.
    fn is_a_ban(&self, _group: &Group) -> bool {
        false
    }

    /// Whether a right program can fail this group by chance.
    fn is_statistical(&self, _group: &Group) -> bool {
        false
    }
}

/// An assignment whose reference, cases and checks are part of the grader.
pub trait BuiltIn: Sync {
    /// The name on the command line, in the key `builtin`, and of the folder in `cases/`.
    fn name(&self) -> &'static str;

    /// The cases and the checks for one of the assignment's parts.
    fn part<'a>(&self, part: &'a Part, policy: &'a Policy) -> Result<Arc<dyn BuiltInPart + 'a>>;

    /// What the `reference` binary is told, to solve this part.
    fn reference_argument<'a>(&self, _part: &'a Part) -> &'a str {
        self.name()
    }
}

/// One part of a built-in assignment, which both makes its cases and checks them.
pub trait BuiltInPart: CaseMaker + Checker {}

impl<T: CaseMaker + Checker> BuiltInPart for T {}
