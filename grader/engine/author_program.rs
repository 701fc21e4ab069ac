//! An assignment's own programs: its reference, checker and generators. They run in the sandbox too.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};

use super::program::ProgramLoader;
use crate::languages::{self, Language, OWN_LIMITS, Variant};
use crate::model::values::Words;
use crate::model::{Assignment, Ending, File, Invocation, Observation};
use crate::sandbox::{Executable, Job, Limits, Sandbox, make_executable};
use crate::support::paths::{extension, write_file};
use crate::support::sync::TryMemo;
use crate::support::text::{excerpt, without_crlf};

const LIMITS: Limits = Limits {
    cpu: Duration::from_secs(60),
    wall: Duration::from_secs(60),
    output_bytes: 64 << 20,
    ..OWN_LIMITS
};

/// No interpreter takes these for its script.
const DATA: [&str; 8] = ["txt", "csv", "json", "dat", "in", "ans", "toml", "yaml"];

pub struct AuthorPrograms<'a> {
    assignment: &'a Assignment,
    loader: ProgramLoader<'a>,
    /// A copy of the assignment's declared files, which is all that its programs see of its folder.
    copy: TryMemo<(), PathBuf>,
}

pub struct AuthorProgram<'a> {
    pub sandbox: &'a dyn Sandbox,
    /// `reference`, `checker` or `generator`.
    job: &'static str,
    pub executable: Executable,
    /// Where its own arguments start, after those of an interpreter.
    pub own_arguments: usize,
}

impl<'a> AuthorPrograms<'a> {
    pub fn new(assignment: &'a Assignment, loader: ProgramLoader<'a>) -> Self {
        Self { assignment, loader, copy: TryMemo::default() }
    }

    pub fn prepare(&self, job: &'static str, Words(words): &Words) -> Result<AuthorProgram<'a>> {
        let (mut executable, own_arguments) = match languages::of_path(&words[0]) {
            Some(language) => {
                let mut executable = self.build(job, language, &words[0])?;
                let own_arguments = executable.args.len();
                executable
                    .args
                    .extend(words[1..].iter().map(|word| self.located(word)).collect::<Result<Vec<_>>>()?);
                (executable, own_arguments)
            }
            None => self.command(words).with_context(|| format!("the {job}"))?,
        };
        executable
            .readable
            .extend(executable.args.iter().map(PathBuf::from).filter(|path| path.is_absolute()));
        Ok(AuthorProgram { sandbox: self.loader.sandbox, job, executable, own_arguments })
    }

    fn build(&self, job: &str, language: &dyn Language, path: &str) -> Result<Executable> {
        let file = |(path, bytes): (&String, &Vec<u8>)| File { path: path.clone(), bytes: bytes.clone() };
        let (files, outside) = (&self.assignment.files, &self.assignment.outside_files);
        let entry =
            files.get_key_value(path.trim_start_matches("./")).or(outside.get_key_value(path)).map(file);
        let entry = entry.with_context(|| format!("the {job} {path} is not in the assignment's folder"))?;
        let companions: Vec<_> =
            files.iter().filter(|(path, _)| languages::is_companion(path)).map(file).collect();
        let build = self
            .loader
            .toolchains
            .of(language)?
            .build(&language.gather(&entry, &companions), Variant::default())?;
        build.executable.map_err(|error| anyhow!("the {job} does not compile: {error}"))
    }

    fn command(&self, words: &[String]) -> Result<(Executable, usize)> {
        let (copy, is_declared) =
            (self.copy()?, self.assignment.files.contains_key(words[0].trim_start_matches("./")));
        let mut located = words.iter().map(|word| self.located(word)).collect::<Result<Vec<_>>>()?;
        // An interpreter may be installed in the folder, as in a virtual environment.
        let installed =
            self.assignment.folder.iter().map(|folder| folder.join(&words[0])).find(|path| path.is_file());
        if let Some(path) = is_declared.then(|| copy.join(&words[0])).or(installed) {
            located[0] = path.into();
        }
        let mut executable = Executable::command(&located, &copy)?;
        executable.readable.push(copy);
        // An interpreter's own arguments end with its script. A command that is itself a file has none.
        let is_path =
            |(word, located): (&String, &OsString)| *located != **word || Path::new(word).is_absolute();
        let script = words[1..]
            .iter()
            .zip(&located[1..])
            .position(is_path)
            .filter(|&at| !DATA.contains(&extension(&words[at + 1]).as_str()));
        Ok((executable, script.filter(|_| !is_declared).map_or(0, |at| at + 1)))
    }

    /// A word that names a file as its path, since a program runs in a folder of its own.
    fn located(&self, word: &str) -> Result<OsString> {
        let (files, inside) = (&self.assignment.files, word.trim_start_matches("./").trim_end_matches('/'));
        let is_declared =
            files.contains_key(inside) || files.keys().any(|path| path.starts_with(&format!("{inside}/")));
        Ok(match &self.assignment.folder {
            // A bare word such as `part1` is no path, even if a file has that name.
            _ if is_declared && word.contains(['.', '/']) => self.copy()?.join(inside).into(),
            Some(folder) if self.assignment.outside_files.contains_key(word) => folder.join(word).into(),
            _ => word.into(),
        })
    }

    fn copy(&self) -> Result<PathBuf> {
        self.copy.get((), || {
            let folder = self.loader.sandbox.folder()?.keep();
            for (path, bytes) in &self.assignment.files {
                write_file(&folder.join(path), bytes)?;
                make_executable(&folder.join(path))?;
            }
            Ok(folder)
        })
    }
}

impl AuthorProgram<'_> {
    pub fn job(&self, stdin: &[u8]) -> Job {
        self.executable.job(stdin, LIMITS)
    }

    pub fn output(&self, invocation: &Invocation) -> Result<Vec<u8>> {
        let mut job = self.job(&invocation.stdin);
        job.args.extend(invocation.args.iter().map(Into::into));
        let observed = self.sandbox.run(&job)?;
        ensure!(observed.ending == Ending::Exited(0), self.failure(&observed));
        Ok(without_crlf(&observed.stdout))
    }

    /// Its own words are the cause, apart from ours, so that they can be kept from a student.
    pub fn failure(&self, run: &Observation) -> anyhow::Error {
        let how = match run.ending {
            Ending::Exited(status) => format!("ended with exit status {status}"),
            Ending::Signalled(signal) => format!("crashed with signal {signal}"),
            Ending::CpuLimit | Ending::WallLimit => format!("did not finish in {} s", LIMITS.cpu.as_secs()),
            Ending::MemoryLimit | Ending::OutputLimit | Ending::FileLimit => {
                "went past a limit on memory or output".into()
            }
        };
        let what = format!(
            "the {} {how}{}",
            self.job,
            run.host_fault.as_ref().map(|fault| format!(", and {fault}")).unwrap_or_default()
        );
        match excerpt(&run.stderr, 600).trim() {
            "" => anyhow!(what),
            said => anyhow!("{said}").context(what),
        }
    }
}
