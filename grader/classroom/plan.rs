//! The first step of a class run: who handed in what, and what the instructor asks for.
//!
//! A plan depends on no marks folder, so every shard of a class makes the same one.

use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::attempts::attempt::Route;
use super::choices::{Choices, Request};
use super::enrolment::Enrolment;
use super::owner::Owner;
use super::roster::{self, Roster};
use super::sources;
use crate::engine::ProgramLoader;
use crate::engine::prepare::PreparedAssignment;
use crate::formats::archive::Tree;
use crate::model::SETTINGS_FILE;
use crate::submission::Intake;
use crate::support::text::decode;

/// The submissions that a run was given.
pub struct Submissions<'a> {
    pub path: &'a Path,
    /// Executables are graded where a student has no source.
    pub takes_executables: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Plan<'a> {
    /// This is the text of `assignment.toml`.
    pub settings: String,
    pub owner: Owner,
    /// The roster has only the students of the download.
    pub roster: Roster<'a>,
    pub route: Route,
    pub enrolment: Option<Enrolment>,
    pub choices: Choices,
}

/// The submissions, opened, with the way in which their files are taken in.
pub struct Download<'a> {
    path: &'a Path,
    pub tree: Tree,
    pub intake: Intake<'a>,
}

impl<'a> Download<'a> {
    /// Opens the submissions for a run that writes to `out`.
    pub fn open(
        submissions: &Submissions<'a>,
        out: &Path,
        prepared: &'a PreparedAssignment<'_>,
        loader: ProgramLoader<'a>,
    ) -> Result<Self> {
        Ok(Self {
            path: submissions.path,
            tree: sources::download(submissions.path, out)?,
            intake: Intake {
                scratch: loader.sandbox.scratch(),
                types: &prepared.types,
                executables: submissions.takes_executables,
            },
        })
    }

    pub fn plan(
        &self,
        prepared: &PreparedAssignment<'_>,
        request: &Request<'_>,
    ) -> Result<Plan<'_>> {
        let assignment = prepared.assignment;
        let choices = Choices::read(request, assignment, self.intake)?;
        let gradebook = choices.parse_gradebook(assignment)?;
        let roster = roster::read(
            &self.tree,
            &assignment.config.part_ids(),
            &prepared.types.known,
            gradebook.as_ref(),
        );
        ensure!(
            !roster.students.is_empty(),
            "{} holds no submissions: it needs a folder, a zip or a file for each student",
            self.path.display()
        );
        Ok(Plan {
            settings: decode(&assignment.files[SETTINGS_FILE]).into_owned(),
            owner: Owner::of(assignment),
            roster,
            route: self.route()?,
            enrolment: Enrolment::of(&self.tree)?,
            choices,
        })
    }

    fn route(&self) -> Result<Route> {
        let path = std::path::absolute(self.path)?;
        let digest = blake3::hash(path.as_os_str().as_encoded_bytes());
        Ok(Route::Download(format!("{:.16}", digest.to_hex())))
    }
}
