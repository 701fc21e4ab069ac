//! Running a program on a case, and turning how it ended into a verdict.

mod batches;
mod build_sets;
mod builds;
mod case_run;
mod closing_prompt;
mod ending;
mod explaining_runs;
mod jobs;
mod manner;
mod marking_runs;
mod runner;
mod terms;
mod trial_batches;

pub use self::batches::BatchResults;
pub use self::build_sets::BuildSets;
pub use self::builds::{Builds, language_of_code};
pub use self::case_run::{AllowedEndings, CaseRun};
pub use self::closing_prompt::is_at_end_of as ends_with_closing_prompt;
pub use self::jobs::for_invocation;
pub use self::manner::check_fairly;
pub use self::marking_runs::GRACE;
pub use self::runner::{ProgramRunner, RunnerSetup, needs_source};
pub use self::terms::{Conditions, Manner, Purpose, Trial};
pub use self::trial_batches::{PendingTrial, TrialBatches};
