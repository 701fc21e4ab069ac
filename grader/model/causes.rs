//! Gathers the failed groups of a part by their cause, so that each cause is told only once.

use serde::Serialize;

use super::{Failure, GroupReport, Marks, PartReport, Reason, Verdict};

/// The most sentences that a cause lists under `also`.
const MAX_ALSO: usize = 3;

/// Failures that are told together, because one mistake explains them all.
#[derive(Serialize)]
pub struct Cause<'a> {
    pub title: String,
    pub cost: Marks,
    /// Whether this is the wrong format that made the whole part score zero.
    pub costs_the_part: bool,
    /// The titles of the groups that fail from this cause.
    pub groups: Vec<&'a str>,
    /// The failure that is shown: one with a blamed line if possible, and with the smallest input.
    pub failure: &'a Failure,
    /// That failure's hint, without the line that its location already shows.
    pub words: String,
    /// The first sentences of the other failures' hints, where they say something new.
    pub also: Vec<&'a str>,
}

/// Turns a mistake's id into a title: `tie-order` becomes `Tie order`.
pub fn mistake_title(id: &str) -> String {
    let words = id.replace('-', " ");
    let mut letters = words.chars();
    match letters.next() {
        Some(first) => format!("{}{}", first.to_uppercase(), letters.as_str()),
        None => String::new(),
    }
}

/// Returns the first sentence of a hint, which says what happened in this one case. The rest of a
/// hint states the general rule or quotes the line.
pub fn first_sentence(hint: &str) -> &str {
    let Some(full_stop) = hint.find(". ") else {
        return hint;
    };
    let (first_sentence, _) = hint.split_at(full_stop + 1);
    if first_sentence.contains('\n') {
        hint
    } else {
        first_sentence
    }
}

/// Returns what a failure adds to its cause. An author's hint is never cut short.
fn news_of(failure: &Failure) -> &str {
    match &failure.author_hint {
        Some(author_hint) => author_hint,
        None => first_sentence(&failure.hint),
    }
}

/// Takes the numbers and the quoted texts out of a sentence.
fn without_values(sentence: &str) -> String {
    let outside_quotes: String = sentence.split('"').step_by(2).collect();
    outside_quotes.replace(|character: char| character.is_ascii_digit(), "")
}

struct FailedGroup<'a> {
    group: &'a GroupReport,
    failure: &'a Failure,
}

impl FailedGroup<'_> {
    /// Whether all that the failure adds to `shown` is the values in one more wrong answer. Without its
    /// input, those would only repeat the cause.
    fn only_repeats(&self, shown: &Failure) -> bool {
        let failure = self.failure;
        if self.group.verdict != Verdict::WrongAnswer || failure.diff.is_empty() {
            return false;
        }
        let has_same_words = without_values(news_of(failure)) == without_values(news_of(shown));
        failure.author_hint.is_none() && (has_same_words || failure.reason == Reason::Symptom)
    }

    fn lost_marks(&self) -> Marks {
        Marks(self.group.max_score.0 - self.group.score.unwrap_or_default().0)
    }
}

impl<'a> Cause<'a> {
    /// Describes the cause that all of `failed_groups` share. There must be at least one.
    fn of(mut failed_groups: Vec<FailedGroup<'a>>) -> Self {
        let groups = failed_groups
            .iter()
            .map(|failed| failed.group.title.as_str())
            .collect();
        let cost = failed_groups.iter().map(FailedGroup::lost_marks).sum();

        failed_groups.sort_by_key(|failed| {
            (
                failed.failure.location.is_none(),
                failed.failure.input.len(),
            )
        });
        let failure = failed_groups[0].failure;
        let mut also = Vec::new();
        for other in &failed_groups[1..] {
            let sentence = news_of(other.failure);
            let is_new = sentence != news_of(failure) && !also.contains(&sentence);
            let has_room = also.len() < MAX_ALSO || other.failure.author_hint.is_some();
            if is_new && has_room && !other.only_repeats(failure) {
                also.push(sentence);
            }
        }
        Self {
            title: mistake_title(&failure.mistake),
            cost,
            costs_the_part: false,
            groups,
            failure,
            words: failure.words(),
            also,
        }
    }
}

impl PartReport {
    /// Returns the causes of this part's failures, with the costliest first.
    pub fn causes(&self) -> Vec<Cause<'_>> {
        let mut has_zero_to_explain = self.score_with_right_format.is_some();
        let mut causes = Vec::new();
        for failed_groups in self.failed_groups_by_cause() {
            let is_wrong_format = failed_groups[0].group.verdict == Verdict::WrongFormat;
            let mut cause = Cause::of(failed_groups);
            if has_zero_to_explain && is_wrong_format {
                cause.costs_the_part = true;
                has_zero_to_explain = false;
            }
            causes.push(cause);
        }
        causes.sort_by(|a, b| {
            let whole_part_first = b.costs_the_part.cmp(&a.costs_the_part);
            whole_part_first.then(b.cost.0.total_cmp(&a.cost.0))
        });
        causes
    }

    fn failed_groups_by_cause(&self) -> Vec<Vec<FailedGroup<'_>>> {
        let mut by_cause: Vec<Vec<FailedGroup<'_>>> = Vec::new();
        for group in &self.groups {
            let Some(failure) = &group.failure else {
                continue;
            };
            let failed = FailedGroup { group, failure };
            let with_same_cause = by_cause
                .iter_mut()
                .find(|earlier| earlier[0].failure.has_cause_of(failure));
            match with_same_cause {
                Some(earlier) => earlier.push(failed),
                None => by_cause.push(vec![failed]),
            }
        }
        by_cause
    }
}
