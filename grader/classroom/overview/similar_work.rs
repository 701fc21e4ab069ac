//! Similar and identical programs, laid out for the class report.

use serde::Serialize;

use crate::classroom::class::Class;
use crate::classroom::similarity;
use crate::model::{Passage, SimilarPair, StudentResult};

/// A student's id and their place in the class. Someone from an earlier class has no place.
pub type Linked<'a> = (&'a str, Option<usize>);

#[derive(Serialize)]
pub struct Pair<'a> {
    students: [Linked<'a>; 2],
    score: f64,
    part: &'a str,
    passages: Vec<SideBySide<'a>>,
}

/// A line's number and its text.
type Line<'a> = (usize, &'a str);

#[derive(Serialize)]
struct SideBySide<'a> {
    files: [&'a str; 2],
    rows: Vec<[Option<Line<'a>>; 2]>,
}

/// Students who handed in the same program, by their places in the class.
#[derive(Serialize)]
pub struct Identical<'a> {
    /// This has the title of the program's part.
    parts: Vec<&'a str>,
    students: Vec<usize>,
}

fn linked<'a>(class: &Class, id: &'a str) -> Linked<'a> {
    (id, class.place_of(id))
}

pub fn pair<'a>(class: &Class, pair: &'a SimilarPair) -> Pair<'a> {
    Pair {
        students: [linked(class, &pair.a), linked(class, &pair.b)],
        score: pair.score,
        part: &pair.part,
        passages: pair.passages.iter().map(side_by_side).collect(),
    }
}

/// Lays out two passages in two columns, with matching lines in the same row.
fn side_by_side(sides: &[Passage; 2]) -> SideBySide<'_> {
    let mut rows = Vec::new();
    for (side, passage) in sides.iter().enumerate() {
        for (index, text) in passage.lines.iter().enumerate() {
            let row = passage.rows.get(index).copied().unwrap_or(index);
            if row >= rows.len() {
                rows.resize(row + 1, [None; 2]);
            }
            rows[row][side] = Some((passage.line + index, text.as_str()));
        }
    }
    SideBySide {
        files: sides.each_ref().map(|passage| passage.file.as_str()),
        rows,
    }
}

pub fn clusters(class: &Class) -> Vec<Vec<Linked<'_>>> {
    let mut clusters = Vec::new();
    for ids in similarity::clusters(&class.record.similar) {
        clusters.push(ids.into_iter().map(|id| linked(class, id)).collect());
    }
    clusters
}

/// Lists the sets of identical programs in every part, in the order of their first students.
pub fn identical(results: &[StudentResult]) -> Vec<Identical<'_>> {
    let mut all = Vec::new();
    for (index, part) in results[0].report.parts.iter().enumerate() {
        for students in similarity::identical_programs(results, index) {
            all.push(Identical {
                parts: vec![part.title.as_str()],
                students,
            });
        }
    }
    all.sort_by_key(|same| same.students[0]);
    all
}
