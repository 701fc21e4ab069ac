//! The flags of a build: ours, which keep marks the same on every compiler, and then the author's.

use anyhow::Result;

use crate::languages::c::Dialect;
use crate::languages::c::compiler::Compiler;
use crate::languages::c::flavour::Flavour;
use crate::support::cache::{Cache, Key};

/// An optimised build should do what the plain one does, so the compiler may not assume that a program is right.
const FORGIVING: [&str; 5] = [
    "-fwrapv",
    "-fno-builtin-malloc",
    "-fno-strict-aliasing",
    "-fno-delete-null-pointer-checks",
    "-fno-aggressive-loop-optimizations",
];
/// Newer compilers trap where a function ends without its `return`.
const FALLING_OFF: [&str; 2] = ["-fno-unreachable-traps", "-fno-strict-return"];
/// The flags that fill local variables with zeros: the usual spelling, and that of older clangs.
const ZEROING: [&str; 2] = [
    "-ftrivial-auto-var-init=zero",
    "-ftrivial-auto-var-init=zero -enable-trivial-auto-var-init-zero-knowing-it-will-be-removed-from-clang",
];
/// Under the author's `-Werror`, clang would otherwise refuse an argument of ours that some build has no use for.
const IDLE_ARGUMENTS: [&str; 1] = ["-Qunused-arguments"];
/// These flags allow again what gcc 14 and clang 16 made errors in C.
const OLD_C: [&str; 8] = [
    "-Wno-error=incompatible-pointer-types",
    "-fpermissive",
    "-Wno-error=implicit-function-declaration",
    "-Wno-error=implicit-int",
    "-Wno-error=int-conversion",
    "-Wno-error=incompatible-function-pointer-types",
    "-Wno-error=return-type",
    "-Wno-error=return-mismatch",
];
/// The warnings from which a build's findings are read.
const WARNINGS: [&str; 6] = [
    "-Wreturn-type",
    "-Wuninitialized",
    "-Wmaybe-uninitialized",
    "-Wconditional-uninitialized",
    "-Wframe-larger-than=16384",
    "-Wvla",
];
const SANITIZERS: [&str; 9] = [
    "-O0",
    "-g1",
    "-w",
    "-fno-wrapv",
    "-fsanitize=address,undefined,float-cast-overflow",
    "-fno-sanitize-recover=all",
    "-fsanitize-recover=signed-integer-overflow,shift,float-cast-overflow",
    "-D_GLIBCXX_ASSERTIONS",
    "-U_FORTIFY_SOURCE",
];

pub struct Flags {
    dialect: Dialect,
    authors: Vec<String>,
    /// Those of our optional flags that the compiler takes.
    accepted: Vec<String>,
}

impl Flags {
    pub fn new(compiler: &Compiler<'_>, cache: &Cache, authors: Vec<String>) -> Result<Self> {
        let mut optional = [
            &FORGIVING[..],
            &FALLING_OFF,
            &ZEROING,
            &IDLE_ARGUMENTS,
            &WARNINGS,
        ]
        .concat();
        if compiler.dialect == Dialect::C {
            optional.extend(OLD_C);
        }
        let key = Key::new("flags").and(&compiler.identity).and_all(&optional);
        let accepted = cache.get_or_make(&key, || compiler.accepted(&optional))?;
        Ok(Self {
            dialect: compiler.dialect,
            authors,
            accepted,
        })
    }

    /// Whether any of the author's flags begins with `start`.
    fn has(&self, start: &str) -> bool {
        self.authors.iter().any(|flag| flag.starts_with(start))
    }

    pub fn has_sanitizer(&self) -> bool {
        self.has("-fsanitize=")
    }

    /// Whether the author has left it to us how far a program is optimised.
    pub fn may_optimise(&self) -> bool {
        !self.has("-O")
    }

    /// Whether the plain build is made with no optimising.
    pub fn is_unoptimised(&self) -> bool {
        let level = self.authors.iter().rfind(|flag| flag.starts_with("-O"));
        level.is_none_or(|level| level == "-O0")
    }

    /// Whether the author has left it to us which version of the language is built.
    pub fn may_choose_standard(&self) -> bool {
        !self.has("-std") && !self.has("-ansi")
    }

