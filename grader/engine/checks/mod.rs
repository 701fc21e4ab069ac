//! Checks: each decides whether a case is passed. A new kind gets a file here, and a line in `for_group`.

mod checker_program;
pub mod compare;
pub mod difference;
mod estimate;
mod output;

use std::sync::Arc;

use anyhow::Result;

use self::checker_program::CheckerProgram;
use self::estimate::EstimateChecker;
use self::output::OutputChecker;
use super::author_program::AuthorPrograms;
use super::execute::CaseRun;
use crate::model::{Case, CheckResult, Group, Part, Policy};

pub trait Checker: Send + Sync {
    /// Runs the program as often as the case needs.
    fn check(&self, run: &CaseRun<'_>, group: &Group, case: &Case) -> CheckResult;

    /// `output` as it would look on a terminal, or `None` where there is no one right output to diff.
    fn transcript(&self, _input: &str, _output: &str) -> Option<String> {
        None
    }
}

/// The check that `assignment.toml` asks for.
pub(super) fn for_group<'a>(
    programs: &AuthorPrograms<'a>,
    policy: &'a Policy,
    part: &Part,
    group: &'a Group,
) -> Result<Arc<dyn Checker + 'a>> {
    Ok(if let Some(estimate) = &group.estimate {
        Arc::new(EstimateChecker(estimate))
    } else if let Some(words) = &part.checker {
        Arc::new(CheckerProgram(programs.prepare("checker", words)?))
    } else {
        Arc::new(OutputChecker(policy))
    })
}
