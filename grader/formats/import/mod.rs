//! Other systems' assignments, as ours. Nothing from a source is ever run, and whatever is left behind is listed.

mod classroom;
mod kattis;
mod pairs;
mod scoring;

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::assignment::{self, SNAPSHOT_FILE, cases as written};
use super::snapshot;
use crate::formats::archive::Tree;
use crate::languages;
use crate::model::{Files, SETTINGS_FILE, Start};
use crate::support::paths::{extension, file_name, folder_of};
use crate::support::text::one_line;

const MAX_ENTRIES: usize = 50_000;
const MAX_BYTES: u64 = 250 << 20;
/// Of the files left behind in one folder.
const MAX_NAMED: usize = 6;

pub struct Imported {
    /// In words.
    pub kind: &'static str,
    pub files: Files,
    pub cases: usize,
    pub left_behind: Vec<String>,
}

/// A source on its way to being an assignment.
struct Draft {
    /// What has not been dealt with yet.
    source: Files,
    files: Files,
    /// The tables of `assignment.toml`.
    settings: String,
    title: Option<String>,
    remarks: Vec<String>,
}

pub fn import(source: &Path, name: &str) -> Result<Imported> {
    let mut draft = Draft {
        source: Files::new(),
        files: Files::new(),
        settings: String::new(),
        title: None,
        remarks: Vec::new(),
    };
    draft.read(source)?;
    let kind = if draft.source.contains_key(kattis::SETTINGS)
        || draft.source.keys().any(|path| path.starts_with("data/secret/"))
    {
        kattis::convert(&mut draft).map(|()| "a Kattis package")?
    } else if let Some(path) =
        draft.source.keys().find(|path| file_name(path).eq_ignore_ascii_case(classroom::SETTINGS)).cloned()
    {
        classroom::convert(&mut draft, &path).map(|()| "a GitHub Classroom assignment")?
    } else {
        pairs::convert(&mut draft).map(|()| "pairs of input and output")?
    };
    draft.copy_first(&["handout.md", "README.md", "readme.md"], "handout.md");
    let title =
        draft.title.take().map(|title| format!("title = {}\n", value(one_line(&title)))).unwrap_or_default();
    draft.files.insert(
        SETTINGS_FILE.into(),
        format!("format = 1\nname = {}\n{title}{}", value(id(name)), draft.settings).into(),
    );

    let assignment = assignment::of_files(draft.files.clone())?;
    let mut cases = Vec::new();
    for (part, group) in
        assignment.config.parts.iter().flat_map(|part| part.groups.iter().map(move |group| (part, group)))
    {
        let own = written::read(&assignment, part, group, &Start::Main)?;
        cases
            .extend(own.into_iter().map(|written| {
                (format!("{}/{}/{}", part.id(), group.id(), written.case.name), written.case)
            }));
    }
    draft.files.insert(
        SNAPSHOT_FILE.into(),
        snapshot::text(&Vec::from_iter(cases.iter().map(|(path, case)| (path.clone(), case)))).into(),
    );
    draft.list_the_rest();
    Ok(Imported { kind, files: draft.files, cases: cases.len(), left_behind: draft.remarks })
}

fn value(value: impl Into<toml::Value>) -> String {
    value.into().to_string()
}

fn all_languages() -> String {
    value(Vec::from_iter(languages::ALL.map(|language| language.name().to_lowercase())))
}

/// `text` as the id of an assignment, a part or a group.
fn id(text: &str) -> String {
    let words: Vec<_> = text
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
        .collect();
    Some(words.join("-").trim_start_matches(['_', '-']).chars().take(56).collect::<String>())
        .filter(|id| !id.is_empty())
        .unwrap_or("imported".into())
}

/// `name`, or with a number if `taken` has it in any letter case.
fn unique(name: String, taken: &mut HashSet<String>) -> String {
    let mut spellings = std::iter::once(name.clone()).chain((2..).map(|number| format!("{name}-{number}")));
    spellings.find(|spelling| taken.insert(spelling.to_lowercase())).unwrap_or_default()
}

