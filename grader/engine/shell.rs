//! The author's shell commands: a part's `build` and `run`, and a group's `command`.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Error, Result, anyhow, bail};
use regex::Regex;

use crate::assignment::author_code::paths_in;
use crate::engine::program::ProgramLoader;
use crate::languages::{self, Build, KnownLanguages, Language, OWN_LIMITS, Source};
use crate::model::values::bytes;
use crate::model::{Ending, Folder, Observation, Part, StatedLimits};
use crate::sandbox::{Executable, Limits, Role, SYSTEM_PATH, find_program, installation};
use crate::support::text::{excerpt, pattern, printable, shorten};

/// The shell and the system's loader exit with this status if they cannot start a program.
pub const NOT_STARTED_STATUS: i32 = 127;
/// A sanitizer needs this much more memory for its own bookkeeping.
const SANITIZER_BYTES: u64 = 512 << 20;
/// The shell knows these words by itself, so they name no tool.
const KEYWORDS: [&str; 23] = [
    "cd", "exec", "export", "set", "exit", "if", "then", "else", "elif", "fi", "for", "do", "done",
    "while", "case", "esac", "ulimit", "umask", ".", ":", "!", "{", "}",
];
const LINES_SHOWN: usize = 12;
const MAX_LINE_LENGTH: usize = 200;
const ERROR_SIGNS: [&str; 5] = ["error:", "Error:", "ERROR", "error[E", " panicked at "];

/// Matches what the shell or `make` says of a tool that it cannot find. Either group is the tool's
/// name. A name has no slash, so a file that the build should have left is not taken for a tool.
static LACKED_TOOL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?m)^(?:\S*sh: (?:line )?\d+: (?:exec: )?([\w+.-]+): (?:command )?not found",
        r"|make(?:\[\d+\])?: ([\w+.-]+): (?:No such file or directory|Command not found)",
        r"\nmake.*Error 127)",
    ))
});

/// Every program that is built with AddressSanitizer holds this symbol.
static SANITIZER_SYMBOL: LazyLock<regex::bytes::Regex> =
    LazyLock::new(|| regex::bytes::Regex::new("__asan_init").expect("a valid pattern"));

/// What a command must be able to start.
pub struct Needs {
    pub languages: Vec<&'static Language>,
    /// Each of these words that names an installed tool is made available.
    pub tools: Vec<String>,
}

impl Needs {
    /// The tools of the source's language, and those that `line` names.
    fn of(source: &Source, line: &str) -> Self {
        Self {
            languages: vec![source.language],
            tools: paths_in(line),
        }
    }
}

/// The executable that runs `line` in `folder`, with what it `needs` at hand.
fn command(
    loader: ProgramLoader<'_>,
    needs: &Needs,
    line: &str,
    folder: Folder,
    role: Role,
) -> Result<Executable> {
    let shell =
        which::which("sh").context("there is no `sh` to run the assignment's commands with")?;
    let mut command = Executable::at(shell, role);
    command.args = vec!["-c".into(), line.into(), "sh".into()];
    command.extras.folder = folder;
    // Looking for leaks needs `ptrace`, which is refused.
    let mut sanitizer_options = String::from("detect_leaks=0");
    if matches!(role, Role::Sanitized) {
        sanitizer_options += ":abort_on_error=1";
        command.extra_memory_bytes += SANITIZER_BYTES;
    }
    command
        .env
        .push(("ASAN_OPTIONS".into(), sanitizer_options.into()));

    let mut tool_folders = Vec::new();
    for language in &needs.languages {
        let toolchain = loader.toolchains.of(language)?;
        if let Some(lent_folder) = toolchain.lend_to(&mut command) {
            tool_folders.push(lent_folder.to_owned());
        }
    }
    for tool in needs.tools.iter().filter_map(|word| installed(word)) {
        command.readable.extend(installation(&tool));
        let Some(tool_folder) = tool.parent() else {
            continue;
        };
        // CMake and its like keep their modules beside their `bin`.
        if let Some(prefix) = tool_folder.parent() {
            command.readable.push(prefix.join("share"));
        }
        tool_folders.push(tool_folder.to_owned());
    }
    let system_folders: Vec<_> = std::env::split_paths(SYSTEM_PATH).collect();
    tool_folders.retain(|folder| !system_folders.contains(folder));
    tool_folders.extend(system_folders);
    command
        .env
        .push(("PATH".into(), std::env::join_paths(tool_folders)?));
    Ok(command)
}

