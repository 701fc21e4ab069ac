//! A change to a mark that is made after grading, and the words that describe it.

use serde::Serialize;

use super::marks::Marks;
use super::report::Report;

/// Where an adjustment comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Table,
    /// A row of the table that marks a manual group.
    Manual,
    Comment,
    Late,
}

/// What an adjustment does to a mark.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Mark(f64),
    Penalty(f64),
    /// The penalty is a percentage of the mark so far.
    PenaltyPercent(f64),
    Bonus(f64),
}

/// A change to the mark of a group, a part or the total, made after grading.
#[derive(Clone, Debug, Serialize)]
pub struct Adjustment {
    /// The id of the part, or `None` if the adjustment is to the total.
    pub part: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    pub origin: Origin,
    #[serde(flatten)]
    pub change: Change,
    pub reason: String,
}

impl Adjustment {
    /// Whether this sets the mark of `part` outright. `None` asks about the total.
    pub fn sets(&self, part: Option<&str>) -> bool {
        matches!(self.change, Change::Mark(_))
            && self.group.is_none()
            && self.part.as_deref() == part
    }

    /// Whether this adjusts the given group. An empty `group` asks about the part, and an empty
    /// `part` about the total.
    pub fn is_about(&self, part: &str, group: &str) -> bool {
        self.part.as_deref().unwrap_or_default() == part
            && self.group.as_deref().unwrap_or_default() == group
    }

    /// Describes the adjustment, naming its part and group by their ids, as the table does.
    pub fn words(&self) -> String {
        let part = self.part.as_deref().unwrap_or("Total");
        match &self.group {
            Some(group) => self.words_about(&format!("{part}/{group}")),
            None => self.words_about(part),
        }
    }

    /// Describes the adjustment, naming its part and group by their titles, as a page does.
    pub fn titled_words(&self, report: &Report) -> String {
        let part = self.part.as_deref().unwrap_or_default();
        let group = self.group.as_deref().unwrap_or_default();
        self.words_about(&title_of(report, part, group))
    }

    fn words_about(&self, subject: &str) -> String {
        let change = match self.change {
            Change::Mark(mark) if self.origin == Origin::Manual => {
                format!("marked {}", Marks(mark))
            }
            Change::Mark(mark) => format!("set to {}", Marks(mark)),
            Change::Penalty(marks) => format!("less {}", Marks(marks)),
            Change::Bonus(marks) => format!("plus {}", Marks(marks)),
            Change::PenaltyPercent(percent) => format!("less {}%", Marks(percent)),
        };
        let colon = if self.reason.is_empty() { "" } else { ": " };
        format!("{subject} {change}{colon}{}", self.reason)
    }
}

/// Returns the title of a group, of a part (empty `group_id`) or of the total (empty `part_id`). A
/// part or group that the report no longer has is called by its id.
pub fn title_of(report: &Report, part_id: &str, group_id: &str) -> String {
    if part_id.is_empty() {
        return "Total".into();
    }
    let part = report.parts.iter().find(|part| part.id == part_id);
    let part_title = part.map_or(part_id, |part| &part.title);
    if group_id.is_empty() {
        return part_title.into();
    }
    let group = part.and_then(|part| part.groups.iter().find(|group| group.id == group_id));
    let group_title = group.map_or(group_id, |group| &group.title);
    if report.parts.len() == 1 {
        group_title.into()
    } else {
        format!("{group_title} ({part_title})")
    }
}
