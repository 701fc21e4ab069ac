//! The arguments of `grader cases`, `grader import` and `grader verify`.

use std::path::PathBuf;

use clap::Args;

use super::common::{AssignmentChoice, Options};

#[derive(Args)]
pub struct Cases {
    #[command(flatten)]
    pub assignment: AssignmentChoice,
    /// The folder to write to
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Leave out the hidden groups, as in a copy for students
    #[arg(long)]
    pub visible_only: bool,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Args)]
pub struct Import {
    /// A folder, a zip, a notebook, or an autograding.json
    pub source: PathBuf,
    /// The folder to write to
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// The time limit for one case [default: the source's]
    #[arg(long, value_name = "N")]
    pub seconds: Option<f64>,
    /// Run a package's programs although this machine lacks some protection (see `grader doctor`)
    #[arg(long)]
    pub allow_incomplete_sandbox: bool,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Args)]
pub struct Verify {
    /// A built-in name, or a folder that holds assignment.toml
    pub assignment: PathBuf,
    /// Store the current inputs and expected outputs as the snapshot
    #[arg(long)]
    pub accept: bool,
    /// Also make small edits to the reference, and find the wrong ones that still earn full marks
    #[arg(long)]
    pub mutants: bool,
    /// Add the cases that would catch those edits to this group
    #[arg(long, value_name = "GROUP", requires = "mutants")]
    pub add_to: Option<String>,
    #[command(flatten)]
    pub options: Options,
}
