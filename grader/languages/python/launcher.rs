//! The commands that start a Python program: plainly, or by way of our own modules in `runtime/`.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};

use crate::languages::python::batch::PythonBatch;
use crate::languages::python::interpreter::{Interpreter, unbuffered};
use crate::languages::python::preload;
use crate::languages::{BuildEnvironment, OWN_LIMITS, Source, Variant, preamble};
use crate::model::cells::{is_notebook, script_path};
use crate::model::{Ending, File, Files};
use crate::sandbox::{Executable, Forking};
use crate::support::cache::Key;
use crate::support::paths::{relative, write_file};
use crate::support::sync::TryMemo;
use crate::support::text::{decode, excerpt, unmarked};

/// The name and the text of each of these files of `runtime/`.
macro_rules! runtime_files {
    ($($name:literal,)*) => {
        &[$(($name, include_str!(concat!("runtime/", $name)))),*]
    };
}

const RUNTIME: &[(&str, &str)] = runtime_files![
    "fairdice_batch.py",
    "fairdice_call.py",
    "fairdice_cells.py",
    "fairdice_checking.py",
    "fairdice_doctest.py",
    "fairdice_driver.py",
    "fairdice_events.py",
    "fairdice_ipython.py",
    "fairdice_load.py",
    "fairdice_nbgrader.py",
    "fairdice_notebook.py",
    "fairdice_otter.py",
    "fairdice_pytest.py",
    "fairdice_reach.py",
    "fairdice_run.py",
    "fairdice_serve.py",
    "fairdice_stateless.py",
    "fairdice_trace.py",
    "fairdice_trials.py",
    "fairdice_unittest.py",
    "fairdice_value.py",
    "fairdice_watch.py",
];
/// The code that starts our modules, whose folder is its first argument. It puts that folder in the path twice:
/// the first entry gives way to the program's folder, and the last stays for our late imports.
const START: &str = "import sys; sys.path[0] = sys.argv.pop(1); sys.path.append(sys.path[0]); \
    import fairdice_run; fairdice_run.main()";
const COMPILE_ALL: [&str; 6] = [
    "-m",
    "compileall",
    "-q",
    "--invalidation-mode",
    "unchecked-hash",
    ".",
];
const MAX_QUOTED_BYTES: usize = 600;

/// What `runtime/fairdice_run.py` does with a program. It is given the name in lower case.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Mode {
    Main,
    /// The files are compiled, and none is run.
    Check,
    /// The program is run on many inputs in one process.
    Batch,
    Call,
    Driver,
    Doctest,
    Nbgrader,
    Otter,
    Pytest,
    Unittest,
}

/// The interpreter as it is set up for one assignment.
pub struct Launcher<'a> {
    pub environment: BuildEnvironment<'a>,
    pub interpreter: Interpreter,
    pub identity: String,
    runtime_folder: TryMemo<(), PathBuf>,
}

impl<'a> Launcher<'a> {
    pub fn find(environment: BuildEnvironment<'a>) -> Result<Self> {
        let chosen = environment.settings.text("python");
        let interpreter = Interpreter::find(chosen, environment.folder)?;
        Ok(Self {
            environment,
            identity: interpreter.identity(),
            interpreter,
            runtime_folder: TryMemo::default(),
        })
    }

    /// The start of the cache's key for something that this interpreter makes.
    pub fn key(&self, kind: &str) -> Key {
        Key::new(kind)
            .and(&self.identity)
            .and(self.environment.sandbox.identity())
    }

    /// `python3 main.py`, with a fork server and a batch for shortcuts.
    pub fn main(&self, source: &Source, variant: Variant) -> Result<Executable> {
        let mut launched = self.launched(source, Mode::Main, source.main(), variant)?;
        preload::libraries_of(source.main(), &mut launched);
        // Only code of ours inside the interpreter can count steps, seed `random` or run a notebook.
        if variant.is_trial || variant.fake_clock || has_notebook(source) {
            return Ok(launched);
        }
        let mut plain = self.in_folder(source, variant);
        plain.args = vec![source.typed_path(source.main()).into()];
        // The plain command refuses a comment that is not UTF-8, which the shortcuts' `compile` lets pass.
        if str::from_utf8(&unmarked(&source.main().bytes)).is_err() {
            return Ok(plain);
        }
        if !matches!(launched.forking, Forking::Never) {
            plain.quick = Some(launched.into());
        }
        // A batch needs a timer that Windows lacks.
        if self.environment.fast_paths && cfg!(unix) {
            let batch = self.launched(source, Mode::Batch, source.main(), variant)?;
            plain.batch = Some(Arc::new(PythonBatch(batch)));
        }
        Ok(plain)
    }

