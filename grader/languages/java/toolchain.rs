//! From Java sources to something that runs. Classes reach the launcher in the preamble, and are never on disk.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use regex::Regex;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::languages::java::harness;
use crate::languages::java::jdk::Jdk;
use crate::languages::java::unit::Unit;
use crate::languages::{
    Build, BuildEnvironment, OWN_LIMITS, Source, Toolchain, Variant, extension, preamble,
};
use crate::model::values::bytes;
use crate::model::{Clue, Ending, Evidence, File, Files, Start};
use crate::sandbox::{Executable, Limits};
use crate::support::cache::Key;
use crate::support::paths::{file_name, write_file};
use crate::support::sync::TryMemo;
use crate::support::text::{excerpt, one_line, pattern, shorten};

const LAUNCHER: &str = include_str!("runtime/FairdiceLauncher.java");

static MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^s([0-9]+)[/\\][^\n:]*:([0-9]+): (error|warning): (.*)((?:\n[ \t].*|\n\S.*\n\s*\^)*)")
});

/// One of the compiler's.
#[derive(Clone, Serialize, Deserialize)]
pub struct Message {
    pub is_error: bool,
    pub file: usize,
    pub line: usize,
    pub text: String,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Compiled {
    /// By class name.
    pub classes: Files,
    pub messages: Vec<Message>,
}

pub struct JavaToolchain<'a> {
    environment: BuildEnvironment<'a>,
    jdk: Jdk,
    /// The author's.
    pub jars: Vec<PathBuf>,
    identity: String,
    launcher: TryMemo<(), PathBuf>,
    /// Where each supplied jar was put, by its checksum.
    supplied: TryMemo<blake3::Hash, PathBuf>,
}

impl Message {
    pub fn words(&self, source: &Source) -> String {
        source
            .place(self.file, self.line)
            .map_or(self.text.clone(), |place| format!("{place}: {}\n    {}", self.text, place.text))
    }
}

impl Compiled {
    pub fn errors(&self) -> impl Iterator<Item = &Message> {
        self.messages.iter().filter(|message| message.is_error)
    }
}

impl<'a> JavaToolchain<'a> {
    pub fn find(environment: BuildEnvironment<'a>) -> Result<Self> {
        let jdk =
            Jdk::find(environment.settings.text("java_home").map(|home| environment.folder.join(home)))?;
        let (mut jars, mut identity) = (Vec::new(), format!("{} {}", jdk.home.display(), jdk.version));
        for name in environment.settings.list("classpath").unwrap_or_default() {
            let path = std::path::absolute(environment.folder.join(&name))?;
            let bytes =
                fs::read(&path).with_context(|| format!("cannot read {name}, which is in `classpath`"))?;
            identity += &blake3::hash(&bytes).to_hex();
            jars.push(path);
        }
        Ok(Self {
            environment,
            jdk,
            jars,
            identity,
            launcher: TryMemo::default(),
            supplied: TryMemo::default(),
        })
    }

    /// The folder of our own class. Compiling it also proves that javac works, and takes the author's flags.
    fn launcher(&self) -> Result<PathBuf> {
        self.launcher.get((), || {
            let compiled = self.compile(
                &[File { path: "FairdiceLauncher.java".into(), bytes: LAUNCHER.into() }],
                &[],
                &["-nowarn", "-Xlint:none"],
            )?;
            ensure!(
                compiled.errors().next().is_none(),
                "Java {} is too old; 11 or later is needed",
                self.jdk.version
            );
            let folder = self.environment.sandbox.folder()?.keep();
            compiled
                .classes
                .iter()
                .try_for_each(|(name, bytes)| fs::write(folder.join(format!("{name}.class")), bytes))?;
            Ok(folder)
        })
    }

    pub fn classpath(&self, source: &Source) -> Result<Vec<PathBuf>> {
        let place = |jar: &File| {
            self.supplied.get(blake3::hash(&jar.bytes), || {
                let path = self.environment.sandbox.folder()?.keep().join(file_name(&jar.path));
                write_file(&path, &jar.bytes).map(|()| path)
            })
        };
        let supplied = source.supplied.iter().filter(|file| extension(&file.path) == "jar").map(place);
        [self.launcher()].into_iter().chain(supplied).chain(self.jars.iter().cloned().map(Ok)).collect()
    }

