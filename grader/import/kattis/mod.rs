//! A Kattis or ICPC problem package, in the legacy format or that of 2025-09.

mod data;
mod examples;
mod groups;
mod legacy_scoring;
mod limits;
mod newer_scoring;
mod problem;
mod requirements;
mod scoring;
mod shares;
mod validator;
mod yaml;

use anyhow::{Result, bail, ensure};

use self::data::Data;
use self::problem::{CREDITS, Problem};
use self::validator::as_python;
use self::yaml::Table;
use super::draft::Draft;
use super::original::KATTIS_SETTINGS;
use super::settings::{SUPPLIED, value};
use super::yaml::scalar;
use crate::support::paths::{extension, file_name};
use crate::support::text::one_line;

/// The starts of the paths whose files decide a mark.
const JUDGING: [&str; 5] = [
    KATTIS_SETTINGS,
    data::SAMPLE,
    data::SECRET,
    "output_validator",
    "include/",
];

pub fn convert(draft: &mut Draft) -> Result<()> {
    ensure_readable(draft)?;
    let problem = Problem::take(draft)?;
    fill_in_constants(draft, &problem)?;
    rename_python_3(draft)?;

    draft.title = problem.title();
    write_credits(draft, &problem);
    write_build(draft, &problem);
    limits::write(draft, &problem)?;
    draft.settings += "\n[policy]\ncomparison = \"kattis\"\nexit_status = \"fail\"\n";
    if problem.is_interactive {
        draft.settings += "must_flush = true\n";
    }

    draft.settings += "\n[[part]]\nid = \"main\"\n";
    let data = Data::take(draft, &problem)?;
    let scoring = scoring::of(&problem, &data)?;
    if problem.has_validator {
        validator::carry(draft, &problem, &scoring)?;
    }
    carry_included_files(draft)?;
    let groups = groups::write(draft, &data, scoring.shares)?;
    examples::carry(draft, &problem, &data, &groups)?;
    carry_statement(draft);
    draft.leave("input_validators", "inputs are not validated");
    Ok(())
}

/// Keeps the package's authors, origin and licence as comments.
fn write_credits(draft: &mut Draft, problem: &Problem) {
    for key in CREDITS {
        if problem.keys.has(key) {
            let text = one_line(&problem.keys.words(key).join(" "));
            draft.settings += &format!("# {key}: {text}\n");
        }
    }
}

fn write_build(draft: &mut Draft, problem: &Problem) {
    let names: Vec<_> = problem
        .languages
        .iter()
        .map(|language| language.name().to_lowercase())
        .collect();
    draft.settings += &format!("\n[build]\nlanguage = {}\n", value(names));
    draft.settings += "c_flags = [\"-std=gnu17\"]\ncxx_flags = [\"-std=gnu++20\"]\n";
}

/// Fails if a file that decides a mark could not be read.
fn ensure_readable(draft: &Draft) -> Result<()> {
    for (path, why) in &draft.unreadable {
        // In a zip, the path may still begin with the folder that wraps the package.
        let inner = path.split_once('/').map_or("", |(_, inner)| inner);
        let decides_a_mark = JUDGING
            .iter()
            .any(|start| path.starts_with(start) || inner.starts_with(start));
        ensure!(
            !decides_a_mark,
            "{} is needed for judging, and {why}. Links are followed only within a folder, so unpack a zip first",
            one_line(path)
        );
    }
    Ok(())
}

/// Returns each constant's `{{name}}` and `{{name.variant}}`, with the text that stands in its place.
fn replacements(constants: &Table) -> Result<Vec<(String, String)>> {
    let mut replacements = Vec::new();
    let mut add = |name: &str, variant: &str, text: String| {
        if variant == "value" {
            replacements.push((["{{", name, "}}"].concat(), text.clone()));
        }
        replacements.push((["{{", name, ".", variant, "}}"].concat(), text));
    };
    for name in constants.keys() {
        if let Some(text) = scalar(constants.get(name)) {
            add(name, "value", text);
            continue;
        }
        let variants = constants.table(name)?;
        for variant in variants.keys() {
            if let Some(text) = scalar(variants.get(variant)) {
                add(name, variant, text);
            }
        }
    }
    Ok(replacements)
}

/// Fills in the package's constants in every text file but the test data.
fn fill_in_constants(draft: &mut Draft, problem: &Problem) -> Result<()> {
    let replacements = replacements(&problem.keys.table("constants")?)?;
    for (path, bytes) in &mut draft.original {
        let is_test_data = path.starts_with("data/") && file_name(path) != "test_group.yaml";
        if is_test_data {
            continue;
        }
        for (sequence, text) in &replacements {
            if let Ok(old) = str::from_utf8(bytes) {
                *bytes = old.replace(sequence, text).into();
            }
        }
    }
    Ok(())
}

/// Renames `.py3` files to `.py`, which is the only extension that the grader knows for Python.
fn rename_python_3(draft: &mut Draft) -> Result<()> {
    for path in [draft.below("submissions/"), draft.below("include/")].concat() {
        // `submissions.yaml` knows an example that is one file by its name, so that is renamed as it is carried over.
        let is_whole_example = path.starts_with("submissions/") && path.matches('/').count() == 2;
        if extension(&path) == "py3" && !is_whole_example {
            let renamed = as_python(&path);
            ensure!(
                !draft.original.contains_key(&renamed),
                "{} has a .py3 twin; keep one",
                one_line(&renamed)
            );
            let bytes = draft.original.remove(&path).unwrap_or_default();
            draft.original.insert(renamed, bytes);
        }
    }
    Ok(())
}

/// Moves each language's folder in `include/` to the one folder of supplied files that all languages share here.
fn carry_included_files(draft: &mut Draft) -> Result<()> {
    for language in [
        "c",
        "cpp",
        "python3",
        "java",
        "javascript",
        "rust",
        "go",
        "csharp",
        "default",
    ] {
        let folder = format!("include/{language}/");
        for path in draft.below(&folder) {
            let target = path.replacen(&folder, &format!("{SUPPLIED}/"), 1);
            if let Some(earlier) = draft.files.get(&target)
                && *earlier != draft.original[&path]
            {
                bail!(
                    "{} differs from another language's file of that name in include/, and all languages share \
                     one folder here; keep the folder of your course's language",
                    one_line(&path)
                );
            }
            draft.carry(&path, &target);
        }
    }
    if draft.has_supplied_files() {
        draft.settings += &format!("supplied = {}\n", value(SUPPLIED));
    }
    Ok(())
}

fn carry_statement(draft: &mut Draft) {
    for kind in ["md", "tex", "pdf"] {
        for folder in ["statement", "problem_statement"] {
            let candidates = [
                format!("{folder}/problem.en.{kind}"),
                format!("{folder}/problem.{kind}"),
            ];
            draft.carry_first(&candidates, &format!("handout.{kind}"));
        }
    }
}
