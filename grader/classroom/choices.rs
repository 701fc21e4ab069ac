//! What the instructor asks of a run, beside the assignment and the download.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::added::AddedWork;
use super::attempts::remembered::Forget;
use super::sources;
use crate::formats::gradebook::{Gradebook, GradebookFile};
use crate::model::{Assignment, File};
use crate::submission::Intake;

/// The options that `class` and `merge` share, as they were typed.
pub struct Request<'a> {
    pub out: &'a Path,
    pub gradebook: Option<&'a Path>,
    pub column: Option<&'a str>,
    pub adjustments: Option<&'a Path>,
    /// The assignment had this name when `out` was last written.
    pub renamed_from: Option<&'a str>,
    /// This work came some other way than in the download. Each path follows its student.
    pub add: &'a [(String, PathBuf)],
    pub compare_with: &'a [PathBuf],
    pub starter: &'a [PathBuf],
    pub similar_above: Option<f32>,
    pub forget: Forget<'a>,
    /// The students' own pages show the hidden groups too.
    pub reveals_hidden: bool,
}

/// A request with the files that it names read in, so that a shard can carry it to another machine.
#[derive(Serialize, Deserialize)]
pub struct Choices {
    pub gradebook: Option<GradebookFile>,
    /// The table belongs to the marks folder and goes on changing, so only its absolute path is kept.
    pub adjustments: Option<PathBuf>,
    pub renamed_from: Option<String>,
    pub added: Vec<AddedWork>,
    /// This is other classes' work, each with a label.
    pub earlier_classes: Vec<(String, Vec<File>)>,
    pub starter: Vec<File>,
    pub similar_above: Option<f32>,
    /// These are ids or names, as the instructor typed them.
    pub forgotten: Vec<String>,
    pub forgets_everyone: bool,
    pub reveals_hidden: bool,
}

impl Choices {
    pub fn read(
        request: &Request<'_>,
        assignment: &Assignment,
        intake: Intake<'_>,
    ) -> Result<Self> {
        let gradebook = match request.gradebook {
            Some(path) => Some(GradebookFile::read(path, request.column)?),
            None => None,
        };
        let mut added = Vec::new();
        for (student, path) in request.add {
            added.push(AddedWork::read(student, path).context("--add")?);
        }
        let part_ids = assignment.config.part_ids();
        Ok(Self {
            gradebook,
            adjustments: request.adjustments.map(std::path::absolute).transpose()?,
            renamed_from: request.renamed_from.map(str::to_owned),
            added,
            earlier_classes: sources::earlier(request.compare_with, &part_ids, intake)?,
            starter: sources::starter(assignment, request.starter, intake)?,
            similar_above: request.similar_above,
            forgotten: match request.forget {
                Forget::Students(typed) => typed.to_vec(),
                Forget::Everyone => Vec::new(),
            },
            forgets_everyone: matches!(request.forget, Forget::Everyone),
            reveals_hidden: request.reveals_hidden,
        })
    }

    /// Takes in choices that were made `later`. A single value replaces ours, and a list adds to ours.
    pub fn extend(&mut self, later: Self) {
        self.gradebook = later.gradebook.or(self.gradebook.take());
        self.adjustments = later.adjustments.or(self.adjustments.take());
        self.renamed_from = later.renamed_from.or(self.renamed_from.take());
        self.similar_above = later.similar_above.or(self.similar_above);
        self.added.extend(later.added);
        self.starter.extend(later.starter);
        self.forgotten.extend(later.forgotten);
        self.forgets_everyone |= later.forgets_everyone;
        self.reveals_hidden |= later.reveals_hidden;
        // A class that both were given must be compared only once.
        for labelled_work in later.earlier_classes {
            if !self.earlier_classes.contains(&labelled_work) {
                self.earlier_classes.push(labelled_work);
            }
        }
    }

    pub fn forget(&self) -> Forget<'_> {
        if self.forgets_everyone {
            Forget::Everyone
        } else {
            Forget::Students(&self.forgotten)
        }
    }

    pub fn parse_gradebook(&self, assignment: &Assignment) -> Result<Option<Gradebook>> {
        let file = self.gradebook.as_ref();
        file.map(|file| Gradebook::parse(file, assignment))
            .transpose()
    }
}
