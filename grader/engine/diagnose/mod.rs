//! From a failed case to what the student reads.
//!
//! A diagnoser may run more programs, and has no way to reach a mark.

mod attempts;
mod branches;
mod call_form;
mod coverage;
mod demands;
pub mod describe;
mod diagnoser;
mod diff;
mod findings;
mod inspection;
mod judged_cases;
mod kinds;
mod locate;
mod loops;
mod naming;
mod new_cases;
mod pictures;
mod relations;
mod repair;
mod returns;
mod search;
mod shrink;
mod simpler_starts;
mod simpler_values;
mod soundness;
mod unfinished;
mod varied;
mod warnings;
mod wording;

pub use self::diagnoser::Diagnoser;
