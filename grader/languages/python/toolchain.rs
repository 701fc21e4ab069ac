//! The `Toolchain` of Python, through which the engine asks for builds.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::languages::python::imports::{imported_words, may_act_on_import};
use crate::languages::python::launcher::{Launcher, has_notebook};
use crate::languages::python::problems::{Problem, ProblemKind, problems_in};
use crate::languages::python::{harness, notebook, notebook_tests};
use crate::languages::{Build, BuildEnvironment, Retry, Source, Toolchain, Variant};
use crate::languages::{WITHOUT_MAIN_PROGRAM, may_be_the_main_program};
use crate::model::cells::is_notebook;
use crate::model::{BlamedLine, Evidence, File, Place, Start, Suite, SuiteKind, Verdict};
use crate::sandbox::Executable;

/// The id of the `Retry` that gives the student's file the name that the tests import.
const RENAMED: &str = "renamed";
/// The id of the `Retry` that interrupts a notebook's cells when they run long.
const INTERRUPTED: &str = "interrupted";
const MAX_SKIPPED_CELLS_TOLD: usize = 3;
#[rustfmt::skip]
const LARGE_LIBRARIES: [&str; 14] = [
    "IPython", "datascience", "ipywidgets", "matplotlib", "numpy", "pandas", "plotly", "scipy", "seaborn", "sklearn",
    "statsmodels", "sympy", "tensorflow", "torch",
];

pub struct PythonToolchain<'a> {
    launcher: Launcher<'a>,
}

impl<'a> PythonToolchain<'a> {
    pub fn find(environment: BuildEnvironment<'a>) -> Result<Self> {
        let launcher = Launcher::find(environment)?;
        Ok(Self { launcher })
    }

    /// The executable that starts the student's program, or why the source does not compile.
    fn checked_main(
        &self,
        source: &Source,
        variant: Variant,
    ) -> Result<Result<Executable, String>> {
        if variant.is_trial && source.files.iter().any(is_slow_notebook) {
            return Ok(Err("the notebook takes too long to run for trials".into()));
        }
        // A trial that does not compile fails as it runs, and nobody is told of its error.
        if !variant.is_trial {
            if let Some(damage) = source.needed().iter().find_map(damage_of) {
                return Ok(Err(damage));
            }
            if let Some(error) = self.problems(source, ProblemKind::Error)?.first() {
                return Ok(Err(error.words()));
            }
        }
        Ok(Ok(self.launcher.main(source, variant)?))
    }

    fn problems(&self, source: &Source, kind: ProblemKind) -> Result<Vec<Problem>> {
        let mut problems = problems_in(&self.launcher, source)?;
        problems.retain(|problem| problem.kind == kind);
        Ok(problems)
    }

    fn notes_on_skipped_cells(&self, source: &Source) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        for problem in self.problems(source, ProblemKind::SkippedCell)? {
            notes.push(format!(
                "A cell does not compile, so only the others were run. In {}",
                problem.words()
            ));
        }
        notes.truncate(MAX_SKIPPED_CELLS_TOLD);
        Ok(notes)
    }
}

/// Whether `file` is a notebook that loads a large library. Each trial would run all of its cells again.
fn is_slow_notebook(file: &File) -> bool {
    if !is_notebook(&file.path) {
        return false;
    }
    let imported = imported_words(file);
    LARGE_LIBRARIES.iter().any(|&name| imported.contains(name))
}

/// Says what is wrong with a notebook that could not be turned into a script.
fn damage_of(file: &File) -> Option<String> {
    if !is_notebook(&file.path) || notebook::is_script(&file.bytes) {
        return None;
    }
    let why = notebook::script_of(&file.bytes).err()?;
    Some(format!("{}: {why}", file.path))
}

