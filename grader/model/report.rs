//! The result of grading one submission. Its JSON is a contract: see `docs/json.md`.

use std::ops::Deref;

use serde::{Deserialize, Serialize};

use super::marks::Marks;
use super::mistake::Reason;
use crate::model::Location;
use crate::support::text::one_line;

pub const FORMAT: u32 = 1;
/// A hint that quotes a line of source has this between its words and that line.
const BEFORE_QUOTED_LINE: &str = ":\n    ";

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
    strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Verdict {
    Accepted,
    WrongFormat,
    WrongAnswer,
    TimeLimit,
    MemoryLimit,
    OutputLimit,
    RuntimeError,
    RuleBroken,
    CompileError,
    Missing,
    GraderError,
    /// A manual group that is not marked yet.
    Pending,
}

impl Verdict {
    /// Gives the verdict's name in JSON, such as `wrong_answer`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn words(self) -> String {
        self.name().replace('_', " ")
    }

    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Accepted | Self::Pending)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    pub format: u32,
    pub assignment: String,
    pub seed: u64,
    /// This is the same for an assignment and for its bundle, until what the bundle checks is changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
    /// There is no score after a fault of the grader's own, and while a manual group is pending.
    pub score: Option<Marks>,
    /// While a manual group is pending, this is what the other groups earn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score_so_far: Option<Marks>,
    pub max_score: Marks,
    pub parts: Vec<PartReport>,
    pub warnings: Vec<String>,
    pub ignored: Vec<Ignored>,
}

/// A file that was handed in and not graded.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ignored {
    pub file: String,
    pub reason: String,
    /// Nothing is wrong with the file, but no graded part needs it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_spare: bool,
    /// The note on a missing part already names the file.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_in_a_note: bool,
}

