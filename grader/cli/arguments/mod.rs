//! The commands and their flags. The doc comments on these types and their fields are the text of `--help`.

mod author;
mod check;
mod class;
mod common;
mod marking;
mod sync;

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Parser, Subcommand};

use crate::builtins;
use crate::model::Visibility;

pub use self::author::{Cases, Import, Verify};
pub use self::check::Check;
pub use self::class::{Class, ClassOptions, Course, Merge};
pub use self::common::{AssignmentChoice, Options};
pub use self::marking::{Ask, Assign, Review};
pub use self::sync::{Connection, Pull, Push};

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

    /// Make an assignment from a Kattis package, GitHub Classroom, check50, nbgrader, Otter, or pairs of input and output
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
