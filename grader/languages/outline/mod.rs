//! What a student's source has in it, for the rules. Comments and strings are not part of that.

mod calls;
mod captured;
pub mod facts;
mod graph;
mod keywords;
mod macros;
mod names;
mod reader;

pub use self::facts::Certainty;
pub use self::keywords::is_keyword;
pub use self::reader::{Found, Outline, of};
