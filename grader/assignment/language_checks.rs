//! The checks on an assignment's languages: that each declared one can be used, and that they can do what is asked.

use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::Regex;
use toml::Spanned;

use super::problem::Problem;
use crate::languages::{self, FileTypes, Language, as_extension};
use crate::model::{Check, Config, Declaration, Group, Part};
use crate::support::text::{one_line, pattern};

/// This fits a language's name, an extension after its dot, and a package.
static PLAIN_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[A-Za-z0-9][A-Za-z0-9+#._-]{0,63}$"));
/// A word in braces is meant as a placeholder, unless it is the shell's `${NAME}`.
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?<dollar>\$?)\{(?<name>[A-Za-z_]+)\}"));
const PLACEHOLDERS: [&str; 3] = ["main", "sources", "program"];
/// Files with these extensions are opened or dropped before anyone asks for their language.
const RESERVED_EXTENSIONS: [&str; 3] = ["zip", "toml", "exe"];

const IN_PLACE_OF_CALLS: &str = "cases with input and output, or a `command`";

/// Returns the first problem of the `[language.NAME]` tables.
pub fn check_declarations(config: &Config) -> Result<(), Problem> {
    let mut names = Vec::new();
    let mut extensions = Vec::new();
    for (name, declaration) in &config.languages.0 {
        check_name(name, &mut names)?;
        check_extensions(&declaration.extensions, &mut extensions)?;
        check_commands(declaration)?;
        if let Some(packages) = &declaration.packages
            && !packages.get_ref().iter().all(|it| PLAIN_NAME.is_match(it))
        {
            let cause = "`packages` is a list of apt's packages, such as [\"ruby\"]";
            return Err(Problem::at(packages.span(), cause));
        }
    }
    Ok(())
}

/// Checks a language's name, and adds it to those that are `taken`.
fn check_name(name: &Spanned<String>, taken: &mut Vec<String>) -> Result<(), Problem> {
    let written = name.get_ref();
    let cause = if !PLAIN_NAME.is_match(written) {
        "a language's name is one word, such as `perl`".to_owned()
    } else if languages::named(written).is_some() {
        format!("`{written}` is built in; remove this table, or choose another name for it")
    } else if taken.contains(&written.to_lowercase()) {
        "another language has this name".to_owned()
    } else {
        taken.push(written.to_lowercase());
        return Ok(());
    };
    Err(Problem::at(name.span(), cause))
}

/// Checks a language's extensions, and adds them to those that are `taken`.
fn check_extensions(listed: &Spanned<Vec<String>>, taken: &mut Vec<String>) -> Result<(), Problem> {
    let fail = |cause: String| Err(Problem::at(listed.span(), cause));
    if listed.get_ref().is_empty() {
        return fail("`extensions` needs at least one, as in [\"pl\"]".into());
    }
    for written in listed.get_ref() {
        let extension = as_extension(written);
        let is_usable = PLAIN_NAME.is_match(&extension)
            && !extension.contains('.')
            && !RESERVED_EXTENSIONS.contains(&extension.as_str());
        if !is_usable {
            let shown = one_line(written);
            return fail(format!("`{shown}` cannot be a source file's extension"));
        }
        if taken.contains(&extension) {
            return fail(format!("the extension `{extension}` is declared twice"));
        }
        taken.push(extension);
    }
    Ok(())
}

fn check_commands(declaration: &Declaration) -> Result<(), Problem> {
    let run = &declaration.run;
    for line in declaration.build.iter().chain([run]) {
        if let Some(cause) = command_problem(line.get_ref()) {
            return Err(Problem::at(line.span(), cause));
        }
    }
    let build = declaration.build.as_ref().map_or("", |line| line.get_ref());
    if run.get_ref().contains("{program}") && !build.contains("{program}") {
        let cause = "`run` uses {program}, so it needs a `build` that writes {program}";
        return Err(Problem::at(run.span(), cause));
    }
    if build.is_empty() && !PLACEHOLDER.is_match(run.get_ref()) {
        let cause = "`run` must name the student's files, with {main} or {sources}";
        return Err(Problem::at(run.span(), cause));
    }
    Ok(())
}