impl Ignored {
    pub fn refused(file: &str, reason: impl Into<String>) -> Self {
        Self {
            file: file.to_owned(),
            reason: reason.into(),
            is_spare: false,
            is_in_a_note: false,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PartReport {
    pub id: String,
    pub title: String,
    pub verdict: Verdict,
    pub score: Option<Marks>,
    pub max_score: Marks,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score_so_far: Option<Marks>,
    /// This is set when wrong format has cost the whole part.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score_with_right_format: Option<Marks>,
    /// This note tells the student that wrong format has cost the whole part. It is among `notes` too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub zeroed_note: Option<String>,
    /// The graded file comes first, and then those that were built with it.
    pub files: Vec<String>,
    /// These messages are for the student. Lines after a note's first are quoted source.
    pub notes: Vec<String>,
    /// This note says why the part has no mark, or got zero without being run. It is among `notes` too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    /// These messages are for the instructor.
    pub flags: Vec<String>,
    pub groups: Vec<GroupReport>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GroupReport {
    pub id: String,
    pub title: String,
    pub verdict: Verdict,
    pub score: Option<Marks>,
    pub max_score: Marks,
    pub hidden: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub extra_credit: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub manual: bool,
    /// The group is manual only for this student, because the grader could not decide it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub undecided: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
}

/// The one failed case that a report shows for a group.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Failure {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    /// These are the names of the files that the program was given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    /// This is the function call or the test that failed, if the case is one.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub call: String,
    /// The case is a hidden group's, though this group may not be hidden.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
    pub input: String,
    pub expected: String,
    pub actual: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub stderr: String,
    pub hint: String,
    /// This is what the author wrote for a student who fails the case. `hint` starts with it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author_hint: Option<String>,
    pub mistake: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    /// This is the blamed line as it reads once it is repaired.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    /// This is the repaired line even where the `hints` setting withholds `fix`. It tells which
    /// students made the same mistake, and no `StudentReport` has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repair: Option<String>,
    pub reason: Reason,
    /// This is the name of the case that failed, before shrinking.
    pub case: String,
    pub details: Vec<String>,
    pub diff: Vec<DiffLine>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pictures: Option<super::pictures::ShownPictures>,
    /// These are the steps that the program took near the mistake. Only one failure of a cause has them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub trace: Vec<super::trace::TraceStep>,
    /// This says how far the values in `trace` can be trusted, if some rest on a variable that was never set.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trace_note: Option<String>,
    /// After the program's paths, these arguments make `grader check` fail in this way again.
    pub rerun_arguments: Vec<String>,
    pub reproduce: String,
}

impl Failure {
    /// Gives the hint without its quoted line, if `location` shows that line in its context.
    pub fn words(&self) -> String {
        if self.location.is_some()
            && let Some((words, quoted)) = self.hint.rsplit_once(BEFORE_QUOTED_LINE)
            && !quoted.contains('\n')
        {
            return format!("{words}.");
        }
        self.hint.clone()
    }

    /// Makes the hint start with what the author wrote.
    pub fn with_author_hint(mut self, author_hint: Option<String>) -> Self {
        if let Some(text) = &author_hint {
            let full_stop = if text.ends_with(char::is_alphanumeric) {
                "."
            } else {
                ""
            };
            self.hint = format!("{text}{full_stop} {}", self.hint);
        }
        self.author_hint = author_hint;
        self
    }

    /// Says whether both failures are told as one cause.
    pub fn has_cause_of(&self, other: &Self) -> bool {
        if let (Some(here), Some(there)) = (&self.location, &other.location) {
            return here.file == there.file && here.cell == there.cell && here.line == there.line;
        }
        if self.mistake != other.mistake {
            return false;
        }
        if self.reason != Reason::Symptom {
            return true;
        }
        // The same symptom is no sign of the same cause, unless more than the symptom is the same.
        let is_same_case =
            self.input == other.input && self.args == other.args && self.call == other.call;
        let neither_has_a_line = self.location.is_none() && other.location.is_none();
        is_same_case || (neither_has_a_line && self.hint == other.hint)
    }
}

impl Report {
    pub fn passed(&self) -> bool {
        !self.parts.iter().any(|part| part.verdict.is_failure())
    }

    /// Moves each sum that lacks a manual mark from `score` to `score_so_far`. `is_set` says whether
    /// the mark of a part, or with `None` the total, was set by hand.
    pub fn withhold_pending(&mut self, is_set: impl Fn(Option<&str>) -> bool) {
        for part in &mut self.parts {
            let has_pending_group = part
                .groups
                .iter()
                .any(|group| group.verdict == Verdict::Pending);
            if !has_pending_group || is_set(Some(&part.id)) {
                continue;
            }
            part.score_so_far = part.score.take();
            if !part.verdict.is_failure() {
                part.verdict = Verdict::Pending;
            }
        }
        if self.parts.iter().any(|part| part.score_so_far.is_some()) && !is_set(None) {
            self.score_so_far = self.score.take();
        }
    }

    /// Fills in each failure's command. `program` gives the words that name a part's program.
    pub fn add_commands(&mut self, assignment: &str, program: impl Fn(&PartReport) -> Vec<String>) {
        for part in &mut self.parts {
            let program = program(part);
            for failure in part.failures_mut() {
                failure.reproduce = check_command(assignment, &program, &failure.rerun_arguments);
            }
        }
    }

    /// Removes everything that a hidden group's cases could be learned from.
    pub fn for_student(mut self) -> StudentReport {
        for failure in self.failures_mut() {
            if failure.hidden {
                let blank = Failure {
                    hint: "The inputs and outputs of this group are hidden.".to_owned(),
                    mistake: "hidden-cases".into(),
                    ..Failure::default()
                };
                // The author wrote this hint for students, knowing that the case is hidden.
                *failure = blank.with_author_hint(failure.author_hint.take());
            }
        }
        self.without_repairs()
    }

    /// Shows hidden groups like any others, for an instructor who asks to see everything.
    pub fn with_hidden_shown(mut self) -> StudentReport {
        for group in self.parts.iter_mut().flat_map(|part| &mut part.groups) {
            group.hidden = false;
        }
        self.without_repairs()
    }

    fn without_repairs(mut self) -> StudentReport {
        for failure in self.failures_mut() {
            failure.repair = None;
        }
        StudentReport(self)
    }

    fn failures_mut(&mut self) -> impl Iterator<Item = &mut Failure> {
        self.parts.iter_mut().flat_map(PartReport::failures_mut)
    }
}

/// Writes a `grader check` command that a student can paste into a shell.
fn check_command(assignment: &str, program: &[String], arguments: &[String]) -> String {
    let mut words = vec![
        "grader".to_owned(),
        "check".to_owned(),
        assignment.to_owned(),
    ];
    // A program that is given as a command after `--` must come last.
    if program.first().is_some_and(|word| word == "--") {
        words.extend_from_slice(arguments);
        words.extend_from_slice(program);
    } else {
        words.extend_from_slice(program);
        words.extend_from_slice(arguments);
    }
    let quoted: Vec<_> = words.iter().map(|word| shell_word(word)).collect();
    quoted.join(" ")
}

/// Quotes a word for a shell if it needs that. Single quotes keep `\n` as it is, in PowerShell too.
pub fn shell_word(word: &str) -> String {
    let word = one_line(word);
    let plain = !word.is_empty()
        && word
            .chars()
            .all(|c| c.is_alphanumeric() || "-_./=+:@".contains(c));
    if plain {
        word
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// The only kind of report that renderers take, so that none can forget to hide a group.
#[derive(Serialize)]
pub struct StudentReport(Report);

impl Deref for StudentReport {
    type Target = Report;

    fn deref(&self) -> &Report {
        &self.0
    }
}

impl PartReport {
    /// Says whether the part's program was run at all.
    pub fn was_run(&self) -> bool {
        self.groups.iter().any(|group| {
            let has_passed_cases = group.verdict == Verdict::Accepted && !group.manual;
            has_passed_cases || group.failure.is_some()
        })
    }

    /// Removes the note that the part scores zero, once a mark by hand has made it untrue.
    pub fn withdraw_zeroed_note(&mut self) {
        if let Some(zeroed_note) = self.zeroed_note.take() {
            self.notes.retain(|note| *note != zeroed_note);
        }
    }

    fn failures_mut(&mut self) -> impl Iterator<Item = &mut Failure> {
        self.groups
            .iter_mut()
            .filter_map(|group| group.failure.as_mut())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Both,
    Expected,
    Actual,
    /// This line stands for lines that are not shown.
    Folded,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DiffLine {
    pub side: Side,
    pub before: String,
    /// These are the characters that differ, with invisible ones drawn.
    pub marked: String,
    pub after: String,
}
