//! The `Toolchain` of Java, through which the engine asks for builds.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::compiler::Compiler;
use super::harness::{Harness, IN_THE_TESTS_PACKAGE};
use super::jdk::{self, QUICK_START};
use super::junit::Junit;
use super::program;
use super::unit::Unit;
use crate::languages::{Build, BuildEnvironment, Retry, Source, Toolchain, Variant};
use crate::model::{BlamedLine, Evidence, File, Start, Suite, Verdict};
use crate::sandbox::Executable;
use crate::support::paths::{extension, file_name};
use crate::support::text::{decode, pattern};

/// The warnings that are asked for when the author names none.
const USUAL_WARNINGS: &str = "-Xlint:all,-serial,-path";

pub struct JavaToolchain<'a> {
    compiler: Compiler<'a>,
    /// The folder of the JDK's commands.
    tools: PathBuf,
}

impl<'a> JavaToolchain<'a> {
    pub fn find(environment: BuildEnvironment<'a>) -> Result<Self> {
        let compiler = Compiler::find(environment)?;
        let tools = compiler.jdk.home.join("bin");
        Ok(Self { compiler, tools })
    }

    /// The file's name and the line of each error.
    fn error_lines(&self, source: &Source, variant: Variant) -> Result<Vec<(String, usize)>> {
        let classpath = self.compiler.classpath(source)?;
        let compiled = self
            .compiler
            .compile(source.needed(), &classpath, &[], variant)?;
        let mut lines = Vec::new();
        for error in compiled.errors() {
            let name = file_name(&source.files[error.file].path);
            lines.push((name.to_owned(), error.line));
        }
        Ok(lines)
    }
}

/// Sets up the virtual machine for the length of its runs. A trial is too short for the optimising compiler to pay.
fn tune(built: &mut Result<Executable, String>, variant: Variant) {
    if variant.is_trial
        && let Ok(executable) = built
    {
        executable.args.insert(0, QUICK_START.into());
    }
}

impl Toolchain for JavaToolchain<'_> {
    fn identity(&self) -> &str {
        &self.compiler.identity
    }

    fn describe(&self) -> [String; 2] {
        let jdk = &self.compiler.jdk;
        [
            format!("JDK {}", jdk.version),
            jdk.home.display().to_string(),
        ]
    }

    fn build(&self, source: &Source, variant: Variant) -> Result<Build> {
        let mut built = program::build_main(&self.compiler, source, variant)?;
        tune(&mut built, variant);
        let files = if variant.as_library {
            &source.files
        } else {
            source.needed()
        };
        let paths = files.iter().map(|file| file.path.clone()).collect();
        let mut build = Build::new(built, paths);

        let has_no_package = |file: &File| Unit::of(file).package.is_empty();
        if variant.as_library && source.own_files().any(has_no_package) {
            build.retries.push(Retry {
                id: IN_THE_TESTS_PACKAGE,
                may_mend: |_, failed_case| failed_case.verdict == Verdict::CompileError,
                note: "The tests are in a package and your class is in none, so it was put in theirs. \
                    That costs no marks."
                    .into(),
            });
        }
        if variant.is_trial {
            build.error_lines = self.error_lines(source, variant)?;
        }
        Ok(build)
    }

    fn harness(
        &self,
        source: &Source,
        starts: &[Start],
        variant: Variant,
    ) -> Result<Vec<Result<Executable, String>>> {
        let harness = Harness {
            compiler: &self.compiler,
            source,
            variant,
        };
        let mut builds = harness.build(starts)?;
        for built in &mut builds {
            tune(built, variant);
        }
        Ok(builds)
    }

    fn warnings(&self, source: &Source, flags: Option<&[String]>) -> Result<Vec<BlamedLine>> {
        let flags = match flags {
            Some(flags) => flags.iter().map(String::as_str).collect(),
            None => vec![USUAL_WARNINGS],
        };
        let classpath = self.compiler.classpath(source)?;
        let compiled =
            self.compiler
                .compile(source.needed(), &classpath, &flags, Variant::default())?;
        let mut warnings = Vec::new();
        for message in compiled.messages {
            if let Some(place) = source.place(message.file, message.line) {
                warnings.push(BlamedLine {
                    place,
                    evidence: Evidence::Warning,
                    what: format!("the compiler warns: {}", message.text),
                });
            }
        }
        Ok(warnings)
    }

    fn telling_warnings(&self, source: &Source) -> &'static [&'static str] {
        // Another run of javac takes a second, so it is made only for a source that could get such a warning.
        static CAUSES: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"\bswitch\b|\bif\s*\([^;{]*\)\s*;|[/%]=?\s*0\b"));
        let is_possible = source
            .own_files()
            .any(|file| CAUSES.is_match(&decode(&file.bytes)));
        if is_possible {
            &["-Xlint:fallthrough,empty,divzero"]
        } else {
            &[]
        }
    }

    fn ensure_framework(&self, suite: &Suite, supplied: &[File]) -> Result<()> {
        let mut authors_jars = self.compiler.jars.clone();
        for file in supplied {
            if extension(&file.path) == "jar" {
                authors_jars.push(PathBuf::from(&file.path));
            }
        }
        Junit::of(suite.code.all()).jars(&authors_jars)?;
        Ok(())
    }

    fn lend_to(&self, command: &mut Executable) -> Option<&Path> {
        jdk::lend(&self.compiler.jdk, command);
        Some(&self.tools)
    }
}
