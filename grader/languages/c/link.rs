//! Choosing what is linked into a program beside its own code, and how.
//!
//! A static program starts in half the time, but linking one means picking some 600 objects out of the
//! libraries. They are nearly the same for every program, so they are prelinked into one object, once.
//! Whatever else a program needs still comes from the libraries.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::Dialect;
use super::compiler::{Arguments, Compiler};
use super::flavour::Flavour;
use super::linking::{Linking, STATIC};
use super::products::{self, Command, OwnFile};
use crate::support::cache::Key;
use crate::support::sync::{Memo, TryMemo};

const CLOCK: &str = include_str!("runtime/clock.c");
const NARROW_RAND: &str = include_str!("runtime/rand15.c");
const FILL_AND_LEAKS: &str = concat!(
    include_str!("runtime/fill.c"),
    include_str!("runtime/leaks.c")
);
const PROBES: &str = include_str!("runtime/probes.c");
const TRACE: &str = include_str!("runtime/trace.c");
const UNBUFFER: &str = include_str!("runtime/unbuffer.c");
const SERVER_AND_STAND_INS: &str = concat!(
    include_str!("runtime/serve.c"),
    include_str!("runtime/prelink.c")
);
const SCRIPT: &str = include_str!("runtime/prelink.ld");
/// With these flags the linker makes one object, and merges its sections by `SCRIPT`.
const MERGING: [&str; 3] = [
    "-r",
    "-nostdlib",
    "-Wl,-T,prelink.ld,--force-group-allocation,--discard-all",
];
/// These symbols draw in most of what a console program uses.
const C_ROOTS: [&str; 3] = ["__libc_start_main", "printf", "__isoc99_scanf"];
/// The constructor of `std::ios_base::Init`, which draws in the streams, strings and exceptions.
const CXX_ROOT: &str = "_ZNSt8ios_base4InitC1Ev";

/// The ways to link a program, from the fastest to the slowest.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum LinkMode {
    Prelinked,
    Static,
    Dynamic,
}

/// What linkers have made or found out while the grader runs, by its key.
#[derive(Default)]
pub struct Runtimes {
    objects: TryMemo<String, PathBuf>,
    modes: Memo<String, LinkMode>,
    merged: Memo<PathBuf, PathBuf>,
}

impl Runtimes {
    /// Does as the function `merged` does, once for each object.
    pub fn merged(&self, compiler: &Compiler<'_>, object: &Path) -> PathBuf {
        let merge = || merged(compiler, object.to_owned());
        self.merged.get(object.to_owned(), merge)
    }
}

/// The flags with which C++ must be compiled if its object is to be `merged`.
pub fn flags_for_merging(compiler: &Compiler<'_>) -> &'static [&'static str] {
    if compiler.is_clang() {
        &[]
    } else {
        // Outside its group of sections, a unique symbol would clash with a program's copy. A weak one gives way.
        &["-fno-gnu-unique"]
    }
}

/// `object` with its thousands of sections merged, which halves the time to link it. Where the linker cannot do
/// that, this is `object` itself.
pub fn merged(compiler: &Compiler<'_>, object: PathBuf) -> PathBuf {
    if !cfg!(target_os = "linux") {
        return object;
    }
    let mut command = Command::default();
    command.add_file(&object);
    link_into_object(compiler, command).unwrap_or(object)
}

/// Links all that `command` names into one object in the cache.
fn link_into_object(compiler: &Compiler<'_>, mut command: Command) -> Result<PathBuf> {
    command.args.add(MERGING);
    let script = OwnFile::new("prelink.ld", SCRIPT);
    products::make(compiler, &[script], command, "merged.o")
}

/// Links the programs that share a compiler, flags and a flavour.
pub struct Linker<'a> {
    pub runtimes: &'a Runtimes,
    pub compiler: &'a Compiler<'a>,
    pub flags: Vec<String>,
    pub flavour: Flavour,
}

