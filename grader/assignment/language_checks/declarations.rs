//! Checking the `[language.NAME]` tables, in which an author declares languages.

use std::sync::LazyLock;

use regex::Regex;
use toml::Spanned;

use crate::assignment::problem::Problem;
use crate::languages::{self, as_extension};
use crate::model::{Config, Declaration};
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
