//! What one test runs and expects. Its commands are read for the program and its arguments, and never run.

use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow, bail, ensure};
use regex::{Captures, Regex};

use super::test::Test;
use crate::import::draft::Draft;
use crate::model::{CaseKeys, Pattern, Word};
use crate::support::paths::{extension, file_name, folder_of, in_folder_of, stem};
use crate::support::text::{decode, pattern, quote};

/// The word that stands between two commands. No argument can hold it.
const SEPARATOR: &str = "\0";
/// Commands that only prepare the program, which the grader does itself.
const BUILDERS: [&str; 11] = [
    "gcc", "g++", "cc", "c++", "clang", "clang++", "make", "cmake", "javac", "chmod", "rm",
];

/// What a test's commands come to: a case of a program, a suite, or a command that is run as it is.
#[derive(Default)]
pub struct Run {
    /// The name of the script, class or executable.
    pub program: String,
    /// The languages that the program may be in.
    pub languages: &'static [&'static str],
    pub keys: CaseKeys,
    /// The path of the file of tests in the new assignment.
    pub suite: Option<String>,
    pub command: Option<String>,
    /// For a `command`, the names of the languages that the repository's own sources are in.
    pub languages_of_sources: Vec<&'static str>,
}

impl Run {
    /// Writes the keys as they stand below `[[part.group.case]]`.
    pub fn keys_as_inline_case(&self) -> String {
        let keys = self.keys.text();
        keys.replace("\n[files]", "\n[part.group.case.files]")
    }
}

/// Reads a command `line` as one run of a student's program. Returns `None` if the line only builds.
pub fn program_run(draft: &Draft, line: &str) -> Result<Option<Run>> {
    let unclear = || format!("its command {} is not one run of a program", quote(line));
    let commands = commands_beside_build(line)?;
    let command = match &commands[..] {
        [] => return Ok(None),
        [command] => command,
        _ => bail!(unclear()),
    };
    let mut words: Vec<_> = command.iter().map(String::as_str).collect();
    let redirected = take_redirected_input(draft, &mut words)?;
    ensure!(!words.iter().any(|word| needs_a_shell(word)), unclear());
    let (mut run, arguments) = program_in(draft, line, &words).with_context(unclear)?;
    run.keys.stdin = redirected;
    add_arguments(draft, &mut run.keys, arguments);
    Ok(Some(run))
}

/// Reads a test. An error says why it cannot be carried over.
pub fn of_test(draft: &mut Draft, test: &Test) -> Result<Run> {
    let unclear = || {
        format!(
            "its command {} is not one run of a program or of a suite",
            quote(&test.run)
        )
    };
    let commands = commands_beside_build(&test.run)?;
    let [command] = &commands[..] else {
        bail!(unclear());
    };
    let mut words: Vec<_> = command.iter().map(String::as_str).collect();
    let redirected = take_redirected_input(draft, &mut words)?;
    ensure!(!words.iter().any(|word| needs_a_shell(word)), unclear());
    if let ["pytest" | "py.test", arguments @ ..]
    | [_, "-m", "pytest" | "unittest", arguments @ ..] = &words[..]
    {
        return suite(draft, arguments);
    }

    let all_commands = format!("{} {}", test.setup(), test.run);
    let (mut run, arguments) = program_in(draft, &all_commands, &words).with_context(unclear)?;
    run.keys.stdin = redirected.or(test.input().map(str::to_owned));
    add_arguments(draft, &mut run.keys, arguments);
    add_expectation(&mut run.keys, test)?;

    if !test.setup().trim().is_empty() {
        draft.tell_left_behind(format!(
            "The setup {}: the grader builds programs itself, with the flags in [build].",
            quote(test.setup())
        ));
    }
    for key in test.others.keys() {
        draft.tell_left_behind(format!(
            "The key {} of a test: it has no counterpart.",
            quote(key)
        ));
    }
    Ok(run)
}

/// Gives a case its arguments, and each of the original's files that one of them names.
fn add_arguments(draft: &Draft, keys: &mut CaseKeys, arguments: &[&str]) {
    for &argument in arguments {
        keys.args.push(Word(argument.into()));
        if let Some(text) = text_of(draft, argument) {
            let path = argument.trim_start_matches("./").to_owned();
            keys.files.insert(path, text);
        }
    }
}

/// Returns the words of each command in `line` that is not part of the build.
fn commands_beside_build(line: &str) -> Result<Vec<Vec<String>>> {
    let words = shlex::split(&with_separators_apart(line)).context("its quotes do not close")?;
    let mut commands = Vec::new();
    for command in words.split(|word| word == SEPARATOR) {
        if let Some(program) = command.first()
            && !BUILDERS.contains(&program.as_str())
        {
            commands.push(command.to_vec());
        }
    }
    Ok(commands)
}

/// Removes `echo TEXT |` and `< FILE` from a command, and returns the input that they give.
fn take_redirected_input(draft: &Draft, words: &mut Vec<&str>) -> Result<Option<String>> {
    let mut input = None;
    if let ["echo", text, "|", ..] = words[..] {
        input = Some(format!("{text}\n"));
        words.drain(..3);
    }
    if let [.., "<", path] = words[..] {
        let text = text_of(draft, path)
            .with_context(|| format!("its input {path} is not in the source"))?;
        input = Some(text);
        words.truncate(words.len() - 2);
    }
    Ok(input)
}

fn needs_a_shell(word: &str) -> bool {
    word.starts_with(['|', '<', '>', '&']) || word.starts_with("2>") || word.contains(['$', '`'])
}

fn text_of(draft: &Draft, path: &str) -> Option<String> {
    let bytes = draft.original.get(path.trim_start_matches("./"))?;
    Some(decode(bytes).into_owned())
}

