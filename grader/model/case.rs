//! A case: an invocation goes in, and an observation comes out.

use std::borrow::Cow;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// What a program is given.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Invocation {
    pub args: Vec<String>,
    pub stdin: Vec<u8>,
}

impl Invocation {
    pub fn of_input(stdin: impl Into<Vec<u8>>) -> Self {
        Self { stdin: stdin.into(), ..Self::default() }
    }

    /// For reading the values in it. The program gets the bytes.
    pub fn input(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.stdin)
    }
}

/// What a right program does.
#[derive(Clone, Debug, Default, Hash)]
pub struct Expected {
    pub stdout: Vec<u8>,
}

#[derive(Clone, Debug, Hash)]
pub struct Case {
    pub name: String,
    pub invocation: Invocation,
    pub expected: Expected,
}

/// What a run did. These are measurements; the engine makes verdicts of them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Observation {
    pub ending: Ending,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub cpu: Duration,
    /// It asked for more than the whole memory limit at once.
    pub asked_too_much_memory: bool,
    /// It had input and never read any.
    pub ignored_input: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    CpuLimit,
    WallLimit,
    MemoryLimit,
    OutputLimit,
    FileLimit,
}

impl Default for Ending {
    fn default() -> Self {
        Self::Exited(0)
    }
}

impl Expected {
    pub fn of_output(stdout: impl Into<Vec<u8>>) -> Self {
        Self { stdout: stdout.into() }
    }
}
