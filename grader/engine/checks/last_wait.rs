//! Telling a program's last wait, such as `input("Done")`, from its asking again for a rejected value.
//!
//! The two look alike in one run. So the program is run again with other lines typed at that wait.

use super::dialogue;
use crate::engine::execute::{CaseRun, Manner};
use crate::model::{Case, CaseError, Ending, FailedCase, Invocation, Observation, Step, input_of};

/// These are typed besides the rejected line. A program that wants a value seldom takes all three in silence.
const OTHER_LINES: [&str; 2] = ["", "1"];

/// Fails a dialogue whose steps were all followed, if what passed for a rejection only kept the window open.
pub fn false_rejection(
    run: &CaseRun<'_>,
    case: &Case,
    observed: &Observation,
) -> Result<Option<FailedCase>, CaseError> {
    let mut typing_steps = case.expected.dialogue.clone();
    typing_steps.retain(|step| step.typed_line().is_some());
    let lines_before_last_wait = observed.turns.len().saturating_sub(1);
    typing_steps.truncate(lines_before_last_wait);
    let Some(Step::Rejected(rejected_line)) = typing_steps.last() else {
        return Ok(None);
    };
    if prints_after_last_wait(observed) || dialogue::ends_with_request(observed) {
        return Ok(None);
    }
    for line in [rejected_line.as_str()].into_iter().chain(OTHER_LINES) {
        let mut stdin = input_of(&typing_steps);
        stdin.extend(format!("{line}\n").bytes());
        let invocation = Invocation {
            stdin,
            ..case.invocation.clone()
        };
        let again = run.runner.run(&invocation, 0, run.purpose, Manner::Plain)?;
        let ends_in_silence = again.ending == Ending::Exited(0)
            && !again.was_left_waiting()
            && !prints_after_last_wait(&again);
        if !ends_in_silence {
            return Ok(None);
        }
    }
    let mut failed_case = dialogue::not_rejected(rejected_line);
    failed_case.mistake.hint += " It waits once more, and then ends whatever is typed.";
    Ok(Some(failed_case))
}

fn prints_after_last_wait(observed: &Observation) -> bool {
    let printed_before = observed.turns.last().map_or(0, |turn| turn.printed);
    observed.stdout.trim_ascii_end().len() > printed_before
}
