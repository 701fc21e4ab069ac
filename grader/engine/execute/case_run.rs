//! The runs that a checker makes for one case, and what they show beside their output.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use anyhow::anyhow;

use super::ending;
use super::runner::ProgramRunner;
use super::terms::{Manner, Purpose};
use crate::engine::shell::NOT_STARTED_STATUS;
use crate::languages::manifest::Pattern;
use crate::model::{
    CaseError, CheckResult, Ending, ExitRule, FailedCase, Invocation, Observation, Reason, Turn,
    Verdict,
};
use crate::sandbox::{Graphics, screen_server};

const REFUSED_MEMORY_NOTE: &str = "Your program asked for more memory than the limit, and went on \
    without it. That costs no marks.";

/// Runs a program for one case, and keeps the notes and flags that the runs give rise to.
pub struct CaseRun<'a> {
    pub runner: &'a ProgramRunner<'a>,
    pub purpose: Purpose,
    pub manner: Manner,
    /// The status of the latest run that ended well. A status that the case asks for counts as 0.
    pub exit_status: Cell<i32>,
    /// How the latest run ended.
    pub ending: Cell<Ending>,
    /// The processor time of all the runs so far.
    pub cpu: Cell<Duration>,
    pub notes: RefCell<Vec<String>>,
    pub flags: RefCell<Vec<String>>,
    pub allowed_endings: Cell<AllowedEndings>,
    /// The latest run, without its output.
    last: RefCell<Observation>,
}

/// The endings that would be bad ones if the case did not ask for them.
#[derive(Clone, Copy, Default)]
pub struct AllowedEndings {
    pub status: Option<i32>,
    pub exception: bool,
    /// Any status but 0 is allowed, even from an uncaught exception, and so is an abort.
    pub failure: bool,
}

impl<'a> CaseRun<'a> {
    /// A run that only explains may take any shortcut, since no mark depends on it.
    pub fn new(runner: &'a ProgramRunner<'a>, purpose: Purpose) -> Self {
        let manner = if purpose.only_explains() {
            Manner::Shortcut
        } else {
            Manner::Plain
        };
        Self::in_manner(runner, purpose, manner)
    }

    pub fn in_manner(runner: &'a ProgramRunner<'a>, purpose: Purpose, manner: Manner) -> Self {
        Self {
            runner,
            purpose,
            manner,
            exit_status: Cell::new(0),
            ending: Cell::default(),
            cpu: Cell::default(),
            notes: RefCell::default(),
            flags: RefCell::default(),
            allowed_endings: Cell::default(),
            last: RefCell::default(),
        }
    }

    /// What the program does, if it ends well. Each `sample` has another reading of the fake clock.
    pub fn observe(&self, invocation: &Invocation, sample: u32) -> Result<Observation, CaseError> {
        let observed = self
            .runner
            .run(invocation, sample, self.purpose, self.manner)?;
        self.judge(observed, sample)
    }

    /// Like `observe`, but a program that goes on printing is stopped early, and does not fail.
    pub fn observe_start(
        &self,
        invocation: &Invocation,
        sample: u32,
    ) -> Result<Observation, CaseError> {
        let purpose = match self.purpose {
            Purpose::Marks => Purpose::Start,
            other => other,
        };
        let observed = self.runner.run(invocation, sample, purpose, self.manner)?;
        if observed.ending == Ending::OutputLimit {
            return Ok(observed);
        }
        self.judge(observed, sample)
    }

    /// What the program prints for `input`.
    pub fn output(&self, input: &str, sample: u32) -> Result<Vec<u8>, CaseError> {
        Ok(self.observe(&Invocation::of_input(input), sample)?.stdout)
    }

    /// What the program prints for another input, to tell two mistakes apart.
    /// No mark may depend on the answer.
    pub fn probe(&self, input: &str) -> Option<String> {
        if let Purpose::Trial(_) = self.purpose {
            return None;
        }
        let probing = CaseRun::new(self.runner, Purpose::Feedback);
        let output = probing.output(input, 0).ok()?;
        Some(String::from_utf8_lossy(&output).into_owned())
    }

    /// When the program that printed `observed` asked for each line, as a run at a terminal shows.
    pub fn turns(
        &self,
        invocation: &Invocation,
        observed: &Observation,
    ) -> Result<Vec<Turn>, CaseError> {
        if !observed.turns.is_empty() || !self.runner.can_type(invocation) {
            return Ok(shared_turns(observed, &observed.stdout));
        }
        let at_terminal = self
            .runner
            .run(invocation, 0, self.purpose, Manner::Terminal)?;
        Ok(shared_turns(&at_terminal, &observed.stdout))
    }

    /// The latest run, without its output.
    pub fn last_run(&self) -> Observation {
        self.last.borrow().clone()
    }

    /// Whether the latest run was stopped for its time.
    pub fn was_cut_off(&self) -> bool {
        ending::is_timeout(self.ending.get())
    }

