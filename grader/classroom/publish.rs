//! Writing every output of a class. `grader class` and `grader review` both end here.

use std::io::Write;

use anyhow::Result;
use rayon::prelude::*;

use super::class::Class;
use super::feedback_zip::Feedback;
use super::marks_list::{MARKS_LIST, MarksList};
use super::output_folder::{
    FEEDBACK_ZIP, INDEX, OWN_FOLDER, OutputFolder, USUAL_OUTPUTS, staff_path,
};
use super::overview::{self, Overview};
use super::record::{Graded, RECORD, Work};
use super::seen::SEEN;
use super::table_file::COPY_OF_TABLE;
use super::{attention, earlier_run, gradebook};
use crate::formats::results::{self, GRADES, Previous, RESULTS, Results};
use crate::model::{Attention, StudentResult};
use crate::sandbox::ensure_not_interrupted;

/// Draws the pages, of which this layer knows nothing.
pub trait PageWriter: Sync {
    fn student(&self, file: &mut dyn Write, result: &StudentResult, work: &Work) -> Result<()>;

    /// Writes a student's page for the course's staff, with hidden failures in full.
    fn staff(&self, file: &mut dyn Write, result: &StudentResult, work: &Work) -> Result<()>;

    /// Gives a student's feedback as plain text, for a platform that cannot show a page.
    fn student_text(&self, result: &StudentResult, work: &Work) -> String;

    fn index(&self, file: &mut dyn Write, overview: &Overview<'_>) -> Result<()>;
}

/// A file about the whole class. These do not depend on each other, so they are written in parallel.
#[derive(Clone, Copy)]
enum ClassFile {
    Index,
    Grades,
    Seen,
    MarksList,
    Results,
    FeedbackZip,
}

impl Class {
    /// Writes the outputs of a class that an earlier run graded.
    pub(super) fn publish_again(
        &mut self,
        mut outputs: OutputFolder,
        pages: &dyn PageWriter,
    ) -> Result<()> {
        outputs.recover_list(|| {
            let results = Previous::read(&self.folder);
            earlier_run::files(&self.folder, Some(&self.record), results.as_ref())
        });
        self.publish(outputs, pages)?;
        Ok(())
    }

    /// Writes every output, and returns the names of those that are not students' pages.
    pub(super) fn publish(
        &mut self,
        outputs: OutputFolder,
        pages: &dyn PageWriter,
    ) -> Result<Vec<String>> {
        let students = self.record.students.par_iter().zip(&self.results);
        students
            .try_for_each(|(graded, result)| self.stage_pages(graded, result, &outputs, pages))?;
        self.stage_copy_of_table(&outputs)?;

        let mut written = Vec::from(USUAL_OUTPUTS.map(str::to_owned));
        let mut class_files = vec![
            ClassFile::Index,
            ClassFile::Grades,
            ClassFile::Seen,
            ClassFile::MarksList,
            ClassFile::Results,
        ];
        let mut flags = attention::of_marking(self);
        flags.extend(attention::of_unused_tables(
            outputs.adjustment_tables(),
            &self.table_path(),
        ));
        if let Some(matched) = &self.gradebook {
            let filled = gradebook::filled(matched, &self.roster, &self.results, &mut flags);
            let name = &matched.book.file_name;
            outputs.stage(name, |file| Ok(file.write_all(&filled)?))?;
            written.push(name.clone());
        }
        if self.platform_takes_feedback() {
            match outputs.ensure_ours(FEEDBACK_ZIP) {
                Ok(()) => {
                    flags.extend(self.zip.flags.iter().cloned());
                    written.push(FEEDBACK_ZIP.to_owned());
                    class_files.push(ClassFile::FeedbackZip);
                }
                Err(error) => flags.push(Attention::general(format!("{error}."))),
            }
        }
        let mut outdated = outputs.outdated();
        outdated.retain(|path| !written.contains(path) && !path.starts_with(OWN_FOLDER));
        flags.extend(
            outdated
                .iter()
                .map(|path| attention::of_outdated_file(path)),
        );
        flags.sort_by(|a, b| a.student.cmp(&b.student));
        self.attention = flags;

        class_files
            .into_par_iter()
            .try_for_each(|which| self.stage_class_file(which, &outdated, &outputs, pages))?;
        ensure_not_interrupted()?;
        outputs.commit()?;
        self.published = self.seen.clone();
        Ok(written)
    }

