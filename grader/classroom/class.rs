//! A graded class, with each student's result worked out from the record and everyone's marking.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::adjust::{self, Marking};
use super::attempts::choice;
use super::gradebook::MatchedGradebook;
use super::lateness::LateWork;
use super::record::{Graded, Record};
use super::roster::Roster;
use super::seen::{Seen, read_seen};
use super::table_file::{TableFile, UNUSABLE_TABLE};
use super::team::look_again;
use super::team::merged::Merged;
use super::team::words::Wording;
use super::{feedback_zip, follow, inputs};
use crate::formats::adjustments::{Rulings, Table};
use crate::formats::gradebook::Gradebook;
use crate::formats::lms::Lms;
use crate::formats::shares;
use crate::model::journal::digest;
use crate::model::{
    Assignment, AttemptResult, Attention, CommentUse, Marks, Part, PlacedComment, Shares,
    StudentResult,
};
use crate::support::cache::Key;
use crate::support::sync::Memo;
use crate::support::text::one_line;

/// A student's "place" is their index in the record, which is also that in the roster and the results.
pub struct Class {
    pub folder: PathBuf,
    pub record: Record,
    pub assignment: Assignment,
    pub roster: Roster<'static>,
    pub merged: Merged,
    pub shares: Shares,
    pub results: Vec<StudentResult>,
    pub attention: Vec<Attention>,
    pub(super) gradebook: Option<MatchedGradebook>,
    pub(super) zip: feedback_zip::Contents,
    /// The gradebook has these names for the students, by place.
    listed_names: HashMap<usize, String>,
    listed_ids: HashMap<usize, Vec<String>>,
    place_by_id: HashMap<String, usize>,
    /// This remembers where a comment on one work is in the work of a given name.
    followed: Memo<(CommentUse, String), CommentUse>,
    /// This is a digest of the files of marking, taken just before the results were worked out.
    pub(super) marking_files: String,
    /// The outputs on disk were made from this state of each student.
    pub(super) published: BTreeMap<String, Seen>,
    /// The outputs would be made from this state now.
    pub(super) seen: BTreeMap<String, Seen>,
}

impl Class {
    pub fn new(folder: &Path, record: Record) -> Result<Self> {
        let assignment = record.assignment()?;
        let roster = record.roster();
        let gradebook = match &record.gradebook {
            Some(file) => Some(MatchedGradebook::new(
                Gradebook::parse(file, &assignment)?,
                &roster,
            )),
            None => None,
        };
        let ids = roster.students.iter().map(|student| student.id.clone());
        let mut class = Self {
            folder: folder.to_owned(),
            listed_names: gradebook
                .as_ref()
                .map(MatchedGradebook::names)
                .unwrap_or_default(),
            listed_ids: gradebook
                .as_ref()
                .map(MatchedGradebook::other_ids)
                .unwrap_or_default(),
            place_by_id: ids.zip(0..).collect(),
            zip: feedback_zip::Contents::new(&roster, gradebook.as_ref()),
            gradebook,
            assignment,
            roster,
            record,
            merged: Merged::default(),
            shares: Shares::default(),
            results: Vec::new(),
            attention: Vec::new(),
            followed: Memo::default(),
            marking_files: String::new(),
            published: read_seen(folder),
            seen: BTreeMap::new(),
        };
        class.settle()?;
        Ok(class)
    }

    /// Opens the class that an earlier run graded into `folder`.
    pub fn read(folder: &Path) -> Result<Self> {
        Self::new(folder, Record::read(folder)?)
    }

    fn table_file(&self) -> TableFile {
        TableFile::new(&self.folder, self.record.adjustments_file.as_deref())
    }

    /// Gives the path of the adjustments, or that of the folder's copy where the table is not at hand.
    pub fn table_path(&self) -> PathBuf {
        self.table_file().path_at_hand(&self.folder)
    }

    /// Reads the adjustments. The table borrows its path, so the caller passes in `table_path`.
    pub(super) fn table<'a>(&'a self, path: &'a Path) -> Result<Table<'a>> {
        let presence = self.table_file().presence;
        Table::read(
            path,
            presence,
            &self.assignment,
            &self.roster.students,
            &self.record.departed,
        )
        .context(UNUSABLE_TABLE)
    }

