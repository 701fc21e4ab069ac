//! GitHub Classroom's `autograding.json` and `classroom.yml`: each program becomes a part, and each test a group.

mod run;
mod test;
mod tools;
mod workflow;

use std::collections::{BTreeSet, HashSet};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use self::test::{Kind, Test};
use super::draft::Draft;
use super::settings::{SUPPLIED, all_languages, id, unique, value};
use crate::assignment::RESERVED_PART_IDS;
use crate::model::Marks;
use crate::support::paths::{extension, file_name};
use crate::support::text::{decode, one_line, quote};

pub use self::run::{Run, program_run};
pub use self::workflow::holds_tests;

/// Classroom's timeouts are minutes on the clock and cover the build too, so a time limit is held within these.
const MAX_SECONDS: f64 = 10.0;
const MIN_SECONDS: f64 = 0.1;

#[derive(Deserialize)]
struct Tests {
    tests: Vec<Test>,
}

/// A test that can be carried over.
struct Group<'a> {
    test: &'a Test,
    points: f64,
    run: Run,
}

/// Converts the tests in the original's file at `path`.
pub fn convert(draft: &mut Draft, path: &str) -> Result<()> {
    let text = draft.original.remove(path).unwrap_or_default();
    let tests = read(draft, path, &decode(&text)).with_context(|| format!("cannot read {path}"))?;
    let groups = groups_of(draft, &tests, path)?;
    let languages = languages_of(&groups);
    let seconds = time_limit(draft, &groups);
    draft.settings = format!(
        "\n[build]\nlanguage = {languages}\n\n[limits]\nseconds = {seconds}\n\n[policy]\ncomparison = \"kattis\"\nexit_status = \"fail\"\n"
    );

    let programs = programs_with_points(&groups);
    if programs.len() <= 1 {
        write_part(draft, "main", groups.iter());
        return Ok(());
    }
    // Suites, and programs that earn nothing, go with the first part.
    let part_of = |group: &Group<'_>| {
        let position = programs
            .iter()
            .position(|program| *program == group.run.program);
        position.unwrap_or(0)
    };
    let mut part_ids = HashSet::from(RESERVED_PART_IDS.map(str::to_owned));
    for (index, program) in programs.iter().enumerate() {
        let part = unique(id(program), &mut part_ids);
        let its_groups = groups.iter().filter(|group| part_of(group) == index);
        write_part(draft, &part, its_groups);
    }
    Ok(())
}

fn read(draft: &mut Draft, path: &str, text: &str) -> Result<Vec<Test>> {
    if extension(path) != "json" {
        return workflow::tests(draft, text);
    }
    let Tests { tests } = serde_json::from_str(text)?;
    Ok(tests)
}

/// Writes the value of `language`. Where nothing tells of a language, any is allowed.
fn languages_of(groups: &[Group<'_>]) -> String {
    let mut names = BTreeSet::new();
    for Group { run, .. } in groups {
        let of_run = run.languages.iter().chain(&run.languages_of_sources);
        names.extend(of_run.map(|name| name.to_lowercase()));
    }
    if names.is_empty() {
        all_languages()
    } else {
        value(Vec::from_iter(names))
    }
}

fn time_limit(draft: &mut Draft, groups: &[Group<'_>]) -> f64 {
    if let Some(seconds) = draft.chosen_seconds {
        return seconds;
    }
    let timeouts = groups
        .iter()
        .filter_map(|group| group.test.timeout_minutes());
    let Some(minutes) = timeouts.reduce(f64::max) else {
        return MAX_SECONDS;
    };
    let seconds = minutes * 60.0;
    if seconds > MAX_SECONDS {
        draft.tell_left_behind(format!(
            "Timeouts of up to {seconds} s on the clock: each case gets {MAX_SECONDS} s of CPU time."
        ));
    }
    seconds.clamp(MIN_SECONDS, MAX_SECONDS)
}

/// Returns each program that earns points, in the order of its first test.
fn programs_with_points<'a>(groups: &'a [Group<'_>]) -> Vec<&'a str> {
    let mut programs = Vec::new();
    for Group { points, run, .. } in groups {
        let runs_a_program = run.suite.is_none() && run.command.is_none();
        if *points > 0.0 && runs_a_program && !programs.contains(&run.program.as_str()) {
            programs.push(run.program.as_str());
        }
    }
    programs
}

fn write_part<'a>(draft: &mut Draft, part: &str, groups: impl Iterator<Item = &'a Group<'a>>) {
    draft.settings += &format!("\n[[part]]\nid = {}\n", value(part));
    let groups: Vec<_> = groups.collect();
    let has_command = groups.iter().any(|group| group.run.command.is_some());
    if has_command && draft.has_supplied_files() {
        draft.settings += &format!("supplied = {}\n", value(SUPPLIED));
    }
    let mut group_ids = HashSet::new();
    for Group { test, points, run } in groups {
        let group = value(unique(id(&test.name.to_lowercase()), &mut group_ids));
        let title = value(one_line(&test.name));
        draft.settings +=
            &format!("\n[[part.group]]\nid = {group}\ntitle = {title}\npoints = {points}\n");
        if run.keys.stdout.is_some() {
            draft.settings += "validator_flags = [\"exact_when_trimmed\"]\n";
        }
        if test.kind == Kind::Pytest {
            draft.settings += "marks = \"case\"\n";
        }
        if let Some(suite) = &run.suite {
            draft.settings += &format!("suite = {}\n", value(suite.as_str()));
        } else if let Some(line) = &run.command {
            draft.settings += &format!("command = {}\n", value(line.as_str()));
        } else {
            draft.settings += &format!("\n[[part.group.case]]\n{}", run.keys_as_inline_case());
        }
    }
}

/// Works out what a test runs. An error says why it cannot be carried over.
fn run_of(draft: &mut Draft, test: &Test) -> Result<Run> {
    match test.kind {
        Kind::Run => run::of_test(draft, test),
        Kind::Pytest => tools::pytest(draft),
        // What such a command runs is the course's test, and not the student's program.
        Kind::Command => tools::command(draft, test),
    }
}

/// Returns the tests that can be carried over. It fails if one with points cannot, since leaving that out would
/// change every total.
fn groups_of<'a>(draft: &mut Draft, tests: &'a [Test], path: &str) -> Result<Vec<Group<'a>>> {
    let mut all_points: Vec<_> = tests.iter().map(Test::points).collect::<Result<_>>()?;
    if all_points.iter().all(|points| *points == 0.0) {
        all_points.fill(1.0);
    }
    let mut groups = Vec::new();
    let mut obstacles = Vec::new();
    for (test, points) in tests.iter().zip(all_points) {
        match run_of(draft, test) {
            Ok(run) => groups.push(Group { test, points, run }),
            Err(why) => {
                let sentence = format!(
                    "The test {} ({} points): {why}.",
                    quote(&test.name),
                    Marks(points)
                );
                if points > 0.0 {
                    obstacles.push(sentence);
                } else {
                    draft.tell_left_behind(sentence);
                }
            }
        }
    }
    ensure!(
        obstacles.is_empty(),
        "not all its points can be carried over. {} Rewrite each such test, or remove it from {}",
        obstacles.join(" "),
        file_name(path)
    );
    ensure!(!groups.is_empty(), "it has no tests");
    Ok(groups)
}
