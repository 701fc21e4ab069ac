//! Finding the tests that a student wrote, and the files of theirs that go with those.

use std::collections::BTreeSet;

use super::file_names::is_named;
use super::required::{self, LoneSource};
use crate::engine::prepare::PreparedPart;
use crate::languages::Source;
use crate::model::{AuthorCode, File};
use crate::submission::Submission;
use crate::support::paths::{below, extension, file_name, folder_of, in_folder_of};
use crate::support::text::decode;

/// A student's file of tests.
pub struct HandedInTests {
    /// The file's name in the assignment.
    pub name: String,
    /// The file's path in the submission.
    pub path: String,
    /// The file under its name in the assignment, with all else of the student's that lies beside it.
    pub code: AuthorCode,
    /// The words of the student's sources. Feedback gives away no name that is not among these or supplied.
    pub known_words: BTreeSet<String>,
    /// Whether the tests are an example of the author's, from whom nothing need be kept.
    pub is_authors: bool,
}

/// The tests that were handed in for a part, and what the student is told of those that were not.
#[derive(Default)]
pub struct StudentTests {
    pub found: Vec<HandedInTests>,
    /// Each name that no file has, with the note on it.
    pub missing: Vec<(String, String)>,
    /// The student's own code, if the part is a bundle's and tries the tests on that.
    pub students_program: Option<Source>,
}

pub fn find(
    part: &PreparedPart<'_>,
    submission: &Submission,
    lone_source: LoneSource,
) -> StudentTests {
    let mut tests = StudentTests::default();
    let names: BTreeSet<_> = part.part.student_test_names().collect();
    let takes_any_name = lone_source == LoneSource::MayHaveAnyName
        && !part.part.takes_a_program()
        && names.len() == 1;
    for name in names {
        let mut file = required::best_named(&submission.sources, name, part)
            .or(required::best_named(&submission.data, name, part));
        if takes_any_name
            && let [only] = &submission.sources[..]
            && extension(&only.path) == extension(name)
        {
            file = Some(only);
        }
        match file {
            Some(file) => tests.found.push(handed_in(name, file, submission)),
            None => {
                let note = required::missing_note(name, part.part, submission);
                tests.missing.push((name.clone(), note));
            }
        }
    }
    tests
}

fn handed_in(name: &str, tests: &File, submission: &Submission) -> HandedInTests {
    let mut beside = Vec::new();
    for file in submission.files() {
        if let Some(inside) = below(folder_of(&tests.path), &file.path)
            && file.path != tests.path
            && !is_named(&file.path, file_name(name))
        {
            beside.push(File {
                path: in_folder_of(name, inside),
                bytes: file.bytes.clone(),
            });
        }
    }
    let mut known_words = BTreeSet::new();
    for file in submission.sources.iter().chain([tests]) {
        known_words.extend(words_in(&decode(&file.bytes)).map(str::to_owned));
    }
    let named_file = File {
        path: name.to_owned(),
        bytes: tests.bytes.clone(),
    };
    HandedInTests {
        name: name.to_owned(),
        path: tests.path.clone(),
        code: AuthorCode {
            files: vec![named_file],
            beside,
        },
        known_words,
        is_authors: false,
    }
}

/// Splits `text` into what could be the names in a program.
pub fn words_in(text: &str) -> impl Iterator<Item = &str> {
    let ends_word = |character: char| !character.is_alphanumeric() && character != '_';
    text.split(ends_word).filter(|word| !word.is_empty())
}
