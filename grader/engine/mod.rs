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
mod part;
pub mod prepare;
mod program;
mod score;
mod shell;
pub mod stats;
mod suite;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod trials;
pub mod verify;

pub use self::diagnose::Feedback;
pub use self::grade::*;
pub use self::intake::sources;
pub use self::program::ProgramLoader;