    pub fn compile(&self, files: &[File], classpath: &[PathBuf], flags: &[&str]) -> Result<Compiled> {
        let BuildEnvironment { sandbox, cache, settings, limits, .. } = self.environment;
        // The paths of the launcher and the supplied jars change from run to run.
        let libraries = classpath
            .iter()
            .map(|path| fs::read(path).map_or(String::new(), |bytes| blake3::hash(&bytes).to_string()));
        let key = Key::new("java")
            .and_all([&self.identity, &settings.identity(), &sandbox.identity(), &format!("{limits:?}")])
            .and_all(flags)
            .and_all(libraries);
        let key = key.and_all(files.iter().flat_map(|file| [file_name(&file.path).as_bytes(), &file.bytes]));
        if let Some(compiled) = cache.get(&key) {
            return Ok(compiled);
        }
        let (folder, cpu) = (sandbox.folder()?, limits.compile_seconds.duration());
        let memory_mib = limits.compile_memory_mib.0;
        let mut job = self
            .jdk
            .compiler(memory_mib as u64)
            .job(b"", Limits { cpu, wall: cpu * 2, memory_bytes: bytes(memory_mib), ..OWN_LIMITS });
        let own = [
            "-g",
            "-encoding",
            "UTF-8",
            "-proc:none",
            "-implicit:none",
            "-Xmaxerrs",
            "400",
            "-XDstringConcat=inline",
            "-d",
            "classes",
            "-cp",
        ];
        job.args.extend(
            own.map(OsString::from)
                .into_iter()
                .chain([std::env::join_paths(classpath.iter().chain([&"classes".into()]))?]),
        );
        let authors = settings
            .list("java_flags")
            .unwrap_or_default()
            .into_iter()
            .filter(|flag| flag != "-Werror" || flags.is_empty());
        job.args.extend(authors.map(OsString::from).chain(flags.iter().map(Into::into)));
        fs::create_dir(folder.path().join("classes"))?;
        for (index, unit) in files.iter().map(Unit::of).enumerate() {
            let path = format!("s{index}/{}", unit.file_name);
            write_file(&folder.path().join(&path), unit.text.as_bytes())?;
            job.args.push(path.into());
        }
        job.readable.extend(readable(classpath));
        job.folder = Some(folder.path().to_owned());
        let run = sandbox.run(&job)?;
        let mut compiled =
            Compiled { messages: messages(&String::from_utf8_lossy(&run.stderr)), ..Compiled::default() };
        if run.ending == Ending::Exited(0) {
            let classes = folder.path().join("classes");
            for entry in
                WalkDir::new(&classes).into_iter().flatten().filter(|entry| entry.file_type().is_file())
            {
                let name = entry
                    .path()
                    .strip_prefix(&classes)?
                    .with_extension("")
                    .to_string_lossy()
                    .replace(['/', '\\'], ".");
                compiled.classes.insert(name, fs::read(entry.path())?);
            }
        } else {
            let is_students =
                run.ending == Ending::Exited(1) && run.host_fault.is_none() && !compiled.messages.is_empty();
            let said = run.host_fault.unwrap_or_else(|| excerpt(&[run.stdout, run.stderr].concat(), 400));
            ensure!(is_students, "javac failed: {}", said.trim());
            // With -Werror, a warning is what failed it.
            let has_error = compiled.errors().next().is_some();
            compiled.messages[0].is_error |= !has_error;
        }
        cache.put(&key, &compiled)?;
        Ok(compiled)
    }

