//! The usual check: one run, held against all that its case expects.

use super::checker::Checker;
use super::{checker_program, dialogue, files, kattis, last_wait, output, phrases, value};
use crate::engine::author_program::AuthorProgram;
use crate::engine::execute::CaseRun;
use crate::model::{
    Case, CaseError, CheckResult, Ending, Expected, FailedCase, Group, Mistake, Observation,
    Policy, Verdict,
};

pub struct ExpectationChecker<'a> {
    /// The policy has the group's own comparison, if it states one.
    pub policy: Policy,
    pub output_judge: OutputJudge<'a>,
}

/// What decides whether the whole output is right.
pub enum OutputJudge<'a> {
    /// The policy's comparison with the expected output.
    Policy,
    /// Kattis's default validator, with the group's flags.
    Kattis(kattis::Flags),
    /// The author's checker.
    Program(Box<AuthorProgram<'a>>),
}

impl Checker for ExpectationChecker<'_> {
    fn check(&self, run: &CaseRun<'_>, group: &Group, case: &Case) -> CheckResult {
        let observed = run.observe(&case.invocation, 0)?;
        let language = run.runner.source.map(|source| source.language);
        let mut failed_case = dialogue::mismatch(&self.policy, &case.expected.dialogue, &observed)
            .or_else(|| value::mismatch(&self.policy, case, &observed, language));
        if failed_case.is_none() {
            failed_case = last_wait::false_rejection(run, case, &observed)?;
        }
        if failed_case.is_none() && !case.expected.ignores_stdout {
            failed_case = self.wrong_output(group, case, &observed.stdout)?;
        }
        if failed_case.is_none() {
            failed_case = missing_phrase(run, case, &observed)?;
        }
        // A slip in form must not hide a worse mistake.
        let is_slip_at_most = failed_case
            .as_ref()
            .is_none_or(|failed_case| failed_case.verdict == Verdict::WrongFormat);
        if is_slip_at_most {
            failed_case = forbidden_phrase(run, case, &observed)?
                .or_else(|| wrong_status(&case.expected, &observed))
                .or_else(|| files::mismatch(&self.policy, &case.expected.files, &observed.files))
                .or(failed_case);
        }
        let Some(mut failed_case) = failed_case else {
            return Ok(());
        };
        failed_case.stdout = observed.stdout;
        Err(failed_case.into())
    }

    fn transcript(&self, _: &str, output: &str) -> Option<String> {
        match self.output_judge {
            OutputJudge::Program(_) => None,
            OutputJudge::Policy | OutputJudge::Kattis(_) => Some(output.to_owned()),
        }
    }
}

impl ExpectationChecker<'_> {
    fn wrong_output(
        &self,
        group: &Group,
        case: &Case,
        stdout: &[u8],
    ) -> anyhow::Result<Option<FailedCase>> {
        let expected = || case.expected.for_output(stdout);
        match &self.output_judge {
            OutputJudge::Policy => Ok(output::mismatch(&self.policy, &expected(), stdout)),
            OutputJudge::Kattis(flags) => Ok(flags.mismatch(&expected(), stdout)),
            OutputJudge::Program(checker) => {
                checker_program::rejection(checker, group, case, stdout)
            }
        }
    }
}

fn missing_phrase(
    run: &CaseRun<'_>,
    case: &Case,
    observed: &Observation,
) -> Result<Option<FailedCase>, CaseError> {
    let expected = case.expected.phrases_for(observed);
    // Finding out when the program asked for its input may take another run.
    let turns = if phrases::depends_on_prompts(&expected, &observed.stdout) {
        run.turns(&case.invocation, observed)?
    } else {
        Vec::new()
    };
    Ok(phrases::mismatch(&expected, observed, &turns))
}

fn forbidden_phrase(
    run: &CaseRun<'_>,
    case: &Case,
    observed: &Observation,
) -> Result<Option<FailedCase>, CaseError> {
    if case.expected.lacks.is_empty() {
        return Ok(None);
    }
    let expected = case.expected.phrases_for(observed);
    // Only a phrase that is there at all can turn out to be part of a prompt.
    let turns = if phrases::may_have_any(&expected.lacks, &observed.stdout) {
        run.turns(&case.invocation, observed)?
    } else {
        Vec::new()
    };
    Ok(phrases::forbidden(&expected, observed, &turns))
}

fn wrong_status(expected: &Expected, observed: &Observation) -> Option<FailedCase> {
    let wrong_answer = |hint: &str| {
        let mistake = Mistake::new("exit-status", hint);
        Some(FailedCase::new(Verdict::WrongAnswer, mistake, Vec::new()))
    };
    let must_end = expected.must_fail || expected.exit_status.is_some();
    if must_end && observed.was_left_waiting() {
        return wrong_answer("Your program should end here, and it asks for more input.");
    }
    if expected.must_fail && !observed.ending.is_failure() {
        return wrong_answer(
            "Your program ended with exit status 0, which means success. Here it must end with another status.",
        );
    }
    let wanted = expected.exit_status?;
    let Ending::Exited(status) = observed.ending else {
        return None;
    };
    if status == wanted {
        return None;
    }
    let verdict = if wanted == 0 {
        Verdict::RuntimeError
    } else {
        Verdict::WrongAnswer
    };
    let hint =
        format!("Your program ended with exit status {status}. Here it must end with {wanted}.");
    let mistake = Mistake::new("exit-status", hint);
    Some(FailedCase::new(verdict, mistake, Vec::new()))
}
