//! The figures of the class report.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde::Serialize;

use super::similarity;
use crate::model::{
    Attention, Cause, Location, Marks, Reason, SimilarPair, StudentResult, Verdict, mistake_title, news,
};
use crate::support::text::shorten;

const LINES_SHOWN: usize = 4;
const PAIRS_SHOWN: usize = 100;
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
    /// Each with both its students, as indices of `rows`. Someone from an earlier class has none.
    similar: Vec<(&'a SimilarPair, [Option<usize>; 2])>,
    more_similar: usize,
    clusters: Vec<Vec<(&'a str, Option<usize>)>>,
    pending: usize,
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

/// Students who have something in common, as indices of `rows`.
#[derive(Default, Serialize)]
struct Shared<'a> {
    parts: BTreeSet<&'a str>,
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
    is_pending: bool,
    adjustments: Vec<String>,
    parts: Vec<(Option<Marks>, Verdict)>,
    total: Option<Marks>,
    mistakes: Vec<String>,
}

pub fn of<'a>(
    class: &'a [StudentResult],
    attention: &'a [Attention],
    similar: &'a [SimilarPair],
) -> Overview<'a> {
    let (spread, first) = (Spread::of(class), &class[0].report);
    let edge = |index: usize| Marks(spread.most.0 * index as f64 / BINS as f64);
    let mut histogram: Vec<_> =
        (0..BINS).map(|index| Bin { from: edge(index), to: edge(index + 1), students: 0 }).collect();
    for score in class.iter().filter_map(|graded| graded.report.score) {
        histogram[(0..BINS).rfind(|&index| edge(index).rounded() <= score.rounded()).unwrap_or(0)]
            .students += 1;
    }

    let (mut parts, mut identical) = (Vec::new(), Vec::new());
    for (index, part) in first.parts.iter().enumerate() {
        let own = || class.iter().map(|graded| &graded.report.parts[index]);
        let passed =
            |group: usize| own().filter(|part| part.groups[group].verdict == Verdict::Accepted).count();
        let groups = part
            .groups
            .iter()
            .enumerate()
            .filter(|(_, group)| !group.manual)
            .map(|(group, named)| (named.title.as_str(), passed(group)))
            .collect();
        parts.push(PartRates {
            id: &part.id,
            title: &part.title,
            ran: own().filter(|part| part.was_run()).count(),
            groups,
        });

        let mut by_source = BTreeMap::<_, Vec<_>>::new();
        for (student, graded) in class.iter().enumerate() {
            graded.fingerprints[index]
                .iter()
                .for_each(|fingerprint| by_source.entry(fingerprint).or_default().push(student));
        }
        let same = by_source.into_values().filter(|students| students.len() > 1);
        identical.extend(same.map(|students| Shared {
            parts: [part.id.as_str()].into(),
            students,
            ..Shared::default()
        }));
    }
    identical.sort_by_key(|same| same.students[0]);
    let rows: HashMap<_, _> = class.iter().map(|graded| &graded.student).zip(0..).collect();
    let row_of = |item: &Attention| rows.get(item.student.as_ref()?).copied();
    Overview {
        spread,
        histogram,
        attention: attention.iter().map(|item| (row_of(item), item.text.as_str())).collect(),
        parts,
        mistakes: commonest_mistakes(class),
        identical,
        similar: similar
            .iter()
            .take(PAIRS_SHOWN)
            .map(|pair| (pair, [&pair.a, &pair.b].map(|id| rows.get(id).copied())))
            .collect(),
        more_similar: similar.len().saturating_sub(PAIRS_SHOWN),
        clusters: similarity::clusters(similar)
            .into_iter()
            .map(|ids| ids.into_iter().map(|id| (id, rows.get(&id.to_owned()).copied())).collect())
            .collect(),
        pending: class.iter().filter(|graded| graded.awaits_a_mark()).count(),
        rows: class.iter().map(row).collect(),
        seed: first.seed,
        warnings: &first.warnings,
    }
}

/// A reason for lost marks that students can have in common.
#[derive(Serialize)]
pub struct SharedCause<'a> {
    /// Equal only where the same remark would do for both students.
    pub key: String,
    pub title: String,
    pub part: &'a str,
    pub words: String,
    pub location: Option<&'a Location>,
}

/// In the order of the parts and of their own causes. A part that was not run has one.
pub fn causes(result: &StudentResult) -> Vec<SharedCause<'_>> {
    let mut all = Vec::new();
    for part in &result.report.parts {
        all.extend(part.problem.iter().filter(|_| !part.was_run()).map(|problem| {
            let (key, title) = (part.verdict.name().to_owned(), mistake_title(&part.verdict.words()));
            SharedCause { key, title, part: &part.id, words: problem.clone(), location: None }
        }));
        for Cause { title, failure, words, .. } in part.causes() {
            // A symptom alone says nothing, so there the same thing must go wrong in the same way.
            let detail = (failure.reason == Reason::Symptom)
                .then(|| format!(" {:.8}", blake3::hash(news(&failure.hint).as_bytes()).to_hex()));
            let key = failure.mistake.clone() + &detail.unwrap_or_default();
            all.push(SharedCause { key, title, part: &part.id, words, location: failure.location.as_ref() });
        }
    }
    all
}

fn commonest_mistakes(class: &[StudentResult]) -> Vec<Shared<'_>> {
    let mut by_title = BTreeMap::new();
    for (student, cause) in class
        .iter()
        .enumerate()
        .flat_map(|(student, result)| causes(result).into_iter().map(move |cause| (student, cause)))
    {
        let alike = by_title.entry(cause.title.clone()).or_insert_with(|| Shared {
            title: cause.title,
            example: cause.words,
            ..Shared::default()
        });
        alike.parts.insert(cause.part);
        if alike.students.last() != Some(&student) {
            alike.students.push(student);
            let line = cause.location.and_then(|at| at.context.iter().find(|(number, _)| *number == at.line));
            let is_new = |line: &&str| {
                alike.lines.len() < LINES_SHOWN && alike.lines.iter().all(|(_, known)| known != line)
            };
            alike.lines.extend(line.map(|(_, text)| text.trim()).filter(is_new).map(|line| (student, line)));
        }
    }
    let mut mistakes: Vec<_> = by_title.into_values().collect();
    mistakes.sort_by_key(|mistake| std::cmp::Reverse(mistake.students.len()));
    mistakes.truncate(COMMONEST_MISTAKES);
    mistakes
}

fn row(graded: &StudentResult) -> Row<'_> {
    let (parts, mut seen) = (&graded.report.parts, HashSet::new());
    let mistakes = causes(graded)
        .into_iter()
        .map(|cause| cause.title)
        .filter(|title| seen.insert(title.clone()))
        .collect();
    Row {
        student: &graded.student,
        name: &graded.name,
        page: &graded.feedback,
        late: graded.late,
        is_pending: graded.awaits_a_mark(),
        adjustments: graded.changes().map(|adjustment| shorten(&adjustment.words(), 60)).collect(),
        parts: parts.iter().map(|part| (part.score, part.verdict)).collect(),
        total: graded.report.score,
        mistakes,
    }
}
