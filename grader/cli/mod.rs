//! The command line: one function for each command, and the exit statuses.

mod arguments;
mod author;
mod check;
mod class;
mod inspect;

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser};

use self::arguments::{Command, Subject};
use crate::assignment::Assignment;
use crate::exam::Exam;
use crate::host::{Host, Options};
use crate::render::github;
use crate::terminal::{BAD, paint};
use crate::text::printable;

#[derive(Clone, Copy)]
enum Status {
    Passed = 0,
    Failed = 1,
    /// A wrong call, unreadable input, or a fault of the grader's own.
    Error = 2,
    Interrupted = 130,
}

/// Runs the `grader` command with this process's arguments.
pub fn run_grader() -> ExitCode {
    #[cfg(target_os = "linux")]
    crate::os::serve_if_spawner();
    let command = Command::parse();
    let status = match crate::os::stop_on_interrupt().and_then(|()| run(command)) {
        _ if crate::os::interrupted() => {
            let _ = writeln!(anstream::stderr(), "Interrupted.");
            Status::Interrupted
        }
        Ok(status) => status,
        Err(error) => {
            complain(&format!("{error:#}"));
            Status::Error
        }
    };
    ExitCode::from(status as u8)
}

fn run(command: Command) -> Result<Status> {
    match command {
        Command::Check(arguments) => return check::run(&arguments),
        Command::Class(arguments) => return class::run(&arguments),
        Command::Verify { assignment, accept, options } => {
            return author::verify(Subject { assignment, seed: None }, accept, &options);
        }
        Command::List { assignment } => inspect::list(assignment)?,
        Command::Cases { subject, out, options } => {
            with_exam(&subject, &options, |exam| inspect::write_cases(exam, &out))?
        }
        Command::Doctor { options } => inspect::doctor(&options)?,
        Command::Cache { action } => inspect::cache(action.is_some())?,
        Command::Init { folder, from } => author::init(&folder, from.as_deref())?,
        Command::Gradescope { subject, out, grader } => author::gradescope(&subject, &out, grader)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "grader", &mut script);
            say(&String::from_utf8_lossy(&script))?;
        }
    }
    Ok(Status::Passed)
}

/// Prepares the assignment and runs `work` on the pool of threads. Temporary files go when it returns.
fn with_exam<T: Send>(
    subject: &Subject,
    options: &Options,
    work: impl FnOnce(&mut Exam<'_>) -> Result<T> + Send,
) -> Result<T> {
    let assignment = Assignment::load(&subject.assignment)?;
    let host = Host::start(options)?;
    // A thread that waits for another takes on more work meanwhile, which can nest deeply.
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(options.jobs.map_or(0, usize::from))
        .stack_size(64 << 20)
        .build()?;
    pool.install(|| work(&mut Exam::prepare(&host, &assignment, subject.seed)?))
}

/// Writes a result, in colour if that is wanted. A reader that has gone is no error.
fn say(text: &str) -> Result<()> {
    crate::os::ensure_not_interrupted()?;
    let mut stdout = anstream::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot write the result")
        }
        _ => Ok(()),
    }
}

fn complain(message: &str) {
    let _ = write!(
        anstream::stderr(),
        "{}",
        github::without_commands(format!("{} {}\n", paint(BAD.bold(), "error:"), printable(message)))
    );
}
