//! The one seam to the operating system: start a program under limits and measure it.
//!
//! Linux has the sandbox. Other systems get limits only.

mod conversation;
mod executable;
mod extras;
#[cfg(test)]
pub mod fake;
pub mod guards;
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
mod linux;
#[cfg(any(test, not(target_os = "linux")))]
#[allow(unsafe_code)]
mod portable;
mod system;
mod workspace;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

pub use self::conversation::Conversation;
pub use self::executable::{Batch, Executable, Forking, SYSTEM_PATH, find_program, installation};
pub use self::extras::Extras;
#[cfg(target_os = "linux")]
use self::linux::Launcher;
#[cfg(target_os = "linux")]
pub use self::linux::serve_if_spawner;
#[cfg(not(target_os = "linux"))]
use self::portable::Launcher;
pub use self::system::SystemSandbox;
use crate::model::Observation;

/// Runs programs. An error is always ours: what a program does wrong is in its observation.
pub trait Sandbox: Sync {
    fn run(&self, job: &Job) -> Result<Observation>;

    /// Runs `job` while the grader runs nothing else.
    fn run_alone(&self, job: &Job) -> Result<Observation>;

    /// Runs both at once, each reading what the other prints.
    fn converse(&self, _program: &Job, _partner: &Job) -> Result<Conversation> {
        anyhow::bail!("this sandbox runs one program at a time")
    }

    /// A folder that lasts as long as the sandbox.
    fn scratch(&self) -> &Path;

    fn protections(&self) -> Protections;

    /// Whether it can type a job's input a line at a time.
    fn has_terminal(&self) -> bool;

    /// For cache keys: all about it that can change what a program does.
    fn identity(&self) -> String;

    /// A new folder that is removed when dropped.
    fn folder(&self) -> Result<TempDir> {
        crate::support::paths::private_folder_in(self.scratch())
    }
}

/// Adds `more` to what is kept of a run's standard error. Of a long one that is the start and the end, since
/// runtimes put the cause of a crash in either.
fn keep_errors(kept: &mut Vec<u8>, more: &[u8]) {
    const START_BYTES: usize = 64 << 10;
    const END_BYTES: usize = 16 << 10;
    kept.extend_from_slice(more);
    if kept.len() > START_BYTES + END_BYTES {
        kept.drain(START_BYTES..kept.len() - END_BYTES);
    }
}

/// One program to run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub program: PathBuf,
    pub args: Vec<OsString>,
    /// The whole environment.
    pub env: Vec<(String, OsString)>,
    pub stdin: Vec<u8>,
    /// A named pipe to read in place of `stdin`. The output is then passed on as it comes.
    pub stdin_from: Option<PathBuf>,
    pub streams: Streams,
    pub forking: Forking,
    /// The place that it may write to. `None` is a fresh folder, emptied afterwards.
    pub folder: Option<PathBuf>,
    /// The subfolder of `folder` that it starts in.
    pub working: String,
    /// What may be read beside `program` and the system's libraries.
    pub readable: Vec<PathBuf>,
    /// Folders in which it may see the names.
    pub listable: Vec<PathBuf>,
    /// A tool's own cache, which it may change too.
    pub writable: Vec<PathBuf>,
    pub role: Role,
    pub limits: Limits,
    #[serde(skip)]
    pub extras: Extras,
}

/// What a program's input and output are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Streams {
    /// All its input is there from the start.
    Pipes,
    /// Each line is typed when the program asks for one.
    Terminal,
    /// As `Terminal`, with a pipe for its output.
    Keyboard,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// A program that we built.
    Program,
    /// An executable, an interpreter or a program with threads. It may read its own `/proc` entry.
    Command,
    /// As `Command`, with no cap on reserved memory: a sanitizer reserves terabytes.
    Sanitized,
    /// Also allowed the calls with which linkers make their output.
    Compiler,
    /// A shell command that builds and tests with whatever it likes, such as `make` and a sanitizer.
    Tools,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    pub cpu: Duration,
    /// Time on the clock, less the time spent waiting for a free core.
    pub wall: Duration,
    pub memory_bytes: u64,
    pub output_bytes: u64,
    pub file_bytes: u64,
}

/// Which guards hold for the programs that a `Launcher` starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Protections {
    /// Landlock.
    pub files: bool,
    /// The seccomp allow list.
    pub network: bool,
    /// The supervised system calls.
    pub processes: bool,
    /// Limits on memory and on files written.
    pub resources: bool,
    /// In place of Landlock, each program runs as a user of its own.
    pub users: bool,
}

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Makes Ctrl-C stop every running program and fail every later run, so that the command unwinds and
/// removes its temporary folder.
pub fn stop_on_interrupt() -> Result<()> {
    Ok(ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Ordering::SeqCst) {
            std::process::exit(130);
        }
        #[cfg(target_os = "linux")]
        linux::hang_up_on_all();
    })?)
}

pub fn interrupted() -> bool {
    INTERRUPTED.load(Ordering::SeqCst)
}

pub fn ensure_not_interrupted() -> Result<()> {
    ensure!(!interrupted(), "interrupted");
    Ok(())
}

pub fn make_executable(path: &Path) -> std::io::Result<()> {
    let permissions = std::fs::metadata(path)?.permissions();
    #[cfg(unix)]
    let permissions = {
        use std::os::unix::fs::PermissionsExt;
        std::fs::Permissions::from_mode(permissions.mode() | 0o500)
    };
    std::fs::set_permissions(path, permissions)
}

/// Blanks the value of `option` in this process's command line, which every user of the machine can read.
pub fn hide_argument(option: &str) {
    // Where the system does not let us, there is no other way to try.
    #[cfg(target_os = "linux")]
    let _ = linux::hide_argument(option);
    #[cfg(not(target_os = "linux"))]
    let _ = option;
}
