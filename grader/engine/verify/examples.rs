//! Proving that each example solution gets the verdict that it is filed under.

use anyhow::{Context, Result, bail};
use rayon::prelude::*;

use super::reference::MARGIN;
use crate::assignment::solutions::{Promise, Solution};
use crate::engine::part::{grade_program, grade_tests_alone};
use crate::engine::prepare::{PreparedAssignment, PreparedPart};
use crate::engine::program::{Program, ProgramLoader};
use crate::engine::score::Scorer;
use crate::engine::{conduct, intake};
use crate::languages::OPTIMISED;
use crate::model::{GroupReport, PartReport, Proof, Verdict};

struct Graded<'a> {
    solution: &'a Solution,
    report: PartReport,
    /// The names of the files of tests that the example has.
    test_names: Vec<String>,
    /// The example is meant to be too slow, and is so by less than `MARGIN`.
    is_barely_too_slow: bool,
}

/// Grades the examples, and adds the results to `proof`.
pub fn prove(
    assignment: &PreparedAssignment<'_>,
    loader: ProgramLoader<'_>,
    solutions: &[Solution],
    proof: &mut Proof,
) -> Result<()> {
    if solutions.is_empty() {
        proof.warn("there are none; add some under solutions/accepted and solutions/wrong_answer");
        return Ok(());
    }
    proof.programs += solutions.len();
    let examples: Vec<_> = solutions
        .par_iter()
        .with_max_len(1)
        .map(|solution| grade(assignment, loader, solution))
        .collect::<Result<_>>()?;
    for example in &examples {
        tell(example, proof);
    }
    warn_of_idle_groups(assignment, &examples, proof);
    Ok(())
}

fn grade<'a>(
    assignment: &PreparedAssignment<'_>,
    loader: ProgramLoader<'_>,
    solution: &'a Solution,
) -> Result<Graded<'a>> {
    let part = &assignment.parts[solution.part];
    // An example may be a program, a file of tests, or both. It is held only to the groups for what it has.
    let mut tests = intake::tests_of_example(part, &solution.submission);
    let missing_tests = std::mem::take(&mut tests.missing);
    let has_tests = !tests.found.is_empty();
    let mut program = None;
    if part.part.takes_a_program() {
        match intake::of_example(assignment, loader, part, &solution.submission)? {
            Ok(found) => program = Some(found),
            Err(_) if has_tests => {}
            Err(why) => bail!("solutions/{}: {why}", solution.name),
        }
    } else if !has_tests && let Some((_, why)) = missing_tests.first() {
        bail!("solutions/{}: {why}", solution.name);
    }
    let mut report = match &program {
        Some(program) => grade_program(part, loader, program, &tests)?,
        None => grade_tests_alone(part, loader, &tests),
    };
    if report.verdict == Verdict::GraderError {
        report.show_hidden_problem();
        bail!("{}: {}", solution.name, report.notes.join(" "));
    }
    let is_meant_to_be_slow = matches!(solution.filed_under, Promise::Verdict(Verdict::TimeLimit));
    let is_barely_too_slow = match &program {
        Some(program) if is_meant_to_be_slow && report.verdict == Verdict::TimeLimit => {
            !is_slow_by_a_margin(part, loader, program, &report)?
        }
        _ => false,
    };
    Ok(Graded {
        solution,
        test_names: tests.found.into_iter().map(|found| found.name).collect(),
        report,
        is_barely_too_slow,
    })
}

/// Adds one example's result to `proof`, with the groups that caught it.
fn tell(example: &Graded<'_>, proof: &mut Proof) {
    let Graded {
        solution,
        report,
        is_barely_too_slow,
        ..
    } = example;
    let is_as_filed = solution.filed_under.is_kept_by(report);
    if is_as_filed && !is_barely_too_slow {
        proof.pass(&solution.name);
    } else {
        proof.fail(&solution.name);
    }
    if !is_as_filed {
        let failure = report
            .groups
            .iter()
            .find_map(|group| group.failure.as_ref());
        let hint = failure
            .map(|failure| &failure.hint)
            .or(report.notes.first());
        proof.detail(&format!(
            "It gets {}, not {}. {}",
            report.verdict.name(),
            solution.filed_under.words(),
            hint.map_or("", String::as_str)
        ));
        for line in failure.iter().flat_map(|failure| &failure.details) {
            proof.detail(line);
        }
    } else if *is_barely_too_slow {
        proof.detail("It finishes within twice the time limit, so a faster machine could pass it. Add a larger case.");
    }
    let catchers = report.groups.iter().filter(|group| has_caught(group));
    let ids: Vec<_> = catchers.map(|group| group.id.as_str()).collect();
    if !ids.is_empty() {
        proof.detail(&format!("caught by {}", ids.join(", ")));
    }
}

/// Warns of each group that no example fails, since nothing shows that it tests anything. A group for students' tests
/// needs an example that wins it instead.
fn warn_of_idle_groups(
    assignment: &PreparedAssignment<'_>,
    examples: &[Graded<'_>],
    proof: &mut Proof,
) {
    for (part_index, part) in assignment.parts.iter().enumerate() {
        let of_part: Vec<_> = examples
            .iter()
            .filter(|example| example.solution.part == part_index)
            .collect();
        for (group_index, group) in part.groups.iter().enumerate() {
            let path = format!("{}/{}", part.part.id(), group.group.id());
            let is_caught = |example: &&Graded<'_>| has_caught(&example.report.groups[group_index]);
            if let Some(name) = &group.group.student_tests {
                let wins_it = |example: &&Graded<'_>| {
                    example.test_names.contains(name)
                        && example.report.groups[group_index].verdict == Verdict::Accepted
                };
                if !of_part.iter().any(wins_it) {
                    proof.warn(&format!(
                        "{path}: no example has a {name} that catches every faulty version"
                    ));
                }
            } else if !group.group.manual && !of_part.iter().any(is_caught) {
                proof.warn(&format!("{path} catches no wrong solution"));
            }
        }
    }
}

/// Whether the group found a mistake itself, and was not merely lost along with the others for a lack of work.
fn has_caught(group: &GroupReport) -> bool {
    group
        .failure
        .as_ref()
        .is_some_and(|failure| !conduct::is_other_groups(&failure.case))
}

/// Whether a group that timed out still does so with `MARGIN` times the limit.
fn is_slow_by_a_margin(
    part: &PreparedPart<'_>,
    loader: ProgramLoader<'_>,
    program: &Program,
    report: &PartReport,
) -> Result<bool> {
    let (runner, _) = loader.load(program, part, Some(OPTIMISED))?;
    let mut runner = runner.context("it no longer compiles")?;
    runner.conditions.time_limit = runner.conditions.time_limit.mul_f64(MARGIN);
    let scorer = Scorer { part, runner };
    let mut timed_out = part
        .groups
        .iter()
        .zip(&report.groups)
        .filter(|(_, group)| group.verdict == Verdict::TimeLimit);
    Ok(timed_out.any(|(group, _)| scorer.mark_group(group).verdict() == Verdict::TimeLimit))
}
