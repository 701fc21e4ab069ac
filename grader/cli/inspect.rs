//! The commands that show what there is: `list`, `cases` and `cache`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::arguments::{AssignmentChoice, Cases, Options};
use super::output::{say, warn};
use super::services::with_assignment;
use crate::assignment::cases::files_of;
use crate::builtins;
use crate::engine::prepare::{PreparedAssignment, PreparedGroup, PreparedPart};
use crate::model::{Assignment, Group, Marks, Start};
use crate::render::terminal::{STRONG, paint};
use crate::support::cache::{self, Cache};
use crate::support::paths::write_file;
use crate::support::text::{count, one_line};

const BYTES_PER_MEBIBYTE: u64 = 1 << 20;

/// How far down a listing goes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Depth {
    Parts,
    Groups,
}

/// Lists the groups of one assignment, or else the parts of every built-in assignment.
pub fn list(assignment: Option<&Path>) -> Result<()> {
    if let Some(name) = assignment {
        return say(&describe(name, Depth::Groups)?);
    }
    let mut text = String::new();
    for name in builtins::names() {
        text += &describe(Path::new(name), Depth::Parts)?;
    }
    say(&(text + "\n`grader list NAME` shows an assignment's groups.\n"))
}

fn describe(name: &Path, depth: Depth) -> Result<String> {
    let choice = AssignmentChoice::named(name);
    with_assignment(&choice, &Options::default(), |prepared, _| {
        let assignment = prepared.assignment;
        let title = one_line(assignment.title());
        let mut text = format!("{}  {title}\n", paint(STRONG, assignment.name()));
        for part in &prepared.parts {
            text += &part_line(assignment, part);
            if depth == Depth::Groups {
                text += &group_lines(part);
            }
        }
        Ok(text)
    })
}

fn part_line(assignment: &Assignment, prepared: &PreparedPart<'_>) -> String {
    let part = prepared.part;
    let case_count = prepared.groups.iter().map(|group| group.cases.len()).sum();
    let points = Marks(part.points());
    let groups = count(part.groups.len(), "group");
    let cases = count(case_count, "case");
    let seconds = assignment.seconds(part).0;
    format!(
        "  {}  {points} points, {groups}, {cases}, {seconds} s a case\n",
        part.id()
    )
}

fn group_lines(prepared: &PreparedPart<'_>) -> String {
    let part = prepared.part;
    let id_lengths = part.groups.iter().map(|group| group.id().len());
    let id_width = id_lengths.max().unwrap_or(0);
    let mut text = String::new();
    for PreparedGroup { group, cases, .. } in &prepared.groups {
        let id = group.id();
        let points = Marks(part.points_of(group)).to_string();
        let cases = count(cases.len(), "case");
        let title = tagged_title(group);
        text += &format!("    {id:id_width$} {points:>5} {cases:>9}  {title}\n");
    }
    text
}

fn tagged_title(group: &Group) -> String {
    let mut title = one_line(group.title());
    if group.hidden {
        title += " (hidden)";
    }
    if group.extra_credit {
        title += " (extra credit)";
    }
    if group.student_tests.is_some() {
        title += " (students' own tests)";
    }
    if group.manual {
        title += " (marked by hand)";
    }
    title
}

pub fn write_cases(arguments: &Cases) -> Result<()> {
    with_assignment(&arguments.assignment, &arguments.options, |prepared, _| {
        if arguments.visible_only {
            for part in &mut prepared.parts {
                part.groups.retain(|group| !group.group.hidden);
            }
        }
        warn_of_hidden_groups(prepared);
        write_case_files(prepared, &arguments.out)
    })
}

fn warn_of_hidden_groups(prepared: &PreparedAssignment<'_>) {
    let groups = prepared.parts.iter().flat_map(|part| &part.groups);
    let hidden: Vec<_> = groups
        .filter(|group| group.group.hidden)
        .map(|group| group.group.id())
        .collect();
    if !hidden.is_empty() {
        warn(&format!(
            "this includes the hidden groups ({}). For students, add --visible-only",
            hidden.join(", ")
        ));
    }
}

fn write_case_files(prepared: &PreparedAssignment<'_>, out: &Path) -> Result<()> {
    let cases = prepared.cases();
    for (path, case) in &cases {
        // A test of a suite has no input or output of its own to write.
        if matches!(case.invocation.start, Start::Tests(..)) {
            continue;
        }
        for (ending, bytes) in files_of(case) {
            write_file(&out.join(format!("{path}{ending}")), &bytes)?;
        }
    }
    if let Some(handout) = prepared.assignment.files.get("handout.md") {
        write_file(&out.join("handout.md"), handout)?;
    }
    say(&format!(
        "Wrote {} for seed {} to {}\n",
        count(cases.len(), "case"),
        prepared.seed,
        out.display()
    ))
}

pub fn show_cache() -> Result<()> {
    let folder = cache_folder()?;
    let limit = cache::limit_bytes()?;
    let size = size_in_words(&Cache::open(&folder, limit)?);
    say(&format!(
        "{} holds {size}; the limit is {} MiB\n",
        folder.display(),
        limit / BYTES_PER_MEBIBYTE
    ))
}

pub fn clear_cache() -> Result<()> {
    let folder = cache_folder()?;
    let cache = Cache::open(&folder, cache::limit_bytes()?)?;
    let size = size_in_words(&cache);
    cache.clear()?;
    say(&format!("Removed {size} from {}\n", folder.display()))
}

fn cache_folder() -> Result<PathBuf> {
    cache::default_folder().context("this system has no cache folder; set GRADER_CACHE_DIR")
}

fn size_in_words(cache: &Cache) -> String {
    let mebibytes = cache.bytes() as f64 / BYTES_PER_MEBIBYTE as f64;
    format!("{mebibytes:.1} MiB")
}
