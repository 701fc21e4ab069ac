//! Proving an assignment: its reference, its example solutions and its snapshot.

use std::path::Path;

use anyhow::{Context, Result, bail};
use rayon::prelude::*;

use super::snapshot;
use super::solutions::{self, Solution};
use crate::assignment::config::Builtin;
use crate::build::Variant;
use crate::exam::{Exam, Paper};
use crate::grade::{self, mark_section};
use crate::judge::Contestant;
use crate::program::Program;
use crate::report::{PartReport, Verdict};
use crate::subject::custom::Helper;
use crate::terminal::{BAD, CAUTION, GOOD, STRONG, paint, paragraph};
use crate::text::{count, one_line};

/// The reference must stay this many times under the time limit, and a slow example this many times over.
const MARGIN: f64 = 2.0;

#[derive(Default)]
pub struct Proof {
    pub text: String,
    pub failures: usize,
}

impl Proof {
    fn heading(&mut self, title: &str) {
        self.text += &format!("{}{}\n", if self.text.is_empty() { "" } else { "\n" }, paint(STRONG, title));
    }

    fn check(&mut self, passed: bool, line: &str) {
        self.failures += usize::from(!passed);
        self.text += &format!(
            "  {} {}\n",
            if passed { paint(GOOD, "ok  ") } else { paint(BAD, "FAIL") },
            one_line(line)
        );
    }

    fn detail(&mut self, text: &str) {
        self.text += &paragraph("       ", text);
    }

    fn warn(&mut self, line: &str) {
        self.text += &format!("  {} {line}\n", paint(CAUTION, "warning:"));
    }
}

pub fn verify(exam: &Exam<'_>, accept: bool) -> Result<Proof> {
    let mut proof = Proof::default();
    proof.heading("Reference");
    for paper in &exam.papers {
        reference(exam, paper, &mut proof)?;
    }
    match &exam.assignment.folder {
        None if accept => {
            bail!("a built-in assignment has no snapshot to update; give the assignment's folder")
        }
        None => proof.detail(
            "A built-in assignment comes without example solutions or a snapshot. \
             Give a folder to check those.",
        ),
        Some(folder) => {
            proof.heading("Example solutions");
            examples(exam, &solutions::find(exam, folder)?, &mut proof)?;
            proof.heading("Snapshot");
            compare_snapshot(exam, folder, accept, &mut proof)?;
        }
    }
    for warning in exam.host.warnings() {
        proof.text += &format!("\n{}", paint(CAUTION, paragraph("", &warning)));
    }
    let closing = if proof.failures == 0 {
        "verified".to_owned()
    } else {
        format!("{} failed", count(proof.failures, "check"))
    };
    proof.heading(&format!("{}: {closing}", exam.assignment.name()));
    Ok(proof)
}

fn reference_program(exam: &Exam<'_>, paper: &Paper<'_>) -> Result<Option<Program>> {
    let command = match exam.assignment.config.builtin {
        Some(Builtin::Dice) => paper.part.id(),
        Some(Builtin::RollingDice) => "rolling-dice",
        Some(Builtin::TugOfWar) => "tug-of-war",
        None => {
            let helper = paper
                .part
                .reference
                .as_ref()
                .map(|words| Helper::prepare(exam.host, exam.assignment, "reference", words));
            return Ok(helper.transpose()?.map(|helper| helper.program));
        }
    };
    let binary =
        std::env::current_exe()?.with_file_name(format!("reference{}", std::env::consts::EXE_SUFFIX));
    let program = Program::command(&[binary.into(), command.into()], Path::new("."));
    program.map(Some).context("the `reference` binary must be installed beside `grader`")
}

