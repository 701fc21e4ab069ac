//! How the markers compare, for the class report. It is evidence for a person, and changes no mark.

use std::collections::BTreeMap;

use serde::Serialize;

use super::progress::MarkerProgress;
use crate::classroom::{Class, similarity};
use crate::model::journal::Slot;
use crate::model::{Change, GroupReport, Marks, Origin, PartReport, StudentResult};

/// Two programs that are at least this similar should get the same marks by hand.
const NEARLY_IDENTICAL: f64 = 0.9;
const UNEVEN_SHOWN: usize = 50;

#[derive(Serialize)]
pub struct Fairness {
    markers: Vec<MarkerFigures>,
    uneven: Vec<Uneven>,
    /// This many further sets of uneven marks are not shown.
    more_uneven: usize,
}

#[derive(Serialize)]
struct MarkerFigures {
    marker: String,
    share: usize,
    done: usize,
    /// The marker has marked this many students. The figures below are about those students.
    marked: usize,
    by_hand: Option<Percentages>,
    /// These are the grader's marks for the same students.
    automatic: Option<Percentages>,
    /// This is the mean of the marks that comments take off those students.
    taken_off: Option<Marks>,
}

#[derive(Serialize)]
struct Percentages {
    mean: u32,
    deviation: u32,
    lowest: u32,
    highest: u32,
}

/// Programs that are nearly the same, and got different marks by hand.
#[derive(Serialize)]
struct Uneven {
    part: String,
    /// This is the programs' similarity, or `None` if they are identical but for comments and spacing.
    likeness: Option<f64>,
    /// The students are gathered by the mark that they got, with the highest mark first.
    sides: Vec<Side>,
}

/// Those students with alike programs who got one and the same mark.
#[derive(Serialize)]
struct Side {
    /// This is the sum of the part's manual groups, less what comments take off.
    mark: Marks,
    /// Each student's index in the class comes with the names of their markers.
    students: Vec<(usize, String)>,
}

/// What one student earned in some groups, and the most that those groups are worth.
#[derive(Default)]
struct Tally {
    earned: f64,
    most: f64,
}

/// Students whose programs for one part are nearly the same.
struct Alike {
    students: Vec<usize>,
    /// This is the programs' similarity, or `None` if they are identical.
    likeness: Option<f64>,
}

impl Uneven {
    /// Returns the difference between the highest mark and the lowest.
    fn gap(&self) -> f64 {
        self.sides[0].mark.0 - self.sides[self.sides.len() - 1].mark.0
    }
}

pub fn of(class: &Class) -> Fairness {
    let mut uneven = uneven(class);
    let more_uneven = uneven.len().saturating_sub(UNEVEN_SHOWN);
    uneven.truncate(UNEVEN_SHOWN);
    Fairness {
        markers: markers(class),
        uneven,
        more_uneven,
    }
}

/// Returns who gave this group its mark. That is whoever saved the mark or picked a level of the
/// rubric. A mark that was typed into the table is put down to the marker whose share it is.
fn giver(
    class: &Class,
    result: &StudentResult,
    part: &PartReport,
    group: &GroupReport,
) -> Option<String> {
    let ledger = &class.merged.ledger;
    let student = &result.student;
    let mark_slot = Slot::mark(student, &part.id, &group.id);
    let first_level = result
        .rubric
        .iter()
        .find(|level| level.part == part.id && level.group == group.id);
    let slot = match first_level {
        Some(level) if ledger.value(&mark_slot).is_none() => {
            Slot::level(student, &part.id, &group.id, &level.criterion)
        }
        _ => mark_slot,
    };
    if let Some(latest) = ledger.versions(&slot).pop()
        && let Some(signature) = latest.by
    {
        return Some(signature.marker);
    }
    let assigned = class.shares.marker_of_group(student, &part.id, &group.id);
    assigned.map(str::to_owned)
}

/// Tallies the marks that each marker gave, for each student by their index in the class.
fn tallies_by_marker(class: &Class) -> BTreeMap<String, BTreeMap<usize, Tally>> {
    let mut tallies = BTreeMap::<String, BTreeMap<usize, Tally>>::new();
    for (index, result) in class.results.iter().enumerate() {
        for (part, group) in result.manual_groups() {
            let Some(score) = group.score else { continue };
            let Some(marker) = giver(class, result, part, group) else {
                continue;
            };
            let tally = tallies.entry(marker).or_default().entry(index).or_default();
            tally.earned += score.0;
            tally.most += group.max_score.0;
        }
        // A student who was only ticked off still counts as marked, with an empty tally.
        if let Some(marker) = &result.marker
            && class.is_done(result, Some(marker))
        {
            let students = tallies.entry(marker.clone()).or_default();
            students.entry(index).or_default();
        }
    }
    tallies
}

fn markers(class: &Class) -> Vec<MarkerFigures> {
    let mut tallies = tallies_by_marker(class);
    let mut everyone = class.progress();
    // Someone may have given marks without having a share.
    for marker in tallies.keys() {
        if !class.shares.markers.contains(marker) {
            everyone.push(MarkerProgress {
                marker: marker.clone(),
                students: 0,
                done: 0,
                groups: Vec::new(),
            });
        }
    }
    // Someone who marks alone has nobody to be compared with.
    if !class.shares.is_team() && everyone.len() < 2 {
        return Vec::new();
    }
    let mut figures = Vec::new();
    for progress in everyone {
        let students = tallies.remove(&progress.marker).unwrap_or_default();
        figures.push(figures_of(class, progress, &students));
    }
    figures
}

