//! A report from which all that a student must not see has been removed.

use std::ops::Deref;

use serde::Serialize;

use super::failure::Failure;
use super::report::Report;

/// The only kind of report that renderers take, so that none can forget to hide a group.
#[derive(Serialize)]
pub struct StudentReport(Report);

impl Deref for StudentReport {
    type Target = Report;

    fn deref(&self) -> &Report {
        &self.0
    }
}

impl Report {
    /// Removes everything that a hidden group's cases could be learned from.
    pub fn for_student(mut self) -> StudentReport {
        for failure in self.failures_mut() {
            if failure.hidden {
                let blank = Failure {
                    hint: "The inputs and outputs of this group are hidden.".to_owned(),
                    mistake: "hidden-cases".into(),
                    ..Failure::default()
                };
                // The author wrote this hint for students, knowing that the case is hidden.
                *failure = blank.with_author_hint(failure.author_hint.take());
            }
        }
        for part in &mut self.parts {
            part.hidden_problem = None;
        }
        self.without_repairs()
    }

    /// Shows hidden groups like any others, for an instructor who asks to see everything.
    pub fn with_hidden_shown(mut self) -> StudentReport {
        for group in self.parts.iter_mut().flat_map(|part| &mut part.groups) {
            group.hidden = false;
        }
        for part in &mut self.parts {
            part.show_hidden_problem();
        }
        self.without_repairs()
    }

    fn without_repairs(mut self) -> StudentReport {
        for failure in self.failures_mut() {
            failure.repair = None;
        }
        StudentReport(self)
    }
}
