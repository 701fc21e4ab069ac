//! A place where a program was seen to go wrong, and whether that is why its case fails.

use super::inspection;
use super::kinds::Texts;
use crate::engine::execute::{Builds, ProgramRunner};
use crate::engine::prepare::PreparedPart;
use crate::languages::Source;
use crate::model::{BlamedLine, Case, Evidence, FailedCase, Invocation, Mistake, Reason, Verdict};

pub struct Finding {
    pub blamed_line: BlamedLine,
    /// This is `None` where the failing run itself ended at the line, as it does with an exception.
    inspected: Option<Inspected>,
}

/// What a build that checks itself has seen, and in which run.
struct Inspected {
    mistake: Mistake,
    invocation: Invocation,
    sample: u32,
}

impl Finding {
    /// The line that the failing run ended at, which is taken out of `failed_case`.
    pub fn take_from(failed_case: &mut FailedCase) -> Option<Self> {
        Some(Self {
            blamed_line: *failed_case.mistake.blamed_line.take()?,
            inspected: None,
        })
    }

    /// What a build that checks itself sees in a crash or a wrong output.
    pub fn by_inspection(
        runner: &ProgramRunner<'_>,
        invocation: Invocation,
        failed_case: &FailedCase,
    ) -> Option<Self> {
        let may_be_undefined = matches!(
            failed_case.verdict,
            Verdict::RuntimeError | Verdict::WrongAnswer | Verdict::WrongFormat
        );
        if !may_be_undefined {
            return None;
        }
        let sample = failed_case.sample;
        let mut mistake = inspection::examine(runner, &invocation, sample)?;
        Some(Self {
            blamed_line: *mistake.blamed_line.take()?,
            inspected: Some(Inspected {
                mistake,
                invocation,
                sample,
            }),
        })
    }

    /// Whether the finding is the failure itself, so that it needs no proof.
    pub fn is_the_failure(&self) -> bool {
        self.inspected.is_none()
    }

    /// Whether the `repaired` source no longer goes wrong at this line.
    pub fn is_gone_from(
        &self,
        runner: &ProgramRunner<'_>,
        part: &PreparedPart<'_>,
        repaired: &Source,
    ) -> bool {
        let Some(inspected) = &self.inspected else {
            return true;
        };
        let Builds {
            toolchains,
            variant,
            ..
        } = runner.builds;
        let builds = Builds::new(toolchains, variant, part.build_sets.clone());
        let Inspected {
            invocation, sample, ..
        } = inspected;
        let after = inspection::examine_version(runner, &builds, repaired, invocation, *sample);
        let line_after = after.and_then(|mistake| mistake.blamed_line);
        let before = &self.blamed_line.place;
        line_after
            .is_none_or(|after| after.place.file != before.file || after.place.line != before.line)
    }

    /// Makes the finding the cause of `mistake`. A `repaired` line elsewhere is blamed in its place.
    pub fn become_cause(self, mistake: &mut Mistake, repaired: Option<BlamedLine>) {
        if let Some(inspected) = self.inspected
            && mistake.reason == Reason::Symptom
        {
            // Only the symptom was known, so the finding also says what kind of mistake this is.
            *mistake = Mistake {
                hint: mistake.hint.clone(),
                ..inspected.mistake
            };
        }
        let BlamedLine {
            place,
            what,
            evidence,
        } = &self.blamed_line;
        match repaired {
            Some(repaired) if repaired.place != *place => {
                mistake.hint += &match evidence {
                    // The hint has already said what the exception was.
                    Evidence::Exception => format!(" That happened in {place}."),
                    _ => format!(" It shows in {place}, where {what}."),
                };
                mistake.blamed_line = Some(repaired.into());
            }
            _ => mistake.blamed_line = Some(self.blamed_line.into()),
        }
    }
}

/// Whether a failure is of a sort that undefined behaviour gives: a crash, a wrapped number, or stray bytes.
pub fn shows_in(case: &Case, failed_case: &FailedCase) -> bool {
    if failed_case.verdict == Verdict::RuntimeError {
        return true;
    }
    let [expected, actual] = match &failed_case.compared {
        Some(compared) => compared.clone(),
        None => [&case.expected.stdout, &failed_case.stdout]
            .map(|bytes| String::from_utf8_lossy(bytes).into_owned()),
    };
    let is_stray = |letter: char| {
        letter == char::REPLACEMENT_CHARACTER || (letter.is_control() && !letter.is_whitespace())
    };
    let has_stray_bytes = actual.contains(is_stray) && !expected.contains(is_stray);
    has_stray_bytes || Texts::new("", &expected, &actual).has_overflowed()
}
