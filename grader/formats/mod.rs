//! A reader or a writer for each outside format. Nothing here knows how grading works.

pub mod adjustments;
pub mod archive;
pub mod assignment;
pub mod autograder;
pub mod bundle;
pub mod comments;
mod file_names;
pub mod gradebook;
pub mod import;
pub mod journal;
pub mod lms;
mod locales;
mod number;
pub mod output_folder;
pub mod record;
pub mod results;
pub mod roster;
pub mod shares;
pub mod sheet;
mod slips;
pub mod snapshot;
pub mod solutions;
pub mod submission;
pub mod test_reports;
pub mod time;
