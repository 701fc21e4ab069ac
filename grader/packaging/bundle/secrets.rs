//! Which groups and files of an assignment students must not get.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use crate::assignment::author_code::is_within;
use crate::assignment::snapshot::Cases;
use crate::languages;
use crate::model::{Assignment, Case, Check, DEFAULT_SEED, Files, Group, Part, SETTINGS_FILE};
use crate::support::paths::bare;

/// Whether students can run this group's cases. A suite with one hidden test cannot be given to them.
pub fn is_shown(part: &Part, group: &Group, cases: &Cases<'_>) -> bool {
    let is_open = |group: &Group| {
        let has_hidden_test = cases_of(part, group, cases).any(|(_, case)| case.is_hidden);
        // Students' own tests are run on the reference, which they must not get.
        !group.hidden && !group.manual && !has_hidden_test && group.student_tests.is_none()
    };
    if !is_open(group) {
        return false;
    }
    // A memory check runs the cases of the other groups, so it needs one of those to be shown.
    group.check != Some(Check::Memory)
        || part
            .groups
            .iter()
            .any(|other| is_open(other) && other.check.is_none())
}

/// Returns the part's folder of supplied files, with a `/` at its end.
pub fn supplied_folder(part: &Part) -> Option<String> {
    let folder = part.supplied.as_ref()?;
    Some(format!("{}/", bare(folder.get_ref())))
}

/// Returns the paths of references, faulty versions and generators, and of the code that only hidden groups use.
pub fn secret_paths(assignment: &Assignment) -> BTreeSet<&str> {
    let parts = &assignment.config.parts;
    let mut hidden_code = BTreeSet::new();
    let mut open_code = BTreeSet::new();
    for group in assignment.config.groups() {
        let code = group.code_path();
        if group.hidden {
            hidden_code.extend(code);
        } else {
            open_code.extend(code);
        }
    }
    let mut secrets = &hidden_code - &open_code;

    // A program's arguments may name data that students are given too.
    let supplied: Vec<_> = parts.iter().filter_map(supplied_folder).collect();
    let known = languages::KnownLanguages::of(&assignment.config);
    let is_supplied_data = |path: &str| {
        known.of_path(path).is_none() && supplied.iter().any(|folder| path.starts_with(folder))
    };
    for part in parts {
        let generators = part.groups.iter().flat_map(|group| &group.generator);
        for word in generators.chain(&part.reference).flat_map(|words| &words.0) {
            if !is_supplied_data(bare(word)) {
                secrets.insert(bare(word));
            }
        }
    }
    secrets.extend(faulty_files(assignment, &supplied));
    secrets
}

/// Returns the paths of the faulty versions' files, but for their copies of files in the `supplied` folders.
fn faulty_files<'a>(assignment: &'a Assignment, supplied: &[String]) -> Vec<&'a str> {
    let is_supplied = |bytes: &Vec<u8>| {
        let mut same_files = assignment.files.iter().filter(|(_, other)| *other == bytes);
        same_files.any(|(path, _)| supplied.iter().any(|folder| path.starts_with(folder)))
    };
    let mut paths = Vec::new();
    for place in assignment.config.faulty_paths() {
        for (path, bytes) in &assignment.files {
            if is_within(bare(place.get_ref()), path) && !is_supplied(bytes) {
                paths.push(path.as_str());
            }
        }
    }
    paths
}

/// Fails if one of the bundle's `files` has the same bytes as a secret file, under whatever name.
pub fn ensure_no_copies(
    assignment: &Assignment,
    secrets: &BTreeSet<&str>,
    files: &Files,
) -> Result<()> {
    for &secret in secrets {
        let Some(secret_bytes) = assignment.files.get(secret) else {
            continue;
        };
        if secret_bytes.trim_ascii().is_empty() {
            continue;
        }
        if let Some((path, _)) = files.iter().find(|(_, bytes)| *bytes == secret_bytes) {
            bail!(
                "{path} would go into the bundle, and it is the same as {secret}, which students must not see"
            );
        }
    }
    Ok(())
}

/// Picks one group's cases from all of the assignment's.
pub fn cases_of<'c>(
    part: &Part,
    group: &Group,
    cases: &'c Cases<'_>,
) -> impl Iterator<Item = &'c (String, &'c Case)> + use<'c> {
    let start = format!("{}/{}/", part.id(), group.id());
    cases
        .iter()
        .filter(move |(path, _)| path.starts_with(&start))
}

/// Fails if hidden inputs come from the default seed. A bundle tells how inputs are generated, so only the seed keeps
/// the hidden ones secret.
pub fn ensure_secret_seed(assignment: &Assignment, seed: u64) -> Result<()> {
    let mut groups = assignment.config.groups();
    if seed == DEFAULT_SEED
        && let Some(group) = groups.find(|group| group.hidden && group.generate > 0)
    {
        // The suggestion is too large to guess, and small enough for every reader of JSON.
        let suggestion = rand::random_range(1_u64 << 48..1 << 53);
        bail!(
            "the hidden group `{}` is generated from the default seed, so students could make its inputs again. \
             Put `seed = {suggestion}` at the top of {SETTINGS_FILE}, and run `grader verify` with --accept",
            group.id()
        );
    }
    Ok(())
}
