//! Running one of the author's programs, and reading its answer or its failure.

use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};

use crate::engine::execute::{BatchResults, for_invocation};
use crate::languages::{Crash, OWN_LIMITS, Retry, Source};
use crate::model::{Ending, Expected, Files, Invocation, Observation, Start};
use crate::sandbox::{Executable, Graphics, Job, Limits, Sandbox};
use crate::support::cache::{Cache, Key};
use crate::support::text::{excerpt, without_crlf};

const LIMITS: Limits = Limits {
    cpu: Duration::from_secs(60),
    wall: Duration::from_secs(60),
    output_bytes: 64 << 20,
    ..OWN_LIMITS
};
const MAX_STDERR_BYTES: usize = 600;

pub struct AuthorProgram<'a> {
    pub sandbox: &'a dyn Sandbox,
    /// What errors call the program: `reference`, `checker`, `interactor` or `generator`.
    pub(super) name: &'static str,
    pub executable: Executable,
    /// The index at which the program's own arguments start, after those of an interpreter.
    pub first_own_argument: usize,
    /// A command has no source.
    pub source: Option<Source>,
    pub(super) graphics: Graphics,
    /// The kinder ways to build the source.
    pub retries: Vec<Retry>,
    /// A command's answers are not stored, since nobody knows what they depend on.
    pub(super) stored_answers: Option<StoredAnswers<'a>>,
}

/// Where a program's answers are kept from one grading to the next.
pub(super) struct StoredAnswers<'a> {
    pub cache: &'a Cache,
    /// This covers all that an answer depends on, except its case.
    pub key: Key,
}

impl StoredAnswers<'_> {
    fn key_of(&self, invocation: &Invocation, data: &Files) -> Key {
        let mut key = self.key.clone();
        (invocation, data).hash(&mut key);
        key
    }

    fn has(&self, invocation: &Invocation, data: &Files) -> bool {
        let key = self.key_of(invocation, data);
        self.cache.get::<Expected>(&key).is_some()
    }
}

