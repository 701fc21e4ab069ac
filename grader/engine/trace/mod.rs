//! Running a student's program step by step: to show why it fails, and to ask its student about it.
//!
//! Nothing here can reach a mark.

mod build;
mod tracer;
mod window;

pub use self::tracer::Tracer;