    /// Stages a student's page and, if they need one, the staff's. A page that is still right is kept.
    fn stage_pages(
        &self,
        graded: &Graded,
        result: &StudentResult,
        outputs: &OutputFolder,
        pages: &dyn PageWriter,
    ) -> Result<()> {
        let before = self.published.get(&result.student);
        let is_current =
            before.is_some_and(|before| before.page == self.page_digest(&result.student));
        let work = || Work::read(&self.folder, &graded.work);

        let is_kept = is_current && outputs.keep(&graded.page);
        if !is_kept {
            outputs.stage(&graded.page, |file| pages.student(file, result, &work()?))?;
        }
        if result.has_hidden_failure() {
            let staff_page = staff_path(&graded.page);
            let is_kept = is_current && outputs.keep(&staff_page);
            if !is_kept {
                outputs.stage(&staff_page, |file| pages.staff(file, result, &work()?))?;
            }
        }
        Ok(())
    }

    fn stage_copy_of_table(&self, outputs: &OutputFolder) -> Result<()> {
        if let Some(named) = &self.record.adjustments_file
            && named.exists()
            && self.shares.is_team()
        {
            outputs.stage(COPY_OF_TABLE, |file| {
                let table = std::fs::read(named)?;
                Ok(file.write_all(&table)?)
            })?;
        }
        Ok(())
    }

    fn platform_takes_feedback(&self) -> bool {
        self.roster
            .students
            .iter()
            .any(|student| student.feedback_name.is_some())
    }

    fn stage_class_file(
        &self,
        which: ClassFile,
        outdated: &[String],
        outputs: &OutputFolder,
        pages: &dyn PageWriter,
    ) -> Result<()> {
        match which {
            ClassFile::Index => outputs.stage(INDEX, |file| pages.index(file, &overview::of(self))),
            ClassFile::Grades => outputs.stage(GRADES, |file| {
                results::write_grades(file, &self.assignment, &self.results)
            }),
            ClassFile::Seen => {
                outputs.stage(SEEN, |file| Ok(serde_json::to_writer(file, &self.seen)?))
            }
            ClassFile::MarksList => {
                let record = outputs.read(RECORD)?;
                outputs.stage(MARKS_LIST, |file| MarksList::write(file, self, &record))
            }
            ClassFile::Results => {
                let results = Results {
                    adjustments_file: self.record.adjustments_file.as_deref(),
                    attention: &self.attention,
                    outdated,
                    submissions: &self.results,
                    similar: &self.record.similar,
                };
                outputs.stage(RESULTS, |file| results.write(file))
            }
            ClassFile::FeedbackZip => outputs.stage_seekable(FEEDBACK_ZIP, |file| {
                let read = |feedback: &Feedback<'_>| self.feedback_bytes(feedback, outputs, pages);
                self.zip.write(file, &self.final_feedback(), read)
            }),
        }
    }

    /// Lists the feedback that can be uploaded. A student whose mark is not final has none.
    fn final_feedback(&self) -> Vec<Feedback<'_>> {
        let mut all = Vec::new();
        for (place, graded) in self.record.students.iter().enumerate() {
            if let Some(name) = &graded.student.feedback_name
                && self.results[place].report.score.is_some()
            {
                let digest = self.page_digest(&graded.student.id);
                all.push(Feedback {
                    place,
                    name,
                    digest,
                });
            }
        }
        all
    }

    /// Gives a student's page, or its plain text if the platform wants that.
    fn feedback_bytes(
        &self,
        feedback: &Feedback<'_>,
        outputs: &OutputFolder,
        pages: &dyn PageWriter,
    ) -> Result<Vec<u8>> {
        let graded = &self.record.students[feedback.place];
        if feedback.is_page() {
            return outputs.read(&graded.page);
        }
        let work = Work::read(&self.folder, &graded.work)?;
        Ok(pages
            .student_text(&self.results[feedback.place], &work)
            .into_bytes())
    }
}
