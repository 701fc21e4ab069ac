//! What one student handed in, read from folders, zips and command lines into a `Submission`.
//!
//! This layer tells sources from data, executables and clutter, and limits what is read. It does not decide which
//! file is for which part of an assignment: `engine::intake` does that.

mod command_line;
mod contents;
mod intake;
pub mod kind;

pub use self::contents::Submission;
pub use self::intake::Intake;
