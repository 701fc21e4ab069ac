//! Gathering the files of a bundle.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::secrets::{self, cases_of, is_shown};
use super::settings;
use crate::assignment::snapshot::Cases;
use crate::assignment::{author_code, cases as written};
use crate::formats::archive::Tree;
use crate::languages::{self, Language};
use crate::model::{
    Assignment, Case, File, Files, Group, MAX_CASE_BYTES, Part, SETTINGS_FILE, STARTER_FOLDER,
};
use crate::support::paths::{bare, file_name, folder_of, joined};

const MAX_ENTRIES: usize = 100_000;

/// Reads a folder or a zip, within the limits of a bundle.
pub fn read_tree(path: &Path) -> Result<Files> {
    Tree::open(path, MAX_ENTRIES)?.read_all(MAX_CASE_BYTES)
}

/// Returns the files of the bundle. `cases` are all of the assignment's, and `test_lists` are the files that list its
/// suites' tests.
pub fn files(assignment: &Assignment, cases: &Cases<'_>, test_lists: &Files) -> Result<Files> {
    let mut bundle = Bundle {
        assignment,
        secrets: secrets::secret_paths(assignment),
        files: checking_files(assignment, cases, test_lists)?,
    };
    bundle.copy(|path| path.starts_with("handout."));
    bundle.add_starter_code()?;
    secrets::ensure_no_copies(assignment, &bundle.secrets, &bundle.files)?;
    Ok(bundle.files)
}

/// Returns those of the bundle's files that work is checked with: all but the handout and the starter code.
pub fn checking_files(
    assignment: &Assignment,
    cases: &Cases<'_>,
    test_lists: &Files,
) -> Result<Files> {
    let config = &assignment.config;
    let mut bundle = Bundle {
        assignment,
        secrets: secrets::secret_paths(assignment),
        files: Files::new(),
    };
    let jars = config.build.list("classpath").unwrap_or_default();
    bundle.copy(|path| jars.iter().any(|jar| bare(jar) == path));

    let mut shown = Vec::new();
    for part in &config.parts {
        bundle.add_judging_programs(part)?;
        bundle.add_supplied_files(part);
        for group in &part.groups {
            if is_shown(part, group, cases) {
                bundle.add_code(part, group, cases);
                if let Some(rules) = &group.rules {
                    bundle.copy(|path| rules.queries.contains_key(path));
                }
                shown.push((part, group));
            }
        }
    }
    // Cases come after the copies, so that a case as it is written here replaces any copy of the author's file.
    for (part, group) in shown {
        bundle.add_cases(part, group, cases, test_lists);
    }

    let settings = settings::for_students(assignment, cases)?;
    bundle.files.insert(SETTINGS_FILE.into(), settings.into());
    Ok(bundle.files)
}

struct Bundle<'a> {
    assignment: &'a Assignment,
    /// The paths of the author's files that students must not get.
    secrets: BTreeSet<&'a str>,
    files: Files,
}

