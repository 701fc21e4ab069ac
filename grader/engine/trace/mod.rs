//! Running a student's program step by step: to show why it fails, and to ask its student about it.
//!
//! Nothing here can reach a mark.

mod asked_cases;
mod asker;
mod build;
mod candidates;
mod choice;
mod run_steps;
mod shown_case;
mod tracer;
mod window;

pub use self::asker::Asker;
pub use self::choice::QUESTIONS_PER_STUDENT;
pub use self::tracer::Tracer;
