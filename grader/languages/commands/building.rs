//! Running a recipe's `build`, and making its `run` into an executable.

use std::sync::Arc;

use anyhow::{Result, bail};

use super::messages::compile_error;
use super::project::Project;
use super::tools::{Operands, Tools};
use crate::languages::declarations::Declarations;
use crate::languages::manifest::Sources;
use crate::languages::source::Source;
use crate::languages::toolchain::BuildEnvironment;
use crate::model::{Ending, Files};
use crate::sandbox::{Executable, Role, make_executable};
use crate::support::cache::Key;
use crate::support::paths::write_file;
use crate::support::text::excerpt;

/// The shell and the system's loader exit with this status if they cannot start a program.
pub const NOT_STARTED_STATUS: i32 = 127;
const MAX_CAUSE_BYTES: usize = 600;

/// What `{program}` is called in the folder of a build. No student's file is likely to have this name.
const PROGRAM: &str = "fairdice-program";

/// The files that a build has left, or why the source does not compile.
pub type Built = Result<Files, String>;

fn operands(source: &Source, program: String) -> Operands {
    let described = &source.language.manifest.program;
    // Where the manifest does not say what an import looks like, any of the files may be needed.
    let files = if described.sources == Sources::Imported && described.import.is_none() {
        &source.files
    } else {
        source.needed()
    };
    Operands {
        main: source.typed_path(source.main()),
        sources: files.iter().map(|file| source.typed_path(file)).collect(),
        program,
        ..Operands::default()
    }
}

/// Returns the flag that names the program's entry point, if another of its sources has one too.
fn entry_flag(tools: &Tools, source: &Source) -> Option<String> {
    let prefix = tools.recipe.entry_flag.as_ref()?;
    let mut others = source.needed().iter().skip(1);
    if !others.any(|file| source.language.is_entry(file)) {
        return None;
    }
    let entry_type = Declarations::of(source.language, source.main()).entry_type?;
    Some(format!("{prefix}{entry_type}"))
}

/// Adds to `operands` what the source's project file says. Returns the line that builds its library too, if it
/// uses one.
fn follow_project(tools: &Tools, source: &Source, operands: &mut Operands) -> Option<&'static str> {
    if let Some(wanted) = &tools.recipe.project_flag {
        operands.project_flag = Project::of(source).flag(wanted);
    }
    let library = tools.recipe.library.as_ref()?;
    let used = Project::of(source).used_library(library)?;
    operands.library = source.typed_path(used.entry);
    operands.library_name = used.name;
    Some(&library.build)
}

/// Returns the paths of the files of the project's library, if the program uses one.
pub fn library_paths(tools: &Tools, source: &Source) -> Vec<String> {
    let library = tools.recipe.library.as_ref();
    let Some(used) = library.and_then(|library| Project::of(source).used_library(library)) else {
        return Vec::new();
    };
    let gathered = source.language.gather(used.entry, &source.files);
    let files = gathered.needed().iter();
    files.map(|file| file.path.clone()).collect()
}

/// Runs `line` in the source's folder, unless the cache knows what comes of that.
pub fn build(
    tools: &Tools,
    line: &str,
    source: &Source,
    more_flags: &[String],
    environment: BuildEnvironment<'_>,
    key: Key,
) -> Result<Built> {
    let limits = environment.compile_limits();
    let added_sources = &tools.recipe.added_sources;
    let mut operands = operands(source, format!("./{PROGRAM}"));
    operands.sources.extend_from_slice(added_sources);
    operands.more_flags = more_flags.to_vec();
    operands.more_flags.extend(entry_flag(tools, source));
    let line = follow_project(tools, source, &mut operands).unwrap_or(line);
    let mut job = tools
        .command(line, &operands, Role::Tools)?
        .job(b"", limits);
    job.extras.folder = source.folder();
    let mut added_files = tools.runtime_files.clone();
    added_files.retain(|path, _| added_sources.contains(path));
    job.extras.folder.add(added_files);
    job.extras.kept_files = Some([].into());

    let mut key = key.and(format!("{limits:?}")).and(&source.layout.working);
    key = key
        .and_all(more_flags)
        .and_all(&operands.sources)
        .and_all(source.files.iter().map(|file| &file.path));
    for (path, bytes) in job.extras.folder.files() {
        key = key.and(path).and(bytes);
    }
    if let Some(built) = environment.cache.get(&key) {
        return Ok(built);
    }

    let run = environment.sandbox.run(&job)?;
    let built = match (run.ending, &run.host_fault) {
        (Ending::Exited(0), _) => Ok(run.files),
        (_, Some(fault)) => bail!("the build failed, and {fault}"),
        (Ending::Exited(NOT_STARTED_STATUS), None) => bail!(
            "the build cannot start one of its tools: {}",
            excerpt(&run.stderr, MAX_CAUSE_BYTES).trim()
        ),
        (Ending::Exited(_), None) => {
            let said = [run.stderr, run.stdout].join(&b'\n');
            Err(compile_error(
                tools.recipe,
                source,
                &String::from_utf8_lossy(&said),
            ))
        }
        (Ending::Signalled(signal), None) => bail!("the compiler was ended by signal {signal}"),
        // A busy machine may be the cause, so this is not remembered.
        (_, None) => {
            return Ok(Err(
                "the build goes past a limit on its time, memory or output.".into(),
            ));
        }
    };
    environment.cache.put(&key, &built)?;
    Ok(built)
}

/// Returns the recipe's `run` for a source, given the files that its build has left.
pub fn program(
    tools: &Tools,
    source: &Source,
    built: Files,
    environment: BuildEnvironment<'_>,
) -> Result<Executable> {
    // The program itself is written once, and not into the folder of every run.
    let (program_files, other_files): (Files, Files) = built
        .into_iter()
        .partition(|(path, _)| path.starts_with(PROGRAM));
    let folder = environment.sandbox.folder()?;
    for (path, bytes) in &program_files {
        let path = folder.path().join(path);
        write_file(&path, bytes)?;
        make_executable(&path)?;
    }

    let program = folder.path().join(PROGRAM).to_string_lossy().into_owned();
    let mut executable =
        tools.command(&tools.recipe.run, &operands(source, program), Role::Command)?;
    executable.extras.folder = source.folder();
    executable.extras.folder.add(other_files);
    if !program_files.is_empty() {
        executable.readable.push(folder.path().to_owned());
        executable._folder = Some(Arc::new(folder));
    }
    Ok(executable)
}