/// Where the tool named `word` is installed. A word with a slash is a path, and names no tool.
fn installed(word: &str) -> Option<PathBuf> {
    if word.contains('/') {
        return None;
    }
    find_program(word, Path::new("."))
}

/// Fails if a tool that one of the part's commands starts with is not installed.
pub fn ensure_tools(part: &Part, known: &KnownLanguages) -> Result<()> {
    let test_commands = part.groups.iter().map(|group| &group.command);
    for line in test_commands.chain([&part.build, &part.run]).flatten() {
        let first = line.split_whitespace().next().unwrap_or_default();
        if is_missing_tool(first, known) {
            bail!("`{line}` needs `{first}`, which is not installed");
        }
    }
    Ok(())
}

fn is_missing_tool(word: &str, known: &KnownLanguages) -> bool {
    let fits_a_name = |character: char| character.is_alphanumeric() || "+-_.".contains(character);
    let is_a_name = word.chars().all(fits_a_name);
    let is_keyword = KEYWORDS.contains(&word);
    let is_lent = known.all().any(|language| language.lends_tool(word));
    is_a_name && !is_keyword && !is_lent && installed(word).is_none()
}

/// Fails if a command failed for lack of a tool, or through another fault of the machine.
pub fn ensure_nothing_lacked(run: &Observation) -> Result<()> {
    if run.ending == Ending::Exited(0) {
        return Ok(());
    }
    let stderr = String::from_utf8_lossy(&run.stderr);
    if let Some(tool) = lacked_tool(&stderr) {
        return Err(not_installed(tool));
    }
    if let Some(fault) = &run.host_fault {
        bail!("a command failed, and {fault}");
    }
    Ok(())
}

/// Fails if the command `line` lacked a tool that it names itself. A later step may have hidden that in its exit status.
pub fn ensure_named_tools_ran(line: &str, run: &Observation) -> Result<()> {
    let stderr = String::from_utf8_lossy(&run.stderr);
    match lacked_tool(&stderr) {
        Some(tool) if paths_in(line).iter().any(|word| word == tool) => Err(not_installed(tool)),
        _ => Ok(()),
    }
}

fn not_installed(tool: &str) -> Error {
    anyhow!("a command needs `{tool}`, which is not installed where the sandbox can reach it")
}

/// The tool that the shell, `make` or an interpreter says that it cannot find.
fn lacked_tool(stderr: &str) -> Option<&str> {
    let Some(groups) = LACKED_TOOL.captures(stderr) else {
        return languages::all().find_map(|language| language.lacked_tool(stderr));
    };
    let tool = groups.get(1).or(groups.get(2))?;
    Some(tool.as_str())
}

/// A sentence, after a space, that names what the sandbox refused a command. It is empty if nothing was refused.
pub fn refusals(run: &Observation) -> String {
    if run.refused.is_empty() {
        return String::new();
    }
    let refused = Vec::from_iter(run.refused.iter().cloned()).join(" and ");
    format!(" The sandbox refused it {refused}, which may be why.")
}

/// A command's first error and the lines after it, or else the last lines that it printed.
pub fn last_words(run: &Observation) -> String {
    let stdout = excerpt(&run.stdout, usize::MAX);
    let stderr = excerpt(&run.stderr, usize::MAX);
    telling_lines(&format!("{stdout}\n{stderr}"))
}

/// Like `last_words`, for its standard error alone.
pub fn last_errors(run: &Observation) -> String {
    telling_lines(&excerpt(&run.stderr, usize::MAX))
}

