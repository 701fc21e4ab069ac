//! The command line: it reads the arguments, and calls the function for the command that they name.

mod arguments;
mod ask;
mod author;
mod check;
mod class;
mod course;
mod doctor;
mod grading;
mod import;
mod init;
mod inspect;
mod marking;
mod merge;
mod output;
mod progress;
mod services;
mod sync;
mod verify;
mod watch;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use self::arguments::{CacheAction, Command};
use self::output::{Status, complain, say, tell};

/// Runs the `grader` command with this process's arguments.
pub fn run_grader() -> ExitCode {
    #[cfg(target_os = "linux")]
    crate::sandbox::serve_if_spawner();
    let command = Command::parse();
    let outcome = crate::sandbox::stop_on_interrupt().and_then(|()| run(command));
    if crate::sandbox::interrupted() {
        tell("Interrupted.\n");
        return ExitCode::from(Status::Interrupted as u8);
    }
    let status = match outcome {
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
        Command::Check(arguments) if arguments.watch => watch::run(&arguments)?,
        Command::Check(arguments) => return check::run(&arguments),
        Command::Class(arguments) => return class::run(&arguments),
        Command::Merge(arguments) => return merge::run(&arguments),
        Command::Course(arguments) => course::run(&arguments)?,
        Command::Verify(arguments) => return verify::run(&arguments),
        Command::Review(arguments) => marking::review(&arguments)?,
        Command::Assign(arguments) => marking::assign(&arguments)?,
        Command::Ask(arguments) => ask::run(&arguments)?,
        Command::Pull(arguments) => return sync::pull(&arguments),
        Command::Push(arguments) => return sync::push(&arguments),
        Command::Import(arguments) => author::import(&arguments)?,
        Command::Bundle {
            assignment,
            out,
            options,
        } => author::bundle(&assignment, &out, &options)?,
        Command::List { assignment } => inspect::list(assignment.as_deref())?,
        Command::Cases(arguments) => inspect::write_cases(&arguments)?,
        Command::Doctor {
            assignment,
            options,
        } => doctor::run(assignment.as_deref(), &options)?,
        Command::Cache { action } => match action {
            Some(CacheAction::Clear) => inspect::clear_cache()?,
            None => inspect::show_cache()?,
        },
        Command::Init {
            folder,
            from,
            language,
        } => author::init(&folder, from.as_deref(), language.as_deref())?,
        Command::Gradescope {
            assignment,
            out,
            grader,
            visibility,
        } => author::gradescope(&assignment, &out, grader, visibility)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "grader", &mut script);
            say(&String::from_utf8_lossy(&script))?;
        }
    }
    Ok(Status::Passed)
}
