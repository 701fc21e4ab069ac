//! Turning how a run ended into a verdict.

use super::terms::Conditions;
use crate::languages::{self, Crash, Source};
use crate::model::{
    Ending, ExitRule, FailedCase, Mistake, Observation, Reason, StatedLimits, Verdict,
};
use crate::support::text::shorten;

/// This much is kept of the output of a run that was stopped.
const STOPPED_OUTPUT_BYTES: usize = 16 << 10;
/// This much is shown of why the tests found no function or class to use.
const MAX_MISSING_LENGTH: usize = 400;
const SIGABRT: i32 = 6;
const SIGFPE: i32 = 8;
const SIGSEGV: i32 = 11;

/// Whether the run was stopped for its time.
pub fn is_timeout(ending: Ending) -> bool {
    matches!(ending, Ending::CpuLimit | Ending::WallLimit)
}

/// As much of a stopped run's output as is worth keeping.
pub fn start_of_output(output: &[u8]) -> Vec<u8> {
    output[..output.len().min(STOPPED_OUTPUT_BYTES)].to_vec()
}

/// What is wrong with how `run` ended. `None` leaves the verdict to its output.
///
/// Limits are looked at before crashes, since enforcing a limit can look like a crash.
pub fn failed_case(
    run: &Observation,
    conditions: &Conditions<'_>,
    source: Option<&Source>,
) -> Option<FailedCase> {
    broken_limit(run, conditions).or_else(|| bad_ending(run, conditions, source))
}

/// Whether `run` ended with a failing status or an abort, and not because it ran out of anything.
pub fn is_plain_failure(
    run: &Observation,
    conditions: &Conditions<'_>,
    source: Option<&Source>,
) -> bool {
    let is_out_of_memory = run.asked_too_much_memory
        || matches!(reported_crash(run, source), Some(Crash::OutOfMemory));
    run.ending.is_failure()
        && !is_out_of_memory
        && run.trailer.get("missing").is_none()
        && broken_limit(run, conditions).is_none()
}

fn broken_limit(run: &Observation, conditions: &Conditions<'_>) -> Option<FailedCase> {
    let limits = conditions.limits;
    if run.overflowed_stack {
        let hint =
            "Your program crashed: its stack overflowed. Look for a recursion that never ends.";
        return failed(Verdict::RuntimeError, Mistake::new("stack-overflow", hint));
    }
    match run.ending {
        Ending::MemoryLimit => failed(Verdict::MemoryLimit, out_of_memory(limits)),
        Ending::OutputLimit => {
            let hint = format!(
                "Your program printed more than {} MiB and was stopped. \
                 Look for a loop that prints and never ends.",
                limits.output_mib.0
            );
            failed(Verdict::OutputLimit, Mistake::new("too-much-output", hint))
        }
        Ending::FileLimit => {
            let hint = format!(
                "Your program wrote more than {} MiB of files, the limit, and was stopped.",
                limits.files_mib.0
            );
            failed(Verdict::OutputLimit, Mistake::new("too-much-written", hint))
        }
        ending if ending == Ending::CpuLimit || run.cpu > conditions.time_limit => {
            let hint = format!(
                "Your program did not finish within the time limit of {} s. \
                 It is too slow for this input, or a loop never ends.",
                conditions.time_limit.as_secs_f64()
            );
            let mistake = Mistake::new("out-of-time", hint).because(Reason::OutOfTime);
            failed(Verdict::TimeLimit, mistake)
        }
        Ending::WallLimit => {
            let hint = "Your program was asleep or waiting, not computing, when its time on the wall \
                        clock ran out. Look for a sleep, or a wait for something that never comes.";
            failed(Verdict::TimeLimit, Mistake::new("sleeps-or-waits", hint))
        }
        _ => None,
    }
}

/// What is wrong with a run that no limit stopped.
fn bad_ending(
    run: &Observation,
    conditions: &Conditions<'_>,
    source: Option<&Source>,
) -> Option<FailedCase> {
    if let Some(why) = run.trailer.get("missing") {
        let mistake = Mistake::new("does-not-fit-the-tests", shorten(why, MAX_MISSING_LENGTH));
        return failed(Verdict::RuntimeError, mistake);
    }
    let crash = reported_crash(run, source);
    let died_for_memory = matches!(run.ending, Ending::Signalled(_)) && run.asked_too_much_memory;
    if died_for_memory || matches!(crash, Some(Crash::OutOfMemory)) {
        return failed(Verdict::MemoryLimit, out_of_memory(conditions.limits));
    }
    if let Some(Crash::Failed(mistake)) = crash {
        return failed(Verdict::RuntimeError, mistake);
    }
    match run.ending {
        Ending::Signalled(signal) => {
            let mistake = Mistake::new("crash", signal_hint(signal)).because(Reason::Symptom);
            failed(Verdict::RuntimeError, mistake)
        }
        Ending::Exited(status) if status != 0 && conditions.exit_rule == ExitRule::Fail => {
            let hint = format!("Your program ended with exit status {status}. It must end with 0.");
            failed(Verdict::RuntimeError, Mistake::new("exit-status", hint))
        }
        _ => None,
    }
}

/// What the language's runtime said of a crash. Without a source, every language is asked.
fn reported_crash(run: &Observation, source: Option<&Source>) -> Option<Crash> {
    // A window can outlive the crash of its program, which then ends well once that window is closed.
    if run.ending == Ending::Exited(0) && !run.used_screen {
        return None;
    }
    match source {
        Some(source) => source.language.crash(Some(source), run),
        None => languages::all().find_map(|language| language.crash(None, run)),
    }
}

fn failed(verdict: Verdict, mistake: Mistake) -> Option<FailedCase> {
    Some(FailedCase::new(verdict, mistake, Vec::new()))
}

pub fn out_of_memory(limits: &StatedLimits) -> Mistake {
    let hint = format!(
        "Your program needed more than {} MiB of memory, the limit. \
         Look for a huge array, or a list that grows without end.",
        limits.memory_mib.0
    );
    Mistake::new("too-much-memory", hint)
}

fn signal_hint(signal: i32) -> String {
    let cause = match signal {
        SIGSEGV => "it used memory that is not its own (a segmentation fault)".into(),
        SIGFPE => "an arithmetic error, such as a whole number divided by zero".into(),
        SIGABRT => "it aborted, as after a failed assertion or damage to its memory".into(),
        _ => format!("it was ended by signal {signal}"),
    };
    format!("Your program crashed: {cause}.")
}
