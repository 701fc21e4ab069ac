//! A checker program, called as Kattis calls an output validator.

use std::ffi::OsString;
use std::fs;

use anyhow::Result;
use tempfile::TempDir;

use crate::engine::author_program::AuthorProgram;
use crate::model::{Case, Ending, Fault, Group, Mistake, Observation, Verdict};
use crate::sandbox::{Forking, Job};
use crate::support::text::excerpt;

const ACCEPTED: i32 = 42;
const WRONG_ANSWER: i32 = 43;

/// The folder with the files that one run is given, and that it leaves its message in.
pub struct Validation<'a> {
    program: &'a AuthorProgram<'a>,
    folder: TempDir,
}

impl<'a> Validation<'a> {
    pub fn new(
        program: &'a AuthorProgram<'a>,
        group: &Group,
        case: &Case,
        output: &[u8],
    ) -> Result<(Self, Job)> {
        let folder = program.sandbox.folder()?;
        let [input, answer, feedback] = ["input", "answer", "feedback/"].map(|name| folder.path().join(name));
        fs::write(&input, &case.invocation.stdin)?;
        fs::write(&answer, case.expected.for_output(output))?;
        fs::create_dir(&feedback)?;
        let mut job = program.job(output);
        job.folder = Some(folder.path().to_owned());
        job.args.splice(
            program.own_arguments..program.own_arguments,
            [&input, &answer, &feedback].map(OsString::from),
        );
        job.args.extend(group.validator_flags.iter().map(OsString::from));
        // Each run has a folder of its own, and a fork server is for one folder.
        job.forking = Forking::Never;
        Ok((Self { program, folder }, job))
    }

    /// `None` when it accepts. Any status but its two, 0 included, is an error and never a pass.
    pub fn rejection(&self, run: &Observation, usual_hint: &str) -> Result<Option<Fault>> {
        match run.ending {
            Ending::Exited(ACCEPTED) => Ok(None),
            Ending::Exited(WRONG_ANSWER) => {
                let message = excerpt(
                    &fs::read(self.folder.path().join("feedback/teammessage.txt")).unwrap_or_default(),
                    600,
                );
                let hint = Some(message.trim()).filter(|message| !message.is_empty()).unwrap_or(usual_hint);
                Ok(Some(Fault::new(
                    Verdict::WrongAnswer,
                    Mistake::new("output-not-accepted", hint),
                    Vec::new(),
                )))
            }
            _ => Err(self.program.failure(run)),
        }
    }
}

pub fn rejection(
    checker: &AuthorProgram<'_>,
    group: &Group,
    case: &Case,
    output: &[u8],
) -> Result<Option<Fault>> {
    let (validation, job) = Validation::new(checker, group, case, output)?;
    validation.rejection(&checker.sandbox.run(&job)?, "The assignment's checker does not accept this output.")
}
