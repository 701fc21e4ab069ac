//! A Kattis or ICPC problem package, in the legacy format or that of 2025-09.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};
use yaml_rust2::{Yaml, YamlLoader};

use super::{Draft, all_languages, scoring, value};
use crate::formats::solutions::Promise;
use crate::languages;
use crate::model::File;
use crate::support::paths::{file_name, in_folder_of};
use crate::support::text::{decode, one_line};

pub const SETTINGS: &str = "problem.yaml";
const USUAL_SECONDS: f64 = 2.0;
/// The keys that are carried over, or that say nothing about grading.
const KNOWN: [&str; 14] = [
    "problem_format_version",
    "type",
    "name",
    "uuid",
    "version",
    "limits",
    "validation",
    "validator_flags",
    "languages",
    "author",
    "credits",
    "source",
    "license",
    "rights_owner",
];
const CREDITS: [&str; 5] = ["author", "credits", "source", "license", "rights_owner"];

/// Null if there is no such file.
pub fn take_yaml(draft: &mut Draft, path: &str) -> Result<Yaml> {
    let text = draft.source.remove(path).unwrap_or_default();
    Ok(YamlLoader::load_from_str(&decode(&text))
        .with_context(|| format!("cannot read {path}"))?
        .pop()
        .unwrap_or(Yaml::Null))
}

/// Of a string, a list or a map's values.
pub fn words(value: &Yaml) -> Vec<String> {
    match value {
        Yaml::String(text) | Yaml::Real(text) => text.split_whitespace().map(str::to_owned).collect(),
        Yaml::Integer(number) => vec![number.to_string()],
        Yaml::Array(items) => items.iter().flat_map(words).collect(),
        Yaml::Hash(map) => map.values().flat_map(words).collect(),
        _ => Vec::new(),
    }
}

pub fn number(value: &Yaml) -> Option<f64> {
    words(value).first()?.parse().ok()
}

pub fn list_other_keys(draft: &mut Draft, path: &str, table: &Yaml, known: &[&str]) {
    let keys = table.as_hash().into_iter().flat_map(|map| map.keys()).filter_map(Yaml::as_str);
    let others: Vec<_> =
        keys.filter(|key| !known.contains(key)).map(|key| format!("`{}`", one_line(key))).collect();
    draft.remarks.extend(
        (!others.is_empty()).then(|| format!("{} in {}: no counterpart.", others.join(", "), one_line(path))),
    );
}

pub fn convert(draft: &mut Draft) -> Result<()> {
    let problem = take_yaml(draft, SETTINGS)?;
    let is_legacy =
        problem["problem_format_version"].as_str().is_none_or(|version| version.starts_with("legacy"));
    let kinds = [words(&problem["type"]), words(&problem["validation"])].concat();
    let is = |kind: &str| kinds.iter().any(|own| own == kind);
    ensure!(
        !is("multi-pass") && !is("submit-answer"),
        "a multi-pass or submit-answer problem cannot be graded here"
    );
    list_other_keys(draft, SETTINGS, &problem, &KNOWN);
    draft.title = problem["name"].as_str().or(problem["name"]["en"].as_str()).map(str::to_owned);
    for key in CREDITS.into_iter().filter(|key| !words(&problem[*key]).is_empty()) {
        draft.settings += &format!("# {key}: {}\n", one_line(&words(&problem[key]).join(" ")));
    }
    let allowed: BTreeSet<_> = words(&problem["languages"])
        .iter()
        .filter_map(|name| languages::named(name))
        .map(|language| language.name().to_lowercase())
        .collect();
    let languages = if allowed.is_empty() { all_languages() } else { value(Vec::from_iter(allowed)) };
    draft.settings += &format!(
        "\n[build]\nlanguage = {languages}\nc_flags = [\"-std=gnu17\"]\ncxx_flags = [\"-std=gnu++20\"]\n"
    );
    limits(draft, &problem["limits"]);
    draft.settings += "\n[policy]\ncomparison = \"kattis\"\nexit_status = \"fail\"\n";
    draft.settings += if is("interactive") { "must_flush = true\n" } else { "" };
    draft.settings += "\n[[part]]\nid = \"main\"\n";

    let has_validator = !draft.below("output_validator").is_empty();
    if is("custom") || is("interactive") || has_validator && !is_legacy {
        let key = if is("interactive") { "interactor" } else { "checker" };
        let path = validator(draft)?;
        draft.settings += &format!("{key} = [{}]\n", value(path));
        draft.remarks.extend(
            is("score").then(|| "The validator's own scores: a case is passed or failed.".to_owned()),
        );
    }
    for language in ["c", "cpp", "python3", "java", "default"] {
        draft.carry_folder(&format!("include/{language}/"), "supplied/");
    }
    if draft.files.keys().any(|path| path.starts_with("supplied/")) {
        draft.settings += "supplied = \"supplied\"\n";
    }
    scoring::groups(draft, is("scoring"), is_legacy, is("interactive"), words(&problem["validator_flags"]))?;
    for kind in ["md", "tex", "pdf"] {
        let paths = ["statement", "problem_statement"]
            .map(|folder| [".en", ""].map(|language| format!("{folder}/problem{language}.{kind}")))
            .concat();
        draft.copy_first(&Vec::from_iter(paths.iter().map(String::as_str)), &format!("handout.{kind}"));
    }
    submissions(draft);
    draft.leave("input_validators/", "inputs are not validated");
    Ok(())
}

