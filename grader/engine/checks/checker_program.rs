//! A checker program, called as Kattis calls an output validator.

use std::ffi::OsString;
use std::fs;

use anyhow::Result;

use crate::engine::author_program::AuthorProgram;
use crate::model::{Case, Ending, Fault, Mistake, Verdict};
use crate::support::text::excerpt;

const ACCEPTED: i32 = 42;
const WRONG_ANSWER: i32 = 43;

/// `None` when the checker accepts. Any status but its two, 0 included, is an error and never a pass.
pub fn rejection(checker: &AuthorProgram<'_>, case: &Case, output: &[u8]) -> Result<Option<Fault>> {
    let folder = checker.sandbox.folder()?;
    let [input, answer, feedback] = ["input", "answer", "feedback/"].map(|name| folder.path().join(name));
    fs::write(&input, &case.invocation.stdin)?;
    fs::write(&answer, case.expected.for_output(output))?;
    fs::create_dir(&feedback)?;

    let mut job = checker.job(output);
    job.folder = Some(folder.path().to_owned());
    job.args.splice(
        checker.own_arguments..checker.own_arguments,
        [&input, &answer, &feedback].map(OsString::from),
    );
    let run = checker.sandbox.run(&job)?;
    match run.ending {
        Ending::Exited(ACCEPTED) => Ok(None),
        Ending::Exited(WRONG_ANSWER) => {
            let message = excerpt(&fs::read(feedback.join("teammessage.txt")).unwrap_or_default(), 600);
            let hint = Some(message.trim())
                .filter(|message| !message.is_empty())
                .unwrap_or("The assignment's checker does not accept this output.");
            Ok(Some(Fault::new(Verdict::WrongAnswer, Mistake::new("output-not-accepted", hint), Vec::new())))
        }
        _ => Err(checker.failure(&run)),
    }
}
