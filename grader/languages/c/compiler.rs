//! One compiler: proving that it works, and running it in the sandbox.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::linking::Linking;
use super::{Dialect, diagnostics, search, zig};
use crate::languages::toolchain::{BuildEnvironment, OWN_LIMITS};
use crate::model::{Ending, Observation};
use crate::sandbox::{Executable, Job, Limits, Role, SYSTEM_PATH, Sandbox, make_executable};
use crate::support::cache::{Cache, Key};
use crate::support::text::excerpt;

/// The memory that a sanitizer needs for its own bookkeeping.
pub const SANITIZER_BYTES: u64 = 512 << 20;
/// How much of the compiler's messages an error of ours quotes.
pub const MAX_QUOTED_BYTES: usize = 400;
/// A failed proof quotes more, since it is all that the user has to mend the machine by.
const MAX_QUOTED_PROOF_BYTES: usize = 600;

const ENVIRONMENT: [(&str, &str); 3] = [
    // The compiler's messages are read in English.
    ("LC_ALL", "C"),
    // A compiler cache would want the home folder.
    ("CCACHE_DISABLE", "1"),
    // A heap in huge pages halves the linker's page faults.
    (
        "GLIBC_TUNABLES",
        "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=4194304",
    ),
];
/// These folders change when a header or a library that was missing is installed.
const LIBRARY_FOLDERS: [&str; 3] = ["/usr/include", "/usr/local/include", "/usr/local/lib"];

const C_PROOF: &str = "#include <stdio.h>\nint main(void) { return puts(\"\") < 0; }\n";
const CXX_PROOF: &str =
    "#include <new>\nint main() { try { throw 0; } catch (int n) { return n; } }\n";
const LIBRARY_PROOF: &str = "#include <string>\n\
    int main() { std::string s(1, 'a'); return *s.begin() + (s.begin() == s.end()); }\n";

/// Lets a command line be put together from words of any type.
pub trait Arguments {
    fn add(&mut self, words: impl IntoIterator<Item = impl Into<OsString>>);
}

impl Arguments for Vec<OsString> {
    fn add(&mut self, words: impl IntoIterator<Item = impl Into<OsString>>) {
        self.extend(words.into_iter().map(Into::into));
    }
}

pub struct Compiler<'a> {
    pub sandbox: &'a dyn Sandbox,
    pub cache: &'a Cache,
    program: Executable,
    pub dialect: Dialect,
    pub is_zig: bool,
    /// The first line of `--version`.
    pub version: String,
    /// A text that changes whenever the compiler does.
    pub identity: String,
    /// A text that changes whenever the assembler or the linker does.
    pub binary_tools: String,
}

impl<'a> Compiler<'a> {
    /// The compiler that the author has `chosen`, or else the machine's, once it has built a right program.
    pub fn find(
        environment: BuildEnvironment<'a>,
        dialect: Dialect,
        chosen: Option<&str>,
    ) -> Result<Self> {
        let cache = environment.cache;
        let mut program = match chosen {
            Some(name) => Executable::command(&[name.into()], environment.folder)
                .context("the assignment's compiler is not installed")?,
            None => Executable::command(&search::command(dialect)?, Path::new("."))?,
        };
        program.role = Role::Compiler;
        let is_zig = zig::is_zig(&program);
        if is_zig {
            zig::adapt(&mut program, cache)?;
        }
        let mut compiler = Self {
            sandbox: environment.sandbox,
            cache,
            binary_tools: describe_binary_tools(&program.path),
            program,
            dialect,
            is_zig,
            version: String::new(),
            identity: String::new(),
        };
        compiler.identify()?;

        let proof_key = Key::new("proof")
            .and(&compiler.identity)
            .and(format!("{dialect:?}"));
        if cache.get::<()>(&proof_key).is_none() {
            compiler.prove(&[], &Linking::default())?;
            cache.put(&proof_key, &())?;
        }
        Ok(compiler)
    }

    /// Fills in `version` and `identity`.
    fn identify(&mut self) -> Result<()> {
        let file = fs::metadata(self.path())?;
        let folder = self.sandbox.folder()?;
        let run = self.run(folder.path(), &["--version".into()], &[], OWN_LIMITS)?;
        let version = String::from_utf8_lossy(&run.stdout);
        self.version = version.lines().next().unwrap_or_default().to_owned();

        let last_installs = LIBRARY_FOLDERS.map(|path| fs::metadata(path).ok()?.modified().ok());
        let Executable { path, args, .. } = &self.program;
        self.identity = format!(
            "{path:?} {args:?} {} {:?} {version} {last_installs:?}",
            file.len(),
            file.modified().ok()
        );
        Ok(())
    }

