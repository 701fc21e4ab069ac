//! The class report and the students' pages. The templates escape everything that they are given.

use std::io::Write;

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Environment, context};

use crate::classroom::PageWriter;
use crate::classroom::overview::Overview;
use crate::formats::submission::Submission;
use crate::model::{Adjustment, StudentResult};
use crate::support::text::{decode, printable};

pub struct Pages(Environment<'static>);

impl Pages {
    pub fn new(title: &str) -> Result<Self> {
        let mut templates = Environment::new();
        templates.add_template("base.html", include_str!("base.html"))?;
        templates.add_template("index.html", include_str!("index.html"))?;
        templates.add_template("student.html", include_str!("student.html"))?;
        templates.add_template("style.css", include_str!("style.css"))?;
        templates.add_template("table.txt", include_str!("table.js"))?;
        templates.add_filter("visible", |text: &str| printable(text));
        templates.add_global("title", title);
        Ok(Self(templates))
    }
}

impl PageWriter for Pages {
    fn index(&self, file: &mut dyn Write, overview: &Overview<'_>) -> Result<()> {
        let values = context! { class => Serde(overview) };
        Ok(file.write_all(self.0.get_template("index.html")?.render(values)?.as_bytes())?)
    }

    fn student(
        &self,
        file: &mut dyn Write,
        graded: &StudentResult,
        submission: Option<&Submission>,
    ) -> Result<()> {
        let report = graded.report.clone().for_student();
        let causes: Vec<_> = report.parts.iter().map(|part| part.causes()).collect();
        let was_graded = |path: &String| {
            submission.is_some_and(|own| own.is_renamed)
                || report.parts.iter().any(|part| part.files.contains(path))
        };
        let sources = submission
            .iter()
            .flat_map(|submission| &submission.sources)
            .filter(|source| was_graded(&source.path));
        let sources: Vec<_> = sources
            .map(|source| (&source.path, decode(&source.bytes).lines().map(printable).collect::<Vec<_>>()))
            .collect();
        let values = context! {
            student => graded.student.as_str(),
            name => graded.name.as_str(),
            late => graded.late,
            graded_score => Serde(graded.graded_score),
            adjustments => Serde(graded.adjustments.iter().map(Adjustment::words).collect::<Vec<_>>()),
            report => Serde(&report),
            causes => Serde(&causes),
            sources => Serde(&sources),
            project_files => submission.map_or(0, |submission| submission.project_files),
        };
        Ok(file.write_all(self.0.get_template("student.html")?.render(values)?.as_bytes())?)
    }
}
