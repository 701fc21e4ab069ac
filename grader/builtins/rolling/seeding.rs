//! Whether a program's rolls change with the time.

use std::time::Duration;

use super::fairness::Counts;
use super::sample::{self, REPEATS_OF_UNSEEDED};
use crate::engine::execute::CaseRun;
use crate::model::{CaseError, CheckResult, FailedCase, Mistake, Verdict};

/// A seeded program's one roll is the same in all of these runs with a chance below 1e-14.
const FIRST_ROLL_RUNS: u32 = 20;
/// After this pause the real `time()` is sure to have changed.
const OVER_A_SECOND: Duration = Duration::from_millis(1100);

/// Checks that the generator is seeded, and before the first roll. A seed other than the time is only noted.
pub fn judge(run: &CaseRun<'_>, rolls: u64) -> CheckResult {
    let has_fake_clock = run.runner.executable.has_fake_clock;
    // A program that reseeds on every roll has only a few possible tables, so it gets many runs.
    let runs = if has_fake_clock {
        FIRST_ROLL_RUNS
    } else {
        REPEATS_OF_UNSEEDED
    };
    if let Some(shown) = unchanging_output(run, rolls, runs)? {
        let hint = "Your program prints the same counts at different times. Seed the generator from time(), once, before the first roll.";
        return broken(Mistake::new("not-seeded", hint), shown);
    }
    // The remaining checks need many different times, and the same time twice, which only the fake clock can give.
    if !has_fake_clock {
        return Ok(());
    }
    if let Some(shown) = unchanging_output(run, 1, FIRST_ROLL_RUNS)?
        && whole_counts(run, 1).is_some()
    {
        let hint = "Your first roll is the same at any time. Seed the generator from time() before the first roll, not after it.";
        return broken(Mistake::new("seeded-too-late", hint), shown);
    }
    let first = whole_counts(run, rolls);
    let at_the_same_time = whole_counts(run, rolls);
    if first.is_some() && at_the_same_time.is_some() && first != at_the_same_time {
        let message = "The generator is seeded from something other than the time, such as random_device. That \
                      costs no marks, but the same rolls cannot be replayed.";
        run.notes.borrow_mut().push(message.into());
        run.flags.borrow_mut().push(message.into());
    }
    Ok(())
}

fn broken(mistake: Mistake, shown: Vec<u8>) -> CheckResult {
    Err(FailedCase::new(Verdict::RuleBroken, mistake, shown).into())
}

/// What one run rolled.
struct Rolled {
    /// This is compared between runs: the counts, or the whole output where no table can be read.
    signature: String,
    shown: Vec<u8>,
}

fn roll(run: &CaseRun<'_>, rolls: u64, sample: u32) -> Result<Rolled, CaseError> {
    match sample::read(run, rolls, sample) {
        Ok(sample) => Ok(Rolled {
            signature: format!("{:?}", sample.table.counts),
            shown: sample.shown,
        }),
        Err(CaseError::Student(failed_case))
            if matches!(
                failed_case.verdict,
                Verdict::WrongFormat | Verdict::WrongAnswer
            ) =>
        {
            Ok(Rolled {
                signature: String::from_utf8_lossy(&failed_case.stdout).into_owned(),
                shown: failed_case.stdout,
            })
        }
        Err(error) => Err(error),
    }
}

/// Returns the first run's output, if so many `runs` at different times all roll the same.
fn unchanging_output(
    run: &CaseRun<'_>,
    rolls: u64,
    runs: u32,
) -> Result<Option<Vec<u8>>, CaseError> {
    let first = roll(run, rolls, 0)?;
    for sample in 1..runs {
        let is_last = sample == runs - 1;
        if is_last && !run.runner.executable.has_fake_clock {
            std::thread::sleep(OVER_A_SECOND);
        }
        if roll(run, rolls, sample)?.signature != first.signature {
            return Ok(None);
        }
    }
    Ok(Some(first.shown))
}

/// Returns the counts of a run at the first sample's time, if they can be read and add up to `rolls`.
fn whole_counts(run: &CaseRun<'_>, rolls: u64) -> Option<Counts> {
    let table = sample::read(run, rolls, 0).ok()?.table;
    if table.sum() == rolls {
        Some(table.counts)
    } else {
        None
    }
}
