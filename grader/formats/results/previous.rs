//! Reading the last run's `results.json` back.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::RESULTS;
use crate::model::{Attention, Marks, StudentResult};
use crate::support::text::one_line;

/// What a rerun needs of the last run's results.
#[derive(Default, Deserialize)]
pub struct Previous {
    pub adjustments_file: Option<PathBuf>,
    submissions: Vec<PreviousMark>,
    #[serde(default)]
    attention: Vec<Attention>,
    outdated: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct PreviousMark {
    student: String,
    score: Option<Marks>,
    assignment: Option<String>,
    feedback: Option<String>,
    submitted: Option<String>,
}

impl Previous {
    pub fn read(folder: &Path) -> Option<Self> {
        let bytes = std::fs::read(folder.join(RESULTS)).ok()?;
        let mut previous: Self = serde_json::from_slice(&bytes).ok()?;
        previous.migrate();
        Some(previous)
    }

    /// Results with no `outdated` field name those files only in the words of their attention list.
    fn migrate(&mut self) {
        const STORED_WORDS: &str = " is from an earlier run";
        if self.outdated.is_some() {
            return;
        }
        let sentences = self
            .attention
            .iter()
            .filter_map(|item| item.text.split_once(STORED_WORDS));
        self.outdated = Some(sentences.map(|(path, _)| path.to_owned()).collect());
    }

    /// Lists the files of still earlier runs that the last run left as they were.
    pub fn outdated(&self) -> &[String] {
        self.outdated.as_deref().unwrap_or_default()
    }

    /// Gives the name of the assignment that was graded.
    pub fn assignment(&self) -> Option<&str> {
        self.submissions.first()?.assignment.as_deref()
    }

    pub fn has_times(&self) -> bool {
        self.submissions.iter().any(|old| old.submitted.is_some())
    }

    pub fn students(&self) -> impl Iterator<Item = &str> {
        self.submissions.iter().map(|old| old.student.as_str())
    }

    /// Lists the paths of the students' pages.
    pub fn pages(&self) -> impl Iterator<Item = &str> {
        self.submissions
            .iter()
            .filter_map(|old| old.feedback.as_deref())
    }

    /// Writes a line for each student whose total is not what it was.
    pub fn changes(&self, class: &[StudentResult]) -> Vec<String> {
        let mut before: HashMap<_, _> = self
            .submissions
            .iter()
            .map(|old| (&old.student, old.score))
            .collect();
        let mut changes = Vec::new();
        for graded in class {
            let who = one_line(&graded.student);
            let now = Marks::shown(graded.report.score);
            match before.remove(&graded.student) {
                Some(old) if old == graded.report.score => {}
                Some(old) => changes.push(format!("{who}: {} -> {now}", Marks::shown(old))),
                None => changes.push(format!("{who}: new, {now}")),
            }
        }
        for old in &self.submissions {
            if before.contains_key(&old.student) {
                changes.push(format!(
                    "{}: no longer in the download",
                    one_line(&old.student)
                ));
            }
        }
        changes
    }
}
