//! Running a group's `command` on the model solution.
//!
//! A command can lack a thousand things, and tell of that in any words or none. If the solution fails it too, then
//! a student's failure proves nothing.

use std::hash::Hash;

use anyhow::Result;

use super::prepared::{PreparedAssignment, PreparedGroup, Reference};
use super::test_list;
use crate::assignment::author_code::{is_makefile, paths_in};
use crate::engine::author_program::AuthorPrograms;
use crate::engine::program::Program;
use crate::engine::suite::{Extent, run_whole};
use crate::model::{Folder, Start};
use crate::support::paths::{extension, file_name};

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
    let part = &assignment.parts[part_index];
    // Without `files`, nothing gives a reference the names under which students hand in their work.
    let reference = match &part.reference {
        Reference::Authored(program) if !part.part.files.is_empty() => Some(program),
        _ => None,
    };
    let example = test_list::accepted_example(assignment, loader, part_index)?;
    let Some(solution) = example.or_else(|| reference.map(|program| Program::clone(program)))
    else {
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

    let (Some(runner), _) = loader.load(&solution, part, None)? else {
        return Ok(false);
    };
    let Ok(executable) = runner.executable_for(&group.start) else {
        return Ok(false);
    };
    let line = group.group.command.as_deref().unwrap_or_default();
    if wants_more_work(line, &executable.extras.folder) {
        return Ok(false);
    }
    let results = run_whole(&runner, &executable, suite, &Extent::default());
    let passes = results.is_ok_and(|results| results.passes() > 0);
    if passes {
        loader.cache.put(&key, &())?;
    }
    Ok(!passes)
}

/// Whether the command `line` names a file that is not in `folder`, such as a README or a makefile.
/// That may be for students to write, though the solution has only the code.
fn wants_more_work(line: &str, folder: &Folder) -> bool {
    let files = folder.files();
    let has_makefile = files.keys().any(|path| is_makefile(path));
    let is_absent = |word: &String| {
        let kind = extension(word);
        let is_a_file = (1..=4).contains(&kind.len()) && kind.chars().all(char::is_alphabetic);
        // Libraries and reports are nobody's work.
        let may_be_work =
            (is_a_file && !["jar", "xml"].contains(&kind.as_str())) || word == "README";
        let is_there = files.keys().any(|path| file_name(path) == file_name(word));
        (may_be_work && !is_there && !word.contains('*')) || (word == "make" && !has_makefile)
    };
    paths_in(line).iter().any(is_absent)
}