    pub fn path(&self) -> &Path {
        &self.program.path
    }

    pub fn is_clang(&self) -> bool {
        self.version.contains("clang")
    }

    /// The flags with which the compiler only says whether a source compiles.
    pub fn check_only(&self) -> &'static [&'static str] {
        if self.is_zig {
            &["-c", "-o", "checked.o"]
        } else {
            &["-fsyntax-only"]
        }
    }

    /// Whether its command or `flags` choose another C++ library than the compiler's own.
    pub fn has_other_library(&self, flags: &[String]) -> bool {
        let in_command = self.program.args.iter().filter_map(|arg| arg.to_str());
        let mut all_flags = in_command.chain(flags.iter().map(String::as_str));
        all_flags.any(|flag| flag.contains("-stdlib"))
    }

    /// Builds and runs a right program, so that a broken compiler or flag is never blamed on a student.
    pub fn prove(&self, flags: &[String], linking: &Linking) -> Result<()> {
        let run = self.build_and_run_proof(flags, linking)?;
        if run.ending == Ending::Exited(0) {
            return Ok(());
        }
        let compiler = self.path().display();
        if let Some(fault) = run.host_fault {
            bail!("{compiler} cannot build a right program: {fault}");
        }
        bail!(
            "{compiler} cannot build a right program (if it is installed outside the system's folders, name its \
             folder with --allow-read): {}",
            excerpt(&run.stderr, MAX_QUOTED_PROOF_BYTES).trim()
        )
    }

    /// The compiler's run if that fails, and otherwise the run of the program that it made.
    fn build_and_run_proof(&self, flags: &[String], linking: &Linking) -> Result<Observation> {
        let (name, text) = match self.dialect {
            Dialect::C => ("proof.c", C_PROOF),
            Dialect::Cxx => ("proof.cpp", CXX_PROOF),
        };
        let folder = self.sandbox.folder()?;
        fs::write(folder.path().join(name), text)?;
        let output = format!("proof{}", std::env::consts::EXE_SUFFIX);
        let mut args = Vec::new();
        args.add([name, "-o", &output]);
        args.add(flags);
        args.add(linking.args());
        // Zig builds its libraries during the proof, which takes far longer than any other build.
        let limits = Limits {
            cpu: OWN_LIMITS.cpu * 10,
            wall: OWN_LIMITS.wall * 5,
            ..OWN_LIMITS
        };
        let build = self.run(folder.path(), &args, &linking.objects, limits)?;
        if build.ending != Ending::Exited(0) {
            return Ok(build);
        }

        let path = folder.path().join(output);
        make_executable(&path)
            .with_context(|| format!("{} made no program", self.path().display()))?;
        let program = if flags.iter().any(|flag| flag.starts_with("-fsanitize=")) {
            with_sanitizer(path)
        } else {
            Executable::at(path, Role::Program)
        };
        self.sandbox.run(&program.job(b"", OWN_LIMITS))
    }

    /// Fails if the compiler cannot read its C++ library. Beside one that is too new, it would refuse every program.
    pub fn prove_library(&self, flags: &[String]) -> Result<()> {
        if self.dialect == Dialect::C {
            return Ok(());
        }
        let folder = self.sandbox.folder()?;
        fs::write(folder.path().join("proof.cpp"), LIBRARY_PROOF)?;
        let mut args = Vec::new();
        args.add(flags);
        // The author's flags may ask for any warning, and make it an error.
        args.add(["-w", "proof.cpp"]);
        args.add(self.check_only());
        self.make(folder.path(), &args, &[])
            .with_context(|| format!("{} cannot use its C++ library", self.path().display()))
    }

    /// Whether the compiler builds a later version of the language than that of 2017, when it is told none.
    pub fn has_later_standard(&self) -> Result<bool> {
        let version_macro = match self.dialect {
            Dialect::C => "__STDC_VERSION__",
            Dialect::Cxx => "__cplusplus",
        };
        let folder = self.sandbox.folder()?;
        let question = format!("#if {version_macro} > 201799\nlater\n#endif\n");
        fs::write(folder.path().join("version"), question)?;
        let args = ["-E", "-P", "-x", language_name(self.dialect), "version"].map(OsString::from);
        let run = self.run(folder.path(), &args, &[], OWN_LIMITS)?;
        Ok(run.stdout.trim_ascii() == b"later")
    }

    /// Lets a shell command use the compiler.
    pub fn lend_to(&self, command: &mut Executable) {
        command.readable.extend_from_slice(&self.program.readable);
        if self.program.args.is_empty() {
            let variable = search::variable(self.dialect);
            command.env.push((variable.to_owned(), self.path().into()));
        }
    }

    /// The compiler's folders that its programs must be able to read, where those are not the system's.
    pub fn installation(&self) -> &[PathBuf] {
        if self.is_zig {
            // Zig links no shared library of its own, and its cache holds other students' work.
            &[]
        } else {
            &self.program.readable
        }
    }

    /// Those of `flags` that the compiler takes without a message.
    pub fn accepted(&self, flags: &[&str]) -> Result<Vec<String>> {
        let name = match self.dialect {
            Dialect::C => "empty.c",
            Dialect::Cxx => "empty.cpp",
        };
        let folder = self.sandbox.folder()?;
        fs::write(folder.path().join(name), "int main(void) { return 0; }\n")?;
        let mut accepted = Vec::new();
        for &flag in flags {
            let mut args = Vec::new();
            args.add(flag.split(' '));
            args.add([name]);
            args.add(self.check_only());
            let run = self.run(folder.path(), &args, &[], OWN_LIMITS)?;
            let machine_fault = diagnostics::machine_fault(&String::from_utf8_lossy(&run.stderr));
            ensure!(
                matches!(run.ending, Ending::Exited(_)) && machine_fault.is_none(),
                "the compiler failed: {}",
                excerpt(&run.stderr, MAX_QUOTED_BYTES)
            );
            // gcc passes over an unknown `-Wno-` flag in silence, and that does no harm.
            if run.ending == Ending::Exited(0) && run.stderr.is_empty() {
                accepted.push(flag.to_owned());
            }
        }
        Ok(accepted)
    }

    /// Compiles or links something of ours, which must succeed.
    pub fn make(&self, folder: &Path, args: &[OsString], readable: &[PathBuf]) -> Result<()> {
        let run = self.run(folder, args, readable, OWN_LIMITS)?;
        ensure!(
            run.ending == Ending::Exited(0),
            "cannot build the grader's own files: {}",
            excerpt(&run.stderr, MAX_QUOTED_BYTES)
        );
        Ok(())
    }

    /// The job that runs the compiler with `args`.
    pub fn job(&self, args: &[OsString], limits: Limits) -> Job {
        let mut job = self.program.job(b"", limits);
        job.args.extend_from_slice(args);
        for (name, value) in ENVIRONMENT {
            job.env.push((name.to_owned(), value.into()));
        }
        job
    }

    /// Runs the compiler in `folder`. It may read `readable` too.
    pub fn run(
        &self,
        folder: &Path,
        args: &[OsString],
        readable: &[PathBuf],
        limits: Limits,
    ) -> Result<Observation> {
        let mut job = self.job(args, limits);
        job.readable.extend_from_slice(readable);
        job.folder = Some(folder.to_owned());
        let run = self.sandbox.run(&job)?;
        // The compiler may only have been kept waiting by other jobs.
        if run.ending == Ending::WallLimit {
            return self.sandbox.run_alone(&job);
        }
        Ok(run)
    }
}

