//! The commands `grader pull` and `grader push`.

use std::io::IsTerminal;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use super::arguments::{Connection, Pull, Push};
use super::output::{Status, complain, say, warn, warn_of_waiting};
use crate::classroom::Published;
use crate::model::shell_word;
use crate::render::pages::Pages;
use crate::render::{self, github};
use crate::sandbox::TOKEN_VARIABLE;
use crate::support::text::{count, one_line};
use crate::sync::push::{ClassMarks, Outcome, Plan, Request, Step};
use crate::sync::{self, Location, Platform, Progress, Token};

pub fn pull(arguments: &Pull) -> Result<Status> {
    let location = Location::parse(&arguments.url)?;
    let bar = Bar::new()?;
    let platform = connect(&arguments.connection, &location, &bar)?;
    let summary = sync::pull::run(&*platform, &location.url(), &arguments.out)?;
    bar.say(render::sync::pulled(&summary))?;
    if summary.missing > 0 {
        complain(&format!(
            "{} could not be downloaded; run this command again. If one keeps failing, make its folder \
             in {} yourself, with the student's files",
            count(summary.missing, "attempt"),
            arguments.out.display()
        ));
        return Ok(Status::Error);
    }
    let folder = shell_word(&arguments.out.to_string_lossy());
    say(&format!(
        "To grade: grader class ASSIGNMENT {folder} --out MARKS\n"
    ))?;
    Ok(Status::Passed)
}

pub fn push(arguments: &Push) -> Result<Status> {
    let location = Location::parse(&arguments.url)?;
    let url = location.url();
    let folder = &arguments.marks;
    let waiting = || warn_of_waiting(folder);
    let class = ClassMarks::new(Published::read(folder, Pages::new, waiting)?, &url)?;
    let request = Request {
        marks_folder: folder,
        url: &url,
        only: class.ids_of(&arguments.student).context("--student")?,
        overwrite: class.ids_of(&arguments.overwrite).context("--overwrite")?,
    };

    let bar = Bar::new()?;
    let platform = connect(&arguments.connection, &location, &bar)?;
    let mut plan = Plan::new(&*platform, &class, request)?;
    bar.say(render::sync::plan(&plan, &*platform))?;
    let entries = plan.entries.iter();
    let to_send = entries
        .filter(|entry| matches!(entry.step, Step::Send(_)))
        .count();
    if to_send == 0 {
        say("There is nothing to send.\n")?;
    } else if !arguments.yes {
        say("Nothing was sent. To send this, add --yes.\n")?;
    }
    if !arguments.yes {
        return Ok(Status::Passed);
    }

    // Even with nothing to send, this notes the grades that a killed push sent and never read back.
    let outcomes = plan.send(&*platform)?;
    if to_send > 0 {
        bar.say(render::sync::sent(&plan, &outcomes, platform.name()))?;
    }
    let settled = outcomes
        .values()
        .filter(|outcome| !matches!(outcome, Outcome::Failed(_)));
    let unsent = to_send - settled.count();
    if unsent > 0 {
        complain(&format!(
            "the push is not finished for {}; it is safe to run this command again",
            count(unsent, "student")
        ));
        return Ok(Status::Error);
    }
    Ok(Status::Passed)
}

fn connect<'a>(
    connection: &Connection,
    location: &Location,
    bar: &'a Bar,
) -> Result<Box<dyn Platform + 'a>> {
    let timeout = Duration::from_secs(connection.timeout);
    sync::connect(location, token(location)?, timeout, bar)
}

/// Takes the token from the environment, or asks for it without showing what is typed.
fn token(location: &Location) -> Result<Token> {
    let given = std::env::var_os(TOKEN_VARIABLE).unwrap_or_default();
    if !given.is_empty() {
        return Token::new(&given.to_string_lossy());
    }
    ensure!(
        std::io::stdin().is_terminal(),
        "there is no token: set {TOKEN_VARIABLE}, or run this in a terminal to be asked for it"
    );
    let typed = rpassword::prompt_password(format!("Token for {}: ", location.host()));
    Token::new(&typed.context("cannot read the token")?)
}

/// A progress bar on standard error, which stays hidden until a stage starts.
struct Bar(ProgressBar);

impl Bar {
    fn new() -> Result<Self> {
        let bar = ProgressBar::hidden()
            .with_style(ProgressStyle::with_template("{msg} {bar:36} {pos}/{len}")?)
            .with_finish(ProgressFinish::AndClear);
        Ok(Self(bar))
    }

    /// Clears the bar, and prints a text that holds names from the platform.
    fn say(&self, text: String) -> Result<()> {
        self.0.finish_and_clear();
        say(&github::without_commands(text))
    }
}

impl Progress for Bar {
    fn start(&self, stage: &'static str, steps: usize) {
        self.0.set_draw_target(ProgressDrawTarget::stderr());
        self.0.set_message(stage);
        self.0.set_length(steps as u64);
        self.0.reset();
    }

    fn advance(&self) {
        self.0.inc(1);
    }

    fn waiting(&self, sentence: &str) {
        self.0.suspend(|| warn(&one_line(sentence)));
    }
}
