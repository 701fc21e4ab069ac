//! The stored copy of every input and expected output, which shows when a change alters what is graded.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use similar::{ChangeTag, TextDiff};

use crate::assignment::SNAPSHOT_FILE;
use crate::exam::Exam;
use crate::terminal::{BAD, GOOD, STRONG, paint};
use crate::text::{count, decode, one_line, shorten};

const HEADING: &str = "# fairdice snapshot, format 1";
const MAX_DIFF_LINES: usize = 60;

/// Each line ends in `|`, so that no editor can trim it; `\` in its place means that no line break follows.
pub fn text(exam: &Exam<'_>) -> String {
    let mut text = format!(
        "{HEADING}\n# `grader verify --accept` writes this file. < is input, > is expected output.\n"
    );
    for paper in &exam.papers {
        for (section, case) in
            paper.sections.iter().flat_map(|section| section.cases.iter().map(move |case| (section, case)))
        {
            text += &format!("\n= {}/{}/{}\n", paper.part.id(), section.group.id(), one_line(&case.name));
            for (sign, side) in [('<', &case.input), ('>', &case.expected)] {
                for line in side.split_inclusive('\n') {
                    text += &format!(
                        "{sign} {}{}\n",
                        one_line(line.trim_end_matches('\n')),
                        if line.ends_with('\n') { '|' } else { '\\' }
                    );
                }
            }
        }
    }
    text
}

pub fn store(exam: &Exam<'_>, folder: &Path) -> Result<()> {
    let path = folder.join(SNAPSHOT_FILE);
    let draft = path.with_file_name(".snapshot.new");
    fs::write(&draft, text(exam))
        .and_then(|()| fs::rename(&draft, &path))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// What differs from the stored snapshot, if anything does.
pub fn difference(exam: &Exam<'_>, folder: &Path) -> Result<Option<String>> {
    let path = folder.join(SNAPSHOT_FILE);
    if !path.exists() {
        return Ok(Some(format!("  There is no {SNAPSHOT_FILE} yet.\n")));
    }
    let stored = decode(&fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?)
        .replace("\r\n", "\n");
    ensure!(
        stored.lines().next().is_none_or(|first| first == HEADING || !first.contains("format")),
        "{} is from a newer grader",
        path.display()
    );
    let current = text(exam);
    let cases = |text| {
        str::split(text, "\n= ")
            .skip(1)
            .filter_map(|case| case.split_once('\n'))
            .map(|(name, lines)| (name, lines.trim_end()))
            .collect::<BTreeMap<_, _>>()
    };
    let (before, after) = (cases(&stored), cases(&current));
    let names: BTreeSet<_> =
        before.keys().chain(after.keys()).filter(|&name| before.get(name) != after.get(name)).collect();

    // What is about to be stored matters more than what is gone.
    let (present, gone): (Vec<_>, Vec<_>) = names.iter().copied().partition(|&name| after.contains_key(name));
    let mut lines = Vec::new();
    for name in present.into_iter().chain(gone) {
        if lines.len() >= MAX_DIFF_LINES {
            break;
        }
        let [old, new] = [&before, &after].map(|side| side.get(name).map(|lines| format!("{lines}\n")));
        let news = match (&old, &new) {
            (None, _) => "is new",
            (_, None) => "is gone",
            _ => "has changed",
        };
        lines.push(paint(STRONG, format!("{} {news}", one_line(name))));
        lines.extend(new.iter().flat_map(|new| changed_lines(old.as_deref().unwrap_or_default(), new)));
    }
    let shown: String = lines.iter().map(|line| format!("  {line}\n")).collect();
    Ok((!names.is_empty())
        .then(|| format!("{shown}  The snapshot differs in {}.\n", count(names.len(), "case"))))
}

fn changed_lines(old: &str, new: &str) -> Vec<String> {
    let diff = TextDiff::configure().timeout(std::time::Duration::from_secs(1)).diff_lines(old, new);
    let line = |change: similar::Change<&str>| {
        let style = match change.tag() {
            ChangeTag::Delete => BAD,
            ChangeTag::Insert => GOOD,
            ChangeTag::Equal => anstyle::Style::new(),
        };
        paint(style, format!("  {} {}", change.tag(), shorten(&one_line(change.value().trim_end()), 160)))
    };
    diff.grouped_ops(2)
        .iter()
        .flatten()
        .flat_map(|change| diff.iter_changes(change))
        .take(12)
        .map(line)
        .collect()
}
