//! The result of grading one submission. Its JSON is a contract: see `docs/json.md`.

use serde::{Deserialize, Serialize};

use super::failure::Failure;
use super::marks::Marks;
use super::verdict::Verdict;

/// The format that a report's JSON and `results.json` state.
pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    pub format: u32,
    pub assignment: String,
    pub seed: u64,
    /// This is the same for an assignment and for its bundle, until what the bundle checks is changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
    /// There is no score after a fault of the grader's own, and while a manual group is pending.
    pub score: Option<Marks>,
    /// While a manual group is pending, this is what the other groups earn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score_so_far: Option<Marks>,
    pub max_score: Marks,
    pub parts: Vec<PartReport>,
    pub warnings: Vec<String>,
    pub ignored: Vec<Ignored>,
}

/// A file that was handed in and not graded.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ignored {
    pub file: String,
    pub reason: String,
    /// Nothing is wrong with the file, but no graded part needs it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_spare: bool,
    /// The note on a missing part already names the file.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_in_a_note: bool,
}

impl Ignored {
    pub fn refused(file: &str, reason: impl Into<String>) -> Self {
        Self {
            file: file.to_owned(),
            reason: reason.into(),
            is_spare: false,
            is_in_a_note: false,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PartReport {
    pub id: String,
    pub title: String,
    pub verdict: Verdict,
    pub score: Option<Marks>,
    pub max_score: Marks,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score_so_far: Option<Marks>,
    /// This is set when wrong format has cost the whole part.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score_with_right_format: Option<Marks>,
    /// This note tells the student that wrong format has cost the whole part. It is among `notes` too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub zeroed_note: Option<String>,
    /// The graded file comes first, and then those that were built with it.
    pub files: Vec<String>,
    /// These messages are for the student. Lines after a note's first are quoted source.
    pub notes: Vec<String>,
    /// This note says why the part has no mark, or got zero without being run. It is among `notes` too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    /// The whole of a hidden group's error, which may quote a case. It is never written to a file.
    #[serde(skip)]
    pub hidden_problem: Option<String>,
    /// These messages are for the instructor.
    pub flags: Vec<String>,
    pub groups: Vec<GroupReport>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GroupReport {
    pub id: String,
    pub title: String,
    pub verdict: Verdict,
    pub score: Option<Marks>,
    pub max_score: Marks,
    pub hidden: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub extra_credit: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub manual: bool,
    /// The group is manual only for this student, because the grader could not decide it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub undecided: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
}

impl Report {
    pub fn passed(&self) -> bool {
        !self.parts.iter().any(|part| part.verdict.is_failure())
    }

    /// Moves each sum that lacks a manual mark from `score` to `score_so_far`. `is_set` says whether
    /// the mark of a part, or with `None` the total, was set by hand.
    pub fn withhold_pending(&mut self, is_set: impl Fn(Option<&str>) -> bool) {
        for part in &mut self.parts {
            let has_pending_group = part
                .groups
                .iter()
                .any(|group| group.verdict == Verdict::Pending);
            if !has_pending_group || is_set(Some(&part.id)) {
                continue;
            }
            part.score_so_far = part.score.take();
            if !part.verdict.is_failure() {
                part.verdict = Verdict::Pending;
            }
        }
        if self.parts.iter().any(|part| part.score_so_far.is_some()) && !is_set(None) {
            self.score_so_far = self.score.take();
        }
    }

    pub(super) fn failures_mut(&mut self) -> impl Iterator<Item = &mut Failure> {
        self.parts.iter_mut().flat_map(PartReport::failures_mut)
    }
}

impl PartReport {
    /// Puts the whole of a hidden group's error in the place of the problem that students are told.
    pub fn show_hidden_problem(&mut self) {
        let Some(whole) = self.hidden_problem.take() else {
            return;
        };
        let told = self.problem.replace(whole.clone());
        self.notes.retain(|note| Some(note) != told.as_ref());
        self.notes.push(whole);
    }

    /// Says whether the part's program was run at all.
    pub fn was_run(&self) -> bool {
        self.groups.iter().any(|group| {
            let has_passed_cases = group.verdict == Verdict::Accepted && !group.manual;
            has_passed_cases || group.failure.is_some()
        })
    }

    /// Removes the note that the part scores zero, once a mark by hand has made it untrue.
    pub fn withdraw_zeroed_note(&mut self) {
        if let Some(zeroed_note) = self.zeroed_note.take() {
            self.notes.retain(|note| *note != zeroed_note);
        }
    }

    pub(super) fn failures_mut(&mut self) -> impl Iterator<Item = &mut Failure> {
        self.groups
            .iter_mut()
            .filter_map(|group| group.failure.as_mut())
    }
}
