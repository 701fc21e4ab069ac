//! Reading what a batch has written: the output of each case that ended well, after its length.

use anyhow::{Result, ensure};

use crate::model::{Ending, Observation};

/// What each case of the batch would have shown as a run of its own.
pub fn of_each_case(batch: &Observation) -> Result<Vec<Observation>> {
    ensure!(
        batch.ending == Ending::Exited(0),
        "the batch did not end well"
    );
    let mut observations = Vec::new();
    let mut rest = &batch.stdout[..];
    while let Some(stdout) = take_output(&mut rest) {
        observations.push(Observation {
            stdout: stdout.into(),
            ..Observation::default()
        });
    }
    Ok(observations)
}

/// Takes one case's output from the start of `rest`.
fn take_output<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length_bytes = rest.split_off(..size_of::<u32>())?;
    let length = u32::from_be_bytes(length_bytes.try_into().ok()?);
    rest.split_off(..length as usize)
}
