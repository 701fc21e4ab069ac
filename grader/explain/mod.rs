//! From a fault to what the student reads. Nothing here can change a mark.

pub mod diff;
mod sanitizer;
mod shrink;

pub use self::sanitizer::Sanitizer;
pub use self::shrink::Shrinker;
use crate::assignment::config::Group;
use crate::exam::Case;
use crate::judge::{Contestant, Fault, compare};
use crate::report::{Failure, Verdict};
use crate::text::{excerpt, printable};

/// The most of an input or an output that a report holds.
const MAX_TEXT_BYTES: usize = 16 << 10;
/// How much of an output is kept beyond the expected length.
const SURPLUS_BYTES: usize = 2 << 10;
const MAX_TYPED_INPUT_BYTES: usize = 200;

pub fn failure(contestant: &Contestant<'_>, group: &Group, case: &Case, fault: Fault) -> Failure {
    let (exam, subject) = (contestant.exam, &contestant.paper.subject);
    let actual = |most: usize| excerpt(&fault.stdout, most.min(case.expected.len() + SURPLUS_BYTES));
    let side = |output: &str| {
        let transcript = subject.transcript(group, &case.input, output)?;
        Some(compare::seen(&exam.assignment.config.policy, &transcript).into_owned())
    };
    // A program that was stopped may have lost what it had yet to flush.
    let has_output =
        !fault.stdout.is_empty() || matches!(fault.verdict, Verdict::WrongAnswer | Verdict::WrongFormat);
    let sides = side(&excerpt(case.expected.as_bytes(), usize::MAX))
        .zip(side(&actual(usize::MAX)))
        .filter(|_| has_output);

    let mut rerun = vec!["--part".to_owned(), contestant.paper.part.id().to_owned()];
    let typed = case.input.len() <= MAX_TYPED_INPUT_BYTES
        && !subject.is_random()
        && subject.answer(group, &case.input).is_ok();
    if typed {
        rerun.extend([
            "--input".into(),
            case.input.trim_end_matches('\n').replace('\\', r"\\").replace('\n', r"\n"),
        ]);
    } else {
        rerun.extend(["--group".into(), group.id().to_owned()]);
        if exam.seed != exam.assignment.config.seed {
            rerun.extend(["--seed".into(), exam.seed.to_string()]);
        }
    }
    Failure {
        input: excerpt(case.input.as_bytes(), MAX_TEXT_BYTES),
        expected: excerpt(case.expected.as_bytes(), MAX_TEXT_BYTES),
        actual: actual(MAX_TEXT_BYTES),
        hint: printable(&fault.mistake.hint),
        mistake: fault.mistake.id.to_owned(),
        case: case.name.clone(),
        diff: sides.map(|(expected, actual)| diff::lines(&expected, &actual)).unwrap_or_default(),
        details: fault.details,
        rerun_arguments: rerun,
        reproduce: String::new(),
    }
}
