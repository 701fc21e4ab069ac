//! The commands for those who write assignments: `init`, `import`, `bundle` and `gradescope`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::arguments::{AssignmentChoice, Import, Options};
use super::init;
use super::output::{say, warn};
use super::services::{self, load_assignment, with_assignment};
use crate::engine;
use crate::languages::{BuildEnvironment, FileTypes};
use crate::model::{Assignment, Files, Marks, SETTINGS_FILE, Visibility, shell_word};
use crate::packaging::{autograder, bundle};
use crate::render::github;
use crate::render::terminal::{CAUTION, list_item, paint, paragraph};
use crate::support::paths::write_file;
use crate::support::text::count;
use crate::{assignment, import};

pub fn init(folder: &Path, from: Option<&str>, language: Option<&str>) -> Result<()> {
    let files = init::init(folder, from, language)?;
    // With `./`, a folder is never taken for a built-in assignment.
    let folder = Path::new(".").join(folder);
    say(&format!(
        "Wrote {} to {folder}.\nEdit its assignment.toml and handout.md, then run: grader verify {folder}\n",
        count(files.len(), "file"),
        folder = folder.display()
    ))
}

pub fn import(arguments: &Import) -> Result<()> {
    let Import { source, out, .. } = arguments;
    let cannot_import = || format!("cannot import {}", source.display());
    let name = std::path::absolute(out)?
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned();
    let mut imported = import::import(source, &name, init::random_seed(), arguments.seconds)
        .with_context(cannot_import)?;
    init::ensure_new(out, &imported.files)?;
    let measured_seconds =
        super::import::prove(&mut imported, arguments).with_context(cannot_import)?;
    init::write_new(out, &imported.files)?;

    let cases = count(imported.cases, "case");
    let mut text = format!(
        "Read {}, and wrote {cases} to {}.\n",
        imported.kind,
        out.display()
    );
    if let Some(seconds) = measured_seconds {
        text += &format!(
            "The time limit is {seconds} s, from the package's submissions on this machine.\n"
        );
    }
    if !imported.left_behind.is_empty() {
        text += &(paint(CAUTION, "Not carried over:") + "\n");
    }
    for feature in &imported.left_behind {
        text += &list_item(feature);
    }
    text += &format!(
        "Now run: grader verify {}\n",
        shell_word(&Path::new(".").join(out).to_string_lossy())
    );
    say(&github::without_commands(text))
}

pub fn bundle(choice: &AssignmentChoice, out: &Path, options: &Options) -> Result<()> {
    let mut fingerprint = None;
    let mut local_settings = Vec::new();
    let files = with_assignment(choice, options, |prepared, loader| {
        fingerprint = prepared.fingerprint.clone();
        local_settings = bundle::local_settings(prepared.assignment);
        engine::verify::ensure_examples_are_unsolved(prepared, loader)?;
        bundle::ensure_secret_seed(prepared.assignment, prepared.seed)?;
        bundle::files(
            prepared.assignment,
            &prepared.cases(),
            &prepared.test_lists()?,
        )
    })?;
    let zip = bundle::zip(&files)?;
    // This reads the bundle as a student's grader will, so one that cannot be read is never written.
    let mut description = describe_bundle(&files, out)?;
    for key in local_settings {
        let advice = format!(
            "`{key}` is a path on this machine, so the bundle uses the one on each student's PATH. \
             Tell them which version and packages they need."
        );
        description += &paragraph("", &advice);
    }
    if let Some(fingerprint) = fingerprint {
        description += &format!("Assignment fingerprint: {fingerprint}\n");
    }
    write_file(out, &zip)?;
    say(&description)
}

/// Says what students can check and read with the bundle of these `files`, and how they run it.
fn describe_bundle(files: &Files, out: &Path) -> Result<String> {
    let bundle = assignment::of_files(files.clone())?;
    let parts = &bundle.config.parts;
    let shown: Marks = parts.iter().map(|part| Marks(part.points())).sum();
    let withheld: Marks = parts
        .iter()
        .flat_map(|part| &part.withheld)
        .map(|group| Marks(group.points.0))
        .sum();
    let mut text = format!(
        "Wrote {}. {shown} marks can be checked at home, and {withheld} cannot.\n",
        out.display()
    );
    let other_files: Vec<_> = files
        .keys()
        .filter(|path| !bundle.is_among_cases(path) && *path != SETTINGS_FILE)
        .map(String::as_str)
        .collect();
    if !other_files.is_empty() {
        let list = other_files.join(", ");
        let sentence = format!("Beside the visible cases, students can read: {list}.");
        text += &paragraph("", &sentence);
    }
    let zip_name = shell_word(&out.file_name().unwrap_or_default().to_string_lossy());
    Ok(format!("{text}They run: grader check {zip_name} FILE...\n"))
}

pub fn gradescope(
    choice: &AssignmentChoice,
    out: &Path,
    grader: Option<PathBuf>,
    visibility: Visibility,
) -> Result<()> {
    let grader = match grader {
        Some(path) => path,
        None => std::env::current_exe()?,
    };
    let mut loaded = load_assignment(&choice.name)?;
    let parts = &loaded.config.parts;
    let has_tests = parts
        .iter()
        .flat_map(|part| &part.groups)
        .any(|group| group.has_tests() || group.student_tests.is_some());
    // The list of tests may be fixed by an example solution, which the zip does not hold.
    // Mutants are fixed here too, so that every student's tests meet the same ones.
    if has_tests {
        let test_lists = with_assignment(choice, &Options::default(), |prepared, _| {
            prepared.test_lists()
        })?;
        loaded.files.extend(test_lists);
    }
    let tools = authors_tools(&loaded)?;
    let zip = autograder::zip(&loaded, choice.seed, visibility, &grader, &tools)?;
    write_file(out, &zip)?;
    if autograder::needs_c_library(&grader)? {
        warn(
            "this grader needs a C library as new as this machine's. The one from the wheel runs on any base image",
        );
    }
    say(&format!(
        "Wrote {}. Upload it under Configure Autograder.\n",
        out.display()
    ))
}

/// The tools that this machine builds students' programs with.
fn authors_tools(assignment: &Assignment) -> Result<Vec<autograder::Tool>> {
    let (sandbox, cache) = services::start(&Options::default())?;
    let environment = BuildEnvironment {
        sandbox: &sandbox,
        cache: &cache,
        settings: &assignment.config.build,
        folder: assignment.folder.as_deref().unwrap_or(Path::new(".")),
        limits: &assignment.config.limits,
        fast_paths: false,
    };
    let mut tools = Vec::new();
    for language in FileTypes::of(&assignment.config)?.languages {
        let toolchain = language.toolchain(environment).with_context(|| {
            format!(
                "Gradescope is given the version of {} that you have, so install it or take it out of `language`",
                language.name()
            )
        })?;
        let [description, _] = toolchain.describe();
        tools.push(autograder::Tool {
            language,
            description,
        });
    }
    Ok(tools)
}
