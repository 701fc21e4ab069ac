//! Running many inputs in one start of a program, where it cannot tell that from a start for each.

use std::collections::HashMap;

use crate::model::{Invocation, Observation};
use crate::sandbox::{Executable, Limits, Sandbox};

/// The inputs of one batch may take this much in all.
const MAX_BYTES: usize = 2 << 20;
/// A batch of fewer inputs does not repay its start.
const MIN_INPUTS: usize = 3;

/// What batches have given, by the input. Only runs that ended well are among them.
#[derive(Default)]
pub struct BatchResults(HashMap<Vec<u8>, Observation>);

impl BatchResults {
    /// Runs those of `invocations` that are only an input in one batch, if `executable` can.
    pub fn of<'i>(
        sandbox: &dyn Sandbox,
        executable: &Executable,
        invocations: impl Iterator<Item = &'i Invocation>,
        limits: Limits,
    ) -> Self {
        let Some(batch) = &executable.batch else {
            return Self::default();
        };
        let mut inputs = Vec::new();
        let mut bytes_left = MAX_BYTES;
        for invocation in invocations {
            if invocation.is_only_input() && invocation.stdin.len() <= bytes_left {
                bytes_left -= invocation.stdin.len();
                inputs.push(invocation.stdin.as_slice());
            }
        }
        if inputs.len() < MIN_INPUTS {
            return Self::default();
        }
        // A batch that fails costs only time, since each case is then run by itself.
        let observations = batch.run(sandbox, &inputs, limits).unwrap_or_default();
        let inputs = inputs.into_iter().map(<[u8]>::to_vec);
        Self(inputs.zip(observations).collect())
    }

    pub fn add(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn get(&self, invocation: &Invocation) -> Option<Observation> {
        if !invocation.is_only_input() {
            return None;
        }
        self.0.get(&invocation.stdin).cloned()
    }
}
