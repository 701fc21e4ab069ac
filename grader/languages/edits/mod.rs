//! Small edits to a source, of the kinds that mend beginners' mistakes.
//!
//! One catalogue serves every language. It finds its places with the language's `queries/edits.scm`, and its words in
//! the manifest's `[edits]`. An edit that only one language has is a `#rewrite!` in that query.

mod blocks;
mod catalogue;
mod edit;
mod everywhere;
mod expressions;
pub mod flow;
pub mod functions;
mod listing;
mod literals;
mod loops;
mod meaning;
mod members;
mod omissions;
mod operations;
mod output_changes;
mod parameters;
mod parsed;
pub mod probes;
mod statements;
pub mod switch;
mod variables;

pub use self::edit::{Edit, EditKind};
pub use self::parsed::Parsed;
pub use crate::languages::manifest::Editing;
