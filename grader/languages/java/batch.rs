//! Many cases in one virtual machine, for a program that `stateless` vouches for.

use std::time::Duration;

use anyhow::Result;

use crate::languages::{batch_output, preamble};
use crate::model::Observation;
use crate::sandbox::{Batch, Executable, Limits, Sandbox};

/// A case that takes longer ends the batch, and it and the rest are run plainly.
const CASE_TIME: Duration = Duration::from_millis(400);
const OUTPUT_BYTES: u64 = 8 << 20;

/// The executable that starts `runtime/FairdiceBatch.java`.
#[derive(Debug)]
pub struct JavaBatch(pub Executable);

impl Batch for JavaBatch {
    fn run(
        &self,
        sandbox: &dyn Sandbox,
        inputs: &[&[u8]],
        limits: Limits,
    ) -> Result<Vec<Observation>> {
        let time_for_each = CASE_TIME.min(limits.cpu / 4);
        let milliseconds = time_for_each.as_millis().to_string();
        let output_bytes = limits.output_bytes.min(OUTPUT_BYTES).to_string();
        let mut items = vec![milliseconds.as_bytes(), output_bytes.as_bytes()];
        items.extend(inputs);

        let time_for_all = time_for_each * inputs.len() as u32;
        let batch_limits = Limits {
            cpu: time_for_all,
            wall: time_for_all,
            output_bytes: 2 * OUTPUT_BYTES,
            ..limits
        };
        let mut job = self.0.job(&preamble(items), batch_limits);
        job.extras.has_trailer = false;
        batch_output::of_each_case(&sandbox.run(&job)?)
    }
}