    /// Runs the `main` of `class`, which gets `secrets` from the launcher.
    pub fn executable(
        &self,
        compiled: &Compiled,
        classpath: &[PathBuf],
        class: &str,
        secrets: &[&str],
    ) -> Result<Executable> {
        let mut executable = self.jdk.machine(self.environment.limits.memory_mib.0 as u64);
        executable.args.extend(["-cp".into(), std::env::join_paths(classpath)?, "FairdiceLauncher".into()]);
        executable.readable.extend(readable(classpath));
        let secrets = secrets.join("\n");
        let classes = compiled.classes.iter().flat_map(|(name, bytes)| [name.as_bytes(), bytes]);
        Ok(Executable {
            preamble: preamble([class.as_bytes(), secrets.as_bytes()].into_iter().chain(classes)),
            ..executable
        })
    }

    pub fn main(&self, source: &Source, needs_main: bool) -> Result<Result<Executable, String>> {
        let classpath = self.classpath(source)?;
        let compiled = self.compile(source.needed(), &classpath, &[])?;
        let unit = Unit::of(source.main());
        Ok(match (compiled.errors().next(), unit.main_class.or((!needs_main).then(String::new))) {
            (Some(error), _) => Err(error.words(source)),
            (None, None) => Err("the program has no `public static void main(String[] args)`.".into()),
            (None, Some(class)) => Ok(self.executable(&compiled, &classpath, &class, &[])?),
        })
    }
}

fn readable(classpath: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
    classpath.iter().filter_map(|path| path.canonicalize().ok())
}

fn messages(stderr: &str) -> Vec<Message> {
    let message = |found: regex::Captures<'_>| {
        // After the quoted line and its caret come details, such as which symbol is missing.
        let details = found[5].lines().skip_while(|line| line.trim() != "^").skip(1).take(3);
        let details: String = details
            .map(|line| format!("; {}", line.split_whitespace().collect::<Vec<_>>().join(" ")))
            .collect();
        let text = one_line(&shorten(&format!("{}{details}", found[4].trim_end_matches([';', '\r'])), 300));
        Some(Message {
            is_error: &found[3] == "error",
            file: found[1].parse().ok()?,
            line: found[2].parse().ok()?,
            text,
        })
    };
    MESSAGE.captures_iter(stderr).filter_map(message).collect()
}

impl Toolchain for JavaToolchain<'_> {
    fn identity(&self) -> &str {
        &self.identity
    }

    fn describe(&self) -> [String; 2] {
        [format!("JDK {}", self.jdk.version), self.jdk.home.display().to_string()]
    }

    fn build(&self, source: &Source, variant: Variant) -> Result<Build> {
        let files = if variant.as_library { &source.files } else { source.needed() };
        let mut build = Build::new(
            self.main(source, !variant.as_library)?,
            files.iter().map(|file| file.path.clone()).collect(),
        );
        if variant.is_trial {
            let compiled = self.compile(source.needed(), &self.classpath(source)?, &[])?;
            build.error_lines = compiled
                .errors()
                .map(|error| (file_name(&source.files[error.file].path).to_owned(), error.line))
                .collect();
        }
        Ok(build)
    }

    fn harness(
        &self,
        source: &Source,
        starts: &[Start],
        _: Variant,
    ) -> Result<Vec<Result<Executable, String>>> {
        harness::build(self, source, starts)
    }

    fn warnings(&self, source: &Source, flags: Option<&[String]>) -> Result<Vec<Clue>> {
        let flags = flags
            .map_or(vec!["-Xlint:all,-serial,-path"], |flags| flags.iter().map(String::as_str).collect());
        let clue = |message: Message| {
            Some(Clue {
                place: source.place(message.file, message.line)?,
                evidence: Evidence::Warning,
                what: format!("the compiler warns: {}", message.text),
            })
        };
        Ok(self
            .compile(source.needed(), &self.classpath(source)?, &flags)?
            .messages
            .into_iter()
            .filter_map(clue)
            .collect())
    }

    fn telling_warnings(&self) -> &'static [&'static str] {
        &["-Xlint:fallthrough,empty,divzero"]
    }

    fn ensure_framework(&self, suite: &File) -> Result<()> {
        harness::Framework::of(suite).jars(&self.jars).map(drop)
    }
}
