//! Building a student's classes with calls, a driver or a JUnit suite.

use std::collections::{BTreeSet, HashSet};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::languages::java::compiled::Compiled;
use crate::languages::java::compiler::{Compiler, QUIET};
use crate::languages::java::gathering;
use crate::languages::java::junit::Junit;
use crate::languages::java::program::{self, Program};
use crate::languages::java::reach::Reach;
use crate::languages::java::unit::Unit;
use crate::languages::{Source, Variant};
use crate::model::{AuthorCode, Call, File, Files, Start, Suite};
use crate::sandbox::Executable;
use crate::support::paths::extension;

/// The retry in which the student's classes that name no package are put in that of the tests.
pub const IN_THE_TESTS_PACKAGE: &str = "package";
/// The time that JUnit takes to start.
const SUITE_CPU: Duration = Duration::from_secs(3);
/// With this flag a method is compiled to machine code only after more calls. Most of JUnit runs too briefly to repay
/// that work, while a student's hot loop still reaches the optimising compiler within milliseconds.
const LATE_COMPILING: &str = "-XX:CompileThresholdScaling=20";
/// What takes the place of `System.exit(` in a driver, so that the author's exit can be told from the student's.
const REPORTED_EXIT: &str = r#"((java.util.function.IntConsumer) fairdiceStatus -> { System.out.print("\0fairdice\036finished\035"); System.out.flush(); System.exit(fairdiceStatus); }).accept("#;

/// An executable, or why the student's source does not fit its harness.
type Built = Result<Executable, String>;

pub struct Harness<'a, 't> {
    pub compiler: &'a Compiler<'t>,
    pub source: &'a Source,
    pub variant: Variant,
}

impl Harness<'_, '_> {
    pub fn build(&self, starts: &[Start]) -> Result<Vec<Built>> {
        let built = match &starts[0] {
            Start::Main | Start::Nothing => {
                let variant = Variant {
                    as_library: false,
                    ..self.variant
                };
                program::build_main(self.compiler, self.source, variant)?
            }
            Start::Call(_) => return self.with_calls(starts),
            Start::Driver(driver) => self.with_driver(driver)?,
            Start::Tests(suite, _) => self.with_suite(suite)?,
        };
        Ok(vec![built; starts.len()])
    }

    fn program<'p>(&'p self, compiled: &'p Compiled, classpath: &'p [PathBuf]) -> Program<'p, 'p> {
        Program {
            compiler: self.compiler,
            source: self.source,
            compiled,
            classpath,
        }
    }

    /// A call that does not compile is left out, and the rest are compiled again, so it costs only itself.
    fn with_calls(&self, starts: &[Start]) -> Result<Vec<Built>> {
        let classpath = self.compiler.classpath(self.source)?;
        let mut call_errors: Vec<Option<String>> = vec![None; starts.len()];
        let (whole, compiled) = loop {
            let caller = Caller::of(starts, &call_errors);
            let whole = self.joined(&[caller.file()], &[]);
            let compiled = self
                .compiler
                .compile(&whole.files, &classpath, &QUIET, self.variant)?;
            let errors_before = call_errors.clone();
            caller.assign_errors(&compiled, &mut call_errors);
            if call_errors == errors_before {
                break (whole, compiled);
            }
        };

        let class = Unit::of(whole.main()).qualified("FairdiceCalls");
        let shared_error = compiled.errors().next().map(|error| error.words(&whole));
        let reach = Reach::of(self.source, &classpath);
        let program = self.program(&compiled, &classpath);
        let mut builds = Vec::new();
        for (number, call_error) in call_errors.into_iter().enumerate() {
            let error = call_error
                .or_else(|| shared_error.clone())
                .or_else(|| reach.shortfall(&starts[number]));
            builds.push(match error {
                Some(error) => Err(error),
                None => Ok(program.launched(&class, &[format!("call{number}")])?),
            });
        }
        Ok(builds)
    }

    fn with_driver(&self, driver: &AuthorCode) -> Result<Built> {
        let whole = self.joined_with_driver(driver);
        let class = Unit::of(whole.main())
            .main_class
            .context("the driver has no `main`")?;
        let classpath = self.compiler.classpath(self.source)?;
        let compiled = self
            .compiler
            .compile(&whole.files, &classpath, &QUIET, self.variant)?;
        if let Some(error) = compiled.errors().next() {
            return Ok(Err(error.words(&whole)));
        }
        let executable = self.program(&compiled, &classpath).launched(&class, &[])?;
        Ok(Ok(with_data(executable, driver)))
    }

    fn with_suite(&self, suite: &Suite) -> Result<Built> {
        let junit = Junit::of(suite.code.all());
        let mut classpath = self.compiler.classpath(self.source)?;
        classpath.extend(junit.jars(&classpath)?);
        let whole = self.joined(&suite.code.files, &self.source.helpers_of(&suite.code));
        let runner = junit.runner(&suite.canary());
        let compiled = self.compiler.compile(
            &[&whole.files[..], &runner].concat(),
            &classpath,
            &QUIET,
            self.variant,
        )?;
        if let Some(error) = compiled.errors().next() {
            ensure!(
                error.file < whole.files.len(),
                "the JUnit that is installed cannot run the suite: {}",
                error.text
            );
            return Ok(Err(error.words(&whole)));
        }

        // The secrets are as `runtime/FairdiceEvents.java` reads them.
        let students_files: String = whole
            .own_files()
            .map(|file| Unit::of(file).file_name + "/")
            .collect();
        let mut secrets = vec![students_files + "/"];
        let test_files = &whole.files[..suite.code.files.len()];
        let [.., canary_file] = &runner;
        for file in test_files.iter().chain([canary_file]) {
            secrets.extend(Unit::of(file).classes());
        }
        let program = self.program(&compiled, &classpath);
        let mut executable = program.launched(junit.runner_class(), &secrets)?;
        executable.args.insert(0, LATE_COMPILING.into());
        executable.extras.runtime_cpu += SUITE_CPU;
        Ok(Ok(with_data(executable, &suite.code)))
    }

    fn joined_with_driver(&self, driver: &AuthorCode) -> Source {
        let text = Unit::of(&driver.files[0])
            .text
            .replace("System.exit(", REPORTED_EXIT);
        let file = File {
            path: driver.files[0].path.clone(),
            bytes: text.into(),
        };
        self.joined(&[file], &self.source.helpers_of(driver))
    }

    /// The author's `entries`, and then each file of the author's or the student's that they need.
    fn joined(&self, entries: &[File], helpers: &[&File]) -> Source {
        let students = self.students_files(&Unit::of(&entries[0]).package);
        let adapted = |file: &File| File {
            path: format!("the author's {}", file.path),
            bytes: reaching(&students, file),
        };
        let entries: Vec<_> = entries.iter().map(adapted).collect();
        let mut authors = entries.clone();
        for &helper in helpers {
            if is_java(helper) {
                authors.push(adapted(helper));
            }
        }
        authors.extend_from_slice(&self.source.supplied);
        let mut others = without_namesakes(students, &authors);
        others.extend_from_slice(&authors);

        let mut whole = Source {
            supplied: authors.into(),
            ..Source::new(self.source.language, entries.clone())
        };
        for entry in &entries {
            for file in gathering::gather(self.source.language, entry, &others).needed() {
                if whole.index_of(file).is_none() {
                    whole.files.push(file.clone());
                }
            }
        }
        whole
    }

    /// The student's files. As a kindness, those that name no package are put in `tests_package`.
    fn students_files(&self, tests_package: &str) -> Vec<File> {
        let mut files: Vec<_> = self.source.own_files().cloned().collect();
        if self.variant.retry == Some(IN_THE_TESTS_PACKAGE) && !tests_package.is_empty() {
            for file in &mut files {
                let unit = Unit::of(file);
                if unit.package.is_empty() {
                    file.bytes = format!("package {tests_package}; {}", unit.text).into();
                }
            }
        }
        files
    }
}

