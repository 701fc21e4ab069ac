//! From a C or C++ source to a program, by way of the cache.

use std::path::PathBuf;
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
use crate::languages::c::compiler::{SANITIZER_BYTES, with_sanitizer};
use crate::languages::c::flags::Flags;
use crate::languages::c::{harness, unset};
use crate::languages::source::Source;
use crate::languages::toolchain::{Build, BuildEnvironment, Inspector, Retry, Toolchain, Variant};
use crate::model::{Clue, Start, Verdict};
use crate::sandbox::{Executable, Forking, Role, make_executable};
use crate::support::cache::{Checked, Key};
use crate::support::paths::file_name;
use crate::support::sync::TryMemo;

const EXECUTABLE: &str = "exe";
/// Visual Studio's `RAND_MAX` is 32767, and right programs rely on it.
const NARROW_RAND: &str = "narrow-rand";
/// A function that lacks its `return` often works there.
const UNOPTIMISED: &str = "unoptimised";
/// Zeroing a large local array takes time and memory that the program never asked for.
const UNZEROED: &str = "unzeroed";

#[derive(Clone, Copy, Debug, Default)]
pub struct Flavour {
    pub fake_clock: bool,
    pub narrow_rand: bool,
    pub sanitized: bool,
    pub unoptimised: bool,
    pub unzeroed: bool,
    pub harness: bool,
    pub trial: bool,
    pub unbuffered: bool,
    pub settled: bool,
    /// It is only checked, and no program comes of it.
    pub library: bool,
}

