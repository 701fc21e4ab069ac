//! The sheets for an oral check of a graded class. The marks folder is only read.

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::attempts::store::StoredSubmission;
use super::class::Class;
use super::grading::Progress;
use crate::engine::trace::Asker;
use crate::engine::without_panic;
use crate::formats::student::{matching_student, unknown_student};
use crate::model::cells::text_of_cell;
use crate::model::{File, Listing, Question, Sheet};
use crate::sandbox::ensure_not_interrupted;
use crate::submission::Intake;
use crate::support::paths::file_name;
use crate::support::text::{decode, one_line, printable};

/// Returns the places in the class of the students that are named, or those of everyone if none is.
pub fn places_of(class: &Class, named: &[String]) -> Result<Vec<usize>> {
    let students = &class.roster.students;
    let mut ids = Vec::new();
    for given in named {
        let id = matching_student(given, students)?;
        ids.push(id.with_context(|| unknown_student(given, students))?);
    }
    let is_wanted = |&place: &usize| ids.is_empty() || ids.contains(&students[place].id);
    Ok((0..students.len()).filter(is_wanted).collect())
}

/// Makes a sheet for the student at each of `places`. A fault with one student is told on that sheet.
pub fn sheets(
    class: &Class,
    places: &[usize],
    asker: &Asker<'_>,
    progress: &dyn Progress,
) -> Result<Vec<Sheet>> {
    progress.start(places.len());
    let sheet_at = |&place: &usize| {
        let result = &class.results[place];
        let mut sheet = Sheet {
            student: one_line(&result.student),
            name: one_line(&result.shown_name),
            questions: Vec::new(),
            listings: Vec::new(),
            problem: None,
            has_fault: false,
        };
        if let Err(error) = without_panic(|| fill(&mut sheet, class, place, asker)) {
            sheet.has_fault = true;
            sheet.problem = Some(format!(
                "the grader failed: {}",
                one_line(&format!("{error:#}"))
            ));
        }
        ensure_not_interrupted()?;
        progress.advance();
        Ok(sheet)
    };
    places.par_iter().with_max_len(1).map(sheet_at).collect()
}

/// Asks about the attempt that counts.
fn fill(sheet: &mut Sheet, class: &Class, place: usize, asker: &Asker<'_>) -> Result<()> {
    let graded = &class.record.students[place];
    let attempt = graded
        .attempts
        .get(graded.counting)
        .context("no attempt is stored")?;
    let intake = Intake {
        scratch: asker.loader.sandbox.scratch(),
        types: &asker.assignment.types,
        executables: false,
    };
    let submission =
        StoredSubmission::read(&class.folder, &attempt.files)?.into_submission(intake)?;
    match asker.questions(&graded.student.id, &submission, &graded.report)? {
        Ok(questions) => {
            sheet.listings = listings(&questions, &submission.sources);
            sheet.questions = questions;
        }
        Err(why) => sheet.problem = Some(why.words().to_owned()),
    }
    Ok(())
}

/// Lists each file, or each cell of a notebook, that a question is about.
fn listings(questions: &[Question], sources: &[File]) -> Vec<Listing> {
    let mut listings: Vec<Listing> = Vec::new();
    for Question { place, .. } in questions {
        // A lone file may have been graded under another name.
        let is_its_file = |file: &&File| sources.len() == 1 || file.path == place.file;
        let Some(file) = sources.iter().find(is_its_file) else {
            continue;
        };
        let mut title = one_line(file_name(&place.file));
        let mut text = decode(&file.bytes).into_owned();
        if let Some(in_cell) = place.in_cell {
            title += &format!(", cell {}", in_cell.cell);
            text = text_of_cell(&text, in_cell.cell);
        }
        let lines: Vec<_> = text.trim_end().lines().map(printable).collect();
        if !listings
            .iter()
            .any(|listed| listed.title == title && listed.lines == lines)
        {
            listings.push(Listing { title, lines });
        }
    }
    listings
}
