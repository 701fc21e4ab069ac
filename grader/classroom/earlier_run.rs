//! What a run takes over from the last one in the same folder.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::feedback_zip;
use super::output_folder::{FEEDBACK_ZIP, OutputFolder, USUAL_OUTPUTS, staff_path};
use super::record::{Graded, RECORD, Record, Stored};
use crate::formats::gradebook::{Gradebook, GradebookFile};
use crate::formats::results::Previous;
use crate::formats::student::Student;
use crate::model::Assignment;

pub struct EarlierRun {
    stored: Stored,
    pub results: Option<Previous>,
}

impl EarlierRun {
    pub fn read(folder: &Path) -> Result<Self> {
        Ok(Self {
            stored: Stored::read(folder)?,
            results: Previous::read(folder),
        })
    }

    pub fn record(&self) -> Option<&Record> {
        self.stored.record()
    }

    /// Lets go of the record, and hands over the results.
    pub fn keep_only_results(&mut self) -> Option<Previous> {
        self.stored = Stored::Nothing;
        self.results.take()
    }

    /// Finds the table that the last run was given. Any of the three files that say so may be lost.
    pub fn adjustments_file(&self, outputs: &OutputFolder) -> Option<PathBuf> {
        match (&self.results, self.record()) {
            (Some(results), _) => results.adjustments_file.clone(),
            (None, Some(record)) => record.adjustments_file.clone(),
            (None, None) => outputs.remembered_adjustments(),
        }
    }

    /// Gives the export that the last run filled in, if it still fits the assignment.
    /// Its copy would otherwise keep marks that no longer hold.
    pub fn gradebook(&self, assignment: &Assignment) -> Option<GradebookFile> {
        let file = self.record()?.gradebook.as_ref()?;
        match Gradebook::parse(file, assignment) {
            Ok(_) => Some(file.clone()),
            Err(_) => None,
        }
    }

    /// Brings `Record::earlier_gradebooks` up to date for a run that was given the export `newest`.
    pub fn earlier_gradebooks(
        &self,
        assignment: &Assignment,
        newest: Option<&Gradebook>,
    ) -> Vec<GradebookFile> {
        let Some(record) = self.record() else {
            return Vec::new();
        };
        let Some(newest) = newest else {
            return record.earlier_gradebooks.clone();
        };
        let mut listed: HashSet<String> = newest.enrolled().into_keys().collect();
        let mut kept = Vec::new();
        for file in record.gradebook.iter().chain(&record.earlier_gradebooks) {
            let Ok(book) = Gradebook::parse(file, assignment) else {
                continue;
            };
            let listed_before = listed.len();
            listed.extend(book.enrolled().into_keys());
            if listed.len() > listed_before {
                kept.push(file.clone());
            }
        }
        kept
    }

    /// Says whether the folder has been graded before, but has no record that can be read.
    pub fn has_lost_its_record(&self) -> bool {
        self.record().is_none() && self.results.is_some()
    }

    /// Lists everyone who was in the class once, and is not among `present`.
    pub fn departed(&self, present: &[Student<'_>]) -> Vec<Student<'static>> {
        let mut known = Vec::new();
        if let Some(record) = self.record() {
            known.extend(record.students.iter().map(|graded| graded.student.clone()));
            known.extend(record.departed.iter().cloned());
        }
        // The results still name them if the record is lost.
        let in_results = self.results.iter().flat_map(Previous::students);
        known.extend(in_results.map(|id| Student {
            id: id.to_owned(),
            ..Student::default()
        }));
        let mut ids: HashSet<String> = present.iter().map(|student| student.id.clone()).collect();
        known.retain(|student| ids.insert(student.id.clone()));
        known
    }

    /// Brings `Record::earlier_works` up to date, now that `students` have been graded.
    pub fn earlier_works(&self, students: &[Graded]) -> BTreeMap<String, Vec<String>> {
        let mut works = BTreeMap::new();
        if let Some(record) = self.record() {
            works = record.earlier_works.clone();
            let latest: HashMap<_, _> = students
                .iter()
                .map(|graded| (&graded.student.id, &graded.work))
                .collect();
            for old in &record.students {
                if latest.get(&old.student.id) != Some(&&old.work) {
                    add_works(&mut works, old);
                }
            }
        }
        for graded in students {
            if graded.has_rival_attempts() {
                add_works(&mut works, graded);
            }
        }
        works
    }

    /// Fails if the times of handing in were lost with a damaged record. Only a run whose gradebook
    /// gives no times relies on the record for them.
    pub fn ensure_no_times_are_lost(&self, folder: &Path, students: &[Student<'_>]) -> Result<()> {
        let is_damaged = matches!(self.stored, Stored::Damaged);
        let lacks_a_time = students.iter().any(|student| student.submitted.is_none());
        let had_times = self.results.as_ref().is_none_or(Previous::has_times);
        ensure!(
            !(is_damaged && lacks_a_time && had_times),
            "{} is damaged, and it held the times of handing in. Give Moodle's worksheet again with --gradebook, \
             or delete that file to go on without those times",
            folder.join(RECORD).display()
        );
        Ok(())
    }
}

/// Adds the names of a student's works to their list in `works`, unless they are there already.
fn add_works(works: &mut BTreeMap<String, Vec<String>>, graded: &Graded) {
    let known = works.entry(graded.student.id.clone()).or_default();
    for work in graded.works() {
        if !known.contains(work) {
            known.push(work.clone());
        }
    }
}

/// Lists the files in `folder` that its record or its results show to be ours.
pub fn files(folder: &Path, record: Option<&Record>, results: Option<&Previous>) -> Vec<String> {
    if record.is_none() && results.is_none() {
        return Vec::new();
    }
    let mut paths = Vec::from(USUAL_OUTPUTS.map(str::to_owned));
    if let Some(record) = record {
        for graded in &record.students {
            paths.push(graded.page.clone());
            paths.push(staff_path(&graded.page));
        }
        paths.extend(record.gradebook.as_ref().map(GradebookFile::name_of_copy));
    }
    if let Some(results) = results {
        paths.extend(results.pages().map(str::to_owned));
        // The copy of a gradebook that the last run was not given is named only here.
        let outdated = results.outdated().iter();
        paths.extend(
            outdated
                .filter(|path| path.starts_with("gradebook."))
                .cloned(),
        );
    }
    if feedback_zip::is_ours(folder) {
        paths.push(FEEDBACK_ZIP.to_owned());
    }
    paths
}
