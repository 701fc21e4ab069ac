//! Checks: each decides whether a case is passed. A new kind gets a file here, and a line in `for_group`.

mod checker;
mod checker_program;
pub mod compare;
pub mod course_tests;
mod dialogue;
pub mod difference;
mod doubted;
mod estimate;
mod expectations;
mod files;
mod interaction;
mod kattis;
mod last_wait;
mod memory;
mod output;
mod pattern_words;
mod phrases;
pub mod pictures;
pub mod screen;
mod source;
pub mod value;
mod whole_words;

use std::sync::Arc;

use anyhow::Result;

pub use self::checker::Checker;
pub(super) use self::doubted::DoubtedChecker;
use self::estimate::EstimateChecker;
use self::expectations::{ExpectationChecker, OutputJudge};
use super::author_program::AuthorPrograms;
use crate::model::{Check, Comparison, Group, Part, Policy};

/// The check of a group whose cases are the course's own tests.
pub(super) fn for_tests(checker: course_tests::CourseTestChecker) -> Arc<dyn Checker> {
    Arc::new(source::SourceChecker {
        of_runs: Arc::new(checker),
    })
}

/// The check that `assignment.toml` asks for.
pub(super) fn for_group<'a>(
    programs: &AuthorPrograms<'a>,
    policy: &'a Policy,
    part: &Part,
    group: &'a Group,
    plug_in: Option<Arc<dyn Checker + 'a>>,
) -> Result<Arc<dyn Checker + 'a>> {
    if group.has_tests() {
        let marks = group.marks.unwrap_or(policy.marks);
        return Ok(for_tests(course_tests::CourseTestChecker {
            hidden_tests: Vec::new(),
            marks,
        }));
    }
    let of_runs: Arc<dyn Checker> = if group.check == Some(Check::Memory) {
        Arc::new(memory::MemoryChecker)
    } else if let Some(plug_in) = plug_in {
        plug_in
    } else if let Some(estimate) = &group.estimate {
        Arc::new(EstimateChecker(estimate))
    } else {
        for_expectations(programs, policy, part, group)?
    };
    Ok(Arc::new(source::SourceChecker { of_runs }))
}

/// The check of a group whose cases say what they expect, or whose part has a checker or an interactor.
fn for_expectations<'a>(
    programs: &AuthorPrograms<'a>,
    policy: &Policy,
    part: &Part,
    group: &Group,
) -> Result<Arc<dyn Checker + 'a>> {
    let policy = policy.for_group(group);
    let must_flush = policy.must_flush;
    let output_judge = if let Some(words) = &part.checker {
        OutputJudge::Program(Box::new(programs.prepare("checker", words)?))
    } else if policy.comparison == Comparison::Kattis && part.interactor.is_none() {
        OutputJudge::Kattis(kattis::Flags::parse(&group.validator_flags)?)
    } else {
        OutputJudge::Policy
    };
    let checker = ExpectationChecker {
        policy,
        output_judge,
    };
    let Some(words) = &part.interactor else {
        return Ok(Arc::new(checker));
    };
    Ok(Arc::new(interaction::InteractionChecker {
        interactor: programs.prepare("interactor", words)?,
        must_flush,
        of_others: checker,
    }))
}