impl Bundle<'_> {
    /// Copies each of the author's files whose path `is_wanted`.
    fn copy(&mut self, is_wanted: impl Fn(&str) -> bool) {
        for (path, bytes) in &self.assignment.files {
            if is_wanted(path) {
                self.files.insert(path.clone(), bytes.clone());
            }
        }
    }

    /// Adds a group's driver or suite, with the files that lie beside it.
    fn add_code(&mut self, part: &Part, group: &Group, cases: &Cases<'_>) {
        let code = cases_of(part, group, cases).find_map(|(_, case)| case.invocation.start.code());
        let Some(code) = code else {
            return;
        };
        // The files beside a copy with examples have paths from that copy's folder.
        let folder = match &group.doctests {
            Some(path) => folder_of(bare(path.get_ref())),
            None => "",
        };
        for file in code.all() {
            self.copy(|path| path == file.path || path == joined(folder, &file.path));
        }
    }

    /// Adds the part's checker or interactor.
    fn add_judging_programs(&mut self, part: &Part) -> Result<()> {
        let programs = part.checker.iter().chain(&part.interactor);
        for word in programs.flat_map(|words| &words.0) {
            ensure!(
                !self.assignment.outside_files.contains_key(word),
                "{word} is outside the assignment's folder, so it cannot go into a bundle; move it to programs/"
            );
            for needed in self.with_needs(part, bare(word))? {
                self.copy(|path| path == needed);
            }
        }
        Ok(())
    }

    /// Returns the paths of a program that is made of the files beside `entry`. Among those may be a helper of the
    /// reference's, so this fails unless the program is alone in its folder.
    fn with_neighbours(
        &self,
        language: &'static Language,
        entry: &File,
        candidates: &[File],
    ) -> Result<Vec<String>> {
        let folder = folder_of(&entry.path);
        let mut neighbours = candidates.to_vec();
        neighbours.retain(|file| {
            folder_of(&file.path) == folder && !self.secrets.contains(file.path.as_str())
        });
        let source = language.gather(entry, &neighbours);
        let has_other_programs = self.secrets.iter().any(|path| folder_of(path) == folder);
        if let Some(other) = source.needed().get(1)
            && (folder.is_empty() || has_other_programs)
        {
            bail!(
                "{} may need {}, which may be a secret, so it cannot go into a bundle; give it a folder of its own",
                entry.path,
                other.path
            );
        }
        Ok(source
            .needed()
            .iter()
            .map(|file| file.path.clone())
            .collect())
    }

    /// Returns `path` with the paths of all that it includes or imports, and fails if one of those is secret.
    fn with_needs(&self, part: &Part, path: &str) -> Result<Vec<String>> {
        let mut candidates: Vec<_> = self.assignment.files_in("").collect();
        candidates.retain(|file| {
            !part
                .student_files()
                .any(|name| name == file_name(&file.path))
        });
        let entry = candidates.iter().find(|file| file.path == path);
        let known = languages::KnownLanguages::of(&self.assignment.config);
        let (Some(language), Some(entry)) = (known.of_authors_program(path), entry) else {
            return Ok(vec![path.to_owned()]);
        };
        if !language.names_its_files() {
            return self.with_neighbours(language, entry, &candidates);
        }
        let source = language.gather(entry, &candidates);
        let mut needed = Vec::new();
        for file in source.needed() {
            let other = &file.path;
            if self.secrets.contains(other.as_str()) {
                bail!(
                    "{path} needs {other}, which students must not see, so it cannot go into a bundle"
                );
            }
            needed.push(other.clone());
        }
        Ok(needed)
    }

    fn add_supplied_files(&mut self, part: &Part) {
        for file in author_code::loose_supplies(self.assignment, part) {
            if !self.secrets.contains(file.path.as_str()) {
                self.files.insert(file.path, file.bytes);
            }
        }
        let Some(folder) = secrets::supplied_folder(part) else {
            return;
        };
        let hidden = author_code::hidden_supplies(self.assignment, part);
        for (path, bytes) in &self.assignment.files {
            let Some(inside) = path.strip_prefix(&folder) else {
                continue;
            };
            // The supplied folder may be `data/`, which holds the hidden cases too.
            if self.assignment.is_among_cases(path) {
                continue;
            }
            let is_hidden = hidden.iter().any(|file| file.path == inside);
            if !is_hidden && !self.secrets.contains(path.as_str()) {
                self.files.insert(path.clone(), bytes.clone());
            }
        }
    }

    /// Adds a group's cases with their answers, or the list of its tests.
    fn add_cases(&mut self, part: &Part, group: &Group, cases: &Cases<'_>, test_lists: &Files) {
        let folder = written::folder(part, group);
        // A built-in assignment generates its cases anew, from the bundle's seed.
        if self.assignment.config.builtin.is_some() {
            self.copy(|path| path.starts_with(&folder));
            return;
        }
        let list_path = folder + written::TEST_LIST;
        if let Some(list) = test_lists.get(&list_path) {
            self.files.insert(list_path, list.clone());
        }
        if group.has_tests() {
            return;
        }
        for (path, case) in cases_of(part, group, cases) {
            let mut case = Case::clone(case);
            // The reference stays behind, so the case itself must state an unusual status that the reference ends with.
            if case.expected.exit_status.is_none() && case.expected.usual_status != 0 {
                case.expected.exit_status = Some(case.expected.usual_status);
            }
            for (ending, bytes) in written::files_of(&case) {
                self.files.insert(format!("data/{path}{ending}"), bytes);
            }
        }
    }

    fn add_starter_code(&mut self) -> Result<()> {
        let Some(folder) = &self.assignment.folder else {
            return Ok(());
        };
        let starter = folder.join(STARTER_FOLDER);
        if starter.is_dir() {
            for (path, bytes) in read_tree(&starter)? {
                self.files.insert(format!("{STARTER_FOLDER}/{path}"), bytes);
            }
        }
        Ok(())
    }
}
