//! The arguments of `grader review`, `grader assign` and `grader ask`.

use std::path::PathBuf;

use clap::Args;

use super::common::Options;

#[derive(Args)]
pub struct Review {
    /// The folder that `grader class` wrote
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
    /// Open on this marker's share, and keep the changes in their own files
    #[arg(long, value_name = "NAME")]
    pub marker: Option<String>,
    /// Hide the students' names from the start; they stay hidden until you show them
    #[arg(long)]
    pub blind: bool,
    /// The port on this machine; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub port: u16,
    /// Only print the address
    #[arg(long)]
    pub no_open: bool,
}

#[derive(Args)]
pub struct Assign {
    /// The folder that `grader class` wrote
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
    /// All the markers, with commas between; the class is shared evenly among them
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub markers: Vec<String>,
    /// Give one student to this marker
    #[arg(long = "move", value_name = "STUDENT=MARKER", value_parser = subject_and_marker)]
    pub moves: Vec<(String, String)>,
    /// Give a manual group to one marker for the whole class; GROUP= shares it out again
    #[arg(long = "group", value_name = "GROUP=MARKER", value_parser = subject_and_marker)]
    pub groups: Vec<(String, String)>,
}

#[derive(Args)]
pub struct Ask {
    /// The folder that `grader class` wrote
    #[arg(value_name = "MARKS")]
    pub folder: PathBuf,
    /// The page of questions to write
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// Ask only this student; may be repeated
    #[arg(long, value_name = "ID")]
    pub student: Vec<String>,
    /// Where the assignment is now [default: where it was when the class was graded]
    #[arg(long, value_name = "PATH")]
    pub assignment: Option<PathBuf>,
    /// Run the programs although this machine lacks some protection (see `grader doctor`)
    #[arg(long)]
    pub allow_incomplete_sandbox: bool,
    #[command(flatten)]
    pub options: Options,
}

fn subject_and_marker(text: &str) -> Result<(String, String), &'static str> {
    let (subject, marker) = text
        .rsplit_once('=')
        .ok_or("put = and the marker's name after it")?;
    Ok((subject.trim().to_owned(), marker.trim().to_owned()))
}
