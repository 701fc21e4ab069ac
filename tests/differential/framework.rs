//! Runs a suite under its real framework, as its author would.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use assert_cmd::Command;

use crate::examples::data_path;
use crate::folder::{Folder, QUICK_JVM, cache_path};
use crate::test_results::{self, Status, TestResult};

#[derive(Clone, Copy)]
pub enum Framework {
    Unittest,
    PythonDoctest,
    Pytest,
    Gradescope,
    JUnit,
    Catch2,
    CppDoctest,
    GoogleTest,
    Command,
}

impl Framework {
    /// The key that names such a suite in a group of `assignment.toml`.
    pub fn key(self) -> &'static str {
        match self {
            Self::PythonDoctest => "doctests",
            Self::Command => "command",
            _ => "suite",
        }
    }

    /// The Python that has the framework, where it is not in the standard library.
    pub fn python(self) -> Option<String> {
        match self {
            Self::Pytest | Self::Gradescope => {
                Some(env::var("TEST_PYTHON").unwrap_or("python3".into()))
            }
            _ => None,
        }
    }
}

/// One run of a suite on one solution. A suite that cannot be built or loaded has no results.
pub struct SuiteRun {
    framework: Framework,
    folder: Folder,
    /// All that the commands have printed, to explain a faulty example.
    pub log: String,
}

impl SuiteRun {
    pub fn new(framework: Framework, folder: Folder) -> Self {
        Self {
            framework,
            folder,
            log: String::new(),
        }
    }

    /// Runs the suite. `suite` is a path or a command, and `results` is where a command leaves its report.
    pub fn results(&mut self, suite: &str, results: Option<&str>) -> Result<Vec<TestResult>> {
        match self.framework {
            Framework::Unittest => {
                test_results::from_statuses(&self.script("run_unittest.py", suite)?)
            }
            Framework::PythonDoctest => {
                test_results::from_statuses(&self.script("run_doctest.py", suite)?)
            }
            Framework::Gradescope => {
                test_results::from_gradescope_json(&self.script("run_gradescope.py", suite)?)
            }
            Framework::Pytest => self.pytest(suite),
            Framework::JUnit => self.junit(),
            Framework::Catch2 => {
                self.catch_like(&CATCH2, &["--reporter", "xml", "--out", "report.xml"])
            }
            Framework::CppDoctest => {
                self.catch_like(&DOCTEST, &["--reporters=xml", "--out=report.xml"])
            }
            Framework::GoogleTest => self.googletest(),
            Framework::Command => self.shell(suite, results),
        }
    }

    /// Runs the command, adds what it prints to the log, and says whether it ended with status 0.
    fn succeeds(&mut self, command: &mut Command) -> Result<bool> {
        let output = command
            .write_stdin("")
            .output()
            .context("a tool cannot be started")?;
        self.log += &String::from_utf8_lossy(&output.stdout);
        self.log += &String::from_utf8_lossy(&output.stderr);
        Ok(output.status.success())
    }

    fn python(&self) -> Command {
        let python = self.framework.python().unwrap_or("python3".into());
        self.folder.command(python)
    }

    /// Runs one of our scripts as if it were in the folder, and gives the JSON that it writes.
    fn script(&mut self, name: &str, suite: &str) -> Result<String> {
        self.folder
            .write(name, fs::read(data_path(&format!("scripts/{name}")))?);
        let has_run = self.succeeds(self.python().args([name, suite]))?;
        ensure!(has_run, "{name} failed:\n{}", self.log);
        Ok(self.folder.read("report.json"))
    }

    fn pytest(&mut self, suite: &str) -> Result<Vec<TestResult>> {
        self.succeeds(
            self.python()
                .args(["-m", "pytest", "--junitxml=report.xml", suite]),
        )?;
        let tests = test_results::from_junit_xml(&self.folder.read("report.xml"));
        Ok(test_results::join_parameters(tests))
    }

    /// JUnit 5's console launcher runs JUnit 4 too, and writes a report for each of the two.
    fn junit(&mut self) -> Result<Vec<TestResult>> {
        let jars = JUNIT_JARS
            .map(|jar| format!("/usr/share/java/{jar}.jar"))
            .join(":");
        let mut javac = self.folder.javac();
        javac
            .args(["-cp", &jars, "-d", "classes"])
            .args(self.folder.names_ending(".java"));
        if !self.succeeds(&mut javac)? {
            return Ok(Vec::new());
        }

        let mut java = self.folder.command("java");
        java.args(QUICK_JVM).args([
            "-cp",
            &format!("classes:{jars}"),
            "org.junit.platform.console.ConsoleLauncher",
        ]);
        java.args(["--scan-classpath", "classes", "--reports-dir", "reports"]);
        self.succeeds(&mut java)?;
        let junit4 = self.folder.read("reports/TEST-junit-vintage.xml");
        let junit5 = self.folder.read("reports/TEST-junit-jupiter.xml");
        let tests = test_results::from_junit_xml(&(junit4 + &junit5));
        Ok(test_results::join_parameters(tests))
    }

