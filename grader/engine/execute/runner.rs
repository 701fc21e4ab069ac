//! One built program, ready to be run for one part.
//!
//! The runner knows how to start the program. It hands each job to `MarkingRuns` or to
//! `ExplainingRuns`, by the run's purpose, and those two share nothing.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Result, anyhow};

use super::builds::Builds;
use super::explaining_runs::ExplainingRuns;
use super::marking_runs::{MarkingRuns, Request};
use super::terms::{Conditions, Manner, Purpose};
use super::{closing_prompt, jobs};
use crate::assignment::author_code::rivals_of_makefile;
use crate::engine::program::ProgramLoader;
use crate::engine::shell;
use crate::engine::suite::check50::command::{self as check50, Checks, Work};
use crate::engine::suite::{Extent, Results};
use crate::languages::{Source, graphics_of};
use crate::model::{
    CaseError, Ending, FailedCase, File, Files, Folder, Invocation, Mistake, Observation, Part,
    Start, Suite, SuiteKind, Verdict,
};
use crate::sandbox::{Executable, Graphics, Job, Limits, Sandbox};
use crate::support::paths::joined;
use crate::support::sync::TryMemo;

/// A longer input is not typed by a person.
const MAX_TYPED_BYTES: usize = 64 << 10;
/// At a terminal this byte ends the input.
const END_OF_INPUT: u8 = 4;

pub struct ProgramRunner<'a> {
    pub sandbox: &'a dyn Sandbox,
    /// The result of the program's first build. `executable_for` gives the one for any start.
    pub executable: Executable,
    pub source: Option<&'a Source>,
    pub builds: Builds<'a>,
    /// The paths of the student's files that went into the program.
    pub files: Vec<String>,
    pub conditions: Conditions<'a>,
    pub graphics: Graphics,
    /// Whether any run has used its screen.
    has_used_screen: AtomicBool,
    /// What a checker has found out about this program, under a name that the checker chooses.
    pub habits: TryMemo<&'static str, Option<&'static str>>,
    /// A suite is run once, and each of its tests is then judged from these results.
    pub test_results: TryMemo<(Arc<Suite>, Extent), Arc<Results>>,
    /// The results of a suite's shortcut, which is tried before that run.
    pub shortcut_test_results: TryMemo<(Arc<Suite>, Extent), Arc<Results>>,
    pub marking: MarkingRuns<'a>,
    pub explaining: ExplainingRuns<'a>,
    loader: ProgramLoader<'a>,
    part: &'a Part,
    /// The author's data files, which go into every run's folder.
    data: Arc<Files>,
}

/// What a `ProgramRunner` is made from. The fields are those of the runner.
pub struct RunnerSetup<'a> {
    pub loader: ProgramLoader<'a>,
    pub part: &'a Part,
    pub conditions: Conditions<'a>,
    pub data: Arc<Files>,
    pub source: Option<&'a Source>,
    pub builds: Builds<'a>,
    pub executable: Executable,
    pub files: Vec<String>,
}

impl<'a> ProgramRunner<'a> {
    pub fn new(setup: RunnerSetup<'a>) -> Self {
        let sandbox = setup.loader.sandbox;
        Self {
            sandbox,
            marking: MarkingRuns::new(setup.loader, &setup.executable),
            explaining: ExplainingRuns::new(sandbox),
            executable: setup.executable,
            source: setup.source,
            builds: setup.builds,
            files: setup.files,
            conditions: setup.conditions,
            graphics: graphics_of(setup.source, setup.conditions.limits),
            has_used_screen: AtomicBool::new(false),
            habits: TryMemo::default(),
            test_results: TryMemo::default(),
            shortcut_test_results: TryMemo::default(),
            loader: setup.loader,
            part: setup.part,
            data: setup.data,
        }
    }

    /// Runs the program once. Each `sample` has another reading of the fake clock.
    pub fn run(
        &self,
        invocation: &Invocation,
        sample: u32,
        purpose: Purpose,
        manner: Manner,
    ) -> Result<Observation, CaseError> {
        if invocation.is_dialogue && !self.sandbox.has_terminal() {
            return Err(anyhow!(
                "a `dialogue` needs a terminal, and this machine has no /dev/ptmx"
            )
            .into());
        }
        let executable = self.executable_for(&invocation.start)?;
        let request = Request {
            invocation,
            sample,
            purpose,
            manner,
        };
        let mut observed = if purpose.only_explains() {
            self.run_to_explain(&executable, request)?
        } else {
            self.run_for_marks(&executable, request)?
        };
        self.has_used_screen
            .fetch_or(observed.used_screen, Ordering::Relaxed);
        let is_run_by_shell = self.is_built_by_shell() && invocation.start == Start::Main;
        if is_run_by_shell && observed.ending == Ending::Exited(shell::NOT_STARTED_STATUS) {
            shell::ensure_nothing_lacked(&observed, self.source)?;
        }
        if is_run_by_shell && observed.ending != Ending::Exited(0) {
            let line = self.part.run.as_deref().unwrap_or_default();
            if let Some(scripts) = self.scripts(line, &[]) {
                scripts.ensure_they_ran(&observed)?;
            }
        }
        if let Manner::ClosingEnter { printed } = manner {
            let Some(stdout) = closing_prompt::remove(observed.stdout, printed) else {
                let mistake = Mistake::new("reads-past-the-end", "");
                return Err(FailedCase::new(Verdict::WrongAnswer, mistake, Vec::new()).into());
            };
            observed.stdout = stdout;
        }
        Ok(observed)
    }

