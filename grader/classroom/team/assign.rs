//! Sharing a class out among its markers.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::progress::MarkerProgress;
use crate::classroom::output_folder::OutputFolder;
use crate::classroom::record::Record;
use crate::classroom::{Class, PageWriter};
use crate::formats::adjustments::{matching_student, unknown_student};
use crate::formats::shares;
use crate::model::{Assignment, Shares, check_marker_name, group_path};
use crate::support::text::quote;

/// What `grader assign` was asked to change.
pub struct Request<'a> {
    /// These are all the markers. An empty list keeps the markers that there are.
    pub markers: &'a [String],
    /// Each student comes with their new marker.
    pub moves: &'a [(String, String)],
    /// Each group comes with its one marker for the whole class. An empty name gives the group back to
    /// each student's marker.
    pub groups: &'a [(String, String)],
}

pub struct Summary {
    pub markers: Vec<MarkerProgress>,
    /// This many students have a conflict.
    pub conflicts: usize,
}

/// Changes the shares as `request` asks, and brings the outputs up to date with what the markers
/// have saved. `waiting` is called if another run holds the folder's lock.
pub fn run<P: PageWriter>(
    folder: &Path,
    request: &Request<'_>,
    pages: impl FnOnce(&Assignment) -> Result<P>,
    waiting: impl Fn(),
) -> Result<Summary> {
    // A folder with no class in it must be refused before the lock is made there.
    Record::read(folder)?;
    let outputs = OutputFolder::open(folder, waiting)?;
    let mut class = Class::read(folder)?;
    let shares = new_shares(&class, request)?;
    if shares != class.shares {
        shares::write(folder, shares)?;
        shares::prepare_for_git(folder)?;
        class.settle()?;
    }
    class.publish_again(outputs, &pages(&class.assignment)?)?;
    let conflicts = class
        .results
        .iter()
        .filter(|result| result.conflict)
        .count();
    Ok(Summary {
        markers: class.progress(),
        conflicts,
    })
}

fn new_shares(class: &Class, request: &Request<'_>) -> Result<Shares> {
    let mut shares = class.shares.clone();
    let names_markers = !request.markers.is_empty();
    if names_markers {
        set_markers(&mut shares, request.markers)?;
    }
    ensure!(shares.is_team(), "name the markers, as in --markers a,b,c");
    for (given, marker) in request.moves {
        let students = &class.roster.students;
        let student =
            matching_student(given, students)?.with_context(|| unknown_student(given, students))?;
        let marker = shares.marker_named(marker)?.to_owned();
        shares.students.insert(student.clone(), marker);
        shares.moved.insert(student);
    }
    for (given, marker) in request.groups {
        let group = manual_group(&class.assignment, given)?;
        if marker.is_empty() {
            shares.groups.remove(&group);
        } else {
            let marker = shares.marker_named(marker)?.to_owned();
            shares.groups.insert(group, marker);
        }
    }
    let students: Vec<&str> = class
        .results
        .iter()
        .map(|result| result.student.as_str())
        .collect();
    deal(&mut shares, &students);
    if names_markers {
        even_out(&mut shares, &students, |student| class.has_marking(student));
    }
    Ok(shares)
}

/// Gives a marker to any students that a regrade has added, and moves nobody else.
pub fn add_newcomers(folder: &Path, record: &Record) -> Result<()> {
    let before = shares::read(folder)?;
    let mut shares = before.clone();
    let students: Vec<&str> = record
        .students
        .iter()
        .map(|graded| graded.student.id.as_str())
        .collect();
    deal(&mut shares, &students);
    if shares == before {
        Ok(())
    } else {
        shares::write(folder, shares)
    }
}

