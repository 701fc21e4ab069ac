//! The rules on which settings go together, which their types alone cannot express.

use std::collections::{BTreeMap, HashSet};

use super::advice::advice;
use super::problem::Problem;
use super::{declared, language_checks, requirements, student_tests};
use crate::languages::{self, FileTypes, KnownLanguages};
use crate::model::{Check, Comparison, Config, Group, MAX_CASE_BYTES, Part};
use crate::support::paths::bare;
use crate::support::text::thousands;

const MAX_GENERATED: u32 = 10_000;
const MAX_FILE_NAMES: usize = 100;
const MAX_RULES: usize = 100;
/// The fixed columns of `grades.csv`. Each part's id is a column too, so it cannot be one of these.
pub const RESERVED_PART_IDS: [&str; 6] =
    ["student", "name", "total", "late", "adjustment", "reason"];

/// Returns the first problem of the settings.
pub fn check(config: &Config) -> Result<(), Problem> {
    if config.parts.is_empty() {
        return Err(Problem::of_whole_file("it needs at least one [[part]]"));
    }
    if let Some(tolerance) = &config.policy.tolerance
        && config.policy.comparison != Comparison::Numbers
    {
        let cause = "a tolerance needs `comparison = \"numbers\"`";
        return Err(Problem::at(tolerance.span(), cause));
    }
    language_checks::check_declarations(config)?;
    let types = check_build(config)?;

    let mut part_ids = HashSet::new();
    let mut generated_bytes = 0.0;
    for part in &config.parts {
        let in_part =
            |cause: &str| Problem::at(part.id.span(), format!("part `{}`: {cause}", part.id()));
        if !part_ids.insert(part.id().to_lowercase()) {
            return Err(in_part("another part has this id"));
        }
        if let Some(cause) = part_problem(config, part) {
            return Err(in_part(cause));
        }
        check_groups(config, &types, part, &mut generated_bytes)?;
        requirements::check(part)?;
    }
    Ok(())
}

/// Checks a part's groups, and adds the size of the inputs that they generate to `generated_bytes`.
fn check_groups(
    config: &Config,
    types: &FileTypes,
    part: &Part,
    generated_bytes: &mut f64,
) -> Result<(), Problem> {
    let mut group_ids = HashSet::new();
    for group in &part.groups {
        for keys in &group.cases {
            if let Some(cause) = keys.get_ref().problem() {
                return Err(Problem::at(keys.span(), format!("this case: {cause}")));
            }
        }
        let in_group = |cause: &str| Problem::in_group(&group.id, cause);
        if !group_ids.insert(group.id().to_lowercase()) {
            return Err(in_group("another group has this id"));
        }
        let cause = problem_with_checks(config, types, part, group)
            .or_else(|| student_tests::problem(config, part, group))
            .or_else(|| problem_with_comparison(config, part, group))
            .or_else(|| problem_with_tests(group))
            .or_else(|| problem_with_cases(config, part, group));
        if let Some(cause) = cause {
            return Err(in_group(cause));
        }
        if let Some(cause) = language_checks::lacking_ability(&types.languages, part, group) {
            return Err(in_group(&cause));
        }
        if let Some(cause) = group.rubric_problem() {
            return Err(in_group(&cause));
        }
        *generated_bytes += mean_generated_bytes(part, group);
        if *generated_bytes > MAX_CASE_BYTES as f64 {
            return Err(in_group(&too_much_generated(*generated_bytes as u64)));
        }
    }
    Ok(())
}

/// Checks `[build]`, whose keys the languages define.
fn check_build(config: &Config) -> Result<FileTypes, Problem> {
    let settings = &config.build;
    let of_languages = languages::all().flat_map(|language| language.settings());
    let known: BTreeMap<_, _> = FileTypes::SETTINGS
        .into_iter()
        .chain(of_languages)
        .collect();
    for (key, value) in &settings.0 {
        let Some(kind) = known.get(key.get_ref().as_str()) else {
            let valid: Vec<_> = known.keys().copied().collect();
            return Err(Problem::at(key.span(), unknown_key(key.get_ref(), &valid)));
        };
        if let Some(wanted) = kind.wanted_for(value) {
            return Err(Problem::at(key.span(), format!("`{key}` must be {wanted}")));
        }
    }
    FileTypes::of(config).map_err(|error| {
        let blamed = FileTypes::SETTINGS
            .iter()
            .find_map(|(key, _)| settings.0.get_key_value(*key));
        Problem {
            span: blamed.map(|(key, _)| key.span()),
            cause: error.to_string(),
        }
    })
}

fn unknown_key(key: &str, valid: &[&str]) -> String {
    let quoted: Vec<_> = valid.iter().map(|key| format!("`{key}`")).collect();
    let choices = quoted.join(", ");
    match advice(key, valid) {
        Some(advice) => format!("unknown key `{key}`; {advice} Expected one of {choices}"),
        None => format!("unknown key `{key}`, expected one of {choices}"),
    }
}

