//! One cause, told once: the failed groups of a part, gathered by their mistake.

use serde::Serialize;

use super::{Failure, Marks, PartReport, Verdict};

#[derive(Serialize)]
pub struct Cause<'a> {
    pub title: String,
    pub cost: Marks,
    /// It is the wrong format that zeroed the part.
    pub costs_the_part: bool,
    /// The titles of the groups that it fails.
    pub groups: Vec<&'a str>,
    /// The instance with the smallest input.
    pub failure: &'a Failure,
    /// Instances of the same mistake that say something else.
    pub others: Vec<&'a Failure>,
}

/// `tie-order` becomes `Tie order`.
pub fn mistake_title(id: &str) -> String {
    let mut letters = id.chars().map(|c| if c == '-' { ' ' } else { c });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

impl PartReport {
    /// The costliest first.
    pub fn causes(&self) -> Vec<Cause<'_>> {
        let mut causes: Vec<Cause<'_>> = Vec::new();
        for (group, failure) in self.groups.iter().filter_map(|group| Some((group, group.failure.as_ref()?)))
        {
            let index = causes
                .iter()
                .position(|cause| cause.failure.mistake == failure.mistake)
                .unwrap_or(causes.len());
            if index == causes.len() {
                let title = mistake_title(&failure.mistake);
                causes.push(Cause {
                    title,
                    cost: Marks(0.0),
                    costs_the_part: false,
                    groups: Vec::new(),
                    failure,
                    others: Vec::new(),
                });
            }
            let cause = &mut causes[index];
            cause.cost.0 += group.max_score.0 - group.score.unwrap_or_default().0;
            cause.groups.push(&group.title);
            cause.others.push(failure);
        }
        let zeroing = self
            .groups
            .iter()
            .find(|group| group.verdict == Verdict::WrongFormat)
            .and_then(|group| group.failure.as_ref());
        let zeroing = zeroing.filter(|_| self.score_with_right_format.is_some());
        for cause in &mut causes {
            cause.costs_the_part = zeroing.is_some_and(|failure| failure.mistake == cause.failure.mistake);
            cause.others.sort_by_key(|failure| failure.input.len());
            cause.failure = cause.others[0];
            let mut told = vec![&cause.failure.hint];
            cause.others.retain(|failure| {
                let is_new = !told.contains(&&failure.hint);
                told.push(&failure.hint);
                is_new
            });
        }
        causes.sort_by(|a, b| b.costs_the_part.cmp(&a.costs_the_part).then(b.cost.0.total_cmp(&a.cost.0)));
        causes
    }
}
