//! Whether a student's work, or the grader's mark for it, has changed since they were marked by hand.

use serde_json::json;

use super::ledger::Ledger;
use super::merged::Merged;
use crate::classroom::record::Graded;
use crate::classroom::seen::Seen;
use crate::model::journal::{Basis, Slot, digest};
use crate::model::{CommentUse, Marks, Origin, StudentResult};

/// Returns what a marker sees of this student now: their work, and the grader's mark for it.
pub fn basis_of(graded: &Graded) -> Basis {
    Basis {
        work: graded.work.clone(),
        score: graded.report.score,
    }
}

/// Returns a digest that changes whenever someone marks this student, or `None` if nobody has. A
/// comment that went to many students at once leaves the digest as it is.
pub fn marking_digest(result: &StudentResult, merged: &Merged) -> Option<String> {
    let by_hand: Vec<_> = result
        .adjustments
        .iter()
        .filter(|adjustment| matches!(adjustment.origin, Origin::Table | Origin::Manual))
        .collect();
    let is_ticked = merged.comments.reviewed.contains(&result.student);
    if by_hand.is_empty() && result.comments.is_empty() && result.rubric.is_empty() && !is_ticked {
        return None;
    }
    let places: Vec<_> = result
        .comments
        .iter()
        .map(|comment| &comment.original)
        .filter(|place| !went_to_many(place, &merged.ledger))
        .collect();
    Some(digest(&json!([by_hand, places])))
}

fn went_to_many(place: &CommentUse, ledger: &Ledger) -> bool {
    let history = ledger.history(&Slot::Use(place.clone()));
    history.first().is_some_and(|(save, _)| save.to_many)
}

/// Tells the marker what has changed since they marked this student, if anything has. `marking` is
/// the student's `marking_digest`, and `before` is how things stood when the outputs were last written.
pub fn sentence(
    graded: &Graded,
    marking: &str,
    ledger: &Ledger,
    before: Option<&Seen>,
) -> Option<String> {
    let now = basis_of(graded);
    // A save records what was on the marker's screen, which holds in every copy of the folder.
    let mut last_looked_at = None;
    let mut bases_of_saves_to_many = Vec::new();
    for (save, change) in ledger.history_of_student(&graded.student.id) {
        let Some(basis) = &change.basis else { continue };
        if !ledger.is_in_force(save) {
            continue;
        }
        if save.to_many {
            bases_of_saves_to_many.push(basis);
        } else {
            last_looked_at = Some(basis);
        }
    }
    if let Some(basis) = last_looked_at {
        return what_changed(basis, &now);
    }
    for basis in bases_of_saves_to_many {
        if let Some(sentence) = what_changed(basis, &now) {
            return Some(sentence);
        }
    }
    what_changed_since_outputs(before?, marking, &now)
}

/// Judges marking that was typed into a file, which does not record the work that it was made for.
/// Marking that is newer than the last outputs is taken to be for the work in those outputs.
fn what_changed_since_outputs(before: &Seen, marking: &str, now: &Basis) -> Option<String> {
    let marking_before = before.marking.as_deref()?;
    let then = Basis {
        work: before.work.clone(),
        score: before.score,
    };
    if let Some(sentence) = what_changed(&then, now) {
        return Some(sentence);
    }
    // An earlier flag stays until someone changes the student's marking.
    if marking_before == marking {
        before.look_again.clone()
    } else {
        None
    }
}

fn what_changed(then: &Basis, now: &Basis) -> Option<String> {
    let news = if then.work != now.work {
        "This work was handed in again after you marked it".to_owned()
    } else if then.score != now.score {
        let old = Marks::shown(then.score);
        let new = Marks::shown(now.score);
        format!("A regrade moved the grader's mark from {old} to {new} after you marked this")
    } else {
        return None;
    };
    Some(format!(
        "{news}. Your marks and comments were kept; look at them again."
    ))
}