fn part_problem(config: &Config, part: &Part) -> Option<&'static str> {
    let is_built_in = config.builtin.is_some();
    let mut commands = part.build.iter().chain(&part.run);
    if RESERVED_PART_IDS.contains(&part.id()) {
        Some("grades.csv has a column of this name; choose another id")
    } else if part.interactor.is_some() && (part.checker.is_some() || is_built_in) {
        Some("an `interactor` judges by itself, so it goes with no `checker` and no `builtin`")
    } else if commands.any(|line| !is_a_command(line)) {
        Some("`build` and `run` are each a shell command")
    } else if is_built_in && part.is_built_by_shell() {
        Some("remove `builtin` at the top to use `build` or `run`")
    } else if part.weight() == 0.0 && part.withheld.is_empty() {
        Some("it needs a [[part.group]] with points that are not extra credit")
    } else if let Some(cause) = problem_with_files(part) {
        Some(cause)
    } else if has_tests_in_place_of_work(config, part) {
        Some(
            "your `suite` or `driver` has the name of the file that students hand in, so it would be graded in \
             place of their work. Move the tests into a file of their own, which imports that one",
        )
    } else if is_built_in && (part.reference.is_some() || part.checker.is_some()) {
        Some("remove `builtin` at the top to use a `reference` or `checker` of your own")
    } else {
        None
    }
}

/// Finds a problem with the names of the files that students hand in.
fn problem_with_files(part: &Part) -> Option<&'static str> {
    let is_list_of_names =
        |names: &[String]| names.len() <= MAX_FILE_NAMES && !names.iter().any(String::is_empty);
    let optional = &part.optional_files;
    if !is_list_of_names(&part.files) {
        Some("`files` is a list of up to 100 names")
    } else if !is_list_of_names(optional) {
        Some("`optional_files` is a list of up to 100 names")
    } else if optional.iter().any(|name| part.files.contains(name)) {
        Some("a name is in both `files` and `optional_files`; keep one")
    } else if !optional.iter().all(|name| declared::is_inside(name)) {
        Some("`optional_files` takes names inside the student's folder")
    } else {
        None
    }
}

/// Whether each source that students hand in would be replaced by a suite or a driver of the same path.
fn has_tests_in_place_of_work(config: &Config, part: &Part) -> bool {
    let known = KnownLanguages::of(config);
    // The examples of `doctests` do come from a copy of the work, but that is never run.
    let running_groups = part.groups.iter().filter(|group| group.doctests.is_none());
    let test_paths: Vec<_> = running_groups.filter_map(Group::code_path).collect();
    let mut sources: Vec<_> = part.files.iter().map(|name| bare(name)).collect();
    sources.retain(|name| known.is_source(name));
    !sources.is_empty() && sources.iter().all(|name| test_paths.contains(name))
}

fn is_a_command(line: &str) -> bool {
    !line.trim().is_empty() && !line.contains('\0')
}

/// Whether the group's settings give it cases, as opposed to a check or the course's own tests.
fn declares_cases(group: &Group) -> bool {
    !group.cases.is_empty() || group.generate > 0 || group.driver.is_some()
}

/// Finds a problem with the keys that say how a group is judged.
fn problem_with_checks(
    config: &Config,
    types: &FileTypes,
    part: &Part,
    group: &Group,
) -> Option<&'static str> {
    let runs_cases = declares_cases(group) || group.has_tests();
    let is_judged_by_grader = runs_cases
        || group.check.is_some()
        || group.rules.is_some()
        || group.estimate.is_some()
        || group.samples;
    let checks_memory = group.check == Some(Check::Memory);
    let can_check_memory = types
        .languages
        .iter()
        .any(|language| language.has_memory_checks());
    let has_validator = part.checker.is_some()
        || part.interactor.is_some()
        || config.policy.for_group(group).comparison == Comparison::Kattis;
    if group.manual && is_judged_by_grader {
        Some("a `manual` group has no cases, rules or checks")
    } else if group.check.is_some() && runs_cases {
        Some("a group with a `check` has no cases of its own")
    } else if checks_memory && !can_check_memory {
        Some("`check = \"memory\"` is for C and C++")
    } else if part.interactor.is_some() && (checks_memory || group.estimate.is_some()) {
        Some("a part with an `interactor` has no memory check and no `estimate`")
    } else if !group.validator_flags.is_empty() && !has_validator {
        Some("`validator_flags` needs `comparison = \"kattis\"`, a `checker` or an `interactor`")
    } else if group.warnings.is_some() && group.check != Some(Check::Warnings) {
        Some("`warnings` needs `check = \"warnings\"`")
    } else if group.leaks.is_some() && !checks_memory {
        Some("`leaks` needs `check = \"memory\"`")
    } else {
        None
    }
}

