//! Running a course's own tests, and reading what their framework reports.

pub mod check50;
mod command;
mod events;
pub mod orders;
mod printed_score;
mod results;
mod runs;
pub mod shortcut;

pub use self::results::{Extent, Outcome, Results, TestResult};
pub use self::runs::run_whole;
