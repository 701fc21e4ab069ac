//! The engine's record of a case that was not passed.

use crate::model::{Mistake, Reason, Trailer, Verdict, WrongPicture};

/// A case that the student's program did not pass, with all that is needed to score and explain it.
#[derive(Clone, Debug)]
pub struct FailedCase {
    pub verdict: Verdict,
    pub mistake: Mistake,
    pub stdout: Vec<u8>,
    /// Broken properties, or observed figures beside expected ones.
    pub details: Vec<String>,
    /// Which reading of the fake clock the failing run was given.
    pub sample: u32,
    pub stderr: Vec<u8>,
    pub trailer: Trailer,
    /// The expected text and then the actual one, if something other than the whole output was
    /// compared.
    pub compared: Option<[String; 2]>,
    pub picture: Option<WrongPicture>,
    /// The id of the group that is about this kind of mistake. If the part has such a group, that
    /// group loses its marks in place of the group that holds the case.
    pub concerns: Option<&'static str>,
    /// What the program read in a conversation with an interactor. Giving it this as plain input
    /// makes it behave the same way again.
    pub heard: Option<Vec<u8>>,
    /// The share of the case's marks that is earned despite the mistake, from 0 to 1.
    pub earned: f64,
    /// Each prompt and the line that was typed after it, for showing in a report.
    pub typed: Vec<[String; 2]>,
}

impl FailedCase {
    pub fn new(verdict: Verdict, mistake: Mistake, stdout: Vec<u8>) -> Self {
        Self {
            verdict,
            mistake,
            stdout,
            details: Vec::new(),
            sample: 0,
            stderr: Vec::new(),
            trailer: Trailer::default(),
            compared: None,
            picture: None,
            concerns: None,
            heard: None,
            earned: 0.0,
            typed: Vec::new(),
        }
    }

    /// Whether the student's code ran and did something wrong, other than being too slow.
    pub fn went_wrong_in_a_run(&self) -> bool {
        let was_not_run = matches!(
            self.verdict,
            Verdict::CompileError | Verdict::RuleBroken | Verdict::Missing
        );
        let lacks_the_function = self.trailer.get("missing").is_some();
        !was_not_run && !lacks_the_function && self.mistake.reason != Reason::TooSlow
    }

    /// Whether the program did not end by itself, but was stopped at a limit.
    pub fn was_endless(&self) -> bool {
        matches!(
            self.verdict,
            Verdict::TimeLimit | Verdict::OutputLimit | Verdict::MemoryLimit
        )
    }

    /// Returns `output` as a terminal would show it, with each typed line after its prompt.
    pub fn transcript(&self, mut output: &str) -> String {
        let mut shown = String::new();
        for [prompt, line] in &self.typed {
            let Some((before, after)) = output.split_once(prompt) else {
                break;
            };
            shown += &format!("{before}{prompt}{line}\n");
            output = after;
        }
        shown + output
    }

    /// Records that a person has to mark the case. `why` is a clause that gives the reason.
    pub fn undecided(why: String) -> Self {
        Self::new(Verdict::Pending, Mistake::new("undecided", why), Vec::new())
    }

    pub fn with_details(self, details: Vec<String>) -> Self {
        Self { details, ..self }
    }
}

/// What keeps a case from passing. A student's mistake and a fault of ours never share a variant,
/// so that a fault cannot be scored as a zero.
#[derive(Debug)]
pub enum CaseError {
    Student(Box<FailedCase>),
    Grader(anyhow::Error),
}

impl From<FailedCase> for CaseError {
    fn from(failed_case: FailedCase) -> Self {
        Self::Student(Box::new(failed_case))
    }
}

impl From<anyhow::Error> for CaseError {
    fn from(error: anyhow::Error) -> Self {
        Self::Grader(error)
    }
}

/// The outcome of checking one case, where `Ok` is a pass.
pub type CheckResult = Result<(), CaseError>;
