//! From a class's record and the instructor's files to every output. `class` and `review` both end here.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;
use serde_json::json;

use super::adjust::{self, Marking};
use super::adjustments::Rulings;
use super::feedback_zip::{self, FEEDBACK_ZIP};
use super::roster::Roster;
use super::{PageWriter, attention, overview};
use crate::formats::adjustments::{self, Table};
use crate::formats::comments;
use crate::formats::gradebook::Gradebook;
use crate::formats::lms::Lms;
use crate::formats::output_folder::{OWN_FOLDER, OutputFolder};
use crate::formats::record::{Graded, Record, SEEN, Seen, Work, read_seen};
use crate::formats::results::{self, GRADES, RESULTS};
use crate::formats::roster::Student;
use crate::model::{Assignment, Attention, Comments, Marks, Origin, PlacedComment, StudentResult};
use crate::support::cache::Key;

pub const INDEX: &str = "index.html";
/// Follows a file's name in the attention list.
pub const IS_OUTDATED: &str = " is from an earlier run";
const ADJUSTMENTS: &str = "adjustments.csv";

pub struct Class {
    pub folder: PathBuf,
    pub record: Record,
    pub assignment: Assignment,
    pub roster: Roster<'static>,
    pub rulings: HashMap<String, Rulings>,
    pub comments: Comments,
    /// In the record's order.
    pub results: Vec<StudentResult>,
    pub attention: Vec<Attention>,
    /// As the outputs on disk have it, and as they should.
    pub(super) published: BTreeMap<String, Seen>,
    seen: BTreeMap<String, Seen>,
}

fn table_path(folder: &Path, named: Option<&Path>) -> PathBuf {
    named.map_or(folder.join(ADJUSTMENTS), Path::to_owned)
}

const UNUSABLE_TABLE: &str = "cannot use the adjustments (--adjustments names another file)";

pub fn check_table_layout(folder: &Path, named: Option<&Path>) -> Result<()> {
    adjustments::check_layout(&table_path(folder, named), named.is_some()).context(UNUSABLE_TABLE)
}

