//! Making questions about one submission, by running its programs on a few visible cases.

use anyhow::Result;
use rand::seq::SliceRandom;

use super::asked_cases::{MAX_GIVEN_BYTES, cases_to_ask_about};
use super::build::{TracedProgram, TracedRun};
use super::candidates::{AskedRun, Candidate};
use super::choice;
use crate::engine::execute::{Manner, ProgramRunner, Purpose};
use crate::engine::intake;
use crate::engine::prepare::{PreparedAssignment, PreparedPart};
use crate::engine::program::{Program, ProgramLoader};
use crate::languages::WITHOUT_MAIN_PROGRAM;
use crate::model::{Case, Ending, Given, Invocation, NoQuestions, Question, Report, shell_word};
use crate::submission::Submission;
use crate::support::random::seeded;
use crate::support::text::{excerpt, printable};

/// Makes the questions of `grader ask` for one assignment.
pub struct Asker<'a> {
    pub assignment: &'a PreparedAssignment<'a>,
    pub loader: ProgramLoader<'a>,
}

impl Asker<'_> {
    /// Returns the questions about `submission`, which was graded as `report` tells. An error is a fault of ours.
    pub fn questions(
        &self,
        student: &str,
        submission: &Submission,
        report: &Report,
    ) -> Result<Result<Vec<Question>, NoQuestions>> {
        let choices = intake::assign(self.assignment, self.loader, submission)?.choices;
        let mut candidates = Vec::new();
        // If no part gives a question, the reason that is told is that of the part which got furthest.
        let mut furthest = NoQuestions::NoProgram;
        for (part, choice) in self.assignment.parts.iter().zip(&choices) {
            if let Ok(program @ Program::Source(_)) = &choice.program {
                let cases = cases_to_ask_about(part, report);
                match self.about_program(part, program, &cases)? {
                    Ok(found) => candidates.extend(found),
                    Err(why) => furthest = furthest.max(why),
                }
            }
        }
        if candidates.is_empty() {
            return Ok(Err(furthest));
        }

        // Students with like programs should not all get the same questions, but each gets the same every time.
        candidates.shuffle(&mut seeded(report.seed, student));
        let chosen = choice::best(&candidates).into_iter();
        let mut questions: Vec<_> = chosen.map(|chosen| chosen.question.clone()).collect();
        sort_by_input_and_line(&mut questions);
        Ok(Ok(questions))
    }

    fn about_program(
        &self,
        part: &PreparedPart<'_>,
        program: &Program,
        cases: &[&Case],
    ) -> Result<Result<Vec<Candidate>, NoQuestions>> {
        if cases.is_empty() {
            return Ok(Err(NoQuestions::NoCase));
        }
        let (Some(runner), build) = self.loader.load(program, part, None)? else {
            return Ok(Err(NoQuestions::DoesNotCompile));
        };
        let found = self.about_build(part, &runner, cases);
        // A script with no main guard has its functions called as it does when it is graded.
        let may_be_unguarded = build
            .retries
            .iter()
            .any(|retry| retry.id == WITHOUT_MAIN_PROGRAM);
        if found.is_err()
            && may_be_unguarded
            && let (Some(runner), _) =
                self.loader
                    .load(program, part, Some(WITHOUT_MAIN_PROGRAM))?
        {
            return Ok(self.about_build(part, &runner, cases));
        }
        Ok(found)
    }

    fn about_build(
        &self,
        part: &PreparedPart<'_>,
        runner: &ProgramRunner<'_>,
        cases: &[&Case],
    ) -> Result<Vec<Candidate>, NoQuestions> {
        let source = runner.source.ok_or(NoQuestions::NoProgram)?;
        let traced = TracedProgram::of(runner).ok_or(NoQuestions::NotTraceable)?;
        let traced_runner = traced
            .load(self.loader, part)
            .ok_or(NoQuestions::NotTraceable)?;
        let mut candidates = Vec::new();
        let mut furthest = NoQuestions::NotTraceable;
        for case in cases {
            let invocation = &case.invocation;
            let Some(mut run) = traced.run(&traced_runner, invocation, 0) else {
                continue;
            };
            if let Err(why) = compare_with_plain_run(runner, invocation, &run) {
                furthest = furthest.max(why);
                continue;
            }
            // The clock, an address or the order of a set may differ from run to run, and so would the answer.
            let Some(second_run) = traced.run(&traced_runner, invocation, 1) else {
                continue;
            };
            furthest = NoQuestions::NothingToAsk;
            run.recording
                .keep_what_is_repeated_by(&second_run.recording);
            let asked = AskedRun {
                source,
                probes: &traced.probes,
                recording: &run.recording,
                given: &self.given(part, invocation),
            };
            candidates.extend(asked.candidates());
            if choice::are_enough(&candidates) {
                break;
            }
        }
        if candidates.is_empty() {
            return Err(furthest);
        }
        Ok(candidates)
    }

    fn given(&self, part: &PreparedPart<'_>, invocation: &Invocation) -> Given {
        let args: Vec<_> = invocation
            .args
            .iter()
            .map(|word| shell_word(word))
            .collect();
        let has_several_parts = self.assignment.parts.len() > 1;
        let title = if has_several_parts {
            part.part.title()
        } else {
            ""
        };
        Given {
            part: title.to_owned(),
            call: printable(&invocation.start.call_text()),
            args: args.join(" "),
            input: excerpt(&invocation.stdin, MAX_GIVEN_BYTES),
        }
    }
}

/// Puts the questions about one input together, in the order of their lines.
fn sort_by_input_and_line(questions: &mut [Question]) {
    let givens: Vec<_> = questions
        .iter()
        .map(|question| question.given.clone())
        .collect();
    questions.sort_by_key(|question| {
        let first_use = givens.iter().position(|given| *given == question.given);
        (first_use, question.place.clone(), question.round)
    });
}

/// Fails unless the traced run has steps, and the program without probes prints the same and ends in the same way.
fn compare_with_plain_run(
    runner: &ProgramRunner<'_>,
    invocation: &Invocation,
    run: &TracedRun,
) -> Result<(), NoQuestions> {
    if run.trailer.get("missing").is_some() {
        return Err(NoQuestions::LacksFunction);
    }
    if run.recording.steps.is_empty() {
        return Err(NoQuestions::NotTraceable);
    }
    let Ok(plain) = runner.run(invocation, 0, Purpose::Untimed, Manner::Plain) else {
        return Err(NoQuestions::NotTraceable);
    };
    let traced_output = &run.recording.output;
    let is_alike = if run.recording.is_cut {
        plain.stdout.starts_with(traced_output) || traced_output.starts_with(&plain.stdout)
    } else if matches!(plain.ending, Ending::Exited(_)) {
        plain.ending == run.ending
            && plain.stdout == *traced_output
            && run.has_result_of(&plain.trailer)
    } else {
        // What a program does before it crashes may already rest on memory that is not its own.
        return Err(NoQuestions::Crashes);
    };
    if !is_alike {
        return Err(NoQuestions::NotTraceable);
    }
    Ok(())
}
