//! A copy of a source that tells of each step that it takes, and of its variables' values after that step.
//!
//! One walk serves every language. It finds its places with the language's `queries/trace.scm`, and its code in the
//! manifest's `[trace]`. That code calls the language's runtime, which writes what `events` reads.

mod events;
mod probe;
mod scopes;
mod traced;
mod walk;

pub use self::events::{Completion, Recording, Step};
pub use self::probe::{Probe, StepKind};
pub use self::traced::{Reach, Traced};