    /// The flags of a build that gives no warning but those `wanted`.
    pub fn for_warnings(&self, wanted: &[String]) -> Vec<String> {
        let mut flags = self.of(Flavour {
            unzeroed: true,
            harness: true,
            ..Flavour::default()
        });
        flags.retain(|flag| {
            let chooses_warnings =
                flag == "-w" || flag.starts_with("-W") && !flag.starts_with("-Wno-error");
            !chooses_warnings && !flag.starts_with("-l")
        });
        flags.extend_from_slice(wanted);
        flags
    }

    /// All the flags of a build. Of two that disagree, the later one counts.
    pub fn of(&self, flavour: Flavour) -> Vec<String> {
        let mut flags = self.defaults(flavour);
        for flag in &self.authors {
            if !is_in_the_way(flag, flavour) {
                flags.push(flag);
            }
        }
        if flavour.trial {
            flags.extend(["-O0", "-w"]);
        }
        if flavour.sanitized {
            flags.extend(SANITIZERS);
        }
        flags.into_iter().map(str::to_owned).collect()
    }

    /// Our flags that come before the author's.
    fn defaults(&self, flavour: Flavour) -> Vec<&str> {
        let optimisation = if flavour.optimised { "-O2" } else { "-O0" };
        let mut flags = vec![optimisation, "-pipe", "-fdiagnostics-color=never"];
        if self.may_choose_standard() && !flavour.compilers_own_standard {
            flags.push(match self.dialect {
                Dialect::C => "-std=gnu17",
                Dialect::Cxx => "-std=gnu++17",
            });
        }
        flags.extend(self.accepted_among(&IDLE_ARGUMENTS));
        if !self.has_sanitizer() {
            flags.extend(self.accepted_among(&FORGIVING));
        }
        flags.extend(self.accepted_among(&FALLING_OFF));
        if !flavour.unzeroed
            && let Some(zeroing) = self.accepted_among(&ZEROING).first()
        {
            flags.extend(zeroing.split(' '));
        }
        let warnings_are_errors = self.has("-Werror") && !follows_plain_build(flavour);
        if !warnings_are_errors && !self.has("-pedantic-errors") {
            flags.extend(self.accepted_among(&OLD_C));
        }
        // A warning that only we ask for must not become the student's error.
        if !self.authors.iter().any(|flag| flag == "-Werror") {
            flags.extend(self.accepted_among(&WARNINGS));
        }
        flags
    }

    fn accepted_among(&self, wanted: &[&'static str]) -> Vec<&'static str> {
        let mut flags = wanted.to_vec();
        flags.retain(|flag| self.accepted.iter().any(|accepted| accepted == flag));
        flags
    }
}

/// Whether a source is built in this way only after it has been judged by the author's flags.
fn follows_plain_build(flavour: Flavour) -> bool {
    flavour.sanitized || flavour.harness || flavour.trial || flavour.optimised
}

/// Whether a flag of the author's would spoil a build of this flavour.
fn is_in_the_way(flag: &str, flavour: Flavour) -> bool {
    let is_strict = starts_with_any(flag, &["-Werror", "-pedantic"]);
    let clashes_with_sanitizers = starts_with_any(flag, &["-fsanitize", "-static"]);
    is_strict && follows_plain_build(flavour) || clashes_with_sanitizers && flavour.sanitized
}

/// Those of a build's `flags` that bear on a precompiled header. Builds that agree in these share their headers.
pub fn for_headers(flags: &[String]) -> Vec<String> {
    let mut kept = flags.to_vec();
    // The other warnings stay, since some of them change a macro, as `-Wvla` does.
    kept.retain(|flag| flag != "-w" && !starts_with_any(flag, &["-Werror", "-l", "-O"]));
    // Of several levels of optimising, the last counts.
    kept.extend(flags.iter().rfind(|flag| flag.starts_with("-O")).cloned());
    kept
}

/// Those of a build's `flags` that may bear on how the libraries are linked.
pub fn for_libraries(flags: &[String]) -> Vec<String> {
    let mut kept = for_headers(flags);
    kept.retain(|flag| !flag.starts_with("-O") && !asks_for_warning(flag));
    kept
}

pub fn asks_for_warning(flag: &str) -> bool {
    // A flag such as `-Wp,-DNAME` is no warning, but is handed on to another tool.
    flag.starts_with("-W") && !flag.starts_with("-Wno-") && !flag.contains(',')
}

pub fn starts_with_any(flag: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| flag.starts_with(start))
}
