//! The attempts that make up one build: as it is, then bridged; alone, then with its helper files;
//! by the fast paths, then plainly.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::diagnostics;
use super::includes::Includes;
use super::input::CompilerInput;
use super::link::Linking;
use super::source::Unit;
use super::toolchain::{CToolchain, Findings, Flavour};
use crate::languages::is_companion;
use crate::languages::toolchain::OWN_LIMITS;
use crate::model::values::bytes;
use crate::model::{Clue, Ending};
use crate::sandbox::Limits;
use crate::support::paths::{extension, file_name, write_file};
use crate::support::text::{decode, excerpt};

const NARROW_RAND_MAX: &str = "#include <stdlib.h>\n#undef RAND_MAX\n#define RAND_MAX 32767\n";
const FILL: &str = include_str!("runtime/fill.h");
const MAX_OUTPUT_BYTES: u64 = 128 << 20;

enum Outcome {
    Built(Findings),
    /// An error in the source, which other linking would not mend.
    Rejected(String, Vec<(String, usize)>),
    /// The compiler's messages.
    NotLinked(String),
    OverLimit(String),
}

pub struct Compilation<'a, 't> {
    pub toolchain: &'a CToolchain<'t>,
    pub source: Unit<'a>,
    pub flavour: Flavour,
    pub folder: &'a Path,
}

impl Compilation<'_, '_> {
    pub fn output(&self) -> PathBuf {
        self.folder.join("program.exe")
    }

    pub fn run(&self) -> Result<Findings> {
        let (compiler, flags) = (&self.toolchain.compiler, self.toolchain.flags.of(self.flavour));
        // Building its libraries for these flags must not count against a student's time.
        if compiler.is_zig {
            self.prove(&flags)?;
        }
        let fast = self.toolchain.environment.fast_paths && !compiler.is_zig;
        let (mut input, mut outcome) = self.compile_somehow(fast)?;
        // Only a plain build may fail a student: a damaged header can put errors on any line.
        if fast && !self.flavour.trial && matches!(outcome, Outcome::Rejected(..)) {
            (input, outcome) = self.compile_somehow(false)?;
        }
        let error = match outcome {
            Outcome::Built(findings) => {
                return Ok(Findings { bridged: input.bridged.into_iter().collect(), ..findings });
            }
            Outcome::Rejected(error, error_lines) if self.flavour.trial => {
                return Ok(Findings { error: Some(error), error_lines, ..Findings::default() });
            }
            Outcome::Rejected(error, _) | Outcome::OverLimit(error) => error,
            Outcome::NotLinked(messages) => {
                diagnostics::link_error(&messages, &self.source).unwrap_or_else(|| {
                    let telling = messages.lines().find(|line| line.to_lowercase().contains("error"));
                    diagnostics::plain(telling.unwrap_or(&messages), &self.source)
                })
            }
        };
        // Before the student is blamed, the compiler must show that it takes these flags at all.
        self.prove(&flags)?;
        Ok(Findings { error: Some(error), ..Findings::default() })
    }

    fn prove(&self, flags: &[String]) -> Result<()> {
        self.toolchain.proofs.get(flags.to_vec(), || {
            self.toolchain.compiler.prove_library(flags)?;
            self.toolchain
                .compiler
                .prove(if self.flavour.sanitized { &[] } else { flags }, &Linking::default())
        })
    }

    fn compile_somehow(&self, fast: bool) -> Result<(CompilerInput, Outcome)> {
        let input = CompilerInput::first(&self.source, self.toolchain.visual_studio);
        let outcome = self.link_somehow(&input, fast)?;
        let failed = matches!(outcome, Outcome::Rejected(..) | Outcome::NotLinked(_));
        if failed && self.toolchain.visual_studio && input.prelude.is_none() {
            let bridged = input.clone().bridge(self.source.dialect);
            if bridged.files != input.files || bridged.prelude != Some(String::new()) {
                return self.link_somehow(&bridged, fast).map(|outcome| (bridged, outcome));
            }
        }
        Ok((input, outcome))
    }

    fn write(&self, input: &CompilerInput) -> Result<()> {
        for (index, text) in input.files.iter().enumerate() {
            fs::write(self.folder.join(self.source.build_name(index)), text)?;
        }
        let supplied_headers = self.source.supplied.iter().filter(|file| is_companion(&file.path));
        // For `#include <name.h>`.
        supplied_headers.into_iter().try_for_each(|file| {
            write_file(&self.folder.join("supplied").join(file_name(&file.path)), &file.bytes)
        })
    }