impl Linker<'_> {
    /// Links as the compiler does by itself, with the files of ours that the flavour needs.
    pub fn plain(&self) -> Result<Linking> {
        let flags = match std::env::consts::OS {
            // The search for leaks must know whether the program ends by `exit`.
            "linux" if self.flavour.sanitized => vec!["-Wl,--wrap=exit"],
            // On Windows the compiler's own libraries may not be on the path, and the stack is 1 MiB.
            "windows" => vec!["-static", "-Wl,--stack,134217728"],
            "macos" => vec!["-Wl,-stack_size,0x8000000"],
            _ => Vec::new(),
        };
        Ok(Linking {
            objects: self.runtime_objects()?,
            flags,
            serves: false,
        })
    }

    pub fn fast(&self) -> Result<Linking> {
        self.linking(self.mode())
    }

    /// The fastest way that has built and run a right program on this machine.
    pub fn mode(&self) -> LinkMode {
        let key = self.mode_key();
        self.runtimes.modes.get(key.hex(), || {
            let cache = self.compiler.cache;
            if let Some(mode) = cache.get(&key) {
                return mode;
            }
            let mode = self.find_mode();
            // After Ctrl-C every way fails, and that must not be remembered.
            if !crate::sandbox::interrupted() {
                let _ = cache.put(&key, &mode);
            }
            mode
        })
    }

    fn mode_key(&self) -> Key {
        Key::new("runtime")
            .and(&self.compiler.identity)
            .and_all(&self.flags)
            .and(format!("{:?}", self.compiler.dialect))
            .and_all(self.runtime_texts())
    }

    fn find_mode(&self) -> LinkMode {
        if !cfg!(target_os = "linux") || self.compiler.is_zig {
            return LinkMode::Dynamic;
        }
        for mode in [LinkMode::Prelinked, LinkMode::Static] {
            if self.prove(mode).is_ok() {
                return mode;
            }
        }
        LinkMode::Dynamic
    }

    fn prove(&self, mode: LinkMode) -> Result<()> {
        self.compiler.prove(&self.flags, &self.linking(mode)?)
    }

    fn linking(&self, mode: LinkMode) -> Result<Linking> {
        let mut flags = STATIC.to_vec();
        if !self.compiler.is_clang() {
            // gcc would have the linker load its plug-in for link-time optimisation, which is not in use.
            flags.push("-fno-use-linker-plugin");
        }
        match mode {
            LinkMode::Prelinked => Ok(Linking {
                objects: vec![self.prelinked()?],
                flags,
                serves: true,
            }),
            LinkMode::Static => Ok(Linking {
                objects: self.runtime_objects()?,
                flags,
                serves: false,
            }),
            LinkMode::Dynamic => self.plain(),
        }
    }

    fn prelinked(&self) -> Result<PathBuf> {
        let objects = &self.runtimes.objects;
        objects.get(self.mode_key().hex(), || self.prelink())
    }

    /// Links our runtime, the fork server and the usual parts of the libraries into one object in the cache.
    fn prelink(&self) -> Result<PathBuf> {
        ensure!(
            !self.compiler.has_other_library(&self.flags),
            "only libstdc++ is prelinked"
        );
        let mut objects = self.runtime_objects()?;
        objects.push(self.object(SERVER_AND_STAND_INS)?);
        let is_cxx = self.compiler.dialect == Dialect::Cxx;
        let mut roots = C_ROOTS.to_vec();
        if is_cxx {
            roots.push(CXX_ROOT);
        }

        let mut command = Command::default();
        command.args.add(&self.flags);
        // Our objects come before the libraries, so that the clock and `rand` are ours.
        for object in &objects {
            command.add_file(object);
        }
        let args = &mut command.args;
        args.add(roots.iter().map(|symbol| format!("-Wl,-u,{symbol}")));
        args.add(["-static"]);
        if is_cxx {
            args.add(["-lstdc++"]);
        }
        args.add(["-Wl,--start-group,-lgcc,-lgcc_eh,-lc,--end-group"]);
        link_into_object(self.compiler, command)
    }

    /// The text of each C file of ours that the flavour needs.
    fn runtime_texts(&self) -> Vec<&'static str> {
        let mut texts = Vec::new();
        if self.flavour.fake_clock {
            texts.push(CLOCK);
        }
        if self.flavour.narrow_rand {
            texts.push(NARROW_RAND);
        }
        if self.flavour.sanitized {
            texts.push(FILL_AND_LEAKS);
        }
        if self.flavour.trial {
            texts.extend([PROBES, TRACE]);
        }
        if self.flavour.unbuffered {
            texts.push(UNBUFFER);
        }
        texts
    }

    fn runtime_objects(&self) -> Result<Vec<PathBuf>> {
        let texts = self.runtime_texts().into_iter();
        texts.map(|text| self.object(text)).collect()
    }

    /// The object of one of our C files.
    fn object(&self, text: &str) -> Result<PathBuf> {
        self.runtimes.objects.get(text.to_owned(), || {
            let mut command = Command::default();
            let args = &mut command.args;
            args.add(["-x", "c", "-O1", "-fPIC", "-fno-omit-frame-pointer"]);
            args.add(["-c", "runtime.c"]);
            let source = OwnFile::new("runtime.c", text);
            products::make(self.compiler, &[source], command, "runtime.o")
        })
    }
}
