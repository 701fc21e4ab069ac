//! A case: an invocation goes in, and an observation comes out.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::model::{
    AuthorCode, Files, Pattern, Selection, Step, Suite, SuiteKind, Trailer, Weight, as_typed,
};
use crate::support::text::without_crlf;

/// The most bytes that all the inputs of an assignment may take together. The same limit holds for
/// the expected outputs of one group.
pub const MAX_CASE_BYTES: u64 = 512 << 20;

/// The longest standard input that `Invocation::is_small` accepts.
const MAX_SMALL_INPUT_BYTES: usize = 1 << 10;

/// What a program is given.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Invocation {
    pub args: Vec<String>,
    pub stdin: Vec<u8>,
    /// These files are placed in the program's folder before it starts.
    pub files: Files,
    /// Whether the files that the program leaves behind are collected, to be checked.
    pub keeps_files: bool,
    /// Whether the input is typed a line at a time, and the program is stopped if it asks for more.
    pub is_dialogue: bool,
    pub start: Start,
}

/// What runs the student's code.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Start {
    #[default]
    Main,
    Call(Call),
    Driver(Arc<AuthorCode>),
    Tests(Arc<Suite>, Selection),
    /// No code is run, because the case only checks the source.
    Nothing,
}

impl Start {
    /// Returns the start that an executable is built for. All the tests of a suite share one
    /// executable, so the selection of tests is dropped.
    pub fn as_built(&self) -> Self {
        match self {
            Self::Tests(suite, _) => Self::Tests(suite.clone(), Selection::ALL),
            other => other.clone(),
        }
    }

    /// Returns the author's files that the student's code runs with, if there are any.
    pub fn code(&self) -> Option<&AuthorCode> {
        match self {
            Self::Driver(code) => Some(code),
            Self::Tests(suite, _) => Some(&suite.code),
            Self::Main | Self::Call(_) | Self::Nothing => None,
        }
    }

    /// Returns the code of a call, or the name of a test. Any other start has no such text.
    pub fn call_text(&self) -> String {
        match self {
            Self::Call(Call { setup, expression }) => {
                let code = format!("{}\n{expression}", setup.trim());
                code.trim().to_owned()
            }
            Self::Tests(_, Selection::Only(name)) => name.clone(),
            _ => String::new(),
        }
    }

    /// Whether the tests are run by a shell command of the author's or by check50. The grader builds nothing for such tests.
    pub fn is_command(&self) -> bool {
        let Self::Tests(suite, _) = self else {
            return false;
        };
        matches!(
            suite.kind,
            SuiteKind::Command { .. } | SuiteKind::Check50 { .. }
        )
    }
}

/// An expression that calls the student's code.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Call {
    /// Statements that are run before the expression.
    pub setup: String,
    pub expression: String,
}

impl Invocation {
    pub fn of_input(stdin: impl Into<Vec<u8>>) -> Self {
        Self {
            stdin: stdin.into(),
            ..Self::default()
        }
    }

    /// Whether the program is started in the ordinary way and given nothing but standard input.
    pub fn is_only_input(&self) -> bool {
        self.start == Start::Main
            && self.args.is_empty()
            && self.files.is_empty()
            && !self.keeps_files
            && !self.is_dialogue
    }

    /// Whether the invocation is small enough for its outcome to be worth keeping in memory.
    pub fn is_small(&self) -> bool {
        self.stdin.len() <= MAX_SMALL_INPUT_BYTES && self.files.is_empty()
    }

    /// Returns the standard input as text, for reading the values in it. The program itself is
    /// always given the bytes.
    pub fn input(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.stdin)
    }
}

/// What a right program does.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct Expected {
    pub stdout: Vec<u8>,
    /// If this is set, `stdout` is not compared, and only the other fields count.
    pub ignores_stdout: bool,
    pub contains: Vec<String>,
    pub matches: Option<Pattern>,
    /// Texts that must appear in the program's prompts.
    pub prompts: Vec<String>,
    pub stderr_contains: Vec<String>,
    /// Texts that must appear neither in the output nor in standard error.
    pub lacks: Vec<String>,
    pub dialogue: Vec<Step>,
    pub exit_status: Option<i32>,
    /// Whether the program must end with any status but 0, or abort.
    pub must_fail: bool,
    /// The status that the reference exits with. A student who exits with it too gets no note.
    pub usual_status: i32,
    /// Whether the reference itself ends the program from inside a driver, so that students may
    /// too.
    pub may_end_early: bool,
    pub files: Files,
    /// The value that a call must return, written as a literal.
    pub returns: Option<String>,
    /// The name of the exception that a call must raise.
    pub raises: Option<String>,
}

#[derive(Clone, Debug, Hash)]
pub struct Case {
    pub name: String,
    pub invocation: Invocation,
    pub expected: Expected,
    /// Whether the case belongs to a hidden group. It stays hidden when another group runs it.
    pub is_hidden: bool,
    /// The case's share of its group. Without one, it counts as much as any other case.
    pub weight: Option<Weight>,
    /// What the author tells a student who fails the case.
    pub hint: Option<String>,
}