impl Draft {
    fn read(&mut self, path: &Path) -> Result<()> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if path.is_file() && extension(&name) == "json" {
            // In its usual place, the repository around it has the files that its commands name.
            let folder = std::path::absolute(path)?.with_file_name("");
            if let Some(repository) =
                folder.ancestors().nth(2).filter(|_| folder.ends_with(".github/classroom"))
            {
                return self.read(repository);
            }
            self.source.insert(classroom::SETTINGS.into(), fs::read(path)?);
            return Ok(());
        }
        if path.is_file() && name == kattis::SETTINGS {
            return self.read(&std::path::absolute(path)?.with_file_name(""));
        }
        let tree = Tree::open(path, MAX_ENTRIES)?;
        self.source =
            tree.read_all(MAX_BYTES).with_context(|| format!("cannot import {}", path.display()))?;
        for (entry, why) in tree.entries.iter().filter_map(|entry| Some((entry, entry.refusal()?))) {
            // Packages share cases between groups by links. One is followed only to what has been read already.
            let target = || {
                Some(
                    path.join(&entry.path)
                        .canonicalize()
                        .ok()?
                        .strip_prefix(path.canonicalize().ok()?)
                        .ok()?
                        .to_string_lossy()
                        .replace('\\', "/"),
                )
            };
            let target = target().unwrap_or_default();
            let inside = self.source.iter().filter_map(|(own, bytes)| {
                Some((
                    own.strip_prefix(&target).filter(|rest| rest.is_empty() || rest.starts_with('/'))?,
                    bytes,
                ))
            });
            let copies: Vec<_> =
                inside.map(|(rest, bytes)| (format!("{}{rest}", entry.path), bytes.clone())).collect();
            self.remarks.extend(copies.is_empty().then(|| format!("{}: {why}.", one_line(&entry.path))));
            self.source.extend(copies);
            ensure!(
                self.source.values().map(|bytes| bytes.len() as u64).sum::<u64>() <= MAX_BYTES,
                "with its links, it holds more than {} MiB",
                MAX_BYTES >> 20
            );
        }
        Ok(())
    }

    /// False if there is no such file.
    fn carry(&mut self, from: &str, to: &str) -> bool {
        self.source.remove(from).map(|bytes| self.files.insert(to.to_owned(), bytes)).is_some()
    }

    fn copy_first(&mut self, from: &[&str], to: &str) {
        let _ = self.files.contains_key(to) || from.iter().any(|from| self.carry(from, to));
    }

    /// The paths that start so.
    fn below(&self, start: &str) -> Vec<String> {
        self.source
            .range(start.to_owned()..)
            .map(|(path, _)| path)
            .take_while(|path| path.starts_with(start))
            .cloned()
            .collect()
    }

    fn carry_folder(&mut self, from: &str, to: &str) {
        for path in self.below(from) {
            let target = path.replacen(from, to, 1);
            if self.files.get(&target).is_some_and(|taken| *taken != self.source[&path]) {
                self.source.remove(&path);
                self.remarks.push(format!(
                    "{}: another file is already {}.",
                    one_line(&path),
                    one_line(&target)
                ));
            } else {
                self.carry(&path, &target);
            }
        }
    }

    fn leave(&mut self, start: &str, why: &str) {
        let paths = self.below(start);
        self.remarks.extend(
            (!paths.is_empty()).then(|| format!("{}: {why}.", one_line(start.trim_end_matches('/')))),
        );
        paths.iter().for_each(|path| drop(self.source.remove(path)));
    }

    fn list_the_rest(&mut self) {
        let mut by_folder = BTreeMap::<_, Vec<_>>::new();
        self.source
            .keys()
            .for_each(|path| by_folder.entry(folder_of(path)).or_default().push(one_line(path)));
        for paths in by_folder.into_values() {
            let more = paths
                .len()
                .checked_sub(MAX_NAMED + 1)
                .map(|_| format!(" and {} more beside them", paths.len() - MAX_NAMED));
            self.remarks.push(format!(
                "{}{}: not used.",
                paths[..paths.len().min(MAX_NAMED)].join(", "),
                more.unwrap_or_default()
            ));
        }
    }
}
