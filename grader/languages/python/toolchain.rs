//! From Python files to something that runs.

use std::hash::Hash;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::languages::python::interpreter::Interpreter;
use crate::languages::python::{Python, index_of, placed_path, suite};
use crate::languages::{
    Build, BuildEnvironment, Language, OWN_LIMITS, PASS_TOKEN, Source, Toolchain, Variant, preamble,
};
use crate::model::{AuthorCode, Clue, Ending, Evidence, File, Files, Place, Start, Trailer};
use crate::sandbox::{Executable, Forking, Limits};
use crate::support::cache::Key;
use crate::support::paths::{file_name, write_file};
use crate::support::sync::TryMemo;
use crate::support::text::{decode, excerpt, one_line, shorten, unmarked};

const RUNTIME: [(&str, &str); 6] = [
    ("fairdice_serve.py", include_str!("runtime/fairdice_serve.py")),
    ("fairdice_run.py", include_str!("runtime/fairdice_run.py")),
    ("fairdice_load.py", include_str!("runtime/fairdice_load.py")),
    ("fairdice_call.py", include_str!("runtime/fairdice_call.py")),
    ("fairdice_sweep.py", include_str!("runtime/fairdice_sweep.py")),
    ("fairdice_suite.py", include_str!("runtime/fairdice_suite.py")),
];
const START: &str = "import sys; sys.path[0] = sys.argv.pop(1); import fairdice_run; fairdice_run.main()";
/// For a framework to start.
const SUITE_CPU: Duration = Duration::from_secs(1);

pub struct PythonToolchain<'a> {
    environment: BuildEnvironment<'a>,
    interpreter: Interpreter,
    identity: String,
    /// The folder of our own modules, made at the first need.
    runtime: TryMemo<(), PathBuf>,
}

impl<'a> PythonToolchain<'a> {
    pub fn find(environment: BuildEnvironment<'a>) -> Result<Self> {
        let interpreter = Interpreter::find(environment.settings.text("python"), environment.folder)?;
        Ok(Self { environment, identity: interpreter.identity(), interpreter, runtime: TryMemo::default() })
    }

    /// Compiling our modules also proves that the interpreter works in the sandbox.
    fn runtime(&self) -> Result<PathBuf> {
        self.runtime.get((), || {
            let BuildEnvironment { sandbox, cache, .. } = self.environment;
            let sources = RUNTIME.map(|(name, text)| (name.to_owned(), text.into()));
            let files: Files = cache.get_or_make(&self.key("python runtime"), || {
                let mut job = self.interpreter.executable().job(b"", OWN_LIMITS);
                job.args = ["-m", "compileall", "-q", "--invalidation-mode", "unchecked-hash", "."]
                    .map(Into::into)
                    .into();
                (job.extras.files, job.extras.keeps_files) = (sources.into(), true);
                let run = sandbox.run(&job)?;
                let cause = run.host_fault.unwrap_or_else(|| excerpt(&run.stderr, 600));
                ensure!(
                    run.ending == Ending::Exited(0),
                    "{} cannot run in the sandbox: {cause}",
                    self.interpreter.executable.display()
                );
                Ok(run.files)
            })?;
            let folder = sandbox.folder()?.keep();
            files.iter().try_for_each(|(path, bytes)| write_file(&folder.join(path), bytes))?;
            Ok(folder)
        })
    }

    fn key(&self, kind: &str) -> Key {
        Key::new(kind).and(&self.identity).and(self.environment.sandbox.identity())
    }

    /// The files in a folder of their own, and the start of a command that runs them. See `fairdice_run.py`.
    fn placed(&self, source: &Source, variant: Variant) -> Result<Executable> {
        let (runtime, mut executable) = (self.runtime()?, self.interpreter.executable());
        let files: Vec<_> = source
            .files
            .iter()
            .rev()
            .map(|file| (placed_path(&file.path, source.main()), unmarked(&file.bytes)))
            .collect();
        executable.readable.push(runtime.clone());
        executable.args = vec!["-c".into(), START.into(), runtime.into()];
        if variant.is_trial {
            executable.args.push("".into());
            return Ok(Executable {
                preamble: preamble(files.iter().flat_map(|(path, bytes)| [path.as_bytes(), bytes])),
                ..executable
            });
        }
        let folder = self.environment.sandbox.folder()?;
        files.iter().try_for_each(|(path, bytes)| write_file(&folder.path().join(path), bytes))?;
        executable.readable.push(folder.path().to_owned());
        executable.args.push(folder.path().into());
        Ok(Executable { _folder: Some(Arc::new(folder)), ..executable })
    }

    fn started(&self, placed: &Executable, mode: &str, source: &Source, variant: Variant) -> Executable {
        // A forked case may not read its own entry in /proc.
        let looks_at_itself = source
            .files
            .iter()
            .any(|file| ["/proc", "psutil"].iter().any(|word| decode(&file.bytes).contains(word)));
        let mut executable = Executable { has_fake_clock: variant.fake_clock, ..placed.clone() };
        executable.env.extend(variant.unbuffered.then(|| ("PYTHONUNBUFFERED".to_owned(), "1".into())));
        let first =
            if mode == "main" { source.main() } else { source.own_files().next().unwrap_or(source.main()) };
        executable.args.extend([mode.into(), placed_path(&first.path, source.main()).into()]);
        if self.environment.fast_paths && !looks_at_itself {
            executable.forking = Forking::AfterArguments(executable.args.len());
        }
        executable
    }

