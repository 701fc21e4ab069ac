//! A question about what a student's own program does, for an oral check.

use serde::Serialize;

use super::file::Place;

#[derive(Clone, Debug, Serialize)]
pub struct Question {
    pub given: Given,
    /// The question is about this line.
    pub place: Place,
    pub subject: Subject,
    /// The question is about the line's run with this number, counted from 1. A line that runs once has none.
    pub round: Option<usize>,
    /// This is what the program was seen to do.
    pub answer: String,
}

/// What the program is run with. Each text is empty if the run has no such thing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Given {
    /// This is the title of the part, if the assignment has several.
    pub part: String,
    pub call: String,
    pub args: String,
    pub input: String,
}

/// What a question asks of its line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case", tag = "kind")]
pub enum Subject {
    /// The value of a variable after the line.
    Value { variable: String },
    /// The value of a parameter as the line's function starts.
    Parameter { variable: String },
    /// Whether the line's condition is true.
    Condition,
    /// What the line prints.
    Printed,
    /// How often the line runs in all.
    Count,
}

/// Why a student has no questions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NoQuestions {
    NoProgram,
    DoesNotCompile,
    NoCase,
    NotTraceable,
    LacksFunction,
    Crashes,
    NothingToAsk,
}

impl NoQuestions {
    pub fn words(self) -> &'static str {
        match self {
            Self::NoProgram => "no source of a program was found",
            Self::DoesNotCompile => "the program does not compile",
            Self::NoCase => {
                "the assignment has no short visible case that runs a program or calls a function"
            }
            Self::NotTraceable => "the grader cannot follow this program step by step",
            Self::LacksFunction => "the program does not define the function that a case calls",
            Self::Crashes => "the program crashes or is stopped at a limit",
            Self::NothingToAsk => {
                "no statement on a line of its own has a short answer that is the same in every run"
            }
        }
    }
}

/// One student's questions.
#[derive(Serialize)]
pub struct Sheet {
    pub student: String,
    pub name: String,
    pub questions: Vec<Question>,
    /// These are the files that the questions are about.
    pub listings: Vec<Listing>,
    /// This says why there are no questions, if there are none.
    pub problem: Option<String>,
    /// Whether that problem is a fault of the grader's.
    pub has_fault: bool,
}

/// The lines of one file, or of one cell of a notebook.
#[derive(Serialize)]
pub struct Listing {
    pub title: String,
    pub lines: Vec<String>,
}
