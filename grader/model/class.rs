//! What a class run knows of each student beside their report.

use serde::{Deserialize, Serialize};

use super::PlacedComment;
use super::marks::Marks;
use super::report::Report;

/// One student's entry in `results.json`.
#[derive(Serialize)]
pub struct StudentResult {
    pub student: String,
    pub name: String,
    pub late: bool,
    #[serde(flatten)]
    pub timing: Timing,
    /// The page's path in the output folder.
    pub feedback: String,
    /// The total before adjustments.
    pub graded_score: Option<Marks>,
    pub adjustments: Vec<Adjustment>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub comments: Vec<PlacedComment>,
    /// What has changed since the instructor marked this student.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub look_again: Option<String>,
    #[serde(flatten)]
    pub report: Report,
    /// For the instructor: marks that are held down, and times that are not known.
    #[serde(skip)]
    pub remarks: Vec<String>,
    /// For each part.
    #[serde(skip)]
    pub fingerprints: Vec<Option<String>>,
}

impl StudentResult {
    /// Whether the mark of this part, or with `None` the total, was set by hand.
    pub fn is_set(&self, part: Option<&str>) -> bool {
        self.adjustments.iter().any(|one| one.sets(part))
    }

    /// Whether the total waits for the mark of a manual group.
    pub fn awaits_a_mark(&self) -> bool {
        self.report.score_so_far.is_some() && self.report.parts.iter().any(|part| part.score_so_far.is_some())
    }

    /// Those that change what the groups earned.
    pub fn changes(&self) -> impl Iterator<Item = &Adjustment> {
        self.adjustments.iter().filter(|one| one.origin != Origin::Manual)
    }
}

/// Only where the assignment has a late policy.
#[derive(Default, Serialize)]
pub struct Timing {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub submitted: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deadline: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub days_late: Option<u64>,
    /// The work may be late, and nothing says by how much. The total waits until something does.
    #[serde(skip)]
    pub is_awaited: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Table,
    /// A row of the table that marks a manual group.
    Manual,
    Comment,
    Late,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    pub origin: Origin,
    #[serde(flatten)]
    pub change: Change,
    pub reason: String,
}

impl Adjustment {
    pub fn sets(&self, part: Option<&str>) -> bool {
        matches!(self.change, Change::Mark(_)) && self.group.is_none() && self.part.as_deref() == part
    }

    pub fn words(&self) -> String {
        let change = match self.change {
            Change::Mark(mark) if self.origin == Origin::Manual => format!("marked {}", Marks(mark)),
            Change::Mark(mark) => format!("set to {}", Marks(mark)),
            Change::Penalty(marks) => format!("less {}", Marks(marks)),
            Change::Bonus(marks) => format!("plus {}", Marks(marks)),
            Change::PenaltyPercent(percent) => format!("less {}%", Marks(percent)),
        };
        format!(
            "{} {change}{}{}",
            self.group
                .iter()
                .fold(self.part.as_deref().unwrap_or("Total").to_owned(), |part, group| format!(
                    "{part}/{group}"
                )),
            if self.reason.is_empty() { "" } else { ": " },
            self.reason
        )
    }
}
