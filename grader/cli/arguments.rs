//! The commands and their flags.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, Parser, Subcommand};

use crate::builtins;
use crate::classroom::shard::share::Share;
use crate::model::Visibility;
use crate::render::Format;
use crate::sandbox::Confinement;

/// Grades assignments in C, C++, Python, Java and more: one submission, or a whole class.
#[derive(Parser)]
#[command(name = "grader", version, max_term_width = 100)]
#[command(after_help = "Examples:
  grader check dice part1.cpp part2.cpp
  grader class dice submissions.zip --out marks")]
pub enum Command {
    /// Grade one submission
    #[command(
        after_help = "Exit status: 0 if all passed, 1 if something failed, 2 for a wrong call or a fault of the grader.

Examples:
  grader check dice part1.cpp part2.cpp
  grader check dice my-project/ --format json
  grader check dice part2.cpp --part part2 --input '2\\n6\\n0\\n6'
  grader check dice --part part1 -- python3 part1.py"
    )]
    Check(Check),

    /// Grade a class, from a download to the gradebook
    #[command(after_help = "Examples:
  grader class dice submissions.zip --out marks
  grader class dice submissions.zip --out marks --gradebook export.csv --column 'Lab 1'
  grader class dice submissions.zip --out marks --adjustments appeals.csv
  grader class dice submissions.zip --out shards/2 --shard 2/8")]
    Class(Class),
    /// Join the shards of a class that was graded on several machines
    #[command(after_help = "The options that the shards were given apply here too.

