//! The author's shell commands: a part's `build` and `run`, and a group's `command`.

mod scripts;
mod tools;
mod words;

use std::sync::LazyLock;

use anyhow::{Context, Result};

use self::tools::installed;
use crate::assignment::author_code::paths_in;
use crate::engine::program::ProgramLoader;
use crate::languages::{self, Build, Language, OWN_LIMITS, Source};
use crate::model::values::bytes;
use crate::model::{Ending, Folder, Observation, Part, StatedLimits};
use crate::sandbox::{Executable, Limits, Role, SYSTEM_PATH, installation};

pub use self::scripts::Scripts;
pub use self::tools::{ensure_named_tools_ran, ensure_nothing_lacked, ensure_tools};
pub use self::words::{last_errors, last_words, refusals};

/// The shell and the system's loader exit with this status if they cannot start a program.
pub const NOT_STARTED_STATUS: i32 = 127;
/// A sanitizer needs this much more memory for its own bookkeeping.
const SANITIZER_BYTES: u64 = 512 << 20;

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
    // Another copy on the PATH must not come before the one that the assignment names.
    let mut other_tools = needs.tools.clone();
    other_tools.retain(|word| {
        let is_lent = needs
            .languages
            .iter()
            .any(|language| language.lends_tool(word));
        !(is_lent
            && tool_folders
                .iter()
                .any(|folder| folder.join(word).is_file()))
    });
    for tool in other_tools.iter().filter_map(|word| installed(word)) {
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
        ensure_nothing_lacked(&run, Some(source))?;
        if let Some(error) = build_error(line, &run) {
            let scripts = Scripts {
                line,
                beside: &[],
                part,
                source,
            };
            scripts.ensure_they_ran(&run)?;
            scripts.ensure_their_tools(&run)?;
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
