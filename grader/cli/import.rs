//! Trying an imported assignment before it is written, and working out its time limit.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::arguments::{AssignmentChoice, Import};
use super::init::write_new;
use super::services::{sandbox_warning, with_assignment};
use crate::assignment::SNAPSHOT_FILE;
use crate::assignment::snapshot;
use crate::engine::prepare::PreparedAssignment;
use crate::engine::{Feedback, ProgramLoader, grade};
use crate::import::{Example, Imported, ProvingRuns, Timing};
use crate::model::{PartReport, SETTINGS_FILE, Verdict};
use crate::submission::{Intake, Submission};
use crate::support::text::one_line;

/// An example that takes longer than this on one case is not waited for.
const LONGEST_RUN_SECONDS: f64 = 60.0;

/// Tries an imported assignment, and adds its snapshot. Fails unless the assignment loads, its
/// validator works and its accepted examples are accepted. Returns the time limit if that was
/// worked out from the examples.
pub fn prove(imported: &mut Imported, arguments: &Import) -> Result<Option<f64>> {
    ensure_safe_to_run(imported, arguments)?;
    let folder = crate::support::paths::private_folder_in(&std::env::temp_dir())?;
    write_new(folder.path(), &imported.files)?;
    let choice = AssignmentChoice::named(folder.path().join(SETTINGS_FILE));
    let findings = with_assignment(&choice, &arguments.options, |prepared, loader| {
        // Only a suite's framework can say which cases it has.
        let cases = prepared.cases();
        imported.cases = cases.len();
        imported
            .files
            .insert(SNAPSHOT_FILE.into(), snapshot::text(&cases).into());
        let loader = ProgramLoader {
            feedback: Feedback::MarksOnly,
            is_thorough: false,
            ..loader
        };
        Bench {
            prepared,
            loader,
            folder: folder.path(),
        }
        .try_all(&imported.proving_runs)
    })?;

    for LeftOut { name, why } in findings.left_out {
        imported.leave_example(&name, &why)?;
    }
    if let Some(seconds) = findings.seconds {
        imported.set_seconds(seconds);
    }
    Ok(findings.seconds)
}

/// Fails if the package's programs would run with less protection than the user has agreed to.
fn ensure_safe_to_run(imported: &Imported, arguments: &Import) -> Result<()> {
    let has_validator = imported
        .files
        .keys()
        .any(|path| path.starts_with("programs/"));
    let has_checks = imported
        .files
        .keys()
        .any(|path| path.starts_with("checks/"));
    let runs_programs = has_validator || has_checks || !imported.proving_runs.examples.is_empty();
    let accepts_risk = arguments.allow_incomplete_sandbox || arguments.options.no_sandbox;
    if !runs_programs || accepts_risk {
        return Ok(());
    }
    if let Some(warning) = sandbox_warning(&arguments.options)? {
        bail!(
            "{warning} To run the package's programs on this machine all the same, add --allow-incomplete-sandbox"
        );
    }
    Ok(())
}

#[derive(Default)]
struct Findings {
    /// The time limit, if it follows from the examples.
    seconds: Option<f64>,
    left_out: Vec<LeftOut>,
}

/// An example that cannot be built on this machine.
struct LeftOut {
    name: String,
    why: String,
}

impl Findings {
    fn leave_out(&mut self, example: &Example, why: String) {
        let name = example.name.clone();
        self.left_out.push(LeftOut { name, why });
    }
}

/// The assignment in its temporary folder, ready to grade.
struct Bench<'a, 'p, 'l> {
    prepared: &'a mut PreparedAssignment<'p>,
    loader: ProgramLoader<'l>,
    folder: &'a Path,
}

