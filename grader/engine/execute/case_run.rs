//! The runs of one case.

use std::cell::{Cell, RefCell};

use anyhow::anyhow;

use super::ending;
use super::runner::{ProgramRunner, Purpose, shortened};
use crate::engine::execute::Conditions;
use crate::model::{
    CaseError, CheckResult, Ending, ExitRule, Fault, Invocation, Observation, Reason, Verdict,
};

/// Runs a program for one case, and keeps what that gave cause to remark.
pub struct CaseRun<'a> {
    pub runner: &'a ProgramRunner<'a>,
    pub purpose: Purpose,
    pub exit_status: Cell<i32>,
    pub ending: Cell<Ending>,
    /// For the student.
    pub notes: RefCell<Vec<String>>,
    /// For the instructor.
    pub flags: RefCell<Vec<String>>,
    /// The latest run, without its output.
    last: RefCell<Observation>,

    pub expected: Cell<Leniency>,
}

impl<'a> CaseRun<'a> {
    pub fn new(runner: &'a ProgramRunner<'a>, purpose: Purpose) -> Self {
        Self {
            runner,
            purpose,
            exit_status: Cell::new(0),
            ending: Cell::default(),
            notes: RefCell::default(),
            flags: RefCell::default(),
            last: RefCell::default(),
            expected: Cell::default(),
        }
    }

    /// What the program does, if it ends well. Each `sample` has another reading of the fake clock.
    pub fn observe(&self, invocation: &Invocation, sample: u32) -> Result<Observation, CaseError> {
        self.judge(self.runner.run(invocation, sample, self.purpose)?, sample)
    }

    /// As `observe`, but a program that goes on printing is stopped early, and that is no fault.
    pub fn observe_start(&self, invocation: &Invocation, sample: u32) -> Result<Observation, CaseError> {
        let purpose = if self.purpose == Purpose::Marks { Purpose::Start } else { self.purpose };
        let observed = self.runner.run(invocation, sample, purpose)?;
        if observed.ending == Ending::OutputLimit { Ok(observed) } else { self.judge(observed, sample) }
    }

    /// Adds what the run showed beside its output to a checker's `result`.
    pub fn conclude(&self, result: CheckResult) -> CheckResult {
        let last = self.last.take();
        let was_refused_memory = last.asked_too_much_memory && last.ending != Ending::Exited(0);
        let mut fault = match result {
            Err(CaseError::Student(fault)) => fault,
            Ok(()) if was_refused_memory => {
                self.notes.borrow_mut().push("Your program asked for more memory than the limit, and went on without it. That costs no marks.".into());
                return Ok(());
            }
            other => return other,
        };
        if let Some(cause) = last.host_fault {
            return Err(anyhow!("the program failed, but {cause}").into());
        }
        if was_refused_memory && matches!(fault.verdict, Verdict::WrongAnswer | Verdict::WrongFormat) {
            (fault.verdict, fault.mistake) = ending::out_of_memory(self.runner.conditions.limits);
        }
        if fault.stdout.is_empty()
            && !last.stderr.is_empty()
            && fault.verdict == Verdict::WrongAnswer
            && fault.mistake.reason == Reason::Named
        {
            fault.mistake.hint =
                format!("{} It did write to standard error, which does not count.", fault.mistake.hint);
        }
        if !last.refused.is_empty() {
            let remark = format!(
                "The sandbox refused the program {}, which may be why it fails.",
                Vec::from_iter(last.refused).join(" and ")
            );
            self.notes.borrow_mut().push(remark.clone());
            self.flags.borrow_mut().push(remark);
        }
        Err(Fault { stderr: last.stderr, trailer: last.trailer, ..*fault }.into())
    }

    pub fn judge(&self, mut observed: Observation, sample: u32) -> Result<Observation, CaseError> {
        let stdout = std::mem::take(&mut observed.stdout);
        self.last.replace(observed.clone());
        self.ending.set(observed.ending);
        observed.stdout = stdout;
        let Leniency { status, exception } = self.expected.get();
        let is_expected = exception && observed.trailer.get("thrown").is_some();
        let is_usual = is_expected || status.is_some_and(|status| observed.ending == Ending::Exited(status));
        let conditions = Conditions {
            exit_rule: if is_usual { ExitRule::Note } else { self.runner.conditions.exit_rule },
            ..self.runner.conditions
        };
        if let Some((verdict, mistake)) =
            ending::fault(&observed, &conditions, self.runner.source).filter(|_| !is_expected)
        {
            return Err(Fault { sample, ..Fault::new(verdict, mistake, shortened(observed.stdout)) }.into());
        }
        if let Ending::Exited(status) = observed.ending {
            self.exit_status.set(if is_usual { 0 } else { status });
        }
        Ok(observed)
    }

    /// What the program prints for `input`.
    pub fn output(&self, input: &str, sample: u32) -> Result<Vec<u8>, CaseError> {
        Ok(self.observe(&Invocation::of_input(input), sample)?.stdout)
    }

    /// What the program prints for another input, to tell two mistakes apart. No mark may depend on it.
    pub fn probe(&self, input: &str) -> Option<String> {
        if let Purpose::Trial(_) = self.purpose {
            return None;
        }
        let output = CaseRun::new(self.runner, Purpose::Feedback).output(input, 0).ok()?;
        Some(String::from_utf8_lossy(&output).into_owned())
    }
}

/// The bad endings that a case asks for.
#[derive(Clone, Copy, Default)]
pub struct Leniency {
    pub status: Option<i32>,
    pub exception: bool,
}
