//! A package's output validator, as a checker or an interactor.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};

use super::problem::Problem;
use super::shares::Scoring;
use crate::import::draft::Draft;
use crate::import::settings::value;
use crate::languages::{self, KnownLanguages};
use crate::model::{File, Files};
use crate::support::paths::{extension, file_name, folder_of};
use crate::support::text::{decode, one_line, pattern};

const FOLDER: &str = "programs/validator";
const WRAPPER_PATH: &str = "programs/validate.sh";
const WRAPPER: &str = include_str!("validate.sh");
/// Lines of a script that have no bearing on what the validator does.
const HARMLESS: &str =
    r#"^(#.*|set -[a-z]+( pipefail)?|cd "?\$\(dirname "?\$0"?\)"?|chmod [a-z]*\+x \S+|)$"#;
/// A plain call of a compiler, with no macro, library or pipe.
const COMPILES: &str = r"^(cc|c\+\+|gcc|g\+\+|clang|clang\+\+|javac)( (-O\w|-std=\S+|-W[\w-]+|-g|-lm|-static|-o|[\w.*][\w./*+-]*))+$";
/// One program in the script's folder, which is given the script's arguments and no others.
const FORWARDS: &str =
    r#"^(?:exec )?(?:python3? |pypy3 )?"?(?:\$\(dirname "?\$0"?\)"?/|\./)?([\w.-]+)"? "?\$@"?$"#;

/// Moves the validator to `programs/`. Its source is built directly if possible, and otherwise by its own scripts.
pub fn carry(draft: &mut Draft, problem: &Problem, scoring: &Scoring) -> Result<()> {
    let mut files = take_files(draft)?;
    if scoring.takes_validator_scores {
        ensure_no_scores(&files)?;
    }
    let has_scripts = files.contains_key("build") || files.contains_key("run");
    let entry = if has_scripts {
        entry_behind_scripts(&files)
    } else {
        Some(only_entry(&files)?)
    };
    draft.proving_runs.validator_takes_answers = !problem.is_interactive || entry.is_none();

    let mut words = Vec::new();
    if let Some(entry) = entry {
        // The grader builds a source once, where the scripts would build it for each case.
        files.remove("build");
        files.remove("run");
        files = files
            .into_iter()
            .map(|(path, bytes)| (as_python(&path), bytes))
            .collect();
        words.push(format!("{FOLDER}/{}", as_python(&entry)));
    } else {
        let wrapper = WRAPPER.replace("@FILE_COUNT@", &files.len().to_string());
        draft.files.insert(WRAPPER_PATH.into(), wrapper.into());
        words.push(WRAPPER_PATH.into());
        words.extend(files.keys().map(|path| format!("{FOLDER}/{path}")));
    }
    for (path, bytes) in files {
        draft.files.insert(format!("{FOLDER}/{path}"), bytes);
    }
    let key = if problem.is_interactive {
        "interactor"
    } else {
        "checker"
    };
    draft.settings += &format!("{key} = {}\n", value(words));
    Ok(())
}

/// Takes the validator's files out of the original, and returns them by their paths in the validator's folder.
fn take_files(draft: &mut Draft) -> Result<Files> {
    let mut paths = [
        draft.below("output_validator/"),
        draft.below("output_validators/"),
    ]
    .concat();
    paths
        .retain(|path| !file_name(path).starts_with('.') && !file_name(path).starts_with("README"));
    let Some(top) = paths.iter().min_by_key(|path| path.matches('/').count()) else {
        bail!(
            "it needs an output validator, and output_validator/ and output_validators/ have none"
        );
    };
    let start = format!("{}/", folder_of(top));
    // Kattis runs each program in `output_validators/`, and all must accept.
    let is_apart = |path: &&String| {
        !path.starts_with(&start)
            || (start == "output_validators/" && path.matches('/').count() > 1)
    };
    if let Some(other) = paths.iter().find(is_apart) {
        bail!(
            "{} and {} belong to two output validators, and a part has one checker",
            one_line(top),
            one_line(other)
        );
    }
    let mut files = Files::new();
    for path in &paths {
        files.insert(
            path.replacen(&start, "", 1),
            draft.original.remove(path).unwrap_or_default(),
        );
    }
    Ok(files)
}

