//! The command `grader course`: it adds a term up and prints the summary.

use anyhow::Result;

use super::arguments::Course;
use super::output::{say, warn_of_waiting};
use crate::course::settings::Settings;
use crate::course::{self, Request};
use crate::render::course::{Pages, closing_summary};
use crate::render::github;

pub fn run(arguments: &Course) -> Result<()> {
    let settings = Settings::read(&arguments.settings)?;
    let request = Request {
        settings: &settings,
        out: &arguments.out,
        gradebook: arguments.gradebook.as_deref(),
        column: arguments.column.as_deref(),
    };
    let waiting = || warn_of_waiting(&arguments.out);
    let outcome = course::run(&request, &Pages::new(&settings)?, waiting)?;

    let mut text = closing_summary(&settings, &outcome);
    text += &format!(
        "Wrote {} and feedback/ to {}\n",
        outcome.written.join(", "),
        arguments.out.display()
    );
    say(&github::without_commands(text))
}
