//! Checking that the languages of a part can do what its groups ask for.

use anyhow::{Result, ensure};

use crate::languages::{FileTypes, Language};
use crate::model::{Check, Config, Group, Part};

const IN_PLACE_OF_CALLS: &str = "cases with input and output, or a `command`";

/// Says what `group` asks for that cannot be done in a language that its part takes, and what to use in its place.
/// A student who chose that language could get no mark.
pub fn lacking_ability(taken: &[&Language], part: &Part, group: &Group) -> Option<String> {
    let taken = languages_of(part, taken);
    let without_harness = lacking(&taken, Language::has_harness);
    let without_warnings = lacking(&taken, Language::has_warnings);
    let can_test_functions = without_harness.is_empty();
    // Rules wait for a person in a language that has no grammar, so one language with a grammar is enough.
    let has_grammar = taken.iter().any(|language| language.syntax().is_some());
    let has_suite = group.suite.is_some() || group.doctests.is_some();
    if group.cases.iter().any(|case| case.get_ref().call.is_some()) && !can_test_functions {
        Some(refusal(&without_harness, "a `call`", IN_PLACE_OF_CALLS))
    } else if group.driver.is_some() && !can_test_functions {
        Some(refusal(&without_harness, "a `driver`", IN_PLACE_OF_CALLS))
    } else if has_suite && !can_test_functions {
        let instead = "a `command` that runs the tests";
        Some(refusal(
            &without_harness,
            "a `suite` or `doctests`",
            instead,
        ))
    } else if group.rules.is_some() && !has_grammar {
        let instead = "a `manual` group, or a `command` that checks them";
        Some(refusal(&taken, "`rules`", instead))
    } else if group.check == Some(Check::Warnings) && !without_warnings.is_empty() {
        let instead = "a `command` that fails on a warning";
        Some(refusal(
            &without_warnings,
            "`check = \"warnings\"`",
            instead,
        ))
    } else {
        None
    }
}

/// Fails unless each language that the part takes has calls. A case in a file of its own is read after the settings.
pub fn ensure_calls_are_possible(config: &Config, part: &Part) -> Result<()> {
    let taken = languages_of(part, &FileTypes::of(config)?.languages);
    let without_harness = lacking(&taken, Language::has_harness);
    ensure!(
        without_harness.is_empty(),
        refusal(&without_harness, "a `call`", IN_PLACE_OF_CALLS)
    );
    Ok(())
}

/// Returns those of the assignment's languages that the part's `files` are in, or all if its `files` do not tell.
fn languages_of<'l>(part: &Part, taken: &[&'l Language]) -> Vec<&'l Language> {
    let mut named = taken.to_vec();
    named.retain(|language| {
        part.files
            .iter()
            .any(|name| language.has_extension_of(name))
    });
    if named.is_empty() {
        taken.to_vec()
    } else {
        named
    }
}

fn lacking<'l>(
    languages: &[&'l Language],
    has_ability: fn(&Language) -> bool,
) -> Vec<&'l Language> {
    let mut unable = languages.to_vec();
    unable.retain(|language| !has_ability(language));
    unable
}

fn refusal(unable: &[&Language], feature: &str, instead: &str) -> String {
    let names: Vec<_> = unable.iter().map(|language| language.name()).collect();
    format!(
        "the grader cannot use {feature} with {}; use {instead}",
        names.join(" or ")
    )
}
