//! A program to grade, and the services and settings with which any program is built and run.

use crate::languages::{Source, ToolchainFinder};
use crate::model::PartReport;
use crate::sandbox::{Executable, Sandbox};
use crate::support::cache::Cache;

#[derive(Clone)]
pub enum Program {
    Source(Source),
    /// A program that needs no build, with the path or the command that it was given as.
    Ready(String, Box<Executable>),
}

impl Program {
    pub fn ready(path: &str, executable: &Executable) -> Self {
        Self::Ready(path.to_owned(), Box::new(executable.clone()))
    }

    /// The path by which a report names the program.
    pub fn path(&self) -> &str {
        match self {
            Self::Source(source) => &source.own_files().next().unwrap_or(source.main()).path,
            Self::Ready(path, _) => path,
        }
    }

    pub fn source(&self) -> Option<&Source> {
        match self {
            Self::Source(source) => Some(source),
            Self::Ready(..) => None,
        }
    }
}

/// How much is done to explain a mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feedback {
    /// Each failure is told as it happened.
    MarksOnly,
    /// Each failure is also shrunk, and traced to a line.
    Full,
}

/// Builds programs, and gives each a runner. Its methods are in `load.rs`.
#[derive(Clone, Copy)]
pub struct ProgramLoader<'a> {
    pub sandbox: &'a dyn Sandbox,
    pub toolchains: &'a dyn ToolchainFinder,
    pub cache: &'a Cache,
    pub fast_paths: bool,
    pub feedback: Feedback,
    /// Whether to look for undefined behaviour in a program that passes every case, even where
    /// that takes a slow build.
    pub is_thorough: bool,
    /// This is called with a part's marks, if the slower search for its mistakes is still to come.
    pub on_marked: &'a (dyn Fn(&PartReport) + Sync),
}