/// Finds a problem with a group's own `comparison` and `tolerance`.
fn problem_with_comparison(config: &Config, part: &Part, group: &Group) -> Option<&'static str> {
    let compares_numbers = config.policy.for_group(group).comparison == Comparison::Numbers;
    if !group.states_comparison() {
        None
    } else if config.builtin.is_some() {
        Some("with `builtin`, the comparison is set in [policy] alone")
    } else if part.checker.is_some() || part.interactor.is_some() {
        Some("its part's `checker` or `interactor` judges the output, so it has no `comparison`")
    } else if group.tolerance.is_some() && !compares_numbers {
        Some("a tolerance needs `comparison = \"numbers\"`")
    } else {
        None
    }
}

/// Finds a problem with the keys for the course's own tests and for rules on the source.
fn problem_with_tests(group: &Group) -> Option<&'static str> {
    let kinds_given = [
        group.suite.is_some(),
        group.doctests.is_some(),
        group.command.is_some(),
        group.check50.is_some(),
    ];
    let kinds_of_tests = kinds_given.iter().filter(|&&is_given| is_given).count();
    let is_bad_pattern =
        |files: &String| !declared::is_inside(files) || glob::Pattern::new(files).is_err();
    let rule_count = group
        .rules
        .as_ref()
        .map(|rules| rules.forbid.len() + rules.require.len());
    if group.has_tests() && (declares_cases(group) || group.estimate.is_some()) {
        Some("a group with a `suite`, `doctests` or a `command` has no other cases")
    } else if kinds_of_tests > 1 && group.check50.is_some() {
        Some("a group with `check50` has no `suite`, `doctests` or `command`")
    } else if group.hidden && group.check50_folder().as_deref() == Some("") {
        Some("hidden checks need a folder of their own")
    } else if kinds_of_tests > 1 {
        Some("it has more than one of `suite`, `doctests` and `command`; keep one")
    } else if !group.only.is_empty() && group.suite.is_none() && group.doctests.is_none() {
        Some("`only` needs a `suite` or `doctests`")
    } else if group.command.iter().any(|line| !is_a_command(line)) {
        Some("its `command` is empty")
    } else if group.results.is_some() && group.command.is_none() {
        Some("`results` needs a `command`")
    } else if group.score.is_some() && (group.command.is_none() || group.results.is_some()) {
        Some("`score` needs a `command`, and no `results`")
    } else if group.out_of.is_some() && group.score.is_none() {
        Some("`out_of` needs a `score`")
    } else if group.score.iter().any(|score| score.0.captures_len() < 2) {
        Some("`score` needs parentheses around the number, as in 'Total: ([0-9.]+)'")
    } else if group.results.as_ref().is_some_and(is_bad_pattern) {
        Some(
            "`results` is \"-\", or a pattern such as \"out/*.xml\" for files inside the program's folder",
        )
    } else if rule_count.is_some_and(|count| !(1..=MAX_RULES).contains(&count)) {
        Some("`rules` takes from 1 to 100 under `forbid` and `require`")
    } else {
        None
    }
}

/// Finds a problem with the keys that say where a group's cases come from.
fn problem_with_cases(config: &Config, part: &Part, group: &Group) -> Option<&'static str> {
    let is_built_in = config.builtin.is_some();
    let has_authors_cases = !group.cases.is_empty() || group.driver.is_some() || group.has_tests();
    let can_generate =
        group.input.is_some() || group.generator.is_some() || part.input.is_some() || is_built_in;
    if has_authors_cases && is_built_in {
        Some("remove `builtin` at the top to use inline cases, a `driver` or a `suite`")
    } else if group.generate > MAX_GENERATED {
        Some("`generate` may be at most 10000")
    } else if group.input.is_some() && group.generator.is_some() {
        Some("it has both `input` and `generator`; keep one")
    } else if group.generate == 0 && group.generator.is_some() {
        Some("it has a `generator`, but no `generate` to say how many cases")
    } else if group.generate > 0 && !can_generate {
        Some("`generate` needs an `input` description, here or on the part, or a `generator`")
    } else if group.samples && group.hidden {
        Some("the handout's samples cannot be hidden")
    } else if group.estimate.is_some() && is_built_in {
        Some("remove `builtin` at the top to use an `estimate`")
    } else {
        None
    }
}

/// Estimates the size of the inputs that a group generates from a description. A generator's cannot be known here.
fn mean_generated_bytes(part: &Part, group: &Group) -> f64 {
    if group.generator.is_some() {
        return 0.0;
    }
    match group.input.as_ref().or(part.input.as_ref()) {
        Some(shape) => f64::from(group.generate) * shape.mean_bytes(),
        None => 0.0,
    }
}

fn too_much_generated(bytes: u64) -> String {
    let mebibytes = thousands(bytes >> 20);
    let most = thousands(MAX_CASE_BYTES >> 20);
    format!(
        "the generated inputs would take about {mebibytes} MiB, and the limit is {most} MiB; lower `generate` or a `count`"
    )
}