/// The kinder ways to import a program, for when the plain import has failed.
fn kinder_imports(source: &Source) -> Vec<Retry> {
    let mut retries = Vec::new();
    if has_notebook(source) {
        retries.push(Retry {
            id: INTERRUPTED,
            may_mend: |_, failed_case| {
                let is_stopped = matches!(failed_case.verdict, Verdict::TimeLimit | Verdict::MemoryLimit);
                is_stopped && failed_case.trailer.ends_while_loading()
            },
            note: "A cell of your notebook does not end within the limits, so it was interrupted and the later \
                cells were run. Look for a loop that never ends."
                .into(),
        });
    } else if source.own_files().any(may_act_on_import) {
        retries.push(Retry {
            id: WITHOUT_MAIN_PROGRAM,
            may_mend: may_be_the_main_program,
            note: "Your main program runs whenever its file is imported, so it was left out while your functions were \
                tested. That costs no marks. Put it under `if __name__ == \"__main__\":`."
                .into(),
        });
    }
    if source.own_files().count() == 1 {
        retries.push(Retry {
            id: RENAMED,
            may_mend: |_, failed_case| failed_case.trailer.ends_while_loading(),
            note: "The tests import your file under another name than it has, so it was given that name. \
                That costs no marks."
                .into(),
        });
    }
    retries
}

impl Toolchain for PythonToolchain<'_> {
    fn identity(&self) -> &str {
        &self.launcher.identity
    }

    fn describe(&self) -> [String; 2] {
        let interpreter = &self.launcher.interpreter;
        let pytest = if interpreter.has_pytest {
            "with"
        } else {
            "without"
        };
        [
            interpreter.version.clone(),
            format!("{}, {pytest} pytest", interpreter.executable.display()),
        ]
    }

    fn build(&self, source: &Source, variant: Variant) -> Result<Build> {
        let executable = self.checked_main(source, variant)?;
        let files = if variant.as_library {
            &source.files
        } else {
            source.needed()
        };
        let mut build = Build::new(
            executable,
            files.iter().map(|file| file.path.clone()).collect(),
        );
        if has_notebook(source) && !variant.is_trial && build.executable.is_ok() {
            build.notes = self.notes_on_skipped_cells(source)?;
        }
        if variant.as_library && !variant.is_trial {
            build.retries = kinder_imports(source);
        }
        Ok(build)
    }

    fn harness(
        &self,
        source: &Source,
        starts: &[Start],
        variant: Variant,
    ) -> Result<Vec<Result<Executable, String>>> {
        // Whether a source fits a harness shows only as it runs.
        let mut builds = Vec::new();
        for start in starts {
            builds.push(Ok(harness::build(&self.launcher, source, start, variant)?));
        }
        Ok(builds)
    }

    fn warnings(&self, source: &Source, _: Option<&[String]>) -> Result<Vec<BlamedLine>> {
        let mut warnings = Vec::new();
        for problem in self.problems(source, ProblemKind::Warning)? {
            if let Some(place) = problem.place {
                warnings.push(BlamedLine {
                    place,
                    evidence: Evidence::Warning,
                    what: format!("Python warns: {}", problem.message),
                });
            }
        }
        Ok(warnings)
    }

    fn unparsed_code(&self, source: &Source) -> Result<Option<Place>> {
        if !has_notebook(source) {
            return Ok(None);
        }
        let cells = self.problems(source, ProblemKind::UnparsedCell)?;
        Ok(cells.into_iter().find_map(|problem| problem.place))
    }

    fn ensure_framework(&self, suite: &Suite, _: &[File]) -> Result<()> {
        if let Some(mode) = notebook_tests::mode_of(suite) {
            notebook_tests::items(suite, mode)?;
        }
        let python = self.launcher.interpreter.executable.display();
        let needs_pytest = suite.kind == SuiteKind::Framework && harness::needs_pytest(&suite.code);
        ensure!(
            self.launcher.interpreter.has_pytest || !needs_pytest,
            "it needs pytest, which {python} lacks. Run `{python} -m pip install pytest`, or name another `python` in [build]"
        );
        Ok(())
    }

    fn lend_to(&self, command: &mut Executable) -> Option<&Path> {
        let python = self.launcher.interpreter.executable();
        command.env.extend(python.env);
        command.readable.extend(python.readable);
        command
            .readable
            .extend(self.launcher.interpreter.jupyter_folders());
        command.terminal = python.terminal;
        command.terminal_env = python.terminal_env;
        command.extra_memory_bytes += python.extra_memory_bytes;
        command.extras.runtime_cpu += python.extras.runtime_cpu;
        self.launcher.interpreter.executable.parent()
    }
}