    /// Passes `observed` on if the run ended well, and otherwise fails the case.
    pub fn judge(&self, mut observed: Observation, sample: u32) -> Result<Observation, CaseError> {
        self.remember(&mut observed);
        let allowed = self.allowed_endings.get();
        let threw_as_asked = allowed.exception
            && observed.trailer.get("thrown").is_some()
            && !observed.trailer.ends_while_loading();
        let exited_as_asked = allowed.status.map(Ending::Exited) == Some(observed.ending);

        let mut conditions = self.runner.conditions;
        let is_our_fault = observed.host_fault.is_some() || missing_library(&observed).is_some();
        if allowed.failure && is_our_fault {
            // This fails the case, so that `conclude` reports the fault.
            conditions.exit_rule = ExitRule::Fail;
        } else if allowed.failure
            && ending::is_plain_failure(&observed, &conditions, self.runner.source)
        {
            self.exit_status.set(0);
            return Ok(observed);
        }
        if exited_as_asked {
            conditions.exit_rule = ExitRule::Note;
        }
        if !threw_as_asked
            && let Some(mut failed_case) =
                ending::failed_case(&observed, &conditions, self.runner.source)
        {
            failed_case.sample = sample;
            failed_case.stdout = match observed.ending {
                // A kindness may need the whole output of a program that ended by itself.
                Ending::Exited(_) => observed.stdout,
                _ => ending::start_of_output(&observed.stdout),
            };
            return Err(failed_case.into());
        }
        if let Ending::Exited(status) = observed.ending {
            let was_asked_for = threw_as_asked || exited_as_asked;
            self.exit_status.set(if was_asked_for { 0 } else { status });
        }
        Ok(observed)
    }

    /// Keeps a copy of `observed` as the latest run, but not of its output, which may be large.
    fn remember(&self, observed: &mut Observation) {
        let stdout = std::mem::take(&mut observed.stdout);
        self.last.replace(observed.clone());
        self.ending.set(observed.ending);
        self.cpu.set(self.cpu.get() + observed.cpu);
        observed.stdout = stdout;
    }

    /// Adds what the latest run showed beside its output to a checker's `result`.
    pub fn conclude(&self, result: CheckResult) -> CheckResult {
        let last = self.last.take();
        match result {
            Ok(()) => {
                if was_refused_memory(&last) {
                    self.notes.borrow_mut().push(REFUSED_MEMORY_NOTE.into());
                }
                Ok(())
            }
            Err(CaseError::Student(failed_case)) => Err(self.conclude_failure(*failed_case, last)),
            fault => fault,
        }
    }

    /// Says what this machine lacks, if `run` failed because it could not have a window.
    fn lack_of_window(&self, run: &Observation) -> Option<String> {
        let signs = self.runner.source?.language.drawing();
        let stderr = String::from_utf8_lossy(&run.stderr);
        if self.runner.graphics != Graphics::Windows
            || !Pattern::finds(signs.no_window.as_ref(), &stderr)
        {
            return None;
        }
        Some(match screen_server(self.runner.sandbox.protections()) {
            Err(error) => error.to_string(),
            Ok(_) => format!(
                "its language is installed without windows. Debian has them in {}",
                signs.packages.join(" and ")
            ),
        })
    }

    /// Completes `failed_case` from the `last` run, unless that shows the machine to be at fault.
    fn conclude_failure(&self, mut failed_case: FailedCase, last: Observation) -> CaseError {
        if let Some(fault) = &last.host_fault {
            return anyhow!("the program failed, but {fault}").into();
        }
        if let Some(complaint) = missing_library(&last) {
            return anyhow!("the program could not be started here: {complaint}").into();
        }
        if let Some(lack) = self.lack_of_window(&last) {
            return anyhow!("the program opens a window, but {lack}").into();
        }
        let has_wrong_output = matches!(
            failed_case.verdict,
            Verdict::WrongAnswer | Verdict::WrongFormat
        );
        if has_wrong_output && was_refused_memory(&last) {
            failed_case.verdict = Verdict::MemoryLimit;
            failed_case.mistake = ending::out_of_memory(self.runner.conditions.limits);
        }
        let wrote_only_to_stderr = failed_case.stdout.is_empty() && !last.stderr.is_empty();
        if wrote_only_to_stderr
            && failed_case.verdict == Verdict::WrongAnswer
            && failed_case.mistake.reason == Reason::Named
        {
            failed_case.mistake.hint += " It did write to standard error, which does not count.";
        }
        if !last.refused.is_empty() {
            let refused = Vec::from_iter(last.refused).join(" and ");
            let note =
                format!("The sandbox refused the program {refused}, which may be why it fails.");
            self.notes.borrow_mut().push(note.clone());
            self.flags.borrow_mut().push(note);
        }
        failed_case.stderr = last.stderr;
        failed_case.trailer = last.trailer;
        failed_case.into()
    }
}

/// The turns of `typed` that came while its output was still the same as `stdout`.
/// A random program prints something else each time, and its later turns then say nothing.
fn shared_turns(typed: &Observation, stdout: &[u8]) -> Vec<Turn> {
    let byte_pairs = typed.stdout.iter().zip(stdout);
    let shared_bytes = byte_pairs.take_while(|(one, other)| one == other).count();
    let turns = typed.turns.iter().copied();
    turns
        .take_while(|turn| turn.printed <= shared_bytes)
        .collect()
}

fn was_refused_memory(run: &Observation) -> bool {
    run.asked_too_much_memory && run.ending != Ending::Exited(0)
}

/// What the system said, if it lacked a shared library. None of the student's code has then run.
fn missing_library(run: &Observation) -> Option<String> {
    if run.ending != Ending::Exited(NOT_STARTED_STATUS) {
        return None;
    }
    let stderr = String::from_utf8_lossy(&run.stderr);
    let first_line = stderr.lines().next()?;
    let (_, complaint) = first_line.split_once(": error while loading shared libraries: ")?;
    Some(complaint.to_owned())
}
