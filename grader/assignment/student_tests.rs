//! What an author wrote for a group that grades students' own tests: its keys and its faulty versions.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use super::author_code::is_within;
use super::declared;
use crate::model::{Assignment, Config, Faulty, File, Group, Part, STARTER_FOLDER};
use crate::support::paths::{bare, extension, file_name, stem};

/// Each version is built and run for every student.
const MAX_VERSIONS: usize = 100;

/// One wrong version of the reference.
pub struct WrittenVersion {
    /// The version's file or folder in the assignment.
    pub path: String,
    /// What a student is told of it.
    pub description: String,
    pub files: Vec<File>,
}

/// Finds a problem with the keys of a group that has `student_tests` or `faulty`.
pub(super) fn problem(config: &Config, part: &Part, group: &Group) -> Option<&'static str> {
    let Some(name) = &group.student_tests else {
        if group.faulty.is_some() {
            return Some("`faulty` needs `student_tests`");
        }
        return None;
    };
    let has_other_job = !group.cases.is_empty()
        || group.generate > 0
        || group.code().is_some()
        || group.results.is_some()
        || group.score.is_some()
        || group.rules.is_some()
        || group.check.is_some()
        || group.estimate.is_some()
        || group.manual
        || group.samples;
    if file_name(name).is_empty() || !declared::is_inside(name) {
        Some("`student_tests` is the name of the file of tests that students hand in")
    } else if has_other_job {
        Some(
            "a group with `student_tests` has no cases, rules, checks, `results` or `score`, and is not `manual`",
        )
    } else if config.builtin.is_some() || part.reference.is_none() {
        Some("`student_tests` needs the part to have a `reference`, on which the tests must pass")
    } else if group.faulty.is_none() && !part.takes_a_program() {
        Some(
            "it needs `faulty` versions, or other groups in its part whose cases can tell mutants from the reference",
        )
    } else if is_given_to_students(config, group) {
        Some("its `faulty` versions lie among the files that students are given; move them")
    } else {
        None
    }
}

fn is_given_to_students(config: &Config, group: &Group) -> bool {
    let supplied = config.parts.iter().flat_map(|part| &part.supplied);
    let mut given_folders: Vec<_> = supplied.map(|folder| bare(folder.get_ref())).collect();
    given_folders.push(STARTER_FOLDER);
    let is_given = |path: &str| given_folders.iter().any(|folder| is_within(folder, path));
    let mut paths = group.faulty.iter().flat_map(Faulty::paths);
    paths.any(|path| is_given(bare(path.get_ref())))
}

/// Reads the versions that `faulty` names, in the order of their paths.
pub fn versions(assignment: &Assignment, faulty: &Faulty) -> Result<Vec<WrittenVersion>> {
    let descriptions = match faulty {
        Faulty::Folder(folder) => described_by_name(assignment, bare(folder.get_ref())),
        Faulty::Listed(listed) => listed
            .iter()
            .map(|version| {
                (
                    bare(version.path.get_ref()).to_owned(),
                    version.description.clone(),
                )
            })
            .collect(),
    };
    ensure!(
        (1..=MAX_VERSIONS).contains(&descriptions.len()),
        "`faulty` must be a folder with from 1 to {MAX_VERSIONS} versions in it, a file or a folder each"
    );
    let mut versions = Vec::new();
    for (path, description) in descriptions {
        let files = match assignment.files.get(&path) {
            Some(bytes) => vec![File {
                path: file_name(&path).to_owned(),
                bytes: bytes.clone(),
            }],
            None => assignment.files_in(&path).collect(),
        };
        versions.push(WrittenVersion {
            path,
            description,
            files,
        });
    }
    Ok(versions)
}

/// Returns the words of each entry's name, by its path. Notes in Markdown are no versions.
fn described_by_name(assignment: &Assignment, folder: &str) -> BTreeMap<String, String> {
    let mut descriptions = BTreeMap::new();
    for file in assignment.files_in(folder) {
        let (entry, name) = match file.path.split_once('/') {
            Some((subfolder, _)) => (subfolder, subfolder),
            None if extension(&file.path) == "md" => continue,
            None => (file.path.as_str(), stem(&file.path)),
        };
        descriptions.insert(format!("{folder}/{entry}"), name.replace(['_', '-'], " "));
    }
    descriptions
}
