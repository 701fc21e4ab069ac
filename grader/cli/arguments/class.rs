//! The arguments of `grader class`, `grader merge` and `grader course`.

use std::path::PathBuf;

use clap::Args;

use super::common::{AssignmentChoice, Options};
use crate::classroom::shard::share::Share;

#[derive(Args)]
pub struct Class {
    #[command(flatten)]
    pub assignment: AssignmentChoice,
    /// A folder or a zip: a folder, zip or file for each student, or a download from Canvas, Moodle,
    /// Blackboard, Brightspace or Gradescope
    pub submissions: PathBuf,
    /// The folder for grades.csv, results.json, index.html and feedback/
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Grade only the Kth of N shares of the class, and write it to DIR for `grader merge`
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Share>,
    #[command(flatten)]
    pub class_options: ClassOptions,
    /// Grade executables where a student has no source
    #[arg(long)]
    pub executables: bool,
    /// Give the same marks sooner, without looking for the smallest input or the line of a mistake
    #[arg(long)]
    pub marks_only: bool,
    /// Grade although this machine lacks some protection (see `grader doctor`)
    #[arg(long)]
    pub allow_incomplete_sandbox: bool,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Args)]
pub struct Merge {
    /// The folders that `grader class --shard` wrote, all of them
    #[arg(value_name = "DIR", required = true)]
    pub shards: Vec<PathBuf>,
    /// The marks folder; its adjustments, comments and earlier attempts are kept
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    #[command(flatten)]
    pub class_options: ClassOptions,
    /// The assignment, for work in the marks folder that no shard has graded [default: where the shards found it]
    #[arg(long, value_name = "ASSIGNMENT")]
    pub assignment: Option<PathBuf>,
    /// Grade such work although this machine lacks some protection (see `grader doctor`)
    #[arg(long)]
    pub allow_incomplete_sandbox: bool,
    #[command(flatten)]
    pub options: Options,
}

// These are the options that `class` and `merge` share.
#[derive(Args)]
pub struct ClassOptions {
    /// Your Canvas, Moodle, Blackboard or Brightspace export, to be copied with the marks filled in
    #[arg(long, value_name = "FILE")]
    pub gradebook: Option<PathBuf>,
    /// The gradebook's column for these marks, by title or id
    #[arg(long, value_name = "TITLE", requires = "gradebook")]
    pub column: Option<String>,
    /// A CSV of student, mark or penalty, and reason; later runs remember it [default: DIR/adjustments.csv]
    #[arg(long, value_name = "FILE")]
    pub adjustments: Option<PathBuf>,
    /// Keep using DIR after the assignment was renamed from NAME; needed once
    #[arg(long, value_name = "NAME")]
    pub renamed_from: Option<String>,
    /// Add work that came some other way, as a file, a folder or a zip; later runs keep it
    #[arg(long, value_name = "STUDENT=PATH", value_parser = student_and_path)]
    pub add: Vec<(String, PathBuf)>,
    /// Forget this student's attempts that are not in these submissions; may be repeated
    #[arg(long, value_name = "STUDENT")]
    pub forget: Vec<String>,
    /// Forget every student and attempt that is not in these submissions
    #[arg(long, conflicts_with = "forget")]
    pub forget_all: bool,
    /// Show the hidden groups on the students' pages too
    #[arg(long)]
    pub reveal: bool,
    /// Also look for similar work in another class's submissions
    #[arg(long, value_name = "SUBMISSIONS")]
    pub compare_with: Vec<PathBuf>,
    /// Code that students were given, which does not count as similar [default: the assignment's starter/]
    #[arg(long, value_name = "PATH")]
    pub starter: Vec<PathBuf>,
    /// List every pair above this score, from 0 to 1 [default: those that stand out from this class]
    #[arg(long, value_name = "SCORE", value_parser = score)]
    pub similar_above: Option<f32>,
}

#[derive(Args)]
pub struct Course {
    /// The file that lists the assignments, their marks folders and the rules of the course
    #[arg(value_name = "COURSE.TOML")]
    pub settings: PathBuf,
    /// The folder for grades.csv, index.html and feedback/
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Your Canvas, Moodle, Blackboard or Brightspace export, to be copied with the totals filled in
    #[arg(long, value_name = "FILE")]
    pub gradebook: Option<PathBuf>,
    /// The gradebook's column for the totals, by title or id
    #[arg(long, value_name = "TITLE", requires = "gradebook")]
    pub column: Option<String>,
}

fn student_and_path(text: &str) -> Result<(String, PathBuf), &'static str> {
    text.split_once('=')
        .map(|(student, path)| (student.to_owned(), path.into()))
        .ok_or("write it as in student-a=emailed.zip")
}

fn score(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|score| (0.0..=1.0).contains(score))
        .ok_or("a score is from 0 to 1")
}
