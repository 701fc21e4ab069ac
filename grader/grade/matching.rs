//! Which of a submission's programs is for which part.

use anyhow::Result;

use super::entrant::Entrant;
use crate::assignment::config::Config;
use crate::build::{Source, Variant, defines_main};
use crate::exam::{Exam, Paper};
use crate::files::{extension, file_name};
use crate::judge::{Halt, Patience};
use crate::report::{Ignored, Verdict};
use crate::submission::kind::HEADER_EXTENSIONS;
use crate::submission::{File, Submission, named_part, resubmission};
use crate::text::one_line;

/// Each may have to be built and tried on every part.
const MAX_PROGRAMS: usize = 12;
const NOT_NEEDED: &str = "no graded part needs it";

#[derive(Default)]
pub struct Choice {
    pub entrant: Option<Entrant>,
    pub notes: Vec<String>,
    pub flags: Vec<String>,
}

pub struct Matched {
    /// One for each part.
    pub choices: Vec<Choice>,
    pub ignored: Vec<Ignored>,
}

/// The submission's programs in source, those named for a part first.
pub fn sources(config: &Config, submission: &Submission) -> Vec<Source> {
    let (ids, extensions) = (config.part_ids(), config.build.extensions());
    let accepted =
        |file: &&File| extensions.contains(&extension(&file.path)) && !file.is_visual_studio_stub();
    let accepted: Vec<_> = submission.sources.iter().filter(accepted).collect();
    let mut mains: Vec<_> = accepted.iter().copied().filter(|file| defines_main(file)).collect();
    // A file with no `main` is told so, where nothing better stands for its part.
    for &file in &accepted {
        let part = named_part(file_name(&file.path), &ids).filter(|_| ids.len() > 1);
        if mains.is_empty() || part.is_some() && mains.iter().all(|main| named_part(&main.path, &ids) != part)
        {
            mains.push(file);
        }
    }
    mains.sort_by_key(|file| named_part(&file.path, &ids).is_none());
    mains.into_iter().take(MAX_PROGRAMS).map(|main| Source::gather(main, &submission.sources)).collect()
}

pub fn assign(exam: &Exam<'_>, submission: &Submission) -> Result<Matched> {
    let config = &exam.assignment.config;
    let ids = config.part_ids();
    let mut entrants: Vec<_> = sources(config, submission).into_iter().map(Entrant::Source).collect();
    let has_sources = !entrants.is_empty();
    let executables =
        submission.executables.iter().filter(|ready| ready.chosen || !has_sources).take(MAX_PROGRAMS);
    entrants.extend(executables.map(|ready| Entrant::Ready(ready.path.clone(), ready.program.clone())));

    let named = |entrant: &Entrant| match &submission.for_part {
        _ if ids.len() == 1 => Some(0),
        Some(part) if entrants.len() == 1 => ids.iter().position(|id| id == part),
        _ => named_part(file_name(entrant.path()), &ids),
    };
    let mut choices = Vec::new();
    for (index, paper) in exam.papers.iter().enumerate() {
        let rivals: Vec<_> = entrants.iter().filter(|entrant| named(entrant) == Some(index)).collect();
        choices.push(choose(exam, paper, &rivals)?);
    }
    let spare: Vec<_> = entrants.iter().filter(|entrant| named(entrant).is_none()).collect();
    match_by_samples(exam, &spare, &mut choices)?;

    let ignored = left_over(config, submission, has_sources);
    for (choice, id) in choices.iter_mut().zip(&ids).filter(|(choice, _)| choice.entrant.is_none()) {
        choice.notes.push(missing_note(config, id, &ignored));
    }
    Ok(Matched { choices, ignored })
}

/// Picks among the programs that are named for one part.
fn choose(exam: &Exam<'_>, paper: &Paper<'_>, rivals: &[&Entrant]) -> Result<Choice> {
    let [first, _, ..] = rivals else {
        return Ok(Choice { entrant: rivals.first().copied().cloned(), ..Choice::default() });
    };
    let newest = rivals.iter().map(|rival| resubmission(rival.path())).max().unwrap_or(0);
    let latest: Vec<_> = rivals.iter().filter(|rival| resubmission(rival.path()) == newest).collect();
    let (mut best, mut best_fit) = (*first, f64::MIN);
    for &&rival in &latest {
        // Of two that do equally well, the plainer name wins: `part1` before `part1_old`.
        let fit =
            if latest.len() > 1 { fit(exam, paper, rival)? - rival.path().len() as f64 * 1e-9 } else { 0.0 };
        if fit > best_fit {
            (best, best_fit) = (rival, fit);
        }
    }
    let why =
        if latest.len() > 1 { "it does best on the samples" } else { "its name marks it as the latest" };
    let remark = format!(
        "{} files could be this part. {} was graded, because {why}.",
        rivals.len(),
        one_line(best.path())
    );
    Ok(Choice { entrant: Some(best.clone()), notes: vec![remark.clone()], flags: vec![remark] })
}