    /// The file `first` started by `runtime/fairdice_run.py`.
    pub fn launched(
        &self,
        source: &Source,
        mode: Mode,
        first: &File,
        variant: Variant,
    ) -> Result<Executable> {
        let runtime_folder = self.runtime_folder()?;
        let way_to_top = relative(&source.layout.working, ".");
        let mut executable = self.in_folder(source, variant);
        executable.readable.push(runtime_folder.clone());
        executable.extras.has_trailer = true;
        executable.has_fake_clock = variant.fake_clock;
        executable.args = vec![
            "-c".into(),
            START.into(),
            runtime_folder.into(),
            way_to_top.into(),
            mode.to_string().into(),
            source.typed_path(first).into(),
        ];
        if variant.is_trial {
            executable.preamble = files_as_preamble(source);
        }
        if has_notebook(source) {
            executable
                .env
                .push(("FAIRDICE_NOTEBOOK".to_owned(), "1".into()));
        }
        // A notebook's whole program has no plain command that could repeat what failed under a fork server.
        let has_plain_run = mode != Mode::Main || !has_notebook(source);
        let may_fork = has_plain_run && !source.files.iter().any(may_inspect_its_process);
        // Only Landlock keeps a program from changing its server through /proc, and the server has other students.
        let can_share_a_server = self.environment.sandbox.protections().files;
        if self.environment.fast_paths && may_fork && can_share_a_server {
            // The last argument is the student's, so it is kept from the server that the whole class shares.
            executable.forking = Forking::AfterArguments(executable.args.len() - 1);
        }
        Ok(executable)
    }

    /// The interpreter in the program's folder, with no arguments yet.
    fn in_folder(&self, source: &Source, variant: Variant) -> Executable {
        let mut executable = self.interpreter.executable();
        executable.extras.folder = source.folder();
        if variant.unbuffered {
            executable.env.push(unbuffered());
        }
        executable
    }

    /// The folder of our own modules, which is made at the first need.
    fn runtime_folder(&self) -> Result<PathBuf> {
        self.runtime_folder.get((), || {
            let key = self.key("python runtime");
            let files = self
                .environment
                .cache
                .get_or_make(&key, || self.compile_runtime())?;
            let folder = self.environment.sandbox.folder()?.keep();
            for (path, bytes) in &files {
                write_file(&folder.join(path), bytes)?;
            }
            Ok(folder)
        })
    }

    /// Our modules and their compiled forms. Compiling them also proves that the interpreter works in the sandbox.
    fn compile_runtime(&self) -> Result<Files> {
        let mut sources = Files::new();
        for &(name, text) in RUNTIME {
            sources.insert(name.to_owned(), text.into());
        }
        let mut job = self.interpreter.executable().job(b"", OWN_LIMITS);
        job.args = COMPILE_ALL.map(Into::into).into();
        job.extras.kept_files = Some(sources.keys().cloned().collect());
        job.extras.folder.add(sources);
        let run = self.environment.sandbox.run(&job)?;
        ensure!(
            run.ending == Ending::Exited(0),
            "{} cannot run in the sandbox: {}",
            self.interpreter.executable.display(),
            run.host_fault
                .unwrap_or_else(|| excerpt(&run.stderr, MAX_QUOTED_BYTES))
        );
        Ok(run.files)
    }
}

pub fn has_notebook(source: &Source) -> bool {
    source.files.iter().any(|file| is_notebook(&file.path))
}

/// The path and the text of each file, so that one batch of trials can run many edited sources.
fn files_as_preamble(source: &Source) -> Arc<[u8]> {
    let mut items = Vec::new();
    for file in &source.files {
        items.push(script_path(source.laid_path(file)).into_bytes());
        items.push(unmarked(&file.bytes).into_owned());
    }
    preamble(items.iter().map(Vec::as_slice))
}

/// Whether the program may read its own entry in /proc, which a forked case is not allowed to.
fn may_inspect_its_process(file: &File) -> bool {
    let text = decode(&file.bytes);
    text.contains("/proc") || text.contains("psutil")
}
