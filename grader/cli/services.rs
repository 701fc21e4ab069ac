//! Wiring: from the command line's options to a sandbox, a cache and a prepared assignment.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::arguments::{AssignmentChoice, Options};
use super::warn;
use crate::builtins;
use crate::engine::prepare::{BuiltIn, PreparedAssignment};
use crate::engine::{Feedback, ProgramLoader};
use crate::formats::{assignment, bundle};
use crate::languages::{self, BuildEnvironment, Toolchains};
use crate::model::{Assignment, SETTINGS_FILE};
use crate::sandbox::{Sandbox, SystemSandbox};
use crate::support::cache::{self, Cache};
use crate::support::paths::write_file;
use crate::support::text::nearest;

/// A built-in name always means the built-in assignment; `./dice` means the folder.
pub fn load_assignment(name: &Path) -> Result<Assignment> {
    if let Some(built_in) = name.to_str().and_then(builtins::named) {
        return assignment::of_files(builtins::files(built_in.name()));
    }
    if name.is_file()
        && !name.ends_with(SETTINGS_FILE)
        && languages::of_path(&name.to_string_lossy()).is_none()
    {
        return bundle::read(name);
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

fn built_in_of(assignment: &Assignment) -> Result<Option<&'static dyn BuiltIn>> {
    let Some(name) = &assignment.config.builtin else { return Ok(None) };
    let meant = nearest(name.get_ref(), builtins::names()).unwrap_or_default();
    let found = builtins::named(name.get_ref()).map(Some);
    found.with_context(|| {
        format!("{SETTINGS_FILE}: there is no `builtin` named `{name}`; did you mean `{meant}`?")
    })
}

/// Temporary files go when these are dropped, the cache first, since it may lie among them.
pub fn start(options: &Options) -> Result<(SystemSandbox, Cache)> {
    let readable = |path: &PathBuf| {
        ensure!(path.exists(), "--allow-read: {} does not exist", path.display());
        Ok(std::path::absolute(path)?)
    };
    let sandbox = SystemSandbox::start(
        !options.no_sandbox,
        options.allow_read.iter().map(readable).collect::<Result<_>>()?,
    )?;
    let limit = cache::limit_bytes()?;
    let cache = match cache::default_folder().map(|folder| Cache::open(&folder, limit)) {
        Some(Ok(cache)) => cache,
        unusable => {
            if let Some(Err(error)) = unusable {
                warn(&format!("{error:#}; going on without it"));
            }
            Cache::open(sandbox.scratch(), limit)?
        }
    };
    Ok((sandbox, cache))
}

/// Prepares the assignment and runs `work` on the pool of threads.
pub fn with_assignment<T: Send>(
    choice: &AssignmentChoice,
    options: &Options,
    work: impl FnOnce(&mut PreparedAssignment<'_>, ProgramLoader<'_>, &Cache) -> Result<T> + Send,
) -> Result<T> {
    let assignment = load_assignment(&choice.name)?;
    let (built_in, config, fast_paths) =
        (built_in_of(&assignment)?, &assignment.config, !options.no_fast_paths);
    options.fallback_user.map_or(Ok(()), crate::sandbox::become_user_if_unprotected)?;
    let (sandbox, cache) = start(options)?;
    // A bundle has no folder, and a compiler needs its libraries on disk.
    let unpacked = sandbox.scratch().join("bundle");
    for path in config.build.list("classpath").into_iter().flatten().filter(|_| assignment.folder.is_none()) {
        assignment
            .files
            .get_key_value(path.trim_start_matches("./"))
            .map_or(Ok(()), |(path, bytes)| write_file(&unpacked.join(path), bytes))?;
    }
    let environment = BuildEnvironment {
        sandbox: &sandbox,
        cache: &cache,
        settings: &config.build,
        folder: assignment.folder.as_deref().unwrap_or(&unpacked),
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
    // A thread that waits for another takes on more work meanwhile, which can nest deeply.
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(options.jobs.map_or(0, usize::from))
        .stack_size(64 << 20)
        .build()?;
    pool.install(|| {
        work(&mut PreparedAssignment::new(&assignment, built_in, loader, choice.seed)?, loader, &cache)
    })
}
