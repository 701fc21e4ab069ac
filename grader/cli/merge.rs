//! The command `grader merge`: it joins a class's shards in a marks folder, and prints the summary.

use std::time::Instant;

use anyhow::Result;

use super::arguments::{self, AssignmentChoice};
use super::class::{close, request, warning_lines};
use super::grading::Grading;
use super::output::Status;
use super::progress::Bar;
use super::services::thread_pool;
use crate::classroom::shard::merge::Merge;
use crate::classroom::shard::{LocalAssignment, Machine};
use crate::engine::ProgramLoader;
use crate::engine::prepare::PreparedAssignment;
use crate::render::pages::Pages;
use crate::render::summary::merge_summary;

pub fn run(arguments: &arguments::Merge) -> Result<Status> {
    let started = Instant::now();
    let summary = thread_pool(&arguments.options)?.install(|| {
        let merge = Merge {
            shards: &arguments.shards,
            request: &request(&arguments.out, &arguments.class_options),
            assignment_place: arguments.assignment.as_deref(),
            machine: &ThisMachine { arguments },
            progress: &Bar::new()?,
        };
        merge.run(Pages::new)
    })?;
    let text = merge_summary(&summary, started.elapsed().as_secs_f64());
    close(
        text + &warning_lines(&summary.warnings),
        &summary.class,
        &arguments.out,
    )
}

/// Runs programs as the merge's own options say. A shard never decides how far they are confined here.
struct ThisMachine<'a> {
    arguments: &'a arguments::Merge,
}

impl Machine for ThisMachine<'_> {
    fn with_assignment<T: Send>(
        &self,
        assignment: &LocalAssignment<'_>,
        work: impl FnOnce(&PreparedAssignment<'_>, ProgramLoader<'_>) -> Result<T> + Send,
    ) -> Result<T> {
        let choice = AssignmentChoice {
            name: assignment.place.to_owned(),
            seed: Some(assignment.seed),
        };
        let grading = Grading {
            assignment: &choice,
            options: &self.arguments.options,
            allows_incomplete_sandbox: self.arguments.allow_incomplete_sandbox,
            feedback: assignment.feedback,
        };
        grading.run(work)
    }
}
