//! The mistakes of a class, each with the students who made it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use crate::classroom::mistakes::{SharedCause, wrong_line};

const LINES_SHOWN: usize = 4;

/// One cause, with the students who have it. A student is given by their place in the class.
#[derive(Serialize)]
pub struct CommonMistake<'a> {
    /// This has the title of the cause's part.
    parts: Vec<&'a str>,
    title: String,
    swap: Option<[String; 2]>,
    groups: Vec<&'a str>,
    example: String,
    /// These are a few of the blamed lines, each after its student.
    lines: Vec<(usize, &'a str)>,
    students: Vec<usize>,
}

/// Groups the students by their causes, the commonest first. `causes` has a list for each student.
pub fn of<'a>(causes: &[Vec<SharedCause<'a>>]) -> Vec<CommonMistake<'a>> {
    let mut by_key = BTreeMap::new();
    for (student, causes_of_student) in causes.iter().enumerate() {
        for cause in causes_of_student {
            let alike = by_key.entry(&cause.key).or_insert_with(|| CommonMistake {
                parts: vec![cause.part_title],
                title: cause.title.clone(),
                swap: cause.swap.clone(),
                groups: cause.groups.clone(),
                example: cause.words.clone(),
                lines: Vec::new(),
                students: Vec::new(),
            });
            if alike.students.last() == Some(&student) {
                continue;
            }
            alike.students.push(student);
            if let Some(line) = cause.location.and_then(wrong_line)
                && alike.lines.len() < LINES_SHOWN
                && alike.lines.iter().all(|(_, known)| *known != line)
            {
                alike.lines.push((student, line));
            }
        }
    }
    let mut mistakes: Vec<_> = by_key.into_values().collect();
    mistakes.sort_by_key(|mistake| (Reverse(mistake.students.len()), mistake.students[0]));
    mistakes
}
