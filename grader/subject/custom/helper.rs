//! An assignment's own programs: its reference, checker and generators. They run in the sandbox too.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};

use crate::assignment::Assignment;
use crate::assignment::values::Words;
use crate::build::{self, OWN_LIMITS, Source, Variant};
use crate::files::extension;
use crate::host::Host;
use crate::os::{Ending, Job, Limits, Run};
use crate::program::Program;
use crate::submission::File;
use crate::submission::kind::{HEADER_EXTENSIONS, SOURCE_EXTENSIONS};
use crate::text::excerpt;

const LIMITS: Limits = Limits {
    cpu: Duration::from_secs(60),
    wall: Duration::from_secs(60),
    output_bytes: 64 << 20,
    ..OWN_LIMITS
};

pub struct Helper<'a> {
    pub host: &'a Host,
    /// `reference`, `checker` or `generator`.
    job: &'static str,
    pub program: Program,
}

impl<'a> Helper<'a> {
    pub fn prepare(
        host: &'a Host,
        assignment: &Assignment,
        job: &'static str,
        Words(words): &Words,
    ) -> Result<Self> {
        let folder = assignment.folder.as_deref().unwrap_or(Path::new("."));
        let mut program = if SOURCE_EXTENSIONS.contains(&extension(&words[0]).as_str()) {
            let file = |(path, bytes): (&String, &Vec<u8>)| File { path: path.clone(), bytes: bytes.clone() };
            let main = assignment.files.get_key_value(words[0].trim_start_matches("./")).map(file);
            let main = main.with_context(|| {
                format!("the {job} {} must be beside assignment.toml or in programs/", words[0])
            })?;
            let headers: Vec<_> = assignment
                .files
                .iter()
                .filter(|(path, _)| HEADER_EXTENSIONS.contains(&extension(path).as_str()))
                .map(file)
                .collect();
            let built =
                build::build(host, &assignment.config, &Source::gather(&main, &headers), Variant::default())?;
            let program = built.program.ok_or_else(|| {
                anyhow!("the {job} does not compile: {}", built.findings.error.unwrap_or_default())
            })?;
            Program { args: words[1..].iter().map(Into::into).collect(), ..program }
        } else {
            let mut words: Vec<OsString> = words.iter().map(Into::into).collect();
            if folder.join(&words[0]).is_file() {
                words[0] = folder.join(&words[0]).into();
            }
            Program::command(&words, folder).with_context(|| format!("the {job}"))?
        };
        program.readable.push(folder.to_owned());
        Ok(Self { host, job, program })
    }

    pub fn job(&self, stdin: &[u8]) -> Job {
        self.program.job(stdin, LIMITS, &self.host.options.allow_read)
    }

    /// What it prints when it is given `more` arguments.
    pub fn text(&self, more: &[OsString], stdin: &str) -> Result<String> {
        let mut job = self.job(stdin.as_bytes());
        job.args.extend_from_slice(more);
        let run = self.host.runner.run(&job)?;
        ensure!(run.ending == Ending::Exited(0), self.failure(&run));
        Ok(String::from_utf8_lossy(&run.stdout).replace("\r\n", "\n"))
    }

    /// Its own words are the cause, apart from ours, so that they can be kept from a student.
    pub fn failure(&self, run: &Run) -> anyhow::Error {
        let how = match run.ending {
            Ending::Exited(status) => format!("ended with exit status {status}"),
            Ending::Signalled(signal) => format!("crashed with signal {signal}"),
            Ending::CpuLimit | Ending::WallLimit => format!("did not finish in {} s", LIMITS.cpu.as_secs()),
            Ending::MemoryLimit | Ending::OutputLimit | Ending::FileLimit => {
                "went past a limit on memory or output".into()
            }
        };
        let what = format!("the {} {how}", self.job);
        match excerpt(&run.stderr, 600).trim() {
            "" => anyhow!(what),
            said => anyhow!("{said}").context(what),
        }
    }
}
