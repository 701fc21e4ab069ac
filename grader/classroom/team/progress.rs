//! Whose work is still to be marked.

use crate::classroom::Class;
use crate::model::{GroupReport, StudentResult};

/// How far one marker has come.
pub struct MarkerProgress {
    pub marker: String,
    pub students: usize,
    pub done: usize,
    /// They mark these groups for the whole class. Each is written as `PART/GROUP`.
    pub groups: Vec<String>,
}

impl Class {
    /// Returns the manual groups that `marker` marks for this student. `None` asks for all of them.
    fn groups_for<'a>(
        &self,
        result: &'a StudentResult,
        marker: Option<&str>,
    ) -> Vec<&'a GroupReport> {
        let mut groups = Vec::new();
        for (part, group) in result.manual_groups() {
            let assigned = self
                .shares
                .marker_of_group(&result.student, &part.id, &group.id);
            if marker.is_none() || assigned == marker {
                groups.push(group);
            }
        }
        groups
    }

    /// Says whether `marker` has this student, or has one of their groups for the whole class.
    pub fn is_in_share(&self, result: &StudentResult, marker: &str) -> bool {
        result.marker.as_deref() == Some(marker)
            || !self.groups_for(result, Some(marker)).is_empty()
    }

    /// Says whether `marker` has finished with this student. `None` asks whether every marker has.
    pub fn is_done(&self, result: &StudentResult, marker: Option<&str>) -> bool {
        if result.look_again.is_some() || !self.merged.unsettled_of(&result.student).is_empty() {
            return false;
        }
        let has_total = result.report.score.is_some();
        let is_ticked = self.merged.comments.reviewed.contains(&result.student);
        let groups = self.groups_for(result, marker);
        // One marker's share does not wait for the groups of another.
        let waits_for_others = marker.is_some() && result.awaits_a_mark();
        let has_every_mark = !groups.is_empty() && groups.iter().all(|group| group.score.is_some());
        let is_finished = has_every_mark || (is_ticked && (has_total || groups.is_empty()));
        is_finished && (has_total || waits_for_others)
    }

    pub fn progress(&self) -> Vec<MarkerProgress> {
        let markers = self.shares.markers.iter();
        markers.map(|marker| self.progress_of(marker)).collect()
    }

    fn progress_of(&self, marker: &str) -> MarkerProgress {
        let share: Vec<_> = self
            .results
            .iter()
            .filter(|result| self.is_in_share(result, marker))
            .collect();
        let done = share
            .iter()
            .filter(|result| self.is_done(result, Some(marker)))
            .count();
        let groups = self
            .shares
            .groups
            .iter()
            .filter(|(_, assigned)| *assigned == marker)
            .map(|(group, _)| group.clone())
            .collect();
        MarkerProgress {
            marker: marker.to_owned(),
            students: share.len(),
            done,
            groups,
        }
    }
}
