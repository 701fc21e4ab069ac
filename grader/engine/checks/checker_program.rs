//! A checker program, called as Kattis calls an output validator.

use std::ffi::OsString;
use std::fs;

use anyhow::{Result, ensure};
use tempfile::TempDir;

use crate::engine::author_program::AuthorProgram;
use crate::model::{Case, Ending, FailedCase, Group, Mistake, Observation, Verdict};
use crate::sandbox::{Forking, Job};
use crate::support::text::excerpt;

const ACCEPTED: i32 = 42;
const WRONG_ANSWER: i32 = 43;
const MAX_MESSAGE_BYTES: usize = 600;

/// One run of a checker or an interactor, with the folder that holds its input files and its feedback.
pub struct Validation<'a> {
    program: &'a AuthorProgram<'a>,
    folder: TempDir,
    is_hidden: bool,
    is_sample: bool,
}

impl<'a> Validation<'a> {
    /// Lays out the files for judging `output`, and returns the job that runs `program` on them.
    pub fn new(
        program: &'a AuthorProgram<'a>,
        group: &Group,
        case: &Case,
        output: &[u8],
    ) -> Result<(Self, Job)> {
        let folder = program.sandbox.folder()?;
        let input = folder.path().join("input");
        let answer = folder.path().join("answer");
        let feedback = folder.path().join("feedback/");
        fs::write(&input, &case.invocation.stdin)?;
        fs::write(&answer, case.expected.for_output(output))?;
        fs::create_dir(&feedback)?;

        let mut job = program.job(output);
        job.folder = Some(folder.path().to_owned());
        let paths_at = program.first_own_argument;
        let paths = [input, answer, feedback].map(OsString::from);
        job.args.splice(paths_at..paths_at, paths);
        job.args
            .extend(group.validator_flags.iter().map(OsString::from));
        // Each run has a folder of its own, and a fork server is for one folder.
        job.forking = Forking::Never;
        let validation = Self {
            program,
            folder,
            is_hidden: case.is_hidden,
            is_sample: group.samples,
        };
        Ok((validation, job))
    }

    /// Reads the program's decision, and returns `None` if it accepts. Any other exit status than the two that Kattis
    /// defines is a fault and never a pass, even 0.
    pub fn rejection(&self, run: &Observation, usual_hint: &str) -> Result<Option<FailedCase>> {
        match run.ending {
            Ending::Exited(ACCEPTED) => {
                self.ensure_full_credit()?;
                Ok(None)
            }
            Ending::Exited(WRONG_ANSWER) => {
                let mistake = Mistake::new("output-not-accepted", self.hint(usual_hint));
                Ok(Some(FailedCase::new(
                    Verdict::WrongAnswer,
                    mistake,
                    Vec::new(),
                )))
            }
            _ => Err(self.program.failure(run)),
        }
    }

    /// Returns the program's message for the student, or `usual_hint` if it left none.
    fn hint(&self, usual_hint: &str) -> String {
        let mut hint = self
            .feedback("teammessage.txt")
            .unwrap_or_else(|| usual_hint.to_owned());
        // The judges' message may give the answer away, and only a hidden case's hint is kept from students.
        if self.is_hidden
            && let Some(message) = self.feedback("judgemessage.txt")
        {
            hint += &format!(" For staff: {message}");
        }
        hint
    }

    /// A case is passed or failed, so taking a checker's partial credit for a pass would give too much.
    fn ensure_full_credit(&self) -> Result<()> {
        // Kattis ignores a score on a sample.
        if self.is_sample {
            return Ok(());
        }
        let cannot_count = "and a case can only be passed or failed";
        ensure!(
            self.feedback("score.txt").is_none(),
            "the checker gave a score in score.txt, {cannot_count}"
        );
        let is_whole = self
            .feedback("score_multiplier.txt")
            .is_none_or(|share| share.parse() == Ok(1.0));
        ensure!(
            is_whole,
            "the checker gave partial credit in score_multiplier.txt, {cannot_count}"
        );
        Ok(())
    }

    /// The start of a file that the program left in its feedback folder, unless that is missing or blank.
    fn feedback(&self, name: &str) -> Option<String> {
        let bytes = fs::read(self.folder.path().join("feedback").join(name)).ok()?;
        let text = excerpt(&bytes, MAX_MESSAGE_BYTES).trim().to_owned();
        if text.is_empty() { None } else { Some(text) }
    }
}

/// Runs `checker` on a program's `output`, and returns the failed case if the checker rejects it.
pub fn rejection(
    checker: &AuthorProgram<'_>,
    group: &Group,
    case: &Case,
    output: &[u8],
) -> Result<Option<FailedCase>> {
    let (validation, job) = Validation::new(checker, group, case, output)?;
    validation.rejection(
        &checker.sandbox.run(&job)?,
        "The assignment's checker does not accept this output.",
    )
}
