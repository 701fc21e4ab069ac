//! Running javac, by way of the cache.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::compiled::{Compiled, classes_below, messages_in};
use super::jdk::{Jdk, readable};
use super::unit::write_sources;
use super::warm::{IdleCompilers, WarmCompiler};
use crate::languages::{BuildEnvironment, Source, Variant};
use crate::model::{Ending, File};
use crate::sandbox::{Executable, Job};
use crate::support::cache::Key;
use crate::support::paths::{extension, file_name, write_file};
use crate::support::sync::TryMemo;
use crate::support::text::excerpt;

const RUNTIME: [&str; 4] = [
    include_str!("runtime/FairdiceLauncher.java"),
    include_str!("runtime/FairdiceBatch.java"),
    include_str!("runtime/FairdiceTrials.java"),
    include_str!("runtime/FairdiceResident.java"),
];
const FLAGS: [&str; 8] = [
    "-g",
    "-encoding",
    "UTF-8",
    "-proc:none",
    "-implicit:none",
    "-Xmaxerrs",
    "400",
    "-XDstringConcat=inline",
];
/// With these flags our own code compiles without a warning, whatever the author's flags are.
pub const QUIET: [&str; 2] = ["-nowarn", "-Xlint:none"];
const MAX_QUOTED_BYTES: usize = 400;

/// The JDK's compiler as it is set up for one assignment.
pub struct Compiler<'a> {
    pub environment: BuildEnvironment<'a>,
    pub jdk: Jdk,
    /// The jars in the assignment's `classpath`.
    pub jars: Vec<PathBuf>,
    /// A text that changes whenever the JDK or one of `jars` does.
    pub identity: String,
    idle_compilers: IdleCompilers,
    runtime_folder: TryMemo<(), PathBuf>,
    /// Where each supplied jar was put, by its checksum.
    supplied_jars: TryMemo<blake3::Hash, PathBuf>,
}

/// A source of ours as a file. It is compiled under the name of its class, whatever its path.
pub fn our_file(text: &str) -> File {
    File {
        path: "ours.java".into(),
        bytes: text.into(),
    }
}

impl<'a> Compiler<'a> {
    pub fn find(environment: BuildEnvironment<'a>) -> Result<Self> {
        let chosen_home = environment.settings.text("java_home");
        let jdk = Jdk::find(chosen_home.map(|home| environment.folder.join(home)))?;
        let mut identity = format!("{} {}", jdk.home.display(), jdk.version);
        let mut jars = Vec::new();
        for name in environment.settings.list("classpath").unwrap_or_default() {
            let path = std::path::absolute(environment.folder.join(&name))?;
            let bytes = fs::read(&path)
                .with_context(|| format!("cannot read {name}, which is in `classpath`"))?;
            identity += &blake3::hash(&bytes).to_hex();
            jars.push(path);
        }
        Ok(Self {
            environment,
            jdk,
            jars,
            identity,
            idle_compilers: IdleCompilers::default(),
            runtime_folder: TryMemo::default(),
            supplied_jars: TryMemo::default(),
        })
    }

    /// The folder of our own classes. Compiling them also proves that javac works, and takes the author's flags.
    fn runtime_folder(&self) -> Result<PathBuf> {
        self.runtime_folder.get((), || {
            let files = RUNTIME.map(our_file);
            let key = self.key(&files, &[], &QUIET);
            let cache = self.environment.cache;
            let compiled = cache.get_or_make(&key, || self.compile_alone(&files, &[], &QUIET))?;
            ensure!(
                compiled.errors().next().is_none(),
                "Java {} is too old; 11 or later is needed",
                self.jdk.version
            );
            let folder = self.environment.sandbox.folder()?.keep();
            for (name, bytes) in &compiled.classes {
                fs::write(folder.join(format!("{name}.class")), bytes)?;
            }
            Ok(folder)
        })
    }

    /// Our own classes, the jars that are supplied with `source`, and those of the assignment's `classpath`.
    pub fn classpath(&self, source: &Source) -> Result<Vec<PathBuf>> {
        let mut classpath = vec![self.runtime_folder()?];
        for file in source.supplied.iter() {
            if extension(&file.path) == "jar" {
                classpath.push(self.path_on_disk(file)?);
            }
        }
        classpath.extend_from_slice(&self.jars);
        Ok(classpath)
    }

    fn path_on_disk(&self, jar: &File) -> Result<PathBuf> {
        self.supplied_jars.get(blake3::hash(&jar.bytes), || {
            let folder = self.environment.sandbox.folder()?.keep();
            let path = folder.join(file_name(&jar.path));
            write_file(&path, &jar.bytes)?;
            Ok(path)
        })
    }

    pub fn compile(
        &self,
        files: &[File],
        classpath: &[PathBuf],
        flags: &[&str],
        variant: Variant,
    ) -> Result<Compiled> {
        let key = self.key(files, classpath, flags);
        let cache = self.environment.cache;
        cache.get_or_make(&key, || {
            // Only javac itself may say anything of a student's own source.
            match self.compile_warm(files, classpath, flags) {
                Ok(compiled) if variant.is_trial || compiled.messages.is_empty() => Ok(compiled),
                _ => self.compile_alone(files, classpath, flags),
            }
        })
    }

