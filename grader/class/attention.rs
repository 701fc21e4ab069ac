//! What the instructor should look at before uploading the marks.

use serde::Serialize;

use super::Graded;
use crate::report::{GRADER_FAILED, Ignored, Marks, PartReport, Verdict};
use crate::text::one_line;

const MAX_FILES_LISTED: usize = 20;

#[derive(Clone, Debug, Serialize)]
pub struct Attention {
    pub student: Option<String>,
    pub text: String,
}

impl Attention {
    pub fn general(text: String) -> Self {
        Self { student: None, text }
    }

    pub fn about(student: &str, text: String) -> Self {
        Self { student: Some(student.to_owned()), text }
    }
}

pub fn of_student(graded: &Graded) -> Vec<Attention> {
    let mut texts = Vec::new();
    for part in &graded.report.parts {
        let tell = |text: &String| format!("{}: {}", part.id, text.lines().next().unwrap_or_default());
        texts.extend(doubt(part).iter().chain(&part.flags).map(tell));
    }
    // The note on a missing part may have named the file already.
    let is_untold = |ignored: &&Ignored| !texts.iter().any(|text| text.contains(&ignored.sentence()));
    let untold: Vec<_> = graded.report.ignored.iter().filter(is_untold).collect();
    let (shown, rest) = untold.split_at(untold.len().min(MAX_FILES_LISTED));
    for Ignored { file, reason } in shown {
        texts.push(format!("{} was not graded: {reason}.", one_line(file)));
    }
    if !rest.is_empty() {
        texts.push(format!("{} more files were not graded; results.json lists them.", rest.len()));
    }
    texts.into_iter().map(|text| Attention::about(&graded.student, text)).collect()
}

/// Why a part's mark may not show what its program can do.
fn doubt(part: &PartReport) -> Option<String> {
    match part.verdict {
        Verdict::GraderError => part.notes.iter().find(|note| note.starts_with(GRADER_FAILED)).cloned(),
        Verdict::CompileError | Verdict::Missing => part.notes.first().map(|note| format!("zero. {note}")),
        _ => loss_for_format(part),
    }
}

fn loss_for_format(part: &PartReport) -> Option<String> {
    let is_zero = part.score == Some(Marks(0.0));
    let misformatted = part.groups.iter().filter(|group| group.verdict == Verdict::WrongFormat);
    // Results that could not be read may be right ones.
    let failure = misformatted
        .filter_map(|group| group.failure.as_ref())
        .find(|failure| is_zero || failure.mistake.ends_with("-not-found"))?;
    let loss = if is_zero { "zero" } else { "marks lost" };
    let otherwise =
        part.score_with_right_format.map(|marks| format!(" With the format right it would have {marks}."));
    Some(format!("{loss} for its format. {}{}", failure.hint, otherwise.unwrap_or_default()))
}