    /// Runs a suite of Catch2 or doctest, linked with the shared `main` in place of its own.
    fn catch_like(&mut self, main: &HeaderMain, arguments: &[&str]) -> Result<Vec<TestResult>> {
        for name in self.folder.names_ending(".cpp") {
            let without_main = self.folder.read(&name).replace(main.definition, "");
            self.folder.write(&name, without_main);
        }
        let object = main.object();
        let xml = self.build_and_run(&[object.to_str().unwrap()], arguments)?;
        Ok(test_results::from_catch_xml(&xml))
    }

    fn googletest(&mut self) -> Result<Vec<TestResult>> {
        let libraries = ["-lgtest_main", "-lgtest", "-pthread"];
        let xml = self.build_and_run(&libraries, &["--gtest_output=xml:report.xml"])?;
        Ok(test_results::from_junit_xml(&xml))
    }

    /// Builds all the C++ sources into one program, runs it, and gives the XML that it writes.
    fn build_and_run(&mut self, libraries: &[&str], arguments: &[&str]) -> Result<String> {
        let mut compiler = self.folder.command("g++");
        compiler
            .arg("-I.")
            .args(self.folder.names_ending(".cpp"))
            .args(libraries);
        if self.succeeds(&mut compiler)? {
            let mut program = self.folder.command(self.folder.path().join("a.out"));
            self.succeeds(program.args(arguments))?;
        }
        Ok(self.folder.read("report.xml"))
    }

    /// Runs a command line. With no `results` it is one test, and `-` means that it prints TAP.
    fn shell(&mut self, line: &str, results: Option<&str>) -> Result<Vec<TestResult>> {
        let has_passed = self.succeeds(self.folder.command("sh").args(["-c", line]))?;
        let Some(pattern) = results else {
            let status = if has_passed {
                Status::Passed
            } else {
                Status::Failed
            };
            return Ok(vec![TestResult::new(line, status)]);
        };
        if pattern == "-" {
            return Ok(test_results::from_tap(&self.log));
        }

        let pattern = glob::Pattern::new(pattern)?;
        let mut tests = Vec::new();
        for name in self.folder.names() {
            if !pattern.matches(&name) {
                continue;
            }
            let report = self.folder.read(&name);
            if name.ends_with(".xml") {
                tests.extend(test_results::from_junit_xml(&report));
            } else {
                tests.extend(test_results::from_tap(&report));
            }
        }
        Ok(tests)
    }
}

/// Debian's names for JUnit and for what its launcher needs.
const JUNIT_JARS: [&str; 17] = [
    "apiguardian-api",
    "hamcrest",
    "junit4",
    "junit-jupiter-api",
    "junit-jupiter-engine",
    "junit-jupiter-params",
    "junit-platform-commons",
    "junit-platform-console",
    "junit-platform-engine",
    "junit-platform-launcher",
    "junit-platform-reporting",
    "junit-vintage-engine",
    "opentest4j",
    "opentest4j-reporting-events",
    "opentest4j-reporting-schema",
    "picocli",
    "univocity-parsers",
];

/// The `main` that a framework's header provides. It is slow to compile, so the plain runs share one copy.
struct HeaderMain {
    header: &'static str,
    definition: &'static str,
    built: OnceLock<PathBuf>,
}

static CATCH2: HeaderMain = HeaderMain {
    header: "catch2/catch.hpp",
    definition: "#define CATCH_CONFIG_MAIN",
    built: OnceLock::new(),
};

static DOCTEST: HeaderMain = HeaderMain {
    header: "doctest/doctest.h",
    definition: "#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN",
    built: OnceLock::new(),
};

impl HeaderMain {
    /// The object file that holds this `main`, which is compiled when it is first asked for.
    fn object(&self) -> &PathBuf {
        self.built.get_or_init(|| {
            let object = cache_path(&format!("{}.o", self.header.replace('/', "-")));
            let folder = Folder::new();
            folder.write(
                "main.cpp",
                format!("{}\n#include <{}>\n", self.definition, self.header),
            );
            folder
                .command("g++")
                .args(["-c", "main.cpp", "-o"])
                .arg(&object)
                .assert()
                .success();
            object
        })
    }
}
