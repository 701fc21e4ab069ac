//! Trying a student's tests on their own code. A bundle has no reference, so it can do no more than that.

use std::sync::Arc;

use anyhow::Result;

use super::running::{Ran, TestRuns};
use super::{feedback, marking};
use crate::engine::intake::student_tests::StudentTests;
use crate::engine::prepare::PreparedPart;
use crate::engine::program::ProgramLoader;
use crate::languages::Source;
use crate::model::{File, Marks, Withheld};
use crate::support::paths::file_name;
use crate::support::text::{printable, quote};

/// Returns a note on the tests of each group that the bundle leaves out. No mark depends on these.
pub fn notes(
    loader: ProgramLoader<'_>,
    part: &PreparedPart<'_>,
    tests: &StudentTests,
) -> Vec<String> {
    let mut notes = Vec::new();
    for group in &part.part.withheld {
        let Some(name) = &group.student_tests else {
            continue;
        };
        if let Some((_, note)) = tests.missing.iter().find(|(missing, _)| missing == name) {
            notes.push(note.clone());
        } else if group.is_tried_at_home {
            notes.extend(note_on_run(loader, part, group, tests));
        }
    }
    notes
}

fn note_on_run(
    loader: ProgramLoader<'_>,
    part: &PreparedPart<'_>,
    group: &Withheld,
    tests: &StudentTests,
) -> Option<String> {
    let mut found = tests.found.iter();
    let handed_in = found.find(|found| Some(&found.name) == group.student_tests.as_ref())?;
    let file = &handed_in.code.files[0];
    let outcome = match &tests.students_program {
        None => "were not run, since there is no code of yours to run them on.".to_owned(),
        Some(program) => {
            let program = without_other_files(program);
            let command = group.command.as_deref();
            let mut runs = TestRuns::new(loader, part, handed_in, command, &program);
            in_words(marking::on_reference(&mut runs, &program), file)
        }
    };
    Some(format!(
        "The {} marks for your tests are pending, since a bundle has no faulty versions to catch. \
         Your tests in {} {}",
        Marks(group.points.0),
        file_name(&file.path),
        printable(&outcome)
    ))
}

/// Says how the run of `tests` went, as the rest of a sentence that starts with "Your tests".
fn in_words(ran: Result<Ran>, tests: &File) -> String {
    match ran {
        Ok(Ran::Passed) => "pass on your own code.".into(),
        Ok(Ran::NoTests) => "were not run, since no test was found there.".into(),
        Ok(Ran::Failed(failed)) => {
            let mut words = String::from("fail on your own code, so one of the two has a mistake.");
            if let Some(name) = &failed.test {
                words += &format!(" The first to fail is {}.", quote(name));
            }
            format!("{words} {}", feedback::whole_failure(tests, &failed))
        }
        Err(error) => format!("could not be run here: {error:#}."),
    }
}

/// Leaves only the program's sources, as the reference has. The tests then bring the same files as in grading.
fn without_other_files(program: &Source) -> Source {
    let mut source = program.clone();
    source.layout.handed_in = Arc::default();
    source
}
