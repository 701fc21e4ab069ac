//! Whether the tools of a command are installed. One that is not is the machine's fault, and never the student's.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Error, Result, anyhow, bail};
use regex::Regex;

use crate::assignment::author_code::paths_in;
use crate::languages::{self, KnownLanguages, Source};
use crate::model::{Ending, Observation, Part};
use crate::sandbox::find_program;
use crate::support::text::{decode, pattern};

/// The shell knows these words by itself, so they name no tool.
const KEYWORDS: [&str; 23] = [
    "cd", "exec", "export", "set", "exit", "if", "then", "else", "elif", "fi", "for", "do", "done",
    "while", "case", "esac", "ulimit", "umask", ".", ":", "!", "{", "}",
];

/// Matches what the shell, `make`, `env` or `timeout` says of a tool that it cannot find. One group is the tool's
/// name. A name has no slash, so a file that the build should have left is not taken for a tool.
static LACKED_TOOL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?m)^(?:(?:\S*sh|\S*/\S+): (?:line )?\d+: (?:exec: )?([\w+.-]+): (?:command )?not found",
        r"|make(?:\[\d+\])?: ([\w+.-]+): (?:No such file or directory|Command not found)",
        r"\nmake.*Error 127",
        r"|(?:\S*env:|timeout: failed to run command) ['‘]([\w+.-]+)['’]: No such file or directory)",
    ))
});

/// Where the tool named `word` is installed. A word with a slash is a path, and names no tool.
pub fn installed(word: &str) -> Option<PathBuf> {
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
pub fn ensure_nothing_lacked(run: &Observation, source: Option<&Source>) -> Result<()> {
    if run.ending == Ending::Exited(0) {
        return Ok(());
    }
    for tool in lacked_tools(&String::from_utf8_lossy(&run.stderr)) {
        if !source.is_some_and(|source| starts_tool(source, tool)) {
            return Err(not_installed(tool));
        }
    }
    if let Some(fault) = &run.host_fault {
        bail!("a command failed, and {fault}");
    }
    Ok(())
}

/// Whether the student's own code has a command that starts `tool`, as in `system("pause")`.
fn starts_tool(source: &Source, tool: &str) -> bool {
    source.own_files().any(|file| {
        let text = decode(&file.bytes);
        let is_in_a_string = ['"', '\'']
            .iter()
            .any(|quote| text.contains(&format!("{quote}{tool}")));
        // The shell takes each line of a script that lacks its `#!` for a command.
        let starts_a_line = text
            .lines()
            .any(|line| line.split([' ', '(']).next() == Some(tool));
        is_in_a_string || starts_a_line
    })
}

/// Fails if `run` lacked a tool that the shell `code` names. A later step may have hidden that in its exit status.
pub fn ensure_named_tools_ran(code: &str, run: &Observation) -> Result<()> {
    // A line with `||` may be trying one tool after another.
    let is_sure = |line: &&str| !line.contains("||") && !line.trim_start().starts_with('#');
    let words: Vec<_> = code.lines().filter(is_sure).flat_map(paths_in).collect();
    for stream in [&run.stderr, &run.stdout] {
        for tool in lacked_tools(&String::from_utf8_lossy(stream)) {
            if words
                .iter()
                .any(|word| word.trim_start_matches('@') == tool)
            {
                return Err(not_installed(tool));
            }
        }
    }
    Ok(())
}

fn not_installed(tool: &str) -> Error {
    anyhow!("a command needs `{tool}`, which is not installed where the sandbox can reach it")
}

/// The tools that the shell, `make` or an interpreter says, in what was `printed`, that it cannot find.
fn lacked_tools(printed: &str) -> Vec<&str> {
    let mut tools = Vec::new();
    for groups in LACKED_TOOL.captures_iter(printed) {
        let name = groups.iter().skip(1).flatten().next();
        tools.extend(name.map(|name| name.as_str()));
    }
    for language in languages::all() {
        tools.extend(language.lacked_tools(printed));
    }
    tools
}