/// Recognises the student's program at the start of a command, and returns it with its arguments.
/// `all_commands` may name the compiler that builds it.
fn program_in<'a>(
    draft: &Draft,
    all_commands: &str,
    words: &'a [&'a str],
) -> Option<(Run, &'a [&'a str])> {
    let run_of = |program: &str, languages| Run {
        program: program.to_owned(),
        languages,
        ..Run::default()
    };
    match words {
        [python, script, arguments @ ..]
            if python.starts_with("python") && extension(script) == "py" =>
        {
            Some((run_of(stem(script), &["python"]), arguments))
        }
        ["java", "-cp" | "-classpath", _, class, arguments @ ..]
        | ["java", class, arguments @ ..]
            if !class.starts_with('-') && !class.contains("junit") =>
        {
            let name = file_name(class.trim_end_matches(".java"));
            Some((run_of(name, &["java"]), arguments))
        }
        [path, arguments @ ..] if is_compiled_program(draft, path) => {
            let names_cxx = all_commands.contains("++");
            let languages: &[&str] = if names_cxx { &["c++"] } else { &["c", "c++"] };
            Some((run_of(stem(path), languages), arguments))
        }
        _ => None,
    }
}

fn is_compiled_program(draft: &Draft, path: &str) -> bool {
    let is_script = path.ends_with("gradlew")
        || text_of(draft, path).is_some_and(|text| text.starts_with("#!"));
    path.starts_with("./") && ["", "out", "exe"].contains(&extension(path).as_str()) && !is_script
}

/// Adds what the test expects of the output, which Classroom trims first. A test with neither input nor output asks
/// only that the program succeeds.
fn add_expectation(keys: &mut CaseKeys, test: &Test) -> Result<()> {
    let output = test.output.as_deref().unwrap_or_default();
    let output = output.replace("\r\n", "\n");
    let comparison = test.comparison.as_deref().unwrap_or_default();
    let regex = match comparison.to_lowercase().as_str() {
        "exact" if test.input().is_some() || !output.is_empty() => {
            keys.stdout = Some(format!("{}\n", output.trim_end()));
            return Ok(());
        }
        "regex" => with_whole_output_anchors(output.trim()),
        "exact" | "included" | "contains" | "" => regex::escape(output.trim()),
        other => bail!("its comparison {} is not known", quote(other)),
    };
    // An empty pattern matches any output, and tells the grader that no reference has to answer the case.
    keys.matches = Some(Pattern::try_from(regex).map_err(|why| anyhow!(why))?);
    Ok(())
}

/// Carries over the one file of tests that `arguments` name, or that the repository has, with what it needs.
fn suite(draft: &mut Draft, arguments: &[&str]) -> Result<Run> {
    let mut named = arguments.to_vec();
    named.retain(|word| !["-v", "-q", "-vv", "-s"].contains(word));
    // An earlier test may have carried the file over already.
    let carried = draft
        .files
        .keys()
        .filter_map(|path| path.strip_prefix("suites/"));
    let candidates = draft.original.keys().map(String::as_str).chain(carried);
    let found: Vec<_> = candidates
        .filter(|path| is_selected(path, &named))
        .collect();
    let [found] = found[..] else {
        bail!("it does not run one whole file of tests that is in the source")
    };
    let suite = format!("suites/{found}");
    let mut needed = vec![found.to_owned(), in_folder_of(found, "conftest.py")];
    needed.extend(helpers_of_tests(draft, found));
    for path in needed {
        draft.carry(&path, &format!("suites/{path}"));
    }
    Ok(Run {
        languages: &["python"],
        suite: Some(suite),
        ..Run::default()
    })
}

/// Returns all that lies with the file of tests at `path`, if that is in a folder of tests. Such a folder holds their
/// helpers and data, while any other may hold the student's own files.
pub fn helpers_of_tests(draft: &Draft, path: &str) -> Vec<String> {
    let folder = folder_of(path);
    if ["test", "tests"].contains(&file_name(folder)) {
        draft.paths_at(folder)
    } else {
        Vec::new()
    }
}

/// Whether a test runner with these `arguments` runs the file at `path`, and no named file besides.
fn is_selected(path: &str, arguments: &[&str]) -> bool {
    match arguments {
        [] => {
            let is_named_as_test = stem(path).starts_with("test") || stem(path).ends_with("_test");
            extension(path) == "py" && is_named_as_test
        }
        [file_or_module] => {
            path == file_or_module.trim_start_matches("./")
                || path == file_or_module.replace('.', "/") + ".py"
        }
        _ => false,
    }
}

/// Replaces each `&&`, `;` and line break outside quotes by the word `SEPARATOR`.
fn with_separators_apart(line: &str) -> String {
    static PIECE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?s)'[^']*'|"(?:[^"\\]|\\.)*"|\\.|(&&|;|\r?\n)"#));
    let apart = |piece: &Captures<'_>| match piece.get(1) {
        Some(_) => format!(" {SEPARATOR} "),
        None => piece[0].to_owned(),
    };
    PIECE.replace_all(line, apart).into_owned()
}

/// Rewrites `^` and `$`. In Classroom they are the ends of the trimmed output, and here they would
/// be those of any line.
fn with_whole_output_anchors(regex: &str) -> String {
    static PIECE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?s)\\.|\[(?:[^\]\\]|\\.)*\]|\^|\$"));
    let replace = |piece: &Captures<'_>| match &piece[0] {
        "^" => r"\A\s*".to_owned(),
        "$" => r"\s*\z".to_owned(),
        escape_or_class => escape_or_class.to_owned(),
    };
    PIECE.replace_all(regex, replace).into_owned()
}
