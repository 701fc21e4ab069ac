//! `grader class`, and its closing summary.

use std::time::Instant;

use anyhow::{Result, bail};

use super::arguments::Class;
use super::{Status, complain, say, with_exam};
use crate::class::{self, Summary};
use crate::render::github;
use crate::report::Marks;
use crate::terminal::{CAUTION, STRONG, paint, paragraph};
use crate::text::{count, one_line};

const ATTENTION_SHOWN: usize = 12;

pub fn run(arguments: &Class) -> Result<Status> {
    let started = Instant::now();
    let (summary, warnings) = with_exam(&arguments.subject, &arguments.options, |exam| {
        let warnings = exam.host.warnings();
        if let Some(warning) =
            warnings.first().filter(|_| !arguments.allow_incomplete_sandbox && !arguments.options.no_sandbox)
        {
            bail!(
                "{warning} To run a class's programs on this machine all the same, add --allow-incomplete-sandbox"
            );
        }
        Ok((class::run(exam, &arguments.request)?, warnings))
    })?;

    let mut text = closing_summary(&summary, started.elapsed().as_secs_f64());
    text.extend(warnings.iter().map(|warning| paint(CAUTION, paragraph("", warning))));
    text += &format!(
        "Wrote {} and feedback/ to {}\n",
        summary.written.join(", "),
        arguments.request.out.display()
    );
    say(&github::without_commands(text))?;
    if summary.ungraded > 0 {
        complain(&format!(
            "a fault of the grader left {} without a mark; see the attention list",
            count(summary.ungraded, "student")
        ));
        return Ok(Status::Error);
    }
    Ok(Status::Passed)
}

fn closing_summary(summary: &Summary, seconds: f64) -> String {
    let (marks, heading) = (&summary.marks, |text: String| paint(STRONG, text) + "\n");
    let unchanged = if summary.from_cache > 0 {
        format!(" ({} from the cache)", summary.from_cache)
    } else {
        String::new()
    };
    let mut text =
        heading(format!("Graded {} in {seconds:.1} s{unchanged}", count(summary.students, "student")));
    let [mean, median] = [marks.mean, marks.median].map(Marks::shown);
    text += &format!(
        "  Mean {mean}, median {median}, out of {}; {} with full marks, {} with zero\n",
        marks.most, marks.full, marks.zero
    );
    if summary.adjusted > 0 {
        text += &format!("  Adjustments apply to {}\n", count(summary.adjusted, "student"));
    }
    text.extend(summary.gradebook.iter().map(|words| format!("  {words}\n")));
    match &summary.changes {
        Some(changes) if changes.is_empty() => text += "  No mark changed since the last run\n",
        Some(changes) => {
            text += &heading(format!("Changed since the last run: {}", changes.len()));
            text.extend(changes.iter().map(|change| format!("  {change}\n")));
        }
        None => {}
    }
    if !summary.attention.is_empty() {
        text += &heading(format!("Needs attention: {}", summary.attention.len()));
    }
    for item in summary.attention.iter().take(ATTENTION_SHOWN) {
        let who = item.student.as_deref().map(|student| one_line(student) + ": ").unwrap_or_default();
        text += &paragraph("    ", &format!("{who}{}", item.text)).replacen("    ", "  - ", 1);
    }
    if summary.attention.len() > ATTENTION_SHOWN {
        text += &format!("  and {} more in index.html\n", summary.attention.len() - ATTENTION_SHOWN);
    }
    text
}
