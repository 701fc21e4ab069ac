//! Running a group's `command` on the model solution.
//!
//! A command can lack a thousand things, and tell of that in any words or none. If the solution fails it too, then
//! a student's failure proves nothing.

use std::hash::Hash;

use anyhow::Result;

use super::prepared::{PreparedAssignment, PreparedGroup};
use super::test_list;
use crate::engine::author_program::AuthorPrograms;
use crate::engine::suite::{Extent, run_whole};
use crate::model::Start;

/// Whether the group has a command that the part's solution does not pass on this machine.
/// Where the command reports many tests, one pass shows that it works.
pub fn fails_the_solution(
    assignment: &PreparedAssignment<'_>,
    programs: &AuthorPrograms<'_>,
    part_index: usize,
    group: &PreparedGroup<'_>,
) -> Result<bool> {
    let Start::Tests(suite, _) = &group.start else {
        return Ok(false);
    };
    // A solution need not do the work for extra credit.
    if !group.start.is_command() || group.group.extra_credit {
        return Ok(false);
    }
    let loader = programs.loader;
    let Some(solution) = test_list::solution(assignment, loader, part_index)? else {
        return Ok(false);
    };
    let Some(source) = solution.source() else {
        return Ok(false);
    };
    let mut key = programs.key(source)?.and("passes its command");
    group.start.hash(&mut key);
    // Only a pass is remembered, since a failure may be mended by installing something.
    if loader.cache.get::<()>(&key).is_some() {
        return Ok(false);
    }

    let (Some(runner), _) = loader.load(&solution, &assignment.parts[part_index], None)? else {
        return Ok(false);
    };
    let Ok(executable) = runner.executable_for(&group.start) else {
        return Ok(false);
    };
    let results = run_whole(&runner, &executable, suite, &Extent::default());
    let passes = results.is_ok_and(|results| results.passes() > 0);
    if passes {
        loader.cache.put(&key, &())?;
    }
    Ok(!passes)
}
