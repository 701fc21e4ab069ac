//! Finding the real interpreter, and what it must be able to read.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::languages::installer;
use crate::sandbox::{Executable, Role, Streams, find_program, installation};
use crate::support::text::excerpt;

const PROBE: &str = include_str!("runtime/probe.py");
/// The commands to try, in order. On Windows, `python3` often only opens the Microsoft Store.
const NAMES: &[&str] = if cfg!(windows) {
    &["py", "python", "python3"]
} else {
    &["python3", "python"]
};
/// The memory and the time that the interpreter takes for itself.
const OWN_MEMORY_BYTES: u64 = 32 << 20;
const OWN_CPU: Duration = Duration::from_millis(100);

const MAX_QUOTED_BYTES: usize = 300;
/// These variables make every run alike, and keep libraries from starting threads or opening windows.
const ENVIRONMENT: [(&str, &str); 7] = [
    // The home folder is the student's, and a fork server that others use must run nothing from there.
    ("PYTHONNOUSERSITE", "1"),
    ("PYTHONHASHSEED", "0"),
    ("PYTHONUTF8", "1"),
    ("PYTHONDONTWRITEBYTECODE", "1"),
    ("OMP_NUM_THREADS", "1"),
    ("OPENBLAS_NUM_THREADS", "1"),
    ("MPLBACKEND", "Agg"),
];

/// An interpreter, as `runtime/probe.py` describes it.
#[derive(Debug, Deserialize)]
pub struct Interpreter {
    pub executable: PathBuf,
    pub version: String,
    /// The folders of its libraries and packages.
    folders: Vec<PathBuf>,
    /// The user's own packages, which it would look for in a home folder that programs do not have.
    user_site: Option<PathBuf>,
    pub has_pytest: bool,
}

impl Interpreter {
    /// `chosen` is a command, or the folder of a virtual environment.
    pub fn find(chosen: Option<&str>, base: &Path) -> Result<Self> {
        let install = format!(
            "Install Python 3.8 or later with `{}`",
            installer("python3", "brew install python", "Python.Python.3.13")
        );
        let path = match chosen {
            Some(name) => chosen_path(name, base).with_context(|| {
                format!("the assignment's `python` is `{name}`, which is neither a command nor a virtual environment here")
            })?,
            None => {
                let usual = NAMES.iter().find_map(|name| find_program(name, base));
                usual.with_context(|| format!("no `python3` was found. {install}"))?
            }
        };
        // The probe runs outside the sandbox, since the command may be a version manager's script that needs the user's settings.
        let probe = std::process::Command::new(&path)
            .args(["-E", "-c", PROBE])
            .stdin(std::process::Stdio::null())
            .output()
            .with_context(|| format!("cannot run {}", path.display()))?;
        serde_json::from_slice(&probe.stdout).ok().with_context(|| {
            let cause = excerpt(&probe.stderr, MAX_QUOTED_BYTES);
            format!(
                "{} does not work: {}. {install}",
                path.display(),
                cause.trim()
            )
        })
    }

    /// A text that changes when a package is installed or removed.
    pub fn identity(&self) -> String {
        let last_change = |folder| fs::metadata(folder).ok()?.modified().ok();
        let changes: Vec<_> = self.folders.iter().map(last_change).collect();
        format!("{self:?} {changes:?}")
    }

    /// The folders in which Jupyter, if it is installed with this interpreter, keeps its kernels and its settings.
    pub fn jupyter_folders(&self) -> Vec<PathBuf> {
        let Some(prefix) = self.executable.ancestors().nth(2) else {
            return Vec::new();
        };
        vec![prefix.join("share/jupyter"), prefix.join("etc/jupyter")]
    }

    /// The interpreter as the sandbox runs it, with no arguments yet.
    pub fn executable(&self) -> Executable {
        let mut python = Executable::at(self.executable.clone(), Role::Command);
        for (name, value) in ENVIRONMENT {
            python.env.push((name.to_owned(), value.into()));
        }
        if let Some(site) = &self.user_site {
            python.env.push(("PYTHONPATH".into(), site.into()));
        }
        python.readable = [installation(&self.executable), self.folders.clone()].concat();
        python.extra_memory_bytes = OWN_MEMORY_BYTES;
        python.extras.runtime_cpu = OWN_CPU;
        // At a whole terminal, `input` would write its prompt to standard error.
        python.terminal = Streams::Keyboard;
        python.terminal_env = vec![unbuffered()];
        python
    }
}

/// The interpreter of the virtual environment `name`, or else the command `name`.
fn chosen_path(name: &str, base: &Path) -> Option<PathBuf> {
    for inside in ["bin/python3", "bin/python", "Scripts/python.exe"] {
        let path = base.join(name).join(inside);
        if path.is_file() {
            return Some(path);
        }
    }
    find_program(name, base)
}

/// The variable that makes Python write at once what it prints to a pipe.
pub fn unbuffered() -> (String, std::ffi::OsString) {
    ("PYTHONUNBUFFERED".to_owned(), "1".into())
}
