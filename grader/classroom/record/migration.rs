//! Bringing a record that an older grader wrote up to the present format.

use super::{FORMAT, Record};
use crate::classroom::attempts::attempt::{Attempt, Kept};
use crate::classroom::gradebook::MatchedGradebook;
use crate::formats::gradebook::Gradebook;

/// Adds what a record from an older grader lacks.
pub fn migrate(record: &mut Record) {
    if record.format < 2 {
        add_extensions(record);
    }
    if record.format < 3 {
        add_first_attempts(record);
    }
    find_zeroed_notes(record);
    record.format = FORMAT;
}

/// Older formats hold only the latest attempt of each student, and only its graded sources.
fn add_first_attempts(record: &mut Record) {
    for graded in &mut record.students {
        let report = &graded.report;
        let ignored = report.ignored.iter().map(|ignored| ignored.file.clone());
        let mut files = Kept::GradedSources {
            work: graded.work.clone(),
            ignored: ignored.collect(),
        };
        let graded_score = report.score.or(report.score_so_far);
        // After a fault the stored sources may be incomplete, and grading those could give a false zero.
        if graded_score.is_none() && report.parts.iter().any(|part| part.files.is_empty()) {
            files = Kept::Nothing;
        }
        graded.attempts = vec![Attempt {
            graded_score,
            ..Attempt::of(&graded.student, files)
        }];
    }
}

/// Older graders stored the note on a zeroed part only among the other notes, where its first
/// words are all that shows which it is.
fn find_zeroed_notes(record: &mut Record) {
    const STORED_WORDS: &str = "Output in the wrong format scores zero for the whole part.";
    let parts = record
        .students
        .iter_mut()
        .flat_map(|graded| &mut graded.report.parts);
    for part in parts.filter(|part| part.zeroed_note.is_none()) {
        part.zeroed_note = part
            .notes
            .iter()
            .find(|note| note.starts_with(STORED_WORDS))
            .cloned();
    }
}

/// Format 1 has no extensions, but it has the gradebook that states them. If that cannot be read any more,
/// then the review says why, and a new run needs a new gradebook anyway.
fn add_extensions(record: &mut Record) {
    let (Some(file), Ok(assignment)) = (&record.gradebook, record.assignment()) else {
        return;
    };
    let Ok(gradebook) = Gradebook::parse(file, &assignment) else {
        return;
    };
    for (place, times) in MatchedGradebook::new(gradebook, &record.roster()).times() {
        record.students[place].student.add_times(times);
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    #[test]
    fn a_released_record_gains_an_attempt_for_each_student() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/release/marked-class/marks");
        let record = Record::read(&folder).unwrap();
        assert!(!record.students.is_empty());
        for graded in &record.students {
            assert_eq!(graded.attempts.len(), 1);
            assert_eq!(graded.works(), [&graded.work]);
            assert_eq!(graded.attempts[0].submitted, graded.student.submitted);
        }
    }

    #[test]
    fn the_zeroed_note_of_an_older_record_can_be_withdrawn() {
        const STORED_NOTE: &str = "Output in the wrong format scores zero for the whole part. \
            Without that rule it would have 0, and with the format right 8 of 12.";
        let repository = Path::new(env!("CARGO_MANIFEST_DIR"));
        let mut record =
            Record::read(&repository.join("tests/release/marked-class/marks")).unwrap();
        let part = &mut record.students[0].report.parts[0];
        part.notes = vec!["Another note.".to_owned(), STORED_NOTE.to_owned()];
        part.zeroed_note = None;

        migrate(&mut record);
        let part = &mut record.students[0].report.parts[0];
        part.withdraw_zeroed_note();
        assert_eq!(part.notes, ["Another note."]);
    }
}
