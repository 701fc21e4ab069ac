//! A notebook for Otter Assign. A question becomes a group for its public tests, and another for its hidden ones.

mod blocks;
mod config;
mod copies;
mod question;
mod test_file;

use anyhow::{Context, Result, ensure};

use self::blocks::Outline;
use self::config::Config;
use self::question::{Question, TestCase};
use self::test_file::TestFile;
use super::part::{NewPart, Visibility};
use super::source::SourceNotebook;
use crate::import::draft::Draft;
use crate::import::settings::{SUPPLIED, rounded};
use crate::support::paths::{bare, below, folder_of, joined};
use crate::support::text::one_line;

pub use self::blocks::has_questions;

pub fn convert(draft: &mut Draft, notebook: &SourceNotebook, part: &mut NewPart) -> Result<()> {
    let outline = Outline::of(notebook)?;
    let config = Config::read(&outline.config)?;
    let folder = folder_of(&notebook.path);
    carry_named(draft, folder, &config.files, SUPPLIED)?;
    let secret_files = carry_named(draft, folder, &config.autograder_files, "")?;
    if !secret_files.is_empty() {
        draft.tell_left_behind(
            "`autograder_files` in visible groups: only hidden groups get them.".into(),
        );
    }
    if let Some(requirements) = &config.requirements {
        draft.carry_first(&[joined(folder, bare(requirements))], "requirements.txt");
    }

    let mut questions = Vec::new();
    for block in &outline.questions {
        let question = Question::read(block).with_context(|| format!("cell {}", block.number))?;
        let is_new = questions
            .iter()
            .all(|other: &Question| other.name != question.name);
        ensure!(
            is_new,
            "two questions have the name `{}`",
            one_line(&question.name)
        );
        questions.push(question);
    }
    let automatic_points: f64 = questions
        .iter()
        .map(|question| points_of(&question.cases))
        .sum();
    let scale = match config.points_possible {
        Some(points) if automatic_points > 0.0 => points / automatic_points,
        _ => 1.0,
    };
    let mut writer = GroupWriter {
        draft,
        part,
        config: &config,
        secret_files: &secret_files,
        scale,
    };
    for question in &questions {
        let in_question = || format!("question `{}`", one_line(&question.name));
        writer.add(question).with_context(in_question)?;
    }

    let copies = copies::of(notebook, &outline, &questions, &config)?;
    draft
        .files
        .insert(part.solution_path(), notebook.file_with(&copies.solution));
    draft
        .files
        .insert(part.starter_path(), notebook.file_with(&copies.starter));
    Ok(())
}

/// Carries the files and folders with these `names` from the notebook's `folder` to `target`. Returns their new paths.
fn carry_named(
    draft: &mut Draft,
    folder: &str,
    names: &[String],
    target: &str,
) -> Result<Vec<String>> {
    let mut carried = Vec::new();
    for name in names {
        for path in draft.paths_at(&joined(folder, bare(name))) {
            let new_path = joined(target, below(folder, &path).unwrap_or(&path));
            draft.carry(&path, &new_path);
        }
        // An earlier notebook may have carried the same files already.
        let place = joined(target, bare(name));
        let is_there = |path: &&String| **path == place || below(&place, path).is_some();
        let new_paths: Vec<_> = draft.files.keys().filter(is_there).cloned().collect();
        ensure!(
            !new_paths.is_empty(),
            "its settings name {}, which is not in its folder",
            one_line(name)
        );
        carried.extend(new_paths);
    }
    Ok(carried)
}

fn points_of<'a>(cases: impl IntoIterator<Item = &'a TestCase>) -> f64 {
    cases.into_iter().fold(0.0, |sum, case| sum + case.points)
}

struct GroupWriter<'a> {
    draft: &'a mut Draft,
    part: &'a mut NewPart,
    config: &'a Config,
    secret_files: &'a [String],
    /// What each of Otter's points is worth.
    scale: f64,
}

impl GroupWriter<'_> {
    fn add(&mut self, question: &Question) -> Result<()> {
        let (hidden, public): (Vec<_>, Vec<_>) =
            question.cases.iter().partition(|case| case.is_hidden);
        if question.is_all_or_nothing && !hidden.is_empty() {
            // The points then hang on every test, so the public ones alone earn none.
            let all: Vec<_> = question.cases.iter().collect();
            self.add_tests(question, &public, 0.0, Visibility::Visible)?;
            self.add_tests(
                question,
                &all,
                points_of(&question.cases),
                Visibility::Hidden,
            )?;
        } else {
            self.add_tests(
                question,
                &public,
                points_of(public.iter().copied()),
                Visibility::Visible,
            )?;
            self.add_tests(
                question,
                &hidden,
                points_of(hidden.iter().copied()),
                Visibility::Hidden,
            )?;
        }
        let name = &question.name;
        match question.manual_points {
            Some(points) if question.cases.is_empty() => self.part.add_manual(name, points),
            Some(points) => self.part.add_manual(&format!("{name} (by hand)"), points),
            None if question.cases.is_empty() => {
                let name = one_line(name);
                self.draft.tell_left_behind(format!(
                    "The question `{name}`: it has no tests, and is not manual."
                ));
            }
            None => {}
        }
        if question.manual_points == Some(0.0) {
            self.draft.tell_left_behind(format!(
                "Points for marking `{}` by hand: the notebook gives none, so set them in assignment.toml.",
                one_line(name)
            ));
        }
        Ok(())
    }

    fn add_tests(
        &mut self,
        question: &Question,
        cases: &[&TestCase],
        points: f64,
        visibility: Visibility,
    ) -> Result<()> {
        if cases.is_empty() {
            return Ok(());
        }
        let mut file = TestFile {
            question,
            cases,
            config: self.config,
            secret_files: &[],
        };
        let mut title = question.name.clone();
        if visibility == Visibility::Hidden {
            title += " (hidden)";
            file.secret_files = self.secret_files;
        }
        let path = self
            .part
            .add_suite(&title, rounded(points * self.scale), visibility, "py");
        self.draft.files.insert(path, file.text()?.into());
        Ok(())
    }
}
