//! The builds of one source for its trials: with many edits behind a switch, with one edit, or
//! with probes that show what it executes.

use std::sync::Arc;
use std::time::Duration;

use rayon::prelude::*;

use super::edited::{Edited, Overrun, broke_a_limit};
use crate::engine::costs::Costs;
use crate::engine::execute::{Manner, PendingTrial, ProgramRunner, Purpose, Trial, TrialBatches};
use crate::engine::prepare::PreparedPart;
use crate::engine::program::{Program, ProgramLoader};
use crate::languages::edits::probes::{self, Probe, Trace};
use crate::languages::edits::switch::{self, CopyLines, Switchable, Switched};
use crate::languages::edits::{Edit, EditKind, Editing, Parsed};
use crate::languages::{self, Build, Source, Variant};
use crate::model::{Case, Invocation};
use crate::sandbox::Graphics;
use crate::support::paths::file_name;

/// A shared build is attempted at most this often. Each attempt drops the edits that do not
/// compile, whose errors may have hidden others.
const MAX_BUILDS: usize = 4;
/// A traced run that takes longer spends its time outside the steps that the probes count.
const SLOW_RUN: Duration = Duration::from_millis(100);
const TRACE_BYTES: u64 = 2 << 20;

/// Makes and runs edited copies of one source.
pub struct Trials<'a> {
    loader: ProgramLoader<'a>,
    part: &'a PreparedPart<'a>,
    pub source: &'a Source,
    /// The student's files, which are those that may be edited. There is at least one.
    pub files: Vec<Parsed>,
    pub editing: &'static Editing,
    pub costs: Costs,
    variant: Variant,
    /// This is `None` where each trial needs a start of its own.
    batches: Option<Arc<TrialBatches>>,
    pub overrun: Overrun,
}

/// One build that holds many edits, each behind a switch.
#[derive(Default)]
pub struct SharedBuild {
    /// This is `None` if no attempt compiled.
    program: Option<Program>,
    edits: Vec<Edit>,
    /// The edits that did not compile.
    pub dropped: Vec<Edit>,
    /// How many times the build was attempted.
    pub attempts: usize,
}

/// What a program executed in each of some runs.
pub struct Traces {
    pub probes: Vec<Probe>,
    /// The steps of each run name probes by their indices in `probes`.
    pub runs: Vec<Trace>,
}

impl<'a> Trials<'a> {
    /// Returns `None` for a program whose source cannot be edited.
    pub fn new(
        loader: ProgramLoader<'a>,
        part: &'a PreparedPart<'a>,
        runner: &ProgramRunner<'a>,
    ) -> Option<Self> {
        let source = runner.source?;
        if is_slow_to_draw(part, runner) {
            return None;
        }
        let files = Parsed::all(source, &runner.files);
        let editing = files.first()?.editing;
        let has_suite = part.part.groups.iter().any(|group| group.has_tests());
        // One run of a batch could change the folder's data for the next.
        let can_batch = editing.batch_gain.is_some()
            && (editing.batches_suites || !has_suite)
            && part.part.interactor.is_none()
            && !has_data_files(source);
        Some(Self {
            loader,
            part,
            source,
            files,
            editing,
            costs: Costs::of(source.language, editing, part),
            variant: Variant {
                is_trial: true,
                ..runner.builds.variant
            },
            batches: if can_batch {
                Some(Arc::default())
            } else {
                None
            },
            overrun: Overrun::default(),
        })
    }

    pub fn source_after(&self, edit: &Edit) -> Source {
        let mut source = self.source.clone();
        source.files[edit.file].bytes = self.file(edit).bytes_after(edit);
        source
    }

    /// The trials of another version of the same files.
    pub fn for_version<'s>(&'s self, source: &'s Source) -> Trials<'s> {
        let path_of = |file: &Parsed| source.files[file.index].path.clone();
        let paths: Vec<_> = self.files.iter().map(path_of).collect();
        Trials {
            source,
            files: Parsed::all(source, &paths),
            overrun: self.overrun.for_version(),
            batches: self.batches.clone(),
            ..*self
        }
    }