    /// Compiles `files`, and returns each `error` or `warning` with its line.
    fn problems(
        &self,
        source: &Source,
        placed: &Executable,
        files: &[File],
    ) -> Result<Vec<(bool, Option<Place>, String)>> {
        let limits = Limits { cpu: self.environment.limits.compile_seconds.duration(), ..OWN_LIMITS };
        let mut job = placed.job(b"", limits);
        job.args.push("check".into());
        job.args.extend(files.iter().map(|file| placed_path(&file.path, source.main()).into()));
        let mut key = self.key("python problems");
        (&job.args[job.args.len() - files.len()..], Vec::from_iter(files.iter().map(|file| &file.bytes)))
            .hash(&mut key);
        let trailer: Trailer = self.environment.cache.get_or_make(&key, || {
            let run = self.environment.sandbox.run(&job)?;
            ensure!(
                run.ending == Ending::Exited(0),
                "Python could not check the source: {}",
                run.host_fault.unwrap_or_else(|| excerpt(&run.stderr, 400))
            );
            Ok(run.trailer)
        })?;
        let problem = |is_error, [place, message]: [&str; 2]| {
            let place = place
                .rsplit_once(':')
                .and_then(|(name, line)| source.place(index_of(source, name)?, line.parse().ok()?));
            (is_error, place, one_line(&shorten(message, 240)))
        };
        Ok(trailer
            .all("error")
            .map(|fields| problem(true, fields))
            .chain(trailer.all("warning").map(|fields| problem(false, fields)))
            .collect())
    }
}

/// Pairs of a name and a text: the code itself, and then what it imports from beside itself.
fn with_imports(code: &AuthorCode) -> Vec<Vec<u8>> {
    let whole = Python.gather(&code.file, &code.beside);
    let configuration = code.beside.iter().filter(|file| file_name(&file.path) == "conftest.py");
    whole
        .needed()
        .iter()
        .chain(configuration)
        .flat_map(|file| [file_name(&file.path).into(), unmarked(&file.bytes).into_owned()])
        .collect()
}

impl Toolchain for PythonToolchain<'_> {
    fn identity(&self) -> &str {
        &self.identity
    }

    fn describe(&self) -> [String; 2] {
        let pytest = if self.interpreter.has_pytest { "with" } else { "without" };
        [
            self.interpreter.version.clone(),
            format!("{}, {pytest} pytest", self.interpreter.executable.display()),
        ]
    }

    fn build(&self, source: &Source, variant: Variant) -> Result<Build> {
        let placed = self.placed(source, variant)?;
        let problems =
            if variant.is_trial { Vec::new() } else { self.problems(source, &placed, source.needed())? };
        let error = problems.into_iter().find(|(is_error, ..)| *is_error);
        let error = error.map(|(_, place, message)| {
            place.map_or(message.clone(), |place| format!("{place}: {message}\n    {}", place.text))
        });
        let files = if variant.as_library { &source.files } else { source.needed() };
        Ok(Build::new(
            error.map_or_else(|| Ok(self.started(&placed, "main", source, variant)), Err),
            files.iter().map(|file| file.path.clone()).collect(),
        ))
    }

    fn harness(
        &self,
        source: &Source,
        starts: &[Start],
        variant: Variant,
    ) -> Result<Vec<Result<Executable, String>>> {
        let placed = self.placed(source, variant)?;
        let executable = |start: &Start| {
            let (mode, items) = match start {
                Start::Call(call) => {
                    ("call", vec![call.setup.clone().into(), call.expression.clone().into()])
                }
                Start::Driver(driver) => ("driver", with_imports(driver)),
                Start::Test(suite, name) => {
                    let mode = if suite::needs_pytest(&suite.file) { "pytest" } else { "unittest" };
                    (
                        mode,
                        [vec![PASS_TOKEN.clone().into(), name.clone().into()], with_imports(suite)].concat(),
                    )
                }
                Start::Main | Start::Nothing => return Ok(self.started(&placed, "main", source, variant)),
            };
            let mut executable = Executable {
                preamble: [&*placed.preamble, &preamble(items.iter().map(Vec::as_slice))].concat().into(),
                ..self.started(&placed, mode, source, variant)
            };
            executable.extras.runtime_cpu += if mode == "pytest" { SUITE_CPU } else { Duration::ZERO };
            Ok(executable)
        };
        Ok(starts.iter().map(executable).collect())
    }

    fn warnings(&self, source: &Source, _: Option<&[String]>) -> Result<Vec<Clue>> {
        let problems = self.problems(source, &self.placed(source, Variant::default())?, source.needed())?;
        let clue = |(_, place, message): (bool, Option<Place>, String)| {
            Some(Clue {
                place: place?,
                evidence: Evidence::Warning,
                what: format!("Python warns: {message}"),
            })
        };
        Ok(problems.into_iter().filter_map(clue).collect())
    }

    fn ensure_framework(&self, suite: &File) -> Result<()> {
        let python = self.interpreter.executable.display();
        ensure!(
            self.interpreter.has_pytest || !suite::needs_pytest(suite),
            "it needs pytest, which {python} lacks. Run `{python} -m pip install pytest`, or name another `python` in [build]"
        );
        Ok(())
    }
}
