//! Making one part's report.

mod feedback;
mod grading;
mod report;

pub use self::feedback::add_feedback;
pub use self::grading::{grade, grade_program, grade_tests_alone};
pub use self::report::{error_note, not_run};
