//! Finding a compiler, proving that it works, and running it in the sandbox.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};

use super::source::Language;
use crate::cache::Key;
use crate::host::Host;
use crate::os::{Ending, Limits, Role, Run};
use crate::program::Program;
use crate::text::excerpt;

/// For compiling what is ours. A student's source gets the assignment's limits.
pub const OWN_LIMITS: Limits = Limits {
    cpu: Duration::from_secs(120),
    wall: Duration::from_secs(240),
    memory_bytes: 4 << 30,
    output_bytes: 8 << 20,
    file_bytes: 512 << 20,
};

/// Fastest first, with the executable that each needs.
const LINKERS: [(&str, &str); 3] = [("mold", "ld.mold"), ("lld", "ld.lld"), ("gold", "ld.gold")];

#[derive(Debug)]
pub struct Compiler {
    program: Program,
    language: Language,
    /// The first line of `--version`.
    pub version: String,
    /// Changes whenever the compiler does.
    pub identity: String,
    /// The flags for the fastest way to link that works here.
    pub fast_link: Vec<String>,
}

impl Compiler {
    pub fn find(host: &Host, language: Language) -> Result<Self> {
        let mut program = Program::command(&command(language)?, Path::new("."))?;
        program.role = Role::Compiler;
        let file = fs::metadata(&program.path)?;
        let linkers = LINKERS.map(|(_, executable)| which::which(executable).is_ok());
        let mut compiler = Self {
            program,
            language,
            version: String::new(),
            identity: String::new(),
            fast_link: Vec::new(),
        };

        let run = compiler.run(host, host.runner.folder()?.path(), &["--version".into()], &[], OWN_LIMITS)?;
        let version = String::from_utf8_lossy(&run.stdout);
        compiler.version = version.lines().next().unwrap_or_default().to_owned();
        let Program { path, args, .. } = &compiler.program;
        compiler.identity = format!("{path:?} {args:?} {} {:?} {version}", file.len(), file.modified().ok());

        let key = Key::new("linker").and(&compiler.identity).and(format!("{linkers:?} {language:?}"));
        compiler.fast_link = match host.cache.get(&key) {
            Some(flags) => flags,
            None => {
                let flags = compiler.fastest_link(host, linkers)?;
                host.cache.put(&key, &flags)?;
                flags
            }
        };
        Ok(compiler)
    }

    pub fn path(&self) -> &Path {
        &self.program.path
    }

    fn fastest_link(&self, host: &Host, installed: [bool; 3]) -> Result<Vec<String>> {
        let linkers = LINKERS.iter().zip(installed).filter(|(_, installed)| *installed);
        let choices = linkers.map(|((name, _), _)| vec![format!("-fuse-ld={name}")]).chain([Vec::new()]);
        // A static program starts in half the time, which matters more than the linker.
        for mut flags in choices.filter(|_| cfg!(target_os = "linux")) {
            flags.extend(["-static", "-s"].map(str::to_owned));
            // gcc would have the linker load its plug-in for link-time optimisation, which is not in use.
            flags.extend((!self.version.contains("clang")).then(|| "-fno-use-linker-plugin".to_owned()));
            if self.prove(host, &flags).is_ok() {
                return Ok(flags);
            }
        }
        self.prove(host, &[]).map(|()| Vec::new())
    }

    /// Builds and runs a right program, so that a broken compiler or flag is never blamed on a student.
    pub fn prove(&self, host: &Host, flags: &[String]) -> Result<()> {
        let (name, text) = match self.language {
            Language::C => ("proof.c", "#include <stdio.h>\nint main(void) { return puts(\"\") < 0; }\n"),
            Language::Cxx => {
                ("proof.cpp", "#include <new>\nint main() { try { throw 0; } catch (int n) { return n; } }\n")
            }
        };
        let folder = host.runner.folder()?;
        fs::write(folder.path().join(name), text)?;
        let output = format!("proof{}", std::env::consts::EXE_SUFFIX);
        let args: Vec<OsString> = [name, "-o", &output]
            .into_iter()
            .chain(flags.iter().map(String::as_str))
            .map(Into::into)
            .collect();
        let mut run = self.run(host, folder.path(), &args, &[], OWN_LIMITS)?;
        if run.ending == Ending::Exited(0) {
            let path = folder.path().join(output);
            crate::os::make_executable(&path)
                .with_context(|| format!("{} made no program", self.path().display()))?;
            run = host.runner.run(&Program::at(path, Role::Program).job(
                b"",
                OWN_LIMITS,
                &host.options.allow_read,
            ))?;
        }
        if run.ending != Ending::Exited(0) {
            bail!(
                "{} cannot build a right program (if it is installed outside the system's folders, name its \
                 folder with --allow-read): {}",
                self.path().display(),
                excerpt(&run.stderr, 600).trim()
            );
        }
        Ok(())
    }

    pub fn run(
        &self,
        host: &Host,
        folder: &Path,
        args: &[OsString],
        readable: &[PathBuf],
        limits: Limits,
    ) -> Result<Run> {
        let mut job = self.program.job(b"", limits, &[&host.options.allow_read, readable].concat());
        job.args.extend_from_slice(args);
        // Its messages are read in English, and a compiler cache would want the home folder.
        job.env.extend([("LC_ALL".to_owned(), "C".into()), ("CCACHE_DISABLE".to_owned(), "1".into())]);
        job.folder = Some(folder.to_owned());
        let run = host.runner.run(&job)?;
        if run.ending == Ending::WallLimit { host.runner.run_alone(&job) } else { Ok(run) }
    }
}

fn command(language: Language) -> Result<Vec<OsString>> {
    let (variable, name, usual) = match language {
        Language::C => ("CC", "C", ["gcc", "clang", "cc"]),
        Language::Cxx => ("CXX", "C++", ["g++", "clang++", "c++"]),
    };
    let missing = |cause: String| {
        anyhow!(
            "{cause}. Install g++ or clang++ (Debian, Ubuntu: `sudo apt install g++`; Fedora: `sudo dnf install \
             gcc-c++`; macOS: `xcode-select --install`; Windows: MinGW-w64), or set {variable} to a compiler"
        )
    };
    let chosen = std::env::var(variable).unwrap_or_default();
    if chosen.trim().is_empty() {
        let found = usual.into_iter().find(|name| which::which(name).is_ok());
        return Ok(vec![found.ok_or_else(|| missing(format!("no {name} compiler was found")))?.into()]);
    }
    // It may be a path with spaces, or a command with flags.
    let words = if which::which(&chosen).is_ok() {
        vec![chosen.clone()]
    } else {
        shlex::split(&chosen).unwrap_or_default()
    };
    if words.first().is_none_or(|word| which::which(word).is_err()) {
        return Err(missing(format!("{variable} is `{chosen}`, but there is no such compiler")));
    }
    Ok(words.into_iter().map(Into::into).collect())
}