impl Bench<'_, '_, '_> {
    /// Grades the package's examples, and works out the time limit if the package leaves that to
    /// them.
    fn try_all(&mut self, proving_runs: &ProvingRuns) -> Result<Findings> {
        let mut findings = Findings::default();
        // The time limit is counted in steps of the package's resolution.
        let mut steps = 1;
        let mut has_accepted_one = false;
        // The examples that are not timed come last, when the limit is known.
        let (timed, others): (Vec<_>, Vec<_>) = proving_runs
            .examples
            .iter()
            .partition(|example| example.is_timed);
        for example in timed.into_iter().chain(others) {
            if !example.must_be_accepted && proving_runs.timing.is_none() {
                continue;
            }
            let submission = self.submission(example)?;
            if let Some(why) = self.missing_tools(&submission) {
                findings.leave_out(example, why);
                continue;
            }
            let report = match proving_runs.timing {
                Some(timing) if example.is_timed => {
                    self.time(example, &submission, timing, &mut steps)?
                }
                Some(_) => self.grade_within(&submission, LONGEST_RUN_SECONDS)?,
                None => self.grade(&submission)?,
            };
            if report.verdict == Verdict::CompileError {
                findings.leave_out(example, report.notes.join(" "));
            } else if example.must_be_accepted {
                ensure_accepted(example, &report)?;
                has_accepted_one = true;
            }
        }
        if !has_accepted_one {
            if let Some(LeftOut { name, why }) = findings.left_out.first() {
                bail!(
                    "none of its accepted submissions can be built here. {}: {why}",
                    one_line(name)
                );
            }
            if proving_runs.validator_takes_answers {
                self.try_validator()?;
            }
        }
        if let Some(timing) = proving_runs.timing {
            let seconds = f64::from(steps) * timing.resolution;
            // The rounding keeps three steps of 0.1 from being written as 0.30000000000000004.
            findings.seconds = Some((seconds * 1e6).round() / 1e6);
        }
        Ok(findings)
    }

    fn submission(&self, example: &Example) -> Result<Submission> {
        let intake = Intake {
            scratch: self.loader.sandbox.scratch(),
            types: &self.prepared.types,
            executables: false,
        };
        let path = self.folder.join("solutions").join(&example.name);
        Submission::of_paths(intake, &[path], Some(self.prepared.parts[0].part.id()))
    }

    /// Why this machine cannot build the submission's language, if it cannot.
    fn missing_tools(&self, submission: &Submission) -> Option<String> {
        let language = submission
            .sources
            .iter()
            .find_map(|file| self.prepared.types.language_of(file))?;
        self.loader
            .toolchains
            .of(language)
            .err()
            .map(|error| format!("{error:#}"))
    }

    /// Raises `steps` until the time limit leaves the example its margin, and returns the example's
    /// report. The limit is doubled until the example passes, and then narrowed down by halving the
    /// gap.
    ///
    /// The search asks only whether a run times out, so time is counted exactly as it will be for students.
    fn time(
        &mut self,
        example: &Example,
        submission: &Submission,
        timing: Timing,
        steps: &mut u32,
    ) -> Result<PartReport> {
        let allowed = |steps: u32| f64::from(steps) * timing.resolution / timing.multiplier;
        let mut too_few = *steps - 1;
        let mut report = self.grade_within(submission, allowed(*steps))?;
        while times_out(&report) {
            too_few = *steps;
            let doubled = steps
                .checked_mul(2)
                .filter(|&doubled| allowed(doubled) <= LONGEST_RUN_SECONDS);
            *steps = doubled.with_context(|| {
                format!(
                    "its time limit follows from submissions/{}, which did not finish a case in {:.0} s; give --seconds",
                    one_line(&example.name),
                    allowed(too_few)
                )
            })?;
            report = self.grade_within(submission, allowed(*steps))?;
        }
        while *steps - too_few > 1 {
            let middle = too_few.midpoint(*steps);
            if times_out(&self.grade_within(submission, allowed(middle))?) {
                too_few = middle;
            } else {
                *steps = middle;
            }
        }
        Ok(report)
    }

    fn grade_within(&mut self, submission: &Submission, seconds: f64) -> Result<PartReport> {
        self.prepared.parts[0].conditions.time_limit =
            Duration::from_secs_f64(seconds.min(LONGEST_RUN_SECONDS));
        self.grade(submission)
    }

    fn grade(&self, submission: &Submission) -> Result<PartReport> {
        let report = grade(self.prepared, self.loader, submission)
            .parts
            .pop()
            .context("it has no part")?;
        ensure!(
            report.verdict != Verdict::GraderError,
            "it cannot be graded. {}",
            report.notes.join(" ")
        );
        Ok(report)
    }

    /// Hands the validator the first case's answer. It need not accept that, but it must come to a verdict.
    fn try_validator(&mut self) -> Result<()> {
        let part = &mut self.prepared.parts[0];
        part.groups.truncate(1);
        let group = part.groups.first_mut().context("it has no group")?;
        group.cases.truncate(1);
        let case = group.cases.first().context("it has no case")?;
        // With no answer there is nothing to try, and with no shell nothing to print it.
        if case.expected.ignores_stdout || which::which("sh").is_err() {
            return Ok(());
        }
        let answer = self.folder.join("answer.txt");
        std::fs::write(&answer, &case.expected.stdout)?;
        let command = ["sh".into(), "-c".into(), "cat \"$0\"".into(), answer.into()];
        let submission = Submission::of_command(&command, part.part.id())?;
        self.grade(&submission)?;
        Ok(())
    }
}

fn times_out(report: &PartReport) -> bool {
    report
        .groups
        .iter()
        .any(|group| group.verdict == Verdict::TimeLimit)
}

fn ensure_accepted(example: &Example, report: &PartReport) -> Result<()> {
    let Some(group) = report
        .groups
        .iter()
        .find(|group| group.verdict.is_failure())
    else {
        return Ok(());
    };
    let case = group
        .failure
        .as_ref()
        .map_or(String::new(), |failure| format!("/{}", failure.case));
    let cure = if group.verdict == Verdict::TimeLimit {
        "give --seconds"
    } else {
        "mend or remove it"
    };
    bail!(
        "submissions/{} must be accepted, and here it gets {} on {}{case}; {cure}",
        one_line(&example.name),
        group.verdict.name(),
        group.id
    )
}
