//! What a student's source has in it, for the rules. Comments and strings are not part of that.

mod calls;
mod captured;
pub mod facts;
mod file_facts;
mod found;
mod graph;
mod keywords;
mod macros;
mod names;
mod reader;
mod spelling;

pub use self::facts::Certainty;
pub use self::found::{Found, Outline};
pub use self::keywords::is_keyword;
pub use self::reader::of;
