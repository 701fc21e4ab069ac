//! What the sandbox is asked to run, and which protections it gives in return.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::model::Folder;

/// This variable holds the instructor's token for their learning platform. No job may inherit it.
pub const TOKEN_VARIABLE: &str = "GRADER_LMS_TOKEN";

pub(super) const NO_SCREEN_SERVER: &str = "Xvfb, which gives a program a screen, is not installed. Install it with `sudo apt install xvfb`";

/// One program to run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub program: PathBuf,
    pub args: Vec<OsString>,
    /// The program's whole environment; it inherits nothing on Linux.
    pub env: Vec<(String, OsString)>,
    pub stdin: Vec<u8>,
    /// A named pipe to read in place of `stdin`. The output is then passed on as it comes.
    pub stdin_from: Option<PathBuf>,
    pub streams: Streams,
    /// Whether a program at a terminal is stopped when it asks for more input than there is. It then
    /// counts as having exited with 0.
    pub stops_when_waiting: bool,
    pub forking: Forking,
    /// The folder that the program may write to. `None` means a fresh folder, emptied afterwards.
    pub folder: Option<PathBuf>,
    /// The subfolder of `folder` that the program starts in.
    pub working: String,
    /// What may be read beside `program` and the system's libraries.
    pub readable: Vec<PathBuf>,
    /// The folders whose file names the program may list.
    pub listable: Vec<PathBuf>,
    /// A tool's cache folders, which the program may change as well as `folder`.
    pub writable: Vec<PathBuf>,
    /// A program without this can open no window.
    pub screen: Option<Screen>,
    pub role: Role,
    pub limits: Limits,
    #[serde(skip)]
    pub extras: Extras,
}

/// A screen that one run has to itself. It is started only if the program asks for it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Screen {
    /// The path of Xvfb, if that is installed.
    pub server: Option<PathBuf>,
}

/// What a program's input and output are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Streams {
    /// The whole input is there from the start.
    Pipes,
    /// Each line is typed when the program asks for one.
    Terminal,
    /// The input is typed as for `Terminal`, but the output is a pipe.
    Keyboard,
}

/// What kind of program a job runs, which decides what the sandbox allows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// A program that we built.
    Program,
    /// An executable, an interpreter or a program with threads. It may read its own `/proc` entry.
    Command,
    /// As `Command`, with no cap on reserved memory: a sanitizer reserves terabytes.
    Sanitized,
    /// A compiler or a linker. It is also allowed the calls with which linkers make their output.
    Compiler,
    /// A shell command that builds and tests with whatever it likes, such as `make` and a sanitizer.
    Tools,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    pub cpu: Duration,
    /// The limit on the time on the clock, not counting time spent waiting for a free core.
    pub wall: Duration,
    pub memory_bytes: u64,
    pub output_bytes: u64,
    pub file_bytes: u64,
}

/// Which guards hold for the programs that a `Launcher` starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Protections {
    /// Landlock limits which files a program can read and change.
    pub files: bool,
    /// The seccomp allow list keeps a program from the network and from tracing.
    pub network: bool,
    /// The spawner decides the calls that fork, send signals or change file modes.
    pub processes: bool,
    /// The kernel limits a program's memory and the files that it writes.
    pub resources: bool,
    /// In place of Landlock, each program runs as a user of its own.
    pub users: bool,
}

/// Whether a program can be started once and fork for each case, as `linux/fork_server.rs` describes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Forking {
    Never,
    WithoutArguments,
    /// The program is an interpreter, and this many arguments are the same in every case. Those after them may differ.
    AfterArguments(usize),
}

/// What is prepared before a run and collected after it, whichever launcher starts the program.
#[derive(Clone, Debug, Default)]
pub struct Extras {
    /// The files that the program finds around it.
    pub folder: Folder,
    /// If this is set, the files that the program writes are read afterwards. The files named here are
    /// read even if the program leaves them alone.
    pub kept_files: Option<BTreeSet<String>>,
    /// What is written in these folders is a library's, and is not read afterwards.
    pub unkept_folders: &'static [&'static str],
    /// The output holds records from our code inside the program, which must be taken out.
    pub has_trailer: bool,
    /// The CPU time that an interpreter gets on top of the limit.
    pub runtime_cpu: Duration,
}

/// Whether programs are to be sandboxed, where the system can do that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Confinement {
    Sandbox,
    LimitsOnly,
}
