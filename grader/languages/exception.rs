//! An exception, as a harness reports it.

use crate::languages::{Crash, Source};
use crate::model::{Clue, Evidence, Mistake, Observation};
use crate::support::text::{one_line, shorten};

/// `file_of` finds a file by the name in a frame. `meanings` explain types to a beginner.
pub fn crash(
    source: &Source,
    observed: &Observation,
    file_of: impl Fn(&str) -> Option<usize>,
    meanings: &[(&str, &str)],
) -> Option<Crash> {
    let [kind, message] = observed.trailer.all("thrown").next()?;
    let name = kind.rsplit(['.', '$']).next().unwrap_or(kind);
    if ["MemoryError", "OutOfMemoryError"].contains(&name) {
        return Some(Crash::OutOfMemory);
    }
    let place = observed
        .trailer
        .all("frame")
        .find_map(|[file, line]| source.place(file_of(file)?, line.parse().ok()?));
    let name = one_line(&shorten(name, 80));
    let said = one_line(&shorten(message.trim(), 200));
    let meaning = meanings.iter().find(|(known, _)| *known == name).map(|(_, meaning)| format!(" {meaning}"));
    let (colon, stop) =
        (if said.is_empty() { "" } else { ": " }, if said.ends_with(['.', '?']) { "" } else { "." });
    let hint = format!("Your program stopped with {name}{colon}{said}{stop}{}", meaning.unwrap_or_default());
    let id = match name.as_str() {
        "RecursionError" | "StackOverflowError" => "stack-overflow",
        "ZeroDivisionError" | "ArithmeticException" => "division-by-zero",
        "EOFError" | "NoSuchElementException" => "reads-past-the-end",
        "NameError" | "UnboundLocalError" => "unknown-name",
        "NullPointerException" => "null-pointer",
        "TypeError" | "AttributeError" | "ClassCastException" => "wrong-type",
        _ if name.contains("Index") => "index-out-of-bounds",
        _ => "exception",
    };
    let clue =
        place.map(|place| Clue { place, evidence: Evidence::Exception, what: "it happened here".into() });
    Some(Crash::Failed(Mistake::new(id, hint).at(clue)))
}
