//! `grader review` and `grader assign`.

use anyhow::Result;

use super::arguments::{Assign, Review};
use super::output::{say, tell, warn, warn_of_waiting};
use crate::classroom::team::assign::{self, Request};
use crate::classroom::team::session::Person;
use crate::model::{check_marker_name, shell_word};
use crate::render::pages::Pages;
use crate::review::Server;
use crate::support::text::count;

pub fn review(arguments: &Review) -> Result<()> {
    let person = match &arguments.marker {
        Some(name) => Person::Marker(name.clone()),
        None => Person::Unnamed(login()),
    };
    let mut server = Server::bind(&arguments.folder, person, arguments.port)?;
    if arguments.blind {
        server.hide_names()?;
    }
    say(&format!("{}\n", server.url()))?;
    tell("Open that address on this machine, and keep it to yourself. Ctrl-C stops the review.\n");
    if !arguments.no_open {
        let opened = open::that_detached(server.url_for_one_use());
        if opened.is_err() {
            warn("no browser could be opened");
        }
    }
    server.run()
}

/// Returns the user's login name, or `instructor` if there is none that a marker could have.
fn login() -> String {
    for variable in ["USER", "USERNAME", "LOGNAME"] {
        if let Ok(name) = std::env::var(variable)
            && check_marker_name(&name).is_ok()
        {
            return name;
        }
    }
    "instructor".to_owned()
}

pub fn assign(arguments: &Assign) -> Result<()> {
    let folder = &arguments.folder;
    let request = Request {
        markers: &arguments.markers,
        moves: &arguments.moves,
        groups: &arguments.groups,
    };
    let waiting = || warn_of_waiting(folder);
    let summary = assign::run(folder, &request, Pages::new, waiting)?;

    let mut text = String::new();
    for progress in &summary.markers {
        text += &format!(
            "{}: {}, {} marked",
            progress.marker,
            count(progress.students, "student"),
            progress.done
        );
        if !progress.groups.is_empty() {
            text += &format!(
                "; has {} for the whole class",
                progress.groups.join(" and ")
            );
        }
        text += "\n";
    }
    if summary.conflicts > 0 {
        text += &format!(
            "{} with a conflict to settle in the review\n",
            count(summary.conflicts, "student")
        );
    }
    text += &format!(
        "Each marker runs: grader review {} --marker NAME\n",
        shell_word(&folder.to_string_lossy())
    );
    say(&text)
}
