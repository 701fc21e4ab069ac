//! `grader class` on one machine: it makes the plan, and then grades while it updates the marks folder.

use anyhow::Result;

use super::attempts::examiner::LocalExaminer;
use super::choices::Request;
use super::grading::{CachedGrader, Progress};
use super::plan::{Download, Submissions};
use super::publish::PageWriter;
use super::summary::Summary;
use super::update::Update;
use crate::engine::ProgramLoader;
use crate::engine::prepare::PreparedAssignment;

/// Grades a class, stores its record, and writes every output.
pub fn run(
    prepared: &PreparedAssignment<'_>,
    loader: ProgramLoader<'_>,
    assignment_place: &str,
    submissions: &Submissions<'_>,
    request: &Request<'_>,
    pages: &dyn PageWriter,
    progress: &dyn Progress,
) -> Result<Summary> {
    let download = Download::open(submissions, request.out, prepared, loader)?;
    let plan = download.plan(prepared, request)?;
    let examiner = LocalExaminer {
        grader: &CachedGrader::new(prepared, loader),
        download: &download.tree,
        intake: download.intake,
        folder: request.out,
        progress,
    };
    let update = Update {
        out: request.out,
        assignment: prepared.assignment,
        assignment_place,
        examiner: &examiner,
        cache: Some(loader.cache),
        pages,
        progress,
    };
    update.run(plan)
}
