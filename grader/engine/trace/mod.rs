//! Running a student's program step by step: to show why it fails, and to ask its student about it.
//!
//! Nothing here can reach a mark.

mod asker;
mod build;
mod candidates;
mod choice;
mod tracer;
mod window;

pub use self::asker::Asker;
pub use self::choice::QUESTIONS_PER_STUDENT;
pub use self::tracer::Tracer;
