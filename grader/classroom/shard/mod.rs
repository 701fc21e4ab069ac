//! Grading a class in shares, on any number of machines, and merging them into one marks folder.
//!
//! A shard makes the class's plan and grades its share of the attempts. It reads no marks folder, and
//! decides nothing about the class. A merge then does all that a single run does, with the shards' reports.

mod contents;
mod examiner;
mod folder;
pub mod grade;
pub(super) mod label;
pub mod merge;
mod set;
pub mod share;

pub use self::examiner::{LocalAssignment, Machine};