fn telling_lines(said: &str) -> String {
    // A runtime says "Picked up" of the options that we gave it, which is no news to a student.
    let is_telling = |line: &&str| !line.trim().is_empty() && !line.starts_with("Picked up ");
    let lines: Vec<_> = said.lines().filter(is_telling).collect();
    let is_error = |line: &&str| ERROR_SIGNS.iter().any(|sign| line.contains(sign));
    let first_error = lines.iter().position(is_error);
    let start = first_error.unwrap_or(lines.len().saturating_sub(LINES_SHOWN));
    let shown = lines[start..].iter().take(LINES_SHOWN);
    let shown: Vec<_> = shown.map(|line| shorten(line, MAX_LINE_LENGTH)).collect();
    printable(&shown.join("\n"))
}

/// A group's `command`, in the folder that the part's build has left.
/// The command may build, so it gets a compiler's limits on top of a program's.
pub fn for_tests(
    loader: ProgramLoader<'_>,
    source: &Source,
    line: &str,
    folder: Folder,
    limits: &StatedLimits,
) -> Result<Executable> {
    let mut needs = Needs::of(source, line);
    // A course's tests are often in another language than the work, and need the interpreter that the author names.
    for language in languages::all() {
        if language != source.language && loader.toolchains.is_chosen(language) {
            needs.languages.push(language);
        }
    }
    for_tests_with(loader, &needs, line, folder, limits)
}

/// Like `for_tests`, for a command whose `line` does not show all that it needs.
pub fn for_tests_with(
    loader: ProgramLoader<'_>,
    needs: &Needs,
    line: &str,
    folder: Folder,
    limits: &StatedLimits,
) -> Result<Executable> {
    let mut command = command(loader, needs, line, folder, Role::Tools)?;
    command.extras.runtime_cpu += limits.compile_seconds.duration();
    command.extra_memory_bytes += bytes(limits.compile_memory_mib.0);
    Ok(command)
}

/// Runs the part's `build`, if it has one. The executable of the result is the part's `run`.
pub fn build(
    loader: ProgramLoader<'_>,
    part: &Part,
    source: &Source,
    limits: &StatedLimits,
) -> Result<Build> {
    let files = source.files.iter().map(|file| file.path.clone()).collect();
    let mut folder = source.folder();
    let mut role = Role::Command;
    if let Some(line) = &part.build {
        let needs = Needs::of(source, line);
        let builder = command(loader, &needs, line, folder.clone(), Role::Tools)?;
        let mut job = builder.job(b"", build_limits(limits));
        // Every file that the build writes is kept, to be in the folder of each run.
        job.extras.kept_files = Some([].into());
        let run = loader.sandbox.run(&job)?;
        ensure_nothing_lacked(&run)?;
        if let Some(error) = build_error(line, &run) {
            return Ok(Build::new(Err(error), files));
        }
        let mut built_files = run.files.values();
        if built_files.any(|bytes| SANITIZER_SYMBOL.is_match(bytes)) {
            role = Role::Sanitized;
        }
        folder.add(run.files);
    }
    let line = part.run.as_deref().map(with_arguments).unwrap_or_default();
    let program = command(loader, &Needs::of(source, &line), &line, folder, role)?;
    Ok(Build::new(Ok(program), files))
}

fn build_limits(stated: &StatedLimits) -> Limits {
    let cpu = stated.compile_seconds.duration();
    Limits {
        cpu,
        wall: cpu * 2,
        memory_bytes: bytes(stated.compile_memory_mib.0),
        ..OWN_LIMITS
    }
}

/// What the student is told if the build command `line` did not succeed.
fn build_error(line: &str, run: &Observation) -> Option<String> {
    let how = match run.ending {
        Ending::Exited(0) => return None,
        Ending::Exited(_) | Ending::Signalled(_) => "fails",
        _ => "goes past a limit on building",
    };
    let indented_words = last_words(run).replace('\n', "\n    ");
    let refusals = refusals(run);
    Some(format!("`{line}` {how}.{refusals}\n    {indented_words}"))
}

/// Makes a case's arguments follow the command `line`.
/// A simple command takes the shell's place, so that a crash shows as one.
fn with_arguments(line: &str) -> String {
    let line = line.trim();
    let first_word = line.split_whitespace().next().unwrap_or_default();
    let sets_a_variable = first_word.contains('=');
    if sets_a_variable || line.contains([';', '&', '|', '\n', '(']) {
        format!("{line} \"$@\"")
    } else {
        format!("exec {line} \"$@\"")
    }
}
