//! What a student would earn for handing in nothing, or the starter code unchanged.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::engine::intake::student_tests::StudentTests;
use crate::engine::part::{grade_program, grade_tests_alone};
use crate::engine::prepare::{PreparedAssignment, PreparedPart};
use crate::engine::program::ProgramLoader;
use crate::engine::{grade, intake};
use crate::languages::{KnownLanguages, Language};
use crate::model::{File, Marks, Part, PartReport, Proof, STARTER_FOLDER, Verdict};
use crate::submission::Submission;
use crate::support::paths::{file_name, stem};

/// Only the marks matter here, so no slow build is made to look for undefined behaviour.
fn without_slow_builds(loader: ProgramLoader<'_>) -> ProgramLoader<'_> {
    ProgramLoader {
        is_thorough: false,
        ..loader
    }
}

/// Fails each part that gives marks for empty files, or for a program that only starts and ends.
pub fn empty_submissions(
    assignment: &PreparedAssignment<'_>,
    loader: ProgramLoader<'_>,
    proof: &mut Proof,
) -> Result<()> {
    let loader = without_slow_builds(loader);
    for part in &assignment.parts {
        let reports = grade_empty_submissions(assignment, loader, part, proof)?;
        tell_of_empty_submissions(part.part, &reports, proof);
    }
    Ok(())
}

fn grade_empty_submissions(
    assignment: &PreparedAssignment<'_>,
    loader: ProgramLoader<'_>,
    part: &PreparedPart<'_>,
    proof: &mut Proof,
) -> Result<Vec<PartReport>> {
    let mut reports = Vec::new();
    for language in &assignment.types.languages {
        // An author need not have every language that students may choose.
        if loader.toolchains.of(language).is_err() {
            proof.warn(&format!(
                "{}: an empty program was not tried in {}, which is not installed",
                part.part.id(),
                language.name()
            ));
            continue;
        }
        for submission in empty_in(language, part) {
            let tests = intake::tests_of_example(part, &submission);
            if !part.part.takes_a_program() {
                reports.push(grade_tests_alone(part, loader, &tests));
            } else if let Ok(program) = intake::of_example(assignment, loader, part, &submission)? {
                reports.push(grade_program(part, loader, &program, &tests)?);
            }
        }
    }
    Ok(reports)
}

/// Adds the worst of the `reports` on `part` to `proof`.
fn tell_of_empty_submissions(part: &Part, reports: &[PartReport], proof: &mut Proof) {
    let id = part.id();
    // check50 itself gives a share for a file that exists and for one that compiles.
    let is_check50 = |group_id: &&str| {
        let mut groups = part.groups.iter();
        groups.any(|group| group.id() == *group_id && group.check50.is_some())
    };
    let earns_elsewhere = |report: &&PartReport| !paying_groups(report).iter().all(is_check50);
    let earning = reports
        .iter()
        .find(|report| !paying_groups(report).is_empty());
    let unmarked = reports
        .iter()
        .find(|report| report.verdict == Verdict::GraderError);
    if let Some(report) = reports.iter().find(earns_elsewhere) {
        let marks = Marks::shown(report.score);
        let most = report.max_score;
        let groups = paying_groups(report).join(", ");
        proof.fail(&format!(
            "{id}: an empty submission earns {marks} of {most}"
        ));
        proof.detail(&format!("It earns them in {groups}. Give each such group a case that takes work to pass, and mark it as a whole."));
    } else if let Some(report) = earning {
        proof.warn(&format!(
            "{id}: an empty submission earns {} of {}, as it does under check50",
            Marks::shown(report.score),
            report.max_score
        ));
    } else if let Some(report) = unmarked {
        proof.warn(&format!(
            "{id}: an empty submission gets no mark, and waits for you"
        ));
        proof.detail(report.problem.as_deref().unwrap_or_default());
    } else {
        proof.pass(&format!("{id}: an empty submission earns nothing"));
    }
}

/// Tells what the unchanged starter code earns. That is only a warning, since it may be meant to pass some cases.
pub fn starter_code(
    assignment: &PreparedAssignment<'_>,
    loader: ProgramLoader<'_>,
    folder: &Path,
    proof: &mut Proof,
) -> Result<()> {
    let starter = folder.join(STARTER_FOLDER);
    if !starter.is_dir() {
        return Ok(());
    }
    let intake = assignment.intake_of_examples(loader.sandbox);
    let submission = Submission::of_paths(intake, &[starter], None)?;
    let loader = without_slow_builds(loader);
    for report in grade(assignment, loader, &submission).parts {
        let id = &report.id;
        let paying = paying_groups(&report);
        if report.verdict == Verdict::GraderError {
            proof.warn(&format!(
                "{id}: the starter code gets no mark, and waits for you"
            ));
            proof.detail(report.problem.as_deref().unwrap_or_default());
        } else if paying.is_empty() {
            proof.pass(&format!("{id}: the starter code earns nothing"));
        } else {
            let marks = Marks::shown(report.score);
            proof.warn(&format!(
                "{id}: the starter code earns {marks} of {}, in {}",
                report.max_score,
                paying.join(", ")
            ));
        }
    }
    Ok(())
}

/// Fails if a copy that students would get for its examples passes them.
pub fn ensure_examples_are_unsolved(
    assignment: &PreparedAssignment<'_>,
    loader: ProgramLoader<'_>,
) -> Result<()> {
    let loader = without_slow_builds(loader);
    for part in &assignment.parts {
        for (index, group) in part.groups.iter().enumerate() {
            if group.group.doctests.is_none() || group.group.hidden {
                continue;
            }
            let Some(code) = group.start.code() else {
                continue;
            };
            let copy = &code.files[0];
            let as_handed_in = File {
                path: file_name(&copy.path).to_owned(),
                bytes: copy.bytes.clone(),
            };
            let mut submission = Submission::default();
            submission.sources.push(as_handed_in);
            let Ok(program) = intake::of_example(assignment, loader, part, &submission)? else {
                continue;
            };
            let report = grade_program(part, loader, &program, &StudentTests::default())?;
            ensure!(
                report.groups[index].verdict != Verdict::Accepted,
                "{} is a solution, since it passes its own examples. Name a copy without the answers under `doctests`",
                copy.path
            );
        }
    }
    Ok(())
}

/// Returns the ids of the groups that add to the part's mark.
fn paying_groups(report: &PartReport) -> Vec<&str> {
    let is_something = |score: Option<Marks>| score.is_some_and(|marks| marks.0 > 0.0);
    if !is_something(report.score) {
        return Vec::new();
    }
    report
        .groups
        .iter()
        .filter(|group| is_something(group.score))
        .map(|group| group.id.as_str())
        .collect()
}

/// Makes two submissions of the files that the part asks for. In one all are empty, and in the other the first source
/// is a program that does nothing. There are none if the part asks for files in another language.
fn empty_in(language: &'static Language, part: &PreparedPart<'_>) -> Vec<Submission> {
    let mut names = part.part.files.clone();
    if names.is_empty() {
        names.push(format!("Empty.{}", language.extensions()[0]));
    }
    let known = &part.supplies.known;
    let entry = names.iter().find(|name| language.has_extension_of(name));
    if entry.is_none() && names.iter().any(|name| known.of_path(name).is_some()) {
        return Vec::new();
    }

    let mut texts = vec![String::new()];
    if let Some(entry) = entry {
        texts.extend(language.idle_program(stem(entry)));
        texts.dedup();
    }
    let mut submissions = Vec::new();
    for text in texts {
        let mut submission = Submission::default();
        for name in &names {
            let content = if Some(name) == entry { &text } else { "" };
            add_file(&mut submission, known, name, content);
        }
        for name in part.part.student_test_names() {
            let idle_tests = language.idle_program(stem(name)).unwrap_or_default();
            add_file(&mut submission, known, name, &idle_tests);
        }
        submissions.push(submission);
    }
    submissions
}

fn add_file(submission: &mut Submission, known: &KnownLanguages, name: &str, content: &str) {
    let file = File {
        path: name.to_owned(),
        bytes: content.into(),
    };
    if known.is_source(name) {
        submission.sources.push(file);
    } else {
        submission.other_names.push(name.to_owned());
        submission.data.push(file);
    }
}
