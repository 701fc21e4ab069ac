//! The two pages of an oral check: the students' sheets, and the key.

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Environment, context};

use super::pages::shared_templates;
use super::terminal::{heading, list_item};
use crate::model::Sheet;
use crate::support::text::count;

/// Both pages end with this, which tells them from a file that must not be replaced.
pub const SIGN: &str = "<!-- Written by grader ask. -->";
const MAX_LISTED_STUDENTS: usize = 10;

pub struct OralPages {
    templates: Environment<'static>,
}

impl OralPages {
    pub fn new(title: &str) -> Result<Self> {
        let mut templates = shared_templates(title)?;
        templates.add_template("questions.html", include_str!("questions.html"))?;
        templates.add_template("sheets.html", include_str!("sheets.html"))?;
        templates.add_template("key.html", include_str!("key.html"))?;
        Ok(Self { templates })
    }

    pub fn sheets(&self, sheets: &[Sheet]) -> Result<String> {
        self.page("sheets.html", sheets)
    }

    pub fn key(&self, sheets: &[Sheet]) -> Result<String> {
        self.page("key.html", sheets)
    }

    fn page(&self, name: &str, sheets: &[Sheet]) -> Result<String> {
        let page = self
            .templates
            .get_template(name)?
            .render(context! { sheets => Serde(sheets) })?;
        Ok(format!("{page}\n{SIGN}\n"))
    }
}

/// Says how many students have questions, and why any has fewer than `wanted`.
pub fn closing_summary(sheets: &[Sheet], wanted: usize) -> String {
    let asked = sheets
        .iter()
        .filter(|sheet| !sheet.questions.is_empty())
        .count();
    let mut text = heading(&format!(
        "Made questions for {asked} of {}",
        count(sheets.len(), "student")
    ));
    let short: Vec<_> = sheets
        .iter()
        .filter(|sheet| sheet.questions.len() < wanted)
        .collect();
    for sheet in short.iter().take(MAX_LISTED_STUDENTS) {
        let words = match &sheet.problem {
            Some(problem) => format!("none, because {problem}"),
            None => format!("only {}", count(sheet.questions.len(), "question")),
        };
        text += &list_item(&format!("{}: {words}.", sheet.student));
    }
    if short.len() > MAX_LISTED_STUDENTS {
        text += &list_item(&format!(
            "The key has {} more.",
            short.len() - MAX_LISTED_STUDENTS
        ));
    }
    text
}