fn is_java(file: &File) -> bool {
    extension(&file.path) == "java"
}

/// Those of `students` that have no class of the author's, since a student's class never takes the place of one.
fn without_namesakes(mut students: Vec<File>, authors: &[File]) -> Vec<File> {
    let mut taken = HashSet::new();
    for file in authors.iter().filter(|file| is_java(file)) {
        taken.extend(Unit::of(file).classes());
    }
    students.retain(|file| {
        Unit::of(file)
            .classes()
            .all(|class| !taken.contains(&class))
    });
    students
}

/// `executable` with the author's data in its folder. The author's sources are never there.
fn with_data(mut executable: Executable, code: &AuthorCode) -> Executable {
    let data = code.beside.iter().filter(|file| !is_java(file));
    let data: Files = data
        .map(|file| (file.path.clone(), file.bytes.clone()))
        .collect();
    executable.extras.folder.add(data);
    executable
}

/// The text of `authors_file`, with what lets it reach the classes of a student who has a package. No line moves.
fn reaching(students: &[File], authors_file: &File) -> Vec<u8> {
    let mut authors = Unit::of(authors_file);
    let mut packages = BTreeSet::new();
    for student in students.iter().map(Unit::of) {
        let is_named = student
            .types
            .iter()
            .any(|name| authors.words.contains(name));
        if is_named && !student.package.is_empty() {
            packages.insert(student.package);
        }
    }
    let mut header = String::new();
    if let Some(students_package) = packages.first()
        && authors.package.is_empty()
    {
        header += &format!("package {students_package}; ");
    }
    for package in &packages {
        header += &format!("import {package}.*; ");
    }
    authors.text.insert_str(authors.package_end, &header);
    authors.text.into()
}

/// The source of a class that makes the call whose name is its secret.
struct Caller {
    text: String,
    /// The lines of each call's method.
    lines: Vec<RangeInclusive<usize>>,
}

impl Caller {
    /// The method of a call that has one of `errors` is left empty.
    fn of(starts: &[Start], errors: &[Option<String>]) -> Self {
        let unclosed_class = include_str!("runtime/Calls.java")
            .trim_end()
            .trim_end_matches('}');
        let mut text = unclosed_class.to_owned();
        let mut lines = Vec::new();
        for (number, start) in starts.iter().enumerate() {
            text += &format!("static void call{number}() throws Throwable {{");
            let first_line = text.lines().count();
            if let Start::Call(Call { setup, expression }) = start
                && errors[number].is_none()
            {
                text += &format!(" {setup}\n; report(() -> {expression}\n);");
            }
            lines.push(first_line..=text.lines().count());
            text += " }\n";
        }
        text += "}\n";
        Self { text, lines }
    }

    fn file(&self) -> File {
        File {
            path: "the call.java".into(),
            bytes: self.text.clone().into(),
        }
    }

    /// Gives each call that has no error yet the first one in its lines. This class is the first file of `compiled`.
    fn assign_errors(&self, compiled: &Compiled, call_errors: &mut [Option<String>]) {
        for error in compiled.errors().filter(|error| error.file == 0) {
            if let Some(call) = self
                .lines
                .iter()
                .position(|lines| lines.contains(&error.line))
            {
                call_errors[call].get_or_insert_with(|| error.text.clone());
            }
        }
    }
}