    pub fn warnings(&self, wanted: &[String], is_bridged: bool) -> Result<Vec<Clue>> {
        let (toolchain, source) = (self.toolchain, &self.source);
        let input = CompilerInput::first(source, toolchain.visual_studio);
        let input = if is_bridged && input.prelude.is_none() { input.bridge(source.dialect) } else { input };
        self.write(&input)?;
        fs::write(self.folder.join("prelude.h"), input.prelude.unwrap_or_default())?;
        let mut warnings = Vec::new();
        for index in [0].iter().chain(&source.helpers).filter(|&&index| source.is_own(&source.files[index])) {
            let own = ["-isystem", "supplied", "-include", "prelude.h", "-S", &source.build_name(*index)]
                .map(str::to_owned);
            let args: Vec<OsString> =
                toolchain.flags.for_warnings(wanted).into_iter().chain(own).map(Into::into).collect();
            let run = toolchain.compiler.run(self.folder, &args, &[], self.limits())?;
            let messages = String::from_utf8_lossy(&run.stderr);
            let is_students = diagnostics::first_error(&messages, source).is_some();
            ensure!(
                run.ending == Ending::Exited(0) || is_students,
                "the compiler failed: {}",
                excerpt(&run.stderr, 400).trim()
            );
            warnings.extend(diagnostics::warnings(&messages, source));
        }
        Ok(warnings)
    }

    fn link_somehow(&self, input: &CompilerInput, fast: bool) -> Result<Outcome> {
        self.write(input)?;
        // A harness nearly always needs the helpers, but one that does not compile must not be in its way.
        if self.flavour.harness
            && !self.source.helpers.is_empty()
            && let built @ Outcome::Built(_) = self.attempt(input, fast, true)?
        {
            return Ok(built);
        }
        let mut outcome = self.attempt(input, fast, false)?;
        if fast && matches!(outcome, Outcome::NotLinked(_) | Outcome::OverLimit(_)) {
            outcome = self.attempt(input, false, false)?;
        }
        if matches!(outcome, Outcome::NotLinked(_)) && !self.source.helpers.is_empty() {
            outcome = self.attempt(input, false, true)?;
        }
        Ok(outcome)
    }

