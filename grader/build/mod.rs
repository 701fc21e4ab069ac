//! From a student's source to a program, by way of the cache.

mod compile;
pub mod diagnostics;
mod draft;
mod headers;
mod includes;
pub mod lexer;
mod link;
mod source;
mod toolchain;
mod visual_studio;

use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use self::compile::Compilation;
use self::draft::Draft;
use self::headers::Headers;
pub use self::includes::Includes;
use self::link::{Linker, Runtimes, Way};
pub use self::source::{Language, Source, defines_main};
pub use self::toolchain::{Compiler, OWN_LIMITS};
use crate::assignment::config::Config;
use crate::cache::Key;
use crate::host::Host;
use crate::os::Role;
use crate::program::Program;
use crate::sync::TryMemo;

const EXECUTABLE: &str = "exe";

/// The ways in which one source is built.
#[derive(Clone, Copy, Debug, Default)]
pub struct Variant {
    pub fake_clock: bool,
    pub narrow_rand: bool,
    pub sanitized: bool,
}

/// What a build found out, beside the program itself.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Findings {
    /// Why it does not compile.
    pub error: Option<String>,
    pub bridged: Vec<String>,
    pub missing_return: Option<String>,
    /// Which helper files were needed.
    pub linked_helpers: bool,
    /// The program's size, to notice one that a crash cut short.
    bytes: u64,
}

pub struct Built {
    /// `None` when `findings` has an error.
    pub program: Option<Program>,
    pub findings: Findings,
}

/// What is found or made once and then used by every build.
#[derive(Default)]
pub struct Tools {
    compilers: TryMemo<Language, Arc<Compiler>>,
    proofs: TryMemo<String, ()>,
    runtimes: Runtimes,
    headers: Headers,
}

impl Tools {
    /// Announces the sources of a class, so that headers are precompiled only where that pays.
    pub fn expect(&self, sources: impl IntoIterator<Item = Includes>) {
        self.headers.plan_for(sources);
    }
}

pub fn compiler(host: &Host, language: Language) -> Result<Arc<Compiler>> {
    host.tools.compilers.get(language, || Compiler::find(host, language).map(Arc::new))
}

/// How `compiler` links programs here, in words.
pub fn way_of_linking(host: &Host, compiler: &Compiler) -> &'static str {
    match (Linker { host, compiler, flags: &[], variant: Variant::default() }).way() {
        Way::Prelinked(_) => "statically, with prelinked libraries",
        Way::Static => "statically",
        Way::Dynamic => "dynamically",
    }
}

/// What `Tools::expect` wants to know of this source.
pub fn leading_includes(source: &Source, config: &Config) -> Includes {
    Draft::first(source, config).includes(source.language)
}

pub fn build(host: &Host, config: &Config, source: &Source, mut variant: Variant) -> Result<Built> {
    // Elsewhere a program's calls for the time cannot be taken over at link time.
    variant.fake_clock &= cfg!(target_os = "linux");
    let compiler = compiler(host, source.language)?;
    let limits = (config.limits.compile_seconds, config.limits.compile_memory_mib);
    let mut key = Key::new("build")
        .and(&compiler.identity)
        .and(format!("{:?} {limits:?} {variant:?} {:?}", config.build, source.helpers))
        .and(format!(
            "{:?} {:?} {}",
            host.runner.protections, host.options.allow_read, host.options.no_fast_paths
        ));
    for file in &source.files {
        key = key.and(crate::files::file_name(&file.path)).and(&file.bytes);
    }

    let role = if variant.sanitized { Role::Sanitized } else { Role::Program };
    let program = Program {
        has_fake_clock: variant.fake_clock,
        ..Program::at(host.cache.path(&key, EXECUTABLE), role)
    };
    let built = |program, findings: Findings| {
        Ok(Built { program: findings.error.is_none().then_some(program), findings })
    };
    let is_whole = |findings: &Findings| {
        findings.error.is_some() || host.cache.size(&key, EXECUTABLE) == Some(findings.bytes)
    };
    if let Some(findings) = host.cache.get(&key).filter(is_whole) {
        return built(program, findings);
    }

    let folder = host.runner.folder()?;
    let compilation =
        Compilation { host, config, source, variant, compiler: &compiler, folder: folder.path() };
    let (mut findings, path) = (compilation.run()?, compilation.output());
    if findings.error.is_none() {
        crate::os::make_executable(&path)?;
        if !host.cache.has_room() {
            return built(Program { path, _folder: Some(Arc::new(folder)), ..program }, findings);
        }
        findings.bytes = host.cache.put_file(&key, EXECUTABLE, &path)?;
    }
    host.cache.put(&key, &findings)?;
    built(program, findings)
}