fn match_by_samples(exam: &Exam<'_>, spare: &[&Entrant], choices: &mut [Choice]) -> Result<()> {
    let mut pairs = Vec::new();
    for (index, paper) in
        exam.papers.iter().enumerate().filter(|(index, _)| choices[*index].entrant.is_none())
    {
        for &entrant in spare {
            // A folder's name outweighs a likeness, but not a sample passed.
            let in_its_folder = named_part(entrant.path(), &exam.assignment.config.part_ids()) == Some(index);
            pairs.push((fit(exam, paper, entrant)? + 0.9 * f64::from(in_its_folder), index, entrant));
        }
    }
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0).then(resubmission(b.2.path()).cmp(&resubmission(a.2.path()))));
    let mut placed: Vec<&str> = Vec::new();
    for (_, index, entrant) in pairs {
        if choices[index].entrant.is_none() && !placed.contains(&entrant.path()) {
            placed.push(entrant.path());
            let note = format!(
                "{} names no part, so it was matched by the samples.",
                one_line(file_name(entrant.path()))
            );
            choices[index] = Choice { entrant: Some(entrant.clone()), notes: vec![note], flags: Vec::new() };
        }
    }
    Ok(())
}

/// How well a program does on a part's samples, from 0 to 3, or -1 if it does not compile.
fn fit(exam: &Exam<'_>, paper: &Paper<'_>, entrant: &Entrant) -> Result<f64> {
    let Some(contestant) = entrant.enter(exam, paper, Variant::for_paper(paper))?.0 else { return Ok(-1.0) };
    let section = paper.sections.iter().find(|section| section.group.samples).unwrap_or(&paper.sections[0]);
    let cases = &section.cases[..section.cases.len().min(5)];
    let mut sum = 0.0;
    for case in cases {
        sum += match paper.subject.judge(&contestant.trial(Patience::Full), section.group, case) {
            Ok(()) => 3.0,
            Err(Halt::Error(error)) => return Err(error),
            Err(Halt::Fault(fault)) if fault.verdict == Verdict::WrongFormat => 2.0,
            Err(Halt::Fault(fault)) if fault.verdict == Verdict::TimeLimit => break,
            Err(Halt::Fault(fault)) => {
                let [expected, actual] =
                    [case.expected.as_bytes(), &fault.stdout].map(|bytes| crate::text::excerpt(bytes, 2000));
                f64::from(similar::TextDiff::from_words(&expected, &actual).ratio())
            }
        };
    }
    Ok(sum / cases.len() as f64)
}

/// Every file that might not be graded. The caller takes out those that were.
fn left_over(config: &Config, submission: &Submission, has_sources: bool) -> Vec<Ignored> {
    let extensions = config.build.extensions();
    // Every built project has executables, so they are worth a word only in place of source.
    let refused_executables = submission.refused_executables.iter().filter(|_| !has_sources);
    let mut ignored: Vec<_> = refused_executables.chain(&submission.ignored).cloned().collect();
    for file in submission.sources.iter().filter(|file| !file.is_visual_studio_stub()) {
        let reason = match extension(&file.path) {
            own if extensions.contains(&own) => NOT_NEEDED.to_owned(),
            own if HEADER_EXTENSIONS.contains(&own.as_str()) => "no graded program includes it".to_owned(),
            _ => format!("this assignment takes only .{} files", extensions.join(", .")),
        };
        ignored.push(Ignored { file: file.path.clone(), reason });
    }
    let executables = submission.executables.iter().filter(|ready| ready.chosen || !has_sources);
    ignored.extend(executables.map(|ready| Ignored { file: ready.path.clone(), reason: NOT_NEEDED.into() }));
    ignored
}

fn missing_note(config: &Config, id: &str, ignored: &[Ignored]) -> String {
    let extension = config.build.extensions().first().cloned().unwrap_or_default();
    let refused = ignored.iter().filter(|file| file.reason != NOT_NEEDED).take(3);
    let reasons: String = refused.map(|file| format!(" {}", file.sentence())).collect();
    format!("No source file was found for this part, such as {id}.{extension}.{reasons}")
}