    /// Lists the logins, numbers and addresses that the gradebook has for the student at `place`.
    pub fn listed_ids(&self, place: usize) -> &[String] {
        self.listed_ids.get(&place).map_or(&[], Vec::as_slice)
    }

    pub(super) fn place_of(&self, student: &str) -> Option<usize> {
        self.place_by_id.get(student).copied()
    }

    pub fn result_of(&self, student: &str) -> Option<&StudentResult> {
        self.results.get(self.place_of(student)?)
    }

    /// Says whether anyone has given the student a mark or a comment.
    pub(super) fn has_marking(&self, student: &str) -> bool {
        self.seen
            .get(student)
            .is_some_and(|seen| seen.marking.is_some())
    }

    /// Gives a digest that changes whenever the student's page does.
    pub(super) fn page_digest(&self, student: &str) -> &str {
        &self.seen[student].page
    }

    /// Gives the highest total that can be earned, with all extra credit.
    pub fn most_marks(&self) -> Marks {
        let parts = &self.assignment.config.parts;
        Marks(parts.iter().map(Part::most_points).sum())
    }

    pub fn wording(&self) -> Wording<'_> {
        Wording {
            report: &self.record.students[0].report,
            ledger: &self.merged.ledger,
            comments: &self.merged.comments,
        }
    }

    /// Says whether the outputs on disk are out of date.
    pub(super) fn is_stale(&self) -> bool {
        self.seen != self.published
    }

    /// Works out every result anew from the instructor's and the markers' files.
    pub(super) fn settle(&mut self) -> Result<()> {
        let shares = shares::read(&self.folder)?;
        let path = self.table_path();
        self.marking_files = inputs::digest_of_marking(&self.folder, &path)?;
        self.merged = Merged::read(&self.folder, &self.table(&path)?, &self.assignment)?;
        self.shares = shares;

        let mut uses_by_place = vec![Vec::new(); self.record.students.len()];
        for comment_use in &self.merged.comments.uses {
            if let Some(place) = self.place_of(&comment_use.student) {
                uses_by_place[place].push(comment_use);
            }
        }
        let students = uses_by_place.par_iter().enumerate();
        let attempts: Vec<_> = students
            .map(|(place, uses)| self.weigh_attempts(place, uses))
            .collect();
        for (graded, attempts) in self.record.students.iter_mut().zip(&attempts) {
            if let Some(best) = attempts.iter().position(|attempt| attempt.counts) {
                graded.count_attempt(best);
            }
        }
        let students = uses_by_place.par_iter().zip(attempts).enumerate();
        let settled: Vec<_> = students
            .map(|(place, (uses, attempts))| self.settle_student(place, uses, attempts))
            .collect();
        self.results.clear();
        self.seen.clear();
        for (result, seen) in settled {
            self.seen.insert(result.student.clone(), seen);
            self.results.push(result);
        }
        Ok(())
    }

    fn weigh_attempts(&self, place: usize, uses: &[&CommentUse]) -> Vec<AttemptResult> {
        let graded = &self.record.students[place];
        let no_rulings = Rulings::default();
        let rulings = self.merged.rulings.get(&graded.student.id);
        choice::weigh(
            graded,
            rulings.unwrap_or(&no_rulings),
            self.assignment.config.late.as_ref(),
            |rival, rulings| self.marked(rival, rulings, uses),
        )
    }

    /// Works out the result of the student at `place`, who has the comments in `uses`.
    fn settle_student(
        &self,
        place: usize,
        uses: &[&CommentUse],
        attempts: Vec<AttemptResult>,
    ) -> (StudentResult, Seen) {
        let graded = &self.record.students[place];
        let id = &graded.student.id;
        let no_rulings = Rulings::default();
        let rulings = self.merged.rulings.get(id).unwrap_or(&no_rulings);
        let mut result = self.marked(graded, &choice::rulings_for(graded, rulings), uses);
        let flags = choice::check_times(graded, rulings, &mut result);
        result.flags.extend(flags);
        result.attempts = attempts;
        result.reveals_hidden = self.record.reveals_hidden;
        result.marker = self.shares.marker_of(id).map(str::to_owned);
        result.rubric = self.merged.levels.get(id).cloned().unwrap_or_default();
        result.conflict = self
            .merged
            .unsettled_of(id)
            .iter()
            .any(|matter| matter.is_conflict);
        // The gradebook's name is better where the download has none or runs it together.
        if !result.name.contains(' ')
            && let Some(listed) = self.listed_names.get(&place)
        {
            result.shown_name = one_line(listed);
        }
        let seen = self.state_of(graded, &result);
        result.look_again = seen.look_again.clone();
        (result, seen)
    }

    /// Applies `rulings`, the comments in `uses` and the late policy to the attempt that counts in `graded`.
    fn marked(&self, graded: &Graded, rulings: &Rulings, uses: &[&CommentUse]) -> StudentResult {
        let unsettled = self.merged.unsettled_of(&graded.student.id);
        let marking = Marking {
            rulings,
            comments: without_twins(uses.iter().map(|original| self.placed(graded, original))),
            policy: self.assignment.config.late.as_ref(),
            late_work: self.late_work(graded),
            holds_total: unsettled.iter().any(|matter| matter.holds_total),
        };
        adjust::result(graded, marking)
    }

    fn late_work(&self, graded: &Graded) -> LateWork {
        let is_from_download = graded.student.feedback_name.is_some();
        if is_from_download && self.roster.lms.is_some_and(Lms::flags_late_work) {
            LateWork::IsFlagged
        } else {
            LateWork::IsNotFlagged
        }
    }

    /// Finds where a comment belongs in the work that counts.
    fn placed(&self, graded: &Graded, original: &CommentUse) -> PlacedComment {
        let is_on_latest = original.file.is_empty() || original.work == graded.work;
        let place = match self.record.earlier_works.get(&original.student) {
            Some(earlier) if !is_on_latest => {
                let key = (original.clone(), graded.work.clone());
                self.followed.get(key, || {
                    follow::to_latest(&self.folder, original, &graded.work, earlier)
                })
            }
            _ => original.clone(),
        };
        let comment = self.merged.comments.comments[&original.comment].clone();
        PlacedComment {
            place,
            original: original.clone(),
            comment,
        }
    }

    /// Sums up how things stand for a student, so that a later run can tell what has changed.
    fn state_of(&self, graded: &Graded, result: &StudentResult) -> Seen {
        let marking = look_again::marking_digest(result, &self.merged);
        let before = self.published.get(&result.student);
        let look_again = marking
            .as_ref()
            .and_then(|marking| look_again::sentence(graded, marking, &self.merged.ledger, before));
        Seen {
            page: digest_of_page(graded, result),
            marking,
            work: graded.work.clone(),
            score: graded.report.score,
            look_again,
            given_time: self.given_time(&result.student),
        }
    }

    /// Writes the time of handing in that the instructor has given for a student, if they have.
    fn given_time(&self, student: &str) -> Option<String> {
        let time = self.merged.rulings.get(student)?.submitted?;
        Some(choice::stored_time(time))
    }
}

/// Digests everything that a student's page shows.
fn digest_of_page(graded: &Graded, result: &StudentResult) -> String {
    let heading = (
        &result.shown_name,
        &result.marker,
        result.late,
        &result.timing,
        &result.attempts,
        result.reveals_hidden,
    );
    let by_hand = (
        &result.adjustments,
        &result.comments,
        &result.rubric,
        result.conflict,
    );
    let shown = digest(&(
        &graded.digest,
        &graded.work,
        heading,
        by_hand,
        result.report.score,
    ));
    Key::of_presentation("page").and(shown).hex()
}

/// Keeps one of the same comments on one line. Two markers may each have typed it, and it is given,
/// and paid for, only once.
fn without_twins(comments: impl Iterator<Item = PlacedComment>) -> Vec<PlacedComment> {
    let mut kept: Vec<PlacedComment> = Vec::new();
    for placed in comments {
        let is_twin = |other: &PlacedComment| {
            other.comment == placed.comment
                && other.place.file == placed.place.file
                && other.place.line == placed.place.line
        };
        if !kept.iter().any(is_twin) {
            kept.push(placed);
        }
    }
    kept
}
