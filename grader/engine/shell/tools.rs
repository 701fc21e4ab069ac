//! Whether the tools of a command are installed. One that is not is the machine's fault, and never the student's.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Error, Result, anyhow, bail};
use regex::Regex;

use crate::assignment::author_code::paths_in;
use crate::languages::{self, KnownLanguages};
use crate::model::{Ending, Observation, Part};
use crate::sandbox::find_program;
use crate::support::text::pattern;

/// The shell knows these words by itself, so they name no tool.
const KEYWORDS: [&str; 23] = [
    "cd", "exec", "export", "set", "exit", "if", "then", "else", "elif", "fi", "for", "do", "done",
    "while", "case", "esac", "ulimit", "umask", ".", ":", "!", "{", "}",
];

/// Matches what the shell, `make`, `env` or `timeout` says of a tool that it cannot find. One group is the tool's
/// name. A name has no slash, so a file that the build should have left is not taken for a tool.
static LACKED_TOOL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?m)^(?:\S*sh: (?:line )?\d+: (?:exec: )?([\w+.-]+): (?:command )?not found",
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
    // Such a line may be trying one tool after another.
    if line.contains("||") {
        return Ok(());
    }
    for stream in [&run.stderr, &run.stdout] {
        if let Some(tool) = lacked_tool(&String::from_utf8_lossy(stream))
            && paths_in(line).iter().any(|word| word == tool)
        {
            return Err(not_installed(tool));
        }
    }
    Ok(())
}

fn not_installed(tool: &str) -> Error {
    anyhow!("a command needs `{tool}`, which is not installed where the sandbox can reach it")
}

/// The tool that the shell, `make` or an interpreter says that it cannot find.
fn lacked_tool(stderr: &str) -> Option<&str> {
    let Some(groups) = LACKED_TOOL.captures(stderr) else {
        return languages::all().find_map(|language| language.lacked_tool(stderr));
    };
    let tool = groups.iter().skip(1).flatten().next()?;
    Some(tool.as_str())
}
