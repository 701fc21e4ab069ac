//! A checker program, called as Kattis calls an output validator.

use std::ffi::OsString;
use std::fs;

use anyhow::Result;

use super::Helper;
use crate::exam::Case;
use crate::judge::{Fault, Mistake};
use crate::os::Ending;
use crate::report::Verdict;
use crate::text::excerpt;

const ACCEPTED: i32 = 42;
const WRONG_ANSWER: i32 = 43;

/// `None` when the checker accepts. Any status but its two, 0 included, is an error and never a pass.
pub fn rejection(checker: &Helper<'_>, case: &Case, output: &[u8]) -> Result<Option<Fault>> {
    let folder = checker.host.runner.folder()?;
    let [input, answer, feedback] = ["input", "answer", "feedback/"].map(|name| folder.path().join(name));
    fs::write(&input, &case.input)?;
    fs::write(&answer, &case.expected)?;
    fs::create_dir(&feedback)?;

    let mut job = checker.job(output);
    job.folder = Some(folder.path().to_owned());
    // The three paths follow a command's script, and come before the checker's flags.
    let after_script = job
        .args
        .iter()
        .rposition(|arg| job.readable.iter().any(|path| path == arg))
        .map_or(0, |index| index + 1);
    job.args.splice(after_script..after_script, [&input, &answer, &feedback].map(OsString::from));
    let run = checker.host.runner.run(&job)?;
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
