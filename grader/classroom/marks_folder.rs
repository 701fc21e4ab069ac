//! The marks folder while a run holds its lock: what the last run left there, and what this one may change.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::added::{self, AddedWork};
use super::choices::Choices;
use super::class::Class;
use super::earlier_run::{self, EarlierRun};
use super::gradebook::MatchedGradebook;
use super::grading::Progress;
use super::output_folder::{OutputFolder, USUAL_OUTPUTS, staff_path};
use super::owner::Owner;
use super::record::{RECORD, Record};
use super::roster::Roster;
use super::table_file::TableFile;
use super::team;
use crate::formats::archive::Tree;
use crate::formats::gradebook::Gradebook;
use crate::formats::student::{Student, Times};
use crate::formats::{comments, journal, shares};
use crate::model::{Assignment, Attention, CountingAttempt};

/// The locked output folder, with what the last run left in it.
pub struct MarksFolder<'a> {
    pub path: &'a Path,
    pub outputs: OutputFolder,
    pub earlier_run: EarlierRun,
    owner: Owner,
    /// This run or an earlier one was given this table with `--adjustments`.
    pub named_table: Option<PathBuf>,
}

impl<'a> MarksFolder<'a> {
    /// Locks the folder, and checks that it is this assignment's and that its marking can be read.
    pub fn open(
        path: &'a Path,
        owner: Owner,
        choices: &Choices,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let mut outputs = OutputFolder::open(path, || progress.waiting_for(path))?;
        let earlier_run = EarlierRun::read(path)?;
        owner.ensure_may_use(path, &earlier_run, choices.renamed_from.as_deref())?;
        if shares::read(path)?.is_team() {
            outputs.distrust_list();
        }
        outputs.recover_list(|| {
            earlier_run::files(path, earlier_run.record(), earlier_run.results.as_ref())
        });
        let named_table = match &choices.adjustments {
            Some(table) => Some(table.clone()),
            None => earlier_run.adjustments_file(&outputs),
        };
        let folder = Self {
            path,
            outputs,
            earlier_run,
            owner,
            named_table,
        };

        // A slip in any of these files should stop the run before anything is added or graded.
        folder.table_file().check_layout()?;
        comments::read(path)?;
        journal::read(path)?;
        Ok(folder)
    }

    pub fn table_file(&self) -> TableFile {
        TableFile::new(self.path, self.named_table.as_deref())
    }

    /// Copies in the work that `--add` names, and opens all the work that was ever added.
    pub fn add_work(
        &self,
        additions: &[AddedWork],
        roster: &Roster<'_>,
        gradebook: Option<&Gradebook>,
    ) -> Result<Tree> {
        for work in additions {
            work.add_to(self.path, roster, gradebook)?;
            // Added work stays even if this run goes no further, so the folder needs its owner now.
            self.owner.claim(self.path)?;
        }
        added::read(self.path)
    }

    /// Fails if an output would replace a file that the grader did not write.
    pub fn ensure_outputs_are_ours(
        &self,
        page_names: &[String],
        gradebook: Option<&Gradebook>,
    ) -> Result<()> {
        let mut paths = Vec::from(USUAL_OUTPUTS.map(str::to_owned));
        paths.extend(gradebook.map(|book| book.file_name.clone()));
        paths.extend_from_slice(page_names);
        paths.extend(page_names.iter().map(|page| staff_path(page)));
        for path in paths {
            self.outputs.ensure_ours(&path)?;
        }
        Ok(())
    }

    /// Reads the gradebook's times, by place in the roster. If it has none, the record must have them.
    pub fn times(
        &self,
        assignment: &Assignment,
        roster: &Roster<'_>,
        gradebook: Option<Gradebook>,
    ) -> Result<HashMap<usize, Times>> {
        let times = match gradebook {
            Some(book) if book.has_times() => MatchedGradebook::new(book, roster).times(),
            _ => HashMap::new(),
        };
        if assignment.config.late.is_some() && times.is_empty() {
            self.earlier_run
                .ensure_no_times_are_lost(self.path, &roster.students)?;
        }
        Ok(times)
    }

    /// Tells the instructor what this run does not carry over from the last one.
    pub fn flags(
        &self,
        choices: &Choices,
        assignment: &Assignment,
        departed: &[Student<'_>],
    ) -> Vec<Attention> {
        let mut texts = Vec::new();
        let last_record = self.earlier_run.record();
        if last_record.is_some_and(|record| record.reveals_hidden) && !choices.reveals_hidden {
            texts.push(
                "The students' pages showed the hidden groups, and now they do not. Add --reveal to show \
                 them again.",
            );
        }
        let may_miss_attempts =
            !departed.is_empty() || assignment.counting_attempt() == CountingAttempt::Best;
        if self.earlier_run.has_lost_its_record() && may_miss_attempts {
            texts.push(
                "The folder's record was damaged or missing, so the attempts of earlier downloads are \
                 forgotten. Grade those downloads again, the oldest first.",
            );
        }
        let flag = |text: &str| Attention::general(text.to_owned());
        texts.into_iter().map(flag).collect()
    }

    /// Works out the class's results from the new record.
    pub fn class_of(&self, record: Record) -> Result<Class> {
        team::assign::add_newcomers(self.path, &record)?;
        Class::new(self.path, record)
    }

    pub fn stage_record(&self, record: &Record) -> Result<()> {
        if let Some(table) = &self.named_table {
            self.outputs.remember_adjustments(table)?;
        }
        self.outputs.stage(RECORD, |file| record.write(file))?;
        self.owner.claim(self.path)
    }
}
