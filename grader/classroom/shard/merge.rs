//! `grader merge`: updating a marks folder as a single run would, with the reports that the shards have made.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::contents::WholeClass;
use super::examiner::{Machine, ShardExaminer};
use super::set::ShardSet;
use crate::assignment;
use crate::classroom::choices::{Choices, Request};
use crate::classroom::grading::Progress;
use crate::classroom::publish::PageWriter;
use crate::classroom::summary::Summary;
use crate::classroom::update::Update;
use crate::languages::FileTypes;
use crate::model::Assignment;
use crate::submission::Intake;
use crate::support::paths::private_folder_in;

pub struct Merge<'a, M> {
    pub shards: &'a [PathBuf],
    /// These options are taken together with those that the shards were given.
    pub request: &'a Request<'a>,
    /// Without this, the assignment is looked for where the first shard found it.
    pub assignment_place: Option<&'a Path>,
    pub machine: &'a M,
    pub progress: &'a dyn Progress,
}

pub struct MergeSummary {
    pub shards: usize,
    pub class: Summary,
    /// These say which protections the shards' machines lacked.
    pub warnings: Vec<String>,
}

impl<M: Machine> Merge<'_, M> {
    /// Checks the shards in full before it touches the marks folder.
    pub fn run<P: PageWriter>(
        &self,
        pages: impl FnOnce(&Assignment) -> Result<P>,
    ) -> Result<MergeSummary> {
        let shards = ShardSet::open(self.shards)?;
        let setup = shards.setup();
        let WholeClass {
            mut plan,
            assignment_place,
            expected_names,
        } = shards.whole_class()?;
        let assignment = assignment::of_settings(&plan.settings)?;

        let scratch = private_folder_in(&std::env::temp_dir())?;
        let types = FileTypes {
            expected_names,
            ..FileTypes::of(&assignment.config)?
        };
        let intake = Intake {
            scratch: scratch.path(),
            types: &types,
            executables: setup.takes_executables,
        };
        plan.choices
            .extend(Choices::read(self.request, &assignment, intake)?);

        let examiner = ShardExaminer {
            downloaded: shards.downloaded(plan.roster.attempts.len())?,
            added: shards.added(),
            setup: &setup,
            assignment_name: assignment.name(),
            assignment_place: self
                .assignment_place
                .unwrap_or(Path::new(&assignment_place)),
            intake,
            folder: self.request.out,
            machine: self.machine,
            progress: self.progress,
        };
        let update = Update {
            out: self.request.out,
            assignment: &assignment,
            assignment_place: &assignment_place,
            examiner: &examiner,
            cache: None,
            pages: &pages(&assignment)?,
            progress: self.progress,
        };
        Ok(MergeSummary {
            shards: shards.count(),
            class: update.run(plan)?,
            warnings: shards.warnings(),
        })
    }
}
