//! The figures of the class report.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use crate::model::{Adjustment, Attention, Marks, StudentResult, Verdict, mistake_title};

const LINES_SHOWN: usize = 4;
const BINS: usize = 10;
const COMMONEST_MISTAKES: usize = 12;

#[derive(Serialize)]
pub struct Spread {
    pub mean: Option<Marks>,
    pub median: Option<Marks>,
    pub full: usize,
    pub zero: usize,
    pub most: Marks,
}

impl Spread {
    pub fn of(class: &[StudentResult]) -> Self {
        let mut marks: Vec<_> =
            class.iter().filter_map(|graded| graded.report.score).map(Marks::rounded).collect();
        marks.sort_by(f64::total_cmp);
        let most = class.first().map(|graded| graded.report.max_score).unwrap_or_default();
        let last = marks.len().checked_sub(1);
        Self {
            mean: last.map(|_| Marks((10.0 * marks.iter().sum::<f64>() / marks.len() as f64).round() / 10.0)),
            median: last.map(|last| Marks((marks[last / 2] + marks[last.div_ceil(2)]) / 2.0)),
            full: marks.iter().filter(|&&mark| mark >= most.rounded()).count(),
            zero: marks.iter().filter(|&&mark| mark == 0.0).count(),
            most,
        }
    }
}

#[derive(Serialize)]
pub struct Overview<'a> {
    spread: Spread,
    histogram: Vec<Bin>,
    /// Each with its student, as an index of `rows`.
    attention: Vec<(Option<usize>, &'a str)>,
    parts: Vec<PartRates<'a>>,
    mistakes: Vec<Shared<'a>>,
    identical: Vec<Shared<'a>>,
    rows: Vec<Row<'a>>,
    seed: u64,
    warnings: &'a [String],
}

#[derive(Serialize)]
struct Bin {
    from: Marks,
    to: Marks,
    students: usize,
}

#[derive(Serialize)]
struct PartRates<'a> {
    id: &'a str,
    title: &'a str,
    /// How many programs ran.
    ran: usize,
    /// A group's title, and how many passed it.
    groups: Vec<(&'a str, usize)>,
}

/// Students who have something in common in one part, as indices of `rows`.
#[derive(Serialize)]
struct Shared<'a> {
    part: &'a str,
    title: String,
    example: String,
    /// A few of their lines, each with its student.
    lines: Vec<(usize, &'a str)>,
    students: Vec<usize>,
}

#[derive(Serialize)]
struct Row<'a> {
    student: &'a str,
    name: &'a str,
    page: &'a str,
    late: bool,
    adjustments: Vec<String>,
    parts: Vec<(Option<Marks>, Verdict)>,
    total: Option<Marks>,
    mistakes: Vec<String>,
}

pub fn of<'a>(class: &'a [StudentResult], attention: &'a [Attention]) -> Overview<'a> {
    let (spread, first) = (Spread::of(class), &class[0].report);
    let edge = |index: usize| Marks(spread.most.0 * index as f64 / BINS as f64);
    let mut histogram: Vec<_> =
        (0..BINS).map(|index| Bin { from: edge(index), to: edge(index + 1), students: 0 }).collect();
    for score in class.iter().filter_map(|graded| graded.report.score) {
        histogram[(0..BINS).rfind(|&index| edge(index).rounded() <= score.rounded()).unwrap_or(0)]
            .students += 1;
    }

    let (mut parts, mut mistakes, mut identical) = (Vec::new(), Vec::new(), Vec::new());
    for (index, part) in first.parts.iter().enumerate() {
        let own = || class.iter().map(|graded| &graded.report.parts[index]);
        let passed =
            |group: usize| own().filter(|part| part.groups[group].verdict == Verdict::Accepted).count();
        let groups = part
            .groups
            .iter()
            .enumerate()
            .map(|(group, named)| (named.title.as_str(), passed(group)))
            .collect();
        parts.push(PartRates {
            id: &part.id,
            title: &part.title,
            ran: own().filter(|part| part.was_run()).count(),
            groups,
        });

        let shared = |title, example| Shared {
            part: &part.id,
            title,
            example,
            lines: Vec::new(),
            students: Vec::new(),
        };
        let (mut by_mistake, mut by_source) = (BTreeMap::new(), BTreeMap::new());
        for (student, graded) in class.iter().enumerate() {
            for cause in graded.report.parts[index].causes() {
                let alike = by_mistake
                    .entry(&cause.failure.mistake)
                    .or_insert_with(|| shared(cause.title, cause.words));
                if alike.students.last() != Some(&student) {
                    alike.students.push(student);
                    let line = cause
                        .failure
                        .location
                        .as_ref()
                        .and_then(|at| at.context.iter().find(|(number, _)| *number == at.line));
                    let is_new = |line: &&str| {
                        alike.lines.len() < LINES_SHOWN && alike.lines.iter().all(|(_, known)| known != line)
                    };
                    alike
                        .lines
                        .extend(line.map(|(_, text)| text.trim()).filter(is_new).map(|line| (student, line)));
                }
            }
            if let Some(fingerprint) = &graded.fingerprints[index] {
                by_source
                    .entry(fingerprint)
                    .or_insert_with(|| shared(String::new(), String::new()))
                    .students
                    .push(student);
            }
        }
        mistakes.extend(by_mistake.into_values());
        identical.extend(by_source.into_values().filter(|same| same.students.len() > 1));
    }
    mistakes.sort_by_key(|mistake| std::cmp::Reverse(mistake.students.len()));
    mistakes.truncate(COMMONEST_MISTAKES);
    identical.sort_by_key(|same| (same.students[0], same.part));
    let rows: HashMap<_, _> = class.iter().map(|graded| &graded.student).zip(0..).collect();
    let row_of = |item: &Attention| rows.get(item.student.as_ref()?).copied();
    Overview {
        spread,
        histogram,
        attention: attention.iter().map(|item| (row_of(item), item.text.as_str())).collect(),
        parts,
        mistakes,
        identical,
        rows: class.iter().map(row).collect(),
        seed: first.seed,
        warnings: &first.warnings,
    }
}

fn row(graded: &StudentResult) -> Row<'_> {
    let parts = &graded.report.parts;
    let not_run =
        parts.iter().filter(|part| !part.was_run()).map(|part| mistake_title(&part.verdict.words()));
    let mut mistakes: Vec<_> =
        parts.iter().flat_map(|part| part.causes()).map(|cause| cause.title).chain(not_run).collect();
    mistakes.dedup();
    Row {
        student: &graded.student,
        name: &graded.name,
        page: &graded.feedback,
        late: graded.late,
        adjustments: graded.adjustments.iter().map(Adjustment::words).collect(),
        parts: parts.iter().map(|part| (part.score, part.verdict)).collect(),
        total: graded.report.score,
        mistakes,
    }
}
