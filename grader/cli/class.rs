//! The command `grader class`: it runs a class or one shard of it, and prints the summary.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;

use super::arguments::{Class, ClassOptions};
use super::grading::Grading;
use super::output::{Status, complain, say};
use super::progress::Bar;
use crate::builtins;
use crate::classroom::shard::grade::ShardRun;
use crate::classroom::shard::share::Share;
use crate::classroom::{self, Forget, Request, Submissions, Summary};
use crate::engine::Feedback;
use crate::model::shell_word;
use crate::render::github;
use crate::render::pages::Pages;
use crate::render::summary::{closing_summary, shard_summary};
use crate::render::terminal::{CAUTION, paint, paragraph};
use crate::support::text::count;

pub fn run(arguments: &Class) -> Result<Status> {
    match arguments.shard {
        Some(share) => run_shard(arguments, share),
        None => run_whole(arguments),
    }
}

fn run_whole(arguments: &Class) -> Result<Status> {
    let started = Instant::now();
    let request = request(&arguments.out, &arguments.class_options);
    let (summary, warnings) = grading(arguments).run(|prepared, loader| {
        let summary = classroom::run(
            prepared,
            loader,
            &lasting_place(&arguments.assignment.name)?,
            &submissions(arguments),
            &request,
            &Pages::new(prepared.assignment)?,
            &Bar::new()?,
        )?;
        Ok((summary, prepared.warnings.clone()))
    })?;
    let text = closing_summary(&summary, started.elapsed().as_secs_f64());
    close(text + &warning_lines(&warnings), &summary, &arguments.out)
}

fn run_shard(arguments: &Class, share: Share) -> Result<Status> {
    let started = Instant::now();
    let (summary, warnings) = grading(arguments).run(|prepared, loader| {
        let shard = ShardRun {
            share,
            assignment_place: &lasting_place(&arguments.assignment.name)?,
            submissions: &submissions(arguments),
            request: &request(&arguments.out, &arguments.class_options),
            progress: &Bar::new()?,
        };
        Ok((shard.run(prepared, loader)?, prepared.warnings.clone()))
    })?;

    let mut text = shard_summary(&summary, started.elapsed().as_secs_f64());
    text += &warning_lines(&warnings);
    text += &format!("Wrote the shard to {}\n", arguments.out.display());
    text += "When every shard is finished: grader merge DIR... --out DIR\n";
    say(&github::without_commands(text))?;
    let advice = "run this shard again, or merge it and see the attention list";
    Ok(status_of_run(summary.ungraded, advice))
}

/// Gives a run's status. If it has left any students `ungraded`, this says so, with the `advice`.
fn status_of_run(ungraded: usize, advice: &str) -> Status {
    if ungraded == 0 {
        return Status::Passed;
    }
    complain(&format!(
        "a fault of the grader left {} without a mark; {advice}",
        count(ungraded, "student")
    ));
    Status::Error
}

/// Names an assignment in a way that does not depend on the working folder.
fn lasting_place(name: &Path) -> Result<String> {
    let is_built_in = name.to_str().and_then(builtins::named).is_some();
    let place = if is_built_in || !name.exists() {
        name.to_owned()
    } else {
        std::path::absolute(name)?
    };
    Ok(place.to_string_lossy().into_owned())
}

fn grading(arguments: &Class) -> Grading<'_> {
    Grading {
        assignment: &arguments.assignment,
        options: &arguments.options,
        allows_incomplete_sandbox: arguments.allow_incomplete_sandbox,
        feedback: if arguments.marks_only {
            Feedback::MarksOnly
        } else {
            Feedback::Full
        },
    }
}

fn submissions(arguments: &Class) -> Submissions<'_> {
    Submissions {
        path: &arguments.submissions,
        takes_executables: arguments.executables,
    }
}

pub fn request<'a>(out: &'a Path, options: &'a ClassOptions) -> Request<'a> {
    Request {
        out,
        gradebook: options.gradebook.as_deref(),
        column: options.column.as_deref(),
        adjustments: options.adjustments.as_deref(),
        renamed_from: options.renamed_from.as_deref(),
        add: &options.add,
        compare_with: &options.compare_with,
        starter: &options.starter,
        similar_above: options.similar_above,
        forget: if options.forget_all {
            Forget::Everyone
        } else {
            Forget::Students(&options.forget)
        },
        reveals_hidden: options.reveal,
    }
}

pub fn warning_lines(warnings: &[String]) -> String {
    let line = |warning: &String| paint(CAUTION, paragraph("", warning));
    warnings.iter().map(line).collect()
}

/// Prints `text` and what was written to the marks folder `out`, and gives the run's status.
pub fn close(mut text: String, summary: &Summary, out: &Path) -> Result<Status> {
    text += &format!(
        "Wrote {} and feedback/ to {}\n",
        summary.written.join(", "),
        out.display()
    );
    text += &format!(
        "To read, comment and mark by hand: grader review {}\n",
        shell_word(&out.to_string_lossy())
    );
    say(&github::without_commands(text))?;
    Ok(status_of_run(summary.ungraded, "see the attention list"))
}