    fn attempt(&self, input: &CompilerInput, fast: bool, with_helpers: bool) -> Result<Outcome> {
        let (toolchain, source) = (self.toolchain, &self.source);
        // Libraries must follow the files that need them.
        let (libraries, flags): (Vec<_>, Vec<_>) =
            self.toolchain.flags.of(self.flavour).into_iter().partition(|flag| flag.starts_with("-l"));
        let mut args: Vec<OsString> = flags.iter().map(Into::into).collect();
        let linker = toolchain.linker(&flags, self.flavour);
        // Before glibc 2.34, a static program with threads crashes.
        let has_threads = source.has_threads();
        let includes =
            if fast && !self.flavour.settled { input.includes(source.dialect) } else { Includes::default() };
        let has_sanitizer = self.flavour.sanitized || toolchain.flags.has_sanitizer();
        let linking = if fast && !has_threads && !has_sanitizer { linker.fast() } else { linker.plain() }?;
        let mut readable = linking.objects.clone();

        // clang refuses a header that was precompiled for the other way of linking.
        let header_flags =
            [flags.clone(), Vec::from_iter(linking.is_static().then(|| "-static".into()))].concat();
        if let Some(header) =
            toolchain.headers.get(toolchain.environment.cache, &toolchain.compiler, &header_flags, includes)
        {
            args.extend(["-include".into(), header.clone().into()]);
            readable.extend([header.with_extension("h.gch"), header]);
        }
        args.extend(
            ["-isystem", "supplied"].into_iter().filter(|_| !source.supplied.is_empty()).map(Into::into),
        );
        if self.flavour.trial {
            // Only so much of what the compiler says is kept.
            let terse = if toolchain.compiler.is_clang() {
                ["-fno-caret-diagnostics", "-ferror-limit=0"]
            } else {
                ["-fno-diagnostics-show-caret", "-fmax-errors=0"]
            };
            args.extend(terse.map(Into::into));
        }
        let narrow = if self.flavour.narrow_rand { NARROW_RAND_MAX } else { "" };
        let prelude = [
            input.prelude.as_deref().unwrap_or_default(),
            narrow,
            if self.flavour.sanitized { FILL } else { "" },
        ]
        .concat();
        if !prelude.is_empty() {
            fs::write(self.folder.join("prelude.h"), prelude)?;
            args.extend(["-include".into(), "prelude.h".into()]);
        }
        let helpers = source.helpers.iter().filter(|_| with_helpers);
        args.extend([&0].into_iter().chain(helpers).map(|&index| source.build_name(index).into()));
        if self.flavour.library {
            args.extend(toolchain.compiler.check_only().iter().map(Into::into));
        } else {
            let archives =
                source.supplied.iter().filter(|file| ["a", "o"].contains(&extension(&file.path).as_str()));
            for (index, file) in archives.enumerate() {
                let name = format!("supplied{index}.{}", extension(&file.path));
                fs::write(self.folder.join(&name), &file.bytes)?;
                args.push(name.into());
            }
            args.extend(linking.args());
        }
        let linked = libraries
            .iter()
            .map(String::as_str)
            .chain(["-lm", "-o", "program.exe"])
            .chain(has_threads.then_some("-lpthread"));
        args.extend(linked.filter(|_| !self.flavour.library).map(Into::into));

        let run = toolchain.compiler.run(self.folder, &args, &readable, self.limits())?;
        let messages = String::from_utf8_lossy(&run.stderr);
        if run.ending == Ending::Exited(0) {
            let missing_return = diagnostics::missing_return(&messages, source);
            return Ok(Outcome::Built(Findings {
                missing_return,
                has_large_frame: messages.contains("[-Wframe-larger-than") || messages.contains("[-Wvla"),
                may_read_unset: messages.contains("uninitialized]"),
                linked_helpers: with_helpers,
                serves: linking.serves,
                ..Findings::default()
            }));
        }
        if let Some(fault) = run.host_fault {
            bail!("the compiler failed, and {fault}");
        }
        if let Some(limit) = self.limit_reached(run.ending, &messages) {
            return Ok(Outcome::OverLimit(limit));
        }
        // A source can make the compiler say anything, but it says the same when it writes no file.
        let is_forged = |sign: &str| -> Result<bool> {
            let is_quoted = source.files.iter().any(|file| decode(&file.bytes).contains(sign));
            let args = [&args[..], &["-fsyntax-only".into()]].concat();
            let again = toolchain.compiler.run(self.folder, &args, &readable, self.limits())?;
            let again = String::from_utf8_lossy(&again.stderr);
            Ok(is_quoted
                || again.contains(sign)
                    && diagnostics::first_error(&again, source).is_some_and(|error| error.contains(sign)))
        };
        let is_machines = diagnostics::machine_fault(&messages)
            .map_or(Ok(false), |sign| is_forged(sign).map(|forged| !forged))?;
        ensure!(
            !is_machines && !matches!(run.ending, Ending::Signalled(_)),
            "the compiler failed: {}",
            excerpt(&run.stderr, 400).trim()
        );
        Ok(match diagnostics::first_error(&messages, source) {
            Some(error) => Outcome::Rejected(error, diagnostics::error_lines(&messages, source)),
            None => Outcome::NotLinked(messages.into()),
        })
    }

    fn limits(&self) -> Limits {
        let (cpu, memory) = (
            self.toolchain.environment.limits.compile_seconds.duration(),
            self.toolchain.environment.limits.compile_memory_mib.0,
        );
        Limits { cpu, wall: cpu * 2, memory_bytes: bytes(memory), file_bytes: MAX_OUTPUT_BYTES, ..OWN_LIMITS }
    }

    fn limit_reached(&self, ending: Ending, messages: &str) -> Option<String> {
        let limits = self.toolchain.environment.limits;
        let says = |signs: &[&str]| signs.iter().any(|sign| messages.contains(sign));
        let need = if matches!(ending, Ending::CpuLimit | Ending::WallLimit) {
            format!("more than {} s, its time limit", limits.compile_seconds.0)
        } else if ending == Ending::MemoryLimit
            || says(&["out of memory allocating", "virtual memory exhausted"])
        {
            format!("more than {} MiB, its memory limit", limits.compile_memory_mib.0)
        } else if ending == Ending::FileLimit || says(&["File size limit exceeded"]) {
            format!("more than {} MiB for the program's file", MAX_OUTPUT_BYTES >> 20)
        } else {
            return None;
        };
        Some(format!(
            "the compiler needed {need}. Look for a huge initialised array, or a template or macro that keeps expanding."
        ))
    }
}
