//! The arguments of `grader check`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;

use super::common::{AssignmentChoice, Options};
use crate::model::Visibility;
use crate::render::Format;

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pub assignment: AssignmentChoice,
    /// Source files, executables, folders or zips
    #[arg(
        value_name = "PATH",
        required_unless_present = "command",
        conflicts_with = "command"
    )]
    pub paths: Vec<PathBuf>,
    /// Grade this part alone
    #[arg(long, value_name = "ID")]
    pub part: Option<String>,
    /// Grade this group of the part alone
    #[arg(long, value_name = "ID")]
    pub group: Option<String>,
    /// Try this one input in place of the cases; \n starts a new line
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub input: Option<String>,
    /// How to write the report
    #[arg(long, value_enum, default_value = "text")]
    pub format: Format,
    /// With --format gradescope, when students see their marks for hidden groups
    #[arg(long, value_enum, value_name = "WHEN", default_value = "hidden")]
    pub visibility: Visibility,
    /// Show the inputs and outputs of hidden groups
    #[arg(long)]
    pub show_hidden: bool,
    /// Refuse executables and scripts in other languages, as `class` does
    #[arg(long, conflicts_with = "command")]
    pub sources_only: bool,
    /// Check again whenever a file is saved, until Ctrl-C
    #[arg(long, conflicts_with = "command")]
    pub watch: bool,
    /// A command to grade in place of files
    #[arg(last = true)]
    pub command: Vec<OsString>,
    #[command(flatten)]
    pub options: Options,
}