    fn compile_warm(
        &self,
        files: &[File],
        classpath: &[PathBuf],
        flags: &[&str],
    ) -> Result<Compiled> {
        let sandbox = self.environment.sandbox;
        // A tool that runs as another user could not use the files that are put in its folder later.
        let may_stay_running = self.environment.fast_paths && !sandbox.protections().users;
        ensure!(may_stay_running, "no compiler is kept running");
        let mut warm = match self.idle_compilers.take(classpath) {
            Some(warm) => warm,
            None => self.start_warm(classpath)?,
        };
        let arguments = self.arguments(classpath, flags)?;
        let arguments = arguments.iter().map(|word| word.display().to_string());
        let compiled = warm.compile(files, arguments.collect())?;
        self.idle_compilers.put_back(warm);
        Ok(compiled)
    }

    fn start_warm(&self, classpath: &[PathBuf]) -> Result<WarmCompiler> {
        let folder = self.environment.sandbox.folder()?;
        let mut tool = self.jdk.tool_machine(self.memory_mib());
        tool.args.extend([
            "-cp".into(),
            self.runtime_folder()?.into(),
            "FairdiceResident".into(),
        ]);
        let job = self.job(&tool, folder.path(), classpath)?;
        Ok(WarmCompiler {
            resident: self.environment.sandbox.keep_running(&job)?,
            folder,
            classpath: classpath.to_vec(),
        })
    }

    fn key(&self, files: &[File], classpath: &[PathBuf], flags: &[&str]) -> Key {
        // The paths of our classes and of the supplied jars change from run to run, so only contents count.
        let checksums = classpath.iter().map(|path| match fs::read(path) {
            Ok(bytes) => blake3::hash(&bytes).to_string(),
            Err(_) => String::new(),
        });
        let mut key = Key::new("java")
            .and(&self.identity)
            .and(self.environment.settings.identity())
            .and(self.environment.sandbox.identity())
            .and(format!("{:?}", self.environment.limits))
            .and_all(flags)
            .and_all(checksums);
        for file in files {
            key = key.and(file_name(&file.path)).and(&file.bytes);
        }
        key
    }

    fn memory_mib(&self) -> u64 {
        self.environment.limits.compile_memory_mib.0 as u64
    }

    /// The flags of every compilation, and then `flags`.
    fn arguments(&self, classpath: &[PathBuf], flags: &[&str]) -> Result<Vec<OsString>> {
        let mut searched = classpath.to_vec();
        searched.push("classes".into());
        let settings = self.environment.settings;
        let mut authors_flags = settings.list("java_flags").unwrap_or_default();
        // Only the plain build fails for a warning.
        if !flags.is_empty() {
            authors_flags.retain(|flag| flag != "-Werror");
        }

        let mut arguments = Vec::from(FLAGS.map(OsString::from));
        arguments.extend(["-cp".into(), std::env::join_paths(searched)?]);
        arguments.extend(authors_flags.into_iter().map(OsString::from));
        arguments.extend(flags.iter().map(OsString::from));
        Ok(arguments)
    }

    /// A run of `tool` in `folder`, under the limits of a compiler.
    fn job(&self, tool: &Executable, folder: &Path, classpath: &[PathBuf]) -> Result<Job> {
        let mut job = tool.job(b"", self.environment.compile_limits());
        job.readable.extend(readable(classpath));
        job.folder = Some(folder.to_owned());
        fs::create_dir(folder.join("classes"))?;
        Ok(job)
    }

    fn compile_alone(
        &self,
        files: &[File],
        classpath: &[PathBuf],
        flags: &[&str],
    ) -> Result<Compiled> {
        let folder = self.environment.sandbox.folder()?;
        let javac = self.jdk.compiler(self.memory_mib());
        let paths = write_sources(folder.path(), files)?;
        let mut job = self.job(&javac, folder.path(), classpath)?;
        job.args.extend(self.arguments(classpath, flags)?);
        job.args.extend(["-d", "classes"].map(OsString::from));
        job.args.extend(paths.into_iter().map(OsString::from));

        let run = self.environment.sandbox.run(&job)?;
        let mut messages = messages_in(&String::from_utf8_lossy(&run.stderr));
        if run.ending == Ending::Exited(0) {
            let classes = classes_below(&folder.path().join("classes"))?;
            return Ok(Compiled { classes, messages });
        }
        let is_students_mistake =
            run.ending == Ending::Exited(1) && run.host_fault.is_none() && !messages.is_empty();
        let output = [run.stdout, run.stderr].concat();
        let cause = run
            .host_fault
            .unwrap_or_else(|| excerpt(&output, MAX_QUOTED_BYTES));
        ensure!(is_students_mistake, "javac failed: {}", cause.trim());
        // With -Werror, a warning is what failed the build.
        if !messages.iter().any(|message| message.is_error) {
            messages[0].is_error = true;
        }
        Ok(Compiled {
            messages,
            ..Compiled::default()
        })
    }
}
