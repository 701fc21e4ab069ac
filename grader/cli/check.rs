//! `grader check`.

use std::io::IsTerminal;

use anyhow::{Result, ensure};

use super::arguments::Check;
use super::output::{Status, complain, say, tell, warn};
use super::services::{sandbox_warning, with_assignment};
use crate::engine::prepare::PreparedAssignment;
use crate::engine::{ProgramLoader, grade};
use crate::model::{Ignored, Marks, Part, PartReport, Report, StudentReport, Verdict};
use crate::render::terminal::{FAINT, paint};
use crate::render::{Format, github, lines, render};
use crate::submission::{Intake, Submission};

pub fn run(arguments: &Check) -> Result<Status> {
    // Preparing the assignment already runs its programs, so this comes first.
    if let Some(warning) = sandbox_warning(&arguments.options)? {
        warn(&warning);
    }
    let report = with_assignment(
        &arguments.assignment,
        &arguments.options,
        |prepared, loader| grade_submission(prepared, loader, arguments),
    )?;
    let report = for_showing(report, arguments);

    say(&render(&report, arguments.format, arguments.visibility)?)?;
    if arguments.format == Format::Lines {
        tell(&lines::total(&report));
    }
    github::summarise_report(&report)?;
    let annotations = github::annotations(&report);
    if arguments.format == Format::Text {
        say(&annotations)?;
    } else {
        // Standard output must hold nothing but what a program reads.
        tell(&annotations);
    }
    Ok(status_of(&report, arguments.format))
}

/// Adds the commands that rerun each failure, and takes out what the reader may not see.
fn for_showing(mut report: Report, arguments: &Check) -> StudentReport {
    // No mark is set by hand here, so every sum that lacks a manual mark is withheld.
    report.withhold_pending(|_| false);
    let graded: Vec<_> = report
        .parts
        .iter()
        .flat_map(|part| part.files.clone())
        .collect();
    // Students read a platform's report. Any other is for the person who typed the seed.
    if let Some(seed) = arguments.assignment.seed
        && !matches!(arguments.format, Format::Gradescope | Format::Classroom50)
    {
        add_seed(&mut report, seed);
    }
    report.add_commands(&arguments.assignment.name.to_string_lossy(), |part| {
        program_words(arguments, part, &graded)
    });
    if arguments.show_hidden {
        report.with_hidden_shown()
    } else {
        report.for_student()
    }
}

/// Returns the exit status for `report`. A fault of the grader's is also told on standard error.
fn status_of(report: &StudentReport, format: Format) -> Status {
    let faulty = report
        .parts
        .iter()
        .find(|part| part.verdict == Verdict::GraderError);
    if let Some(part) = faulty {
        let is_on_screen = format == Format::Text && std::io::stdout().is_terminal();
        if is_on_screen {
            complain("the grader failed; see above");
        } else {
            complain(&part.notes.join("\n"));
        }
        return Status::Error;
    }
    if report.passed() {
        Status::Passed
    } else {
        Status::Failed
    }
}

/// Adds `--seed` to each command that makes its cases again.
fn add_seed(report: &mut Report, seed: u64) {
    let groups = report.parts.iter_mut().flat_map(|part| &mut part.groups);
    for failure in groups.filter_map(|group| group.failure.as_mut()) {
        if !failure.rerun_arguments.iter().any(|word| word == "--input") {
            failure
                .rerun_arguments
                .extend(["--seed".to_owned(), seed.to_string()]);
        }
    }
}

fn grade_submission(
    prepared: &mut PreparedAssignment<'_>,
    loader: ProgramLoader<'_>,
    arguments: &Check,
) -> Result<Report> {
    let assignment = prepared.assignment;
    let parts = &assignment.config.parts;
    let part = match (&arguments.part, parts.as_slice()) {
        (Some(id), _) => Some(assignment.part(id)?),
        (None, [only]) => Some(only),
        (None, _) => None,
    };
    let needs_part =
        !arguments.command.is_empty() || arguments.group.is_some() || arguments.input.is_some();
    ensure!(
        part.is_some() || !needs_part,
        "say which part this is for, as in --part {}",
        parts[0].id()
    );
    if let Some(part) = part {
        let input = arguments.input.as_deref().map(unescape);
        prepared.narrow(part, arguments.group.as_deref(), input.as_deref())?;
    }
    let intake = Intake {
        scratch: loader.sandbox.scratch(),
        types: &prepared.types,
        executables: !arguments.sources_only,
    };
    let submission = read_submission(intake, part, arguments)?;
    let mut loader = loader;
    if arguments.format == Format::Text && std::io::stderr().is_terminal() {
        loader.on_marked = &tell_marks_early;
    }
    Ok(grade(prepared, loader, &submission))
}

fn read_submission(
    intake: Intake<'_>,
    part: Option<&Part>,
    arguments: &Check,
) -> Result<Submission> {
    let mut submission = match part {
        Some(part) if !arguments.command.is_empty() => {
            Submission::of_command(&arguments.command, part.id())?
        }
        _ => Submission::of_paths(intake, &arguments.paths, part.map(Part::id))?,
    };
    if arguments.sources_only {
        // The intake takes any executable that is named on the command line, so those are refused here.
        for runnable in std::mem::take(&mut submission.executables) {
            let refusal = Ignored::refused(&runnable.path, "it is an executable, not source code");
            submission.refused_executables.push(refusal);
        }
    }
    Ok(submission)
}

/// Shows a part's marks to someone who is waiting, since what follows takes longer.
fn tell_marks_early(part: &PartReport) {
    let next_step = if part.verdict == Verdict::Accepted {
        "Checking for undefined behaviour"
    } else {
        "Looking for the mistakes"
    };
    let line = format!(
        "{}: {}/{}. {next_step}...",
        part.id,
        Marks::shown(part.score),
        part.max_score
    );
    tell(&format!("{}\n", paint(FAINT, line)));
}

/// Reads the text of `--input`, in which `\n` is a line break and `\\` a backslash.
fn unescape(text: &str) -> String {
    text.split(r"\\")
        .map(|piece| piece.replace(r"\n", "\n"))
        .collect::<Vec<_>>()
        .join("\\")
}

/// Returns the words that name this part's program on a command line. They are the words that were
/// typed, less the files that were `graded` for other parts.
fn program_words(arguments: &Check, part: &PartReport, graded: &[String]) -> Vec<String> {
    if !arguments.command.is_empty() {
        let mut words = vec!["--".to_owned()];
        for word in &arguments.command {
            words.push(word.to_string_lossy().into_owned());
        }
        return words;
    }
    let typed = arguments
        .paths
        .iter()
        .map(|path| path.to_string_lossy().replace('\\', "/"));
    typed
        .filter(|path| part.files.contains(path) || !graded.contains(path))
        .collect()
}