fn reference(exam: &Exam<'_>, paper: &Paper<'_>, proof: &mut Proof) -> Result<()> {
    let id = paper.part.id();
    let Some(program) = reference_program(exam, paper)? else {
        proof.warn(&format!("{id} has no reference, so only the example solutions prove its cases"));
        return Ok(());
    };
    let contestant = Contestant::new(exam, paper, program, None);
    let outcomes: Vec<_> =
        paper.sections.par_iter().map(|section| mark_section(&contestant, section, false)).collect();
    let failures = proof.failures;
    for outcome in outcomes {
        if let Some(error) = outcome.error {
            return Err(error);
        }
        if let Some((case, fault)) = outcome.failed {
            proof.check(
                false,
                &format!("{id}/{}/{}: {}", outcome.section.group.id(), case.name, fault.verdict.words()),
            );
            proof.detail(&fault.mistake.hint);
            fault.details.iter().for_each(|line| proof.detail(line));
        }
    }
    let (slowest, limit) = (contestant.slowest().as_secs_f64(), contestant.time_limit().as_secs_f64());
    if slowest * MARGIN > limit {
        proof.check(
            false,
            &format!("{id}: its slowest case takes {slowest:.2} s, more than half of the limit of {limit} s"),
        );
    } else if proof.failures == failures {
        let cases = paper.sections.iter().map(|section| section.cases.len()).sum();
        proof.check(
            true,
            &format!("{id}: passes {}; the slowest takes {slowest:.3} s of {limit} s", count(cases, "case")),
        );
    }
    Ok(())
}

fn examples(exam: &Exam<'_>, solutions: &[Solution], proof: &mut Proof) -> Result<()> {
    let examine = |solution: &Solution| -> Result<(PartReport, bool)> {
        let report = grade::grade_entrant(exam, &exam.papers[solution.part], &solution.entrant)?;
        if report.verdict == Verdict::GraderError {
            bail!("{}: {}", solution.name, report.notes.join(" "));
        }
        let by_a_margin =
            report.verdict != Verdict::TimeLimit || is_slow_by_a_margin(exam, solution, &report)?;
        Ok((report, by_a_margin))
    };
    let results: Vec<_> = solutions.par_iter().with_max_len(1).map(examine).collect::<Result<_>>()?;
    for (solution, (report, by_a_margin)) in solutions.iter().zip(&results) {
        let as_filed = report.verdict == solution.filed_under;
        proof.check(as_filed && *by_a_margin, &solution.name);
        let catchers: Vec<_> = report
            .groups
            .iter()
            .filter(|group| group.failure.is_some())
            .map(|group| group.id.as_str())
            .collect();
        if !as_filed {
            let hint = report
                .groups
                .iter()
                .find_map(|group| Some(&group.failure.as_ref()?.hint))
                .or(report.notes.first());
            proof.detail(&format!(
                "It gets {}, not {}. {}",
                report.verdict.name(),
                solution.filed_under.name(),
                hint.map_or("", String::as_str)
            ));
        } else if !by_a_margin {
            proof.detail("It finishes within twice the time limit, so a faster machine could pass it. Add a larger case.");
        }
        if !catchers.is_empty() {
            proof.detail(&format!("caught by {}", catchers.join(", ")));
        }
    }
    if solutions.is_empty() {
        proof.warn("there are none; add some under solutions/accepted and solutions/wrong_answer");
        return Ok(());
    }
    for (part, paper) in exam.papers.iter().enumerate() {
        let reports = || {
            solutions
                .iter()
                .zip(&results)
                .filter(|(solution, _)| solution.part == part)
                .map(|(_, (report, _))| report)
        };
        for (index, section) in paper.sections.iter().enumerate() {
            if reports().all(|report| report.groups[index].failure.is_none()) {
                proof.warn(&format!("{}/{} catches no wrong solution", paper.part.id(), section.group.id()));
            }
        }
    }
    Ok(())
}

fn is_slow_by_a_margin(exam: &Exam<'_>, solution: &Solution, report: &PartReport) -> Result<bool> {
    let paper = &exam.papers[solution.part];
    let contestant = solution
        .entrant
        .enter(exam, paper, Variant::for_paper(paper))?
        .0
        .context("it no longer compiles")?
        .with_time_factor(MARGIN);
    let mut timed_out =
        paper.sections.iter().zip(&report.groups).filter(|(_, group)| group.verdict == Verdict::TimeLimit);
    Ok(timed_out
        .any(|(section, _)| mark_section(&contestant, section, false).verdict() == Verdict::TimeLimit))
}

fn compare_snapshot(exam: &Exam<'_>, folder: &Path, accept: bool, proof: &mut Proof) -> Result<()> {
    let Some(difference) = snapshot::difference(exam, folder)? else {
        proof.check(true, "every input and expected output is as stored");
        return Ok(());
    };
    proof.text += &difference;
    if accept {
        snapshot::store(exam, folder)?;
    }
    proof.check(
        accept,
        if accept {
            "the snapshot is updated"
        } else {
            "if that is intended, run `grader verify` again with --accept"
        },
    );
    Ok(())
}
