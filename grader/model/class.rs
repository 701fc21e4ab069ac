//! What a class run knows of each student beside their report.

use serde::Serialize;

use super::marks::Marks;
use super::report::Report;

/// One student's entry in `results.json`.
#[derive(Serialize)]
pub struct StudentResult {
    pub student: String,
    pub name: String,
    pub late: bool,
    /// The page's path in the output folder.
    pub feedback: String,
    /// The total before adjustments.
    pub graded_score: Option<Marks>,
    pub adjustments: Vec<Adjustment>,
    #[serde(flatten)]
    pub report: Report,
    /// Each mark that an adjustment sets below what the grader now gives, in words.
    #[serde(skip)]
    pub held_down: Vec<String>,
    /// For each part.
    #[serde(skip)]
    pub fingerprints: Vec<Option<String>>,
    #[serde(skip)]
    pub from_cache: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Attention {
    pub student: Option<String>,
    pub text: String,
}

impl Attention {
    pub fn general(text: String) -> Self {
        Self { student: None, text }
    }

    pub fn about(student: &str, text: String) -> Self {
        Self { student: Some(student.to_owned()), text }
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Mark(f64),
    Penalty(f64),
    /// Of the mark so far.
    PenaltyPercent(f64),
    Bonus(f64),
}

#[derive(Clone, Debug, Serialize)]
pub struct Adjustment {
    /// `None` for the total.
    pub part: Option<String>,
    #[serde(flatten)]
    pub change: Change,
    pub reason: String,
}

impl Adjustment {
    pub fn words(&self) -> String {
        let change = match self.change {
            Change::Mark(mark) => format!("set to {}", Marks(mark)),
            Change::Penalty(marks) => format!("less {}", Marks(marks)),
            Change::Bonus(marks) => format!("plus {}", Marks(marks)),
            Change::PenaltyPercent(percent) => format!("less {}%", Marks(percent)),
        };
        format!(
            "{} {change}{}{}",
            self.part.as_deref().unwrap_or("Total"),
            if self.reason.is_empty() { "" } else { ": " },
            self.reason
        )
    }
}
