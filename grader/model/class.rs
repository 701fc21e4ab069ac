//! What a class run knows of each student beside their report.

use serde::{Deserialize, Serialize};

use super::adjustment::{Adjustment, Origin};
use super::marks::Marks;
use super::report::{GroupReport, PartReport, Report};
use super::{MetLevel, PlacedComment};

/// One student's entry in `results.json`.
#[derive(Clone, Serialize)]
pub struct StudentResult {
    pub student: String,
    pub name: String,
    /// The name that pages show. It comes from the gradebook if the download has no name, or runs
    /// the name's words together.
    #[serde(skip)]
    pub shown_name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub marker: Option<String>,
    pub late: bool,
    #[serde(flatten)]
    pub timing: Timing,
    /// The student's attempts, the oldest first. The list is empty if there is only one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attempts: Vec<AttemptResult>,
    /// Whether the student's own page shows the hidden groups.
    #[serde(skip)]
    pub reveals_hidden: bool,
    /// The path of the student's feedback page in the output folder.
    pub feedback: String,
    /// The total before adjustments.
    pub graded_score: Option<Marks>,
    pub adjustments: Vec<Adjustment>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub comments: Vec<PlacedComment>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rubric: Vec<MetLevel>,
    /// Whether two markers' changes clash, and nobody has chosen between them yet.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub conflict: bool,
    /// What has changed since the instructor marked this student.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub look_again: Option<String>,
    #[serde(flatten)]
    pub report: Report,
    /// Flags for the instructor about marks that are held down and times that are not known.
    #[serde(skip)]
    pub flags: Vec<String>,
    /// A fingerprint of the source of each part, in the order of the parts.
    #[serde(skip)]
    pub fingerprints: Vec<Option<String>>,
}

impl StudentResult {
    /// Whether the mark of `part` was set by hand. `None` asks about the total.
    pub fn is_set(&self, part: Option<&str>) -> bool {
        self.adjustments
            .iter()
            .any(|adjustment| adjustment.sets(part))
    }

    /// Whether the total waits for the mark of a manual group.
    pub fn awaits_a_mark(&self) -> bool {
        let parts = &self.report.parts;
        let has_waiting_part = parts.iter().any(|part| part.score_so_far.is_some());
        self.report.score_so_far.is_some() && has_waiting_part
    }

    /// Returns the groups that a person marks: the assignment's manual groups, and any that the
    /// grader could not decide.
    pub fn manual_groups(&self) -> impl Iterator<Item = (&PartReport, &GroupReport)> {
        let parts = self.report.parts.iter();
        parts.flat_map(|part| {
            part.groups
                .iter()
                .filter(|group| group.manual)
                .map(move |group| (part, group))
        })
    }

    /// Gives the reason if a mark that was set by hand overrides the marks of this part's groups.
    pub fn why_groups_do_not_count(&self, part: &PartReport) -> Option<String> {
        if self.is_set(None) {
            Some("the total is set by hand".into())
        } else if self.is_set(Some(&part.id)) {
            Some(format!("the mark of {} is set by hand", part.title))
        } else {
            None
        }
    }

    pub fn has_hidden_failure(&self) -> bool {
        let groups = self.report.parts.iter().flat_map(|part| &part.groups);
        groups
            .filter_map(|group| group.failure.as_ref())
            .any(|failure| failure.hidden)
    }

    /// Returns the adjustments that change what the groups earned, which is all of them but the
    /// marks of manual groups.
    pub fn changes(&self) -> impl Iterator<Item = &Adjustment> {
        self.adjustments
            .iter()
            .filter(|adjustment| adjustment.origin != Origin::Manual)
    }
}

/// When the work was handed in and when it was due. It is empty without a late policy.
#[derive(Clone, Default, Serialize)]
pub struct Timing {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub submitted: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deadline: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub days_late: Option<u64>,
    /// Whether the work may be late by an unknown amount. The total is withheld until that is
    /// known.
    #[serde(skip)]
    pub is_awaited: bool,
    /// The total that a penalty for lateness is taken from. A total that is set by hand has none.
    #[serde(skip)]
    pub before_penalty: Option<Marks>,
}

/// How one of a student's several attempts came out.
#[derive(Clone, Default, Serialize)]
pub struct AttemptResult {
    /// The oldest attempt has the number 1.
    pub number: usize,
    pub submitted: Option<String>,
    /// The grader's mark when it last graded the attempt, if it ever has.
    pub graded_score: Option<Marks>,
    /// The mark after the penalty for lateness. Only attempts that compete to be the best have this
    /// field and the next two.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<Marks>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub days_late: Option<u64>,
    #[serde(skip)]
    pub before_penalty: Option<Marks>,
    pub counts: bool,
}

/// A flag in the list of things that the instructor should look at.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attention {
    pub student: Option<String>,
    pub text: String,
}

impl Attention {
    pub fn general(text: String) -> Self {
        Self {
            student: None,
            text,
        }
    }

    pub fn about(student: &str, text: String) -> Self {
        Self {
            student: Some(student.to_owned()),
            text,
        }
    }
}
