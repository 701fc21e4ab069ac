//! What Python's compiler says of a source, which it reads without running any of it.

use anyhow::{Result, ensure};
use strum::IntoEnumIterator;

use crate::languages::python::launcher::{Launcher, Mode};
use crate::languages::{OWN_LIMITS, Source, Variant};
use crate::model::{Ending, Place, Trailer};
use crate::sandbox::Limits;
use crate::support::text::{excerpt, one_line, shorten};

const MAX_MESSAGE_CHARACTERS: usize = 240;
const MAX_QUOTED_BYTES: usize = 400;

/// The trailer's records have these names.
#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr, strum::EnumIter)]
#[strum(serialize_all = "kebab-case")]
pub enum ProblemKind {
    Error,
    Warning,
    /// A notebook's cell has an error. The other cells still run.
    SkippedCell,
    /// Python accepts a notebook's cell that our grammar does not.
    UnparsedCell,
}

pub struct Problem {
    pub kind: ProblemKind,
    pub place: Option<Place>,
    pub message: String,
}

impl Problem {
    /// The message for the student, with its place and its line of source if those are the student's.
    pub fn words(&self) -> String {
        match &self.place {
            Some(place) => format!("{place}: {}\n    {}", self.message, place.text),
            None => self.message.clone(),
        }
    }
}

/// The problems, with the errors first, in the files that the program needs.
pub fn problems_in(launcher: &Launcher<'_>, source: &Source) -> Result<Vec<Problem>> {
    let files = source.needed();
    let paths: Vec<_> = files.iter().map(|file| source.typed_path(file)).collect();
    let key = launcher
        .key("python problems")
        .and_all(&paths)
        .and_all(files.iter().map(|file| &file.bytes));
    let cache = launcher.environment.cache;
    let trailer = cache.get_or_make(&key, || check(launcher, source, &paths[1..]))?;

    let mut problems = Vec::new();
    for kind in ProblemKind::iter() {
        for [place, message] in trailer.all(kind.into()) {
            problems.push(Problem {
                kind,
                place: place_in(source, place),
                message: one_line(&shorten(message, MAX_MESSAGE_CHARACTERS)),
            });
        }
    }
    Ok(problems)
}

/// Compiles the program's first file and `other_paths`. The trailer has a record for each problem.
fn check(launcher: &Launcher<'_>, source: &Source, other_paths: &[String]) -> Result<Trailer> {
    let limits = Limits {
        cpu: launcher.environment.limits.compile_seconds.duration(),
        ..OWN_LIMITS
    };
    let checker = launcher.launched(source, Mode::Check, source.main(), Variant::default())?;
    let mut job = checker.quick_job(b"", limits);
    job.args.extend(other_paths.iter().map(Into::into));
    let run = launcher.environment.sandbox.run(&job)?;
    ensure!(
        run.ending == Ending::Exited(0),
        "Python could not check the source: {}",
        run.host_fault
            .unwrap_or_else(|| excerpt(&run.stderr, MAX_QUOTED_BYTES))
    );
    Ok(run.trailer)
}

/// The student's line that a text such as `main.py:3` names.
fn place_in(source: &Source, text: &str) -> Option<Place> {
    let (path, line) = text.rsplit_once(':')?;
    source.place(source.index_named(path)?, line.parse().ok()?)
}
