//! The compiler as it is set up for one assignment, and what its builds share.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::Result;

use super::Dialect;
use super::compiler::Compiler;
use super::flags::{Flags, for_headers, for_libraries};
use super::flavour::Flavour;
use super::header_maker::{HeaderMaker, Instantiation};
use super::headers::Headers;
use super::input::CompilerInput;
use super::link::{Linker, Runtimes};
use super::linking::Linking;
use super::source::Unit;
use crate::languages::source::Source;
use crate::languages::toolchain::BuildEnvironment;
use crate::support::sync::TryMemo;

pub struct Tools<'a> {
    pub environment: BuildEnvironment<'a>,
    pub compiler: Compiler<'a>,
    pub flags: Flags,
    /// Whether the author allows what works only in Visual Studio.
    pub visual_studio: bool,
    pub headers: Headers,
    instantiation: OnceLock<Instantiation>,
    /// The objects of test frameworks, by a digest of their sources.
    pub runners: TryMemo<String, PathBuf>,
    runtimes: Runtimes,
    /// The lists of flags that the compiler has been tried with.
    proofs: TryMemo<Vec<String>, ()>,
    has_later_standard: TryMemo<(), bool>,
}

impl<'a> Tools<'a> {
    pub fn find(dialect: Dialect, environment: BuildEnvironment<'a>) -> Result<Self> {
        let (compiler_key, flags_key) = match dialect {
            Dialect::C => ("c_compiler", "c_flags"),
            Dialect::Cxx => ("cxx_compiler", "cxx_flags"),
        };
        let chosen = environment.settings.text(compiler_key);
        let compiler = Compiler::find(environment, dialect, chosen)?;
        let authors_flags = environment.settings.list(flags_key).unwrap_or_default();
        Ok(Self {
            environment,
            flags: Flags::new(&compiler, environment.cache, authors_flags)?,
            compiler,
            visual_studio: environment.settings.is_on("visual_studio"),
            headers: Headers::default(),
            instantiation: OnceLock::new(),
            runners: TryMemo::default(),
            runtimes: Runtimes::default(),
            proofs: TryMemo::default(),
            has_later_standard: TryMemo::default(),
        })
    }

    pub fn linker(&self, flags: &[String], flavour: Flavour) -> Linker<'_> {
        Linker {
            runtimes: &self.runtimes,
            compiler: &self.compiler,
            flags: for_libraries(flags),
            flavour,
        }
    }

    /// What makes the precompiled headers for builds with these `flags` and this `linking`.
    pub fn header_maker(&self, flags: &[String], linking: &Linking) -> HeaderMaker<'_> {
        let compiler = &self.compiler;
        let mut flags = for_headers(flags);
        // clang refuses a header that was precompiled for the other way of linking.
        if compiler.is_clang() && linking.is_static() {
            flags.push("-static".into());
        }
        let instantiation = self
            .instantiation
            .get_or_init(|| Instantiation::of(compiler));
        HeaderMaker {
            compiler,
            flags,
            instantiation: instantiation.clone(),
        }
    }

    /// `object` in the form that is quickest to link.
    pub fn merged(&self, object: &Path) -> PathBuf {
        self.runtimes.merged(&self.compiler, object)
    }

    /// `source` as this compiler reads it.
    pub fn unit<'s>(&self, source: &'s Source) -> Unit<'s> {
        Unit {
            source,
            dialect: self.compiler.dialect,
        }
    }

    /// The text that the compiler is given at the first attempt.
    pub fn first_input(&self, source: &Source) -> CompilerInput {
        let unit = self.unit(source);
        if self.visual_studio {
            CompilerInput::from_visual_studio(&unit)
        } else {
            CompilerInput::plain(&unit)
        }
    }

    /// Fails unless the compiler builds a right program with the flags of `flavour`.
    pub fn prove(&self, flavour: Flavour) -> Result<()> {
        let flags = self.flags.of(flavour);
        self.proofs.get(flags.clone(), || {
            self.compiler.prove_library(&flags)?;
            // Our own sanitizers only explain a failure, so a machine that cannot run them still grades.
            let program_flags = if flavour.sanitized { &[] } else { &flags[..] };
            self.compiler.prove(program_flags, &Linking::default())
        })
    }

    /// Whether the compiler's own default is a later version of the language than the one that we name.
    pub fn has_later_standard(&self) -> Result<bool> {
        self.has_later_standard
            .get((), || self.compiler.has_later_standard())
    }
}
