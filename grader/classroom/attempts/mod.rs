//! Every attempt that a marks folder has seen: keeping them, grading them, and choosing the one that counts.

pub mod attempt;
pub(super) mod choice;
pub(super) mod examiner;
pub(super) mod grade;
mod history;
pub(super) mod remembered;
pub mod store;
