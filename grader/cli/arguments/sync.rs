//! The arguments of `grader pull` and `grader push`.

use std::path::PathBuf;

use clap::Args;

#[derive(Args)]
pub struct Pull {
    /// The address of the assignment's page in Canvas or Moodle
    pub url: String,
    /// The folder for the submissions, which you then give to `grader class`
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    #[command(flatten)]
    pub connection: Connection,
}

#[derive(Args)]
pub struct Push {
    /// The folder that `grader class` wrote
    pub marks: PathBuf,
    /// The address of the assignment's page in Canvas or Moodle
    pub url: String,
    /// Send the changes, and not only show them
    #[arg(long)]
    pub yes: bool,
    /// Push only for this student; may be repeated
    #[arg(long, value_name = "ID")]
    pub student: Vec<String>,
    /// Replace the grade that someone entered for this student; may be repeated
    #[arg(long, value_name = "ID")]
    pub overwrite: Vec<String>,
    #[command(flatten)]
    pub connection: Connection,
}

#[derive(Args)]
pub struct Connection {
    /// Give a request up when the site has been silent for this long
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=3600))]
    pub timeout: u64,
}