    /// The same trials, with a start for each run.
    pub fn without_batches(&self) -> Trials<'_> {
        Trials {
            batches: None,
            ..self.for_version(self.source)
        }
    }

    /// The file that `edit` changes.
    pub fn file(&self, edit: &Edit) -> &Parsed {
        self.file_at(edit.file).unwrap_or(&self.files[0])
    }

    /// The file with this index in the source, if it is one of the student's.
    pub fn file_at(&self, index: usize) -> Option<&Parsed> {
        self.files.iter().find(|file| file.index == index)
    }

    /// Builds `program` for trials. Returns `None` if that fails for any reason.
    pub fn load<'p>(&'p self, program: &'p Program) -> Option<ProgramRunner<'p>> {
        let (runner, _) = self.loader.load_as(program, self.part, self.variant).ok()?;
        let mut runner = runner?;
        runner.explaining.trial_batches = self.batches.clone();
        Some(runner)
    }

    /// How often the compiler warns that `version` mixes types. If it cannot be asked, there are no warnings.
    pub fn type_warning_count(&self, version: &Source) -> usize {
        let Ok(toolchain) = self.loader.toolchains.of(version.language) else {
            return 0;
        };
        let warnings = toolchain.warnings(version, Some(&self.editing.type_warnings));
        warnings.map_or(0, |warnings| warnings.len())
    }

    /// Makes one build for as many of `edits` as can share it.
    pub fn share(&self, edits: &[Edit]) -> SharedBuild {
        let switchable = |edit| Switchable::of(self.file(edit), edit);
        let mut kept: Vec<_> = edits.iter().filter_map(switchable).collect();
        let mut shared = SharedBuild::default();
        while shared.attempts < MAX_BUILDS && !kept.is_empty() {
            let switched = switch::together(self.source, &self.files, &kept);
            let program = Program::Source(switched.source.clone());
            let Ok((_, build)) = self.loader.load_as(&program, self.part, self.variant) else {
                break;
            };
            shared.attempts += 1;
            if build.executable.is_ok() {
                shared.program = Some(program);
                shared.edits = kept.into_iter().map(|held| held.edit).collect();
                return shared;
            }
            let is_bad = self.bad_edits(&kept, &switched, &build, shared.attempts);
            for (held, is_bad) in std::mem::take(&mut kept).into_iter().zip(is_bad) {
                if is_bad {
                    shared.dropped.push(held.edit);
                } else {
                    kept.push(held);
                }
            }
        }
        shared
            .dropped
            .extend(kept.into_iter().map(|held| held.edit));
        shared
    }

    /// Says of each of `edits` whether it may be why the `build` of the `switched` source failed, at this `attempt`.
    fn bad_edits(
        &self,
        edits: &[Switchable],
        switched: &Switched,
        build: &Build,
        attempt: usize,
    ) -> Vec<bool> {
        let mut is_bad = Vec::new();
        for (Switchable { edit, .. }, copies) in edits.iter().zip(&switched.copies) {
            let edited_name = file_name(&self.source.files[edit.file].path);
            // Another variable is the likeliest edit to change the type of a whole switch.
            let is_in_edit = |line: &usize| {
                copies.iter().any(|CopyLines { own, opening }| {
                    own.contains(line) || (edit.kind == EditKind::Variable && opening == line)
                })
            };
            let mut errors = build.error_lines.iter();
            is_bad.push(errors.any(|(name, line)| name == edited_name && is_in_edit(line)));
        }
        // Errors elsewhere, or ever new ones, come from edits to the flow or to names.
        if !is_bad.contains(&true) || attempt == MAX_BUILDS - 1 {
            for (Switchable { edit, .. }, is_bad) in edits.iter().zip(&mut is_bad) {
                *is_bad |= matches!(
                    edit.kind,
                    EditKind::Deletion | EditKind::Structure | EditKind::Variable
                );
            }
        }
        is_bad
    }

    /// Calls `work` with the program that has `edit`, and returns `None` if that does not build.
    /// An edit that `shared` holds is run by `shared_runner`, and any other is built by itself.
    pub fn with_edit<T>(
        &self,
        shared: &SharedBuild,
        shared_runner: Option<&ProgramRunner<'_>>,
        edit: &Edit,
        work: impl FnOnce(Edited<'_>) -> T,
    ) -> Option<T> {
        let overrun = &self.overrun;
        if let Some(number) = shared.number(edit) {
            let runner = shared_runner?;
            return Some(work(Edited {
                runner,
                number,
                overrun,
            }));
        }
        self.with_own_build(switch::alone(self.source, self.file(edit), edit), work)
    }

    /// Calls `work` with the unedited program, under the limits of a trial.
    pub fn without_edit<T>(&self, work: impl FnOnce(Edited<'_>) -> T) -> Option<T> {
        let switched = switch::together(self.source, &self.files, &[]);
        self.with_own_build(switched.source, work)
    }

    fn with_own_build<T>(&self, source: Source, work: impl FnOnce(Edited<'_>) -> T) -> Option<T> {
        let program = Program::Source(source);
        Some(work(Edited {
            runner: &self.load(&program)?,
            number: 0,
            overrun: &self.overrun,
        }))
    }

    /// Runs trials on cases like this one in batches, ahead of their checks. Returns the cost.
    pub fn run_batches(&self, like: &Case, pending: Vec<PendingTrial>) -> usize {
        let runs = pending.len();
        match &self.batches {
            Some(batches) if runs > 1 => {
                let effort = batches.run(self.loader.sandbox, pending);
                self.overrun.add_cpu(effort.cpu);
                self.costs.batches(like, effort.starts, runs) + self.overrun.cost_of_slowness()
            }
            _ => 0,
        }
    }

    pub fn can_batch(&self) -> bool {
        self.batches.is_some()
    }

    pub fn is_interactive(&self) -> bool {
        self.part.part.interactor.is_some()
    }

    /// What the program executes in each run, after its first `quiet_steps` and up to `steps`.
    /// Returns `None` if any run cannot be traced.
    pub fn traces(
        &self,
        invocations: &[&Invocation],
        steps: u64,
        quiet_steps: u64,
    ) -> Option<Traces> {
        let (source, probes) = probes::traced(self.source, &self.files);
        let program = Program::Source(source);
        let runner = self.load(&program)?;
        let trial = Trial {
            edit: 0,
            steps,
            quiet_steps,
            output_bytes: TRACE_BYTES,
        };
        let runs = invocations
            .par_iter()
            .map(|invocation| trace(&runner, invocation, trial, probes.len()))
            .collect::<Option<_>>()?;
        Some(Traces { probes, runs })
    }
}

fn trace(
    runner: &ProgramRunner<'_>,
    invocation: &Invocation,
    trial: Trial,
    probe_count: usize,
) -> Option<Trace> {
    let purpose = Purpose::Trial(trial);
    let observed = runner.run(invocation, 0, purpose, Manner::Shortcut).ok()?;
    // A bound on steps would not bound the time of such a program, so it is not searched.
    let is_slow = trial.quiet_steps == 0 && observed.cpu > SLOW_RUN;
    if is_slow || broke_a_limit(observed.ending) {
        return None;
    }
    let mut trace = Trace::read(&observed.stdout);
    // The program's own output may look like that of a probe.
    trace.steps.retain(|(probe, _)| *probe < probe_count);
    Some(trace)
}

fn has_data_files(source: &Source) -> bool {
    let known = languages::KnownLanguages::beside(source.language);
    let folder = source.folder();
    folder
        .files()
        .keys()
        .any(|path| known.of_path(path).is_none())
}

impl SharedBuild {
    pub fn runner<'p>(&'p self, trials: &'p Trials<'_>) -> Option<ProgramRunner<'p>> {
        trials.load(self.program.as_ref()?)
    }

    pub fn has(&self, edit: &Edit) -> bool {
        self.edits.contains(edit)
    }

    /// The number that switches `edit` on. The numbers start at 1.
    fn number(&self, edit: &Edit) -> Option<usize> {
        let index = self.edits.iter().position(|held| held == edit)?;
        Some(index + 1)
    }
}

/// A run that opens a window or loads a drawing library takes seconds, which is too long for a search.
fn is_slow_to_draw(part: &PreparedPart<'_>, runner: &ProgramRunner<'_>) -> bool {
    let must_write_files = !part.written_names.is_empty();
    runner.has_used_screen() || (runner.graphics != Graphics::None && must_write_files)
}
