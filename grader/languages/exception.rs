//! An exception that ended a program, as a harness or the runtime itself reports it.

use percent_encoding::percent_decode_str;
use regex::Captures;

use super::language::Language;
use super::manifest::Pattern;
use super::source::Source;
use crate::model::{BlamedLine, Evidence, Mistake, Observation, Trailer};
use crate::support::text::{one_line, shorten};

const MAX_KIND_CHARACTERS: usize = 80;
const MAX_MESSAGE_CHARACTERS: usize = 200;

/// What a runtime said of a run that ended badly.
pub enum Crash {
    OutOfMemory,
    Failed(Mistake),
}

pub struct Thrown {
    pub kind: String,
    pub message: String,
    /// Each file and line of its stack, innermost first.
    pub frames: Vec<(String, usize)>,
}

impl Thrown {
    /// Returns the exception that our code inside the program has recorded.
    pub fn in_trailer(trailer: &Trailer) -> Option<Self> {
        let [kind, message] = trailer.all("thrown").next()?;
        let frames = trailer
            .all("frame")
            .filter_map(|[file, line]| Some((file.to_owned(), line.parse().ok()?)));
        Some(Self {
            kind: kind.into(),
            message: message.into(),
            frames: frames.collect(),
        })
    }

    /// `headline` is the exception's type, perhaps followed by a colon and its message.
    pub fn of_headline(headline: &str, frames: Vec<(String, usize)>) -> Self {
        let (kind, message) = headline.split_once(':').unwrap_or((headline, ""));
        Self {
            kind: kind.trim().into(),
            message: message.into(),
            frames,
        }
    }

    /// Reads the runtime's own report of an exception, with the patterns of the language's manifest.
    fn in_stderr(language: &Language, stderr: &str) -> Option<Self> {
        let errors = &language.manifest.errors;
        let report = find_report(language, stderr)?;
        let group = |name| report.name(name).map(|found| found.as_str());

        let from_report = stderr.get(report.get_match().start()..)?;
        let mut frames = Vec::new();
        if let Some(pattern) = &errors.frame {
            for frame in pattern.captures_iter(from_report) {
                if let Ok(line) = frame["line"].parse() {
                    frames.push((frame["file"].to_owned(), line));
                }
            }
        }
        Some(Self {
            kind: group("kind").unwrap_or(&errors.unnamed_kind).to_owned(),
            message: group("message").unwrap_or_default().to_owned(),
            frames,
        })
    }
}

fn find_report<'a>(language: &Language, stderr: &'a str) -> Option<Captures<'a>> {
    let mut patterns = language.manifest.errors.uncaught.iter();
    patterns.find_map(|pattern| pattern.captures(stderr))
}

/// Returns what the program itself wrote before its runtime reported an exception.
pub fn before_report<'a>(language: &Language, stderr: &'a str) -> &'a str {
    match find_report(language, stderr) {
        Some(report) => {
            // Some runtimes start their report with an empty line.
            let before = stderr.split_at(report.get_match().start()).0;
            if before.trim().is_empty() { "" } else { before }
        }
        None => stderr,
    }
}

/// Explains the exception that ended a run, in a language whose manifest says how its runtime reports one.
pub fn crash_by_manifest(source: &Source, observed: &Observation) -> Option<Crash> {
    let stderr = String::from_utf8_lossy(&observed.stderr);
    let thrown = Thrown::in_trailer(&observed.trailer)
        .or_else(|| Thrown::in_stderr(source.language, &stderr))?;
    // A runtime may name a file by its URL.
    let file_of = |name: &str| {
        let decoded = percent_decode_str(name).decode_utf8_lossy();
        source
            .index_named(name)
            .or_else(|| source.index_named(&decoded))
            .or_else(|| index_by_ending(source, name))
    };
    Some(crash(source, &thrown, file_of))
}

/// Finds a file that a compiler has named from the folder of its build, or from the name of its module.
fn index_by_ending(source: &Source, name: &str) -> Option<usize> {
    let path = name.replace('\\', "/");
    let is_absolute = std::path::Path::new(name).is_absolute();
    for (slash, _) in path.match_indices('/') {
        let ending = path.split_at(slash + 1).1;
        // A library's `runtime/panic.go` is not the student's `panic.go`.
        let is_telling = is_absolute || ending.contains('/');
        if is_telling && let Some(index) = source.index_named(ending) {
            return Some(index);
        }
    }
    None
}

/// Explains an exception to the student. `file_of` finds one of the source's files by its name in a frame.
pub fn crash(source: &Source, thrown: &Thrown, file_of: impl Fn(&str) -> Option<usize>) -> Crash {
    let errors = &source.language.manifest.errors;
    let without_package = thrown
        .kind
        .rsplit(['.', '$'])
        .next()
        .unwrap_or(&thrown.kind);
    let kind = one_line(&shorten(without_package, MAX_KIND_CHARACTERS));
    let message = one_line(&shorten(thrown.message.trim(), MAX_MESSAGE_CHARACTERS));
    let headline = format!("{kind}: {message}");
    if Pattern::finds(errors.out_of_memory.as_ref(), &headline) {
        return Crash::OutOfMemory;
    }

    let known = errors
        .known
        .iter()
        .find(|known| known.when.is_match(&headline));
    let mut hint = "Your program stopped with ".to_owned();
    hint += if message.is_empty() { &kind } else { &headline };
    if !message.ends_with(['.', '?']) {
        hint += ".";
    }
    if let Some(meaning) = known.and_then(|known| known.meaning.as_ref()) {
        hint += &format!(" {meaning}");
    }

    let mut frames = thrown.frames.iter();
    let place = frames.find_map(|(file, line)| source.place(file_of(file)?, *line));
    let blamed_line = place.map(|place| BlamedLine {
        place,
        evidence: Evidence::Exception,
        what: "it happened here".into(),
    });
    let id = known.map_or("exception", |known| &known.mistake);
    Crash::Failed(Mistake {
        is_end_of_input: known.is_some_and(|known| known.is_end_of_input),
        ..Mistake::new(id, hint).at(blamed_line)
    })
}