pub fn rulings(
    folder: &Path,
    named: Option<&Path>,
    assignment: &Assignment,
    students: &[Student<'_>],
) -> Result<HashMap<String, Rulings>> {
    let path = table_path(folder, named);
    let rulings = Table::read(&path, named.is_some(), assignment, students).and_then(|table| table.rulings());
    rulings.context(UNUSABLE_TABLE)
}

impl Class {
    pub fn new(folder: &Path, record: Record) -> Result<Self> {
        let mut class = Self {
            folder: folder.to_owned(),
            assignment: record.assignment()?,
            roster: record.roster(),
            record,
            rulings: HashMap::new(),
            comments: Comments::default(),
            results: Vec::new(),
            attention: Vec::new(),
            published: read_seen(folder),
            seen: BTreeMap::new(),
        };
        class.settle()?;
        Ok(class)
    }

    pub fn table_path(&self) -> PathBuf {
        table_path(&self.folder, self.record.adjustments_file.as_deref())
    }

    /// Works out every result anew from the instructor's files.
    pub(super) fn settle(&mut self) -> Result<()> {
        self.rulings = rulings(
            &self.folder,
            self.record.adjustments_file.as_deref(),
            &self.assignment,
            &self.roster.students,
        )?;
        self.comments = comments::read(&self.folder)?;
        let (mut comments, none) = (HashMap::<_, Vec<_>>::new(), Rulings::default());
        for place in &self.comments.uses {
            let comment = self.comments.comments[&place.comment].clone();
            comments.entry(&place.student).or_default().push(PlacedComment { place: place.clone(), comment });
        }
        let settle = |graded: &Graded| {
            let id = &graded.student.id;
            let marking = Marking {
                rulings: self.rulings.get(id).unwrap_or(&none),
                comments: comments.get(id).cloned().unwrap_or_default(),
                policy: self.assignment.config.late.as_ref(),
                flags_late_work: self.roster.lms.is_some_and(Lms::flags_late_work)
                    && graded.student.feedback_name.is_some(),
            };
            let result = adjust::result(graded, marking);
            let seen = self.see(graded, &result);
            (StudentResult { look_again: seen.look_again.clone(), ..result }, (id.clone(), seen))
        };
        (self.results, self.seen) = self.record.students.par_iter().map(settle).unzip();
        self.attention = self
            .record
            .attention
            .iter()
            .cloned()
            .chain(self.results.iter().flat_map(attention::of_student))
            .chain(attention::of_stray_comments(
                comments.keys().copied().filter(|id| !self.seen.contains_key(*id)),
            ))
            .collect();
        Ok(())
    }

    fn see(&self, graded: &Graded, result: &StudentResult) -> Seen {
        let by_hand: Vec<_> = result
            .adjustments
            .iter()
            .filter(|one| matches!(one.origin, Origin::Table | Origin::Manual))
            .collect();
        let places: Vec<_> = result.comments.iter().map(|one| &one.place).collect();
        let is_ticked = self.comments.reviewed.contains(&result.student);
        let is_marked = !by_hand.is_empty() || !places.is_empty() || is_ticked;
        let marking = is_marked.then(|| {
            format!("{:.16}", blake3::hash(json!([by_hand, places]).to_string().as_bytes()).to_hex())
        });
        // Marking that is new since the last outputs was done with today's work in view, unless that changed too.
        let look_again = self
            .published
            .get(&result.student)
            .filter(|before| before.marking.is_some() && is_marked)
            .and_then(|before| {
                let news = match (before.work != graded.work, before.score != graded.report.score) {
                    (true, _) => "This work was handed in again after you marked it".to_owned(),
                    (_, true) => format!(
                        "A regrade moved the grader's mark from {} to {} after you marked this",
                        Marks::shown(before.score),
                        Marks::shown(graded.report.score)
                    ),
                    _ => return before.look_again.clone().filter(|_| before.marking == marking),
                };
                Some(format!("{news}. Your marks and comments were kept; look at them again."))
            });
        let shown = json!([
            graded.digest,
            graded.work,
            result.name,
            result.late,
            result.timing,
            result.adjustments,
            result.comments
        ]);
        Seen {
            page: Key::new("page").and(shown.to_string()).hex(),
            marking,
            work: graded.work.clone(),
            score: graded.report.score,
            look_again,
        }
    }

    /// Whether the outputs on disk are out of date.
    pub(super) fn is_stale(&self) -> bool {
        self.seen != self.published
    }

    /// Returns the names of the files beside the pages.
    pub(super) fn publish(&mut self, outputs: OutputFolder, pages: &dyn PageWriter) -> Result<Vec<String>> {
        let write_page = |(graded, result): (&Graded, &StudentResult)| {
            let is_current = self
                .published
                .get(&result.student)
                .is_some_and(|before| before.page == self.seen[&result.student].page);
            if is_current && outputs.keep(&graded.page) {
                return Ok(());
            }
            outputs.stage(&graded.page, |file| {
                pages.student(file, result, &Work::read(outputs.path(), &graded.work)?)
            })
        };
        self.record.students.par_iter().zip(&self.results).try_for_each(write_page)?;

        let (mut written, mut remarks) = (Vec::from([GRADES, RESULTS, INDEX].map(str::to_owned)), Vec::new());
        let table = Some(self.table_path()).filter(|path| path.exists());
        remarks.extend(attention::of_unused_tables(outputs.adjustment_tables(), table.as_deref()));
        let gradebook = self.record.gradebook.as_ref().map(|file| Gradebook::parse(file, &self.assignment));
        let gradebook = gradebook.transpose()?;
        if let Some(gradebook) = &gradebook {
            let filled = gradebook.filled(&self.roster, &self.results, &mut remarks);
            outputs.stage(&gradebook.file_name, |file| Ok(file.write_all(&filled)?))?;
            written.push(gradebook.file_name.clone());
        }
        if self.roster.students.iter().any(|student| student.feedback_name.is_some()) {
            match outputs.ensure_ours(FEEDBACK_ZIP) {
                Ok(()) => {
                    let withheld = feedback_zip::withheld(&self.roster, gradebook.as_ref(), &mut remarks);
                    outputs.stage(FEEDBACK_ZIP, |file| {
                        feedback_zip::write(file, self, &withheld, &outputs, pages)
                    })?;
                    written.push(FEEDBACK_ZIP.to_owned());
                }
                Err(error) => remarks.push(Attention::general(format!("{error}."))),
            }
        }
        let outdated = outputs
            .outdated()
            .into_iter()
            .filter(|path| !written.contains(path) && !path.starts_with(OWN_FOLDER));
        remarks.extend(outdated.map(|path| {
            let remedy = if path == FEEDBACK_ZIP {
                "Do not upload it"
            } else {
                "Give --gradebook again before you upload it"
            };
            Attention::general(format!("{path}{IS_OUTDATED}. {remedy}."))
        }));
        self.attention.append(&mut remarks);
        self.attention.sort_by(|a, b| a.student.cmp(&b.student));

        let overview = overview::of(&self.results, &self.attention, &self.record.similar);
        let write = |path: &str| {
            outputs.stage(path, |file| match path {
                GRADES => results::write_grades(file, &self.assignment, &self.results),
                RESULTS => results::write_results(file, &self.results, &self.attention, &self.record),
                INDEX => pages.index(file, &overview),
                _ => Ok(serde_json::to_writer(file, &self.seen)?),
            })
        };
        [GRADES, RESULTS, INDEX, SEEN].into_par_iter().try_for_each(write)?;
        crate::sandbox::ensure_not_interrupted()?;
        outputs.commit()?;
        self.published = self.seen.clone();
        Ok(written)
    }
}
