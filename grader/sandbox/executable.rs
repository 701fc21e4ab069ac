//! Something that can be run, and what it must be able to read.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::interface::Sandbox;
use super::job::{Extras, Forking, Job, Limits, Role, Streams};
use super::tools::{SYSTEM_PATH, find_program, installation};
use crate::model::{Files, Observation};

/// Our code inside a program reads its preamble from the file that this variable names, if it is set, and removes it.
const PREAMBLE_VARIABLE: &str = "FAIRDICE_PREAMBLE";
const PREAMBLE_FILE: &str = ".fairdice-preamble";

/// A program with all that is needed to start it. A `Job` is made from it for each run.
#[derive(Clone, Debug)]
pub struct Executable {
    pub path: PathBuf,
    pub args: Vec<OsString>,
    pub env: Vec<(String, OsString)>,
    pub readable: Vec<PathBuf>,
    pub listable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
    pub role: Role,
    /// The memory that the language's runtime takes, which does not count against the program.
    pub extra_memory_bytes: u64,
    pub extras: Extras,
    /// The orders for our code inside the program, which reads them before the program reads its input.
    pub preamble: Arc<[u8]>,
    /// The program was linked with our clock in place of the system's.
    pub has_fake_clock: bool,
    /// The streams for a run at which a person would type. A runtime that prompts on standard error at a terminal
    /// gets only a keyboard.
    pub terminal: Streams,
    /// These are added to `env` in such a run, so that a runtime with only a keyboard does not hold back its output.
    pub terminal_env: Vec<(String, OsString)>,
    /// This, `quick` and `batch` are the shortcuts for starting the program. Only a pass counts from any of them.
    pub forking: Forking,
    /// These are added to `env` only in a job that may be forked, so that a plain run never sees them.
    pub forking_env: Vec<(String, OsString)>,
    pub quick: Option<Box<Executable>>,
    pub batch: Option<Arc<dyn Batch>>,
    /// Keeps the folder of a program that is not in the cache, for as long as it is needed.
    pub _folder: Option<Arc<TempDir>>,
}

/// A quicker way to run many inputs, for a program that cannot tell it from being started for each.
pub trait Batch: std::fmt::Debug + Send + Sync {
    /// Runs as many of `inputs`, from the first on, as end well and far within `limits`, and returns what they gave.
    fn run(
        &self,
        sandbox: &dyn Sandbox,
        inputs: &[&[u8]],
        limits: Limits,
    ) -> Result<Vec<Observation>>;
}

impl Executable {
    pub fn at(path: PathBuf, role: Role) -> Self {
        Self {
            path,
            args: Vec::new(),
            env: Vec::new(),
            readable: Vec::new(),
            listable: Vec::new(),
            writable: Vec::new(),
            role,
            has_fake_clock: false,
            terminal: Streams::Terminal,
            terminal_env: Vec::new(),
            forking: Forking::Never,
            forking_env: Vec::new(),
            quick: None,
            batch: None,
            extra_memory_bytes: 0,
            extras: Extras::default(),
            preamble: Arc::default(),
            _folder: None,
        }
    }

    /// Makes an executable of a command as typed in `base`. The command runs in another folder, so the files that
    /// it names are made absolute.
    pub fn command(words: &[OsString], base: &Path) -> Result<Self> {
        let (name, args) = words.split_first().context("the command is empty")?;
        let path = find_program(name, base).with_context(|| {
            format!(
                "cannot run `{}`: there is no such executable",
                name.display()
            )
        })?;
        let mut program = Self::at(std::path::absolute(&path)?, Role::Command);
        program.readable = installation(&program.path);
        for arg in args {
            program.add_argument(arg, base)?;
        }
        Ok(program)
    }

    /// Adds an argument that was typed in `base`, and lets the program read the files that the argument names.
    fn add_argument(&mut self, arg: &OsStr, base: &Path) -> Result<()> {
        let text = arg.to_string_lossy();
        // A bare word such as `part1` is no path, even if a file has that name.
        if text.contains(['.', '/']) && base.join(arg).exists() {
            let path = std::path::absolute(base.join(arg))?;
            self.args.push(path.clone().into());
            self.readable.push(path);
            return Ok(());
        }
        // The argument may be a whole command line, as after `sh -c`.
        for word in shlex::split(&text).unwrap_or_default() {
            let path = PathBuf::from(word);
            if path.is_absolute() && path.is_file() {
                self.readable.push(path);
            }
        }
        self.args.push(arg.to_owned());
        Ok(())
    }

    pub fn can_fork(&self) -> bool {
        self.quick.is_some() || !matches!(self.forking, Forking::Never)
    }

    /// Makes a job that starts the program in the quickest way that it has.
    pub fn quick_job(&self, stdin: &[u8], limits: Limits) -> Job {
        let quickest = self.quick.as_deref().unwrap_or(self);
        let mut job = quickest.job(stdin, limits);
        job.forking = quickest.forking;
        job.env.extend_from_slice(&quickest.forking_env);
        job
    }

    /// Makes a job in which `stdin` is typed a line at a time.
    pub fn job_at_terminal(&self, stdin: &[u8], limits: Limits) -> Job {
        let mut job = Job {
            stdin: stdin.to_vec(),
            streams: self.terminal,
            ..self.job(stdin, limits)
        };
        job.env.extend_from_slice(&self.terminal_env);
        // A terminal carries only lines of text, so the preamble comes in a file.
        if !self.preamble.is_empty() {
            let preamble_file = (PREAMBLE_FILE.to_owned(), self.preamble.to_vec());
            job.extras.folder.add(Files::from([preamble_file]));
            job.env
                .push((PREAMBLE_VARIABLE.to_owned(), PREAMBLE_FILE.into()));
        }
        job
    }

    /// Builds the program's whole environment, which takes nothing from the grader's.
    fn environment(&self) -> Vec<(String, OsString)> {
        let mut env = Vec::new();
        for (name, value) in [("HOME", "."), ("TMPDIR", "."), ("LANG", "C.UTF-8")] {
            env.push((name.to_owned(), value.into()));
        }
        let sets_path = self.env.iter().any(|(name, _)| name == "PATH");
        if !sets_path {
            env.push(("PATH".to_owned(), self.search_path()));
        }
        env.extend_from_slice(&self.env);
        env
    }

    fn search_path(&self) -> OsString {
        let mut search_path = OsString::new();
        // An interpreter's launcher or a compiler's driver looks for its tools beside itself.
        if let Some(folder) = self.path.parent()
            && self.readable.iter().any(|path| path == folder)
        {
            search_path.push(folder);
            search_path.push(":");
        }
        search_path.push(SYSTEM_PATH);
        search_path
    }

    /// Makes a job for one plain run, in a fresh folder and a clean environment.
    pub fn job(&self, stdin: &[u8], limits: Limits) -> Job {
        Job {
            program: self.path.clone(),
            args: self.args.clone(),
            env: self.environment(),
            stdin: [&self.preamble, stdin].concat(),
            extras: self.extras.clone(),
            stdin_from: None,
            streams: Streams::Pipes,
            stops_when_waiting: false,
            forking: Forking::Never,
            folder: None,
            working: String::new(),
            readable: self.readable.clone(),
            listable: self.listable.clone(),
            writable: self.writable.clone(),
            screen: None,
            role: self.role,
            limits: Limits {
                memory_bytes: limits.memory_bytes + self.extra_memory_bytes,
                ..limits
            },
        }
    }
}
