//! The ways in which one C or C++ source can be built.

use crate::languages::toolchain::{OPTIMISED, Variant};

/// The retry with Visual Studio's `RAND_MAX` of 32767, which right programs rely on.
pub const NARROW_RAND: &str = "narrow-rand";
/// The retry with every source, since one that nothing names may still do something as the program starts.
pub const WITH_ALL_SOURCES: &str = "all-sources";
/// The retry without zeroing, since zeroing a large local array takes time and memory that the program never asked for.
pub const UNZEROED: &str = "unzeroed";
/// The retry with the shared libraries, since undefined behaviour may crash a static program and spare the plain one.
pub const DYNAMIC: &str = "dynamic";

/// How one build differs from the plain build.
#[derive(Clone, Copy, Debug, Default)]
pub struct Flavour {
    /// The program reads the time from `runtime/clock.c`.
    pub fake_clock: bool,
    /// The program gets its `rand` from `runtime/rand15.c`.
    pub narrow_rand: bool,
    /// The program checks its own use of memory as it runs.
    pub sanitized: bool,
    pub optimised: bool,
    /// No version of the language is named, so a new compiler takes a new one.
    pub compilers_own_standard: bool,
    /// Local variables with no value are not filled with zeros.
    pub unzeroed: bool,
    /// The sources beside the program are built with it, even if it would link without them.
    pub all_sources: bool,
    /// The program is not linked statically, even where that would be quicker.
    pub dynamic: bool,
    /// The program starts in a `main` that is not the student's.
    pub harness: bool,
    /// The source is an edited one with probes.
    pub trial: bool,
    /// What the program prints leaves at once.
    pub unbuffered: bool,
    /// The source is not about to be edited, so no header is precompiled for its next build.
    pub settled: bool,
    /// The source is only checked, and no program comes of it.
    pub library: bool,
}

impl Flavour {
    pub fn of(variant: Variant) -> Self {
        Self {
            // Outside Linux, a program's calls for the time cannot be taken over at link time.
            fake_clock: variant.fake_clock && cfg!(target_os = "linux"),
            narrow_rand: variant.retry == Some(NARROW_RAND),
            sanitized: false,
            optimised: variant.retry == Some(OPTIMISED) && !variant.is_trial,
            compilers_own_standard: false,
            unzeroed: variant.retry == Some(UNZEROED),
            all_sources: variant.retry == Some(WITH_ALL_SOURCES),
            dynamic: variant.retry == Some(DYNAMIC),
            harness: false,
            trial: variant.is_trial,
            unbuffered: variant.unbuffered,
            settled: variant.is_settled,
            library: variant.as_library,
        }
    }
}