impl Case {
    /// Makes the case collect the files that the program leaves, if it expects any. Other cases do
    /// not collect files, because that would rule out the quicker ways to run them.
    pub fn watching_files(mut self) -> Self {
        self.invocation.keeps_files |= !self.expected.files.is_empty();
        self
    }

    pub fn weight(&self) -> f64 {
        self.weight.map_or(1.0, |weight| weight.0)
    }
}

/// A moment at which a program at a terminal asked for input, and was given a line. The last turn
/// of a dialogue has no line if the program asked for more than there is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turn {
    /// How many bytes the program had printed by then.
    pub printed: usize,
    /// How many bytes had been typed by then, including this line.
    pub typed: usize,
}

/// What a run did. These are measurements; the engine makes verdicts of them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Observation {
    pub ending: Ending,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub files: Files,
    pub trailer: Trailer,
    /// The turns of a run at a terminal. Any other run has none.
    pub turns: Vec<Turn>,
    pub cpu: Duration,
    /// The processor time that is put down to an interpreter. It is not included in `cpu`.
    pub runtime_cpu: Duration,
    /// Whether the program asked for more than the whole memory limit at once.
    pub asked_too_much_memory: bool,
    /// Whether the program was given input and never read any of it.
    pub ignored_input: bool,
    /// Whether the program used its screen.
    #[serde(default)]
    pub used_screen: bool,
    /// Whether the program ran out of stack.
    pub overflowed_stack: bool,
    /// Describes each thing that the sandbox did not let the program do.
    pub refused: BTreeSet<String>,
    /// Describes a shortage on this machine that may have made the program fail.
    pub host_fault: Option<String>,
}

impl Observation {
    /// Whether the program was stopped because it asked for a line after its dialogue's last.
    pub fn was_left_waiting(&self) -> bool {
        match self.turns[..] {
            [] => false,
            [only] => only.typed == 0,
            [.., before, last] => last.typed == before.typed,
        }
    }
}

/// How a run ended: by itself, by a signal, or at one of its limits.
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

impl Ending {
    /// Whether the program itself said that it failed, by its status or by aborting.
    pub fn is_failure(self) -> bool {
        const SIGABRT: i32 = 6;
        match self {
            Self::Exited(status) => status != 0,
            other => other == Self::Signalled(SIGABRT),
        }
    }
}

impl Default for Ending {
    fn default() -> Self {
        Self::Exited(0)
    }
}

impl Expected {
    /// Returns the expected output as its author meant it, for comparing with `printed`.
    ///
    /// Besides what `as_typed` undoes, a file that was saved with bare carriage returns for line
    /// ends gets line feeds. They stay if the program prints carriage returns too, since it may be
    /// meant to.
    pub fn for_output(&self, printed: &[u8]) -> Cow<'_, [u8]> {
        let typed = as_typed(&self.stdout, printed);
        if typed.contains(&b'\n') || without_crlf(printed).contains(&b'\r') {
            return typed;
        }
        typed
            .iter()
            .map(|&byte| if byte == b'\r' { b'\n' } else { byte })
            .collect()
    }

    /// Returns only the expected phrases, each as its author meant it (see `as_typed`).
    pub fn phrases_for(&self, observed: &Observation) -> Self {
        Self {
            contains: phrases_as_typed(&self.contains, &observed.stdout),
            prompts: phrases_as_typed(&self.prompts, &observed.stdout),
            stderr_contains: phrases_as_typed(&self.stderr_contains, &observed.stderr),
            lacks: phrases_as_typed(&self.lacks, &observed.stdout),
            matches: self.matches.clone(),
            ..Self::default()
        }
    }

    /// Whether the whole output is compared, with no phrases and no returned value. Only then can
    /// the reference say what to expect for another input.
    pub fn is_whole_output(&self) -> bool {
        !self.ignores_stdout
            && !self.has_phrases()
            && self.returns.is_none()
            && self.lacks.is_empty()
            && self.dialogue.is_empty()
            && !self.must_fail
    }

    /// Whether something is expected of the output or of a call's result.
    pub fn asks_for_an_answer(&self) -> bool {
        !self.ignores_stdout
            || self.has_phrases()
            || !self.stderr_contains.is_empty()
            || !self.dialogue.is_empty()
            || self.returns.is_some()
            || self.raises.is_some()
    }

    /// Whether the case only forbids texts, so that a program which does nothing would pass it.
    pub fn is_only_a_ban(&self) -> bool {
        let asks_to_fail = self.must_fail || self.exit_status.is_some_and(|status| status != 0);
        !self.lacks.is_empty()
            && !self.asks_for_an_answer()
            && !asks_to_fail
            && self.files.is_empty()
    }

    /// Whether pieces of the output are asked for. It then matters which pieces are prompts.
    pub fn has_phrases(&self) -> bool {
        !self.contains.is_empty() || self.matches.is_some() || !self.prompts.is_empty()
    }

    pub fn of_output(stdout: impl Into<Vec<u8>>) -> Self {
        Self {
            stdout: stdout.into(),
            ..Self::default()
        }
    }
}

fn phrases_as_typed(phrases: &[String], printed: &[u8]) -> Vec<String> {
    phrases
        .iter()
        .map(|phrase| as_typed(phrase.as_bytes(), printed))
        .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
        .collect()
}
