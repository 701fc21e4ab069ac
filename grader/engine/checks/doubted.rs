//! The check of a command that the model solution fails too. A pass counts, but a failure gives no mark.

use std::sync::Arc;

use anyhow::anyhow;

use super::checker::Checker;
use crate::engine::execute::CaseRun;
use crate::model::{Case, CaseError, CheckResult, Group, Verdict};

const WHY: &str = "the model solution fails a test command too, \
    so the assignment or this machine lacks something";

pub struct DoubtedChecker<'a>(pub Arc<dyn Checker + 'a>);

impl Checker for DoubtedChecker<'_> {
    fn check(&self, run: &CaseRun<'_>, group: &Group, case: &Case) -> CheckResult {
        match self.0.check(run, group, case) {
            Err(CaseError::Student(failed_case)) if failed_case.verdict != Verdict::Pending => {
                // The solution's own output could give it away, so the cause is told from this program's run.
                Err(anyhow!(failed_case.mistake.told()).context(WHY).into())
            }
            result => result,
        }
    }
}
