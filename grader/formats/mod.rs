//! A reader or a writer for each outside format. Nothing here knows how grading works.

pub mod adjustments;
pub mod archive;
pub mod check50;
pub mod comments;
mod file_names;
pub mod formula_guard;
pub mod gradebook;
pub mod journal;
pub mod lms;
pub mod locales;
mod number;
mod optional_file;
pub mod results;
mod row;
pub mod shares;
pub mod sheet;
pub mod slips;
mod stated_format;
pub mod student;
pub mod test_reports;
pub mod time;
