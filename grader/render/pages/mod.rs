//! The class report and the students' pages. The templates escape everything that they are given.

use super::terminal::{paragraph, plain};
use super::text;
use crate::classroom::PageWriter;
use crate::classroom::overview::Overview;
use crate::formats::record::Work;
use crate::model::{Adjustment, Cause, Origin, PartReport, PlacedComment, StudentReport, StudentResult};
use crate::support::text::{decode, printable};
use std::io::Write;

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Environment, context};
use serde::Serialize;

pub const STYLE: &str = include_str!("style.css");

pub struct Pages(Environment<'static>);

#[derive(Serialize)]
struct PartView<'a> {
    causes: Vec<Cause<'a>>,
    /// Its mark or the total was set by hand, so what a cause cost no longer holds.
    is_set: bool,
}

#[derive(Serialize)]
struct FileView<'a> {
    path: &'a str,
    lines: Vec<String>,
    /// The numbers of the lines with a mistake, and with a comment.
    wrong: Vec<usize>,
    commented: Vec<usize>,
}

impl Pages {
    pub fn new(title: &str) -> Result<Self> {
        let mut templates = Environment::new();
        templates.add_template("base.html", include_str!("base.html"))?;
        templates.add_template("macros.html", include_str!("macros.html"))?;
        templates.add_template("index.html", include_str!("index.html"))?;
        templates.add_template("student.html", include_str!("student.html"))?;
        templates.add_template("style.css", STYLE)?;
        templates.add_global("script", include_str!("table.js"));
        templates.add_filter("visible", |text: &str| printable(text));
        templates.add_filter("dedent", |text: &str| textwrap::dedent(text));
        templates.add_global("title", title);
        Ok(Self(templates))
    }

    /// With one more template, which may use the macros of these.
    pub fn with_template(mut self, name: &'static str, text: &'static str) -> Result<Self> {
        self.0.add_template(name, text)?;
        Ok(self)
    }

    /// A template about one student, with `more` beside what every such template is given.
    pub fn of_student(
        &self,
        name: &str,
        result: &StudentResult,
        report: &StudentReport,
        work: &Work,
        more: impl Serialize,
    ) -> Result<String> {
        let part = |part| PartView {
            causes: PartReport::causes(part),
            is_set: result.is_set(Some(&part.id)) || result.is_set(None),
        };
        let parts: Vec<_> = report.parts.iter().map(part).collect();
        let mut comments: Vec<_> =
            result.comments.iter().map(|one| (one.place.position(&work.files), one)).collect();
        comments.sort_by_key(|(position, _)| *position);
        let locations =
            || parts.iter().flat_map(|part| &part.causes).filter_map(|cause| cause.failure.location.as_ref());
        let files = work.files.iter().enumerate().map(|(index, file)| FileView {
            path: &file.path,
            lines: decode(&file.bytes).lines().map(printable).collect(),
            wrong: locations()
                .filter(|at| at.file == file.path || work.files.len() == 1)
                .map(|at| at.line)
                .collect(),
            commented: comments
                .iter()
                .filter_map(|(position, _)| *position)
                .filter(|at| at.0 == index)
                .map(|at| at.1)
                .collect(),
        });
        let values = context! {
            // Not the whole result, whose report may have hidden cases.
            result => context! {
                student => result.student.as_str(),
                name => result.name.as_str(),
                late => result.late,
                timing => Serde(&result.timing),
                adjustments => Serde(&result.adjustments),
            },
            changes => Serde(result.changes().filter(|one| one.origin != Origin::Comment).map(Adjustment::words).collect::<Vec<_>>()),
            report => Serde(report),
            parts => Serde(&parts),
            comments => Serde(&comments),
            files => Serde(files.collect::<Vec<_>>()),
            project_files => work.project_files,
            more => Serde(more),
        };
        Ok(self.0.get_template(name)?.render(values)?)
    }
}

impl PageWriter for Pages {
    fn index(&self, file: &mut dyn Write, overview: &Overview<'_>) -> Result<()> {
        let values = context! { class => Serde(overview) };
        Ok(file.write_all(self.0.get_template("index.html")?.render(values)?.as_bytes())?)
    }

    fn student(&self, file: &mut dyn Write, result: &StudentResult, work: &Work) -> Result<()> {
        let page = self.of_student("student.html", result, &result.report.clone().for_student(), work, ())?;
        Ok(file.write_all(page.as_bytes())?)
    }

    fn student_text(&self, result: &StudentResult, work: &Work) -> String {
        let is_set = |part: &PartReport| result.is_set(Some(&part.id)) || result.is_set(None);
        let mut text =
            plain(&text::report_with(&result.report.clone().for_student(), |part| !is_set(part))) + "\n";
        text.extend(result.adjustments.iter().map(|one| paragraph("", &one.words())));
        for PlacedComment { place, comment } in &result.comments {
            let at = place.position(&work.files).and_then(|(file, line)| work.files[file].place(line));
            text +=
                &at.map_or("\nComment:\n".to_owned(), |at| format!("\nComment on {at}:\n    {}\n", at.text));
            text += &paragraph("  ", &comment.text);
        }
        text
    }
}
