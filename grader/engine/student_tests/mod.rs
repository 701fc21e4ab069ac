//! Grading the tests that a student wrote: they must pass on the reference, and earn a share for
//! each faulty version that they catch.

pub mod at_home;
mod disguise;
mod feedback;
mod files;
mod marking;
mod running;

pub use self::marking::mark;
