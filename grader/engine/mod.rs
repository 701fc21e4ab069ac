//! One submission to one report: intake, build, execute, check, score, diagnose.
//!
//! The engine names no assignment and no language. They come in through `BuiltIn` and `Language`.

mod author_program;
pub mod checks;
mod conduct;
mod costs;
mod diagnose;
pub mod execute;
mod grade;
mod intake;
mod kinder;
mod load;
mod panics;
mod part;
pub mod prepare;
mod program;
mod score;
mod shell;
pub mod stats;
mod student_tests;
mod suite;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
pub mod trace;
mod trials;
pub mod verify;

pub use self::grade::{add_feedback, grade, ungraded};
pub use self::intake::sources;
pub use self::panics::without_panic;
pub use self::program::{Feedback, ProgramLoader};