    /// The author's command `line` with the files `beside` it, as it works on this program.
    pub fn scripts<'s>(&'s self, line: &'s str, beside: &'s [File]) -> Option<shell::Scripts<'s>> {
        Some(shell::Scripts {
            line,
            beside,
            part: self.part,
            source: self.source?,
        })
    }

    fn run_for_marks(&self, executable: &Executable, request: Request<'_>) -> Result<Observation> {
        let Request {
            invocation,
            sample,
            purpose,
            manner,
        } = request;
        let make_job = || self.job(executable, invocation, sample, purpose, manner);
        if manner == Manner::Shortcut {
            if let Some(observed) = self.marking.batch_result(invocation) {
                return Ok(observed);
            }
            let mut observed = self.marking.run_by_shortcut(make_job())?;
            self.charge_for_head_start(executable, &mut observed);
            return Ok(observed);
        }
        if let Some(timeout) = self.marking.known_timeout(invocation, sample) {
            return Ok(timeout);
        }
        self.marking
            .run_fully(make_job(), request, self.conditions.time_limit)
    }

    /// Ends a shortcut's run at the time limit, if it is over that with the time that its fork server took to start.
    /// A plain run would have spent that time on importing the same libraries.
    pub fn charge_for_head_start(&self, executable: &Executable, observed: &mut Observation) {
        let Some(microseconds) = observed.trailer.get("head_start") else {
            return;
        };
        let head_start = Duration::from_micros(microseconds.parse().unwrap_or(u64::MAX));
        let allowed = self.conditions.time_limit + executable.extras.runtime_cpu;
        if head_start + observed.runtime_cpu + observed.cpu > allowed {
            observed.ending = Ending::CpuLimit;
        }
    }

    fn run_to_explain(&self, executable: &Executable, request: Request<'_>) -> Result<Observation> {
        let Request {
            invocation,
            sample,
            purpose,
            manner,
        } = request;
        let make_job = || self.job(executable, invocation, sample, purpose, manner);
        let Purpose::Trial(trial) = purpose else {
            return self
                .explaining
                .run_briefly(invocation, sample, manner, make_job);
        };
        if manner == Manner::Shortcut
            && let Some(observed) = self.explaining.batch_result(executable, invocation, trial)
        {
            return Ok(observed);
        }
        self.explaining.run_trial(&make_job())
    }

    /// Runs what it can of `invocations` in one batch, so that their shortcuts cost nothing later.
    pub fn run_batch<'i>(&self, invocations: impl Iterator<Item = &'i Invocation>) {
        if !self.data.is_empty() || self.builds.variant.as_library {
            return;
        }
        let job = self.job(
            &self.executable,
            &Invocation::default(),
            0,
            Purpose::Marks,
            Manner::Plain,
        );
        self.marking
            .run_batch(&self.executable, invocations, job.limits);
    }

    /// Whether the program is started for this case alone, and reads the case's input.
    /// A suite's tests share one start, and an interactor writes the input as it goes.
    pub fn reads_input_of(&self, invocation: &Invocation) -> bool {
        self.part.interactor.is_none()
            && !matches!(invocation.start, Start::Tests(..) | Start::Nothing)
    }

    /// Whether a run for marks has a quicker way than the plain one.
    pub fn has_shortcut(&self, invocation: &Invocation) -> bool {
        if self.graphics == Graphics::Windows {
            return false;
        }
        if !self.reads_input_of(invocation) || invocation.is_dialogue {
            return false;
        }
        if self.marking.batch_result(invocation).is_some() {
            return true;
        }
        if self.marking.is_too_slow_for_shortcuts() {
            return false;
        }
        let executable = self.executable_for(&invocation.start);
        executable.is_ok_and(|executable| executable.can_fork())
    }

    /// Whether a person could type the input of `invocation` at a terminal.
    pub fn can_type(&self, invocation: &Invocation) -> bool {
        let input = &invocation.stdin;
        self.sandbox.has_terminal()
            && (1..=MAX_TYPED_BYTES).contains(&input.len())
            && !input.contains(&END_OF_INPUT)
    }

    pub fn has_used_screen(&self) -> bool {
        self.has_used_screen.load(Ordering::Relaxed)
    }

    /// The most CPU time that a run for marks has taken.
    pub fn slowest(&self) -> Duration {
        self.marking.slowest()
    }

    /// Counts the CPU time of a run for marks that a checker has made by itself.
    pub fn note_time(&self, cpu: Duration) {
        self.marking.note_time(cpu);
    }

    /// The sandbox's job for one run of `executable`.
    pub fn job(
        &self,
        executable: &Executable,
        invocation: &Invocation,
        sample: u32,
        purpose: Purpose,
        manner: Manner,
    ) -> Job {
        let limits = jobs::limits(&self.conditions, invocation, purpose);
        let job = self.job_with_input(executable, invocation, limits, manner);
        let mut job = jobs::for_invocation(job, invocation, &self.data);
        jobs::let_draw(&mut job, self.graphics, invocation);
        job.stops_when_waiting = invocation.is_dialogue;
        if let Purpose::Trial(trial) = purpose {
            jobs::set_trial(&mut job, trial);
        }
        if executable.has_fake_clock {
            jobs::set_fake_clock(&mut job, self.conditions.seed, &invocation.input(), sample);
        }
        job
    }

    fn job_with_input(
        &self,
        executable: &Executable,
        invocation: &Invocation,
        limits: Limits,
        manner: Manner,
    ) -> Job {
        match manner {
            Manner::Shortcut | Manner::Plain if invocation.is_dialogue => {
                executable.job_at_terminal(&invocation.stdin, limits)
            }
            Manner::Shortcut => executable.quick_job(&invocation.stdin, limits),
            Manner::Plain => executable.job(&invocation.stdin, limits),
            Manner::Terminal => executable.job_at_terminal(&invocation.stdin, limits),
            Manner::ClosingEnter { .. } => {
                let stdin = closing_prompt::with_enter(&invocation.stdin);
                if invocation.is_dialogue || self.can_type(invocation) {
                    executable.job_at_terminal(&stdin, limits)
                } else {
                    executable.job(&stdin, limits)
                }
            }
        }
    }

    /// The executable that starts the program in this way. It is built at the first need.
    pub fn executable_for(&self, start: &Start) -> Result<Executable, CaseError> {
        if *start == Start::Main && self.first_build_runs_main() {
            return Ok(self.executable.clone());
        }
        let source = self.source.ok_or_else(needs_source)?;
        if let Start::Tests(suite, _) = start
            && let SuiteKind::Command { line, .. } = &suite.kind
        {
            return Ok(self.test_command(source, suite, line)?);
        }
        if let Start::Tests(suite, _) = start
            && let SuiteKind::Check50 { folder } = &suite.kind
        {
            let files = &suite.code.beside;
            let work = Work {
                folder: &self.folder_for_tests(source),
                language: Some(source.language),
            };
            let limits = self.conditions.limits;
            return Ok(check50::executable(
                self.loader,
                &Checks { folder, files },
                &work,
                limits,
            )?);
        }
        let built = self.builds.executable(source, start)?;
        built.map_err(|error| does_not_build(start, &error).into())
    }

    /// Whether the part's own commands built the program. An edited source is always built by us.
    fn is_built_by_shell(&self) -> bool {
        self.part.is_built_by_shell() && !self.builds.variant.is_trial
    }

    fn first_build_runs_main(&self) -> bool {
        if self.source.is_none() {
            true
        } else if self.is_built_by_shell() {
            self.part.run.is_some()
        } else {
            !self.builds.variant.as_library
        }
    }

    /// The student's files, with all that the part's own build has left.
    fn folder_for_tests(&self, source: &Source) -> Folder {
        if self.is_built_by_shell() {
            self.executable.extras.folder.clone()
        } else {
            source.folder()
        }
    }

    /// A group's `command`, in a folder with the program and the suite's files.
    fn test_command(&self, source: &Source, suite: &Suite, line: &str) -> Result<Executable> {
        let mut folder = self.folder_for_tests(source);
        let mut suite_files = Files::new();
        for file in source.helpers_of(&suite.code) {
            suite_files.insert(file.path.clone(), file.bytes.clone());
            // A student's `makefile` must not win over the author's `Makefile`.
            for rival in rivals_of_makefile(&file.path) {
                if folder
                    .files()
                    .contains_key(&joined(&folder.working, &rival))
                {
                    suite_files.entry(rival).or_insert(file.bytes.clone());
                }
            }
        }
        folder.add(suite_files);
        shell::for_tests(self.loader, source, line, folder, self.conditions.limits)
    }
}

/// The failed case of a program that compiles by itself, but not for `start`.
fn does_not_build(start: &Start, error: &str) -> FailedCase {
    let what = match start {
        Start::Call(_) => "This call does not compile with your code",
        Start::Driver(_) | Start::Tests(..) => {
            "The assignment's tests do not compile with your code"
        }
        Start::Main | Start::Nothing => "It does not build as a program",
    };
    let mistake = Mistake::new("does-not-fit-the-tests", format!("{what}: {error}"));
    FailedCase::new(Verdict::CompileError, mistake, Vec::new())
}

/// The failed case of a program that came without the source that a group needs.
pub fn needs_source() -> FailedCase {
    let hint = "This group needs the program's source, and not an executable or a command.";
    FailedCase::new(
        Verdict::Missing,
        Mistake::new("source-needed", hint),
        Vec::new(),
    )
}