/// The size and the date of each assembler and linker that the compiler at `path` may find.
fn describe_binary_tools(path: &Path) -> String {
    let beside_compiler = path.parent().map(Path::to_owned);
    let mut description = String::new();
    for folder in std::env::split_paths(SYSTEM_PATH).chain(beside_compiler) {
        for name in ["as", "ld"] {
            if let Ok(file) = fs::metadata(folder.join(name)) {
                description += &format!("{name} {} {:?} ", file.len(), file.modified().ok());
            }
        }
    }
    description
}

/// The name of a language after the compiler's `-x`.
pub fn language_name(dialect: Dialect) -> &'static str {
    match dialect {
        Dialect::C => "c",
        Dialect::Cxx => "c++",
    }
}

/// A program that was built with the author's `-fsanitize`.
pub fn with_sanitizer(path: PathBuf) -> Executable {
    // Looking for leaks needs `ptrace`, which the sandbox refuses.
    let options = [
        ("ASAN_OPTIONS", "detect_leaks=0:abort_on_error=1"),
        ("LSAN_OPTIONS", "detect_leaks=0"),
        ("UBSAN_OPTIONS", "abort_on_error=1"),
    ];
    let mut executable = Executable::at(path, Role::Sanitized);
    executable.extra_memory_bytes = SANITIZER_BYTES;
    for (name, value) in options {
        executable.env.push((name.to_owned(), value.into()));
    }
    executable
}