fn limits(draft: &mut Draft, limits: &Yaml) {
    let stated = number(&limits["time_limit"])
        .or_else(|| decode(&draft.source.remove(".timelimit")?).trim().parse().ok());
    draft.remarks.extend(stated.is_none().then(|| {
        format!("The time limit: the package states none, and working it out would mean running its programs. It is {USUAL_SECONDS} s; change `seconds` if that is wrong.")
    }));
    draft.settings += &format!("\n[limits]\nseconds = {}\n", stated.unwrap_or(USUAL_SECONDS));
    let keys = [
        ("memory", "memory_mib", 2048.0),
        ("output", "output_mib", 8.0),
        ("compilation_time", "compile_seconds", 60.0),
        ("compilation_memory", "compile_memory_mib", 2048.0),
    ];
    for (theirs, ours, usual) in keys {
        draft.settings += &format!("{ours} = {}\n", number(&limits[theirs]).unwrap_or(usual));
    }
    list_other_keys(
        draft,
        "the limits of problem.yaml",
        limits,
        &[&keys.map(|key| key.0)[..], &["time_limit"]].concat(),
    );
}

/// The path of its first file, once it is carried over.
fn validator(draft: &mut Draft) -> Result<String> {
    let file = |path: &String| File { path: path.clone(), bytes: draft.source[path].clone() };
    let is_entry =
        |path: &String| languages::of_path(path).is_some_and(|language| language.is_entry(&file(path)));
    let entries: Vec<_> = draft.below("output_validator").into_iter().filter(is_entry).collect();
    let [entry] = &entries[..] else {
        bail!(
            "its output validator must be one program in C, C++, Python or Java, and {} were found",
            entries.len()
        );
    };
    for script in ["build", "run"] {
        draft.leave(&in_folder_of(entry, script), "the grader builds and runs the validator itself");
    }
    draft.carry_folder(&in_folder_of(entry, ""), "programs/validator/");
    Ok(format!("programs/validator/{}", file_name(entry)))
}

fn submissions(draft: &mut Draft) {
    let paths = draft.below("submissions/");
    let programs: BTreeSet<_> = paths
        .iter()
        .filter(|path| path.matches('/').count() > 1)
        .map(|path| path.split_inclusive('/').take(3).collect::<String>())
        .collect();
    let mut foreign = Vec::new();
    for program in programs {
        let (verdict, own) = (
            program.split('/').nth(1).unwrap_or_default(),
            if program.ends_with('/') { draft.below(&program) } else { vec![program.clone()] },
        );
        let is_python_2 = |path: &String| {
            decode(&draft.source[path])
                .lines()
                .next()
                .is_some_and(|first| first.starts_with("#!") && first.contains("python2"))
        };
        if Promise::of_folder(verdict).is_none() {
            draft.leave(&program, "its folder names no verdict");
        } else if own.iter().any(|path| languages::of_path(path).is_some() && !is_python_2(path)) {
            own.iter()
                .for_each(|path| _ = draft.carry(path, &path.replacen("submissions/", "solutions/", 1)));
        } else {
            own.iter().for_each(|path| drop(draft.source.remove(path)));
            foreign.push(one_line(program.trim_end_matches('/')));
        }
    }
    draft.remarks.extend(
        (!foreign.is_empty()).then(|| format!("{}: not in C, C++, Python 3 or Java.", foreign.join(", "))),
    );
    draft.leave("submissions/submissions.yaml", "each example is held to its folder's verdict");
}
