//! Running a program on a case, and turning how it ended into a verdict.

mod builds;
mod case_run;
mod ending;
mod manner;
mod runner;
mod sweep;

pub use self::builds::{Batches, Builds, for_invocation, language_of_code};
pub use self::case_run::{CaseRun, Leniency};
pub use self::manner::{Manner, check_fairly};
pub use self::runner::{Conditions, GRACE, ProgramRunner, Purpose, Trial, needs_source};
pub use self::sweep::{Sweeps, Wanted};
