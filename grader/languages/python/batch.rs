//! Many cases of one program in one process, for a program that `runtime/fairdice_stateless.py` vouches for.
//!
//! All the cases together are held to the limits of one, so none of them can get more than its plain run would.

use std::time::Duration;

use anyhow::Result;

use crate::languages::{batch_output, preamble};
use crate::model::Observation;
use crate::sandbox::{Batch, Executable, Limits, Sandbox};

/// A case that takes longer ends the batch. A start of its own would add little to such a case.
const CASE_TIME: Duration = Duration::from_millis(50);

/// The executable that starts `runtime/fairdice_batch.py`.
#[derive(Debug)]
pub struct PythonBatch(pub Executable);

impl Batch for PythonBatch {
    fn run(
        &self,
        sandbox: &dyn Sandbox,
        inputs: &[&[u8]],
        limits: Limits,
    ) -> Result<Vec<Observation>> {
        // The batch stops by itself well before the sandbox would stop it, so that its results count.
        let seconds_for_each = CASE_TIME.min(limits.cpu / 4).as_secs_f64();
        let seconds_for_all = (limits.cpu / 2).as_secs_f64();
        let bytes_for_all = limits.output_bytes;
        let settings = format!("{seconds_for_each} {seconds_for_all} {bytes_for_all}");
        let mut items = vec![settings.as_bytes()];
        items.extend(inputs);

        let mut job = self.0.quick_job(&preamble(items), limits);
        job.extras.has_trailer = false;
        batch_output::of_each_case(&sandbox.run(&job)?)
    }
}
