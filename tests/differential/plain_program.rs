//! Builds and runs a program as a student would at home, and records what it does.

use std::fs;
use std::process::Output;

use anyhow::{Context, Result};
use assert_cmd::Command;
use serde::{Deserialize, Serialize};

use crate::examples::data_path;
use crate::folder::{Contents, Files, Folder};
use crate::language::Language;

/// What a program is given. The keys are those of a case in `assignment.toml`.
#[derive(Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Input {
    args: Vec<String>,
    stdin: String,
    files: Files,
    #[serde(skip_serializing_if = "Option::is_none")]
    setup: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    call: Option<String>,
}

impl Input {
    /// Whether a function is called, as opposed to the whole program being run.
    fn is_call(&self) -> bool {
        self.call.is_some()
    }
}

/// How a plain run ends.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    #[default]
    Exits,
    Crashes,
    DoesNotCompile,
}

/// What a program did, and so what Fairdice is told to expect.
#[derive(Clone, Debug, Default)]
pub struct Behaviour {
    pub stdout: String,
    pub exit_status: Option<i32>,
    /// The value of the call, as a literal.
    pub returns: Option<String>,
    /// The files that the program made or changed.
    pub written: Contents,
}

pub struct PlainRun {
    pub ending: Ending,
    pub behaviour: Behaviour,
    pub stderr: String,
}

/// Builds the program in `files`, and runs it on `input`. `main_class` matters only in Java.
pub fn run(language: Language, files: &Files, main_class: &str, input: &Input) -> Result<PlainRun> {
    let folder = Folder::at_home(files);
    for (name, text) in &input.files {
        folder.write(name, text);
    }
    if input.is_call() {
        write_caller(&folder, language, input)?;
    }

    let build = build_command(&folder, language, input)
        .output()
        .context("the compiler cannot start")?;
    if !build.status.success() {
        let stderr = String::from_utf8_lossy(&build.stderr).into_owned();
        return Ok(PlainRun {
            ending: Ending::DoesNotCompile,
            behaviour: Behaviour::default(),
            stderr,
        });
    }

    let before = folder.contents();
    let mut command = run_command(&folder, language, main_class, input);
    let output = command
        .args(&input.args)
        .write_stdin(input.stdin.as_str())
        .output()?;
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    let ending = ending(&output, &stderr);

    let mut behaviour = Behaviour {
        stdout: String::from_utf8(output.stdout)?,
        ..Behaviour::default()
    };
    if ending == Ending::Exits {
        behaviour.written = written_since(&folder, &before);
        if input.is_call() {
            behaviour.returns = stderr.lines().last().map(str::to_owned);
        } else {
            behaviour.exit_status = output.status.code();
        }
    }
    Ok(PlainRun {
        ending,
        behaviour,
        stderr,
    })
}

/// Adds a program that makes the call, and prints its value as the last line of standard error.
fn write_caller(folder: &Folder, language: Language, input: &Input) -> Result<()> {
    let name = format!("Caller{}", language.extension());
    let template = fs::read_to_string(data_path(&format!("scripts/{name}")))?;
    let with_setup = template.replace("SETUP", input.setup.as_deref().unwrap_or_default());
    let caller = with_setup.replace("CALL", input.call.as_deref().unwrap_or_default());
    folder.write(&name, caller);
    Ok(())
}

fn build_command(folder: &Folder, language: Language, input: &Input) -> Command {
    let mut sources = folder.names_ending(language.extension());
    if input.is_call() {
        // In C and C++ the caller includes the main file.
        sources.retain(|name| name != "main.c" && name != "main.cpp");
    }
    let mut command = match language {
        Language::Python => folder.command("python3"),
        Language::C => folder.command("gcc"),
        Language::Cpp => folder.command("g++"),
        Language::Java => folder.javac(),
    };
    match language {
        // This only tells a syntax error from a crash, since both end `python3 main.py` with status 1.
        Language::Python => command.args(["-m", "py_compile", "main.py"]),
        Language::C => command.args(sources).arg("-lm"),
        Language::Cpp => command.args(sources),
        Language::Java => command.args(sources).args(["-d", "."]),
    };
    command
}

fn run_command(folder: &Folder, language: Language, main_class: &str, input: &Input) -> Command {
    let (program, entry) = match language {
        Language::C | Language::Cpp => return folder.command(folder.path().join("a.out")),
        Language::Python if input.is_call() => ("python3", "Caller.py"),
        Language::Python => ("python3", "main.py"),
        Language::Java if input.is_call() => ("java", "Caller"),
        Language::Java => ("java", main_class),
    };
    let mut command = folder.command(program);
    command.arg(entry);
    command
}

/// A program crashes if a signal kills it, or if Python or Java ends it with the trace of an exception.
fn ending(output: &Output, stderr: &str) -> Ending {
    let was_killed = output.status.code().is_none();
    let has_trace =
        stderr.contains("Traceback (most recent") || stderr.contains("Exception in thread");
    let threw = has_trace && !output.status.success();
    if was_killed || threw {
        Ending::Crashes
    } else {
        Ending::Exits
    }
}

fn written_since(folder: &Folder, before: &Contents) -> Contents {
    let mut written = folder.contents();
    written.retain(|name, bytes| before.get(name) != Some(bytes));
    written.retain(|name, _| !name.contains("__pycache__"));
    written
}
