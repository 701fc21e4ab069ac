//! The traced build of one program, and its runs.

use std::time::Duration;

use crate::engine::execute::{Manner, ProgramRunner, Purpose, Trial};
use crate::engine::prepare::PreparedPart;
use crate::engine::program::{Program, ProgramLoader};
use crate::languages::trace::{Probe, Reach, Recording, Traced};
use crate::languages::{Variant, WITHOUT_MAIN_PROGRAM};
use crate::model::{Ending, Invocation, Start, Trailer};
use crate::sandbox::Graphics;

/// A traced program is stopped after this many steps.
const MAX_STEPS: u64 = 1000;
const MAX_OUTPUT_BYTES: u64 = 4 << 20;
/// A traced run may wait this much longer than another trial, so that a busy machine gives the same report.
const EXTRA_WALL_TIME: Duration = Duration::from_secs(2);

/// A program's source with probes. It is built when it is loaded.
pub struct TracedProgram {
    program: Program,
    pub probes: Vec<Probe>,
    variant: Variant,
}

pub struct TracedRun {
    pub recording: Recording,
    pub ending: Ending,
    pub trailer: Trailer,
}

/// Whether a run has steps that a student may see. Those under a driver or a suite would show the author's code at work.
pub fn can_trace(part: &PreparedPart<'_>, invocation: &Invocation) -> bool {
    part.part.interactor.is_none() && matches!(invocation.start, Start::Main | Start::Call(_))
}

impl TracedProgram {
    /// Returns `None` if the program that `runner` runs cannot be traced.
    pub fn of(runner: &ProgramRunner<'_>) -> Option<Self> {
        // A program that draws takes seconds to start.
        if runner.graphics != Graphics::None {
            return None;
        }
        let variant = runner.builds.variant;
        let reach = if variant.retry == Some(WITHOUT_MAIN_PROGRAM) {
            Reach::Functions
        } else {
            Reach::Everything
        };
        let Traced { source, probes } = Traced::of(runner.source?, &runner.files, reach)?;
        Some(Self {
            program: Program::Source(source),
            probes,
            variant: Variant {
                is_trial: true,
                ..variant
            },
        })
    }

    /// Builds the program. Returns `None` if that fails for any reason, which costs only the trace.
    pub fn load<'p>(
        &'p self,
        loader: ProgramLoader<'p>,
        part: &PreparedPart<'p>,
    ) -> Option<ProgramRunner<'p>> {
        let (runner, _) = loader.load_as(&self.program, part, self.variant).ok()?;
        runner
    }

    /// Runs the program once, with the `runner` that `load` gave. Returns `None` if the sandbox had to stop it.
    pub fn run(
        &self,
        runner: &ProgramRunner<'_>,
        invocation: &Invocation,
        sample: u32,
    ) -> Option<TracedRun> {
        let purpose = Purpose::Trial(Trial {
            edit: 0,
            steps: MAX_STEPS,
            quiet_steps: 0,
            output_bytes: MAX_OUTPUT_BYTES,
        });
        let executable = runner.executable_for(&invocation.start).ok()?;
        let mut job = runner.job(&executable, invocation, sample, purpose, Manner::Plain);
        job.limits.wall += EXTRA_WALL_TIME;
        let observed = runner.sandbox.run(&job).ok()?;
        if !matches!(observed.ending, Ending::Exited(_) | Ending::Signalled(_)) {
            return None;
        }
        Some(TracedRun {
            recording: Recording::read(&observed.stdout, &self.probes),
            ending: observed.ending,
            trailer: observed.trailer,
        })
    }
}

impl TracedRun {
    /// Whether this run returned the same value as the `plain` one, and threw any exception that it threw.
    pub fn has_result_of(&self, plain: &Trailer) -> bool {
        // A whole program has a trailer only if our launcher started it, which the plain run may not have needed.
        let has_same_exception =
            plain.get("thrown").is_none() || plain.get("thrown") == self.trailer.get("thrown");
        has_same_exception && plain.get("value") == self.trailer.get("value")
    }
}
