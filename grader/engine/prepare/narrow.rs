//! Narrowing a prepared assignment to one part, one group or one input.

use anyhow::{Context, Result, bail, ensure};

use super::prepared::{PreparedAssignment, PreparedPart};
use crate::model::{Case, Group, Invocation, Part};

impl PreparedAssignment<'_> {
    /// Makes `part` the only one that is graded. With `group`, only that group of it is graded.
    /// With `input`, that input takes the place of the group's cases.
    pub fn narrow(&mut self, part: &Part, group: Option<&str>, input: Option<&str>) -> Result<()> {
        for prepared in &mut self.parts {
            prepared.is_graded = prepared.part.id() == part.id();
            if !prepared.is_graded {
                continue;
            }
            if group.is_some() || input.is_some() {
                keep_one_group(prepared, group)?;
            }
            if let Some(input) = input {
                replace_cases(prepared, input)?;
            }
        }
        Ok(())
    }
}

/// Keeps the group with this `id`, or else the first that neither is marked by hand nor grades students' tests.
fn keep_one_group(prepared: &mut PreparedPart<'_>, id: Option<&str>) -> Result<()> {
    let part = prepared.part;
    let first_with_cases = part
        .groups
        .iter()
        .find(|group| !group.manual && group.student_tests.is_none());
    let wanted = id
        .or(first_with_cases.map(Group::id))
        .context("this part has no group with cases")?;
    prepared.groups.retain(|group| group.group.id() == wanted);
    if prepared.groups.is_empty() {
        let ids: Vec<_> = part.groups.iter().map(Group::id).collect();
        bail!(
            "part `{}` has no group `{wanted}`; it has {}",
            part.id(),
            ids.join(", ")
        );
    }
    Ok(())
}

/// Makes `input` the only case of the one group that the part has left.
fn replace_cases(prepared: &mut PreparedPart<'_>, input: &str) -> Result<()> {
    let group = &mut prepared.groups[0];
    ensure!(
        !group.group.has_tests() && prepared.build_sets.has_set_for(&group.start),
        "this group's cases take no input, so --input does not fit it"
    );
    let mut input = input.to_owned();
    // As at a keyboard, the last line ends too.
    if !input.is_empty() && !input.ends_with('\n') {
        input.push('\n');
    }
    let invocation = Invocation {
        start: group.start.clone(),
        ..Invocation::of_input(input)
    };
    let answer = prepared.maker.answer(group.group, &invocation);
    let case = Case {
        name: "typed".into(),
        invocation,
        expected: answer.context("the reference refuses this input")?,
        is_hidden: group.group.hidden,
        weight: None,
        hint: None,
    };
    group.cases = vec![case.watching_files()];
    prepared.is_typed = true;
    Ok(())
}
