//! From a C or C++ source to a program, by way of the cache.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::compile::Compilation;
use super::compiler::{SANITIZER_BYTES, with_sanitizer};
use super::findings::Findings;
use super::flavour::Flavour;
use super::runner::Runner;
use super::tools::Tools;
use super::workspace::{Workspace, files_around};
use crate::languages::source::Source;
use crate::sandbox::{Executable, Forking, Role, make_executable};
use crate::support::cache::Key;

/// The result of a build.
pub struct Program {
    /// It can be run only if the findings have no error.
    pub executable: Executable,
    pub findings: Findings,
    /// The note for the student, if the source was built only as a kindness.
    pub kindness_note: Option<&'static str>,
}

impl Program {
    /// The executable, or why the source does not compile.
    pub fn into_result(self) -> Result<Executable, String> {
        match self.findings.error {
            Some(error) => Err(error),
            None => Ok(self.executable),
        }
    }
}

/// Another build that may succeed where the plain one has failed.
struct Kindness {
    flavour: Flavour,
    note: &'static str,
}

/// One source, and how it is to be built.
#[derive(Clone, Copy)]
pub struct Recipe<'a, 't> {
    pub tools: &'a Tools<'t>,
    pub source: &'a Source,
    pub flavour: Flavour,
    pub runner: Option<&'a Runner>,
}

impl Recipe<'_, '_> {
    /// The plain build, or after its failure a kinder one that succeeds.
    pub fn build_kindly(self) -> Result<Program> {
        let plain = self.build()?;
        let Some(Kindness { flavour, note }) = self.kindness_after(&plain.findings)? else {
            return Ok(plain);
        };
        let mut kinder = Self { flavour, ..self }.build()?;
        if kinder.findings.error.is_some() {
            return Ok(plain);
        }
        kinder.kindness_note = Some(note);
        Ok(kinder)
    }

    fn kindness_after(self, findings: &Findings) -> Result<Option<Kindness>> {
        if findings.error.is_none() {
            return Ok(None);
        }
        let flags = &self.tools.flags;
        let mut flavour = self.flavour;
        if findings.is_unlinked {
            if flags.may_optimise() {
                flavour.optimised = true;
                let note = "Your program links only when it is optimised, so that build was marked. \
                    Look for an `inline` function or a constant that has no definition.";
                return Ok(Some(Kindness { flavour, note }));
            }
        } else if flags.may_choose_standard() && self.tools.has_later_standard()? {
            flavour.compilers_own_standard = true;
            let note = "Your program needs the newest version of the language that this compiler has, \
                so it was built as that.";
            return Ok(Some(Kindness { flavour, note }));
        }
        Ok(None)
    }

    /// Takes the build from the cache, or makes it and puts it there.
    pub fn build(self) -> Result<Program> {
        let cache = self.tools.environment.cache;
        let key = self.key();
        if let Some(findings) = cache.get::<Findings>(&key)
            && findings.program.iter().all(|file| cache.is_whole(file))
        {
            return self.stored_program(findings);
        }

        let folder = self.tools.environment.sandbox.folder()?;
        let workspace = Workspace {
            tools: self.tools,
            unit: self.tools.unit(self.source),
            top: folder.path(),
        };
        let compilation = Compilation {
            workspace,
            flavour: self.flavour,
            runner: self.runner,
        };
        let findings = compilation.run()?;
        let is_program = findings.error.is_none() && !self.flavour.library;
        if is_program && findings.program.is_none() {
            // The cache is full, so the program runs from where it was made. That folder must last as long as it does.
            let path = workspace.output();
            make_executable(&path)?;
            let mut program = self.program_at(path, findings);
            program.executable._folder = Some(Arc::new(folder));
            return Ok(program);
        }
        cache.put(&key, &findings)?;
        self.stored_program(findings)
    }

    /// A key made of everything that could change the build, or what the grader finds out from it.
    fn key(self) -> Key {
        let environment = self.tools.environment;
        let compiler = &self.tools.compiler;
        let source = self.source;
        let runner = self.runner.map(|runner| (&runner.object, runner.libraries));
        let mut key = Key::new("build")
            .and(&compiler.identity)
            .and(environment.settings.identity())
            .and(environment.sandbox.identity())
            .and(format!("{:?}", environment.limits.compile_seconds))
            .and(format!("{:?}", environment.limits.compile_memory_mib))
            .and(format!("{:?} {}", compiler.dialect, environment.fast_paths))
            .and(format!("{:?} {runner:?}", self.flavour))
            .and(format!("{:?}", source.helpers))
            .and_all(source.files.iter().map(|file| source.typed_path(file)))
            .and_all(source.files.iter().map(|file| &file.bytes))
            .and_all(source.supplied.iter().map(|file| &file.bytes));
        for (path, bytes) in files_around(source) {
            key = key.and(path).and(bytes);
        }
        key
    }

    /// The program whose file, if there is one, is in the cache.
    fn stored_program(self, findings: Findings) -> Result<Program> {
        let mut path = PathBuf::new();
        if let Some(file) = &findings.program {
            path = self.tools.environment.cache.checked_path(file);
            make_executable(&path)?;
        }
        Ok(self.program_at(path, findings))
    }

    fn program_at(self, path: PathBuf, findings: Findings) -> Program {
        let mut executable = if self.flavour.sanitized {
            Executable {
                extra_memory_bytes: SANITIZER_BYTES,
                ..Executable::at(path, Role::Sanitized)
            }
        } else if self.tools.flags.has_sanitizer() {
            with_sanitizer(path)
        } else if self.tools.unit(self.source).has_threads() {
            Executable::at(path, Role::Command)
        } else {
            Executable::at(path, Role::Program)
        };
        executable.extras.folder = self.source.folder();
        // A compiler outside the system's folders links a program to its own shared libraries.
        let installation = self.tools.compiler.installation();
        executable.readable.extend_from_slice(installation);
        executable.has_fake_clock = self.flavour.fake_clock;
        executable.forking = if findings.serves {
            Forking::WithoutArguments
        } else {
            Forking::Never
        };
        Program {
            executable,
            findings,
            kindness_note: None,
        }
    }
}
