//! The class report and the students' pages. The templates escape everything that they are given.

mod stepper;
mod views;

use std::io::Write;

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Environment, context};
use serde::Serialize;

use super::terminal::{paragraph, plain};
use super::text::{self, Costs};
use crate::classroom::PageWriter;
use crate::classroom::overview::Overview;
use crate::classroom::record::Work;
use crate::model::{
    Assignment, GroupReport, Origin, PartReport, PlacedComment, Report, StudentReport,
    StudentResult,
};
use crate::support::paths::file_name;
use crate::support::text::printable;

pub const STYLE: &str = include_str!("style.css");

pub struct Pages {
    templates: Environment<'static>,
    /// Whether students can run the reference, which `--input` needs. Only that of a built-in
    /// assignment comes with the grader.
    students_have_reference: bool,
}

/// Makes the templates, filters and values that every page builds on.
pub(super) fn shared_templates(title: &str) -> Result<Environment<'static>> {
    let mut templates = Environment::new();
    templates.add_template("base.html", include_str!("base.html"))?;
    templates.add_template("macros.html", include_str!("macros.html"))?;
    templates.add_template("style.css", STYLE)?;
    templates.add_global("script", include_str!("table.js"));
    templates.add_filter("visible", |text: &str| printable(text));
    templates.add_filter("indented_as", text::indented_as);
    templates.add_global("title", title);
    Ok(templates)
}

impl Pages {
    pub fn new(assignment: &Assignment) -> Result<Self> {
        let mut templates = shared_templates(assignment.title())?;
        templates.add_template("index.html", include_str!("index.html"))?;
        templates.add_template("stepper.html", include_str!("stepper.html"))?;
        templates.add_template("student.html", include_str!("student.html"))?;
        Ok(Self {
            templates,
            students_have_reference: assignment.config.builtin.is_some(),
        })
    }

    /// The report for the student's own page, with commands that work beside their bundle.
    fn report_for_student(&self, result: &StudentResult) -> StudentReport {
        let mut report = result.report.clone();
        if !self.students_have_reference {
            for group in report.parts.iter_mut().flat_map(|part| &mut part.groups) {
                rerun_whole_group(group);
            }
            report.add_commands(&result.report.assignment, file_names);
            remove_commands_of_hidden_cases(&mut report);
        }
        if result.reveals_hidden {
            report.with_hidden_shown()
        } else {
            report.for_student()
        }
    }

    /// Adds one more template, which may use the macros of the built-in ones.
    pub fn with_template(mut self, name: &'static str, text: &'static str) -> Result<Self> {
        self.templates.add_template(name, text)?;
        Ok(self)
    }

    /// Renders the template `name` about one student. It is given `more` in addition to what every
    /// such template is given.
    pub fn of_student(
        &self,
        name: &str,
        result: &StudentResult,
        report: &StudentReport,
        work: &Work,
        more: impl Serialize,
    ) -> Result<String> {
        let parts: Vec<_> = report
            .parts
            .iter()
            .map(|part| views::part(result, part, work))
            .collect();
        let comments = views::comments(result, work);
        let files = views::files(work, &parts, &comments);
        // A comment's deduction is shown beside the comment.
        let changes: Vec<_> = result
            .changes()
            .filter(|adjustment| adjustment.origin != Origin::Comment)
            .map(|adjustment| adjustment.titled_words(report))
            .collect();
        let values = context! {
            // The whole result is not passed, because its report may hold hidden cases.
            result => context! {
                student => result.student.as_str(),
                name => result.shown_name.as_str(),
                rubric => Serde(&result.rubric),
                late => result.late,
                timing => Serde(&result.timing),
                attempts => Serde(&result.attempts),
                reveals_hidden => result.reveals_hidden,
                adjustments => Serde(&result.adjustments),
            },
            changes => Serde(&changes),
            best_attempt => views::best_attempt(result),
            report => Serde(report),
            parts => Serde(&parts),
            comments => Serde(&comments),
            files => Serde(&files),
            project_files => work.project_files,
            more => Serde(more),
        };
        Ok(self.templates.get_template(name)?.render(values)?)
    }
}

impl PageWriter for Pages {
    fn index(&self, file: &mut dyn Write, overview: &Overview<'_>) -> Result<()> {
        let values = context! { class => Serde(overview) };
        let page = self.templates.get_template("index.html")?.render(values)?;
        Ok(file.write_all(page.as_bytes())?)
    }

    fn student(&self, file: &mut dyn Write, result: &StudentResult, work: &Work) -> Result<()> {
        let page = self.of_student(
            "student.html",
            result,
            &self.report_for_student(result),
            work,
            (),
        )?;
        Ok(file.write_all(page.as_bytes())?)
    }

    fn staff(&self, file: &mut dyn Write, result: &StudentResult, work: &Work) -> Result<()> {
        let more = serde_json::json!({ "students_page": result.feedback });
        let page = self.of_student(
            "student.html",
            result,
            &result.report.clone().with_hidden_shown(),
            work,
            more,
        )?;
        Ok(file.write_all(page.as_bytes())?)
    }

    fn student_text(&self, result: &StudentResult, work: &Work) -> String {
        let costs_of = |part: &PartReport| {
            if views::is_overridden(result, part) {
                Costs::Hidden
            } else {
                Costs::Shown
            }
        };
        let report = self.report_for_student(result);
        let mut text = plain(&text::report_with(&report, costs_of)) + "\n";
        if let Some(words) = views::best_attempt(result) {
            text += &paragraph("", &words);
        }
        for adjustment in &result.adjustments {
            text += &paragraph("", &adjustment.titled_words(&result.report));
        }
        for met in &result.rubric {
            let line = format!(
                "{}: {} ({}/{})",
                met.criterion, met.level, met.score, met.max_score
            );
            text += &paragraph("", &line);
        }
        for placed in &result.comments {
            text += &comment_text(placed, work);
        }
        text
    }
}

/// Writes a comment as plain text, below the line that it is on.
fn comment_text(placed: &PlacedComment, work: &Work) -> String {
    let position = placed.place.position(&work.files);
    let heading = match position.and_then(|(file, line)| work.files[file].place(line)) {
        Some(place) => format!("\nComment on {place}:\n    {}\n", place.text),
        None => "\nComment:\n".to_owned(),
    };
    heading + &paragraph("  ", &placed.comment.text)
}

/// Makes the command that reruns the group's failure name the group, in place of one input.
fn rerun_whole_group(group: &mut GroupReport) {
    let Some(failure) = &mut group.failure else {
        return;
    };
    let arguments = &mut failure.rerun_arguments;
    if let Some(input) = arguments.iter().position(|word| word == "--input") {
        arguments.truncate(input);
        arguments.extend(["--group".to_owned(), group.id.clone()]);
    }
}

/// A bundle has no hidden case, so a student's command could not run one.
fn remove_commands_of_hidden_cases(report: &mut Report) {
    for group in report.parts.iter_mut().flat_map(|part| &mut part.groups) {
        if let Some(failure) = &mut group.failure
            && failure.hidden
        {
            failure.reproduce.clear();
        }
    }
}

fn file_names(part: &PartReport) -> Vec<String> {
    let paths = part.files.iter();
    paths.map(|path| file_name(path).to_owned()).collect()
}
