//! A reader or a writer for each outside format. Nothing here knows how grading works.

pub mod adjustments;
pub mod archive;
pub mod assignment;
pub mod autograder;
pub mod gradebook;
pub mod lms;
pub mod output_folder;
pub mod results;
pub mod roster;
mod sheet;
pub mod snapshot;
pub mod solutions;
pub mod submission;
