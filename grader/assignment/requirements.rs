//! Checking that the groups' `requires` can all be met.

use super::problem::Problem;
use crate::model::{Group, Part};
use crate::support::text::{nearest, one_line};

/// Returns the first problem with the `requires` of the part's groups.
pub fn check(part: &Part) -> Result<(), Problem> {
    for group in &part.groups {
        for id in &group.requires {
            if let Some(cause) = problem_with(part, group, id) {
                return Err(Problem::in_group(&group.id, &cause));
            }
        }
    }
    let Err(cycle) = part.groups_in_required_order() else {
        return Ok(());
    };
    let around = cycle[1..].iter().chain([&cycle[0]]);
    let ids: Vec<_> = around.map(|group| format!("`{}`", group.id())).collect();
    let cause = format!(
        "`requires` makes a cycle: `{}` requires {}",
        cycle[0].id(),
        ids.join(", which requires ")
    );
    Err(Problem::in_group(&cycle[0].id, &cause))
}

/// Says why `group` cannot require the group with this `id`, if it cannot.
fn problem_with(part: &Part, group: &Group, id: &str) -> Option<String> {
    let Some(required) = part.groups.iter().find(|other| other.id() == id) else {
        let mut cause = format!(
            "`requires` names `{}`, and this part has no such group",
            one_line(id)
        );
        let other_ids = part.groups.iter().map(Group::id);
        if let Some(meant) = nearest(id, other_ids.filter(|&other| other != group.id())) {
            cause += &format!("; did you mean `{meant}`?");
        }
        return Some(cause);
    };
    if group.manual {
        Some("a `manual` group has no `requires`, since a person decides its mark".into())
    } else if required.manual {
        Some(format!(
            "`requires` names `{id}`, which is marked by hand, and so only after this group"
        ))
    } else {
        None
    }
}
