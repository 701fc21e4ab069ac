//! Telling which of a submission's files have the names that a part asks for.

use crate::engine::prepare::{PreparedPart, Supplies};
use crate::languages::Language;
use crate::model::File;
use crate::model::names::first_name;
use crate::submission::Submission;
use crate::support::paths::{file_name, stem};
use crate::support::text::decode;

/// Whether the file at `path` has the required `name`, apart from a number that a platform added.
pub fn is_named(path: &str, name: &str) -> bool {
    let ending = file_name(path).strip_prefix(stem(path)).unwrap_or_default();
    let unnumbered = format!("{}{ending}", stem(&first_name(path)));
    file_name(name) == file_name(path) || file_name(name) == unnumbered
}

/// Whether the file at `path` holds tests that students write for `part`, and so is no part of a program.
pub fn is_student_tests(part: &PreparedPart<'_>, path: &str) -> bool {
    part.part
        .student_test_names()
        .any(|name| is_named(path, name))
}

/// The names of those of the part's optional files that were handed in. A copy of the supplied file that the student
/// has not changed stays the author's, so that no rule or check holds it against them.
pub fn optional_names<'p>(part: &PreparedPart<'p>, submission: &Submission) -> Vec<&'p String> {
    let was_handed_in = |name: &&String| {
        let mut namesakes = submission.files().filter(|file| is_named(&file.path, name));
        namesakes.any(|file| !is_copy_of_supplied(part, file))
    };
    part.part
        .optional_files
        .iter()
        .filter(was_handed_in)
        .collect()
}

/// An editor may change a file's line ends and its encoding merely by saving it.
fn is_copy_of_supplied(part: &PreparedPart<'_>, file: &File) -> bool {
    part.supplies.code.iter().any(|supplied| {
        is_named(&file.path, &supplied.path) && trimmed_lines(file) == trimmed_lines(supplied)
    })
}

fn trimmed_lines(file: &File) -> Vec<String> {
    let text = decode(&file.bytes);
    let lines = text.trim_end().lines();
    lines.map(|line| line.trim_end().to_owned()).collect()
}

/// The part's supplied files, without those that `submission` may replace and does.
pub fn supplies_for(part: &PreparedPart<'_>, submission: &Submission) -> Supplies {
    part.supplies.without(&optional_names(part, submission))
}

/// The submission's files that stand at the top of a project in `language`.
pub fn project_files(language: &Language, submission: &Submission) -> Vec<File> {
    let data = submission.data.iter();
    data.filter(|file| language.is_project_file(&file.path))
        .cloned()
        .collect()
}