fn command_problem(line: &str) -> Option<String> {
    if line.trim().is_empty() || line.contains('\0') {
        return Some("`build` and `run` are each a command".into());
    }
    if shlex::split(line).is_none() {
        return Some("this command has a quote that is not closed".into());
    }
    for found in PLACEHOLDER.captures_iter(line) {
        let name = &found["name"];
        if found["dollar"].is_empty() && !PLACEHOLDERS.contains(&name) {
            return Some(format!(
                "unknown placeholder {{{name}}}. Expected one of {{main}}, {{sources}}, {{program}}"
            ));
        }
    }
    None
}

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

#[cfg(test)]
mod tests {
    use crate::assignment::parse::parse;
    use crate::languages::FileTypes;

    const PART: &str = "[[part]]\nid = 'main'\n[[part.group]]\nid = 'g'\npoints = 2\n";
    const PERL: &str = "[language.perl]\nextensions = ['pl']\nrun = 'perl {main}'\n";

    fn settings(languages: &str, group: &str) -> String {
        format!("format = 1\nname = 'a'\n{languages}{PART}{group}")
    }

    fn error(languages: &str, group: &str) -> String {
        let parsed = parse("assignment.toml", &settings(languages, group));
        parsed.unwrap_err().to_string()
    }

    #[test]
    fn a_bad_declaration_is_told_with_its_line() {
        for (right, wrong, wanted) in [
            ("perl]", "Java]", "line 3: `Java` is built in"),
            ("perl]", "'a b']", "line 3: a language's name is one word"),
            ("'pl'", "", "line 4: `extensions` needs at least one"),
            ("'pl'", "'a/b'", "line 4: `a/b` cannot be"),
            ("'pl'", "'pl', '.PL'", "line 4: the extension `pl` is"),
            ("{main}", "{file}", "line 5: unknown placeholder {file}"),
            ("{main}", "\"{main}", "line 5: this command has a quote"),
            ("{main}", "{program}", "line 5: `run` uses {program}"),
            ("{main}", "a.pl", "line 5: `run` must name"),
            (
                "run",
                "runs",
                "line 5: unknown key `runs`; did you mean `run`?",
            ),
            (PERL, "language = 'c'\n", "`language` goes in [build]"),
        ] {
            let message = error(&PERL.replace(right, wrong), "");
            assert!(message.contains(wanted), "{message}");
        }
    }

    #[test]
    fn what_a_language_of_the_part_cannot_check_is_refused() {
        for group in [
            "rules = { forbid = ['loops'] }",
            "driver = 'driver.pl'",
            "suite = 'tests'",
            "check = 'warnings'",
            "[[part.group.case]]\ncall = 'f(1)'\nreturns = '2'",
        ] {
            let message = error(PERL, group);
            assert!(message.contains("line 9: group `g`: the"), "{message}");
            assert!(message.contains("with perl; use "), "{message}");

            let with_python = format!("[build]\nlanguage = ['perl', 'python']\n{PERL}");
            let in_either = settings(&with_python, group);
            assert_eq!(parse("", &in_either).is_ok(), group.starts_with("rules"));
            let in_python = in_either.replace("id = 'main'", "id = 'main'\nfiles = ['a.py']");
            parse("", &in_python).unwrap();
        }
    }

    #[test]
    fn a_file_is_source_only_where_its_language_is_known() {
        let known = |languages: &str| {
            let config = parse("", &settings(languages, "")).unwrap();
            FileTypes::of(&config).unwrap().known
        };
        let in_c = known("");
        assert!(in_c.is_source("a.h") && in_c.is_source("a.py"));
        assert!(!in_c.is_source("a.go") && !in_c.is_source("a.pl"));
        assert!(known(PERL).is_source("a.pl"));
        assert!(known("[build]\nlanguage = 'go'\n").is_source("a.go"));
    }
}
