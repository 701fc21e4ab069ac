//! What an author wrote: an assignment's settings, cases, code, example solutions and snapshot.
//!
//! This layer reads and checks those files, and decides which of them belong to the assignment and to each group.
//! It runs nothing: `engine::prepare` generates cases and asks the reference for answers.

mod advice;
pub mod author_code;
pub mod cases;
mod declared;
mod language_checks;
mod load;
mod parse;
mod problem;
mod requirements;
pub mod snapshot;
pub mod solutions;
mod source_rules;
pub mod student_tests;
mod validate;

pub use self::language_checks::ensure_calls_are_possible;
pub use self::load::{of_files, of_settings, read, settings_path};
pub use self::snapshot::SNAPSHOT_FILE;
pub use self::validate::RESERVED_PART_IDS;
