//! C and C++.

mod compile;
mod compiler;
mod constructs;
mod diagnostics;
mod editing;
mod flags;
mod harness;
mod headers;
mod includes;
mod input;
mod inspector;
mod lexer;
mod link;
mod source;
mod toolchain;
pub mod tree;
mod unset;
mod visual_studio;
mod zig;

use anyhow::Result;

use self::source::Unit;
use self::toolchain::CToolchain;
use super::source::Source;
use super::toolchain::{BuildEnvironment, Toolchain};
use super::{Crash, Language, is_companion};
use crate::languages::edits::Editing;
use crate::languages::syntax::Syntax;
use crate::model::{Ending, File, Mistake, Observation, Reason, SettingKind};
use crate::support::text::{one_line, quote, unmarked};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    C,
    Cxx,
}

impl Dialect {
    fn language(self) -> &'static dyn Language {
        if self == Self::C { &Self::C } else { &Self::Cxx }
    }
}

impl Language for Dialect {
    fn names(&self) -> &'static [&'static str] {
        if *self == Self::C { &["C"] } else { &["C++", "cpp"] }
    }

    fn extensions(&self) -> &'static [&'static str] {
        if *self == Self::C { &["c"] } else { &["cpp", "cc", "cxx", "c++", "cp"] }
    }

    fn companion_extensions(&self) -> &'static [&'static str] {
        &["h", "hpp", "hh", "hxx", "inl", "inc"]
    }

    /// g++ takes `.C` for C++, but on Windows it is C in capitals.
    fn claims(&self, file: &File, is_contested: bool) -> bool {
        *self == Self::Cxx
            && file.path.ends_with(".C")
            && (!is_contested
                || lexer::mentions(&unmarked(&file.bytes), &["std", "namespace", "class", "template"]))
    }

    fn settings(&self) -> &'static [(&'static str, SettingKind)] {
        match self {
            Self::C => &[
                ("c_flags", SettingKind::List),
                ("c_compiler", SettingKind::Text),
                ("visual_studio", SettingKind::Switch),
            ],
            Self::Cxx => &[
                ("cxx_flags", SettingKind::List),
                ("cxx_compiler", SettingKind::Text),
                ("visual_studio", SettingKind::Switch),
            ],
        }
    }

    fn is_default(&self) -> bool {
        true
    }

    fn is_entry(&self, file: &File) -> bool {
        source::defines_main(file)
    }

    fn is_boilerplate(&self, path: &str) -> bool {
        source::is_visual_studio_stub(path)
    }

    fn wanted_beside(&self, file: &File) -> Vec<String> {
        let names = lexer::tokens(&unmarked(&file.bytes))
            .filter_map(|token| Some(token.header()?.0))
            .collect::<Vec<_>>();
        names.into_iter().filter(|name| is_companion(name)).collect()
    }

    fn gather(&self, entry: &File, others: &[File]) -> Source {
        source::gather(*self, entry, others)
    }

    fn fingerprint(&self, source: &Source) -> String {
        Unit { source, dialect: *self }.fingerprint()
    }

    fn own_words(&self, source: &Source, stderr: &str) -> String {
        diagnostics::without_program_path(&Unit { source, dialect: *self }.with_own_names(stderr))
    }

    fn crash(&self, source: Option<&Source>, observed: &Observation) -> Option<Crash> {
        let stderr = String::from_utf8_lossy(&observed.stderr);
        if stderr.contains("std::bad_alloc") {
            return Some(Crash::OutOfMemory);
        }
        if let Some(failed) =
            diagnostics::assertion(&stderr, source.map(|source| Unit { source, dialect: *self }))
        {
            return matches!(observed.ending, Ending::Signalled(_)).then_some(Crash::Failed(failed));
        }
        if let Some([kind, message]) = observed.trailer.all("thrown").next() {
            return Some(Crash::Failed(Mistake::new(
                "exception",
                format!("Your program threw {}: {}.", one_line(kind), quote(message)),
            )));
        }
        let thrown = stderr.split_once("after throwing an instance of '")?.1.split('\'').next()?;
        let hint = format!("Your program crashed: it threw {}, and nothing caught it.", quote(thrown));
        let crash = Crash::Failed(Mistake::new("crash", hint).because(Reason::Symptom));
        matches!(observed.ending, Ending::Signalled(_)).then_some(crash)
    }

    fn syntax(&self) -> Option<&dyn Syntax> {
        Some(self)
    }

    fn editing(&self) -> Option<&'static Editing> {
        Some(if *self == Self::C { &editing::C } else { &editing::CXX })
    }

    fn manages_memory(&self) -> bool {
        true
    }

    fn packages(&self, _: &[&File]) -> Vec<&'static str> {
        vec!["g++"]
    }

    fn toolchain<'a>(&self, environment: BuildEnvironment<'a>) -> Result<Box<dyn Toolchain + 'a>> {
        Ok(Box::new(CToolchain::find(*self, environment)?))
    }
}