/// Fails if the validator's source may give partial credit for a case.
fn ensure_no_scores(files: &Files) -> Result<()> {
    let scores = pattern(r"score(_multiplier)?\.txt|accept_with_score|FILENAME_SCORE");
    for (path, bytes) in files {
        // Kattis's stock header offers scores to every validator, whether it uses them or not.
        let text = decode(bytes);
        let is_stock_header = file_name(path) == "validate.h" && text.contains("accept_with_score");
        ensure!(
            is_stock_header || !scores.is_match(&text),
            "its validator's {} gives partial credit in score.txt or score_multiplier.txt, and here a case is passed \
             or failed",
            one_line(path)
        );
    }
    Ok(())
}

/// Changes `.py3`, which Kattis takes for Python 3, to `.py`. Any other path stays as it is.
pub fn as_python(path: &str) -> String {
    if extension(path) == "py3" {
        path.trim_end_matches('3').to_owned()
    } else {
        path.to_owned()
    }
}

/// The sources in which a program can start.
fn entries(files: &Files) -> Vec<String> {
    // Beside a validator in C++ or Python, a `.js` file is more likely data than a second program.
    let usual = KnownLanguages::default();
    let mut sources: Vec<_> = files.keys().collect();
    sources.retain(|path| usual.of_path(&as_python(path)).is_some());
    if sources.is_empty() {
        sources.extend(
            files
                .keys()
                .filter(|path| languages::of_path(path).is_some()),
        );
    }
    if let [only] = sources[..] {
        return vec![only.clone()];
    }
    if files.contains_key("__main__.py") {
        return vec!["__main__.py".into()];
    }
    let is_entry = |path: &&String| {
        let file = File {
            path: as_python(path),
            bytes: files[*path].clone(),
        };
        languages::of_path(&file.path).is_some_and(|language| language.is_entry(&file))
    };
    sources.into_iter().filter(is_entry).cloned().collect()
}

fn only_entry(files: &Files) -> Result<String> {
    let mut entries = entries(files);
    ensure!(
        entries.len() == 1,
        "its output validator must be one program in a built-in language, or have a `run` script, and {} programs \
         were found",
        entries.len()
    );
    Ok(entries.remove(0))
}

/// Returns the source to build, if the `build` and `run` scripts do no more than compile it and run it.
fn entry_behind_scripts(files: &Files) -> Option<String> {
    let build = commands(files, "build");
    if !build
        .iter()
        .all(|command| pattern(COMPILES).is_match(command))
    {
        return None;
    }
    let mut program = "run".to_owned();
    if files.contains_key("run") {
        let [command] = &commands(files, "run")[..] else {
            return None;
        };
        program = pattern(FORWARDS).captures(command)?[1].to_owned();
    }
    if build.is_empty() {
        let is_source = files.contains_key(&program) && extension(&as_python(&program)) == "py";
        return if is_source { Some(program) } else { None };
    }
    let build_words: BTreeSet<_> = build
        .iter()
        .flat_map(|command| command.split(' '))
        .collect();
    let [entry] = &entries(files)[..] else {
        return None;
    };
    let is_compiled =
        extension(&as_python(entry)) != "py" && build_words.contains(program.as_str());
    if is_compiled {
        Some(entry.clone())
    } else {
        None
    }
}

/// The lines of a script that do something.
fn commands(files: &Files, script: &str) -> Vec<String> {
    let harmless = pattern(HARMLESS);
    let text = decode(files.get(script).map_or(&[], Vec::as_slice));
    text.lines()
        .map(str::trim)
        .filter(|line| !harmless.is_match(line))
        .map(str::to_owned)
        .collect()
}
