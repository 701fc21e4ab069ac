//! From a C or C++ source to a program, by way of the cache.

use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Dialect;
use super::compile::Compilation;
use super::compiler::Compiler;
use super::headers::Headers;
use super::input::CompilerInput;
use super::inspector::Sanitized;
use super::link::{LinkMode, Linker, Runtimes};
use super::source::Unit;
use crate::languages::source::Source;
use crate::languages::toolchain::{Build, BuildEnvironment, Inspector, Retry, Toolchain, Variant};
use crate::model::Verdict;
use crate::sandbox::{Executable, Role, make_executable};
use crate::support::cache::Key;
use crate::support::paths::file_name;
use crate::support::sync::TryMemo;

const EXECUTABLE: &str = "exe";
/// Visual Studio's `RAND_MAX` is 32767, and right programs rely on it.
const NARROW_RAND: &str = "narrow-rand";

#[derive(Clone, Copy, Debug, Default)]
pub struct Flavour {
    pub fake_clock: bool,
    pub narrow_rand: bool,
    pub sanitized: bool,
}

impl Flavour {
    fn of(variant: Variant) -> Self {
        Self {
            // Elsewhere a program's calls for the time cannot be taken over at link time.
            fake_clock: variant.fake_clock && cfg!(target_os = "linux"),
            narrow_rand: variant.retry == Some(NARROW_RAND),
            sanitized: false,
        }
    }
}

/// What a build found out, beside the program itself.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Findings {
    /// Why it does not compile.
    pub error: Option<String>,
    pub bridged: Vec<String>,
    pub missing_return: Option<String>,
    pub linked_helpers: bool,
    /// The program's size, to notice one that a crash cut short.
    pub bytes: u64,
}

pub struct CToolchain<'a> {
    pub environment: BuildEnvironment<'a>,
    pub compiler: Compiler<'a>,
    /// The author's.
    pub flags: Vec<String>,
    pub visual_studio: bool,
    /// By flags.
    pub proofs: TryMemo<Vec<String>, ()>,
    pub runtimes: Runtimes,
    pub headers: Headers,
}

impl<'a> CToolchain<'a> {
    pub fn find(dialect: Dialect, environment: BuildEnvironment<'a>) -> Result<Self> {
        let (key, standard) =
            if dialect == Dialect::C { ("c_flags", "-std=gnu11") } else { ("cxx_flags", "-std=c++17") };
        Ok(Self {
            environment,
            compiler: Compiler::find(environment.sandbox, environment.cache, dialect)?,
            flags: environment.settings.list(key).unwrap_or_else(|| vec![standard.into()]),
            visual_studio: environment.settings.is_on("visual_studio"),
            proofs: TryMemo::default(),
            runtimes: Runtimes::default(),
            headers: Headers::default(),
        })
    }

    pub fn linker<'l>(&'l self, flags: &'l [String], flavour: Flavour) -> Linker<'l> {
        Linker {
            cache: self.environment.cache,
            runtimes: &self.runtimes,
            compiler: &self.compiler,
            flags,
            flavour,
        }
    }

    fn unit<'s>(&self, source: &'s Source) -> Unit<'s> {
        Unit { source, dialect: self.compiler.dialect }
    }

    /// The executable is there unless the findings have an error.
    fn compile(&self, source: &Source, flavour: Flavour) -> Result<(Executable, Findings)> {
        let BuildEnvironment { sandbox, cache, settings, limits, fast_paths } = self.environment;
        let limits = (limits.compile_seconds, limits.compile_memory_mib, self.compiler.dialect);
        let key = Key::new("build")
            .and_all([&self.compiler.identity, &settings.identity(), &sandbox.identity()])
            .and(format!("{limits:?} {flavour:?} {:?} {fast_paths}", source.helpers))
            .and_all(source.files.iter().flat_map(|file| [file_name(&file.path).as_bytes(), &file.bytes]));

        let role = if flavour.sanitized { Role::Sanitized } else { Role::Program };
        let executable = Executable {
            has_fake_clock: flavour.fake_clock,
            ..Executable::at(cache.path(&key, EXECUTABLE), role)
        };
        let is_whole = |findings: &Findings| {
            findings.error.is_some() || cache.size(&key, EXECUTABLE) == Some(findings.bytes)
        };
        if let Some(findings) = cache.get(&key).filter(is_whole) {
            return Ok((executable, findings));
        }

        let folder = sandbox.folder()?;
        let compilation =
            Compilation { toolchain: self, source: self.unit(source), flavour, folder: folder.path() };
        let (mut findings, path) = (compilation.run()?, compilation.output());
        if findings.error.is_none() {
            make_executable(&path)?;
            if !cache.has_room() {
                return Ok((Executable { path, _folder: Some(Arc::new(folder)), ..executable }, findings));
            }
            findings.bytes = cache.put_file(&key, EXECUTABLE, &path)?;
        }
        cache.put(&key, &findings)?;
        Ok((executable, findings))
    }
}

impl Toolchain for CToolchain<'_> {
    fn identity(&self) -> &str {
        &self.compiler.identity
    }

    fn describe(&self) -> [String; 2] {
        let linking = match self.linker(&[], Flavour::default()).mode() {
            LinkMode::Prelinked(_) => "statically, with prelinked libraries",
            LinkMode::Static => "statically",
            LinkMode::Dynamic => "dynamically",
        };
        [self.compiler.version.clone(), format!("{}, linking {linking}", self.compiler.path().display())]
    }

    fn announce(&self, source: &Source) {
        let unit = self.unit(source);
        self.headers.announce(CompilerInput::first(&unit, self.visual_studio).includes(unit.dialect));
    }

    fn build(&self, source: &Source, variant: Variant) -> Result<Build> {
        let flavour = Flavour::of(variant);
        let (executable, findings) = self.compile(source, flavour)?;
        let used = source
            .helpers
            .first()
            .filter(|_| !findings.linked_helpers)
            .map_or(source.files.len(), |&first| first);
        let files = source.files[..used].iter().map(|file| file.path.clone()).collect();
        let mut build = Build::new(findings.error.map_or(Ok(executable), Err), files);

        let narrow = flavour.narrow_rand.then(|| "its 15-bit rand() with RAND_MAX 32767".to_owned());
        let bridged: Vec<_> = findings.bridged.into_iter().chain(narrow).collect();
        if !bridged.is_empty() {
            build.notes.push(format!("Bridged from Visual Studio: {}.", bridged.join(", ")));
        }
        build.doubts.extend(findings.missing_return.map(|place| format!(
            "A function can end without a `return` ({place}). That often works in a debug build and goes wrong in an optimised one like ours, so it may be why this part fails."
        )));
        if self.visual_studio && self.unit(source).mentions(&["rand"]) {
            build.retries.push(Retry { id: NARROW_RAND, may_mend: |verdict| verdict != Verdict::RuleBroken });
        }
        Ok(build)
    }

    fn inspector(&self, source: &Source, variant: Variant) -> Option<Box<dyn Inspector>> {
        let (executable, findings) =
            self.compile(source, Flavour { sanitized: true, ..Flavour::of(variant) }).ok()?;
        findings
            .error
            .is_none()
            .then(|| Box::new(Sanitized::new(executable, source, self.compiler.dialect)) as _)
    }
}