Examples:
  grader merge shards/* --out marks
  grader merge shards/* --out marks --gradebook export.csv --reveal")]
    Merge(Merge),
    /// Add a term's marks up to final grades
    #[command(after_help = "Examples:
  grader course course.toml --out final
  grader course course.toml --out final --gradebook export.csv --column 'Course total'")]
    Course(Course),
    /// Mark a graded class by hand, in your browser
    #[command(
        after_help = "Examples:\n  grader review marks\n  grader review marks --marker a --blind"
    )]
    Review(Review),
    /// Share a graded class out among its markers, or show how far they are
    #[command(after_help = "Examples:
  grader assign marks --markers a,b,c
  grader assign marks --move student-a=b --group style=c
  grader assign marks")]
    Assign(Assign),
    /// Write three questions about each student's own program, and a key, for an oral check
    #[command(
        after_help = "The key is written beside FILE, with -key added to its name.

Examples:
  grader ask marks --out questions.html
  grader ask marks --out questions.html --student student-a"
    )]
    Ask(Ask),
    /// Download an assignment's new submissions from Canvas or Moodle
    #[command(after_help = "The token comes from GRADER_LMS_TOKEN, or is asked for.

Example:
  grader pull https://canvas.example.edu/courses/12/assignments/345 --out submissions")]
    Pull(Pull),
    /// Send a graded class's marks and feedback to Canvas or Moodle
    #[command(after_help = "The token comes from GRADER_LMS_TOKEN, or is asked for.

Examples:
  grader push marks https://canvas.example.edu/courses/12/assignments/345
  grader push marks https://canvas.example.edu/courses/12/assignments/345 --student 1001 --yes")]
    Push(Push),

    /// Show the built-in assignments, or the groups of one assignment
    #[command(after_help = "Examples:\n  grader list\n  grader list dice")]
    List {
        /// A built-in name, or a folder that holds assignment.toml
        assignment: Option<PathBuf>,
    },

    /// Write out every case as DIR/PART/GROUP/CASE.in and .ans
    #[command(after_help = "Example:\n  grader cases dice --out dice-cases --seed 7")]
    Cases(Cases),

    /// Start a new assignment
    #[command(
        after_help = "Examples:\n  grader init lab2 --language python\n  grader init our-dice --from dice"
    )]
    Init {
        /// The folder to write to
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// Copy a built-in assignment to adjust
        #[arg(long, value_name = "NAME", value_parser = builtins::names())]
        from: Option<String>,
        /// The language of the students' programs [default: C or C++]
        #[arg(long, value_parser = PossibleValuesParser::new(builtins::starter_languages()), ignore_case = true, conflicts_with = "from")]
        language: Option<String>,
    },

    /// Make an assignment from a Kattis package, a GitHub Classroom autograding.json, or pairs of input and output
    #[command(
        after_help = "Examples:\n  grader import hello.zip --out hello\n  grader import .github/classroom/autograding.json --out lab2"
    )]
    Import(Import),
    /// Write one zip that students check their work with, without anything hidden
    #[command(after_help = "Example:\n  grader bundle lab2 --out lab2.zip")]
    Bundle {
        #[command(flatten)]
        assignment: AssignmentChoice,
        /// The zip to write
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
        #[command(flatten)]
        options: Options,
    },
    /// Prove an assignment's reference, example solutions and snapshot
    #[command(
        after_help = "Examples:\n  grader verify lab2\n  grader verify lab2 --accept\n  grader verify lab2 --mutants --add-to edges"
    )]
    Verify(Verify),

    /// Write an autograder zip for Gradescope
    #[command(after_help = "Example:\n  grader gradescope dice --out autograder.zip")]
    Gradescope {
        #[command(flatten)]
        assignment: AssignmentChoice,
        /// The zip to write
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
        /// The grader to pack, built for x86-64 Linux [default: this one]
        #[arg(long, value_name = "FILE")]
        grader: Option<PathBuf>,
        /// When students see their marks for hidden groups
        #[arg(long, value_enum, value_name = "WHEN", default_value = "hidden")]
        visibility: Visibility,
    },

    /// Show the compilers, and which protections hold on this machine
    #[command(after_help = "Examples:\n  grader doctor\n  CXX=clang++ grader doctor")]
    Doctor {
        /// Look only for what this assignment needs
        assignment: Option<PathBuf>,
        #[command(flatten)]
        options: Options,
    },

    /// Show the cache's place and size, or clear it
    #[command(
        after_help = "GRADER_CACHE_DIR moves the cache, and GRADER_CACHE_MIB sets its limit.

Examples:\n  grader cache\n  grader cache clear"
    )]
    Cache {
        #[command(subcommand)]
        action: Option<CacheAction>,
    },

    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  grader completions bash > ~/.local/share/bash-completion/completions/grader"
    )]
    Completions {
        /// The shell to write it for
        shell: clap_complete::Shell,
    },
}

#[derive(Subcommand)]
pub enum CacheAction {
    /// Remove every cached build and result
    #[command(after_help = "Example:\n  grader cache clear")]
    Clear,
}

#[derive(Args)]
pub struct AssignmentChoice {
    /// A built-in name (dice, rolling-dice, tug-of-war), a folder that holds assignment.toml, or a bundle
    #[arg(value_name = "ASSIGNMENT")]
    pub name: PathBuf,
    /// The seed of the generated cases and of random programs' clocks [default: the assignment's]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
}

impl AssignmentChoice {
    /// Chooses the assignment at `name`, with its own seed.
    pub fn named(name: impl Into<PathBuf>) -> Self {
        Self {
            name: name.into(),
            seed: None,
        }
    }
}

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

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Running programs")]
pub struct Options {
    /// Run at most N programs at once [default: the number of cores]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    pub jobs: Option<u16>,
    /// Let programs and the compiler read PATH too, such as an interpreter's folder
    #[arg(long, value_name = "PATH")]
    pub allow_read: Vec<PathBuf>,
    /// Turn the sandbox off; the limits on time, memory and output stay
    #[arg(long)]
    pub no_sandbox: bool,
    /// Use no precompiled header, static linking or shared interpreter, and let every timeout run on past the limit
    #[arg(long)]
    pub no_fast_paths: bool,
}

fn student_and_path(text: &str) -> Result<(String, PathBuf), &'static str> {
    text.split_once('=')
        .map(|(student, path)| (student.to_owned(), path.into()))
        .ok_or("write it as in student-a=emailed.zip")
}

fn subject_and_marker(text: &str) -> Result<(String, String), &'static str> {
    let (subject, marker) = text
        .rsplit_once('=')
        .ok_or("put = and the marker's name after it")?;
    Ok((subject.trim().to_owned(), marker.trim().to_owned()))
}

fn score(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|score| (0.0..=1.0).contains(score))
        .ok_or("a score is from 0 to 1")
}

impl Options {
    pub fn confinement(&self) -> Confinement {
        if self.no_sandbox {
            Confinement::LimitsOnly
        } else {
            Confinement::Sandbox
        }
    }
}