impl AuthorProgram<'_> {
    pub fn job(&self, stdin: &[u8]) -> Job {
        self.executable.job(stdin, LIMITS)
    }

    /// Whether the author has given the program arguments, after its name.
    pub fn has_own_arguments(&self) -> bool {
        self.executable.args.len() > self.first_own_argument
    }

    /// What the program prints, with no data files beside it.
    pub fn output(&self, invocation: &Invocation) -> Result<Vec<u8>> {
        let no_data = Arc::default();
        let run = || self.run(&self.executable, invocation, &no_data);
        Ok(self.stored_answer(invocation, &no_data, run)?.stdout)
    }

    /// The answer from an earlier grading, or else the one that `answer` gives now.
    pub fn stored_answer(
        &self,
        invocation: &Invocation,
        data: &Files,
        answer: impl FnOnce() -> Result<Expected>,
    ) -> Result<Expected> {
        match &self.stored_answers {
            Some(stored) if stored.cache.has_room() => {
                let key = stored.key_of(invocation, data);
                stored.cache.get_or_make(&key, answer)
            }
            _ => answer(),
        }
    }

    /// Runs in one start those of `invocations` that have no stored answer, with no data files beside the program.
    pub fn run_batch(&self, invocations: &[&Invocation]) -> BatchResults {
        // A batch starts the program with no arguments, and gives it no screen.
        if self.has_own_arguments() || self.graphics != Graphics::None {
            return BatchResults::default();
        }
        let no_data = Files::new();
        let is_new = |invocation: &&Invocation| match &self.stored_answers {
            Some(stored) => !stored.has(invocation, &no_data),
            None => true,
        };
        let new = invocations.iter().copied().filter(is_new);
        BatchResults::of(self.sandbox, &self.executable, new, LIMITS)
    }

    /// Runs `executable`, which is a build of this program, and returns what it did as what is
    /// expected of a student's.
    pub fn run(
        &self,
        executable: &Executable,
        invocation: &Invocation,
        data: &Arc<Files>,
    ) -> Result<Expected> {
        let observed = self.observe(executable, invocation, data)?;
        self.answer_from(observed, invocation, data)
    }

    /// What is expected of a student's program, where this one was `observed` for `invocation`.
    pub fn answer_from(
        &self,
        observed: Observation,
        invocation: &Invocation,
        data: &Files,
    ) -> Result<Expected> {
        let Some(usual_status) = self.acceptable_status(&observed, invocation) else {
            return Err(self.failure(&observed));
        };
        let value = observed.trailer.get("value");
        let returns = value.filter(|value| !value.is_empty()).map(str::to_owned);
        let is_unfinished_driver = matches!(invocation.start, Start::Driver(_))
            && observed.trailer.get("finished").is_none();
        let mut written_files = observed.files;
        written_files.retain(|path, bytes| {
            let given = invocation.files.get(path).or(data.get(path));
            given != Some(bytes)
        });
        Ok(Expected {
            stdout: without_crlf(&observed.stdout),
            files: written_files,
            ignores_stdout: returns.is_some() && observed.stdout.is_empty(),
            returns,
            usual_status,
            may_end_early: is_unfinished_driver,
            ..Expected::default()
        })
    }

    /// Runs by a shortcut first. As for a student, only the plain run may show a failure.
    fn observe(
        &self,
        executable: &Executable,
        invocation: &Invocation,
        data: &Arc<Files>,
    ) -> Result<Observation> {
        let mut executable = executable.clone();
        // The program's own arguments were added to the plain command alone.
        if let Some(quick) = &mut executable.quick {
            let own_arguments = executable.args.iter().skip(self.first_own_argument);
            quick.args.extend(own_arguments.cloned());
            quick.readable.extend_from_slice(&executable.readable);
        }
        // Only the run can tell whether a case has files to expect.
        let watched = Invocation {
            keeps_files: true,
            ..invocation.clone()
        };
        let run = |job| {
            let mut job = for_invocation(job, &watched, data);
            self.graphics.grant_to(&mut job);
            self.sandbox.run(&job)
        };
        let observed = run(executable.quick_job(&invocation.stdin, LIMITS))?;
        if observed.ending != Ending::Exited(0) && executable.can_fork() {
            return run(executable.job(&invocation.stdin, LIMITS));
        }
        Ok(observed)
    }

    /// The exit status of `run`, if the way in which it ended can be part of a right answer.
    fn acceptable_status(&self, run: &Observation, invocation: &Invocation) -> Option<i32> {
        let Ending::Exited(status) = run.ending else {
            return None;
        };
        if run.trailer.ends_while_loading() {
            return None;
        }
        let has_crashed = self.crash(run).is_some() || run.trailer.get("missing").is_some();
        // To refuse its arguments or a file may be the right answer.
        let may_have_refused = invocation.keeps_files && !has_crashed;
        // A window can outlive the crash of its program, and closing it then gives the status 0.
        let has_ended_well = status == 0 && !(run.used_screen && has_crashed);
        if has_ended_well || may_have_refused {
            Some(status)
        } else {
            None
        }
    }

    fn crash(&self, run: &Observation) -> Option<Crash> {
        let source = self.source.as_ref()?;
        source.language.crash(Some(source), run)
    }

    /// The error for a `run` that went wrong. What the program itself said is the error's cause,
    /// apart from our own words, so that it can be kept from a student.
    pub fn failure(&self, run: &Observation) -> anyhow::Error {
        let how = if run.used_screen && run.ending == Ending::Exited(0) {
            "crashed while its window was open".into()
        } else {
            how_it_ended(run.ending)
        };
        let mut what = format!("the {} {how}", self.name);
        if let Some(fault) = &run.host_fault {
            what += &format!(", and {fault}");
        }
        let said = if let Some(why) = run.trailer.get("missing") {
            why.to_owned()
        } else if let Some(Crash::Failed(mistake)) = self.crash(run) {
            mistake.told()
        } else {
            excerpt(&run.stderr, MAX_STDERR_BYTES)
        };
        match said.trim() {
            "" => anyhow!(what),
            said => anyhow!("{said}").context(what),
        }
    }
}

fn how_it_ended(ending: Ending) -> String {
    match ending {
        Ending::Exited(status) => format!("ended with exit status {status}"),
        Ending::Signalled(signal) => format!("crashed with signal {signal}"),
        Ending::CpuLimit | Ending::WallLimit => {
            format!("did not finish in {} s", LIMITS.cpu.as_secs())
        }
        Ending::MemoryLimit | Ending::OutputLimit | Ending::FileLimit => {
            "went past a limit on memory or output".into()
        }
    }
}
