//! Turns the command line's options into a sandbox, a cache and a prepared assignment.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::arguments::{AssignmentChoice, Options};
use super::output::warn;
use crate::assignment;
use crate::builtins;
use crate::engine::prepare::{BuiltIn, PreparedAssignment};
use crate::engine::{Feedback, ProgramLoader};
use crate::languages::{self, BuildEnvironment, Toolchains};
use crate::model::{Assignment, SETTINGS_FILE};
use crate::packaging::bundle;
use crate::sandbox::{Sandbox, SystemSandbox, guards};
use crate::support::cache::{self, Cache};
use crate::support::paths::write_file;
use crate::support::text::nearest;

/// The stack of each thread of the pool. A thread that waits for another takes on more work
/// meanwhile, which can nest deeply.
const STACK_BYTES: usize = 64 << 20;

/// Loads a built-in assignment, a bundle or a folder. A built-in name always means the built-in
/// assignment, and `./dice` means the folder.
pub fn load_assignment(name: &Path) -> Result<Assignment> {
    if let Some(built_in) = name.to_str().and_then(builtins::named) {
        return assignment::of_files(builtins::files(built_in.name()));
    }
    let is_source = languages::of_path(&name.to_string_lossy()).is_some();
    if name.is_file() && !name.ends_with(SETTINGS_FILE) && !is_source {
        return bundle::read(name);
    }
    if !assignment::settings_path(name).is_file()
        && let Some(bundle) = bundle_named(name)
    {
        return bundle;
    }
    ensure!(
        name.is_dir() || assignment::settings_path(name).is_file(),
        "`{}` is not a built-in assignment ({}) or a folder with {SETTINGS_FILE}, nor a bundle; did you mean `{}`?",
        name.display(),
        builtins::names().join(", "),
        nearest(&name.to_string_lossy(), builtins::names()).unwrap_or_default()
    );
    assignment::read(name)
}

/// Looks for the bundle of the assignment called `name` in the working folder. The commands on a
/// student's page give the assignment's name, but the student has only its bundle.
fn bundle_named(name: &Path) -> Option<Result<Assignment>> {
    let usual = name.with_added_extension("zip");
    if usual.is_file() {
        return Some(bundle::read(&usual));
    }
    let zips = glob::glob("*.zip").ok()?.flatten();
    zips.filter_map(|path| bundle::read(&path).ok())
        .find(|assignment| Path::new(assignment.name()) == name)
        .map(Ok)
}

fn built_in_of(assignment: &Assignment) -> Result<Option<&'static dyn BuiltIn>> {
    let Some(name) = &assignment.config.builtin else {
        return Ok(None);
    };
    let meant = nearest(name.get_ref(), builtins::names()).unwrap_or_default();
    let found = builtins::named(name.get_ref()).map(Some);
    found.with_context(|| {
        format!("{SETTINGS_FILE}: there is no `builtin` named `{name}`; did you mean `{meant}`?")
    })
}

/// Starts the sandbox and opens the cache. The cache must be dropped first, because it may lie in
/// the sandbox's temporary folder. Binding both in one `let` does that.
pub fn start(options: &Options) -> Result<(SystemSandbox, Cache)> {
    let mut readable = Vec::new();
    for path in &options.allow_read {
        ensure!(
            path.exists(),
            "--allow-read: {} does not exist",
            path.display()
        );
        readable.push(std::path::absolute(path)?);
    }
    let sandbox = SystemSandbox::start(options.confinement(), readable)?;
    let cache = open_cache(&sandbox)?;
    Ok((sandbox, cache))
}

/// Says which protections programs would lack with these options, if any. No program is run to find
/// out.
pub fn sandbox_warning(options: &Options) -> Result<Option<String>> {
    let sandbox = SystemSandbox::start(options.confinement(), Vec::new())?;
    Ok(guards::sandbox_warning(sandbox.protections()))
}

/// Opens the lasting cache, or a temporary one if that cannot be used.
fn open_cache(sandbox: &SystemSandbox) -> Result<Cache> {
    let limit = cache::limit_bytes()?;
    // Programs that run as other users are lent only what is in the temporary folder.
    if !sandbox.protections().users
        && let Some(folder) = cache::default_folder()
    {
        match Cache::open(&folder, limit) {
            Ok(cache) => return Ok(cache),
            Err(error) => warn(&format!("{error:#}; going on without it")),
        }
    }
    Cache::open(sandbox.scratch(), limit)
}

/// Returns the folder that the paths in `[build]` start from. A compiler needs its libraries on
/// disk, so they are copied out of a bundle. They are also copied if programs run as other users,
/// who may be unable to enter the assignment's folder.
fn folder_for_tools(assignment: &Assignment, sandbox: &SystemSandbox) -> Result<PathBuf> {
    let classpath = assignment
        .config
        .build
        .list("classpath")
        .unwrap_or_default();
    let libraries: Vec<_> = classpath
        .iter()
        .filter_map(|path| {
            assignment
                .files
                .get_key_value(path.trim_start_matches("./"))
        })
        .collect();
    let may_be_out_of_reach = sandbox.protections().users && !libraries.is_empty();
    if let Some(folder) = &assignment.folder
        && !may_be_out_of_reach
    {
        return Ok(folder.clone());
    }
    let copy = sandbox.folder()?.keep();
    for (path, bytes) in libraries {
        write_file(&copy.join(path), bytes)?;
    }
    Ok(copy)
}

pub fn thread_pool(options: &Options) -> Result<rayon::ThreadPool> {
    // A pool of zero threads has one for each core.
    let builder = rayon::ThreadPoolBuilder::new()
        .num_threads(options.jobs.map_or(0, usize::from))
        .stack_size(STACK_BYTES);
    Ok(builder.build()?)
}

/// Prepares the assignment and runs `work` on the pool of threads.
pub fn with_assignment<T: Send>(
    choice: &AssignmentChoice,
    options: &Options,
    work: impl FnOnce(&mut PreparedAssignment<'_>, ProgramLoader<'_>) -> Result<T> + Send,
) -> Result<T> {
    if choice.seed.is_some() {
        crate::sandbox::hide_argument("--seed");
    }
    let assignment = load_assignment(&choice.name)?;
    let built_in = built_in_of(&assignment)?;
    let config = &assignment.config;
    let fast_paths = !options.no_fast_paths;
    let (sandbox, cache) = start(options)?;
    let folder = folder_for_tools(&assignment, &sandbox)?;
    let environment = BuildEnvironment {
        sandbox: &sandbox,
        cache: &cache,
        settings: &config.build,
        folder: &folder,
        limits: &config.limits,
        fast_paths,
    };
    let loader = ProgramLoader {
        sandbox: &sandbox,
        toolchains: &Toolchains::new(environment),
        cache: &cache,
        fast_paths,
        feedback: Feedback::Full,
        is_thorough: true,
        on_marked: &|_| (),
    };
    thread_pool(options)?.install(|| {
        let mut prepared = PreparedAssignment::new(&assignment, built_in, loader, choice.seed)?;
        work(&mut prepared, loader)
    })
}