fn figures_of(
    class: &Class,
    progress: MarkerProgress,
    students: &BTreeMap<usize, Tally>,
) -> MarkerFigures {
    let mut automatic = Vec::new();
    let mut total_taken_off = 0.0;
    for &index in students.keys() {
        automatic.push(automatic_tally(class, index));
        total_taken_off += taken_off(&class.results[index]);
    }
    let mean_taken_off = match students.len() {
        0 => None,
        count => Some(Marks(total_taken_off / count as f64)),
    };
    MarkerFigures {
        marker: progress.marker,
        share: progress.students,
        done: progress.done,
        marked: students.len(),
        by_hand: percentages(students.values()),
        automatic: percentages(automatic.iter()),
        taken_off: mean_taken_off,
    }
}

/// Tallies a student's marks from the grader's own report, before any adjustment.
fn automatic_tally(class: &Class, student: usize) -> Tally {
    let mut tally = Tally::default();
    for part in &class.record.students[student].report.parts {
        let groups = part
            .groups
            .iter()
            .filter(|group| !group.manual && !group.extra_credit);
        tally.most += groups.map(|group| group.max_score.0).sum::<f64>();
        tally.earned += part.score.unwrap_or_default().0;
    }
    tally
}

/// Returns the marks that comments take off this student.
fn taken_off(result: &StudentResult) -> f64 {
    let mut total = 0.0;
    for adjustment in &result.adjustments {
        if let (Origin::Comment, Change::Penalty(marks)) = (adjustment.origin, adjustment.change) {
            total += marks;
        }
    }
    total
}

fn percentages<'a>(tallies: impl Iterator<Item = &'a Tally>) -> Option<Percentages> {
    let all: Vec<f64> = tallies
        .filter(|tally| tally.most > 0.0)
        .map(|tally| 100.0 * tally.earned / tally.most)
        .collect();
    let lowest = all.iter().copied().reduce(f64::min)?;
    let highest = all.iter().copied().reduce(f64::max)?;
    let mean = all.iter().sum::<f64>() / all.len() as f64;
    let squared_errors = all.iter().map(|percent| (percent - mean).powi(2));
    let variance = squared_errors.sum::<f64>() / all.len() as f64;
    Some(Percentages {
        mean: mean.round() as u32,
        deviation: variance.sqrt().round() as u32,
        lowest: lowest.round() as u32,
        highest: highest.round() as u32,
    })
}

/// Finds alike programs that got different marks by hand, with the largest difference first.
fn uneven(class: &Class) -> Vec<Uneven> {
    let mut found = Vec::new();
    for (part_index, part) in class.assignment.config.parts.iter().enumerate() {
        let mut sets = identical_programs(class, part_index);
        sets.extend(nearly_identical_programs(class, part_index));
        for Alike { students, likeness } in sets {
            let sides = sides(class, &students, part_index);
            if sides.len() > 1 {
                found.push(Uneven {
                    part: part.title().to_owned(),
                    likeness,
                    sides,
                });
            }
        }
    }
    found.sort_by(|a, b| b.gap().total_cmp(&a.gap()));
    found
}

fn identical_programs(class: &Class, part_index: usize) -> Vec<Alike> {
    similarity::identical_programs(&class.results, part_index)
        .into_iter()
        .map(|students| Alike {
            students,
            likeness: None,
        })
        .collect()
}

/// Returns the pairs whose programs are very similar without being identical.
fn nearly_identical_programs(class: &Class, part_index: usize) -> Vec<Alike> {
    let part_id = class.assignment.config.parts[part_index].id();
    let fingerprint = |student: usize| class.results[student].fingerprints[part_index].as_ref();
    let mut found = Vec::new();
    for pair in &class.record.similar {
        if pair.part != part_id || pair.score < NEARLY_IDENTICAL {
            continue;
        }
        // One of the pair may be from an earlier class.
        let (Some(a), Some(b)) = (class.place_of(&pair.a), class.place_of(&pair.b)) else {
            continue;
        };
        let are_identical = fingerprint(a).is_some() && fingerprint(a) == fingerprint(b);
        if !are_identical {
            found.push(Alike {
                students: vec![a, b],
                likeness: Some(pair.score),
            });
        }
    }
    found
}

/// Gathers those of `students` whose marking is finished by their mark, with the highest first.
fn sides(class: &Class, students: &[usize], part_index: usize) -> Vec<Side> {
    let mut sides: Vec<Side> = Vec::new();
    for &student in students {
        let result = &class.results[student];
        if !class.is_done(result, None) {
            continue;
        }
        let part = &result.report.parts[part_index];
        let groups = || part.groups.iter().filter(|group| group.manual);
        let Some(earned) = groups().map(|group| group.score).sum::<Option<Marks>>() else {
            continue;
        };
        let mark = Marks(earned.0 - taken_off(result));
        let mut markers: Vec<_> = groups()
            .filter_map(|group| giver(class, result, part, group))
            .collect();
        if markers.is_empty() {
            markers.extend(result.marker.clone());
        }
        markers.dedup();
        let entry = (student, markers.join(", "));
        match sides.iter_mut().find(|side| side.mark == mark) {
            Some(side) => side.students.push(entry),
            None => sides.push(Side {
                mark,
                students: vec![entry],
            }),
        }
    }
    sides.sort_by(|a, b| b.mark.0.total_cmp(&a.mark.0));
    sides
}