impl Flavour {
    fn of(variant: Variant) -> Self {
        Self {
            // Elsewhere a program's calls for the time cannot be taken over at link time.
            fake_clock: variant.fake_clock && cfg!(target_os = "linux"),
            narrow_rand: variant.retry == Some(NARROW_RAND),
            sanitized: false,
            harness: false,
            trial: variant.is_trial,
            unbuffered: variant.unbuffered,
            settled: variant.is_settled,
            library: variant.as_library,
            unoptimised: variant.retry == Some(UNOPTIMISED) || variant.is_trial,
            unzeroed: variant.retry == Some(UNZEROED),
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
    pub serves: bool,
    pub has_large_frame: bool,
    pub may_read_unset: bool,
    pub error_lines: Vec<(String, usize)>,
    pub program: Option<Checked>,
}

pub struct CToolchain<'a> {
    pub environment: BuildEnvironment<'a>,
    pub compiler: Compiler<'a>,
    pub flags: Flags,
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
        let chosen =
            environment.settings.text(if dialect == Dialect::C { "c_compiler" } else { "cxx_compiler" });
        let compiler = Compiler::find(
            environment.sandbox,
            environment.cache,
            dialect,
            chosen.map(|name| (name, environment.folder)),
        )?;
        let authors = environment.settings.list(key).unwrap_or_else(|| vec![standard.into()]);
        Ok(Self {
            environment,
            flags: Flags::new(&compiler, environment.cache, authors)?,
            compiler,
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
        let BuildEnvironment { sandbox, cache, settings, limits, fast_paths, .. } = self.environment;
        let limits = (limits.compile_seconds, limits.compile_memory_mib, self.compiler.dialect);
        let key = Key::new("build")
            .and_all([&self.compiler.identity, &settings.identity(), &sandbox.identity()])
            .and(format!("{limits:?} {flavour:?} {:?} {fast_paths}", source.helpers))
            .and_all(
                source
                    .files
                    .iter()
                    .chain(&*source.supplied)
                    .flat_map(|file| [file_name(&file.path).as_bytes(), &file.bytes]),
            );

        let executable = |path: PathBuf, serves: bool| {
            let plain = match flavour.sanitized {
                true => Executable {
                    extra_memory_bytes: SANITIZER_BYTES,
                    ..Executable::at(path, Role::Sanitized)
                },
                false if self.flags.has_sanitizer() => with_sanitizer(path),
                false => Executable::at(
                    path,
                    if self.unit(source).has_threads() { Role::Command } else { Role::Program },
                ),
            };
            let forking = if serves { Forking::WithoutArguments } else { Forking::Never };
            Executable { has_fake_clock: flavour.fake_clock, forking, ..plain }
        };
        let stored = |findings: Findings| {
            let path = findings.program.as_ref().map(|program| cache.checked_path(program));
            path.iter().try_for_each(|path| make_executable(path))?;
            Ok((executable(path.unwrap_or_default(), findings.serves), findings))
        };
        let is_whole =
            |findings: &Findings| findings.program.as_ref().is_none_or(|program| cache.is_whole(program));
        if let Some(findings) = cache.get(&key).filter(is_whole) {
            return stored(findings);
        }
        let folder = sandbox.folder()?;
        let compilation =
            Compilation { toolchain: self, source: self.unit(source), flavour, folder: folder.path() };
        let (mut findings, path) = (compilation.run()?, compilation.output());
        if findings.error.is_none() && !flavour.library {
            make_executable(&path)?;
            if !cache.has_room() {
                return Ok((
                    Executable { _folder: Some(Arc::new(folder)), ..executable(path, findings.serves) },
                    findings,
                ));
            }
            findings.program = Some(cache.put_checked(&path, EXECUTABLE)?);
        }
        cache.put(&key, &findings)?;
        stored(findings)
    }
}

impl CToolchain<'_> {
    fn harnessed(
        &self,
        source: &Source,
        starts: &[Start],
        flavour: Flavour,
    ) -> Result<Vec<Result<Executable, String>>> {
        harness::build(self.unit(source), starts, &|whole, is_harness| {
            let (executable, findings) =
                self.compile(whole, Flavour { harness: is_harness, library: false, ..flavour })?;
            Ok(findings.error.map_or(Ok(executable), Err))
        })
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
        let (mut executable, mut findings) = self.compile(source, flavour)?;
        if findings.error.is_some() && self.flags.may_refuse_when_optimised() && !flavour.unoptimised {
            (executable, findings) = self.compile(source, Flavour { unoptimised: true, ..flavour })?;
        }
        let used = source
            .helpers
            .first()
            .filter(|_| !findings.linked_helpers && !flavour.library)
            .map_or(source.files.len(), |&first| first);
        let files = source.files[..used].iter().map(|file| file.path.clone()).collect();
        let mut build = Build::new(findings.error.map_or(Ok(executable), Err), files);

        let narrow = flavour.narrow_rand.then(|| "its 15-bit rand() with RAND_MAX 32767".to_owned());
        let bridged: Vec<_> = findings.bridged.into_iter().chain(narrow).collect();
        if !bridged.is_empty() {
            build.notes.push(format!("Bridged from Visual Studio, so that it builds here as it does there, at no cost in marks: {}.", bridged.join(", ")));
        }
        build.error_lines = findings.error_lines;
        build.is_suspect = findings.may_read_unset;
        if let Some(place) = findings.missing_return {
            let doubt =
                format!("A function can end without a `return` ({place}). What it then gives is luck");
            build.doubts.push(format!("{doubt}, so that may be why this part fails."));
            build.notes.extend(
                flavour.unoptimised.then(|| {
                    format!("{doubt}. The program does better unoptimised, so that build was marked.")
                }),
            );
            build.retries.push(Retry { id: UNOPTIMISED, may_mend: |verdict| verdict != Verdict::RuleBroken });
        }
        if findings.has_large_frame {
            build.retries.push(Retry {
                id: UNZEROED,
                may_mend: |verdict| matches!(verdict, Verdict::TimeLimit | Verdict::MemoryLimit),
            });
        }
        if self.visual_studio && self.unit(source).mentions(&["rand"]) {
            build.retries.push(Retry { id: NARROW_RAND, may_mend: |verdict| verdict != Verdict::RuleBroken });
        }
        Ok(build)
    }

    fn harness(
        &self,
        source: &Source,
        starts: &[Start],
        variant: Variant,
    ) -> Result<Vec<Result<Executable, String>>> {
        self.harnessed(source, starts, Flavour::of(variant))
    }

    fn inspectors(
        &self,
        source: &Source,
        starts: &[Start],
        variant: Variant,
    ) -> Result<Vec<Option<Arc<dyn Inspector>>>> {
        if self.compiler.is_zig {
            return Ok(vec![None; starts.len()]);
        }
        let (flavour, dialect) = (Flavour { sanitized: true, ..Flavour::of(variant) }, self.compiler.dialect);
        let (marked, mut spots) = unset::marked(source, dialect);
        let mut built = self.harnessed(&marked, starts, flavour)?;
        // Macros can hide what a declaration is, and then the marked source may not compile.
        if built.iter().all(Result::is_err) {
            (built, spots) = (self.harnessed(source, starts, flavour)?, Vec::new());
        }
        let inspector = |executable| {
            Arc::new(Sanitized { executable, source: source.clone(), dialect, spots: spots.clone() }) as _
        };
        Ok(built.into_iter().map(|built| built.ok().map(inspector)).collect())
    }

    fn telling_warnings(&self, _: &Source) -> &'static [&'static str] {
        &[
            "-Wformat",
            "-Wempty-body",
            "-Wmisleading-indentation",
            "-Wimplicit-fallthrough",
            "-Wreturn-type",
            "-Wunused-value",
            "-Waddress",
            "-Wtype-limits",
            "-Wtautological-compare",
            "-Wsequence-point",
        ]
    }

    fn warnings(&self, source: &Source, flags: Option<&[String]>) -> Result<Vec<Clue>> {
        let (folder, flavour) =
            (self.environment.sandbox.folder()?, Flavour { library: true, ..Flavour::default() });
        let is_bridged = self.visual_studio && !self.compile(source, flavour)?.1.bridged.is_empty();
        let compilation =
            Compilation { toolchain: self, source: self.unit(source), flavour, folder: folder.path() };
        compilation.warnings(flags.unwrap_or(&["-Wall".into(), "-Wextra".into()]), is_bridged)
    }
}
