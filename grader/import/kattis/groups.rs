//! A package's shares of the score, written as groups with their cases.

use std::collections::HashSet;

use anyhow::{Result, bail, ensure};

use super::data::{Case, CaseSet, Data, SAMPLE, SECRET};
use super::shares::Share;
use crate::import::draft::Draft;
use crate::import::original::MAX_BYTES;
use crate::import::settings::{id, rounded, unique, value};
use crate::model::{CaseKeys, Word};
use crate::support::paths::folder_of;
use crate::support::text::one_line;

pub struct Group {
    pub id: String,
    pub cases: CaseSet,
    /// The path of the folder or the case that the group stands for.
    owner: String,
    /// The points of each case if `is_per_case`, and otherwise of all the cases together.
    points: f64,
    is_per_case: bool,
}

/// Writes a group for each share, and further groups for the cases that earn nothing.
pub fn write(draft: &mut Draft, data: &Data, shares: Vec<Share>) -> Result<Vec<Group>> {
    let mut groups = Vec::new();
    for share in shares {
        ensure_same_flags(data, &share)?;
        if let Some(&index) = share.cases.first()
            && share.cases.len() == 1
            && share.owner == data.cases[index].path
        {
            add_case(&mut groups, data, index, share.points);
        } else {
            groups.push(Group {
                id: String::new(),
                cases: share.cases,
                owner: share.owner,
                points: share.points,
                is_per_case: false,
            });
        }
    }
    add_cases_without_points(&mut groups, data);
    groups.sort_by_key(|group| group.cases.last().copied());
    ensure_small_enough(&groups, data)?;

    let mut taken = HashSet::new();
    for group in &mut groups {
        let name = group
            .owner
            .trim_start_matches("data/")
            .trim_start_matches("secret/");
        group.id = unique(id(name), &mut taken);
        write_table(draft, data, group);
        write_cases(draft, data, group);
    }
    Ok(groups)
}

impl Group {
    fn is_visible(&self, data: &Data) -> bool {
        self.cases
            .iter()
            .all(|&index| data.cases[index].is_sample())
    }

    fn validator_flags<'a>(&self, data: &'a Data) -> &'a [String] {
        self.cases
            .first()
            .map_or(&[], |&index| &data.cases[index].settings.validator_flags)
    }
}

/// Fails if a share's cases have different validator flags. A group has one set of flags, and splitting the share
/// would give marks for passing only some of it.
fn ensure_same_flags(data: &Data, share: &Share) -> Result<()> {
    let cases: Vec<_> = share
        .cases
        .iter()
        .map(|&index| &data.cases[index])
        .collect();
    for pair in cases.windows(2) {
        if pair[0].settings.validator_flags != pair[1].settings.validator_flags {
            bail!(
                "{} and {} must both be passed for the same points, and here such cases share their validator \
                 flags; give them the same `output_validator_args` or `output_validator_flags`",
                one_line(&pair[0].path),
                one_line(&pair[1].path)
            );
        }
    }
    Ok(())
}

/// Adds a case that earns its points alone. Such cases share a group if they have the same folder, points and flags.
fn add_case(groups: &mut Vec<Group>, data: &Data, index: usize, points: f64) {
    let case = &data.cases[index];
    let owner = folder_of(&case.path);
    let fits = |group: &&mut Group| {
        group.is_per_case
            && group.owner == owner
            && group.points == points
            && group.validator_flags(data) == case.settings.validator_flags
    };
    if let Some(group) = groups.iter_mut().find(fits) {
        group.cases.insert(index);
    } else {
        let owner = owner.to_owned();
        groups.push(Group {
            id: String::new(),
            cases: [index].into(),
            owner,
            points,
            is_per_case: true,
        });
    }
}

/// Adds groups worth nothing, so that every case is run and students see every sample.
fn add_cases_without_points(groups: &mut Vec<Group>, data: &Data) {
    let mut placed = CaseSet::new();
    for group in groups.iter() {
        let is_visible = group.is_visible(data);
        for &index in &group.cases {
            // A sample in a hidden group still needs a place where students see it.
            if is_visible || !data.cases[index].is_sample() {
                placed.insert(index);
            }
        }
    }
    for index in 0..data.cases.len() {
        if !placed.contains(&index) {
            add_case(groups, data, index, 0.0);
        }
    }
}

fn ensure_small_enough(groups: &[Group], data: &Data) -> Result<()> {
    let mut bytes = 0;
    for &index in groups.iter().flat_map(|group| &group.cases) {
        for file in data.cases[index].files.values() {
            bytes += file.len();
        }
    }
    ensure!(
        bytes as u64 <= MAX_BYTES,
        "`on_reject: break` and `require_pass` are kept by copying cases into the groups that depend on them, and \
         that would take more than {} MiB",
        MAX_BYTES >> 20
    );
    Ok(())
}

fn write_table(draft: &mut Draft, data: &Data, group: &Group) {
    let points = if group.is_per_case {
        group.points * group.cases.len() as f64
    } else {
        group.points
    };
    let points = rounded(points);
    draft.settings += &format!(
        "\n[[part.group]]\nid = {}\npoints = {points}\n",
        value(&*group.id)
    );
    draft.settings += if group.is_visible(data) {
        "samples = true\n"
    } else {
        "hidden = true\n"
    };
    if group.is_per_case && points > 0.0 {
        draft.settings += "marks = \"case\"\n";
    }
    let flags = group.validator_flags(data);
    if !flags.is_empty() {
        draft.settings += &format!("validator_flags = {}\n", value(flags.to_vec()));
    }
}

fn write_cases(draft: &mut Draft, data: &Data, group: &Group) {
    let mut taken = HashSet::new();
    for &index in &group.cases {
        let case = &data.cases[index];
        let name = unique(id(case_name(case, group)), &mut taken);
        let start = format!("data/main/{}/{name}", group.id);
        for (end, bytes) in &case.files {
            draft.files.insert(format!("{start}{end}"), bytes.clone());
        }
        if !case.settings.arguments.is_empty() {
            let args = case.settings.arguments.iter().cloned().map(Word).collect();
            let keys = CaseKeys {
                args,
                ..CaseKeys::default()
            };
            draft
                .files
                .insert(format!("{start}.toml"), keys.text().into());
        }
    }
}

/// Returns the case's path from its group's folder. A copy from elsewhere keeps its own folder in its name.
fn case_name<'a>(case: &'a Case, group: &Group) -> &'a str {
    let starts = [
        format!("{}/", group.owner),
        format!("{SECRET}/"),
        format!("{}/", folder_of(SAMPLE)),
    ];
    starts
        .iter()
        .find_map(|start| case.path.strip_prefix(start))
        .unwrap_or(&case.path)
}
