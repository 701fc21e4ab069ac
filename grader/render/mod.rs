//! Renderers only present a report; they decide nothing.

mod classroom50;
pub mod course;
pub mod github;
mod gradescope;
mod junit;
pub mod lines;
pub mod notebook;
pub mod oral;
pub mod pages;
mod position;
pub mod proof;
mod steps;
pub mod summary;
pub mod sync;
pub mod terminal;
pub mod text;

use anyhow::Result;

use crate::model::{StudentReport, Visibility};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Junit,
    Gradescope,
    Classroom50,
    Lines,
}

/// Writes `report` in `format`. The output may land in a GitHub Actions log, where a student's text
/// could pass for a command, so each format spells such text in a harmless way.
pub fn render(report: &StudentReport, format: Format, of_hidden: Visibility) -> Result<String> {
    let json = |text: String| text.replace("##[", r"##\u005b") + "\n";
    Ok(match format {
        Format::Text => github::without_commands(text::report(report)),
        Format::Lines => github::without_commands(lines::report(report)),
        Format::Json => json(serde_json::to_string_pretty(report)?),
        Format::Junit => junit::render(report)?
            .replace("##[", "##&#91;")
            .replace("::", ":&#58;"),
        Format::Gradescope => {
            let results = gradescope::results(report, of_hidden);
            json(serde_json::to_string_pretty(&results)?)
        }
        Format::Classroom50 => {
            let variable = |name: &str| std::env::var(name).ok();
            let result = classroom50::result(report, jiff::Timestamp::now(), variable)?;
            json(serde_json::to_string_pretty(&result)?)
        }
    })
}
