//! The failing case that is traced, and whether a traced run repeats its failure.

use super::build::TracedRun;
use super::window;
use crate::model::{Case, Comparison, Ending, FailedCase, Verdict};

/// The case that a group's failure shows.
pub struct ShownCase {
    pub case: Case,
    pub failed_case: FailedCase,
    pub comparison: Comparison,
}

impl ShownCase {
    /// Whether the traced run did as the plain one did. If not, its values say nothing of the failure.
    pub fn is_repeated_by(&self, run: &TracedRun) -> bool {
        let plain = &self.failed_case.stdout;
        let traced = &run.recording.output;
        // A program that is stopped or crashes may lose what it had yet to flush.
        let agrees_so_far = plain.starts_with(traced) || traced.starts_with(plain);
        if self.failed_case.was_endless() {
            return run.recording.is_cut && agrees_so_far;
        }
        if run.recording.is_cut {
            return agrees_so_far && self.first_wrong_byte(traced).is_some();
        }
        if !run.has_result_of(&self.failed_case.trailer) {
            return false;
        }
        let has_crashed = matches!(run.ending, Ending::Signalled(_));
        if self.failed_case.verdict == Verdict::RuntimeError {
            let has_same_output = plain == traced || (has_crashed && traced.starts_with(plain));
            return run.ending != Ending::Exited(0) && has_same_output;
        }
        !has_crashed && plain == traced
    }

    /// The offset of the first byte of `output` that should not be there, if the whole output is compared.
    pub fn first_wrong_byte(&self, output: &[u8]) -> Option<usize> {
        let is_wrong_output = matches!(
            self.failed_case.verdict,
            Verdict::WrongAnswer | Verdict::WrongFormat
        );
        if !is_wrong_output || self.case.expected.ignores_stdout {
            return None;
        }
        let expected = self.case.expected.for_output(output);
        window::first_wrong_byte(&expected, output, self.comparison)
    }
}