/// Replaces the list of markers. The students and groups of anyone who has left lose their marker.
fn set_markers(shares: &mut Shares, names: &[String]) -> Result<()> {
    let mut markers = Vec::new();
    let mut seen = HashSet::new();
    for name in names.iter().map(|name| name.trim()) {
        check_marker_name(name)?;
        let is_new = seen.insert(name.to_lowercase());
        ensure!(is_new, "the marker {} is named twice", quote(name));
        // A marker keeps the letter case of their old name, since it is also that of their folder.
        markers.push(shares.marker_named(name).unwrap_or(name).to_owned());
    }
    shares.students.retain(|_, marker| markers.contains(marker));
    shares.groups.retain(|_, marker| markers.contains(marker));
    shares
        .moved
        .retain(|student| shares.students.contains_key(student));
    shares.markers = markers;
    Ok(())
}

/// Finds the manual group that `given` names as `GROUP` or `PART/GROUP`, and returns the latter.
fn manual_group(assignment: &Assignment, given: &str) -> Result<String> {
    let mut all = Vec::new();
    for part in &assignment.config.parts {
        for group in part.groups.iter().filter(|group| group.manual) {
            all.push(group_path(part.id(), group.id()));
        }
    }
    let is_meant = |path: &&String| *path == given || path.ends_with(&format!("/{given}"));
    match all.iter().filter(is_meant).collect::<Vec<_>>()[..] {
        [path] => Ok(path.clone()),
        [] if all.is_empty() => bail!("{} has no manual group", assignment.name()),
        [] => bail!(
            "there is no manual group {}; there is {}",
            quote(given),
            all.join(", ")
        ),
        ref several => bail!(
            "several parts have a group {}; write it as {}",
            quote(given),
            several[0]
        ),
    }
}

/// Returns the students in a fixed shuffled order, because neighbours in the list often share a
/// section or a surname.
fn shuffled<'a>(students: &[&'a str]) -> Vec<&'a str> {
    let mut students = students.to_vec();
    students.sort_by_cached_key(|student| *blake3::hash(student.as_bytes()).as_bytes());
    students
}

/// Counts how many of `students` each marker has, in the order of the markers.
fn loads(shares: &Shares, students: &[&str]) -> Vec<usize> {
    let load = |marker: &String| {
        students
            .iter()
            .filter(|id| shares.marker_of(id) == Some(marker))
            .count()
    };
    shares.markers.iter().map(load).collect()
}

/// Returns the index of the marker with the fewest students.
fn lightest(loads: &[usize]) -> Option<usize> {
    (0..loads.len()).min_by_key(|&marker| loads[marker])
}

/// Gives each student who has no marker to the one with the fewest.
fn deal(shares: &mut Shares, students: &[&str]) {
    let mut loads = loads(shares, students);
    for student in shuffled(students) {
        if let (None, Some(marker)) = (shares.marker_of(student), lightest(&loads)) {
            shares
                .students
                .insert(student.to_owned(), shares.markers[marker].clone());
            loads[marker] += 1;
        }
    }
}

/// Moves students from larger shares to smaller ones. A student stays if their marking has begun,
/// or if they were given to their marker by name.
fn even_out(shares: &mut Shares, students: &[&str], is_begun: impl Fn(&str) -> bool) {
    let mut loads = loads(shares, students);
    let mut movable = vec![Vec::new(); loads.len()];
    for student in shuffled(students) {
        if shares.moved.contains(student) || is_begun(student) {
            continue;
        }
        let is_theirs = |marker: &String| shares.marker_of(student) == Some(marker);
        if let Some(marker) = shares.markers.iter().position(is_theirs) {
            movable[marker].push(student);
        }
    }
    loop {
        let givers = (0..loads.len()).filter(|&marker| !movable[marker].is_empty());
        let heaviest = givers.max_by_key(|&marker| loads[marker]);
        let (Some(from), Some(to)) = (heaviest, lightest(&loads)) else {
            return;
        };
        // Shares that differ by one student are as even as they can be.
        if loads[from] <= loads[to] + 1 {
            return;
        }
        let Some(student) = movable[from].pop() else {
            return;
        };
        let marker = shares.markers[to].clone();
        shares.students.insert(student.to_owned(), marker);
        loads[from] -= 1;
        loads[to] += 1;
    }
}
